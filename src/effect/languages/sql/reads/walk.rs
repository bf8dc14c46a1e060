//! Walks a query for its sources and the names that it uses.
//!
//! Every name in the tree counts as a column unless it is shown to be something else, so a clause that is not
//! known here hides nothing.

use std::collections::HashSet;

use sqlparser::ast::{
    Expr, Ident, JoinOperator, OrderByKind, Query, Select, SelectFlavor, SelectItem,
    SelectItemQualifiedWildcardKind, SetExpr, TableFactor, TableWithJoins, Visitor,
};
use sqlparser::tokenizer::Location;

use super::collector::{Collector, Flow, REPHRASE, idents, misread, unresolved};
use super::common_tables::NodeAddress;
use super::expressions;
use super::scopes::{FromItem, ScopeId, Use};
use crate::config::SqlDialect::{Mysql, Postgres, Sqlite};
use crate::effect::languages::reads::{Reads, WholeRow};
use crate::effect::languages::sql::tables::table_queries;
use crate::effect::languages::sql::tree::alias_of;
use crate::effect::vocabulary::Words;

/// Where the parser has taken one of these for a column, it has misread what the engine would run.
static NO_COLUMNS: Words = Words::new("from join select table union");

pub struct Walk<'a> {
    pub found: Collector,
    /// Where a token follows AS.
    after_as: &'a HashSet<Location>,
    queries: Vec<OpenQuery>,
    /// For each open item of a FROM, where its sources start.
    factors: Vec<usize>,
    /// The subqueries in FROM that cannot name the sources beside them.
    detached: HashSet<*const Query>,
    /// The operands of ClickHouse's ARRAY JOIN, which the parser takes for tables.
    arrays: HashSet<*const TableFactor>,
}

struct OpenQuery {
    scope: ScopeId,
    /// The scope to go back to. It is `None` for a whole body in brackets, whose sources ORDER BY can still name.
    resumed: Option<ScopeId>,
    body: Option<*const Query>,
}

impl<'a> Walk<'a> {
    pub fn new(found: Collector, after_as: &'a HashSet<Location>) -> Self {
        let (detached, arrays) = Default::default();
        Self { found, after_as, queries: Vec::new(), factors: Vec::new(), detached, arrays }
    }

    /// After an ARRAY JOIN, a comma goes on with its list.
    fn note_array_joins(&mut self, items: &[TableWithJoins]) {
        use JoinOperator::{ArrayJoin, InnerArrayJoin, LeftArrayJoin};
        let mut is_in_list = false;
        for item in items {
            self.arrays.extend(is_in_list.then_some(&raw const item.relation));
            for join in &item.joins {
                is_in_list = matches!(join.join_operator, ArrayJoin | InnerArrayJoin | LeftArrayJoin);
                self.arrays.extend(is_in_list.then_some(&raw const join.relation));
            }
        }
    }

    fn note_table_queries(&mut self, query: &Query) -> Flow {
        for name in table_queries(query) {
            self.found.current = self.found.new_scope(Vec::new());
            self.found.add_table(&name, Some(WholeRow::Star))?;
        }
        Flow::Continue(())
    }

    /// A name alone in ORDER BY is the result's column, if that has one.
    fn explain_ordering(&mut self, query: &Query) {
        let (SetExpr::Select(select), Some(OrderByKind::Expressions(keys))) =
            (&*query.body, query.order_by.as_ref().map(|order| &order.kind))
        else {
            return;
        };
        let aliases: HashSet<_> = self.aliases(select).map(|alias| self.found.naming.key(alias)).collect();
        for key in keys {
            if let Expr::Identifier(name) = &key.expr
                && aliases.contains(&self.found.naming.key(name))
            {
                self.found.explain([name]);
            }
        }
    }

    /// Only those after AS: in `DISTINCTROW a`, the parser takes the column for an alias.
    fn aliases<'s>(&self, select: &'s Select) -> impl Iterator<Item = &'s Ident> + use<'s, 'a> {
        let after_as = self.after_as;
        select.projection.iter().filter_map(move |item| match item {
            SelectItem::ExprWithAlias { alias, .. } => {
                Some(alias).filter(|alias| after_as.contains(&alias.span.start))
            }
            _ => None,
        })
    }
}

impl Visitor for Walk<'_> {
    type Break = Reads;

    fn pre_visit_query(&mut self, query: &Query) -> Flow {
        if !query.pipe_operators.is_empty() {
            return unresolved("readgate does not follow columns through pipe syntax", REPHRASE);
        }
        if query
            .settings
            .iter()
            .flatten()
            .any(|setting| setting.key.value.to_lowercase().contains("analyzer"))
        {
            return unresolved("it changes how ClickHouse resolves names", "Leave that setting out.");
        }
        let (address, enclosing) = (std::ptr::from_ref(query), self.queries.last());
        let is_body = enclosing.is_some_and(|open| open.body == Some(address));
        let outer = enclosing
            .filter(|_| self.detached.contains(&address))
            .map_or(self.found.current, |open| open.scope);
        let scope = self.found.nest(NodeAddress::Query(query), outer);
        let body = if let SetExpr::Query(body) = &*query.body { Some(&raw const **body) } else { None };
        self.queries.push(OpenQuery { scope, resumed: (!is_body).then_some(self.found.current), body });
        self.found.current = scope;
        self.found.common_tables.enter_query(query, self.found.naming);
        query
            .with
            .iter()
            .flat_map(|with| &with.cte_tables)
            .for_each(|table| self.found.explain_alias(&table.alias));
        self.explain_ordering(query);
        Flow::Continue(())
    }

    fn post_visit_query(&mut self, query: &Query) -> Flow {
        self.note_table_queries(query)?;
        self.found.common_tables.leave_query(query, self.found.naming);
        self.found.current = self.queries.pop().and_then(|open| open.resumed).unwrap_or(self.found.current);
        Flow::Continue(())
    }

    /// Its scope stays the current one afterwards, for the query's ORDER BY.
    fn pre_visit_select(&mut self, select: &Select) -> Flow {
        self.found.common_tables.enter(NodeAddress::Select(select));
        self.found.current =
            self.found.new_scope(self.queries.last().map(|open| open.scope).into_iter().collect());
        self.found.explain(self.aliases(select));
        self.note_array_joins(&select.from);
        if select.flavor == SelectFlavor::FromFirstNoSelect {
            self.found.note(Use::Own(WholeRow::Star));
        }
        select.from.iter().for_each(|from| expressions::note_natural_joins(from, &mut self.found));
        for item in &select.projection {
            match item {
                // Without a FROM, some engines take the star for an outer query's.
                SelectItem::Wildcard(_) if select.from.is_empty() => {
                    self.found.note(Use::Visible(WholeRow::Star))
                }
                SelectItem::Wildcard(_) => self.found.note(Use::Own(WholeRow::Star)),
                SelectItem::QualifiedWildcard(SelectItemQualifiedWildcardKind::ObjectName(name), _) => {
                    self.found.note_all_of(name)?;
                }
                SelectItem::QualifiedWildcard(..) => self.found.note(Use::Visible(WholeRow::Star)),
                SelectItem::UnnamedExpr(_)
                | SelectItem::ExprWithAlias { .. }
                | SelectItem::ExprWithAliases { .. } => {}
            }
        }
        Flow::Continue(())
    }

    fn pre_visit_table_factor(&mut self, factor: &TableFactor) -> Flow {
        let is_array = self.arrays.contains(&std::ptr::from_ref(factor));
        self.factors.push(self.found.scope().map_or(0, |scope| scope.sources.len()));
        alias_of(factor).into_iter().for_each(|alias| self.found.explain_alias(alias));
        match factor {
            TableFactor::Table { name, args: None, .. } if is_array => self.found.note_name(&idents(name)?),
            TableFactor::Table { name, args: None, .. } => return self.found.add_table(&idents(name)?, None),
            TableFactor::Table { name, args: Some(call), .. } => {
                return expressions::note_table_call(name, &call.args, &mut self.found);
            }
            TableFactor::Function { name, args, .. } => {
                return expressions::note_table_call(name, args, &mut self.found);
            }
            TableFactor::Derived { lateral: false, subquery, .. }
                if matches!(self.found.naming.dialect, Postgres | Mysql | Sqlite) =>
            {
                self.detached.insert(&raw const **subquery);
            }
            TableFactor::NestedJoin { table_with_joins, .. } => {
                self.note_array_joins(std::slice::from_ref(&**table_with_joins));
                expressions::note_natural_joins(table_with_joins, &mut self.found);
            }
            TableFactor::Derived { .. }
            | TableFactor::TableFunction { expr: Expr::Function(_), .. }
            | TableFactor::UNNEST { .. }
            | TableFactor::JsonTable { .. }
            | TableFactor::OpenJsonTable { .. }
            | TableFactor::XmlTable { .. }
            | TableFactor::Pivot { .. }
            | TableFactor::Unpivot { .. }
            | TableFactor::MatchRecognize { .. } => {}
            TableFactor::TableFunction { .. }
            | TableFactor::UnpivotExpr { .. }
            | TableFactor::SemanticView { .. } => {
                return unresolved(
                    "it reads from something that is not a table's name or a query",
                    "Name the table.",
                );
            }
        }
        self.found.add_source(FromItem::default())
    }

    fn post_visit_table_factor(&mut self, factor: &TableFactor) -> Flow {
        let is_pivot = matches!(
            factor,
            TableFactor::Pivot { .. } | TableFactor::Unpivot { .. } | TableFactor::MatchRecognize { .. }
        );
        self.found.rename(
            self.factors.pop().unwrap_or(0),
            alias_of(factor),
            is_pivot.then_some(WholeRow::Pivot),
        );
        Flow::Continue(())
    }

    fn pre_visit_expr(&mut self, expr: &Expr) -> Flow {
        expressions::note(expr, &mut self.found)
    }

    fn pre_visit_ident(&mut self, ident: &Ident) -> Flow {
        self.found.named_at.insert(ident.span.start);
        if self.found.is_explained(ident) {
            return Flow::Continue(());
        }
        if ident.quote_style.is_none() && NO_COLUMNS.has_in_any_case(&ident.value) {
            return misread(ident);
        }
        self.found.note_name(&[ident]);
        Flow::Continue(())
    }
}
