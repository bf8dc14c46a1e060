//! Discovers a server's authorization server (RFC 9728) and its endpoints (RFC 8414, OpenID Connect).

use serde::Deserialize;
use url::Url;

use super::guarded_client::GuardedClient;
use super::provider::Provider;
use super::scopes::Scopes;
use super::store::{Grant, StoredLogin};
use super::{Challenge, OAuthError};
use crate::config::oauth::is_confidential;

/// How many of a server's authorization servers are tried.
const MAX_ISSUERS: usize = 3;

#[derive(Deserialize)]
struct ResourceMetadata {
    resource: String,
    authorization_servers: Vec<String>,
    scopes_supported: Option<Vec<String>>,
}

pub struct Discovered {
    pub provider: Provider,
    /// The resource indicator for token requests, exactly as the server or the operator gives it. Empty for none.
    pub resource: String,
    /// The scopes that the challenge names, else those of the server's metadata.
    pub scopes: Scopes,
}

impl Discovered {
    /// Whether `grant` is from this authorization server and for this resource.
    pub fn has_issued(&self, grant: &Grant) -> bool {
        grant.issuer == self.provider.issuer && grant.resource == self.resource
    }
}

pub async fn discover(
    http: &GuardedClient,
    challenge: &Challenge,
    record: &StoredLogin,
) -> Result<Discovered, OAuthError> {
    if !is_confidential(&http.config.server) {
        return Err(no_login("readgate logs in only over https://, except on loopback"));
    }
    let metadata = resource_metadata(http, challenge).await?;
    let mut outcome = Err(no_login("it offers no OAuth metadata"));
    for issuer in issuers(http, &metadata.authorization_servers, record)? {
        match provider(http, issuer).await {
            Ok(Some(provider)) => {
                let supported = Scopes::of(metadata.scopes_supported.iter().flatten());
                let scopes = if challenge.scopes.is_empty() { supported } else { challenge.scopes.clone() };
                let resource =
                    http.config.settings.resource_override().unwrap_or(&metadata.resource).to_owned();
                return Ok(Discovered { provider, resource, scopes });
            }
            Ok(None) => {}
            Err(error) => outcome = Err(error),
        }
    }
    outcome
}

async fn resource_metadata(
    http: &GuardedClient,
    challenge: &Challenge,
) -> Result<ResourceMetadata, OAuthError> {
    let (origin, path) = split(&http.config.server);
    let well_known = [path, ""].map(|path| format!("{origin}/.well-known/oauth-protected-resource{path}"));
    let mut urls: Vec<_> = challenge.resource_metadata.iter().cloned().chain(well_known).collect();
    urls.dedup();
    match http.get_first::<ResourceMetadata>(&urls).await? {
        Some(metadata) if http.config.settings.resource.is_some() => Ok(metadata),
        Some(metadata) if covers(&metadata.resource, &http.config.server) => Ok(metadata),
        // Otherwise a server could make readgate send it a token that is valid for another server.
        Some(metadata) => Err(OAuthError::Unusable(format!(
            "its metadata describes another resource, {}. Check the server's URL. If tokens for that resource \
             are meant for this server, give it as `oauth.resource`",
            http.quote(&metadata.resource)
        ))),
        // Up to protocol version 2025-03-26, a server was its own authorization server.
        None => Ok(ResourceMetadata {
            resource: format!("{origin}{path}"),
            authorization_servers: vec![http.config.settings.issuer.clone().unwrap_or(origin)],
            scopes_supported: None,
        }),
    }
}

/// The authorization servers to try. Credentials for one are never sent to another.
fn issuers<'a>(
    http: &GuardedClient,
    listed: &'a [String],
    record: &StoredLogin,
) -> Result<Vec<&'a str>, OAuthError> {
    let find = |wanted: &String| listed.iter().find(|issuer| is_same_issuer(issuer, wanted));
    let configured = http.config.settings.issuer.as_ref();
    let bound = configured.or(record.client_issuer.as_ref());
    // The operator may have given the name that the metadata claims. `provider` checks that.
    let on_same_origin =
        || listed.iter().find(|issuer| configured.is_some_and(|name| is_same_origin(issuer, name)));
    match (
        bound,
        bound.or(record.grant.as_ref().map(|grant| &grant.issuer)).and_then(find).or_else(on_same_origin),
    ) {
        (_, Some(issuer)) => Ok(vec![issuer]),
        (None, None) => Ok(listed.iter().take(MAX_ISSUERS).map(String::as_str).collect()),
        (Some(bound), None) => Err(OAuthError::Unusable(format!(
            "its client belongs to {}, but it now names {} as its authorization server. \
                 If that is right, say so in `oauth.issuer`",
            http.quote(bound),
            http.quote(&listed.join(", "))
        ))),
    }
}

fn no_login(cause: &str) -> OAuthError {
    OAuthError::Unusable(format!(
        "{cause}. Where it answers HTTP 401, give readgate a credential with --header"
    ))
}

async fn provider(http: &GuardedClient, issuer: &str) -> Result<Option<Provider>, OAuthError> {
    let url = http.check_url(issuer)?;
    let (origin, path) = split(&url);
    let mut urls = vec![
        format!("{origin}/.well-known/oauth-authorization-server{path}"),
        format!("{origin}/.well-known/openid-configuration{path}"),
        format!("{origin}{path}/.well-known/openid-configuration"),
    ];
    urls.dedup();
    let Some(provider) = http.get_first::<Provider>(&urls).await? else { return Ok(None) };
    // The issuer name in the metadata is trusted only if the operator chose the metadata's URL.
    let fits = match &http.config.settings.issuer {
        Some(name) => is_same_issuer(issuer, name) || is_same_issuer(&provider.issuer, name),
        None => is_same_issuer(&provider.issuer, issuer),
    };
    if fits {
        return Ok(Some(provider));
    }
    let (issuer, claimed) = (http.quote(issuer), http.quote(&provider.issuer));
    Err(OAuthError::Unusable(format!(
        "the metadata of {issuer} claims another issuer, {claimed}. If you trust {issuer}, give it as `oauth.issuer`"
    )))
}

fn is_same_origin(one: &str, other: &str) -> bool {
    matches!((Url::parse(one), Url::parse(other)), (Ok(one), Ok(other)) if one.origin() == other.origin())
}

fn split(url: &Url) -> (String, &str) {
    (url.origin().ascii_serialization(), url.path().trim_end_matches('/'))
}

/// Ignores only a trailing slash right after the host, which URL libraries add by themselves.
fn is_same_issuer(one: &str, other: &str) -> bool {
    let adds_slash =
        |long: &str, short: &str| long.strip_suffix('/') == Some(short) && short.matches('/').count() == 2;
    one == other || adds_slash(one, other) || adds_slash(other, one)
}

/// Whether `resource` names the server or a path above it.
fn covers(resource: &str, server: &Url) -> bool {
    Url::parse(resource).is_ok_and(|resource| {
        let below = split(server).1.strip_prefix(split(&resource).1);
        resource.origin() == server.origin()
            && resource.fragment().is_none()
            && below.is_some_and(|below| below.is_empty() || below.starts_with('/'))
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_resource_covers_only_what_lies_below_it() {
        let server = Url::parse("https://a.example/team/mcp?x=1").unwrap();
        for resource in ["https://a.example", "https://A.example:443/team/", "https://a.example/team/mcp/"] {
            assert!(covers(resource, &server), "{resource}");
        }
        let others = "https://b.example/team/mcp http://a.example https://a.example:8443 https://a.example/te \
                      https://a.example/team/mcp/v2 https://a.example/#x a.example";
        for resource in others.split(' ') {
            assert!(!covers(resource, &server), "{resource}");
        }
    }

    #[test]
    fn issuers_are_compared_as_written() {
        assert!(is_same_issuer("https://a.example", "https://a.example/"));
        assert!(!is_same_issuer("https://a.example/one", "https://a.example/one/"));
        assert!(!is_same_issuer("https://a.example", "https://A.example"));
    }
}
