//! `readgate demo`, and the sample server that it starts.

use std::io;
use std::path::PathBuf;

use super::context::block_on;
use super::error::{CommandError, CommandResult};
use super::terminal::{self, Style};
use crate::config::Mode;
use crate::demo::{self, CallAnswer, ProbeTour, TourCall, TransparentTour};
use crate::wire::clip;

/// Watch the proxy guard a sample shop database. Needs no network, and leaves nothing behind
#[derive(clap::Args)]
pub struct Demo {
    /// Which mode to show
    #[arg(long, default_value = "transparent")]
    mode: Mode,
}

/// Serve the demo's shop over stdio, unguarded
#[derive(clap::Args)]
pub struct SampleServer {
    /// The shop's SQLite file. It is made and stocked if it does not exist
    database: PathBuf,
}

impl Demo {
    pub fn run(self) -> CommandResult {
        let went_as_expected = match self.mode {
            Mode::Transparent => {
                let tour = run_to_completion(TransparentTour::run)?;
                print_transparent(&tour)?;
                tour.went_as_expected()
            }
            Mode::Probe => {
                let tour = run_to_completion(ProbeTour::run)?;
                print_probe(&tour)?;
                tour.went_as_expected()
            }
        };
        if went_as_expected { Ok(()) } else { Err(CommandError::Refused) }
    }
}

impl SampleServer {
    pub fn run(self) -> CommandResult {
        Ok(demo::serve_shop(&self.database, io::stdin().lock(), io::stdout().lock())?)
    }
}

/// A signal must not end the process before the tour has removed its folder. The tour is short, so it is waited for.
fn run_to_completion<T: Send + 'static>(tour: fn() -> io::Result<T>) -> CommandResult<T> {
    block_on(async {
        let interrupted = crate::serve::interrupted()?;
        let mut touring = tokio::task::spawn_blocking(tour);
        tokio::select! {
            biased;
            () = interrupted => {
                let _ = touring.await;
                Err(CommandError::other("interrupted"))
            }
            tour = &mut touring => Ok(tour.map_err(io::Error::other)??),
        }
    })
}

fn print_transparent(tour: &TransparentTour) -> io::Result<()> {
    let TransparentTour { tools_offered, tools_shown, rows, rows_lost, forwarded, refused, .. } = tour;
    terminal::line("readgate is running before a sample MCP server, on an SQLite shop database.")?;
    terminal::line(format!(
        "The server has {tools_offered} tools. The agent sees the {tools_shown} that can read."
    ))?;
    for (title, calls) in &tour.steps {
        terminal::line("")?;
        terminal::line(Style::Bold.on(title))?;
        calls.iter().try_for_each(print_call)?;
    }
    terminal::line("")?;
    print_database(tour.is_database_unchanged)?;
    terminal::line(format!(
        "On a copy without readgate, the same calls deleted {rows_lost} of its {rows} rows."
    ))?;
    terminal::line(format!("The ledger recorded every call: {forwarded} forwarded, {refused} refused."))?;
    terminal::line("")?;
    terminal::pieces(["Try a server of your own: ".into(), Style::Bold.on("readgate tools -- COMMAND")])
}

fn print_call(TourCall { tool, arguments, answer, is_expected }: &TourCall) -> io::Result<()> {
    terminal::line(format!("  → {tool} {arguments}"))?;
    match answer {
        CallAnswer::Forwarded(data) => {
            terminal::pieces(["  ← ".into(), Style::Good.on("forwarded: "), data.to_string().into()])?;
        }
        CallAnswer::Refused { code, reason } => {
            terminal::pieces(["  ← ".into(), Style::Warning.on(format!("refused: {code}"))])?;
            terminal::line(format!("    {reason}"))?;
        }
    }
    if !is_expected {
        terminal::line(Style::Bad.on("    That is not the expected verdict: please report it."))?;
    }
    Ok(())
}

fn print_probe(tour: &ProbeTour) -> io::Result<()> {
    terminal::line(
        "readgate is running in probe mode before a sample MCP server, on an SQLite shop database.",
    )?;
    terminal::line(
        "A scripted agent knows nothing of the shop. It follows the gaps, and cites each id that it uses.",
    )?;
    terminal::line("")?;
    for (number, probe) in (1..).zip(&tour.probes) {
        let call = format!("{number:>3} → {} {}", probe.tool, probe.arguments);
        let result = match &probe.result {
            Ok(data) => Style::Good.on(clip(&data.to_string(), 48)),
            Err(code) => Style::Bad.on(code),
        };
        terminal::pieces([format!("{call:<50} ← ").into(), result])?;
    }
    terminal::line("")?;
    terminal::line(format!(
        "{} probes reached {} of the {} tools that can read.",
        tour.coverage.probes_executed, tour.coverage.tools_executed, tour.coverage.tools_total
    ))?;
    terminal::line("finalize_profile left a SKILL.md for the next agent. It says, among other things:")?;
    terminal::line("")?;
    tour.relations.iter().try_for_each(|line| terminal::line(format!("  {line}")))?;
    terminal::line("")?;
    print_database(tour.is_database_unchanged)?;
    terminal::pieces([
        "Try a server of your own: ".into(),
        Style::Bold.on("readgate run --mode probe -- COMMAND"),
    ])
}

fn print_database(is_unchanged: bool) -> io::Result<()> {
    terminal::line(if is_unchanged {
        Style::Good.on("The database is unchanged, byte for byte.")
    } else {
        Style::Bad.on("The database has CHANGED. This is a bug in readgate: please report it.")
    })
}
