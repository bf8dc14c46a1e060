//! A legacy session with a remote server: its handshake, the choice of its transport, and its renewal.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering};

use bytes::Bytes;
use http::{HeaderMap, Method, StatusCode};
use parking_lot::Mutex;
use tokio::sync::RwLock;
use tokio::task::AbortHandle;

use super::get_stream::spawn_listener;
use super::sse_fallback::{calls_for_fallback, open_channel};
use super::transport::{BACKGROUND_TIMEOUT, HandshakeState, HttpTransport};
use crate::upstream::UpstreamError;
use crate::upstream::http_client::HttpResponse;
use crate::wire::mirror::SESSION_ID;
use crate::wire::{Exchange, Notification, Object, Request, method};

/// Its reply is not read, so its id must not match an open request.
const PING: &str = r#"{"jsonrpc":"2.0","id":"readgate-ping","method":"ping"}"#;

pub struct LegacySession {
    transport: Arc<HttpTransport>,
    /// Write-locked during a handshake. Separate POSTs may arrive in any order, so other requests wait for it.
    handshake: RwLock<()>,
    /// Lets many requests that find the session lost renew it only once.
    renewals: AtomicU64,
    /// Set while a renewal is unfinished, so that the next request tries again if it fails.
    is_lost: AtomicBool,
    listener: Mutex<Option<AbortHandle>>,
}

impl LegacySession {
    pub fn new(transport: Arc<HttpTransport>) -> Self {
        Self {
            transport,
            handshake: RwLock::new(()),
            renewals: AtomicU64::new(0),
            is_lost: AtomicBool::new(false),
            listener: Mutex::default(),
        }
    }

    pub async fn initialize(
        &self,
        request: &Request,
        number: u64,
        headers: HeaderMap,
    ) -> Result<(), UpstreamError> {
        let _others_wait = self.handshake.write().await;
        self.send_initialize(request, number, headers).await
    }

    /// Tries Streamable HTTP, and then HTTP+SSE, as the specification describes.
    async fn send_initialize(
        &self,
        request: &Request,
        number: u64,
        headers: HeaderMap,
    ) -> Result<(), UpstreamError> {
        let (transport, body) = (&self.transport, Bytes::from(request.encode()));
        let start_session = |headers, channel| {
            let initialize_request = Some((request.clone(), number));
            *transport.session.lock() = HandshakeState { headers, channel, initialize_request };
        };
        let mut response = transport.post_to(None, headers.clone(), body.clone()).await?;
        let channel = if calls_for_fallback(&mut response, transport.demultiplexer.bounds).await {
            match open_channel(transport).await? {
                Some(channel) => channel,
                None => return transport.read_response(response, number).await,
            }
        } else if response.status().is_success() {
            let id = response.headers().get(SESSION_ID);
            start_session(id.map(|id| (SESSION_ID, id.clone())).into_iter().collect(), None);
            match transport.read_response(response, number).await {
                // Some HTTP+SSE servers answer a POST to their stream's URL as they answer a GET.
                Err(error @ UpstreamError::BadAnswer(_)) => open_channel(transport).await?.ok_or(error)?,
                outcome => return outcome,
            }
        } else {
            return transport.read_response(response, number).await;
        };
        tracing::debug!(target = transport.demultiplexer.target, "the server speaks HTTP+SSE");
        start_session(HeaderMap::new(), Some(channel));
        transport.read_response(transport.post(headers, body).await?, number).await
    }

    /// Posts `notifications/initialized`, and then opens the GET stream.
    pub async fn initialized(&self, body: Bytes) -> Result<HttpResponse, UpstreamError> {
        let _others_wait = self.handshake.write().await;
        self.finish_handshake(body).await
    }

    async fn finish_handshake(&self, body: Bytes) -> Result<HttpResponse, UpstreamError> {
        let response = self.transport.post(self.transport.session_headers(), body).await?;
        let listener = self.transport.channel().is_none().then(|| spawn_listener(&self.transport));
        if let Some(earlier) = std::mem::replace(&mut *self.listener.lock(), listener) {
            earlier.abort();
        }
        Ok(response)
    }

    pub async fn post(&self, mut headers: HeaderMap, body: Bytes) -> Result<HttpResponse, UpstreamError> {
        let (renewals, needs_renewal) = {
            let _after_handshake = self.handshake.read().await;
            let has_ended = self.transport.channel().is_some_and(|channel| channel.has_ended());
            headers.extend(self.transport.session_headers());
            (self.renewals.load(Ordering::Relaxed), has_ended || self.is_lost.load(Ordering::Relaxed))
        };
        if needs_renewal {
            Box::pin(self.renew(renewals)).await?;
            return self.post_in_new_session(headers, body).await;
        }
        let mut response = self.transport.post(headers.clone(), body.clone()).await?;
        let status = response.status();
        let is_lost = (headers.contains_key(SESSION_ID) || self.transport.channel().is_some())
            && (status == StatusCode::NOT_FOUND
                || (status == StatusCode::BAD_REQUEST
                    && may_be_about_session(response.body_mut().peek().await)
                    && Box::pin(self.rejects_ping(headers.clone())).await));
        if !is_lost {
            return Ok(response);
        }
        Box::pin(self.renew(renewals)).await?;
        // A server that rejects a ping in any session has not shown that the message did not run.
        if status == StatusCode::BAD_REQUEST
            && Box::pin(self.rejects_ping(self.transport.session_headers())).await
        {
            return Ok(response);
        }
        // The server rejected the message for its lost session, so it has not run and is safe to retry.
        self.post_in_new_session(headers, body).await
    }

    async fn post_in_new_session(
        &self,
        mut headers: HeaderMap,
        body: Bytes,
    ) -> Result<HttpResponse, UpstreamError> {
        headers.remove(SESSION_ID);
        headers.extend(self.transport.session_headers());
        self.transport.post(headers, body).await
    }

    /// Many servers answer 400 in a session that they have lost, but some answer it for a call that ran and
    /// failed. A ping tells the two apart.
    async fn rejects_ping(&self, headers: HeaderMap) -> bool {
        let response = self.transport.post(headers, PING.into()).await;
        response.is_ok_and(|it| matches!(it.status(), StatusCode::BAD_REQUEST | StatusCode::NOT_FOUND))
    }

    async fn renew(&self, renewals_seen: u64) -> Result<(), UpstreamError> {
        let _others_wait = self.handshake.write().await;
        if self.renewals.load(Ordering::Relaxed) != renewals_seen {
            return Ok(());
        }
        let Some((mut request, _)) = self.transport.session.lock().initialize_request.clone() else {
            return Ok(());
        };
        tracing::info!(
            target = self.transport.demultiplexer.target,
            "the server has forgotten the session; setting up a new one"
        );
        let mut pending = self.transport.demultiplexer.register(&mut request, &Exchange::default())?;
        self.is_lost.store(true, Ordering::Relaxed);
        // The old session's cookie could route the new one to a server that is going away.
        self.transport.cookies.clear();
        let reply = tokio::select! {
            biased;
            Err(error) = self.send_initialize(&request, pending.number, HeaderMap::new()) => Err(error),
            reply = &mut pending.reply => reply.unwrap_or(Err(UpstreamError::Closed)),
        };
        if reply?.body.is_err() {
            return Err(UpstreamError::BadAnswer(
                "it has forgotten the session and refuses a new one".to_owned(),
            ));
        }
        self.finish_handshake(Notification::new(method::INITIALIZED, Object::default()).encode().into())
            .await?;
        self.is_lost.store(false, Ordering::Relaxed);
        self.renewals.fetch_add(1, Ordering::Relaxed);
        self.transport.demultiplexer.tools_changed.fetch_add(1, Ordering::Relaxed);
        Ok(())
    }

    pub async fn end(&self) {
        let headers = std::mem::take(&mut self.transport.session.lock().headers);
        if headers.contains_key(SESSION_ID) {
            let _ = tokio::time::timeout(
                BACKGROUND_TIMEOUT,
                self.transport.endpoint.send(self.transport.outgoing(Method::DELETE, headers)),
            )
            .await;
        }
    }
}

/// False for a JSON-RPC error about something else, which is the request's own answer.
fn may_be_about_session(body: &[u8]) -> bool {
    let body = String::from_utf8_lossy(body).to_lowercase();
    !body.contains("jsonrpc") || body.contains("session") || body.contains("initializ")
}
