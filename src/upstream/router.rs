//! Takes each message from the server to whoever it is for.
//!
//! The server sees only ids that the router made, so that callers who use the same id, and readgate's own
//! requests, never collide.

use std::collections::BTreeMap;
use std::pin::Pin;
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use tokio::sync::{oneshot, watch};

use super::UpstreamError;
use super::allowance::Allowance;
use crate::wire::{
    Bounds, Id, Json, Malformed, Message, Notification, Object, Outbox, Request, Response, meta, method,
};

/// Who hears what the server sends unasked.
pub enum Audience {
    /// One client on one channel, as on stdio.
    Client(Outbox),
    /// One client with a stream for each request, and this one for the rest. It may have no reader.
    Session(Outbox),
    /// Many clients, each of which hears only of its own requests. None may hold up the others.
    Shared,
}

/// Applies policy to the server's own requests and notifications.
pub trait Screen: Send + Sync {
    fn screen(&self, message: Message) -> Pin<Box<dyn Future<Output = Screened> + Send + '_>>;
}

pub enum Screened {
    Pass(Message),
    /// readgate answers the server itself.
    Answer(Response),
    Drop,
}

pub type Replied = Result<Response, UpstreamError>;

pub struct Router {
    pub target: String,
    pub bounds: Bounds,
    audience: Audience,
    screen: Arc<dyn Screen>,
    open: Mutex<BTreeMap<u64, Open>>,
    last_number: AtomicU64,
    allowance: Allowance,
    /// Counts the times that the server's tools may have changed.
    pub tools_changed: AtomicU64,
    closed: watch::Sender<Option<UpstreamError>>,
}

/// A request that awaits its reply.
struct Open {
    reply: oneshot::Sender<Replied>,
    client_id: Id,
    stream: Option<Outbox>,
    /// The token as the client gave it, and as the server knows it.
    progress_token: Option<(Id, Id)>,
    has_progressed: bool,
    takes_logs: bool,
    is_subscription: bool,
}

/// Keeps a request's place in the router until it is dropped.
pub struct Ticket<'a> {
    router: &'a Router,
    pub number: u64,
    pub reply: oneshot::Receiver<Replied>,
}

impl Ticket<'_> {
    /// Whether the server has reported progress since this was last asked.
    pub fn take_progress(&self) -> bool {
        self.router.open().get_mut(&self.number).is_some_and(|open| std::mem::take(&mut open.has_progressed))
    }
}

impl Drop for Ticket<'_> {
    fn drop(&mut self) {
        self.router.open().remove(&self.number);
    }
}

impl Router {
    pub fn new(target: &str, audience: Audience, screen: Arc<dyn Screen>, bounds: Bounds) -> Self {
        Self {
            target: target.to_owned(),
            bounds,
            audience,
            screen,
            open: Mutex::default(),
            last_number: AtomicU64::new(0),
            allowance: Allowance::new(target),
            tools_changed: AtomicU64::new(0),
            closed: watch::Sender::new(None),
        }
    }

    fn open(&self) -> MutexGuard<'_, BTreeMap<u64, Open>> {
        self.open.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Gives `request` the id, and if need be the progress token, that the server is to see.
    pub fn register(
        &self,
        request: &mut Request,
        stream: Option<Outbox>,
    ) -> Result<Ticket<'_>, UpstreamError> {
        let number = self.last_number.fetch_add(1, Ordering::Relaxed) + 1;
        self.allowance.earn();
        let client_id = std::mem::replace(&mut request.id, number.into());
        let is_shared = matches!(self.audience, Audience::Shared);
        let given = request.params.object("_meta").unwrap_or_default();
        let is_subscription = request.method == method::LISTEN;
        let takes_logs = !is_subscription && (!is_shared || given.get(meta::LOG_LEVEL).is_some());
        let progress_token = given.get(meta::PROGRESS_TOKEN).and_then(Id::read).map(|token| {
            if !is_shared {
                return (token.clone(), token);
            }
            request.params.set("_meta", given.with(meta::PROGRESS_TOKEN, &request.id));
            (token, request.id.clone())
        });
        let (reply, replied) = oneshot::channel();
        let open = Open {
            reply,
            client_id,
            stream,
            progress_token,
            has_progressed: false,
            takes_logs,
            is_subscription,
        };
        self.open().insert(number, open);
        let ticket = Ticket { router: self, number, reply: replied };
        // Checked after the insert, so that a close at this very moment is not missed.
        self.closed_by().map_or(Ok(ticket), Err)
    }

    pub fn is_open(&self, number: u64) -> bool {
        self.open().contains_key(&number)
    }

    /// Fails every open request, and every later one, with `cause`.
    pub fn close(&self, cause: UpstreamError) {
        self.closed.send_if_modified(|closed| closed.is_none() && closed.replace(cause.clone()).is_none());
        for open in std::mem::take(&mut *self.open()).into_values() {
            let _ = open.reply.send(Err(cause.clone()));
        }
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

    pub fn fail(&self, number: u64, cause: UpstreamError) {
        if let Some(open) = self.open().remove(&number) {
            let _ = open.reply.send(Err(cause));
        }
    }

    /// Fails the request that an unreadable message was meant to answer, if that can be told.
    pub fn fail_malformed(&self, malformed: &Malformed, on_stream_of: Option<u64>) {
        let answered = malformed.id.as_ref().and_then(Id::number).filter(|_| malformed.is_response);
        if let Some(number) = on_stream_of.or(answered) {
            self.fail(number, UpstreamError::from(malformed));
        }
    }

    /// Routes one message, and returns what the server is to be answered, if anything. `on_stream_of` is
    /// the request on whose own HTTP stream the message came.
    pub async fn deliver(&self, message: Message, on_stream_of: Option<u64>) -> Option<Response> {
        if let Message::Response(response) = message {
            self.complete(response, on_stream_of);
            return None;
        }
        if let Message::Request(request) = &message
            && let Err(error) = self.allowance.spend(request)
        {
            return Some(Response::error(request.id.clone(), error));
        }
        if matches!(&message, Message::Notification(sent) if sent.method == method::TOOLS_CHANGED) {
            self.tools_changed.fetch_add(1, Ordering::Relaxed);
        }
        match self.screen.screen(message).await {
            Screened::Pass(message) => self.relay(message, on_stream_of).await,
            Screened::Answer(response) => return Some(response),
            Screened::Drop => {}
        }
        None
    }

    fn complete(&self, mut response: Response, on_stream_of: Option<u64>) {
        // An error on a request's own stream is about that request, whatever id the server gave it.
        let number =
            on_stream_of.filter(|_| response.body.is_err()).or_else(|| response.id.as_ref()?.number());
        let number = number.filter(|number| on_stream_of.is_none_or(|own| own == *number));
        let Some(open) = number.and_then(|number| self.open().remove(&number)) else {
            return tracing::debug!(target = self.target, "dropped a reply that answers no open request");
        };
        if let Ok(result) = &mut response.body
            && subscription_of(result).is_some()
        {
            result.edit("_meta", |tags| tags.set(meta::SUBSCRIPTION_ID, &open.client_id));
        }
        response.id = Some(open.client_id);
        let _ = open.reply.send(Ok(response));
    }

    async fn relay(&self, mut message: Message, on_stream_of: Option<u64>) {
        let route = self.route(&mut message, on_stream_of);
        let encoded = message.encode();
        // A client that has gone, or that never opens its stream, is no fault of the server's.
        match (route, &self.audience) {
            (Route::Request(number, stream), Audience::Shared) if on_stream_of.is_none() => {
                if !stream.has_room_for(&encoded) {
                    tokio::task::yield_now().await;
                }
                if stream.try_send(encoded).is_err() {
                    let reason = "the client reads this request's stream too slowly, and its buffer is full";
                    self.fail(number, UpstreamError::LimitExceeded(reason.to_owned()));
                }
            }
            (Route::Request(_, stream), _) => _ = stream.send(encoded).await,
            (Route::General, Audience::Client(outbox)) => _ = outbox.send(encoded).await,
            (Route::General, Audience::Session(outbox)) => _ = outbox.try_send(encoded),
            (Route::General, Audience::Shared) | (Route::Nowhere, _) => {}
        }
    }

    /// Finds the request that a message is about, and puts the client's own ids back into it.
    fn route(&self, message: &mut Message, on_stream_of: Option<u64>) -> Route {
        let mut open = self.open();
        let mut is_chatter = true;
        if let Message::Notification(Notification { method, params, .. }) = message {
            if let Some(route) = route_by_id(&mut open, method, params) {
                return route;
            }
            is_chatter = method == method::LOG;
        }
        let found = match on_stream_of {
            Some(number) => open.get_key_value(&number),
            // stdio does not say which request a log line or a question belongs to. The newest is likeliest.
            None if is_chatter => {
                open.iter().rev().find(|(_, open)| open.takes_logs && open.stream.is_some())
            }
            None => None,
        };
        found.and_then(|(number, open)| open.route(*number)).unwrap_or(Route::General)
    }
}

enum Route {
    Request(u64, Outbox),
    General,
    Nowhere,
}

impl Open {
    fn route(&self, number: u64) -> Option<Route> {
        Some(Route::Request(number, self.stream.clone()?))
    }
}

/// Routes a notification that names its request, by a progress token or a subscription id.
fn route_by_id(open: &mut BTreeMap<u64, Open>, method: &str, params: &mut Object) -> Option<Route> {
    if method == method::PROGRESS {
        let token = Id::read(params.get(meta::PROGRESS_TOKEN)?)?;
        let (number, open) =
            open.iter_mut().find(|(_, open)| open.progress_token.as_ref().is_some_and(|t| t.1 == token))?;
        params.set(meta::PROGRESS_TOKEN, &open.progress_token.as_ref()?.0);
        open.has_progressed = true;
        return open.route(*number);
    }
    let subscription = subscription_of(params);
    let cancelled = params.get("requestId").and_then(Json::decode).filter(|_| method == method::CANCELLED);
    // A legacy server cancels requests of its own, whose ids are not readgate's to rewrite.
    let cancelled = cancelled.filter(|number| open.get(number).is_some_and(|open| open.is_subscription));
    if subscription.is_none() && cancelled.is_none() {
        return None;
    }
    let number = cancelled.or_else(|| subscription.as_ref()?.decode());
    let Some((number, listener)) = number.and_then(|number| open.get_key_value(&number)) else {
        return Some(Route::Nowhere);
    };
    if subscription.is_some() {
        params.edit("_meta", |tags| tags.set(meta::SUBSCRIPTION_ID, &listener.client_id));
    }
    if cancelled.is_some() {
        params.set("requestId", &listener.client_id);
    }
    let route = listener.route(*number);
    if let Some(ended) = cancelled.and_then(|number| open.remove(&number)) {
        let _ = ended.reply.send(Err(UpstreamError::Cancelled));
    }
    route
}

fn subscription_of(body: &Object) -> Option<Json> {
    body.object("_meta")?.remove(meta::SUBSCRIPTION_ID)
}
