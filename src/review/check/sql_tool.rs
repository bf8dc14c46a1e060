//! Asks the database a question through one of the server's tools, as a gated and recorded call.

use serde::de::DeserializeOwned;

use crate::gate::Assessment;
use crate::pipeline::{CallResult, Intent, TargetSession, ToolList};
use crate::wire::{Era, Exchange, Json, RpcError, ToolCall, clip};

/// Marks the records of these calls.
pub const OBJECTIVE: &str = "readgate check";
/// The database puts the two halves together, since some servers echo the statement.
const START: [&str; 2] = ["readgate", "answer"];
const END: &str = "stop";
const QUOTED_CHARS: usize = 200;

pub struct SqlTool<'a> {
    session: &'a TargetSession,
    era: &'a Era,
    pub assessment: &'a Assessment,
}

impl<'a> SqlTool<'a> {
    /// The tools that take SQL, hidden or not. Others, such as one that explains it, count where none runs it.
    pub fn all(session: &'a TargetSession, era: &'a Era, tools: &'a ToolList) -> Vec<Self> {
        let (executors, others): (Vec<_>, Vec<_>) =
            tools.assessments().filter(|it| it.takes_sql()).partition(|it| it.is_executor());
        let chosen = if executors.is_empty() { others } else { executors };
        chosen.into_iter().map(|assessment| Self { session, era, assessment }).collect()
    }

    pub fn name(&self) -> &str {
        self.assessment.tool().name()
    }

    /// `query` gives one JSON value. An error is the end of a sentence.
    pub async fn ask<T: DeserializeOwned>(&self, query: &str) -> Result<T, String> {
        let arguments = self.assessment.arguments_for(&statement(query));
        let arguments = arguments.and_then(|it| it.as_object().cloned()).unwrap_or_default();
        let call = ToolCall::new(self.era, self.name(), arguments, None);
        // The agent did not cause a refusal here, so it is not recorded.
        if let Ok((Err(refusal), _)) = self.session.dry_run(call.clone()).await {
            return Err(format!("the gate refuses the question: {}", refusal.reason));
        }
        let intent = Intent { objective: Some(OBJECTIVE.to_owned()), classification: None };
        let (reply, stored) = match self.session.call(call, intent, &Exchange::default()).await {
            CallResult::Answered(reply, stored) => (reply.into_inner(), stored),
            CallResult::Refused(refusal, _) => return Err(refusal.reason),
            CallResult::Failed(error, _) => return Err(error.to_string()),
            CallResult::Task { call, .. } => {
                call.record_abandoned().await;
                return Err("the server made the call a task".to_owned());
            }
        };
        let said = |text: &str| {
            let line = text.split_whitespace().collect::<Vec<_>>().join(" ");
            format!("the server said: {}", clip(line.trim_end_matches('.'), QUOTED_CHARS))
        };
        let result = Json::from(reply.body.map_err(|error| said(&RpcError::read(&error).message))?);
        decode(result.as_str()).unwrap_or_else(|| {
            let data = stored.as_ref().map_or(&result, |stored| stored.observation.data());
            Err(said(&data.string().unwrap_or_else(|| data.as_str().to_owned())))
        })
    }
}

/// Servers print rows as JSON, as Python, as CSV or as Markdown. One cell of letters and digits reads alike in all.
pub fn statement(query: &str) -> String {
    let [first, second] = START;
    let hex = format!("encode(convert_to(CAST(({}) AS text), 'UTF8'), 'hex')", query.trim());
    format!("SELECT concat('{first}', '{second}', {hex}, '{END}') AS answer")
}

/// `None` if the text holds no answer at all.
fn decode<T: DeserializeOwned>(text: &str) -> Option<Result<T, String>> {
    let (_, rest) = text.split_once(&START.concat())?;
    let digits = rest.split_once(END).and_then(|(digits, _)| hex::decode(digits).ok());
    let answer = digits.and_then(|json| serde_json::from_slice(&json).ok());
    Some(answer.ok_or_else(|| "the server cut or changed the answer".to_owned()))
}
