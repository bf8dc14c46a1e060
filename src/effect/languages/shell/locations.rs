//! Records the files and addresses that a line reads.

use url::Url;

use super::word::{Shape, Word};
use crate::effect::languages::error::{CheckResult, StatementError};
use crate::effect::languages::resources::Resources;

/// Each `cd` that may fail doubles the folders that a line may be in.
const MAX_FOLDERS: usize = 8;
const MAX_FOLDER_BYTES: usize = 1024;
/// Each path repeats its folder, so without a limit a line could fill far more memory than its size.
const MAX_PATHS: usize = 1000;
/// For an address with no scheme, curl guesses another protocol than HTTP from these.
const GUESSED_PROTOCOLS: [&str; 6] = ["dict.", "ftp.", "imap.", "ldap.", "pop3.", "smtp."];

/// The folders that the shell may be in, where `""` is the one it starts in. `None` if they are not known.
#[derive(Clone, PartialEq, Eq)]
pub struct Folders(Option<Vec<String>>);

impl Folders {
    pub fn start() -> Self {
        Self(Some(vec![String::new()]))
    }

    /// What the path may stand for in these folders.
    fn resolve(&self, path: &Word) -> Option<Vec<String>> {
        let text = path.text();
        let is_other_home = path.shape() == Shape::Home && text != "~" && !text.starts_with("~/");
        if path.shape() > Shape::Home || is_other_home {
            return None;
        }
        if path.shape() == Shape::Home || text.starts_with('/') {
            return Some(vec![text.to_owned()]);
        }
        let join = |folder: &String| match (folder.as_str(), text) {
            // It was quoted, and so is not the home folder.
            ("", _) if text.starts_with('~') => format!("./{text}"),
            ("", _) => text.to_owned(),
            (_, ".") => folder.clone(),
            _ => format!("{}/{text}", folder.trim_end_matches('/')),
        };
        Some(self.0.as_ref()?.iter().map(join).collect())
    }

    pub fn enter(&self, folder: &Word) -> Self {
        let is_short = |folders: &Vec<String>| folders.iter().all(|folder| folder.len() <= MAX_FOLDER_BYTES);
        Self(
            self.resolve(folder)
                .filter(|folders| !folder.text().starts_with(['-', '+']) && is_short(folders)),
        )
    }

    pub fn add(&mut self, other: &Self) {
        let both = self.0.take().zip(other.0.as_ref()).map(|(mut folders, others)| {
            others.iter().for_each(|other| folders.extend((!folders.contains(other)).then(|| other.clone())));
            folders
        });
        self.0 = both.filter(|folders| folders.len() <= MAX_FOLDERS);
    }

    pub fn record(&self, path: &Word, resources: &mut Resources) {
        if path.shape() == Shape::Pipe
            || ["", "-", "/dev/null", "/dev/stdin"].iter().any(|none| path.is(none))
        {
            return;
        }
        match self.resolve(path).filter(|_| resources.paths.len() < MAX_PATHS) {
            Some(paths) => resources.paths.extend(paths),
            None => resources.has_unresolved_path = true,
        }
    }

    /// git expands globs itself, and takes the path in `REVISION:path` from the top of the repository.
    pub fn record_pathspec(&self, word: &Word, resources: &mut Resources) {
        resources.has_unresolved_path |= word.text().contains([':', '*', '?', '[', '\\']);
        match word.literal().and_then(|text| text.split_once(':')) {
            Some((_, path)) => self.record(&Word::new(path), resources),
            None => self.record(word, resources),
        }
    }
}

/// Records an HTTP address. Other protocols, such as gopher and dict, can carry any command to any port.
pub fn record_url(word: &Word, resources: &mut Resources) -> CheckResult {
    let (text, prefix) = (word.text(), word.prefix());
    let has_scheme =
        |scheme: &str| prefix.get(..scheme.len()).is_some_and(|it| it.eq_ignore_ascii_case(scheme));
    let is_setting = word.shape() == Shape::Environment && prefix.is_empty() && is_url_setting(text);
    let address = match word.shape() {
        Shape::Any => None,
        _ if has_scheme("http://") || has_scheme("https://") || is_setting => Some(text.to_owned()),
        _ => is_http_host(word).then(|| format!("http://{text}")),
    };
    let address = address.ok_or_else(|| {
        StatementError::may_write(format!("{word} is not known to be an http or https address"))
    })?;
    if text.to_ascii_lowercase().contains("_method=") {
        return Err(StatementError::may_write(format!(
            "a server may take its method from the query of {word}"
        )));
    }
    // An unquoted `?` is a glob that no file matches. curl expands braces and brackets itself.
    let (path, _) = text.split_once('?').unwrap_or((text, ""));
    if path.len() > prefix.len() || path.contains('{') || path.replacen("//[", "", 1).contains('[') {
        record_unknown_url(word, resources);
    } else {
        resources.urls.push(address);
    }
    Ok(())
}

/// Records a text that is no URL, which any rule on URLs therefore refuses.
pub fn record_unknown_url(word: &Word, resources: &mut Resources) {
    resources.urls.push(format!("the address in {word}"));
}

/// `$API_URL`, perhaps with a path after it.
fn is_url_setting(text: &str) -> bool {
    let name = text.split('/').next().unwrap_or(text).trim_matches(['$', '{', '}']);
    name.ends_with("_URL") && name.chars().all(|c| c.is_ascii_uppercase() || c == '_')
}

fn is_http_host(word: &Word) -> bool {
    let Some(authority) = word.prefix().split_once('/').map(|(start, _)| start).or(word.literal()) else {
        return false;
    };
    let authority = authority.to_ascii_lowercase();
    authority.chars().all(|c| c.is_ascii_alphanumeric() || ".-_:".contains(c))
        && !authority.ends_with(':')
        && !GUESSED_PROTOCOLS.iter().any(|start| authority.starts_with(start))
        && Url::parse(&format!("http://{authority}")).is_ok()
}
