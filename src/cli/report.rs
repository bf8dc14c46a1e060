//! `readgate report`

use std::io::{self, Write};
use std::path::{Path, PathBuf};

use super::context::{block_on, database};
use super::error::CommandResult;
use super::log::parse_time;
use super::terminal;
use crate::config::LedgerFlags;
use crate::ledger::Filter;
use crate::report::{OutputFile, ReportPage};
use crate::wire::counted;

/// Write one self-contained HTML page that shows what the agent did
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  readgate report
  readgate report --target shop --since 1d --output shop.html")]
pub struct Report {
    /// The file to write, or - for stdout
    #[arg(long, short, value_name = "FILE", default_value = "readgate-report.html")]
    output: PathBuf,
    /// Only this target
    #[arg(long, value_name = "NAME")]
    target: Option<String>,
    /// Only this scope
    #[arg(long, value_name = "NAME")]
    scope: Option<String>,
    /// From this time on: an age such as 2h, or a date or time in UTC
    #[arg(long, value_name = "TIME", value_parser = parse_time)]
    since: Option<i64>,
    /// Up to this time
    #[arg(long, value_name = "TIME", value_parser = parse_time)]
    until: Option<i64>,
}

impl Report {
    pub fn run(self, ledger: &LedgerFlags) -> CommandResult {
        let Self { output, target, scope, since, until } = self;
        let (database, filter) = (database(ledger)?, Filter { target, scope, since, until });
        let file = (output != Path::new("-")).then(|| OutputFile::check(&output)).transpose()?;
        let page = block_on(async { Ok(ReportPage::read(&database, filter).await?) })?;
        if let Some(warning) = page.calls.warning() {
            terminal::note(warning);
        }
        let Some(file) = file else { return Ok(page.write(Stdout)?) };
        file.write(&page)?;
        let calls = counted(page.calls.len(), "call");
        terminal::note(format!("Wrote {}, with {calls}. Open it in a browser.", output.display()));
        Ok(())
    }
}

/// Takes the page unchanged, and lets its reader leave early.
struct Stdout;

impl Write for Stdout {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        terminal::verbatim(bytes).map(|()| bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}
