//! The rows of the table `entries`: decisions on tool calls, and other events. Every text in them is redacted.

use std::borrow::Cow;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::{ContentHash, Definition, Scope};
use crate::effect::Effect;
use crate::gate::{Refusal, RuleChanges};
use crate::wire::{Json, Object, ToolCall, clip};

pub(super) const CALL_KIND: &str = "call";
/// How much is stored of a call's arguments, and of each list in its record. A refusal costs its caller nothing,
/// so it gets less.
const MAX_FORWARDED_BYTES: usize = 1 << 20;
const MAX_REFUSED_BYTES: usize = 16 << 10;
/// How much is stored of any other text, and of arguments that are too long.
const MAX_TEXT_CHARS: usize = 4000;

/// One tool call, and what was decided about it.
#[derive(Clone)]
pub struct CallEntry {
    pub scope: Arc<Scope>,
    /// The call as it would be sent. It is not stored: it ties this entry to one permit.
    pub call: Arc<ToolCall>,
    pub tool: String,
    /// Set if the call is refused.
    pub code: Option<&'static str>,
    pub detail: CallDetail,
    /// What `detail.definition` names. It is stored with the entry, unless the ledger has it.
    pub definition: Option<Arc<Definition>>,
    /// If set, `detail.provenance` assumes that no other process has written from that entry on. It is not stored.
    pub sole_writer_since: Option<i64>,
}

/// The column `detail` of a call's entry. The names of the fields are part of the stored format.
#[derive(Clone, Default, Deserialize, Serialize)]
#[serde(default)]
pub struct CallDetail {
    pub arguments: Option<Json>,
    /// Of arguments that were too long to store. `arguments` is then `{"clipped": THEIR_START}`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub clipped: Option<ContentHash>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub classification: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub objective: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub traceparent: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub provenance: Option<Json>,
    /// The digest of the tool's schemas, which ties an example to them.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub schema: Option<String>,
    /// `None` only in the entries of releases that did not record it, as are `rule` and `policy`.
    pub effect: Option<Effect>,
    /// The id of the rule that decided.
    pub rule: Option<String>,
    /// The fingerprint of the rules in force.
    pub policy: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub role: Option<String>,
    /// The fingerprint of the tool's definition, if the server listed one.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub definition: Option<String>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub tables: Vec<String>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub paths: Vec<String>,
    pub reason: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub remedy: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub changes: Option<Box<RuleChanges>>,
}

impl CallEntry {
    pub fn new(scope: Arc<Scope>, call: Arc<ToolCall>, tool: String, detail: CallDetail) -> Self {
        Self { scope, call, tool, code: None, detail, definition: None, sole_writer_since: None }
    }

    pub fn effect(&self) -> Effect {
        self.detail.effect.unwrap_or_default()
    }

    /// `refusal` must be redacted.
    pub fn set_refusal(&mut self, refusal: &Refusal) {
        self.code = Some(refusal.code.as_str());
        self.detail.rule = Some(refusal.rule.clone());
        self.detail.reason = Some(refusal.reason.clone());
        self.detail.remedy.clone_from(&refusal.remedy);
        self.detail.changes.clone_from(&refusal.changes);
    }

    /// Roughly what the entry takes in the store.
    pub(super) fn bytes(&self) -> usize {
        let CallDetail { arguments, provenance, tables, paths, .. } = &self.detail;
        let json = [arguments, provenance].into_iter().flatten().map(|json| json.as_str().len());
        json.chain(tables.iter().chain(paths).map(String::len)).sum()
    }

    /// Cuts whatever the agent can make long down to what is stored.
    pub(super) fn clip(&mut self) {
        let max_bytes = if self.code.is_some() { MAX_REFUSED_BYTES } else { MAX_FORWARDED_BYTES };
        let detail = &mut self.detail;
        if let Some(whole) = detail.arguments.take_if(|whole| whole.as_str().len() > max_bytes) {
            let start = clip(whole.as_str(), MAX_TEXT_CHARS / 2);
            detail.arguments = Some(Object::default().with("clipped", &*start).into());
            detail.clipped.get_or_insert_with(|| ContentHash::of(whole.as_str()));
        }
        if let Some(whole) = detail.provenance.take_if(|whole| whole.as_str().len() > max_bytes) {
            let mut origins = whole.array().unwrap_or_default();
            truncate(&mut origins, max_bytes, |origin| origin.as_str().len());
            detail.provenance = Some(Json::array_of(&origins));
        }
        truncate(&mut detail.tables, max_bytes, String::len);
        truncate(&mut detail.paths, max_bytes, String::len);
        let CallDetail { classification, objective, rule, reason, remedy, .. } = detail;
        for text in [classification, objective, rule, reason, remedy].into_iter().flatten() {
            if let Cow::Owned(shorter) = clip(text, MAX_TEXT_CHARS) {
                *text = shorter;
            }
        }
    }

    /// Lets go of the call itself, which may be large, once no permit is to be matched with it.
    pub(super) fn forget_call(&mut self) {
        self.call = Arc::new(ToolCall::new(self.call.era(), "", Default::default(), None));
    }

    /// Marks the call as not sent because its server is unavailable. `reason` must be redacted.
    pub fn set_unavailable(&mut self, code: &'static str, reason: String) {
        (self.code, self.detail.rule, self.detail.reason) = (Some(code), Some(code.to_owned()), Some(reason));
    }
}

/// Keeps the first items that fit `max_bytes` as a JSON array.
fn truncate<T>(items: &mut Vec<T>, max_bytes: usize, bytes: impl Fn(&T) -> usize) {
    let mut total = 0;
    items.retain(|item| {
        total += bytes(item) + r#""","#.len();
        total <= max_bytes
    });
}

/// Something worth recording that is not a tool call.
pub(super) struct Event {
    pub scope: Arc<Scope>,
    pub kind: &'static str,
    /// The method or the tool that it is about.
    pub subject: String,
    pub detail: Object,
}
