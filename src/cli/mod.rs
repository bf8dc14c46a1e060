//! The command line: one file a subcommand, and what they print with.

mod budget;
mod call;
mod completions;
mod context;
mod demo;
mod example;
mod failure;
mod health;
mod log;
mod logging;
mod login;
mod pin;
mod report;
mod run;
mod schema;
mod spinner;
#[cfg(target_os = "linux")]
mod supervise;
mod terminal;
mod tools;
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
    Run(run::Run),
    Tools(tools::Tools),
    Call(call::Call),
    Log(log::Log),
    Budget(budget::Budget),
    Schema(schema::Schema),
    Completions(completions::Completions),
    Health(health::Health),
    Report(report::Report),
    Pin(pin::Pin),
    Login(login::Login),
    Example(example::Example),
    #[cfg(target_os = "linux")]
    #[command(hide = true)]
    Supervise(supervise::Supervise),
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
        Command::Run(run) => run.run(ledger),
        Command::Tools(tools) => tools.run(ledger),
        Command::Call(call) => call.run(ledger),
        Command::Example(example) => example.run(ledger),
        Command::Login(login) => login.run(ledger),
        Command::Pin(pin) => pin.run(ledger),
        Command::Report(report) => report.run(ledger),
        Command::Health(health) => health.run(ledger),
        Command::Completions(completions) => completions.run(ledger),
        Command::Schema(schema) => schema.run(ledger),
        Command::Log(log) => log.run(&ledger),
        Command::Budget(budget) => budget.run(&ledger),
        #[cfg(target_os = "linux")]
        Command::Supervise(supervise) => supervise.run(),
        Command::Demo(demo) => demo.run(),
        Command::SampleServer(server) => server.run(),
        Command::Wrap(wrap) => wrap.run(&ledger),
        Command::Unwrap(unwrap) => unwrap.run(),
    }
}
