//! A target's rules at one moment, ready to judge by.

use std::sync::Arc;

use crate::config::{Limits, Rules};
use crate::gate::Gate;
use crate::gate::provenance::Provenance;

/// It never changes, and a call takes one, so no call is judged partly by old rules and partly by new ones.
pub struct PolicySnapshot {
    pub rules: Arc<Rules>,
    pub gate: Gate,
    /// Under a role, the gate of the target without it.
    whole_gate: Option<Gate>,
    pub(super) provenance: Provenance,
}

impl PolicySnapshot {
    pub(super) fn new(target: &str, rules: &Arc<Rules>, limits: Limits) -> Arc<Self> {
        let gate = |rules: &Rules| Gate::new(target, rules.policy.clone(), limits);
        Arc::new(Self {
            rules: Arc::clone(rules),
            gate: gate(rules),
            whole_gate: rules.narrowing.as_ref().map(|narrowing| gate(&narrowing.whole)),
            provenance: Provenance::new(&rules.policy),
        })
    }

    /// For what applies to every caller: pins, and readgate's own calls.
    pub(super) fn gate_without_role(&self) -> &Gate {
        self.whole_gate.as_ref().unwrap_or(&self.gate)
    }
}
