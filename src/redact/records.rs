//! Finds the values that nested data marks as secret: by a key above them, by a name beside them, or by what
//! their record declares. The rules are the same for JSON, YAML, markup, printed values and rows.

use super::commands::Program;
use super::declarations::{self, Member, PendingValue, Record};
use super::inherited::Inherited;
use super::keys::{KeyRole, RecentKeys};
use super::mark::{Mark, Meaning};
use super::names::{NameClass, NameClassifier, repeats_name};
use super::threshold::{SecretRule, Threshold};
use crate::text::event::{Event, Scalar};
use crate::text::rows;
use crate::text::span::cut;

#[derive(Default)]
struct Container<'t> {
    key: &'t str,
    inherited: Inherited,
    /// Where its part of each of the reader's stacks starts.
    members: usize,
    pending: usize,
    sensitive: usize,
    /// How many items it has had, and the last of them with the rule for that as a name.
    items: usize,
    previous: (&'t str, Option<SecretRule>),
    /// Whether it holds the arguments of a call such as `define(name, value)`.
    is_setter: bool,
    is_header: bool,
    is_secret: bool,
    is_resource: bool,
}

pub struct Records<'n, 't> {
    names: &'n NameClassifier<'n>,
    keys: RecentKeys<'t>,
    key: Option<&'t str>,
    open: Vec<Container<'t>>,
    members: Vec<Member<'t>>,
    pending: Vec<PendingValue<'t>>,
    sensitive: Vec<&'t str>,
    /// The program whose arguments are being listed.
    program: Option<&'static Program>,
    marks: Vec<Mark<'t>>,
    /// Whether some name that matters stood where a header may be.
    pub may_have_header: bool,
}

impl<'n, 't> Records<'n, 't> {
    pub fn new(names: &'n NameClassifier<'n>) -> Self {
        let (open, members, pending, sensitive, marks) = Default::default();
        Self {
            names,
            keys: RecentKeys::default(),
            key: None,
            open,
            members,
            pending,
            sensitive,
            program: None,
            marks,
            may_have_header: names.personal_data,
        }
    }

    pub fn read(&mut self, event: Event<'t>) {
        match (event, self.key.take()) {
            (Event::Key(key), _) => self.key = Some(key),
            (Event::Open, key) => self.open(key),
            (Event::Call(name), _) => self.call(name),
            (Event::Close, _) => self.close(),
            (Event::Scalar(scalar), Some(key)) => self.member(key, scalar),
            (Event::Scalar(scalar), None) => self.item(scalar),
        }
    }

    /// Reads a row as a record whose keys are the columns.
    pub fn row(&mut self, columns: &[&'t str], cells: impl IntoIterator<Item = Scalar<'t>>) {
        self.open(None);
        columns.iter().zip(cells).for_each(|(column, cell)| self.member(column, cell));
        self.close();
    }

    /// Closes what is still open, and hands over the marks so far.
    pub fn take_marks(&mut self) -> Vec<Mark<'t>> {
        while !self.open.is_empty() {
            self.close();
        }
        self.key = None;
        std::mem::take(&mut self.marks)
    }

    fn inherited(&self) -> Inherited {
        self.open.last().map(|parent| parent.inherited).unwrap_or_default()
    }

    fn open(&mut self, key: Option<&'t str>) {
        let meaning = key.map(|key| (key, self.keys.meaning(key, self.names)));
        let mut inherited = meaning.map_or_else(
            || self.inherited(),
            |(key, meaning)| self.inherited().under(key, meaning, self.open.len()),
        );
        let is_row = key.is_none() && inherited.value_of.is_some_and(|(_, role)| role == KeyRole::Data);
        if is_row || meaning.is_some_and(|(key, (role, _))| key == "metadata" || role == KeyRole::Content) {
            (inherited.value_of, inherited.is_pending) = (None, false);
        }
        if let Some(parent) = self.open.last_mut() {
            parent.is_resource |= key.is_some_and(|key| key == "instances" || key == "values");
            (parent.items, parent.previous) = (parent.items + usize::from(key.is_none()), ("", None));
        }
        self.push(key.unwrap_or_default(), inherited, false);
    }

    fn call(&mut self, name: &'t str) {
        let verb = name.rsplit('.').next().unwrap_or(name);
        let is_setter =
            ["define", "set", "put"].iter().any(|start| cut(verb, start.len()).0.eq_ignore_ascii_case(start));
        let rule = self.names.secret_rule(verb).filter(|rule| is_setter && rule.threshold == Threshold::Any);
        self.push(
            "",
            Inherited { rule, is_exempt: self.inherited().is_exempt, ..Inherited::default() },
            is_setter,
        );
    }

    fn push(&mut self, key: &'t str, inherited: Inherited, is_setter: bool) {
        let (members, pending, sensitive) = (self.members.len(), self.pending.len(), self.sensitive.len());
        self.open.push(Container {
            key,
            inherited,
            members,
            pending,
            sensitive,
            is_setter,
            is_header: rows::is_header_key(key),
            ..Container::default()
        });
    }

    fn member(&mut self, key: &'t str, scalar: Scalar<'t>) {
        let (role, class) = self.keys.meaning(key, self.names);
        let inherited = self.inherited().under(key, (role, class), self.open.len());
        let is_by_own_key = matches!(class, NameClass::Secret(_));
        if inherited.is_exempt {
            return;
        }
        if let Some(rule) = inherited.rule.filter(|_| !repeats_name(key, scalar.text)) {
            self.marks.push(Mark { scalar, meaning: Meaning::Secret(rule), is_by_own_key });
        } else if role == KeyRole::Id
            && self.names.personal_data
            && scalar.text.len() >= 13
            && key != "number"
        {
            self.mark(scalar, Meaning::Id);
        }
        if inherited.names_sensitive {
            self.sensitive.extend(
                [(role == KeyRole::Value).then_some(scalar.text), (scalar.text == "true").then_some(key)]
                    .into_iter()
                    .flatten(),
            );
            return;
        }
        // Version 2 of Vault's store has these in the `metadata` beside the secret's `data`.
        if matches!(key, "deletion_time" | "created_time")
            && let [.., record, Container { key: "metadata", .. }] = self.open.as_mut_slice()
        {
            record.is_secret = true;
        }
        if matches!(key, "command" | "cmd" | "program") {
            self.program = Program::named(scalar.text);
        }
        if !self.open.is_empty() {
            self.members.push(Member { key, role, scalar });
            self.keep(key, scalar, inherited);
        }
    }

    fn item(&mut self, scalar: Scalar<'t>) {
        let as_name = if scalar.text.len() <= 64 { self.names.secret_rule(scalar.text) } else { None };
        self.may_have_header =
            self.may_have_header || as_name.is_some() || KeyRole::of(scalar.text).holds_value();
        let Some(list) = self.open.last_mut().filter(|list| !list.inherited.is_exempt) else { return };
        let (previous, named) = std::mem::replace(&mut list.previous, (scalar.text, as_name));
        list.items += 1;
        let paired = named
            .filter(|_| !scalar.text.starts_with("--") && !repeats_name(previous, scalar.text))
            .and_then(|rule| match list.items {
                _ if previous.starts_with('-') => {
                    Some(rule).filter(|_| !previous.contains(['=', ' ']) && !scalar.text.starts_with('-'))
                }
                2 if list.is_setter => Some(rule),
                // Pairs, or names and values by turns, as Redis lists them.
                items => items.is_multiple_of(2).then(|| rule.doubted()),
            });
        let (key, inherited, is_first) = (list.key, list.inherited, list.items == 1);
        paired.into_iter().chain(inherited.rule).for_each(|rule| self.mark(scalar, Meaning::Secret(rule)));
        match self.program.and_then(|program| program.password_in(previous, scalar.text)) {
            Some(text) => self.mark(Scalar { text, ..scalar }, Meaning::Secret(SecretRule::PASSWORD)),
            None if scalar.text.starts_with(|c: char| c.is_ascii_lowercase() || c == '/')
                && (is_first || matches!(previous, "sudo" | "exec" | "--")) =>
            {
                self.program = Program::named(scalar.text).or(self.program.filter(|_| key == "args"))
            }
            None => {}
        }
        self.keep(key, scalar, inherited);
    }

    fn keep(&mut self, key: &'t str, scalar: Scalar<'t>, inherited: Inherited) {
        let is_word = || {
            !scalar.is_quoted
                && matches!(scalar.text, "null" | "true" | "false" | "None" | "True" | "False" | "NULL" | "~")
        };
        if (inherited.is_pending || inherited.value_of.is_some()) && !is_word() {
            self.pending.push(PendingValue { key, scalar, value_of: inherited.value_of });
        }
    }

    fn mark(&mut self, scalar: Scalar<'t>, meaning: Meaning) {
        self.marks.push(Mark::new(scalar, meaning));
    }

    fn close(&mut self) {
        let depth = self.open.len();
        let Some(record) = self.open.pop() else { return };
        let is_judged = self.judge(&record, depth);
        // What was judged is dropped, so that nested records do not read it again.
        if is_judged || !record.inherited.is_pending {
            self.pending.truncate(record.pending);
        }
        if !record.inherited.names_sensitive {
            self.sensitive.truncate(record.sensitive);
        }
        self.members.truncate(record.members);
    }

    /// Marks the values of a record that has been read whole. Returns whether it said anything about them.
    fn judge(&mut self, record: &Container<'t>, depth: usize) -> bool {
        let members = self.members.get(record.members..).unwrap_or_default();
        let declared = |member: &Member<'t>| Mark::new(member.scalar, Meaning::Secret(SecretRule::DECLARED));
        self.marks.extend(declarations::standard_secrets(members).map(declared));
        let pending = self.pending.get(record.pending..).unwrap_or_default();
        // The columns of a header are records in a list.
        if !self.may_have_header
            && record.key.is_empty()
            && (members.len() == 1 || self.open.last().is_some_and(|list| list.is_header))
        {
            let names_value = |member: &Member<'_>| {
                self.names.secret_rule(member.scalar.text).is_some()
                    || KeyRole::of(member.scalar.text).holds_value()
            };
            self.may_have_header = members
                .iter()
                .any(|member| matches!(member.role, KeyRole::Label | KeyRole::Value) && names_value(member));
        }
        if pending.is_empty() {
            return false;
        }
        let sensitive = self.sensitive.get(record.sensitive..).unwrap_or_default();
        let whole = Record {
            members,
            depth,
            is_secret: record.is_secret,
            is_resource: record.is_resource,
            sensitive,
        };
        whole.judge(pending, self.names, &mut self.marks)
    }
}
