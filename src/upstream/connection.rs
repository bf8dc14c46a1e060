//! Requests to one running server, whichever way it is reached.

use std::sync::Arc;
use std::sync::atomic::Ordering;
use std::time::Duration;

use http::HeaderMap;
use tokio::sync::{Semaphore, SemaphorePermit};

use super::UpstreamError;
use super::child::Child;
use super::demultiplexer::{Demultiplexer, PendingReply, ReplyResult};
use super::remote::Remote;
use crate::config::Limits;
use crate::ledger::Admitted;
use crate::wire::mirror::{self, Mirror};
use crate::wire::{Era, Exchange, Message, Notification, Object, Request, Response, meta, method};

/// How many times progress may restart the clock on one request.
const MAX_EXTENSIONS: u32 = 9;
/// The least time that is added for a pause, so that one which goes on is not polled for in a tight loop.
const MIN_PAUSE_CREDIT: Duration = Duration::from_secs(1);

pub struct Connection {
    demultiplexer: Arc<Demultiplexer>,
    transport: Result<Transport, UpstreamError>,
    slots: Semaphore,
    limits: Limits,
}

pub(super) enum Transport {
    Child(Child),
    Remote(Arc<Remote>),
}

/// Counts toward `limits.calls_in_flight` until it is dropped.
pub struct RequestSlot<'a> {
    _permit: SemaphorePermit<'a>,
}

impl Connection {
    pub(super) fn new(
        demultiplexer: Arc<Demultiplexer>,
        transport: Result<Transport, UpstreamError>,
        limits: Limits,
    ) -> Self {
        if let Err(cause) = &transport {
            demultiplexer.close(cause.clone());
        }
        Self {
            demultiplexer,
            transport,
            slots: Semaphore::new(limits.calls_in_flight.min(Semaphore::MAX_PERMITS)),
            limits,
        }
    }

    pub fn slot(&self) -> Result<RequestSlot<'_>, UpstreamError> {
        self.slots.try_acquire().map(|permit| RequestSlot { _permit: permit }).map_err(|_| {
            let limit = self.limits.calls_in_flight;
            UpstreamError::LimitExceeded(format!(
                "{limit} requests are in flight already (limits.calls_in_flight)"
            ))
        })
    }

    /// The only way for a tool call to reach the server. It sends the permit's own call, and only to the
    /// permit's own target.
    pub async fn call(&self, admitted: Admitted, exchange: &Exchange) -> ReplyResult {
        let permit = admitted.into_permit();
        if permit.target() != self.demultiplexer.target {
            return Err(UpstreamError::Closed);
        }
        exchange.offload_if_large().await;
        let mirrors = mirror::params(permit.tool().mirrored_params(), permit.call().arguments());
        self.exchange(permit.call().request().clone(), mirrors, exchange).await
    }

    /// Sends any request but a tool call.
    pub async fn request(&self, request: Request, exchange: &Exchange) -> ReplyResult {
        if request.method == method::TOOLS_CALL {
            return Err(UpstreamError::Closed);
        }
        exchange.offload_if_large().await;
        self.exchange(request, Vec::new(), exchange).await
    }

    /// Sends a notification, or the answer to a request of the server's. Neither has a reply, so a
    /// failure is only logged.
    pub async fn notify(&self, message: Message) {
        if let Message::Response(Response { id: Some(question), .. }) = &message {
            self.demultiplexer.open.resume(question);
        }
        let carries_call = match &message {
            Message::Request(_) => true,
            Message::Notification(notification) => notification.method == method::TOOLS_CALL,
            Message::Response(_) => false,
        };
        let sending = async {
            match self.transport.as_ref().map_err(Clone::clone)? {
                _ if carries_call => Err(UpstreamError::Closed),
                Transport::Child(child) => {
                    child.send(message.encode()).await;
                    Ok(())
                }
                Transport::Remote(remote) => remote.notify(&message).await,
            }
        };
        let timed_out = Err(UpstreamError::TimedOut(self.limits.reply_seconds.into()));
        if let Err(error) = tokio::time::timeout(self.limits.reply_time(), sending).await.unwrap_or(timed_out)
        {
            tracing::debug!(target = self.demultiplexer.target, "a message was not delivered: {error}");
        }
    }

    /// Changes whenever the server's tools may have changed.
    pub fn tools_version(&self) -> u64 {
        self.demultiplexer.tools_changed.load(Ordering::Relaxed)
    }

    /// Why the connection is closed, if it is.
    pub fn closed_by(&self) -> Option<UpstreamError> {
        self.demultiplexer.closed_by()
    }

    pub async fn closed(&self) -> UpstreamError {
        self.demultiplexer.closed().await
    }

    /// Fails what is still open, and ends the server's processes or its session.
    pub async fn close(&self) {
        self.demultiplexer.close(UpstreamError::Closed);
        match &self.transport {
            Ok(Transport::Child(child)) => child.stopped().await,
            Ok(Transport::Remote(remote)) => remote.end_session().await,
            Err(_) => {}
        }
    }

    async fn exchange(&self, mut request: Request, mirrors: Vec<Mirror>, exchange: &Exchange) -> ReplyResult {
        let transport = self.transport.as_ref().map_err(Clone::clone)?;
        if exchange.cancellation.is_cancelled() {
            return Err(UpstreamError::Cancelled);
        }
        let trace = trace_headers(exchange.headers.as_ref());
        if let Transport::Child(_) = transport {
            carry_in_meta(&trace, &mut request.params);
        }
        let mut pending = self.demultiplexer.register(&mut request, exchange)?;
        let number = pending.number;
        let sending = async {
            match transport {
                Transport::Child(child) => child.send(request.encode()).await,
                Transport::Remote(remote) => {
                    // Boxed, so that this large future does not add to the size of a local call's.
                    if let Err(cause) = Box::pin(remote.request(&request, number, mirrors, trace)).await {
                        self.demultiplexer.open.fail(number, cause);
                    }
                }
            }
            std::future::pending().await
        };
        let (cause, params) = tokio::select! {
            biased;
            never = sending => never,
            reply = self.reply(&mut pending, &request) => match reply {
                Err(cause @ (UpstreamError::TimedOut(_) | UpstreamError::LimitExceeded(_))) => {
                    (cause, Object::default().with("reason", "readgate gave up on the request"))
                }
                reply => return reply,
            },
            params = exchange.cancellation.cancelled() => (UpstreamError::Cancelled, params.clone()),
        };
        // The handshake cannot be cancelled, and over modern HTTP closing the stream cancels.
        if request.method != method::INITIALIZE {
            let cancelled = Notification::new(method::CANCELLED, params.with("requestId", &request.id));
            match transport {
                Transport::Child(child) => child.try_send(cancelled.encode()),
                Transport::Remote(_) if Era::of(&request.params).is_modern() => {}
                Transport::Remote(remote) => remote.notify_in_background(Message::Notification(cancelled)),
            }
        }
        Err(cause)
    }

    async fn reply(&self, pending: &mut PendingReply<'_>, request: &Request) -> ReplyResult {
        // These two wait for an event, so they have no time limit.
        let is_untimed = [method::LISTEN, method::TASKS_RESULT].contains(&request.method.as_str());
        let (mut extensions, mut credited, mut credit) = (0, Duration::ZERO, None);
        loop {
            let wait = credit.take().unwrap_or(self.limits.reply_time());
            match tokio::time::timeout(wait, &mut pending.reply).await {
                Ok(reply) => return reply.unwrap_or(Err(UpstreamError::Closed)),
                Err(_) if is_untimed => {}
                Err(_) if pending.paused_for() > credited => {
                    credited +=
                        *credit.insert(pending.paused_for().saturating_sub(credited).max(MIN_PAUSE_CREDIT));
                }
                Err(_) if extensions < MAX_EXTENSIONS && pending.take_progress() => extensions += 1,
                Err(_) => {
                    return Err(UpstreamError::TimedOut(
                        self.limits.reply_time().as_secs() * u64::from(extensions + 1),
                    ));
                }
            }
        }
    }
}

impl Drop for Connection {
    fn drop(&mut self) {
        self.demultiplexer.close(UpstreamError::Closed);
    }
}

/// Of the caller's headers, only the trace context goes upstream.
fn trace_headers(given: Option<&HeaderMap>) -> HeaderMap {
    let passed =
        given.into_iter().flatten().filter(|(name, _)| matches!(name.as_str(), "traceparent" | "tracestate"));
    passed.map(|(name, value)| (name.clone(), value.clone())).collect()
}

/// stdio has no headers, so there the trace context travels in `_meta`, unless that has one of its own.
fn carry_in_meta(trace: &HeaderMap, params: &mut Object) {
    let has_own = || params.object("_meta").is_some_and(|given| given.get(meta::TRACEPARENT).is_some());
    if trace.contains_key(meta::TRACEPARENT) && !has_own() {
        let texts = trace.iter().filter_map(|(name, value)| Some((name.as_str(), value.to_str().ok()?)));
        params.edit("_meta", |given| texts.for_each(|(name, text)| given.set(name, text)));
    }
}
