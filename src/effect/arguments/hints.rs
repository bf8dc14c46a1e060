//! Infers from a tool's definition which arguments are statements, and in which languages.
//!
//! Only a tool's name and an argument's key can settle a language. A description adds to what they give.

use super::role::Argument;
use crate::effect::description::{Claim, Claims};
use crate::effect::languages::sql::SqlPart;
use crate::effect::languages::{LanguageSet, StatementRole};
use crate::effect::name::{Name, subject};
use crate::effect::vocabulary::{databases, keys, prose, verbs};

/// What a tool's name and description say about the statements that it takes.
pub struct LanguageHints {
    /// The languages in the tool's name.
    named: LanguageSet,
    /// The name says that the tool runs a statement: `query`, `execute_sql`, `run`.
    pub runs_statement: bool,
    /// The name also says what is run, with more than the word `query`: `run_query`, `sql`.
    runs_named_statement: bool,
    /// The name mentions queries or a language.
    pub names_statement: bool,
    /// The name says that a query is words to look for.
    searches: bool,
    has_database: bool,
    /// The name says that the tool runs a statement, and a key says where that is.
    is_executor: bool,
    /// What the description says, and SQL if the name has an engine or the operator has settings for SQL.
    claims: Claims,
}

impl LanguageHints {
    /// `keys` are the folded keys that the schema declares. `runs_sql` says that the operator has settings for SQL.
    pub fn new(name: &Name, mut claims: Claims, keys: &[String], runs_sql: bool) -> Self {
        let (words, named) = (name.words(), LanguageSet::named_in(name.words()));
        let runs_statement = name.runs_statement(|word| !LanguageSet::named(word).is_empty());
        let names_statement = !named.is_empty() || databases::STATEMENT_NOUNS.has_any(subject(words));
        claims.mentioned |=
            named | LanguageSet::sql().only_if(runs_sql || databases::SQL_ENGINES.has_any(words));
        let mut hints = Self {
            named,
            runs_statement,
            runs_named_statement: runs_statement
                && (!named.is_empty() || (names_statement && verbs::RUN.has_any(words))),
            names_statement,
            searches: prose::PHRASES.has_any(words) && !(runs_statement && verbs::RUN.has_any(words)),
            has_database: keys::DATABASES.has_any(keys)
                || claims.mentioned.has("sql")
                || claims.has(Claim::Database)
                || databases::DATABASES.has_any(words),
            is_executor: false,
            claims,
        };
        hints.is_executor = runs_statement && keys.iter().any(|key| hints.is_statement_key(key));
        hints
    }

    /// Whether a description says that the tool runs statements in a language that can be proven.
    pub fn is_described_executor(&self) -> bool {
        self.claims.has(Claim::RunsCode) && self.claims.taken.prover().is_some()
    }

    /// The languages that the key, or the tool's name, leaves no doubt about.
    pub fn settled(&self, folded: &str) -> LanguageSet {
        let is_search_language = self.named.has("piped") && keys::QUERIES.has(folded);
        match named_in_key(folded) {
            LanguageSet::NONE => self.named.only_if(self.is_statement_key(folded) || is_search_language),
            by_key => by_key,
        }
    }

    /// Whether the key holds a statement on a tool of this name, whatever any description says.
    pub fn is_statement_key(&self, folded: &str) -> bool {
        let takes_statement = self.runs_statement || self.names_statement;
        !named_in_key(folded).is_empty()
            || (keys::STATEMENTS.has(folded) && takes_statement)
            || (keys::QUERIES.has(folded) && takes_statement && !self.searches)
            || (keys::TEXTS.has(folded) && self.runs_named_statement)
    }

    pub fn statement(&self, argument: &Argument<'_>) -> StatementRole {
        let Argument { folded, claims, outline, .. } = *argument;
        let (mentioned, settled) = (self.claims.mentioned | claims.mentioned, self.settled(folded));
        if !settled.is_empty() {
            let is_named = settled == self.named;
            return StatementRole { expected: settled, possible: mentioned, is_unspecified: false, is_named };
        }
        let (is_statement, is_text) = (keys::STATEMENTS.has(folded), keys::TEXTS.has(folded));
        let is_query = is_statement || keys::QUERIES.has(folded);
        let may_be_query = is_query || keys::QUERY_ENDINGS.ends(folded);
        let may_be_run = (may_be_query && !self.searches) || (is_text && self.runs_statement);
        let is_said_to_run = (is_query && self.claims.has(Claim::RunsQuery))
            || (may_be_query && claims.has(Claim::IsRunAsQuery));
        // An object is a structured filter, unless it is said to hold the text of a language.
        let is_unspecified = outline.admits("string")
            && (self.is_statement_key(folded)
                || (is_said_to_run && !self.searches)
                || (is_statement && self.has_database));

        // A condition that is said to be SQL is checked as a part of a statement.
        let written_in =
            if keys::CONDITIONS.has(folded) { claims.written_in.without("sql") } else { claims.written_in };
        let expected = written_in
            | self.claims.taken.only_if(is_query || (is_text && self.runs_statement))
            | (mentioned & LanguageSet::with_id("piped")).only_if(is_query || folded == "search")
            | mentioned.without("filter").only_if(is_unspecified);
        // A search word in the name only cancels a guess. It does not cancel a language that is named.
        let names_language =
            !(self.named | self.claims.taken | claims.mentioned).without("filter").is_empty();
        let has_database = self.has_database || claims.mentioned.has("sql");
        let may_be_any = is_statement
            || (may_be_query
                && (names_language
                    || (!self.searches && (self.names_statement || self.is_executor || has_database))))
            || (is_text
                && !self.searches
                && (self.is_executor || (self.runs_statement && self.names_statement) || has_database))
            || (is_said_to_run && (has_database || !self.searches))
            || (self.runs_statement && !expected.is_empty())
            || expected.prover().is_some();
        let possible =
            if may_be_any { LanguageSet::ALL } else { mentioned.only_if(may_be_run || !expected.is_empty()) };
        StatementRole { expected, possible, is_unspecified, is_named: false }
    }

    /// A server that builds statements may paste any of its arguments into them.
    pub fn sql_part(&self, argument: &Argument<'_>) -> Option<SqlPart> {
        let Argument { folded, claims, .. } = *argument;
        // Only a WHERE is known to be a condition. Other clauses need not parse as one.
        let is_sql =
            (self.claims.taken | self.named | claims.mentioned).has("sql") && keys::CONDITIONS.has(folded);
        let is_clause = keys::CLAUSES.has(folded) || keys::CLAUSE_ENDINGS.ends(folded);
        let is_name = keys::TABLES.has(folded) || keys::SQL_NAMES.has(folded);
        let is_inert =
            keys::INERT.ends(folded) || keys::BOUND_VALUES.ends(folded) || self.is_statement_key(folded);
        match self.has_database {
            _ if is_condition(argument) => Some(if is_sql { SqlPart::Condition } else { SqlPart::Clause }),
            true if is_clause => Some(SqlPart::Clause),
            true if is_name => Some(SqlPart::Name),
            true if !is_inert => Some(if self.searches { SqlPart::SearchText } else { SqlPart::Value }),
            _ => (is_clause || is_name).then_some(SqlPart::Value),
        }
    }
}

pub fn is_condition(argument: &Argument<'_>) -> bool {
    let Argument { folded, claims, .. } = *argument;
    claims.has(Claim::IsClause)
        || folded == "whereclause"
        || (keys::CONDITIONS.has(folded) && claims.written_in.has("sql"))
}

/// `sql`, `sql_text`, `setupSql`, `cypher_query`.
pub fn named_in_key(folded: &str) -> LanguageSet {
    const MAX_ENDING: usize = 10;
    let lengths = (folded.len().saturating_sub(MAX_ENDING)..=folded.len()).rev();
    let splits = lengths.filter_map(|length| folded.split_at_checked(length));
    let stems = splits.filter(|(_, ending)| ending.is_empty() || keys::STATEMENT_ENDINGS.has(ending));
    let mut named = stems.map(|(stem, ending)| {
        // `mysql` alone names an engine, and `nosql_query` is not SQL.
        let is_engine = ending.is_empty() && databases::SQL_ENGINES.has(stem);
        let is_sql = matches!(stem, "ddl" | "dml")
            || (stem.ends_with("sql") && !is_engine && !stem.ends_with("nosql"));
        match LanguageSet::named(stem) {
            LanguageSet::NONE if is_sql => LanguageSet::sql(),
            named => named,
        }
    });
    named.find(|named| !named.is_empty()).unwrap_or_default()
}
