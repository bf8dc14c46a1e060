//! `readgate budget`

use super::context::{block_on, database};
use super::error::{CommandError, CommandResult};
use super::table::Table;
use super::terminal::{self, Style, Text};
use crate::config::LedgerFlags;
use crate::ledger::{BudgetUse, LedgerError};

/// Show the budgets that have been drawn on, or refill them
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  readgate budget
  readgate budget reset --scope nightly")]
pub struct Budget {
    #[command(subcommand)]
    action: Option<Action>,
    /// Only this target's
    #[arg(long, global = true, value_name = "NAME")]
    target: Option<String>,
    /// Only this scope's
    #[arg(long, global = true, value_name = "NAME")]
    scope: Option<String>,
    /// Print one JSON object a budget
    #[arg(long, global = true)]
    json: bool,
}

#[derive(clap::Subcommand)]
enum Action {
    /// Refill the chosen budgets, or all of them. A running proxy sees it at once
    Reset,
}

impl Budget {
    pub fn run(self, ledger: &LedgerFlags) -> CommandResult {
        let (database, target, scope) = (database(ledger)?, self.target.as_deref(), self.scope.as_deref());
        let budgets = block_on(async {
            if self.action.is_some() && database.reset_budgets(target, scope).await? == 0 {
                return Err(CommandError::refused(
                    "No budget matches, so none was reset. `readgate budget` lists them.",
                ));
            }
            match database.budgets(target, scope).await {
                Err(LedgerError::Missing { .. }) => Ok(Vec::new()),
                budgets => Ok(budgets?),
            }
        })?;
        if self.json {
            return Ok(budgets.iter().try_for_each(terminal::json)?);
        }
        if budgets.is_empty() {
            terminal::note("No budget has been drawn on. `readgate run --budget N` sets one.");
            return Ok(());
        }
        Ok(Table::new(["TARGET", "SCOPE", "WINDOW", "USED", "LEFT", "REOPENS"])
            .print(budgets.into_iter().map(row))?)
    }
}

fn row(budget: BudgetUse) -> [Text; 6] {
    let BudgetUse { target, server, scope, window, limit, used, remaining, reopens } = budget;
    let target = server.map_or_else(|| target.clone(), |server| format!("{target} ({server})"));
    let left = if remaining == 0 { Style::Bad } else { Style::Plain }.on(remaining.to_string());
    [
        target.into(),
        scope.into(),
        window.into(),
        format!("{used}/{limit}").into(),
        left,
        reopens.unwrap_or_default().into(),
    ]
}
