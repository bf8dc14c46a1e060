//! Checks a call's tables and columns against the rules. A refusal quotes only the call and the rule.

use super::denial::{denied, listed};
use super::sql_names::{FullNames, may_match};
use crate::config::access::{Access, ColumnPattern, SchemaName, TableRules};
use crate::effect::{Columns, Reads, TableName, WholeRow};
use crate::gate::refusal::Refusal;
use crate::wire::clip;

/// `inherited` is the target's `default_schema`, which holds for a role's rules too.
pub fn check(access: &Access, inherited: Option<&SchemaName>, reads: &Reads) -> Result<(), Refusal> {
    if !access.limits_tables() {
        return Ok(());
    }
    let key = if access.tables.is_empty() { "columns" } else { "tables" };
    let default_schema = inherited.or(access.tables.default_schema.as_ref());
    for (table, columns) in &reads.tables {
        if table.holds_copies() {
            let reason = format!(
                "the operator limits which {key} are read, and {} holds values of other tables",
                shown(table)
            );
            return Err(denied(key.to_owned(), reason, "Query the tables themselves."));
        }
        let readings = FullNames::of(table, default_schema);
        if !table.parts.is_empty() {
            check_table(&access.tables, table, &readings, default_schema)?;
        }
        let mut patterns = access.columns.deny.iter().filter(|pattern| readings.may_match(&pattern.table));
        patterns.try_for_each(|pattern| check_columns(pattern, table, columns))?;
    }
    reads.unresolved.as_ref().map_or(Ok(()), |unresolved| {
        let reason = format!(
            "the operator limits which {key} are read, and this call may read any: {}",
            unresolved.reason
        );
        Err(denied(key.to_owned(), reason, unresolved.next_step))
    })
}

fn check_table(
    rules: &TableRules,
    table: &TableName,
    readings: &FullNames,
    default_schema: Option<&SchemaName>,
) -> Result<(), Refusal> {
    if let Some(pattern) = rules.deny.iter().find(|pattern| readings.may_match(&pattern.parts)) {
        let (verb, next_step) = match readings.lacks_schema() && pattern.parts.len() > 1 {
            true => ("may deny", "If the table is in another schema, write that before its name."),
            false => ("denies", "Do without that table."),
        };
        let reason = format!("the operator's rule `{pattern}` {verb} {}", shown(table));
        return Err(denied(format!("tables.deny:{pattern}"), reason, next_step));
    }
    match &rules.allow {
        Some(allowed)
            if !allowed.iter().any(|pattern| readings.must_match(&pattern.parts, default_schema)) =>
        {
            let reason = format!("{} is not among those that the operator allows", shown(table));
            let next_step = format!("Use one of these, with as many parts to its name: {}.", listed(allowed));
            Err(denied("tables.allow".to_owned(), reason, &next_step))
        }
        _ => Ok(()),
    }
}

fn check_columns(pattern: &ColumnPattern, table: &TableName, columns: &Columns) -> Result<(), Refusal> {
    const NAME_THEM: &str = "Name the columns that you need, and leave that one out.";
    let named = columns.named.iter().find(|column| may_match(&pattern.column, column));
    // In a clause for a tool's own table, that table's name would stand for its row.
    let is_row = |name| pattern.table.last().is_some_and(|own| own.text != "*" && may_match(own, name));
    let names_row = table.parts.is_empty() && columns.named.iter().any(is_row);
    let (what, next_step) = match (named, columns.whole_row.or(names_row.then_some(WholeRow::Value))) {
        (None, None) => return Ok(()),
        (Some(column), _) => (
            format!("`{}`", clip(&column.text, 100)),
            "Leave it out, of filters and orderings too. If you mean another table's column, write that table's alias before it.",
        ),
        (None, Some(WholeRow::Star)) => ("`*`".to_owned(), NAME_THEM),
        (None, Some(WholeRow::Value)) => {
            ("the whole row, which the table's name or alias stands for,".to_owned(), NAME_THEM)
        }
        (None, Some(WholeRow::NaturalJoin)) => ("a natural join".to_owned(), "Join with ON or USING."),
        (None, Some(WholeRow::Position)) => (
            "a column that is picked by its position or another name".to_owned(),
            "Call each column by its own name.",
        ),
        (None, Some(WholeRow::Pivot)) => {
            ("a pivot".to_owned(), "Apply it to a subquery that names its columns.")
        }
        (None, Some(WholeRow::Argument)) => (
            "a call that lists no columns".to_owned(),
            "List the columns that you need, with a tool that takes such a list or a statement.",
        ),
    };
    let reason = format!(
        "the operator's rule `{pattern}` denies a column, and {what} may read it from {}",
        shown(table)
    );
    Err(denied(format!("columns.deny:{pattern}"), reason, next_step))
}

fn shown(table: &TableName) -> String {
    match table.parts.is_empty() {
        true => "the tool's table".to_owned(),
        false => format!("the table {:?}", clip(&table.to_string(), 200)),
    }
}
