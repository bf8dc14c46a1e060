//! Judges recorded calls again, under other rules and with no server.

use std::cell::Cell;
use std::collections::HashMap;
use std::sync::Arc;

use serde::Serialize;

use super::check::is_own_call;
use crate::catalog::Tool;
use crate::config::TargetRules;
use crate::effect::ObjectionKind;
use crate::gate::{Assessment, Code, Gate, Refusal};
use crate::ledger::{Database, LedgerError, Outcome, Record};
use crate::wire::{Era, ToolCall};

/// How many assessments are kept for each role, so that memory stays flat.
const MAX_ASSESSMENTS: usize = 2_000;
/// The refusals that other rules could lift, and that follow from a definition and the arguments alone.
const DECIDED_BY_RULES: [Code; 6] = [
    Code::DeniedByRule,
    Code::Destructive,
    Code::WriteVerb,
    Code::WriteStatement,
    Code::WriteArgument,
    Code::NotProvablyReadOnly,
];

pub struct Replay {
    without_role: CachingGate,
    by_role: Option<HashMap<String, CachingGate>>,
    pub counts: Counts,
}

#[derive(Default)]
pub struct Counts {
    pub judged: usize,
    pub changed: usize,
    /// Records that lack something that the verdict rests on, or are of a role that the config lacks.
    pub unjudged: usize,
    /// Calls that were refused for something else than the rules, such as a budget.
    pub refused_otherwise: usize,
}

/// `readgate replay --json` prints these fields, so their names must not change.
#[derive(Serialize)]
pub struct Change {
    pub id: i64,
    pub tool: String,
    pub was: Outcome,
    pub now: Outcome,
    /// Of the refusal: the new one, or the one that would no longer happen.
    pub code: String,
    pub reason: String,
}

struct CachingGate {
    gate: Gate,
    /// By the definition's fingerprint. `None` for one that the ledger lacks.
    assessments: HashMap<String, Option<Assessment>>,
}

impl Replay {
    pub fn new(TargetRules { name, policy, by_role, limits }: TargetRules) -> Self {
        let judge =
            |policy| CachingGate { gate: Gate::new(&name, policy, limits), assessments: HashMap::new() };
        let by_role =
            by_role.map(|roles| roles.into_iter().map(|(role, policy)| (role, judge(policy))).collect());
        Self { without_role: judge(policy), by_role, counts: Counts::default() }
    }

    /// How the verdict on this call would change, if it would.
    pub async fn change(
        &mut self,
        record: Record,
        database: &Database,
    ) -> Result<Option<Change>, LedgerError> {
        if is_own_call(&record) {
            return Ok(None);
        }
        let was_refused = record.outcome == Outcome::Rejected;
        if was_refused && !was_decided_by_rules(&record) {
            self.counts.refused_otherwise += 1;
            return Ok(None);
        }
        let judge = match (&mut self.by_role, &record.role) {
            (Some(by_role), Some(role)) => by_role.get_mut(role),
            _ => Some(&mut self.without_role),
        };
        let verdict = match judge {
            Some(judge) => judge.verdict(&record, database).await?,
            None => None,
        };
        let Some(verdict) = verdict else {
            self.counts.unjudged += 1;
            return Ok(None);
        };
        self.counts.judged += 1;
        let (was, now, code, reason) = match verdict {
            Ok(reason) if was_refused => {
                (Outcome::Rejected, Outcome::Accepted, record.code.unwrap_or_default(), reason)
            }
            Err((code, reason)) if !was_refused => {
                (Outcome::Accepted, Outcome::Rejected, code.to_string(), reason)
            }
            _ => return Ok(None),
        };
        self.counts.changed += 1;
        Ok(Some(Change { id: record.id, tool: record.tool, was, now, code, reason }))
    }
}

impl CachingGate {
    /// The reason to accept the call, or the code and the reason to refuse it. `None` if it cannot be judged.
    async fn verdict(
        &mut self,
        record: &Record,
        database: &Database,
    ) -> Result<Option<Result<String, (Code, String)>>, LedgerError> {
        let arguments =
            record.arguments.as_ref().filter(|_| record.clipped.is_none()).and_then(|json| json.decode());
        let (Some(fingerprint), Some(arguments)) = (&record.definition, arguments) else { return Ok(None) };
        if !self.assessments.contains_key(fingerprint) {
            if self.assessments.len() == MAX_ASSESSMENTS {
                self.assessments.clear();
            }
            let tool = database.definition(fingerprint).await?.as_ref().and_then(Tool::parse);
            self.assessments
                .insert(fingerprint.clone(), tool.map(|tool| self.gate.assess(Arc::new(tool), None)));
        }
        let Some(Some(assessment)) = self.assessments.get(fingerprint) else { return Ok(None) };
        let call = Arc::new(ToolCall::new(&Era::Legacy, assessment.tool().name(), arguments, None));
        let names_inner_tool = Cell::new(false);
        let no_definition = |_: &str| {
            names_inner_tool.set(true);
            None
        };
        let verdict = self.gate.judge(assessment, &call, no_definition).verdict;
        // An inner tool's definition is not on record, and its lack alone may make the difference.
        let is_certain = match (&verdict, record.outcome == Outcome::Rejected) {
            // No rule changes a schema, so the record differs from the call, as where a secret is masked.
            (Err(Refusal { code: Code::InvalidArguments | Code::UnusableSchema, .. }), false) => false,
            (Err(Refusal { code: Code::DeniedByRule, .. }), _) | (Err(_), true) | (Ok(_), false) => true,
            (Err(_), false) => !names_inner_tool.get(),
            (Ok(_), true) => {
                !names_inner_tool.get() || !self.was_refused_by_inner_definition(record, assessment)
            }
        };
        Ok(is_certain.then(|| match verdict {
            Ok(allowed) => Ok(allowed.reason().to_owned()),
            Err(refusal) => Err((refusal.code, refusal.reason)),
        }))
    }

    /// For a refused call that passes when its inner tool is judged by name.
    fn was_refused_by_inner_definition(&self, record: &Record, outer: &Assessment) -> bool {
        let by_hint = record.rule.as_deref() == Some(ObjectionKind::DestructiveHint.into());
        (by_hint && !outer.profile().definition.destructive_hint)
            || record.policy.as_deref() == Some(self.gate.fingerprint())
    }
}

fn was_decided_by_rules(record: &Record) -> bool {
    match record.rule.as_deref() {
        Some("limit") => true,
        Some("read_only_session") => false,
        _ => DECIDED_BY_RULES.iter().any(|code| record.code.as_deref() == Some(code.as_str())),
    }
}
