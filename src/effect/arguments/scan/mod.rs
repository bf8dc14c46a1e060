//! One pass over the arguments of a call, into arrays, objects and JSON that is passed as a string.

mod embedded_json;
mod quotes;

use std::fmt::Write as _;
use std::sync::Arc;

use serde_json::{Map, Value};

use super::defaults::{UnsafeDefault, UnsafeDefaults};
use super::findings::{Findings, shown};
use super::inner::find_calls;
use super::objections;
use super::role::{ArgumentRole, Callee, CommandRole, PathRole, Selector};
use super::selector::names_write;
use super::signature::Signature;
use super::values::{Checker, Text, ToolKind};
use crate::effect::declarations::Declarations;
use crate::effect::facts::{Objection, ObjectionKind};
use crate::effect::languages::{Passed, StatementRole, WRITING_STAGES};
use crate::effect::name::Name;
use crate::effect::vocabulary::keys;
use crate::wire::{fold_case, pointer_step};

/// What is known of a value from the keys that lead to it.
#[derive(Clone, Copy, Default)]
struct Position<'a> {
    role: ArgumentRole,
    /// Every key on the way is spelled as the schema declares it.
    is_declared: bool,
    /// It is a member of a filter, at any depth.
    is_data: bool,
    /// It is among the arguments of an inner call, at any depth.
    is_inner: bool,
    unsafe_defaults: &'a [Arc<UnsafeDefault>],
    /// How many strings of JSON it is inside.
    string_depth: usize,
}

/// The parts of an inner call that one object has shown so far: `{"tool": "write_file", "arguments": {}}`.
#[derive(Default)]
struct CallParts {
    /// The objections to the members that would name the tool.
    callees: Findings,
    has_arguments: bool,
}

pub struct Scan<'a> {
    signature: &'a Signature,
    declarations: &'a Declarations,
    defaults: &'a UnsafeDefaults,
    checker: Checker<'a>,
    /// A JSON pointer to the current value. It ends at a string that holds JSON.
    pointer: String,
    /// Pointers to the arguments that are checked elsewhere.
    checked_elsewhere: &'a [&'a str],
    /// One for each open object.
    objects: Vec<CallParts>,
    findings: Findings,
}

impl<'a> Scan<'a> {
    pub fn new(
        signature: &'a Signature,
        declarations: &'a Declarations,
        defaults: &'a UnsafeDefaults,
        checker: Checker<'a>,
    ) -> Self {
        Self {
            signature,
            declarations,
            defaults,
            checker,
            pointer: String::new(),
            checked_elsewhere: &[],
            objects: Vec::new(),
            findings: Findings::default(),
        }
    }

    pub fn arguments(mut self, arguments: &Value, checked_elsewhere: &'a [&'a str]) -> Findings {
        self.checked_elsewhere = checked_elsewhere;
        let top = Position { is_declared: true, unsafe_defaults: &self.defaults.top, ..Position::default() };
        self.value(top, "", arguments);
        self.findings
    }

    /// Scans one argument by itself.
    pub fn member(mut self, key: &str, value: &Value) -> Findings {
        let position = self.enter(Position::default(), key);
        self.value(position, key, value);
        self.findings
    }

    fn value(&mut self, position: Position<'a>, key: &str, value: &Value) {
        if self.declarations.is_statement(&self.pointer) || self.checked_elsewhere.contains(&&*self.pointer) {
            return;
        }
        match value {
            Value::Object(members) => self.object(position, key, members),
            Value::Array(items) => {
                // An argv is one command line.
                if self.checker.searches(position.role)
                    && let Some(words) = items.iter().map(Value::as_str).collect::<Option<Vec<_>>>()
                    && self.checker.looks_like_command(position.role, &words.join(" "))
                {
                    self.add(objections::unchecked_command(key));
                }
                let length = self.pointer.len();
                for (index, item) in items.iter().enumerate() {
                    let _ = write!(self.pointer, "/{index}");
                    self.value(position, key, item);
                    self.pointer.truncate(length);
                }
            }
            Value::String(text) => self.text(position, key, text),
            Value::Bool(flag) => self.scalar(position, key, if *flag { "true" } else { "false" }),
            Value::Number(number) => self.scalar(position, key, number.as_str()),
            Value::Null => {}
        }
    }

    fn object(&mut self, mut position: Position<'a>, key: &str, members: &Map<String, Value>) {
        position.role.is_filter &=
            !is_request(key, || keys::REQUEST_PARTS.iter().any(|part| members.contains_key(part)));
        self.open_object(position, key, members.is_empty());
        // To an executor, a name is that of a routine, which says nothing about what it does.
        if self.signature.takes_callee
            && position.is_declared
            && !position.is_inner
            && self.checker.tool_kind != ToolKind::Executes
            && !self.findings.is_full()
        {
            self.findings.inner_calls.extend(find_calls(members, &self.pointer, self.signature));
        }
        let length = self.pointer.len();
        for (key, value) in members {
            self.pointer.push_str(&pointer_step(key));
            let inner = self.enter(position, key);
            self.value(inner, key, value);
            self.pointer.truncate(length);
        }
        self.close_object();
        self.check_defaults(position, |default| default.applies_to(members.get(&default.key)));
    }

    fn check_defaults(&mut self, position: Position<'a>, is_left_out: impl Fn(&UnsafeDefault) -> bool) {
        for default in position.unsafe_defaults {
            if self.findings.is_full() {
                return;
            }
            let pointer = format!("{}{}", self.pointer, pointer_step(&default.key));
            if is_left_out(default) && !self.checked_elsewhere.contains(&&*pointer) {
                self.findings.object(default.objection.clone().at(&pointer));
            }
        }
    }

    fn open_object(&mut self, position: Position<'a>, key: &str, is_empty: bool) {
        if position.role.output == PathRole::Yes && !is_empty {
            self.add(objections::output_path(key));
        }
        if position.role.command == CommandRole::Line && !is_empty {
            self.add(objections::unchecked_command(key));
        }
        if let Some(outer) = self.objects.last_mut() {
            outer.has_arguments |= position.role.is_inner_arguments || self.checker.searches(position.role);
        }
        let has_arguments = self.objects.is_empty() && self.signature.context.runner.takes_inner_arguments;
        self.objects.push(CallParts { has_arguments, ..CallParts::default() });
    }

    fn close_object(&mut self) {
        if let Some(CallParts { callees, has_arguments: true }) = self.objects.pop() {
            callees.objections.into_iter().for_each(|objection| self.findings.object(objection));
        }
    }

    /// Steps from an object to its member `key`, which may itself ask for a write.
    fn enter(&mut self, outer: Position<'a>, key: &str) -> Position<'a> {
        let is_data = outer.is_data || outer.role.is_filter;
        let mut role = if is_data { self.signature.field_role(key) } else { self.signature.role(key) };
        role.is_searched &= outer.role.is_searched || self.objects.len() <= 1;
        let is_inner = outer.is_inner || outer.role.is_inner_arguments;
        if is_inner && role.callee == Callee::Yes {
            // The dispatcher's `name` says nothing about an inner tool's argument of that name.
            role.callee =
                if keys::TOOLS.has(&fold_case(key)) { Callee::WithArguments } else { Callee::Maybe };
        }
        if outer.role.command >= CommandRole::Maybe && !keys::POSSIBLE_SELECTORS.has(&fold_case(key)) {
            role.command = role.command.max(outer.role.command);
        }
        if key.starts_with('$') && WRITING_STAGES.has(&fold_case(key)) {
            self.add(objections::writing_stage(key));
        }
        if outer.role.selector != Selector::No || outer.role.statement != StatementRole::default() {
            self.inherit(outer.role, key, &mut role);
        }
        if let Some(parts) = self.objects.last_mut() {
            parts.has_arguments |= role.is_inner_arguments && keys::INNER_ARGUMENTS.has(&fold_case(key));
        }
        Position {
            role,
            is_declared: outer.is_declared && self.signature.declared(key).is_some(),
            is_data,
            is_inner,
            unsafe_defaults: self.defaults.by_parent.get(key).filter(|_| !is_data).map_or(&[], Vec::as_slice),
            string_depth: outer.string_depth,
        }
    }

    /// A selector or a statement may be an object, with the value that counts inside it.
    fn inherit(&mut self, outer: ArgumentRole, key: &str, role: &mut ArgumentRole) {
        let folded = fold_case(key);
        if keys::POSSIBLE_SELECTORS.has(&folded) {
            role.selector = role.selector.max(outer.selector);
        }
        if keys::QUERIES.has(&folded)
            || (keys::TEXTS.has(&folded) && (outer.statement.is_statement() || !outer.is_filter))
        {
            role.statement = role.statement.merge(outer.statement);
        }
        // A command may be an object whose key is the verb: `{"drop": "orders"}`.
        let name = Name::new(&shown(key));
        let is_command =
            outer.selector != Selector::No || (outer.statement.is_statement() && name.words().len() == 1);
        if is_command && name.has_plain_write() && names_write(key) {
            self.add(objections::write(
                ObjectionKind::Selector,
                key,
                "it names an operation that writes",
                "Use an operation that only reads.",
            ));
        }
    }

    fn text(&mut self, position: Position<'a>, key: &str, value: &str) {
        let trimmed = value.trim_start_matches(|c: char| c.is_whitespace() || c == '\u{feff}');
        if trimmed.is_empty() {
            return;
        }
        let role = position.role;
        match self.checker.text(&Text { key, pointer: &self.pointer, value, role }, &mut self.findings) {
            Some(Passed::Proven) => self.findings.has_proven_statement |= position.is_declared,
            Some(Passed::Unproven) => self.findings.has_unproven_statement |= role.statement.is_statement(),
            None => self.findings.has_refused_statement |= role.statement.is_statement(),
        }
        if self.may_name_tool(role, value)
            && let Some(parts) = self.objects.last_mut()
        {
            parts.callees.object(objections::inner_call(key).at(&self.pointer));
        }
        let is_content =
            || self.checker.tool_kind == ToolKind::Writes && keys::CONTENTS.ends(&fold_case(key));
        if trimmed.starts_with(['{', '[', '"']) && !is_content() {
            self.embedded_json(position, key, trimmed);
        }
    }

    fn may_name_tool(&self, role: ArgumentRole, value: &str) -> bool {
        let is_write = || Name::new(&shown(value)).words().len() > 1 && names_write(value);
        match (role.callee, self.checker.tool_kind) {
            (Callee::WithArguments, _) => true,
            (Callee::Yes, _) | (_, ToolKind::Writes) => false,
            (Callee::Maybe, _) => names_write(value) && Name::new(&shown(value)).has_plain_write(),
            (Callee::No, _) => self.checker.searches(role) && role.selector == Selector::No && is_write(),
        }
    }

    fn scalar(&mut self, position: Position<'a>, key: &str, value: &str) {
        if let Some(objection) = self.checker.switch(key, position.role, value) {
            self.add(objection);
        }
    }

    fn add(&mut self, objection: Objection) {
        self.findings.object(objection.at(&self.pointer));
    }
}

/// Whether a `query` is a whole request, with its filter inside it.
fn is_request(key: &str, has_request_part: impl FnOnce() -> bool) -> bool {
    keys::QUERIES.has(&fold_case(key)) && has_request_part()
}
