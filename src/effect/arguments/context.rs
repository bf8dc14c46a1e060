//! Infers an argument's role from its key, its schema and the tool that takes it.

use super::hints::{LanguageHints, is_condition};
use super::paths::{is_path_key, output_role, path_role};
use super::role::{Argument, ArgumentRole, Callee, CodeRole, Selector};
use super::runner::{DefinitionEvidence, Runner};
use super::selector::asks_for_read;
use crate::catalog::words;
use crate::effect::description::{Claim, Claims, is_writing_switch};
use crate::effect::name::Name;
use crate::effect::vocabulary::{keys, prose};

/// What a tool's name, description and keys say about each of its arguments.
pub struct Context {
    pub hints: LanguageHints,
    pub runner: Runner,
    pub claims: Claims,
    claims_to_read: bool,
    /// The name says that the tool makes something, such as a screenshot.
    makes_files: bool,
    /// The name has a programming language: `run_python`.
    names_interpreter: bool,
}

impl Context {
    pub fn new(evidence: &DefinitionEvidence<'_>) -> Self {
        let DefinitionEvidence { name, claims, folded_keys, declarations, claims_to_read, .. } = *evidence;
        let runs_sql = declarations.options.sql_dialect.is_some() || declarations.options.finds_tables;
        let hints = LanguageHints::new(name, claims, folded_keys, runs_sql);
        let runner = Runner::new(evidence, |folded| !hints.settled(folded).is_empty());
        let names_interpreter = name.words().iter().any(|word| prose::CODE.has(word) && word != "shell");
        Self {
            names_interpreter,
            hints,
            runner,
            claims,
            claims_to_read,
            makes_files: keys::PRODUCTS.has_any(name.words()),
        }
    }

    pub fn role(&self, argument: &Argument<'_>) -> ArgumentRole {
        let Argument { key, folded, outline, claims, is_required } = *argument;
        let may_be_product = self.makes_files || (self.claims.has(Claim::OffersToSave) && !is_required);
        let is_query = keys::QUERIES.has(folded);
        let is_document =
            is_query && outline.members.is_empty() && self.claims_to_read && !self.runner.makes_requests;
        let switches_on = claims.switches_on && outline.admits("boolean");
        let mut role = ArgumentRole {
            output: output_role(argument, may_be_product),
            writes_when: switch(key, folded).or(switches_on.then_some(true)),
            is_firm_switch: keys::FIRM_SWITCHES.has(folded),
            is_inner_arguments: keys::INNER_ARGUMENTS.ends(folded),
            is_filter: keys::FILTERS.has(folded) || is_document,
            path: path_role(folded),
            is_url: keys::URL_ENDINGS.ends(folded),
            is_phrase: is_query || keys::PATTERN_ENDINGS.ends(folded) || keys::INERT.ends(folded),
            is_table: keys::TABLES.has(folded),
            ..ArgumentRole::default()
        };
        if self.runner.is_router && folded == "command" {
            return ArgumentRole { callee: Callee::Yes, ..role };
        }
        if !outline.is_enum {
            role.statement = self.hints.statement(argument);
            (role.sql_part, role.is_condition) = (self.hints.sql_part(argument), is_condition(argument));
        }
        // The `command` of `execute_sql` is SQL, and nothing else.
        if outline.is_enum || self.hints.settled(folded).is_empty() {
            let is_routine =
                self.hints.runs_statement && keys::ROUTINES.has(folded) && argument.is_free_text();
            role.callee = if is_routine { Callee::Yes } else { self.runner.callee(argument) };
            role.selector = selector(argument);
            if !outline.is_enum {
                (role.command, role.code) =
                    (self.runner.command(argument, self.runs_something()), self.code(argument));
                let is_bound = self.hints.runs_statement && keys::BOUND_VALUES.ends(folded);
                role.is_searched = !keys::INERT.ends(folded) && !is_bound;
                role.may_be_command = (self.runner.runs || !is_query) && !self.is_foreign_code(folded);
            }
        }
        role
    }

    fn runs_something(&self) -> bool {
        self.runner.runs || self.claims.has(Claim::RunsCode)
    }

    /// Whether the key, or the tool's name, shows code in a language that is no shell's.
    fn is_foreign_code(&self, folded: &str) -> bool {
        matches!(folded, "expression" | "function" | "javascript" | "js" | "jscode" | "python")
            || (self.names_interpreter && keys::TEXTS.has(folded))
    }

    fn code(&self, argument: &Argument<'_>) -> CodeRole {
        let Argument { folded, claims, .. } = *argument;
        let is_described = keys::TEXTS.has(folded) && claims.has(Claim::IsCode);
        let is_code = is_script_key(folded) || keys::PROGRAMS.has(folded) || is_described;
        let may_be_run =
            self.runs_something() || !self.claims_to_read || (is_described && folded.starts_with("expr"));
        let is_path = is_path_key(folded) && (self.runs_something() || self.hints.runs_statement);
        if (is_code && (self.runner.runs || claims.has(Claim::IsRun)))
            || (is_path && claims.has(Claim::IsStatementFile))
        {
            CodeRole::Yes
        } else if is_script_key(folded) || (is_code && may_be_run) {
            CodeRole::Maybe
        } else if is_path && self.hints.runs_statement {
            CodeRole::IfScriptFile
        } else {
            CodeRole::No
        }
    }
}

fn is_script_key(folded: &str) -> bool {
    (keys::SCRIPT_ENDINGS.ends(folded) && !keys::NOT_SCRIPTS.ends(folded)) || folded == "js"
}

fn selector(argument: &Argument<'_>) -> Selector {
    let (folded, choices) = (argument.folded, || argument.outline.choices.iter().copied());
    let offers_both =
        || choices().any(asks_for_read) && choices().any(|choice| Name::new(choice).has_plain_write());
    // GraphQL's `operationName` only picks among the operations of a document, which are all checked.
    let names_operation = matches!(folded, "methodname" | "operationname") && argument.key.contains('_');
    if (keys::LOOSE_SELECTORS.has(folded) || names_operation) && !offers_both() {
        Selector::Maybe
    } else if keys::SELECTORS.has(folded) || (keys::POSSIBLE_SELECTORS.has(folded) && offers_both()) {
        Selector::Yes
    } else {
        Selector::No
    }
}

fn switch(key: &str, folded: &str) -> Option<bool> {
    if keys::SAFETIES.has(folded) {
        return Some(false);
    }
    let words = words(key);
    let leads = words.iter().take_while(|word| keys::SWITCH_LEADS.has(word)).count();
    let phrase = words.split_at(leads).1;
    let is_afterwards =
        matches!(phrase, [verb, after, ..] if keys::BARE_SWITCHES.has(verb) && after == "after");
    // In a key, `commits` is a plural.
    let asks = phrase.first().is_some_and(|verb| keys::SWITCH_VERBS.has(verb)) && is_writing_switch(phrase);
    (asks || keys::SWITCH_VERBS.has(folded) || keys::BARE_SWITCHES.has(folded) || is_afterwards)
        .then_some(true)
}
