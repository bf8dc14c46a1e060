//! Unescapes a JSON string, and maps offsets in the unescaped text back to the string as it is written.

use std::borrow::Cow;

use super::block::{BLOCK_BYTES, positions};

/// The text of a key or string token, in one allocation at most. Half a surrogate pair, which a server leaves
/// behind when it cuts a string short, becomes a replacement character.
#[inline]
pub fn unescape(raw: &str) -> Cow<'_, str> {
    let contents = raw.get(1..raw.len().saturating_sub(1)).unwrap_or_default();
    if contents.as_bytes().contains(&b'\\') {
        Cow::Owned(unescaped(contents))
    } else {
        Cow::Borrowed(contents)
    }
}

fn unescaped(contents: &str) -> String {
    let (mut rest, mut text) = (contents.as_bytes(), Vec::with_capacity(contents.len()));
    while let Some(&first) = rest.first() {
        let used = match rest.first_chunk().map_or(0, |window| push_block(window, &mut text)) {
            0 if first == b'\\' => {
                let (character, length) = read_escape(rest);
                text.extend_from_slice(character.encode_utf8(&mut [0; 4]).as_bytes());
                length
            }
            0 => {
                text.push(first);
                1
            }
            used => used,
        };
        rest = rest.get(used..).unwrap_or_default();
    }
    String::from_utf8(text).unwrap_or_else(|error| String::from_utf8_lossy(error.as_bytes()).into_owned())
}

/// Unescapes the first block of `window`, up to any escape other than `\"` and `\n`. Returns how many bytes that used.
/// Every copy has a block's length, since the runs between escapes are too short for memcpy to pay.
#[inline(always)]
fn push_block(window: &[u8; 2 * BLOCK_BYTES + 1], text: &mut Vec<u8>) -> usize {
    let mut backslashes = window.first_chunk().map_or(0, |block| positions(block, b'\\'));
    let (mut used, mut made, mut block) = (0, 0, [0; 2 * BLOCK_BYTES]);
    loop {
        if let (Some(run), Some(room)) =
            (window.get(used..used + BLOCK_BYTES), block.get_mut(made..made + BLOCK_BYTES))
        {
            room.copy_from_slice(run);
        }
        let run_end = used.max(BLOCK_BYTES.min(backslashes.trailing_zeros() as usize));
        (used, made) = (run_end, made + run_end - used);
        match (backslashes, window.get(used + 1), block.get_mut(made)) {
            (1.., Some(b'"'), Some(byte)) => *byte = b'"',
            (1.., Some(b'n'), Some(byte)) => *byte = b'\n',
            _ => break,
        }
        (used, made, backslashes) = (used + 2, made + 1, backslashes & (backslashes - 1));
    }
    text.extend_from_slice(block.split_at(BLOCK_BYTES).0);
    text.truncate(text.len() - BLOCK_BYTES + made);
    used
}

/// Decodes the escape at the start of `text`, and returns its character and its length.
#[inline]
fn read_escape(text: &[u8]) -> (char, usize) {
    let character = match text.get(1) {
        Some(b'u') => return read_unicode_escape(text),
        Some(b'n') => '\n',
        Some(b'r') => '\r',
        Some(b't') => '\t',
        Some(b'b') => '\u{8}',
        Some(b'f') => '\u{c}',
        Some(&byte) if byte.is_ascii() => char::from(byte),
        _ => return ('\\', 1),
    };
    (character, 2)
}

fn read_unicode_escape(text: &[u8]) -> (char, usize) {
    let digits = |at: usize| str::from_utf8(text.get(at..at + 6)?.strip_prefix(b"\\u")?).ok();
    let unit = |at: usize| u16::from_str_radix(digits(at)?, 16).ok();
    match char::decode_utf16([0, 6].into_iter().map_while(unit)).next() {
        Some(Ok(character)) => (character, character.len_utf16() * 6),
        _ => (char::REPLACEMENT_CHARACTER, 6),
    }
}

/// Turns offsets in `unescape(raw)` into offsets in `raw`. They must come in ascending order.
pub struct Offsets<'a> {
    raw: &'a str,
    in_raw: usize,
    in_text: usize,
}

impl<'a> Offsets<'a> {
    pub fn new(raw: &'a str) -> Self {
        Self { raw, in_raw: 1, in_text: 0 }
    }

    pub fn raw_offset(&mut self, offset: usize) -> usize {
        while self.in_text < offset {
            let (text_length, raw_length) = if self.raw.as_bytes().get(self.in_raw) == Some(&b'\\') {
                let (character, length) =
                    read_escape(self.raw.as_bytes().get(self.in_raw..).unwrap_or_default());
                (character.len_utf8(), length)
            } else {
                (1, 1)
            };
            self.in_text += text_length;
            self.in_raw += raw_length;
        }
        self.in_raw
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_offset_finds_its_spelling_past_every_kind_of_escape() {
        let raw = r#""\"é\u00e9\ud83d\ude00\ud83d\/\\x\n""#;
        let text = unescape(raw);
        assert_eq!(text, "\"éé😀\u{fffd}/\\x\n");
        assert_eq!(Some(Offsets::new(raw).raw_offset(text.find('x').unwrap())), raw.find('x'));
    }

    #[test]
    fn what_an_encoder_escaped_comes_back() {
        let (mut random, alphabet) =
            (fastrand::Rng::with_seed(1), ['a', 'a', ']', '"', '\\', '\n', '\u{1}', 'é', '😀']);
        for _ in 0..2000 {
            let text: String = (0..random.usize(..40)).filter_map(|_| random.choice(alphabet)).collect();
            assert_eq!(unescape(&serde_json::to_string(&text).unwrap()), text);
        }
    }
}
