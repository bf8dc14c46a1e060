//! readgate as a client in its own right, as in probe mode and the terminal's commands.

use std::pin::Pin;
use std::sync::Arc;

use serde_json::json;

use super::{Link, Observer, Pipeline};
use crate::ledger::Scope;
use crate::upstream::{Audience, Screen, Screened, UpstreamError};
use crate::wire::{
    Era, ErrorCode, Exchange, Json, LEGACY_VERSIONS, MODERN_VERSION, Message, Notification, Object, Request,
    Response, RpcError, meta, method,
};

/// What a server says of itself.
pub struct Introduction {
    /// The era in which to speak to it.
    pub era: Era,
    /// The result of `initialize` or of `server/discover`, redacted.
    pub greeting: Object,
}

/// Stands in for a client that has no person behind it.
struct Unattended;

impl Screen for Unattended {
    fn screen(&self, message: Message) -> Pin<Box<dyn Future<Output = Screened> + Send + '_>> {
        let screened = match message {
            Message::Request(ask) if ask.method == method::PING => {
                Screened::Answer(Response::result(ask.id, Object::default()))
            }
            Message::Request(ask) => Screened::Answer(Response::error(
                ask.id,
                RpcError::new(ErrorCode::METHOD_NOT_FOUND, "This client offers nothing."),
            )),
            _ => Screened::Drop,
        };
        Box::pin(std::future::ready(screened))
    }
}

impl Link {
    pub fn open_unattended(pipeline: &Arc<Pipeline>, scope: Arc<Scope>) -> Self {
        Self::open(Observer::new(Arc::clone(pipeline), scope), Audience::Shared, Arc::new(Unattended))
    }

    /// Finds out the server's era. `initialize` comes first: a modern server must answer it with an error,
    /// while a legacy one may meet `server/discover` with silence or a crash.
    pub async fn introduce(&self) -> Result<Introduction, UpstreamError> {
        let client = Json::from(json!({"name": "readgate", "version": env!("CARGO_PKG_VERSION")}));
        let [newest_legacy, ..] = LEGACY_VERSIONS;
        let hello = Object::default()
            .with("protocolVersion", newest_legacy)
            .with("capabilities", Object::default())
            .with("clientInfo", client.clone());
        let declined = match self.ask(Request::new(method::INITIALIZE, hello)).await {
            Ok(greeting) => {
                self.tell(Message::Notification(Notification::new(method::INITIALIZED, Object::default())))
                    .await;
                return Ok(Introduction { era: Era::Legacy, greeting });
            }
            Err(error @ (UpstreamError::Declined { .. } | UpstreamError::BadAnswer(_))) => error,
            Err(error) => return Err(error),
        };
        let introduction = Object::default()
            .with(meta::PROTOCOL_VERSION, MODERN_VERSION)
            .with(meta::CLIENT_CAPABILITIES, Object::default());
        let era = Era::Modern(introduction.with(meta::CLIENT_INFO, client));
        let greeting =
            self.ask(era.request(method::DISCOVER, Object::default())).await.map_err(|_| declined)?;
        Ok(Introduction { era, greeting })
    }

    /// Sends a request of readgate's own, and returns its result, redacted.
    pub async fn ask(&self, request: Request) -> Result<Object, UpstreamError> {
        let method = request.method.clone();
        let mut response = self.request(request, &Exchange::default()).await?;
        self.observer.present(&mut response);
        response.body.map_err(|error| UpstreamError::Declined { method, error: RpcError::read(&error) })
    }
}
