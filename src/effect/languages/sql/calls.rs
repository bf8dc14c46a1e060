//! Treats every name before a parenthesis as a call, unless it is shown to be something else.

use sqlparser::tokenizer::{Location, Token};

use super::engines::Engines;
use super::error::CheckResult;
use super::functions::{Functions, NamePart};
use super::quoted_queries::Queries;
use super::tokenization::Tokenization;
use super::tokens::{Cursor, Tokens, bare, cursors, fits, name};
use crate::config::SqlDialect::{self, Mssql};
use crate::effect::vocabulary::Words;

/// Keywords and types. Where one of them names a function, the tree shows it as a call.
static SYNTAX: Words = Words::new(include_str!("lists/syntax.txt"));

/// `aliases` is sorted.
pub fn check(lexed: &Tokenization, functions: &Functions, aliases: &[Location]) -> CheckResult {
    let opens = |cursor: &Cursor| cursor.after.first().is_some_and(|next| next.token == Token::LParen);
    for cursor in cursors(lexed.query.within(&lexed.tokens)).filter(opens) {
        let Some(text) = name(cursor.token) else { continue };
        let path = path(cursor.before, NamePart { text, is_quoted: bare(cursor.token).is_none() });
        let at = cursor.token.span.start;
        if aliases.binary_search(&at).is_ok() {
            continue;
        }
        if let Some(queries) = functions.queries_of(&path) {
            // An engine that lacks the function and its dollar quotes runs no text, whatever it sees there.
            let is_foreign = Queries::of(text, Engines(Some(lexed.dialect))).is_none()
                && cursor.after.get(1).is_some_and(|first| first.to_string().starts_with('$'));
            let texts = if is_foreign {
                Vec::new()
            } else {
                queries.texts(cursor.after).map_err(|error| error.at(at))?
            };
            functions.quoted_queries.borrow_mut().extend(texts);
        } else if !is_syntax(cursor, lexed.dialect) {
            functions.note_call(&path).map_err(|error| error.at(at))?;
        }
    }
    Ok(())
}

/// The names that must be aliases by where they stand, where there is no tree to ask.
pub fn evident_aliases(tokens: &Tokens) -> Vec<Location> {
    // Only these end in a parenthesis and go on with an expression.
    let has_prefix = cursors(tokens).any(|cursor| {
        cursor.precedes("(")
            && (fits(cursor.token, "TOP|OPERATOR")
                || (fits(cursor.token, "ON") && cursor.follows("DISTINCT")))
    });
    let is_alias = |cursor: &Cursor| {
        (cursor.follows(")|ORDINALITY") && !has_prefix)
            || cursor.precedes("<list> AS NOT? MATERIALIZED? ( SELECT|VALUES|WITH|FROM|(")
    };
    cursors(tokens).filter(is_alias).map(|cursor| cursor.token.span.start).collect()
}

/// The dotted name that ends in `last`. After anything but a name, a dot begins a method call.
fn path<'a>(mut before: &'a Tokens, last: NamePart<'a>) -> Vec<NamePart<'a>> {
    let mut path = vec![last];
    while let [rest @ .., part, dot] = before
        && dot.token == Token::Period
    {
        path.push(match &part.token {
            Token::Word(word) => NamePart { text: &word.value, is_quoted: word.quote_style.is_some() },
            Token::Period => NamePart { text: "", is_quoted: true },
            _ => break,
        });
        before = rest;
    }
    path.reverse();
    path
}

fn is_syntax(cursor: Cursor, dialect: SqlDialect) -> bool {
    // After AS comes an alias or a type, and in SQL Server a table's hint needs no WITH.
    cursor.follows("AS")
        || (dialect == Mssql && cursor.precedes("( NOLOCK )"))
        || (fits(cursor.token, "OPERATOR") && cursor.precedes("( pg_catalog ."))
        || (!cursor.follows(".") && bare(cursor.token).is_some_and(|word| SYNTAX.has_in_any_case(word)))
}
