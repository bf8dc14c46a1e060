//! Sends one connection's POSTs and GETs, and holds the headers of its legacy session.

use std::sync::Arc;
use std::time::Duration;

use bytes::Bytes;
use http::header::{ACCEPT, CONTENT_TYPE};
use http::{HeaderMap, HeaderValue, Method};
use parking_lot::Mutex;

use super::body::EVENT_STREAM;
use super::cookies::CookieJar;
use super::endpoint::{Endpoint, Outgoing};
use super::sse_channel::SseChannel;
use crate::upstream::UpstreamError;
use crate::upstream::demultiplexer::Demultiplexer;
use crate::upstream::http_client::HttpResponse;
use crate::wire::mirror::PROTOCOL_VERSION;
use crate::wire::{Id, Request, Response};

/// How long a message that nobody waits for may take.
pub const BACKGROUND_TIMEOUT: Duration = Duration::from_secs(5);

pub struct HttpTransport {
    pub endpoint: Arc<Endpoint>,
    pub demultiplexer: Arc<Demultiplexer>,
    pub session: Mutex<HandshakeState>,
    pub cookies: CookieJar,
}

#[derive(Default)]
pub struct HandshakeState {
    /// The session's id and its protocol version.
    pub headers: HeaderMap,
    /// Set where the server speaks HTTP+SSE.
    pub channel: Option<Arc<SseChannel>>,
    /// The client's `initialize`, with the number that it was last sent under.
    pub initialize_request: Option<(Request, u64)>,
}

impl HttpTransport {
    pub fn new(endpoint: Arc<Endpoint>, demultiplexer: Arc<Demultiplexer>) -> Self {
        Self { endpoint, demultiplexer, session: Mutex::default(), cookies: CookieJar::default() }
    }

    pub fn outgoing(&self, method: Method, headers: HeaderMap) -> Outgoing<'_> {
        Outgoing::new(method, headers, &self.cookies)
    }

    pub fn session_headers(&self) -> HeaderMap {
        self.session.lock().headers.clone()
    }

    pub fn channel(&self) -> Option<Arc<SseChannel>> {
        self.session.lock().channel.clone()
    }

    pub fn has_session(&self) -> bool {
        self.session.lock().initialize_request.is_some()
    }

    /// Takes the protocol version from the reply to `initialize`.
    pub fn record_protocol_version(&self, reply: &Response) {
        let number = reply.id.as_ref().and_then(Id::number);
        let mut session = self.session.lock();
        if session.initialize_request.as_ref().is_some_and(|(_, sent_as)| Some(*sent_as) == number)
            && let Some(version) =
                reply.body.as_ref().ok().and_then(|result| result.string("protocolVersion")?.try_into().ok())
        {
            session.headers.insert(PROTOCOL_VERSION, version);
        }
    }

    pub async fn post(&self, headers: HeaderMap, body: Bytes) -> Result<HttpResponse, UpstreamError> {
        self.post_to(self.channel(), headers, body).await
    }

    /// The response carries `channel`, on which the reply is then to be expected.
    pub async fn post_to(
        &self,
        channel: Option<Arc<SseChannel>>,
        mut headers: HeaderMap,
        body: Bytes,
    ) -> Result<HttpResponse, UpstreamError> {
        headers.insert(CONTENT_TYPE, HeaderValue::from_static("application/json"));
        headers.insert(ACCEPT, HeaderValue::from_static("application/json, text/event-stream"));
        let uri = channel.as_ref().map(|channel| &channel.post_uri);
        let mut response =
            self.endpoint.send(Outgoing { uri, body, ..self.outgoing(Method::POST, headers) }).await?;
        if let Some(channel) = channel {
            response.extensions_mut().insert(channel);
        }
        Ok(response)
    }

    /// Opens the session's GET stream, or resumes the stream after `last_event`.
    pub async fn get(&self, last_event: Option<&str>) -> Result<HttpResponse, UpstreamError> {
        let mut headers = self.session_headers();
        if let Some(id) = last_event.and_then(|id| id.try_into().ok()) {
            headers.insert("last-event-id", id);
        }
        self.endpoint.send(self.stream_request(headers)).await
    }

    pub fn stream_request(&self, mut headers: HeaderMap) -> Outgoing<'_> {
        headers.insert(ACCEPT, HeaderValue::from_static(EVENT_STREAM));
        self.outgoing(Method::GET, headers)
    }
}
