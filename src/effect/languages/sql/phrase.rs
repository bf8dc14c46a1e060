//! Tells SQL from a search phrase, in text that may be either.

use super::engines::Engines;
use super::form::STATEMENTS;
use super::functions::is_writer;
use crate::config::SqlDialect::Mssql;
use crate::effect::languages::interface::Options;
use crate::effect::languages::terms::terms;
use crate::effect::name::Name;
use crate::effect::vocabulary::Words;

/// Open a statement that may be a read.
static READS: Words =
    Words::new("desc describe explain from pivot select show summarize table unpivot values with");
/// Open a statement only in T-SQL, or only inside a block.
static OTHER_OPENINGS: Words = Words::new(
    "bulk disable enable end goto if print raiserror receive reconfigure revert save send setuser updatetext
     waitfor while writetext",
);
/// Open a phrase more often than a statement. As a statement each needs a symbol, or one of [`STRUCTURE`].
static EVERYDAY: Words = Words::new(
    "bulk close comment copy delete end exchange fetch force get if insert merge move print put receive rename
     replace save send update upsert while",
);
static STRUCTURE: Words = Words::new(
    "default from go into on output return statistics table tables to top using value values where",
);
/// Follow CREATE, ALTER or DROP.
static OBJECTS: Words = Words::new(
    "database domain event extension external foreign function index login macro materialized or owned policy
     proc procedure publication role routine rule schema secret sequence server stage subscription system table
     tablespace temp temporary trigger type unique unlogged user view virtual warehouse",
);

/// How the text between two semicolons begins, from the most harmless to the least.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Opening {
    /// No engine would take it for a statement.
    Phrase,
    Read,
    Other,
}

impl Opening {
    pub fn of(part: &str, options: &Options) -> Self {
        let (first, rest) = first_word(part);
        if opens_with_symbol(part) || is_system_procedure(&first) {
            Self::Other
        } else if is_flux(&first, rest) {
            Self::Phrase
        } else if READS.has(&first) {
            Self::Read
        } else if STATEMENTS.has(&first) || OTHER_OPENINGS.has(&first) {
            if is_everyday_phrase(&first, rest) { Self::Phrase } else { Self::Other }
        } else if Engines(options.sql_dialect).may_be(Mssql) && names_writing_procedure(part) {
            Self::Other
        } else if part.trim_start().starts_with(['#', '/']) {
            // "#123" is a phrase, but to some engines it is a comment, and the statement follows.
            let lines = part.split(['\n', '\r']).filter(|line| !line.trim().is_empty());
            if lines.count() > 1 { Self::Other } else { Self::Phrase }
        } else {
            Self::Phrase
        }
    }
}

/// Whether a statement in an unspecified language must be checked as SQL.
pub fn opens_like_sql(text: &str) -> bool {
    let (first, rest) = first_word(text);
    let is_opening = READS.has(&first) || STATEMENTS.has(&first) || OTHER_OPENINGS.has(&first);
    (is_opening && !is_flux(&first, rest))
        || is_system_procedure(&first)
        || opens_with_symbol(text)
        || start(text).starts_with([';', '#', '/'])
}

/// Whether a write stands in the middle of `text`, where T-SQL would run it with no semicolon before it.
pub fn has_embedded_write(text: &str) -> bool {
    let words: Vec<_> = terms(text).map(|term| term.lower()).collect();
    let is_write = |[verb, next]: &[String; 2]| match verb.as_str() {
        "alter" | "create" | "drop" | "truncate" => {
            matches!(&**next, "database" | "index" | "schema" | "table" | "view")
        }
        "delete" => next == "from",
        "insert" | "merge" | "replace" => next == "into",
        "into" => matches!(&**next, "dumpfile" | "outfile"),
        "exec" => true,
        _ => false,
    };
    let follows = |first, second| words.iter().skip_while(|word| *word != first).any(|word| word == second);
    words.array_windows().any(is_write)
        || (follows("update", "set") && text.contains('='))
        || follows("select", "into")
        || calls_writer(text)
}

/// Whether `text` calls a built-in function that writes.
pub fn calls_writer(text: &str) -> bool {
    terms(text).any(|term| term.is_followed_by('(') && is_writer(term.text))
}

/// Whether some part of `text` is a SQL write beyond doubt. This is for text that nothing marks as SQL, so it
/// must let every sentence pass.
pub fn has_evident_write(text: &str) -> bool {
    without_comments(text).split(';').any(|part| {
        const MAX_WORDS: usize = 8;
        let lower: Vec<_> = terms(start(part)).take(MAX_WORDS).map(|term| term.lower()).collect();
        let words: Vec<_> = lower.iter().map(String::as_str).collect();
        let opens_with_word = start(part).starts_with(char::is_alphabetic);
        is_odbc_call(part)
            || opens_with_word
                && match words.as_slice() {
                    ["alter" | "create" | "drop", object, ..] => OBJECTS.has(object),
                    ["delete", "from", ..]
                    | ["refresh", "materialized", ..]
                    | ["truncate", "only" | "table", ..] => true,
                    [
                        "insert" | "merge" | "replace" | "upsert",
                        "ignore" | "into" | "or" | "overwrite",
                        ..,
                    ] => true,
                    ["update", rest @ ..] => rest.contains(&"set") && part.contains('='),
                    ["dbcc" | "exec" | "reindex" | "shutdown" | "truncate" | "vacuum", rest @ ..] => {
                        rest.len() < 4
                    }
                    ["grant", rest @ ..] => rest.contains(&"to"),
                    ["revoke", rest @ ..] => rest.contains(&"from"),
                    ["call" | "execute", name, ..] => {
                        name.contains('_')
                            || terms(part).nth(1).is_some_and(|name| name.after.starts_with(['(', '.']))
                    }
                    ["copy", rest @ ..] => {
                        (rest.contains(&"from") || rest.contains(&"to")) && part.contains(" '")
                    }
                    ["do", ..] => part.contains('$'),
                    ["select" | "with", ..] => has_embedded_write(part),
                    _ => false,
                }
    })
}

fn start(text: &str) -> &str {
    text.trim_start_matches(|c: char| c.is_whitespace() || c.is_control() || matches!(c, '(' | '\u{feff}'))
}

/// The first word in lower case, which may be empty, and what follows it.
fn first_word(text: &str) -> (String, &str) {
    let text = start(text);
    let (word, rest) =
        text.split_at(text.find(|c: char| !c.is_alphanumeric() && c != '_').unwrap_or(text.len()));
    (word.to_uppercase().to_lowercase(), rest)
}

/// A comment, a command of `psql` or of SQLite's shell, or ODBC's call.
fn opens_with_symbol(text: &str) -> bool {
    const SHELL_COMMANDS: [&str; 9] =
        [".backup", ".clone", ".import", ".load", ".once", ".output", ".read", ".shell", ".system"];
    ["--", "/*", "\\"].iter().chain(&SHELL_COMMANDS).any(|mark| start(text).starts_with(mark))
        || is_odbc_call(text)
}

/// `{call purge}` or `{? = call purge}`. A GraphQL query may well start with `{ call {`.
fn is_odbc_call(text: &str) -> bool {
    start(text).strip_prefix('{').is_some_and(|inner| {
        let inner = without_comments(inner);
        let (verb, rest) =
            first_word(inner.trim_start_matches(|c: char| c.is_whitespace() || "?=".contains(c)));
        matches!(&*verb, "call" | "exec" | "execute") && !rest.trim_start().starts_with(['{', '(', '}', ':'])
    })
}

/// Flux shares these two openings with SQL, in which neither can go on this way.
fn is_flux(first: &str, rest: &str) -> bool {
    let rest = rest.trim_start();
    (first == "import" && rest.starts_with('"'))
        || (first == "from" && (rest.starts_with("(bucket:") || rest.starts_with("(bucketID:")))
}

fn is_system_procedure(word: &str) -> bool {
    word.starts_with("sp_") || word.starts_with("xp_")
}

/// T-SQL runs the procedure that a batch starts with, as in `dbo.purge_orders 7`.
fn names_writing_procedure(part: &str) -> bool {
    let first = start(part).split_whitespace().next().unwrap_or_default();
    let is_name = first.chars().all(|c| c.is_alphanumeric() || "_.[]".contains(c));
    let name = Name::new(first);
    is_name && name.words().len() > 1 && name.has_plain_write()
}

/// "Delete button broken" is one. `DELETE orders` is a statement in several dialects.
fn is_everyday_phrase(first: &str, rest: &str) -> bool {
    let is_plain = rest.chars().all(|c| c.is_alphanumeric() || " ,?!-".contains(c)) && !rest.contains("--");
    let words: Vec<_> = terms(rest).map(|term| term.lower()).collect();
    let is_keyword = |word: &String| {
        [&STRUCTURE, &READS, &STATEMENTS, &OTHER_OPENINGS].iter().any(|keywords| keywords.has(word))
    };
    let is_alias = |word: &String| word.len() <= 2 || word.contains(|c: char| !c.is_alphabetic());
    let is_whole_statement = first == "delete" && words.get(1).is_none_or(is_alias);
    let needs_symbol = matches!(first, "fetch" | "get" | "put");
    EVERYDAY.has(first) && is_plain && !is_whole_statement && (needs_symbol || !words.iter().any(is_keyword))
}

fn without_comments(text: &str) -> String {
    let (mut kept, mut rest) = (String::with_capacity(text.len()), text);
    while let Some(character) = rest.chars().next() {
        let end = [("/*", "*/"), ("--", "\n")].into_iter().find(|(opening, _)| rest.starts_with(opening));
        kept.push(if end.is_some() { ' ' } else { character });
        rest = match end {
            Some((_, end)) => rest.get(2..).and_then(|comment| comment.split_once(end)).unwrap_or_default().1,
            None => rest.get(character.len_utf8()..).unwrap_or_default(),
        };
    }
    kept
}
