//! Compares the rules on tables and columns with what the database has.

use toml_edit::{Array, InlineTable};

use super::exposure::{Relation, Schema};
use super::finding::{Finding, Level};
use super::names::{deny_pattern, quoted, shown, spellings};
use super::rules::RuleSet;
use crate::config::SqlDialect;
use crate::config::access::{NamePattern, SchemaName, TableRules};
use crate::gate::may_match_stored;

/// `schemas` has one for each of the server's databases.
pub fn findings(schemas: &[Schema], rules: &RuleSet) -> Vec<Finding> {
    // More names pass once the dialect is named, as the check advises.
    let (judge, access) = (rules.judge(Some(SqlDialect::Postgres)), &rules.access);
    let is_readable = |it: &&Relation| {
        let names = spellings(&it.schema, &it.name, it.is_visible);
        it.is_granted && names.iter().any(|name| judge.refusal(format!("SELECT 1 FROM {name}")).is_none())
    };
    let (mut misplaced, mut exposing, mut patterns) = (Vec::new(), Vec::new(), Vec::new());
    for schema in schemas {
        let exposures = schema.exposures(access);
        let exposed = schema.relations.iter().filter_map(|it| Some((it, exposures.get(&it.oid)?)));
        for (relation, denied) in exposed.filter(|(relation, _)| is_readable(relation)) {
            let parts = [relation.schema.as_str(), &relation.name];
            if schema.denies(access, relation) {
                misplaced.push(shown(&parts));
            } else {
                exposing.push(format!("{} shows {denied}", shown(&parts)));
                patterns.push(deny_pattern(&parts));
            }
        }
    }
    let mut findings = unmatched_rules(schemas, rules);
    if !misplaced.is_empty() {
        let message = "These denied tables can be read without their schema, because the search path finds them \
                       outside default_schema. Correct default_schema, or take it out.";
        findings.push(rules.finding("default_schema", Level::Problem, message).about(misplaced));
    }
    if !exposing.is_empty() {
        let message = "The agent can read what is denied through a view, a partition or a parent table.";
        let config = rules.setting("tables", with_denied(&access.tables, patterns));
        findings.push(Finding { config, ..rules.finding("views", Level::Problem, message).about(exposing) });
    } else if !access.tables.deny.is_empty() || !access.columns.deny.is_empty() {
        let message = "No view, partition or parent table shows the agent what is denied.";
        findings.push(rules.finding("views", Level::Ok, message));
    }
    findings
}

fn unmatched_rules(schemas: &[Schema], rules: &RuleSet) -> Vec<Finding> {
    let is_idle = |table: &[NamePattern], column: Option<&NamePattern>| {
        let has_column = |relation: &Relation| {
            column.is_none_or(|pattern| {
                relation.columns.iter().any(|name| may_match_stored(std::slice::from_ref(pattern), &[name]))
            })
        };
        !schemas.iter().any(|all| all.relations.iter().any(|it| all.matches(table, it) && has_column(it)))
    };
    let finding = |level, key, pattern: String| {
        let message =
            format!("`{pattern}` in {key} matches nothing in the database. Correct it, or take it out.");
        rules.finding("idle_rule", level, message)
    };
    let (tables, columns) = (&rules.access.tables, &rules.access.columns.deny);
    let denied = tables.deny.iter().map(|pattern| (Level::Problem, "tables.deny", pattern));
    let allowed = tables.allow.iter().flatten().map(|pattern| (Level::Advice, "tables.allow", pattern));
    let tables = denied.chain(allowed).filter(|(.., pattern)| is_idle(&pattern.parts, None));
    let columns = columns.iter().filter(|pattern| is_idle(&pattern.table, Some(&pattern.column)));
    tables
        .map(|(level, key, pattern)| finding(level, key, pattern.to_string()))
        .chain(columns.map(|pattern| finding(Level::Problem, "columns.deny", pattern.to_string())))
        .collect()
}

/// The whole value of `tables`, with more denied.
fn with_denied(rules: &TableRules, more: Vec<String>) -> InlineTable {
    let mut table = InlineTable::new();
    if let Some(allowed) = &rules.allow {
        table.insert("allow", Array::from_iter(allowed.iter().map(ToString::to_string)).into());
    }
    table.insert("deny", Array::from_iter(rules.deny.iter().map(ToString::to_string).chain(more)).into());
    if let Some(SchemaName(NamePattern { text, is_quoted })) = &rules.default_schema {
        table.insert("default_schema", if *is_quoted { quoted(text) } else { text.clone() }.into());
    }
    table
}
