//! The one path of a tool call, for both modes and for `readgate call`. It is in [`TargetSession::call`].

mod call;
mod drift;
mod forwarded;
mod gateway;
mod metrics;
mod provenance;
pub mod read_only;
mod resource;
mod session;
mod snapshot;
mod tool_list;
mod tool_reply;
mod traces;

use std::sync::Arc;
use std::sync::atomic::AtomicU64;

pub use call::{CallResult, Intent, REFUSAL_EVENT};
pub use forwarded::ForwardedCall;
pub use gateway::{Gateway, StartError};
pub use session::TargetSession;
pub use snapshot::PolicySnapshot;
use tokio::sync::watch;
pub use tool_list::{ToolList, ToolVerdict};
pub use tool_reply::{ResultRedactor, ToolReply};

use self::metrics::TargetMetrics;
use self::traces::Traces;
use crate::config::{Limits, Target};
use crate::gate::Refusal;
use crate::ledger::{EventLog, Ledger, PinFile, Scope};
use crate::quota::{Quota, Quotas};
use crate::redact::Redactor;
use crate::upstream::{ClientRequestPolicy, Upstream, UpstreamError};
use crate::wire::Response;

/// Servers do not pass on a pooler's own error, so readgate can only name it as a likely cause.
const POOLER_HINT: &str = "If a pooler such as PgBouncer stands before the database, it may reject the PGOPTIONS \
     that read_only_session sets: connect directly, or set `default_transaction_read_only` and \
     `statement_timeout` on the database role and have the pooler ignore `options`";

/// All that the calls to one target share, under one role or none.
pub struct Pipeline {
    pub target: Arc<Target>,
    policy: watch::Sender<Arc<PolicySnapshot>>,
    pub is_reloadable: bool,
    pub ledger: Arc<Ledger>,
    pub redactor: Arc<Redactor>,
    pub limits: Limits,
    metrics: TargetMetrics,
    traces: Traces,
    pins: PinSource,
    quotas: Quotas,
    upstream: Arc<Upstream>,
    /// A hash of the verdicts that were last recorded.
    recorded_verdicts: AtomicU64,
}

#[derive(Clone)]
enum PinSource {
    Ledger,
    File(Arc<PinFile>),
    Unchecked,
}

impl Pipeline {
    /// The persistent scope of that name, or else the one that ends with this process.
    pub fn scope(&self, name: Option<&str>) -> Arc<Scope> {
        self.ledger.scope_in_role(&self.target.name, name, self.policy().rules.role())
    }

    /// The rules in force now. Where there is a [`ToolList`], judge by the ones that it was made under.
    pub fn policy(&self) -> Arc<PolicySnapshot> {
        Arc::clone(&self.policy.borrow())
    }

    pub fn watch_policy(&self) -> watch::Receiver<Arc<PolicySnapshot>> {
        self.policy.subscribe()
    }

    pub fn events(&self, scope: &Arc<Scope>) -> EventLog {
        EventLog {
            ledger: Arc::clone(&self.ledger),
            redactor: Arc::clone(&self.redactor),
            scope: Arc::clone(scope),
        }
    }

    pub fn quota(&self, scope: &Scope) -> Quota {
        self.quotas.of(scope.is_persistent().then_some(&scope.name))
    }

    pub fn client_requests(&self, scope: &Arc<Scope>) -> ClientRequestPolicy {
        ClientRequestPolicy { target: Arc::clone(&self.target), events: self.events(scope) }
    }

    /// The error's message, redacted.
    pub fn explain(&self, error: &UpstreamError) -> String {
        let message = self.redactor.text(&error.to_string()).into_owned();
        // Some servers connect as they start, and exit if a pooler rejects them.
        if self.target.read_only_session.is_some() && matches!(error, UpstreamError::Exited { .. }) {
            return format!("{message}. {POOLER_HINT}");
        }
        message
    }

    /// The link of the OAuth login that `error` asks for. It works only while a readgate waits for it.
    pub fn login_link<'a>(&self, error: &'a UpstreamError) -> Option<&'a str> {
        error.connect_url().filter(|url| Some(*url) != self.target.connect_url.as_deref())
    }

    /// Resolves when there is a new OAuth token, whichever process got it.
    pub fn next_login(&self) -> Option<impl Future<Output = ()> + use<>> {
        self.upstream.next_login()
    }

    /// Updates the gauge that says whether the server replies.
    fn track_health(&self, reply: &Result<Response, UpstreamError>) {
        // These say nothing about the server.
        if !matches!(
            reply,
            Err(UpstreamError::Cancelled | UpstreamError::Closed | UpstreamError::LimitExceeded(_))
        ) {
            self.metrics.set_upstream_up(reply.is_ok());
        }
    }

    /// A refusal quotes the arguments, which may hold a secret.
    fn redact_refusal(&self, refusal: Refusal) -> Refusal {
        let redact = |text: String| self.redactor.text(&text).into_owned();
        let Refusal { code, rule, reason, next_step, remedy, changes } = refusal;
        // A name with a secret in it is no rule to suggest.
        let changes =
            changes.filter(|_| remedy.as_ref().is_some_and(|remedy| self.redactor.text(remedy) == *remedy));
        Refusal {
            code,
            rule: redact(rule),
            reason: redact(reason),
            next_step: redact(next_step),
            remedy: remedy.map(redact),
            changes,
        }
    }
}
