//! Policy and provenance: whether a call may pass, given what it would do. Pure: no I/O, no clock, no async.

mod access;
mod assessment;
mod changes;
mod decision;
mod judge;
mod policy;
pub mod provenance;
mod refusal;
mod remedy;
mod rules;
mod sql_tool;
mod suggest;
#[cfg(test)]
mod tests;
mod treatment;

use std::collections::BTreeSet;
use std::sync::Arc;

pub use access::may_match_stored;
pub use assessment::{Assessment, Verdict};
pub use changes::RuleChanges;
pub use decision::{Allowed, Decision};
pub use refusal::{Code, Refusal};
pub use remedy::glob_for;
use serde_json::json;
pub use suggest::suggest;

use self::judge::{Judge, Judgement};
use self::policy::Grounds;
use self::rules::ToolRules;
use crate::catalog::{Schema, Tool, fingerprint};
use crate::config::{Limits, Policy};
use crate::effect::{Effect, Options, Resources, ToolProfile};
use crate::wire::ToolCall;

/// One target's policy. It never changes, so a call is judged by one snapshot of it.
pub struct Gate {
    target: Arc<str>,
    policy: Policy,
    fingerprint: String,
    options: Arc<Options>,
    max_schema_cost: usize,
}

impl Gate {
    pub fn new(target: &str, policy: Policy, limits: Limits) -> Self {
        Self {
            target: target.into(),
            fingerprint: fingerprint_of(&policy, &limits),
            options: Arc::new(Options::new(&policy, &limits)),
            max_schema_cost: limits.schema_cost,
            policy,
        }
    }

    /// Changes with the rules in force.
    pub fn fingerprint(&self) -> &str {
        &self.fingerprint
    }

    /// `distrust` is why the definition cannot be relied on, as when it disagrees with its pin.
    pub fn assess(&self, tool: Arc<Tool>, distrust: Option<Refusal>) -> Assessment {
        let rules = ToolRules::new(&self.policy, tool.name());
        self.assess_under(tool, rules, distrust)
    }

    fn assess_under(&self, tool: Arc<Tool>, rules: ToolRules, distrust: Option<Refusal>) -> Assessment {
        let profile = ToolProfile::new(&tool, rules::declarations(&self.policy, tool.name(), &self.options));
        let compile = || {
            distrust.map_or(Ok(()), Err)?;
            Schema::compile(&tool, self.max_schema_cost).map_err(|cause| {
                Refusal::new(
                    Code::UnusableSchema,
                    format!("this tool's input schema {cause}"),
                    "Use another tool.",
                )
            })
        };
        Assessment::new(Arc::clone(&self.target), Arc::clone(&tool), rules, profile, compile)
    }

    /// Analyzes what the call would do, and decides on it. `catalog` finds the tools that it may call in turn.
    pub fn judge<'a>(
        &self,
        assessment: &Assessment,
        call: &Arc<ToolCall>,
        catalog: impl Fn(&str) -> Option<&'a Assessment>,
    ) -> Decision {
        let tool = assessment.tool();
        if tool.name() != call.name() || !Arc::ptr_eq(&assessment.target, &self.target) {
            let reason = "the call was matched with the assessment of another tool or target";
            let refusal = Refusal::new(Code::UnknownTool, reason, "Report this as a fault in readgate.");
            return Decision {
                effect: Effect::Unknown,
                resources: Resources::default(),
                verdict: Err(refusal),
            };
        }
        let assess = |tool, rules| self.assess_under(tool, rules, None);
        let judge = Judge { policy: &self.policy, catalog: &|name| catalog(name), assess: &assess };
        let Judgement { effect, resources, verdict } = judge.call(assessment, call.arguments(), 0);
        let verdict = verdict.map(|Grounds { rule, reason }| Allowed {
            target: Arc::clone(&self.target),
            call: Arc::clone(call),
            tool: Arc::clone(tool),
            rule,
            reason,
        });
        Decision { effect, resources, verdict }
    }

    /// Checks a resource's URI against the rules on what may be read. `None` where there are no such rules.
    pub fn judge_resource(&self, uri: &str) -> Option<Result<(), Refusal>> {
        self.options.finds_locations.then(|| access::check(&self.policy, &Resources::of_uri(uri), false))
    }
}

/// Covers all that can change a verdict. The order of the rules cannot.
fn fingerprint_of(policy: &Policy, limits: &Limits) -> String {
    let rules = policy.rules.iter().map(|(pattern, rule)| json!([pattern.as_str(), rule]).to_string());
    fingerprint(&json!({
        "rules": rules.collect::<BTreeSet<_>>(),
        "allow_proven": policy.allow_proven,
        "commands": policy.commands.iter().collect::<BTreeSet<_>>(),
        "access": policy.access,
        "sql_dialect": policy.sql_dialect,
        "sql_functions": policy.sql_functions.iter().collect::<BTreeSet<_>>(),
        "provenance": policy.provenance,
        "identifiers": policy.identifiers,
        "limits": [limits.statement_bytes, limits.statement_depth, limits.schema_cost],
    }))
}
