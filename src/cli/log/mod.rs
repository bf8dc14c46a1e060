//! `readgate log`

mod backup;
mod list;
mod show;
mod time;
mod verify;

pub use self::show::print_provenance;
pub use self::time::parse_time;
use super::context::{block_on, database};
use super::error::CommandResult;
use crate::config::LedgerFlags;

/// Show what was asked and what came of it, oldest first
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  readgate log --outcome rejected --since 2h
  readgate log --follow --json
  readgate log show 42
  readgate log verify
  readgate log backup ledger-copy.db")]
pub struct Log {
    #[command(subcommand)]
    action: Option<Action>,
    /// Print JSON, one object a line
    #[arg(long, global = true)]
    json: bool,
    #[command(flatten)]
    list: list::List,
}

#[derive(clap::Subcommand)]
enum Action {
    Show(show::Show),
    Verify(verify::Verify),
    Backup(backup::Backup),
}

impl Log {
    pub fn run(self, ledger: &LedgerFlags) -> CommandResult {
        let database = database(ledger)?;
        match self.action {
            None => block_on(self.list.run(&database, self.json)),
            Some(Action::Show(show)) => block_on(show.run(&database, self.json)),
            Some(Action::Verify(verify)) => block_on(verify.run(&database, self.json)),
            Some(Action::Backup(backup)) => block_on(backup.run(&database, self.json)),
        }
    }
}
