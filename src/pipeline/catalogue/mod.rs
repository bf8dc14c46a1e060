//! A server's current tools, each with the gate's assessment of it.

mod fetch;

use std::sync::{Arc, OnceLock};

use indexmap::IndexMap;

pub(super) use self::fetch::CatalogueCache;
use super::Pipeline;
use crate::catalog::Tool;
use crate::config::{Server, nearest};
use crate::gate::{Assessment, Code, Refusal, Verdict};
use crate::wire::{Era, Json, clip};

pub struct Catalogue {
    pipeline: Arc<Pipeline>,
    entries: IndexMap<String, Arc<Entry>>,
}

struct Entry {
    tool: Arc<Tool>,
    /// Why the definition cannot be relied on, whatever it says.
    objection: Option<Refusal>,
    /// Made on first use, so that a call costs the same however many tools there are.
    assessment: OnceLock<Assessment>,
}

impl Catalogue {
    /// Keeps what `previous` has worked out about each tool that is unchanged.
    fn new(pipeline: &Arc<Pipeline>, listed: &[Json], era: &Era, previous: Option<&Self>) -> Self {
        let sends_headers = era.is_modern() && matches!(pipeline.target.server, Server::Remote(_));
        let mut entries: IndexMap<String, Arc<Entry>> = IndexMap::new();
        for tool in listed.iter().filter_map(Tool::parse) {
            let fault = match entries.get(tool.name()) {
                Some(twin) if twin.tool.definition() == tool.definition() => continue,
                Some(_) => Some("the server lists two different tools of this name"),
                None => tool.mirror_fault().filter(|_| sends_headers),
            };
            let objection = fault.map(|fault| Refusal::new(Code::UnusableSchema, fault, "Use another tool."));
            let earlier = previous.and_then(|previous| previous.entries.get(tool.name()));
            let unchanged = earlier
                .filter(|earlier| earlier.tool.listed() == tool.listed() && earlier.objection == objection);
            let entry = unchanged.cloned().unwrap_or_else(|| {
                Arc::new(Entry { tool: Arc::new(tool), objection, assessment: OnceLock::new() })
            });
            entries.insert(entry.tool.name().to_owned(), entry);
        }
        Self { pipeline: Arc::clone(pipeline), entries }
    }

    pub fn tool(&self, name: &str) -> Option<&Arc<Tool>> {
        self.entries.get(name).map(|entry| &entry.tool)
    }

    pub fn assessment(&self, name: &str) -> Option<&Assessment> {
        self.entries.get(name).map(|entry| self.assess(entry))
    }

    /// In the server's order.
    pub fn assessments(&self) -> impl Iterator<Item = &Assessment> {
        self.entries.values().map(|entry| self.assess(entry))
    }

    /// Whether some arguments could get the tool through the gate.
    pub fn is_usable(&self, name: &str) -> bool {
        self.assessment(name).is_some_and(|assessment| !matches!(assessment.verdict(), Verdict::Refused(_)))
    }

    pub(super) fn assessment_or_refusal(&self, name: &str) -> Result<&Assessment, Refusal> {
        self.assessment(name).ok_or_else(|| {
            let name = clip(name, 100);
            let likeliest =
                nearest(&name, self.entries.keys().map(String::as_str).filter(|known| known.len() < 256));
            let next_step = match likeliest.filter(|likeliest| self.is_usable(likeliest)) {
                Some(likeliest) => {
                    format!("List the tools and use one of their names. The nearest is {likeliest:?}.")
                }
                None => "List the tools and use one of their names.".to_owned(),
            };
            Refusal::new(Code::UnknownTool, format!("the server has no tool named {name:?}"), next_step)
        })
    }

    fn assess<'a>(&self, entry: &'a Entry) -> &'a Assessment {
        entry
            .assessment
            .get_or_init(|| self.pipeline.gate.assess(Arc::clone(&entry.tool), entry.objection.clone()))
    }
}
