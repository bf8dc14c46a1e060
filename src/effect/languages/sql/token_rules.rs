//! Checks on the tokens alone. They work whether or not the parser reads a clause correctly.

use sqlparser::keywords::Keyword;
use sqlparser::tokenizer::{Token, TokenWithSpan, Word};

use super::engines::Engines;
use super::error::ErrorKind::{MayWrite, Writes};
use super::error::{CheckResult, ErrorKind, StatementError, excerpt};
use super::form::STATEMENTS;
use super::functions::Functions;
use super::tokenization::Tokenization;
use super::tokens::{Cursor, Tokens, bare, cursors, fits, is_all, name, skip};
use super::{attributes, higher_order};
use crate::config::SqlDialect::*;
use crate::effect::vocabulary::Words;

/// The reserved words with which T-SQL begins a statement, with no semicolon before it.
static TSQL_STATEMENTS: Words = Words::new(
    "add alter backup begin bulk checkpoint commit create dbcc deallocate declare delete deny drop dump exec
     execute goto grant insert kill merge print raiserror readtext reconfigure restore return revert revoke
     rollback save set setuser shutdown trigger truncate update updatetext use waitfor writetext",
);

static LOCK_HINTS: Words = Words::new("holdlock repeatableread serializable tablock tablockx updlock xlock");

/// With a space before the parenthesis, MySQL looks these up among the user's stored functions.
static TIGHT_FUNCTIONS: Words = Words::new(
    "adddate bit_and bit_or bit_xor count cume_dist curdate curtime date_add date_sub dense_rank first_value
     group_concat json_arrayagg json_objectagg lag lead max median mid min now nth_value ntile percent_rank
     percentile_cont percentile_disc rank session_user st_collect std stddev stddev_pop stddev_samp subdate
     substr substring sum sysdate system_user trim var_pop var_samp variance",
);

/// ClickHouse's settings that only tune a query, whole or by how they begin.
static SETTINGS: Words = Words::new(include_str!("lists/settings.txt"));

/// Why a token is refused, as the rest of a sentence that begins with it.
type Reason = Option<(ErrorKind, &'static str)>;

pub fn check(lexed: &Tokenization, engines: Engines, functions: &Functions) -> CheckResult {
    let (mut depth, mut in_unpivot) = (0_usize, false);
    for cursor in cursors(&lexed.tokens) {
        let reason = match &cursor.token.token {
            Token::LParen | Token::RParen => {
                depth = if cursor.token.token == Token::LParen { depth + 1 } else { depth.saturating_sub(1) };
                None
            }
            Token::Word(word) => {
                in_unpivot |=
                    word.keyword == Keyword::UNPIVOT && (cursor.before.is_empty() || cursor.follows("("));
                clause(cursor, word, in_unpivot).or_else(|| match lexed.dialect {
                    Mssql => tsql(cursor, word, depth),
                    Mysql => mysql(cursor, word, functions),
                    Sqlite => pragma_table(&word.value, functions),
                    Duckdb => duckdb(cursor, word, functions),
                    Snowflake => snowflake(cursor),
                    Clickhouse => clickhouse(cursor, word),
                    Postgres | Bigquery => None,
                })
            }
            Token::SingleQuotedString(text) if lexed.dialect == Sqlite => pragma_table(text, functions),
            Token::Assignment if lexed.dialect == Mysql => assignment(cursor),
            Token::LongArrow if lexed.dialect == Snowflake => pipe(cursor, engines),
            Token::Period if lexed.dialect == Postgres => {
                attributes::check_selection(cursor, functions)?;
                None
            }
            _ => None,
        };
        reason.map_or(Ok(()), |(kind, reason)| Err(refuse(cursor, kind, reason)))?;
    }
    if lexed.dialect == Clickhouse {
        higher_order::check(&lexed.tokens, functions)?;
    }
    Ok(())
}

/// Replaces the walk where there is no tree. `understood` is a tokenization whose tree was clean, if any.
pub fn check_unparsed(lexed: &Tokenization, understood: &Tokens) -> CheckResult {
    let is_hidden = |cursor: Cursor| {
        let search = understood.binary_search_by_key(&cursor.token.span.start, |token| token.span.start);
        !understood.is_empty() && search.is_err()
    };
    for cursor in cursors(&lexed.tokens) {
        let writes = fits(cursor.token, "INSERT|UPDATE|DELETE|MERGE|CALL|COPY|PROCEDURE")
            && !cursor.follows(".|,|[|AS")
            && !cursor.precedes("(|,|JOIN");
        let may_call = lexed.dialect == Postgres && cursor.follows(".") && is_hidden(cursor);
        if writes || may_call {
            return Err(refuse(cursor, MayWrite, "may write"));
        }
    }
    Ok(())
}

fn refuse(cursor: Cursor, kind: ErrorKind, reason: &str) -> StatementError {
    StatementError::new(kind, format!("{} {reason}", excerpt(cursor.token))).at(cursor.token.span.start)
}

fn clause(cursor: Cursor, word: &Word, in_unpivot: bool) -> Reason {
    match word.keyword {
        Keyword::INTO
            if in_unpivot
                && cursor.precedes("NAME <name>|<literal> VALUE|VALUES")
                && !cursor.precedes("NAME FROM") =>
        {
            None
        }
        Keyword::INTO => Some((Writes, "writes to a table, a file or a variable")),
        Keyword::FOR if cursor.precedes("UPDATE") => Some((Writes, "UPDATE locks rows")),
        Keyword::FOR if cursor.precedes("NO KEY") => Some((Writes, "NO KEY UPDATE locks rows")),
        Keyword::FOR if cursor.precedes("KEY? SHARE") && !cursor.precedes("SHARE IN") => {
            Some((Writes, "SHARE locks rows"))
        }
        Keyword::LOCK if cursor.precedes("IN SHARE") => Some((Writes, "IN SHARE MODE locks rows")),
        Keyword::NEXT if cursor.precedes("VALUE FOR") => Some((Writes, "VALUE FOR advances a sequence")),
        _ if word.value.eq_ignore_ascii_case("nextval") && cursor.follows(".") => {
            Some((Writes, "advances a sequence"))
        }
        _ => None,
    }
}

fn tsql(cursor: Cursor, word: &Word, depth: usize) -> Reason {
    if LOCK_HINTS.has_in_any_case(&word.value) {
        return Some((Writes, "holds locks that block writers"));
    }
    let is_on_another_line =
        |neighbour: &TokenWithSpan| neighbour.span.start.line != cursor.token.span.start.line;
    if fits(cursor.token, "GO")
        && cursor.before.last().is_none_or(is_on_another_line)
        && !cursor.precedes(",|.|=")
    {
        return Some((MayWrite, "ends a batch in some of SQL Server's clients"));
    }
    let begins = depth == 0 && word.quote_style.is_none() && TSQL_STATEMENTS.has_in_any_case(&word.value);
    (begins && could_end_statement(cursor) && !is_part_of_read(cursor))
        .then_some((Writes, "begins a second statement in T-SQL, which needs no semicolon"))
}

/// Whether a statement could end just before this token.
fn could_end_statement(cursor: Cursor) -> bool {
    let continues = "SELECT|DISTINCT|AS|BY|FROM|JOIN|ON|WHERE|AND|OR|NOT|WHEN|THEN|.|,|=|-|<|>";
    let is_operator =
        |token: &Token| matches!(token, Token::Plus | Token::Div | Token::VerticalBarRightAngleBracket);
    cursor.before.last().is_some_and(|last| !fits(last, continues) && !is_operator(&last.token))
}

/// The uses that other dialects have for these words, none of which is a statement in T-SQL.
fn is_part_of_read(cursor: Cursor) -> bool {
    let is = |words, then| fits(cursor.token, words) && cursor.precedes(then);
    is("USE", "INDEX|KEY")
        || is("MERGE", "JOIN")
        || (cursor.follows("CHARACTER")
            && fits(cursor.token, "SET")
            && (cursor.after.is_empty() || cursor.precedes("LIKE|WHERE")))
        || is("INSERT|TRUNCATE", "(")
        || (cursor.follows("SHOW") && is("CREATE", "TABLE|VIEW|FUNCTION|PROCEDURE|TRIGGER|EVENT|DICTIONARY"))
        || (cursor.follows("SHOW")
            && (is_all(cursor.after, "<name>") || is_all(cursor.after, "<name> . <name>"))
            && fits(cursor.token, "CREATE"))
        || (cursor.follows("CREATE") && fits(cursor.token, "TRIGGER"))
}

fn mysql(cursor: Cursor, word: &Word, functions: &Functions) -> Reason {
    let open = cursor.after.first().filter(|next| next.token == Token::LParen)?;
    if word.value.eq_ignore_ascii_case("last_insert_id") && !cursor.precedes("( )") {
        return Some((Writes, "with an argument sets the session's last id"));
    }
    let is_spaced = open.span.start != cursor.token.span.end && !cursor.precedes("( *|DISTINCT");
    (is_spaced && TIGHT_FUNCTIONS.has_in_any_case(&word.value) && !functions.is_configured(&word.value))
        .then_some((
            MayWrite,
            "with a space before its parenthesis calls a stored function in MySQL; remove the space",
        ))
}

/// `name := value` is also how other dialects name an argument.
fn assignment(cursor: Cursor) -> Reason {
    let is_argument = matches!(cursor.before, [.., open, argument]
        if fits(open, "(|,") && name(argument).is_some_and(|name| !name.starts_with('@')));
    (!is_argument).then_some((Writes, "assigns to a variable"))
}

/// SQLite runs a PRAGMA for a table named after it.
fn pragma_table(name: &str, functions: &Functions) -> Reason {
    let is_pragma = name.get(..7).is_some_and(|start| start.eq_ignore_ascii_case("pragma_"))
        && name.bytes().all(|byte| byte == b'_' || byte.is_ascii_alphanumeric());
    (is_pragma && !functions.allows_name(name))
        .then_some((MayWrite, "runs a PRAGMA that is not known to be read-only"))
}

fn duckdb(cursor: Cursor, word: &Word, functions: &Functions) -> Reason {
    // With a column called `util`, `util.f()` is `f(util)` for any function `f`.
    if functions.is_configured_schema(&word.value) && !cursor.precedes(".") {
        return Some((
            MayWrite,
            "is a schema in sql_functions, and DuckDB could take a column of that name for it",
        ));
    }
    let options = ["store_rejects", "rejects_table", "rejects_scan"];
    options.iter().any(|option| word.value.eq_ignore_ascii_case(option)).then_some((Writes, "creates tables"))
}

/// `IDENTIFIER('…')` stands for any name, also that of a function or a sequence.
fn snowflake(cursor: Cursor) -> Reason {
    if !fits(cursor.token, "IDENTIFIER") || !cursor.precedes("(") {
        return None;
    }
    let is_plain = |text: &str| !text.contains('\\') && !text.to_ascii_lowercase().contains("nextval");
    let is_safe = cursor.after.get(1).and_then(name).is_some_and(is_plain)
        && cursor.precedes("( <literal> )")
        && !cursor.precedes("( <literal> ) (|.");
    (!is_safe).then_some((MayWrite, "may name a function or a sequence"))
}

fn pipe(cursor: Cursor, engines: Engines) -> Reason {
    let starts_statement =
        cursor.after.first().and_then(bare).is_some_and(|word| STATEMENTS.has_in_any_case(word));
    (engines.is(Snowflake) || starts_statement).then_some((Writes, "begins a second statement in Snowflake"))
}

fn clickhouse(cursor: Cursor, word: &Word) -> Reason {
    if word.keyword != Keyword::SETTINGS || !cursor.precedes("<name> =") {
        return None;
    }
    let mut rest = cursor.after;
    while let Some(after) = skip(rest, "<name> = -? <literal>|TRUE|FALSE") {
        let setting = rest.first().and_then(name)?;
        let family = setting.split_inclusive('_').next()?;
        if !SETTINGS.has_in_any_case(setting) && !SETTINGS.has_in_any_case(family) {
            break;
        }
        match skip(after, ",") {
            Some(next) => rest = next,
            None if after.first().is_none_or(|next| fits(next, ")|<name>")) => return None,
            None => break,
        }
    }
    Some((MayWrite, "holds a setting that is not known to be harmless"))
}
