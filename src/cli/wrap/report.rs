//! Says what became of each server, and what to do next.

use std::io;

use serde::Serialize;

use super::plan::{Change, Plan};
use super::servers::Server;
use super::{difference, entry, secrets};
use crate::cli::terminal::{self, Style};

#[derive(Serialize)]
struct Row<'a> {
    file: String,
    server: &'a str,
    project: Option<&'a str>,
    outcome: &'static str,
    reason: Option<&'a str>,
    dry_run: bool,
    backup: Option<String>,
    difference: Vec<String>,
    tools_command: Option<String>,
}

impl<'a> Row<'a> {
    fn new(plan: &'a Plan, (server, change): &'a (Server, Change), dry_run: bool) -> Self {
        let (outcome, reason) = match change {
            Change::Wrapped(_) => ("wrapped", None),
            Change::Unwrapped => ("unwrapped", None),
            Change::Unchanged(reason) => ("unchanged", Some(reason.as_str())),
            Change::Skipped(reason) => ("skipped", Some(reason.as_str())),
        };
        let wrapped = matches!(change, Change::Wrapped(_));
        Self {
            file: plan.file.path.display().to_string(),
            server: &server.key,
            project: server.project.as_deref(),
            outcome,
            reason,
            dry_run,
            backup: (wrapped && !dry_run).then(|| plan.file.backup_path().display().to_string()),
            difference: difference::lines(&plan.file.document, &plan.result, &server.path()),
            tools_command: wrapped.then(|| tools_command(plan, server)).flatten(),
        }
    }

    fn label(&self) -> String {
        self.project
            .map_or_else(|| self.server.to_owned(), |project| format!("{} (in {project})", self.server))
    }
}

fn rows(plan: &Plan, dry_run: bool) -> Vec<Row<'_>> {
    plan.steps.iter().map(|step| Row::new(plan, step, dry_run)).collect()
}

pub fn json(plans: &[Plan], dry_run: bool) -> io::Result<()> {
    plans.iter().flat_map(|plan| rows(plan, dry_run)).try_for_each(|row| terminal::json(&row))
}

pub fn text(plans: &[Plan], dry_run: bool) -> io::Result<()> {
    let files: Vec<_> = plans.iter().map(|plan| rows(plan, dry_run)).collect();
    files.iter().try_for_each(|rows| file(rows))?;
    let rows: Vec<&Row> = files.iter().flatten().collect();
    if !plans.iter().any(Plan::changes_file) {
        return terminal::line("Nothing was changed.");
    }
    if dry_run {
        return terminal::line("This was a dry run: nothing was written.");
    }
    terminal::line("Restart the client to apply this.")?;
    next_steps(&rows.iter().filter_map(|row| row.tools_command.as_deref()).collect::<Vec<_>>())
}

fn file(rows: &[Row]) -> io::Result<()> {
    let Some(first) = rows.first() else { return Ok(()) };
    terminal::line(Style::Bold.on(&first.file))?;
    let cells = |row: &Row| {
        let outcome = match (row.outcome, row.reason) {
            ("skipped", _) => Style::Warning.on(row.outcome),
            (_, Some(_)) => row.outcome.into(),
            _ if row.dry_run => Style::Good.on(format!("would be {}", row.outcome)),
            _ => Style::Good.on(row.outcome),
        };
        [row.label().into(), outcome, row.reason.unwrap_or_default().into()]
    };
    terminal::table(["SERVER", "OUTCOME", "WHY"], rows.iter().map(cells).collect())?;
    for row in rows.iter().filter(|row| row.dry_run && !row.difference.is_empty()) {
        terminal::line(Style::Bold.on(format!("@@ {} @@", row.label())))?;
        for line in &row.difference {
            terminal::line(if line.starts_with('+') { Style::Good } else { Style::Bad }.on(line))?;
        }
    }
    if let Some(backup) = rows.iter().find_map(|row| row.backup.as_ref()) {
        terminal::line(format!("Backup: {backup}"))?;
    }
    terminal::line("")
}

fn next_steps(commands: &[&str]) -> io::Result<()> {
    if commands.is_empty() {
        return Ok(());
    }
    terminal::line(
        "To see which tools are now hidden, and why, set the variables in the entry's `env` and run:",
    )?;
    commands.iter().try_for_each(|command| terminal::line(format!("  {command}")))?;
    if commands.iter().any(|command| command.contains(secrets::HIDDEN)) {
        terminal::line(format!("{} stands for a value in the file that may be secret.", secrets::HIDDEN))?;
    }
    if commands.iter().any(|command| command.contains(" --url ") && !command.contains(" --header ")) {
        terminal::line(
            "If the client used to sign in to a server, run its line with `login` in place of `tools`.",
        )?;
    }
    terminal::line("To undo this, run `readgate unwrap`.")
}

/// The wrapped entry's command line, with `tools` for `run`.
fn tools_command(plan: &Plan, server: &Server) -> Option<String> {
    let (_, mut args) = entry::command_line(plan.result.get(&server.path())?)?;
    // The mode is `run`'s alone, and changes no verdict.
    if let Some(mode) = args.iter().take_while(|arg| **arg != "--").position(|arg| *arg == "--mode") {
        args.drain(mode..args.len().min(mode + 2));
    }
    let words: Vec<String> = secrets::shown_args(&args).iter().skip(1).map(|word| shell_word(word)).collect();
    Some(format!("readgate tools {}", words.join(" ")))
}

/// Quotes a word for a POSIX shell. PowerShell reads it alike, unless it holds a single quote.
fn shell_word(word: &str) -> String {
    if !word.is_empty() && word.chars().all(|it| it.is_ascii_alphanumeric() || "_-./:=@,".contains(it)) {
        word.to_owned()
    } else {
        format!("'{}'", word.replace('\'', r"'\''"))
    }
}
