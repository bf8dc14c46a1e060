//! The cookies of one session, by which a load balancer sends it to the same server each time.
//!
//! A session talks to one origin, and to nothing but MCP there. So `Domain`, `Path` and `Secure` are ignored.

use http::header::{COOKIE, SET_COOKIE};
use http::{HeaderMap, HeaderValue};
use indexmap::IndexMap;
use jiff::fmt::rfc2822::DateTimeParser;
use jiff::{SignedDuration, Timestamp};
use parking_lot::Mutex;

/// These two are what RFC 6265 asks a client to hold for one domain.
const MAX_COOKIES: usize = 50;
const MAX_COOKIE_BYTES: usize = 4096;

/// By name, oldest first.
#[derive(Default)]
pub struct CookieJar(Mutex<IndexMap<String, Cookie>>);

struct Cookie {
    value: String,
    expires: Option<Timestamp>,
}

impl CookieJar {
    pub fn store(&self, response: &HeaderMap) {
        for (name, cookie) in response.get_all(SET_COOKIE).iter().filter_map(parse) {
            let mut cookies = self.0.lock();
            cookies.shift_remove(&name);
            cookies.insert(name, cookie);
            if cookies.len() > MAX_COOKIES {
                cookies.shift_remove_index(0);
            }
        }
    }

    pub fn clear(&self) {
        self.0.lock().clear();
    }

    /// A cookie that the operator configured is kept, and wins over the server's of the same name.
    pub fn add_to(&self, request: &mut HeaderMap) {
        let mut cookies = self.0.lock();
        cookies.retain(|_, cookie| cookie.expires.is_none_or(|at| at > Timestamp::now()));
        if cookies.is_empty() {
            return;
        }
        let configured =
            request.get_all(COOKIE).iter().map(|header| String::from_utf8_lossy(header.as_bytes()));
        let mut pairs: Vec<String> = configured.map(String::from).collect();
        let own = pairs.join(";");
        let is_configured = |name: &str| own.split(';').any(|pair| split_pair(pair).0 == name);
        let stored = cookies.iter().filter(|(name, _)| !is_configured(name));
        pairs.extend(stored.map(|(name, cookie)| format!("{name}={}", cookie.value)));
        if let Ok(mut header) = HeaderValue::try_from(pairs.join("; ")) {
            header.set_sensitive(true);
            request.insert(COOKIE, header);
        }
    }
}

fn parse(header: &HeaderValue) -> Option<(String, Cookie)> {
    let mut parts = header.to_str().ok().filter(|text| text.len() <= MAX_COOKIE_BYTES)?.split(';');
    let (name, value) = parts.next().filter(|pair| pair.contains('=')).map(split_pair)?;
    let attribute = |wanted: &str| {
        parts
            .clone()
            .map(split_pair)
            .find(|(key, _)| key.eq_ignore_ascii_case(wanted))
            .map(|(_, value)| value)
    };
    let by_age =
        || Timestamp::now().checked_add(SignedDuration::from_secs(attribute("max-age")?.parse().ok()?)).ok();
    let by_date = || {
        let date = attribute("expires")?.replace('-', " ");
        DateTimeParser::new().relaxed_weekday(true).parse_timestamp(date).ok()
    };
    let cookie = Cookie { value: value.to_owned(), expires: by_age().or_else(by_date) };
    (!name.is_empty()).then(|| (name.to_owned(), cookie))
}

fn split_pair(pair: &str) -> (&str, &str) {
    let (name, value) = pair.split_once('=').unwrap_or((pair, ""));
    (name.trim(), value.trim())
}

#[cfg(test)]
mod tests {
    use super::*;

    fn sent_after(set: &[&str], configured: Option<&str>) -> String {
        let jar = CookieJar::default();
        jar.store(&set.iter().map(|cookie| (SET_COOKIE, cookie.parse().unwrap())).collect());
        let mut request = configured.iter().map(|cookie| (COOKIE, cookie.parse().unwrap())).collect();
        jar.add_to(&mut request);
        request.get(COOKIE).map_or("", |header| header.to_str().unwrap()).to_owned()
    }

    #[test]
    fn a_cookie_goes_back_until_it_is_replaced_or_expires() {
        let cases: [(&[&str], &str); 7] = [
            (&["a=1; Path=/; HttpOnly", " b = x=y "], "a=1; b=x=y"),
            (&["a=1", "a=2"], "a=2"),
            (&["a=1", "a=; Max-Age=0"], ""),
            (&["a=1", "a=; expires=Thu, 01-Jan-1970 00:00:01 GMT"], ""),
            (&["a=1; Expires=Thu, 01 Jan 1970 00:00:01 GMT; Max-Age=60"], "a=1"),
            (&["a=1; Expires=Fri, 01 Jan 2100 00:00:00 GMT", "b=2; Expires=never"], "a=1; b=2"),
            (&["bare", "=1"], ""),
        ];
        for (set, sent) in cases {
            assert_eq!(sent_after(set, None), sent, "{set:?}");
        }
        assert_eq!(sent_after(&["a=1", "key=theirs"], Some("x=0; key=mine")), "x=0; key=mine; a=1");
    }

    #[test]
    fn the_jar_is_bounded() {
        let many: Vec<String> = (0..100).map(|n| format!("c{n}=1")).collect();
        assert_eq!(sent_after(&Vec::from_iter(many.iter().map(String::as_str)), None).split(';').count(), 50);
        assert_eq!(sent_after(&[&format!("a={}", "x".repeat(MAX_COOKIE_BYTES))], None), "");
    }
}
