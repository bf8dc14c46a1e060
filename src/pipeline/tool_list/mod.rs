//! A server's current tools, each with the gate's assessment of it.

mod cache;
mod cost;
mod verdict;

use std::hash::{BuildHasher as _, BuildHasherDefault, DefaultHasher};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, OnceLock};

use indexmap::{IndexMap, IndexSet};

pub(super) use self::cache::ToolListCache;
pub use self::verdict::ToolVerdict;
use super::drift::{Drift, DriftChecker};
use super::{Pipeline, PolicySnapshot};
use crate::catalog::Tool;
use crate::config::{Pattern, Policy, Server, nearest};
use crate::gate::{Assessment, Code, Gate, Refusal, Verdict};
use crate::ledger::{Definition, EventLog, LedgerError};
use crate::quota::offload_if_large;
use crate::redact::IdArguments;
use crate::wire::{Era, Json, Object, clip};

pub struct ToolList {
    pipeline: Arc<Pipeline>,
    /// What the tools were assessed under, and their calls are judged by.
    pub policy: Arc<PolicySnapshot>,
    events: EventLog,
    entries: IndexMap<String, Arc<ListedTool>>,
    /// Why the pins could not be checked. The tools can then be listed, but not called.
    unchecked: Option<LedgerError>,
    id_arguments: OnceLock<IdArguments>,
    bytes: usize,
    is_assessed: AtomicBool,
}

struct ListedTool {
    tool: Arc<Tool>,
    /// Why the definition cannot be relied on, whatever it says.
    defect: Option<&'static str>,
    drift: Option<Drift>,
    /// This and the next are made on first use, so that a call costs the same however many tools there are.
    assessment: OnceLock<Assessment>,
    definition: OnceLock<Arc<Definition>>,
}

impl ToolList {
    /// Reuses the assessment in `previous` of each tool that is unchanged.
    async fn new(checker: &DriftChecker, listed: &[Json], era: &Era, previous: Option<&Self>) -> Self {
        let pipeline = Arc::clone(&checker.pipeline);
        let policy = pipeline.policy();
        let has_same_policy = previous.is_some_and(|previous| Arc::ptr_eq(&previous.policy, &policy));
        let sends_headers = era.is_modern() && matches!(pipeline.target.server, Server::Remote(_));
        let earlier = |entry: &ListedTool| {
            let earlier =
                previous.filter(|previous| previous.unchecked.is_none())?.entries.get(entry.tool.name())?;
            (earlier.tool.listed() == entry.tool.listed() && earlier.defect == entry.defect)
                .then_some(earlier)
        };
        let bytes = listed.iter().map(|tool| tool.as_str().len()).sum();
        offload_if_large(bytes).await;
        let mut fresh = read_entries(listed, sends_headers);
        // A tool that drifted is checked again, since a person may have accepted it meanwhile.
        let mut to_check: Vec<&mut ListedTool> = fresh
            .values_mut()
            .filter(|entry| earlier(entry).is_none_or(|earlier| earlier.drift.is_some()))
            .collect();
        let tools: Vec<_> = to_check.iter().map(|entry| Arc::clone(&entry.tool)).collect();
        let (drifts, unchecked) = checker
            .check_tools(policy.gate_without_role(), &tools)
            .await
            .map_or_else(|error| (Vec::new(), Some(error)), |drifts| (drifts, None));
        offload_if_large(bytes).await;
        to_check.iter_mut().zip(drifts).for_each(|(entry, drift)| entry.drift = drift);

        let keep_or_renew =
            |entry: ListedTool| match earlier(&entry).filter(|earlier| earlier.drift == entry.drift) {
                Some(unchanged) if has_same_policy => Arc::clone(unchanged),
                Some(_) => Arc::new(entry),
                None => {
                    entry.drift.iter().for_each(|drift| checker.report(entry.tool.name(), drift));
                    Arc::new(entry)
                }
            };
        let entries = fresh.into_iter().map(|(name, entry)| (name, keep_or_renew(entry))).collect();
        Self {
            pipeline,
            policy,
            events: checker.events.clone(),
            entries,
            unchecked,
            id_arguments: OnceLock::new(),
            bytes,
            is_assessed: false.into(),
        }
    }

    /// Whether no reload has changed the rules since the list was made.
    pub fn has_current_policy(&self) -> bool {
        Arc::ptr_eq(&self.policy, &self.pipeline.policy.borrow())
    }

    /// How the tool differs from its pin, if it does.
    pub fn drift(&self, name: &str) -> Option<&str> {
        Some(self.entries.get(name)?.drift.as_ref()?.warning)
    }

    /// Whether a call to this tool is refused for a reason that a new fetch could remove.
    fn may_be_outdated_for(&self, name: &str) -> bool {
        self.entries.get(name).is_none_or(|entry| entry.drift.as_ref().is_some_and(|drift| drift.is_refused))
    }

    pub fn tool(&self, name: &str) -> Option<&Arc<Tool>> {
        self.entries.get(name).map(|entry| &entry.tool)
    }

    /// Whether some tool takes an id under this name, although the name calls it a token.
    pub(super) fn is_id_argument(&self, name: &str) -> bool {
        let schemas = || self.entries.values().map(|entry| entry.tool.input_schema());
        self.id_arguments.get_or_init(|| IdArguments::of(schemas())).contains(name)
    }

    /// The tool's definition as the ledger stores it.
    pub(super) fn definition(&self, name: &str) -> Option<Arc<Definition>> {
        let ListedTool { tool, definition, .. } = &**self.entries.get(name)?;
        Some(Arc::clone(definition.get_or_init(|| Arc::new(Definition::of(tool, &self.pipeline.redactor)))))
    }

    pub fn assessment(&self, name: &str) -> Option<&Assessment> {
        self.entries.get(name).map(|entry| self.assess(entry))
    }

    /// In the server's order.
    pub fn assessments(&self) -> impl Iterator<Item = &Assessment> {
        self.entries.values().map(|entry| self.assess(entry))
    }

    /// In the server's order.
    pub fn verdicts(&self) -> Vec<ToolVerdict> {
        self.assessments().map(|assessment| ToolVerdict::new(assessment, &self.pipeline.redactor)).collect()
    }

    /// Records what the agent is offered, unless that is what this process recorded last. Returns whether it did.
    pub fn record_verdicts(&self) -> bool {
        let verdicts = self.verdicts();
        let hash = BuildHasherDefault::<DefaultHasher>::default().hash_one(&verdicts);
        let is_new = self.pipeline.recorded_verdicts.swap(hash, Ordering::Relaxed) != hash;
        if is_new {
            self.events.record("catalogue", "tools", Object::default().with("tools", Json::of(&verdicts)));
        }
        is_new
    }

    pub fn unmatched_rule_warnings(&self) -> Vec<String> {
        self.unmatched_rules(&self.policy.rules.policy).into_iter().map(|(_, warning)| warning).collect()
    }

    /// Each pattern that matches no tool, with a warning. Behind a dispatcher, any may match an inner one.
    pub fn unmatched_rules<'a>(&self, Policy { rules, .. }: &'a Policy) -> Vec<(&'a str, String)> {
        let may_be_inner = self.assessments().any(Assessment::calls_other_tools);
        let is_idle =
            |pattern: &&Pattern| !may_be_inner && !self.entries.keys().any(|name| pattern.matches(name));
        let idle: IndexSet<_> =
            rules.iter().map(|(pattern, _)| pattern).filter(is_idle).map(Pattern::as_str).collect();
        let names = || self.entries.keys().map(String::as_str).filter(|name| name.len() < 256);
        let warn = |pattern| {
            let nearest = nearest(pattern, names()).map(|name| format!(" The nearest is {name:?}."));
            let warning = format!(
                "The rule `{pattern}` matches none of the server's tools.{}",
                nearest.unwrap_or_default()
            );
            (pattern, self.pipeline.redactor.text(&warning).into_owned())
        };
        idle.into_iter().map(warn).collect()
    }

    /// Says how many of the hidden tools `--allow-proven` would open, if any.
    pub fn allow_proven_hint(&self) -> Option<String> {
        let count = self.assessments().filter(|assessment| assessment.awaits_allow_proven()).count();
        (count > 0).then(|| {
            format!("--allow-proven would open {count} more, for the calls that are proven to read.")
        })
    }

    /// Whether some arguments could get the tool through the gate.
    pub fn is_usable(&self, name: &str) -> bool {
        self.assessment(name).is_some_and(|assessment| !assessment.is_refused())
    }

    pub(super) fn assessment_or_refusal(&self, name: &str) -> Result<&Assessment, Refusal> {
        let assessment = self.assessment(name).ok_or_else(|| {
            let name = clip(name, 100);
            let nearest_name =
                nearest(&name, self.entries.keys().map(String::as_str).filter(|known| known.len() < 256));
            let next_step = match nearest_name.filter(|nearest_name| self.is_usable(nearest_name)) {
                Some(nearest_name) => {
                    format!("List the tools and use one of their names. The nearest is {nearest_name:?}.")
                }
                None => "List the tools and use one of their names.".to_owned(),
            };
            Refusal::new(Code::UnknownTool, format!("the server has no tool named {name:?}"), next_step)
        })?;
        match (&self.unchecked, assessment.verdict()) {
            (Some(error), Verdict::Allowed(_) | Verdict::Conditional(_)) => Err(error.clone().into()),
            _ => Ok(assessment),
        }
    }

    fn warn_of_skipped_keywords(&self, tool: &Tool) {
        let skipped = tool.skipped_keywords().collect::<Vec<_>>().join("`, `");
        if !skipped.is_empty() {
            tracing::warn!(
                target = self.pipeline.target.name,
                subject = &*clip(&self.pipeline.redactor.text(tool.name()), 100),
                "skipped what is invalid and constrains nothing in this tool's input schema: `{skipped}`"
            );
        }
    }

    pub fn is_denied_by_role(&self, name: &str) -> bool {
        self.policy.rules.is_denied_by_role(name)
    }

    pub(super) fn assess_without_role(&self, name: &str) -> Option<Assessment> {
        self.entries.get(name).map(|entry| entry.assess(self.policy.gate_without_role()))
    }

    fn assess<'a>(&self, entry: &'a ListedTool) -> &'a Assessment {
        entry.assessment.get_or_init(|| {
            self.warn_of_skipped_keywords(&entry.tool);
            entry.assess(&self.policy.gate)
        })
    }
}

impl ListedTool {
    fn assess(&self, gate: &Gate) -> Assessment {
        let unusable =
            self.defect.map(|defect| Refusal::new(Code::UnusableSchema, defect, "Use another tool."));
        gate.assess(Arc::clone(&self.tool), self.drift.as_ref().and_then(Drift::refusal).or(unusable))
    }
}

fn read_entries(listed: &[Json], sends_headers: bool) -> IndexMap<String, ListedTool> {
    let mut entries: IndexMap<String, ListedTool> = IndexMap::new();
    for tool in listed.iter().filter_map(Tool::parse) {
        let defect = match entries.get(tool.name()) {
            Some(duplicate) if duplicate.tool.definition() == tool.definition() => continue,
            Some(_) => Some("the server lists two different tools of this name"),
            None => tool.mirror_error().filter(|_| sends_headers),
        };
        entries.insert(
            tool.name().to_owned(),
            ListedTool {
                tool: Arc::new(tool),
                defect,
                drift: None,
                assessment: OnceLock::new(),
                definition: OnceLock::new(),
            },
        );
    }
    entries
}
