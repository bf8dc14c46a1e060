//! Why a request got no reply from the server. Every message says which side failed.

use serde_json::json;

use crate::wire::{ErrorCode, Json, Malformed, RpcError};

/// The texts may quote the server, so they are redacted before they are shown.
#[derive(Clone, Debug, thiserror::Error)]
pub enum UpstreamError {
    #[error("the upstream server could not be started: {0}")]
    NotStarted(String),
    #[error("the upstream server {status}{}", stderr_tail(stderr))]
    Exited { status: String, stderr: Vec<String> },
    #[error(
        "the upstream server answered nothing for {0} seconds, not even a ping, so it was ended. Try again"
    )]
    Hung(u64),
    #[error("the upstream server cannot be reached: {0}. Check its URL and that it is running")]
    Unreachable(String),
    #[error("the upstream server cannot be reached: {0}. Check its URL and that it is running")]
    UntrustedCertificate(String),
    #[error(
        "the upstream server broke off before it replied: {0}. The request may have reached it, so it was not sent again"
    )]
    BrokeOff(String),
    #[error("the upstream server's answer cannot be used: {0}")]
    BadAnswer(String),
    #[error("the upstream server's answer cannot be used: {0}")]
    BadRedirect(&'static str),
    /// The server's error for a request of readgate's own. It is passed on, since the client may handle it.
    #[error("the upstream server answered {method} with an error: {}", error.message)]
    Declined { method: String, error: RpcError },
    #[error("the upstream server did not reply within {0} seconds. Try again, or raise limits.reply_seconds")]
    TimedOut(u64),
    #[error("the upstream server needs a login: {cause}")]
    RequiresConnection { cause: String, connect_url: Option<String> },
    /// Holds the reason, which names the limit.
    #[error("{0}")]
    LimitExceeded(String),
    #[error("the request was cancelled")]
    Cancelled,
    #[error("readgate has closed its connection to the upstream server")]
    Closed,
}

fn stderr_tail(stderr: &[String]) -> String {
    if stderr.is_empty() {
        String::new()
    } else {
        format!(". Its last lines on stderr: {}", stderr.join(" | "))
    }
}

impl UpstreamError {
    /// The `code` in the call's record and in the error's `data`.
    pub fn code(&self) -> &'static str {
        match self {
            Self::TimedOut(_) => "server_timeout",
            Self::RequiresConnection { .. } => "requires_connection",
            Self::LimitExceeded(_) => "limit_exceeded",
            Self::Cancelled => "cancelled",
            _ => "server_failed",
        }
    }

    /// What went wrong in an HTTP request to another peer, such as an authorization server. The error's own
    /// message would blame the MCP server.
    pub fn into_cause(self) -> String {
        match self {
            Self::Unreachable(cause) | Self::UntrustedCertificate(cause) | Self::BrokeOff(cause) => cause,
            other => other.to_string(),
        }
    }

    pub fn connect_url(&self) -> Option<&str> {
        match self {
            Self::RequiresConnection { connect_url, .. } => connect_url.as_deref(),
            _ => None,
        }
    }

    /// `reason` is this error's text, redacted.
    pub fn to_rpc(&self, reason: &str) -> RpcError {
        let rpc_code = match self {
            Self::Declined { error, .. } => return error.clone(),
            Self::TimedOut(_) => ErrorCode::SERVER_TIMED_OUT,
            Self::RequiresConnection { .. } | Self::LimitExceeded(_) => ErrorCode::REFUSED,
            _ => ErrorCode::SERVER_FAILED,
        };
        let code = self.code();
        match self.connect_url() {
            Some(url) => RpcError::new(rpc_code, format!("{code}: {reason}. Ask the user to open {url}"))
                .with_data(json!({"code": code, "reason": reason, "connect_url": url})),
            None => RpcError::new(rpc_code, format!("{code}: {reason}"))
                .with_data(json!({"code": code, "reason": reason})),
        }
    }
}

impl From<&Malformed> for UpstreamError {
    fn from(malformed: &Malformed) -> Self {
        match malformed.error.data.as_ref().and_then(Json::object).and_then(|data| data.string("reason")) {
            Some(reason) if malformed.error.code == ErrorCode::REFUSED => {
                Self::LimitExceeded(format!("in the server's reply, {reason}"))
            }
            _ => Self::BadAnswer(malformed.error.message.clone()),
        }
    }
}
