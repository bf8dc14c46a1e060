//! What is done when the server turns a token down: take another process's, renew it, or ask a person.

use std::sync::Arc;
use std::time::Instant;

use http::HeaderValue;
use tokio::task::AbortHandle;

use super::callback::Waiting;
use super::discovery::Discovered;
use super::scopes::Scopes;
use super::store::{Grant, Locked, Record, ScopeRequest};
use super::token::Exchange;
use super::web::Web;
use super::{Authorizer, Challenge, OAuthError};
use crate::config::oauth::GrantType;
use crate::upstream::remote::Zone;

/// How often a server may have the scopes of one login widened.
const MOST_STEP_UPS: u32 = 5;

pub struct Rejection {
    /// What the request was sent with.
    pub bearer: Option<HeaderValue>,
    pub challenge: Challenge,
    pub zone: Zone,
    /// False once a token that was issued for this very request has been turned down.
    pub may_renew: bool,
    /// Whether there is someone to hand a link to.
    pub may_ask: bool,
}

pub struct Recovered {
    pub bearer: HeaderValue,
    /// Whether it was issued for this request.
    pub is_new: bool,
}

#[derive(Default)]
pub(super) struct Turn {
    /// Requests that waited while this happened share it, and do not each try again.
    passing_fault: Option<(Instant, OAuthError)>,
    /// The link of the login that this process waits for, and the task that does so.
    attended: Option<(String, AbortHandle)>,
}

/// A change to the stored login, during which no other process makes one.
pub(super) struct Change<'a> {
    pub authorizer: &'a Arc<Authorizer>,
    pub record: Record,
    pub zone: Zone,
    file: Locked,
}

/// How a change ends if all goes well.
pub(super) enum Next {
    Retry(Recovered),
    Ask(Box<Waiting>),
}

impl Authorizer {
    /// Runs as a task of its own: if a cancelled request cut a refresh short, the new token would be lost.
    pub async fn recover(self: &Arc<Self>, rejection: Rejection) -> Result<Recovered, OAuthError> {
        let (authorizer, since) = (Arc::clone(self), Instant::now());
        let recovery = tokio::spawn(async move {
            let mut turn = authorizer.turn.lock().await;
            if let Some((_, fault)) = turn.passing_fault.as_ref().filter(|(at, _)| *at > since) {
                return Err(fault.clone());
            }
            match async { authorizer.change(rejection.zone).await?.recover(&rejection).await }.await {
                Ok(Next::Retry(recovered)) => Ok(recovered),
                Ok(Next::Ask(waiting)) => Err(authorizer.ask(*waiting, &rejection, &mut turn)),
                Err(fault @ OAuthError::Passing(_)) => {
                    Err(turn.passing_fault.insert((Instant::now(), fault)).1.clone())
                }
                Err(error) => Err(error),
            }
        });
        recovery.await.unwrap_or_else(|_| Err(OAuthError::Passing("readgate is stopping".to_owned())))
    }

    pub(super) async fn change(self: &Arc<Self>, zone: Zone) -> Result<Change<'_>, OAuthError> {
        let file = self.store.lock().await?;
        Ok(Change { authorizer: self, record: self.store.read()?, zone, file })
    }

    fn ask(&self, waiting: Waiting, rejection: &Rejection, turn: &mut Turn) -> OAuthError {
        let link = waiting.link().to_owned();
        let cause = match rejection.bearer {
            Some(_) if rejection.challenge.lacks_scope => {
                "it wants a permission that the login does not have yet"
            }
            Some(_) => "its login has ended",
            None => "nobody has logged in to it yet",
        };
        if turn.attended.as_ref().is_none_or(|(attended, task)| *attended != link || task.is_finished()) {
            tracing::info!(target = self.target, "{cause}. Run `readgate login`, or open {link}");
            turn.attended = Some((link.clone(), tokio::spawn(waiting.attend()).abort_handle()));
        }
        OAuthError::LoginNeeded { cause: cause.to_owned(), link }
    }
}

impl Change<'_> {
    async fn recover(&mut self, rejection: &Rejection) -> Result<Next, OAuthError> {
        let Rejection { challenge, may_renew, may_ask, .. } = rejection;
        let stored = self.authorizer.adopt(self.record.grant.as_ref());
        if let Some(bearer) = stored.filter(|stored| Some(stored) != rejection.bearer.as_ref()) {
            return Ok(Next::Retry(Recovered { bearer, is_new: false }));
        }
        let is_step_up = challenge.lacks_scope && self.record.grant.is_some();
        let can_refresh = *may_renew
            && !is_step_up
            && self.record.grant.as_ref().is_some_and(|grant| grant.tokens.refresh_token.is_some());
        let is_headless = self.is_headless();
        let unasked = || OAuthError::Unusable("its login has ended. Run `readgate login`".to_owned());
        if !can_refresh && !is_headless {
            if !may_ask {
                return Err(unasked());
            }
            if let Some(waiting) = self.join() {
                return Ok(Next::Ask(waiting));
            }
        }
        let web = self.authorizer.web(self.zone)?;
        let discovered = self.authorizer.discover(&web, challenge, &self.record).await?;
        let request = self.scope_request(&discovered, is_step_up)?;
        if is_headless && !may_renew && !is_step_up {
            let cause =
                "it turns down a token that was just issued. Check the client's rights, and `oauth.scopes`";
            return Err(OAuthError::Unusable(cause.to_owned()));
        }
        if is_headless {
            return self.log_in_headless(&web, &discovered, request).await.map(Next::Retry);
        }
        if can_refresh && let Some(recovered) = self.refresh(&web, &discovered).await? {
            return Ok(Next::Retry(recovered));
        }
        match self.join() {
            _ if !may_ask => Err(unasked()),
            Some(waiting) => Ok(Next::Ask(waiting)),
            None => self.open(&web, discovered, request).await.map(Next::Ask),
        }
    }

    pub fn is_headless(&self) -> bool {
        self.authorizer.settings.grant == GrantType::ClientCredentials
    }

    /// The configured scopes, else those that the server names together with those asked for before.
    pub fn scope_request(
        &self,
        discovered: &Discovered,
        is_step_up: bool,
    ) -> Result<ScopeRequest, OAuthError> {
        let refuse = |why: &str| {
            Err(OAuthError::Unusable(format!("it wants the scopes [{}], {why}", discovered.scopes)))
        };
        let earlier = self.record.grant.as_ref().filter(|grant| grant.is_from(discovered));
        match (&self.authorizer.settings.scopes, earlier.map(|grant| &grant.request)) {
            (Some(_), _) if is_step_up => refuse("and readgate asks only for those in `oauth.scopes`"),
            (Some(scopes), _) => Ok(ScopeRequest { scopes: Scopes::of(scopes), step_ups: 0 }),
            (None, None) => Ok(ScopeRequest { scopes: discovered.scopes.clone(), step_ups: 0 }),
            (None, Some(earlier)) if is_step_up && earlier.scopes.covers(&discovered.scopes) => refuse(
                "which the login has asked for already. Check the account's rights, then run `readgate login`",
            ),
            (None, Some(earlier)) if is_step_up && earlier.step_ups >= MOST_STEP_UPS => {
                refuse("and has asked for more too often. Run `readgate login` to let it ask again")
            }
            (None, Some(earlier)) => Ok(ScopeRequest {
                scopes: earlier.scopes.union(&discovered.scopes),
                step_ups: if is_step_up { earlier.step_ups + 1 } else { 0 },
            }),
        }
    }

    /// Gives `None` where only a new login can help.
    async fn refresh(&mut self, web: &Web, discovered: &Discovered) -> Result<Option<Recovered>, OAuthError> {
        let Some(grant) = self.record.grant.clone().filter(|grant| grant.is_from(discovered)) else {
            return Ok(None);
        };
        let Some(refresh_token) = &grant.tokens.refresh_token else { return Ok(None) };
        let (authorizer, Discovered { provider, resource, .. }) = (self.authorizer, discovered);
        match (Exchange { authorizer, web, provider, client: &grant.client, resource })
            .refresh(refresh_token)
            .await
        {
            Ok(tokens) => self.keep(Grant { tokens, ..grant }).await.map(Some),
            Err(denied) if denied.is_denial("invalid_client") && authorizer.settings.has_secret() => {
                Err(check_client(denied))
            }
            Err(denied @ OAuthError::Denied { .. }) => {
                tracing::info!(target = authorizer.target, "the login was not renewed: {denied}");
                // Any other answer may come from something that stands before the authorization server.
                if denied.is_denial("invalid_grant") || denied.is_denial("invalid_client") {
                    self.record.grant = None;
                    self.save().await?;
                }
                Ok(None)
            }
            Err(error) => Err(error),
        }
    }

    pub async fn log_in_headless(
        &mut self,
        web: &Web,
        discovered: &Discovered,
        request: ScopeRequest,
    ) -> Result<Recovered, OAuthError> {
        let (authorizer, Discovered { provider, resource, .. }) = (self.authorizer, discovered);
        let client = authorizer.configured_client(provider);
        let client = client.ok_or_else(|| OAuthError::Unusable("`oauth.client_id` is missing".to_owned()))?;
        let exchange = Exchange { authorizer, web, provider, client: &client, resource };
        let tokens = exchange.client_credentials(&request.scopes).await.map_err(check_client)?;
        let (issuer, resource) = (provider.issuer.clone(), resource.clone());
        self.keep(Grant { issuer, resource, client, request, tokens }).await
    }

    /// Stores `grant`, and uses it from now on.
    pub async fn keep(&mut self, grant: Grant) -> Result<Recovered, OAuthError> {
        let bearer = self.authorizer.adopt(Some(&grant));
        self.record.client_issuer = self.authorizer.settings.has_secret().then(|| grant.issuer.clone());
        self.record.grant = Some(grant);
        self.save().await?;
        let bearer =
            bearer.ok_or_else(|| OAuthError::Unusable("its token does not fit in a header".to_owned()))?;
        Ok(Recovered { bearer, is_new: true })
    }

    pub async fn save(&mut self) -> Result<(), OAuthError> {
        self.file.write(&mut self.record).await
    }
}

fn check_client(error: OAuthError) -> OAuthError {
    match error {
        OAuthError::Denied { .. } => {
            OAuthError::Unusable(format!("{error}. Check the target's `oauth` table"))
        }
        error => error,
    }
}
