//! A walk over the tokens of valid JSON that neither recurses nor allocates.

use super::string::string_end;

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
}

impl<'a> Iterator for Tokens<'a> {
    type Item = Token<'a>;

    #[inline]
    fn next(&mut self) -> Option<Token<'a>> {
        let (bytes, mut start) = (self.text.as_bytes(), self.offset);
        while is_filler(*bytes.get(start)?) {
            start += 1;
        }
        self.offset = start + 1;
        match bytes.get(start)? {
            b'{' => Some(Token::OpenObject),
            b'[' => Some(Token::OpenArray),
            b'}' | b']' => Some(Token::Close),
            b'"' => {
                self.offset = string_end(bytes, start)?.0;
                let (raw, after) = (self.text.get(start..self.offset)?, bytes.get(self.offset..)?);
                Some(if after.trim_ascii_start().starts_with(b":") {
                    Token::Key(raw)
                } else {
                    Token::String(raw)
                })
            }
            _ => {
                while bytes
                    .get(self.offset)
                    .is_some_and(|&byte| !is_filler(byte) && !matches!(byte, b'}' | b']'))
                {
                    self.offset += 1;
                }
                self.text.get(start..self.offset).map(Token::Scalar)
            }
        }
    }
}

fn is_filler(byte: u8) -> bool {
    matches!(byte, b',' | b':' | ..=b' ')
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
