//! The requests that await their replies.
//!
//! The server sees only ids that are made here, so that callers who use the same id, and readgate's own
//! requests, never collide.

use std::collections::BTreeMap;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};
use std::time::{Duration, Instant};

use parking_lot::Mutex;
use tokio::sync::oneshot;

use super::pause::Pause;
use crate::quota::Reservation;
use crate::upstream::UpstreamError;
use crate::wire::{
    Exchange, Id, Json, Message, Notification, Object, Outbox, Request, Response, meta, method,
};

/// How long, in all, one request's slow reader may hold up a server that others share.
const MAX_STALL_TIME: Duration = Duration::from_secs(1);

pub type ReplyResult = Result<Response, UpstreamError>;

#[derive(Default)]
pub struct OpenRequests {
    by_number: Mutex<BTreeMap<u64, OpenRequest>>,
    last_number: AtomicU64,
    /// When the first request since the server's last reply or progress was sent.
    silent_since: Mutex<Option<Instant>>,
}

struct OpenRequest {
    reply: oneshot::Sender<ReplyResult>,
    client_id: Id,
    stream: Option<Outbox>,
    stalled_for: Duration,
    memory: Reservation,
    /// The token as the client gave it, and as the server knows it.
    progress_token: Option<(Id, Id)>,
    has_progressed: bool,
    pause: Pause,
    takes_logs: bool,
    is_subscription: bool,
}

/// The request stays open until this is dropped.
pub struct PendingReply<'a> {
    requests: &'a OpenRequests,
    pub number: u64,
    pub reply: oneshot::Receiver<ReplyResult>,
}

impl PendingReply<'_> {
    /// How long the request has waited for a person.
    pub fn paused_for(&self) -> Duration {
        self.requests.by_number.lock().get(&self.number).map_or(Duration::ZERO, |open| open.pause.total())
    }

    /// Whether the server has reported progress since this was last asked.
    pub fn take_progress(&self) -> bool {
        self.requests
            .by_number
            .lock()
            .get_mut(&self.number)
            .is_some_and(|open| std::mem::take(&mut open.has_progressed))
    }
}

impl Drop for PendingReply<'_> {
    fn drop(&mut self) {
        self.requests.by_number.lock().remove(&self.number);
    }
}

impl OpenRequests {
    /// Where the server `is_shared`, the clients' progress tokens could collide too.
    pub fn register(&self, request: &mut Request, exchange: &Exchange, is_shared: bool) -> PendingReply<'_> {
        let number = self.last_number.fetch_add(1, Ordering::Relaxed) + 1;
        let client_id = std::mem::replace(&mut request.id, number.into());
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
        let (sender, reply) = oneshot::channel();
        let open = OpenRequest {
            reply: sender,
            client_id,
            stream: exchange.stream.clone(),
            stalled_for: Duration::ZERO,
            memory: exchange.memory.clone(),
            progress_token,
            has_progressed: false,
            pause: Pause::default(),
            takes_logs,
            is_subscription,
        };
        self.by_number.lock().insert(number, open);
        self.silent_since.lock().get_or_insert_with(Instant::now);
        PendingReply { requests: self, number, reply }
    }

    pub fn count(&self) -> usize {
        self.by_number.lock().len()
    }

    pub fn contains(&self, number: u64) -> bool {
        self.by_number.lock().contains_key(&number)
    }

    /// How long the server has left every request unanswered. Those that were given up on count too.
    pub fn silent_for(&self) -> Duration {
        self.silent_since.lock().map_or(Duration::ZERO, |since| since.elapsed())
    }

    pub fn stall_time_left(&self, number: u64) -> Duration {
        let open = self.by_number.lock();
        open.get(&number).map_or(Duration::ZERO, |open| MAX_STALL_TIME.saturating_sub(open.stalled_for))
    }

    pub fn count_stall(&self, number: u64, time: Duration) {
        if let Some(open) = self.by_number.lock().get_mut(&number) {
            open.stalled_for += time;
        }
    }

    /// Stops the clock of the request that `question` belongs to. Where that is not known, of all that are open.
    pub fn pause(&self, question: &Id, on_stream_of: Option<u64>) {
        let (mut open, question) = (self.by_number.lock(), Arc::new(question.clone()));
        let waiting = open.range_mut(on_stream_of.map_or(0..=u64::MAX, |own| own..=own));
        waiting.for_each(|(_, open)| open.pause.begin(&question));
    }

    pub fn resume(&self, question: &Id) {
        self.by_number.lock().values_mut().for_each(|open| open.pause.end(question));
    }

    pub fn fail(&self, number: u64, cause: UpstreamError) {
        if let Some(open) = self.by_number.lock().remove(&number) {
            let _ = open.reply.send(Err(cause));
        }
    }

    pub fn fail_all(&self, cause: &UpstreamError) {
        for open in std::mem::take(&mut *self.by_number.lock()).into_values() {
            let _ = open.reply.send(Err(cause.clone()));
        }
    }

    /// Delivers a reply to its request. Returns false if no such request is open.
    pub fn complete(&self, mut response: Response, memory: Reservation, on_stream_of: Option<u64>) -> bool {
        *self.silent_since.lock() = None;
        // An error on a request's own stream is about that request, whatever id the server gave it.
        let number =
            on_stream_of.filter(|_| response.body.is_err()).or_else(|| response.id.as_ref()?.number());
        let number = number.filter(|number| on_stream_of.is_none_or(|own| own == *number));
        let Some(open) = number.and_then(|number| self.by_number.lock().remove(&number)) else {
            return false;
        };
        if let Ok(result) = &mut response.body
            && subscription_of(result).is_some()
        {
            result.edit("_meta", |tags| tags.set(meta::SUBSCRIPTION_ID, &open.client_id));
        }
        response.id = Some(open.client_id);
        open.memory.merge(memory);
        let _ = open.reply.send(Ok(response));
        true
    }

    /// Finds the request that a message is about, and puts the client's own ids back into it.
    pub fn route(&self, message: &mut Message, on_stream_of: Option<u64>) -> Route {
        let mut open = self.by_number.lock();
        let mut may_guess_request = true;
        if let Message::Notification(Notification { method, params, .. }) = message {
            if let Some(route) = route_by_id(&mut open, method, params) {
                self.silent_since.lock().take_if(|_| method == method::PROGRESS);
                return route;
            }
            may_guess_request = method == method::LOG;
        }
        let found = match on_stream_of {
            Some(number) => open.get_key_value(&number),
            // stdio does not say which request a log line or a question belongs to. The newest is likeliest.
            None if may_guess_request => {
                open.iter().rev().find(|(_, open)| open.takes_logs && open.stream.is_some())
            }
            None => None,
        };
        found.and_then(|(number, open)| open.route(*number)).unwrap_or(Route::General)
    }
}

pub enum Route {
    Request(u64, Outbox),
    General,
    Nowhere,
}

impl OpenRequest {
    fn route(&self, number: u64) -> Option<Route> {
        Some(Route::Request(number, self.stream.clone()?))
    }
}

/// Routes a notification that names its request, by a progress token or a subscription id.
fn route_by_id(open: &mut BTreeMap<u64, OpenRequest>, method: &str, params: &mut Object) -> Option<Route> {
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
