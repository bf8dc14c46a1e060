//! Parses a URL, and checks it against the rules.

use url::Url;

use super::denial::{denied, listed};
use super::paths::{MAX_BASES, decodings, normalize, with_items};
use crate::config::access::Access;
use crate::effect::Resources;
use crate::gate::refusal::Refusal;
use crate::wire::clip;

pub fn check(access: &Access, resources: &Resources) -> Result<(), Refusal> {
    if access.urls.is_empty() {
        return Ok(());
    }
    for given in &resources.urls {
        // A query may well hold commas and other URLs.
        let items = with_items(given.split('?').next().unwrap_or(given)).skip(1);
        items.chain([given.as_str()]).try_for_each(|given| check_one(access, given))?;
    }
    // A server may put a `path` after a `base_url`.
    let bases = resources.urls.iter().take(MAX_BASES).map(|base| base.trim_end_matches('/'));
    let joined = resources
        .paths
        .iter()
        .flat_map(|path| bases.clone().map(move |base| format!("{base}/{}", path.trim_start_matches('/'))));
    let mut denials = joined.filter_map(|url| check_one(access, &url).err());
    denials.find(|refusal| refusal.rule.starts_with("urls.deny")).map_or(Ok(()), Err)
}

fn check_one(access: &Access, given: &str) -> Result<(), Refusal> {
    let (rules, shown) = (&access.urls, clip(given, 200));
    let (url, paths) = resolve(given).map_err(|cause| {
        let reason = format!("the operator limits which URLs are read, and {shown:?} {cause}");
        denied("urls".to_owned(), reason, "Give a whole URL, with its scheme and host, and no user.")
    })?;
    // An allow list of paths has judged it.
    if url.scheme() == "file" && access.paths.allow.is_some() {
        return Ok(());
    }
    for path in &paths {
        if let Some(pattern) = rules.deny.iter().find(|pattern| pattern.denies(&url, path)) {
            let reason = format!("the operator's rule `{pattern}` denies the URL {shown:?}");
            return Err(denied(format!("urls.deny:{pattern}"), reason, "Do without that URL."));
        }
        if let Some(allowed) = &rules.allow
            && !allowed.iter().any(|pattern| pattern.allows(&url, path))
        {
            let reason = format!("the URL {shown:?} is not among those that the operator allows");
            let next_step = format!("Use one of these: {}.", listed(allowed));
            return Err(denied("urls.allow".to_owned(), reason, &next_step));
        }
    }
    Ok(())
}

/// The URL, and the paths that a web server may resolve it to. The error is the end of a sentence.
fn resolve(given: &str) -> Result<(Url, Vec<String>), &'static str> {
    const AMBIGUOUS: &str = "is one whose host programs read differently";
    let before_query = given.split(['?', '#']).next().unwrap_or(given);
    if before_query.contains('\\') || given.contains(char::is_control) {
        return Err(AMBIGUOUS);
    }
    let url = Url::parse(given).map_err(|_| "is not one")?;
    // `view-source:https://…` wraps another URL, and so may any that has no host.
    let is_plain = given.trim_start().get(url.scheme().len()..).is_some_and(|rest| rest.starts_with("://"));
    if !is_plain || url.authority().contains('@') {
        return Err(AMBIGUOUS);
    }
    let decoded = decodings(url.path().to_owned()).ok_or("is encoded too often")?;
    // Patterns are decoded, so the path as it is written counts only if it has no escapes.
    let readings = decoded.iter().skip(usize::from(decoded.len() > 1)).flat_map(|path| {
        // Some servers drop what follows a semicolon in a segment, so that `..;` climbs.
        let bare: Vec<_> = path.split(['/', '\\']).filter_map(|part| part.split(';').next()).collect();
        [path.clone(), bare.join("/")]
    });
    let paths = readings.map(|path| normalize(&path).trim_end_matches('/').to_owned()).collect();
    Ok((url, paths))
}
