//! What a command's arguments turned out to be.

use super::kind::{ValueKind, ValueRole};
use super::program::Prints;
use super::word::Word;
use crate::effect::languages::error::StatementError;

pub type Read<T> = Result<T, StatementError>;

/// The parts of a command that are still to be judged or recorded.
#[derive(Clone, Default)]
pub struct Reading {
    pub values: Vec<(ValueRole, Word)>,
    /// The commands and statements that it runs.
    pub inner: Vec<(ValueRole, Vec<Word>)>,
    /// The language of the statements that it reads from its input.
    pub stdin: Option<ValueRole>,
    pub prints: Option<Prints>,
    pub has_unresolved_path: bool,
}

impl Reading {
    /// Adds a value, if it is within its kind's limits. `owner` is the command or the option that takes it.
    pub fn add(&mut self, owner: &str, kind: &ValueKind, word: Word) -> Read<()> {
        if kind.is_write(&word) {
            return Err(StatementError::writes(format!("`{owner}` writes when it is given {word}")));
        }
        if !kind.admits(&word) {
            return Err(StatementError::may_write(format!(
                "`{owner}` is not known to only read with {word}"
            )));
        }
        self.has_unresolved_path |= kind.may_read_files(&word);
        if !matches!(kind.role, ValueRole::Text | ValueRole::Output) {
            self.values.push((kind.role, word));
        }
        Ok(())
    }
}

pub fn hidden_option(command: &str, word: &Word) -> StatementError {
    StatementError::may_write(format!(
        "{word} could expand to an option or a further operand of `{command}`; write the value out, \
         or start a path with `./`"
    ))
}

pub fn unknown_option(command: &str, word: &Word) -> StatementError {
    StatementError::may_write(format!("{word} is not an option with which `{command}` is known to only read"))
}

pub fn writing_option(command: &str, word: &Word) -> StatementError {
    StatementError::writes(format!("`{command}` writes or runs a program with {word}"))
}
