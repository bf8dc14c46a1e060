//! A remote server over Streamable HTTP, in either protocol era, or over the older HTTP+SSE.
//!
//! The rare paths in this folder are boxed, so that they do not add to the size of every call's future.

mod account;
mod body;
mod cookies;
mod endpoint;
mod get_stream;
mod response;
mod session;
mod sse_channel;
mod sse_fallback;
mod transport;

use std::sync::Arc;

use bytes::Bytes;
use http::HeaderMap;

pub use self::account::{Account, LoggedOut};
pub use self::endpoint::Endpoint;
use self::session::LegacySession;
use self::transport::{BACKGROUND_TIMEOUT, HttpTransport};
use super::UpstreamError;
use super::demultiplexer::Demultiplexer;
use crate::wire::mirror::{self, Mirror};
use crate::wire::{Era, Message, Request, meta, method};

pub struct Remote {
    transport: Arc<HttpTransport>,
    session: LegacySession,
}

impl Remote {
    pub fn new(endpoint: Arc<Endpoint>, demultiplexer: Arc<Demultiplexer>) -> Arc<Self> {
        let transport = Arc::new(HttpTransport::new(endpoint, demultiplexer));
        Arc::new(Self { session: LegacySession::new(Arc::clone(&transport)), transport })
    }

    /// Posts the request that the demultiplexer registered as `number`, and routes everything that comes back
    /// for it.
    pub async fn request(
        &self,
        request: &Request,
        number: u64,
        params: Vec<Mirror>,
        mut headers: HeaderMap,
    ) -> Result<(), UpstreamError> {
        if let Some(trace) =
            request.params.object("_meta").and_then(|given| given.string(meta::TRACEPARENT)?.try_into().ok())
        {
            headers.entry(meta::TRACEPARENT).or_insert(trace);
        }
        let body = Bytes::from(request.encode());
        let response = match Era::of(&request.params) {
            era @ Era::Modern(_) => {
                let mirrors = era.version().map(mirror::version).into_iter().chain(mirror::standard(request));
                mirror::write(mirrors.chain(params), &mut headers);
                self.transport.post(headers, body).await?
            }
            Era::Legacy if request.method == method::INITIALIZE => {
                return Box::pin(self.session.initialize(request, number, headers)).await;
            }
            Era::Legacy => self.session.post(headers, body).await?,
        };
        self.transport.read_response(response, number).await
    }

    /// Posts a notification, or the response to a server's request.
    pub async fn notify(&self, message: &Message) -> Result<(), UpstreamError> {
        let body = Bytes::from(message.encode());
        let response = match message {
            Message::Notification(sent) if sent.method == method::INITIALIZED => {
                self.session.initialized(body).await?
            }
            // The server may need this response to finish the handshake, so it bypasses the handshake lock.
            Message::Response(_) => self.transport.post(self.transport.session_headers(), body).await?,
            _ => self.session.post(HeaderMap::new(), body).await?,
        };
        if response.status().is_success() {
            Ok(())
        } else {
            Err(response::unusable_response(&response.into_parts().0))
        }
    }

    pub fn notify_in_background(self: &Arc<Self>, message: Message) {
        let remote = Arc::clone(self);
        tokio::spawn(async move {
            tokio::time::timeout(BACKGROUND_TIMEOUT, remote.notify(&message)).await.map(drop)
        });
    }

    pub async fn end_session(&self) {
        self.session.end().await;
    }
}
