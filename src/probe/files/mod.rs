//! The folders and files that a server has shown, and which to open next.

mod listing;
mod priority;
mod tools;

use std::collections::{HashMap, HashSet};

use indexmap::IndexMap;
use serde_json::Value;

use self::listing::ListedEntry;
pub use self::priority::is_off_limits;
pub use self::tools::FileRole;
use super::call::{ProbeCall, ProbeResult};
use super::preflight::replaced;
use super::tool_set::ToolCard;

const MAX_ENTRIES: usize = 5000;
const MAX_ENTRIES_OF_LISTING: usize = 500;
const MAX_PATH_BYTES: usize = 1024;
/// After this many, a repository is known well enough.
const MAX_VISITS: usize = 30;
/// Each visit lowers the priority of the rest of its folder, so that one folder cannot take every call.
const COST_OF_READING: usize = 2;
const COST_OF_LISTING: usize = 1;
const MAX_COST: usize = 15;

#[derive(Default)]
pub struct FileTree {
    /// Where to start if the server names no root: the folders on its command line.
    launch_folders: Vec<String>,
    /// By path. Nothing that is off limits or denied is here.
    entries: IndexMap<String, FileEntry>,
    /// The paths that were listed or read, with whether that worked.
    visited: HashMap<String, bool>,
}

pub struct FileEntry {
    /// The path of the folder that listed it. A root has none.
    pub parent: Option<String>,
    pub is_folder: bool,
    cost: Option<usize>,
    /// What it adds to the cost of each entry in it.
    delay: usize,
}

impl FileTree {
    pub fn new(launch_folders: Vec<String>) -> Self {
        Self { launch_folders, ..Self::default() }
    }

    /// Returns the entries that were kept, as the result spells them. No other text in it is a lead.
    pub fn record(&mut self, call: &ProbeCall<'_>, card: &ToolCard, role: FileRole) -> HashSet<String> {
        let pointer = card.signature.path().map(|parameter| parameter.pointer.as_str());
        let given = pointer.and_then(|pointer| call.arguments.pointer(pointer));
        let paths = given.map(|given| given.as_array().map_or(std::slice::from_ref(given), Vec::as_slice));
        let paths: Vec<&str> =
            paths.unwrap_or_default().iter().filter_map(Value::as_str).map(trimmed).collect();
        let room = if role == FileRole::Other { 0 } else { MAX_ENTRIES.saturating_sub(self.visited.len()) };
        for path in paths.iter().filter(|path| path.len() <= MAX_PATH_BYTES).take(room) {
            *self.visited.entry((*path).to_owned()).or_default() |= call.result.is_some();
        }
        let is_listing = |data: &Value| match role {
            FileRole::Roots | FileRole::Lister => true,
            FileRole::Reader => listing::is_listing(data),
            FileRole::Other => false,
        };
        let Some(data) = call.result.and_then(ProbeResult::tree).filter(is_listing) else {
            return HashSet::new();
        };
        let folder = (role != FileRole::Roots).then(|| paths.first().copied().unwrap_or("."));
        let is_denied = |path: &str| {
            pointer.is_some_and(|at| call.preflight.denies(call.tool, &replaced(call.arguments, at, path)))
        };
        let listed = listing::entries(&data);
        let has_several = listed.len() > 1;
        let kept = listed
            .iter()
            .take(MAX_ENTRIES_OF_LISTING)
            .filter(|it| self.add(it, folder, has_several, is_denied));
        kept.map(|entry| entry.shown.to_owned()).collect()
    }

    fn add(
        &mut self,
        listed: &ListedEntry<'_>,
        folder: Option<&str>,
        has_neighbours: bool,
        is_denied: impl Fn(&str) -> bool,
    ) -> bool {
        let shown = trimmed(listed.shown);
        if self.entries.len() >= MAX_ENTRIES || shown.len() > MAX_PATH_BYTES {
            return false;
        }
        let Some(folder) = folder else {
            self.entries.entry(shown.to_owned()).or_insert(FileEntry::ROOT);
            return true;
        };
        let is_new_root = !self.entries.contains_key(folder);
        if is_new_root && is_off_limits(folder.rsplit(['/', '\\']).next().unwrap_or_default()) {
            return false;
        }
        let above = self.entries.entry(folder.to_owned()).or_insert(FileEntry::ROOT).delay;
        let prefix = if matches!(folder, "" | ".") {
            String::new()
        } else {
            format!("{}/", folder.trim_end_matches('/'))
        };
        let name = shown.strip_prefix(&prefix).unwrap_or(shown);
        let path = if name.starts_with('/') { name.to_owned() } else { prefix.clone() + name };
        if is_off_limits(name) || is_denied(&path) {
            return false;
        }
        let (own_name, is_folder) = (name.rsplit('/').next().unwrap_or(name), listed.is_folder);
        let cost = priority::cost(own_name, is_folder).map(|cost| cost + above);
        let delay = above + priority::delay_below(own_name, has_neighbours);
        self.entries.entry(path).or_insert(FileEntry {
            parent: Some(folder.to_owned()),
            is_folder,
            cost,
            delay,
        });
        true
    }

    /// The paths to open next, best first, each with whether it is a folder.
    pub fn unvisited(&self) -> Vec<(&str, bool)> {
        let mut visits: HashMap<_, usize> = HashMap::new();
        // A README or a manifest at the root lowers no other entry's priority.
        for entry in
            self.visited.keys().filter_map(|path| self.entries.get(path)).filter(|it| it.cost > Some(1))
        {
            *visits.entry((&entry.parent, entry.is_folder)).or_default() += 1;
        }
        let open = self.entries.iter().filter(|(path, _)| !self.visited.contains_key(*path));
        let costed = open.filter(|_| self.visited.len() < MAX_VISITS).filter_map(|(path, entry)| {
            let visits = visits.get(&(&entry.parent, entry.is_folder)).copied().unwrap_or_default();
            let cost = entry.cost? + visits * if entry.is_folder { COST_OF_LISTING } else { COST_OF_READING };
            (cost <= MAX_COST).then_some((cost, path.as_str(), entry.is_folder))
        });
        let mut costed: Vec<_> = costed.collect();
        costed.sort_by_key(|(cost, _, is_folder)| (*cost, *is_folder));
        costed.into_iter().map(|(_, path, is_folder)| (path, is_folder)).collect()
    }

    /// Where to start, while nothing has been listed.
    pub fn starting_points(&self) -> impl Iterator<Item = &str> {
        let guesses = self.launch_folders.iter().map(String::as_str).chain([".", ""]);
        guesses.filter(|path| self.entries.is_empty() && !self.visited.contains_key(*path))
    }

    /// A value for another tool's path: the root, or the best file.
    pub fn example(&self, is_folder: bool) -> Option<&str> {
        let fitting = self.entries.iter().filter(|(_, it)| it.is_folder == is_folder && it.cost.is_some());
        let best = fitting.min_by_key(|(_, entry)| entry.cost).map(|(path, _)| path);
        best.or(self.launch_folders.first().filter(|_| is_folder)).map(String::as_str)
    }

    /// Every entry, with whether it was listed or read.
    pub fn iter(&self) -> impl Iterator<Item = (&str, &FileEntry, bool)> {
        self.entries.iter().map(|(path, entry)| (path.as_str(), entry, self.visited.get(path) == Some(&true)))
    }
}

impl FileEntry {
    const ROOT: Self = Self { parent: None, is_folder: true, cost: Some(0), delay: 0 };
}

fn trimmed(path: &str) -> &str {
    let path = path.strip_prefix("./").filter(|rest| !rest.is_empty()).unwrap_or(path);
    path.strip_suffix('/').filter(|rest| !rest.is_empty()).unwrap_or(path)
}
