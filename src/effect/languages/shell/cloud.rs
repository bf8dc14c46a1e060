//! `aws`, `gcloud` and `az`. They have too many commands to list, so a command is judged by its verb.
//!
//! Their options are not listed either. All three parse with Python's argparse, in which a word that starts with `--`
//! is never a value, so each such word is checked against the list of refused options.

use super::forms;
use super::grammar::Grammar;
use super::kind::ValueRole;
use super::program::{Program, Reader, Takes};
use super::reading::{Read, Reading, hidden_option, unknown_option};
use super::word::{Content, Word};
use crate::effect::languages::error::{StatementError, excerpt};

/// No command has more words.
const MAX_COMMAND_WORDS: usize = 10;

struct Call<'a> {
    reader: Reader,
    program: &'a Program,
    /// The command's words, which end in its verb.
    path: Vec<&'a str>,
    /// The command as messages show it.
    shown: String,
}

pub fn read(name: &str, reader: Reader, program: &Program, arguments: &[Word]) -> Read<Reading> {
    // A form in the file is an exception to the grammar.
    if let Ok(reading) = forms::read(name, program, arguments) {
        return Ok(reading);
    }
    let (mut scan, mut path) = (forms::scan(name, program, arguments), Vec::new());
    while let Some(word) = scan.rest.first().filter(|next| !is_whole(reader, &program.grammar, &path, next)) {
        scan.next();
        match word.literal() {
            _ if word.is_option() => scan.option(word)?,
            Some("alpha" | "beta") if reader == Reader::Gcloud && path.is_empty() => {}
            Some(text) if path.len() < MAX_COMMAND_WORDS && is_command_word(text) => path.push(text),
            _ => return Err(StatementError::may_write(format!("{word} is not a command of `{name}`"))),
        }
    }
    let help = if reader == Reader::Aws { "help" } else { "--help" };
    if !matches!(scan.rest, [only] if only.is(help)) {
        let call = Call { reader, program, shown: excerpt(format!("{name} {}", path.join(" "))), path };
        call.check_verb()?;
        call.check_arguments(scan.rest, &mut scan.reading)?;
    }
    Ok(scan.reading)
}

fn is_command_word(text: &str) -> bool {
    !text.is_empty() && text.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'-')
}

/// Whether these words are a whole command, so that the next one is an argument.
fn is_whole(reader: Reader, grammar: &Grammar, path: &[&str], next: &Word) -> bool {
    match (reader, path) {
        (_, []) => false,
        (Reader::Aws, _) => path.len() == 2,
        (Reader::Gcloud, [first]) => !grammar.is_group("gcloud", first),
        (Reader::Gcloud, [.., parent, last]) => !grammar.is_group(parent, last),
        _ => next.is_option(),
    }
}

impl Call<'_> {
    fn verb(&self) -> &str {
        self.path.last().copied().unwrap_or_default()
    }

    fn check_verb(&self) -> Read<()> {
        let (grammar, command, whole) = (&self.program.grammar, &self.shown, self.path.join(" "));
        if grammar.reads.has(&whole) {
            return Ok(());
        }
        if grammar.writes.has(&whole) || grammar.writing_verbs.has(self.verb()) {
            let reason = format!("`{command}` changes something, saves a file or mints a credential");
            return Err(StatementError::writes(reason));
        }
        // The few commands of az that take operands could be given `list` as one.
        let follows_write =
            self.reader == Reader::Az && self.path.iter().any(|word| grammar.writing_verbs.has(word));
        if self.path.len() < 2 || follows_write || !grammar.reading_verbs.has(self.verb()) {
            return Err(StatementError::may_write(format!("`{command}` is not known to only read")));
        }
        Ok(())
    }

    fn check_arguments(&self, words: &[Word], reading: &mut Reading) -> Read<()> {
        // The last option, and how many values it has had.
        let (mut option, mut count) = ("", 0);
        for word in words {
            let is_negative_number = word.prefix().chars().nth(1).is_some_and(|c| c.is_ascii_digit());
            let mut value = Some(word.clone());
            if word.is_option() && !is_negative_number {
                ((option, value), count) = (self.split_option(word)?, 0);
            }
            count += usize::from(value.is_some());
            // If this were an option, the one before it would lack its value, and the program would fail.
            let takes_value = matches!(self.program.root.options.get(option), Some(Takes::Values(_)));
            if self.may_hide_option(word) && !(takes_value && count == 1 && word.is_single()) {
                return Err(hidden_option(&self.shown, word));
            }
            if self.reader == Reader::Aws && value.is_some() && self.may_be_output(option, count) {
                let reason = format!("`{}` may save its output to the file {word}", self.shown);
                return Err(StatementError::may_write(reason));
            }
            value.iter().for_each(|value| self.record_file(value, reading));
        }
        Ok(())
    }

    /// az puts the text of a file in the place of `@path`.
    fn may_hide_option(&self, word: &Word) -> bool {
        let may_name_file = match word.prefix() {
            "" => word.literal().is_none() && word.content() < Content::Name,
            prefix => prefix.starts_with('@'),
        };
        word.may_hide_option() || (self.reader == Reader::Az && may_name_file)
    }

    /// Splits an option from its attached value, unless the option is refused.
    fn split_option<'w>(&self, word: &'w Word) -> Read<(&'w str, Option<Word>)> {
        let (listed, refused) = (&self.program.root.options, &self.program.grammar.refused_options);
        let takes_value = |name: &&str| matches!(listed.get(*name), Some(Takes::Values(_)));
        let (name, value) = match (word.prefix().get(..2).filter(takes_value), word.prefix().split_once('='))
        {
            (Some(short), _) if !word.is(short) => (short, Some(word.after(2))),
            (_, Some((name, _))) => (name, Some(word.after(name.len() + 1))),
            _ => (word.literal().ok_or_else(|| hidden_option(&self.shown, word))?, None),
        };
        // gcloud alone takes no abbreviations.
        let is_refused = refused.has(name) || (self.reader != Reader::Gcloud && refused.has_start(name));
        let is_harmless =
            listed.contains_key(name) || (name.len() > 2 && name.starts_with("--") && !is_refused);
        if is_harmless { Ok((name, value)) } else { Err(unknown_option(&self.shown, word)) }
    }

    /// Whether aws could take the `count`th word after an option for a file to save to. The file lists the commands
    /// that are known to save, and this is for later ones.
    fn may_be_output(&self, option: &str, count: usize) -> bool {
        let takes_list = option.ends_with('s') || option.ends_with("-by");
        match self.program.root.options.get(option) {
            _ if option.is_empty() => count > 1 || self.verb() != "wait",
            Some(Takes::Nothing) => true,
            _ => count > 1 && !takes_list && self.verb().starts_with("get-"),
        }
    }

    /// aws reads a value from `file://path`, and az from `@path`. Both may do so after `key=` too.
    fn record_file(&self, value: &Word, reading: &mut Reading) {
        let marks: &[&str] = match self.reader {
            Reader::Aws => &["file://", "fileb://"],
            Reader::Az => &["@"],
            _ => return,
        };
        reading.has_unresolved_path |= value.literal().is_none();
        for mark in marks {
            reading.has_unresolved_path |= value.text().contains(&format!("={mark}"));
            if value.prefix().starts_with(mark) {
                // They expand `~` and variables in the path themselves.
                reading.has_unresolved_path |= value.text().contains(['~', '$']);
                reading.values.push((ValueRole::Path, value.after(mark.len())));
            }
        }
    }
}
