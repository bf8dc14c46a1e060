//! Checks the arguments that the operator has declared. The scan skips them.

use serde_json::Value;

use super::arguments::{Findings, Signature, objections};
use super::declarations::{ArgumentPath, Declarations, is_command_language};
use super::facts::{Effect, Objection, ObjectionKind};
use super::languages::{LanguageSet, Passed, StatementRole};
use crate::config::LanguageName;

/// The languages that the operator has named for the tool's statements.
pub fn languages(declarations: &Declarations) -> LanguageSet {
    let named = declarations.statements.iter().filter_map(|(_, language)| *language);
    named.fold(LanguageSet::NONE, |set, language| set | LanguageSet::with_id(language.into()))
}

/// Each declared statement must be there, and be proven to read unless its language cannot be.
pub fn check_statements(
    declarations: &Declarations,
    signature: &Signature,
    arguments: &Value,
    findings: &mut Findings,
) {
    let statements = declarations.statements.iter().filter(|(_, language)| !is_command_language(*language));
    for (path, language) in statements {
        let values = match path.find(arguments) {
            Some(Value::Array(items)) if !items.is_empty() => items.as_slice(),
            given => std::slice::from_ref(given.unwrap_or(&Value::Null)),
        };
        for value in values {
            let checked = value.as_str().map(|text| {
                let role = role(*language, signature.role(path.key()).statement, text, declarations);
                role.check(text, &declarations.options, &mut findings.resources)
            });
            match checked {
                Some(Ok(Passed::Proven)) => findings.has_proven_statement = true,
                Some(Ok(Passed::Unproven)) if language.is_some() => findings.has_unproven_statement = true,
                Some(Ok(Passed::Unproven)) | None => findings.object(missing(path)),
                Some(Err(error)) => {
                    findings.has_refused_statement = true;
                    findings.object(objections::statement(&path.written, error).at(&path.pointer));
                }
            }
        }
    }
}

/// Without a `language`, the rule stands for SQL or GraphQL, and for only one of them where there is a sign of it.
fn role(
    language: Option<LanguageName>,
    inferred: StatementRole,
    text: &str,
    declarations: &Declarations,
) -> StatementRole {
    if let Some(language) = language {
        return StatementRole::in_language(LanguageSet::with_id(language.into()));
    }
    let graphql = LanguageSet::with_id("graphql");
    let expected = match inferred.expected.prover() {
        Some(prover) => LanguageSet::with_id(prover.id()),
        None if declarations.options.sql_dialect.is_none()
            && graphql.iter().any(|language| language.recognizes(text)) =>
        {
            graphql
        }
        None => LanguageSet::sql(),
    };
    StatementRole { expected, possible: LanguageSet::sql(), ..StatementRole::default() }
}

fn missing(path: &ArgumentPath) -> Objection {
    let ArgumentPath { written, pointer, .. } = path;
    let reason = format!("the operator allows this tool only where `{written}` is a read-only statement");
    let next_step = format!("Put one such statement in `{written}`, once and under exactly that name.");
    Objection::new(ObjectionKind::Statement, Effect::Unknown, reason, next_step).at(pointer)
}
