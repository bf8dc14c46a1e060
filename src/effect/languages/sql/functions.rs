//! The functions that a read may call: each dialect's pure built-ins, and the operator's own.

use std::cell::{Cell, RefCell};
use std::collections::HashSet;

use indexmap::IndexSet;

use super::engines::Engines;
use super::error::{CheckResult, Missing, StatementError, excerpt};
use super::quoted_queries::Queries;
use crate::config::SqlDialect::{self, *};
use crate::effect::vocabulary::Words;

static COMMON: Words = Words::new(include_str!("lists/functions/common.txt"));
static POSTGRES: Words = Words::new(concat!(
    include_str!("lists/functions/postgres.txt"),
    include_str!("lists/functions/postgres_support.txt"),
    include_str!("lists/functions/postgis.txt"),
    include_str!("lists/functions/timescaledb.txt"),
    include_str!("lists/functions/pgvector.txt"),
));
static MYSQL: Words = Words::new(include_str!("lists/functions/mysql.txt"));
static SQLITE: Words = Words::new(include_str!("lists/functions/sqlite.txt"));
static DUCKDB: Words = Words::new(include_str!("lists/functions/duckdb.txt"));
static MSSQL: Words = Words::new(include_str!("lists/functions/mssql.txt"));
static SNOWFLAKE: Words = Words::new(include_str!("lists/functions/snowflake.txt"));
static BIGQUERY: Words = Words::new(include_str!("lists/functions/bigquery.txt"));
static CLICKHOUSE: Words = Words::new(include_str!("lists/functions/clickhouse.txt"));

static WRITERS: Words = Words::new(include_str!("lists/writers.txt"));
/// These run a statement or a program that they are given as text, so listing one would let any write through.
static EVALUATORS: Words = Words::new(
    "connectby crosstab crosstab2 crosstab3 crosstab4 cursor_to_xml dblink dblink_ eval executable external_query
     jdbc json_execute_serialized_sql mysql_execute mysql_query odbc opendatasource openquery openrowset
     postgres_execute postgres_query query query_to_xml query_to_xml_ query_to_xmlschema st_findextent
     st_mapalgebra st_mapalgebraexpr st_mapalgebrafct st_mapalgebrafctngb to_query ts_rewrite ts_stat xpath_table",
);
/// The most unknown functions that a refusal names.
const MAX_UNKNOWN: usize = 20;

/// SQL Server calls these on a column, as in `doc.value(…)`.
static XML_METHODS: Words = Words::new("exist nodes query value");

/// ClickHouse derives functions by suffix, as in `sumIf` and `toDateOrNull`.
const COMBINATORS: &[&str] = &[
    "if",
    "array",
    "map",
    "simplestate",
    "state",
    "merge",
    "foreach",
    "distinct",
    "ordefault",
    "ornull",
    "orzero",
    "resample",
    "argmin",
    "argmax",
    "utf8",
    "caseinsensitive",
];

/// Judges the calls in one statement.
pub struct Functions<'a> {
    pub engines: Engines,
    /// In lower case, as `name`, `schema.name` or `schema.*`.
    configured: &'a HashSet<String>,
    /// The functions met so far that are on no list.
    unknown: RefCell<IndexSet<String>>,
    has_unknown_field: Cell<bool>,
    /// The texts that the calls met so far would run as queries.
    pub quoted_queries: RefCell<IndexSet<String>>,
}

/// One part of a dotted name.
#[derive(Clone, Copy)]
pub struct NamePart<'a> {
    pub text: &'a str,
    pub is_quoted: bool,
}

impl<'a> Functions<'a> {
    pub fn new(engines: Engines, configured: &'a HashSet<String>) -> Self {
        Self {
            engines,
            configured,
            unknown: RefCell::default(),
            has_unknown_field: Cell::new(false),
            quoted_queries: RefCell::default(),
        }
    }

    /// Fails on a function that is known to be unsafe. An unknown one is noted for [`Self::finish`], so that
    /// the rest of the statement is checked too.
    pub fn note_call(&self, path: &[NamePart]) -> CheckResult {
        if self.allows(path) {
            return Ok(());
        }
        let name = dotted(path);
        // An entry has no quotes, so the one for `"pg_catalog.setval"` would allow `pg_catalog.setval` too.
        let last = name.rsplit('.').next().unwrap_or_default();
        if is_writer(last) || is_writer(&name) {
            return Err(StatementError::writes(format!("the function {} writes", excerpt(&name))));
        }
        if EVALUATORS.has_or_starts(last) {
            return Err(StatementError::may_write(format!(
                "the function {} runs text that cannot be checked",
                excerpt(&name)
            )));
        }
        // This comes last, so that a `schema.*` entry allows none of the functions refused above.
        if !matches!(path, [schema @ .., _] if self.is_configured_schema(&dotted(schema))) {
            self.unknown.borrow_mut().insert(name);
        }
        Ok(())
    }

    /// Which arguments are queries, if this is a built-in that is judged by them.
    pub fn queries_of(&self, path: &[NamePart]) -> Option<Queries> {
        let name = match path {
            [name] => name,
            [schema, name] if !schema.is_quoted && schema.text.eq_ignore_ascii_case("pg_catalog") => name,
            _ => return None,
        };
        Queries::of(name.text, self.engines).filter(|_| !name.is_quoted && !self.allows(path))
    }

    /// As [`Self::note_call`], for a name that is a call unless it is a field.
    pub fn note_field(&self, text: &str) -> CheckResult {
        self.has_unknown_field.update(|earlier| earlier || !self.allows_name(text));
        self.note_call(&[NamePart { text, is_quoted: false }])
    }

    pub fn are_known(&self) -> bool {
        self.unknown.borrow().is_empty()
    }

    /// Fails if any function was unknown.
    pub fn finish(&self) -> CheckResult {
        let unknown = self.unknown.take();
        let named: Vec<_> = unknown.iter().take(MAX_UNKNOWN).map(excerpt).collect();
        let mut reason = match named.as_slice() {
            [] => return Ok(()),
            [only] => format!("the function {only} is not known to be read-only"),
            several => format!("the functions {} are not known to be read-only", several.join(", ")),
        };
        if self.has_unknown_field.get() {
            reason.push_str(" (PostgreSQL reads .name as a call unless there is such a field)");
        }
        let is_complete = unknown.iter().eq(&named);
        Err(StatementError {
            missing: is_complete.then_some(Missing::Functions(named)),
            ..StatementError::may_write(reason)
        })
    }

    fn allows(&self, path: &[NamePart]) -> bool {
        // Quotes make a user's function of `"SUM"` in PostgreSQL, and of `` `sum` `` in MySQL.
        let is_built_in = path.iter().all(|part| !part.is_quoted) && self.is_built_in(path);
        is_built_in || self.is_in_sys_schema(path) || self.is_configured(&dotted(path))
    }

    /// These are stored functions, so quotes make no difference.
    fn is_in_sys_schema(&self, path: &[NamePart]) -> bool {
        self.engines.may_be(Mysql) && path.len() == 2 && MYSQL.has_in_any_case(&dotted(path))
    }

    pub fn allows_name(&self, text: &str) -> bool {
        self.allows(&[NamePart { text, is_quoted: false }])
    }

    pub fn is_configured(&self, name: &str) -> bool {
        self.configured.contains(&name.to_ascii_lowercase())
    }

    pub fn is_configured_schema(&self, schema: &str) -> bool {
        !self.configured.is_empty() && self.is_configured(&format!("{schema}.*"))
    }

    fn is_built_in(&self, path: &[NamePart]) -> bool {
        let is = |part: &NamePart, schema| part.text.eq_ignore_ascii_case(schema);
        self.engines.each().any(|dialect| match (dialect, path) {
            // A stage, with the options for reading its files.
            (Snowflake, [name]) if name.text.starts_with('@') => true,
            (_, [name]) => has(dialect, name.text),
            (Postgres | Duckdb, [schema, name]) if is(schema, "pg_catalog") => has(dialect, name.text),
            (Mssql, [.., method]) if self.engines.is(Mssql) && XML_METHODS.has_in_any_case(method.text) => {
                true
            }
            (Bigquery, [prefix, rest @ ..]) if is(prefix, "safe") => has(dialect, &dotted(rest)),
            (Snowflake, [_, rest @ ..])
                if rest.first().is_some_and(|part| is(part, "information_schema")) =>
            {
                has(dialect, &dotted(rest))
            }
            _ => list(dialect).has_in_any_case(&dotted(path)),
        })
    }
}

pub fn is_writer(name: &str) -> bool {
    WRITERS.has_or_starts(name)
}

fn dotted(path: &[NamePart]) -> String {
    path.iter().map(|part| part.text).collect::<Vec<_>>().join(".")
}

/// Whether `name` is one of the dialect's own pure functions.
pub fn has(dialect: SqlDialect, name: &str) -> bool {
    let is_pure = |name: &str| COMMON.has_in_any_case(name) || list(dialect).has_in_any_case(name);
    match dialect {
        Clickhouse => std::iter::successors(Some(name), |name| without_combinator(name)).take(4).any(is_pure),
        _ => is_pure(name),
    }
}

fn without_combinator(name: &str) -> Option<&str> {
    COMBINATORS.iter().find_map(|combinator| {
        let (stem, suffix) = name.split_at_checked(name.len().checked_sub(combinator.len())?)?;
        (suffix.eq_ignore_ascii_case(combinator) && suffix.starts_with(char::is_uppercase)).then_some(stem)
    })
}

fn list(dialect: SqlDialect) -> &'static Words {
    match dialect {
        Postgres => &POSTGRES,
        Mysql => &MYSQL,
        Sqlite => &SQLITE,
        Duckdb => &DUCKDB,
        Mssql => &MSSQL,
        Snowflake => &SNOWFLAKE,
        Bigquery => &BIGQUERY,
        Clickhouse => &CLICKHOUSE,
    }
}
