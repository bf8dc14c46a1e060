//! What each probe tool does. [`super::specs`] says what each takes.

mod contract;
mod execute;
mod overview;
mod search;

use serde_json::Value;

use super::answer::{Answer, ObjectExt, ProbeError};
use super::call::ProbeResult;
use super::gaps_page::GapsPage;
use super::profile;
use super::specs::{ProbeTool, ToolInput, ToolSpec};
use super::targets::ProbeTargets;
use crate::gate::Refusal;
use crate::quota::offload_if_large;
use crate::wire::{Exchange, Object, clip, value_at};

pub async fn answer(
    targets: &ProbeTargets,
    spec: &ToolSpec,
    arguments: &Value,
    exchange: &Exchange,
) -> Answer {
    let input = spec.validate(arguments);
    let target = |input: &ToolInput<'_>| targets.named(input.text("target"));
    let answering = async {
        match (spec.kind, input) {
            (kind @ (ProbeTool::ExecuteProbe | ProbeTool::RunTool), input) => {
                execute::execute(targets, kind, input, arguments, exchange).await
            }
            (_, Err(error)) => Err(error),
            (ProbeTool::ListTargets, Ok(_)) => Ok(overview::list_targets(&targets.all)),
            (ProbeTool::InspectTarget, Ok(input)) => {
                overview::inspect_target(target(&input)?, input.optional("cursor")).await
            }
            (ProbeTool::SessionStatus, Ok(input)) => session_status(targets, &input).await,
            (ProbeTool::GetObservation, Ok(input)) => get_observation(targets, &input).await,
            (ProbeTool::SearchTools, Ok(input)) => {
                search::search_tools(&targets.all, input.text("query")).await
            }
            (ProbeTool::InspectTool, Ok(input)) => {
                let (target, tool) = targets.by_tool_id(input.text("tool_id"))?;
                contract::inspect_tool(target, tool).await
            }
            (ProbeTool::FinalizeProfile, Ok(input)) => {
                profile::finalize(target(&input)?, input.optional("usage_summary")).await
            }
        }
    };
    // A call to a server must run to its end, or its reply goes unrecorded.
    let may_be_dropped = !matches!(spec.kind, ProbeTool::ExecuteProbe | ProbeTool::RunTool);
    tokio::select! {
        answer = answering => answer,
        _ = exchange.cancellation.cancelled(), if may_be_dropped => Err(ProbeError::cancelled()),
    }
}

async fn session_status(targets: &ProbeTargets, input: &ToolInput<'_>) -> Answer {
    let (target, page) = (targets.named(input.text("target"))?, GapsPage(input.offset()?));
    // The gaps are known even if the server is down, so its failure is only reported.
    let problem =
        target.connect().await.err().map(|unavailable| target.probe_error(&unavailable.cause).reason);
    let (gaps, next) = target.gaps(page).await;
    Ok(Object::default()
        .and("target", target.name())
        .and_all(&target.connection())
        .and_some("problem", problem)
        .with("gaps", gaps)
        .and_some("next_cursor", next.map(|offset| offset.to_string())))
}

async fn get_observation(targets: &ProbeTargets, input: &ToolInput<'_>) -> Answer {
    let id = input.text("observation_id");
    for target in &targets.all {
        let found = target.pipeline.ledger.observation(&target.state.scope, id).await;
        if let Some(stored) = found.map_err(Refusal::from)? {
            offload_if_large(stored.observation.data().as_str().len()).await;
            let (mut result, pointer) = (ProbeResult::of(&stored), input.text("json_pointer"));
            if value_at(result.observation.data(), pointer).is_none() {
                // The pointer may lead into the result as the server wrapped it.
                result.observation = stored.observation.clone();
            }
            return target.page(&result, pointer, input.optional("cursor")).await;
        }
    }
    Err(ProbeError::new(
        "unknown_observation",
        format!("there is no observation {:?} in this scope, or it is no longer kept", clip(id, 100)),
        "Use the `observation.id` of an earlier answer, or make the call again.",
    ))
}
