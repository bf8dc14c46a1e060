//! The command line: one file a subcommand, and what they print with.

mod demo;
mod failure;
mod terminal;
mod wrap;

use std::process::ExitCode;

use clap::{Parser, Subcommand};

use self::failure::{Failure, Outcome};
use crate::config::LedgerFlags;

/// Lets an agent read everything through an MCP server, and change nothing.
#[derive(Parser)]
#[command(name = "readgate", version)]
struct Cli {
    #[command(flatten)]
    ledger: LedgerFlags,
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    Demo(demo::Demo),
    #[command(hide = true)]
    SampleServer(demo::SampleServer),
    Wrap(wrap::Wrap),
    Unwrap(wrap::Unwrap),
}

pub fn main() -> ExitCode {
    let Err(failure) = dispatch(Cli::parse()) else { return ExitCode::SUCCESS };
    if let Failure::Usage(message) | Failure::Other(message) = &failure {
        terminal::error(message);
    }
    ExitCode::from(failure.exit_status())
}

fn dispatch(Cli { ledger, command }: Cli) -> Outcome {
    match command {
        Command::Demo(demo) => demo.run(),
        Command::SampleServer(server) => server.run(),
        Command::Wrap(wrap) => wrap.run(&ledger),
        Command::Unwrap(unwrap) => unwrap.run(),
    }
}
