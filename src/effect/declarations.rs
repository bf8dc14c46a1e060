//! What the operator says that a tool's arguments are. A declaration takes the place of inference.

use std::sync::Arc;

use serde_json::Value;

use super::languages::Options;
use crate::config::LanguageName;
use crate::wire::{fold_case, pointer_key, pointer_step};

pub struct Declarations {
    /// The arguments that are statements, each with its language if that is declared too.
    pub statements: Vec<(ArgumentPath, Option<LanguageName>)>,
    /// The arguments that name another tool to call, each with the one that holds its arguments.
    pub inner_tools: Vec<(ArgumentPath, Option<ArgumentPath>)>,
    pub options: Arc<Options>,
}

impl Declarations {
    pub fn has_command_line(&self) -> bool {
        self.command_lines().next().is_some()
    }

    pub fn command_lines(&self) -> impl Iterator<Item = &(ArgumentPath, Option<LanguageName>)> {
        self.statements.iter().filter(|(_, language)| is_command_language(*language))
    }

    pub fn is_statement(&self, pointer: &str) -> bool {
        self.statements.iter().any(|(path, _)| path.pointer == pointer)
    }
}

pub fn is_command_language(language: Option<LanguageName>) -> bool {
    matches!(language, Some(LanguageName::Shell | LanguageName::Redis))
}

/// An argument's name, or a JSON pointer to it.
#[derive(Clone)]
pub struct ArgumentPath {
    pub written: String,
    pub pointer: String,
    steps: Vec<String>,
}

impl ArgumentPath {
    pub fn new(written: &str) -> Self {
        let steps: Vec<_> = match written.strip_prefix('/') {
            Some(pointer) => pointer.split('/').map(pointer_key).collect(),
            None => vec![written.to_owned()],
        };
        Self {
            written: written.to_owned(),
            pointer: steps.iter().map(|step| pointer_step(step)).collect(),
            steps,
        }
    }

    /// The key of the argument itself.
    pub fn key(&self) -> &str {
        self.steps.last().map_or("", String::as_str)
    }

    /// `None` also where a server could take another key for one on the path.
    pub fn find<'a>(&self, arguments: &'a Value) -> Option<&'a Value> {
        self.steps.iter().try_fold(arguments, |value, step| match value {
            Value::Object(members) => {
                let folded = fold_case(step);
                let has_case_variant = members.keys().any(|key| key != step && fold_case(key) == folded);
                members.get(step).filter(|_| !has_case_variant)
            }
            Value::Array(items) => items.get(step.parse::<usize>().ok()?),
            _ => None,
        })
    }
}
