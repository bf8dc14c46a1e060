//! `inspect_tool`: a tool's contract, built for each request.

use crate::config::access::Access;
use crate::ledger::{CommonError, Example, LedgerError};
use crate::probe::answer::{Answer, ObjectExt, ProbeError, array};
use crate::probe::price;
use crate::probe::target::ProbeTarget;
use crate::probe::tool_set::ToolCard;
use crate::upstream::UpstreamError;
use crate::wire::{Json, Object};

const MAX_ERRORS: usize = 5;

/// What the ledger knows of a tool.
#[derive(Default)]
struct ToolHistory {
    example: Option<Example>,
    errors: Vec<CommonError>,
    warnings: Vec<String>,
}

pub async fn inspect_tool(target: &ProbeTarget, name: &str) -> Answer {
    let (ready, tool_id) = (target.connect().await, target.tool_id(name));
    let tools = ready.as_ref().map_or_else(|_| target.tools(), |ready| ready.tools.clone());
    let card = match (tools.card(name), &ready) {
        (Some(card), _) => Some(card),
        (None, Ok(_)) => return Err(ProbeError::unknown_tool_id(&tool_id)),
        // Until the login, nobody can tell which tools there are.
        (None, Err(unavailable)) if matches!(unavailable.cause, UpstreamError::RequiresConnection { .. }) => {
            None
        }
        (None, Err(unavailable)) => return Err(target.probe_error(&unavailable.cause)),
    };
    let redact = |text: &str| target.pipeline.redactor.text(text).into_owned();
    let ToolHistory { example, errors, mut warnings } =
        history(target, name, card).await.unwrap_or_else(|error| {
            let warning = format!("Examples and errors are not shown: {}.", redact(&error.to_string()));
            ToolHistory { warnings: vec![warning], ..ToolHistory::default() }
        });
    let connection_error = target.connection_error();
    warnings
        .extend(connection_error.iter().map(|error| format!("The connection is poor: {}.", error.reason)));
    let drift = ready.as_ref().ok().and_then(|ready| ready.tool_list.drift(name));
    warnings.extend(drift.map(redact));
    Ok(Object::default()
        .and("id", redact(&tool_id))
        .and("name", redact(name))
        .and("target", target.name())
        .and("summary", card.map(ToolCard::summary).unwrap_or_default())
        .and_some("description", card.map(|card| card.tool.description()))
        .and_all(&card.map(ToolCard::verdict_members).unwrap_or_default())
        .and("price", target.rules().policy.price_of(name))
        .and_all(&target.connection())
        .and("input_schema", card.map(|card| card.tool.listed_input_schema()))
        .and("output_schema", card.and_then(|card| card.tool.output_schema()))
        .and_some("worked_example", example.as_ref().map(|example| worked_example(target, example, card)))
        .with("common_errors", array(errors.iter().take(MAX_ERRORS).map(common_error)))
        .and("next_step", next_step(card, connection_error, example.is_some()))
        .and("warnings", warnings))
}

async fn history(
    target: &ProbeTarget,
    name: &str,
    card: Option<&ToolCard>,
) -> Result<ToolHistory, LedgerError> {
    let database = target.pipeline.ledger.database().await;
    let errors = database.common_errors(&target.state.scope, name).await?;
    let (mut example, mut warnings) = (database.example(target.name(), name).await?, Vec::new());
    if example.take_if(|it| card.is_none_or(|card| card.schema_digest() != it.schema)).is_some()
        && card.is_some()
    {
        warnings.push(
            "The tool's schema has changed since its example was verified, so that is withheld.".to_owned(),
        );
    }
    example.take_if(|example| !may_show(target, example));
    let failures: i64 = errors.iter().map(|error| error.recent_failures).sum();
    warnings
        .extend((failures > 0).then(|| format!("{failures} of this tool's calls failed in the last hour.")));
    Ok(ToolHistory { example, errors, warnings })
}

/// An example is somebody else's call, and may show what this caller's rules keep from it.
fn may_show(target: &ProbeTarget, Example { tool, input, output, .. }: &Example) -> bool {
    let (rules, preflight, input) = (target.rules(), target.preflight(), input.decode().unwrap_or_default());
    let is_within_rules = if !preflight.tools.as_ref().is_some_and(|tools| tools.has_current_policy()) {
        // The call cannot be judged while the server is away.
        rules.policy.access.iter().all(Access::is_empty)
            && !rules.policy.rules_for(tool).any(|(_, rule)| rule.deny)
    } else if rules.role().is_some() {
        // Another refusal may come before that of a role's rule, and so hide it.
        preflight.permits(tool, &input)
    } else {
        !preflight.denies(tool, &input)
    };
    is_within_rules && rules.result_limit(tool).is_none_or(|limit| output.as_str().len() <= limit.get())
}

fn worked_example(target: &ProbeTarget, example: &Example, card: Option<&ToolCard>) -> Json {
    let rules = target.rules();
    let (price, input) = (rules.policy.price_of(&example.tool), example.input.decode());
    let cost =
        price.map(|price| price::estimate(price, &input.unwrap_or_default(), card.map(|card| &card.tool)));
    // The rules for redaction may be stricter now than when the call was recorded.
    let redact = |json| target.pipeline.redactor.json(json, &mut Default::default());
    Object::default()
        .with("input", redact(&example.input))
        .with("output", redact(&example.output))
        .and_some("output_truncated", example.is_truncated.then_some(true))
        .and("cost", cost)
        .and("verified", &example.verified)
        .into()
}

fn common_error(error: &CommonError) -> Object {
    Object::default()
        .and("code", &error.code)
        .and("count", error.count)
        .and_some("last_reason", error.reason.as_ref())
}

fn next_step(card: Option<&ToolCard>, connection_error: Option<ProbeError>, has_example: bool) -> String {
    let usage = match card {
        Some(card) if !card.is_usable() => {
            return "readgate refuses every call to this tool. Call search_tools for one that only reads."
                .to_owned();
        }
        None => "Then call inspect_tool again.",
        Some(_) if has_example => {
            "Call run_tool with this tool_id and an input shaped like worked_example.input, with values of your own. \
             The example's cost is not that of your input."
        }
        Some(_) => {
            "No example is verified, so follow input_schema exactly and treat the call as higher risk. \
             Call run_tool with this tool_id and your input."
        }
    };
    connection_error.map_or_else(|| usage.to_owned(), |error| format!("{} {usage}", error.next_step))
}
