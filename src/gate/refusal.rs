//! Why a call is not forwarded.

use std::fmt;

use serde::{Serialize, Serializer};

/// The public name of a refusal, in the order of the gate's steps.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Code {
    LimitExceeded,
    UnknownTool,
    DeniedByRule,
    Destructive,
    WriteVerb,
    DefinitionChanged,
    InvalidArguments,
    UnusableSchema,
    WriteStatement,
    WriteArgument,
    NotProvablyReadOnly,
    FabricatedProvenance,
    UnobservedIdentifier,
    BudgetExhausted,
    LedgerUnavailable,
    RequiresConnection,
}

impl Code {
    pub fn as_str(self) -> &'static str {
        match self {
            Self::LimitExceeded => "limit_exceeded",
            Self::UnknownTool => "unknown_tool",
            Self::DeniedByRule => "denied_by_rule",
            Self::Destructive => "destructive",
            Self::WriteVerb => "write_verb",
            Self::DefinitionChanged => "definition_changed",
            Self::InvalidArguments => "invalid_arguments",
            Self::UnusableSchema => "unusable_schema",
            Self::WriteStatement => "write_statement",
            Self::WriteArgument => "write_argument",
            Self::NotProvablyReadOnly => "not_provably_read_only",
            Self::FabricatedProvenance => "fabricated_provenance",
            Self::UnobservedIdentifier => "unobserved_identifier",
            Self::BudgetExhausted => "budget_exhausted",
            Self::LedgerUnavailable => "ledger_unavailable",
            Self::RequiresConnection => "requires_connection",
        }
    }
}

impl fmt::Display for Code {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.as_str())
    }
}

impl Serialize for Code {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(self.as_str())
    }
}

/// Its texts may quote the agent or the server, so they are redacted and escaped where they are shown.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Refusal {
    pub code: Code,
    /// What is wrong, as a sentence without its full stop.
    pub reason: String,
    /// What the agent can try instead, as whole sentences.
    pub next_step: String,
    /// The flag or config line with which the operator could let this through, if there is one.
    pub remedy: Option<String>,
}

impl Refusal {
    pub fn new(code: Code, reason: impl Into<String>, next_step: impl Into<String>) -> Self {
        Self { code, reason: reason.into(), next_step: next_step.into(), remedy: None }
    }

    pub fn with_remedy(self, remedy: impl Into<String>) -> Self {
        Self { remedy: Some(remedy.into()), ..self }
    }
}
