//! Routes each message from the server to the request or the client that it is for.

mod open;
mod pause;

use std::pin::Pin;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};
use std::time::Instant;

use tokio::sync::watch;

use self::open::{OpenRequests, Route};
pub use self::open::{PendingReply, ReplyResult};
use super::UpstreamError;
use super::rate_limiter::RateLimiter;
use crate::quota::{Quota, Reservation};
use crate::redact::Redacted;
use crate::wire::{Bounds, Encoded, Exchange, Id, Malformed, Message, Outbox, Request, Response, method};

/// Who receives the server's own requests and notifications.
pub enum Downstream {
    /// One client on one channel, as on stdio.
    Client(Outbox),
    /// One client with a stream for each request, and this one for the rest. It may have no reader.
    Session(Outbox),
    /// Many clients, each of which gets only the messages about its own requests. One may hold up the others
    /// only briefly.
    Shared,
}

impl Downstream {
    /// The channel for messages that belong to no request.
    pub fn outbox(&self) -> Option<Outbox> {
        match self {
            Self::Client(outbox) | Self::Session(outbox) => Some(outbox.clone()),
            Self::Shared => None,
        }
    }
}

/// Applies policy to the server's own requests and notifications.
pub trait ServerMessageFilter: Send + Sync {
    fn filter(&self, message: Message) -> Pin<Box<dyn Future<Output = FilterAction> + Send + '_>>;
}

pub enum FilterAction {
    Pass(Redacted<Message>),
    /// readgate answers the server itself.
    Answer(Response),
    Drop,
}

pub struct Demultiplexer {
    pub target: String,
    pub bounds: Bounds,
    /// Of the caller whom this connection serves.
    pub quota: Quota,
    downstream: Downstream,
    filter: Arc<dyn ServerMessageFilter>,
    pub open: OpenRequests,
    rate_limiter: RateLimiter,
    /// Counts the times that the server's tools may have changed.
    pub tools_changed: AtomicU64,
    closed: watch::Sender<Option<UpstreamError>>,
}

impl Demultiplexer {
    pub fn new(
        target: &str,
        downstream: Downstream,
        filter: Arc<dyn ServerMessageFilter>,
        bounds: Bounds,
        quota: Quota,
    ) -> Self {
        Self {
            target: target.to_owned(),
            bounds,
            quota,
            downstream,
            filter,
            open: OpenRequests::default(),
            rate_limiter: RateLimiter::new(target),
            tools_changed: AtomicU64::new(0),
            closed: watch::Sender::new(None),
        }
    }

    pub fn is_shared(&self) -> bool {
        matches!(self.downstream, Downstream::Shared)
    }

    /// Gives `request` the id, and if need be the progress token, that the server is to see.
    pub fn register(
        &self,
        request: &mut Request,
        exchange: &Exchange,
    ) -> Result<PendingReply<'_>, UpstreamError> {
        self.rate_limiter.add_credit();
        let pending = self.open.register(request, exchange, self.is_shared());
        // Checked after the insert, so that a close at this very moment is not missed.
        self.closed_by().map_or(Ok(pending), Err)
    }

    /// Fails every open request, and every later one, with `cause`.
    pub fn close(&self, cause: UpstreamError) {
        // The first cause is kept, but a start can fail after readgate has given up waiting for it.
        let is_failed_start = matches!(cause, UpstreamError::NotStarted(_));
        self.closed.send_if_modified(|closed| {
            let is_replaced = closed.is_none() || is_failed_start;
            if is_replaced {
                *closed = Some(cause.clone());
            }
            is_replaced
        });
        self.open.fail_all(&cause);
    }

    pub fn closed_by(&self) -> Option<UpstreamError> {
        self.closed.borrow().clone()
    }

    pub async fn closed(&self) -> UpstreamError {
        let mut closed = self.closed.subscribe();
        closed
            .wait_for(Option::is_some)
            .await
            .ok()
            .and_then(|cause| cause.clone())
            .unwrap_or(UpstreamError::Closed)
    }

    /// Fails the request that an unreadable message was meant to answer, if it is known which.
    pub fn fail_malformed(&self, malformed: &Malformed, on_stream_of: Option<u64>) {
        let answered = malformed.id.as_ref().and_then(Id::number).filter(|_| malformed.is_response);
        if let Some(number) = on_stream_of.or(answered) {
            self.open.fail(number, UpstreamError::from(malformed));
        }
    }

    /// Routes one message, and returns what the server is to be answered, if anything. `on_stream_of` is
    /// the request on whose own HTTP stream the message came.
    pub async fn deliver(
        &self,
        message: Message,
        memory: Reservation,
        on_stream_of: Option<u64>,
    ) -> Option<Response> {
        if let Message::Response(response) = message {
            if !self.open.complete(response, memory, on_stream_of) {
                tracing::debug!(target = self.target, "dropped a reply that answers no open request");
            }
            return None;
        }
        if let Message::Request(request) = &message
            && let Err(error) = self.rate_limiter.try_acquire(request)
        {
            return Some(Response::error(request.id.clone(), error));
        }
        if matches!(&message, Message::Notification(sent) if sent.method == method::TOOLS_CHANGED) {
            self.tools_changed.fetch_add(1, Ordering::Relaxed);
        }
        match self.filter.filter(message).await {
            FilterAction::Pass(message) => self.relay(message.into_inner(), memory, on_stream_of).await,
            FilterAction::Answer(response) => return Some(response),
            FilterAction::Drop => {}
        }
        None
    }

    async fn relay(&self, mut message: Message, memory: Reservation, on_stream_of: Option<u64>) {
        self.track_question(&message, on_stream_of);
        let route = self.open.route(&mut message, on_stream_of);
        let encoded = Encoded::new(message.encode(), memory);
        // Errors are ignored here: the client may have left, or may never open its stream.
        match (route, &self.downstream) {
            (Route::Request(number, stream), Downstream::Shared) if on_stream_of.is_none() => {
                self.relay_from_shared(encoded, number, &stream).await;
            }
            (Route::Request(_, stream), _) => _ = stream.send(encoded).await,
            (Route::General, Downstream::Client(outbox)) => _ = outbox.send(encoded).await,
            (Route::General, Downstream::Session(outbox)) => _ = outbox.try_send(encoded),
            (Route::General, Downstream::Shared) | (Route::Nowhere, _) => {}
        }
    }

    /// A person answers an elicitation, and may have to approve sampling. A shared server's client cannot answer.
    fn track_question(&self, message: &Message, on_stream_of: Option<u64>) {
        match message {
            Message::Request(asked)
                if [method::ELICIT, method::SAMPLE].contains(&asked.method.as_str()) && !self.is_shared() =>
            {
                self.open.pause(&asked.id, on_stream_of);
            }
            Message::Notification(sent) if sent.method == method::CANCELLED => {
                sent.params
                    .get("requestId")
                    .and_then(Id::read)
                    .inspect(|question| self.open.resume(question));
            }
            _ => {}
        }
    }

    /// A healthy client can fall behind a burst, so it is waited for. The others wait too, so not for long.
    async fn relay_from_shared(&self, message: Encoded, number: u64, stream: &Outbox) {
        let is_sent = if stream.has_room_for(&message) {
            stream.try_send(message).is_ok()
        } else {
            let start = Instant::now();
            let sent = tokio::time::timeout(self.open.stall_time_left(number), stream.send(message)).await;
            self.open.count_stall(number, start.elapsed());
            matches!(sent, Ok(Ok(())))
        };
        if !is_sent {
            let reason = "the client reads this request's stream too slowly, and its buffer is full";
            self.open.fail(number, UpstreamError::LimitExceeded(reason.to_owned()));
        }
    }
}
