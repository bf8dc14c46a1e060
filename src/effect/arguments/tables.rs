//! The tables and columns that a call names outside its statements, for a server that builds its own SQL.

use std::collections::BTreeSet;

use serde_json::Value;

use super::findings::{ArgumentText, Findings, shown};
use super::signature::Signature;
use crate::catalog::words;
use crate::config::SqlDialect::{Clickhouse, Mysql, Sqlite};
use crate::effect::languages::sql::{self, SqlPart};
use crate::effect::languages::{Columns, Options, Reads, SqlName, TableName, WholeRow};
use crate::effect::name::Name;
use crate::effect::vocabulary::{Words, keys};
use crate::wire::{fold_case, is_json};

// Each table is paired with each schema and each column, so all three are bounded.
const MAX_TABLES: usize = 50;
const MAX_SCHEMAS: usize = 4;
const MAX_COLUMNS: usize = 2_000;

static TABLE_ENDINGS: Words =
    Words::new("relation relname table tableid tablename tablenames tableref tables viewname");
static SCHEMAS: Words =
    Words::new("dataset datasetid datasetname namespace schema schemaname schemas tableschema");
static DATABASES: Words = Words::new("database databasename db dbname");
static COLUMN_LISTS: Words = Words::new("column columnname columnnames columns fields select");
/// In a tool's name, these say that it shows a table's definition, unless one of [`ROWS`] stands there too.
static DEFINITIONS: Words = Words::new(
    "columns constraints ddl definition describe details indexes indices info keys metadata schema structure",
);
static ROWS: Words = Words::new(
    "analyze data distinct export preview profile query records rows sample search select statistics stats values",
);

/// What a tool's name says about the tables that it is given.
#[derive(Clone, Copy)]
pub struct TableUse {
    only_describes: bool,
    /// `name` is a table's, as in `describe_table`.
    is_about_table: bool,
}

#[derive(Clone, Copy, PartialEq)]
enum KeyKind {
    Table,
    Schema,
    Database,
    ColumnList,
    Clause,
    Source,
    Other,
}

impl TableUse {
    pub fn new(name: &Name) -> Self {
        let words = name.words();
        Self {
            only_describes: DEFINITIONS.has_any(words) && !ROWS.has_any(words),
            is_about_table: words.iter().any(|word| matches!(&**word, "table" | "view")),
        }
    }

    /// Adds to what the call's statements read, once all its arguments have been scanned.
    pub fn find(self, arguments: &Value, signature: &Signature, options: &Options, findings: &mut Findings) {
        let (parts, reads) = (&findings.parts, &mut findings.resources.reads);
        let kinds: Vec<_> = parts.iter().map(|part| (self.kind(part), part)).collect();
        let of_kind = |wanted| kinds.iter().filter(move |(kind, _)| *kind == wanted).map(|(_, part)| *part);
        let is_declared =
            |part: &ArgumentText| part.top == part.key && signature.declared(&part.key).is_some();
        // To these engines, a database is what others call a schema.
        let has_no_schemas =
            options.sql_dialect.is_none_or(|dialect| matches!(dialect, Clickhouse | Mysql | Sqlite));
        let is_database = has_no_schemas && !of_kind(KeyKind::Schema).any(is_declared);
        let schemas: Vec<_> =
            of_kind(KeyKind::Schema).chain(of_kind(KeyKind::Database).filter(|_| is_database)).collect();
        let tables: Vec<_> = of_kind(KeyKind::Table).flat_map(|part| part.value.split(',')).collect();
        if tables.len() > MAX_TABLES {
            return reads
                .extend(Reads::unresolved(format!("it names more than {MAX_TABLES} tables"), "Name fewer."));
        }
        kinds.iter().for_each(|(kind, part)| reads.extend(pasted(*kind, part, !tables.is_empty(), options)));
        // A server need not apply a schema to the tables of a statement or a clause.
        qualify(reads, &schemas, false, options);
        if tables.is_empty() {
            return;
        }
        let in_clauses = reads.tables.remove(&TableName::default()).unwrap_or_default();
        let mut columns = in_clauses.clone();
        if !self.only_describes {
            columns.extend(mentioned(arguments, of_kind(KeyKind::ColumnList).any(is_declared), options));
        }
        if columns.named.len() > MAX_COLUMNS {
            columns = Columns::all(WholeRow::Argument);
        }
        let mut given = Reads::default();
        tables.iter().for_each(|name| given.extend(table(name, &columns, &in_clauses.named, options)));
        // It may ignore an argument that it does not declare.
        qualify(&mut given, &schemas, schemas.iter().any(|part| is_declared(part)), options);
        reads.extend(given);
    }

    fn kind(self, part: &ArgumentText) -> KeyKind {
        let (folded, role) = (fold_case(&part.key), part.role);
        let is_name = (folded == "name" && (self.is_about_table || keys::TABLES.has(&fold_case(&part.top))))
            || (role.sql_part.is_some() && folded == "objectname");
        let ends_in_table = TABLE_ENDINGS.ends(&folded)
            && (TABLE_ENDINGS.has(&folded) || words(&part.key).iter().any(|word| word.starts_with("table")));
        match role.sql_part {
            _ if role.statement.is_statement() || is_json_container(&part.value) => KeyKind::Other,
            Some(SqlPart::Clause | SqlPart::Condition) if folded.starts_with("from") => KeyKind::Source,
            Some(_) if COLUMN_LISTS.has(&folded) && !role.is_filter => KeyKind::ColumnList,
            Some(SqlPart::Clause | SqlPart::Condition) => KeyKind::Clause,
            // The members of a filter are fields of the data.
            _ if role.is_filter => KeyKind::Other,
            _ if role.is_table || ends_in_table || is_name => KeyKind::Table,
            _ if SCHEMAS.has(&folded) => KeyKind::Schema,
            _ if DATABASES.has(&folded) => KeyKind::Database,
            Some(_) if keys::CLAUSES.has(&folded) => KeyKind::Clause,
            _ => KeyKind::Other,
        }
    }
}

/// What a string reads if the server pastes it into its statement.
fn pasted(kind: KeyKind, part: &ArgumentText, has_table: bool, options: &Options) -> Reads {
    let is_filter =
        has_table && keys::CONDITIONS.has(&fold_case(&part.key)) && !is_json_container(&part.value);
    if matches!(kind, KeyKind::ColumnList | KeyKind::Clause | KeyKind::Source) || is_filter {
        sql::clause_reads(&part.value, kind == KeyKind::Source, options)
    } else if kind == KeyKind::Other && may_hold_query(part) {
        let reason = format!("`{}` may be pasted into a statement, and holds a query", part.key);
        Reads::unresolved(reason, "Give it a plain value.")
    } else {
        Reads::default()
    }
}

/// The scan has collected its strings separately.
fn is_json_container(value: &str) -> bool {
    value.trim_start().starts_with(['[', '{']) && is_json(value)
}

fn names_in(text: &str) -> impl Iterator<Item = &str> {
    text.split(|c: char| !c.is_alphanumeric() && c != '_').filter(|word| !word.is_empty())
}

/// As `x' UNION SELECT …` does, under a key that is for a value.
fn may_hold_query(ArgumentText { value, role, .. }: &ArgumentText) -> bool {
    let is = |word: &str, keyword: &str| word.eq_ignore_ascii_case(keyword);
    let has = |keyword| names_in(value).any(|word| is(word, keyword));
    let opens_query =
        value.split_whitespace().next().is_some_and(|first| is(first, "select") || is(first, "with"));
    let is_judged = role.statement.is_statement() || (role.statement.possible.has("sql") && opens_query);
    let has_query = (has("select") && has("from"))
        || ((has("select") || has("table")) && (has("union") || value.contains('(')));
    role.sql_part.is_some() && has_query && !is_judged && !is_json_container(value)
}

/// Any key or word of the call may name a column to filter or to sort by.
fn mentioned(arguments: &Value, has_column_list: bool, options: &Options) -> Columns {
    let (mut texts, mut values) = (BTreeSet::new(), vec![arguments]);
    while let Some(value) = values.pop() {
        match value {
            Value::String(text) => _ = texts.insert(text.as_str()),
            Value::Array(items) => values.extend(items),
            Value::Object(members) => {
                texts.extend(members.keys().map(String::as_str));
                values.extend(members.values());
            }
            _ => {}
        }
    }
    // An escape in JSON that is passed as a string could spell any name.
    if !has_column_list
        || texts.iter().any(|text| text.trim() == "*" || (is_json_container(text) && text.contains('\\')))
    {
        return Columns::all(WholeRow::Argument);
    }
    let words = texts.iter().flat_map(|text| names_in(text).chain([*text]));
    Columns { named: words.flat_map(|word| sql::names(word, options)).collect(), whole_row: None }
}

fn table(name: &str, columns: &Columns, in_clauses: &BTreeSet<SqlName>, options: &Options) -> Reads {
    let Some(readings) = sql::table_names(name.trim(), options) else {
        let reason = format!("{:?} is more than the name of a table", shown(name));
        return Reads::unresolved(reason, "Give the name alone, as table or schema.table.");
    };
    let mut reads = Reads::default();
    for table in BTreeSet::from_iter(readings) {
        let is_own_name =
            |name: &SqlName| table.parts.last().is_some_and(|own| own.text.eq_ignore_ascii_case(&name.text));
        let whole_row = columns.whole_row.or(in_clauses.iter().any(is_own_name).then_some(WholeRow::Value));
        reads.add(table, Columns { named: columns.named.clone(), whole_row });
    }
    reads
}

/// Puts each table that has no schema into each of those that the call gives, and leaves it too unless `is_certain`.
fn qualify(reads: &mut Reads, schemas: &[&ArgumentText], is_certain: bool, options: &Options) {
    let is_bare = |table: &TableName| table.parts.len() == 1;
    if schemas.is_empty() || !reads.tables.keys().any(is_bare) {
        return;
    }
    let names: Option<Vec<_>> =
        schemas.iter().map(|part| sql::table_names(part.value.trim(), options)).collect();
    let names: BTreeSet<_> = match names.filter(|names| names.len() <= MAX_SCHEMAS) {
        Some(names) => names.into_iter().flatten().map(|name| name.parts).collect(),
        None => {
            return reads.extend(Reads::unresolved(
                "its schemas are many, or are more than names",
                "Give one schema's name.",
            ));
        }
    };
    for (table, columns) in std::mem::take(&mut reads.tables) {
        for schema in names.iter().filter(|_| is_bare(&table)) {
            reads.add(TableName { parts: [&**schema, &table.parts].concat(), ..table }, columns.clone());
        }
        if !is_certain || !is_bare(&table) {
            reads.add(table, columns);
        }
    }
}
