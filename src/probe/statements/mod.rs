//! Statements as probes: what lies behind the tools that run SQL or GraphQL, and what to ask them next.

mod described;
mod dialect;
mod explorer;
mod graphql;
mod schema;
mod sql;
mod tables;

use indexmap::{IndexMap, IndexSet};
use serde_json::Value;

pub use self::described::described_by;
use self::described::described_table;
pub use self::dialect::Dialect;
pub use self::explorer::StatementPurpose;
use self::explorer::{Explorer, Statement};
use self::graphql::GraphApi;
use self::schema::MAX_ENTITIES;
use self::sql::Database;
pub use self::sql::retain_allowed;
use super::call::{ProbeCall, ProbeResult};
use super::model::{Basis, Entity, ForeignKey, StatementTool};
use super::preflight::replaced;
use super::survey::ProbeSignature;
use super::tool_set::{ToolCard, ToolSet};
use crate::config::LanguageName;
use crate::text::span::is_listed;

const MAX_SURVEYED: usize = 1000;
const MAX_SOURCES: usize = 16;
/// The words of a tool's name that do not say which data it reaches.
const NEUTRAL_WORDS: &str =
    "custom data database db exec execute gql graphql only raw readonly run select sql statement";
/// A tool whose name has one of these shows what a catalogue or a sample does.
const CATALOGUE_WORDS: &str =
    "column constraint foreign introspect introspection object relationship schema table";

/// The data sources of one server.
#[derive(Default)]
pub struct DataSources {
    configured: Dialect,
    /// By the words that tell their tools apart. `query` and `run_sql` reach one source, and `query_logs` another.
    all: IndexMap<String, DataSource>,
    /// The ids of the latest observations of a catalogue or a sample.
    surveyed: IndexSet<String>,
    /// By name, the tables that the server's other tools have described.
    described: IndexMap<String, Entity>,
}

pub struct DataSource {
    /// The one of its tools that is suggested.
    pub tool: String,
    pub explorer: Box<dyn Explorer>,
    /// How the tool was called, once that has worked.
    usage: Option<(String, Value)>,
}

impl DataSources {
    pub fn new(configured: Dialect) -> Self {
        Self { configured, ..Self::default() }
    }

    pub fn set_tools(&mut self, tools: &ToolSet) {
        let mut cards: Vec<_> = tools.usable().collect();
        cards.sort_by_key(|card| !card.signature.claims_to_read);
        let is_usable = |tool: &str| tools.card(tool).is_some_and(ToolCard::is_usable);
        for card in cards {
            let Some((_, language)) = card.signature.statement() else { continue };
            let (tool, key) = (card.name().to_owned(), source_key(&card.signature, language));
            if let Some(known) = self.all.get_mut(&key) {
                known.tool = if is_usable(&known.tool) { known.tool.clone() } else { tool };
            } else if self.all.len() < MAX_SOURCES {
                let mentioned = Dialect::mentioned_in(card.tool.listed().as_str());
                let explorer: Box<dyn Explorer> = match language {
                    LanguageName::Graphql => Box::<GraphApi>::default(),
                    _ => Box::new(Database::new(self.configured, mentioned)),
                };
                self.all.insert(key, DataSource { tool, explorer, usage: None });
            }
        }
    }

    /// `None` for a call that holds no statement.
    pub fn record(&mut self, call: &ProbeCall<'_>, signature: &ProbeSignature) -> Option<StatementPurpose> {
        let Some((parameter, language)) = signature.statement() else {
            self.record_description(call, signature);
            return None;
        };
        let text = call.arguments.pointer(&parameter.pointer)?.as_str()?;
        let source = self.all.get_mut(&source_key(signature, language))?;
        let with = |statement: &str| replaced(call.arguments, &parameter.pointer, statement);
        let result = call.result.map(|result| (result.id.as_str(), result.tree().unwrap_or_default()));
        if result.is_some() && (source.tool == call.tool || source.usage.is_none()) {
            (source.tool, source.usage) = (call.tool.to_owned(), Some((parameter.pointer.clone(), with(""))));
        }
        let purpose = source.explorer.record(&Statement {
            text: text.trim().trim_end_matches(';'),
            result,
            tables: call.preflight.tables(call.tool, call.arguments),
            is_denied: &|statement| call.preflight.denies(call.tool, &with(statement)),
        });
        self.surveyed
            .extend(call.result.filter(|_| purpose != StatementPurpose::Own).map(|result| result.id.clone()));
        self.surveyed.drain(..self.surveyed.len().saturating_sub(MAX_SURVEYED));
        Some(purpose)
    }

    fn record_description(&mut self, call: &ProbeCall<'_>, signature: &ProbeSignature) {
        let has_room = self.described.len() < MAX_ENTITIES;
        let data =
            call.result.filter(|_| has_room && is_catalogue_tool(signature)).and_then(ProbeResult::tree);
        let table = data.and_then(|data| described_table(call.tool, signature, call.arguments, &data));
        self.described.extend(table.map(|table| (table.name.clone(), table)));
    }

    pub fn entities(&self) -> impl Iterator<Item = Entity> {
        let described = (!self.have_catalogue()).then(|| self.described.values().cloned());
        self.iter().flat_map(DataSource::entities).chain(described.into_iter().flatten())
    }

    pub fn is_catalogue_or_sample(&self, observation: &str) -> bool {
        self.surveyed.contains(observation)
    }

    pub fn iter(&self) -> impl Iterator<Item = &DataSource> + Clone {
        self.all.values()
    }

    /// Whether some catalogue has been read.
    pub fn have_catalogue(&self) -> bool {
        self.iter().any(|source| source.explorer.schema().entities.values().any(|it| !it.fields.is_empty()))
    }
}

impl DataSource {
    fn entities(&self) -> impl Iterator<Item = Entity> {
        let entities = self.explorer.schema().entities.values();
        entities.map(|entity| Entity { tools: vec![self.tool.clone()], ..entity.clone() })
    }

    pub fn foreign_keys(&self) -> impl Iterator<Item = ForeignKey> {
        self.explorer.schema().foreign_keys().map(|key| ForeignKey { tool: self.tool.clone(), ..key })
    }

    pub fn statement_tool(&self) -> Option<StatementTool> {
        let ((argument, arguments), language) = (self.usage.clone()?, self.explorer.language());
        Some(StatementTool { basis: Basis::Observed, tool: self.tool.clone(), argument, language, arguments })
    }
}

/// Whether a tool lists or describes what a catalogue does.
pub fn is_catalogue_tool(signature: &ProbeSignature) -> bool {
    signature.nouns.iter().any(|noun| is_listed(noun, CATALOGUE_WORDS))
}

fn source_key(signature: &ProbeSignature, language: LanguageName) -> String {
    let own = signature.nouns.iter().map(String::as_str).filter(|noun| !is_listed(noun, NEUTRAL_WORDS));
    own.chain([language.into()]).collect::<Vec<_>>().join(" ")
}
