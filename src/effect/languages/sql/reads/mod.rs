//! The tables and columns that a statement may read.
//!
//! This is a pass of its own over a text that is known to read, so that it costs nothing without such rules.
//! Every reading that an engine might give the text counts, and only a statement's own tree is trusted.

mod collector;
mod common_tables;
mod descriptions;
mod expressions;
mod names;
mod scopes;
mod walk;

use std::collections::HashSet;

use sqlparser::ast::{Ident, Query, Visit};
use sqlparser::tokenizer::{Span, Token, TokenWithSpan};

use self::collector::{Collector, Flow, REPHRASE, too_large};
use self::names::Naming;
use self::scopes::Use;
use self::walk::Walk;
use super::engines::Engines;
use super::lexicon::Lexicon;
use super::statements::Statements;
use super::tokens::{Cursor, Tokens, cursors, fits};
use super::{form, lexer, parser, simplify};
use crate::config::SqlDialect::{Duckdb, Mysql, Snowflake};
use crate::effect::languages::interface::Options;
use crate::effect::languages::reads::{Reads, SqlName, TableName, WholeRow};
use crate::effect::vocabulary::Words;

const MAX_NAME_BYTES: usize = 512;

/// The keywords that no engine takes for a column.
static RESERVED: Words = Words::new(
    "all and as asc between by case cross desc distinct else end exists from group having in inner is join left
     like limit not null on or order outer right select then union using when where with",
);

pub fn of_text(text: &str, options: &Options) -> Reads {
    let (mut reads, mut followed, mut unfollowed) = (Reads::default(), HashSet::new(), Vec::new());
    for lexicon in lexicons(text, options) {
        let Ok(Statements { runnable, flaw }) = lexer::split(text, lexicon).and_then(Statements::of) else {
            return not_followed(options);
        };
        if flaw.is_some() && !runnable.is_empty() {
            return not_followed(options);
        }
        let naming = Naming { dialect: lexicon.dialect, is_given: options.sql_dialect.is_some() };
        for tokens in runnable {
            match of_statement(&tokens, naming, options) {
                Some(found) => {
                    reads.extend(found);
                    followed.insert(outline(&tokens));
                }
                // It is this dialect's own syntax, so another dialect's tree cannot be used for it.
                None if parses_when_simpler(&tokens, naming, options) => return not_followed(options),
                None => unfollowed.push(outline(&tokens)),
            }
        }
    }
    if followed.is_empty() || unfollowed.iter().any(|outline| !followed.contains(outline)) {
        return not_followed(options);
    }
    reads
}

/// What a text is as the name of a table, in each dialect. `None` if it is anything but a name.
pub fn table_names(text: &str, options: &Options) -> Option<Vec<TableName>> {
    let mut names = Vec::new();
    if text.len() > MAX_NAME_BYTES {
        return None;
    }
    for dialect in Engines(options.sql_dialect).each() {
        let naming = Naming { dialect, is_given: options.sql_dialect.is_some() };
        // The server may put the name in quotes itself, so a dash need not be in any.
        let is_plain =
            text.chars().all(|c| c.is_alphanumeric() || "_$.-".contains(c)) && !text.contains("--");
        let parts = if is_plain {
            text.split('.').map(|part| naming.name(part, false)).collect()
        } else {
            let tokens = lexer::split(text, Lexicon::of(dialect)).ok()?.tokens;
            let Some((name, [])) = descriptions::dotted_name(&tokens) else { continue };
            name.iter().flat_map(|ident| naming.parts(ident)).collect()
        };
        let table = naming.table(parts);
        // Between the server's own quotes, one in the name would end it.
        if naming.is_file(&table)
            || table.parts.iter().any(|part| part.text.contains(['\\', '\'', '"', '`', ']']))
        {
            return None;
        }
        names.push(table);
    }
    (!names.is_empty()).then_some(names)
}

/// What a word is as the name of a column or a schema, in each dialect.
pub fn names(word: &str, options: &Options) -> impl Iterator<Item = SqlName> {
    let is_given = options.sql_dialect.is_some();
    Engines(options.sql_dialect).each().map(move |dialect| Naming { dialect, is_given }.name(word, false))
}

fn lexicons(text: &str, options: &Options) -> impl Iterator<Item = Lexicon> {
    let engines = Engines(options.sql_dialect);
    let has_ansi_reading = engines.may_be(Mysql) && text.contains('"');
    let all = engines.each().flat_map(|dialect| Lexicon::all_for(dialect, text));
    all.chain(Lexicon::all_for(Mysql, text).filter(move |_| has_ansi_reading).map(Lexicon::with_ansi_quotes))
}

/// Where the names, the literals and the stars of a statement are.
fn outline(tokens: &Tokens) -> Vec<Span> {
    tokens.iter().filter(|token| fits(token, "<name>|<literal>|*")).map(|token| token.span).collect()
}

fn not_followed(options: &Options) -> Reads {
    match options.sql_dialect {
        Some(_) => Reads::unresolved("readgate cannot follow the names in some of its syntax", REPHRASE),
        None => Reads::unresolved(
            "readgate cannot follow its names in every dialect of SQL",
            "Write it in plainer syntax, or ask the user to set sql_dialect.",
        ),
    }
}

fn parses_when_simpler(statement: &Tokens, naming: Naming, options: &Options) -> bool {
    let query = form::query_in(statement, Engines(options.sql_dialect)).ok();
    let simpler = query.and_then(|query| simplify::rewrite(&query.tokens(statement), naming.dialect));
    simpler.is_some_and(|tokens| parser::parse(tokens, naming.dialect, options.max_depth, |_| Ok(())).is_ok())
}

/// `None` if it does not parse as it stands.
fn of_statement(statement: &Tokens, naming: Naming, options: &Options) -> Option<Reads> {
    let is_odd = |name: &str| name.contains('\\') || name.len() > MAX_NAME_BYTES;
    if statement.iter().any(|token| matches!(&token.token, Token::Word(word) if is_odd(&word.value))) {
        let reason = format!("a name holds a backslash, or is longer than {MAX_NAME_BYTES} bytes");
        return Some(Reads::unresolved(reason, "Write the name as it is stored."));
    }
    let query = form::query_in(statement, Engines(options.sql_dialect)).ok()?;
    let mut reads = Reads::default();
    if query.is_empty() || query.is_filter() {
        let (description, _) = statement.split_at(statement.len() - query.within(statement).len());
        let mut found = Collector::new(naming);
        reads = conclude(descriptions::note(description, &mut found), &found, description);
    }
    if !query.is_empty() {
        let tokens = query.with_all_columns(statement);
        let walk = |tree: &Query| Ok(of_query(tree, &tokens, naming));
        reads.extend(parser::parse(tokens.clone(), naming.dialect, options.max_depth, walk).ok()?);
    }
    Some(reads)
}

fn of_query(query: &Query, tokens: &Tokens, naming: Naming) -> Reads {
    let after_as =
        cursors(tokens).filter(|cursor| cursor.follows("AS")).map(|cursor| cursor.token.span.start).collect();
    let mut walk = Walk::new(Collector::new(naming), &after_as);
    let flow = query.visit(&mut walk);
    note_tokens(tokens, &mut walk.found);
    conclude(flow, &walk.found, tokens)
}

/// A word that the tree has as a keyword, a type or a key may be a column to the engine, and of any table.
fn note_tokens(tokens: &Tokens, found: &mut Collector) {
    found.current = found.new_scope((0..found.scopes.len()).collect());
    for cursor in cursors(tokens) {
        let TokenWithSpan { token, span } = cursor.token;
        let name = match token {
            Token::Word(word) if word.quote_style.is_none() && RESERVED.has_in_any_case(&word.value) => {
                continue;
            }
            Token::Word(word) if !found.named_at.contains(&span.start) => word.to_ident(*span),
            Token::SingleQuotedString(text) if cursor.follows(".") => Ident::with_quote('\'', text),
            _ if is_position(cursor, found.naming) => {
                found.note(Use::Visible(WholeRow::Position));
                continue;
            }
            _ => continue,
        };
        found.note(Use::Name(found.naming.parts(&name)));
    }
}

/// DuckDB's `#2` and Snowflake's `$2`.
fn is_position(cursor: Cursor, naming: Naming) -> bool {
    match (naming.dialect, &cursor.token.token) {
        (Duckdb, Token::Sharp) => cursor.precedes("<literal>"),
        (Snowflake, Token::Placeholder(text)) => text.starts_with('$'),
        _ => false,
    }
}

fn conclude(flow: Flow, found: &Collector, tokens: &Tokens) -> Reads {
    flow.break_value()
        .or_else(|| scopes::resolve(&found.scopes, found.naming, tokens.len()))
        .unwrap_or_else(too_large)
}
