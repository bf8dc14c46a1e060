//! Cuts a text that is not JSON, at a row or a line.

use std::borrow::Cow;

use crate::text::span::cut;
use crate::wire::is_json;

/// The start of a text.
pub struct Head<'a> {
    pub kept: Cow<'a, str>,
    /// How many of `unit` are missing altogether.
    pub left_out: usize,
    pub unit: Unit,
    pub splits_line: bool,
}

pub enum Unit {
    Rows,
    Lines,
}

/// The text without the space around it, if it is a JSON array, object or string.
pub fn as_json(text: &str) -> Option<&str> {
    let json = text.trim_start_matches('\u{feff}').trim_ascii();
    (json.starts_with(['[', '{', '"']) && is_json(json)).then_some(json)
}

/// About the first `room` bytes of `text`, which is longer.
pub fn head(text: &str, room: usize) -> Head<'_> {
    first_rows(text, room).unwrap_or_else(|| first_lines(text, room))
}

/// Cuts a list as Python prints one, such as `[{'id': 1}, {'id': 2}]`, and closes it. `None` for another
/// text, or if not even the first row fits.
fn first_rows(text: &str, room: usize) -> Option<Head<'_>> {
    let inside = text.trim_ascii().strip_prefix('[')?.strip_suffix(']')?;
    let (mut depth, mut quote, mut is_escaped) = (0_usize, None, false);
    let (mut end, mut left_out) = (None, 1);
    for (at, byte) in inside.bytes().enumerate() {
        match (quote, byte) {
            (Some(_), _) if is_escaped => is_escaped = false,
            (Some(_), b'\\') => is_escaped = true,
            (Some(open), _) if byte == open => quote = None,
            (None, b'\'' | b'"') => quote = Some(byte),
            (None, b'[' | b'{' | b'(') => depth += 1,
            (None, b']' | b'}' | b')') => depth = depth.checked_sub(1)?,
            (None, b',') if depth == 0 && at <= room => end = Some(at),
            (None, b',') if depth == 0 => left_out += 1,
            _ => {}
        }
    }
    let rows = cut(inside, end.filter(|_| depth == 0 && quote.is_none())?).0;
    Some(Head { kept: format!("[{rows}]").into(), left_out, unit: Unit::Rows, splits_line: false })
}

fn first_lines(text: &str, room: usize) -> Head<'_> {
    let fitting = cut(text, room).0;
    let (mut line_end, mut row_end, mut is_quoted) = (0, 0, false);
    for line in fitting.split_inclusive('\n').filter(|line| line.ends_with('\n')) {
        line_end += line.len();
        // A line break between quotes lies inside a row of CSV.
        is_quoted ^= line.matches('"').count() % 2 == 1;
        row_end = if is_quoted { row_end } else { line_end };
    }
    // A boundary that gives up most of the room is passed over for a finer one.
    let is_near = |end: &usize| *end > room / 4;
    let word_end = || fitting.rfind([' ', '\t', ',']).map(|at| at + 1).filter(is_near);
    let end = [row_end, line_end].into_iter().find(is_near).or_else(word_end).unwrap_or(fitting.len());
    let (kept, rest) = cut(text, end);
    let splits_line = !kept.is_empty() && !kept.ends_with('\n');
    let left_out = rest.lines().count().saturating_sub(splits_line.into());
    Head { kept: kept.into(), left_out, unit: Unit::Lines, splits_line }
}
