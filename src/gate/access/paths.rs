//! Resolves a path in every way that a server may, and checks each result against the rules.

use percent_encoding::percent_decode_str;

use super::denial::{denied, listed};
use crate::config::access::{Lists, PathPattern, has_drive, is_absolute};
use crate::effect::Resources;
use crate::gate::refusal::Refusal;
use crate::wire::clip;

/// Longer than any system's limit on a path.
const MAX_BYTES: usize = 32 << 10;
/// How many folders, or URLs, of one call are tried with its other paths after them.
pub const MAX_BASES: usize = 8;
const MAX_DECODINGS: usize = 3;
const SPELL_IT_OUT: &str = "Name each file by its absolute path, with no wildcard or variable.";

pub fn check(rules: &Lists<PathPattern>, resources: &Resources, home: Option<&str>) -> Result<(), Refusal> {
    if rules.is_empty() {
        return Ok(());
    }
    for given in resources.paths.iter().flat_map(|given| with_items(given)) {
        let unresolved = |cause: &str| {
            let reason =
                format!("the operator limits which paths are read, and {:?} {cause}", clip(given, 200));
            denied("paths".to_owned(), reason, SPELL_IT_OUT)
        };
        for path in readings(given, home).map_err(unresolved)? {
            check_denied(rules, given, &path)?;
            let needs_folder = || rules.allow.is_some() || !rules.deny.iter().all(PathPattern::is_unanchored);
            if !is_absolute(&path) && needs_folder() {
                return Err(unresolved("is relative to a folder that readgate does not know"));
            }
            if let Some(cause) = windows_alias(&rules.deny, &path) {
                return Err(unresolved(cause));
            }
            check_allowed(rules, given, &path)?;
        }
    }
    // A server may join two arguments, as a `directory` and a `filename`.
    let is_folder = |path: &&String| path.starts_with(['/', '~']) || has_drive(path);
    let folders = resources.paths.iter().filter(is_folder).take(MAX_BASES);
    let names = resources.paths.iter().chain(&resources.possible_paths).filter(|name| !is_absolute(name));
    let joined = names.flat_map(|name| folders.clone().map(move |folder| format!("{folder}/{name}")));
    for given in resources.possible_paths.iter().cloned().chain(joined) {
        let paths = readings(&given, home).unwrap_or_default();
        paths.iter().try_for_each(|path| check_denied(rules, &given, path))?;
    }
    if resources.has_unresolved_path {
        let reason =
            "the operator limits which paths are read, and the call reads files that it does not name";
        return Err(denied("paths".to_owned(), reason.to_owned(), SPELL_IT_OUT));
    }
    Ok(())
}

/// The text, and its items if it is a list with commas. `Smith, J.pdf` is none.
pub fn with_items(text: &str) -> impl Iterator<Item = &str> {
    let is_list = text
        .split(',')
        .skip(1)
        .any(|item| item.trim_start().starts_with(['/', '~', '.']) || item.contains("://"));
    [text].into_iter().chain(text.split(',').map(str::trim).filter(move |_| is_list))
}

fn check_denied(rules: &Lists<PathPattern>, given: &str, path: &str) -> Result<(), Refusal> {
    let plain = path.split('/').map(windows_name).collect::<Vec<_>>().join("/");
    rules.deny.iter().find(|pattern| pattern.denies(path) || pattern.denies(&plain)).map_or(
        Ok(()),
        |pattern| {
            let reason = format!("the operator's rule `{pattern}` denies the path {:?}", clip(given, 200));
            Err(denied(format!("paths.deny:{pattern}"), reason, "Do without that path."))
        },
    )
}

/// Windows ignores dots and spaces at the end of a name, and a main stream such as `::$DATA`.
fn windows_name(name: &str) -> &str {
    let file = name.split_once(":$").map_or(name, |(file, _)| file.trim_end_matches(':'));
    if file == ".." { file } else { file.trim_end_matches(['.', ' ']) }
}

/// Why Windows may take `path` for a denied file that is spelled otherwise, as the end of a sentence.
fn windows_alias(denied: &[PathPattern], path: &str) -> Option<&'static str> {
    let has_short_name =
        || path.split('~').skip(1).any(|rest| rest.starts_with(|c: char| c.is_ascii_digit()));
    if path.starts_with('/') && denied.iter().any(PathPattern::is_on_drive) {
        // `\Users` is on the current drive, and a device or a share such as `\\host\c$` may be on any.
        Some("names no drive")
    } else if !denied.is_empty() && (cfg!(windows) || has_drive(path)) && has_short_name() {
        Some("may hold the short form of a name, such as `PROGRA~1`")
    } else {
        None
    }
}

fn check_allowed(rules: &Lists<PathPattern>, given: &str, path: &str) -> Result<(), Refusal> {
    match &rules.allow {
        Some(allowed) if !allowed.iter().any(|pattern| pattern.allows(path)) => {
            let reason =
                format!("the path {:?} is not among those that the operator allows", clip(given, 200));
            Err(denied("paths.allow".to_owned(), reason, &format!("Use one of these: {}.", listed(allowed))))
        }
        _ => Ok(()),
    }
}

/// What servers may take the text for. They differ in whether they trim it, decode it and split it at
/// backslashes. The error is the end of a sentence.
fn readings(given: &str, home: Option<&str>) -> Result<Vec<String>, &'static str> {
    if given.len() > MAX_BYTES {
        return Err("is too long");
    }
    let trimmed = given.trim_matches(|c: char| c.is_whitespace() || matches!(c, '"' | '\''));
    let mut texts = match without_file_scheme(trimmed)? {
        Some(path) => vec![path.to_owned(), path.split(['?', '#']).next().unwrap_or(path).to_owned()],
        None => vec![given.to_owned(), trimmed.to_owned()],
    };
    texts.dedup();
    let mut paths = Vec::new();
    for text in texts {
        for text in decodings(text).ok_or("is encoded too often")? {
            if text.contains(char::is_control) {
                return Err("holds a control character");
            }
            if text.contains(['*', '?'])
                || text.starts_with('$')
                || text.contains("${")
                || (text.contains('{') && text.contains(','))
            {
                return Err("holds a wildcard or a variable");
            }
            let text = with_home(text, home)?;
            let forward = text.replace('\\', "/");
            // Where backslashes separate folders, a path that starts with a drive has no other reading.
            if forward != text && text.starts_with('/') {
                paths.push(normalize(&text));
            }
            paths.push(normalize(&forward));
        }
    }
    let is_link = |path: &String| {
        path.starts_with("/proc/") && path.split('/').any(|part| matches!(part, "root" | "cwd"))
    };
    if paths.iter().any(is_link) { Err("leads through a link") } else { Ok(paths) }
}

/// The text, and what each round of percent-decoding makes of it.
pub fn decodings(text: String) -> Option<Vec<String>> {
    let decode = |text: &String| {
        let decoded = percent_decode_str(text).decode_utf8_lossy();
        (decoded != *text).then(|| decoded.into_owned())
    };
    let rounds: Vec<_> = std::iter::successors(Some(text), decode).take(MAX_DECODINGS + 2).collect();
    (rounds.len() <= MAX_DECODINGS + 1).then_some(rounds)
}

/// The path in a `file:` URI, still encoded.
fn without_file_scheme(text: &str) -> Result<Option<&str>, &'static str> {
    let Some((_, rest)) = text.split_once(':').filter(|(scheme, _)| scheme.eq_ignore_ascii_case("file"))
    else {
        return Ok(None);
    };
    let path = rest.strip_prefix("//localhost").or_else(|| rest.strip_prefix("//")).unwrap_or(rest);
    match path.strip_prefix('/') {
        Some(below) if is_absolute(below) && !below.starts_with('/') => Ok(Some(below)),
        Some(_) => Ok(Some(path)),
        None => Err("names another host, or no folder to start from"),
    }
}

fn with_home(text: String, home: Option<&str>) -> Result<String, &'static str> {
    match (text.strip_prefix('~'), home) {
        (None, _) => Ok(text),
        (Some(below), Some(home)) if below.is_empty() || below.starts_with(['/', '\\']) => {
            Ok(format!("{home}{below}"))
        }
        (Some(_), _) => Err("starts in a home folder that readgate does not know"),
    }
}

/// Resolves `.`, `..` and repeated slashes. A relative path keeps the `..` that it starts with.
pub fn normalize(path: &str) -> String {
    let (root, rest) = if is_absolute(path) { path.split_once('/') } else { None }.unzip();
    let mut parts = Vec::new();
    for part in rest.unwrap_or(path).split('/') {
        match part {
            "" | "." => {}
            ".." if root.is_some() || parts.last().is_some_and(|last| *last != "..") => _ = parts.pop(),
            _ => parts.push(part),
        }
    }
    root.map_or_else(|| parts.join("/"), |root| format!("{root}/{}", parts.join("/")))
}
