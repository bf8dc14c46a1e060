//! What answers at one endpoint, in whichever mode.

use std::sync::Arc;

use crate::config::{ConfigError, Mode};
use crate::pipeline::{Gateway, Pipeline};
use crate::probe::{ProbeSession, Prober};
use crate::proxy::Relay;
use crate::redact::Redacted;
use crate::upstream::{Downstream, UpstreamError};
use crate::wire::{Exchange, Notification, Request, Response};

/// What an endpoint offers to everyone who calls it.
pub enum Backend {
    Transparent(Arc<Pipeline>),
    Probe(Prober),
}

/// A backend that has been started for one scope.
pub enum Service {
    Transparent(Box<Relay>),
    Probe(ProbeSession),
}

impl Backend {
    /// The backend for stdio, and for `/mcp`.
    pub fn only(gateway: &Arc<Gateway>) -> Result<Self, ConfigError> {
        match gateway.settings.mode {
            Mode::Transparent => gateway.only_pipeline().cloned().map(Self::Transparent),
            Mode::Probe => Ok(Self::Probe(Prober::new(gateway))),
        }
    }

    /// The backends for `/mcp/NAME`, by name.
    pub fn named(gateway: &Arc<Gateway>) -> Vec<(String, Self)> {
        let pipelines = gateway.pipelines.iter().filter(|_| gateway.settings.mode == Mode::Transparent);
        pipelines
            .map(|pipeline| (pipeline.target.name.clone(), Self::Transparent(Arc::clone(pipeline))))
            .collect()
    }

    /// `scope` names a persistent scope. Without one, the service has a scope of its own.
    pub fn start(&self, scope: Option<&str>, downstream: Downstream) -> Service {
        match self {
            Self::Transparent(pipeline) => {
                Service::Transparent(Box::new(Relay::open(pipeline, pipeline.scope(scope), downstream)))
            }
            Self::Probe(prober) => Service::Probe(prober.start(scope)),
        }
    }
}

impl Service {
    /// `None` if the request was cancelled.
    pub async fn request(&self, request: Request, exchange: &Exchange) -> Option<Redacted<Response>> {
        match self {
            Self::Transparent(relay) => relay.request(request, exchange).await,
            // Boxed, so that it does not add to the size of every relayed call's future.
            Self::Probe(probe) => Box::pin(probe.request(request, exchange)).await,
        }
    }

    pub async fn notify(&self, notification: Notification) {
        match self {
            Self::Transparent(relay) => relay.notify(notification).await,
            Self::Probe(_) => {}
        }
    }

    pub async fn respond(&self, response: Response) {
        match self {
            Self::Transparent(relay) => relay.respond(response).await,
            Self::Probe(_) => {}
        }
    }

    /// Whether the server is gone. Probe mode outlives its servers.
    pub fn has_ended(&self) -> bool {
        match self {
            Self::Transparent(relay) => relay.session.closed_by().is_some(),
            Self::Probe(_) => false,
        }
    }

    pub fn never_started(&self) -> bool {
        let Self::Transparent(relay) = self else { return false };
        matches!(relay.session.closed_by(), Some(UpstreamError::NotStarted(_)))
    }

    /// Resolves with the cause once the server is gone.
    pub async fn ended(&self) -> String {
        match self {
            Self::Transparent(relay) => relay.session.pipeline.explain(&relay.session.closed().await),
            Self::Probe(_) => std::future::pending().await,
        }
    }

    pub async fn close(&self) {
        match self {
            Self::Transparent(relay) => relay.close().await,
            Self::Probe(probe) => probe.close().await,
        }
    }
}
