//! Checks a text in every language that it may be in.

use super::error::StatementError;
use super::interface::{Language, Options};
use super::reads::Reads;
use super::resources::Resources;
use super::set::LanguageSet;
use super::sql::Sql;

/// What is known of an argument's language. Evidence only ever adds to it, and each addition adds checks.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct StatementRole {
    /// The languages that it is said to be in.
    pub expected: LanguageSet,
    /// The languages that it may be in, if it is a statement at all.
    pub possible: LanguageSet,
    /// It is a statement, and could be in any language.
    pub is_unspecified: bool,
    /// The tool's name, or the operator, gives the expected language.
    pub is_named: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Passed {
    Proven,
    /// It shows no write, which proves nothing.
    Unproven,
}

impl StatementRole {
    pub fn in_language(expected: LanguageSet) -> Self {
        Self { expected, is_named: true, ..Self::default() }
    }

    pub fn merge(self, other: Self) -> Self {
        Self {
            expected: self.expected | other.expected,
            possible: self.possible | other.possible,
            is_unspecified: self.is_unspecified || other.is_unspecified,
            is_named: self.is_named || other.is_named,
        }
    }

    pub fn is_statement(self) -> bool {
        self.is_unspecified || !self.expected.is_empty()
    }

    pub fn can_prove(self) -> bool {
        self.prover().is_some() || (self.is_unspecified && self.expected.is_empty())
    }

    fn prover(self) -> Option<&'static dyn Language> {
        let is_alone = self.is_named && !self.is_unspecified && self.expected.iter().count() == 1;
        let named = || self.expected.iter().find(|language| is_alone && language.can_prove_if_named());
        self.expected.prover().or_else(named)
    }

    /// The language that can prove the text is fixed before the text is read, so the agent cannot pick it.
    pub fn check(
        self,
        text: &str,
        options: &Options,
        resources: &mut Resources,
    ) -> Result<Passed, StatementError> {
        let candidates = if self.is_unspecified { LanguageSet::ALL } else { self.expected | self.possible };
        if candidates.is_empty() {
            return Ok(Passed::Unproven);
        }
        options.check_length(text)?;
        let proven_in = match self.prover() {
            Some(language) => language.check(text, options, resources).map(|()| Some(language.id()))?,
            None if self.is_unspecified => presume_sql(text, options, resources)?.then_some(Sql.id()),
            None => None,
        };
        if options.finds_tables && self.is_statement() && proven_in != Some(Sql.id()) {
            resources.reads.extend(Reads::unresolved(
                "it holds a statement that is not SQL",
                "Use a tool that takes SQL.",
            ));
        }
        for language in candidates.iter().filter(|language| Some(language.id()) != proven_in) {
            let is_expected = self.expected.has(language.id()) && !language.can_prove();
            if is_expected || (self.is_unspecified && proven_in.is_none() && language.recognizes(text)) {
                language.check(text, options, resources)?;
            } else {
                language.screen(text, options, resources)?;
            }
        }
        Ok(if proven_in.is_some() { Passed::Proven } else { Passed::Unproven })
    }
}

/// Whether the text is read-only SQL. Text that is no SQL at all is left to the other languages.
fn presume_sql(text: &str, options: &Options, resources: &mut Resources) -> Result<bool, StatementError> {
    if Sql.recognizes(text) { Sql.check(text, options, resources).map(|()| true) } else { Ok(false) }
}
