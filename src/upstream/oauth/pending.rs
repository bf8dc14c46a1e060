//! A login that waits for a person to follow its link.
//!
//! Every process that has given out the link waits for it. The one that holds the callback's port answers the
//! browser. If that process ends, another takes over the port.

use std::convert::Infallible;
use std::sync::Arc;
use std::time::Duration;

use http::header::{CACHE_CONTROL, CONTENT_TYPE, X_CONTENT_TYPE_OPTIONS};
use http::{HeaderValue, StatusCode};
use hyper::server::conn::http1;
use hyper::service::service_fn;
use hyper_util::rt::{TokioIo, TokioTimer};
use tokio::net::TcpStream;
use tokio::task::JoinSet;

use super::OAuthError;
use super::callback::{CallbackListener, POLL_INTERVAL};
use super::credentials::Credentials;
use super::discovery::Discovered;
use super::guarded_client::GuardedClient;
use super::login::{AuthorizationRequest, authorization_endpoint};
use super::scopes::ScopeRequest;
use super::transaction::Transaction;
use crate::upstream::http_client::AddressSpace;

const MAX_CONNECTIONS: usize = 32;
const REQUEST_TIMEOUT: Duration = Duration::from_secs(10);
/// How long open connections get to finish. A browser also opens some that it never uses.
const SHUTDOWN_TIMEOUT: Duration = Duration::from_secs(1);

pub struct PendingLogin {
    credentials: Arc<Credentials>,
    space: AddressSpace,
    link: String,
    redirect_uri: String,
    /// `None` while another process holds the port.
    callback: Option<CallbackListener>,
}

impl PendingLogin {
    /// Joins the pending login, whichever process started it.
    pub(super) fn join(transaction: &Transaction<'_>) -> Option<Box<Self>> {
        let login = transaction.record.login.as_ref().filter(|login| login.can_be_joined())?;
        Some(Self::new(transaction, login, CallbackListener::at(&login.redirect_uri).ok()))
    }

    /// Starts a login, which replaces any earlier one.
    pub(super) async fn start(
        transaction: &mut Transaction<'_>,
        http: &GuardedClient,
        discovered: Discovered,
        request: ScopeRequest,
    ) -> Result<Box<Self>, OAuthError> {
        let Discovered { provider, resource, .. } = discovered;
        let endpoint = http.check_link(authorization_endpoint(&provider, &http.config.settings)?).await?;
        http.check_url(&provider.token_endpoint)?;
        // Failing the earlier login makes the process that waits for it release the port.
        if let Some(earlier) = &mut transaction.record.login {
            earlier.failure.get_or_insert_with(|| "a newer login took its place".to_owned());
            transaction.save().await?;
        }
        let callback = CallbackListener::open(http.config.settings.redirect_uri.as_deref()).await?;
        let redirect_uri = &callback.redirect_uri;
        let login =
            AuthorizationRequest::new(http, endpoint, redirect_uri, provider, resource, request).await?;
        let pending = Self::new(transaction, &login, Some(callback));
        transaction.record.login = Some(login);
        transaction.save().await.map(|()| pending)
    }

    fn new(
        transaction: &Transaction<'_>,
        login: &AuthorizationRequest,
        callback: Option<CallbackListener>,
    ) -> Box<Self> {
        let (link, redirect_uri) = (login.link.clone(), login.redirect_uri.clone());
        let credentials = Arc::clone(transaction.credentials);
        Box::new(Self { credentials, space: transaction.space, link, redirect_uri, callback })
    }

    pub fn link(&self) -> &str {
        &self.link
    }

    /// Returns when the login succeeds or fails, whichever process finishes it.
    pub async fn wait(mut self) -> Result<(), OAuthError> {
        let mut connections = JoinSet::new();
        let outcome = loop {
            if let Some(outcome) = self.outcome().transpose() {
                break outcome;
            }
            self.callback = self.callback.take().or_else(|| CallbackListener::at(&self.redirect_uri).ok());
            tokio::select! {
                Some(connection) = self.accept(), if connections.len() < MAX_CONNECTIONS => {
                    connections.spawn(serve(Arc::clone(&self.credentials), self.space, connection));
                }
                Some(_) = connections.join_next() => {}
                () = tokio::time::sleep(POLL_INTERVAL) => {}
            }
        };
        self.callback = None;
        if let Err(error) = &outcome {
            tracing::info!(target = self.credentials.config.target, "{error}");
        }
        let _ = tokio::time::timeout(SHUTDOWN_TIMEOUT, connections.join_all()).await;
        outcome
    }

    async fn accept(&self) -> Option<TcpStream> {
        self.callback.as_ref()?.accept().await.ok()
    }

    /// `None` while the login is still pending.
    fn outcome(&self) -> Result<Option<()>, OAuthError> {
        let record = self.credentials.store.read()?;
        let cause = match &record.login {
            None if self.credentials.activate(record.grant.as_ref()).is_some() => return Ok(Some(())),
            Some(login) if login.link == self.link => match &login.failure {
                Some(failure) => failure,
                None if login.has_expired() => "nobody followed its link in time",
                None => return Ok(None),
            },
            _ => "a logout or a newer login took its place",
        };
        Err(OAuthError::Unusable(format!("the login failed: {cause}")))
    }
}

async fn serve(credentials: Arc<Credentials>, space: AddressSpace, connection: TcpStream) {
    let service = service_fn(move |request: http::Request<_>| {
        let query = request.uri().query().unwrap_or_default().to_owned();
        // A task of its own, so that the tokens are stored even if the browser hangs up.
        let page = tokio::spawn(page(Arc::clone(&credentials), space, query));
        async { Ok::<_, Infallible>(page.await.unwrap_or_default()) }
    });
    let mut server = http1::Builder::new();
    server.keep_alive(false).timer(TokioTimer::new()).header_read_timeout(REQUEST_TIMEOUT);
    // An error affects only this connection.
    let _ = server.serve_connection(TokioIo::new(connection), service).await;
}

/// Plain text, since it may quote the authorization server.
async fn page(credentials: Arc<Credentials>, space: AddressSpace, query: String) -> http::Response<String> {
    let finished = async { Transaction::begin(&credentials, space).await?.finish_login(&query).await };
    let (status, text) = match finished.await {
        Ok(()) => (
            StatusCode::OK,
            format!("readgate is logged in to {}. You can close this page.", credentials.config.target),
        ),
        Err(cause) if cause.is_transient() => {
            (StatusCode::BAD_GATEWAY, format!("The login is not finished: {cause}. Load this page again."))
        }
        Err(error) => (StatusCode::BAD_REQUEST, format!("The login failed: {error}. Ask for a new link.")),
    };
    let mut page = http::Response::new(format!("{}\n", credentials.config.redactor.text(&text)));
    *page.status_mut() = status;
    let headers = [
        (CONTENT_TYPE, "text/plain; charset=utf-8"),
        (X_CONTENT_TYPE_OPTIONS, "nosniff"),
        (CACHE_CONTROL, "no-store"),
    ];
    page.headers_mut().extend(headers.map(|(name, value)| (name, HeaderValue::from_static(value))));
    page
}
