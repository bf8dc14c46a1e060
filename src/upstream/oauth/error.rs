//! Why there is no token to send.

use crate::config::oauth::OAuth;

/// The texts may quote a server, so they are redacted before they are shown.
#[derive(Clone, Debug, thiserror::Error)]
pub enum OAuthError {
    /// A retry may succeed. The stored tokens are kept.
    #[error("{0}")]
    Transient(String),
    /// It counts as transient too, since a captive portal or a proxy may be the cause.
    #[error("{0}")]
    UntrustedCertificate(String),
    /// An error response from the authorization server.
    #[error("the authorization server answered {code}{}", detail.as_ref().map(|detail| format!(" ({detail})")).unwrap_or_default())]
    Denied { code: String, detail: Option<String> },
    /// Only the operator can fix this.
    #[error("{0}")]
    Unusable(String),
    /// A login is pending until a person follows `link`.
    #[error("{cause}")]
    LoginNeeded { cause: String, link: String },
}

impl OAuthError {
    /// Adds to a denial the settings that could lift it.
    pub(super) fn with_remedy(self, settings: &OAuth) -> Self {
        let Self::Denied { code, detail } = &self else { return self };
        let is_about_resource = ["invalid_target", "invalid_resource"].contains(&code.as_str())
            || detail.as_ref().is_some_and(|detail| detail.to_lowercase().contains("resource"));
        let is_about_client = ["invalid_client", "invalid_request"].contains(&code.as_str());
        let remedy = if is_about_resource {
            "Set `oauth.resource` to the name by which it knows the server, or to false to send none"
        } else if is_about_client && settings.private_key.is_some() {
            "Check the client and its key. It may want `oauth.assertion_audience = \"token_endpoint\"`, and \
             `oauth.certificate` or `oauth.key_id` to find the key by"
        } else {
            "Check the target's `oauth` table"
        };
        Self::Unusable(format!("{self}. {remedy}"))
    }

    pub(super) fn is_transient(&self) -> bool {
        matches!(self, Self::Transient(_) | Self::UntrustedCertificate(_))
    }

    pub(super) fn is_denial(&self, expected: &str) -> bool {
        matches!(self, Self::Denied { code, .. } if code == expected)
    }
}
