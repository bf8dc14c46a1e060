//! The HTTP headers that repeat parts of a modern request's body, made and checked by the same rules.

use base64::prelude::{BASE64_STANDARD, Engine as _};
use http::{HeaderMap, HeaderName, HeaderValue};
use serde_json::Value;

use super::{ErrorCode, Request, RpcError, method};

pub const PROTOCOL_VERSION: HeaderName = HeaderName::from_static("mcp-protocol-version");
pub const SESSION_ID: HeaderName = HeaderName::from_static("mcp-session-id");
const METHOD: HeaderName = HeaderName::from_static("mcp-method");
const NAME: HeaderName = HeaderName::from_static("mcp-name");

const BASE64_PREFIX: &str = "=?base64?";
const BASE64_SUFFIX: &str = "?=";

/// A tool parameter whose schema asks, by `x-mcp-header`, for a header of its own.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct MirroredParam {
    pub header: HeaderName,
    /// Where the parameter lies in the arguments.
    pub pointer: String,
}

/// One header and the part of the body that it must repeat, if the body has that part.
pub struct Mirror {
    header: HeaderName,
    value: Option<Value>,
}

/// `MCP-Protocol-Version`.
pub fn version(version: String) -> Mirror {
    Mirror { header: PROTOCOL_VERSION, value: Some(version.into()) }
}

/// `Mcp-Method` and `Mcp-Name`.
pub fn standard(request: &Request) -> Vec<Mirror> {
    let name_key = match request.method.as_str() {
        method::TOOLS_CALL | method::PROMPTS_GET => Some("name"),
        method::RESOURCES_READ => Some("uri"),
        method::TASKS_GET | method::TASKS_UPDATE | method::TASKS_CANCEL => Some("taskId"),
        _ => None,
    };
    let name =
        name_key.map(|key| Mirror { header: NAME, value: request.params.string(key).map(Value::from) });
    [Mirror { header: METHOD, value: Some(request.method.as_str().into()) }].into_iter().chain(name).collect()
}

/// The `Mcp-Param-*` headers of a tool call.
pub fn params(params: &[MirroredParam], arguments: &Value) -> Vec<Mirror> {
    let is_primitive = |value: &&Value| matches!(value, Value::String(_) | Value::Number(_) | Value::Bool(_));
    let mirror = |param: &MirroredParam| Mirror {
        header: param.header.clone(),
        value: arguments.pointer(&param.pointer).filter(is_primitive).cloned(),
    };
    params.iter().map(mirror).collect()
}

pub fn write(mirrors: impl Iterator<Item = Mirror>, headers: &mut HeaderMap) {
    for Mirror { header, value } in mirrors {
        if let Some(encoded) = value.and_then(|value| encode(&plain(&value))) {
            headers.insert(header, encoded);
        }
    }
}

/// Checks that each header agrees with the body. Unless `required`, a header may also be absent.
pub fn check(mirrors: &[Mirror], headers: &HeaderMap, required: bool) -> Result<(), RpcError> {
    for Mirror { header, value } in mirrors {
        let mut given = headers.get_all(header).iter();
        let problem = match (given.next(), value) {
            (Some(_), _) if given.next().is_some() => "is given twice",
            (Some(given), Some(value)) if decode(given).is_some_and(|given| agrees(&given, value)) => {
                continue;
            }
            (Some(_), _) => "does not match the body",
            (None, Some(_)) if required => "is missing",
            (None, _) => continue,
        };
        return Err(mismatch(header, problem));
    }
    Ok(())
}

fn mismatch(header: &HeaderName, problem: &str) -> RpcError {
    let message =
        format!("Header mismatch: {header} {problem}. Send it once, with the value that the body has.");
    RpcError::new(ErrorCode::HEADER_MISMATCH, message)
}

fn plain(value: &Value) -> String {
    value.as_str().map_or_else(|| value.to_string(), str::to_owned)
}

fn agrees(given: &str, value: &Value) -> bool {
    // The specification treats `42.0` as equal to `42`.
    fn whole(number: &str) -> &str {
        number
            .split_once('.')
            .filter(|(_, fraction)| fraction.bytes().all(|b| b == b'0'))
            .map_or(number, |n| n.0)
    }
    if value.is_number() { whole(given) == whole(&plain(value)) } else { given == plain(value) }
}

fn base64_payload(text: &str) -> Option<&str> {
    text.strip_prefix(BASE64_PREFIX)?.strip_suffix(BASE64_SUFFIX)
}

fn encode(text: &str) -> Option<HeaderValue> {
    let visible = text.bytes().all(|byte| matches!(byte, b' '..=b'~'));
    if visible && text.trim() == text && base64_payload(text).is_none() {
        return HeaderValue::from_str(text).ok();
    }
    HeaderValue::try_from(format!("{BASE64_PREFIX}{}{BASE64_SUFFIX}", BASE64_STANDARD.encode(text))).ok()
}

fn decode(header: &HeaderValue) -> Option<String> {
    let text = header.to_str().ok()?;
    match base64_payload(text) {
        Some(payload) => String::from_utf8(BASE64_STANDARD.decode(payload).ok()?).ok(),
        None => Some(text.to_owned()),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn any_text_survives_a_header() {
        for (text, is_plain) in [
            ("eu-1", true),
            ("", true),
            ("世界", false),
            (" a", false),
            ("a\r\nb: c", false),
            ("=?base64?x?=", false),
        ] {
            let header = encode(text).unwrap();
            assert_eq!((decode(&header).unwrap().as_str(), header == text), (text, is_plain));
        }
    }

    #[test]
    fn numbers_agree_by_value_and_strings_by_text() {
        assert!(agrees("42.0", &42.into()));
        assert!(!agrees("42.5", &42.into()));
        assert!(!agrees("42.0", &"42".into()));
    }
}
