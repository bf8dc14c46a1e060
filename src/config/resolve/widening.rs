//! Finds a role's rule that allows more than its target does.
//!
//! Such a rule would open nothing, since a call must pass the target's rules too. It is an error because its
//! author expects otherwise.

use std::fmt::Display;
use std::path::Path;

use globset::GlobBuilder;
use percent_encoding::percent_decode_str;
use url::Url;

use crate::config::access::{Lists, NamePattern, PathPattern, SchemaName, TableRules, UrlPattern};
use crate::config::file::TargetEntry;
use crate::config::role_entry::RoleRules;
use crate::config::{Budget, expand_home};

/// The key of the first such rule, and what it does.
pub fn widening(rules: &RoleRules, target: &TargetEntry) -> Option<(&'static str, String)> {
    let found = [
        ("allow", rules.allow.as_ref().map(|_| "this would open tools".to_owned())),
        ("budget", larger_budget(rules, target)),
        ("max_result_bytes", larger_results(rules, target)),
        ("tables", other_tables(&rules.tables, &target.tables)),
        ("paths", outside(&rules.paths, &target.paths)),
        ("urls", outside(&rules.urls, &target.urls)),
    ];
    found.into_iter().find_map(|(key, how)| Some((key, how?)))
}

fn larger_budget(rules: &RoleRules, target: &TargetEntry) -> Option<String> {
    let (roles, own) = rules.budget.zip(target.budget)?;
    (u64::from(roles.calls) > most_calls_within(own, roles)?)
        .then(|| format!("{roles} is more than the target's {own}"))
}

/// How many calls `budget` gives in one window of `other`. `None` where there is no bound.
fn most_calls_within(budget: Budget, other: Budget) -> Option<u64> {
    let windows = match budget.window.milliseconds() {
        Some(length) => other.window.milliseconds()?.unsigned_abs().div_ceil(length.unsigned_abs()),
        None => 1,
    };
    Some(u64::from(budget.calls) * windows)
}

fn larger_results(rules: &RoleRules, target: &TargetEntry) -> Option<String> {
    let (roles, own) = rules.max_result_bytes.zip(target.max_result_bytes)?;
    let largest = target.tools.values().filter_map(|rule| rule.max_result_bytes).fold(own, Ord::max);
    (roles > largest).then(|| format!("{roles} is more than the target's {largest}"))
}

fn other_tables(roles: &TableRules, own: &TableRules) -> Option<String> {
    let [roles_schema, own_schema] =
        [roles, own].map(|it| it.default_schema.as_ref().map(|SchemaName(name)| name));
    if roles_schema.zip(own_schema).is_some_and(|(roles, own)| !has_name(own, roles)) {
        return Some("`default_schema` differs from the target's".to_owned());
    }
    // From the table's own name outward, since the parts before it may be left out.
    let outward = |parts: &[NamePattern]| -> Vec<NamePattern> {
        let schema = own_schema.or(roles_schema).filter(|_| parts.len() == 1);
        parts.iter().rev().chain(schema).cloned().collect()
    };
    let agree =
        |own: &[NamePattern], roles: &[NamePattern]| own.iter().zip(roles).all(|(own, it)| has_name(own, it));
    let is_within = |parts: &[NamePattern]| {
        own.allow.as_ref().is_none_or(|allowed| allowed.iter().any(|own| agree(&outward(&own.parts), parts)))
            && !own
                .deny
                .iter()
                .map(|own| outward(&own.parts))
                .any(|own| own.len() <= parts.len() && agree(&own, parts))
    };
    roles.allow.iter().flatten().find(|pattern| !is_within(&outward(&pattern.parts))).map(allows_more)
}

fn has_name(pattern: &NamePattern, other: &NamePattern) -> bool {
    let glob = pattern.text.split('*').map(globset::escape).collect::<Vec<_>>().join("*");
    let glob = GlobBuilder::new(&glob).case_insensitive(!pattern.is_quoted).backslash_escape(false).build();
    glob.is_ok_and(|glob| glob.compile_matcher().is_match(&other.text))
}

fn allows_more(pattern: impl Display) -> String {
    format!("\"{pattern}\" allows what the target does not")
}

fn outside<P: Covers>(roles: &Lists<P>, own: &Lists<P>) -> Option<String> {
    let is_within = |pattern: &&P| {
        let is_allowed = |own: &P| own.to_string() == pattern.to_string() || own.allows_all(pattern);
        own.allow.as_ref().is_none_or(|allowed| allowed.iter().any(is_allowed))
            && !own.deny.iter().any(|own| own.denies_all(pattern))
    };
    roles.allow.iter().flatten().find(|pattern| !is_within(pattern)).map(allows_more)
}

/// Compares two patterns by matching one against the text of the other, in which a wildcard is then a name
/// that only another wildcard matches.
trait Covers: Display {
    fn allows_all(&self, other: &Self) -> bool;
    fn denies_all(&self, other: &Self) -> bool;
}

impl Covers for PathPattern {
    fn allows_all(&self, other: &Self) -> bool {
        self.allows(&as_path(other))
    }

    fn denies_all(&self, other: &Self) -> bool {
        self.denies(&as_path(other))
    }
}

fn as_path(pattern: &PathPattern) -> String {
    let path = expand_home(Path::new(&pattern.to_string())).to_string_lossy().replace('\\', "/");
    path.trim_end_matches('/').to_owned()
}

impl Covers for UrlPattern {
    fn allows_all(&self, other: &Self) -> bool {
        as_url(other).is_some_and(|(url, path)| self.allows(&url, &path))
    }

    fn denies_all(&self, other: &Self) -> bool {
        as_url(other).is_some_and(|(url, path)| self.denies(&url, &path))
    }
}

fn as_url(pattern: &UrlPattern) -> Option<(Url, String)> {
    let url = Url::parse(&pattern.to_string()).ok()?;
    let path = percent_decode_str(url.path()).decode_utf8_lossy().trim_end_matches('/').to_owned();
    Some((url, path))
}
