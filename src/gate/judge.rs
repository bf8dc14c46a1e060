//! Judges a call, and then each call that it would make in turn.

use std::sync::Arc;

use serde_json::Value;

use super::access;
use super::assessment::Assessment;
use super::policy::Grounds;
use super::refusal::{Code, Refusal};
use super::rules::ToolRules;
use crate::catalog::Tool;
use crate::config::Policy;
use crate::effect::{Effect, InnerCall, ObjectionKind, Resources, assumed_tool, without_namespace};
use crate::wire::clip;

/// How many dispatchers may stand before the tool that does the work.
const MAX_DEPTH: usize = 4;

/// Finds the assessment of a tool that the server lists.
pub type Catalog<'a> = &'a dyn Fn(&str) -> Option<&'a Assessment>;

pub struct Judge<'a> {
    pub policy: &'a Policy,
    pub catalog: Catalog<'a>,
    /// Assesses a tool that the server does not list, under these rules.
    pub assess: &'a dyn Fn(Arc<Tool>, ToolRules) -> Assessment,
}

pub struct Judgement {
    pub effect: Effect,
    pub resources: Resources,
    pub verdict: Result<Grounds, Refusal>,
}

impl Judge<'_> {
    pub fn call(&self, assessment: &Assessment, arguments: &Value, depth: usize) -> Judgement {
        let mut facts = assessment.profile.analyze(arguments);
        let inner_calls = std::mem::take(&mut facts.inner_calls);
        let runs_code = facts.objections.iter().any(|objection| objection.kind == ObjectionKind::Code);
        let verdict = assessment
            .decide(arguments, &facts)
            .and_then(|grounds| access::check(self.policy, &facts.resources, runs_code).map(|()| grounds));
        let mut outer = Judgement { effect: facts.effect(), resources: facts.resources, verdict };
        for call in &inner_calls {
            let is_vouched = assessment.rules.condition_on(&call.pointer).is_some();
            let inner = self.inner_call(call, is_vouched, depth);
            outer.effect = outer.effect.max(inner.effect);
            outer.resources.extend(inner.resources);
            match (&mut outer.verdict, inner.verdict) {
                (_, Ok(_)) => {}
                // Opening the dispatcher would only lead to the next refusal.
                (Err(refusal), Err(_)) => (refusal.remedy, refusal.changes) = (None, None),
                (verdict, Err(refusal)) => {
                    let reason = format!(
                        "the inner call to {:?} is refused: {}",
                        clip(&call.name, 100),
                        refusal.reason
                    );
                    *verdict = Err(Refusal { reason, ..refusal });
                }
            }
        }
        outer
    }

    /// `is_vouched` says that a `when` lists the name, which then counts as allowed.
    fn inner_call(&self, call: &InnerCall, is_vouched: bool, depth: usize) -> Judgement {
        let refused = |refusal| Judgement {
            effect: Effect::Unknown,
            resources: Resources::default(),
            verdict: Err(refusal),
        };
        if depth == MAX_DEPTH {
            let reason = format!("it is inside more than {MAX_DEPTH} others");
            return refused(Refusal::new(Code::LimitExceeded, reason, "Call the tool more directly."));
        }
        // A gateway may ignore case, and may put its server's name first.
        let lower = call.name.to_ascii_lowercase();
        let listed = (self.catalog)(&call.name).or_else(|| (self.catalog)(&lower));
        let ends = |name| name_ends(name).filter(|_| listed.is_none());
        let mut spellings = [&*call.name, &*lower].into_iter().flat_map(|name| ends(name).chain([name]));
        if let Some(refusal) = spellings.find_map(|name| ToolRules::new(self.policy, name).check_tool().err())
        {
            return refused(refusal);
        }
        if let Some(assessment) = listed.filter(|_| !is_vouched) {
            return self.call(assessment, &call.arguments, depth + 1);
        }
        let mut rules = ToolRules::new(self.policy, listed.map_or(&call.name, |listed| listed.tool().name()));
        if is_vouched {
            (rules.allowed_by, rules.is_allowed_by_name) = (Some(call.name.clone()), true);
        }
        let as_tool = |tool: Option<Arc<Tool>>| match tool {
            Some(tool) => self.call(&(self.assess)(tool, rules.clone()), &call.arguments, depth + 1),
            None => refused(Refusal::new(Code::UnknownTool, "its name cannot be read", "Use another tool.")),
        };
        let by_name = |name| as_tool(assumed_tool(name, &call.arguments).map(Arc::new));
        let whole =
            listed.map_or_else(|| by_name(&call.name), |listed| as_tool(Some(Arc::clone(listed.tool()))));
        // The read verb must be the tool's own, and not its server's, as in `search__upload_documents`.
        let own_name = without_namespace(&call.name);
        if listed.is_some() || own_name == call.name || whole.verdict.is_err() {
            return whole;
        }
        let own = by_name(own_name);
        Judgement { verdict: own.verdict.map_err(|refusal| Refusal { remedy: None, ..refusal }), ..own }
    }
}

/// What follows each mark in a name.
fn name_ends(name: &str) -> impl Iterator<Item = &str> {
    name.match_indices(['_', '-', '.', ':', '/']).filter_map(|(start, _)| name.get(start + 1..))
}
