//! The rules of a target or of a role, and their verdict on a statement.

use std::sync::Arc;

use serde_json::{Map, json};
use toml_edit::{Key, Value};

use super::finding::{Finding, Level};
use crate::catalog::Tool;
use crate::config::access::Access;
use crate::config::{LanguageName, Limits, Policy, Rules, SqlDialect, ToolRule};
use crate::gate::{Assessment, Gate, Refusal};
use crate::wire::{Era, ToolCall};

/// One table of the config.
pub struct RuleSet {
    role: Option<String>,
    heading: String,
    /// A role's holds its target's rules too.
    pub policy: Policy,
    /// The rules on what may be read that this table itself has.
    pub access: Access,
    limits: Limits,
}

/// Judges statements as a plain SQL tool's, and sends nothing.
pub struct StatementJudge {
    gate: Gate,
    assessment: Option<Assessment>,
}

impl RuleSet {
    /// `key` is the target's name in the config.
    pub fn new(rules: &Rules, key: &str, limits: Limits) -> Self {
        let role = rules.role().map(str::to_owned);
        let prefix = role.as_ref().map(|role| format!("roles.{}.", Key::new(role))).unwrap_or_default();
        let (policy, heading) = (rules.policy.clone(), format!("[{prefix}targets.{}]", Key::new(key)));
        Self { role, heading, access: policy.access.last().cloned().unwrap_or_default(), policy, limits }
    }

    pub fn finding(&self, check: &'static str, level: Level, message: impl Into<String>) -> Finding {
        Finding { role: self.role.clone(), ..Finding::new(check, level, message) }
    }

    pub fn setting(&self, key: &str, value: impl Into<Value>) -> Option<String> {
        Some(format!("{}\n{key} = {}", self.heading, value.into()))
    }

    pub fn judge(&self, sql_dialect: Option<SqlDialect>) -> StatementJudge {
        const NAME: &str = "query";
        let (statement, language) = (Some("/sql".to_owned()), Some(LanguageName::Sql));
        let rule = ToolRule { statement, language, ..ToolRule::default() };
        let rules = NAME.parse().map(|pattern| (pattern, rule)).into_iter().collect();
        let gate = Gate::new(NAME, Policy { rules, sql_dialect, ..self.policy.clone() }, self.limits);
        let schema = json!({"type": "object", "properties": {"sql": {"type": "string"}}});
        let tool = Tool::parse(&json!({"name": NAME, "inputSchema": schema}).into());
        StatementJudge { assessment: tool.map(|tool| gate.assess(Arc::new(tool), None)), gate }
    }
}

impl StatementJudge {
    pub fn refusal(&self, sql: String) -> Option<Refusal> {
        let assessment = self.assessment.as_ref()?;
        let arguments = Map::from_iter([("sql".to_owned(), sql.into())]);
        let call = Arc::new(ToolCall::new(&Era::Legacy, assessment.tool().name(), arguments, None));
        self.gate.judge(assessment, &call, |_| None).verdict.err()
    }
}
