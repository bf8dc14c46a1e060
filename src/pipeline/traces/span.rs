//! The span of one tool call, as OpenTelemetry's conventions for an MCP server have it.
//!
//! It holds no argument and no result. So it has no reason or error message either, since those quote them.

use std::collections::HashMap;

use opentelemetry::propagation::TextMapPropagator as _;
use opentelemetry::trace::{Span as _, SpanKind, Status, TraceContextExt as _, Tracer as _};
use opentelemetry::{Context, KeyValue};
use opentelemetry_sdk::propagation::TraceContextPropagator;
use opentelemetry_sdk::trace::{SdkTracer, Span};

use crate::ledger::{CallEnding, CallEntry, Outcome};
use crate::redact::Redactor;
use crate::upstream::UpstreamError;
use crate::wire::{Exchange, Id, LEGACY_VERSIONS, MODERN_VERSION, clip, meta, method, mirror};

/// The JSON-RPC errors that the conventions attribute to the caller, and so count as no error of a server.
const CALLER_FAULTS: [i64; 5] = [-32700, -32600, -32601, -32602, -32002];
const MAX_ID_CHARS: usize = 64;
const MAX_TRACEPARENT_BYTES: usize = 256;

/// Does nothing where spans are off. If it is dropped, it ends as cancelled, as the call's record does.
#[derive(Default)]
pub struct CallSpan(Option<Box<Span>>);

impl CallSpan {
    pub(super) fn start(
        tracer: &SdkTracer,
        entry: &CallEntry,
        exchange: &Exchange,
        redactor: &Redactor,
    ) -> Self {
        let (request, scope) = (entry.call.request(), &entry.scope);
        let header = |name: &str| Some(exchange.headers.as_ref()?.get(name)?.to_str().ok()?.to_owned());
        let in_meta = request.params.object("_meta").and_then(|given| given.string(meta::TRACEPARENT));
        let parent = [in_meta, header(meta::TRACEPARENT)].into_iter().flatten().find_map(remote_context);
        let version = entry.call.era().version().or_else(|| header(mirror::PROTOCOL_VERSION.as_str()));
        let is_known =
            |version: &String| version == MODERN_VERSION || LEGACY_VERSIONS.contains(&version.as_str());
        // A call that readgate makes, as in probe mode, has 0 in place of an id.
        let id = Some(&request.id)
            .filter(|id| **id != Id::from(0))
            .map(|id| clip(&redactor.text(id.to_string().trim_matches('"')), MAX_ID_CHARS).into_owned());
        let always = [
            KeyValue::new("mcp.method.name", method::TOOLS_CALL),
            KeyValue::new("gen_ai.operation.name", "execute_tool"),
            KeyValue::new("network.transport", if exchange.headers.is_some() { "tcp" } else { "pipe" }),
            KeyValue::new("readgate.target", scope.target.clone()),
        ];
        let where_known = [
            ("jsonrpc.request.id", id),
            ("mcp.protocol.version", version.filter(is_known)),
            ("readgate.caller", scope.caller().map(str::to_owned)),
            ("readgate.role", scope.role.clone()),
        ];
        let where_known = where_known.into_iter().filter_map(|(key, value)| Some(KeyValue::new(key, value?)));
        let builder = tracer.span_builder(method::TOOLS_CALL).with_kind(SpanKind::Server);
        let builder = builder.with_attributes(always.into_iter().chain(where_known));
        let span = builder.start_with_context(tracer, &parent.unwrap_or_default());
        Self(span.is_recording().then(|| Box::new(span)))
    }

    /// Adds what is on record by now. `record` is the number of the call's record.
    pub fn decided(&mut self, entry: &CallEntry, record: Option<i64>) {
        let Some(span) = &mut self.0 else { return };
        // A name that the server does not list is whatever the agent likes.
        if entry.definition.is_some() {
            span.update_name(format!("{} {}", method::TOOLS_CALL, entry.tool));
            span.set_attribute(KeyValue::new("gen_ai.tool.name", entry.tool.clone()));
        }
        span.set_attribute(KeyValue::new("readgate.effect", entry.effect().to_string()));
        span.set_attributes(record.map(|number| KeyValue::new("readgate.record", number)));
    }

    pub fn refused(mut self, entry: &CallEntry, record: Option<i64>) {
        self.decided(entry, record);
        self.end(Outcome::Rejected, entry.code, None);
    }

    pub fn ended(mut self, ending: &CallEnding) {
        self.end(ending.outcome(), ending.code(), ending.rpc_error().map(|code| code.0));
    }

    fn end(&mut self, outcome: Outcome, code: Option<&'static str>, rpc_error: Option<i64>) {
        let Some(mut span) = self.0.take() else { return };
        span.set_attribute(KeyValue::new("readgate.outcome", outcome.as_str()));
        span.set_attributes(code.map(|code| KeyValue::new("readgate.code", code)));
        span.set_attributes(
            rpc_error.map(|code| KeyValue::new("rpc.response.status_code", code.to_string())),
        );
        let error_type = match rpc_error {
            Some(code) => (!CALLER_FAULTS.contains(&code)).then(|| code.to_string()),
            None => code.map(str::to_owned),
        };
        if let Some(error_type) = error_type {
            span.set_attribute(KeyValue::new("error.type", error_type));
            span.set_status(Status::error(""));
        }
        span.end();
    }
}

impl Drop for CallSpan {
    fn drop(&mut self) {
        self.end(Outcome::Failed, Some(UpstreamError::Cancelled.code()), None);
    }
}

/// `tracestate` is left out, since it is free text.
fn remote_context(traceparent: String) -> Option<Context> {
    let traceparent = Some(traceparent).filter(|text| text.len() <= MAX_TRACEPARENT_BYTES)?;
    let carrier = HashMap::from([(meta::TRACEPARENT.to_owned(), traceparent)]);
    Some(TraceContextPropagator::new().extract_with_context(&Context::new(), &carrier))
        .filter(|context| context.span().span_context().is_valid())
}
