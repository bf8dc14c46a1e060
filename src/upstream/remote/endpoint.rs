//! A remote server's URL, with the credentials that go to it and nowhere else.

use std::sync::Arc;

use bytes::Bytes;
use http::header::{AUTHORIZATION, LOCATION};
use http::{HeaderMap, HeaderValue, Method, StatusCode, Uri};
use http_body_util::Full;
use url::Url;

use super::cookies::CookieJar;
use crate::config::{ConfigError, RemoteServer, Target, Trust};
use crate::redact::Redactor;
use crate::upstream::UpstreamError;
use crate::upstream::http_client::{AddressSpace, HttpClient, HttpResponse};
use crate::upstream::oauth::{Authorizer, Challenge, OAuthError, Rejection};

const MAX_REDIRECTS: usize = 3;
/// Enough to try another process's token, then a refreshed one, then one with more scopes.
const MAX_RECOVERIES: usize = 3;

pub struct Endpoint {
    client: HttpClient,
    url: Url,
    uri: Uri,
    headers: HeaderMap,
    /// `None` if the operator gave an `Authorization` header.
    pub authorizer: Option<Arc<Authorizer>>,
    /// The configured page where a person can get a credential.
    connect_url: Option<String>,
}

/// One request of one session.
pub struct Outgoing<'a> {
    pub method: Method,
    pub headers: HeaderMap,
    pub body: Bytes,
    pub cookies: &'a CookieJar,
    /// In place of the server's URL, and within its origin.
    pub uri: Option<&'a Uri>,
    /// Whether a caller waits for the response, and so would see a login link.
    pub may_prompt: bool,
}

impl<'a> Outgoing<'a> {
    pub fn new(method: Method, headers: HeaderMap, cookies: &'a CookieJar) -> Self {
        Self { may_prompt: method == Method::POST, method, headers, body: Bytes::new(), cookies, uri: None }
    }
}

impl Endpoint {
    pub fn new(
        target: &Target,
        server: &RemoteServer,
        redactor: &Arc<Redactor>,
    ) -> Result<Self, ConfigError> {
        let trust = if server.url.scheme() == "https" { Trust::System } else { Trust::FileOnly };
        let headers = server.headers.clone();
        let uri =
            server.url.as_str().parse().map_err(|_| ConfigError::new("the server's URL is not valid"))?;
        let authorizer =
            (!headers.contains_key(AUTHORIZATION)).then(|| Authorizer::new(&target.name, server, redactor));
        Ok(Self {
            client: HttpClient::new(trust, server.ca_file.as_deref())?,
            url: server.url.clone(),
            uri,
            headers,
            authorizer: authorizer.transpose()?,
            connect_url: target.connect_url.clone(),
        })
    }

    /// A request that is rejected for its token has not run, so it is safe to retry with a new token.
    pub async fn send(&self, outgoing: Outgoing<'_>) -> Result<HttpResponse, UpstreamError> {
        let mut bearer = self.authorizer.as_ref().and_then(|authorizer| authorizer.bearer());
        let mut may_renew = true;
        for recoveries in 0..=MAX_RECOVERIES {
            let response = self.send_with_token(bearer.as_ref(), &outgoing).await?;
            let Some(challenge) = Challenge::of(response.status(), response.headers()) else {
                return Ok(response);
            };
            let Some(authorizer) = self.authorizer.as_ref().filter(|_| recoveries < MAX_RECOVERIES) else {
                break;
            };
            let may_prompt = outgoing.may_prompt;
            let rejection =
                Rejection { bearer, challenge, space: self.address_space(), may_renew, may_prompt };
            let recovered =
                Box::pin(authorizer.recover(rejection)).await.map_err(|error| self.explain(error))?;
            may_renew &= !recovered.is_new;
            bearer = Some(recovered.bearer);
        }
        let cause = match self.authorizer {
            Some(_) => "it turns down every token. Run `readgate login`",
            None => "it turned down the Authorization header. Give readgate a valid credential with --header",
        };
        Err(self.explain(OAuthError::Unusable(cause.to_owned())))
    }

    /// The most public address space in which the server has been reached.
    pub fn address_space(&self) -> AddressSpace {
        self.client.address_space()
    }

    /// Follows a redirect only within the server's origin, as from `/mcp` to `/mcp/`.
    pub async fn send_with_token(
        &self,
        bearer: Option<&HeaderValue>,
        outgoing: &Outgoing<'_>,
    ) -> Result<HttpResponse, UpstreamError> {
        let Outgoing { method, headers, body, cookies, uri, .. } = outgoing;
        let mut uri = uri.unwrap_or(&self.uri).clone();
        for _ in 0..=MAX_REDIRECTS {
            let mut request = http::Request::new(Full::new(body.clone()));
            (*request.method_mut(), *request.uri_mut(), *request.headers_mut()) =
                (method.clone(), uri, self.headers.clone());
            // The protocol's own headers win, so that a configured one cannot disagree with the body.
            request.headers_mut().extend(headers.iter().map(|(name, value)| (name.clone(), value.clone())));
            request.headers_mut().extend(bearer.map(|bearer| (AUTHORIZATION, bearer.clone())));
            cookies.add_to(request.headers_mut());
            let response = self.client.send(request).await?;
            cookies.store(response.headers());
            match response.status() {
                StatusCode::TEMPORARY_REDIRECT | StatusCode::PERMANENT_REDIRECT => {
                    uri = self.redirected(response.headers())?
                }
                _ => return Ok(response),
            }
        }
        Err(UpstreamError::BadRedirect("it redirects without end. Check its URL"))
    }

    fn explain(&self, error: OAuthError) -> UpstreamError {
        let no_token = |cause| format!("it wants a new token, but {cause}");
        match error {
            OAuthError::Transient(cause) => UpstreamError::Unreachable(no_token(cause)),
            OAuthError::UntrustedCertificate(cause) => UpstreamError::UntrustedCertificate(no_token(cause)),
            OAuthError::LoginNeeded { cause, link } => {
                UpstreamError::RequiresConnection { cause, connect_url: Some(link) }
            }
            error => UpstreamError::RequiresConnection {
                cause: error.to_string(),
                connect_url: self.connect_url.clone(),
            },
        }
    }

    /// Resolves a reference that the server gave, unless it leads to another origin.
    pub fn within_origin(&self, reference: &str) -> Option<Uri> {
        self.url.join(reference).ok().filter(|url| url.origin() == self.url.origin())?.as_str().parse().ok()
    }

    fn redirected(&self, headers: &HeaderMap) -> Result<Uri, UpstreamError> {
        let target = headers.get(LOCATION).and_then(|location| self.within_origin(location.to_str().ok()?));
        target.ok_or(UpstreamError::BadRedirect(
            "it redirects to another origin, where no credential is carried. Give readgate the final URL",
        ))
    }
}
