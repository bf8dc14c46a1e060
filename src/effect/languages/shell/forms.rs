//! Finds a command's subcommand, and a form of it that the arguments fit.

use super::kind::ValueRole;
use super::options::ArgumentCursor;
use super::program::{CommandNode, Form, Program};
use super::reading::{Read, Reading, hidden_option};
use super::word::Word;
use crate::effect::languages::error::{ErrorKind, StatementError};

pub fn scan<'a>(name: &str, program: &'a Program, arguments: &'a [Word]) -> ArgumentCursor<'a> {
    ArgumentCursor {
        program,
        command: name.to_owned(),
        rest: arguments,
        tables: [None, Some(&program.root.options)],
        takes_any_option: program.any_option,
        takes_any_operand: false,
        given: Vec::new(),
        reading: Reading::default(),
    }
}

pub fn read(name: &str, program: &Program, arguments: &[Word]) -> Read<Reading> {
    let mut scan = scan(name, program, arguments);
    let node = subcommand(&mut scan)?;
    if program.inherit && matches!(scan.rest, [only] if only.is("--help")) {
        return Ok(Reading::default());
    }
    let (mut refusal, mut write) = (None, None);
    for form in node.forms.iter().filter_map(|index| program.forms.get(*index)) {
        let mut attempt = scan.clone();
        attempt.tables[0] = Some(&form.options);
        if form.prints.is_some() {
            // Any other option could change what it prints.
            attempt.takes_any_option = false;
            attempt.tables[1].take_if(|_| !program.inherit);
        }
        let outcome = arguments_of(&mut attempt, form);
        let is_meant = form.requires.is_empty() || is_given(&attempt, &form.requires);
        match outcome {
            Ok(()) if is_meant => return Ok(attempt.reading),
            Err(_) if form.prints.is_some() => {}
            Err(error) if is_meant || attempt.rest.iter().any(|word| is_required(form, word)) => {
                refusal = refusal.or(Some(error))
            }
            Err(error) if error.kind == ErrorKind::Writes => write = Some(error),
            _ => {}
        }
    }
    Err(refusal.or(write).unwrap_or_else(|| no_form(&scan, node)))
}

fn is_required(form: &Form, word: &Word) -> bool {
    form.requires.iter().any(|option| word.prefix().split('=').next() == Some(option))
}

fn is_given(scan: &ArgumentCursor<'_>, options: &[String]) -> bool {
    scan.given.iter().any(|name| options.iter().any(|option| option == name))
}

/// Reads up to the last word of the subcommand. The options after that word are left to its forms.
fn subcommand<'a>(scan: &mut ArgumentCursor<'a>) -> Read<&'a CommandNode> {
    let program = scan.program;
    let mut node = &program.root;
    while !node.children.is_empty() {
        let mut ahead = scan.clone();
        ahead.tables[0] = Some(&node.options);
        let mut word = ahead.next();
        while let Some(option) = word.filter(|word| word.is_option()) {
            match ahead.option(option) {
                Ok(()) => word = ahead.next(),
                Err(error) if node.forms.is_empty() && !node.writes => return Err(error),
                Err(_) => return Ok(node),
            }
        }
        let Some((name, child)) =
            word.and_then(Word::literal).and_then(|word| node.children.get_key_value(word))
        else {
            if let Some(word) = word.filter(|_| node.forms.is_empty() && !node.writes) {
                return Err(no_subcommand(&scan.command, word));
            }
            break;
        };
        *scan = ahead;
        scan.command = format!("{} {name}", scan.command);
        scan.tables[1] = program.inherit.then_some(&program.root.options);
        node = child;
    }
    Ok(node)
}

fn no_subcommand(command: &str, word: &Word) -> StatementError {
    StatementError::may_write(format!("{word} is not a subcommand of `{command}` that is known to only read"))
}

fn no_form(scan: &ArgumentCursor<'_>, node: &CommandNode) -> StatementError {
    let command = &scan.command;
    if let Some(word) =
        scan.rest.first().filter(|word| !word.is_option() && !node.children.is_empty() && !node.writes)
    {
        return no_subcommand(command, word);
    }
    let forms = node.forms.iter().filter_map(|index| scan.program.forms.get(*index));
    let required: Vec<_> = forms.flat_map(|form| &form.requires).map(|name| format!("`{name}`")).collect();
    let kind = if node.writes { ErrorKind::Writes } else { ErrorKind::MayWrite };
    let reason = match (node.writes, required.is_empty()) {
        (true, true) => format!("`{command}` writes"),
        (false, true) => format!("`{command}` needs a subcommand that is known to only read"),
        (_, false) => format!("`{command}` is known to only read with one of {}", required.join(", ")),
    };
    StatementError::new(kind, reason)
}

fn arguments_of(scan: &mut ArgumentCursor<'_>, form: &Form) -> Read<()> {
    let is_harmless_from = |slot: usize| {
        let rest = form.operands.get(slot..).unwrap_or_default();
        rest.last().is_some_and(|last| last.repeats) && rest.iter().all(|operand| operand.kind.is_harmless())
    };
    scan.takes_any_operand = form.requires.is_empty()
        && is_harmless_from(0)
        && form.operands.iter().all(|slot| slot.kind.role == ValueRole::Text);
    let (mut slot, mut count, mut is_after_dashes, mut follows_dashes) = (0, 0, false, false);
    while let Some(word) = scan.rest.first() {
        let operand = form.operands.get(slot);
        let role = operand.map(|operand| operand.kind.role);
        if word.is_option() && !is_after_dashes {
            scan.next();
            if form.options_first && count > 0 {
                // Some programs take it for an option here, and others for an operand.
                scan.option(word)?;
                let reason = format!("the option {word} of `{}` must come before the operands", scan.command);
                return Err(StatementError::may_write(reason));
            }
            is_after_dashes = word.is("--");
            follows_dashes = is_after_dashes;
            if !is_after_dashes {
                scan.option(word)?;
            }
            continue;
        }
        if let Some(role) = role.filter(|role| role.takes_rest()) {
            if role == ValueRole::DashedCommand && !follows_dashes {
                let reason = format!("`{}` needs `--` before {word}", scan.command);
                return Err(StatementError::may_write(reason));
            }
            scan.reading.inner.push((role, std::mem::take(&mut scan.rest).to_vec()));
            slot += 1;
            break;
        }
        scan.next();
        // Not every program honours `--`.
        if (word.may_hide_option() || word.is_option()) && (!is_after_dashes || form.options_first) {
            scan.unlisted(word, "")?;
        }
        let Some(operand) = operand else {
            let reason = format!("`{}` is not known to only read with the operand {word}", scan.command);
            return Err(StatementError::may_write(reason));
        };
        if !word.is_single() && !operand.repeats {
            if !is_harmless_from(slot) {
                return Err(hidden_option(&scan.command, word));
            }
            scan.reading.has_unresolved_path |=
                form.operands.iter().any(|slot| slot.kind.role != ValueRole::Text);
        }
        scan.reading.add(&scan.command, &operand.kind, word.clone())?;
        is_after_dashes |= scan.program.operand_ends_options;
        (slot, count, follows_dashes) = (slot + usize::from(!operand.repeats), count + 1, false);
    }
    finish(scan, form, slot, count)
}

/// `slot` is the first of the form's operands that is not used up, and `count` how many words they took.
fn finish(scan: &mut ArgumentCursor<'_>, form: &Form, slot: usize, count: usize) -> Read<()> {
    let mut unfilled = form.operands.iter().skip(slot + usize::from(count > slot));
    if unfilled.clone().any(|operand| operand.is_required) {
        let reason = format!("`{}` lacks an operand, and so may take commands from its input", scan.command);
        return Err(StatementError::may_write(reason));
    }
    let reads_folder = form.reads_folder || is_given(scan, &scan.program.reads_folder_with);
    let has_path = form.operands.iter().any(|operand| operand.kind.role == ValueRole::Path)
        && !unfilled.any(|operand| operand.kind.role == ValueRole::Path);
    if reads_folder && !has_path {
        scan.reading.values.push((ValueRole::Path, Word::new(".")));
    }
    scan.reading.has_unresolved_path |= form.is_remote;
    (scan.reading.stdin, scan.reading.prints) = (form.stdin, form.prints);
    Ok(())
}
