//! What a walk over a query has found so far.

use std::collections::{HashMap, HashSet};
use std::ops::ControlFlow;

use sqlparser::ast::{Ident, ObjectName, TableAlias};
use sqlparser::tokenizer::Location;

use super::common_tables::{CommonTables, NodeAddress};
use super::names::Naming;
use super::scopes::{FromItem, Scope, ScopeId, Use};
use crate::config::SqlDialect::{Bigquery, Mysql, Postgres};
use crate::effect::languages::error::excerpt;
use crate::effect::languages::reads::{Reads, SqlName, WholeRow};
use crate::effect::vocabulary::Words;

/// Ends a walk with the reason why it cannot go on.
pub type Flow<T = ()> = ControlFlow<Reads, T>;

pub const REPHRASE: &str = "Write it in plainer syntax.";
const MAX_SOURCES: usize = 2_000;

/// Where the parser has taken one of these for a table's name, it has misread what the engine would run.
static NO_TABLES: Words = Words::new(
    "desc describe explain from lateral only pivot select show stream summarize table unpivot values",
);
/// Where the parser has taken one of these for an alias, the engine may see a kind of join.
static JOIN_WORDS: Words =
    Words::new("all anti any array asof final global natural paste positional semi straight_join");

pub struct Collector {
    pub naming: Naming,
    pub scopes: Vec<Scope>,
    pub current: ScopeId,
    pub common_tables: CommonTables,
    /// Made when a query is entered, or when it is first named as a common table.
    query_scopes: HashMap<NodeAddress, ScopeId>,
    /// The names that are known to be no columns, or have been noted as a part of a dotted name.
    explained: HashSet<*const Ident>,
    /// Where the tree has a name.
    pub named_at: HashSet<Location>,
    sources: usize,
}

impl Collector {
    pub fn new(naming: Naming) -> Self {
        Self {
            naming,
            scopes: vec![Scope::default()],
            current: 0,
            common_tables: CommonTables::default(),
            query_scopes: HashMap::new(),
            explained: HashSet::new(),
            named_at: HashSet::new(),
            sources: 0,
        }
    }

    pub fn new_scope(&mut self, outer: Vec<ScopeId>) -> ScopeId {
        self.scopes.push(Scope { outer, ..Scope::default() });
        self.scopes.len() - 1
    }

    /// Lets a query name the sources of `outer`, and gives its scope.
    pub fn nest(&mut self, query: NodeAddress, outer: ScopeId) -> ScopeId {
        let id = self.query_scopes.get(&query).copied().unwrap_or_else(|| self.new_scope(Vec::new()));
        self.query_scopes.insert(query, id);
        if let Some(scope) = self.scopes.get_mut(id) {
            scope.outer.push(outer);
        }
        id
    }

    pub fn scope(&mut self) -> Option<&mut Scope> {
        self.scopes.get_mut(self.current)
    }

    pub fn note(&mut self, used: Use) {
        if let Some(scope) = self.scope() {
            scope.uses.insert(used);
        }
    }

    pub fn is_explained(&self, ident: &Ident) -> bool {
        self.explained.contains(&std::ptr::from_ref(ident))
    }

    pub fn explain<'a>(&mut self, idents: impl IntoIterator<Item = &'a Ident>) {
        self.explained.extend(idents.into_iter().map(std::ptr::from_ref));
    }

    /// The parts of a dotted name, which are then explained.
    pub fn take(&mut self, idents: &[&Ident]) -> Vec<SqlName> {
        self.explain(idents.iter().copied());
        idents.iter().flat_map(|ident| self.naming.parts(ident)).collect()
    }

    pub fn note_name(&mut self, idents: &[&Ident]) {
        let name = self.take(idents);
        self.note(Use::Name(name));
    }

    pub fn note_all_of(&mut self, name: &ObjectName) -> Flow {
        let name = self.take(&idents(name)?);
        self.note(Use::AllOf(name));
        Flow::Continue(())
    }

    /// Adds a table, or a common table of that name.
    pub fn add_table(&mut self, idents: &[&Ident], whole_row: Option<WholeRow>) -> Flow {
        if let [first, ..] = idents
            && first.quote_style.is_none()
            && NO_TABLES.has_in_any_case(&first.value)
        {
            return misread(first);
        }
        let parts = self.take(idents);
        if let [only] = idents
            && let Some(query) = self.common_tables.find(&self.naming.key(only))
        {
            // Most engines read a common table where it is named, so it can see the columns there.
            if self.naming.dialect != Postgres {
                self.nest(query, self.current);
            }
            let aliases = parts.iter().map(|part| part.text.to_lowercase()).collect();
            return self.add_source(FromItem { aliases, ..FromItem::default() });
        }
        match (self.naming.dialect, idents, parts.as_slice()) {
            // `FROM t, t.list` unnests a column.
            (Bigquery, _, [owner, column, ..]) => self.note(Use::Member(owner.clone(), column.clone())),
            (Mysql, [only], _) if only.quote_style.is_none() && only.value.eq_ignore_ascii_case("dual") => {
                return Flow::Continue(());
            }
            _ => {}
        }
        let table = self.naming.table(parts);
        if self.naming.is_file(&table) {
            return unresolved(format!("{} may be a file", excerpt(&table)), "Read from a table.");
        }
        self.add_source(FromItem { table: Some(table), whole_row, ..FromItem::default() })
    }

    pub fn add_source(&mut self, source: FromItem) -> Flow {
        self.sources += 1;
        if self.sources > MAX_SOURCES {
            return Flow::Break(too_large());
        }
        if let Some(scope) = self.scope() {
            scope.sources.push(source);
        }
        Flow::Continue(())
    }

    /// Applies what follows an item of FROM to its sources, which are those from `start` on.
    pub fn rename(&mut self, start: usize, alias: Option<&TableAlias>, whole_row: Option<WholeRow>) {
        let names: Vec<_> = alias.iter().flat_map(|alias| self.naming.parts(&alias.name)).collect();
        let whole_row =
            whole_row.or(alias.filter(|alias| !alias.columns.is_empty()).map(|_| WholeRow::Position));
        for source in self.scope().into_iter().flat_map(|scope| scope.sources.iter_mut().skip(start)) {
            source.aliases.extend(names.iter().map(|name| name.text.to_lowercase()));
            source.is_renamed |= names.iter().any(|name| !JOIN_WORDS.has_in_any_case(&name.text));
            source.whole_row = source.whole_row.or(whole_row);
        }
    }

    pub fn explain_alias(&mut self, alias: &TableAlias) {
        self.explain(alias.columns.iter().map(|column| &column.name).chain([&alias.name]));
    }
}

/// Fails on a part that is computed, as in Snowflake's `IDENTIFIER('t')`.
pub fn idents(name: &ObjectName) -> Flow<Vec<&Ident>> {
    match name.0.iter().map(|part| part.as_ident()).collect() {
        Some(idents) => Flow::Continue(idents),
        None => unresolved("a name in it is computed", "Write the name out."),
    }
}

pub fn unresolved<T>(reason: impl Into<String>, next_step: &'static str) -> Flow<T> {
    Flow::Break(Reads::unresolved(reason, next_step))
}

pub fn misread(word: &Ident) -> Flow {
    unresolved(format!("readgate cannot follow {} here", excerpt(&word.value)), REPHRASE)
}

pub fn too_large() -> Reads {
    Reads::unresolved(
        "it has too many tables and names to match with each other",
        "Send a smaller statement.",
    )
}
