//! `readgate check`

use tracing::level_filters::LevelFilter;

use super::context::{block_on, settings, upstream_failure, with_gateway, with_session};
use super::error::{CommandError, CommandResult};
use super::logging::LogFormat;
use super::terminal::{self, Style};
use crate::config::{LedgerFlags, TargetFlags};
use crate::ledger::Purpose;
use crate::review::{Finding, Level, TargetCheck};

/// How many of a finding's items are shown to a person.
const MAX_ITEMS: usize = 10;
const MARGIN: &str = "         ";

/// Start a server, and say what the agent gets and what to change
#[derive(clap::Args)]
#[command(after_help = "\
Exits with 1 if it finds something that weakens protection.

Examples:
  readgate check -- npx -y @modelcontextprotocol/server-filesystem ~/project
  readgate check --config readgate.toml")]
pub struct Check {
    /// Print one JSON object a finding
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    target: TargetFlags,
}

impl Check {
    pub fn run(self, ledger: LedgerFlags) -> CommandResult {
        let prefers_flags = self.target.url.is_some() || !self.target.command.is_empty();
        let mut settings = settings(ledger, self.target)?;
        let checks = TargetCheck::prepare(&mut settings);
        let log = (LogFormat::Text, LevelFilter::WARN);
        block_on(with_gateway(settings, Purpose::RecordCalls, log, async |gateway| {
            let (mut problems, mut failure) = (0, None);
            for (check, pipeline) in checks.iter().zip(&gateway.pipelines) {
                let checked = with_session(pipeline, None, async |session, handshake| {
                    let tools = session.tools(&handshake.era).await;
                    let tools = tools.map_err(|error| upstream_failure(session, &error))?;
                    Ok(check.findings(session, &handshake.era, &tools, &gateway.redactor).await)
                });
                let findings = match checked.await {
                    Ok(findings) => findings,
                    // One server that is down does not keep the others from being checked.
                    Err(CommandError::Other(cause)) => {
                        terminal::error(&format!("{}: {cause}", check.name));
                        failure = Some(CommandError::Status(3));
                        continue;
                    }
                    Err(error) => return Err(error),
                };
                problems += findings.iter().filter(|finding| finding.level == Level::Problem).count();
                if self.json {
                    findings.iter().try_for_each(terminal::json)?;
                } else {
                    terminal::line(Style::Bold.on(&check.name))?;
                    findings.iter().try_for_each(|finding| print(finding, prefers_flags))?;
                }
            }
            failure.map_or(Ok(()), Err)?;
            match problems {
                0 => terminal::note("No problem found."),
                1 => return Err(CommandError::refused("1 problem found.")),
                _ => return Err(CommandError::refused(format!("{problems} problems found."))),
            }
            Ok(())
        }))
    }
}

/// Text that can be pasted gets lines of its own.
fn print(finding: &Finding, prefers_flags: bool) -> CommandResult {
    let Finding { role, level, message, items, flags, config, sql, .. } = finding;
    let style = match level {
        Level::Ok => Style::Good,
        Level::Advice => Style::Warning,
        Level::Problem => Style::Bad,
    };
    let role = role.as_ref().map(|role| format!("Role {role}: ")).unwrap_or_default();
    let label = format!("{:1$}", <&str>::from(level), MARGIN.len());
    terminal::pieces([style.on(label), format!("{role}{message}").into()])?;
    for item in items.iter().take(MAX_ITEMS) {
        terminal::line(format!("{MARGIN}- {item}"))?;
    }
    if items.len() > MAX_ITEMS {
        terminal::line(format!("{MARGIN}- and more, which --json lists"))?;
    }
    let (how, change) = match (flags, config, sql) {
        (Some(flags), ..) if prefers_flags => ("Add to the flags", flags),
        (_, Some(config), _) => ("Set in the config", config),
        (.., Some(sql)) => ("Run in the database", sql),
        _ => return Ok(()),
    };
    terminal::line(format!("{MARGIN}{how}:"))?;
    Ok(change.lines().try_for_each(|line| terminal::line(Style::Bold.on(format!("{MARGIN}  {line}"))))?)
}
