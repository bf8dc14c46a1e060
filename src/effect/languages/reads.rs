//! The tables and columns that a call may read. They are computed only where there are rules on them.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt;

use crate::effect::vocabulary::Words;

static COPIES: Words = Words::new(include_str!("sql/lists/copies.txt"));

/// Without the schema, a column's table is often one of several. The column then counts for each of them.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Reads {
    pub tables: BTreeMap<TableName, Columns>,
    /// The first reason why it may read more than this.
    pub unresolved: Option<Unresolved>,
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Columns {
    pub named: BTreeSet<SqlName>,
    pub whole_row: Option<WholeRow>,
}

/// A way to use columns without naming them.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum WholeRow {
    Star,
    /// The table's name stands for a value: `to_json(c)`.
    Value,
    NaturalJoin,
    /// A list of aliases, `$1` or `rowid`.
    Position,
    Pivot,
    /// A tool is given the table, and no list of columns.
    Argument,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Unresolved {
    /// A sentence without its full stop.
    pub reason: String,
    pub next_step: &'static str,
}

/// The default is a table that the call does not name, since its tool chooses it.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct TableName {
    /// The table comes last. A schema whose text is empty may be any, as in `db..t`.
    pub parts: Vec<SqlName>,
    pub lookup: Lookup,
}

/// Where else the engine looks for a table.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Lookup {
    #[default]
    AsWritten,
    /// PostgreSQL searches `pg_catalog` before any other schema.
    CatalogFirst,
    /// In DuckDB's `a.t`, `a` may be a database.
    SchemaOrDatabase,
}

/// One part of a name, as the engine would store it.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct SqlName {
    pub text: String,
    pub case: Case,
    /// The engine may take it for another name: by a collation that ignores accents, or by a `*` in it.
    pub is_loose: bool,
}

/// What the engine makes of the case of a name without quotes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Case {
    Lower,
    Upper,
    Kept,
    Ignored,
}

impl Reads {
    pub fn unresolved(reason: impl Into<String>, next_step: &'static str) -> Self {
        Self { unresolved: Some(Unresolved { reason: reason.into(), next_step }), ..Self::default() }
    }

    pub fn add(&mut self, table: TableName, columns: Columns) {
        self.tables.entry(table).or_default().extend(columns);
    }

    /// For statements that a client runs in a schema of the caller's choosing.
    pub fn forget_default_schema(&mut self) {
        for (mut table, columns) in std::mem::take(&mut self.tables) {
            if let [only] = table.parts.as_slice() {
                table.parts.insert(0, SqlName { text: String::new(), ..*only });
            }
            self.add(table, columns);
        }
    }

    pub fn extend(&mut self, other: Self) {
        other.tables.into_iter().for_each(|(table, columns)| self.add(table, columns));
        self.unresolved = self.unresolved.take().or(other.unresolved);
    }
}

impl Columns {
    pub fn all(how: WholeRow) -> Self {
        Self { named: BTreeSet::new(), whole_row: Some(how) }
    }

    pub fn extend(&mut self, other: Self) {
        self.named.extend(other.named);
        self.whole_row = self.whole_row.or(other.whole_row);
    }
}

impl TableName {
    /// Whether the engine keeps values of other tables in it, as in `pg_stats`.
    pub fn holds_copies(&self) -> bool {
        let Some((table, before)) = self.parts.split_last() else { return false };
        let qualified = before.last().map(|schema| format!("{}.{}", schema.text, table.text));
        qualified.iter().chain([&table.text]).any(|name| COPIES.has_or_starts(name))
    }
}

impl fmt::Display for TableName {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let parts = self.parts.iter().map(|part| part.text.as_str()).skip_while(|text| text.is_empty());
        f.write_str(&parts.collect::<Vec<_>>().join("."))
    }
}

impl Case {
    /// A name without quotes, as the engine would store it.
    pub fn fold(self, name: &str) -> String {
        match self {
            Self::Lower => name.to_ascii_lowercase(),
            Self::Upper => name.to_ascii_uppercase(),
            Self::Kept | Self::Ignored => name.to_owned(),
        }
    }
}
