//! What the agent gets of a server's tools, and the rules on tools that match nothing.

use std::collections::HashSet;

use super::finding::{Finding, Level};
use super::rules::RuleSet;
use crate::effect::Effect;
use crate::gate::Assessment;
use crate::pipeline::ToolList;
use crate::wire::counted;

pub fn offered(tools: &ToolList, rules: &RuleSet) -> Vec<Finding> {
    let named = |fits: &dyn Fn(&Assessment, &str) -> bool| -> Vec<&str> {
        let fitting = tools.assessments().filter(|it| fits(it, it.tool().name()));
        fitting.map(|it| it.tool().name()).collect()
    };
    let (total, hidden) = (tools.assessments().count(), named(&|_, name| !tools.is_usable(name)));
    let rest = if hidden.is_empty() { "" } else { " `readgate tools` says why these are hidden." };
    let message = format!("The agent gets {} of {}.{rest}", total - hidden.len(), counted(total, "tool"));
    let mut findings = vec![Finding::new("tools", Level::Ok, message).about(hidden)];

    let awaiting = named(&|it, _| it.awaits_allow_proven());
    if let Some(hint) = tools.allow_proven_hint() {
        findings.push(Finding {
            flags: Some("--allow-proven".to_owned()),
            config: rules.setting("allow_proven", true),
            ..Finding::new("allow_proven", Level::Advice, hint).about(awaiting)
        });
    }
    let writing =
        named(&|it, name| tools.is_usable(name) && it.profile().best_case().effect() == Effect::Write);
    if !writing.is_empty() {
        let message = "Your rules allow tools that readgate takes for writes. Be sure that you mean to.";
        findings.push(Finding::new("allowed_writes", Level::Advice, message).about(writing));
    }
    let changed = named(&|_, name| tools.drift(name).is_some());
    if !changed.is_empty() {
        let message = "These tools differ from their pins. `readgate pin` shows the changes.";
        findings.push(Finding::new("pins", Level::Advice, message).about(changed));
    }
    findings
}

/// A restriction that matches nothing may be a typo, which leaves the tool that it meant open.
pub fn unmatched_rules(tools: &ToolList, target: &RuleSet, roles: &[RuleSet]) -> Vec<Finding> {
    let inherited: HashSet<_> = target.policy.rules.iter().map(|(pattern, _)| pattern.as_str()).collect();
    let mut findings = Vec::new();
    for (rules, is_role) in [(target, false)].into_iter().chain(roles.iter().map(|role| (role, true))) {
        for (idle, warning) in tools.unmatched_rules(&rules.policy) {
            let mut matching = rules.policy.rules.iter().filter(|(pattern, _)| pattern.as_str() == idle);
            let restricts = matching.any(|(_, rule)| {
                rule.deny || (!rule.allow && (!rule.when.is_empty() || rule.statement.is_some()))
            });
            if !is_role || !inherited.contains(idle) {
                let level = if restricts { Level::Problem } else { Level::Advice };
                findings.push(rules.finding("idle_rule", level, warning + " Correct it, or take it out."));
            }
        }
    }
    findings
}
