//! What an argument is for. Each field is ordered so that a greater value means more checks.

use crate::catalog::Outline;
use crate::effect::description::Claims;
use crate::effect::languages::StatementRole;
use crate::effect::languages::sql::SqlPart;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct ArgumentRole {
    pub statement: StatementRole,
    /// The server may paste it into a SQL statement.
    pub sql_part: Option<SqlPart>,
    /// It is a condition, in whichever language the server builds its statement.
    pub is_condition: bool,
    pub selector: Selector,
    pub command: CommandRole,
    pub code: CodeRole,
    pub callee: Callee,
    pub output: PathRole,
    /// It is a switch that asks for a write when it has this value.
    pub writes_when: Option<bool>,
    /// It is a switch that any value but "off" turns on.
    pub is_firm_switch: bool,
    /// It holds the arguments of an inner call, if another argument names one.
    pub is_inner_arguments: bool,
    /// Its value is searched for writes on a tool that does not say what it does.
    pub is_searched: bool,
    /// That search is for command lines too.
    pub may_be_command: bool,
    /// Its members are fields of the data, whatever their names.
    pub is_filter: bool,
    pub path: PathRole,
    pub is_url: bool,
    /// It holds something to look for, or text for a person.
    pub is_phrase: bool,
    pub is_table: bool,
}

/// Whether its value chooses what the tool does.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Selector {
    #[default]
    No,
    /// It may as well choose a format: `mode`.
    Maybe,
    Yes,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum CommandRole {
    #[default]
    No,
    /// It is part of a command line if it holds an option such as `-i`.
    IfOptions,
    /// It is a command line unless it is one word.
    Maybe,
    /// It is run, but may be the name of an operation, such as `status`.
    Run,
    Line,
}

/// Whether its value is code that the tool runs.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum CodeRole {
    #[default]
    No,
    /// Only if it is the path of a file of statements or code.
    IfScriptFile,
    /// Unless it is one word.
    Maybe,
    Yes,
}

/// Whether its value names another tool to call.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Callee {
    #[default]
    No,
    /// Possibly, if the same object has arguments for it: `name`.
    Maybe,
    /// Yes, if the same object has arguments for it: `tool`.
    WithArguments,
    Yes,
}

/// Whether its value is a path.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum PathRole {
    #[default]
    No,
    /// A bare `output` may as well be a format, so its value decides.
    IfPath,
    Yes,
}

impl ArgumentRole {
    /// For a key that is declared more than once, the stricter role applies.
    pub fn merge(self, other: Self) -> Self {
        Self {
            statement: self.statement.merge(other.statement),
            sql_part: self.sql_part.max(other.sql_part),
            is_condition: self.is_condition || other.is_condition,
            selector: self.selector.max(other.selector),
            command: self.command.max(other.command),
            code: self.code.max(other.code),
            callee: self.callee.max(other.callee),
            output: self.output.max(other.output),
            writes_when: self.writes_when.max(other.writes_when),
            is_inner_arguments: self.is_inner_arguments || other.is_inner_arguments,
            is_searched: self.is_searched || other.is_searched,
            may_be_command: self.may_be_command || other.may_be_command,
            is_firm_switch: self.is_firm_switch || other.is_firm_switch,
            is_filter: self.is_filter && other.is_filter,
            path: self.path.max(other.path),
            is_url: self.is_url || other.is_url,
            is_phrase: self.is_phrase && other.is_phrase,
            is_table: self.is_table || other.is_table,
        }
    }
}

/// What a tool's definition says about one argument. A key that it does not declare has only its spelling.
pub struct Argument<'a> {
    pub key: &'a str,
    /// The key as `fold_case` spells it.
    pub folded: &'a str,
    pub outline: &'a Outline<'a>,
    pub claims: Claims,
    pub is_required: bool,
}

impl Argument<'_> {
    pub fn is_free_text(&self) -> bool {
        self.outline.admits("string") && !self.outline.is_enum
    }
}
