//! The decision. Pure: no I/O, no clock, no async.

mod refusal;
mod sql;

use std::sync::Arc;

pub use refusal::{Code, Refusal};

use crate::catalog::Tool;
use crate::config::{Limits, Policy};
use crate::wire::ToolCall;

pub struct Gate {
    policy: Policy,
    limits: Limits,
}

/// Everything that follows from a tool's definition alone, worked out once.
pub struct Assessment {
    tool: Arc<Tool>,
    verdict: Verdict,
}

/// What a tool's definition means for its calls.
#[derive(Clone, Debug)]
pub enum Verdict {
    /// Proven read-only; the text gives the evidence. Arguments are still checked.
    Allowed(String),
    /// Only some arguments get through; the text says which.
    Conditional(String),
    /// No arguments could get through.
    Refused(Refusal),
}

/// Proof that a call passed every step up to provenance. Only [`Gate::judge`] makes one.
pub struct ReadOnly {
    call: Arc<ToolCall>,
    tool: Arc<Tool>,
    proof: String,
}

impl Gate {
    pub fn new(policy: Policy, limits: Limits) -> Self {
        Self { policy, limits }
    }

    /// `pin_objection` is why the definition disagrees with its pin, if it does.
    pub fn assess(&self, tool: Arc<Tool>, pin_objection: Option<Refusal>) -> Assessment {
        let unproven = Refusal::new(
            Code::NotProvablyReadOnly,
            "nothing proves that this tool only reads",
            "Use another tool.",
        );
        Assessment { tool, verdict: Verdict::Refused(pin_objection.unwrap_or(unproven)) }
    }

    pub fn judge(&self, assessment: &Assessment, call: &Arc<ToolCall>) -> Result<ReadOnly, Refusal> {
        match &assessment.verdict {
            Verdict::Refused(refusal) => Err(refusal.clone()),
            Verdict::Allowed(proof) | Verdict::Conditional(proof) => Ok(ReadOnly {
                call: Arc::clone(call),
                tool: Arc::clone(&assessment.tool),
                proof: proof.clone(),
            }),
        }
    }
}

impl Assessment {
    pub fn tool(&self) -> &Arc<Tool> {
        &self.tool
    }

    pub fn verdict(&self) -> &Verdict {
        &self.verdict
    }
}
