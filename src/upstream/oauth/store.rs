//! The file that holds one server's login, under `tokens/` in the state folder.

use std::fs::{self, File, TryLockError};
use std::io::{self, Write as _};
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use ring::digest::{SHA256, digest};
use serde::{Deserialize, Serialize};
use serde_json::json;
use url::{Position, Url};

use super::OAuthError;
use super::login::AuthorizationRequest;
use super::registration::OAuthClient;
use super::scopes::ScopeRequest;
use super::token::TokenSet;
use crate::config::oauth::{GrantType, OAuth};
use crate::config::{private, token_folder};

const VERSION: u32 = 1;
const LOCK_TIMEOUT: Duration = Duration::from_secs(60);
const LOCK_POLL_INTERVAL: Duration = Duration::from_millis(20);

#[derive(Default, Deserialize, Serialize)]
pub struct StoredLogin {
    version: u32,
    /// The authorization server that the configured secret or key was first used with.
    pub client_issuer: Option<String>,
    pub grant: Option<Grant>,
    /// The latest login, until it succeeds.
    pub login: Option<AuthorizationRequest>,
}

#[derive(Clone, Deserialize, Serialize)]
pub struct Grant {
    pub issuer: String,
    pub resource: String,
    pub client: OAuthClient,
    pub request: ScopeRequest,
    pub tokens: TokenSet,
}

impl Grant {
    pub fn secrets(&self) -> impl Iterator<Item = &String> {
        let TokenSet { access_token, refresh_token } = &self.tokens;
        refresh_token.iter().chain(&self.client.client_secret).chain([access_token])
    }
}

pub struct TokenStore {
    name: String,
}

/// Write access to the stored login. The lock is released on drop, or when the process exits.
pub struct LockedStore {
    path: PathBuf,
    _lock: File,
}

impl TokenStore {
    /// Targets share a login only if they agree on the URL, grant type, client, issuer, scopes and resource.
    pub fn new(server: &Url, settings: &OAuth) -> Self {
        let OAuth { grant, client_id, issuer, scopes, resource, .. } = settings;
        let is_headless = *grant == GrantType::ClientCredentials;
        let mut key = json!([&server[..Position::AfterQuery], is_headless, client_id, issuer, scopes]);
        // Added only where it is set, so that the file names of existing logins do not change.
        if let (Some(parts), Some(resource)) = (key.as_array_mut(), resource) {
            parts.push(json!(resource));
        }
        let hash = digest(&SHA256, key.to_string().as_bytes());
        Self { name: hex::encode(hash.as_ref()) + ".json" }
    }

    fn folder() -> Result<PathBuf, OAuthError> {
        token_folder().map_err(|error| OAuthError::Unusable(error.to_string()))
    }

    /// Needs no lock, since the file is only ever replaced whole.
    pub fn read(&self) -> Result<StoredLogin, OAuthError> {
        let path = Self::folder()?.join(&self.name);
        read(&path)?.ok_or_else(|| {
            OAuthError::Unusable(format!(
                "{} is damaged. Remove it with `readgate login --logout`",
                path.display()
            ))
        })
    }

    pub async fn lock(&self) -> Result<LockedStore, OAuthError> {
        let folder = Self::folder()?;
        let path = folder.join(&self.name);
        let lock = private::create_folder(&folder)
            .and_then(|()| private::open_lock_file(&path.with_extension("lock")))
            .map_err(|error| failed(&folder, &error))?;
        let start = Instant::now();
        loop {
            match lock.try_lock() {
                Ok(()) => return Ok(LockedStore { path, _lock: lock }),
                Err(TryLockError::Error(error)) => return Err(failed(&path, &error)),
                Err(TryLockError::WouldBlock) if start.elapsed() > LOCK_TIMEOUT => {
                    return Err(OAuthError::Transient(
                        "another readgate is still busy with this login".to_owned(),
                    ));
                }
                Err(TryLockError::WouldBlock) => tokio::time::sleep(LOCK_POLL_INTERVAL).await,
            }
        }
    }
}

impl LockedStore {
    pub async fn write(&self, record: &mut StoredLogin) -> Result<(), OAuthError> {
        record.version = VERSION;
        let (path, content) = (self.path.clone(), serde_json::to_vec_pretty(record));
        let written = tokio::task::spawn_blocking(move || replace(&path, &content?)).await;
        written.unwrap_or_else(|error| Err(error.into())).map_err(|error| failed(&self.path, &error))
    }

    /// Removes the file, even a damaged one, and returns the grant that was in it.
    pub fn remove(&self) -> Result<Option<Grant>, OAuthError> {
        let record = read(&self.path)?;
        match fs::remove_file(&self.path) {
            Err(error) if error.kind() != io::ErrorKind::NotFound => Err(failed(&self.path, &error)),
            _ => Ok(record.and_then(|record| record.grant)),
        }
    }
}

/// Returns `None` for a damaged file.
fn read(path: &Path) -> Result<Option<StoredLogin>, OAuthError> {
    #[derive(Deserialize)]
    struct Versioned {
        version: u64,
    }

    let content = match fs::read(path) {
        Err(error) if error.kind() == io::ErrorKind::NotFound => return Ok(Some(StoredLogin::default())),
        content => content.map_err(|error| failed(path, &error))?,
    };
    match serde_json::from_slice(&content) {
        Ok(Versioned { version }) if version > VERSION.into() => Err(OAuthError::Unusable(format!(
            "{} was written by a newer readgate (format {version}). Upgrade readgate",
            path.display()
        ))),
        _ => Ok(serde_json::from_slice(&content).ok()),
    }
}

/// Replaces the file atomically.
fn replace(path: &Path, content: &[u8]) -> io::Result<()> {
    let mut file = private::temporary_beside(path)?;
    file.write_all(content)?;
    file.as_file().sync_all()?;
    Ok(file.persist(path).map(drop)?)
}

fn failed(path: &Path, error: &io::Error) -> OAuthError {
    OAuthError::Unusable(format!(
        "tokens cannot be kept in {}: {error}. Set READGATE_STATE_DIR to a folder of this user's",
        path.display()
    ))
}
