//! `readgate check`: what the agent gets from a target, and what to change.

mod exposure;
mod finding;
mod functions;
mod names;
mod paths;
mod rules;
mod session;
mod sql_tool;
mod tables;
mod tools;

use std::sync::Arc;

use serde_json::Value;

use self::exposure::Schema;
pub use self::finding::{Finding, Level};
use self::rules::RuleSet;
use self::session::DatabaseSession;
use self::sql_tool::SqlTool;
use crate::config::{ProvenanceMode, Rules, Server, Settings, SqlDialect, Target};
use crate::ledger::Record;
use crate::pipeline::{TargetSession, ToolList, read_only};
use crate::redact::Redactor;
use crate::wire::{Era, Json};

/// The check of one target.
pub struct TargetCheck {
    pub name: String,
    is_local: bool,
    rules: RuleSet,
    roles: Vec<RuleSet>,
}

impl TargetCheck {
    /// One check for each target.
    ///
    /// The rules in `settings` lose their limits on what is read and how much, which would keep the check from the
    /// database's catalogue. Every rule on what may be called stays.
    pub fn prepare(settings: &mut Settings) -> Vec<Self> {
        let Settings { targets, rules, roles, limits, .. } = settings;
        let check = |(place, (target, rules)): (usize, (&Arc<Target>, &mut Arc<Rules>))| {
            let rule_set = |rules: &Arc<Rules>| RuleSet::new(rules, &target.key, *limits);
            let (whole, roles) = match &rules.narrowing {
                Some(narrowing) => (rule_set(&narrowing.whole), vec![rule_set(rules)]),
                None => {
                    let narrowed = roles.iter().filter_map(|role| role.rules.get(place));
                    (rule_set(rules), narrowed.map(rule_set).collect())
                }
            };
            lift_read_limits(Arc::make_mut(rules));
            let is_local = matches!(target.server, Server::Local(_));
            Self { name: target.name.clone(), is_local, rules: whole, roles }
        };
        targets.iter().zip(rules).enumerate().map(check).collect()
    }

    pub async fn findings(
        &self,
        session: &TargetSession,
        era: &Era,
        tools: &ToolList,
        redactor: &Redactor,
    ) -> Vec<Finding> {
        let mut findings = tools::offered(tools, &self.rules);
        findings.extend(tools::unmatched_rules(tools, &self.rules, &self.roles));
        findings.extend(self.rule_sets().filter(|_| self.is_local).flat_map(paths::unmatched_rules));
        findings.extend(self.ask_databases(SqlTool::all(session, era, tools)).await);
        let finish = |finding: Finding| Finding { target: self.name.clone(), ..finding.redacted(redactor) };
        findings.into_iter().map(finish).collect()
    }

    fn rule_sets(&self) -> impl Iterator<Item = &RuleSet> {
        [&self.rules].into_iter().chain(&self.roles)
    }

    /// Each tool may have a database of its own.
    async fn ask_databases(&self, sql_tools: Vec<SqlTool<'_>>) -> Vec<Finding> {
        let dialect = self.rules.policy.sql_dialect;
        let not_asked =
            |why| Finding::new("database", Level::Advice, format!("The database was not asked: {why}."));
        let (hidden, usable): (Vec<_>, Vec<_>) =
            sql_tools.into_iter().partition(|tool| tool.assessment.is_refused());
        match (usable.is_empty(), hidden.is_empty()) {
            (true, true) => return Vec::new(),
            (true, false) => return vec![not_asked("its SQL tool is hidden. Check again once you allow it")],
            _ if dialect.is_some_and(|it| it != SqlDialect::Postgres) => {
                return vec![not_asked(
                    "readgate asks only PostgreSQL. Give the server a login that can only read",
                )];
            }
            _ => {}
        }
        let (mut findings, mut schemas, mut is_complete) = (Vec::new(), Vec::new(), true);
        for tool in &usable {
            let earlier = findings.len();
            if let Err(cause) = self.ask_database(tool, &mut findings, &mut schemas).await {
                let is_postgres = dialect.is_some() || findings.len() > earlier;
                findings.push(unanswered(tool, &cause, is_postgres));
                is_complete = false;
            }
        }
        // A rule that matches nothing in one database may be meant for one that did not answer.
        for rules in self.rule_sets().filter(|rules| is_complete && rules.access.limits_tables()) {
            findings.extend(tables::findings(&schemas, rules));
        }
        findings
    }

    async fn ask_database(
        &self,
        tool: &SqlTool<'_>,
        findings: &mut Vec<Finding>,
        schemas: &mut Vec<Schema>,
    ) -> Result<(), String> {
        let session: DatabaseSession = tool.ask(session::QUERY).await?;
        let DatabaseSession { user, database, version, .. } = &session;
        let (version, [database_name, user]) = (
            version.split(' ').next().unwrap_or_default(),
            [database, user].map(|name| names::shown(&[name])),
        );
        let message =
            format!("`{}` reaches {database_name} on PostgreSQL {version}, as {user}.", tool.name());
        findings.push(Finding::new("database", Level::Ok, message));
        if self.rules.policy.sql_dialect.is_none() {
            let message = "Name the dialect: more reads pass, and only this engine's functions do.";
            findings.push(Finding {
                flags: Some("--sql-dialect postgres".to_owned()),
                config: self.rules.setting("sql_dialect", "postgres"),
                ..Finding::new("sql_dialect", Level::Advice, message)
            });
        }
        findings.push(session.finding(&self.rules, self.is_local));
        let own_functions: Vec<_> = tool.ask(functions::QUERY).await?;
        findings.extend(functions::findings(&own_functions, &self.rules, session.can_write()));
        if self.rule_sets().any(|rules| rules.access.limits_tables()) {
            let with_columns = self.rule_sets().any(|rules| !rules.access.columns.deny.is_empty());
            let mut schema: Schema = tool.ask(&exposure::query(with_columns)).await?;
            schema.database = session.database;
            schemas.push(schema);
        }
        Ok(())
    }
}

fn lift_read_limits(rules: &mut Rules) {
    (rules.budget, rules.max_result_bytes, rules.narrowing) = (None, None, None);
    rules.policy.access.clear();
    rules.policy.provenance = ProvenanceMode::Declared;
    rules.policy.rules.iter_mut().for_each(|(_, rule)| rule.max_result_bytes = None);
}

/// A check that could not be made must not pass, unless the database may be of another kind.
fn unanswered(tool: &SqlTool<'_>, cause: &str, is_postgres: bool) -> Finding {
    let (level, advice) = match is_postgres {
        true => (Level::Problem, ""),
        false => (Level::Advice, " If it is not PostgreSQL, name its dialect with --sql-dialect."),
    };
    let message = format!("The database could not be checked through `{}`: {cause}.{advice}", tool.name());
    Finding::new("database", level, message)
}

/// Whether the call was one of readgate's own questions. An agent can claim the objective, but not for another call.
pub fn is_own_call(record: &Record) -> bool {
    let questions = match record.objective.as_deref() {
        Some(sql_tool::OBJECTIVE) => {
            let queries = [session::QUERY, functions::QUERY, &exposure::query(true), &exposure::query(false)];
            queries.map(sql_tool::statement).into()
        }
        Some(read_only::OBJECTIVE) => vec![read_only::STATEMENT.to_owned()],
        _ => return false,
    };
    let mut value: Value = record.arguments.as_ref().and_then(Json::decode).unwrap_or_default();
    while let Some(only) = value
        .as_object_mut()
        .filter(|members| members.len() == 1)
        .and_then(|members| members.values_mut().next())
    {
        value = only.take();
    }
    questions.iter().any(|question| value == *question)
}
