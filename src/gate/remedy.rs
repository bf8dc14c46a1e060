//! What the operator could change to let a refused call through.

use super::changes::RuleChanges;
use super::treatment::{LiftedBy, treatment};
use crate::effect::{Effect, Missing, Objection, ObjectionKind};
use crate::wire::is_unprintable;

/// The changes that answer every one of the objections. There are none for a known write.
pub fn remedy(tool: &str, objections: &[&Objection]) -> Option<RuleChanges> {
    let (mut changes, mut needs_allow, mut needs_exact_name) = (RuleChanges::default(), false, false);
    for objection in objections {
        match (treatment(objection.kind).1, &objection.missing) {
            _ if objection.effect == Effect::Write => return None,
            // The agent names the function, and could name it like a rule for a whole schema.
            (_, Some(Missing::Functions(names))) if names.iter().any(|name| name.contains('*')) => {
                return None;
            }
            (_, Some(Missing::Functions(names))) => changes.sql_functions.extend(names.iter().cloned()),
            (_, Some(Missing::Dialect)) => changes.needs_dialect = true,
            (LiftedBy::Nothing | LiftedBy::When, None) => return None,
            (lifted_by, None) => {
                needs_allow = true;
                needs_exact_name |= lifted_by == LiftedBy::ExactAllow;
                changes.lets_it_write |=
                    objection.effect != Effect::Read && objection.kind != ObjectionKind::NoProof;
            }
        }
    }
    changes.allow = if needs_allow { Some(glob_for(tool, needs_exact_name)?) } else { None };
    Some(changes)
}

/// The glob that matches this tool alone. A name with wildcards in it can be matched but not named, so there
/// is none where the refusal `needs_exact_name`.
pub fn glob_for(tool: &str, needs_exact_name: bool) -> Option<String> {
    let glob = globset::escape(tool).replace('\\', "[\\]");
    let is_usable = !tool.is_empty() && !tool.contains(is_unprintable) && (!needs_exact_name || glob == tool);
    is_usable.then_some(glob)
}
