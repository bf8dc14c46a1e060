//! `readgate tools`

use toml_edit::{DocumentMut, Item};

use super::context::{settings, upstream_failure, with_server};
use super::error::{CommandError, CommandResult};
use super::table::Table;
use super::terminal::{self, Style};
use crate::config::{LedgerFlags, TargetFlags, ToolRule};
use crate::gate;
use crate::ledger::Purpose;
use crate::pipeline::{Pipeline, ToolList, ToolVerdict};

/// Show each tool's verdict and why. Calls no tool
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  readgate tools -- npx -y @modelcontextprotocol/server-filesystem ~/project
  readgate tools --config readgate.toml --target shop --suggest")]
pub struct Tools {
    /// Print one JSON object a tool
    #[arg(long)]
    json: bool,
    /// Print commented rules that would open the reads of refused tools, for a person to review
    #[arg(long, conflicts_with = "json")]
    suggest: bool,
    #[command(flatten)]
    target: TargetFlags,
}

impl Tools {
    pub fn run(self, ledger: LedgerFlags) -> CommandResult {
        with_server(settings(ledger, self.target)?, Purpose::Inspect, async |session, handshake| {
            let tool_list =
                session.tools(&handshake.era).await.map_err(|error| upstream_failure(session, &error))?;
            if self.suggest {
                return suggest(&session.pipeline, &tool_list);
            }
            let rows = tool_list.verdicts();
            if self.json {
                rows.iter().try_for_each(terminal::json)?;
            } else {
                print_table(&rows)?;
                tool_list.allow_proven_hint().into_iter().for_each(terminal::note);
            }
            tool_list.unmatched_rule_warnings().into_iter().for_each(terminal::note);
            Ok(())
        })
    }
}

fn print_table(rows: &[ToolVerdict]) -> CommandResult {
    let cells = rows.iter().map(|row| {
        let (verdict, why) = match row.code {
            Some(code) => (Style::Bad.on(row.verdict), format!("{code}: {}", row.reason)),
            None if row.verdict == "allowed" => (Style::Good.on(row.verdict), row.reason.clone()),
            None => (Style::Warning.on(row.verdict), row.reason.clone()),
        };
        let remedy = row.remedy.as_ref().map(|remedy| format!(". To allow it: {remedy}")).unwrap_or_default();
        [row.name.as_str().into(), verdict, (why + &remedy).into()]
    });
    Table::new(["TOOL", "VERDICT", "WHY"]).print(cells)?;
    let refused = rows.iter().filter(|row| row.code.is_some()).count();
    terminal::note(format!(
        "The agent sees {} of {} tools. The arguments of every call are checked too.",
        rows.len() - refused,
        rows.len()
    ));
    Ok(())
}

/// Remarks start with `##` and rules with `#`, so that taking one `#` off every line leaves valid TOML.
fn suggest(pipeline: &Pipeline, tool_list: &ToolList) -> CommandResult {
    let mut count = 0;
    for assessment in tool_list.assessments() {
        let Some(suggestion) = gate::suggest(assessment) else { continue };
        let tool = assessment.tool().name();
        terminal::line(format!("## {tool}: {}", pipeline.redactor.text(&suggestion.why)))?;
        for line in rule_as_toml(&pipeline.target.name, tool, &suggestion.rule)?.lines() {
            terminal::line(format!("# {line}"))?;
        }
        terminal::line("")?;
        count += 1;
    }
    terminal::note(match count {
        0 => "No rule to suggest: no refused tool has reads that a rule could single out.".to_owned(),
        _ => format!(
            "{count} suggested, none applied. Check each against the server's docs before you put it in your config."
        ),
    });
    Ok(())
}

fn rule_as_toml(target: &str, tool: &str, rule: &ToolRule) -> CommandResult<String> {
    let mut table = toml_edit::Table::new();
    table.insert("allow", toml_edit::value(rule.allow));
    if let Some(statement) = &rule.statement {
        table.insert("statement", toml_edit::value(statement));
    }
    if !rule.when.is_empty() {
        // A JSON scalar is written the same in TOML.
        let mut when = toml_edit::InlineTable::new();
        for (argument, allowed) in &rule.when {
            let values = allowed.iter().map(|value| value.to_string().parse::<toml_edit::Value>());
            when.insert(argument, values.collect::<Result<_, _>>().map_err(CommandError::other)?);
        }
        table.insert("when", toml_edit::value(when));
    }
    let nested = [tool, "tools", target, "targets"].into_iter().fold(table, |inner, key| {
        let mut outer = toml_edit::Table::new();
        outer.set_implicit(true);
        outer.insert(key, Item::Table(inner));
        outer
    });
    Ok(DocumentMut::from(nested).to_string())
}
