//! Checks what a call names against the rules on what may be read.

mod denial;
mod paths;
mod sql_names;
mod tables;
mod urls;

pub use self::sql_names::may_match_stored;
use super::refusal::Refusal;
use crate::config::Policy;
use crate::effect::Resources;

/// `runs_code` says that the call holds code, which could name anything.
pub fn check(policy: &Policy, resources: &Resources, runs_code: bool) -> Result<(), Refusal> {
    let default_schema = policy.access.first().and_then(|own| own.tables.default_schema.as_ref());
    policy.access.iter().try_for_each(|access| {
        if runs_code && !access.is_empty() {
            let reason = "the operator limits what is read, and readgate cannot see what this code reads";
            return Err(denial::denied("code".to_owned(), reason.to_owned(), "Do without the code."));
        }
        tables::check(access, default_schema, &resources.reads)?;
        paths::check(&access.paths, resources, policy.home.as_deref())?;
        urls::check(access, resources)
    })
}
