//! What one scope's probes have shown of one target. Pure, bounded, and updated incrementally, so that a probe
//! costs the same however many came before it.

mod arguments;
mod field;
mod fill;
mod gaps;
mod index;
mod results;
mod signature;
mod subject;
mod suggest;

use std::sync::Arc;

use self::arguments::ArgumentScan;
pub use self::field::{CATEGORIES, FieldKey, FieldStats};
pub use self::gaps::GapsReport;
use self::index::ResultIndex;
use self::results::{ResultKind, ResultScan, ResultSource};
pub use self::signature::{ProbeSignature, ToolParameter};
pub use self::subject::{Subject, nouns};
use super::call::ProbeCall;
use super::files::{FileRole, FileTree};
use super::model::Basis;
use super::statements::{DataSources, StatementPurpose};
use super::tool_set::ToolSet;
use super::usage::Usage;
use crate::catalog::IdentifierNames;
use crate::ledger::Outcome;

/// An id keeps the arguments of the call that showed it, if they are no larger than this.
const MAX_KEPT_ARGUMENT_BYTES: usize = 1024;

#[derive(Default)]
pub struct Survey {
    pub tools: Arc<ToolSet>,
    pub usage: Usage,
    pub index: ResultIndex,
    pub sources: DataSources,
    pub files: FileTree,
}

impl Survey {
    pub fn new(names: IdentifierNames, sources: DataSources, files: FileTree) -> Self {
        Self { index: ResultIndex { names, ..ResultIndex::default() }, sources, files, ..Self::default() }
    }

    /// Updates the survey to the server's current tools.
    pub fn set_tools(&mut self, tools: &Arc<ToolSet>) {
        if self.tools.stamp != tools.stamp {
            self.tools = Arc::clone(tools);
            self.usage.tools.retain(|tool, _| tools.card(tool).is_some());
            self.index
                .fields
                .iter_mut()
                .for_each(|(field_key, field)| field.find_consumers(field_key, tools));
            self.sources.set_tools(tools);
        }
    }

    pub fn record(&mut self, call: &ProbeCall<'_>) {
        let Self { tools, usage, index, sources, files } = self;
        usage.calls.forwarded += u64::from(call.outcome != Outcome::Rejected);
        usage.calls.accepted += u64::from(call.outcome == Outcome::Accepted);
        let Some(card) = tools.card(call.tool) else { return };
        let had_data = usage.has_returned_data(call.tool);
        usage.record(call);
        if matches!(call.outcome, Outcome::Rejected | Outcome::Unknown) {
            return;
        }
        let chain = ArgumentScan { index, call }.run(&card.signature);
        let purpose = sources.record(call, &card.signature);
        let kind = match (purpose, FileRole::of(card)) {
            (Some(StatementPurpose::Catalogue), _) => return,
            (Some(_), _) => ResultKind::Rows,
            (None, Some(role)) => ResultKind::Listing(files.record(call, card, role)),
            _ if card.signature.returns_content() => ResultKind::Document,
            _ => ResultKind::Data,
        };
        let Some(result) = call.result else { return };
        let is_small = call.arguments.to_string().len() <= MAX_KEPT_ARGUMENT_BYTES;
        let source = ResultSource {
            tool: call.tool,
            tools,
            kind,
            observation: result.id.as_str().into(),
            arguments: Arc::new(if is_small { call.arguments.clone() } else { serde_json::Value::Null }),
            chain: usage.extend_chain(chain, call.tool),
            position: usage.calls.forwarded,
        };
        let is_empty = !ResultScan::run(index, &source, &result.observation)
            && result.observation.data().as_str().contains("[]");
        usage.tools.entry(call.tool.to_owned()).or_default().empty += u64::from(is_empty);
        match purpose {
            Some(StatementPurpose::Own) => usage.keep(call, Basis::Agent),
            None if !had_data && !is_empty => usage.keep(call, Basis::Observed),
            _ => {}
        }
        index.forget_excess();
    }
}
