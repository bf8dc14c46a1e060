//! Groups the recorded refusals by the rule that would answer them.

use std::collections::HashMap;

use crate::config::Policy;
use crate::effect::Effect;
use crate::ledger::{Outcome, Record};
use crate::wire::{Json, clip};

/// The agent chooses the names that tell groups apart, so their number is bounded.
const MAX_GROUPS: usize = 10_000;
const EXAMPLE_CHARS: usize = 160;

#[derive(Default)]
pub struct Refusals {
    groups: HashMap<(String, Need), Group>,
    /// How many were left out because there are too many groups.
    pub left_out: usize,
    /// How many were recorded with no effect, and so may be of writes.
    pub without_effect: usize,
}

/// What a group of refusals lacks.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Need {
    Function(String),
    Dialect,
    Allow {
        glob: String,
        lets_it_write: bool,
    },
    /// No rule is known to help.
    Nothing {
        tool: String,
        code: String,
    },
}

pub struct Group {
    pub count: usize,
    /// The latest call, with its number.
    pub example: String,
    pub reason: String,
    latest: i64,
}

impl Need {
    /// Whether the current rules already have this entry.
    pub fn is_met_by(&self, policy: &Policy) -> bool {
        match self {
            Self::Function(name) => policy.sql_functions.contains(name),
            Self::Dialect => policy.sql_dialect.is_some(),
            Self::Allow { glob, .. } => {
                policy.rules.iter().any(|(pattern, rule)| rule.allow && pattern.as_str() == glob)
            }
            Self::Nothing { .. } => false,
        }
    }
}

impl Refusals {
    /// Counts a refusal that is not known to be of a write. One that needs several rules counts for each.
    pub fn add(&mut self, record: &Record) {
        let needs = match (record.outcome, record.effect, &record.changes) {
            (Outcome::Rejected, Some(Effect::Read | Effect::Unknown), Some(changes)) => {
                let allow = changes
                    .allow
                    .clone()
                    .map(|glob| Need::Allow { glob, lets_it_write: changes.lets_it_write });
                let functions = changes.sql_functions.iter().cloned().map(Need::Function);
                functions.chain(changes.needs_dialect.then_some(Need::Dialect)).chain(allow).collect()
            }
            (Outcome::Rejected, Some(Effect::Unknown), None) => {
                vec![Need::Nothing {
                    tool: record.tool.clone(),
                    code: record.code.clone().unwrap_or_default(),
                }]
            }
            (Outcome::Rejected, None, _) => {
                self.without_effect += 1;
                return;
            }
            _ => return,
        };
        let arguments = record.arguments.as_ref().map_or("", Json::as_str);
        for need in needs {
            let key = (record.target.clone(), need);
            let count = self.groups.get(&key).map_or(0, |group| group.count) + 1;
            if count == 1 && self.groups.len() == MAX_GROUPS {
                self.left_out += 1;
                continue;
            }
            let example = format!("call {}: {} {}", record.id, record.tool, clip(arguments, EXAMPLE_CHARS));
            let reason = clip(record.reason.as_deref().unwrap_or_default(), 2 * EXAMPLE_CHARS).into_owned();
            self.groups.insert(key, Group { count, example, reason, latest: record.id });
        }
    }

    /// Each group with its target, the most frequent first.
    pub fn sorted(&self) -> Vec<(&str, &Need, &Group)> {
        let mut groups: Vec<_> =
            self.groups.iter().map(|((target, need), group)| (&**target, need, group)).collect();
        groups.sort_by_key(|(_, need, group)| {
            (std::cmp::Reverse((group.count, group.latest)), (*need).clone())
        });
        groups
    }
}
