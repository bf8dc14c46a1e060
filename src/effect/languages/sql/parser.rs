//! Parses a query within bounds on stack and time.

use sqlparser::ast::Query;
use sqlparser::parser::{Parser, ParserError};
use sqlparser::tokenizer::{Location, Token, TokenWithSpan};

use super::dialect::MeteredDialect;
use super::error::{StatementError, excerpt};
use super::tokens::Tokens;
use crate::config::SqlDialect;

/// The parser recurses no deeper than this, however high `statement_depth` is set.
const MAX_RECURSION: usize = 2_000;

/// Up to this many tokens, only brackets can need more stack than sqlparser grows for itself. It does not
/// protect the dropping of a tree, so a longer query gets a stack for its worst case, and touches little of it.
const FEW_TOKENS: usize = 400;
const BASE_STACK: usize = 512 << 10;
const STACK_PER_LEVEL: usize = if cfg!(debug_assertions) { 256 << 10 } else { 48 << 10 };
const STACK_PER_TOKEN: usize = 512;

pub enum ParseError {
    /// The parser got this far. Another dialect may do better.
    Syntax(Location, StatementError),
    /// It rules the text out in every dialect.
    Final(StatementError),
}

/// Passes the tree to `walk`, so that it is also dropped on a stack that is large enough.
pub fn parse<T>(
    tokens: Vec<TokenWithSpan>,
    dialect: SqlDialect,
    max_depth: usize,
    walk: impl FnOnce(&Query) -> Result<T, StatementError>,
) -> Result<T, ParseError> {
    let max_levels = max_depth.min(MAX_RECURSION);
    let depth = unguarded_depth(&tokens);
    if depth > max_levels {
        return Err(ParseError::Final(StatementError::too_deep(max_levels)));
    }
    let levels = if tokens.len() <= FEW_TOKENS { depth } else { tokens.len().min(max_levels) };
    let stack = BASE_STACK + levels * STACK_PER_LEVEL + tokens.len() * STACK_PER_TOKEN;
    stacker::maybe_grow(stack, stack, || {
        walk(&*whole_query(tokens, dialect, max_levels)?).map_err(ParseError::Final)
    })
}

/// The levels that the parser may enter without counting them: brackets, and a row pattern's choices.
fn unguarded_depth(tokens: &Tokens) -> usize {
    let (mut depth, mut deepest, mut choices) = (0_usize, 0, 0);
    for token in tokens {
        match token.token {
            Token::LParen | Token::LBracket | Token::LBrace => depth += 1,
            Token::RParen | Token::RBracket | Token::RBrace => depth = depth.saturating_sub(1),
            Token::Pipe => choices += 1,
            _ => {}
        }
        deepest = deepest.max(depth);
    }
    deepest.max(choices)
}

fn whole_query(
    tokens: Vec<TokenWithSpan>,
    dialect: SqlDialect,
    max_levels: usize,
) -> Result<Box<Query>, ParseError> {
    let end = tokens.last().map_or(Location::empty(), |last| last.span.end);
    let dialect = MeteredDialect::new(dialect, tokens.len());
    let mut parser =
        Parser::new(&dialect).with_recursion_limit(max_levels).with_tokens_with_locations(tokens);
    let parsed = parser.parse_query().and_then(|query| match parser.peek_token_ref() {
        next if next.token == Token::EOF => Ok(query),
        next => parser.expected_ref("the end of the statement", next),
    });
    match parsed {
        _ if dialect.is_spent() => Err(ParseError::Final(StatementError::too_large(
            "its nesting takes too long to parse, even within limits.statement_depth",
        ))),
        Ok(query) => Ok(query),
        Err(ParserError::RecursionLimitExceeded) => {
            Err(ParseError::Final(StatementError::too_deep(max_levels)))
        }
        Err(ParserError::ParserError(message) | ParserError::TokenizerError(message)) => {
            let (problem, at) = locate(&message).unwrap_or((&message, end));
            let reason = format!("the SQL cannot be parsed: {}", excerpt(problem));
            Err(ParseError::Syntax(at, StatementError::unreadable(reason).at(at)))
        }
    }
}

/// sqlparser gives a position only as the end of its message.
fn locate(message: &str) -> Option<(&str, Location)> {
    let (problem, position) = message.rsplit_once(" at Line: ")?;
    let (line, column) = position.split_once(", Column: ")?;
    Some((problem, Location::new(line.parse().ok()?, column.parse().ok()?)))
}
