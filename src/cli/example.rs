//! `readgate example`

use super::context::{block_on, database};
use super::error::{CommandError, CommandResult};
use super::table::Table;
use super::terminal::{self, Style};
use crate::config::LedgerFlags;
use crate::ledger::{self, Database, LedgerError};
use crate::probe::abridge;
use crate::wire::{Object, clip};

/// How much of a result an example keeps. Agents read it each time that they inspect the tool.
const OUTPUT_BYTES: usize = 4 << 10;

/// Approve a recorded call as the worked example that probe mode shows for its tool
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  readgate log
  readgate example verify obs-12-9f3a61c0
  readgate example list")]
pub struct Example {
    #[command(subcommand)]
    action: Action,
}

#[derive(clap::Subcommand)]
enum Action {
    /// Show a successful call, and on a yes make it its tool's example
    Verify {
        observation_id: String,
        /// Do not ask
        #[arg(long)]
        yes: bool,
    },
    /// List the verified examples
    List {
        /// Print one JSON object an example
        #[arg(long)]
        json: bool,
    },
    /// Stop showing an example
    Revoke { observation_id: String },
}

impl Example {
    pub fn run(self, ledger: &LedgerFlags) -> CommandResult {
        let database = database(ledger)?;
        block_on(async {
            match self.action {
                Action::Verify { observation_id, yes } => verify(&database, &observation_id, yes).await,
                Action::List { json } => list(&database, json).await,
                Action::Revoke { observation_id } if database.revoke(&observation_id).await? => {
                    Ok(terminal::line(format!("{observation_id} is no longer an example."))?)
                }
                Action::Revoke { observation_id } => Err(CommandError::refused(format!(
                    "{observation_id} is no example. `readgate example list` shows them."
                ))),
            }
        })
    }
}

async fn verify(database: &Database, name: &str, is_confirmed: bool) -> CommandResult {
    let example = candidate(database, name).await?;
    terminal::line(Style::Bold.on(format!("Input of {} on {}", example.tool, example.target)))?;
    terminal::data(&example.input, "  | ")?;
    terminal::line(Style::Bold.on(if example.is_truncated { "Output, cut short" } else { "Output" }))?;
    terminal::data(&example.output, "  | ")?;
    if !is_confirmed
        && !terminal::confirm("Show this to every agent that inspects the tool, in every scope?")?
    {
        return Err(CommandError::refused("Not approved. Answer y at a terminal, or give --yes."));
    }
    database.approve(&example).await?;
    Ok(terminal::line(Style::Good.on("Verified. It is shown until the tool's schema changes."))?)
}

async fn candidate(database: &Database, name: &str) -> CommandResult<ledger::Example> {
    let record = database.record_named(name).await?;
    let record = record.ok_or_else(|| {
        CommandError::refused(format!("The ledger has no observation {name}. `readgate log` lists them."))
    })?;
    let Some(observation_id) = record.observation_id.filter(|_| record.outcome == ledger::Outcome::Accepted)
    else {
        return Err(CommandError::refused(
            "That call gave no result or an error. Only one that succeeded can be an example.",
        ));
    };
    let (Some(data), Some(schema)) = (database.data(record.id).await?, record.schema_digest) else {
        return Err(CommandError::refused(
            "That call's result was not stored. Set `ledger.store_results`, and make it again.",
        ));
    };
    let (output, is_truncated) = abridge(&data, OUTPUT_BYTES);
    let input = record.arguments.unwrap_or_else(|| Object::default().into());
    let (target, server, tool, verified) = (record.target, record.server, record.tool, String::new());
    Ok(ledger::Example {
        target,
        server,
        tool,
        observation_id,
        schema,
        input,
        output,
        is_truncated,
        verified,
    })
}

async fn list(database: &Database, as_json: bool) -> CommandResult {
    let examples = match database.examples().await {
        Err(LedgerError::Missing { .. }) => Vec::new(),
        examples => examples?,
    };
    if as_json {
        return Ok(examples.iter().try_for_each(terminal::json)?);
    }
    if examples.is_empty() {
        terminal::note("No example is verified. `readgate example verify OBSERVATION_ID` approves one.");
        return Ok(());
    }
    let rows = examples.iter().map(|it| {
        [&*it.target, &it.tool, &it.observation_id, &it.verified, &clip(it.input.as_str(), 60)]
            .map(Into::into)
    });
    Ok(Table::new(["TARGET", "TOOL", "OBSERVATION", "VERIFIED", "INPUT"]).print(rows)?)
}
