//! Finds the end of a JSON string. Every byte of every message passes through here several times.

use super::block::{BLOCK_BYTES, control_positions, positions};

/// The offset after the string whose opening quote is at `start`, and whether JSON allows all that it holds.
#[inline(always)]
pub fn string_end(bytes: &[u8], start: usize) -> Option<(usize, bool)> {
    let (mut at, mut is_valid) = (start + 1, true);
    loop {
        at = skip_ordinary(bytes, at);
        match bytes.get(at..)? {
            [] => return None,
            [b'"', ..] => return Some((at + 1, is_valid)),
            [b'\\', escape @ ..] => (at, is_valid) = (at + 2, is_valid && is_escape(escape)),
            [byte, ..] => (at, is_valid) = (at + 1, is_valid && *byte >= b' '),
        }
    }
}

fn is_escape(after_backslash: &[u8]) -> bool {
    match after_backslash {
        [b'"' | b'\\' | b'/' | b'b' | b'f' | b'n' | b'r' | b't', ..] => true,
        [b'u', rest @ ..] => {
            rest.first_chunk::<4>().is_some_and(|digits| digits.iter().all(u8::is_ascii_hexdigit))
        }
        _ => false,
    }
}

/// Skips what is certainly valid, a block at a time: plain text, and the escapes `\"` and `\n`, which come every
/// few bytes where a string holds JSON or code. Neither `at` nor the result is inside an escape.
#[inline(always)]
fn skip_ordinary(bytes: &[u8], mut at: usize) -> usize {
    // 1 if the block before ended in a backslash.
    let mut carry = 0;
    while let Some([block @ .., last]) = bytes.get(at..).and_then(<[u8]>::first_chunk::<{ BLOCK_BYTES + 1 }>)
    {
        let (quotes, backslashes) = (positions(block, b'"'), positions(block, b'\\'));
        let closing_quotes = quotes & !(backslashes << 1 | carry);
        let before_usual = (quotes | positions(block, b'n')) >> 1
            | u32::from(matches!(last, b'"' | b'n')) << (BLOCK_BYTES - 1);
        let stops = closing_quotes | (backslashes & !before_usual) | control_positions(block);
        if stops != 0 {
            return at + stops.trailing_zeros() as usize;
        }
        (at, carry) = (at + BLOCK_BYTES, backslashes >> (BLOCK_BYTES - 1));
    }
    at + carry as usize
}
