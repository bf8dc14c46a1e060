//! Reads one option, or one cluster of them, as getopt does. An abbreviation is never taken for an option.

use super::kind::{ValueKind, ValueRole};
use super::program::{OptionTable, Program, Takes};
use super::reading::{Read, Reading, hidden_option, unknown_option, writing_option};
use super::word::{Shape, Word};
use crate::effect::languages::error::StatementError;

/// The name under which a file lists `-5`, as in `head -5`.
const NUMBER: &str = "-NUMBER";

/// A command's arguments, partly read.
#[derive(Clone)]
pub struct ArgumentCursor<'a> {
    pub program: &'a Program,
    /// The program's name and its subcommands so far.
    pub command: String,
    pub rest: &'a [Word],
    /// The options that apply. The first table that has a name defines it.
    pub tables: [Option<&'a OptionTable>; 2],
    pub takes_any_option: bool,
    /// Whether further words that are no options would be harmless.
    pub takes_any_operand: bool,
    pub given: Vec<&'a str>,
    pub reading: Reading,
}

impl<'a> ArgumentCursor<'a> {
    pub fn next(&mut self) -> Option<&'a Word> {
        self.rest.split_off_first()
    }

    fn find(&self, name: &str) -> Option<(&'a str, &'a Takes)> {
        let found = self.tables.iter().flatten().find_map(|table| table.get_key_value(name));
        found.map(|(name, takes)| (name.as_str(), takes))
    }

    pub fn option(&mut self, word: &Word) -> Read<()> {
        let prefix = word.prefix();
        if word.shape() == Shape::Any {
            return self.unlisted(word, prefix);
        }
        let is_number =
            word.literal().is_some_and(|text| text.bytes().skip(1).all(|byte| byte.is_ascii_digit()));
        if is_number && self.find(NUMBER).is_some() {
            return Ok(());
        }
        let (name, value) = match prefix.split_once('=') {
            Some((name, _)) => (name, Some(word.after(name.len() + 1))),
            None => (prefix, None),
        };
        let is_whole = self.program.whole_options || name.starts_with("--");
        match self.find(name).filter(|_| is_whole || name.len() > 2) {
            Some(option) if value.is_some() || word.literal().is_some() => self.values(word, option, value),
            _ if is_whole => self.unlisted(word, name),
            _ => self.cluster(word),
        }
    }

    fn cluster(&mut self, word: &Word) -> Read<()> {
        for (place, letter) in word.prefix().char_indices().skip(1) {
            let name = format!("-{letter}");
            let Some(option) = self.find(&name) else { return self.unlisted(word, &name) };
            if matches!(option.1, Takes::Nothing) {
                self.given.push(option.0);
                continue;
            }
            let value = word.after(place + letter.len_utf8());
            // If the expansion is empty, the next word becomes the value, and each later word changes its place.
            if value.may_hide_option() && matches!(option.1, Takes::Values(_)) && !self.rest.is_empty() {
                return self.unlisted(word, "");
            }
            // Go's programs drop the `=` of `-f=value`, and others keep it.
            if value.prefix().starts_with('=') && !value.is("=") {
                let is_text = |kind: &ValueKind| kind.role == ValueRole::Text && kind.is_harmless();
                if !option.1.kinds().iter().all(is_text) {
                    return self.unlisted(word, "");
                }
            }
            return self.values(word, option, Some(value).filter(|value| !value.is("")));
        }
        if word.literal().is_some() { Ok(()) } else { self.unlisted(word, "") }
    }

    fn values(
        &mut self,
        word: &Word,
        (name, takes): (&'a str, &Takes),
        mut attached: Option<Word>,
    ) -> Read<()> {
        self.given.push(name);
        match (takes, &attached) {
            (Takes::Nothing | Takes::Attached(_), None) => return Ok(()),
            (Takes::Nothing, Some(_)) | (Takes::Joined(_), None) => return self.unlisted(word, ""),
            _ => {}
        }
        let owner = format!("{} {name}", self.command);
        for kind in takes.kinds() {
            let value = match attached.take() {
                Some(value) => value,
                // With no word left the program fails, or takes a default.
                None if self.rest.is_empty() => return Ok(()),
                None => self.separate_value(&owner)?,
            };
            self.reading.add(&owner, kind, value)?;
        }
        Ok(())
    }

    fn separate_value(&mut self, owner: &str) -> Read<Word> {
        let value = self.next().cloned().unwrap_or_default();
        if self.takes_any_option {
            self.reading.has_unresolved_path |= !value.is_single();
            return Ok(value);
        }
        // Further words would be operands. With none at all, the next word would become the value.
        let is_plain = |word: &Word| word.literal().is_some_and(|text| text != "--");
        let may_shift = || self.takes_any_operand && self.rest.iter().all(is_plain);
        if !value.is_single() && (value.may_hide_option() || value.is_option() || !may_shift()) {
            return Err(hidden_option(&self.command, &value));
        }
        // Another version of the program may give this option no value, and so see an option here.
        let mut start = value.prefix().chars();
        if start.next() == Some('-') && start.next().is_some_and(|c| c == '-' || c.is_alphabetic()) {
            let reason =
                format!("the value {value} of `{owner}` looks like an option; attach it to the option");
            return Err(StatementError::may_write(reason));
        }
        Ok(value)
    }

    /// An option that the file does not list, or that an expansion hides. `name` is its name, where that is known.
    pub fn unlisted(&mut self, word: &Word, name: &str) -> Read<()> {
        if self.takes_any_option {
            // Where some option takes a file, this one may too.
            let mut kinds =
                self.tables.iter().flatten().flat_map(|table| table.values()).flat_map(Takes::kinds);
            self.reading.has_unresolved_path |= kinds.any(|kind| kind.role != ValueRole::Text);
            return Ok(());
        }
        let abbreviates = |option: &str| name.len() > 3 && name.starts_with("--") && option.starts_with(name);
        Err(if self.program.writing_options.iter().any(|option| option == name || abbreviates(option)) {
            writing_option(&self.command, word)
        } else if word.literal().is_none() {
            hidden_option(&self.command, word)
        } else {
            unknown_option(&self.command, word)
        })
    }
}
