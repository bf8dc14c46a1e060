//! Everything that follows from a tool's definition and the operator's rules, computed once.

use std::sync::Arc;

use serde_json::Value;

use super::policy::{Grounds, decide};
use super::refusal::{Code, Refusal};
use super::rules::ToolRules;
use crate::catalog::{Schema, Tool, ValidationFailure};
use crate::effect::{Facts, ToolProfile};

/// How many of its arguments a tool's verdict names.
const MAX_DEMANDS: usize = 5;

pub struct Assessment {
    /// The name of the target. Its address tells which gate made the assessment.
    pub(super) target: Arc<str>,
    tool: Arc<Tool>,
    pub(super) rules: ToolRules,
    pub(super) profile: ToolProfile,
    /// The compiled input schema, or why the definition cannot be relied on.
    schema: Result<Schema, Refusal>,
    verdict: Verdict,
}

/// What a tool's definition means for its calls.
#[derive(Clone, Debug)]
pub enum Verdict {
    /// Proven read-only; the text gives the evidence. Arguments are still checked.
    Allowed(String),
    /// Only some arguments get through; the text says which.
    Conditional(String),
    /// No arguments could get through.
    Refused(Refusal),
}

impl Assessment {
    /// `compile` gives the schema. It is not called for a tool that is refused before its arguments count.
    pub(super) fn new(
        target: Arc<str>,
        tool: Arc<Tool>,
        rules: ToolRules,
        profile: ToolProfile,
        compile: impl FnOnce() -> Result<Schema, Refusal>,
    ) -> Self {
        let decided = rules.check_tool().and_then(|()| decide(&rules, tool.name(), &profile.best_case()));
        let schema = match &decided {
            Err(refusal) if is_about_tool(refusal) => Err(refusal.clone()),
            _ => compile(),
        };
        let verdict = match schema.as_ref().map_err(Refusal::clone).and(decided) {
            Ok(grounds) => terms(&rules, &profile, grounds),
            Err(refusal) => Verdict::Refused(refusal),
        };
        Self { target, tool, rules, profile, schema, verdict }
    }

    pub fn tool(&self) -> &Arc<Tool> {
        &self.tool
    }

    pub fn profile(&self) -> &ToolProfile {
        &self.profile
    }

    pub fn verdict(&self) -> &Verdict {
        &self.verdict
    }

    /// Whether this is a query executor that only the backstop hides, so that allowing it by name would let
    /// its read-only statements through, and no others.
    pub fn is_hidden_executor(&self) -> bool {
        matches!(&self.verdict, Verdict::Refused(refusal) if refusal.code == Code::Destructive && refusal.remedy.is_some())
            && self.profile.definition.is_destructive_executor()
    }

    /// Whether no arguments could get the tool through the gate.
    pub fn is_refused(&self) -> bool {
        matches!(self.verdict, Verdict::Refused(_))
    }

    /// Whether the agent can reach other tools through this one.
    pub fn calls_other_tools(&self) -> bool {
        let ToolProfile { signature, declarations, .. } = &self.profile;
        !self.is_refused() && (signature.takes_callee || !declarations.inner_tools.is_empty())
    }

    /// Whether the tool is hidden, and `--allow-proven` would show it.
    pub fn awaits_allow_proven(&self) -> bool {
        let mut rules = self.rules.clone();
        rules.allows_proven = true;
        matches!(
            &self.verdict,
            Verdict::Refused(Refusal {
                code: Code::Destructive | Code::WriteVerb | Code::NotProvablyReadOnly,
                ..
            })
        ) && decide(&rules, self.tool.name(), &self.profile.best_case()).is_ok()
    }

    /// Takes a call with these `facts` through the steps. The first that objects gives the refusal.
    pub(super) fn decide(&self, arguments: &Value, facts: &Facts) -> Result<Grounds, Refusal> {
        self.rules.check_tool()?;
        self.rules.check_conditions(arguments)?;
        let grounds = match decide(&self.rules, self.tool.name(), facts) {
            Err(refusal) if is_about_tool(&refusal) => return Err(refusal),
            decided => decided,
        };
        let schema = self.schema.as_ref().map_err(Refusal::clone)?;
        if !grounds.as_ref().is_err_and(|refusal| refusal.code == Code::LimitExceeded) {
            schema.check(arguments).map_err(refusal_for)?;
        }
        match (grounds?, &self.verdict) {
            // A hidden tool is refused even where the arguments raise no objection.
            (_, Verdict::Refused(refusal)) => Err(refusal.clone()),
            (grounds, _) => Ok(grounds),
        }
    }
}

fn is_about_tool(refusal: &Refusal) -> bool {
    matches!(refusal.code, Code::DeniedByRule | Code::Destructive | Code::WriteVerb)
}

/// The verdict on a tool that some calls get through to.
fn terms(rules: &ToolRules, profile: &ToolProfile, grounds: Grounds) -> Verdict {
    let declared = profile
        .declarations
        .statements
        .iter()
        .map(|(path, _)| format!("`{}` is a read-only statement", path.written));
    let mut demands: Vec<String> = rules.demands().chain(declared).collect();
    if demands.is_empty() && profile.signature.statements.can_prove() {
        demands.push("its statement is read-only".to_owned());
    }
    demands.extend(profile.demands().take(MAX_DEMANDS));
    let reason = match (&profile.definition.proof, &rules.allowed_by) {
        (Some(proof), _) if !profile.definition.destructive_hint => proof.to_string(),
        (_, Some(pattern)) => format!("the operator's rule `{pattern}` allows it"),
        _ if profile.definition.is_executor => "it runs a statement".to_owned(),
        _ if !demands.is_empty() && rules.allows_proven => "it is judged call by call".to_owned(),
        _ => grounds.reason,
    };
    if demands.is_empty() {
        Verdict::Allowed(reason)
    } else {
        Verdict::Conditional(format!("{reason}; a call passes where {}", demands.join(" and ")))
    }
}

fn refusal_for(failure: ValidationFailure) -> Refusal {
    match failure {
        ValidationFailure::Invalid(reason) => {
            Refusal::new(Code::InvalidArguments, reason, "Follow the tool's input schema, and call again.")
        }
        ValidationFailure::TooLarge(reason) => {
            Refusal::new(Code::LimitExceeded, reason, "Send simpler arguments.")
        }
    }
}
