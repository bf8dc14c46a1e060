//! An HTTP client with pooled connections, TLS and the usual proxy variables.

mod body;
mod dialer;
mod ssrf_guard;

use std::error::Error;
use std::io;
use std::path::Path;
use std::time::Duration;

use bytes::Bytes;
use dashmap::DashMap;
use http::HeaderValue;
use http::header::{PROXY_AUTHORIZATION, USER_AGENT};
use http::uri::Scheme;
use http_body_util::Full;
use hyper_rustls::{HttpsConnector, HttpsConnectorBuilder};
use hyper_util::client::legacy::{self, Client};
use hyper_util::rt::{TokioExecutor, TokioTimer};
use tokio::runtime::{self, Handle};

pub use self::body::ResponseBody;
use self::dialer::Dialer;
pub use self::ssrf_guard::{AddressSpace, SsrfGuard};
use crate::config::{ConfigError, Trust, tls_client};
use crate::upstream::UpstreamError;

/// Node and uvicorn close an idle connection after five seconds. Staying below that avoids sending a call on a
/// connection that is closing.
const IDLE_TIMEOUT: Duration = Duration::from_secs(4);
const OWN_USER_AGENT: HeaderValue = HeaderValue::from_static(concat!("readgate/", env!("CARGO_PKG_VERSION")));

pub type HttpResponse = http::Response<ResponseBody>;
type Pool = Client<HttpsConnector<Dialer>, Full<Bytes>>;

pub struct HttpClient {
    /// A connection is driven by the runtime that opened it, so each runtime keeps a pool of its own.
    pools: DashMap<runtime::Id, Pool, ahash::RandomState>,
    connector: HttpsConnector<Dialer>,
    dialer: Dialer,
}

impl HttpClient {
    /// A client for URLs that the operator gave.
    pub fn new(trust: Trust, ca_file: Option<&Path>) -> Result<Self, ConfigError> {
        Self::with_dialer(Dialer::new(None), trust, ca_file)
    }

    /// A client for URLs that a server gave.
    pub fn guarded(guard: SsrfGuard, ca_file: Option<&Path>) -> Result<Self, ConfigError> {
        Self::with_dialer(Dialer::new(Some(guard)), Trust::System, ca_file)
    }

    fn with_dialer(dialer: Dialer, trust: Trust, ca_file: Option<&Path>) -> Result<Self, ConfigError> {
        let connector = HttpsConnectorBuilder::new()
            .with_tls_config(tls_client(trust, ca_file)?)
            .https_or_http()
            .enable_http1()
            .wrap_connector(dialer.clone());
        Ok(Self { pools: DashMap::default(), connector, dialer })
    }

    fn new_pool(&self) -> Pool {
        Client::builder(TokioExecutor::new())
            .pool_timer(TokioTimer::new())
            .pool_idle_timeout(IDLE_TIMEOUT)
            .build(self.connector.clone())
    }

    /// The most public address space that this client has connected to.
    pub fn address_space(&self) -> AddressSpace {
        self.dialer.most_public()
    }

    /// Follows no redirect, and never retries a request once any of it was written.
    pub async fn send(&self, mut request: http::Request<Full<Bytes>>) -> Result<HttpResponse, UpstreamError> {
        request.headers_mut().entry(USER_AGENT).or_insert(OWN_USER_AGENT);
        if request.uri().scheme() == Some(&Scheme::HTTP)
            && let Some(proxy_auth) =
                self.dialer.proxies.intercept(request.uri()).and_then(|proxy| proxy.basic_auth().cloned())
        {
            request.headers_mut().insert(PROXY_AUTHORIZATION, proxy_auth);
        }
        let sending =
            self.pools.entry(Handle::current().id()).or_insert_with(|| self.new_pool()).request(request);
        sending.await.map(ResponseBody::decode).map_err(|error: legacy::Error| {
            let cause = error_chain(error.source().unwrap_or(&error));
            if error.is_connect() && is_about_certificate(&error) {
                UpstreamError::UntrustedCertificate(cause)
            } else if error.is_connect() {
                UpstreamError::Unreachable(cause)
            } else {
                UpstreamError::BrokeOff(cause)
            }
        })
    }
}

fn is_about_certificate(error: &(dyn Error + 'static)) -> bool {
    // An I/O error's `source` skips the error that it wraps.
    let inner = match error.downcast_ref::<io::Error>() {
        Some(error) => error.get_ref().map(|inner| inner as _),
        None => error.source(),
    };
    matches!(error.downcast_ref(), Some(rustls::Error::InvalidCertificate(_)))
        || inner.is_some_and(is_about_certificate)
}

/// An error with its sources, which is where hyper keeps the useful part.
pub fn error_chain(error: &(dyn Error + 'static)) -> String {
    let chain = std::iter::successors(Some(error), |error| (*error).source());
    chain.map(ToString::to_string).collect::<Vec<_>>().join(": ")
}
