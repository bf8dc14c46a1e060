//! Compares a name in SQL with a pattern. A deny list asks whether it may match, an allow list whether it must.

use crate::config::access::{NamePattern, SchemaName};
use crate::effect::{Case, Lookup, SqlName, TableName};

/// The names that a table may have in full. The first is the one that the engine tries first.
pub struct FullNames(Vec<Vec<SqlName>>);

impl FullNames {
    pub fn of(table: &TableName, default_schema: Option<&SchemaName>) -> Self {
        let default = default_schema.map(|SchemaName(schema)| name_of(&schema.text, schema.is_quoted));
        let written = match table.parts.as_slice() {
            [only] => default.iter().chain([only]).cloned().collect(),
            parts => parts.to_vec(),
        };
        Self(match (table.lookup, table.parts.as_slice()) {
            (Lookup::CatalogFirst, [.., last]) => {
                vec![vec![name_of("pg_catalog", false), last.clone()], written]
            }
            (Lookup::SchemaOrDatabase, [database, last]) => {
                let schema = default.unwrap_or_else(|| name_of("main", false));
                vec![written, vec![database.clone(), schema, last.clone()]]
            }
            _ => vec![written],
        })
    }

    /// A part that the name leaves out may be any.
    pub fn may_match(&self, pattern: &[NamePattern]) -> bool {
        self.0.iter().any(|name| {
            pattern
                .iter()
                .rev()
                .zip(name.iter().rev())
                .all(|(pattern, part)| part.text.is_empty() || may_match(pattern, part))
        })
    }

    pub fn must_match(&self, pattern: &[NamePattern], default_schema: Option<&SchemaName>) -> bool {
        let any = NamePattern { text: "*".to_owned(), is_quoted: false };
        let pattern: Vec<_> = match pattern {
            [only] if only.text == "*" => return true,
            [only] => vec![default_schema.map_or(&any, |SchemaName(schema)| schema), only],
            parts => parts.iter().collect(),
        };
        let Some(name) = self.0.first().filter(|name| name.len() <= pattern.len()) else { return false };
        let mut parts = name.iter().rev();
        pattern.iter().rev().all(|pattern| match parts.next().filter(|part| !part.text.is_empty()) {
            Some(part) => must_match(pattern, part),
            None => pattern.text == "*",
        })
    }

    pub fn lacks_schema(&self) -> bool {
        self.0.iter().any(|name| name.iter().rev().nth(1).is_none_or(|schema| schema.text.is_empty()))
    }
}

/// Whether a deny list's pattern covers a name as a database's catalogue has it.
pub fn may_match_stored(pattern: &[NamePattern], parts: &[&str]) -> bool {
    FullNames(vec![parts.iter().map(|part| name_of(part, true)).collect()]).may_match(pattern)
}

fn name_of(text: &str, is_quoted: bool) -> SqlName {
    SqlName {
        text: text.to_owned(),
        case: if is_quoted { Case::Kept } else { Case::Ignored },
        is_loose: false,
    }
}

/// Case is ignored, so that `users` also denies a table that was created as `"Users"`.
pub fn may_match(pattern: &NamePattern, name: &SqlName) -> bool {
    let fold = |text: &str| text.to_uppercase().to_lowercase();
    let (pattern, text) = (fold(&pattern.text), fold(&name.text));
    let is_vague = name.is_loose && (text.contains(is_variable) || pattern.contains(is_lookalike));
    is_match(&pattern, &text) || (is_vague && have_like_ends(&pattern, &text))
}

/// The pattern is read as the engine would read that name.
fn must_match(pattern: &NamePattern, name: &SqlName) -> bool {
    match name.case {
        Case::Ignored => is_match(&pattern.text.to_ascii_lowercase(), &name.text.to_ascii_lowercase()),
        _ if pattern.is_quoted => is_match(&pattern.text, &name.text),
        case => is_match(&case.fold(&pattern.text), &name.text),
    }
}

fn is_match(pattern: &str, text: &str) -> bool {
    let Some((start, rest)) = pattern.split_once('*') else { return pattern == text };
    let (middle, end) = rest.rsplit_once('*').unwrap_or(("", rest));
    let between = text.strip_prefix(start).and_then(|text| text.strip_suffix(end));
    middle.split('*').fold(between, |text, piece| Some(text?.split_once(piece)?.1)).is_some()
}

/// Whether the two agree before the first character that could be another, and after the last.
fn have_like_ends(pattern: &str, text: &str) -> bool {
    let start = |text: &str| text.split(is_variable).next().unwrap_or_default().to_owned();
    let end = |text: &str| text.rsplit(is_variable).next().unwrap_or_default().to_owned();
    (start(pattern).starts_with(&start(text)) || start(text).starts_with(&start(pattern)))
        && (end(pattern).ends_with(&end(text)) || end(text).ends_with(&end(pattern)))
}

fn is_variable(character: char) -> bool {
    character == '*' || is_lookalike(character)
}

/// Accented, wide and invisible characters, which a collation may take for plain ones or pass over.
fn is_lookalike(character: char) -> bool {
    character.is_control()
        || matches!(character, '\u{80}'..='\u{36f}' | '\u{1d00}'..='\u{2bff}' | '\u{3000}' | '\u{fb00}'..)
}
