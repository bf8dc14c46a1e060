//! Why there is no token to send.

/// The texts may quote a server, so they are redacted before they are shown.
#[derive(Clone, Debug, thiserror::Error)]
pub enum OAuthError {
    /// A fault that may be gone at the next try. It never costs the stored tokens.
    #[error("{0}")]
    Passing(String),
    /// The authorization server's own "no".
    #[error("the authorization server answered {code}{}", detail.as_ref().map(|detail| format!(" ({detail})")).unwrap_or_default())]
    Denied { code: String, detail: Option<String> },
    /// Only the operator can mend this.
    #[error("{0}")]
    Unusable(String),
    /// A login is open, and waits for a person at `link`.
    #[error("{cause}")]
    LoginNeeded { cause: String, link: String },
}

impl OAuthError {
    pub(super) fn is_denial(&self, expected: &str) -> bool {
        matches!(self, Self::Denied { code, .. } if code == expected)
    }
}
