//! A secret that follows its name in text: env files, YAML, headers, query strings, XML, command lines,
//! printed objects and source code. In code most such names are followed by an expression, which stays.

use super::names::{Bar, Names, Role, Secrecy, holds_value, is_name_byte, is_scheme};
use super::values::looks_generated;
use crate::observe::span::{around, cut, is_among, leading, span_of, trailing};

const MAX_NAME: usize = 96;
const QUOTES: [char; 3] = ['"', '\'', '`'];
const BLANKS: [char; 2] = [' ', '\t'];

/// How a value is joined to its name.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Joint {
    /// `name=value`, `--name value` or `<name>value`: nearly always data.
    Tight,
    /// `name: value` or `name = value`: as often code or prose.
    Spaced,
    /// `name is value`, `name:value` or `NAME 'value'`: mostly prose.
    Loose,
}

pub struct Assignment<'t> {
    /// All that was read as the value, secret or not.
    pub value: &'t str,
    pub secret: Option<(&'t str, &'static str)>,
}

/// The whole name of which `stem`, a slice of `text`, is a part.
pub fn name_around<'t>(text: &'t str, stem: &str) -> &'t str {
    let (before, after) = around(text, stem);
    let (mut before, head) = trailing(before, MAX_NAME, is_name_byte);
    let tail = leading(cut(after, MAX_NAME).0, is_name_byte).0;
    if before.ends_with('\\') && head.starts_with(['n', 'r', 't']) {
        before = cut(text, before.len() + 1).0;
    }
    // `API key` and `page token` are names too.
    if let Some(earlier) = before.strip_suffix(' ').filter(|_| head.is_empty() && is_among(stem, "key token"))
    {
        let (earlier, word) = trailing(earlier, MAX_NAME, |byte| byte.is_ascii_alphabetic());
        before = if word.is_empty() { before } else { earlier };
    }
    text.get(before.len()..span_of(text, tail).end).unwrap_or_default()
}

/// The name that the value at the end of `before` is assigned to.
pub fn name_ending(before: &str) -> &str {
    let (before, joint) = trailing(before, 8, |byte| b"\"'\\ :=".contains(&byte));
    if joint.contains([':', '=']) { trailing(before, MAX_NAME, is_name_byte).1 } else { "" }
}

/// What is assigned to `name`, a slice of `text`, if that is a secret's name.
pub fn to<'t>(text: &'t str, name: &str, names: &Names) -> Option<Assignment<'t>> {
    let (before, after) = around(text, name);
    let (joint, rest) = joint(before, name, after)?;
    let in_query = before.ends_with(['?', '&']) || before.ends_with("&amp;") || before.ends_with("\\u0026");
    let secrecy = match names.role(name) {
        Role::Secret(secrecy) => secrecy,
        Role::Plain if in_query => in_query_only(name)?,
        Role::Plain if name.eq_ignore_ascii_case("identified by") => {
            Secrecy { kind: "password", bar: Bar::Any }
        }
        _ => return None,
    };
    let (value, is_data) = match quoted(rest) {
        // In `"password=" + word` the quote closes a string.
        Some(value) => (value, after.starts_with(['"', '\'', '\\']) || !closes_string(value)),
        None if matches!(secrecy.bar, Bar::Header | Bar::Cookie) => (header(rest, secrecy.bar), true),
        None => {
            let value = bare(rest, in_query);
            (value, in_query || is_literal(before, name, joint, value, cut(rest, value.len()).1))
        }
    };
    let is_keyword = name.len() > 4 && !name.contains(char::is_lowercase) && quoted(rest).is_some();
    let is_plausible =
        joint != Joint::Loose || is_keyword || name.ends_with(" by") || has_letter_and_digit(value);
    let secret = secrecy.secret_in(value).filter(|_| is_data && is_plausible);
    Some(Assignment { value, secret: secret.map(|secret| (secret, secrecy.kind)) })
}

/// The token after the word `bearer`, a slice of `text`.
pub fn bearer<'t>(text: &'t str, word: &str) -> Assignment<'t> {
    let value = leading(around(text, word).1, |byte| is_name_byte(byte) || b"+/=~%".contains(&byte)).0;
    let secrecy = Secrecy { kind: "token", bar: Bar::Opaque };
    Assignment {
        value,
        secret: secrecy.secret_in(value.trim_end_matches('.')).map(|secret| (secret, secrecy.kind)),
    }
}

/// A presigned URL is a credential by its signature.
fn in_query_only(name: &str) -> Option<Secrecy> {
    if is_among(name, "sig signature X-Amz-Signature X-Goog-Signature oauth_signature") {
        return Some(Secrecy { kind: "signature", bar: Bar::Opaque });
    }
    (name == "key").then_some(Secrecy { kind: "key", bar: Bar::Generated })
}

/// The joint after a name, and the text from its value on.
fn joint<'t>(before: &str, name: &str, after: &'t str) -> Option<(Joint, &'t str)> {
    if before.ends_with('<') && after.starts_with('>') {
        return Some((Joint::Tight, cut(after, 1).1));
    }
    let closed = leading(after, |byte| b"\\\"'`]*".contains(&byte)).1;
    let closed = value_of_pair(closed).unwrap_or(closed);
    let spaced = closed.trim_start_matches(BLANKS);
    let Some(rest) = [":=", "=>", "=", ":"].iter().find_map(|sign| spaced.strip_prefix(sign)) else {
        let rest = after.strip_prefix(' ')?;
        let is_flag =
            name.starts_with("--") && !rest.starts_with('-') && !rest.starts_with(char::is_uppercase);
        let is_last = || bare(rest, false).len() == leading(cut(rest, 128).0, |byte| byte != b'\n').0.len();
        return match rest.strip_prefix("is: ").or_else(|| rest.strip_prefix("is ")) {
            Some(rest) => Some((Joint::Loose, rest)),
            None if is_flag => Some((Joint::Spaced, rest)),
            None => (rest.starts_with(QUOTES)
                || name.starts_with("--")
                || (before.ends_with([' ', '\n']) && name == "password" && is_last()))
            .then_some((Joint::Loose, rest)),
        };
    };
    if rest.starts_with(['=', ':']) {
        return None;
    }
    let value = rest.strip_prefix("** ").unwrap_or(rest).trim_start_matches(BLANKS);
    let is_tight = closed.len() == value.len() + 1;
    match (spaced.starts_with(':'), is_tight) {
        (false, true) => Some((Joint::Tight, value)),
        // `NAME= other` assigns nothing.
        (false, false) if closed.starts_with("= ") && !name.contains(char::is_lowercase) => None,
        // In `arn:aws:secretsmanager:...:secret:name` the colons only part a name.
        (true, true) if closed.len() == after.len() && !value.starts_with(QUOTES) => {
            (!before.ends_with([':', '/'])).then_some((Joint::Loose, value))
        }
        (true, _) => Some((Joint::Spaced, after_type(value).unwrap_or(value))),
        (false, false) => Some((Joint::Spaced, value)),
    }
}

/// In `name: API_KEY` with `value: ...` next, the text from the second joint on.
fn value_of_pair(text: &str) -> Option<&str> {
    let (gap, rest) =
        leading(cut(text, 64).0, |byte| byte.is_ascii_whitespace() || b",\\\"'".contains(&byte));
    let key = leading(rest, is_name_byte).0;
    (!gap.is_empty() && holds_value(key)).then(|| around(text, key).1.trim_start_matches(['\\', '"', '\'']))
}

/// In `password: str = "..."`, the text from the quote on.
fn after_type(text: &str) -> Option<&str> {
    let name = leading(cut(text, 32).0, |byte| byte.is_ascii_alphabetic() || byte == b'&').0;
    cut(text, name.len()).1.strip_prefix(" = ").filter(|value| value.starts_with(QUOTES))
}

/// The inside of the string that `text` starts with, to the end of the line if it was cut short. Its quotes
/// are escaped where the text is itself quoted.
fn quoted(text: &str) -> Option<&str> {
    let text = text.strip_prefix(['b', 'u', 'r']).unwrap_or(text);
    let (escapes, rest) = leading(text, |byte| byte == b'\\');
    let quote = rest.chars().next().filter(|first| QUOTES.contains(first))?;
    let inside = cut(rest, 1).1;
    for (at, end) in inside.match_indices([quote, '\n', '\r']) {
        let value = cut(inside, at).0;
        let backslashes = trailing(value, usize::MAX, |byte| byte == b'\\').1.len();
        if !end.starts_with(quote) {
            return Some(value);
        }
        if backslashes % (2 * escapes.len() + 2) == escapes.len() {
            return Some(cut(value, at - escapes.len()).0);
        }
    }
    Some(inside)
}

fn closes_string(value: &str) -> bool {
    value.starts_with([' ', ')', ',', ';', ']', '}'])
        || (value.starts_with(['+', '.']) && value.ends_with(['+', '.', ')']))
}

fn header(text: &str, bar: Bar) -> &str {
    let (word, rest) = leading(text, |byte| byte > b' ' && !b"\"'`\\".contains(&byte));
    let has_fields = bar == Bar::Cookie || is_among(word, "digest oauth aws4-hmac-sha256");
    match rest.strip_prefix(' ') {
        _ if has_fields => {
            leading(text, |byte| {
                byte >= b' ' && !b"'`\\".contains(&byte) && (byte != b'"' || bar != Bar::Cookie)
            })
            .0
        }
        Some(token) if is_scheme(word) => cut(text, word.len() + 1 + bare(token, false).len()).0,
        _ => bare(text, false),
    }
}

/// The value without quotes that `text` starts with. Punctuation ends it only where no password would go on.
fn bare(text: &str, in_query: bool) -> &str {
    let ends = |&(at, byte): &(usize, u8)| {
        let next = || cut(text, at + 1).1;
        match byte {
            ..=b' ' => true,
            b'&' | b'#' | b'"' | b'\'' | b'\\' | b')' | b'<' | b'>' if in_query => true,
            b'&' | b';' | b',' => {
                let (word, rest) = leading(cut(next(), 32).0, |byte| is_name_byte(byte) || byte == b' ');
                word.is_empty() && rest.starts_with(QUOTES) || rest.starts_with(['=', ':'])
            }
            b'"' | b'\'' | b'`' => !next().starts_with(char::is_alphanumeric),
            b'\\' => next().starts_with(['n', 'r', 't', '"', '\'', '\\']),
            b'<' => next().starts_with('/'),
            _ => false,
        }
    };
    let word = cut(text, text.bytes().enumerate().find(ends).map_or(text.len(), |(at, _)| at)).0;
    let opens = word.contains(['(', '[', '{']);
    word.trim_end_matches(|c| matches!(c, ',' | ';' | '.') || (!opens && matches!(c, ')' | ']' | '}')))
}

/// Whether a value without quotes is data, and neither an expression nor the start of a sentence.
fn is_literal(before: &str, name: &str, joint: Joint, value: &str, after: &str) -> bool {
    let (path, operator) = leading(value, |byte| byte.is_ascii_alphanumeric() || b"_.".contains(&byte));
    let is_plain_name = !path.contains(char::is_numeric) || path.contains(['_', '.']);
    let is_call =
        operator.starts_with(['(', '[', '<']) && (is_plain_name || operator.ends_with([')', ']', '>']));
    let is_operation =
        ["::", "->", "?.", "${", "$(", "{{", "<%"].iter().any(|sign| operator.starts_with(sign));
    let is_prefixed = path.is_empty()
        && value.starts_with(['&', '*', '!', '{', '@', ':', '-'])
        && !has_letter_and_digit(value);
    if is_call || is_operation || is_prefixed {
        return false;
    }
    if looks_generated(value) || !operator.trim_end_matches([':', '?']).is_empty() {
        return true;
    }
    let is_member =
        path.split_once('.').is_some_and(|(_, member)| member.starts_with(|c: char| !c.is_ascii_digit()));
    let is_argument = after.starts_with([',', ')']);
    if has_letter_and_digit(value) {
        let is_variable = is_member || value.contains('_') || value.starts_with(cut(name, 8).0);
        let is_code = is_argument || after.starts_with(';') || is_member;
        return !(is_variable && is_code && (joint != Joint::Tight || is_argument))
            && !is_among(value, "u8 u32 u64 i32 i64 bytes32");
    }
    if joint == Joint::Tight {
        return !is_argument && !is_member && !name.starts_with("self.");
    }
    let rest_of_line = cut(after, 64).0.trim_start_matches(BLANKS);
    let ends_line = rest_of_line.is_empty()
        || rest_of_line.starts_with(['\r', '\n', '#'])
        || rest_of_line.starts_with("\\n");
    let is_number = value.len() >= 4 && value.bytes().all(|byte| byte.is_ascii_digit());
    let is_variable = is_member
        || value.contains('_')
        || name.ends_with(value)
        || value.ends_with(':')
        || is_type_name(value);
    let is_statement = ["self.", "this."].iter().any(|owner| name.starts_with(owner))
        || ["let ", "var ", "const ", "val "].iter().any(|keyword| before.ends_with(keyword));
    (is_number || ends_line && !is_variable) && !is_statement
}

/// `SecretStr`, `userPassword`: a name in camel case that speaks of a secret.
fn is_type_name(value: &str) -> bool {
    ["Secret", "Password", "Token", "Key", "Str"].iter().any(|word| value.contains(word))
}

fn has_letter_and_digit(value: &str) -> bool {
    value.contains(char::is_alphabetic) && value.contains(char::is_numeric)
}
