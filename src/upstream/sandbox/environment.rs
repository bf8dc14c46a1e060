//! Points the server's temporary files, and the caches of its launcher, at the private folder. The real caches
//! stay read-only, because programs outside the sandbox run what they hold.

use std::path::Path;
use std::process::Command;
use std::{env, fs};

use super::Plan;

/// Each variable, and its place in the private folder.
const FOLDERS: &[(&str, &str)] = &[("npm_config_cache", "npm"), ("UV_CACHE_DIR", "uv")];
/// These make a launcher use what it has, where it would otherwise retry for minutes.
const OFFLINE: &[(&str, &str)] = &[("npm_config_offline", "true"), ("UV_OFFLINE", "1")];

pub fn redirect(command: &mut Command, scratch: &Path, plan: &Plan) {
    command.envs(["TMPDIR", "TMP", "TEMP"].map(|name| (name, scratch)));
    let is_writable = |folder: &Path| {
        let existing = folder.ancestors().find_map(|above| fs::canonicalize(above).ok());
        existing.is_some_and(|real| plan.write.iter().any(|path| real.starts_with(path)))
    };
    for (name, place) in FOLDERS {
        // npm reads its variables in any case.
        let given: Vec<_> = env::vars_os().filter(|(given, _)| given.eq_ignore_ascii_case(name)).collect();
        if !given.iter().any(|(_, folder)| is_writable(folder.as_ref())) {
            for (spelling, _) in given {
                command.env_remove(spelling);
            }
            command.env(name, scratch.join(place));
        }
    }
    if plan.offline {
        command.envs(OFFLINE.iter().copied());
    }
}
