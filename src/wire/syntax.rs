//! Checks that text is JSON, by RFC 8259, in one pass and without recursion.
//!
//! serde_json accepts the same texts, and a test compares the two. But it stops at every escape, which makes it
//! several times slower on the usual result, JSON inside a string.

use super::string::string_end;

/// Whether `text` is one JSON value, perhaps with white space around it.
pub fn is_json(text: &str) -> bool {
    value_length(text).is_some_and(|length| skip_space(text.as_bytes(), length) == text.len())
}

/// Where the JSON value ends that `text` starts with.
pub fn value_length(text: &str) -> Option<usize> {
    // The closing bracket of each open container.
    let (bytes, mut closers, mut at) = (text.as_bytes(), Vec::new(), 0);
    loop {
        if closers.last() == Some(&b'}') {
            at = skip_space(bytes, skip_string(bytes, skip_space(bytes, at))?);
            at += (bytes.get(at) == Some(&b':')).then_some(1)?;
        }
        at = skip_space(bytes, at);
        at = match bytes.get(at..)? {
            [opener @ (b'{' | b'['), ..] => {
                let closer = if *opener == b'{' { b'}' } else { b']' };
                at = skip_space(bytes, at + 1);
                if bytes.get(at) != Some(&closer) {
                    closers.push(closer);
                    continue;
                }
                at + 1
            }
            [b'"', ..] => skip_string(bytes, at)?,
            [b't', b'r', b'u', b'e', ..] | [b'n', b'u', b'l', b'l', ..] => at + 4,
            [b'f', b'a', b'l', b's', b'e', ..] => at + 5,
            number => bytes.len() - after_number(number)?.len(),
        };
        loop {
            let Some(closer) = closers.last() else { return Some(at) };
            at = skip_space(bytes, at) + 1;
            match bytes.get(at - 1)? {
                b',' => break,
                byte if byte == closer => closers.pop(),
                _ => return None,
            };
        }
    }
}

#[inline]
fn skip_space(bytes: &[u8], mut at: usize) -> usize {
    while matches!(bytes.get(at), Some(b' ' | b'\n' | b'\r' | b'\t')) {
        at += 1;
    }
    at
}

#[inline]
fn skip_string(bytes: &[u8], at: usize) -> Option<usize> {
    let (end, is_valid) = (bytes.get(at) == Some(&b'"')).then(|| string_end(bytes, at))??;
    is_valid.then_some(end)
}

fn after_number(bytes: &[u8]) -> Option<&[u8]> {
    let whole = bytes.strip_prefix(b"-").unwrap_or(bytes);
    let mut rest = whole.strip_prefix(b"0").or_else(|| after_digits(whole))?;
    if let [b'.', fraction @ ..] = rest {
        rest = after_digits(fraction)?;
    }
    if let [b'e' | b'E', b'+' | b'-', exponent @ ..] | [b'e' | b'E', exponent @ ..] = rest {
        rest = after_digits(exponent)?;
    }
    Some(rest)
}

/// There must be at least one.
fn after_digits(bytes: &[u8]) -> Option<&[u8]> {
    let count = bytes.iter().take_while(|byte| byte.is_ascii_digit()).count();
    bytes.get(count..).filter(|_| count > 0)
}

#[cfg(test)]
mod tests {
    use serde::de::IgnoredAny;

    use super::*;

    fn check(text: &str) -> bool {
        let expected = serde_json::from_str::<IgnoredAny>(text).is_ok();
        assert_eq!(is_json(text), expected, "{text:?}");
        expected
    }

    #[test]
    fn every_short_text_is_judged_as_serde_json_judges_it() {
        for (alphabet, longest) in [(r#"[]{}",: 1"#, 5), ("01-+.e", 6), ("\"\\nu0\n", 6)] {
            let mut texts = vec![String::new()];
            for _ in 0..longest {
                texts = texts
                    .iter()
                    .flat_map(|text| alphabet.chars().map(move |c| format!("{text}{c}")))
                    .collect();
                texts.iter().for_each(|text| _ = check(text));
            }
        }
    }

    #[test]
    fn so_is_a_damaged_document() {
        let document = r#" {"a": [1, -0.5E+3, true, false, null, {}, [ ]], "é\u00e9\ud83d": {"b": {"c": ""}},
            "text": "[{\"id\":\"row-1\",\"path\":\"C:\\\\a\\\\\",\"said\":\"\\\"no\\\"\"}]\n\t\/\b\f\r\\"} "#;
        let (mut random, mut valid) = (fastrand::Rng::with_seed(1), 0);
        let alphabet: Vec<char> = document.chars().chain("\0\u{b}\u{c}\u{1f}\u{7f}'x".chars()).collect();
        for _ in 0..20_000 {
            let mut text: Vec<char> = document.chars().collect();
            for _ in 0..random.usize(1..4) {
                let at = random.usize(..text.len() - 1);
                let inserted = random.choice(&alphabet).filter(|_| random.bool()).copied();
                text.splice(at..at + random.usize(..2), inserted);
            }
            valid += usize::from(check(&String::from_iter(text)));
        }
        assert!((2_000..18_000).contains(&valid), "{valid} were valid");
    }
}
