//! Probe mode: a few fixed tools through which an agent explores any number of servers.

mod answer;
mod call;
mod connection_status;
mod files;
mod gaps_page;
mod login;
mod model;
mod page;
mod preflight;
mod price;
mod profile;
mod protocol;
mod ranking;
mod reconnector;
mod skipped_names;
mod specs;
mod statements;
mod survey;
mod target;
mod targets;
mod tool_set;
mod tools;
mod usage;

use std::sync::Arc;

use indexmap::IndexMap;
use parking_lot::Mutex;

pub use self::page::abridge;
pub use self::profile::{ProfileFolder, SavedProfile};
pub use self::protocol::ProbeSession;
use self::target::{ProbeTarget, ScopeState};
use self::targets::ProbeTargets;
use crate::pipeline::Gateway;

/// How many scopes without a session stay in memory. The others are rebuilt from the ledger.
const MAX_IDLE_SCOPES: usize = 64;

/// What one scope has learned about each target, in the order of the gateway's pipelines.
type ScopeStates = Arc<[Arc<ScopeState>]>;

/// Probe mode at one endpoint.
pub struct Prober {
    gateway: Arc<Gateway>,
    /// The persistent scopes by name, least recently started first.
    scopes: Mutex<IndexMap<String, ScopeStates>>,
}

impl Prober {
    pub fn new(gateway: &Arc<Gateway>) -> Self {
        Self { gateway: Arc::clone(gateway), scopes: Mutex::default() }
    }

    /// Starts no server. Sessions that name the same scope share what it has learned.
    pub fn start(&self, scope: Option<&str>) -> ProbeSession {
        let states = scope.map_or_else(|| self.new_states(None), |name| self.shared_states(name));
        let pairs = self.gateway.pipelines.iter().zip(states.iter());
        let all = pairs.map(|(pipeline, state)| ProbeTarget::new(pipeline, state)).collect();
        ProbeSession { redactor: Arc::clone(&self.gateway.redactor), targets: ProbeTargets { all } }
    }

    fn shared_states(&self, name: &str) -> ScopeStates {
        let mut scopes = self.scopes.lock();
        let states = scopes.shift_remove(name).unwrap_or_else(|| self.new_states(Some(name)));
        let is_idle = |states: &ScopeStates| states.iter().all(|state| Arc::strong_count(state) == 1);
        if scopes.values().filter(|states| is_idle(states)).count() > MAX_IDLE_SCOPES
            && let Some(oldest) = scopes.values().position(is_idle)
        {
            scopes.shift_remove_index(oldest);
        }
        scopes.insert(name.to_owned(), Arc::clone(&states));
        states
    }

    fn new_states(&self, scope: Option<&str>) -> ScopeStates {
        self.gateway.pipelines.iter().map(|it| ScopeState::new(it, it.scope(scope))).collect()
    }
}
