//! What the agent is told about a target's connection, and what to do when it has failed.

use super::answer::{ObjectExt, ProbeError};
use super::reconnector::ConnectionStatus;
use super::target::ProbeTarget;
use crate::config;
use crate::gate::Code;
use crate::upstream::UpstreamError;
use crate::wire::Object;

impl ProbeTarget {
    /// An answer's members about the connection.
    pub fn connection(&self) -> Object {
        let (state, error) = match self.reconnector.status() {
            ConnectionStatus::Idle => ("not_started", None),
            ConnectionStatus::Starting(_) => ("starting", None),
            ConnectionStatus::Connected => ("connected", None),
            ConnectionStatus::Failing(error @ UpstreamError::RequiresConnection { .. }, _) => {
                ("requires_connection", Some(self.probe_error(&error)))
            }
            ConnectionStatus::Failing(..) => ("failing", None),
        };
        Object::default()
            .and("state", state)
            .and("connected", state == "connected")
            .and("requires_connection", error.is_some())
            .and_some("connect_url", error.as_ref().and_then(|error| error.detail.get("connect_url")))
    }

    /// What is wrong with the connection, if anything.
    pub fn connection_error(&self) -> Option<ProbeError> {
        match self.reconnector.status() {
            ConnectionStatus::Failing(error, _) => Some(self.probe_error(&error)),
            _ => None,
        }
    }

    pub fn probe_error(&self, error: &UpstreamError) -> ProbeError {
        let reason = self.pipeline.explain(error);
        if let UpstreamError::RequiresConnection { connect_url, .. } = error {
            let url = connect_url.as_ref().or(self.pipeline.target.connect_url.as_ref());
            let next_step = match (url, &self.pipeline.target.server) {
                (None, _) => {
                    "Tell the user that this target needs a login, and call again once that is done."
                }
                (_, config::Server::Unconnected(_)) => {
                    "Give `connect_url` to the user. readgate must be started again once the credentials are set."
                }
                _ => {
                    "Show `connect_url` to the user, who decides whether to open it. Call again after the login."
                }
            };
            let error = ProbeError::new(Code::RequiresConnection.as_str(), reason, next_step);
            return error.with("requires_connection", true).with("connected", false).with("connect_url", url);
        }
        let next_step = match self.reconnector.status() {
            ConnectionStatus::Failing(_, backoff) if !backoff.is_zero() => {
                format!(
                    "The server can be started again in {} seconds. Other targets still work.",
                    backoff.as_secs() + 1
                )
            }
            _ => "Try once more, and tell the user if it fails again. Other targets still work.".to_owned(),
        };
        ProbeError::new(error.code(), reason, next_step)
    }
}
