//! The tour of probe mode: an agent that knows nothing of the shop follows the gaps until none are left.

use std::{fs, io};

use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::{Map, Value, json};

use super::client::DemoAgent;
use super::workspace::Workspace;
use crate::wire::clip;

const MAX_PROBES: usize = 40;
const RELATIONS_HEADING: &str = "## Which result feeds";

pub struct ProbeTour {
    pub probes: Vec<TourProbe>,
    pub coverage: Coverage,
    /// The lines of the saved SKILL.md that say which result feeds which argument.
    pub relations: Vec<String>,
    pub is_database_unchanged: bool,
}

pub struct TourProbe {
    pub tool: String,
    pub arguments: Value,
    /// The data, or the code of the refusal or failure.
    pub result: Result<Value, String>,
}

/// The parts of a probe tool's answer that the explorer reads.
#[derive(Deserialize)]
struct ToolAnswer {
    code: Option<String>,
    observation: Option<ObservedData>,
    gaps: Gaps,
}

#[derive(Deserialize)]
struct ObservedData {
    data: Value,
}

#[derive(Deserialize)]
struct Gaps {
    suggested_probes: Vec<SuggestedProbe>,
    depth_signal: Coverage,
}

#[derive(Deserialize)]
struct SuggestedProbe {
    tool: String,
    arguments: Map<String, Value>,
    provenance: Option<Value>,
}

#[derive(Deserialize)]
pub struct Coverage {
    pub tools_total: usize,
    pub tools_executed: usize,
    pub probes_executed: usize,
}

#[derive(Deserialize)]
struct SavedProfile {
    skill_path: String,
}

impl ProbeTour {
    pub fn run() -> io::Result<Self> {
        let workspace = Workspace::create()?;
        let mut agent = workspace.connect(&["--mode", "probe", "--provenance", "required"], "")?;
        let (probes, coverage) = explore(&mut agent)?;
        let saved: SavedProfile = call_tool(&mut agent, "finalize_profile", &json!({"target": "shop"}))?;
        // The proxy must have exited before its database is read.
        drop(agent);

        let skill = fs::read_to_string(saved.skill_path)?;
        let section = skill.lines().skip_while(|line| !line.starts_with(RELATIONS_HEADING)).skip(2);
        let relations = section.take_while(|line| !line.is_empty()).map(str::to_owned).collect();
        Ok(Self { probes, coverage, relations, is_database_unchanged: workspace.is_database_unchanged()? })
    }

    pub fn went_as_expected(&self) -> bool {
        self.is_database_unchanged && self.coverage.tools_executed == self.coverage.tools_total
    }
}

fn explore(agent: &mut DemoAgent) -> io::Result<(Vec<TourProbe>, Coverage)> {
    let mut answer: ToolAnswer = call_tool(agent, "session_status", &json!({"target": "shop"}))?;
    let mut probes = Vec::new();
    for _ in 0..MAX_PROBES {
        let Some(suggestion) = answer.gaps.suggested_probes.drain(..).next() else { break };
        let SuggestedProbe { tool, arguments, provenance } = suggestion;
        let input = json!({
            "target": "shop", "tool": tool, "arguments": arguments, "provenance": provenance, "classification": "safe_read",
        });
        answer = call_tool(agent, "execute_probe", &input)?;
        let result = match (answer.code.take(), answer.observation.take()) {
            (None, Some(observation)) => Ok(observation.data),
            (code, _) => Err(code.unwrap_or_default()),
        };
        probes.push(TourProbe { tool, arguments: arguments.into(), result });
    }
    Ok((probes, answer.gaps.depth_signal))
}

fn call_tool<T: DeserializeOwned>(agent: &mut DemoAgent, tool: &str, input: &Value) -> io::Result<T> {
    let result = agent.call(tool, input)?;
    let answer = result.get("structuredContent").unwrap_or(&result);
    T::deserialize(answer)
        .map_err(|_| io::Error::other(format!("{tool} failed: {}", clip(&answer.to_string(), 300))))
}
