//! The server's side: a child process on stdio, or a remote server over Streamable HTTP.

mod child;
mod client_requests;
mod connection;
mod demultiplexer;
mod error;
mod handshake;
mod http_client;
mod oauth;
#[cfg(target_os = "linux")]
mod procfs;
mod rate_limiter;
mod remote;
#[cfg(target_os = "linux")]
pub mod sandbox;
mod unattended;

use std::sync::Arc;

#[cfg(target_os = "linux")]
pub use child::supervisor::supervise;
pub use client_requests::ClientRequestPolicy;
pub use connection::{Connection, RequestSlot};
pub use demultiplexer::{Downstream, FilterAction, ServerMessageFilter};
pub use error::UpstreamError;
pub use handshake::Handshake;
pub use http_client::HttpClient;
pub use oauth::OAuthError;
pub use remote::{Account, LoggedOut};
pub use unattended::UnattendedClient;

use self::child::Child;
use self::connection::Transport;
use self::demultiplexer::Demultiplexer;
use self::oauth::Authorizer;
use self::remote::{Endpoint, Remote};
use crate::config::{ConfigError, Limits, LocalServer, Server, Target};
use crate::quota::Quota;
use crate::redact::Redactor;
use crate::wire::Bounds;

/// Opens connections to one target's server.
pub struct Upstream {
    target: String,
    destination: Destination,
    limits: Limits,
}

enum Destination {
    Local(LocalServer),
    /// Shared by all the target's connections, which pool their sockets.
    Remote(Arc<Endpoint>),
    Unconnected(UpstreamError),
}

impl Upstream {
    pub fn new(target: &Target, limits: Limits, redactor: &Arc<Redactor>) -> Result<Self, ConfigError> {
        let destination = match &target.server {
            Server::Local(server) => {
                #[cfg(target_os = "linux")]
                server.sandbox.as_ref().map(sandbox::check).transpose()?;
                Destination::Local(server.clone())
            }
            Server::Remote(server) => Destination::Remote(Arc::new(Endpoint::new(target, server, redactor)?)),
            Server::Unconnected(cause) => Destination::Unconnected(UpstreamError::RequiresConnection {
                cause: cause.clone(),
                connect_url: target.connect_url.clone(),
            }),
        };
        Ok(Self { target: target.name.clone(), destination, limits })
    }

    pub fn next_login(&self) -> Option<impl Future<Output = ()> + use<>> {
        let Destination::Remote(endpoint) = &self.destination else { return None };
        endpoint.authorizer.clone().map(Authorizer::next_login)
    }

    /// Starts a local server, or prepares a session with a remote one. This does not wait for the start. If
    /// that fails, the connection is closed and every request on it gets the cause.
    pub fn connect(
        &self,
        downstream: Downstream,
        filter: Arc<dyn ServerMessageFilter>,
        quota: Quota,
    ) -> Connection {
        let demultiplexer =
            Arc::new(Demultiplexer::new(&self.target, downstream, filter, bounds(&self.limits), quota));
        let transport = match &self.destination {
            Destination::Local(server) => {
                Ok(Transport::Child(Child::start(server, &demultiplexer, &self.limits)))
            }
            Destination::Remote(endpoint) => {
                Ok(Transport::Remote(Remote::new(Arc::clone(endpoint), Arc::clone(&demultiplexer))))
            }
            Destination::Unconnected(error) => Err(error.clone()),
        };
        Connection::new(demultiplexer, transport, self.limits)
    }
}

/// The limits that apply to the shape of a message.
pub fn bounds(limits: &Limits) -> Bounds {
    Bounds { bytes: limits.message_bytes, nesting: limits.nesting, values: limits.values }
}

#[cfg(test)]
mod tests;
