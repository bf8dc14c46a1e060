//! The arguments that decide, call by call, whether a tool reads or writes.
//!
//! Such an argument proves a read only on a tool that has no effect of its own. `create_job` writes whatever its
//! `command` is, so the name must make no write of its own.

use serde_json::Value;

use super::arguments::{Callee, Findings, Selector, Signature, asks_for_read, names_write};
use super::declarations::{ArgumentPath, Declarations};
use super::description::Claim;
use super::facts::Proof;
use super::members::Member;
use super::name::{Meaning, Name};
use super::vocabulary::{keys, verbs};

#[derive(Default)]
pub struct Deciders {
    pub by_command: bool,
    pub by_inner_call: bool,
    /// By a statement, on a tool that only its description shows to be an executor.
    by_statement: bool,
    selectors: Vec<DecidingSelector>,
}

struct DecidingSelector {
    path: ArgumentPath,
    default: Option<String>,
    /// The values of its `enum`, or none if any text fits.
    values: Vec<String>,
    /// Its `enum` has a write, which the server may pick if it is left out.
    may_choose_write: bool,
}

/// What is known of a tool apart from its arguments.
pub struct DeciderEvidence<'a> {
    pub name: &'a Name,
    pub declarations: &'a Declarations,
    /// Its description says that it always writes.
    pub states_write: bool,
    pub has_readable_command: bool,
}

impl Deciders {
    pub fn new(evidence: &DeciderEvidence<'_>, members: &[Member<'_>], signature: &Signature) -> Self {
        let DeciderEvidence { name, declarations, states_write, has_readable_command } = *evidence;
        let (context, runner) = (&signature.context, &signature.context.runner);
        if matches!(name.meaning(), Meaning::Destroys(_)) {
            return Self::default();
        }
        let own_meaning = name.meaning_without_handing_on();
        let has_no_own_effect = own_meaning <= Meaning::Neutral;
        let may_have_no_own_effect = own_meaning < Meaning::Writes(String::new()) || name.may_be_topic();
        // A description such as "Start a process" states no write beyond the name's.
        let is_named_runner = has_no_own_effect && (runner.is_named || name.meaning() > own_meaning);
        let is_said_to_run = runner.is_shell || context.claims.has(Claim::RunsCode);
        let has_callee = signature.declares(|role| role.callee == Callee::Yes);
        let dispatches = runner.is_dispatcher
            || (has_callee && runner.takes_inner_arguments && own_meaning == Meaning::Neutral);
        let has_statement = members.iter().any(|member| member.role.statement.can_prove());
        let is_deciding = |member: &&Member<'_>| {
            let is_method = member.folded.ends_with("method") || member.folded.ends_with("verb");
            member.role.selector == Selector::Yes
                && member.role.callee != Callee::Yes
                && member.outline.members.is_empty()
                && (!is_method || keys::HTTP_CLIENTS.has_any(name.words()) || names_operations(member))
                && (has_no_own_effect || (may_have_no_own_effect && member.outline.is_enum && !is_method))
                && (member.outline.is_enum || !keys::COMMANDS.has(&member.folded))
        };
        let choose = !states_write && !runner.is_shell;
        let selectors: Vec<_> =
            members.iter().filter(|_| choose).filter(is_deciding).map(DecidingSelector::new).collect();
        Self {
            by_command: has_readable_command
                && (declarations.has_command_line()
                    || is_named_runner
                    || (has_no_own_effect && is_said_to_run && !states_write)),
            by_inner_call: !declarations.inner_tools.is_empty()
                || (dispatches
                    && (is_named_runner
                        || (runner.is_router && may_have_no_own_effect)
                        || (has_no_own_effect && !states_write))),
            by_statement: has_no_own_effect
                && !states_write
                && has_statement
                && context.hints.is_described_executor(),
            selectors: if selectors.iter().any(DecidingSelector::offers_read) {
                selectors
            } else {
                Vec::new()
            },
        }
    }

    pub fn is_empty(&self) -> bool {
        self.best_case().is_none()
    }

    /// The proof that the most harmless call would have.
    pub fn best_case(&self) -> Option<Proof> {
        let by_selector =
            self.selectors.first().map(|choice| Proof::ReadingSelector(choice.path.key().to_owned()));
        (self.by_command.then_some(Proof::ReadOnlyCommand))
            .or(self.by_inner_call.then_some(Proof::InnerCall))
            .or(self.by_statement.then_some(Proof::ReadOnlyStatement))
            .or(by_selector)
    }

    pub fn proof(&self, arguments: &Value, findings: &Findings) -> Option<Proof> {
        let mut given = self.selectors.iter().filter_map(|choice| Some((choice, choice.given(arguments)?)));
        let first = given.clone().next();
        if self.selectors.iter().any(|choice| choice.may_choose_write && choice.given(arguments).is_none()) {
            return None;
        }
        if !given.all(|(choice, value)| value.is_some_and(|value| choice.is_read(value))) {
            return None;
        }
        match self.best_case()? {
            Proof::ReadOnlyCommand if findings.command == Some(true) => Some(Proof::ReadOnlyCommand),
            Proof::InnerCall if !findings.inner_calls.is_empty() => Some(Proof::InnerCall),
            Proof::ReadOnlyStatement if findings.has_proven_statement && !findings.has_unproven_statement => {
                Some(Proof::ReadOnlyStatement)
            }
            Proof::ReadingSelector(_) => {
                first.map(|(choice, _)| Proof::ReadingSelector(choice.path.key().to_owned()))
            }
            _ => None,
        }
    }

    /// A selector whose value does not plainly ask for a read.
    pub fn unproven_selector(&self, arguments: &Value) -> Option<&ArgumentPath> {
        let is_unproven = |choice: &&DecidingSelector| {
            choice.given(arguments).is_some_and(|value| !value.is_some_and(|value| choice.is_read(value)))
        };
        self.selectors.iter().find(is_unproven).map(|choice| &choice.path)
    }

    /// Whether the call leaves the server to choose what to do.
    pub fn is_left_out(&self, arguments: &Value, findings: &Findings) -> bool {
        match self.best_case() {
            Some(Proof::ReadingSelector(_)) => {
                let is_missing = |choice: &DecidingSelector| choice.given(arguments).is_none();
                self.selectors.iter().all(is_missing)
                    || self.selectors.iter().any(|choice| choice.may_choose_write && is_missing(choice))
            }
            Some(Proof::ReadOnlyStatement) => {
                !findings.has_proven_statement && findings.objections.is_empty()
            }
            Some(_) => findings.objections.is_empty(),
            None => false,
        }
    }
}

/// Whether a `method` chooses among the tool's own operations. That of a webhook is only a field of it.
fn names_operations(member: &Member<'_>) -> bool {
    let is_http = |value: &&str| ["get", "post"].iter().any(|method| value.eq_ignore_ascii_case(method));
    member.outline.is_enum && member.outline.choices.iter().copied().filter(is_http).count() < 2
}

impl DecidingSelector {
    fn new(member: &Member<'_>) -> Self {
        let values = member.outline.choices.iter().filter(|_| member.outline.is_enum);
        Self {
            path: member.path.clone(),
            default: member.outline.default.and_then(Value::as_str).map(str::to_owned),
            may_choose_write: values.clone().any(|value| names_write(value)),
            values: values.map(|value| (*value).to_owned()).collect(),
        }
    }

    fn offers_read(&self) -> bool {
        self.values.is_empty() || self.values.iter().any(|value| self.is_read(value))
    }

    /// `None` where it is left out and has no default, and `Some(None)` where its value is not one string.
    fn given<'a>(&'a self, arguments: &'a Value) -> Option<Option<&'a str>> {
        match arguments.pointer(&self.path.pointer) {
            None | Some(Value::Null) => self.default.as_deref().map(Some),
            Some(_) => Some(self.path.find(arguments).and_then(Value::as_str)),
        }
    }

    fn is_read(&self, value: &str) -> bool {
        let lower = value.to_lowercase();
        // `read` marks something beside `unread` and is a permission beside `admin`. `show` beside `hide` changes it.
        let is_opposite = |other: &String| {
            other.to_lowercase().strip_prefix("un") == Some(&lower)
                || matches!(
                    (&*lower, &*other.to_lowercase()),
                    ("show", "hide") | ("read", "admin" | "all" | "none")
                )
        };
        asks_for_read(value)
            && !value.contains(char::is_whitespace)
            && !verbs::AMBIGUOUS_OPERATIONS.has(&lower)
            && !self.values.iter().any(is_opposite)
    }
}
