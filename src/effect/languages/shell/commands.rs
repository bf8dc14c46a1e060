//! Judges one command: its program's form, then the paths, statements and further commands that it is given.

use super::checker::{LineChecker, Stream};
use super::kind::ValueRole;
use super::known::{is_harmless_variable, is_loop_variable};
use super::locations::{record_unknown_url, record_url};
use super::program::Prints;
use super::reading::{Read, Reading};
use super::syntax::split_assignment;
use super::word::{Content, Shape, Word};
use super::{awk, clients, lookup, sed};
use crate::effect::languages::error::{CheckResult, StatementError, excerpt};
use crate::effect::languages::redis;

impl LineChecker<'_> {
    /// Judges a program and its arguments, and returns what it prints.
    pub fn argv(&mut self, words: &[Word], input: Stream<'_>) -> Read<Stream<'static>> {
        let outcome = lookup::read(words, &self.options.commands).and_then(|reading| {
            let prints_names = match reading.prints {
                Some(Prints::Names) => true,
                Some(Prints::Input) => input == Stream::Names,
                None => false,
            };
            self.nested(|judge| judge.reading(reading, input))?;
            Ok(if prints_names { Stream::Names } else { Stream::Unknown })
        });
        self.note(outcome)
    }

    fn reading(&mut self, reading: Reading, input: Stream<'_>) -> CheckResult {
        let Reading { mut values, inner, stdin, has_unresolved_path, .. } = reading;
        self.resources.has_unresolved_path |= has_unresolved_path;
        // A program enters its folder before it opens any path.
        values.sort_by_key(|(role, _)| *role != ValueRole::Folder);
        values.iter().try_for_each(|(role, word)| self.value(*role, word))?;
        let with_role = |wanted: ValueRole| values.iter().filter(move |(role, _)| *role == wanted);
        // mysql joins them, so a comment at the end of one could hide the quote that opens the next.
        if with_role(ValueRole::Mysql).count() > 1 {
            return Err(StatementError::may_write("`mysql` is only known with one `-e`"));
        }
        if let Some(role) = stdin {
            let Stream::Text(text) = input else {
                let reason =
                    "it runs statements from its input; give them as an argument, or in a here-document";
                return Err(StatementError::may_write(reason));
            };
            clients::check_sql_input(role, text, self.options, self.resources)?;
        }
        let placeholder = with_role(ValueRole::Placeholder).next_back().map(|(_, word)| word.text());
        let gets_names = input == Stream::Names && with_role(ValueRole::List).count() == 0;
        for (role, mut words) in inner {
            add_input(&mut words, role, placeholder, gets_names);
            self.inner(role, &words)?;
        }
        Ok(())
    }

    fn value(&mut self, role: ValueRole, word: &Word) -> CheckResult {
        match role {
            ValueRole::Url => return record_url(word, self.resources),
            ValueRole::Source if word.text().contains("://") => return record_url(word, self.resources),
            ValueRole::Source if word.literal().is_none() && !word.prefix().starts_with(['.', '/', '~']) => {
                self.resources.has_unresolved_path = true;
                record_unknown_url(word, self.resources);
            }
            ValueRole::Route => record_unknown_url(word, self.resources),
            ValueRole::Path | ValueRole::Source => self.folders.record(word, self.resources),
            ValueRole::Pathspec => self.folders.record_pathspec(word, self.resources),
            ValueRole::List => {
                self.folders.record(word, self.resources);
                self.resources.has_unresolved_path = true;
            }
            ValueRole::Folder => self.folders = self.folders.enter(word),
            _ => return self.statement(role, known_text(word)?),
        }
        Ok(())
    }

    fn statement(&mut self, role: ValueRole, text: &str) -> CheckResult {
        match role {
            ValueRole::Sed => sed::check(text),
            ValueRole::Awk => {
                awk::check(text).map(|reads_files| self.resources.has_unresolved_path |= reads_files)
            }
            ValueRole::Line => self.inner_line(text),
            ValueRole::Variable => self.check_variable(text),
            ValueRole::Placeholder => Ok(()),
            ValueRole::GraphqlField => clients::check_graphql_field(text, self.options, self.resources),
            _ => clients::check_sql(role, text, self.options, self.resources),
        }
    }

    /// Another shell does not have this one's loop variables.
    fn inner_line(&mut self, line: &str) -> CheckResult {
        let variables = std::mem::take(&mut self.variables);
        let outcome = self.line(line);
        self.variables = variables;
        outcome
    }

    fn inner(&mut self, role: ValueRole, words: &[Word]) -> CheckResult {
        let texts = || words.iter().map(known_text).collect::<Read<Vec<_>>>();
        let is_assignment = |word: &&Word| role == ValueRole::EnvCommand && word.prefix().contains('=');
        match role {
            ValueRole::Redis => redis::check_argv(&texts()?, self.options, self.resources),
            ValueRole::JoinedLine => self.inner_line(&texts()?.join(" ")),
            _ => {
                let (assignments, command) = words.split_at(words.iter().take_while(is_assignment).count());
                self.assignments(assignments)?;
                if command.is_empty() { Ok(()) } else { self.argv(command, Stream::Unknown).map(drop) }
            }
        }
    }

    pub fn assignments(&mut self, words: &[Word]) -> CheckResult {
        let is_harmless = |word: &&Word| {
            matches!(word.shape(), Shape::Literal | Shape::Environment)
                && split_assignment(word.text())
                    .is_some_and(|(name, value)| is_harmless_variable(name, value))
        };
        let Some(word) = words.iter().find(|word| !is_harmless(word)) else { return Ok(()) };
        self.note(Err(StatementError::may_write(format!(
            "{word} sets a variable that is not known to be harmless"
        ))))
    }

    /// Checks a variable that `for` or `read` sets.
    pub fn check_variable(&self, name: &str) -> CheckResult {
        let fault = if !is_loop_variable(name) {
            "which may change what later lines mean; name it with one letter"
        } else if self.variables.iter().any(|(open, _)| open == name) {
            "which is the variable of a loop around it; give it another name"
        } else {
            return Ok(());
        };
        Err(StatementError::may_write(format!("it sets `{}`, {fault}", excerpt(name))))
    }
}

/// Puts into a command what xargs would take from its input.
fn add_input(words: &mut Vec<Word>, role: ValueRole, placeholder: Option<&str>, gets_names: bool) {
    let (shape, content) =
        if gets_names { (Shape::Pattern, Content::Name) } else { (Shape::Any, Content::Unknown) };
    if role == ValueRole::InputCommand {
        words.push(Word::unknown("", "the input of xargs", shape).with_content(content));
    }
    let Some(placeholder) = placeholder else { return };
    for word in words {
        match word.literal().map(|text| text.find(placeholder)) {
            Some(None) => {}
            Some(Some(0)) if gets_names => {
                *word = Word::unknown("", word.text(), Shape::One).with_content(Content::NoOption);
            }
            start => word.forget_from(start.flatten().unwrap_or(0), Shape::One),
        }
    }
}

fn known_text(word: &Word) -> Read<&str> {
    let reason = || {
        format!("{word} would be run, and is not known until it is expanded; write it out in single quotes")
    };
    word.literal().ok_or_else(|| StatementError::may_write(reason()))
}
