//! Gives each use of a name to every table that it could belong to.
//!
//! Nothing is traced through a subquery's result: whatever the subquery passes on, it has had to use itself.

use std::collections::BTreeSet;

use super::names::Naming;
use crate::config::SqlDialect::Postgres;
use crate::effect::languages::reads::{Columns, Reads, SqlName, TableName, WholeRow};
use crate::effect::vocabulary::Words;

/// One step compares one name with one source. The limit grows with the length of the text.
const STEPS_PER_TOKEN: usize = 100;
const FREE_STEPS: usize = 2_000;

/// PostgreSQL reads `c.to_json` as `to_json(c)`. These are its functions that take any row.
static ROW_FUNCTIONS: Words = Words::new(
    "any_out any_value anycompatible_out anycompatiblenonarray_out anyelement_out anynonarray_out array_agg concat
     count hash_record hstore json_agg json_agg_strict json_build_array json_build_object jsonb_agg
     jsonb_agg_strict jsonb_build_array jsonb_build_object num_nonnulls num_nulls pg_collation_for
     pg_column_compression pg_column_size pg_column_toast_chunk_id pg_typeof quote_literal quote_nullable
     record_out record_send row_to_json st_asflatgeobuf st_asgeobuf st_asgeojson st_asmvt to_json to_jsonb",
);

pub type ScopeId = usize;

#[derive(Default)]
pub struct Scope {
    /// The scopes whose sources can be named from this one.
    pub outer: Vec<ScopeId>,
    pub sources: Vec<FromItem>,
    pub uses: BTreeSet<Use>,
}

/// One item of a FROM.
#[derive(Default)]
pub struct FromItem {
    /// `None` for a subquery, a common table or a function.
    pub table: Option<TableName>,
    /// In lower case.
    pub aliases: Vec<String>,
    /// An alias hides the table's own name.
    pub is_renamed: bool,
    pub whole_row: Option<WholeRow>,
}

#[derive(PartialEq, Eq, PartialOrd, Ord)]
pub enum Use {
    /// A dotted name in an expression.
    Name(Vec<SqlName>),
    /// `source.column`, if there is such a source.
    Member(SqlName, SqlName),
    /// `name.*`
    AllOf(Vec<SqlName>),
    /// Every column of this scope's own sources.
    Own(WholeRow),
    /// Every column of all the sources that can be named here.
    Visible(WholeRow),
}

/// Fails if that would take too many steps.
pub fn resolve(scopes: &[Scope], naming: Naming, tokens: usize) -> Option<Reads> {
    let (mut reads, mut steps_left) = (Reads::default(), FREE_STEPS + tokens * STEPS_PER_TOKEN);
    for (id, scope) in scopes.iter().enumerate() {
        for source in &scope.sources {
            source.add_to(&mut reads, Columns { whole_row: source.whole_row, ..Columns::default() });
        }
        if scope.uses.is_empty() {
            continue;
        }
        let reachable = reachable(scopes, id);
        let visible: Vec<_> =
            reachable.iter().filter_map(|id| scopes.get(*id)).flat_map(|scope| &scope.sources).collect();
        steps_left = steps_left.checked_sub(reachable.len())?;
        for used in &scope.uses {
            let (name, rest) = match used {
                Use::Name(name) => (name.as_slice(), None),
                Use::Member(owner, column) => {
                    steps_left = steps_left.checked_sub(visible.len())?;
                    for source in visible.iter().filter(|source| source.is_called(owner)) {
                        source
                            .add_to(&mut reads, Columns { named: [column.clone()].into(), whole_row: None });
                    }
                    continue;
                }
                Use::AllOf(name) => (name.as_slice(), Some(WholeRow::Star)),
                Use::Own(how) | Use::Visible(how) => (&[][..], Some(*how)),
            };
            steps_left = steps_left.checked_sub(visible.len() * (name.len() + 1))?;
            let is_resolved = visible.iter().any(|source| name.iter().any(|part| source.is_called(part)));
            // The scope's own sources come first.
            let candidates = if matches!(used, Use::Own(_)) { scope.sources.len() } else { visible.len() };
            for source in visible.iter().take(candidates).filter(|source| source.table.is_some()) {
                source.add_to(&mut reads, source.columns_in(name, rest, is_resolved, naming));
            }
        }
    }
    Some(reads)
}

/// The scope itself, and then those around it.
fn reachable(scopes: &[Scope], start: ScopeId) -> Vec<ScopeId> {
    let mut found = indexmap::IndexSet::from([start]);
    let mut next = 0;
    while let Some(scope) = found.get_index(next).and_then(|id| scopes.get(*id)) {
        found.extend(&scope.outer);
        next += 1;
    }
    found.into_iter().collect()
}

impl FromItem {
    /// An inner source does not hide an outer one of the same name, since most engines fall back to that.
    fn is_called(&self, name: &SqlName) -> bool {
        self.has_alias(name) || self.has_table_name(name)
    }

    fn has_alias(&self, name: &SqlName) -> bool {
        self.aliases.contains(&name.text.to_lowercase())
    }

    fn has_table_name(&self, name: &SqlName) -> bool {
        let own = self.table.as_ref().and_then(|table| table.parts.last());
        own.is_some_and(|own| own.text.to_lowercase() == name.text.to_lowercase())
    }

    /// What `name` may mean in this source. `rest` is given where a star follows the name.
    fn columns_in(
        &self,
        name: &[SqlName],
        rest: Option<WholeRow>,
        is_resolved: bool,
        naming: Naming,
    ) -> Columns {
        let mut columns = Columns::default();
        // The first part may always be a column with fields, and after an unknown qualifier so may any part.
        columns.named.extend(name.iter().take(if is_resolved { 1 } else { name.len() }).cloned());
        columns.whole_row = rest.filter(|_| !is_resolved);
        for (index, part) in name.iter().enumerate().filter(|(_, part)| self.is_called(part)) {
            let whole_row = match name.get(index + 1) {
                Some(column) => {
                    columns.named.insert(column.clone());
                    (naming.dialect == Postgres && ROW_FUNCTIONS.has_in_any_case(&column.text))
                        .then_some(WholeRow::Value)
                }
                None => rest.or((self.has_alias(part) || !self.is_renamed).then_some(WholeRow::Value)),
            };
            columns.whole_row = columns.whole_row.or(whole_row);
        }
        let stands_in = columns.named.iter().any(|column| naming.is_stand_in(&column.text));
        Columns { whole_row: columns.whole_row.or(stands_in.then_some(WholeRow::Position)), ..columns }
    }

    fn add_to(&self, reads: &mut Reads, columns: Columns) {
        let Some(table) = &self.table else { return };
        match reads.tables.get_mut(table) {
            Some(known) => known.extend(columns),
            None => reads.add(table.clone(), columns),
        }
    }
}
