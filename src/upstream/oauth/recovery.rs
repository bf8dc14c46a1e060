//! Recovers from a rejected token: uses another process's token, refreshes it, or asks a person to log in.

use std::sync::Arc;
use std::time::Instant;

use http::HeaderValue;
use tokio::task::AbortHandle;

use super::credentials::Credentials;
use super::discovery::discover;
use super::guarded_client::GuardedClient;
use super::pending::PendingLogin;
use super::transaction::{Recovered, Transaction};
use super::{Challenge, OAuthError};
use crate::upstream::http_client::AddressSpace;

pub struct Rejection {
    /// What the request was sent with.
    pub bearer: Option<HeaderValue>,
    pub challenge: Challenge,
    pub space: AddressSpace,
    /// False once a token that was issued for this request has been rejected too.
    pub may_renew: bool,
    /// Whether a caller is waiting who could be given a login link.
    pub may_prompt: bool,
}

#[derive(Default)]
pub(super) struct Recovery {
    /// Requests that were queued when this error happened share it, and do not each try again.
    transient_error: Option<(Instant, OAuthError)>,
    /// The link of the login that this process waits for, and the task that does so.
    watched: Option<(String, AbortHandle)>,
}

/// The outcome of a successful recovery.
enum NextStep {
    Retry(Recovered),
    Prompt(Box<PendingLogin>),
}

impl Recovery {
    /// `since` is when the request was queued.
    pub async fn recover(
        &mut self,
        credentials: &Arc<Credentials>,
        rejection: &Rejection,
        since: Instant,
    ) -> Result<Recovered, OAuthError> {
        if let Some((_, error)) = self.transient_error.as_ref().filter(|(at, _)| *at > since) {
            return Err(error.clone());
        }
        match next_step(credentials, rejection).await {
            Ok(NextStep::Retry(recovered)) => Ok(recovered),
            Ok(NextStep::Prompt(pending)) => {
                Err(self.prompt(&credentials.config.target, *pending, rejection))
            }
            Err(error) if error.is_transient() => {
                self.transient_error = Some((Instant::now(), error.clone()));
                Err(error)
            }
            Err(error) => Err(error),
        }
    }

    fn prompt(&mut self, target: &str, pending: PendingLogin, rejection: &Rejection) -> OAuthError {
        let link = pending.link().to_owned();
        let cause = match rejection.bearer {
            Some(_) if rejection.challenge.lacks_scope => {
                "it wants a permission that the login does not have yet"
            }
            Some(_) => "its login has ended",
            None => "nobody has logged in to it yet",
        };
        if self.watched.as_ref().is_none_or(|(watched, task)| *watched != link || task.is_finished()) {
            tracing::info!(target = target, "{cause}. Run `readgate login`, or open {link}");
            self.watched = Some((link.clone(), tokio::spawn(pending.wait()).abort_handle()));
        }
        OAuthError::LoginNeeded { cause: cause.to_owned(), link }
    }
}

async fn next_step(credentials: &Arc<Credentials>, rejection: &Rejection) -> Result<NextStep, OAuthError> {
    let mut transaction = Transaction::begin(credentials, rejection.space).await?;
    let Rejection { challenge, may_renew, may_prompt, .. } = rejection;
    let stored = credentials.activate(transaction.record.grant.as_ref());
    if let Some(bearer) = stored.filter(|stored| Some(stored) != rejection.bearer.as_ref()) {
        return Ok(NextStep::Retry(Recovered { bearer, is_new: false }));
    }
    let is_step_up = challenge.lacks_scope && transaction.record.grant.is_some();
    let can_refresh = *may_renew
        && !is_step_up
        && transaction.record.grant.as_ref().is_some_and(|grant| grant.tokens.refresh_token.is_some());
    let is_headless = transaction.is_headless();
    let needs_login = || OAuthError::Unusable("its login has ended. Run `readgate login`".to_owned());
    if !can_refresh && !is_headless {
        if !may_prompt {
            return Err(needs_login());
        }
        if let Some(pending) = PendingLogin::join(&transaction) {
            return Ok(NextStep::Prompt(pending));
        }
    }
    let http = GuardedClient::new(&credentials.config, rejection.space)?;
    let discovered = discover(&http, challenge, &transaction.record).await?;
    let request = transaction.scope_request(&discovered, is_step_up)?;
    if is_headless && !may_renew && !is_step_up {
        let cause =
            "it turns down a token that was just issued. Check the client's rights, and `oauth.scopes`";
        return Err(OAuthError::Unusable(cause.to_owned()));
    }
    if is_headless {
        return transaction.log_in_headless(&http, &discovered, request).await.map(NextStep::Retry);
    }
    if can_refresh && let Some(recovered) = transaction.refresh(&http, &discovered).await? {
        return Ok(NextStep::Retry(recovered));
    }
    match PendingLogin::join(&transaction) {
        _ if !may_prompt => Err(needs_login()),
        Some(pending) => Ok(NextStep::Prompt(pending)),
        None => PendingLogin::start(&mut transaction, &http, discovered, request).await.map(NextStep::Prompt),
    }
}
