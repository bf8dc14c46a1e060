//! Copies SQLite's write-ahead log into the database on another thread.
//!
//! That takes two flushes to the disk, which no call should wait for. SQLite's own checkpoint, on the
//! writer's thread, still has to end each log, but finds most of the work done.

use std::path::Path;

use rusqlite::{Connection, OpenFlags};
use tokio::task::JoinHandle;

use super::Param;

const START_BYTES: usize = 2 << 20;
/// About what a statement adds to the log beside its values, since the log takes whole pages.
const STATEMENT_BYTES: usize = 1024;

#[derive(Default)]
pub struct Checkpointer {
    written: usize,
    running: Option<JoinHandle<rusqlite::Result<()>>>,
}

impl Checkpointer {
    pub fn note_write(&mut self, path: &Path, params: &[Param<'_>]) {
        let texts = params.iter().map(|param| if let Param::Text(text) = param { text.len() } else { 0 });
        self.written += STATEMENT_BYTES + texts.sum::<usize>();
        if self.written > START_BYTES && self.running.as_ref().is_none_or(JoinHandle::is_finished) {
            let path = path.to_owned();
            // If it fails, the writer's own checkpoint does all the work.
            self.running = Some(tokio::task::spawn_blocking(move || {
                Connection::open_with_flags(path, OpenFlags::SQLITE_OPEN_READ_WRITE)?.query_row(
                    "PRAGMA wal_checkpoint(PASSIVE)",
                    [],
                    |_| Ok(()),
                )
            }));
            self.written = 0;
        }
    }
}
