//! The jobs that wait for the writer, and which of them share a commit.

use std::time::Duration;

use tokio::sync::mpsc;

use super::{Job, Waiter};

pub const QUEUED_JOBS: usize = 1024;
/// A larger reply takes several writes to reach the agent.
const ONE_WRITE_BYTES: usize = 32 << 10;
const LARGE_REPLY_TIME: Duration = Duration::from_millis(100);

pub type Queued = (Job, Option<Waiter>);
pub type Group = Vec<Queued>;

pub struct Queue {
    jobs: mpsc::Receiver<Queued>,
    /// Whether several calls waited for the last commit.
    is_busy: bool,
}

impl Queue {
    pub fn new() -> (mpsc::Sender<Queued>, Self) {
        let (sender, jobs) = mpsc::channel(QUEUED_JOBS);
        (sender, Self { jobs, is_busy: false })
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
        if !is_awaited && group.iter().any(|(job, _)| job.result_bytes() > ONE_WRITE_BYTES) {
            let _ = tokio::time::timeout(LARGE_REPLY_TIME, self.wait(group)).await;
        } else if !is_awaited || self.is_busy {
            tokio::task::yield_now().await;
            group.extend(std::iter::from_fn(|| self.jobs.try_recv().ok()).take(QUEUED_JOBS));
        }
        self.is_busy = waiters(group) > 1;
    }
}

fn waiters(group: &Group) -> usize {
    group.iter().filter(|(_, waiter)| waiter.is_some()).count()
}
