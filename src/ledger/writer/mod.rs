//! The one thread that appends. Whatever is waiting when it is free shares one commit.

mod appender;
mod batch;
mod chains;
mod checkpoints;
mod held;
mod job;
mod maintenance;
mod thread;

use std::sync::{Arc, mpsc};

use tokio::sync::{Semaphore, oneshot};

use self::appender::Appender;
use self::job::Queued;
pub use self::job::{Committed, Job, Receipt};
use self::thread::WriterThread;
use super::database::Pool;
use super::entry::Event;
use super::outcome::OutcomeEntry;
use super::refusal_rate::RefusalRate;
use super::sole_writer::SoleWriter;
use super::{LedgerError, Purpose};

const MAX_QUEUED_JOBS: usize = 1024;

pub struct Writer {
    jobs: mpsc::Sender<Queued>,
    /// Bounds the queue.
    room: Arc<Semaphore>,
}

impl Writer {
    pub async fn start(
        pool: Arc<Pool>,
        purpose: Purpose,
        refusals: Arc<RefusalRate>,
        sole_writer: Arc<SoleWriter>,
    ) -> Result<Self, LedgerError> {
        let ((jobs, queue), (opened, opening)) = (mpsc::channel(), oneshot::channel());
        let mut writer = WriterThread::new(Appender::new(pool, purpose, sole_writer), refusals, jobs.clone());
        let run = move || {
            let result = writer.open();
            let is_usable = result.is_ok();
            if opened.send(result).is_ok() && is_usable {
                writer.run(&queue);
            }
        };
        std::thread::Builder::new()
            .name("ledger".to_owned())
            .spawn(run)
            .map_err(|error| LedgerError::Misconfigured(format!("its thread did not start: {error}")))?;
        opening.await.unwrap_or(Err(LedgerError::Closed))?;
        Ok(Self { jobs, room: Arc::new(Semaphore::new(MAX_QUEUED_JOBS)) })
    }

    /// An outcome that cannot be committed now is held and tried again, so there is no error to return.
    pub async fn record_outcome(&self, mut receipt: Receipt, outcome: OutcomeEntry, wait: bool) {
        let room = Arc::clone(&self.room).acquire_owned().await.ok();
        receipt.jobs = None;
        let (waiter, committed) = wait.then(oneshot::channel).unzip();
        let _ = self.jobs.send(Queued { waiter, _room: room, ..Job::Outcome(outcome).into() });
        if let Some(committed) = committed {
            let _ = committed.await;
        }
    }

    pub fn record_event(&self, event: Event) {
        match Arc::clone(&self.room).try_acquire_owned() {
            Ok(room) => _ = self.jobs.send(Queued { _room: Some(room), ..Job::Event(event).into() }),
            Err(_) => tracing::warn!(
                kind = event.kind,
                "an event was not recorded, because the ledger is too far behind"
            ),
        }
    }

    /// Waits for the commit.
    pub async fn commit(&self, job: Job) -> Result<Committed, LedgerError> {
        let (room, (waiter, committed)) =
            (Arc::clone(&self.room).acquire_owned().await.ok(), oneshot::channel());
        let _ = self.jobs.send(Queued { waiter: Some(waiter), _room: room, ..job.into() });
        committed.await.unwrap_or(Err(LedgerError::Closed))
    }
}

impl Drop for Writer {
    fn drop(&mut self) {
        let _ = self.jobs.send(Job::Close.into());
    }
}
