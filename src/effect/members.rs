//! The arguments at the top level of a tool's schema.

use super::arguments::{ArgumentRole, Signature};
use super::declarations::ArgumentPath;
use crate::catalog::{Outline, Outliner, Tool};
use crate::wire::{fold_case, pointer_step};

pub struct Member<'a> {
    pub path: ArgumentPath,
    pub folded: String,
    pub role: ArgumentRole,
    pub outline: Outline<'a>,
}

/// Where the schema wraps them all in one object, such as `request`, these are that object's members.
pub fn members<'a>(tool: &'a Tool, signature: &Signature) -> Vec<Member<'a>> {
    let outliner = Outliner::new(tool.input_schema());
    let top = outliner.outline(tool.input_schema()).members;
    let (prefix, members) = match top.as_slice() {
        [(key, schema)]
            if outliner.outline(schema).is_only("object") && !outliner.outline(schema).members.is_empty() =>
        {
            (pointer_step(key), outliner.outline(schema).members)
        }
        _ => (String::new(), top),
    };
    let member = |(key, schema): (&str, _)| Member {
        path: ArgumentPath::new(&format!("{prefix}{}", pointer_step(key))),
        folded: fold_case(key),
        role: signature.role(key),
        outline: outliner.outline(schema),
    };
    members.into_iter().map(member).collect()
}
