//! What a call names.

use super::reads::Reads;

/// The texts are the agent's, and are not redacted. The access rules are checked against all of them.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Resources {
    /// Only for the ledger. The rules are checked against `reads`.
    pub tables: Vec<String>,
    pub reads: Reads,
    pub paths: Vec<String>,
    /// Words that may be paths, under keys that do not say so. Only deny lists apply to them.
    pub possible_paths: Vec<String>,
    pub urls: Vec<String>,
    /// It reads a file that it does not spell out, as through a glob or a variable.
    pub has_unresolved_path: bool,
}

impl Resources {
    /// What the URI of an MCP resource names. Some servers take a bare path for one.
    pub fn of_uri(uri: &str) -> Self {
        let scheme = uri.trim_start().split_once(':').map(|(scheme, _)| scheme.to_ascii_lowercase());
        let is_file =
            scheme.is_none_or(|scheme| scheme == "file" || scheme.len() == 1 || scheme.contains('/'));
        let below_scheme = uri.split_once("://").map_or(uri, |(_, rest)| rest);
        Self {
            paths: Vec::from_iter(is_file.then(|| uri.to_owned())),
            possible_paths: vec![below_scheme.to_owned()],
            urls: vec![uri.to_owned()],
            ..Self::default()
        }
    }

    pub fn extend(&mut self, other: Self) {
        let Self { tables, reads, paths, possible_paths, urls, has_unresolved_path } = other;
        self.tables.extend(tables);
        self.reads.extend(reads);
        self.paths.extend(paths);
        self.possible_paths.extend(possible_paths);
        self.urls.extend(urls);
        self.has_unresolved_path |= has_unresolved_path;
    }
}
