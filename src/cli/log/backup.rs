//! `readgate log backup`

use std::path::PathBuf;

use serde_json::json;

use crate::cli::error::CommandResult;
use crate::cli::terminal;
use crate::ledger::Database;
use crate::wire::counted;

/// Copy the ledger, as it stands at one moment, to a new SQLite file. It may be in use meanwhile
#[derive(clap::Args)]
pub struct Backup {
    /// The file to write. It must not exist
    file: PathBuf,
}

impl Backup {
    pub async fn run(self, database: &Database, as_json: bool) -> CommandResult {
        let file = self.file.display().to_string();
        let records = database.backup(self.file).await?;
        if as_json {
            return Ok(terminal::json(&json!({"file": file, "records": records}))?);
        }
        terminal::note(format!(
            "Wrote {file}, with {}. Give it as --ledger to read or verify it.",
            counted(records, "record")
        ));
        Ok(())
    }
}
