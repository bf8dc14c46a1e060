//! `tools/list`, without the tools that no arguments could get through.

use crate::gate::Verdict;
use crate::pipeline::{TargetSession, ToolList};
use crate::redact::Redacted;
use crate::upstream::UpstreamError;
use crate::wire::{Era, Exchange, Json, Request, Response, next_cursor};

pub async fn list_tools(
    session: &TargetSession,
    mut request: Request,
    exchange: &Exchange,
) -> Result<Redacted<Response>, UpstreamError> {
    let is_modern = Era::of(&request.params).is_modern();
    for _ in 0..session.pipeline.limits.pages {
        let (mut response, tool_list) = session.list_tools(request.clone(), exchange).await?;
        if let (Ok(page), Some(tool_list)) = (&mut response.body, tool_list) {
            let mut tools = page.get("tools").and_then(Json::array).unwrap_or_default();
            tools.retain(|tool| {
                tool.object()
                    .and_then(|tool| tool.string("name"))
                    .is_some_and(|name| tool_list.is_usable(&name))
            });
            let may_be_empty = is_modern && request.params.string("cursor").as_deref() != Some("");
            // Some clients read only the first page, so it must not be empty while others follow.
            if let Some(cursor) = next_cursor(page, may_be_empty).filter(|_| tools.is_empty()) {
                request.params.set("cursor", cursor.as_str());
                continue;
            }
            page.set("tools", Json::array_of(&tools));
            if is_modern {
                page.set("cacheScope", "private");
            }
            report_hidden_tools(&session.pipeline.target.name, &tool_list);
        }
        return Ok(Redacted::new(&session.pipeline.redactor, response));
    }
    Err(UpstreamError::LimitExceeded("the server's tools/list does not end (limits.pages)".to_owned()))
}

fn report_hidden_tools(target: &str, tool_list: &ToolList) {
    if !tool_list.record_verdicts() {
        return;
    }
    let (mut total, mut hidden) = (0, 0);
    for assessment in tool_list.assessments() {
        total += 1;
        let Verdict::Refused(refusal) = assessment.verdict() else { continue };
        hidden += 1;
        if let Some(remedy) = refusal.remedy.as_ref().filter(|_| assessment.is_hidden_executor()) {
            let tool = assessment.tool().name();
            tracing::warn!(
                target,
                "{tool} is hidden, because {}. To let its read-only statements through, add: {remedy}",
                refusal.reason
            );
        }
    }
    tracing::info!(target, "{hidden} of {total} tools are hidden. `readgate tools` says why");
    tool_list.allow_proven_hint().inspect(|hint| tracing::info!(target, "{hint}"));
    tool_list.unmatched_rule_warnings().iter().for_each(|warning| tracing::warn!(target, "{warning}"));
}
