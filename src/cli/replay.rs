//! `readgate replay`

use super::context::{block_on, database, each_record};
use super::error::{CommandError, CommandResult};
use super::table::Table;
use super::terminal::{self, Style, Text};
use crate::config::{LedgerFlags, TargetFlags, TargetRules};
use crate::ledger::{Filter, Outcome};
use crate::review::{self, Change};

/// Rows that are printed together line up.
const ROWS_AT_ONCE: usize = 256;

/// List the recorded calls whose verdict these flags and this config would change. Needs no server
#[derive(clap::Args)]
#[command(after_help = "\
Give all the rules, and not only those that are new.

Examples:
  readgate replay --config changed.toml --target shop
  readgate replay --target shop --allow-proven --sql-dialect postgres --since 7d")]
pub struct Replay {
    /// From this time on: an age such as 2h, or a date or time in UTC
    #[arg(long, value_name = "TIME", value_parser = super::log::parse_time)]
    since: Option<i64>,
    /// Print one JSON object a call
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    target: TargetFlags,
}

impl Replay {
    pub fn run(self, ledger: &LedgerFlags) -> CommandResult {
        if self.target.url.is_some() || !self.target.command.is_empty() {
            let message =
                "replay starts no server. Name the target with --target, as `readgate log` shows it";
            return Err(CommandError::Usage(message.to_owned()));
        }
        let (rules, database) = (TargetRules::resolve(ledger, &self.target)?, database(ledger)?);
        let filter = Filter { target: Some(rules.name.clone()), since: self.since, ..Filter::default() };
        let mut replay = review::Replay::new(rules);
        let mut table = Table::new(["ID", "TOOL", "WAS", "NOW", "CODE", "WHY"]);
        let (mut rows, mut has_calls) = (Vec::new(), false);
        block_on(each_record(&database, &filter, async |record| {
            has_calls = true;
            match replay.change(record, &database).await? {
                Some(change) if self.json => terminal::json(&change)?,
                Some(change) => rows.push(row(change)),
                None => {}
            }
            if rows.len() == ROWS_AT_ONCE {
                table.print(rows.drain(..))?;
            }
            Ok(())
        }))?;
        if !rows.is_empty() {
            table.print(rows)?;
        }
        if !has_calls {
            let (name, when) =
                (filter.target.unwrap_or_default(), filter.since.map_or("", |_| " since then"));
            terminal::note(format!(
                "No call to `{name}` is on record{when}. `readgate log` shows the targets."
            ));
            return Ok(());
        }
        let counts = replay.counts;
        terminal::note(format!(
            "{} of {} calls would change. {} more could not be judged, and {} were refused for something else than the rules.",
            counts.changed, counts.judged, counts.unjudged, counts.refused_otherwise
        ));
        Ok(())
    }
}

fn row(Change { id, tool, was, now, code, reason }: Change) -> [Text; 6] {
    let style = if now == Outcome::Accepted { Style::Good } else { Style::Bad };
    [
        id.to_string().into(),
        tool.into(),
        was.as_str().into(),
        style.on(now.as_str()),
        code.into(),
        reason.into(),
    ]
}
