//! The phases of a call after it was sent: redact, observe, record.

use std::sync::Arc;

use super::traces::CallSpan;
use super::{Pipeline, ResultRedactor, ToolReply};
use crate::effect::Effect;
use crate::ledger::{CallEnding, Receipt, StoredObservation};
use crate::upstream::UpstreamError;
use crate::wire::{Response, ToolCall};

/// An admitted call whose outcome is not on record yet. If it is dropped, it is recorded as failed.
pub struct ForwardedCall {
    pub(super) pipeline: Arc<Pipeline>,
    pub(super) receipt: Receipt,
    pub(super) call: Arc<ToolCall>,
    pub(super) effect: Effect,
    pub redactor: ResultRedactor,
    pub(super) traceparent: Option<String>,
    pub(super) span: CallSpan,
}

impl ForwardedCall {
    /// The id of the task that `reply` announces in place of a result.
    pub(super) fn task_id(&self, reply: &Response) -> Option<String> {
        let result = reply.body.as_ref().ok()?;
        if self.call.era().is_modern() {
            result.string("taskId").filter(|_| result.string("resultType").as_deref() == Some("task"))
        } else {
            result.object("task").filter(|_| self.call.wants_task())?.string("taskId")
        }
    }

    pub fn redact(&self, reply: Response) -> ToolReply {
        self.redactor.redact(reply)
    }

    pub fn observe(&self, ToolReply { reply, redactions, note }: &ToolReply) -> CallEnding {
        CallEnding::of_reply(
            reply,
            redactions.clone(),
            &self.call,
            &self.redactor.tools.policy.provenance.names,
            self.receipt.scope(),
        )
        .with_remark(note.map(|note| note.summary()))
    }

    pub async fn record(self, ending: CallEnding) -> Option<Arc<StoredObservation>> {
        let Pipeline { target, metrics, ledger, .. } = &*self.pipeline;
        let (outcome, code) = (ending.outcome(), ending.code());
        metrics.count_forwarded(outcome, code, self.receipt.elapsed());
        self.span.ended(&ending);
        // A line for every success would cost more than the call. The ledger has them all.
        if self.traceparent.is_some() || code.is_some() || tracing::enabled!(tracing::Level::DEBUG) {
            let (tool, outcome, traceparent) = (self.call.name(), outcome.as_str(), &self.traceparent);
            let (caller, role) = (self.receipt.scope().caller(), self.receipt.scope().role.as_deref());
            tracing::info!(
                target = target.name,
                caller,
                role,
                tool,
                outcome,
                code,
                traceparent,
                "call ended"
            );
        }
        ledger.record_outcome(self.receipt, ending).await
    }

    pub async fn record_failure(self, error: &UpstreamError) {
        let ending = CallEnding::without_reply(error.code(), &error.to_string(), &self.pipeline.redactor);
        self.record(ending).await;
    }

    /// Records a task whose result will never be fetched. Unlike a drop, this is counted and logged too.
    pub async fn record_abandoned(self) {
        let reason = "the server made the call a task, and its result was never fetched";
        let ending =
            CallEnding::without_reply(UpstreamError::Cancelled.code(), reason, &self.pipeline.redactor);
        self.record(ending).await;
    }
}
