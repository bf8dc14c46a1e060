//! Finds text inside base64, and encodes it again in the same way once it is masked.

use base64::Engine as _;
use base64::alphabet::STANDARD;
use base64::engine::{DecodePaddingMode, GeneralPurpose, GeneralPurposeConfig};

use crate::text::byte_set::ByteSet;
use crate::text::span::{cut, leading};

/// A shorter run is not looked into, unless it is a blob.
const MIN_RUN: usize = 28;
/// Encoders wrap at 60, 64 or 76 characters.
const MIN_LINE: usize = 56;
const UTF16_MARK: [u8; 2] = [0xff, 0xfe];

const ENGINE: GeneralPurpose = GeneralPurpose::new(
    &STANDARD,
    GeneralPurposeConfig::new()
        .with_decode_allow_trailing_bits(true)
        .with_decode_padding_mode(DecodePaddingMode::Indifferent),
);

/// The characters of either alphabet.
static DIGITS: ByteSet = ByteSet::ALPHANUMERIC.with(b"+/-_");

fn is_digit(byte: u8) -> bool {
    DIGITS.has(byte)
}

/// Where the next base64 that starts like text starts, at `from` or later. Most bytes are never looked at: a run
/// of `MIN_RUN` characters has to cover every such stride.
pub fn next_start(text: &str, mut from: usize) -> Option<usize> {
    let bytes = text.as_bytes();
    loop {
        if let Some(gap) = bytes.get(from..from + MIN_RUN)?.iter().rposition(|&byte| !is_digit(byte)) {
            from += gap + 1;
            continue;
        }
        // In JSON as it is written, the letter of an escape may come first.
        let start = from + usize::from(cut(text, from).0.ends_with('\\'));
        if starts_like_text(bytes.get(start..)?) {
            return Some(start);
        }
        from += leading(cut(text, from).1, is_digit).0.len();
    }
}

/// Whether base64 of any length is worth decoding.
pub fn may_be_text(base64: &str) -> bool {
    base64.len() < MIN_RUN || starts_like_text(base64.as_bytes())
}

fn starts_like_text(digits: &[u8]) -> bool {
    // This rules out digests and UUIDs.
    if !digits.iter().take(MIN_RUN).any(u8::is_ascii_uppercase) {
        return false;
    }
    let (mut head, mut decoded) = ([0; MIN_RUN - 4], [0; MIN_RUN]);
    head.iter_mut().zip(digits).for_each(|(to, from)| *to = standard(*from));
    let Some(bytes) = ENGINE.decode_slice(head, &mut decoded).ok().and_then(|length| decoded.get(..length))
    else {
        return false;
    };
    let is_utf8 = || str::from_utf8(bytes).map_or_else(|error| error.error_len().is_none(), |_| true);
    bytes.starts_with(&UTF16_MARK)
        || (!bytes.iter().any(|&byte| is_control(byte))
            && (is_utf8() || bytes.iter().filter(|byte| !byte.is_ascii()).count() == 1))
}

fn standard(digit: u8) -> u8 {
    match digit {
        b'-' => b'+',
        b'_' => b'/',
        _ => digit,
    }
}

fn is_control(byte: u8) -> bool {
    byte < b' ' && !matches!(byte, b'\t' | b'\n' | b'\r' | 0x0c | 0x1b)
}

/// Base64, on one line or wrapped.
pub struct Run<'t> {
    pub text: &'t str,
    /// The width of its lines and what separates them.
    wrap: Option<(usize, &'t str)>,
}

#[derive(Clone, Copy)]
pub enum Charset {
    Utf8,
    Utf16,
    /// Stands for any encoding of one byte a character, since the bytes come back as they were.
    Latin1,
}

impl<'t> Run<'t> {
    /// The run that `text` starts with.
    pub fn at(text: &'t str) -> Self {
        let (first, mut rest) = leading(text, is_digit);
        let gap = leading(cut(rest, 64).0, |byte| byte.is_ascii_whitespace()).0;
        let (mut wrap, mut line) = (None, first);
        while line.len() == first.len()
            && line.len() >= MIN_LINE
            && line.len().is_multiple_of(4)
            && gap.contains('\n')
        {
            let Some((next, after)) = rest.strip_prefix(gap).map(|below| leading(below, is_digit)) else {
                break;
            };
            let ends_line =
                after.trim_start_matches('=').bytes().next().is_none_or(|byte| b"\r\n\"'<".contains(&byte));
            if next.is_empty() || next.len() > first.len() || !ends_line || next.starts_with("--") {
                break;
            }
            (wrap, line, rest) = (Some((first.len(), gap)), next, after);
        }
        let padding = leading(cut(rest, 2).0, |byte| byte == b'=').0;
        Self { text: cut(text, text.len() - rest.len() + padding.len()).0, wrap }
    }

    /// `None` unless the run is text.
    pub fn decode(&self) -> Option<(String, Charset)> {
        let mut digits: Vec<u8> = self.text.bytes().filter(|&byte| is_digit(byte)).map(standard).collect();
        // What is cut short may end in a digit that stands for less than a byte.
        digits.truncate(digits.len() - usize::from(digits.len() % 4 == 1));
        let bytes = ENGINE.decode(digits).ok()?;
        if bytes.starts_with(&UTF16_MARK) {
            let units = bytes.as_chunks().0.iter().map(|unit| u16::from_le_bytes(*unit));
            let text: String = char::decode_utf16(units).collect::<Result<_, _>>().ok()?;
            return (!text.bytes().any(is_control)).then_some((text, Charset::Utf16));
        }
        if bytes.iter().any(|&byte| is_control(byte)) {
            return None;
        }
        Some(match String::from_utf8(bytes) {
            Ok(text) => (text, Charset::Utf8),
            Err(error) => (error.as_bytes().iter().copied().map(char::from).collect(), Charset::Latin1),
        })
    }

    /// `text` in this run's alphabet, padding and lines.
    pub fn encode(&self, text: &str, charset: Charset) -> String {
        let mut encoded = ENGINE.encode(match charset {
            Charset::Utf8 => text.as_bytes().to_vec(),
            Charset::Utf16 => text.encode_utf16().flat_map(u16::to_le_bytes).collect(),
            Charset::Latin1 => text.chars().map(|c| u8::try_from(c).unwrap_or(b'?')).collect(),
        });
        if self.text.contains(['-', '_']) {
            encoded = encoded.replace('+', "-").replace('/', "_");
        }
        if !self.text.ends_with('=') && self.wrap.is_none() && !self.text.len().is_multiple_of(4) {
            encoded.truncate(encoded.trim_end_matches('=').len());
        }
        let Some((width, gap)) = self.wrap else { return encoded };
        let lines: Vec<_> = encoded.as_bytes().chunks(width).map(String::from_utf8_lossy).collect();
        lines.join(gap)
    }
}

/// Whether the text starts as an image, a sound or a PDF does. Their bytes must not move.
pub fn is_media(text: &str) -> bool {
    ["GIF8", "RIFF", "ID3", "OggS", "fLaC", "%PDF", "<svg"].iter().any(|magic| text.starts_with(magic))
}
