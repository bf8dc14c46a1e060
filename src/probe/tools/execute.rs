//! `execute_probe` and `run_tool`: one call through the pipeline, and the gaps that it leaves.

use std::time::Instant;

use serde_json::Value;

use crate::effect::Effect;
use crate::gate::Code;
use crate::ledger::Outcome;
use crate::pipeline::{CallResult, Intent};
use crate::probe::answer::{Answer, ObjectExt, ProbeError};
use crate::probe::call::{ProbeCall, ProbeResult, fingerprint, surveyed_outcome};
use crate::probe::gaps_page::GapsPage;
use crate::probe::reconnector::Unavailable;
use crate::probe::specs::{ProbeTool, ToolInput};
use crate::probe::target::ProbeTarget;
use crate::probe::targets::ProbeTargets;
use crate::probe::{login, price};
use crate::redact::Tally;
use crate::truncate::Note;
use crate::wire::{Era, Exchange, Json, Object, Response, RpcError, ToolCall, clip};

const REASON_CHARS: usize = 500;

/// A call that the agent asks for.
struct ProbeRequest<'a> {
    target: &'a ProbeTarget,
    tool: &'a str,
    arguments: &'a Value,
    input: ToolInput<'a>,
}

/// How a call ended.
struct ProbeOutcome {
    outcome: Outcome,
    is_forwarded: bool,
    error: Option<ProbeError>,
    result: Option<ProbeResult>,
    /// The note, if the result was cut.
    truncated: Option<String>,
}

pub async fn execute(
    targets: &ProbeTargets,
    kind: ProbeTool,
    input: Result<ToolInput<'_>, ProbeError>,
    given: &Value,
    exchange: &Exchange,
) -> Answer {
    let request = match input.and_then(|input| parse(targets, kind, input)) {
        Ok(request) => request,
        Err(error) => return Err(refuse_input(targets, error, given).await),
    };
    let ended = request.run(exchange).await;
    exchange.offload_if_large().await;
    request.add_to_survey(&ended).await;
    let ProbeOutcome { outcome, error, result, truncated, .. } = ended;
    let observation = match result {
        Some(result) => Some(request.target.page(&result, "", None).await?),
        None => None,
    };
    let members = Object::default()
        .and("outcome", outcome)
        .and_some("observation", observation.map(Json::from))
        .and_some("truncated", truncated)
        .and_all(&request.cost(kind))
        .with("gaps", request.target.gaps(GapsPage::FIRST).await.0);
    match error {
        None => {
            Ok(Object::default().and("outcome", outcome).and("code", ()).and("reason", ()).and_all(&members))
        }
        Some(mut error) => {
            if error.code == Code::UnknownTool.as_str() {
                error.next_step =
                    "Do not guess. Call search_tools, and copy a name or a tool_id from its answer.".into();
            }
            error.detail = Box::new(error.detail.and_all(&members));
            Err(error)
        }
    }
}

fn parse<'a>(
    targets: &'a ProbeTargets,
    kind: ProbeTool,
    input: ToolInput<'a>,
) -> Result<ProbeRequest<'a>, ProbeError> {
    let ((target, tool), arguments) = match kind {
        ProbeTool::RunTool => (targets.by_tool_id(input.text("tool_id"))?, input.get("input")),
        _ => ((targets.named(input.text("target"))?, input.text("tool")), input.get("arguments")),
    };
    Ok(ProbeRequest { target, tool, arguments: arguments.unwrap_or(&Value::Null), input })
}

/// Bad input starts no server, so the answer has only the gaps that are known already.
async fn refuse_input(targets: &ProbeTargets, error: ProbeError, given: &Value) -> ProbeError {
    let text = |key| given.get(key).and_then(Value::as_str).unwrap_or_default();
    let by_tool_id = |_| targets.by_tool_id(text("tool_id")).map(|(target, _)| target);
    let error = error.with("outcome", Outcome::Rejected).with("effect", Effect::Unknown);
    match targets.named(text("target")).or_else(by_tool_id) {
        Ok(target) => error.with("gaps", Json::from(target.gaps(GapsPage::FIRST).await.0)),
        Err(_) => error,
    }
}

impl ProbeRequest<'_> {
    async fn run(&self, exchange: &Exchange) -> ProbeOutcome {
        let target = self.target;
        // Probe mode does not relay the server's notifications.
        let exchange = &Exchange { stream: None, ..exchange.clone() };
        let ready = tokio::select! {
            ready = target.connect() => ready,
            _ = exchange.cancellation.cancelled() => return ProbeOutcome::unsent(Outcome::Failed, ProbeError::cancelled()),
        };
        exchange.offload_if_large().await;
        let open = match ready {
            Ok(ready) => ready.open,
            Err(Unavailable { session, cause }) => {
                let error = target.probe_error(&cause).with("effect", Effect::Unknown);
                session.record_unsent(self.call(&Era::Legacy), self.intent(), exchange, cause).await;
                return ProbeOutcome::unsent(Outcome::Failed, error);
            }
        };
        let sent_at = Instant::now();
        let (reply, stored) =
            match open.session.call(self.call(&open.handshake.era), self.intent(), exchange).await {
                CallResult::Refused(refusal, effect) => {
                    return ProbeOutcome::unsent(
                        Outcome::Rejected,
                        ProbeError::from(refusal).with("effect", effect),
                    );
                }
                CallResult::Failed(cause, effect) => {
                    target.reconnector.set_call_error(Some(&cause));
                    return ProbeOutcome::forwarded(
                        Some(target.probe_error(&cause).with("effect", effect)),
                        None,
                    );
                }
                CallResult::Task { reply, call, .. } => {
                    call.record_abandoned().await;
                    (reply, None)
                }
                CallResult::Answered(reply, stored) => (reply, stored),
            };
        let login = login::of_response(&reply).or_else(|| target.reconnector.login_requested_since(sent_at));
        target.reconnector.set_call_error(login.as_ref());
        let error = login.map(|login| target.probe_error(&login));
        let result = stored.as_deref().map(ProbeResult::of);
        let ended = ProbeOutcome::forwarded(error.or_else(|| reply_error(&reply, result.as_ref())), result);
        ProbeOutcome { truncated: reply.body.as_ref().ok().and_then(Note::text_in), ..ended }
    }

    fn call(&self, era: &Era) -> ToolCall {
        let arguments = self.arguments.as_object().cloned().unwrap_or_default();
        ToolCall::new(era, self.tool, arguments, self.input.get("provenance").map(Json::of))
    }

    fn intent(&self) -> Intent {
        let text = |name| self.input.optional(name).map(str::to_owned);
        Intent { classification: text("classification"), objective: text("objective") }
    }

    async fn add_to_survey(&self, ended: &ProbeOutcome) {
        let is_unsent = ended.outcome == Outcome::Failed && !ended.is_forwarded;
        let outcome = surveyed_outcome(ended.outcome, ended.error.as_ref().map(|error| error.code));
        let Some(outcome) = outcome.filter(|_| !is_unsent) else { return };
        let arguments = self.target.pipeline.redactor.json(&Json::of(self.arguments), &mut Tally::default());
        let objective = self.input.optional("objective").map(|text| self.target.pipeline.redactor.text(text));
        let preflight = self.target.preflight();
        self.target.survey().await.record(&ProbeCall {
            tool: self.tool,
            arguments: &arguments.decode().unwrap_or_default(),
            citations: self.input.get("provenance").unwrap_or(&Value::Null),
            classification: self.input.optional("classification"),
            objective: objective.as_deref(),
            fingerprint: fingerprint(self.tool, self.arguments),
            outcome,
            result: ended.result.as_ref().filter(|it| outcome == Outcome::Accepted && !it.reports_failure()),
            preflight: &preflight,
        });
    }

    fn cost(&self, kind: ProbeTool) -> Object {
        let rules = self.target.rules();
        let (tools, price) = (self.target.tools(), rules.policy.price_of(self.tool));
        let tool = tools.card(self.tool).map(|card| &card.tool);
        let cost = price.map(|price| price::estimate(price, self.arguments, tool));
        Object::default().and_some("cost", (cost.is_some() || kind == ProbeTool::RunTool).then_some(cost))
    }
}

impl ProbeOutcome {
    fn unsent(outcome: Outcome, error: ProbeError) -> Self {
        Self { outcome, is_forwarded: false, error: Some(error), result: None, truncated: None }
    }

    fn forwarded(error: Option<ProbeError>, result: Option<ProbeResult>) -> Self {
        let outcome = if error.is_some() { Outcome::Failed } else { Outcome::Accepted };
        Self { outcome, is_forwarded: true, error, result, truncated: None }
    }
}

/// The error that a reply stands for, if any, with the code that its record has.
fn reply_error(response: &Response, result: Option<&ProbeResult>) -> Option<ProbeError> {
    let (code, message) = match (&response.body, result) {
        (Err(error), _) => ("server_error", RpcError::read(error).message),
        (Ok(_), Some(result)) if result.observation.is_error() => {
            let data = result.observation.data();
            ("tool_error", data.string().unwrap_or_else(|| data.as_str().to_owned()))
        }
        (Ok(_), Some(_)) => return None,
        (Ok(_), None) => {
            let reason = "the server wants more input or a later retry before it gives a result";
            let next_step =
                "Probe mode cannot answer it. Give the optional arguments too, or use another tool.";
            return Some(ProbeError::new("input_required", reason, next_step));
        }
    };
    Some(ProbeError::new(
        code,
        format!("the server answered with an error: {}", clip(&message, REASON_CHARS)),
        "Check the arguments against the tool's input schema, and take ids from `gaps`. Do not repeat the same call.",
    ))
}
