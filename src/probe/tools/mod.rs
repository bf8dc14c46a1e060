//! What each probe tool does. [`super::manual`] says what each takes.

mod contract;
mod execute;
mod overview;
mod search;

use serde_json::Value;

use super::answer::{Answer, Failure, Members};
use super::manual::{Entry, Input, Kind};
use super::survey::Window;
use super::{Probe, page, profile};
use crate::gate::Refusal;
use crate::upstream::UpstreamError;
use crate::wire::{Exchange, Object, clip};

impl Probe {
    pub(super) async fn answer(&self, entry: &Entry, arguments: &Value, exchange: &Exchange) -> Answer {
        let input = entry.read(arguments);
        // A call to a server must run to its end, or its reply goes unrecorded.
        if matches!(entry.kind, Kind::ExecuteProbe | Kind::RunTool) {
            return self.execute(entry.kind, input, arguments, exchange).await;
        }
        let input = input?;
        tokio::select! {
            answer = self.look_up(entry.kind, &input) => answer,
            _ = exchange.cancellation.cancelled() => Err(cancelled()),
        }
    }

    async fn look_up(&self, kind: Kind, input: &Input<'_>) -> Answer {
        let target = || self.target(input.text("target"));
        match kind {
            Kind::InspectTarget => overview::inspect_target(target()?, input.offset()?).await,
            Kind::SessionStatus => self.session_status(input).await,
            Kind::GetObservation => self.get_observation(input).await,
            Kind::SearchTools => search::search_tools(&self.targets, input.text("query")).await,
            Kind::InspectTool => {
                let (target, tool) = self.tool(input.text("tool_id"))?;
                contract::inspect_tool(target, tool).await
            }
            Kind::FinalizeProfile => profile::finalize(target()?, input.optional("usage_summary")).await,
            Kind::ListTargets | Kind::ExecuteProbe | Kind::RunTool => {
                Ok(overview::list_targets(&self.targets))
            }
        }
    }

    async fn session_status(&self, input: &Input<'_>) -> Answer {
        let (target, window) = (self.target(input.text("target"))?, Window::at(input.offset()?));
        // The gaps outlast the server, so its failure is only reported.
        let problem = target.reach().await.err().map(|down| target.failure(&down.cause).reason);
        let (gaps, next) = target.gaps(window).await;
        Ok(Object::default()
            .and("target", target.name())
            .and_all(&target.connection())
            .and_some("problem", problem)
            .with("gaps", gaps)
            .and_some("next_cursor", next.map(|offset| offset.to_string())))
    }

    async fn get_observation(&self, input: &Input<'_>) -> Answer {
        let id = input.text("observation_id");
        for target in &self.targets {
            let found = self.gateway.ledger.observation(&target.memory.scope, id).await;
            if let Some(kept) = found.map_err(Refusal::from)? {
                return page::page(&kept, input.text("json_pointer"), input.optional("cursor"));
            }
        }
        Err(Failure::new(
            "unknown_observation",
            format!("there is no observation {:?} in this scope, or it is no longer kept", clip(id, 100)),
            "Use the `observation.id` of an earlier answer, or make the call again.",
        ))
    }
}

/// Nobody reads this: a cancelled request gets no response.
fn cancelled() -> Failure {
    Failure::new(UpstreamError::Cancelled.code(), UpstreamError::Cancelled.to_string(), "")
}
