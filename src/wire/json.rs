//! JSON kept as the text it arrived in, so that unknown fields and big numbers pass untouched and a
//! large result is never built into a tree.

use std::fmt;
use std::ops::Range;
use std::sync::Arc;

use indexmap::IndexMap;
use serde::de::IgnoredAny;
use serde::{Deserialize, Serialize, Serializer};
use serde_json::value::RawValue;

use super::escape::unescape;
use super::syntax::is_json;
use super::tokens::{Token, Tokens};

/// One valid JSON value, on one line. Clones and parts share the text.
#[derive(Clone)]
pub struct Json {
    source: Arc<String>,
    span: Range<usize>,
}

impl Json {
    /// Validates `text`, without copying it.
    pub fn parse(text: String) -> serde_json::Result<Self> {
        Self::parse_or_return(text).map_err(|(_, error)| error)
    }

    pub(super) fn parse_or_return(text: String) -> Result<Self, (String, serde_json::Error)> {
        if !is_json(&text) {
            let error = serde_json::from_str::<IgnoredAny>(&text).err();
            return Err((text, error.unwrap_or_else(|| serde::de::Error::custom("it is not JSON"))));
        }
        // In valid JSON a raw line break is only ever spacing, but a peer may end a message at it.
        let has_breaks = memchr::memchr2(b'\r', b'\n', text.as_bytes()).is_some();
        let whole = Self::from_valid(if has_breaks { on_one_line(text) } else { text });
        Ok(whole.part(whole.as_str().trim_ascii()))
    }

    /// Takes text that the caller built as one line of valid JSON.
    pub fn from_valid(text: String) -> Self {
        Self { span: 0..text.len(), source: Arc::new(text) }
    }

    /// Encodes `value`. What JSON cannot hold, such as a map with tuples for keys, becomes `null`.
    pub fn of<T: Serialize + ?Sized>(value: &T) -> Self {
        Self::from_valid(serde_json::to_string(value).unwrap_or_else(|_| "null".to_owned()))
    }

    pub fn array_of<'a>(items: impl IntoIterator<Item = &'a Json>) -> Self {
        let items: Vec<&str> = items.into_iter().map(Json::as_str).collect();
        Self::from_valid(format!("[{}]", items.join(",")))
    }

    pub fn as_str(&self) -> &str {
        self.source.get(self.span.clone()).unwrap_or("null")
    }

    pub fn is_null(&self) -> bool {
        self.as_str() == "null"
    }

    pub fn is_true(&self) -> bool {
        self.as_str() == "true"
    }

    pub fn decode<'a, T: Deserialize<'a>>(&'a self) -> Option<T> {
        serde_json::from_str(self.as_str()).ok()
    }

    pub fn string(&self) -> Option<String> {
        self.decode()
    }

    /// The members, if this is an object. If a key is repeated, the last value wins.
    pub fn object(&self) -> Option<Object> {
        let (mut tokens, mut members) = (self.inside(Token::OpenObject)?, IndexMap::default());
        while let Some(Token::Key(key)) = tokens.next() {
            members.insert(unescape(key).into_owned(), self.part(tokens.value()?));
        }
        Some(Object(members))
    }

    pub fn array(&self) -> Option<Vec<Json>> {
        let mut tokens = self.inside(Token::OpenArray)?;
        Some(std::iter::from_fn(|| tokens.value()).map(|item| self.part(item)).collect())
    }

    /// The text is known to be valid, so it is only split, which is several times quicker than parsing it again.
    fn inside(&self, opener: Token<'_>) -> Option<Tokens<'_>> {
        let mut tokens = Tokens::new(self.as_str());
        (tokens.next()? == opener).then_some(tokens)
    }

    /// The value at `slice`, which must be borrowed from this value's text.
    pub fn part(&self, slice: &str) -> Self {
        let start = slice.as_ptr().addr().wrapping_sub(self.source.as_ptr().addr());
        Self { source: Arc::clone(&self.source), span: start..start.saturating_add(slice.len()) }
    }

    /// The memory that this value keeps alive.
    pub fn retained_bytes(&self) -> usize {
        self.source.capacity()
    }

    /// A copy that does not keep the rest of its message alive.
    pub fn detached(&self) -> Self {
        Self::from_valid(self.as_str().to_owned())
    }
}

impl PartialEq for Json {
    fn eq(&self, other: &Self) -> bool {
        self.as_str() == other.as_str()
    }
}

impl Eq for Json {}

impl fmt::Debug for Json {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.as_str())
    }
}

impl Serialize for Json {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let raw: &RawValue = serde_json::from_str(self.as_str()).map_err(serde::ser::Error::custom)?;
        raw.serialize(serializer)
    }
}

impl<'de> Deserialize<'de> for Json {
    fn deserialize<D: serde::Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        Self::parse(Box::<RawValue>::deserialize(deserializer)?.get().to_owned())
            .map_err(serde::de::Error::custom)
    }
}

impl From<Object> for Json {
    fn from(object: Object) -> Self {
        let mut text = String::with_capacity(object.encoded_len());
        object.write(&mut text);
        Self::from_valid(text)
    }
}

impl From<serde_json::Value> for Json {
    fn from(value: serde_json::Value) -> Self {
        Self::of(&value)
    }
}

impl From<&str> for Json {
    fn from(text: &str) -> Self {
        Self::of(text)
    }
}

/// A JSON object opened one level deep, in its original order.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Object(IndexMap<String, Json, ahash::RandomState>);

impl Object {
    pub fn get(&self, key: &str) -> Option<&Json> {
        self.0.get(key)
    }

    pub fn string(&self, key: &str) -> Option<String> {
        self.get(key)?.string()
    }

    pub fn object(&self, key: &str) -> Option<Object> {
        self.get(key)?.object()
    }

    pub fn set(&mut self, key: &str, value: impl Into<Json>) {
        self.0.insert(key.to_owned(), value.into());
    }

    pub fn with(mut self, key: &str, value: impl Into<Json>) -> Self {
        self.set(key, value);
        self
    }

    pub fn remove(&mut self, key: &str) -> Option<Json> {
        self.0.shift_remove(key)
    }

    /// Changes the object under `key`, which is made if there is none.
    pub fn edit<T>(&mut self, key: &str, change: impl FnOnce(&mut Object) -> T) -> T {
        let mut inner = self.object(key).unwrap_or_default();
        let output = change(&mut inner);
        self.set(key, inner);
        output
    }

    pub fn retain(&mut self, mut keep: impl FnMut(&str, &Json) -> bool) {
        self.0.retain(|key, value| keep(key, value));
    }

    pub fn iter(&self) -> impl Iterator<Item = (&str, &Json)> {
        self.0.iter().map(|(key, value)| (key.as_str(), value))
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// The length of the encoded object, if no key needs an escape.
    pub fn encoded_len(&self) -> usize {
        self.iter().map(|(key, value)| key.len() + value.as_str().len() + 4).sum::<usize>() + 2
    }

    pub(super) fn write(&self, out: &mut String) {
        out.push('{');
        self.write_members(out);
        out.push('}');
    }

    pub(super) fn write_members(&self, out: &mut String) {
        for (index, (key, value)) in self.iter().enumerate() {
            if index > 0 {
                out.push(',');
            }
            write_string(key, out);
            out.push(':');
            out.push_str(value.as_str());
        }
    }
}

/// In place, since the text may be large.
fn on_one_line(text: String) -> String {
    let mut bytes = text.into_bytes();
    bytes.iter_mut().for_each(|byte| *byte = if matches!(*byte, b'\r' | b'\n') { b' ' } else { *byte });
    String::from_utf8(bytes).unwrap_or_default()
}

pub(super) fn write_string(text: &str, out: &mut String) {
    if text.bytes().any(|byte| matches!(byte, b'"' | b'\\' | ..b' ')) {
        out.push_str(Json::of(text).as_str());
    } else {
        out.extend(["\"", text, "\""]);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_edit_leaves_other_members_as_they_were_spelled() {
        let text = r#"{"big":1180591620717411303424,"odd":"\ud83d","x":[1.0, 1E2]}"#;
        let object = Json::parse(text.to_owned()).unwrap().object().unwrap().with("a\"b", "c");
        let expected = r#"{"big":1180591620717411303424,"odd":"\ud83d","x":[1.0, 1E2],"a\"b":"c"}"#;
        assert_eq!(Json::from(object).as_str(), expected);
    }

    #[test]
    fn line_breaks_between_tokens_become_spaces() {
        assert_eq!(
            Json::parse(" {\"a\":\r1,\n\"b\":2}\r\n".to_owned()).unwrap().as_str(),
            r#"{"a": 1, "b":2}"#
        );
        assert!(Json::parse("\"a\nb\"".to_owned()).is_err());
    }
}
