//! What the writer is asked to do, and what it answers.

use std::sync::{Arc, mpsc};
use std::time::{Duration, Instant};

use tokio::sync::{OwnedSemaphorePermit, oneshot};

use crate::config::Budget;
use crate::gate::Refusal;
use crate::ledger::chain::Hash;
use crate::ledger::entry::{CallEntry, Event};
use crate::ledger::outcome::{OutcomeDetail, OutcomeEntry};
use crate::ledger::record::observation_id;
use crate::ledger::{LedgerError, Scope, StoredObservation};
use crate::observe::Observation;

/// What a record takes beside its arguments or its result, rounded up.
const RECORD_BYTES: usize = 1024;

pub enum Job {
    /// With the budgets that the call is to spend from.
    Call(Box<CallEntry>, Vec<Budget>),
    Event(Event),
    Outcome(OutcomeEntry),
    /// Writes something and takes it back, to see whether a call could be recorded.
    Check,
    /// Completes once the jobs before it are committed, but for results in parts, whose callers wait themselves.
    Flush,
    Close,
}

impl Job {
    /// Roughly how much it has yet to write.
    pub fn bytes(&self) -> usize {
        RECORD_BYTES
            + match self {
                Self::Call(call, _) => call.bytes(),
                Self::Event(event) => event.detail.encoded_len(),
                Self::Outcome(OutcomeEntry { stored: Some(stored), written, .. }) => {
                    stored.observation.data().as_str().len() - written + size_of_val(stored.terms.as_slice())
                }
                // More than a call with ordinary arguments.
                Self::Check => 4 * RECORD_BYTES,
                Self::Outcome(_) | Self::Flush | Self::Close => 0,
            }
    }
}

pub struct Queued {
    pub job: Job,
    /// When it happened, if that was before an outage.
    pub time: Option<i64>,
    pub waiter: Option<oneshot::Sender<Result<Committed, LedgerError>>>,
    /// Its place in the queue.
    pub _room: Option<OwnedSemaphorePermit>,
}

impl From<Job> for Queued {
    fn from(job: Job) -> Self {
        Self { job, time: None, waiter: None, _room: None }
    }
}

impl Queued {
    pub fn answer(&mut self, answer: Result<Committed, LedgerError>) {
        if let Some(waiter) = self.waiter.take() {
            let _ = waiter.send(answer);
        }
    }
}

/// The answer to a job that is committed.
pub enum Committed {
    /// For a permitted call. It is a refusal if the budget is used up.
    Admission(Result<Receipt, Refusal>),
    /// For a permitted call whose `sole_writer_since` no longer holds. Nothing was written.
    Outdated,
    /// For a refused call: the number of its record.
    Refusal(i64),
    Done,
}

/// Stands for an admitted call until its outcome is recorded. If it is dropped, the call is recorded as failed.
///
/// The writer makes it, so this holds even if the caller stopped waiting during the commit.
pub struct Receipt {
    /// The number and the hash of the call's entry.
    call: (i64, Hash),
    tool: String,
    scope: Arc<Scope>,
    admitted_at: Instant,
    /// The writer's queue, until the outcome is in it.
    pub(super) jobs: Option<mpsc::Sender<Queued>>,
}

impl Receipt {
    pub(super) fn new(call: (i64, Hash), entry: &CallEntry, jobs: mpsc::Sender<Queued>) -> Self {
        let (tool, scope) = (entry.tool.clone(), Arc::clone(&entry.scope));
        Self { call, tool, scope, admitted_at: Instant::now(), jobs: Some(jobs) }
    }

    /// Gives the call's result its id and its scope.
    pub fn attach(&self, observation: Observation, terms: Vec<u64>) -> StoredObservation {
        let (id, tool) = (observation_id(self.call.0, &self.call.1), self.tool.clone());
        StoredObservation { id, tool, scope: Arc::clone(&self.scope), observation, terms }
    }

    /// The call's outcome, with no result yet.
    pub fn outcome(&self, code: Option<&'static str>, detail: OutcomeDetail) -> OutcomeEntry {
        OutcomeEntry {
            call: self.call,
            scope: Arc::clone(&self.scope),
            code,
            detail,
            stored: None,
            written: 0,
        }
    }

    /// The number of the call's record.
    pub fn number(&self) -> i64 {
        self.call.0
    }

    pub fn scope(&self) -> &Scope {
        &self.scope
    }

    pub fn elapsed(&self) -> Duration {
        self.admitted_at.elapsed()
    }
}

impl Drop for Receipt {
    fn drop(&mut self) {
        let Some(jobs) = self.jobs.take() else { return };
        let reason = "readgate stopped waiting for the call's result".to_owned();
        let outcome = self.outcome(Some("cancelled"), OutcomeDetail::new(self.elapsed(), Some(reason)));
        let _ = jobs.send(Job::Outcome(outcome).into());
    }
}
