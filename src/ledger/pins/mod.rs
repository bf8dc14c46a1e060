//! The definitions that a target showed when it was first listed, or that a person has accepted since.

mod file;
mod table;

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use serde_json::Value;

pub use self::file::PinFile;
use crate::catalog::{Tool, fingerprint};
use crate::config::Target;
use crate::redact::{Redactor, Tally};
use crate::wire::{Json, Object, printable};

/// The subject of the pin of a server's instructions.
pub const INSTRUCTIONS: &str = "instructions";

/// By subject: `instructions`, or `tools/NAME`.
pub type Pins = BTreeMap<String, Pin>;

#[derive(Clone, Debug, Deserialize, Serialize)]
#[serde(deny_unknown_fields)]
pub struct Pin {
    /// Of the definition as it was before redaction.
    pub fingerprint: String,
    pub definition: Json,
    /// Whether the tool was missing from the first listing, and no person has accepted it yet.
    #[serde(skip)]
    pub is_new: bool,
    /// The latest changed definition that was warned of but not refused.
    #[serde(skip)]
    pub changed_to: Option<Json>,
}

impl Pin {
    /// The name that a target's pins are stored under.
    pub fn target_name(target: &Target, redactor: &Redactor) -> String {
        printable(&redactor.text(&target.identity)).into_owned()
    }

    pub fn subject(tool: &Tool, redactor: &Redactor) -> String {
        format!("tools/{}", printable(&redactor.text(tool.name())))
    }

    pub fn of_tool(tool: &Tool, redactor: &Redactor) -> Self {
        let part = tool.pinned_part();
        // Redacted as part of a tools/list result, where a schema's property named `password` is no secret.
        let mut listing = Object::default().with("tools", Json::of(&[&part]));
        redactor.body(&mut listing, None, &mut Tally::default());
        let definition = listing.get("tools").and_then(Json::array).and_then(|mut tools| tools.pop());
        Self::new(&part, definition.unwrap_or_else(|| Json::of(&())))
    }

    /// Takes the result of `initialize` or of `server/discover`.
    pub fn of_instructions(initialize_result: &Object, redactor: &Redactor) -> Self {
        let given = initialize_result
            .get(INSTRUCTIONS)
            .map_or_else(|| Json::of(&()), |given| redactor.json(given, &mut Tally::default()));
        Self::new(&given.decode().unwrap_or_else(|| Value::from(given.as_str())), given.detached())
    }

    fn new(fingerprinted: &Value, definition: Json) -> Self {
        Self { fingerprint: fingerprint(fingerprinted), definition, is_new: false, changed_to: None }
    }
}
