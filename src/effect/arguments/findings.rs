//! What the arguments of one call show, for and against it.

use super::role::ArgumentRole;
use crate::effect::facts::{Effect, InnerCall, Objection, ObjectionKind};
use crate::effect::languages::Resources;
use crate::wire::clip;

const MAX_OBJECTIONS: usize = 64;

/// A string among the arguments.
#[derive(Debug)]
pub struct ArgumentText {
    pub key: String,
    pub value: String,
    pub role: ArgumentRole,
    /// The key of the argument that it is, or is inside.
    pub top: String,
}

#[derive(Debug, Default)]
pub struct Findings {
    pub objections: Vec<Objection>,
    /// A declared argument holds a statement that is proven to read.
    pub has_proven_statement: bool,
    pub has_unproven_statement: bool,
    pub has_refused_statement: bool,
    /// A command line was read, and whether it only reads.
    pub command: Option<bool>,
    pub inner_calls: Vec<InnerCall>,
    pub resources: Resources,
    /// Every string, kept only where there are rules on tables.
    pub parts: Vec<ArgumentText>,
}

impl Findings {
    pub fn object(&mut self, objection: Objection) {
        if self.objections.len() < MAX_OBJECTIONS {
            return self.objections.push(objection);
        }
        // The rest are summed up in one objection that no rule lifts, so that none is lost.
        if self.objections.len() == MAX_OBJECTIONS {
            let reason = format!("more than {MAX_OBJECTIONS} of the arguments are not known to read");
            self.objections.push(Objection::new(
                ObjectionKind::Limit,
                Effect::Unknown,
                reason,
                "Send fewer of them.",
            ));
        }
        if let Some(summary) = self.objections.last_mut() {
            summary.effect = summary.effect.max(objection.effect);
        }
    }

    pub fn is_full(&self) -> bool {
        self.objections.len() > MAX_OBJECTIONS
    }
}

/// As much of a key as a reason repeats.
pub fn shown(key: &str) -> std::borrow::Cow<'_, str> {
    clip(key, 80)
}
