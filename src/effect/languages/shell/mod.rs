//! Command lines. One is a read when each command in it fits a form that a file in `programs/` lists.
//!
//! The shell may be bash, dash or zsh, and may keep its state between calls. A line that passes is harmless whatever
//! its input holds, and whatever its variables and globs expand to.

mod awk;
mod builtins;
mod checker;
mod clients;
mod cloud;
mod commands;
mod find;
mod forms;
mod grammar;
mod kind;
mod known;
mod locations;
mod lookup;
mod options;
mod program;
mod reading;
mod sed;
mod syntax;
#[cfg(test)]
mod tests;
mod walk;
mod word;

use self::checker::{LineChecker, Stream};
pub use self::known::{is_harmless_variable, is_known_program};
use self::word::Word;
use super::error::{CheckResult, StatementError};
use super::interface::Options;
use super::resources::Resources;

pub fn check_line(line: &str, options: &Options, resources: &mut Resources) -> CheckResult {
    options.check_length(line)?;
    LineChecker::run(options, resources, |judge| judge.line(line))
}

/// Checks a program and its arguments, which are run with no shell.
///
/// Some servers drop the empty words of such an array, or act on operators in it. So it must read in those ways too,
/// and no word may be a redirection.
pub fn check_argv(words: &[&str], options: &Options, resources: &mut Resources) -> CheckResult {
    let text = words.join(" ");
    options.check_length(&text)?;
    syntax::check_word_count(words.len())?;
    syntax::check_characters(&text)?;
    let words: Vec<_> = words.iter().map(|word| Word::new(word)).collect();
    if let Some(word) = words.iter().find(|word| is_redirection(word.text())) {
        return Err(StatementError::may_write(format!(
            "a server may take the word {word} for a redirection"
        )));
    }
    let is_find = words.first().is_some_and(|program| program.is("find"));
    let is_operator =
        |word: &Word| matches!(word.text(), "|" | "|&" | "&" | "&&" | "||") || (word.is(";") && !is_find);
    LineChecker::run(options, resources, |judge| {
        judge.argv(&words, Stream::Unknown)?;
        if !words.iter().any(|word| word.is("") || is_operator(word)) {
            return Ok(());
        }
        let filled: Vec<_> = words.iter().filter(|word| !word.is("")).cloned().collect();
        judge.argv(&filled, Stream::Unknown)?;
        words
            .split(is_operator)
            .chain(filled.split(is_operator))
            .try_for_each(|command| judge.argv(command, Stream::Unknown).map(drop))
    })
}

fn is_redirection(word: &str) -> bool {
    let operator = word.trim_start_matches(|c: char| c == '&' || c.is_ascii_digit());
    matches!(operator, "<" | "<>" | ">" | ">>" | ">|" | ">&")
}
