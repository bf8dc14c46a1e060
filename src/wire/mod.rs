//! JSON-RPC and MCP messages, and the framing that carries them. No policy lives here.

mod call;
mod era;
mod error;
mod exchange;
mod json;
mod lines;
mod message;
pub mod method;
pub mod mirror;
mod outbox;
pub mod sse;
mod strict;
mod text;
pub mod tokens;

pub use call::ToolCall;
pub use era::{Era, LEGACY_VERSIONS, MODERN_VERSION, meta};
pub use error::{ErrorCode, RpcError};
pub use exchange::{Cancellation, Exchange};
pub use json::{Json, Object};
pub use lines::{Line, LineReader};
pub use message::{Id, Message, Notification, Request, Response};
pub use outbox::{Outbox, Outflow};
pub use strict::{Bounds, Malformed, fold_case};
pub use text::{clip, is_unprintable, printable};
