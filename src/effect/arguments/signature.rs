//! The roles of a tool's arguments. A key has its role at any depth, and in any spelling.

use std::collections::{HashMap, HashSet};

use serde_json::Value;

use super::context::Context;
use super::hints::named_in_key;
use super::role::{Argument, ArgumentRole, Callee, Selector};
use super::runner::DefinitionEvidence;
use super::selector::{asks_for_read, asks_for_write};
use crate::catalog::{Outline, Outliner, Tool};
use crate::effect::declarations::Declarations;
use crate::effect::description::{Claims, docstring_entries};
use crate::effect::languages::StatementRole;
use crate::effect::languages::sql::SqlPart;
use crate::effect::name::Name;
use crate::effect::vocabulary::keys;
use crate::wire::fold_case;

pub struct Signature {
    pub context: Context,
    pub top_level: HashSet<String>,
    /// By the key as the schema spells it.
    declared: HashMap<String, ArgumentRole>,
    /// The same roles, by the folded key.
    folded: HashMap<String, ArgumentRole>,
    /// What the descriptions of each key claim.
    claims: HashMap<String, Claims>,
    /// The declared statements, taken together.
    pub statements: StatementRole,
    /// A key shows that the tool takes a statement, whatever any description says.
    pub has_statement_key: bool,
    /// A declared argument names another tool.
    pub takes_callee: bool,
    /// A selector may be given a value that reads.
    pub offers_read: bool,
    /// A selector's `enum` has a value that writes.
    pub offers_write: bool,
}

impl Signature {
    pub fn new(tool: &Tool, name: &Name, declarations: &Declarations, claims_to_read: bool) -> Self {
        let outliner = Outliner::new(tool.input_schema());
        let (spelled, keys): (Vec<_>, Vec<_>) =
            outliner.properties().map(|(key, _)| (key, fold_case(key))).unzip();
        let claims = Claims::of(tool.description());
        let top = outliner.outline(tool.input_schema()).members;
        let has_top = |is_key: fn(&str) -> bool, kind| {
            top.iter().any(|(key, schema)| is_key(&fold_case(key)) && outliner.outline(schema).is_only(kind))
        };
        let context = Context::new(&DefinitionEvidence {
            has_command_with_parameters: has_top(|key| key == "command", "string")
                && has_top(|key| keys::INNER_ARGUMENTS.has(key), "object"),
            name,
            claims,
            keys: &spelled,
            folded_keys: &keys,
            declarations,
            claims_to_read,
        });
        let mut signature = Self {
            context,
            top_level: top.iter().map(|(key, _)| (*key).to_owned()).collect(),
            declared: HashMap::new(),
            folded: HashMap::new(),
            claims: HashMap::new(),
            statements: StatementRole::default(),
            has_statement_key: false,
            takes_callee: false,
            offers_read: false,
            offers_write: false,
        };
        let mut docstring: HashMap<_, Claims> = HashMap::new();
        for (key, text) in docstring_entries(tool.description()) {
            docstring
                .entry(key)
                .and_modify(|claims| *claims = *claims | Claims::of(text))
                .or_insert_with(|| Claims::of(text));
        }
        let required: HashSet<_> = required(tool).collect();
        // Through `$ref`, one text may describe thousands of arguments.
        let mut by_text: HashMap<*const str, Claims> = HashMap::new();
        for ((key, schema), folded) in outliner.properties().zip(&keys) {
            let outline = outliner.outline(schema);
            let claims = outline
                .descriptions
                .iter()
                .fold(docstring.get(key).copied().unwrap_or_default(), |claims, text| {
                    claims | *by_text.entry(*text).or_insert_with(|| Claims::of(text))
                });
            signature.add(&Argument {
                key,
                folded,
                outline: &outline,
                claims,
                is_required: required.contains(key),
            });
        }
        for ((key, _), folded) in outliner.properties().zip(&keys) {
            signature
                .declared
                .insert(key.to_owned(), signature.folded.get(folded).copied().unwrap_or_default());
        }
        signature
    }

    fn add(&mut self, argument: &Argument<'_>) {
        let (role, choices) = (self.context.role(argument), &argument.outline.choices);
        self.folded
            .entry(argument.folded.to_owned())
            .and_modify(|known| *known = known.merge(role))
            .or_insert(role);
        self.takes_callee |= role.callee >= Callee::WithArguments;
        let holds_text = argument.outline.admits("string") || argument.outline.admits("object");
        if role.statement.is_statement() && holds_text {
            self.statements = self.statements.merge(role.statement);
            self.has_statement_key |= self.context.hints.is_statement_key(argument.folded);
        }
        if role.selector != Selector::No && (keys::SELECTORS.has(argument.folded) || !choices.is_empty()) {
            self.offers_read |= choices.is_empty() || choices.iter().copied().any(asks_for_read);
            self.offers_write |= choices.iter().copied().any(asks_for_write);
        }
        let claims = self.claims.entry(argument.key.to_owned()).or_default();
        *claims = *claims | argument.claims;
    }

    /// The role of a key that is spelled as the schema declares it.
    pub fn declared(&self, key: &str) -> Option<ArgumentRole> {
        self.declared.get(key).copied()
    }

    /// The role of any key. A server may act on one that its schema does not declare.
    pub fn role(&self, key: &str) -> ArgumentRole {
        self.declared(key).unwrap_or_else(|| {
            let folded = &fold_case(key);
            self.folded.get(folded).copied().unwrap_or_else(|| {
                self.context.role(&Argument {
                    key,
                    folded,
                    outline: &Outline::default(),
                    claims: Claims::default(),
                    is_required: false,
                })
            })
        })
    }

    /// The role of a key inside a filter, where it is the name of a field unless it plainly holds a statement.
    pub fn field_role(&self, key: &str) -> ArgumentRole {
        let (role, folded) = (self.role(key), fold_case(key));
        let is_statement =
            keys::QUERIES.has(&folded) || keys::STATEMENTS.has(&folded) || !named_in_key(&folded).is_empty();
        ArgumentRole {
            statement: if is_statement { role.statement } else { StatementRole::default() },
            sql_part: role.sql_part.map(|part| part.min(SqlPart::Value)),
            is_filter: true,
            ..ArgumentRole::default()
        }
    }

    pub fn claims(&self, key: &str) -> Claims {
        self.claims.get(key).copied().unwrap_or_default()
    }

    pub fn declares(&self, has_role: impl Fn(&ArgumentRole) -> bool) -> bool {
        self.folded.values().any(has_role)
    }
}

pub fn required(tool: &Tool) -> impl Iterator<Item = &str> {
    let keys = tool.input_schema().get("required").and_then(Value::as_array);
    keys.into_iter().flatten().filter_map(Value::as_str)
}
