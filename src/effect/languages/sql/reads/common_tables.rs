//! Which common tables are in scope. A name is taken for one only where the engine is sure to do so.

use std::collections::HashMap;

use sqlparser::ast::{Query, Select, SetExpr, SetOperator, SetQuantifier};

use super::names::Naming;
use crate::config::SqlDialect::{Clickhouse, Mssql, Postgres, Sqlite};

/// A place in the tree, by its address.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum NodeAddress {
    Query(*const Query),
    Select(*const Select),
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum VisitEvent {
    Before(NodeAddress),
    After(NodeAddress),
}

#[derive(Default)]
pub struct CommonTables {
    /// For each name, the queries that define it, innermost last.
    in_scope: HashMap<String, Vec<NodeAddress>>,
    /// The names that come into scope later.
    pending: HashMap<VisitEvent, Vec<(String, NodeAddress)>>,
}

impl CommonTables {
    /// The query of the common table with this key.
    pub fn find(&self, key: &str) -> Option<NodeAddress> {
        self.in_scope.get(key)?.last().copied()
    }

    pub fn enter_query(&mut self, query: &Query, naming: Naming) {
        self.enter(NodeAddress::Query(query));
        let Some(with) = &query.with else { return };
        for table in &with.cte_tables {
            let body = NodeAddress::Query(&raw const *table.query);
            let event = match naming.dialect {
                Postgres if with.recursive => VisitEvent::Before(NodeAddress::Query(query)),
                Sqlite | Mssql => VisitEvent::Before(body),
                Postgres => VisitEvent::After(body),
                // In the first term of a recursive query, the name is still that of a real table.
                _ => recursive_term(&table.query, naming)
                    .filter(|_| with.recursive)
                    .map_or(VisitEvent::After(body), VisitEvent::Before),
            };
            self.pending.entry(event).or_default().push((naming.key(&table.alias.name), body));
        }
        self.enter(NodeAddress::Query(query));
    }

    pub fn enter(&mut self, node: NodeAddress) {
        self.reach(VisitEvent::Before(node));
    }

    pub fn leave_query(&mut self, query: &Query, naming: Naming) {
        for table in query.with.iter().flat_map(|with| &with.cte_tables) {
            self.in_scope.get_mut(&naming.key(&table.alias.name)).and_then(Vec::pop);
        }
        self.reach(VisitEvent::After(NodeAddress::Query(query)));
    }

    fn reach(&mut self, event: VisitEvent) {
        for (key, body) in self.pending.remove(&event).unwrap_or_default() {
            self.in_scope.entry(key).or_default().push(body);
        }
    }
}

fn recursive_term(query: &Query, naming: Naming) -> Option<NodeAddress> {
    let SetExpr::SetOperation { op: SetOperator::Union, set_quantifier, right, .. } = &*query.body else {
        return None;
    };
    let recurses = match set_quantifier {
        SetQuantifier::All => true,
        SetQuantifier::None | SetQuantifier::Distinct => naming.dialect != Clickhouse,
        _ => false,
    };
    match &**right {
        SetExpr::Select(select) if recurses => Some(NodeAddress::Select(&raw const **select)),
        SetExpr::Query(query) if recurses => Some(NodeAddress::Query(&raw const **query)),
        _ => None,
    }
}
