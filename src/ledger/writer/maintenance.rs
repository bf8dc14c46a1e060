//! What the writer does besides appending: retention, the heads in the log, and checkpoints.

use std::time::{Duration, Instant};

use super::appender::Appender;
use super::checkpoints::Checkpoints;
use crate::config::LedgerLocation;
use crate::ledger::retention::{Pass, STEP_BYTES};

/// How often the chains' heads are logged and old records are looked for.
const INTERVAL: Duration = Duration::from_secs(60);
/// Processes that start together have all said what they keep by then.
const FIRST_DELAY: Duration = Duration::from_secs(1);
/// How long retention may hold up the process's exit.
const LAST_PASS: Duration = Duration::from_secs(1);
/// Callers come and go, so their chains are sealed once there are this many.
const MAX_OPEN_CHAINS: usize = 1024;

pub struct Maintenance {
    due: Instant,
    pass: Option<Pass>,
    bytes_since_pass: u64,
    checkpoints: Checkpoints,
}

impl Maintenance {
    pub fn new() -> Self {
        let due = Instant::now() + FIRST_DELAY;
        Self { due, pass: None, bytes_since_pass: 0, checkpoints: Checkpoints::default() }
    }

    pub fn is_pruning(&self) -> bool {
        self.pass.is_some()
    }

    pub fn count_commit(&mut self, bytes: u64) {
        self.bytes_since_pass += bytes;
        self.checkpoints.count_commit(bytes);
    }

    /// Does one short piece of whatever is due.
    pub fn step(&mut self, appender: &mut Appender) {
        let is_due = Instant::now() >= self.due;
        if is_due {
            self.due = Instant::now() + INTERVAL;
            appender.chains.log_heads();
            if appender.chains.len() > MAX_OPEN_CHAINS {
                appender.seal();
            }
        }
        let max_bytes = appender.pool.settings.options.keep_bytes;
        if is_due || (max_bytes > 0 && self.bytes_since_pass > max_bytes / 32) {
            // A new pass reads the other writers' limits again.
            (self.pass, self.bytes_since_pass) = (None, 0);
            self.prune(appender);
        } else if self.is_pruning() {
            self.prune(appender);
        }
        if matches!(appender.pool.settings.location, LedgerLocation::Sqlite(_)) {
            self.checkpoints.step(&appender.pool);
        }
    }

    /// A run that was shorter than the first delay has not pruned yet.
    pub fn finish(mut self, appender: &mut Appender) {
        let start = Instant::now();
        if self.bytes_since_pass > 0 && !self.is_pruning() {
            self.prune(appender);
        }
        while self.is_pruning() && start.elapsed() < LAST_PASS {
            self.prune(appender);
        }
        self.checkpoints.finish();
    }

    fn prune(&mut self, appender: &mut Appender) {
        if !appender.records_calls {
            return;
        }
        self.pass = appender.prune(self.pass.take()).unwrap_or_else(|error| {
            tracing::warn!("old records were not deleted, because {error}");
            None
        });
        if self.is_pruning() {
            // What is deleted is overwritten, and so goes through the log.
            self.checkpoints.count_commit(STEP_BYTES.unsigned_abs());
        }
    }
}
