//! `find`: its starting points, then an expression whose tests and actions are listed in its file.

use super::forms::scan;
use super::kind::ValueRole;
use super::program::{Program, Takes};
use super::reading::{Read, Reading, hidden_option};
use super::word::{Content, Shape, Word};
use crate::effect::languages::error::StatementError;

/// Options that come before the starting points.
const LEADING: [&str; 4] = ["-E", "-H", "-L", "-P"];

pub fn read(name: &str, program: &Program, arguments: &[Word]) -> Read<Reading> {
    let mut scan = scan(name, program, arguments);
    while scan.rest.first().is_some_and(|word| LEADING.iter().any(|option| word.is(option))) {
        scan.next();
    }
    let is_start = |word: &&Word| !word.prefix().starts_with(['-', '(', '!']);
    while let Some(start) = scan.rest.first().filter(is_start) {
        if start.may_hide_option() {
            return Err(hidden_option(name, start));
        }
        scan.reading.values.push((ValueRole::Path, start.clone()));
        scan.next();
    }
    if scan.reading.values.is_empty() {
        scan.reading.values.push((ValueRole::Path, Word::new(".")));
    }
    while let Some(word) = scan.next() {
        let text = word.literal().unwrap_or_default();
        match program.root.options.get(text) {
            Some(Takes::Values(kinds)) => {
                for kind in kinds {
                    let Some(value) = scan.next() else { break };
                    if !value.is_single() {
                        return Err(hidden_option(name, value));
                    }
                    scan.reading.add(name, kind, value.clone())?;
                }
            }
            Some(_) => {}
            None if matches!(text, "-exec" | "-execdir") => {
                scan.reading.inner.push((ValueRole::Command, command(&mut scan.rest)?));
                scan.reading.has_unresolved_path |= text == "-execdir";
            }
            None => scan.unlisted(word, text)?,
        }
    }
    Ok(scan.reading)
}

/// Takes the command after `-exec`, with each `{}` as a path that is not known.
fn command(rest: &mut &[Word]) -> Read<Vec<Word>> {
    let (mut words, mut follows_path) = (Vec::<Word>::new(), false);
    while let Some(word) = rest.split_off_first() {
        // An expansion could be the `;` that makes actions of the later words.
        if word.shape() > Shape::Home {
            return Err(hidden_option("find -exec", word));
        }
        if word.is(";") {
            return Ok(words);
        }
        if word.is("+") {
            let Some(paths) = words.last_mut().filter(|_| follows_path) else { break };
            *paths = Word::unknown("", "{}", Shape::Pattern).with_content(Content::NoOption);
            return Ok(words);
        }
        follows_path = word.is("{}");
        words.push(match word.text().split_once("{}") {
            // A path starts with a starting point, and none of those starts with `-`.
            Some(("", _)) => Word::unknown("", word.text(), Shape::One).with_content(Content::NoOption),
            Some((before, after)) => Word::unknown(before, &format!("{{}}{after}"), Shape::One),
            None => word.clone(),
        });
    }
    Err(StatementError::unreadable("the command after `find -exec` does not end with `\\;` or `{} +`"))
}
