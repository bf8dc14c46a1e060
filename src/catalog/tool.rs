//! One tool, as its server defines it.

use std::sync::OnceLock;

use serde_json::Value;

use super::mirrored::mirrored_params;
use super::schema::{Repaired, is_plain, repair};
use crate::wire::Json;
use crate::wire::mirror::MirroredParam;

#[derive(Debug)]
pub struct Tool {
    name: String,
    /// The server's original JSON, which the agent gets unchanged.
    listed: Json,
    definition: Value,
    repaired: OnceLock<Option<Repaired>>,
    mirrored: Result<Vec<MirroredParam>, &'static str>,
    has_plain_schema: bool,
    pub(super) schema_digest: OnceLock<String>,
}

impl Tool {
    /// `None` for an entry that has no name or cannot be read.
    pub fn parse(listed: &Json) -> Option<Self> {
        let definition: Value = listed.decode()?;
        let name = definition.get("name")?.as_str()?.to_owned();
        let mirrored = mirrored_params(definition.get("inputSchema").unwrap_or(&Value::Null));
        let has_plain_schema = definition.get("inputSchema").is_none_or(is_plain);
        Some(Self {
            name,
            listed: listed.detached(),
            definition,
            repaired: OnceLock::new(),
            mirrored,
            has_plain_schema,
            schema_digest: OnceLock::new(),
        })
    }

    pub fn name(&self) -> &str {
        &self.name
    }

    pub fn listed(&self) -> &Json {
        &self.listed
    }

    pub fn definition(&self) -> &Value {
        &self.definition
    }

    pub fn description(&self) -> &str {
        self.definition.get("description").and_then(Value::as_str).unwrap_or_default()
    }

    /// The input schema after repair. Validation and every inference read this one, so that they
    /// agree on what an argument can be.
    pub fn input_schema(&self) -> &Value {
        self.repaired().map_or_else(|| self.listed_input_schema(), |repaired| &repaired.schema)
    }

    /// The keywords of the input schema that are ignored, since they constrain nothing as written.
    pub fn skipped_keywords(&self) -> impl Iterator<Item = &str> {
        self.repaired().into_iter().flat_map(|repaired| &repaired.skipped).map(String::as_str)
    }

    fn repaired(&self) -> Option<&Repaired> {
        self.repaired.get_or_init(|| repair(self.listed_input_schema())).as_ref()
    }

    /// As the server wrote it, or `null` where it gave none.
    pub fn listed_input_schema(&self) -> &Value {
        self.definition.get("inputSchema").unwrap_or(&Value::Null)
    }

    /// Whether small arguments are sure to be validated quickly.
    pub fn has_plain_schema(&self) -> bool {
        self.has_plain_schema
    }

    pub fn output_schema(&self) -> Option<&Value> {
        self.definition.get("outputSchema")
    }

    /// The parameters that HTTP repeats in headers.
    pub fn mirrored_params(&self) -> &[MirroredParam] {
        self.mirrored.as_deref().unwrap_or_default()
    }

    /// Why the tool cannot be called over HTTP, if its `x-mcp-header` annotations are invalid.
    pub fn mirror_error(&self) -> Option<&'static str> {
        self.mirrored.as_ref().err().copied()
    }

    pub fn annotations(&self) -> Option<&Value> {
        self.definition.get("annotations")
    }
}
