//! What analysis finds out about one call.

use std::fmt;

use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::languages::{Missing, Resources};

#[derive(Clone, Debug, Default)]
pub struct Facts {
    /// The evidence that the call reads, which any objection beats.
    pub proof: Option<Proof>,
    /// Every objection, those to the tool first. There is at least one if there is no proof.
    pub objections: Vec<Objection>,
    pub resources: Resources,
    /// The calls that it makes in turn. Each needs an analysis of its own, and until then the effect is unknown.
    pub inner_calls: Vec<InnerCall>,
}

#[derive(Clone, Debug)]
pub struct InnerCall {
    /// A JSON pointer to the argument that names the tool.
    pub pointer: String,
    pub name: String,
    /// An object.
    pub arguments: Value,
    /// A JSON pointer to those arguments, where one holds them all.
    pub holder: Option<String>,
}

impl Facts {
    pub fn effect(&self) -> Effect {
        let is_proven = self.proof.is_some() && self.inner_calls.is_empty();
        let unopposed = if is_proven { Effect::Read } else { Effect::Unknown };
        self.objections.iter().map(|objection| objection.effect).fold(unopposed, Effect::max)
    }
}

/// What a call would do, in order of severity. The names are public.
#[derive(
    Clone,
    Copy,
    Debug,
    Default,
    PartialEq,
    Eq,
    PartialOrd,
    Ord,
    Hash,
    Deserialize,
    Serialize,
    clap::ValueEnum,
    strum::Display,
    strum::IntoStaticStr,
)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
pub enum Effect {
    /// It is proven to read.
    Read,
    /// readgate could not tell.
    #[default]
    Unknown,
    /// readgate saw a write.
    Write,
}

/// The names are the ids of rules in records.
#[derive(Clone, Debug, PartialEq, Eq, strum::IntoStaticStr)]
#[strum(serialize_all = "snake_case")]
pub enum Proof {
    ReadVerb(String),
    ReadOnlyHint,
    ReadOnlyStatement,
    ReadOnlyCommand,
    /// The tool only makes its inner calls.
    InnerCall,
    /// The key of a selector whose value asks for a read.
    ReadingSelector(String),
}

impl fmt::Display for Proof {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::ReadVerb(verb) => write!(f, "its name has the read verb `{verb}`"),
            Self::ReadOnlyHint => f.write_str("the server marks it read-only"),
            Self::ReadOnlyStatement => f.write_str("its statement is read-only"),
            Self::ReadOnlyCommand => f.write_str("its command line only reads"),
            Self::InnerCall => f.write_str("the tool that it calls may be called"),
            Self::ReadingSelector(key) => write!(f, "`{key}` asks for a read"),
        }
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Objection {
    pub kind: ObjectionKind,
    /// What it shows. That is `Read` where it is about the tool's other calls, and not this one.
    pub effect: Effect,
    /// A JSON pointer to the argument. It is empty in an objection to the tool.
    pub argument: String,
    /// A sentence without its full stop. It may quote the agent or the server.
    pub reason: String,
    /// What the agent can try instead, as whole sentences.
    pub next_step: String,
    /// What the operator could declare to answer it.
    pub missing: Option<Missing>,
}

/// The names are the ids of rules in records.
#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::IntoStaticStr)]
#[strum(serialize_all = "snake_case")]
pub enum ObjectionKind {
    DestructiveVerb,
    DestructiveHint,
    WriteVerb,
    /// An argument is too large or too intricate to be checked.
    Limit,
    /// A statement writes, or cannot be checked.
    Statement,
    /// A selector's value asks for a write.
    Selector,
    /// A tool that can write is given a selector's value that is not known to read.
    UnknownSelector,
    OutputPath,
    Switch,
    /// A command line writes.
    WritingCommand,
    /// A command line is not known to read.
    CommandLine,
    /// An inner call cannot be identified.
    InnerCall,
    /// An argument proves this call, on a tool whose other calls can write. That takes the operator's consent.
    CallByCall,
    /// An argument is code to run.
    Code,
    /// The argument by which the tool is judged is missing, or has something unchecked beside it.
    NoStatement,
    /// Nothing proves a read, and the call holds a statement in a language that cannot be proven.
    UnprovenStatement,
    NoProof,
}

pub const USE_ANOTHER_TOOL: &str = "Use a tool that only reads, or ask the user to make the change.";

impl Objection {
    pub fn new(
        kind: ObjectionKind,
        effect: Effect,
        reason: impl Into<String>,
        next_step: impl Into<String>,
    ) -> Self {
        Self {
            kind,
            effect,
            argument: String::new(),
            reason: reason.into(),
            next_step: next_step.into(),
            missing: None,
        }
    }

    pub fn at(self, argument: &str) -> Self {
        Self { argument: argument.to_owned(), ..self }
    }
}
