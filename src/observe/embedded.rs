//! Finds the JSON in a text, whether it is all of the text or stands in prose, a code fence or a log.

use serde::de::IgnoredAny;

use super::span::cut;
use super::walk::container;

/// The objects and arrays in `text`, in order. What fails to parse is passed over whole, so that each
/// byte is looked at a fixed number of times.
pub fn json_in(text: &str) -> impl Iterator<Item = &str> {
    let mut rest = text;
    std::iter::from_fn(move || {
        loop {
            let from_bracket = cut(rest, memchr::memchr2(b'{', b'[', rest.as_bytes())?).1;
            if !opens_json(from_bracket) {
                rest = cut(from_bracket, 1).1;
                continue;
            }
            let candidate = container(from_bracket);
            rest = cut(from_bracket, candidate.len()).1;
            if serde_json::from_str::<IgnoredAny>(candidate).is_ok() {
                return Some(candidate);
            }
        }
    })
}

fn opens_json(text: &str) -> bool {
    let (bracket, rest) = cut(text, 1);
    matches!((bracket, rest.trim_ascii_start().bytes().next()), (_, Some(b'"')) | ("[", Some(b'{' | b'[')))
}
