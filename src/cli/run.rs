//! `readgate run`

use tracing::level_filters::LevelFilter;

use super::context::{block_on, with_gateway};
use super::error::{CommandError, CommandResult};
use super::logging::{self, LogFormat};
use crate::config::{Flags, LedgerFlags, Mode, Settings, TargetFlags};
use crate::ledger::Purpose;
use crate::serve::ServeError;

/// Stand between an agent and an MCP server
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  readgate run -- npx -y @modelcontextprotocol/server-filesystem ~/project
  readgate run --allow execute_sql --sql-dialect postgres -- my-database-server
  readgate run --url https://example.com/mcp --header 'Authorization: Bearer ${TOKEN}'
  readgate run --config readgate.toml --mode probe --listen 127.0.0.1:8080")]
pub struct Run {
    /// What the agent sees [default: transparent]
    #[arg(long)]
    mode: Option<Mode>,
    /// Serve MCP over HTTP on this address, in place of stdio
    #[arg(long, value_name = "ADDR")]
    listen: Option<String>,
    /// Listen beyond loopback although no caller is authenticated
    #[arg(long)]
    allow_unauthenticated: bool,
    /// Apply a changed config file without dropping a session. SIGHUP applies it at once
    #[arg(long)]
    reload: bool,
    /// The form of the log on stderr [default: json with --listen, else text]
    #[arg(long, value_name = "FORMAT")]
    log_format: Option<LogFormat>,
    #[command(flatten)]
    target: TargetFlags,
}

impl Run {
    pub fn run(self, ledger: LedgerFlags) -> CommandResult {
        let flags = Flags {
            ledger,
            target: self.target,
            mode: self.mode,
            listen: self.listen,
            allow_unauthenticated: self.allow_unauthenticated,
            reload: self.reload,
        };
        let settings = Settings::resolve(flags.clone())?;
        let format = if settings.listen.is_some() { LogFormat::Json } else { LogFormat::Text };
        let log = (self.log_format.unwrap_or(format), LevelFilter::INFO);
        let serving = with_gateway(settings, Purpose::RecordCalls, log, async |gateway| {
            #[cfg(target_os = "linux")]
            tokio::spawn(super::allocator::release_freed_memory());
            match crate::serve::serve(gateway, flags).await {
                // From here on stderr is a log, whose reader may expect JSON on every line.
                Err(ServeError::Failed(cause)) => {
                    tracing::error!("{cause}");
                    Err(CommandError::Status(3))
                }
                served => Ok(served?),
            }
        });
        logging::without_blocking(|| block_on(serving))?
    }
}
