//! One target as a session sees it: its connection, its tools, and what the scope has learned of it.

use std::path::Path;
use std::sync::Arc;
use std::time::Duration;

use parking_lot::Mutex;
use tokio::sync::OnceCell;

use super::answer::{Answer, ObjectExt};
use super::call::{ProbeCall, ProbeResult, fingerprint, surveyed_outcome};
use super::files::{FileRole, FileTree};
use super::gaps_page::GapsPage;
use super::preflight::Preflight;
use super::reconnector::{Connected, Reconnector, Unavailable};
use super::statements::{DataSources, Dialect};
use super::survey::{GapsReport, Subject, Survey};
use super::tool_set::{ToolSet, tool_id};
use super::{login, page};
use crate::catalog::IdentifierNames;
use crate::config;
use crate::ledger::{LedgerError, Outcome, Scope};
use crate::pipeline::{Pipeline, ToolList};
use crate::quota::{Quota, offload_if, offload_if_large};
use crate::wire::{Json, Object};

/// How many of a persistent scope's earlier calls are read back from the ledger.
const MAX_RESUMED_CALLS: usize = 200;
/// An answer does not wait longer than this to say what is left of the budget.
const BUDGET_WAIT: Duration = Duration::from_secs(2);

/// What the sessions of one scope share.
pub struct ScopeState {
    pub scope: Arc<Scope>,
    /// Held during heavy work, so no thread may block on it.
    survey: tokio::sync::Mutex<Survey>,
    /// The survey's tools, which can be read meanwhile.
    tools: Mutex<Arc<ToolSet>>,
    resumed: OnceCell<()>,
}

pub struct ProbeTarget {
    pub pipeline: Arc<Pipeline>,
    pub state: Arc<ScopeState>,
    pub reconnector: Arc<Reconnector>,
    /// The tools as they were last listed, with the tool list that they came from.
    listed: Mutex<Option<(Arc<ToolList>, Arc<ToolSet>)>>,
}

/// A running server with its current tools.
pub struct ReadyTarget {
    pub open: Arc<Connected>,
    pub tool_list: Arc<ToolList>,
    pub tools: Arc<ToolSet>,
}

impl ScopeState {
    pub fn new(pipeline: &Pipeline, scope: Arc<Scope>) -> Arc<Self> {
        Arc::new(Self {
            scope,
            survey: new_survey(pipeline).into(),
            tools: Mutex::default(),
            resumed: OnceCell::new(),
        })
    }
}

fn new_survey(pipeline: &Pipeline) -> Survey {
    let (target, policy) = (&pipeline.target, &pipeline.policy().rules.policy);
    let arguments = if let config::Server::Local(server) = &target.server { &server.args[..] } else { &[] };
    let folders = arguments.iter().map(Path::new).filter(|path| path.is_absolute() && path.is_dir());
    let files = FileTree::new(folders.filter_map(Path::to_str).map(str::to_owned).collect());
    let sources = DataSources::new(Dialect(policy.sql_dialect));
    Survey::new(IdentifierNames::new(&policy.identifiers), sources, files)
}

impl ProbeTarget {
    pub fn new(pipeline: &Arc<Pipeline>, state: &Arc<ScopeState>) -> Arc<Self> {
        let reconnector = Reconnector::new(pipeline, &state.scope);
        Arc::new(Self {
            pipeline: Arc::clone(pipeline),
            state: Arc::clone(state),
            reconnector,
            listed: Mutex::default(),
        })
    }

    pub fn name(&self) -> &str {
        &self.pipeline.target.name
    }

    pub fn tool_id(&self, tool: &str) -> String {
        tool_id(self.name(), tool)
    }

    pub fn rules(&self) -> Arc<config::Rules> {
        Arc::clone(&self.pipeline.policy().rules)
    }

    /// Judges by the tools as this session last listed them.
    pub fn preflight(&self) -> Preflight {
        let tools = self.listed.lock().as_ref().map(|(tool_list, _)| Arc::clone(tool_list));
        Preflight { tools }
    }

    pub fn quota(&self) -> Quota {
        self.pipeline.quota(&self.state.scope)
    }

    /// Work on the survey grows with all that the scope has seen, so it leaves the I/O thread.
    pub async fn survey(&self) -> tokio::sync::MutexGuard<'_, Survey> {
        let survey = self.state.survey.lock().await;
        offload_if(true).await;
        survey
    }

    /// Starts the server if need be, and brings its tools up to date.
    pub async fn connect(&self) -> Result<ReadyTarget, Unavailable> {
        let open = self.reconnector.open().await?;
        let listed = open.session.tools(&open.handshake.era).await.map_err(login::recognize);
        self.reconnector.set_listing_error(listed.as_ref().err());
        let tool_list = listed.map_err(|cause| Unavailable { session: Arc::clone(&open.session), cause })?;
        offload_if_large(tool_list.bytes()).await;
        let tools = self.update_tools(&tool_list);
        if self.tools().stamp != tools.stamp {
            let mut survey = self.survey().await;
            survey.set_tools(&tools);
            *self.state.tools.lock() = Arc::clone(&tools);
        }
        self.state.resumed.get_or_init(|| self.resume()).await;
        Ok(ReadyTarget { open, tool_list, tools })
    }

    /// The tools as they were last listed, even if the server has died since.
    pub fn tools(&self) -> Arc<ToolSet> {
        Arc::clone(&self.state.tools.lock())
    }

    fn update_tools(&self, tool_list: &Arc<ToolList>) -> Arc<ToolSet> {
        let listed = self.listed.lock().clone();
        let tools = match listed {
            Some((known, tools)) if Arc::ptr_eq(&known, tool_list) || tools.matches(tool_list) => tools,
            _ => {
                tool_list.record_verdicts();
                Arc::new(ToolSet::new(tool_list, &self.pipeline))
            }
        };
        *self.listed.lock() = Some((Arc::clone(tool_list), Arc::clone(&tools)));
        tools
    }

    /// A persistent scope goes on from where earlier processes left off.
    async fn resume(&self) {
        if self.state.scope.is_persistent()
            && let Err(error) = self.rebuild_survey().await
        {
            tracing::warn!(target = self.name(), "the gaps leave out this scope's earlier calls: {error}");
        }
    }

    /// The survey is replaced in one step, since this future may be dropped halfway.
    async fn rebuild_survey(&self) -> Result<(), LedgerError> {
        let mut survey = new_survey(&self.pipeline);
        survey.set_tools(&self.tools());
        let (ledger, scope, preflight) = (&self.pipeline.ledger, &self.state.scope, self.preflight());
        for record in ledger.database().await.latest_calls(scope, MAX_RESUMED_CALLS).await? {
            let Some(outcome) = surveyed_outcome(record.outcome, record.code.as_deref()) else { continue };
            let stored = match record.observation_id.as_ref().filter(|_| record.outcome == Outcome::Accepted)
            {
                Some(id) => ledger.observation(scope, id).await?,
                None => None,
            };
            offload_if(true).await;
            let arguments = record.arguments.as_ref().and_then(Json::decode).unwrap_or_default();
            let result = stored.as_deref().map(ProbeResult::of);
            survey.record(&ProbeCall {
                tool: &record.tool,
                arguments: &arguments,
                fingerprint: fingerprint(&record.tool, &arguments),
                citations: &record.provenance.decode().unwrap_or_default(),
                classification: record.classification.as_deref(),
                objective: record.objective.as_deref(),
                outcome,
                result: result.as_ref().filter(|result| !result.reports_failure()),
                preflight: &preflight,
            });
        }
        *self.survey().await = survey;
        Ok(())
    }

    /// A page of a result. Its identifiers repeat its data, so where that is for reading they are left out.
    pub async fn page(&self, result: &ProbeResult, pointer: &str, cursor: Option<&str>) -> Answer {
        let (tools, names) = (self.tools(), IdentifierNames::new(&self.rules().policy.identifiers));
        let card = tools.card(&result.tool);
        let is_rows = card.is_some_and(|card| card.signature.statement().is_some());
        let is_file = card.and_then(FileRole::of) == Some(FileRole::Reader);
        let is_surveyed = self.survey().await.sources.is_catalogue_or_sample(&result.id);
        page::page(result, pointer, cursor, &|name| match () {
            () if is_file || is_surveyed => false,
            () if is_rows => names.is_identifier(name),
            () => {
                !result.was_wrapped || names.is_identifier(name) || Subject::new(name, "").id_kind.is_some()
            }
        })
    }

    pub async fn gaps(&self, page: GapsPage) -> (Object, Option<usize>) {
        let budget = self.rules().budget;
        let left = tokio::time::timeout(BUDGET_WAIT, self.budget_left()).await.ok().flatten();
        let preflight = self.preflight();
        let survey = self.survey().await;
        let report = GapsReport::new(&survey, &preflight);
        // With the budget spent, every call would be refused.
        let probes = if page.is_first() && left != Some(0) { report.suggested_probes() } else { Vec::new() };
        let depth = report
            .depth_signal()
            .and("probe_budget", budget.map(|budget| budget.calls))
            .and("probe_budget_window", budget.map(|budget| budget.window.name()))
            .and("probes_remaining", left);
        page.assemble(&probes, &report.lists(page), depth, survey.tools.usable().count())
    }

    /// From the ledger, since other processes may draw on the same budget and the operator may refill it.
    async fn budget_left(&self) -> Option<i64> {
        let mut left = Vec::new();
        for budget in self.rules().budgets() {
            left.push(
                self.pipeline.ledger.database().await.calls_left(&self.state.scope, budget).await.ok()?,
            );
        }
        left.into_iter().min()
    }
}
