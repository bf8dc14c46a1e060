//! The list of calls, or of events, once or as they come.

use std::io;
use std::time::Duration;

use serde::Serialize;

use crate::cli::error::CommandResult;
use crate::cli::table::Table;
use crate::cli::terminal::{self, Text};
use crate::config::Pattern;
use crate::effect::Effect;
use crate::ledger::{self, Database, EventRecord, Filter, LedgerError, Record, time_text};
use crate::wire::clip;

const PAGE_SIZE: usize = 500;
const FOLLOW_INTERVAL: Duration = Duration::from_millis(200);
/// How long `--follow` holds a call back for its reply, before it prints it as `unknown`.
const REPLY_WAIT_MS: i64 = 60_000;

#[derive(clap::Args)]
pub struct List {
    /// Go on printing calls as they end
    #[arg(long, short)]
    follow: bool,
    /// Only this target's
    #[arg(long, value_name = "NAME")]
    target: Option<String>,
    /// Only this scope's
    #[arg(long, value_name = "NAME")]
    scope: Option<String>,
    /// Only the calls to tools that match
    #[arg(long, value_name = "GLOB")]
    tool: Option<Pattern>,
    /// Only the calls with this outcome
    #[arg(long)]
    outcome: Option<ledger::Outcome>,
    /// Only the calls with this code, such as write_statement
    #[arg(long)]
    code: Option<String>,
    /// Only the calls with this effect
    #[arg(long)]
    effect: Option<Effect>,
    /// From this time on: an age such as 2h, or a date or time in UTC
    #[arg(long, value_name = "TIME", value_parser = super::parse_time)]
    since: Option<i64>,
    /// Up to this time
    #[arg(long, value_name = "TIME", value_parser = super::parse_time)]
    until: Option<i64>,
    /// Show the other events in place of the calls: the servers' requests, their tools, and changes of pins and rules
    #[arg(long, conflicts_with_all = ["tool", "outcome", "code", "effect"])]
    events: bool,
}

/// Where the next page starts.
#[derive(Default)]
struct ListCursor {
    after: i64,
    /// Calls that are held back until they end.
    unanswered: Vec<i64>,
}

impl List {
    pub async fn run(self, database: &Database, as_json: bool) -> CommandResult {
        let filter = Filter {
            target: self.target.clone(),
            scope: self.scope.clone(),
            since: self.since,
            until: self.until,
        };
        let mut calls = Table::new(["ID", "TIME", "TARGET", "TOOL", "OUTCOME", "CODE", "ARGUMENTS"]);
        let mut events = Table::new(["ID", "TIME", "TARGET", "EVENT", "SUBJECT", "DETAIL"]);
        let mut cursor = ListCursor::default();
        while !terminal::reader_has_left() {
            let before = cursor.after;
            let page = if self.events {
                next_events(database, &filter, &mut cursor)
                    .await
                    .map(|page| print_page(&page, &mut events, event_row, as_json))
            } else {
                self.next_calls(database, &filter, &mut cursor)
                    .await
                    .map(|page| print_page(&page, &mut calls, call_row, as_json))
            };
            match page {
                Err(LedgerError::Missing { .. }) if self.follow => {}
                Err(missing @ LedgerError::Missing { .. }) => {
                    terminal::note(format!("No records: {missing}."));
                    return Ok(());
                }
                page => page??,
            }
            if cursor.after == before {
                if !self.follow {
                    break;
                }
                tokio::time::sleep(FOLLOW_INTERVAL).await;
            }
        }
        if !as_json && calls.is_empty() && events.is_empty() {
            terminal::note("No record matches.");
        }
        Ok(())
    }

    async fn next_calls(
        &self,
        database: &Database,
        filter: &Filter,
        cursor: &mut ListCursor,
    ) -> Result<Vec<Record>, LedgerError> {
        let mut page = Vec::new();
        for id in std::mem::take(&mut cursor.unanswered) {
            page.extend(database.record(id).await?);
        }
        page.extend(database.records(filter, cursor.after, PAGE_SIZE).await?);
        page.retain(|record| {
            cursor.after = cursor.after.max(record.id);
            let is_running = self.follow
                && record.outcome == ledger::Outcome::Unknown
                && ledger::now() - record.time < REPLY_WAIT_MS;
            cursor.unanswered.extend(is_running.then_some(record.id));
            !is_running && self.matches(record)
        });
        Ok(page)
    }

    fn matches(&self, record: &Record) -> bool {
        self.tool.as_ref().is_none_or(|pattern| pattern.matches(&record.tool))
            && self.outcome.is_none_or(|outcome| outcome == record.outcome)
            && (self.code.is_none() || self.code == record.code)
            && (self.effect.is_none() || self.effect == record.effect)
    }
}

async fn next_events(
    database: &Database,
    filter: &Filter,
    cursor: &mut ListCursor,
) -> Result<Vec<EventRecord>, LedgerError> {
    let page = database.events(filter, cursor.after, PAGE_SIZE).await?;
    cursor.after = page.last().map_or(cursor.after, |event| event.id);
    Ok(page)
}

fn print_page<T: Serialize, const N: usize>(
    page: &[T],
    table: &mut Table<N>,
    row: fn(&T) -> [Text; N],
    as_json: bool,
) -> io::Result<()> {
    if as_json || page.is_empty() {
        page.iter().try_for_each(terminal::json)
    } else {
        table.print(page.iter().map(row))
    }
}

fn call_row(record: &Record) -> [Text; 7] {
    [
        record.id.to_string().into(),
        time_text(record.time).into(),
        clip(&record.target, 30).into(),
        clip(&record.tool, 40).into(),
        super::show::outcome_text(record.outcome),
        record.code.as_deref().unwrap_or_default().into(),
        clip(record.arguments.as_ref().map_or("", |arguments| arguments.as_str()), 80).into(),
    ]
}

fn event_row(event: &EventRecord) -> [Text; 6] {
    [
        event.id.to_string().into(),
        time_text(event.time).into(),
        clip(&event.target, 30).into(),
        event.event.as_str().into(),
        clip(&event.subject, 40).into(),
        clip(event.detail.as_str(), 100).into(),
    ]
}
