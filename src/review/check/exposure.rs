//! Finds the views, partitions and parents that show a denied table or column under another name.

use std::collections::hash_map::Entry;
use std::collections::{HashMap, HashSet};

use serde::Deserialize;

use super::names::shown;
use crate::config::access::{Access, NamePattern};
use crate::gate::may_match_stored;

type Oid = u32;

#[derive(Deserialize)]
pub struct Schema {
    #[serde(skip)]
    pub database: String,
    pub relations: Vec<Relation>,
    reads: Vec<ViewRead>,
}

/// A table, a view or a sequence.
#[derive(Deserialize)]
pub struct Relation {
    pub oid: Oid,
    pub schema: String,
    pub name: String,
    /// The search path finds it.
    pub is_visible: bool,
    /// The database role may read it.
    pub is_granted: bool,
    /// Empty unless a rule is about columns.
    pub columns: Vec<String>,
    /// The tables that it is a partition or a child of.
    parents: Vec<Oid>,
}

#[derive(Deserialize)]
struct ViewRead {
    view: Oid,
    source: Oid,
    /// The view uses a whole row, of which PostgreSQL notes no columns. It may be the source's.
    has_whole_row: bool,
    columns: Vec<String>,
}

/// The query for a [`Schema`]. Columns make up most of the answer, so they are left out unless needed.
pub fn query(with_columns: bool) -> String {
    include_str!("tables.sql").replace("WITH_COLUMNS", &with_columns.to_string())
}

impl Schema {
    pub fn matches(&self, pattern: &[NamePattern], relation: &Relation) -> bool {
        may_match_stored(pattern, &[&self.database, &relation.schema, &relation.name])
    }

    pub fn denies(&self, access: &Access, relation: &Relation) -> bool {
        access.tables.deny.iter().any(|pattern| self.matches(&pattern.parts, relation))
    }

    fn denies_column(&self, access: &Access, relation: &Relation, column: &str) -> bool {
        access.columns.deny.iter().any(|pattern| {
            may_match_stored(std::slice::from_ref(&pattern.column), &[column])
                && self.matches(&pattern.table, relation)
        })
    }

    /// For each relation that shows something denied, the name of one such table or column.
    pub fn exposures(&self, access: &Access) -> HashMap<Oid, String> {
        let by_oid: HashMap<_, _> = self.relations.iter().map(|it| (it.oid, it)).collect();
        // What is denied of a table is in its partitions and children too.
        let denied_column = |relation: &Relation, column: &str| {
            let owner =
                lineage(&by_oid, relation).into_iter().find(|it| self.denies_column(access, it, column))?;
            Some(shown(&[&owner.schema, &owner.name, column]))
        };
        // Under its own name, a column may be denied where it is shown too.
        let is_covered = |relation: &Relation, column: &String| {
            relation.columns.contains(column) && self.denies_column(access, relation, column)
        };
        let mut found = Vec::new();
        for relation in &self.relations {
            let (family, name) = (lineage(&by_oid, relation), |it: &Relation| shown(&[&it.schema, &it.name]));
            if self.denies(access, relation) {
                // A parent shows its children's rows.
                found.extend(family.iter().map(|it| (it.oid, name(relation))));
            }
            found.extend(family.iter().find(|it| self.denies(access, it)).map(|it| (relation.oid, name(it))));
            for column in &relation.columns {
                let Some(denied) = denied_column(relation, column) else { continue };
                let is_own = self.denies_column(access, relation, column);
                let showing = family.iter().take(if is_own { family.len() } else { 1 });
                let showing = showing.filter(|it| it.columns.contains(column) && !is_covered(it, column));
                found.extend(showing.map(|it| (it.oid, denied.clone())));
            }
        }
        let mut views_of: HashMap<Oid, Vec<Oid>> = HashMap::new();
        for read in &self.reads {
            let (Some(view), Some(source)) = (by_oid.get(&read.view), by_oid.get(&read.source)) else {
                continue;
            };
            views_of.entry(source.oid).or_default().push(view.oid);
            let mut used = if read.has_whole_row { &source.columns } else { &read.columns }.iter();
            let denied = used.find_map(|it| {
                denied_column(source, it).filter(|_| read.has_whole_row || !is_covered(view, it))
            });
            found.extend(denied.map(|denied| (view.oid, denied)));
        }
        let mut exposures = HashMap::new();
        while let Some((oid, denied)) = found.pop() {
            if let Entry::Vacant(entry) = exposures.entry(oid) {
                found.extend(views_of.get(&oid).into_iter().flatten().map(|view| (*view, denied.clone())));
                entry.insert(denied);
            }
        }
        exposures
    }
}

/// The relation, and then each table that it inherits from.
fn lineage<'a>(by_oid: &HashMap<Oid, &'a Relation>, relation: &'a Relation) -> Vec<&'a Relation> {
    let (mut all, mut seen, mut pending) = (Vec::new(), HashSet::new(), vec![relation]);
    while let Some(next) = pending.pop() {
        all.push(next);
        pending
            .extend(next.parents.iter().filter(|oid| seen.insert(**oid)).filter_map(|oid| by_oid.get(oid)));
    }
    all
}
