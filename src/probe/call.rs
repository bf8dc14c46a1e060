//! One call, as the survey records it.

use std::hash::{BuildHasher as _, BuildHasherDefault, DefaultHasher};

use serde_json::Value;

use super::preflight::Preflight;
use crate::gate::Code;
use crate::ledger::{Outcome, StoredObservation};
use crate::observe::Observation;
use crate::text::unwrap::compact;
use crate::wire::{Json, clip};

const MAX_TREE_BYTES: usize = 8 << 20;

/// All of it is redacted.
pub struct ProbeCall<'a> {
    pub tool: &'a str,
    pub arguments: &'a Value,
    /// The [`fingerprint`] of the call as it was made.
    pub fingerprint: u64,
    pub citations: &'a Value,
    pub classification: Option<&'a str>,
    pub objective: Option<&'a str>,
    /// `Unknown` for a forwarded call whose outcome says nothing about its tool.
    pub outcome: Outcome,
    /// What the call returned, if it succeeded.
    pub result: Option<&'a ProbeResult>,
    pub preflight: &'a Preflight,
}

pub struct ProbeResult {
    pub id: String,
    pub tool: String,
    /// Unwrapped.
    pub observation: Observation,
    pub was_wrapped: bool,
}

/// Equal for two calls of one tool with the same arguments.
pub fn fingerprint(tool: &str, arguments: &Value) -> u64 {
    BuildHasherDefault::<DefaultHasher>::default().hash_one((tool, arguments))
}

/// How the survey counts a call that ended with `code`. One that failed for a reason outside itself is worth
/// making again, and one that was refused for such a reason is not counted at all.
pub fn surveyed_outcome(outcome: Outcome, code: Option<&str>) -> Option<Outcome> {
    let outside =
        [Code::RequiresConnection, Code::BudgetExhausted, Code::LedgerUnavailable].map(Code::as_str);
    match (outcome, code.is_some_and(|code| outside.contains(&code))) {
        (Outcome::Rejected, true) => None,
        (Outcome::Failed, true) => Some(Outcome::Unknown),
        _ => Some(outcome),
    }
}

impl ProbeResult {
    pub fn of(stored: &StoredObservation) -> Self {
        let unwrapped = stored.observation.unwrapped();
        let data = compact(unwrapped.as_ref().unwrap_or(&stored.observation).data());
        let observation = Observation::new(data, stored.observation.is_error());
        Self {
            id: stored.id.clone(),
            tool: stored.tool.clone(),
            observation,
            was_wrapped: unwrapped.is_some(),
        }
    }

    /// `None` for data that is too large to be built into a tree.
    pub fn tree(&self) -> Option<Value> {
        Some(self.observation.data()).filter(|data| data.as_str().len() <= MAX_TREE_BYTES)?.decode()
    }

    /// Many servers report a failure in a result that is not marked as an error.
    pub fn reports_failure(&self) -> bool {
        let data = self.observation.data();
        let is_set = |value: &Json| !matches!(value.as_str(), "null" | "false" | "[]" | "\"\"");
        if let Some(members) = data.object() {
            let has_error = ["error", "errors"].iter().any(|key| members.get(key).is_some_and(is_set));
            return has_error && members.iter().count() <= 4 && !members.get("data").is_some_and(is_set);
        }
        let start = data.as_str().strip_prefix('"').map(|text| clip(text, 60).to_lowercase());
        let label = start.as_ref().and_then(|start| start.split_once(':')).map(|(label, _)| label);
        label.is_some_and(|label| {
            !label.contains("\\n")
                && (label.starts_with("error ") || label.ends_with("error") || label.ends_with("failed"))
        })
    }
}
