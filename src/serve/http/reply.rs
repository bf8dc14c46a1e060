//! The HTTP responses that the listener gives.

use bytes::Bytes;
use http::header::{CACHE_CONTROL, CONTENT_TYPE};
use http::{HeaderName, HeaderValue, StatusCode};
use http_body_util::{Either, Full};

use super::stream::EventStream;
use crate::quota::{OverBudget, Reservation};
use crate::wire::{Encoded, Id, Malformed, Response, RpcError};

pub type Reply = http::Response<ReplyBody>;
pub type ReplyBody = Either<Full<Bytes>, EventStream>;

/// An HTTP error for a request that never reaches a session.
pub struct HttpError {
    status: StatusCode,
    id: Option<Id>,
    error: RpcError,
}

impl HttpError {
    pub fn new(status: StatusCode, message: &str) -> Self {
        Self::with_error(status, RpcError::invalid_request(message))
    }

    pub fn with_error(status: StatusCode, error: RpcError) -> Self {
        Self { status, id: None, error }
    }

    pub fn past_limit(status: StatusCode, reason: String) -> Self {
        Self::with_error(status, RpcError::limit_exceeded(reason))
    }

    pub fn with_request_id(self, id: Id) -> Self {
        Self { id: Some(id), ..self }
    }

    /// The id may be as large as its request, so the request's `memory` is held until this is written.
    pub fn into_reply(self, memory: Reservation) -> Reply {
        json(self.status, Encoded::new(Response::error(self.id, self.error).encode(), memory))
    }
}

impl From<OverBudget> for HttpError {
    fn from(cause: OverBudget) -> Self {
        Self::past_limit(StatusCode::TOO_MANY_REQUESTS, cause.to_string())
    }
}

impl From<Malformed> for HttpError {
    fn from(malformed: Malformed) -> Self {
        let id = malformed.id.filter(|_| !malformed.is_response);
        Self { status: StatusCode::BAD_REQUEST, id, error: malformed.error }
    }
}

impl From<HttpError> for Reply {
    fn from(error: HttpError) -> Self {
        error.into_reply(Reservation::default())
    }
}

pub fn empty(status: StatusCode) -> Reply {
    let mut reply = Reply::new(Either::Left(Full::default()));
    *reply.status_mut() = status;
    reply
}

pub fn whole(status: StatusCode, content_type: &'static str, body: impl Into<Bytes>) -> Reply {
    with_header(empty(status), CONTENT_TYPE, content_type).map(|_| Either::Left(Full::new(body.into())))
}

pub fn text(status: StatusCode, line: &str) -> Reply {
    whole(status, "text/plain; charset=utf-8", format!("{line}\n"))
}

pub fn json(status: StatusCode, message: Encoded) -> Reply {
    whole(status, "application/json", Bytes::from_owner(message))
}

pub fn events(stream: EventStream) -> Reply {
    // The last of these keeps nginx from buffering events.
    let headers = [
        (CONTENT_TYPE, "text/event-stream"),
        (CACHE_CONTROL, "no-cache"),
        (HeaderName::from_static("x-accel-buffering"), "no"),
    ];
    headers
        .into_iter()
        .fold(Reply::new(Either::Right(stream)), |reply, (name, value)| with_header(reply, name, value))
}

pub fn with_header(mut reply: Reply, name: HeaderName, value: &'static str) -> Reply {
    reply.headers_mut().insert(name, HeaderValue::from_static(value));
    reply
}
