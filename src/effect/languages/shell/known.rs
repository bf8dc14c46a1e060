//! The programs and variables that are known. A program's file is parsed when a line first names it.

use std::sync::{LazyLock, OnceLock};

use super::program::{Program, ProgramFile};
use crate::effect::vocabulary::Words;

/// The name and the text of each file in `programs/`, sorted by name. `build.rs` lists them.
pub static FILES: &[(&str, &str)] = include!(concat!(env!("OUT_DIR"), "/programs.rs"));
static LOADED: LazyLock<Vec<OnceLock<Result<Program, String>>>> =
    LazyLock::new(|| FILES.iter().map(|_| OnceLock::new()).collect());

pub static WRITERS: Words = Words::new(include_str!("lists/writers.txt"));
pub static BUILTINS: Words = Words::new(include_str!("lists/builtins.txt"));
pub static INTERPRETERS: Words = Words::new(include_str!("lists/interpreters.txt"));
static LOOP_VARIABLES: Words = Words::new(include_str!("lists/loop_variables.txt"));
static ENVIRONMENT: Words = Words::new(include_str!("lists/environment.txt"));
/// `NAME` takes any plain value, and `NAME=value` only that one.
static VARIABLES: Words = Words::new(include_str!("lists/variables.txt"));

/// Where a path names the program that a bare name would.
const SYSTEM_FOLDERS: [&str; 6] =
    ["/bin", "/sbin", "/usr/bin", "/usr/sbin", "/usr/local/bin", "/opt/homebrew/bin"];

fn index(name: &str) -> Option<usize> {
    FILES.binary_search_by_key(&name, |(name, _)| name).ok()
}

fn read(name: &str) -> Result<ProgramFile, String> {
    let (_, text) =
        index(name).and_then(|index| FILES.get(index)).ok_or_else(|| format!("no file for `{name}`"))?;
    toml::from_str(text).map_err(|error| error.to_string())
}

pub fn program(name: &str) -> Option<&'static Result<Program, String>> {
    let load = || {
        let file = read(name)?;
        file.same_as.as_deref().map(read).unwrap_or(Ok(file))?.load()
    };
    Some(LOADED.get(index(name)?)?.get_or_init(load))
}

/// `ls` for `/usr/bin/ls`. Any other path stays as it is, and so names no known program.
pub fn without_system_folder(path: &str) -> &str {
    path.rsplit_once('/').filter(|(folder, _)| SYSTEM_FOLDERS.contains(folder)).map_or(path, |(_, name)| name)
}

/// Whether the program is known, as one that reads or as one that writes.
pub fn is_known_program(name: &str) -> bool {
    let name = without_system_folder(name);
    index(name).is_some() || WRITERS.has(name)
}

/// Whether setting this variable for a command can neither make it write nor choose what it runs.
pub fn is_harmless_variable(name: &str, value: &str) -> bool {
    let is_plain =
        !value.contains(char::is_control) && !value.starts_with(['/', '~', ':']) && !value.contains("..");
    !name.contains('=') && ((VARIABLES.has(name) && is_plain) || VARIABLES.has(&format!("{name}={value}")))
}

/// Whether a variable holds one of the operator's settings. No line that passes can set it.
pub fn is_environment_setting(name: &str) -> bool {
    name.rsplit('_').next().is_some_and(|ending| ENVIRONMENT.has(ending)) && !VARIABLES.has(name)
}

/// Whether a loop may set this variable. It outlives the loop, so no shell or program may give it a meaning.
pub fn is_loop_variable(name: &str) -> bool {
    matches!(name.as_bytes(), [b'a'..=b'z']) || LOOP_VARIABLES.has(name)
}
