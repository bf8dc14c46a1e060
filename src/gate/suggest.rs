//! Rules that would open the reads which the defaults must refuse. A person reviews them; none is applied.

use std::collections::BTreeMap;

use indexmap::IndexSet;
use serde_json::Value;

use super::assessment::{Assessment, Verdict};
use super::refusal::Code;
use super::remedy::glob_for;
use crate::catalog::{Outline, Outliner};
use crate::config::ToolRule;
use crate::effect::{
    ArgumentRole, CodeRole, CommandRole, Definition, Meaning, PathRole, Selector, ToolProfile, asks_for_read,
    asks_for_write, sounds_like_reading,
};
use crate::wire::pointer_step;

/// A rule to put under the tool's exact name.
#[derive(Clone, Debug)]
pub struct Suggestion {
    /// What the rule opens and what to check first, as whole sentences. It quotes nothing of the server's.
    pub why: String,
    pub rule: ToolRule,
}

/// A rule that would open the reads of a refused tool, for a person to review.
pub fn suggest(assessment: &Assessment) -> Option<Suggestion> {
    let Verdict::Refused(refusal) = assessment.verdict() else { return None };
    let is_liftable = matches!(refusal.code, Code::Destructive | Code::WriteVerb | Code::NotProvablyReadOnly);
    let (tool, ToolProfile { definition, signature, .. }) = (assessment.tool(), &assessment.profile);
    if !is_liftable
        || matches!(definition.meaning, Meaning::Destroys(_))
        || glob_for(tool.name(), true).is_none()
    {
        return None;
    }
    let outliner = Outliner::new(tool.input_schema());
    let members = outliner.outline(tool.input_schema()).members;
    let arguments: Vec<_> = members
        .into_iter()
        .map(|(key, schema)| Argument { key, role: signature.role(key), outline: outliner.outline(schema) })
        .collect();
    if assessment.is_hidden_executor() {
        return Some(for_executor(&arguments));
    }
    let cannot_write = signature.statements.expected.iter().map(|language| language.id()).eq(["filter"]);
    // An allow would let through whatever cannot be checked.
    if (definition.is_executor && !cannot_write)
        || definition.stated_write.is_some()
        || signature.declares(|role| role.code == CodeRole::Yes || role.command == CommandRole::Line)
        || signature.context.runner.is_dispatcher
    {
        return None;
    }
    if let Some(selector) = arguments.iter().find(|argument| argument.chooses_operation()) {
        return for_selector(selector);
    }
    if definition.is_executor && refusal.code == Code::NotProvablyReadOnly {
        let why = "It runs statements in a language that has no way to write. Check that it takes no other.";
        return Some(allow(why, ToolRule::default()));
    }
    let can_save = signature.declares(|role| role.output == PathRole::Yes);
    for_whole_tool(definition, tool.description(), can_save)
}

struct Argument<'a> {
    key: &'a str,
    role: ArgumentRole,
    outline: Outline<'a>,
}

impl<'a> Argument<'a> {
    /// The values of its `enum`, or else those that its description quotes.
    fn choices(&self) -> Vec<&'a str> {
        if !self.outline.choices.is_empty() {
            return self.outline.choices.clone();
        }
        let is_word = |text: &&str| {
            !text.is_empty() && text.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"_-".contains(&byte))
        };
        let pieces: Vec<_> = self.outline.description.split(['"', '\'', '`']).collect();
        let between_quotes = pieces.get(1..pieces.len().saturating_sub(1)).unwrap_or_default();
        between_quotes.iter().copied().filter(is_word).collect()
    }

    /// A `mode` of `full` or `brief` chooses no operation.
    fn chooses_operation(&self) -> bool {
        let choices = self.choices();
        let is_operation = |choice: &&str| asks_for_read(choice) || asks_for_write(choice);
        self.role.selector != Selector::No && (choices.is_empty() || choices.iter().any(is_operation))
    }
}

fn allow(why: &str, rule: ToolRule) -> Suggestion {
    Suggestion { why: why.to_owned(), rule: ToolRule { allow: true, ..rule } }
}

fn for_executor(arguments: &[Argument<'_>]) -> Suggestion {
    let statement = arguments.iter().find(|argument| argument.role.statement.can_prove());
    let why = "The server marks this tool destructive because it runs any statement. With this rule only \
               read-only statements pass.";
    let is_text = |argument: &&Argument<'_>| argument.outline.members.is_empty();
    allow(
        why,
        ToolRule {
            statement: statement.filter(is_text).map(|argument| pointer_step(argument.key)),
            ..ToolRule::default()
        },
    )
}

fn for_selector(argument: &Argument<'_>) -> Option<Suggestion> {
    let reads: IndexSet<_> = argument.choices().into_iter().filter(|choice| asks_for_read(choice)).collect();
    if reads.is_empty() {
        return None;
    }
    let values = reads.into_iter().map(Value::from).collect();
    let key =
        if argument.key.starts_with('/') { pointer_step(argument.key) } else { argument.key.to_owned() };
    let why = "One argument chooses what this tool does, and these values are named like reads. Check that each \
               only reads.";
    Some(allow(why, ToolRule { when: BTreeMap::from([(key, values)]), ..ToolRule::default() }))
}

fn for_whole_tool(definition: &Definition, description: &str, can_save: bool) -> Option<Suggestion> {
    if matches!(definition.meaning, Meaning::Writes(_)) || !sounds_like_reading(description) {
        return None;
    }
    let is_named_read = matches!(definition.meaning, Meaning::Reads(_));
    let why = match (definition.read_only_hint, definition.destructive_hint) {
        (None, false) => {
            "Its description reads like a read, but a description is no proof. Check that it only reads."
        }
        (None, true) if is_named_read => {
            "Its name and description read like a read, but the server marks it destructive. Find out why first."
        }
        (Some(false), false) if is_named_read && can_save => {
            "The server does not mark it read-only, perhaps because it can save to a file. Calls that name a file \
             stay refused. Check that it writes nothing else."
        }
        _ => return None,
    };
    Some(allow(why, ToolRule::default()))
}
