//! Checks one value by the role of its argument.

use super::command_shape;
use super::findings::{ArgumentText, Findings, shown};
use super::locations;
use super::objections;
use super::role::{ArgumentRole, Callee, CodeRole, CommandRole, Selector};
use super::selector::{asks_for_read, asks_for_write, names_write};
use crate::catalog::number_text;
use crate::effect::facts::{Effect, Objection, ObjectionKind, USE_ANOTHER_TOOL};
use crate::effect::languages::sql::{SqlPart, has_evident_write};
use crate::effect::languages::{
    CheckResult, Language as _, LanguageSet, Options, Other, Passed, Resources, StatementError, StatementRole,
};
use crate::effect::name::{Meaning, Name};
use crate::effect::vocabulary::keys;
use crate::wire::clip;

/// What a tool's definition says of the tool as a whole.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ToolKind {
    /// Its name or its hint proves that it reads.
    Reads,
    /// It runs a statement.
    Executes,
    /// It does not say what it does, so any of its arguments may be something to run.
    Unknown,
    /// Its name says which write it makes, so its arguments are what it writes.
    Writes,
}

/// Checks the values of one tool's calls.
#[derive(Clone, Copy)]
pub struct Checker<'a> {
    pub tool_kind: ToolKind,
    /// The definition shows that some calls write, so a selector must be known to read.
    pub can_write: bool,
    /// The tool's statement decides whether it writes, so `dry_run: false` does not.
    pub has_statement: bool,
    pub options: &'a Options,
}

/// One string among a call's arguments.
pub struct Text<'a> {
    pub key: &'a str,
    pub pointer: &'a str,
    pub value: &'a str,
    pub role: ArgumentRole,
}

impl Checker<'_> {
    /// Returns how the text passed as a statement, if it did.
    pub fn text(&self, text: &Text<'_>, findings: &mut Findings) -> Option<Passed> {
        let Text { key, pointer, value, role } = *text;
        locations::find_by_key(role, value, &mut findings.resources);
        if self.options.finds_locations {
            locations::find_by_value(role, value, &mut findings.resources);
        }
        if role.is_table {
            findings.resources.tables.push(value.to_owned());
        }
        if self.options.finds_tables {
            let top = shown(pointer.split('/').nth(1).unwrap_or_default()).into_owned();
            findings.parts.push(ArgumentText {
                key: shown(key).into_owned(),
                value: value.to_owned(),
                role,
                top,
            });
        }
        let statement = role.statement.check(value, self.options, &mut findings.resources).and_then(
            |passed| match passed {
                Passed::Proven => Ok(passed),
                Passed::Unproven => self.pasted(role, value).map(|()| passed),
            },
        );
        let passed = statement.as_ref().ok().copied();
        let is_command_line = self.is_command_line(role, value);
        let objections = [
            statement.err().map(|error| objections::statement(key, error)),
            role.output.applies_to(value).then(|| objections::output_path(key)),
            self.selector(text, is_command_line),
            self.switch(key, role, value.trim()),
            is_command_line.then(|| objections::unchecked_command(key)),
            self.is_inner_call(role, value).then(|| objections::inner_call(key)),
            is_code(role, value).then(|| objections::code(key)),
        ];
        objections.into_iter().flatten().for_each(|objection| findings.object(objection.at(pointer)));
        passed
    }

    pub fn switch(&self, key: &str, role: ArgumentRole, value: &str) -> Option<Objection> {
        let value = number_text(value);
        let is_among =
            |spellings: [&str; 6]| spellings.iter().any(|spelling| value.eq_ignore_ascii_case(spelling));
        let is_off = is_among(["false", "f", "0", "no", "n", "off"]);
        let is_set = match role.writes_when {
            _ if role.is_firm_switch => !is_off && !matches!(value, "none" | "null"),
            Some(true) => is_among(["true", "t", "1", "yes", "y", "on"]),
            Some(false) => is_off && !self.has_statement,
            None => false,
        };
        is_set.then(|| {
            objections::write(
                ObjectionKind::Switch,
                key,
                &format!("its value is {}", clip(value, 60)),
                "Give it the opposite value.",
            )
        })
    }

    /// Whether values are searched for something to run whatever their keys are.
    pub fn searches(&self, role: ArgumentRole) -> bool {
        role.is_searched && !matches!(self.tool_kind, ToolKind::Reads | ToolKind::Writes)
    }

    /// Checks text that is not a statement as a part of one.
    fn pasted(&self, role: ArgumentRole, value: &str) -> CheckResult {
        if self.searches(role) && has_evident_write(value) {
            return Err(StatementError::writes("it holds a SQL statement that writes"));
        }
        if self.searches(role) && self.tool_kind == ToolKind::Executes {
            let opens_query =
                value.trim_start().get(..6).is_some_and(|start| start.eq_ignore_ascii_case("select"));
            let possible = if opens_query { LanguageSet::ALL } else { LanguageSet::ALL.without("sql") };
            StatementRole { possible, ..StatementRole::default() }.check(
                value,
                self.options,
                &mut Resources::default(),
            )?;
        }
        let Some(part) =
            role.sql_part.filter(|part| *part > SqlPart::Value || self.tool_kind != ToolKind::Writes)
        else {
            return Ok(());
        };
        part.check(value, self.options)?;
        if role.is_condition && SqlPart::Condition.check(value, self.options).is_err() {
            Other.check(value, self.options, &mut Resources::default())?;
        }
        Ok(())
    }

    fn selector(&self, text: &Text<'_>, is_command_line: bool) -> Option<Objection> {
        let Text { key, value, role, .. } = *text;
        let quoted = || format!("{:?}", clip(value, 60));
        // No other command line would pass either.
        let next_step = if is_command_line { USE_ANOTHER_TOOL } else { "Give it a value that only reads." };
        let unknown = |kind| {
            let reason =
                format!("the argument `{}` may ask for a write: its value is {}", shown(key), quoted());
            Objection::new(kind, Effect::Unknown, reason, next_step)
        };
        match role.selector {
            Selector::No if overrides_method(value) => Some(unknown(ObjectionKind::Selector)),
            Selector::No if role.command != CommandRole::Maybe => None,
            _ if names_write(value) => Some(objections::write(
                ObjectionKind::Selector,
                key,
                &format!("its value is {}", quoted()),
                next_step,
            )),
            _ if asks_for_write(value) => Some(unknown(ObjectionKind::Selector)),
            Selector::Yes if self.can_write && role.command < CommandRole::Run && !asks_for_read(value) => {
                Some(unknown(ObjectionKind::UnknownSelector))
            }
            _ => None,
        }
    }

    pub fn is_command_line(&self, role: ArgumentRole, value: &str) -> bool {
        let is_read = || is_one_word(value) && asks_for_read(value);
        let by_role = match role.command {
            CommandRole::No => false,
            CommandRole::IfOptions => value.split_whitespace().any(command_shape::is_option),
            CommandRole::Maybe if self.tool_kind == ToolKind::Reads => !is_one_word(value),
            CommandRole::Maybe => !is_read(),
            CommandRole::Run => !(self.tool_kind == ToolKind::Reads && is_read()),
            CommandRole::Line => true,
        };
        by_role || self.looks_like_command(role, value)
    }

    pub fn looks_like_command(&self, role: ArgumentRole, value: &str) -> bool {
        self.searches(role) && role.may_be_command && command_shape::looks_like_command(value)
    }

    fn is_inner_call(&self, role: ArgumentRole, value: &str) -> bool {
        // To an executor, `purge_orders` may be a procedure to run, under any key that is not for a name.
        let may_be_routine =
            self.tool_kind == ToolKind::Executes && role.sql_part < Some(SqlPart::Name) && is_one_word(value);
        // `delete_file(path="a")` is a call in any notation.
        let callee = value.split_once('(').map(|(callee, _)| callee).filter(|callee| is_one_word(callee));
        let destroys = |name: &str| {
            name.contains('_') && matches!(Name::new(&shown(name)).meaning(), Meaning::Destroys(_))
        };
        role.callee == Callee::Yes
            || (self.searches(role)
                && ((may_be_routine && destroys(value))
                    || (role.may_be_command && callee.is_some_and(destroys))))
    }
}

pub fn is_one_word(value: &str) -> bool {
    value.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"_-:".contains(&byte))
}

/// An HTTP header that replaces the request's method, where it is not a key: `X-HTTP-Method-Override: DELETE`.
fn overrides_method(value: &str) -> bool {
    ["x-http-method", "x-method-override"]
        .iter()
        .any(|name| value.get(..name.len()).is_some_and(|start| start.eq_ignore_ascii_case(name)))
}

fn is_code(role: ArgumentRole, value: &str) -> bool {
    match role.code {
        CodeRole::No => false,
        CodeRole::IfScriptFile => value
            .trim()
            .rsplit_once('.')
            .is_some_and(|(_, extension)| keys::SCRIPT_FILES.has_in_any_case(extension)),
        CodeRole::Maybe => !is_one_word(value) || names_write(value),
        CodeRole::Yes => true,
    }
}
