//! The interface that every language implements.

use std::collections::HashSet;

use super::error::{CheckResult, StatementError};
use super::resources::Resources;
use crate::config::{Limits, Policy, SqlDialect};

/// What the operator has declared about a target's statements.
#[derive(Clone, Debug)]
pub struct Options {
    pub sql_dialect: Option<SqlDialect>,
    /// The functions that only read, beside the built-ins. In lower case, as `name` or `schema.name`.
    pub sql_functions: HashSet<String>,
    /// Prefixes of command lines that only read, or `*` for every unknown program.
    pub commands: Vec<String>,
    /// There are rules on paths or URLs, so every argument is searched for them.
    pub finds_locations: bool,
    /// There are rules on tables or columns, so a statement's names are resolved.
    pub finds_tables: bool,
    pub max_bytes: usize,
    pub max_depth: usize,
}

impl Options {
    pub fn new(policy: &Policy, limits: &Limits) -> Self {
        Self {
            sql_dialect: policy.sql_dialect,
            sql_functions: policy.sql_functions.iter().map(|name| name.to_ascii_lowercase()).collect(),
            commands: policy.commands.clone(),
            finds_locations: policy
                .access
                .iter()
                .any(|access| !access.paths.is_empty() || !access.urls.is_empty()),
            finds_tables: policy.access.iter().any(|access| access.limits_tables()),
            max_bytes: limits.statement_bytes,
            max_depth: limits.statement_depth,
        }
    }

    pub fn check_length(&self, text: &str) -> CheckResult {
        let max = self.max_bytes;
        if text.len() > max {
            let reason = format!("it is longer than {max} bytes, which is limits.statement_bytes");
            return Err(StatementError::too_large(reason));
        }
        Ok(())
    }
}

pub trait Language: Sync {
    /// Its name in a config file.
    fn id(&self) -> &'static str;

    /// Whether a tool's definition names the language by this lower-case word.
    fn is_named(&self, word: &str) -> bool;

    /// Whether text that passes [`Self::check`] is proven to read. Otherwise it merely shows no write.
    fn can_prove(&self) -> bool {
        false
    }

    /// Whether it is proven to read where a tool's name, or the operator, says that it is in this language.
    fn can_prove_if_named(&self) -> bool {
        false
    }

    /// Checks text that is in this language, and adds what it names.
    fn check(&self, text: &str, options: &Options, resources: &mut Resources) -> CheckResult;

    /// Whether a statement in an unspecified language has the shape of this one.
    fn recognizes(&self, text: &str) -> bool;

    /// Checks text that may be in this language, in another one, or a search phrase.
    fn screen(&self, text: &str, options: &Options, resources: &mut Resources) -> CheckResult {
        if self.recognizes(text) { self.check(text, options, resources) } else { Ok(()) }
    }
}
