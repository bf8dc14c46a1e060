//! Looks a command up among the known programs, and among the operator's `commands`.

use super::known::{self, BUILTINS, INTERPRETERS, WRITERS};
use super::program::Reader;
use super::reading::{Read, Reading};
use super::word::Word;
use super::{builtins, cloud, find, forms};
use crate::effect::languages::error::{ErrorKind, StatementError};

/// `vouched` is the target's `commands`.
pub fn read(words: &[Word], vouched: &[String]) -> Read<Reading> {
    read_known(words).or_else(|error| {
        let is_vouched = vouched.iter().any(|prefix| vouches(prefix, words, &error));
        if is_vouched { Ok(Reading { has_unresolved_path: true, ..Reading::default() }) } else { Err(error) }
    })
}

fn vouches(prefix: &str, words: &[Word], error: &StatementError) -> bool {
    if prefix == "*" {
        return words.first().and_then(Word::literal).is_some_and(is_unknown_program);
    }
    let start = words.get(..prefix.split_whitespace().count()).unwrap_or_default();
    let is_prefix =
        !start.is_empty() && start.iter().zip(prefix.split_whitespace()).all(|(word, it)| word.is(it));
    // Listing `git fetch` allows its writes, but listing `git log` does not allow `--output`.
    let writes = |error: &StatementError| error.kind == ErrorKind::Writes;
    is_prefix && (!writes(error) || read_known(start).is_err_and(|error| writes(&error)))
}

fn is_unknown_program(path: &str) -> bool {
    let name = path.rsplit('/').next().unwrap_or(path).to_ascii_lowercase();
    let is_plain =
        path.chars().all(|c| c.is_ascii_alphanumeric() || "._/+-".contains(c)) && !path.starts_with('-');
    is_plain && !name.is_empty() && !known::is_known_program(&name) && !BUILTINS.has(&name)
}

fn read_known(words: &[Word]) -> Read<Reading> {
    let Some((first, arguments)) = words.split_first() else {
        return Err(StatementError::unreadable("it has no command"));
    };
    let Some(name) = first.literal().map(known::without_system_folder) else {
        return Err(StatementError::may_write(format!(
            "the program {first} is not known until the shell expands it"
        )));
    };
    let asks = |option| matches!(arguments, [only] if only.is(option));
    let program = match known::program(name) {
        Some(Ok(_)) if asks("--version") || asks("--help") => return Ok(Reading::default()),
        Some(Ok(program)) => program,
        Some(Err(fault)) => {
            return Err(StatementError::unreadable(format!("the rules for {first} are faulty: {fault}")));
        }
        None if INTERPRETERS.has(name) && asks("--version") => return Ok(Reading::default()),
        None if WRITERS.has(name) => return Err(StatementError::writes(format!("{first} writes"))),
        None if BUILTINS.has(name) => {
            return Err(StatementError::may_write(format!(
                "{first} may run a command or change what later lines mean"
            )));
        }
        None => {
            return Err(StatementError::may_write(format!(
                "{first} is not a program that is known to only read"
            )));
        }
    };
    match program.reader {
        None => forms::read(name, program, arguments),
        Some(Reader::Find) => find::read(name, program, arguments),
        Some(Reader::Printf) => builtins::printf(arguments),
        Some(Reader::Test) => builtins::test(name, program, arguments),
        Some(reader) => cloud::read(name, reader, program, arguments),
    }
}
