//! A walk over the tokens of valid JSON that neither recurses nor allocates.

const BLOCK_BYTES: usize = 32;

/// Keys, strings and scalars are slices of the text as it is written, quotes and escapes included.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Token<'a> {
    OpenObject,
    OpenArray,
    Close,
    Key(&'a str),
    String(&'a str),
    /// A number, `true`, `false` or `null`.
    Scalar(&'a str),
}

/// On text that is not JSON the tokens mean nothing, but the walk still ends.
pub struct Tokens<'a> {
    text: &'a str,
    offset: usize,
}

impl<'a> Tokens<'a> {
    pub fn new(text: &'a str) -> Self {
        Self { text, offset: 0 }
    }

    /// Where the token last returned ends.
    pub fn offset(&self) -> usize {
        self.offset
    }

    /// Passes over the next value whole, and returns it as it is written. `None` at the end of a container.
    pub fn value(&mut self) -> Option<&'a str> {
        let mut depth = match self.next()? {
            Token::String(raw) | Token::Scalar(raw) => return Some(raw),
            Token::OpenObject | Token::OpenArray => 1_usize,
            Token::Key(_) | Token::Close => return None,
        };
        let start = self.offset - 1;
        while depth > 0 {
            match self.next()? {
                Token::OpenObject | Token::OpenArray => depth += 1,
                Token::Close => depth -= 1,
                _ => {}
            }
        }
        self.text.get(start..self.offset)
    }

    fn rest(&self) -> &'a [u8] {
        self.text.as_bytes().get(self.offset..).unwrap_or_default()
    }

    fn string_from(&mut self, start: usize) -> Option<Token<'a>> {
        self.offset = closing_quote(self.text.as_bytes(), self.offset)? + 1;
        let raw = self.text.get(start..self.offset)?;
        let is_key = self.rest().trim_ascii_start().first() == Some(&b':');
        Some(if is_key { Token::Key(raw) } else { Token::String(raw) })
    }
}

/// Where the string ends whose contents start at `from`.
fn closing_quote(bytes: &[u8], mut from: usize) -> Option<usize> {
    loop {
        let quote = from + memchr::memchr(b'"', bytes.get(from..)?)?;
        let backslashes = bytes.get(..quote)?.iter().rev().take_while(|&&byte| byte == b'\\').count();
        if backslashes % 2 == 0 {
            return Some(quote);
        }
        // A string that holds JSON has an escaped quote every few bytes, so those are passed a block at a time.
        from = quote + 1;
        while bytes.get(from - 2..)?.first_chunk().is_some_and(has_only_escaped_quotes) {
            from += BLOCK_BYTES;
        }
    }
}

/// Whether each quote in a block follows exactly one backslash. `bytes` starts with the two before the block.
/// It has no branch, so that it compiles to vector instructions.
fn has_only_escaped_quotes(bytes: &[u8; BLOCK_BYTES + 2]) -> bool {
    bytes.array_windows().fold(true, |all, &[first, second, third]| {
        all & ((third != b'"') | ((second == b'\\') & (first != b'\\')))
    })
}

impl<'a> Iterator for Tokens<'a> {
    type Item = Token<'a>;

    fn next(&mut self) -> Option<Token<'a>> {
        let is_filler = |byte: &u8| matches!(byte, b',' | b':' | ..=b' ');
        self.offset += self.rest().iter().position(|byte| !is_filler(byte))?;
        let (start, first) = (self.offset, *self.rest().first()?);
        self.offset += 1;
        match first {
            b'{' => Some(Token::OpenObject),
            b'[' => Some(Token::OpenArray),
            b'}' | b']' => Some(Token::Close),
            b'"' => self.string_from(start),
            _ => {
                let ends = |byte: &u8| is_filler(byte) || matches!(byte, b'}' | b']');
                self.offset += self.rest().iter().position(ends).unwrap_or(self.rest().len());
                self.text.get(start..self.offset).map(Token::Scalar)
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::Token::*;
    use super::*;

    #[test]
    fn keys_are_told_from_strings_whatever_they_hold() {
        let tokens: Vec<_> = Tokens::new(r#"{"a\":" : ["\\", -1e5,null], "b":{}}"#).collect();
        let (key, string) = (Key(r#""a\":""#), String(r#""\\""#));
        let array = [OpenArray, string, Scalar("-1e5"), Scalar("null"), Close];
        assert_eq!(
            tokens,
            [&[OpenObject, key][..], &array, &[Key("\"b\""), OpenObject, Close, Close]].concat()
        );
    }

    #[test]
    fn a_string_ends_where_the_encoder_ended_it() {
        let mut random = fastrand::Rng::with_seed(1);
        for alphabet in ["\"\\a", "\"aaaa", "\"\"\"\\aaaaaaaaaaaaaaaaé\n"].repeat(500) {
            let alphabet: Vec<char> = alphabet.chars().collect();
            let text: std::string::String =
                (0..random.usize(..200)).filter_map(|_| random.choice(&alphabet)).collect();
            let raw = serde_json::to_string(&text).unwrap();
            let json = format!("[{raw},{raw}]");
            assert_eq!(
                Tokens::new(&json).collect::<Vec<_>>(),
                [OpenArray, String(&raw), String(&raw), Close]
            );
        }
    }
}
