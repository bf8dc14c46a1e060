//! A remote server's URL, with the credentials that go to it and nowhere else.

use bytes::Bytes;
use http::header::{LOCATION, USER_AGENT};
use http::{HeaderMap, HeaderValue, Method, StatusCode, Uri};
use http_body_util::Full;
use hyper::body::Incoming;
use url::Url;

use super::client::HttpClient;
use crate::config::{ConfigError, RemoteServer, Trust};
use crate::upstream::UpstreamError;

const MOST_REDIRECTS: usize = 3;

pub struct Endpoint {
    client: HttpClient,
    url: Url,
    uri: Uri,
    headers: HeaderMap,
}

impl Endpoint {
    pub fn new(server: &RemoteServer) -> Result<Self, ConfigError> {
        let trust = if server.url.scheme() == "https" { Trust::System } else { Trust::FileOnly };
        let mut headers = server.headers.clone();
        headers
            .entry(USER_AGENT)
            .or_insert(HeaderValue::from_static(concat!("readgate/", env!("CARGO_PKG_VERSION"))));
        let uri =
            server.url.as_str().parse().map_err(|_| ConfigError::new("the server's URL is not valid"))?;
        Ok(Self {
            client: HttpClient::new(trust, server.ca_file.as_deref())?,
            url: server.url.clone(),
            uri,
            headers,
        })
    }

    /// Follows a redirect only within the server's origin, as from `/mcp` to `/mcp/`.
    pub async fn send(
        &self,
        method: Method,
        headers: &HeaderMap,
        body: Bytes,
    ) -> Result<http::Response<Incoming>, UpstreamError> {
        let mut uri = self.uri.clone();
        for _ in 0..=MOST_REDIRECTS {
            let mut request = http::Request::new(Full::new(body.clone()));
            (*request.method_mut(), *request.uri_mut(), *request.headers_mut()) =
                (method.clone(), uri, self.headers.clone());
            // The protocol's own headers win, so that a configured one cannot disagree with the body.
            request.headers_mut().extend(headers.iter().map(|(name, value)| (name.clone(), value.clone())));
            let response = self.client.send(request).await?;
            match response.status() {
                StatusCode::TEMPORARY_REDIRECT | StatusCode::PERMANENT_REDIRECT => {
                    uri = self.redirected(response.headers())?
                }
                StatusCode::UNAUTHORIZED => {
                    let cause =
                        "it answered HTTP 401. Give readgate a valid credential with --header".to_owned();
                    return Err(UpstreamError::RequiresConnection { cause, connect_url: None });
                }
                _ => return Ok(response),
            }
        }
        Err(UpstreamError::BadAnswer("it redirects without end. Check its URL".to_owned()))
    }

    fn redirected(&self, headers: &HeaderMap) -> Result<Uri, UpstreamError> {
        let location = headers.get(LOCATION).and_then(|location| self.url.join(location.to_str().ok()?).ok());
        let same_origin = location.filter(|location| location.origin() == self.url.origin());
        same_origin.and_then(|location| location.as_str().parse().ok()).ok_or_else(|| {
            UpstreamError::BadAnswer(
                "it redirects to another origin, where no credential is carried. Give readgate the final URL"
                    .to_owned(),
            )
        })
    }
}
