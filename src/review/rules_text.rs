//! Writes suggested rules as commented TOML.
//!
//! Remarks start with `##` and rules with `#`, so that taking one `#` off every line leaves valid TOML. What an agent
//! or a server wrote is a quoted key, a string or part of a remark, and never holds a line break.

use std::collections::HashMap;

use indexmap::IndexMap;
use toml_edit::{Array, Key, Value};

use super::refusals::{Group, Need, Refusals};
use crate::config::Policy;
use crate::gate::RuleChanges;
use crate::wire::{is_unprintable, printable};

/// How many groups without a rule are shown.
const MAX_UNANSWERED: usize = 10;

/// The lines to print. Tables come in the order of their most frequent refusal.
///
/// `configured` gives a target's rules in the config. A target that has none there may be run with flags alone.
pub fn suggested_rules(refusals: &Refusals, configured: impl Fn(&str) -> Option<Policy>) -> Vec<String> {
    let mut policies = HashMap::new();
    // By target, and by tool where the table is a tool's.
    let mut tables: IndexMap<_, Vec<_>> = IndexMap::new();
    let mut unanswered = Vec::new();
    for (target, need, group) in refusals.sorted() {
        let policy = policies.entry(target).or_insert_with(|| configured(target));
        match need {
            _ if policy.as_ref().is_some_and(|policy| need.is_met_by(policy)) => {}
            Need::Function(name) if name.contains(is_unprintable) => unanswered.push((target, group)),
            Need::Function(_) | Need::Dialect => {
                tables.entry((target, None)).or_default().push((need, group))
            }
            Need::Allow { glob, .. } => tables.entry((target, Some(glob))).or_default().push((need, group)),
            Need::Nothing { .. } => unanswered.push((target, group)),
        }
    }
    let mut lines = Vec::new();
    for ((target, tool), groups) in tables {
        let policy = policies.get(target).and_then(Option::as_ref);
        lines.extend(match tool {
            Some(tool) => tool_table(target, tool, &groups),
            None => target_table(target, policy.map_or(&[], |policy| &policy.sql_functions), &groups),
        });
        if policy.is_none() {
            let flags: Vec<_> = groups.iter().filter_map(|(need, _)| flag(need)).collect();
            lines.push(remark(&format!("Or as flags: {}", flags.join(" "))));
        }
        lines.push(String::new());
    }
    if !unanswered.is_empty() {
        lines.push(remark("No rule is known to answer these. `readgate log show NUMBER` has the details."));
    }
    for (target, group) in unanswered.iter().take(MAX_UNANSWERED) {
        lines.extend([
            remark(&format!("{target}: {}", summary_of(group))),
            remark(&format!("  {}", group.reason)),
        ]);
    }
    if let Some(rest @ [_, ..]) = unanswered.get(MAX_UNANSWERED..) {
        let count: usize = rest.iter().map(|(_, group)| group.count).sum();
        lines.push(remark(&format!("And {count} more, which `readgate log --effect unknown` lists.")));
    }
    lines
}

/// The lines of a config that make one remedy's changes, each under its table's heading.
pub fn config_lines(target: &str, changes: &RuleChanges) -> Vec<String> {
    let RuleChanges { sql_functions, needs_dialect, allow, .. } = changes;
    let mut lines = Vec::new();
    if !sql_functions.is_empty() {
        lines.push(format!("sql_functions = {}", Array::from_iter(sql_functions)));
    }
    if *needs_dialect {
        lines.push("sql_dialect = \"NAME\"".to_owned());
    }
    if !lines.is_empty() {
        lines.insert(0, target_heading(target));
    }
    lines.extend(allow.iter().flat_map(|tool| [tool_heading(target, tool), "allow = true".to_owned()]));
    lines
}

pub fn target_heading(target: &str) -> String {
    format!("[targets.{}]", Key::new(target))
}

fn tool_heading(target: &str, tool: &str) -> String {
    format!("[targets.{}.tools.{}]", Key::new(target), Key::new(tool))
}

fn tool_table(target: &str, tool: &str, groups: &[(&Need, &Group)]) -> Vec<String> {
    let mut lines: Vec<_> = groups.iter().map(|(_, group)| remark(&summary_of(group))).collect();
    let lets_it_write =
        groups.iter().any(|(need, _)| matches!(need, Need::Allow { lets_it_write: true, .. }));
    lines.push(remark(match lets_it_write {
        true => "This lets the tool write, since readgate cannot see what it does.",
        false => "Check in the server's docs that these calls only read.",
    }));
    lines.extend([format!("# {}", tool_heading(target, tool)), "# allow = true".to_owned()]);
    lines
}

/// `listed` are the config's own functions, which the new value must keep.
fn target_table(target: &str, listed: &[String], groups: &[(&Need, &Group)]) -> Vec<String> {
    let mut lines = vec![format!("# {}", target_heading(target))];
    let mut functions = Vec::new();
    for (need, group) in groups {
        match need {
            Need::Function(name) => {
                functions.extend([remark(&summary_of(group)), format!("#   {},", Value::from(name))])
            }
            _ => lines.extend([
                remark(&summary_of(group)),
                remark("Name the database's dialect, as in: sql_dialect = \"postgres\""),
            ]),
        }
    }
    if !functions.is_empty() {
        lines.extend([
            remark("Check in the database that each function only reads."),
            "# sql_functions = [".to_owned(),
        ]);
        lines.extend(listed.iter().map(|name| format!("#   {},", Value::from(name))));
        lines.extend(functions.into_iter().chain(["# ]".to_owned()]));
    }
    lines
}

/// Quoted for a POSIX shell.
fn flag(need: &Need) -> Option<String> {
    match need {
        Need::Function(name) => Some(format!("--sql-function={}", shlex::try_quote(name).ok()?)),
        Need::Dialect => Some(RuleChanges { needs_dialect: true, ..RuleChanges::default() }.to_string()),
        Need::Allow { glob, .. } => {
            Some(RuleChanges { allow: Some(glob.clone()), ..RuleChanges::default() }.to_string())
        }
        Need::Nothing { .. } => None,
    }
}

fn summary_of(group: &Group) -> String {
    format!("{} refused, such as {}", group.count, group.example)
}

fn remark(text: &str) -> String {
    format!("## {}", printable(text))
}
