//! Finds the identifiers inside a text, and names each by its column or key where it has one.

use crate::catalog::number_text;
use crate::redact::REDACTED;
use crate::text::MAX_NESTING;
use crate::text::byte_set::ByteSet;
use crate::text::embedded::json_in;
use crate::text::span::{around, cut, is_listed, leading};
use crate::text::table::{self, TextPart};
use crate::text::walk::JsonWalk;
use crate::wire::tokens::Token;
use crate::wire::unescape;

const MAX_CHARACTERS: usize = 256;

/// Takes an identifier's name, which may be empty, and its text.
pub type Visit<'v> = &'v mut dyn FnMut(&str, &str);

pub fn is_short(text: &str) -> bool {
    text.len() <= MAX_CHARACTERS || text.chars().nth(MAX_CHARACTERS).is_none()
}

/// Whether `text` is short enough to be an identifier, and was not masked.
pub fn is_value(text: &str) -> bool {
    is_short(text) && find(text, REDACTED).is_none()
}

pub fn identifiers_in(text: &str, visit: Visit<'_>) {
    ProseScanner { visit, nesting: 0 }.scan(text);
}

struct ProseScanner<'v> {
    visit: Visit<'v>,
    nesting: usize,
}

impl ProseScanner<'_> {
    fn emit(&mut self, name: &str, text: &str) {
        if !text.is_empty() && is_value(text) {
            (self.visit)(name, text);
        }
    }

    /// Emits a delimited value, and then the identifiers inside it.
    fn value(&mut self, name: &str, text: &str) {
        self.emit(name, text);
        self.scan(text);
    }

    fn scan(&mut self, text: &str) {
        if self.nesting > MAX_NESTING || !may_hold_identifiers(text) {
            return;
        }
        self.nesting += 1;
        if !text.bytes().any(|byte| matches!(byte, b'\n' | b'{' | b'[' | b':' | b'*')) {
            self.words(text);
        } else if text.contains('\n') {
            table::split(text, |part| match part {
                TextPart::Cell { column, text, .. } => self.value(column, text),
                TextPart::Prose(text) => self.prose(text, true),
            });
        } else {
            self.prose(text, false);
        }
        self.nesting -= 1;
    }

    fn prose(&mut self, text: &str, is_multiline: bool) {
        let mut rest = text;
        for json in json_in(text) {
            let (before, after) = around(rest, json);
            before.lines().for_each(|line| self.line(line, is_multiline));
            self.json(json);
            rest = after;
        }
        rest.lines().for_each(|line| self.line(line, is_multiline));
    }

    fn json(&mut self, json: &str) {
        let mut walk = JsonWalk::new(json);
        while let Some(token) = walk.next() {
            match token {
                Token::String(raw) => self.value(&walk.name(), &unescape(raw)),
                Token::Scalar(raw) if raw != "null" => self.emit(&walk.name(), number_text(raw)),
                Token::Key(raw) => self.word("", &unescape(raw)),
                _ => {}
            }
        }
    }

    fn line(&mut self, line: &str, is_multiline: bool) {
        let item = ["- ", "* ", "• "].iter().find_map(|bullet| line.trim().strip_prefix(bullet));
        let line = item.unwrap_or(line).trim();
        if let Some((label, value)) = labelled(line) {
            self.value(label, value);
        } else if (is_multiline || item.is_some()) && is_list_entry(line) {
            self.value(if line.starts_with('/') { "path" } else { "" }, line);
        } else {
            self.words(line);
        }
    }

    fn words(&mut self, line: &str) {
        let (mut key, mut previous, mut rest) = ("", "", line);
        let mut in_list = false;
        while let Some(first) = rest.bytes().next() {
            let (text, after, is_quoted) = match quoted(rest) {
                Some((text, after)) => (text, after, true),
                None if ends_word(first) => {
                    in_list = (in_list && first != b']') || (first == b'[' && !key.is_empty());
                    key = if matches!(first, b']' | b'{' | b'}') { "" } else { key };
                    rest = cut(rest, 1).1;
                    continue;
                }
                None => {
                    let (word, after) = next_word(rest);
                    (word, after, false)
                }
            };
            rest = after;
            let word = if is_quoted { text } else { trim_punctuation(text) };
            let is_key =
                if is_quoted { after.starts_with(':') } else { text.trim_end_matches('*').ends_with(':') };
            if is_key || after.starts_with('=') {
                self.word("", word);
                (key, in_list) = (word, false);
                rest = after.strip_prefix(':').unwrap_or(after);
                continue;
            }
            // In `id: UUID('...')` the key belongs to the value in the parentheses, not to `UUID`.
            if word.is_empty() || (after.starts_with('(') && !key.is_empty()) {
                continue;
            }
            let name = if key.is_empty() { introduced_by(previous, text.trim_end_matches('.')) } else { key };
            if is_quoted || (!name.is_empty() && !is_listed(word, "None null")) {
                self.emit(name, word);
                if is_quoted { self.scan(word) } else { self.segments(word) }
            } else {
                self.word("", word);
            }
            (key, previous) = (if in_list { key } else { "" }, word);
        }
    }

    fn word(&mut self, name: &str, word: &str) {
        if is_id_like(word) {
            self.emit(name, word);
            self.segments(word);
        }
    }

    /// The parts of a URL, a path or a qualified name such as `urn:order:42`.
    fn segments(&mut self, word: &str) {
        if !word.bytes().any(separates_segments) || word.starts_with(REDACTED) {
            return;
        }
        let after_scheme = find(word, "://").map(|at| cut(word, at + 3).1);
        let is_url = after_scheme.is_some();
        let path = after_scheme.map_or(word, |rest| leading(rest, |byte| byte != b'/' && byte != b'?').1);
        for segment in path.split(|c: char| u8::try_from(c).is_ok_and(separates_segments)) {
            match segment.split_once('=') {
                Some((name, value)) => self.emit(name, value),
                None if is_url || is_id_like(segment) => self.emit("", segment),
                None => {}
            }
        }
    }
}

/// A single word or a timestamp has no other identifier inside it.
fn may_hold_identifiers(text: &str) -> bool {
    text.bytes().any(|byte| ends_word(byte) || separates_segments(byte)) && !is_timestamp(text)
}

/// `str::find` takes longer to set up than this takes on a word.
#[inline]
fn find(word: &str, part: &str) -> Option<usize> {
    word.as_bytes().windows(part.len()).position(|window| window == part.as_bytes())
}

fn is_timestamp(text: &str) -> bool {
    matches!(text.as_bytes(), [_, _, _, _, b'-', _, _, b'-', _, _, b'T' | b' ', _, _, b':', rest @ ..]
        if rest.iter().all(|byte| byte.is_ascii_digit() || b":.+-Z".contains(byte)))
}

fn ends_word(byte: u8) -> bool {
    static PUNCTUATION: ByteSet = ByteSet::of(b",;()[]{}<>\"'`|=\\");
    byte <= b' ' || PUNCTUATION.has(byte)
}

fn separates_segments(byte: u8) -> bool {
    matches!(byte, b'/' | b'?' | b'&' | b'#' | b':')
}

fn next_word(text: &str) -> (&str, &str) {
    let (word, after) = leading(text, |byte| !ends_word(byte));
    if find(word, "://").is_some() {
        return leading(text, |byte| byte == b'=' || !ends_word(byte));
    }
    // An apostrophe inside a word opens no quotation.
    (word, after.strip_prefix('\'').unwrap_or(after))
}

fn trim_punctuation(word: &str) -> &str {
    word.trim_end_matches(['.', ':', '!', '?', '*', '”', '’']).trim_start_matches(['#', '*', '“', '‘'])
}

fn quoted(text: &str) -> Option<(&str, &str)> {
    let quote = text.chars().next().filter(|first| matches!(first, '"' | '\'' | '`'))?;
    cut(text, 1).1.split_once(quote)
}

/// A line that is one `key: value` or `[KIND] value`.
fn labelled(line: &str) -> Option<(&str, &str)> {
    let (label, value) = match line.strip_prefix('[') {
        Some(rest) => rest.split_once("] ")?,
        None => line.split_once(": ").or_else(|| line.split_once(":** "))?,
    };
    let label = label.trim_matches('*');
    let is_plain = |byte: u8| byte.is_ascii_alphabetic() || b" _-".contains(&byte);
    let is_label = label.len() <= 40 && label.bytes().all(is_plain) && label.split(' ').count() <= 3;
    let value = value.trim();
    let value = quoted(value).filter(|(_, after)| after.is_empty()).map_or(value, |(inside, _)| inside);
    let has_more = !line.starts_with('[') && (value.contains(": ") || value.contains([',', '(', '[']));
    (is_label && !has_more).then_some((label, value))
}

/// A line that is one name or path, as in a listing.
fn is_list_entry(line: &str) -> bool {
    let is_path = line.starts_with('/') && !line.starts_with("//") && !line.contains(": ");
    (is_path || !line.bytes().any(ends_word)) && line.ends_with(char::is_alphanumeric)
}

/// The word before `text`, if it labels `text`: `id abc`, `issue #12`, `commit 5d41402a`.
fn introduced_by<'a>(previous: &'a str, text: &str) -> &'a str {
    let is_hash = || text.len() >= 7 && text.bytes().all(|byte| byte.is_ascii_hexdigit()) && is_id_like(text);
    let is_number = || text.starts_with('#') && is_id_like(text);
    let names_id = || previous.eq_ignore_ascii_case("id") && is_id_like(text);
    if !is_id_like(previous) && (is_hash() || is_number() || names_id()) { previous } else { "" }
}

/// Whether a word is unlike ordinary language: it has a digit, or a separator or a capital after its first
/// byte.
fn is_id_like(word: &str) -> bool {
    let inner = word.as_bytes().get(1..).unwrap_or_default();
    let is_marked = |byte: &u8| matches!(byte, b'_' | b'-' | b'.' | b'/' | b'@' | b':' | b'A'..=b'Z');
    word.bytes().any(|byte| byte.is_ascii_digit())
        || (inner.iter().any(is_marked) && inner.iter().any(u8::is_ascii_alphabetic))
}
