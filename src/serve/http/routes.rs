//! Sends each HTTP request to its route.

use std::sync::Arc;

use http::header::ALLOW;
use http::{Method, StatusCode};
use hyper::body::Incoming;

use super::endpoint::Visit;
use super::guard::Guard;
use super::reply::{self, Rejection, Reply};
use super::sessions::{Owner, Sessions};
use crate::config::ConfigError;
use crate::pipeline::Gateway;
use crate::serve::backend::Backend;

/// The scope of every caller where there is no authentication and no `--scope`.
const SHARED_SCOPE: &str = "shared";

pub struct Site {
    gateway: Arc<Gateway>,
    guard: Guard,
    /// By the part of the path behind `/mcp/`, which is empty for `/mcp` itself.
    backends: Vec<(String, Backend)>,
    pub sessions: Arc<Sessions>,
}

impl Site {
    pub fn new(gateway: &Arc<Gateway>, is_loopback: bool) -> Result<Self, ConfigError> {
        if !is_loopback {
            return Err(ConfigError::new("readgate listens only on loopback, such as 127.0.0.1:8080"));
        }
        let mut backends = Backend::named(gateway);
        if backends.len() <= 1 {
            backends.push((String::new(), Backend::only(gateway)?));
        }
        let options = &gateway.settings.http;
        Ok(Self {
            gateway: Arc::clone(gateway),
            guard: Guard::new(options, is_loopback),
            backends,
            sessions: Sessions::new(options),
        })
    }

    pub async fn answer(&self, request: http::Request<Incoming>) -> Reply {
        self.route(request).await.unwrap_or_else(Reply::from)
    }

    async fn route(&self, request: http::Request<Incoming>) -> Result<Reply, Rejection> {
        let (head, body) = request.into_parts();
        self.guard.check(&head)?;
        let path = head.uri.path().trim_end_matches('/');
        match path {
            "/healthz" | "/readyz" | "/metrics" if !matches!(head.method, Method::GET | Method::HEAD) => {
                Ok(reply::with_header(reply::empty(StatusCode::METHOD_NOT_ALLOWED), ALLOW, "GET, HEAD"))
            }
            "/healthz" => Ok(reply::text(StatusCode::OK, "ok")),
            "/readyz" => Ok(Box::pin(self.readiness()).await),
            "/metrics" => Ok(Box::pin(super::metrics::render(&self.gateway, self.sessions.count())).await),
            _ => {
                let (endpoint, backend) = self.backend_at(path)?;
                let scope = self.gateway.settings.scope.as_deref().unwrap_or(SHARED_SCOPE).to_owned();
                let (settings, sessions) = (&self.gateway.settings, &self.sessions);
                Visit { settings, sessions, backend, owner: Owner { endpoint, scope } }
                    .answer(head, body)
                    .await
            }
        }
    }

    fn backend_at(&self, path: &str) -> Result<(usize, &Backend), Rejection> {
        let name = if path == "/mcp" { Some("") } else { path.strip_prefix("/mcp/") };
        let name = name.map(|name| percent_encoding::percent_decode_str(name).decode_utf8_lossy());
        let found = self
            .backends
            .iter()
            .enumerate()
            .find(|(_, (served, _))| Some(served.as_str()) == name.as_deref());
        found.map(|(index, (_, backend))| (index, backend)).ok_or_else(|| {
            Rejection::new(
                StatusCode::NOT_FOUND,
                "Nothing is served here. MCP is at /mcp, or at /mcp/NAME where there are several targets.",
            )
        })
    }

    /// Ready means that a call could be recorded. The cause of a failure is in the log, not given to strangers.
    async fn readiness(&self) -> Reply {
        match tokio::time::timeout(std::time::Duration::from_secs(2), self.gateway.ledger.check()).await {
            Ok(Ok(())) => reply::text(StatusCode::OK, "ready"),
            _ => reply::text(StatusCode::SERVICE_UNAVAILABLE, "the ledger is not available"),
        }
    }
}
