//! A consistent copy of a ledger that is in use.

use std::io;
use std::path::{Path, PathBuf};

use tempfile::NamedTempFile;

use super::store::{Snapshot, Transaction};
use super::{Database, LedgerError};
use crate::config::private;

impl Database {
    /// Writes the ledger, as it stands at one moment, to a new SQLite file that only the user can read. Returns
    /// how many records that holds. The file appears whole or not at all, and never replaces another.
    pub async fn backup(&self, path: PathBuf) -> Result<i64, LedgerError> {
        self.run(Transaction::Read, move |store| {
            let failed = |error: io::Error| LedgerError::Backup {
                path: path.display().to_string(),
                cause: match error.kind() {
                    io::ErrorKind::AlreadyExists => "that file already exists".to_owned(),
                    kind => kind.to_string(),
                },
            };
            let draft = draft_for(&path).map_err(failed)?;
            let mut snapshot = Snapshot::begin(draft.path(), path.display().to_string())?;
            store.copy_to(&mut snapshot)?;
            let records = snapshot.finish()?;
            draft.persist_noclobber(&path).map_err(|error| failed(error.error))?;
            Ok(records)
        })
        .await
    }
}

fn draft_for(path: &Path) -> io::Result<NamedTempFile> {
    if path.symlink_metadata().is_ok() {
        return Err(io::ErrorKind::AlreadyExists.into());
    }
    private::temporary_beside(path)
}
