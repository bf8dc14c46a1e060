//! The user's own functions: those that the gate refuses though they are stable, and the reverse.

use serde::Deserialize;
use toml_edit::Array;

use super::finding::{Finding, Level};
use super::names::{is_plain, shown, spellings};
use super::rules::{RuleSet, StatementJudge};
use crate::wire::counted;

pub const QUERY: &str = include_str!("functions.sql");

/// All the overloads of one name in one schema.
#[derive(Deserialize)]
pub struct Function {
    schema: String,
    name: String,
    /// The search path finds it.
    is_visible: bool,
    is_volatile: bool,
    /// Every function of this name, in any schema and any case, is stable and runs with the caller's rights.
    is_safe: bool,
}

pub fn findings(functions: &[Function], rules: &RuleSet, can_write: bool) -> Vec<Finding> {
    let (judge, mut findings) = (rules.judge(rules.policy.sql_dialect), Vec::new());
    let passing: Vec<_> = functions.iter().filter(|it| it.is_volatile && it.passes(&judge)).collect();
    if !passing.is_empty() {
        let message = format!(
            "The gate passes {} that the database calls volatile, and so lets write: sql_functions lists the name, \
             or a built-in has it. Declare each STABLE if it only reads. Otherwise unlist it, or revoke EXECUTE.",
            counted(passing.len(), "function")
        );
        let level = if can_write { Level::Problem } else { Level::Advice };
        let names = passing.iter().map(|it| shown(&[&it.schema, &it.name]));
        findings.push(Finding::new("volatile_functions", level, message).about(names));
    }
    let entries: Vec<_> = functions.iter().filter_map(|it| it.missing_entry(&judge)).collect();
    if !entries.is_empty() {
        let risk = if rules.access.limits_tables() { "read a denied table, or call" } else { "call" };
        let message = format!(
            "The gate refuses {} that the database calls stable or immutable. Look at each before you list it: \
             it can still {risk} one that writes.",
            counted(entries.len(), "function")
        );
        let flags: Vec<_> = entries.iter().map(|entry| format!("--sql-function {entry}")).collect();
        findings.push(Finding {
            flags: Some(flags.join(" ")),
            config: rules.setting(
                "sql_functions",
                Array::from_iter(rules.policy.sql_functions.iter().chain(&entries)),
            ),
            ..Finding::new("stable_functions", Level::Advice, message).about(entries)
        });
    }
    findings
}

impl Function {
    fn passes(&self, judge: &StatementJudge) -> bool {
        let names = spellings(&self.schema, &self.name, self.is_visible);
        names.iter().any(|name| judge.refusal(format!("SELECT {name}()")).is_none())
    }

    /// The entry of `sql_functions` that the gate asks for. An entry has no quotes, so a name that needs them
    /// could stand for other functions, and gets none.
    fn missing_entry(&self, judge: &StatementJudge) -> Option<String> {
        let parts: &[&str] = if self.is_visible { &[&self.name] } else { &[&self.schema, &self.name] };
        if !self.is_safe || !parts.iter().all(|part| is_plain(&part.to_ascii_lowercase())) {
            return None;
        }
        let changes = judge.refusal(format!("SELECT {}()", shown(parts)))?.changes?;
        changes.sql_functions.into_iter().find(|entry| *entry == parts.join("."))
    }
}
