//! A redacted result, and the lookups that provenance makes in it.

use std::borrow::Cow;

use serde_json::Value;

use super::echo::Echoes;
use super::prose::{identifiers_in, is_short, is_value};
use crate::catalog::{IdentifierNames, number_text, scalar_text};
use crate::redact::REDACTED;
use crate::text::span::cut;
use crate::text::unwrap::unwrap;
use crate::text::walk::{JsonWalk, container};
use crate::wire::tokens::Token;
use crate::wire::{Json, Object, unescape};

const REMEMBERED_VALUES: usize = 256;

#[derive(Clone, Debug)]
pub struct Observation {
    data: Json,
    is_error: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Identifier<'a> {
    /// The nearest key, or the column or label in a text. Empty where there is none.
    pub name: &'a str,
    /// The value as JSON.
    pub value: &'a str,
    pub json_pointer: &'a str,
}

impl Observation {
    pub fn new(data: Json, is_error: bool) -> Self {
        Self { data, is_error }
    }

    /// Observes a tool's result, which must be redacted already.
    pub fn of_result(result: &Object) -> Self {
        let structured = result.get("structuredContent").filter(|data| !data.is_null()).cloned();
        let data = structured.or_else(|| result.get("content").map(data_of_blocks));
        Self::new(
            data.unwrap_or_else(|| Json::array_of([])),
            result.get("isError").is_some_and(Json::is_true),
        )
    }

    pub fn data(&self) -> &Json {
        &self.data
    }

    /// The same result without its wrapping, if it has any.
    pub fn unwrapped(&self) -> Option<Self> {
        Some(Self::new(unwrap(&self.data)?, self.is_error))
    }

    pub fn is_error(&self) -> bool {
        self.is_error
    }

    /// Visits every number, boolean and short string.
    pub fn identifiers(&self, mut visit: impl FnMut(Identifier<'_>)) {
        let mut walk = JsonWalk::new(self.data.as_str());
        while let Some(token) = walk.next() {
            if let Some((value, _)) = leaf(token).filter(|(_, text)| is_short(text)) {
                visit(Identifier { name: &walk.name(), value, json_pointer: walk.pointer() });
            }
        }
    }

    /// Visits the identifiers inside strings, each with the pointer of its string.
    pub fn text_identifiers(&self, mut visit: impl FnMut(Identifier<'_>)) {
        let mut walk = JsonWalk::new(self.data.as_str());
        while let Some(token) = walk.next() {
            let Token::String(raw) = token else { continue };
            identifiers_in(&unescape(raw), &mut |name, part| {
                visit(Identifier { name, value: &to_json(part), json_pointer: walk.pointer() });
            });
        }
    }

    /// Visits the comparable text of every observed value. An echo of the call's `arguments` counts only under
    /// an identifier's key in a successful result.
    pub fn observed_values(&self, arguments: &Value, names: &IdentifierNames, mut visit: impl FnMut(&str)) {
        let echoes = Echoes::of(arguments);
        let confirms = |name: &str| !self.is_error && names.is_identifier(name);
        // Rows repeat many of their values, so a small cache by hash skips those that were just visited.
        let (mut visited, hasher) = ([""; REMEMBERED_VALUES], ahash::RandomState::new());
        self.each_observable(|walk, raw| {
            let slot = visited.get_mut(hasher.hash_one(raw) as usize % REMEMBERED_VALUES);
            let Some(slot) = slot.filter(|slot| **slot != raw) else { return };
            let text = comparable_text(raw);
            let is_echo = echoes.contains(&text);
            if is_value(&text) && (!is_echo || confirms(&walk.name())) {
                visit(&text);
            }
            identifiers_in(&text, &mut |name, part| {
                if !echoes.contains(part) || confirms(name) {
                    visit(part);
                }
            });
            // An echo may yet be confirmed under another key.
            if !is_echo {
                *slot = raw;
            }
        });
    }

    /// The pointer of the first leaf that equals or contains `wanted`. A match under an identifier's key ranks
    /// highest, and then an exact match.
    pub fn locate(&self, wanted: &str) -> Option<String> {
        let names = IdentifierNames::default();
        let mut best: Option<((bool, bool), String)> = None;
        self.each_observable(|walk, raw| {
            let text = &*comparable_text(raw);
            let mut rank = (text == wanted).then(|| (names.is_identifier(&walk.name()), true));
            if text.contains(wanted) || text.contains('\\') {
                identifiers_in(text, &mut |name, part| {
                    rank = rank.max((part == wanted).then(|| (names.is_identifier(name), false)));
                });
            }
            if rank > best.as_ref().map(|(rank, _)| *rank) {
                best = rank.map(|rank| (rank, walk.pointer().to_owned()));
            }
        });
        best.map(|(_, pointer)| pointer)
    }

    /// Whether the value at `pointer` equals `cited`, is a text that contains it, or has it as its key in a map
    /// of ids. The pointer may lead into the data as it came, or into the unwrapped data that probe mode shows.
    pub fn holds(&self, pointer: &str, cited: &Value) -> bool {
        self.holds_as_is(pointer, cited) || self.unwrapped().is_some_and(|it| it.holds_as_is(pointer, cited))
    }

    fn holds_as_is(&self, pointer: &str, cited: &Value) -> bool {
        let Some((walk, token)) = walk_to(self.data.as_str(), pointer) else { return false };
        let Some(wanted) = scalar_text(cited) else {
            let raw = match token {
                Token::String(raw) | Token::Scalar(raw) => raw,
                _ => container(cut(self.data.as_str(), walk.offset() - 1).1),
            };
            return is_same_json(raw, cited);
        };
        let mut is_found = is_id_key(&wanted) && walk.name() == wanted;
        if let Some((_, text)) = leaf(token) {
            is_found |= text == wanted;
            identifiers_in(&text, &mut |_, part| is_found |= part == wanted);
        }
        is_found && !wanted.contains(REDACTED)
    }

    fn each_observable<'a>(&'a self, mut visit: impl FnMut(&mut JsonWalk<'_>, &'a str)) {
        let mut walk = JsonWalk::new(self.data.as_str());
        while let Some(token) = walk.next() {
            if let Some(raw) = observable(token) {
                visit(&mut walk, raw);
            }
        }
    }
}

/// Distinguishes the keys of a map of ids from field names.
fn is_id_key(key: &str) -> bool {
    key.bytes().any(|byte| byte.is_ascii_digit())
}

/// Each leaf other than `null`, and each key that may be an id, as it is written.
fn observable(token: Token<'_>) -> Option<&str> {
    match token {
        Token::String(raw) => Some(raw),
        Token::Scalar(raw) if raw != "null" => Some(raw),
        Token::Key(raw) if is_id_key(raw) => Some(raw),
        _ => None,
    }
}

fn comparable_text(raw: &str) -> Cow<'_, str> {
    if raw.starts_with('"') { unescape(raw) } else { Cow::Borrowed(number_text(raw)) }
}

fn leaf(token: Token<'_>) -> Option<(&str, Cow<'_, str>)> {
    observable(token).filter(|_| !matches!(token, Token::Key(_))).map(|raw| (raw, comparable_text(raw)))
}

/// The text of each block or embedded resource, and the URI of each link. Several become an array.
fn data_of_blocks(content: &Json) -> Json {
    let mut parts = Vec::new();
    let mut walk = JsonWalk::new(content.as_str());
    while let Some(token) = walk.next() {
        let Token::String(raw) = token else { continue };
        let is_data = match walk.path() {
            [_, member] => matches!(&*member.key(), "text" | "uri"),
            [_, member, inner] => member.key() == "resource" && inner.key() == "text",
            _ => false,
        };
        if is_data {
            parts.push(parsed(raw).unwrap_or_else(|| content.part(raw)));
        }
    }
    match parts.as_slice() {
        [only] => only.clone(),
        _ => Json::array_of(&parts),
    }
}

fn parsed(raw: &str) -> Option<Json> {
    Json::parse(unescape(raw).into_owned()).ok()
}

/// An integer becomes a JSON number, so that it can be passed on as it is. Anything else becomes a string.
fn to_json(text: &str) -> Cow<'_, str> {
    if text.parse::<i64>().is_ok_and(|number| number.to_string() == text) {
        Cow::Borrowed(text)
    } else {
        Cow::Owned(Value::from(text).to_string())
    }
}

/// The first token of the value at `pointer`, and the walk positioned there.
fn walk_to<'a>(json: &'a str, pointer: &str) -> Option<(JsonWalk<'a>, Token<'a>)> {
    let depth = pointer.matches('/').count();
    let mut walk = JsonWalk::new(json);
    loop {
        let token = walk.next()?;
        let starts_value = !matches!(token, Token::Key(_) | Token::Close);
        if starts_value && walk.path().len() == depth && walk.pointer() == pointer {
            return Some((walk, token));
        }
    }
}

/// Ignores the order of keys, compares scalars by their text, and stops at the first difference.
fn is_same_json(json: &str, cited: &Value) -> bool {
    let mut walk = JsonWalk::new(json);
    // Each open container of `cited`, with the number of its members still to compare.
    let mut open: Vec<(&Value, usize)> = Vec::new();
    while let Some(token) = walk.next() {
        let expected = match (token, open.last_mut(), walk.path().last()) {
            (Token::Key(_), ..) => continue,
            (Token::Close, Some((_, 0)), _) => {
                open.pop();
                continue;
            }
            (Token::Close, ..) => return false,
            (_, Some((parent, remaining)), Some(level)) => {
                *remaining = remaining.saturating_sub(1);
                level.index().map_or_else(|| parent.get(&*level.key()), |index| parent.get(index))
            }
            _ => Some(cited),
        };
        match (token, expected) {
            (Token::OpenArray, Some(value @ Value::Array(items))) => open.push((value, items.len())),
            (Token::OpenObject, Some(value @ Value::Object(members))) => open.push((value, members.len())),
            (Token::Scalar("null"), Some(Value::Null)) => {}
            (_, Some(value)) if leaf(token).is_some_and(|(_, text)| Some(text) == scalar_text(value)) => {}
            _ => return false,
        }
    }
    true
}

#[cfg(test)]
mod tests;
