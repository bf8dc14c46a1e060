//! The phases of a tool call, up to its reply. Those after it are in [`ForwardedCall`].

use std::collections::BTreeSet;
use std::sync::Arc;

use super::traces::CallSpan;
use super::{ForwardedCall, ResultRedactor, TargetSession, ToolList, provenance};
use crate::catalog::Tool;
use crate::effect::Effect;
use crate::gate::provenance::Permit;
use crate::gate::{Code, Decision, Refusal};
use crate::ledger::{Admitted, CallDetail, CallEntry, Receipt, StoredObservation};
use crate::quota::offload_if;
use crate::redact::{Redacted, Tally};
use crate::upstream::{RequestSlot, UpstreamError};
use crate::wire::{Exchange, Json, Object, Response, ToolCall, clip, meta};

/// The name of the log's event for a refused call.
pub const REFUSAL_EVENT: &str = "refusal";
/// The agent chooses the names of unknown tools, tables and paths, so their length in the record is bounded.
const RECORDED_NAME_CHARS: usize = 512;
/// How many tables, and how many paths, a record holds.
const RECORDED_RESOURCES: usize = 1_000;

/// What the agent says about a probe. It is recorded, and authorizes nothing.
#[derive(Default)]
pub struct Intent {
    pub classification: Option<String>,
    pub objective: Option<String>,
}

/// How a tool call ended. All of it is redacted, except an [`UpstreamError`].
pub enum CallResult {
    Refused(Refusal, Effect),
    /// The server replied, with a result or an error.
    Answered(Redacted<Response>, Option<Arc<StoredObservation>>),
    /// The server made the call a task. Its outcome is to be recorded when its result is fetched.
    Task {
        id: String,
        reply: Redacted<Response>,
        call: Box<ForwardedCall>,
    },
    /// The server gave no reply, or was unavailable.
    Failed(UpstreamError, Effect),
}

/// Why a call gets no permit.
enum NotPermitted {
    Refused(Refusal),
    Upstream(UpstreamError),
}

impl TargetSession {
    /// Takes a call through its phases. To stop it early, use the exchange's cancellation.
    pub async fn call(&self, call: ToolCall, intent: Intent, exchange: &Exchange) -> CallResult {
        exchange.offload_if_large().await;
        let mut entry = self.new_entry(call, intent, exchange);
        let span = self.start_span(&entry, exchange);
        let (admitted, call, _slot) = loop {
            let (permit, tools, slot) = match self.decide(&mut entry, exchange).await {
                Ok(permitted) => permitted,
                Err(cause) => return self.refuse(entry, cause, span).await,
            };
            if let Err(refusal) = self.confirm_read_only(&tools, &entry.call).await {
                return self.refuse(entry, refusal.into(), span).await;
            }
            let (tool, budgets) = (Arc::clone(permit.tool()), tools.policy.rules.budgets());
            match self.pipeline.ledger.admit(permit, entry.clone(), budgets).await {
                Ok(Some((admitted, receipt))) => {
                    break (admitted, self.forwarded(receipt, entry, tools, tool, span), slot);
                }
                // Another process has begun to write, and its results may be where the identifiers came from.
                Ok(None) => {}
                Err(refusal) => return self.not_admitted(entry, refusal, span),
            }
        };
        let reply = match self.send(admitted, exchange).await {
            Ok(reply) => reply,
            Err(error) => {
                let effect = call.effect;
                call.record_failure(&error).await;
                return CallResult::Failed(error, effect);
            }
        };
        if let Some(id) = call.task_id(&reply) {
            let reply = Redacted::new(&self.pipeline.redactor, reply);
            return CallResult::Task { id, reply, call: Box::new(call) };
        }
        let reply = call.redact(reply);
        let ending = call.observe(&reply);
        let stored = call.record(ending).await;
        exchange.offload_if_large().await;
        CallResult::Answered(reply.with_additions(stored.as_ref().map(|stored| stored.id.as_str())), stored)
    }

    /// Asks the gate: first its policy, then provenance. What it finds goes into `entry`, whatever the verdict.
    async fn decide(
        &self,
        entry: &mut CallEntry,
        exchange: &Exchange,
    ) -> Result<(Permit, Arc<ToolList>, RequestSlot<'_>), NotPermitted> {
        let (pipeline, call, detail) = (&*self.pipeline, &entry.call, &mut entry.detail);
        let slot = self.connection.slot()?;
        let tools = self.tools_for(call, exchange).await?;
        exchange.offload_if_large().await;
        // On stdio there is no other caller to hold up, and small calls that stay on the thread keep their order.
        offload_if(exchange.headers.is_some() && tools.may_be_slow_to_judge(call)).await;
        let policy = &*tools.policy;
        detail.policy = Some(policy.gate.fingerprint().to_owned());
        entry.definition = tools.definition(call.name());
        detail.definition = entry.definition.as_ref().map(|definition| definition.fingerprint.clone());
        let Decision { effect, resources, verdict } =
            policy.gate.judge(tools.assessment_or_refusal(call.name())?, call, |name| tools.assessment(name));
        let redact = |names: &[String]| {
            let names = BTreeSet::from_iter(names).into_iter().take(RECORDED_RESOURCES);
            names.map(|name| clip(&pipeline.redactor.text(name), RECORDED_NAME_CHARS).into()).collect()
        };
        (detail.effect, detail.tables, detail.paths) =
            (Some(effect), redact(&resources.tables), redact(&resources.paths));

        let mut check = policy.provenance.start_check(verdict?)?;
        let answering = provenance::answer(
            &mut check,
            call.arguments(),
            &policy.provenance,
            &pipeline.ledger,
            &self.scope,
        );
        entry.sole_writer_since = answering.await.map_err(Refusal::from)?;
        exchange.offload_if_large().await;
        let origins = check.origins();
        detail.provenance =
            (!origins.is_empty()).then(|| pipeline.redactor.json(&Json::of(&origins), &mut Tally::default()));
        let permit = check.finish()?;
        // A call that can no longer be sent must not spend budget.
        self.connection.closed_by().map_or(Ok((permit, tools, slot)), |cause| Err(cause.into()))
    }

    fn forwarded(
        &self,
        receipt: Receipt,
        entry: CallEntry,
        tools: Arc<ToolList>,
        tool: Arc<Tool>,
        mut span: CallSpan,
    ) -> ForwardedCall {
        span.decided(&entry, Some(receipt.number()));
        let (pipeline, effect) = (Arc::clone(&self.pipeline), entry.effect());
        let CallEntry { scope, call, detail: CallDetail { traceparent, .. }, .. } = entry;
        let redactor = ResultRedactor { pipeline: Arc::clone(&pipeline), tools, tool, scope };
        ForwardedCall { pipeline, receipt, call, effect, redactor, traceparent, span }
    }

    /// The ledger records such a refusal itself.
    fn not_admitted(&self, mut entry: CallEntry, refusal: Refusal, span: CallSpan) -> CallResult {
        entry.set_refusal(&refusal);
        self.log_refusal(&entry, None);
        span.refused(&entry, None);
        CallResult::Refused(refusal, entry.effect())
    }

    async fn send(&self, admitted: Admitted, exchange: &Exchange) -> Result<Response, UpstreamError> {
        let reply = self.connection.call(admitted, exchange).await;
        self.pipeline.track_health(&reply);
        exchange.offload_if_large().await;
        reply.map(|reply| self.client_requests.filter_reply(reply))
    }

    async fn refuse(&self, mut entry: CallEntry, cause: NotPermitted, span: CallSpan) -> CallResult {
        entry.detail.policy.get_or_insert_with(|| self.pipeline.policy().gate.fingerprint().to_owned());
        let effect = entry.effect();
        let result = match cause {
            NotPermitted::Refused(refusal) => {
                let refusal = self.pipeline.redact_refusal(refusal);
                entry.set_refusal(&refusal);
                CallResult::Refused(refusal, effect)
            }
            NotPermitted::Upstream(error) => {
                entry.set_unavailable(error.code(), self.pipeline.explain(&error));
                CallResult::Failed(error, effect)
            }
        };
        let record = self.pipeline.ledger.record_refusal(entry.clone()).await;
        self.log_refusal(&entry, record);
        span.refused(&entry, record);
        result
    }

    fn log_refusal(&self, entry: &CallEntry, record: Option<i64>) {
        let (CallEntry { tool, code, detail, .. }, effect) = (entry, entry.effect());
        let CallDetail { reason, remedy, traceparent, .. } = detail;
        self.pipeline.metrics.count_refused(code.unwrap_or_default(), effect);
        let (target, reason) = (&self.pipeline.target.name, reason.as_deref().unwrap_or_default());
        let (caller, role) = (self.scope.caller(), self.scope.role.as_deref());
        if effect == Effect::Write {
            tracing::warn!(name: REFUSAL_EVENT, { target, caller, role, record, tool, code, %effect, traceparent }, "refused: {reason}");
        } else {
            tracing::info!(name: REFUSAL_EVENT, { target, caller, role, record, tool, code, %effect, remedy, traceparent }, "refused: {reason}");
        }
    }

    fn start_span(&self, entry: &CallEntry, exchange: &Exchange) -> CallSpan {
        self.pipeline.traces.start_span(entry, exchange, &self.pipeline.redactor)
    }

    fn new_entry(&self, call: ToolCall, intent: Intent, exchange: &Exchange) -> CallEntry {
        let redactor = &self.pipeline.redactor;
        let redact = |text: String| redactor.text(&text).into_owned();
        let given = call.request().params.get("arguments").filter(|given| !given.is_null());
        let arguments = given
            .map_or_else(|| Object::default().into(), |given| redactor.json(given, &mut Tally::default()));
        let detail = CallDetail {
            arguments: Some(arguments),
            classification: intent.classification.map(redact),
            objective: intent.objective.map(redact),
            traceparent: traceparent(&call, exchange).map(redact),
            effect: Some(Effect::Unknown),
            role: self.scope.role.clone(),
            ..CallDetail::default()
        };
        let tool = clip(&redactor.text(call.name()), RECORDED_NAME_CHARS).into_owned();
        CallEntry::new(Arc::clone(&self.scope), Arc::new(call), tool, detail)
    }

    /// Records a call that cannot be sent, because the server is unavailable.
    pub async fn record_unsent(
        &self,
        call: ToolCall,
        intent: Intent,
        exchange: &Exchange,
        cause: UpstreamError,
    ) {
        let entry = self.new_entry(call, intent, exchange);
        let span = self.start_span(&entry, exchange);
        self.refuse(entry, cause.into(), span).await;
    }

    /// Judges a call without sending it, recording it or spending budget. Returns the verdict, with the proof
    /// if the call may pass, and what would be recorded.
    pub async fn dry_run(
        &self,
        call: ToolCall,
    ) -> Result<(Result<String, Refusal>, CallDetail), UpstreamError> {
        let exchange = Exchange::default();
        let mut entry = self.new_entry(call, Intent::default(), &exchange);
        let verdict = match self.decide(&mut entry, &exchange).await {
            Ok((permit, tools, _)) => match tools.policy.rules.budgets().as_slice() {
                [] => Ok(permit.reason().to_owned()),
                budgets => {
                    let database = self.pipeline.ledger.database().await;
                    database.try_budget(&self.scope, budgets).await.map(|()| permit.reason().to_owned())
                }
            },
            Err(NotPermitted::Refused(refusal)) => Err(self.pipeline.redact_refusal(refusal)),
            Err(NotPermitted::Upstream(error)) => return Err(error),
        };
        Ok((verdict, entry.detail))
    }
}

impl From<Refusal> for NotPermitted {
    fn from(refusal: Refusal) -> Self {
        Self::Refused(refusal)
    }
}

impl From<UpstreamError> for NotPermitted {
    fn from(error: UpstreamError) -> Self {
        match error {
            UpstreamError::LimitExceeded(reason) => {
                Self::Refused(Refusal::new(Code::LimitExceeded, reason, "Try again later."))
            }
            error => Self::Upstream(error),
        }
    }
}

/// The W3C trace context of the call, from its header or its `_meta`, if it has the form of one.
fn traceparent(call: &ToolCall, exchange: &Exchange) -> Option<String> {
    let header = exchange
        .headers
        .as_ref()
        .and_then(|headers| Some(headers.get(meta::TRACEPARENT)?.to_str().ok()?.to_owned()));
    let given = header.or_else(|| call.request().params.object("_meta")?.string(meta::TRACEPARENT))?;
    (given.len() == 55 && given.bytes().all(|byte| byte == b'-' || byte.is_ascii_hexdigit())).then_some(given)
}
