//! What `wrap` and `unwrap` tell a person.

use std::io;

use crate::cli::table::Table;
use crate::cli::terminal::{self, Style};
use crate::wrap::{MASK, Outcome, ServerSummary, ToolChanges};

pub fn check(files: &[Vec<ServerSummary>]) -> io::Result<()> {
    files.iter().try_for_each(|summaries| file(summaries))?;
    let all: Vec<_> = files.iter().flatten().collect();
    terminal::line(format!(
        "Unguarded: {} of {}.",
        all.iter().filter(|it| it.is_unguarded).count(),
        all.len()
    ))
}

pub fn changes(files: &[Vec<ServerSummary>], changes_any_file: bool, dry_run: bool) -> io::Result<()> {
    files.iter().try_for_each(|summaries| file(summaries))?;
    let all: Vec<_> = files.iter().flatten().collect();
    let is_left_open = |it: &&&ServerSummary| it.is_unguarded && matches!(it.outcome, Outcome::Skipped(_));
    let open: Vec<_> = all.iter().filter(is_left_open).map(|it| it.label()).collect();
    if !open.is_empty() {
        terminal::line(Style::Warning.on(format!("The agent can still write through: {}", open.join(", "))))?;
    }
    if !changes_any_file {
        return terminal::line("Nothing was changed.");
    }
    let launched: Vec<_> = all.into_iter().filter(|it| it.tools_command.is_some()).collect();
    next_steps(&launched)?;
    terminal::line(match (dry_run, launched.iter().any(|it| matches!(it.outcome, Outcome::Wrapped))) {
        (true, _) => "This was a dry run: nothing was written.",
        (false, true) => "Restart the client to apply this. To undo it, run `readgate unwrap`.",
        (false, false) => "Restart the client to apply this.",
    })
}

fn file(summaries: &[ServerSummary]) -> io::Result<()> {
    let Some(first) = summaries.first() else { return Ok(()) };
    terminal::line(Style::Bold.on(&first.file))?;
    let cells = |summary: &ServerSummary| {
        let name: &str = summary.outcome.into();
        let outcome = match summary.outcome {
            Outcome::Skipped(_) | Outcome::Unguarded(_) => Style::Warning.on(name),
            Outcome::Unchanged(_) | Outcome::Guarded(_) => name.into(),
            _ if summary.dry_run => Style::Good.on(format!("would be {name}")),
            _ => Style::Good.on(name),
        };
        [
            summary.label().into(),
            outcome,
            summary.reason.or(summary.note.as_deref()).unwrap_or_default().into(),
        ]
    };
    Table::new(["SERVER", "OUTCOME", "NOTE"]).print(summaries.iter().map(cells))?;
    for summary in summaries {
        summary.tools.map_or(Ok(()), |changes| tools(&summary.label(), changes))?;
        // An update is short, and what it changes is not evident.
        if (summary.dry_run || matches!(summary.outcome, Outcome::Updated)) && !summary.difference.is_empty()
        {
            terminal::line(Style::Bold.on(format!("@@ {} @@", summary.label())))?;
            for line in &summary.difference {
                terminal::line(if line.starts_with('+') { Style::Good } else { Style::Bad }.on(line))?;
            }
        }
    }
    match summaries.iter().find_map(|summary| summary.backup.as_ref()) {
        Some(backup) => terminal::line(format!("Backup: {backup}"))?,
        None if summaries.iter().any(|it| it.outcome.writes_launch() && !it.dry_run) => {
            terminal::line(
                "No backup was made, since both this file and the state folder are in a repository.",
            )?;
        }
        None => {}
    }
    terminal::line("")
}

fn tools(
    label: &str,
    ToolChanges { listed, hidden, allow_proven_opens: opens }: &ToolChanges,
) -> io::Result<()> {
    if hidden.is_empty() {
        return terminal::line(format!("{label} keeps every tool, {listed} in all."));
    }
    terminal::line(format!("{label} loses {} of {listed} tools: {}", hidden.len(), hidden.join(", ")))?;
    if opens.is_empty() {
        return Ok(());
    }
    terminal::line(format!(
        "  --allow-proven would bring back {}, for the calls that are proven to read: {}",
        opens.len(),
        opens.join(", ")
    ))
}

fn next_steps(launched: &[&ServerSummary]) -> io::Result<()> {
    if launched.is_empty() {
        return Ok(());
    }
    if launched.iter().any(|it| it.tools.is_none()) {
        terminal::line(
            "Tools that can write are hidden. --allow-proven opens shells, SQL tools and dispatchers for their reads.",
        )?;
    }
    terminal::line("To see each tool's verdict and why, set the variables in the entry's `env` and run:")?;
    let commands: Vec<_> =
        launched.iter().filter_map(|it| Some((it, it.tools_command.as_deref()?))).collect();
    commands.iter().try_for_each(|(_, command)| terminal::line(format!("  {command}")))?;
    if commands.iter().any(|(_, command)| command.contains(MASK)) {
        terminal::line(format!("{MASK} stands for a value in the file that may be secret."))?;
    }
    for (summary, command) in commands.iter().filter(|(it, _)| it.needs_login) {
        let login = command.replacen("tools", "login", 1);
        terminal::line(format!(
            "The client's login to {} does not carry over. Run: {login}",
            summary.label()
        ))?;
    }
    if commands
        .iter()
        .any(|(it, command)| it.tools.is_none() && !it.needs_login && command.contains(" --url "))
    {
        terminal::line(
            "If the client used to sign in to a server, run its line with `login` in place of `tools`.",
        )?;
    }
    Ok(())
}
