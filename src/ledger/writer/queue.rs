//! The jobs that wait for the writer, and which of them share a commit.

use std::time::Duration;

use tokio::sync::mpsc;

use super::{Job, Waiter};

pub const QUEUED_JOBS: usize = 1024;
/// About how fast an agent reads. A large reply gets that time to leave, and to be freed, before it is stored.
const REPLY_BYTES_A_MILLISECOND: usize = 200_000;

pub type Queued = (Job, Option<Waiter>);
pub type Group = Vec<Queued>;

pub struct Queue {
    jobs: mpsc::Receiver<Queued>,
    /// Whether calls overlapped at the last commit.
    is_busy: bool,
    ended_in_outcome: bool,
}

impl Queue {
    pub fn new() -> (mpsc::Sender<Queued>, Self) {
        let (sender, jobs) = mpsc::channel(QUEUED_JOBS);
        (sender, Self { jobs, is_busy: false, ended_in_outcome: true })
    }

    /// Adds at least one job to `group`, or returns false if none can come any more.
    pub async fn wait(&mut self, group: &mut Group) -> bool {
        self.jobs.recv_many(group, QUEUED_JOBS).await > 0
    }

    /// Lets other work go first where that pays, and adds the jobs that came of it.
    pub async fn gather(&mut self, group: &mut Group, while_idle: impl FnOnce()) {
        let bytes: usize = group.iter().map(|(job, _)| job.result_bytes()).sum();
        let reading = Duration::from_millis((bytes / REPLY_BYTES_A_MILLISECOND) as u64);
        match waiters(group) {
            0 if reading.is_zero() => {
                // The reply goes out first. There is no timer here, since `readgate log` may be the next to ask.
                tokio::task::yield_now().await;
                while_idle();
                self.take_stragglers(group).await;
            }
            0 => _ = tokio::time::timeout(reading, self.wait(group)).await,
            // A commit costs much the same for many calls as for one.
            _ if self.is_busy => self.take_stragglers(group).await,
            _ => {}
        }
        // One call at a time gives a decision and an outcome by turns.
        let ends_in_outcome = matches!(group.last(), Some((Job::Settle(_), _)));
        self.is_busy = waiters(group) > 1 || ends_in_outcome == self.ended_in_outcome;
        self.ended_in_outcome = ends_in_outcome;
    }

    async fn take_stragglers(&mut self, group: &mut Group) {
        tokio::task::yield_now().await;
        group.extend(std::iter::from_fn(|| self.jobs.try_recv().ok()).take(QUEUED_JOBS));
    }
}

/// Takes out the last call's outcome where it would only hold up the next call's decision. It is better
/// committed while the server works.
pub fn put_off(group: &mut Group) -> Option<Queued> {
    matches!(group.as_slice(), [(Job::Settle(_), None), (Job::Append(_), Some(_))]).then(|| group.remove(0))
}

fn waiters(group: &Group) -> usize {
    group.iter().filter(|(_, waiter)| waiter.is_some()).count()
}
