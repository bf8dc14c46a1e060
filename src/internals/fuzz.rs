//! What the targets in `fuzz/` call. The properties that must hold are asserted there.

use std::pin::pin;
use std::sync::Arc;
use std::task::{Context, Poll, Waker};

use clap::ValueEnum as _;
use serde_json::{Map, Value};
use tokio::io::AsyncReadExt as _;

use crate::catalog::Tool;
use crate::config::{Limits, Policy, Redaction, SqlDialect};
use crate::gate::{Assessment, Gate};
use crate::observe::Observation;
use crate::redact::{self, Tally};
use crate::wire::{Bounds, Era, Json, Line, LineReader, Message, Response, ToolCall, method, sse};

/// Small enough for the fuzzer's inputs to reach each of them.
const BOUNDS: Bounds = Bounds { bytes: 3000, nesting: 12, values: 300 };

/// The lines of a stream that arrives in two pieces. A line past `limit` is `None`.
pub fn lines(first: &[u8], second: &[u8], limit: usize) -> Vec<Option<Vec<u8>>> {
    let mut reader = LineReader::new(first.chain(second), limit);
    // The reader yields between the pieces of a long line, and loses nothing if its future is dropped then.
    let next = || loop {
        match pin!(reader.next()).poll(&mut Context::from_waker(Waker::noop())) {
            Poll::Pending => {}
            Poll::Ready(Ok(Some(Line::Whole(line)))) => return Some(Some(line)),
            Poll::Ready(Ok(Some(_))) => return Some(None),
            Poll::Ready(_) => return None,
        }
    };
    std::iter::from_fn(next).collect()
}

/// What readgate does with one message from the agent.
#[derive(Debug, PartialEq)]
pub enum MessageOutcome {
    /// The gate sees `name` and `arguments`, and if it agrees, the server gets `sent`.
    Judged { name: String, arguments: Value, sent: String },
    /// The server gets this without the gate.
    Relayed(String),
    /// The agent gets this error.
    Refused(String),
    /// Its method may not pass.
    Withheld,
}

pub fn from_agent(bytes: &[u8]) -> MessageOutcome {
    match line(bytes).read(BOUNDS, Message::from_agent) {
        Ok(Message::Request(request)) if request.method == method::TOOLS_CALL => {
            let id = request.id.clone();
            match ToolCall::parse(request) {
                Ok(call) => MessageOutcome::Judged {
                    name: call.name().to_owned(),
                    arguments: call.arguments().clone(),
                    sent: call.request().encode(),
                },
                Err(error) => MessageOutcome::Refused(Response::error(id, error).encode()),
            }
        }
        Ok(Message::Request(sent)) if !method::CLIENT_REQUESTS.contains(&&*sent.method) => {
            MessageOutcome::Withheld
        }
        Ok(Message::Notification(sent)) if !method::CLIENT_NOTIFICATIONS.contains(&&*sent.method) => {
            MessageOutcome::Withheld
        }
        Ok(message) => MessageOutcome::Relayed(message.encode()),
        Err(malformed) => MessageOutcome::Refused(malformed.into_response().encode()),
    }
}

/// A message from the server as it is passed on, or the error about it.
pub fn from_server(bytes: &[u8]) -> Result<String, String> {
    let read = line(bytes).read(BOUNDS, Message::from_server);
    read.map(|message| message.encode()).map_err(|malformed| malformed.into_response().encode())
}

fn line(bytes: &[u8]) -> Line {
    match bytes.split_at_checked(BOUNDS.bytes) {
        Some((head, tail)) => Line::TooLong { head: head.to_vec(), tail: tail.to_vec() },
        None => Line::Whole(bytes.to_vec()),
    }
}

/// The kind, data, id and retry time of a server-sent event.
pub type Event = (String, Vec<u8>, Option<String>, Option<u64>);

/// The events of a stream. The last is `None` if one was past `limit`.
pub fn events<'a>(chunks: impl IntoIterator<Item = &'a [u8]>, limit: usize) -> Vec<Option<Event>> {
    let (mut decoder, mut events) = (sse::Decoder::new(limit), Vec::new());
    for mut chunk in chunks {
        while let Some(decoded) = decoder.next(&mut chunk).transpose() {
            events.push(decoded.ok().map(|event| (event.kind, event.data, event.id, event.retry_ms)));
            if events.last() == Some(&None) {
                return events;
            }
        }
    }
    events
}

/// The gate for one tool, with no rules.
pub struct ToolGate(Gate, Assessment);

impl ToolGate {
    /// `None` where `definition` is no tool. A `dialect` that has no such name stands for all.
    pub fn new(definition: &Value, dialect: &str) -> Option<Self> {
        let policy = Policy { sql_dialect: SqlDialect::from_str(dialect, false).ok(), ..Policy::default() };
        Self::with(definition, policy, Limits::default())
    }

    /// Under `--allow-proven`, with these limits on a statement.
    pub fn proving(definition: &Value, statement_bytes: usize, statement_depth: usize) -> Option<Self> {
        let limits = Limits { statement_bytes, statement_depth, ..Limits::default() };
        Self::with(definition, Policy { allow_proven: true, ..Policy::default() }, limits)
    }

    pub(super) fn with(definition: &Value, policy: Policy, limits: Limits) -> Option<Self> {
        let gate = Gate::new("fuzz", policy, limits);
        let assessment = gate.assess(Arc::new(Tool::parse(&Json::of(definition))?), None);
        Some(Self(gate, assessment))
    }

    /// The code and the reason of the refusal, if there is one.
    pub fn refusal(&self, arguments: Map<String, Value>) -> Option<(&'static str, String)> {
        let call = ToolCall::new(&Era::Legacy, self.1.tool().name(), arguments, None);
        self.0
            .judge(&self.1, &Arc::new(call), |_| None)
            .verdict
            .err()
            .map(|refusal| (refusal.code.as_str(), refusal.reason))
    }
}

pub struct Redactor(redact::Redactor);

impl Redactor {
    /// Masks personal data too, and `secret` as a credential that the server was handed.
    pub fn new(secret: &str) -> Option<Self> {
        let config = Redaction { personal_data: true, ..Redaction::default() };
        redact::Redactor::new(&config, &[("API_TOKEN".to_owned(), secret.to_owned())]).ok().map(Self)
    }

    pub fn text(&self, text: &str) -> String {
        self.0.text(text).into_owned()
    }

    /// `None` where `text` is not JSON.
    pub fn json(&self, text: &str) -> Option<String> {
        let json = Json::parse(text.to_owned()).ok()?;
        Some(self.0.json(&json, &mut Tally::default()).as_str().to_owned())
    }
}

/// The value of each identifier that is found in the JSON `data`, as JSON.
pub fn identifiers(data: &str) -> Vec<String> {
    let mut values = Vec::new();
    if let Ok(data) = Json::parse(data.to_owned()) {
        let observation = Observation::new(data, false);
        observation.identifiers(|found| values.push(found.value.to_owned()));
        observation.text_identifiers(|found| values.push(found.value.to_owned()));
    }
    values
}
