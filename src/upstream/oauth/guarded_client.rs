//! Requests to URLs that the untrusted server chose, with limits on address, size and time.

use std::sync::Arc;
use std::time::Duration;

use bytes::Bytes;
use http::header::{ACCEPT, LOCATION};
use http::{HeaderMap, HeaderValue, Method, StatusCode};
use http_body_util::{BodyExt, Full, Limited};
use serde::de::DeserializeOwned;
use serde_json::Value;
use url::Url;

use super::OAuthError;
use super::config::ClientConfig;
use crate::config::oauth::is_confidential;
use crate::upstream::UpstreamError;
use crate::upstream::http_client::{AddressSpace, HttpClient, HttpResponse, SsrfGuard};
use crate::wire::{clip, decode_text, printable};

const MAX_BYTES: usize = 256 << 10;
const MAX_REDIRECTS: usize = 3;
const MAX_URL: usize = 2048;
const REQUEST_TIMEOUT: Duration = Duration::from_secs(20);
const QUOTED_CHARS: usize = 200;

pub struct GuardedClient {
    pub config: Arc<ClientConfig>,
    client: HttpClient,
    guard: SsrfGuard,
}

impl GuardedClient {
    /// `space` is the MCP server's, which may point only at addresses that are at least as public.
    pub fn new(config: &Arc<ClientConfig>, space: AddressSpace) -> Result<Self, OAuthError> {
        let issuer = config.settings.issuer.as_deref().and_then(|issuer| Url::parse(issuer).ok());
        let guard = SsrfGuard::new(space, issuer.iter().chain([&config.server]).map(Url::origin).collect());
        let client = HttpClient::guarded(guard.clone(), config.ca_file.as_deref())
            .map_err(|error| OAuthError::Unusable(error.to_string()))?;
        Ok(Self { config: Arc::clone(config), client, guard })
    }

    /// A peer's text, safe to show. It is redacted before it is clipped, since the redactor would miss half a
    /// secret.
    pub fn quote(&self, text: &str) -> String {
        printable(&clip(&self.config.redactor.text(text), QUOTED_CHARS)).into_owned()
    }

    pub fn check_url(&self, url: &str) -> Result<Url, OAuthError> {
        check_url(&self.guard, url).map_err(|cause| self.blocked_url(url, &cause))
    }

    /// Checks a URL that a person will open in a browser.
    pub async fn check_link(&self, link: &str) -> Result<Url, OAuthError> {
        let url = self.check_url(link)?;
        self.guard.check_resolved(&url).await.map_err(|cause| self.blocked_url(link, &cause.to_string()))?;
        Ok(url)
    }

    fn blocked_url(&self, url: &str, cause: &str) -> OAuthError {
        OAuthError::Unusable(format!("its login leads to {}, and {cause}", self.quote(url)))
    }

    /// Fetches `urls` in order, and returns the first `T`. If there is none, it reports the first transient
    /// error.
    pub async fn get_first<T: DeserializeOwned>(&self, urls: &[String]) -> Result<Option<T>, OAuthError> {
        let mut outcome = Ok(None);
        for url in urls {
            match self.send(Method::GET, url, HeaderMap::new(), Bytes::new()).await {
                Ok((status, body)) => match serde_json::from_value(body) {
                    Ok(document) if status.is_success() => return Ok(Some(document)),
                    _ => {}
                },
                Err(error) if error.is_transient() => outcome = outcome.and(Err(error)),
                Err(error) => return Err(error),
            }
        }
        outcome
    }

    /// Posts to an endpoint that reports errors as in RFC 6749. Some send their errors with status 200.
    pub async fn post(&self, url: &str, headers: HeaderMap, body: Bytes) -> Result<Value, OAuthError> {
        let (status, response) = self.send(Method::POST, url, headers, body).await?;
        let field = |name| response.get(name).and_then(Value::as_str);
        match field("error") {
            None if status.is_success() => Ok(response),
            Some(code @ ("server_error" | "temporarily_unavailable")) => Err(self.transient_error(url, code)),
            code => Err(OAuthError::Denied {
                code: code.map_or_else(|| format!("HTTP {status}"), |code| self.quote(code)),
                detail: field("error_description").map(|detail| self.quote(detail)),
            }),
        }
    }

    /// The response's status, and its JSON body or null. Only a GET, which carries no credential, may be
    /// redirected to another origin.
    async fn send(
        &self,
        method: Method,
        url: &str,
        mut headers: HeaderMap,
        body: Bytes,
    ) -> Result<(StatusCode, Value), OAuthError> {
        headers.insert(ACCEPT, HeaderValue::from_static("application/json"));
        let sending = async {
            let mut at = self.check_url(url)?;
            for _ in 0..=MAX_REDIRECTS {
                let mut request = http::Request::new(Full::new(body.clone()));
                (*request.method_mut(), *request.headers_mut()) = (method.clone(), headers.clone());
                *request.uri_mut() =
                    at.as_str().parse().map_err(|_| self.blocked_url(url, "that is no URL"))?;
                let response = self.client.send(request).await.map_err(|error| match error {
                    UpstreamError::UntrustedCertificate(cause) => {
                        OAuthError::UntrustedCertificate(self.failure(url, &cause))
                    }
                    error => self.transient_error(url, &error.into_cause()),
                })?;
                let location =
                    response.headers().get(LOCATION).filter(|_| response.status().is_redirection());
                let Some(next) = location.and_then(|location| at.join(location.to_str().ok()?).ok()) else {
                    return self.read(url, response).await;
                };
                if method != Method::GET && next.origin() != at.origin() {
                    return Err(self.blocked_url(
                        url,
                        "that redirects to another origin, where no credential is carried",
                    ));
                }
                at = self.check_url(next.as_str())?;
            }
            Err(self.transient_error(url, "it redirects without end"))
        };
        tokio::time::timeout(REQUEST_TIMEOUT, sending)
            .await
            .unwrap_or_else(|_| Err(self.transient_error(url, "no answer in time")))
    }

    async fn read(&self, url: &str, response: HttpResponse) -> Result<(StatusCode, Value), OAuthError> {
        let status = response.status();
        if status.is_server_error()
            || matches!(status, StatusCode::REQUEST_TIMEOUT | StatusCode::TOO_MANY_REQUESTS)
        {
            return Err(self.transient_error(url, &format!("HTTP {status}")));
        }
        let body = match Limited::new(response.into_body(), MAX_BYTES).collect().await {
            Ok(body) => body.to_bytes(),
            Err(error) if status.is_success() => return Err(self.transient_error(url, &error.to_string())),
            // An error page may exceed the size limit.
            Err(_) => Bytes::new(),
        };
        Ok((status, serde_json::from_str(&decode_text(&body)).unwrap_or_default()))
    }

    pub fn transient_error(&self, url: &str, cause: &str) -> OAuthError {
        OAuthError::Transient(self.failure(url, cause))
    }

    fn failure(&self, url: &str, cause: &str) -> String {
        format!("{} failed: {}", self.quote(url), self.quote(cause))
    }
}

fn check_url(guard: &SsrfGuard, url: &str) -> Result<Url, String> {
    let url = Url::parse(url).ok().filter(|_| url.len() <= MAX_URL).ok_or("that is no usable URL")?;
    if !is_confidential(&url) {
        return Err("OAuth needs https://, except on loopback".to_owned());
    }
    if !url.username().is_empty() || url.password().is_some() {
        return Err("a name before the host is not allowed".to_owned());
    }
    guard.check_host(&url).map_err(|cause| cause.to_string())?;
    Ok(url)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_https_and_loopback_are_allowed() {
        let is_allowed = |server, url| check_url(&SsrfGuard::new(server, vec![]), url).is_ok();
        for url in
            ["https://login.example/a", "http://localhost:1/", "http://[::1]:1/", "http://127.0.0.1:1/"]
        {
            assert!(is_allowed(AddressSpace::Loopback, url), "{url}");
            assert_eq!(is_allowed(AddressSpace::Public, url), url.starts_with("https"), "{url}");
        }
        let blocked = "http://login.example/ http://10.0.0.1/ http://localhost.example/ javascript:alert(1) \
                       file:///etc/hosts ftp://localhost/ https://bank.example@login.example/ /token";
        for url in blocked.split(' ') {
            assert!(!is_allowed(AddressSpace::Loopback, url), "{url}");
        }
    }
}
