//! The JSON-RPC errors that readgate itself sends.

use serde::Serialize;
use serde_json::Value;

use super::{Json, Object};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
pub struct ErrorCode(pub i64);

impl ErrorCode {
    pub const PARSE_ERROR: Self = Self(-32700);
    pub const INVALID_REQUEST: Self = Self(-32600);
    pub const METHOD_NOT_FOUND: Self = Self(-32601);
    pub const INVALID_PARAMS: Self = Self(-32602);
    pub const HEADER_MISMATCH: Self = Self(-32020);
    pub const MISSING_CAPABILITY: Self = Self(-32021);
    pub const UNSUPPORTED_VERSION: Self = Self(-32022);
    pub const URL_ELICITATION_REQUIRED: Self = Self(-32042);

    // readgate's own codes lie outside the range that JSON-RPC and MCP reserve.
    /// readgate refused the request; `data` holds the decision.
    pub const REFUSED: Self = Self(-31000);
    /// The server could not be reached, died, or sent something that is not MCP.
    pub const SERVER_FAILED: Self = Self(-31001);
    pub const SERVER_TIMED_OUT: Self = Self(-31002);
}

#[derive(Clone, Debug, Serialize)]
pub struct RpcError {
    pub code: ErrorCode,
    pub message: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub data: Option<Json>,
}

impl RpcError {
    pub fn new(code: ErrorCode, message: impl Into<String>) -> Self {
        Self { code, message: message.into(), data: None }
    }

    /// Reads a peer's error, however incomplete.
    pub fn read(error: &Object) -> Self {
        let code = error.get("code").and_then(Json::decode).map_or(ErrorCode::SERVER_FAILED, ErrorCode);
        Self { code, message: error.string("message").unwrap_or_default(), data: error.get("data").cloned() }
    }

    pub fn invalid_request(message: impl Into<String>) -> Self {
        Self::new(ErrorCode::INVALID_REQUEST, message)
    }

    pub fn invalid_params(message: impl Into<String>) -> Self {
        Self::new(ErrorCode::INVALID_PARAMS, message)
    }

    pub fn with_data(self, data: Value) -> Self {
        Self { data: Some(data.into()), ..self }
    }

    /// Input past a limit, found before it could be read as a call.
    pub fn limit_exceeded(reason: String) -> Self {
        let message = format!("limit_exceeded: {reason}");
        Self::new(ErrorCode::REFUSED, message)
            .with_data(serde_json::json!({"code": "limit_exceeded", "reason": reason}))
    }
}
