//! The command line: the subcommands, and their terminal output.

#[cfg(target_os = "linux")]
mod allocator;
mod budget;
mod call;
mod check;
mod completions;
mod context;
mod demo;
mod error;
mod example;
mod health;
mod log;
mod logging;
mod login;
mod pin;
mod profile;
mod replay;
mod report;
mod run;
mod spinner;
mod suggest;
#[cfg(target_os = "linux")]
mod supervise;
mod table;
mod terminal;
mod tools;
mod wrap;

use std::process::ExitCode;

use clap::{CommandFactory, Parser, Subcommand};

use self::error::{CommandError, CommandResult};
use crate::config::{LedgerFlags, json_schema};
use crate::wire::Json;

/// Lets an agent read everything through an MCP server, and change nothing.
#[derive(Parser)]
#[command(
    name = "readgate",
    version,
    after_help = "\
Examples:
  readgate demo                 see it refuse writes, with nothing else installed
  readgate check -- COMMAND     see what an agent would get from a server, and what to change
  readgate wrap                 put it before the servers in your agents' configs
  readgate run -- COMMAND       stand before one server
  readgate log                  see what the agent did

Exit status: 0 success, 1 a refusal or a failed check, 2 a usage or config error, 3 any other failure."
)]
struct Cli {
    #[command(flatten)]
    ledger: LedgerFlags,
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    Demo(demo::Demo),
    Check(check::Check),
    Wrap(wrap::Wrap),
    Unwrap(wrap::Unwrap),
    Run(run::Run),
    Tools(tools::Tools),
    Call(call::Call),
    Log(log::Log),
    Report(report::Report),
    Suggest(suggest::Suggest),
    Replay(replay::Replay),
    Budget(budget::Budget),
    Pin(pin::Pin),
    Example(example::Example),
    Profile(profile::Profile),
    Login(login::Login),
    Health(health::Health),
    /// Print the JSON Schema of the config file, for an editor to check and complete it
    #[command(after_help = "\
Example:
  readgate schema > readgate.schema.json
  Then start the config with the line: #:schema ./readgate.schema.json")]
    Schema,
    Completions(completions::Completions),
    #[command(hide = true)]
    SampleServer(demo::SampleServer),
    #[command(hide = true)]
    Inspect(wrap::Inspect),
    #[cfg(target_os = "linux")]
    #[command(hide = true)]
    Supervise(supervise::Supervise),
}

pub fn main() -> ExitCode {
    let Err(error) = dispatch(Cli::parse()) else { return ExitCode::SUCCESS };
    match &error {
        CommandError::Usage(message) | CommandError::Other(message) => terminal::error(message),
        CommandError::Interrupted => terminal::error("interrupted"),
        CommandError::Refused | CommandError::Status(_) => {}
    }
    ExitCode::from(error.exit_status())
}

fn dispatch(Cli { ledger, command }: Cli) -> CommandResult {
    match command {
        Command::Run(run) => run.run(ledger),
        Command::Check(check) => check.run(ledger),
        Command::Tools(tools) => tools.run(ledger),
        Command::Call(call) => call.run(ledger),
        Command::Example(example) => example.run(&ledger),
        Command::Profile(profile) => profile.run(),
        Command::Login(login) => login.run(ledger),
        Command::Pin(pin) => pin.run(ledger),
        Command::Report(report) => report.run(&ledger),
        Command::Suggest(suggest) => suggest.run(&ledger),
        Command::Replay(replay) => replay.run(&ledger),
        Command::Health(health) => health.run(),
        Command::Completions(completions) => completions.run(&Cli::command()),
        Command::Schema => Ok(terminal::data(&Json::of(&json_schema()), "")?),
        Command::Log(log) => log.run(&ledger),
        Command::Budget(budget) => budget.run(&ledger),
        #[cfg(target_os = "linux")]
        Command::Supervise(supervise) => supervise.run(),
        Command::Demo(demo) => demo.run(),
        Command::SampleServer(server) => server.run(),
        Command::Wrap(wrap) => wrap.run(&ledger),
        Command::Unwrap(unwrap) => unwrap.run(),
        Command::Inspect(inspect) => inspect.run(ledger),
    }
}
