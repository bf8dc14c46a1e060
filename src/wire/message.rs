//! JSON-RPC messages. Each is encoded again from its parsed parts, so a peer reads what readgate read.

use std::fmt;

use super::json::write_string;
use super::tokens::{Token, Tokens};
use super::{ErrorCode, Json, Object, RpcError};
use crate::quota::{OverBudget, Reservation};

/// What each value of a request counts as, beside its text, since arguments are built into a tree.
const VALUE_BYTES: usize = 64;

/// A request id or a progress token, in one canonical spelling. `1` and `"1"` differ.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Id(String);

impl Id {
    pub fn read(json: &Json) -> Option<Self> {
        match json.as_str().as_bytes().first()? {
            b'"' => Some(Self(Json::of(&json.string()?).as_str().to_owned())),
            b'-' | b'0'..=b'9' => Some(Self(json.as_str().to_owned())),
            _ => None,
        }
    }

    /// The number of the request that a reply with this id answers. Some servers quote it, and readgate gives
    /// no request a string of digits.
    pub fn number(&self) -> Option<u64> {
        self.0.strip_prefix('"').and_then(|quoted| quoted.strip_suffix('"')).unwrap_or(&self.0).parse().ok()
    }
}

impl From<u64> for Id {
    fn from(number: u64) -> Self {
        Self(number.to_string())
    }
}

impl From<&Id> for Json {
    fn from(id: &Id) -> Self {
        Self::from_valid(id.0.clone())
    }
}

impl fmt::Display for Id {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}

#[derive(Clone, Debug)]
pub enum Message {
    Request(Request),
    Notification(Notification),
    Response(Response),
}

#[derive(Clone, Debug)]
pub struct Request {
    pub id: Id,
    pub method: String,
    pub params: Object,
    /// Members of the envelope that JSON-RPC does not define.
    pub extra: Object,
}

#[derive(Clone, Debug)]
pub struct Notification {
    pub method: String,
    pub params: Object,
    pub extra: Object,
}

#[derive(Clone, Debug)]
pub struct Response {
    /// Absent only on an error about a request whose id could not be read.
    pub id: Option<Id>,
    /// The `result` or the `error`.
    pub body: Result<Object, Object>,
    pub extra: Object,
}

impl Message {
    /// Sorts an envelope into one of the three kinds, or says what keeps it from being any.
    pub(super) fn from_envelope(mut envelope: Object) -> Result<Self, &'static str> {
        if envelope.remove("jsonrpc").and_then(|version| version.string()).as_deref() != Some("2.0") {
            return Err("it lacks \"jsonrpc\": \"2.0\"");
        }
        let id = envelope.remove("id");
        // Some peers write an absent member as null.
        let mut take = |key| envelope.remove(key).filter(|value| !value.is_null());
        let (method, params, result, error) = (take("method"), take("params"), take("result"), take("error"));
        let body = match (&method, result, error) {
            (Some(_), None, None) => None,
            (None, Some(result), None) => Some(Ok(result.object().ok_or("its result is not an object")?)),
            (None, None, Some(error)) => Some(Err(error.object().ok_or("its error is not an object")?)),
            _ => return Err("it must have exactly one of method, result and error"),
        };
        if let Some(body) = body {
            return Ok(Self::Response(Response {
                id: id.as_ref().and_then(Id::read),
                body,
                extra: envelope,
            }));
        }
        let method = method.and_then(|method| method.string()).ok_or("its method is not a string")?;
        let params =
            params.map(|params| params.object().ok_or("its params are not an object")).transpose()?;
        let (params, extra) = (params.unwrap_or_default(), envelope);
        Ok(match id {
            Some(id) => {
                let id = Id::read(&id).ok_or("its id is neither a string nor a number")?;
                Self::Request(Request { id, method, params, extra })
            }
            None => Self::Notification(Notification { method, params, extra }),
        })
    }

    pub fn encode(&self) -> String {
        match self {
            Self::Request(request) => request.encode(),
            Self::Notification(notification) => notification.encode(),
            Self::Response(response) => response.encode(),
        }
    }
}

impl Request {
    /// A request of readgate's own. The connection that sends it gives it its id.
    pub fn new(method: &str, params: Object) -> Self {
        Self { id: Id::from(0), method: method.to_owned(), params, extra: Object::default() }
    }

    /// Adds to `memory`, which covers the text, what the values will take while the request is served.
    pub fn reserve_values(&self, memory: &Reservation) -> Result<(), OverBudget> {
        let tokens =
            self.params.iter().chain(self.extra.iter()).flat_map(|(_, json)| Tokens::new(json.as_str()));
        let values = tokens.filter(|token| !matches!(token, Token::Key(_) | Token::Close)).count();
        memory.grow_to(memory.bytes() + values * VALUE_BYTES)
    }

    pub fn encode(&self) -> String {
        encode(Some(&self.id.0), Some(&self.method), Some(("params", &self.params)), &self.extra)
    }
}

impl Notification {
    pub fn new(method: &str, params: Object) -> Self {
        Self { method: method.to_owned(), params, extra: Object::default() }
    }

    pub fn encode(&self) -> String {
        let params = (!self.params.is_empty()).then_some(("params", &self.params));
        encode(None, Some(&self.method), params, &self.extra)
    }
}

impl Response {
    pub fn result(id: Id, result: Object) -> Self {
        Self { id: Some(id), body: Ok(result), extra: Object::default() }
    }

    pub fn error(id: impl Into<Option<Id>>, error: RpcError) -> Self {
        let error = Json::of(&error).object().unwrap_or_default();
        Self { id: id.into(), body: Err(error), extra: Object::default() }
    }

    pub fn error_code(&self) -> Option<ErrorCode> {
        self.body.as_ref().err()?.get("code")?.decode().map(ErrorCode)
    }

    /// About the size of the encoded message.
    pub fn encoded_len(&self) -> usize {
        let (Ok(body) | Err(body)) = &self.body;
        body.encoded_len() + self.extra.encoded_len()
    }

    pub fn encode(&self) -> String {
        let body = match &self.body {
            Ok(result) => ("result", result),
            Err(error) => ("error", error),
        };
        encode(Some(self.id.as_ref().map_or("null", |id| &id.0)), None, Some(body), &self.extra)
    }
}

/// The cursor of the page after this one. From 2026-07-28 an empty one counts; older servers end a list with it.
pub fn next_cursor(page: &Object, is_modern: bool) -> Option<String> {
    page.string("nextCursor").filter(|cursor| is_modern || !cursor.is_empty())
}

fn encode(id: Option<&str>, method: Option<&str>, body: Option<(&str, &Object)>, extra: &Object) -> String {
    // Room for the envelope and the framing, so that a large body is copied once.
    let mut out = String::with_capacity(body.map_or(0, |(_, body)| body.encoded_len()) + 128);
    out.push_str(r#"{"jsonrpc":"2.0""#);
    if let Some(id) = id {
        out.extend([r#","id":"#, id]);
    }
    if let Some(method) = method {
        out.push_str(r#","method":"#);
        write_string(method, &mut out);
    }
    if let Some((key, body)) = body {
        out.extend([",\"", key, "\":"]);
        body.write(&mut out);
    }
    if !extra.is_empty() {
        out.push(',');
        extra.write_members(&mut out);
    }
    out.push('}');
    out
}
