//! Passwords in URLs, and the forms that a placeholder must not break.

use super::values::{is_stand_in, looks_generated};
use crate::observe::span::{around, cut, is_among, leading, trailing};

const MAX_USER_INFO: usize = 2048;

/// The password of the URL whose `://` is `separator`, or the token that stands as its user.
pub fn password_at<'t>(text: &'t str, separator: &str) -> Option<&'t str> {
    let rest = cut(around(text, separator).1, MAX_USER_INFO).0;
    let rest = rest.split_once("://").map_or(rest, |(own, _)| own);
    let url = leading(rest, |byte| byte > b' ' && !b"\"`".contains(&byte)).0;
    let (user, after_user) = leading(url, |byte| !b":/?#[',".contains(&byte));
    let Some(after_colon) = after_user.strip_prefix(':') else {
        return user.split_once('@').map(|(user, _)| user).filter(|user| is_token(user));
    };
    let (port, after_port) = leading(after_colon, |byte| byte.is_ascii_digit());
    if !port.is_empty() && after_port.starts_with(['/', '?', '#', ',', '\'', ')', ';']) {
        return None;
    }
    // People leave `/` and `@` in a password unescaped, so it runs to the last `@` before the host.
    let first_at = after_colon.find('@')?;
    let authority = leading(cut(after_colon, first_at).1, |byte| !b"/?,;'".contains(&byte)).0;
    let password = cut(after_colon, first_at + authority.rfind('@')?).0;
    if password.is_empty() || password == "x-oauth-basic" {
        return Some(user).filter(|user| is_token(user));
    }
    let is_example = is_among(user, "user username") && is_among(password, "password pass");
    (!is_example && !is_stand_in(password)).then_some(password)
}

fn is_token(user: &str) -> bool {
    user.len() >= 20 && looks_generated(user) && !is_stand_in(user)
}

/// The password before `marker` in `user:password@tcp(host)`.
pub fn dsn_password_at<'t>(text: &'t str, marker: &str) -> Option<&'t str> {
    let user_info = trailing(around(text, marker).0, 256, |byte| byte > b' ' && !b"\"'`(".contains(&byte)).1;
    let user_info = user_info.rsplit_once("://").map_or(user_info, |(_, own)| own);
    user_info.split_once(':').map(|(_, password)| password).filter(|password| !is_stand_in(password))
}

/// Whether all of `text` is a URI or an e-mail address, as far as a client's format check could tell.
pub fn is_address(text: &str) -> bool {
    let (scheme, rest) = leading(text, |byte| byte.is_ascii_alphanumeric() || b"+.-".contains(&byte));
    let is_uri =
        !scheme.is_empty() && (rest.starts_with("://") || is_among(scheme, "mailto urn tel jdbc data"));
    (is_uri || is_email(text)) && !text.contains([' ', '\n', '\t', '"'])
}

pub fn is_email(text: &str) -> bool {
    text.split_once('@').is_some_and(|(_, host)| host.contains('.')) && !text.contains([':', '/', ' ', '='])
}
