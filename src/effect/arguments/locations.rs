//! Finds the paths and URLs in one value.

use super::role::ArgumentRole;
use crate::config::access::is_absolute;
use crate::effect::languages::Resources;
use crate::wire::is_json;

/// Adds a value whose key says that it is a path.
pub fn find_by_key(role: ArgumentRole, value: &str, resources: &mut Resources) {
    if is_path_by_key(role, value) {
        resources.paths.push(value.to_owned());
    }
}

/// Adds paths and URLs under any key, also from a list in one string. Only the access rules need these.
pub fn find_by_value(role: ArgumentRole, value: &str, resources: &mut Resources) {
    let (whole, is_path) = (value.trim(), is_path_by_key(role, value));
    if role.statement.is_statement() || whole.starts_with(['[', '{']) {
        return;
    }
    if is_url(whole) || (role.is_url && !is_rooted(whole)) {
        resources.urls.push(whole.to_owned());
    } else if is_rooted(whole) && !role.is_phrase && !is_path {
        resources.paths.push(whole.to_owned());
    } else if is_rooted(whole) || !(role.is_phrase || whole.contains(char::is_whitespace)) {
        // `HEAD:.env` names a file too.
        resources
            .possible_paths
            .extend([whole, whole.rsplit(':').next().unwrap_or(whole)].map(str::to_owned));
    }
    // A browser takes `//host` for a URL, and resolves `/page` against one that readgate does not know.
    if role.is_url && is_rooted(whole) {
        resources.urls.push(whole.to_owned());
    }
    let items = whole.split([';', ' ']).skip(1).filter(|_| is_path || role.is_url);
    for item in items {
        if is_url(item) {
            resources.urls.push(item.to_owned());
        } else if is_rooted(item) {
            resources.paths.push(item.to_owned());
        }
    }
}

fn is_path_by_key(role: ArgumentRole, value: &str) -> bool {
    let is_file_uri = value.trim_start().get(..5).is_some_and(|start| start.eq_ignore_ascii_case("file:"));
    let is_container = || value.starts_with(['[', '{']) && is_json(value);
    (is_file_uri && (role.is_url || value.contains(":/"))) || (role.path.applies_to(value) && !is_container())
}

fn is_url(text: &str) -> bool {
    let is_scheme = |scheme: &str| {
        scheme.len() > 1 && scheme.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"+-.:".contains(&byte))
    };
    text.split_once("://").is_some_and(|(scheme, _)| is_scheme(scheme))
}

fn is_rooted(text: &str) -> bool {
    let start = text.chars().take(3).collect::<String>().replace('\\', "/");
    is_absolute(&start) || ["~/", "./", "../"].iter().any(|root| start.starts_with(root))
}
