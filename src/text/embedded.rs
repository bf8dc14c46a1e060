//! Finds the JSON in a text, whether it is the whole text or is embedded in prose, a code fence or a log.

use super::MAX_REREADS;
use super::span::cut;
use super::walk::container;
use crate::wire::value_length;

/// The objects and arrays in `text`, in order. A candidate that fails to parse, such as truncated JSON, is
/// searched for valid parts until `MAX_REREADS` is used up.
pub fn json_in(text: &str) -> impl Iterator<Item = &str> {
    let (mut rest, mut rereads_left) = (text, text.len().saturating_mul(MAX_REREADS));
    std::iter::from_fn(move || {
        loop {
            let from_bracket = cut(rest, memchr::memchr2(b'{', b'[', rest.as_bytes())?).1;
            let (candidate, is_json) = match opens_json(from_bracket).then(|| value_length(from_bracket)) {
                Some(Some(length)) => (cut(from_bracket, length).0, true),
                Some(None) => (container(from_bracket), false),
                None => ("", false),
            };
            rereads_left = rereads_left.saturating_sub(candidate.len());
            let skipped = if is_json || rereads_left == 0 { candidate.len().max(1) } else { 1 };
            rest = cut(from_bracket, skipped).1;
            if is_json {
                return Some(candidate);
            }
        }
    })
}

fn opens_json(text: &str) -> bool {
    let (bracket, rest) = cut(text, 1);
    matches!((bracket, rest.trim_ascii_start().bytes().next()), (_, Some(b'"')) | ("[", Some(b'{' | b'[')))
}
