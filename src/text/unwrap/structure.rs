//! Finds the one structure that a text was printed from.

use super::literal::literal_at;
use crate::text::span::{cut, span_of};
use crate::text::table::{self, TextPart};
use crate::wire::{Json, Object, value_length};

/// With more prose than this around it, a structure is part of a document.
const MAX_PROSE_LINES: usize = 8;

/// The text as JSON. Where it has a caption or a footer, that is an array of them and the structure.
pub fn structure_in(text: &str) -> Option<Json> {
    let (before, structure, after) = values_in(text).or_else(|| table_in(text))?;
    let prose = |text: &str| {
        let lines =
            text.lines().filter(|line| line.contains(char::is_alphanumeric) && !line.starts_with("```"));
        lines.take(MAX_PROSE_LINES + 1).map(str::to_owned).collect::<Vec<_>>()
    };
    let (before, after) = (prose(before), prose(after));
    let is_document = before.len() + after.len() > MAX_PROSE_LINES
        || before
            .iter()
            .chain(&after)
            .any(|line| line.starts_with("# ") || line.ends_with([';', '{', '(', '=']));
    let part = |lines: Vec<String>| (!lines.is_empty()).then(|| Json::of(&lines.join("\n")));
    match (part(before), part(after)) {
        _ if is_document => None,
        (None, None) => Some(structure),
        (before, after) => Some(Json::array_of([before, Some(structure), after].iter().flatten())),
    }
}

/// JSON or printed values that start a line or follow a colon, and end a line. Several in a row make an array.
fn values_in(text: &str) -> Option<(&str, Json, &str)> {
    let starts = text.lines().take(2 * MAX_PROSE_LINES).filter_map(|line| {
        let (label, rest) = cut(line, line.find(['[', '{'])?);
        (label.is_empty() || label.trim().is_empty() || label.ends_with(": "))
            .then(|| span_of(text, rest).start)
    });
    let (before, mut rest) = cut(text, starts.min()?);
    let mut values = Vec::new();
    while let Some((value, after)) = value_at(rest.trim_start()) {
        values.push(value);
        rest = after;
    }
    let ends_line = rest.lines().next().is_none_or(|line| line.trim().is_empty());
    // `tags: [a]` and `list: []` are one line of a longer record.
    let is_part_of_line =
        !before.is_empty() && !before.ends_with('\n') && (before.contains('\n') || !rest.trim().is_empty());
    match values.as_slice() {
        _ if !ends_line || is_part_of_line => None,
        [] => None,
        [only] => Some((before, only.clone(), rest)),
        several => Some((before, Json::array_of(several), rest)),
    }
}

/// The object or array that `text` starts with, and the text after it.
fn value_at(text: &str) -> Option<(Json, &str)> {
    if !text.starts_with(['[', '{']) {
        return None;
    }
    let Some(length) = value_length(text) else { return literal_at(text) };
    let (json, after) = cut(text, length);
    Some((Json::parse(json.to_owned()).ok()?, after))
}

/// The rows of a text's only table, as objects.
fn table_in(text: &str) -> Option<(&str, Json, &str)> {
    let (mut prose, mut rows, mut row) = (Vec::new(), Vec::new(), Object::default());
    let (mut first_column, mut has_twins) = (None, false);
    table::split(text, |part| match part {
        TextPart::Prose(text) => prose.push(text),
        TextPart::Cell { column, text: cell, .. } => {
            let position = span_of(text, column);
            if *first_column.get_or_insert_with(|| position.clone()) == position && !row.is_empty() {
                rows.push(Json::from(std::mem::take(&mut row)));
            }
            has_twins |= row.get(column).is_some();
            let is_integer = cell.parse::<i64>().is_ok_and(|number| number.to_string() == cell);
            row.set(column, if is_integer { Json::from_valid(cell.to_owned()) } else { cell.into() });
        }
    });
    rows.push(row.into());
    match prose.as_slice() {
        [before, after] if !has_twins => Some((before, Json::array_of(&rows), after)),
        _ => None,
    }
}
