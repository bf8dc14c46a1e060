//! The bearer tokens that the operator wrote down.

use ring::hmac;

/// Tokens, each with what it stands for.
pub struct Tokens<T> {
    /// No secret. An HMAC gives all tokens one length, and ring compares tags in constant time.
    key: hmac::Key,
    known: Vec<(hmac::Tag, T)>,
}

impl<T> Tokens<T> {
    pub fn new<'a>(tokens: impl Iterator<Item = (&'a String, T)>) -> Self {
        let key = hmac::Key::new(hmac::HMAC_SHA256, b"readgate");
        let known = tokens.map(|(token, holder)| (hmac::sign(&key, token.as_bytes()), holder)).collect();
        Self { key, known }
    }

    /// Compares with every token, so the time tells neither which one matched nor how nearly.
    pub fn find(&self, token: &str) -> Option<&T> {
        self.known.iter().fold(None, |found, (tag, holder)| {
            hmac::verify(&self.key, token.as_bytes(), tag.as_ref()).map_or(found, |()| Some(holder))
        })
    }
}
