//! Statements for database and API clients, which have commands of their own beside the server's language.

use std::sync::LazyLock;

use regex::RegexSet;

use super::kind::ValueRole;
use crate::config::SqlDialect;
use crate::effect::languages::error::{CheckResult, StatementError};
use crate::effect::languages::graphql::GraphQl;
use crate::effect::languages::interface::{Language, Options};
use crate::effect::languages::resources::Resources;
use crate::effect::languages::sql::Sql;

/// psql's and sqlite3's own commands that describe the schema, and psql's `:name`, in this order.
static PATTERNS: LazyLock<RegexSet> = LazyLock::new(|| {
    let patterns = [
        r"^\\(?:d[a-zA-Z]{0,6}|l|list|z|sf|sv|conninfo|x|timing)\+?(?: +[a-zA-Z0-9_.*?]+){0,2};? *$",
        r"^\.(?:tables|schema|fullschema|indexes|indices|databases|dbinfo)(?: +[a-zA-Z0-9_.%]+)? *$",
        r#"(?:^|[^:])(?:::)*:[^:0-9 ]"#,
    ];
    RegexSet::new(patterns).unwrap_or_default()
});

pub fn check_sql(role: ValueRole, text: &str, options: &Options, resources: &mut Resources) -> CheckResult {
    let (dialect, sql) = match role {
        ValueRole::Postgres if text.starts_with('\\') && PATTERNS.matches(text).matched(0) => return Ok(()),
        ValueRole::Sqlite | ValueRole::Duckdb
            if text.starts_with('.') && PATTERNS.matches(text).matched(1) =>
        {
            return Ok(());
        }
        ValueRole::Postgres => (SqlDialect::Postgres, text),
        ValueRole::Sqlite => (SqlDialect::Sqlite, text),
        ValueRole::Duckdb => (SqlDialect::Duckdb, text),
        ValueRole::Mysql => {
            (SqlDialect::Mysql, text.trim_end().trim_end_matches(';').trim_end_matches("\\G"))
        }
        _ => (SqlDialect::Clickhouse, text),
    };
    // mysql acts on `\!` anywhere outside what it takes for quotes. sqlite3 and duckdb act on a line's leading dot.
    let has_own_command = match dialect {
        SqlDialect::Mysql => sql.contains('\\'),
        SqlDialect::Sqlite | SqlDialect::Duckdb => sql.lines().any(|line| line.starts_with('.')),
        _ => sql.trim_start().starts_with('\\'),
    };
    if has_own_command {
        return Err(own_command());
    }
    Sql.check(sql, &Options { sql_dialect: Some(dialect), ..options.clone() }, resources)
}

/// In its input, psql acts on a backslash anywhere, and pastes a variable in for `:name`.
pub fn check_sql_input(
    role: ValueRole,
    text: &str,
    options: &Options,
    resources: &mut Resources,
) -> CheckResult {
    if role == ValueRole::Postgres && (text.contains('\\') || PATTERNS.matches(text).matched(2)) {
        return Err(own_command());
    }
    check_sql(role, text, options, resources)
}

fn own_command() -> StatementError {
    StatementError::may_write(
        "the statement may hold a command of the database client, which can run programs",
    )
}

/// A field of a GraphQL request: the document, or a variable. A value that starts with `@` may be read from a file.
pub fn check_graphql_field(field: &str, options: &Options, resources: &mut Resources) -> CheckResult {
    match field.split_once('=') {
        Some(("query", document)) => GraphQl.check(document, options, resources),
        Some((name, value)) if !name.starts_with("query") && !value.starts_with('@') => Ok(()),
        _ => Err(StatementError::may_write("a field of the GraphQL request is not written out on the line")),
    }
}
