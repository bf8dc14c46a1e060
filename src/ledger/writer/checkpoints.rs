//! Moves SQLite's write-ahead log into the file, without making a call wait long for the disk.
//!
//! Another thread does the copying. But the log starts over only after a checkpoint that no commit came between, so
//! under load the writer must make the last one itself. It picks a moment when little is left to copy.

use std::sync::Arc;
use std::thread::JoinHandle;

use crate::ledger::database::Pool;

/// About what a commit adds to the log beside its records.
const COMMIT_BYTES: u64 = 16 << 10;
/// A checkpoint starts when this much is not copied yet. Each syncs both files, which slows concurrent calls.
const BACKLOG_BYTES: u64 = 12 << 20;
/// From this length on the log is to start over.
const LONG_LOG_BYTES: u64 = 24 << 20;
/// The most that the writer copies itself.
const WRITER_BYTES: u64 = 1 << 20;

#[derive(Default)]
pub struct Checkpoints {
    /// An upper bound, since the log also starts over by itself after a pause.
    log_bytes: u64,
    backlog_bytes: u64,
    running: Option<JoinHandle<()>>,
}

#[derive(Debug, PartialEq)]
enum Checkpoint {
    InBackground,
    ByWriter,
}

impl Checkpoints {
    pub fn count_commit(&mut self, bytes: u64) {
        self.log_bytes += COMMIT_BYTES + bytes;
        self.backlog_bytes += COMMIT_BYTES + bytes;
    }

    /// If a checkpoint fails, or the log never lets one catch up, SQLite's automatic one takes over.
    pub fn step(&mut self, pool: &Arc<Pool>) {
        if self.running.as_ref().is_some_and(|thread| !thread.is_finished()) {
            return;
        }
        match self.take_due() {
            Some(Checkpoint::ByWriter) => _ = pool.checkpoint(),
            Some(Checkpoint::InBackground) => {
                let pool = Arc::clone(pool);
                self.running = std::thread::Builder::new().spawn(move || _ = pool.checkpoint()).ok();
            }
            None => {}
        }
    }

    pub fn finish(self) {
        if let Some(thread) = self.running {
            let _ = thread.join();
        }
    }

    fn take_due(&mut self) -> Option<Checkpoint> {
        let is_long = self.log_bytes > LONG_LOG_BYTES;
        if is_long && self.backlog_bytes <= WRITER_BYTES {
            (self.log_bytes, self.backlog_bytes) = (0, 0);
            Some(Checkpoint::ByWriter)
        } else if is_long || self.backlog_bytes > BACKLOG_BYTES {
            self.backlog_bytes = 0;
            Some(Checkpoint::InBackground)
        } else {
            None
        }
    }
}

#[cfg(test)]
mod tests {
    use super::Checkpoint::{ByWriter, InBackground};
    use super::*;

    #[test]
    fn the_writer_takes_only_the_short_end_of_a_long_log() {
        let mut checkpoints = Checkpoints::default();
        for (kilobytes, due) in [
            (7_000, None),
            (7_000, Some(InBackground)),
            (100, None),
            (30_000, Some(InBackground)),
            (2_000, Some(InBackground)),
            (100, Some(ByWriter)),
            (100, None),
        ] {
            checkpoints.count_commit(kilobytes << 10);
            assert_eq!(checkpoints.take_due(), due, "after {kilobytes} KB more");
        }
    }
}
