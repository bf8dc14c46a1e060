//! Changes the stored login under its lock: chooses the scopes, gets tokens, and saves them.

use std::sync::Arc;

use http::HeaderValue;
use url::form_urlencoded;

use super::OAuthError;
use super::config::ClientConfig;
use super::credentials::Credentials;
use super::discovery::Discovered;
use super::guarded_client::GuardedClient;
use super::login::AuthorizationRequest;
use super::registration::OAuthClient;
use super::scopes::{ScopeRequest, Scopes};
use super::store::{Grant, LockedStore, StoredLogin};
use super::token::TokenExchange;
use crate::config::oauth::GrantType;
use crate::upstream::http_client::AddressSpace;

/// How often a server may ask for more scopes within one login.
const MAX_STEP_UPS: u32 = 5;
const NO_REFRESH_TOKEN: &str = "the login has no refresh token, and so ends when its token does. Some authorization \
    servers give one only when asked in `oauth.authorization_params`: Google for access_type = \"offline\"";

/// Holds the store's lock, so that no other process changes the login meanwhile.
pub struct Transaction<'a> {
    pub credentials: &'a Arc<Credentials>,
    pub record: StoredLogin,
    pub space: AddressSpace,
    file: LockedStore,
}

pub struct Recovered {
    pub bearer: HeaderValue,
    /// Whether it was issued for this request.
    pub is_new: bool,
}

impl<'a> Transaction<'a> {
    pub async fn begin(credentials: &'a Arc<Credentials>, space: AddressSpace) -> Result<Self, OAuthError> {
        let file = credentials.store.lock().await?;
        Ok(Self { credentials, record: credentials.store.read()?, space, file })
    }

    pub fn config(&self) -> &'a Arc<ClientConfig> {
        &self.credentials.config
    }

    pub fn is_headless(&self) -> bool {
        self.config().settings.grant == GrantType::ClientCredentials
    }

    /// The configured scopes. Without any, those that the server names plus those requested before.
    pub fn scope_request(
        &self,
        discovered: &Discovered,
        is_step_up: bool,
    ) -> Result<ScopeRequest, OAuthError> {
        let fail = |why: &str| {
            Err(OAuthError::Unusable(format!("it wants the scopes [{}], {why}", discovered.scopes)))
        };
        let earlier = self.record.grant.as_ref().filter(|grant| discovered.has_issued(grant));
        match (&self.config().settings.scopes, earlier.map(|grant| &grant.request)) {
            (Some(_), _) if is_step_up => fail("and readgate asks only for those in `oauth.scopes`"),
            (Some(scopes), _) => Ok(ScopeRequest { scopes: Scopes::of(scopes), step_ups: 0 }),
            (None, None) => Ok(ScopeRequest { scopes: discovered.scopes.clone(), step_ups: 0 }),
            (None, Some(earlier)) if is_step_up && earlier.scopes.covers(&discovered.scopes) => fail(
                "which the login has asked for already. Check the account's rights, then run `readgate login`",
            ),
            (None, Some(earlier)) if is_step_up && earlier.step_ups >= MAX_STEP_UPS => {
                fail("and has asked for more too often. Run `readgate login` to let it ask again")
            }
            (None, Some(earlier)) => Ok(ScopeRequest {
                scopes: earlier.scopes.union(&discovered.scopes),
                step_ups: if is_step_up { earlier.step_ups + 1 } else { 0 },
            }),
        }
    }

    /// Returns `None` if a new login is needed.
    pub async fn refresh(
        &mut self,
        http: &GuardedClient,
        discovered: &Discovered,
    ) -> Result<Option<Recovered>, OAuthError> {
        let Some(grant) = self.record.grant.clone().filter(|grant| discovered.has_issued(grant)) else {
            return Ok(None);
        };
        let Some(refresh_token) = &grant.tokens.refresh_token else { return Ok(None) };
        let (config, Discovered { provider, resource, .. }) = (self.config(), discovered);
        match (TokenExchange { http, provider, client: &grant.client, resource }).refresh(refresh_token).await
        {
            Ok(tokens) => self.save_grant(Grant { tokens, ..grant }).await.map(Some),
            Err(denied) if denied.is_denial("invalid_client") && config.settings.has_secret() => {
                Err(denied.with_remedy(&config.settings))
            }
            Err(denied @ OAuthError::Denied { .. }) => {
                tracing::info!(target = config.target, "the login was not renewed: {denied}");
                // Only these two errors delete the grant. Any other may come from a proxy in front of the
                // authorization server.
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
        http: &GuardedClient,
        discovered: &Discovered,
        request: ScopeRequest,
    ) -> Result<Recovered, OAuthError> {
        let (config, Discovered { provider, resource, .. }) = (self.config(), discovered);
        let client = OAuthClient::configured(config, provider);
        let client = client.ok_or_else(|| OAuthError::Unusable("`oauth.client_id` is missing".to_owned()))?;
        let exchange = TokenExchange { http, provider, client: &client, resource };
        let tokens = exchange
            .client_credentials(&request.scopes)
            .await
            .map_err(|error| error.with_remedy(&config.settings))?;
        let (issuer, resource) = (provider.issuer.clone(), resource.clone());
        self.save_grant(Grant { issuer, resource, client, request, tokens }).await
    }

    /// Finishes the pending login with the query string of the browser's redirect.
    pub async fn finish_login(mut self, query: &str) -> Result<(), OAuthError> {
        let response = form_urlencoded::parse(query.as_bytes()).into_owned().collect();
        let Some(login) = self.record.login.take_if(|login| login.accepts_redirect(&response)) else {
            return Err(OAuthError::Unusable("this is not the answer to a login that is open".to_owned()));
        };
        let redeeming =
            async { login.redeem(&GuardedClient::new(self.config(), self.space)?, &response).await };
        match redeeming.await {
            Ok(tokens) => {
                if tokens.refresh_token.is_none() {
                    tracing::warn!(target = self.config().target, "{NO_REFRESH_TOKEN}");
                }
                let AuthorizationRequest { provider, resource, client, request, .. } = login;
                let grant = Grant { issuer: provider.issuer, resource, client, request, tokens };
                self.save_grant(grant).await.map(drop)
            }
            // The login stays pending, so reloading the page can still finish it.
            Err(error) if error.is_transient() => Err(error),
            Err(error) => {
                let is_declined = error.is_denial("access_denied");
                let error = if is_declined { error } else { error.with_remedy(&self.config().settings) };
                let failure = self.config().redactor.text(&error.to_string()).into_owned();
                self.record.login.insert(login).failure = Some(failure);
                self.save().await.and(Err(error))
            }
        }
    }

    /// Stores `grant`, and uses it from now on.
    async fn save_grant(&mut self, grant: Grant) -> Result<Recovered, OAuthError> {
        let bearer = self.credentials.activate(Some(&grant));
        self.record.client_issuer = self.config().settings.has_secret().then(|| grant.issuer.clone());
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
