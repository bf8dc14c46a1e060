//! `readgate suggest`

use super::context::{block_on, database, each_record};
use super::error::CommandResult;
use super::terminal;
use crate::config::{LedgerFlags, TargetFlags, TargetRules};
use crate::ledger::Filter;
use crate::review::{Refusals, suggested_rules};

/// Turn the recorded refusals into commented rules, for a person to review. Never for a write
#[derive(clap::Args)]
#[command(after_help = "\
Take one # off the lines that you agree with, and merge them into your config.
With --config, the rules that it has already are left out.

Examples:
  readgate suggest
  readgate suggest --config readgate.toml --target shop --since 1d")]
pub struct Suggest {
    /// Only this target's refusals
    #[arg(long, value_name = "NAME")]
    target: Option<String>,
    /// From this time on: an age such as 2h, or a date or time in UTC
    #[arg(long, value_name = "TIME", value_parser = super::log::parse_time)]
    since: Option<i64>,
}

impl Suggest {
    pub fn run(self, ledger: &LedgerFlags) -> CommandResult {
        let (database, mut refusals) = (database(ledger)?, Refusals::default());
        let filter = Filter { target: self.target, since: self.since, ..Filter::default() };
        block_on(each_record(&database, &filter, async |record| {
            refusals.add(&record);
            Ok(())
        }))?;
        let configured = |name: &str| {
            ledger.config.as_ref()?;
            let flags = TargetFlags { target: Some(name.to_owned()), ..TargetFlags::default() };
            Some(TargetRules::resolve(ledger, &flags).ok()?.policy)
        };
        let lines = suggested_rules(&refusals, configured);
        lines.iter().try_for_each(terminal::line)?;
        terminal::note(match lines.is_empty() {
            true => "No rule to suggest: no call that may only read is still waiting for one.",
            false => "None is applied. `readgate replay` shows what a changed config would have let through.",
        });
        if refusals.without_effect > 0 {
            let count = refusals.without_effect;
            terminal::note(format!(
                "{count} refusals are left out: an older release did not record their effect."
            ));
        }
        if refusals.left_out > 0 {
            terminal::note(format!(
                "{} refusals of further kinds are left out. Narrow it with --since.",
                refusals.left_out
            ));
        }
        Ok(())
    }
}
