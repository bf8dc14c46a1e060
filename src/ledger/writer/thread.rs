//! The writer's loop. No turn of it takes long, so no call waits long for another's record.

use std::collections::VecDeque;
use std::sync::{Arc, mpsc};
use std::time::{Duration, Instant};

use super::appender::{Appender, CommitError};
use super::batch::Added;
use super::held::HeldJobs;
use super::job::{Committed, Job, Queued, Receipt};
use super::maintenance::Maintenance;
use crate::ledger::LedgerError;
use crate::ledger::parts::PART_BYTES;
use crate::ledger::refusal_rate::RefusalRate;

const TICK: Duration = Duration::from_secs(1);
/// Between two steps of retention. Long enough for another process that is polling for the lock to get it.
const PRUNING_PAUSE: Duration = Duration::from_millis(2);
/// A commit takes no further job once it has this much to write.
const GROUP_BYTES: usize = 512 << 10;

pub struct WriterThread {
    appender: Appender,
    maintenance: Maintenance,
    refusals: Arc<RefusalRate>,
    waiting: VecDeque<Queued>,
    held: HeldJobs,
    /// The error of the last attempt, until one succeeds.
    failing: Option<LedgerError>,
    /// This thread's own queue, for the receipts.
    jobs: mpsc::Sender<Queued>,
}

impl WriterThread {
    pub fn new(appender: Appender, refusals: Arc<RefusalRate>, jobs: mpsc::Sender<Queued>) -> Self {
        let (waiting, held) = Default::default();
        Self { appender, maintenance: Maintenance::new(), refusals, waiting, held, failing: None, jobs }
    }

    /// Fails only if the ledger is not to be tried again.
    pub fn open(&mut self) -> Result<(), LedgerError> {
        match self.appender.open() {
            Err(error) if error.is_permanent() => return Err(error),
            Err(error) => self.set_failing(&error),
            Ok(()) => {}
        }
        Ok(())
    }

    pub fn run(mut self, queue: &mpsc::Receiver<Queued>) {
        let mut tick = Instant::now() + TICK;
        loop {
            if self.waiting.is_empty() {
                let idle = tick.saturating_duration_since(Instant::now());
                self.waiting.extend(queue.recv_timeout(if self.maintenance.is_pruning() {
                    PRUNING_PAUSE
                } else {
                    idle
                }));
            }
            self.waiting.extend(queue.try_iter());
            if let Some(close) = self.take_turn() {
                return self.close(close, queue);
            }
            if Instant::now() >= tick {
                self.appender.drop_if_invalid();
                self.catch_up();
                tick = Instant::now() + TICK;
            }
            self.maintenance.step(&mut self.appender);
        }
    }

    /// Commits the next group of jobs. Returns the order to close, if that is among them.
    fn take_turn(&mut self) -> Option<Queued> {
        let is_record =
            |queued: &Queued| matches!(queued.job, Job::Call(..) | Job::Event(_) | Job::Outcome(_));
        let (records, others): (Vec<_>, Vec<_>) =
            next_group(&mut self.waiting).into_iter().partition(is_record);
        if !records.is_empty() {
            self.commit(records);
            if self.failing.is_none() {
                self.retry_held();
            }
        }
        let (mut checks, mut close) = (Vec::new(), None);
        for mut queued in others {
            match queued.job {
                Job::Check => checks.push(queued),
                Job::Close => close = close.or(Some(queued)),
                _ => {
                    // Until the writer has let go of a file that was overwritten, nobody can read it.
                    self.appender.drop_if_invalid();
                    queued.answer(Ok(Committed::Done));
                }
            }
        }
        self.check(checks);
        close
    }

    /// The ledger is not ready while real records fail, whatever a small test would show.
    fn check(&mut self, checks: Vec<Queued>) {
        if !checks.is_empty() && self.retry_held() {
            self.commit(checks);
        } else {
            let cause = self.failing.clone().unwrap_or(LedgerError::Closed);
            checks.into_iter().for_each(|mut check| check.answer(Err(cause.clone())));
        }
    }

    fn close(mut self, mut order: Queued, queue: &mpsc::Receiver<Queued>) {
        self.waiting.extend(queue.try_iter());
        self.catch_up();
        while !self.waiting.is_empty() {
            self.take_turn();
        }
        if self.failing.is_none() {
            self.maintenance.finish(&mut self.appender);
        }
        self.appender.close();
        order.answer(Ok(Committed::Done));
    }

    fn catch_up(&mut self) {
        if self.retry_held() {
            self.waiting
                .extend(self.refusals.take_counts().into_iter().map(|event| Job::Event(event).into()));
        }
    }

    /// Returns whether nothing is held any more.
    fn retry_held(&mut self) -> bool {
        let mut held = self.held.take();
        while !held.is_empty() && self.held.is_empty() {
            self.commit(next_group(&mut held));
        }
        let cause = self.failing.clone().unwrap_or(LedgerError::Closed);
        held.into_iter().for_each(|queued| self.held.push(queued, &cause, &self.refusals));
        self.held.is_empty()
    }

    /// If the store rejects the group, its jobs are tried alone, the smallest first, until one fails.
    fn commit(&mut self, mut group: Vec<Queued>) {
        let mut failure = match self.append(&group) {
            Ok(added) => {
                return group.into_iter().zip(added).for_each(|(queued, added)| self.finish(queued, added));
            }
            Err(CommitError::Outage(cause)) => Some(cause),
            Err(CommitError::Rejected(_)) => None,
        };
        group.sort_by_key(|queued| queued.job.bytes());
        for mut queued in group {
            match failure.clone().map_or_else(|| self.append_alone(&mut queued), Err) {
                Ok(added) => self.finish(queued, added),
                Err(cause) => {
                    self.set_failing(&cause);
                    queued.answer(Err(cause.clone()));
                    self.held.push(queued, &cause, &self.refusals);
                    failure = Some(cause);
                }
            }
        }
    }

    /// An outcome whose result does not fit is recorded without it.
    fn append_alone(&mut self, queued: &mut Queued) -> Result<Added, LedgerError> {
        let added = match (self.append(std::slice::from_ref(queued)), &queued.job) {
            (Err(CommitError::Rejected(cause)), Job::Outcome(outcome)) if outcome.stored.is_some() => {
                let bare = Queued { time: queued.time, ..Job::Outcome(outcome.without_result()).into() };
                let id = outcome.call.0;
                self.append(&[bare])
                    .inspect(|_| tracing::warn!(id, "a result was not stored, because {cause}"))
            }
            (added, _) => added,
        };
        Ok(added.map_err(CommitError::into_cause)?.pop().unwrap_or(Added::Done))
    }

    fn append(&mut self, group: &[Queued]) -> Result<Vec<Added>, CommitError> {
        let (added, bytes) = self.appender.append(group, &self.refusals)?;
        self.maintenance.count_commit(bytes);
        if self.failing.take().is_some() {
            tracing::info!("the ledger is available again");
        }
        Ok(added)
    }

    fn finish(&mut self, mut queued: Queued, added: Added) {
        let answer = match (added, &mut queued.job) {
            (Added::Part(bytes), Job::Outcome(outcome)) => {
                outcome.written += bytes;
                return self.waiting.push_back(queued);
            }
            (Added::Admitted(entry), Job::Call(call, _)) => {
                Committed::Admission(Ok(Receipt::new(entry, call, self.jobs.clone())))
            }
            (Added::OverBudget(refusal), _) => Committed::Admission(Err(refusal)),
            (Added::Outdated, _) => Committed::Outdated,
            (Added::Refused(number), _) => Committed::Refusal(number),
            _ => Committed::Done,
        };
        queued.answer(Ok(answer));
    }

    fn set_failing(&mut self, cause: &LedgerError) {
        if self.failing.replace(cause.clone()).is_none() {
            tracing::error!("calls are refused, because {cause}");
        }
    }
}

fn next_group(jobs: &mut VecDeque<Queued>) -> Vec<Queued> {
    let mut bytes = 0;
    let fits = |queued: &&Queued| {
        let has_room = bytes < GROUP_BYTES;
        bytes += queued.job.bytes().min(PART_BYTES);
        has_room
    };
    let count = jobs.iter().take_while(fits).count();
    jobs.drain(..count).collect()
}
