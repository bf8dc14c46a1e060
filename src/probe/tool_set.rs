//! A server's tools as the agent is shown them: redacted, and prepared once for search and the gaps.

use std::hash::{DefaultHasher, Hash, Hasher};
use std::sync::Arc;

use indexmap::IndexMap;

use super::answer::ObjectExt;
use super::ranking::SearchDocument;
use super::survey::ProbeSignature;
use crate::catalog::Tool;
use crate::gate::Assessment;
use crate::pipeline::{Pipeline, ToolList, ToolVerdict};
use crate::redact::Tally;
use crate::wire::{Json, Object, clip};

const SUMMARY_CHARS: usize = 200;

#[derive(Default)]
pub struct ToolSet {
    cards: IndexMap<String, ToolCard>,
    /// Equal for two sets with the same tools and verdicts.
    pub stamp: u64,
}

pub struct ToolCard {
    /// Redacted.
    pub tool: Tool,
    original: Arc<Tool>,
    verdict: ToolVerdict,
    pub signature: ProbeSignature,
    pub document: SearchDocument,
}

/// The first dot always ends the target's name, so no server can claim the id of another's tool.
pub fn tool_id(target: &str, tool: &str) -> String {
    format!("{}.{tool}", target.replace('%', "%25").replace('.', "%2E"))
}

impl ToolSet {
    pub fn new(tool_list: &ToolList, pipeline: &Pipeline) -> Self {
        let cards = judged(tool_list)
            .filter_map(|(assessment, verdict)| ToolCard::new(assessment, verdict, pipeline));
        let cards: IndexMap<_, _> = cards.map(|card| (card.name().to_owned(), card)).collect();
        let mut hasher = DefaultHasher::new();
        cards.values().for_each(|card| (card.tool.listed().as_str(), &card.verdict).hash(&mut hasher));
        Self { cards, stamp: hasher.finish() }
    }

    /// Whether a tool list that was fetched again has the same tools and verdicts.
    pub fn matches(&self, tool_list: &ToolList) -> bool {
        let listed: Vec<_> = judged(tool_list).collect();
        let shown = self.cards().map(|card| (Arc::as_ptr(&card.original), &card.verdict));
        shown.eq(listed.iter().map(|(it, verdict)| (Arc::as_ptr(it.tool()), verdict)))
    }

    pub fn card(&self, name: &str) -> Option<&ToolCard> {
        self.cards.get(name)
    }

    /// In the server's order.
    pub fn cards(&self) -> impl ExactSizeIterator<Item = &ToolCard> {
        self.cards.values()
    }

    /// The tools that some arguments could get through the gate.
    pub fn usable(&self) -> impl Iterator<Item = &ToolCard> {
        self.cards().filter(|card| card.is_usable())
    }
}

/// The tools that get a card. A refused one does too, unless it is the caller's role that denies it.
fn judged(tool_list: &ToolList) -> impl Iterator<Item = (&Assessment, ToolVerdict)> {
    let all = tool_list.assessments().zip(tool_list.verdicts());
    all.filter(|(assessment, _)| !tool_list.is_denied_by_role(assessment.tool().name()))
}

impl ToolCard {
    fn new(assessment: &Assessment, verdict: ToolVerdict, pipeline: &Pipeline) -> Option<Self> {
        let original = assessment.tool();
        let mut page = Object::default().with("tools", Json::array_of([original.listed()]));
        pipeline.redactor.body(&mut page, None, &mut Tally::default());
        let tool = Tool::parse(page.get("tools")?.array()?.first()?)?;
        Some(Self {
            verdict,
            signature: ProbeSignature::of(&tool, assessment.profile()),
            document: SearchDocument::of(&pipeline.target.name, &tool),
            tool,
            original: Arc::clone(original),
        })
    }

    pub fn name(&self) -> &str {
        self.tool.name()
    }

    /// `allowed`, `conditional` or `refused`.
    pub fn verdict(&self) -> &'static str {
        self.verdict.verdict
    }

    pub fn is_usable(&self) -> bool {
        self.verdict.code.is_none()
    }

    pub fn schema_digest(&self) -> &str {
        self.original.schema_digest()
    }

    /// The first sentence of the description.
    pub fn summary(&self) -> String {
        let paragraph = self.tool.description().trim().split("\n\n").next().unwrap_or_default();
        let line = clip(paragraph, SUMMARY_CHARS).split_whitespace().collect::<Vec<_>>().join(" ");
        let ends_sentence = |(at, _): &(usize, &str)| {
            line.get(at + 2..).is_some_and(|rest| rest.starts_with(char::is_uppercase))
        };
        let end = line.match_indices(". ").find(ends_sentence);
        end.and_then(|(at, _)| line.get(..=at)).unwrap_or(&line).to_owned()
    }

    /// The members that give the gate's verdict.
    pub fn verdict_members(&self) -> Object {
        Object::default()
            .and("verdict", self.verdict())
            .and("why", &self.verdict.reason)
            .and_some("refused_as", self.verdict.code)
            .and_some("remedy", self.verdict.remedy.as_ref())
    }
}
