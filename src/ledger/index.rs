//! The newest observations, in bounded memory.

use std::collections::VecDeque;
use std::sync::{Arc, Mutex, PoisonError};

use dashmap::DashMap;

use super::Scope;
use crate::observe::Observation;

/// What a term and an observation cost in the maps, beside the data.
const TERM_BYTES: usize = 48;
const OBSERVATION_BYTES: usize = 384;

/// An observation with its place in the ledger.
pub struct Kept {
    pub id: String,
    pub tool: String,
    pub observation: Observation,
    pub(super) call: i64,
    pub(super) scope: Arc<Scope>,
    pub(super) terms: Vec<u64>,
}

impl Kept {
    fn bytes(&self) -> usize {
        self.observation.data().retained_bytes() + self.terms.len() * TERM_BYTES + OBSERVATION_BYTES
    }

    pub(super) fn belongs_to(&self, scope: &Scope) -> bool {
        self.scope.is(&scope.target, &scope.name)
    }
}

pub struct Index {
    by_call: DashMap<i64, Arc<Kept>>,
    /// The newest call whose result showed each value.
    by_term: DashMap<u64, i64>,
    queue: Mutex<Queue>,
    bound: usize,
}

#[derive(Default)]
struct Queue {
    oldest_first: VecDeque<Arc<Kept>>,
    bytes: usize,
}

impl Index {
    pub fn new(bound: usize) -> Self {
        Self { by_call: DashMap::new(), by_term: DashMap::new(), queue: Mutex::default(), bound }
    }

    pub fn insert(&self, kept: &Arc<Kept>) {
        // One huge result must not push out all the others.
        if kept.bytes() > self.bound / 2 {
            return kept.scope.mark_outgrown();
        }
        let mut queue = self.queue.lock().unwrap_or_else(PoisonError::into_inner);
        if self.by_call.insert(kept.call, Arc::clone(kept)).is_some() {
            return;
        }
        for term in &kept.terms {
            self.by_term.insert(*term, kept.call);
        }
        queue.bytes += kept.bytes();
        queue.oldest_first.push_back(Arc::clone(kept));
        while queue.bytes > self.bound
            && let Some(evicted) = queue.oldest_first.pop_front()
        {
            queue.bytes -= evicted.bytes();
            evicted.scope.mark_outgrown();
            self.by_call.remove(&evicted.call);
            for term in &evicted.terms {
                self.by_term.remove_if(term, |_, call| *call == evicted.call);
            }
        }
    }

    pub fn by_call(&self, call: i64) -> Option<Arc<Kept>> {
        self.by_call.get(&call).map(|kept| Arc::clone(&kept))
    }

    pub fn by_term(&self, term: u64) -> Option<Arc<Kept>> {
        let call = *self.by_term.get(&term)?;
        self.by_call(call)
    }

    /// Newest first.
    pub fn recent(&self, scope: &Scope, most: usize) -> Vec<Arc<Kept>> {
        let queue = self.queue.lock().unwrap_or_else(PoisonError::into_inner);
        queue.oldest_first.iter().rev().filter(|kept| kept.belongs_to(scope)).take(most).cloned().collect()
    }
}
