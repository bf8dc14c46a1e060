//! The values that may accompany a command line without changing what it runs.

use serde_json::Value;

use super::interpreter::has_operator;
use super::part::texts_in;
use crate::effect::languages::shell;
use crate::effect::vocabulary::keys;
use crate::wire::fold_case;

pub fn is_harmless_environment(value: &Value) -> bool {
    let is_harmless = |(name, value): (&String, &Value)| {
        value.as_str().is_some_and(|value| shell::is_harmless_variable(name, value))
    };
    value.as_object().is_some_and(|variables| variables.iter().all(is_harmless))
}

/// A boolean only says whether to use a shell, and chooses none.
pub fn is_posix_shell(value: &Value) -> bool {
    let is_posix = |path: &str| {
        let program = ["/bin/", "/usr/bin/"].iter().find_map(|folder| path.strip_prefix(folder));
        matches!(program.unwrap_or(path), "bash" | "dash" | "sh" | "zsh")
    };
    value.is_boolean() || value.as_str().is_some_and(is_posix)
}

/// Whether a server could put the value on the line unquoted, and run no other command or option for it.
pub fn is_safe_to_paste(key: &str, value: &Value) -> bool {
    // In `docker exec CONTAINER ls`, a second word would be the command.
    let folded = fold_case(key);
    let is_one_name = keys::MACHINES.strip_from(&folded).next().is_some() || keys::SESSION_NAMES.has(&folded);
    !texts_in(value).iter().any(|text| {
        has_operator(text)
            || text.contains(['"', '\''])
            || text.split_whitespace().any(|word| word.starts_with('-'))
            || (is_one_name && text.contains(char::is_whitespace))
    })
}
