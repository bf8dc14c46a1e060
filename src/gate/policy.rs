//! Decides on a call from its facts and the operator's rules.

use super::refusal::{Code, Refusal};
use super::remedy::remedy;
use super::rules::ToolRules;
use super::treatment::{LiftedBy, treatment};
use crate::effect::{Effect, Facts, Objection};

/// How many objections a reason names.
const MAX_REASONS: usize = 3;

/// Why a call may pass.
pub struct Grounds {
    /// The id of the rule that decided.
    pub rule: String,
    pub reason: String,
}

/// A call passes if it is proven to read and has no objection, or if the rules lift every objection.
/// The rules' conditions on arguments must have been checked.
pub fn decide(rules: &ToolRules, tool: &str, facts: &Facts) -> Result<Grounds, Refusal> {
    let mut standing: Vec<_> =
        facts.objections.iter().filter(|objection| !is_lifted(rules, objection)).collect();
    // The objections to the tool itself come first, since no other arguments would help.
    standing.sort_by_key(|objection| {
        let code = treatment(objection.kind).0;
        (!matches!(code, Code::Destructive | Code::WriteVerb), code, objection.effect == Effect::Read)
    });
    match standing.first() {
        Some(first) => Err(refusal(first, &standing, tool)),
        None => grounds(rules, facts),
    }
}

fn is_lifted(rules: &ToolRules, objection: &Objection) -> bool {
    match treatment(objection.kind).1 {
        // It is about the tool's other calls, and each of those is judged too.
        _ if rules.allows_proven && objection.effect == Effect::Read => true,
        LiftedBy::Consent => rules.allowed_by.is_some() || rules.condition_on(&objection.argument).is_some(),
        LiftedBy::Nothing => false,
        LiftedBy::AnyAllow => rules.allowed_by.is_some(),
        LiftedBy::ExactAllow => rules.is_allowed_by_name,
        LiftedBy::When => rules.condition_on(&objection.argument).is_some(),
    }
}

fn grounds(rules: &ToolRules, facts: &Facts) -> Result<Grounds, Refusal> {
    let vouched = facts
        .objections
        .iter()
        .filter(|objection| matches!(treatment(objection.kind).1, LiftedBy::When | LiftedBy::Consent));
    let condition = vouched.filter_map(|objection| rules.condition_on(&objection.argument)).next();
    let is_proven = facts.objections.iter().all(|objection| objection.effect == Effect::Read);
    let (rule, reason) = match (&facts.proof, condition, &rules.allowed_by) {
        (Some(proof), ..) if facts.objections.is_empty() => {
            (<&str>::from(proof).to_owned(), proof.to_string())
        }
        (_, Some(path), _) => {
            (format!("when:{path}"), format!("the operator's rule lists this value of `{path}`"))
        }
        (Some(proof), ..) if rules.allows_proven && is_proven => {
            ("allow_proven".to_owned(), proof.to_string())
        }
        (Some(proof), _, Some(pattern)) if is_proven => (format!("allow:{pattern}"), proof.to_string()),
        (_, _, Some(pattern)) => {
            (format!("allow:{pattern}"), format!("the operator's rule `{pattern}` allows it"))
        }
        (_, None, None) => {
            return Err(Refusal::new(
                Code::NotProvablyReadOnly,
                "nothing proves that the call only reads",
                "Use another tool.",
            ));
        }
    };
    Ok(Grounds { rule, reason })
}

fn refusal(first: &Objection, standing: &[&Objection], tool: &str) -> Refusal {
    // The lack of a proof is not mentioned where there is another objection.
    let others = standing.iter().skip(1).filter(|other| {
        !other.argument.is_empty()
            && other.argument != first.argument
            && other.effect != Effect::Read
            && other.reason != first.reason
    });
    let reasons: Vec<_> = [&first]
        .into_iter()
        .chain(others)
        .take(MAX_REASONS)
        .map(|objection| objection.reason.as_str())
        .collect();
    let changes = remedy(tool, standing);
    Refusal {
        rule: <&str>::from(first.kind).to_owned(),
        remedy: changes.as_ref().map(ToString::to_string),
        changes: changes.map(Box::new),
        ..Refusal::new(treatment(first.kind).0, reasons.join("; and "), &first.next_step)
    }
}
