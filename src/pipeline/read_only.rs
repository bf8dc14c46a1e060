//! Holds calls back until the server's own SQL tool has shown that its database session is read-only.
//!
//! A server may ignore `PGOPTIONS`, and a pooler may drop it, without a word. Only the database can tell.

use std::sync::Arc;
use std::time::Instant;

use tokio::sync::Mutex;

use super::{POOLER_HINT, Pipeline, ToolList};
use crate::config::ReadOnlySession;
use crate::gate::{Assessment, Code, Refusal};
use crate::ledger::{CallDetail, CallEnding, CallEntry};
use crate::redact::Redacted;
use crate::upstream::Connection;
use crate::wire::{Era, Exchange, Json, Response, RpcError, ToolCall, clip};

/// Some servers echo the statement, so the answer's marker is put together by the database.
pub const STATEMENT: &str = "SELECT concat_ws('_', 'readgate', 'check', current_setting('default_transaction_read_only'), \
     current_setting('transaction_read_only'), current_setting('statement_timeout')) AS session";
const MARKER: &str = "readgate_check_";
const RULE: &str = "read_only_session";
/// What the record of the check says it was for.
pub const OBJECTIVE: &str = "readgate's own check of read_only_session";
const QUOTED_CHARS: usize = 300;

const SET_ON_THE_ROLE: &str = "`ALTER ROLE name SET default_transaction_read_only = on` and a `statement_timeout` \
     for the database role, which need no PGOPTIONS";

/// The latest check of one server process. A server that is started again gets a new one.
#[derive(Default)]
pub struct ReadOnlyCheck {
    /// Locked during a check, so that calls which arrive together share one.
    latest: Mutex<Option<CheckResult>>,
}

struct CheckResult {
    verdict: Result<(), Refusal>,
    tools_version: u64,
    at: Instant,
}

/// What a check needs of the session.
pub struct CheckContext<'a> {
    pub pipeline: &'a Pipeline,
    pub connection: &'a Connection,
    pub tools: &'a ToolList,
    pub era: &'a Era,
}

/// What one tool showed.
#[derive(Debug, PartialEq, Eq)]
enum SessionSettings {
    ReadOnly,
    Writable,
    NoTimeout,
    /// Holds what came back in place of the settings.
    NotShown(String),
}

impl ReadOnlyCheck {
    /// A failure is not remembered, since the database may only have been down.
    pub async fn confirm(&self, wanted: ReadOnlySession, context: CheckContext<'_>) -> Result<(), Refusal> {
        let arrived = Instant::now();
        let mut latest = self.latest.lock().await;
        // New tools may mean a new database.
        let tools_version = context.connection.tools_version();
        let is_current =
            |it: &&CheckResult| it.tools_version == tools_version && (it.verdict.is_ok() || it.at > arrived);
        if let Some(result) = latest.as_ref().filter(is_current) {
            return result.verdict.clone();
        }
        let verdict = context.check(wanted).await;
        latest.insert(CheckResult { verdict, tools_version, at: Instant::now() }).verdict.clone()
    }
}

impl CheckContext<'_> {
    /// Asks every SQL tool, since each may have a database of its own. One must show the settings, and none
    /// may show that they are missing.
    async fn check(&self, wanted: ReadOnlySession) -> Result<(), Refusal> {
        let mut verdict = Err(refusal(
            "the server has no SQL tool that the rules let through, so nothing can show that it took"
                .to_owned(),
            "--allow with the name of the server's SQL tool, or leaving read_only_session out",
        ));
        for (assessment, call) in self.sql_calls() {
            let tool = assessment.tool().name();
            let shown = self.ask(&assessment, call).await;
            let lacks = |what: &str| {
                let cause = "The server ignores PGOPTIONS, its connection string overrides it, or a container or \
                             a pooler does not pass it on";
                refusal(format!("`{tool}` shows that the database session {what}. {cause}"), SET_ON_THE_ROLE)
            };
            match shown.map_or_else(SessionSettings::NotShown, |reply| read_settings(&reply)) {
                SessionSettings::Writable => return Err(lacks("can write")),
                SessionSettings::NoTimeout if wanted.needs_timeout => {
                    return Err(lacks("has no statement_timeout"));
                }
                SessionSettings::ReadOnly | SessionSettings::NoTimeout => verdict = Ok(()),
                SessionSettings::NotShown(answer) => {
                    let reason = format!(
                        "`{tool}` did not show the session's settings: {}. Check that the database is PostgreSQL \
                         and can be reached. {POOLER_HINT}",
                        clip(&answer, QUOTED_CHARS).trim_end_matches(['.', '\n'])
                    );
                    verdict = verdict.map_err(|_| Refusal { remedy: None, ..refusal(reason, "") });
                }
            }
        }
        verdict
    }

    /// The statement as a call to each tool that runs one. A role's rules do not count: the call is readgate's.
    fn sql_calls(&self) -> Vec<(Assessment, ToolCall)> {
        let as_call = |assessment: &Assessment| {
            let (name, arguments) = (assessment.tool().name(), assessment.arguments_for(STATEMENT)?);
            let call = ToolCall::new(self.era, name, arguments.as_object()?.clone(), None);
            let assessment = self.tools.assess_without_role(name)?;
            (!assessment.is_refused()).then_some((assessment, call))
        };
        let (executors, others): (Vec<_>, Vec<_>) = self
            .tools
            .assessments()
            .filter_map(as_call)
            .partition(|(assessment, _)| assessment.is_executor());
        if executors.is_empty() { others } else { executors }
    }

    /// The call is judged and recorded like any other, but spends no budget, and its scope is this process's.
    async fn ask(&self, assessment: &Assessment, call: ToolCall) -> Result<Redacted<Response>, String> {
        let Pipeline { ledger, redactor, target, .. } = self.pipeline;
        let (gate, provenance) = (self.tools.policy.gate_without_role(), &self.tools.policy.provenance);
        let (call, scope) = (Arc::new(call), ledger.scope(&target.name, None));
        let decision = gate.judge(assessment, &call, |_| None);
        let refused =
            |refusal: Refusal| format!("readgate could not send its statement, because {}", refusal.reason);
        let permit = decision.verdict.and_then(|allowed| provenance.start_check(allowed)?.finish());
        let detail = CallDetail {
            arguments: Some(Json::of(call.arguments())),
            objective: Some(OBJECTIVE.to_owned()),
            effect: Some(decision.effect),
            policy: Some(gate.fingerprint().to_owned()),
            ..CallDetail::default()
        };
        let tool = redactor.text(call.name()).into_owned();
        let entry = CallEntry::new(scope, Arc::clone(&call), tool, detail);
        let admission = ledger.admit(permit.map_err(refused)?, entry, Vec::new()).await.map_err(refused)?;
        let (admitted, receipt) = admission.ok_or("readgate could not record its statement")?;
        let reply = self.connection.call(admitted, &Exchange::default()).await;
        let reply = reply.map(|reply| Redacted::new(redactor, reply));
        let ending = match &reply {
            Ok(reply) => {
                CallEnding::of_reply(reply, Default::default(), &call, &provenance.names, receipt.scope())
            }
            Err(error) => CallEnding::without_reply(error.code(), &error.to_string(), redactor),
        };
        ledger.record_outcome(receipt, ending).await;
        reply.map_err(|error| error.to_string())
    }
}

fn refusal(cause: String, remedy: &str) -> Refusal {
    let reason = format!("{RULE} is set, and {cause}");
    let refusal =
        Refusal::new(Code::NotProvablyReadOnly, reason, "Tell the user. No call passes until then.");
    Refusal { rule: RULE.to_owned(), ..refusal.with_remedy(remedy) }
}

fn read_settings(reply: &Response) -> SessionSettings {
    let result = match &reply.body {
        Ok(result) => Json::from(result.clone()),
        Err(error) => return SessionSettings::NotShown(RpcError::read(error).message),
    };
    // Markdown may escape the underscores.
    let text = result.as_str().replace('\\', "");
    let settings = text.split_once(MARKER).and_then(|(_, rest)| {
        rest.split(|character: char| character != '_' && !character.is_ascii_alphanumeric()).next()
    });
    match settings.unwrap_or_default().split('_').collect::<Vec<_>>().as_slice() {
        ["on", "on", "0"] => SessionSettings::NoTimeout,
        ["on", "on", _] => SessionSettings::ReadOnly,
        [_, _, _] => SessionSettings::Writable,
        _ => {
            let block = result.object().and_then(|it| it.get("content")?.array()?.first()?.object());
            SessionSettings::NotShown(
                block.and_then(|block| block.string("text")).unwrap_or_else(|| "it sent no text".into()),
            )
        }
    }
}
