//! `readgate log verify`

use crate::cli::error::{CommandError, CommandResult};
use crate::cli::terminal::{self, Style};
use crate::ledger::{Database, Head};
use crate::wire::counted;

/// Check that no record was changed, added or removed. Exits with 1 if one was
#[derive(clap::Args)]
pub struct Verify {
    /// A chain's head, copied from readgate's log. It detects a ledger whose chains were all rewritten
    #[arg(long, value_name = "RUN:POSITION:HASH")]
    head: Vec<Head>,
}

impl Verify {
    pub async fn run(self, database: &Database, as_json: bool) -> CommandResult {
        let found = database.verify(self.head).await?;
        if as_json {
            terminal::json(&found)?;
        } else if found.faults.is_empty() {
            let pruned = if found.pruned > 0 {
                format!(" Retention has deleted {} older ones.", found.pruned)
            } else {
                String::new()
            };
            let (records, runs) = (counted(found.records, "record"), counted(found.runs, "run"));
            let verb = if found.records == 1 { "is" } else { "are" };
            terminal::pieces([
                Style::Good.on("ok"),
                format!(": {records} in {runs} {verb} intact.{pruned}").into(),
            ])?;
        } else {
            found.faults.iter().try_for_each(|fault| {
                terminal::pieces([Style::Bad.on("broken"), ": ".into(), fault.into()])
            })?;
        }
        if found.faults.is_empty() { Ok(()) } else { Err(CommandError::Refused) }
    }
}
