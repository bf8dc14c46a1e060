//! The wording of each objection to an argument.

use super::findings::shown;
use crate::effect::facts::{Effect, Objection, ObjectionKind, USE_ANOTHER_TOOL};
use crate::effect::languages::{ErrorKind, StatementError};

pub fn write(kind: ObjectionKind, key: &str, why: &str, next_step: &str) -> Objection {
    Objection::new(
        kind,
        Effect::Write,
        format!("the argument `{}` asks for a write: {why}", shown(key)),
        next_step,
    )
}

pub fn output_path(key: &str) -> Objection {
    write(ObjectionKind::OutputPath, key, "it is somewhere to write", "Leave it out.")
}

pub fn unchecked_command(key: &str) -> Objection {
    unknown(
        ObjectionKind::CommandLine,
        key,
        "holds a command line, or a part of one, that readgate cannot check",
        USE_ANOTHER_TOOL,
    )
}

pub fn inner_call(key: &str) -> Objection {
    unknown(
        ObjectionKind::InnerCall,
        key,
        "names another tool or routine to run, which readgate cannot check",
        USE_ANOTHER_TOOL,
    )
}

pub fn code(key: &str) -> Objection {
    unknown(ObjectionKind::Code, key, "holds code to run", "Do without the code.")
}

fn unknown(kind: ObjectionKind, key: &str, why: &str, next_step: &str) -> Objection {
    let reason = format!("nothing proves that the call only reads: `{}` {why}", shown(key));
    Objection::new(kind, Effect::Unknown, reason, next_step)
}

/// The objection to the statement in the argument `key`.
pub fn statement(key: &str, error: StatementError) -> Objection {
    use ObjectionKind::{Limit, Statement};
    let unproven = "cannot be proven read-only";
    let (kind, effect, verdict, next_step) = match error.kind {
        ErrorKind::Writes => {
            (Statement, Effect::Write, "is not read-only", "Send one statement that only reads.")
        }
        ErrorKind::MayWrite => {
            (Statement, Effect::Unknown, unproven, "Send one statement that reads without that.")
        }
        ErrorKind::Unreadable => {
            (Statement, Effect::Unknown, unproven, "Send one statement that only reads, in plain syntax.")
        }
        ErrorKind::TooLarge => (Limit, Effect::Unknown, "is too large", "Send a smaller statement."),
    };
    let reason = format!("the statement in `{}` {verdict}: {}", shown(key), error.reason);
    Objection { missing: error.missing, ..Objection::new(kind, effect, reason, next_step) }
}

/// The objection to a call that an argument proves to read, since others to the same tool need not.
pub fn call_by_call() -> Objection {
    let reason = "this tool reads or writes according to its arguments, and the operator has not opened it";
    Objection::new(ObjectionKind::CallByCall, Effect::Read, reason, "Use another tool.")
}

/// A stage of an aggregation pipeline that writes.
pub fn writing_stage(stage: &str) -> Objection {
    let reason = format!("the pipeline stage `{}` writes to a collection", shown(stage));
    Objection::new(ObjectionKind::Statement, Effect::Write, reason, "Leave that stage out.")
}

/// The objection to the command line in the argument `key`.
pub fn command(key: &str, error: StatementError) -> Objection {
    let (kind, effect, verdict, next_step) = match error.kind {
        ErrorKind::Writes => {
            (ObjectionKind::WritingCommand, Effect::Write, "writes", "Send one that only reads.")
        }
        ErrorKind::TooLarge => (ObjectionKind::Limit, Effect::Unknown, "is too large", "Send a shorter one."),
        ErrorKind::MayWrite | ErrorKind::Unreadable => (
            ObjectionKind::CommandLine,
            Effect::Unknown,
            "cannot be proven read-only",
            "Send a plainer one, with common programs and options that only read.",
        ),
    };
    let reason = format!("the command line in `{}` {verdict}: {}", shown(key), error.reason);
    Objection { missing: error.missing, ..Objection::new(kind, effect, reason, next_step) }
}

pub fn missing_argument() -> Objection {
    let reason = "nothing proves that the call only reads: it leaves out the argument that says what to do";
    Objection::new(
        ObjectionKind::NoStatement,
        Effect::Unknown,
        reason,
        "Give that argument a value that only reads.",
    )
}

pub fn unproven_selector(key: &str) -> Objection {
    let reason = format!("the value of `{key}` may ask for a write");
    Objection::new(
        ObjectionKind::UnknownSelector,
        Effect::Unknown,
        reason,
        "Give it a value that only reads.",
    )
}
