//! The tables that a statement names.

use std::collections::HashMap;

use sqlparser::ast::{Ident, ObjectName, Query, SetExpr};
use sqlparser::tokenizer::Token;

use super::engines::Engines;
use super::tokens::{Tokens, cursors, fits, skip};
use crate::config::SqlDialect::{Postgres, Snowflake};

/// Collects the tables of a query's tree. The name of a common table is none where it is in scope.
#[derive(Default)]
pub struct TreeTables {
    pub tables: Vec<String>,
    /// How many of the open queries define each name.
    in_scope: HashMap<String, usize>,
    /// The names that come into scope once the query at this address has been visited.
    pending: HashMap<*const Query, String>,
}

impl TreeTables {
    pub fn enter(&mut self, query: &Query) {
        let Some(with) = &query.with else { return };
        for table in &with.cte_tables {
            if with.recursive {
                *self.in_scope.entry(key(&table.alias.name)).or_default() += 1;
            } else {
                self.pending.insert(&raw const *table.query, key(&table.alias.name));
            }
        }
    }

    pub fn leave(&mut self, query: &Query, engines: Engines) {
        for name in table_queries(query) {
            self.add_parts(name, engines);
        }
        for table in query.with.iter().flat_map(|with| &with.cte_tables) {
            self.in_scope.entry(key(&table.alias.name)).and_modify(|count| *count = count.saturating_sub(1));
        }
        if let Some(name) = self.pending.remove(&std::ptr::from_ref(query)) {
            *self.in_scope.entry(name).or_default() += 1;
        }
    }

    pub fn add(&mut self, name: &ObjectName, engines: Engines) {
        self.add_parts(name.0.iter().filter_map(|part| part.as_ident()).collect(), engines);
    }

    fn add_parts(&mut self, parts: Vec<&Ident>, engines: Engines) {
        if !matches!(parts.as_slice(), [only] if self.in_scope.get(&key(only)).is_some_and(|count| *count > 0))
        {
            let folded = parts.iter().map(|part| fold(&part.value, part.quote_style.is_some(), engines));
            self.tables.push(folded.collect::<Vec<_>>().join("."));
        }
    }
}

/// The name in each `TABLE t` of the query's own body. sqlparser's visitor has no hook for these.
pub fn table_queries(query: &Query) -> Vec<Vec<&Ident>> {
    let (mut names, mut bodies) = (Vec::new(), vec![&*query.body]);
    while let Some(body) = bodies.pop() {
        match body {
            SetExpr::SetOperation { left, right, .. } => bodies.extend([&**left, &**right]),
            SetExpr::Table(table) => names.push(table.schema_name.iter().chain(&table.table_name).collect()),
            _ => {}
        }
    }
    names
}

fn key(name: &Ident) -> String {
    if name.quote_style.is_some() { name.value.clone() } else { name.value.to_lowercase() }
}

/// A name as the engine stores it, where that is known.
fn fold(name: &str, is_quoted: bool, engines: Engines) -> String {
    match engines.0 {
        Some(Postgres) if !is_quoted => name.to_ascii_lowercase(),
        Some(Snowflake) if !is_quoted => name.to_ascii_uppercase(),
        _ => name.to_owned(),
    }
}

/// The tables of a statement that has no tree, such as a write or a SHOW, by the keywords before them.
pub fn by_keywords(tokens: &Tokens, engines: Engines) -> Vec<String> {
    let shows_no_table = skip(tokens, "SHOW").is_some()
        && skip(tokens, "SHOW EXTENDED? FULL? COLUMNS|FIELDS|INDEX|INDEXES|KEYS|CREATE").is_none();
    let starts = cursors(tokens).filter(|_| !shows_no_table).filter_map(|cursor| {
        let opens_statement = cursor.before.last().is_none_or(|last| last.token == Token::SemiColon);
        if fits(cursor.token, "PRAGMA") {
            skip(cursor.after, "table_info|table_xinfo|index_list|foreign_key_list (")
        } else if opens_statement && fits(cursor.token, "TRUNCATE|DESCRIBE|DESC|SUMMARIZE|COPY") {
            Some(cursor.after).filter(|rest| skip(rest, "TABLE").is_none())
        } else if fits(cursor.token, "FROM|JOIN|INTO|UPDATE|TABLE|VIEW")
            && !cursor.follows("FOR|DISTINCT|DO|KEY")
        {
            skip(cursor.after, "IF? NOT? EXISTS? ONLY?")
        } else {
            None
        }
    });
    starts.filter_map(|rest| dotted_name(rest, engines)).collect()
}

fn dotted_name(mut rest: &Tokens, engines: Engines) -> Option<String> {
    let mut parts = Vec::new();
    loop {
        let (first, after) =
            rest.split_first().filter(|(first, _)| !fits(first, "SELECT|SET|TABLE|OUTFILE|STDIN"))?;
        let Token::Word(word) = &first.token else { return None };
        parts.push(fold(&word.value, word.quote_style.is_some(), engines));
        match skip(after, ".") {
            Some(next) => rest = next,
            None => return Some(parts.join(".")),
        }
    }
}
