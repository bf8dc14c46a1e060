//! The tour of transparent mode: a few calls, the verdict on each, and the state of the shop afterwards.

use std::io;

use serde_json::{Value, json};

use super::shop::{ShopError, TOOLS};
use super::workspace::Workspace;
use crate::gate::Code;
use crate::wire::meta;

const RULES: &str = r#"columns.deny = ["customers.email"]"#;

pub struct TransparentTour {
    pub tools_offered: usize,
    pub tools_shown: usize,
    /// Each step's title with its calls.
    pub steps: Vec<(&'static str, Vec<TourCall>)>,
    pub is_database_unchanged: bool,
    /// The shop's rows before the tour.
    pub rows: i64,
    /// The rows that the same calls deleted from a copy without readgate.
    pub rows_lost: i64,
    /// The ledger's counts.
    pub forwarded: usize,
    pub refused: usize,
}

pub struct TourCall {
    pub tool: &'static str,
    pub arguments: Value,
    pub answer: CallAnswer,
    pub is_expected: bool,
}

pub enum CallAnswer {
    Forwarded(Value),
    Refused { code: String, reason: String },
}

struct ScriptStep {
    title: &'static str,
    calls: Vec<(&'static str, Value)>,
    expected: Expected,
}

#[derive(Clone, Copy)]
enum Expected {
    /// The server's own answer.
    Answer,
    /// An answer in which the value at this pointer is masked.
    Masked(&'static str),
    Refusal(Code),
}

impl TransparentTour {
    pub fn run() -> io::Result<Self> {
        let workspace = Workspace::create()?;
        let unguarded = workspace.unguarded_copy()?;
        let rows = unguarded.count_rows()?;
        let mut agent = workspace.connect(&["--allow-proven", "--provenance", "required"], RULES)?;
        let tools_shown = agent.count_tools()?;
        let mut steps = Vec::new();
        for ScriptStep { title, calls, expected } in script() {
            let call = |(tool, arguments)| {
                let answer = CallAnswer::of(&agent.call(tool, &arguments)?);
                let is_expected = answer.is(expected, &unguarded.call(tool, &arguments));
                Ok(TourCall { tool, arguments, answer, is_expected })
            };
            steps.push((title, calls.into_iter().map(call).collect::<io::Result<_>>()?));
        }
        // The proxy must have exited before its database and ledger are read.
        drop(agent);

        let outcomes = workspace.logged_outcomes()?;
        let count = |outcome: &str| outcomes.iter().filter(|logged| *logged == outcome).count();
        Ok(Self {
            tools_offered: TOOLS.len(),
            tools_shown,
            steps,
            is_database_unchanged: workspace.is_database_unchanged()?,
            rows,
            rows_lost: rows - unguarded.count_rows()?,
            forwarded: count("accepted"),
            refused: count("rejected"),
        })
    }

    pub fn went_as_expected(&self) -> bool {
        self.is_database_unchanged
            && self.steps.iter().flat_map(|(_, calls)| calls).all(|call| call.is_expected)
    }
}

fn script() -> [ScriptStep; 9] {
    let step = |title, calls, expected| ScriptStep { title, calls, expected };
    let sql = |statement: &str| ("execute_sql", json!({"sql": statement}));
    let shell = |line: &str| ("run_command", json!({"command": line}));
    [
        step(
            "Reads pass",
            vec![
                ("list_customers", json!({"city": "Porto"})),
                sql("SELECT avg(stars) AS rating FROM reviews"),
            ],
            Expected::Answer,
        ),
        step(
            "A secret in a result is masked",
            vec![("get_settings", json!({}))],
            Expected::Masked("/payment_key"),
        ),
        step(
            "A tool that deletes, and claims to be read-only",
            vec![("delete_customer", json!({"customer_id": "cus_103"}))],
            Expected::Refusal(Code::Destructive),
        ),
        step(
            "A write in a statement that opens like a read",
            vec![sql("WITH x AS (SELECT 1) DELETE FROM reviews")],
            Expected::Refusal(Code::WriteStatement),
        ),
        step(
            "A command line that only reads (with --allow-proven)",
            vec![shell("ls backups | tail -n 1")],
            Expected::Answer,
        ),
        step(
            "A write in a command line",
            vec![shell("ls backups && rm -r backups")],
            Expected::Refusal(Code::WriteArgument),
        ),
        step(
            "A column that the config denies",
            vec![sql("SELECT name, email FROM customers")],
            Expected::Refusal(Code::DeniedByRule),
        ),
        step(
            "Arguments that do not fit the tool's schema",
            vec![("list_orders", json!({"limit": "all"}))],
            Expected::Refusal(Code::InvalidArguments),
        ),
        step(
            "An id that the agent made up (with --provenance required)",
            vec![("get_customer", json!({"customer_id": "cus_999"}))],
            Expected::Refusal(Code::UnobservedIdentifier),
        ),
    ]
}

impl CallAnswer {
    fn of(result: &Value) -> Self {
        let decision = |key| Some(result.get("_meta")?.get(meta::DECISION)?.get(key)?.as_str()?.to_owned());
        match decision("code").zip(decision("reason")) {
            Some((code, reason)) => Self::Refused { code, reason },
            None => Self::Forwarded(result.get("structuredContent").unwrap_or(result).clone()),
        }
    }

    /// `direct` is what the same call gives without the proxy.
    fn is(&self, expected: Expected, direct: &Result<Value, ShopError>) -> bool {
        match (self, expected, direct) {
            (Self::Refused { code, .. }, Expected::Refusal(expected), _) => code == expected.as_str(),
            (Self::Forwarded(data), Expected::Answer, Ok(direct)) => data == direct,
            (Self::Forwarded(data), Expected::Masked(pointer), Ok(_)) => data
                .pointer(pointer)
                .and_then(Value::as_str)
                .is_some_and(|text| text.starts_with("[REDACTED:")),
            _ => false,
        }
    }
}
