//! The rules on paths that name nothing on this machine.

use super::finding::{Finding, Level};
use super::rules::RuleSet;

/// Only advice, since the file may come later, or the server may run in a container.
pub fn unmatched_rules(rules: &RuleSet) -> impl Iterator<Item = Finding> {
    let paths = &rules.access.paths;
    let denied = paths.deny.iter().map(|pattern| ("paths.deny", pattern));
    let allowed = paths.allow.iter().flatten().map(|pattern| ("paths.allow", pattern));
    denied
        .chain(allowed)
        .filter(|(_, pattern)| pattern.literal().is_some_and(|path| matches!(path.try_exists(), Ok(false))))
        .map(|(key, pattern)| {
            let message = format!("`{pattern}` in {key} does not exist on this machine. Check its spelling.");
            rules.finding("idle_rule", Level::Advice, message)
        })
}
