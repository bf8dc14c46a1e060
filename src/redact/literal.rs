//! Finds where a value in text ends.

use super::separator::QUOTES;
use super::threshold::{Threshold, is_scheme};
use super::values::is_name_byte;
use crate::text::span::{around, cut, is_listed, leading, trailing};

/// The contents of the string literal that `text` starts with, up to the end of the line if it is unterminated.
/// Its quotes may be escaped, as they are when `text` is itself inside a string.
pub fn quoted(text: &str) -> Option<&str> {
    let text = text.strip_prefix(['b', 'u', 'r', 'N']).unwrap_or(text);
    let text = if text.starts_with("\"\"\"") || text.starts_with("'''") { cut(text, 2).1 } else { text };
    let (escapes, rest) = leading(text, |byte| byte == b'\\');
    let quote = rest.chars().next().filter(|first| QUOTES.contains(first))?;
    let inside = cut(rest, 1).1;
    for (at, end) in inside.match_indices([quote, '\n', '\r']) {
        let value = cut(inside, at).0;
        let backslashes = trailing(value, usize::MAX, |byte| byte == b'\\').1.len();
        if !end.starts_with(quote) {
            return Some(value.trim_end_matches('\\'));
        }
        if backslashes % (2 * escapes.len() + 2) == escapes.len() {
            return Some(cut(value, at - escapes.len()).0);
        }
    }
    Some(inside)
}

/// Whether `value`, which `rest` starts with in quotes, is a string. It may be the code between two strings, as in
/// `"password=" + word + "&"`. It and `name` are slices of `text`.
pub fn is_string(text: &str, name: &str, rest: &str, value: &str) -> bool {
    let ((before, after_name), after) = (around(text, name), around(text, value).1);
    if rest.starts_with('`') {
        return value.contains(char::is_alphabetic)
            && value.contains(char::is_numeric)
            && !value.contains("${")
            && !value.contains(' ');
    }
    let is_key = after_name.starts_with(['"', '\'', '\\']) && before.ends_with(['"', '\'']);
    if is_key || value.starts_with(char::is_alphanumeric) {
        // After a string comes no letter, but after the start of the next string one may.
        return !cut(after, 1).1.starts_with(char::is_alphanumeric)
            || !after.starts_with(QUOTES)
            || !value.contains(['(', '=', '?', ' ']);
    }
    let is_joined = value.starts_with(['+', '.']) && value.ends_with(['+', '.', ')', ',', '(']);
    let is_code = is_joined || value.starts_with([' ', '\t', ')', ',', ';', ']', '}']);
    !is_code && open_quote(before).is_none_or(|quote| !rest.starts_with(quote))
}

/// The quote of the string that `before` ends inside. The nearest quote on the line tells, since opening and
/// closing quotes have different neighbours.
pub fn open_quote(before: &str) -> Option<char> {
    let near = cut(before, before.len().saturating_sub(256)).1;
    let at = near.bytes().rposition(|byte| b"\"'`\n".contains(&byte))?;
    let (outside, inside) = cut(near, at);
    let quote = inside.chars().next().filter(|quote| *quote != '\n')?;
    let (outside, prefix) = trailing(outside, 2, |byte| b"fbru".contains(&byte));
    let may_open = outside.bytes().next_back().is_none_or(|last| b"([{,=:+?&|! \t\n".contains(&last));
    let may_close = prefix.is_empty() && cut(inside, 1).1.starts_with([',', ')', ']', '}', ':', '+', '.']);
    (may_open && !may_close).then_some(quote)
}

/// The value of the `Authorization` or `Cookie` header that `text` starts with.
pub fn header(text: &str, threshold: Threshold) -> &str {
    let (word, rest) = leading(cut(text, 32).0, |byte| byte != b' ');
    if threshold == Threshold::Cookie {
        leading(text, |byte| byte >= b' ' && !b"\"'`\\".contains(&byte)).0
    } else if is_listed(word, "digest oauth aws4-hmac-sha256") {
        leading(text, |byte| byte >= b' ' && !b"'`".contains(&byte)).0
    } else if is_scheme(word) && !rest.is_empty() {
        cut(text, word.len() + 1 + word_at(cut(text, word.len() + 1).1).len()).0
    } else {
        word_at(text)
    }
}

/// The value of the query parameter that `text` starts with.
pub fn in_query(text: &str) -> &str {
    let value = leading(text, |byte| byte > b' ' && !b"&#\"'`\\)<>".contains(&byte)).0;
    without_closers(value)
}

/// The word that `text` starts with. Passwords contain punctuation, so that ends the word only where what follows
/// looks like syntax.
pub fn word_at(text: &str) -> &str {
    let ends = |&(at, byte): &(usize, u8)| {
        let next = || cut(text, at + 1).1;
        match byte {
            ..=b' ' => true,
            b'&' | b';' | b',' => {
                let (word, rest) = leading(cut(next(), 32).0, |byte| is_name_byte(byte) || byte == b' ');
                (word.is_empty() && rest.starts_with(QUOTES)) || rest.starts_with(['=', ':'])
            }
            b'"' | b'\'' | b'`' => !next().starts_with(char::is_alphanumeric),
            b'\\' => next().starts_with(['n', 'r', 't', '"', '\'', '\\']),
            b'<' => next().starts_with('/'),
            _ => false,
        }
    };
    without_closers(cut(text, text.bytes().enumerate().find(ends).map_or(text.len(), |(at, _)| at)).0)
}

/// `word` without the punctuation that belongs to what is around it.
fn without_closers(word: &str) -> &str {
    let opens = word.contains(['(', '[', '{']);
    let word = word.strip_suffix("):").unwrap_or(word);
    word.trim_end_matches(|c| matches!(c, ',' | ';' | '.') || (!opens && matches!(c, ')' | ']' | '}')))
}

/// The phone number, id or date that `text` starts with, which may have spaces in it.
pub fn digits_at(text: &str) -> &str {
    let field =
        leading(cut(text, 48).0, |byte| byte.is_ascii_alphanumeric() || b" +()-./:".contains(&byte)).0;
    let starts_next_field = |word: &&str| {
        word.ends_with(':') || cut(text, field.len()).1.starts_with('=') && field.ends_with(word)
    };
    let mut end = 0;
    for word in field.split(' ').take_while(|word| !starts_next_field(word)).filter(|word| !word.is_empty()) {
        // A month's name, or the letter that ends an id.
        if word.contains(|c: char| c.is_ascii_digit())
            || (word.len() == 1 && word.starts_with(char::is_uppercase))
        {
            end = field.len() - around(field, word).1.len();
        } else if !word.starts_with(char::is_uppercase) {
            break;
        }
    }
    let value = cut(field, end).0.trim_end_matches('.');
    if value.contains('(') { value } else { value.trim_end_matches(')') }
}

/// The words from the start of `text` to the end of its line or a comment, if they are all plain.
pub fn phrase_at(text: &str) -> Option<&str> {
    let (phrase, rest) = leading(cut(text, 256).0, |byte| {
        byte.is_ascii_alphanumeric() || matches!(byte, b' ' | b'-' | b'!' | 0x80..)
    });
    (rest.is_empty() || rest.starts_with(['\r', '\n', '#'])).then(|| phrase.trim_ascii_end())
}
