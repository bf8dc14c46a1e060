//! Opens a conversation with a server, where readgate is itself the client.

use serde_json::json;

use super::{Connection, UpstreamError};
use crate::config::{ClientRequest, Target};
use crate::wire::{
    Era, ErrorCode, Json, LEGACY_VERSIONS, MODERN_VERSION, Message, Notification, Object, Request, meta,
    method,
};

/// What a server says of itself.
pub struct Handshake {
    /// The era in which to speak to it.
    pub era: Era,
    /// The result of `initialize` or of `server/discover`, redacted.
    pub initialize_result: Object,
}

impl Handshake {
    /// Finds out the server's era. `send` makes one request on `connection`, and gives its result, redacted.
    ///
    /// `initialize` comes first: a modern server must answer it with an error, while a legacy one may hang or
    /// crash on `server/discover`.
    pub async fn perform<F: Future<Output = Result<Object, UpstreamError>>>(
        target: &Target,
        connection: &Connection,
        send: impl Fn(Request) -> F,
    ) -> Result<Self, UpstreamError> {
        let client = Json::from(json!({"name": "readgate", "version": env!("CARGO_PKG_VERSION")}));
        let [newest_legacy, ..] = LEGACY_VERSIONS;
        let may_elicit = target.client_requests.contains(&ClientRequest::Elicitation);
        let capabilities =
            Json::from(if may_elicit { json!({"elicitation": {"url": {}}}) } else { json!({}) });
        let params = Object::default()
            .with("protocolVersion", newest_legacy)
            .with("capabilities", capabilities.clone())
            .with("clientInfo", client.clone());
        let legacy_error = match send(Request::new(method::INITIALIZE, params)).await {
            Ok(initialize_result) => {
                let initialized = Notification::new(method::INITIALIZED, Object::default());
                connection.notify(Message::Notification(initialized)).await;
                return Ok(Self { era: Era::Legacy, initialize_result });
            }
            Err(error) if may_be_modern(&error) => error,
            Err(error) => return Err(error),
        };
        let client_meta = Object::default()
            .with(meta::PROTOCOL_VERSION, MODERN_VERSION)
            .with(meta::CLIENT_CAPABILITIES, capabilities)
            .with(meta::CLIENT_INFO, client);
        let era = Era::Modern(client_meta);
        let discovered = send(era.request(method::DISCOVER, Object::default())).await;
        Ok(Self { era, initialize_result: discovered.map_err(|_| legacy_error)? })
    }
}

/// Whether this answer to `initialize` could come from a modern server.
fn may_be_modern(error: &UpstreamError) -> bool {
    match error {
        UpstreamError::Declined { error, .. } => error.code != ErrorCode::URL_ELICITATION_REQUIRED,
        UpstreamError::BadAnswer(_) | UpstreamError::BadRedirect(_) => true,
        _ => false,
    }
}
