//! What the operator tells the gate about one target.

use std::collections::BTreeMap;
use std::num::NonZeroUsize;
use std::str::FromStr;

use globset::{Glob, GlobMatcher};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::access::Access;

#[derive(Clone, Debug, Default)]
pub struct Policy {
    /// Every rule whose pattern matches a tool applies to it. `--allow` and `--deny` are rules too.
    pub rules: Vec<(Pattern, ToolRule)>,
    /// Opens the tools that are judged call by call.
    pub allow_proven: bool,
    /// Prefixes of command lines that the operator declares read-only.
    pub commands: Vec<String>,
    /// What may be read. A call must pass every one.
    pub access: Vec<Access>,
    /// What `~` means to the server, if that is known.
    pub home: Option<String>,
    pub sql_dialect: Option<SqlDialect>,
    /// Functions that the operator declares read-only, beside the built-ins.
    pub sql_functions: Vec<String>,
    pub provenance: ProvenanceMode,
    pub identifiers: Identifiers,
}

impl Policy {
    pub fn rules_for<'a>(&'a self, tool: &'a str) -> impl Iterator<Item = &'a (Pattern, ToolRule)> {
        self.rules.iter().filter(move |(pattern, _)| pattern.matches(tool))
    }

    pub fn price_of<'a>(&'a self, tool: &str) -> Option<&'a Price> {
        self.most_specific(tool, |rule| rule.price.as_ref())
    }

    /// A setting from the rule that names the tool exactly, else from the longest matching glob.
    pub fn most_specific<'a, T>(
        &'a self,
        tool: &str,
        setting: impl Fn(&'a ToolRule) -> Option<T>,
    ) -> Option<T> {
        let set = self.rules.iter().filter_map(|(pattern, rule)| Some((pattern, setting(rule)?)));
        set.filter(|(pattern, _)| pattern.matches(tool))
            .max_by_key(|(pattern, _)| (pattern.names(tool), pattern.as_str().len()))
            .map(|(_, setting)| setting)
    }
}

/// A tool's name, or a glob over names.
#[derive(Clone, Debug)]
pub struct Pattern(GlobMatcher);

impl Pattern {
    pub fn as_str(&self) -> &str {
        self.0.glob().glob()
    }

    pub fn matches(&self, tool: &str) -> bool {
        self.as_str() == tool || self.0.is_match(tool)
    }

    /// Whether this is the tool's exact name. A tool that is named like a glob does not count.
    pub fn names(&self, tool: &str) -> bool {
        self.as_str() == tool && !tool.contains(['*', '?', '[', '{'])
    }
}

impl FromStr for Pattern {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let glob =
            Glob::new(text).map_err(|error| format!("{text:?} is not a name or a glob: {}", error.kind()))?;
        Ok(Self(glob.compile_matcher()))
    }
}

/// A rule for the tools that its key, a name or a glob, matches.
#[derive(Clone, Debug, Default, Deserialize, Serialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct ToolRule {
    /// Supplies the proof. Under an exact name it also lifts the backstop and the write verb.
    pub allow: bool,
    /// Refuses the tool, whatever allows it.
    pub deny: bool,
    /// Arguments, by name or JSON pointer, and the only values that each may have. Each must be present.
    pub when: BTreeMap<String, Vec<Value>>,
    /// A JSON pointer to an argument that must be present and be a read-only statement.
    pub statement: Option<String>,
    /// The language of `statement`. With it, nothing is inferred about that argument.
    pub language: Option<LanguageName>,
    /// Says that the tool calls another one.
    pub dispatch: Option<Dispatch>,
    /// What a call costs, as probe mode reports it.
    #[serde(skip_serializing)]
    pub price: Option<Price>,
    /// The size past which the tool's result is cut, in place of the target's.
    #[serde(skip_serializing)]
    pub max_result_bytes: Option<NonZeroUsize>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, Serialize, JsonSchema, strum::IntoStaticStr)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
pub enum LanguageName {
    Sql,
    Graphql,
    Cypher,
    Shell,
    Redis,
    /// Any other query language. It is searched for words that write, and proves nothing.
    Other,
}

#[derive(Clone, Debug, Deserialize, Serialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Dispatch {
    /// A JSON pointer to the argument that names the inner tool.
    pub tool: String,
    /// A JSON pointer to the argument that holds the inner tool's arguments.
    pub arguments: Option<String>,
}

#[derive(Clone, Debug, PartialEq, Deserialize, Serialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Price {
    pub amount: f64,
    /// What the amount buys: `call`, or the name of the unit that `per` counts.
    pub unit: String,
    /// A JSON pointer to the argument that counts the units: a number, or an array's or a string's length.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub per: Option<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, Serialize, JsonSchema, clap::ValueEnum)]
#[serde(rename_all = "lowercase")]
pub enum SqlDialect {
    Postgres,
    Mysql,
    Sqlite,
    Duckdb,
    Mssql,
    Snowflake,
    Bigquery,
    Clickhouse,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize, Serialize, JsonSchema, clap::ValueEnum)]
#[serde(rename_all = "lowercase")]
pub enum ProvenanceMode {
    /// Citing is optional, and a false citation is refused.
    #[default]
    Declared,
    /// An identifier argument must have been observed, or come from the schema or the operator.
    Required,
}

/// Which arguments are identifiers, and which values need no origin.
#[derive(Clone, Debug, Default, Deserialize, Serialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Identifiers {
    /// More argument names that hold identifiers, such as `sku`.
    pub names: Vec<String>,
    /// Argument names that the agent may make up, such as `idempotency_id`.
    pub exempt: Vec<String>,
    /// Values that need not be observed first, such as the account's own id.
    pub known: Vec<Value>,
}

/// Something that a server may ask of the agent's client.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum ClientRequest {
    Roots,
    Elicitation,
    Sampling,
}
