//! `readgate wrap` and `readgate unwrap`

mod inspect;
mod print;

use std::path::PathBuf;

pub use self::inspect::Inspect;
use super::error::{CommandError, CommandResult};
use super::spinner::Spinner;
use super::terminal::{self, Style};
use crate::config::LedgerFlags;
use crate::wrap::{Action, Configs, Edits, Outcome, RunOptions, Update, WrapError};

/// Put readgate before the servers in an agent's config file
#[derive(clap::Args)]
#[command(after_help = "\
Each server is started or contacted once, to list its tools and to see that its login can carry over. No tool is
called. Options also go into the entries that are wrapped already.

Examples:
  readgate wrap --dry-run                          show what would change in every config that is found
  readgate wrap .mcp.json                          wrap every server in one file
  readgate wrap --server db --allow execute_sql    wrap one server, and let its read-only SQL through
  readgate wrap --check                            fail if any server is unguarded")]
pub struct Wrap {
    #[command(flatten)]
    selection: Selection,
    /// Change nothing, and exit with 1 if any server is unguarded
    #[arg(long, conflicts_with_all = ["dry_run", "update", "reset"])]
    check: bool,
    /// Renew readgate's path and variables in wrapped entries, even if no option is given
    #[arg(long)]
    update: bool,
    /// Take every option that is not given here out of wrapped entries
    #[arg(long)]
    reset: bool,
    /// Start no server and contact none
    #[arg(long)]
    no_connect: bool,
    /// How long each server gets to list its tools
    #[arg(long, value_name = "SECONDS", default_value_t = 15, conflicts_with = "no_connect")]
    connect_seconds: u32,
    #[command(flatten)]
    options: RunOptions,
}

/// Take readgate out of an agent's config file again
#[derive(clap::Args)]
#[command(after_help = "Examples:
  readgate unwrap                          restore every config that is found
  readgate unwrap .mcp.json --server db    restore one server in one file")]
pub struct Unwrap {
    #[command(flatten)]
    selection: Selection,
}

#[derive(clap::Args)]
struct Selection {
    /// The agent's config file [default: those of the known clients, for this user and in this project]
    file: Option<PathBuf>,
    /// Only this server. May be repeated
    #[arg(long, value_name = "NAME")]
    server: Vec<String>,
    /// Show the difference, and change no config
    #[arg(long)]
    dry_run: bool,
    /// Print one JSON object a server
    #[arg(long)]
    json: bool,
}

impl Wrap {
    pub fn run(self, ledger: &LedgerFlags) -> CommandResult {
        if self.check {
            return self.check();
        }
        let launch = self.options.launch(ledger)?;
        // A ledger that only the environment names must not change the wrapped entries.
        let has_ledger = ledger.ledger.is_some() && ledger.ledger != std::env::var("READGATE_LEDGER").ok();
        let merges = self.update || has_ledger || ledger.config.is_some() || !self.options.is_empty();
        let update = if self.reset { Some(Update::Reset) } else { merges.then_some(Update::Merge) };
        let mut edits = self.selection.plan(Action::Wrap(&launch, update))?;
        edits.check_options()?;
        if !self.no_connect {
            let _spinner = Spinner::start("Listing the servers' tools".into());
            edits.inspect(self.connect_seconds);
        }
        for key in edits.remote_servers().filter(|_| self.options.has_sandbox()) {
            terminal::note(Style::Warning.on(format!("{key} is remote, so it gets no sandbox")));
        }
        if launch.is_in_cache() && edits.changes_any_file() {
            terminal::note(Style::Warning.on(
                "readgate is running from a cache, and the entries will fail once that is cleaned. Install it, and \
                 run `readgate wrap --update`",
            ));
        }
        self.selection.finish(edits)
    }

    fn check(&self) -> CommandResult {
        if !self.options.is_empty() {
            return Err(CommandError::Usage("--check compares no options. Leave them out".into()));
        }
        let edits = self.selection.plan(Action::Check)?;
        let files = edits.summaries(true);
        if self.selection.json {
            files.iter().flatten().try_for_each(terminal::json)?;
        } else {
            print::check(&files)?;
        }
        if files.iter().flatten().any(|summary| summary.is_unguarded) {
            edits.errors.iter().for_each(|error| terminal::error(&error.to_string()));
            Err(CommandError::Refused)
        } else if edits.errors.is_empty() {
            Ok(())
        } else {
            Err(print_all_but_last(edits.errors))
        }
    }
}

impl Unwrap {
    pub fn run(self) -> CommandResult {
        self.selection.finish(self.selection.plan(Action::Unwrap)?)
    }
}

impl Selection {
    fn plan<'a>(&self, action: Action<'a>) -> CommandResult<Edits<'a>> {
        let configs = Configs::find(self.file.as_deref());
        configs
            .empty
            .iter()
            .for_each(|path| terminal::note(format!("{} lists no MCP servers", path.display())));
        configs.plan(&self.server, action).map_err(print_all_but_last)
    }

    /// Writes every file before it prints, so that a failure to print cannot leave the work half done.
    fn finish(&self, mut edits: Edits) -> CommandResult {
        if !self.dry_run {
            edits.write();
        }
        let files = edits.summaries(self.dry_run);
        let printed = if self.json {
            files.iter().flatten().try_for_each(terminal::json)
        } else {
            print::changes(&files, edits.changes_any_file(), self.dry_run)
        };
        let has_skipped = files.iter().flatten().any(|it| matches!(it.outcome, Outcome::Skipped(_)));
        if !edits.errors.is_empty() {
            Err(print_all_but_last(edits.errors))
        } else if has_skipped && !self.server.is_empty() {
            Err(CommandError::Refused)
        } else {
            Ok(printed?)
        }
    }
}

/// The last error is left for `main`, which prints it and takes the exit status from it.
fn print_all_but_last(mut errors: Vec<WrapError>) -> CommandError {
    let last = errors.pop();
    errors.iter().for_each(|error| terminal::error(&error.to_string()));
    last.map_or(CommandError::Refused, CommandError::from)
}
