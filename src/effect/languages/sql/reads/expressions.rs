//! The expressions that use more than one name, or use columns without naming them.

use sqlparser::ast::{
    AccessExpr, Expr, Function, FunctionArg, FunctionArgExpr, FunctionArguments, Ident, InTarget,
    JoinConstraint, JoinOperator, ObjectName, TableWithJoins,
};

use super::collector::{Collector, Flow, idents, unresolved};
use super::scopes::{FromItem, Use};
use crate::config::SqlDialect::{Clickhouse, Duckdb, Mssql};
use crate::effect::languages::error::excerpt;
use crate::effect::languages::reads::WholeRow;
use crate::effect::languages::sql::engines::Engines;
use crate::effect::languages::sql::quoted_queries::Queries;
use crate::effect::vocabulary::Words;

static TABLE_READERS: Words = Words::new(include_str!("../lists/table_readers.txt"));
static TABLE_DESCRIBERS: Words = Words::new(include_str!("../lists/table_describers.txt"));

pub fn note(expr: &Expr, found: &mut Collector) -> Flow {
    match expr {
        Expr::CompoundIdentifier(_) | Expr::CompoundFieldAccess { .. } => {
            let name = dotted(expr);
            if name.first().is_some_and(|first| !found.is_explained(first)) {
                found.note_name(&name);
            }
        }
        Expr::Wildcard(_) => found.note(Use::Visible(WholeRow::Star)),
        Expr::QualifiedWildcard(name, _) => found.note_all_of(name)?,
        Expr::Function(function) => note_function(function, found)?,
        Expr::In { target: InTarget::Table { name, args: Some(args) }, .. } => note_call(name, args, found)?,
        Expr::In { target: InTarget::Table { name, args: None }, .. } => {
            note_in_table(&idents(name)?, found)?
        }
        // To ClickHouse, `a IN (t)` is `a IN t`.
        Expr::In { target: InTarget::List(list), .. } if found.naming.dialect == Clickhouse => {
            if let [only] = list.as_slice() {
                note_in_table(&dotted(without_brackets(only)), found)?;
            }
        }
        _ => {}
    }
    Flow::Continue(())
}

pub fn note_natural_joins(from: &TableWithJoins, found: &mut Collector) {
    use JoinOperator::*;
    for join in &from.joins {
        let constraint = match &join.join_operator {
            Join(on) | Inner(on) | Left(on) | LeftOuter(on) | Right(on) | RightOuter(on) | FullOuter(on) => {
                on
            }
            CrossJoin(on) | Semi(on) | LeftSemi(on) | RightSemi(on) | Anti(on) | LeftAnti(on)
            | RightAnti(on) => on,
            StraightJoin(on) | AsOf { constraint: on, .. } => on,
            CrossApply | OuterApply | ArrayJoin | LeftArrayJoin | InnerArrayJoin => continue,
        };
        if *constraint == JoinConstraint::Natural {
            found.note(Use::Own(WholeRow::NaturalJoin));
        }
    }
}

/// A name with arguments, in FROM.
pub fn note_table_call(name: &ObjectName, args: &[FunctionArg], found: &mut Collector) -> Flow {
    let parts = idents(name)?;
    let is_hint = matches!(args, [only] if only.to_string().eq_ignore_ascii_case("nolock"));
    match (found.naming.dialect, parts.last()) {
        (Mssql, _) if is_hint => return found.add_table(&parts, None),
        // Elsewhere it is an aggregate.
        (Duckdb, Some(last)) if last.value.eq_ignore_ascii_case("histogram") => return reads_unseen(last),
        _ => note_call(name, args, found)?,
    }
    let aliases = parts.last().map(|last| last.value.to_lowercase()).into_iter().collect();
    found.add_source(FromItem { aliases, ..FromItem::default() })
}

fn note_function(function: &Function, found: &mut Collector) -> Flow {
    if let FunctionArguments::List(parameters) = &function.parameters {
        note_call(&function.name, &parameters.args, found)?;
    }
    match &function.args {
        // `user` and its like are columns to some engines.
        FunctionArguments::None => found.note_name(&idents(&function.name)?),
        FunctionArguments::Subquery(_) => note_call(&function.name, &[], found)?,
        FunctionArguments::List(list) => note_call(&function.name, &list.args, found)?,
    }
    Flow::Continue(())
}

fn note_call(name: &ObjectName, args: &[FunctionArg], found: &mut Collector) -> Flow {
    let parts = idents(name)?;
    let Some((function, owner)) = parts.split_last() else { return Flow::Continue(()) };
    let is = |name: &str| function.value.eq_ignore_ascii_case(name);
    let values =
        args.iter().map(|arg| {
            let (FunctionArg::Named { arg, .. }
            | FunctionArg::ExprNamed { arg, .. }
            | FunctionArg::Unnamed(arg)) = arg;
            arg
        });
    // One that is given a column of the catalogue only tells what the catalogue does.
    let is_column =
        |arg: &FunctionArgExpr| matches!(arg, FunctionArgExpr::Expr(expr) if !dotted(expr).is_empty());
    let is_described =
        TABLE_DESCRIBERS.has_or_starts(&function.value) && !values.clone().take(1).all(is_column);
    let is_method = found.naming.dialect == Mssql && !owner.is_empty();
    let runs_text = Queries::of(&function.value, Engines(Some(found.naming.dialect))).is_some();
    let is_dictionary = function.value.get(..4).is_some_and(|start| start.eq_ignore_ascii_case("dict"))
        && found.naming.dialect == Clickhouse;
    if !is_method
        && (is_described || runs_text || is_dictionary || TABLE_READERS.has_or_starts(&function.value))
    {
        return reads_unseen(function);
    }
    found.explain([*function]);
    if !owner.is_empty() {
        // The owner of a method is a column.
        found.note_name(owner);
    }
    if is("columns") {
        found.note(Use::Visible(WholeRow::Star));
    }
    for value in values {
        match value {
            FunctionArgExpr::Expr(_) => {}
            FunctionArgExpr::Wildcard if args.len() == 1 && (is("count") || is("count_big")) => {}
            FunctionArgExpr::QualifiedWildcard(name) => found.note_all_of(name)?,
            FunctionArgExpr::Wildcard | FunctionArgExpr::WildcardWithOptions(_) => {
                found.note(Use::Visible(WholeRow::Star))
            }
        }
    }
    Flow::Continue(())
}

fn reads_unseen(function: &Ident) -> Flow {
    let reason =
        format!("the function {} is given a table, a file or a query as text", excerpt(&function.value));
    unresolved(reason, "Do without it, and name each table in a FROM.")
}

/// `a IN t` compares with whole rows of `t`. Some engines allow a column there too.
fn note_in_table(name: &[&Ident], found: &mut Collector) -> Flow {
    if name.is_empty() {
        return Flow::Continue(());
    }
    found.note_name(name);
    let outer = found.current;
    found.current = found.new_scope(vec![outer]);
    found.add_table(name, Some(WholeRow::Star))?;
    found.current = outer;
    Flow::Continue(())
}

/// The dotted name that an expression is, or starts with, as in `t.tags[1]`.
fn dotted(expr: &Expr) -> Vec<&Ident> {
    match expr {
        Expr::Identifier(name) => vec![name],
        Expr::CompoundIdentifier(parts) => parts.iter().collect(),
        Expr::CompoundFieldAccess { root, access_chain } => {
            let mut name = dotted(root);
            let fields = access_chain.iter().map_while(|access| match access {
                AccessExpr::Dot(Expr::Identifier(field)) => Some(field),
                _ => None,
            });
            if matches!(**root, Expr::Identifier(_) | Expr::CompoundIdentifier(_)) {
                name.extend(fields);
            }
            name
        }
        _ => Vec::new(),
    }
}

fn without_brackets(mut expr: &Expr) -> &Expr {
    while let Expr::Nested(inner) | Expr::Named { expr: inner, .. } = expr {
        expr = inner;
    }
    expr
}
