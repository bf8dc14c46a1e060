//! The issuer's current keys, read again from time to time and when a token needs one that is not known.

use std::path::{Path, PathBuf};
use std::sync::{Arc, Weak};
use std::time::{Duration, Instant};

use http::Uri;
use http::header::ACCEPT;
use http_body_util::{BodyExt, Full, Limited};
use parking_lot::RwLock;
use tokio::sync::Mutex;

use super::jwk::{self, VerifyingKey};
use crate::config::auth::Jwt;
use crate::config::{ConfigError, Trust, read_text};
use crate::upstream::{HttpClient, UpstreamError};
use crate::wire::decode_text;

/// A key that the issuer withdraws stops working within this time.
const REFRESH_INTERVAL: Duration = Duration::from_secs(5 * 60);
/// The shortest time between reads, since anyone can cause one by sending a token that no key fits.
const MIN_READ_INTERVAL: Duration = Duration::from_secs(10);
/// How long the last keys are used while their source fails.
const MAX_KEY_AGE: Duration = Duration::from_secs(24 * 60 * 60);
const FETCH_TIMEOUT: Duration = Duration::from_secs(10);
const MAX_BYTES: usize = 1 << 20;
const NO_USABLE_KEY: &str = "the key set holds no RSA (2048 bits or more), P-256, P-384 or Ed25519 signing key. \
    Check each key's `kty`, `crv`, `alg` and `use`";

pub struct IssuerKeys {
    source: JwksSource,
    latest: RwLock<Option<(Instant, Arc<[VerifyingKey]>)>>,
    /// Held during a read, so that callers who arrive together share it.
    last_attempt: Mutex<Option<Instant>>,
}

enum JwksSource {
    File(PathBuf),
    Url(Uri, Box<HttpClient>),
}

impl IssuerKeys {
    /// A file must be usable now. An issuer may be down, or start later than readgate.
    pub async fn open(options: &Jwt) -> Result<Arc<Self>, ConfigError> {
        let source = JwksSource::new(options)?;
        let keys = Arc::new(Self { source, latest: RwLock::default(), last_attempt: Mutex::default() });
        if let JwksSource::File(path) = &keys.source {
            let found = keys.source.read().await.map_err(ConfigError::new)?;
            if found.is_empty() {
                return Err(ConfigError::new(NO_USABLE_KEY).within(path.display()));
            }
            keys.store(found);
        }
        tokio::spawn(refresh_periodically(Arc::downgrade(&keys)));
        Ok(keys)
    }

    pub fn current(&self) -> Option<Arc<[VerifyingKey]>> {
        let latest = self.latest.read();
        latest.as_ref().filter(|(read, _)| read.elapsed() < MAX_KEY_AGE).map(|(_, keys)| Arc::clone(keys))
    }

    /// Reads the source, unless that was just done. The read goes on even if the caller hangs up.
    pub async fn refresh(self: Arc<Self>) {
        let reading = tokio::spawn(async move {
            let mut last_attempt = self.last_attempt.lock().await;
            if last_attempt.is_some_and(|attempt| attempt.elapsed() < MIN_READ_INTERVAL) {
                return;
            }
            match self.source.read().await {
                Ok(found) => self.store(found),
                Err(cause) => tracing::warn!("the keys at auth.jwt.jwks could not be read: {cause}"),
            }
            *last_attempt = Some(Instant::now());
        });
        let _ = reading.await;
    }

    fn store(&self, found: Vec<VerifyingKey>) {
        if found.is_empty() {
            tracing::warn!("every JWT is refused: {NO_USABLE_KEY}");
        }
        *self.latest.write() = Some((Instant::now(), found.into()));
    }
}

async fn refresh_periodically(keys: Weak<IssuerKeys>) {
    while let Some(keys) = keys.upgrade() {
        keys.refresh().await;
        tokio::time::sleep(REFRESH_INTERVAL).await;
    }
}

impl JwksSource {
    fn new(options: &Jwt) -> Result<Self, ConfigError> {
        if !options.jwks.contains("://") {
            return Ok(Self::File(PathBuf::from(&options.jwks)));
        }
        let url = options.jwks.parse().map_err(|_| ConfigError::new("`jwks` is not a valid URL"))?;
        let client = HttpClient::new(Trust::System, options.ca_file.as_deref().map(Path::new))?;
        Ok(Self::Url(url, Box::new(client)))
    }

    async fn read(&self) -> Result<Vec<VerifyingKey>, String> {
        match self {
            Self::File(path) => {
                let owned = path.clone();
                let read = tokio::task::spawn_blocking(move || read_text(&owned)).await;
                let text = read.map_err(|it| it.to_string())?.map_err(|it| it.to_string())?;
                jwk::read_set(&text).map_err(|cause| format!("{}: {cause}", path.display()))
            }
            Self::Url(url, client) => {
                let fetched = tokio::time::timeout(FETCH_TIMEOUT, fetch(url, client)).await;
                jwk::read_set(&fetched.map_err(|_| "no answer came in time")??)
            }
        }
    }
}

/// Follows no redirect, which could lead off HTTPS.
async fn fetch(url: &Uri, client: &HttpClient) -> Result<String, String> {
    let request = http::Request::get(url)
        .header(ACCEPT, "application/jwk-set+json, application/json")
        .body(Full::default());
    let response =
        client.send(request.map_err(|it| it.to_string())?).await.map_err(UpstreamError::into_cause)?;
    if !response.status().is_success() {
        return Err(format!("the answer is HTTP {}. Give the issuer's own `jwks_uri`", response.status()));
    }
    let body = Limited::new(response.into_body(), MAX_BYTES).collect().await.map_err(|it| it.to_string())?;
    Ok(decode_text(&body.to_bytes()).into_owned())
}
