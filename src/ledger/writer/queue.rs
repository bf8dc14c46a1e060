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

    /// Lets other work go first where that pays, and adds the jobs that came of it. A commit costs much the
    /// same for many calls as for one, and an outcome that nobody waits for is best committed while the agent
    /// reads its reply.
    pub async fn gather(&mut self, group: &mut Group) {
        let is_awaited = waiters(group) > 0;
        let reading =
            group.iter().map(|(job, _)| job.result_bytes()).sum::<usize>() / REPLY_BYTES_A_MILLISECOND;
        if !is_awaited && reading > 0 {
            let _ = tokio::time::timeout(Duration::from_millis(reading as u64), self.wait(group)).await;
        } else if !is_awaited || self.is_busy {
            tokio::task::yield_now().await;
            group.extend(std::iter::from_fn(|| self.jobs.try_recv().ok()).take(QUEUED_JOBS));
        }
        // One call at a time gives a decision and an outcome by turns.
        let ends_in_outcome = matches!(group.last(), Some((Job::Settle(_), _)));
        self.is_busy = waiters(group) > 1 || ends_in_outcome == self.ended_in_outcome;
        self.ended_in_outcome = ends_in_outcome;
    }
}

fn waiters(group: &Group) -> usize {
    group.iter().filter(|(_, waiter)| waiter.is_some()).count()
}
