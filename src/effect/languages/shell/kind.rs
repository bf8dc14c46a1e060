//! What an operand or an option's value can be. The files in `programs/` name these in capitals.

use std::sync::Arc;

use regex::Regex;
use serde::{Deserialize, Deserializer, de};

use super::word::{Shape, Word};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize, strum::EnumString)]
#[serde(rename_all = "SCREAMING_SNAKE_CASE")]
#[strum(serialize_all = "SCREAMING_SNAKE_CASE")]
pub enum ValueRole {
    #[default]
    Text,
    /// A file or folder that is read.
    Path,
    /// A path, a pattern of paths or a revision, in git.
    Pathspec,
    /// A file that names other files to read.
    List,
    /// The folder in which the program works.
    Folder,
    /// An HTTP address that is fetched.
    Url,
    /// Another host than the URL names, to which the request goes.
    Route,
    /// A URL or a path.
    Source,
    /// A file that is written, unless it is `-` or `/dev/null`.
    Output,
    /// Any value here is a change.
    Write,
    Sed,
    Awk,
    Postgres,
    Mysql,
    Sqlite,
    Duckdb,
    Clickhouse,
    /// `name=value`, where the value of `query` is a GraphQL document.
    GraphqlField,
    /// A command line.
    Line,
    /// The name of a shell variable that is set.
    Variable,
    /// The text in a command that is replaced with input.
    Placeholder,
    // Each role from here on takes all the words that are left.
    Command,
    /// A command that may follow `NAME=value` words.
    EnvCommand,
    /// A command to which words from the input are added.
    InputCommand,
    /// A command that must follow `--`.
    DashedCommand,
    /// Words that are joined with spaces and given to a shell.
    JoinedLine,
    Redis,
}

impl ValueRole {
    pub fn takes_rest(self) -> bool {
        use ValueRole::*;
        matches!(self, Command | EnvCommand | InputCommand | DashedCommand | JoinedLine | Redis)
    }
}

/// A role, and limits on the value.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct ValueKind {
    #[serde(rename = "is")]
    pub role: ValueRole,
    #[serde(skip)]
    pub choices: Vec<String>,
    /// The whole value must match.
    #[serde(deserialize_with = "whole")]
    matches: Option<Arc<Regex>>,
    /// No part of the value may match.
    #[serde(deserialize_with = "part")]
    except: Option<Arc<Regex>>,
    /// A value that matches as a whole is known to write.
    #[serde(deserialize_with = "whole")]
    writes: Option<Arc<Regex>>,
    /// A value in which this is found reads files that cannot be named.
    #[serde(deserialize_with = "part")]
    reads_files: Option<Arc<Regex>>,
    /// The value may hold the operator's settings, such as `$API_TOKEN`. They are matched as they are written.
    allows_environment: bool,
}

impl ValueKind {
    pub fn of(role: ValueRole) -> Self {
        Self { role, ..Self::default() }
    }

    pub fn one_of(choices: &str) -> Self {
        Self { choices: choices.split('|').map(str::to_owned).collect(), ..Self::default() }
    }

    /// Whether no value at all could make the program write.
    pub fn is_harmless(&self) -> bool {
        use ValueRole::*;
        matches!(self.role, Text | Path | Pathspec | List | Folder) && !self.is_limited()
    }

    fn is_limited(&self) -> bool {
        !self.choices.is_empty() || self.matches.is_some() || self.except.is_some()
    }

    pub fn admits(&self, word: &Word) -> bool {
        let is_known = match word.shape() {
            Shape::Literal => true,
            Shape::Home => self.role == ValueRole::Path,
            Shape::Environment => self.allows_environment,
            _ => false,
        };
        let text = word.text();
        !self.is_limited()
            || (is_known
                && (self.choices.is_empty() || self.choices.iter().any(|choice| choice == text))
                && self.matches.as_ref().is_none_or(|pattern| pattern.is_match(text))
                && self.except.as_ref().is_none_or(|pattern| !pattern.is_match(text)))
    }

    pub fn is_write(&self, word: &Word) -> bool {
        match self.role {
            ValueRole::Write => true,
            ValueRole::Output => !word.is("-") && !word.is("/dev/null"),
            _ => self.writes.as_ref().is_some_and(|pattern| pattern.is_match(word.text())),
        }
    }

    pub fn may_read_files(&self, word: &Word) -> bool {
        self.reads_files
            .as_ref()
            .is_some_and(|pattern| word.literal().is_none_or(|text| pattern.is_match(text)))
    }
}

fn part<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Option<Arc<Regex>>, D::Error> {
    compile(&String::deserialize(deserializer)?)
}

fn whole<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Option<Arc<Regex>>, D::Error> {
    compile(&format!("^(?:{})$", String::deserialize(deserializer)?))
}

fn compile<E: de::Error>(pattern: &str) -> Result<Option<Arc<Regex>>, E> {
    Regex::new(pattern).map(|regex| Some(Arc::new(regex))).map_err(E::custom)
}
