//! `readgate inspect`, which `wrap` runs with an entry's own variables and working folder.

use std::time::Duration;

use http::header::AUTHORIZATION;
use tracing::level_filters::LevelFilter;

use crate::cli::context::{block_on, settings, with_gateway};
use crate::cli::error::{CommandError, CommandResult};
use crate::cli::logging::LogFormat;
use crate::cli::terminal;
use crate::config::{LedgerFlags, Server, Settings, TargetFlags};
use crate::gate::Assessment;
use crate::ledger::Purpose;
use crate::pipeline::{Pipeline, TargetSession};
use crate::upstream::UpstreamError;
use crate::wrap::{Inspection, ToolChanges};

#[derive(clap::Args)]
pub struct Inspect {
    #[arg(long)]
    seconds: u32,
    #[command(flatten)]
    target: TargetFlags,
}

impl Inspect {
    pub fn run(self, flags: LedgerFlags) -> CommandResult {
        // The user's ledger gets no record and no pin from a server that the agent has not used yet.
        let scratch = tempfile::tempdir()?;
        let ledger = Some(scratch.path().join("ledger.db").display().to_string());
        let inspection = match settings(LedgerFlags { ledger, ..flags }, self.target) {
            // Most likely a variable is missing here that the client has.
            Err(CommandError::Usage(cause)) => Inspection::Unknown(cause),
            settings => match inspect(settings?, self.seconds) {
                Err(CommandError::Usage(cause)) => Inspection::Incompatible(cause),
                inspection => inspection?,
            },
        };
        Ok(terminal::json(&inspection)?)
    }
}

fn inspect(settings: Settings, seconds: u32) -> CommandResult<Inspection> {
    block_on(with_gateway(settings, Purpose::Inspect, (LogFormat::Text, LevelFilter::OFF), async |gateway| {
        let (pipeline, interrupted) = (gateway.only_pipeline()?, crate::serve::interrupted()?);
        let session = TargetSession::open_unattended(pipeline, pipeline.scope(None), drop);
        let inspection = tokio::select! {
            tools = list_tools(&session) => tools.map_or_else(|error| explain(pipeline, &error), Inspection::Tools),
            () = tokio::time::sleep(Duration::from_secs(seconds.into())) => {
                Inspection::Unknown(format!("it listed no tools within --connect-seconds {seconds}"))
            }
            () = interrupted => Inspection::Unknown("it was interrupted".into()),
        };
        session.close().await;
        Ok(inspection)
    }))
}

async fn list_tools(session: &TargetSession) -> Result<ToolChanges, UpstreamError> {
    let tools = session.tools(&session.handshake().await?.era).await?;
    let names = |is_meant: fn(&Assessment) -> bool| {
        let meant = tools.assessments().filter(|assessment| is_meant(assessment));
        meant
            .map(|assessment| session.pipeline.redactor.text(assessment.tool().name()).into_owned())
            .collect()
    };
    Ok(ToolChanges {
        listed: tools.assessments().count(),
        hidden: names(Assessment::is_refused),
        allow_proven_opens: names(Assessment::awaits_allow_proven),
    })
}

/// A server that is down, or that turns down the entry's own token, fails without readgate too.
fn explain(pipeline: &Pipeline, error: &UpstreamError) -> Inspection {
    let has_token = matches!(&pipeline.target.server, Server::Remote(server) if server.headers.contains_key(AUTHORIZATION));
    let redact = |cause: &str| pipeline.redactor.text(cause).into_owned();
    match error {
        _ if pipeline.login_link(error).is_some() => Inspection::NeedsLogin,
        UpstreamError::RequiresConnection { cause, .. } if !has_token => Inspection::Incompatible(format!(
            "the client's login cannot carry over, and readgate cannot log in: {}",
            redact(cause)
        )),
        UpstreamError::UntrustedCertificate(cause) => {
            Inspection::Incompatible(format!("{}. If the client trusts it, add --ca-file", redact(cause)))
        }
        UpstreamError::BadRedirect(cause) => Inspection::Incompatible(redact(cause)),
        // Its stderr may quote its arguments, secrets and all.
        UpstreamError::Exited { status, .. } => Inspection::Unknown(format!("the server {status}")),
        _ => Inspection::Unknown(pipeline.explain(error)),
    }
}
