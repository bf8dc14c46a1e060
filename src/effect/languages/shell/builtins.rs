//! `printf` and `test`. As builtins they can set variables, and evaluate arithmetic that runs commands.

use super::kind::ValueRole;
use super::program::{Program, Takes};
use super::reading::{Read, Reading, hidden_option, unknown_option};
use super::word::Word;
use crate::effect::languages::error::StatementError;

const COMPARISONS: [&str; 11] = ["=", "==", "!=", "-eq", "-ne", "-lt", "-le", "-gt", "-ge", "-nt", "-ot"];

/// `-v` and `%n` set a variable. zsh evaluates the argument of `%d` as arithmetic.
pub fn printf(arguments: &[Word]) -> Read<Reading> {
    let is_after_dashes = arguments.first().is_some_and(|word| word.is("--"));
    let Some([format, values @ ..]) = arguments.get(usize::from(is_after_dashes)..) else {
        return Ok(Reading::default());
    };
    let text = format.literal().ok_or_else(|| hidden_option("printf", format))?;
    if format.is_option() && !is_after_dashes {
        return Err(unknown_option("printf", format));
    }
    let refusal =
        || StatementError::may_write(format!("`printf` could set a variable with the format {format}"));
    // zsh decodes `\045` and `\x25` to a `%` before it reads the format.
    if text
        .split('\\')
        .skip(1)
        .any(|rest| rest.starts_with(['x', 'u', 'U']) || rest.trim_start_matches('0').starts_with('4'))
    {
        return Err(refusal());
    }
    let mut is_numeric = Vec::new();
    for conversion in text.replace("%%", "").split('%').skip(1) {
        match conversion
            .trim_start_matches(|c: char| c.is_ascii_digit() || "-+ #.'".contains(c))
            .chars()
            .next()
        {
            Some('s' | 'b' | 'c' | 'q') => is_numeric.push(false),
            Some('d' | 'i' | 'u' | 'o' | 'x' | 'X' | 'e' | 'f' | 'g') => is_numeric.push(true),
            _ => return Err(refusal()),
        }
    }
    let is_number = |word: &Word| word.literal().is_some_and(|text| text.parse::<f64>().is_ok());
    let mut pairs = values.iter().zip(is_numeric.iter().cycle());
    if is_numeric.contains(&true)
        && pairs.any(|(value, numeric)| !value.is_single() || (*numeric && !is_number(value)))
    {
        return Err(refusal());
    }
    Ok(Reading::default())
}

/// One test of up to three words, which POSIX reads by their number alone. bash's `-v` evaluates a subscript.
pub fn test(name: &str, program: &Program, arguments: &[Word]) -> Read<Reading> {
    let mut words = arguments;
    if name == "[" && !words.split_off_last().is_some_and(|last| last.is("]")) {
        return Err(StatementError::unreadable("`[` has no `]`"));
    }
    if let Some(word) = words.iter().find(|word| !word.is_single()) {
        return Err(hidden_option(name, word));
    }
    if words.first().is_some_and(|word| word.is("!")) {
        words.split_off_first();
    }
    let mut reading = Reading::default();
    match words {
        [] | [_] => {}
        [operator, value] => match operator.literal().and_then(|text| program.root.options.get(text)) {
            Some(Takes::Values(kinds)) => {
                kinds.iter().try_for_each(|kind| reading.add(name, kind, value.clone()))?
            }
            _ => return Err(unknown_option(name, operator)),
        },
        [left, operator, right] if COMPARISONS.iter().any(|known| operator.is(known)) => {
            if operator.is("-nt") || operator.is("-ot") {
                reading.values.extend([(ValueRole::Path, left.clone()), (ValueRole::Path, right.clone())]);
            }
        }
        _ => {
            return Err(StatementError::may_write(format!(
                "`{name}` is read one test at a time; join them with `&&`"
            )));
        }
    }
    Ok(reading)
}
