//! The state of a walk over a line. `walk.rs` walks the shell's syntax, and `commands.rs` what each program is given.

use super::locations::Folders;
use super::reading::Read;
use super::word::Content;
use crate::effect::languages::error::{CheckResult, ErrorKind, StatementError};
use crate::effect::languages::interface::Options;
use crate::effect::languages::resources::Resources;

/// How deep lists, substitutions and wrappers may nest, unless `statement_depth` is lower.
const MAX_DEPTH: usize = 24;

/// What is known of the text that a command reads or prints.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub enum Stream<'a> {
    #[default]
    Unknown,
    /// Nothing but names, such as those of containers, none of which is an option.
    Names,
    Text(&'a str),
}

pub struct LineChecker<'a> {
    pub options: &'a Options,
    pub resources: &'a mut Resources,
    pub folders: Folders,
    /// The variables of the `for` loops that are open.
    pub variables: Vec<(String, Content)>,
    pub depth: usize,
    /// The first thing that is not known to read. The walk continues, since a write is a clearer reason.
    doubt: Option<StatementError>,
}

impl<'a> LineChecker<'a> {
    pub fn run<T>(
        options: &'a Options,
        resources: &'a mut Resources,
        walk: impl FnOnce(&mut Self) -> Read<T>,
    ) -> CheckResult {
        let mut judge = Self {
            options,
            resources,
            folders: Folders::start(),
            variables: Vec::new(),
            depth: 0,
            doubt: None,
        };
        walk(&mut judge)?;
        judge.doubt.map_or(Ok(()), Err)
    }

    /// Stops at a write or a limit, and keeps any other error for the end.
    pub fn note<T: Default>(&mut self, outcome: Read<T>) -> Read<T> {
        match outcome {
            Err(error) if matches!(error.kind, ErrorKind::MayWrite | ErrorKind::Unreadable) => {
                self.doubt.get_or_insert(error);
                Ok(T::default())
            }
            outcome => outcome,
        }
    }

    /// Walks what runs in another process, where a `cd` does not affect later commands.
    pub fn nested<T>(&mut self, walk: impl FnOnce(&mut Self) -> Read<T>) -> Read<T> {
        let max = self.max_depth();
        if self.depth >= max {
            return Err(StatementError::too_large(format!("it nests deeper than {max} levels")));
        }
        let folders = self.folders.clone();
        self.depth += 1;
        let outcome = walk(self);
        self.depth -= 1;
        self.folders = folders;
        outcome
    }

    pub fn max_depth(&self) -> usize {
        MAX_DEPTH.min(self.options.max_depth)
    }
}
