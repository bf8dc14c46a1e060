//! What a tool's name, hints and description say for and against it, before any argument.

use serde_json::Value;

use super::arguments::{CommandRole, Findings, Selector, Signature, ToolKind};
use super::declarations::Declarations;
use super::declared;
use super::description::stated_write;
use super::facts::{Effect, Objection, ObjectionKind, Proof, USE_ANOTHER_TOOL};
use super::languages::StatementRole;
use super::name::{Meaning, Name};
use super::vocabulary::{databases, keys, verbs};
use crate::catalog::Tool;
use crate::wire::clip;

pub struct Definition {
    pub meaning: Meaning,
    pub read_only_hint: Option<bool>,
    pub destructive_hint: bool,
    /// The sentence of the description that says that the tool always writes.
    pub stated_write: Option<String>,
    /// The proof by name or by hint.
    pub proof: Option<Proof>,
    pub tool_kind: ToolKind,
    /// A hint or a selector shows that some calls write, and the name does not say which.
    pub can_write: bool,
    offers_read: bool,
    /// The tool exists to run a statement.
    pub is_executor: bool,
    /// It is an executor, and its statement is in a language that can be proven to read.
    pub can_prove_by_statement: bool,
    /// A name such as `keep_query` only ends like an executor's, and its description states a write.
    pub only_runs_statement: bool,
    /// Its statement is in a language that proves a read only once the operator has opened the tool.
    pub needs_consent: bool,
    /// One of its arguments says what it does: a statement, a command line, an inner call or a selector.
    depends_on_arguments: bool,
    /// A call without a statement could only be for something that is not checked.
    needs_statement: bool,
    /// Only a proven statement is expected of it, since nothing names a language that cannot be proven.
    needs_proven_statement: bool,
}

impl Definition {
    pub fn read(tool: &Tool, declarations: &Declarations) -> (Self, Signature) {
        let name = Name::new(tool.name());
        let hint = |key| tool.annotations()?.get(key).filter(|hint| !hint.is_null());
        // A hint that is no boolean is read in the way that proves least.
        let read_only_hint = hint("readOnlyHint").map(|hint| *hint == Value::Bool(true));
        let destructive_hint = hint("destructiveHint").is_some_and(|hint| *hint != Value::Bool(false));
        let claims_to_read = !destructive_hint && proof_of(&name.meaning(), read_only_hint).is_some();
        let signature = Signature::new(tool, &name, declarations, claims_to_read);
        let (context, has_run_verb) = (&signature.context, verbs::RUN.has_any(name.words()));

        let is_declared = declarations.statements.len() > declarations.command_lines().count();
        let statements = match declared::languages(declarations) {
            languages if languages.is_empty() => signature
                .statements
                .merge(StatementRole { is_unspecified: is_declared, ..StatementRole::default() }),
            languages => StatementRole::in_language(languages),
        };
        // A description can make an executor only of a tool whose statement is then proven.
        let is_known_executor = signature.has_statement_key || is_declared;
        // A description can never excuse the verb of `run_job`.
        let names_only_database = name.words().iter().all(|word| {
            [&verbs::RUN, &databases::DATABASES, &databases::SQL_ENGINES].iter().any(|list| list.has(word))
        });
        let may_be_described = !has_run_verb || names_only_database || context.hints.names_statement;
        let is_executor = context.hints.runs_statement
            && !context.runner.is_router
            && (is_known_executor || (may_be_described && statements.can_prove()));
        let meaning = if is_executor { name.meaning_as_executor() } else { name.meaning() };
        let stated_write = stated_write(tool.description(), signature.offers_read);
        let needs_own_proof = is_executor && (destructive_hint || (has_run_verb && !is_known_executor));
        let proof = proof_of(&meaning, read_only_hint).filter(|_| stated_write.is_none() && !needs_own_proof);

        let runs_anything =
            context.runner.is_shell || context.runner.is_dispatcher || !declarations.inner_tools.is_empty();
        let is_plain_write =
            matches!(name.meaning_without_running(), Meaning::Writes(_) | Meaning::Destroys(_));
        // What `send_keys` types may go to a shell.
        let types_keys = verbs::FEED.has_any(name.words()) && keys::TERMINAL_INPUTS.has_any(name.words());
        let tool_kind = match proof {
            _ if is_executor => ToolKind::Executes,
            _ if is_plain_write && !runs_anything && !types_keys => ToolKind::Writes,
            Some(_) if !destructive_hint => ToolKind::Reads,
            _ => ToolKind::Unknown,
        };
        let definition = Self {
            can_prove_by_statement: is_executor && statements.can_prove(),
            can_write: tool_kind != ToolKind::Writes
                && (destructive_hint || read_only_hint == Some(false) || signature.offers_write),
            offers_read: signature.offers_read,
            only_runs_statement: stated_write.is_none() || has_run_verb,
            depends_on_arguments: is_executor
                || runs_anything
                || signature
                    .declares(|role| role.selector == Selector::Yes || role.command >= CommandRole::Maybe),
            needs_statement: is_executor
                && (has_run_verb || destructive_hint || statements.expected.prover().is_some()),
            needs_proven_statement: is_executor && destructive_hint && statements.can_prove(),
            needs_consent: statements.expected.has("cypher"),
            meaning,
            read_only_hint,
            destructive_hint,
            stated_write,
            proof,
            tool_kind,
            is_executor,
        };
        (definition, signature)
    }

    /// The backstop and the write verb. If `an_argument_decides`, they describe only the tool's other calls.
    pub fn objections(&self, findings: &Findings, an_argument_decides: bool) -> Vec<Objection> {
        let can_write = |kind, effect, reason: &str| {
            Objection::new(kind, effect, format!("this tool can write: {reason}"), USE_ANOTHER_TOOL)
        };
        let by_verb = match self.tool_kind {
            _ if an_argument_decides => Effect::Read,
            ToolKind::Writes if !self.offers_read => Effect::Write,
            _ => Effect::Unknown,
        };
        let verb = match &self.meaning {
            Meaning::Destroys(verb) => {
                let reason = format!("its name has the destructive verb `{}`", clip(verb, 40));
                Some(can_write(ObjectionKind::DestructiveVerb, Effect::Write, &reason))
            }
            meaning => write_verb(meaning, self.read_only_hint).map(|verb| {
                can_write(
                    ObjectionKind::WriteVerb,
                    by_verb,
                    &format!("its name has the write verb `{}`", clip(verb, 40)),
                )
            }),
        };
        // The hint says that some call can write. Many servers set it on every tool.
        let is_decided_by_statement = self.can_prove_by_statement && !findings.has_unproven_statement;
        // Beside `readOnlyHint: true`, the protocol gives it no meaning.
        let is_overruled = self.read_only_hint == Some(true) && self.proof.is_some();
        let is_answered = is_decided_by_statement || an_argument_decides || is_overruled;
        let by_hint = if is_answered { Effect::Read } else { Effect::Unknown };
        let hint = self
            .destructive_hint
            .then(|| can_write(ObjectionKind::DestructiveHint, by_hint, "the server marks it destructive"));
        verb.into_iter().chain(hint).collect()
    }

    /// Why no proof holds for a call with these `findings`.
    pub fn lack_of_proof(&self, findings: &Findings) -> Objection {
        let has_statement = findings.has_proven_statement || findings.has_unproven_statement;
        let (kind, effect, why) = match &self.stated_write {
            _ if (self.needs_statement && !has_statement)
                || (self.needs_proven_statement && findings.has_unproven_statement) =>
            {
                (
                    ObjectionKind::NoStatement,
                    Effect::Unknown,
                    "it holds no statement that is proven to read".to_owned(),
                )
            }
            _ if self.is_executor && findings.has_unproven_statement => {
                let why = "its statement is in a language that cannot be proven to read, or the tool does not say in which";
                (ObjectionKind::UnprovenStatement, Effect::Unknown, why.to_owned())
            }
            Some(sentence) if !(self.is_executor && self.only_runs_statement) => {
                let effect = if self.depends_on_arguments { Effect::Unknown } else { Effect::Write };
                (
                    ObjectionKind::NoProof,
                    effect,
                    format!("the tool's description says \"{}\"", clip(sentence, 120)),
                )
            }
            _ if self.read_only_hint == Some(false) => (
                ObjectionKind::NoProof,
                Effect::Unknown,
                "the server marks the tool as not read-only".to_owned(),
            ),
            _ => (
                ObjectionKind::NoProof,
                Effect::Unknown,
                "the tool has no read verb in its name and no `readOnlyHint`".to_owned(),
            ),
        };
        let next_step = if self.can_prove_by_statement {
            "Send one statement that only reads."
        } else {
            USE_ANOTHER_TOOL
        };
        Objection::new(kind, effect, format!("nothing proves that the call only reads: {why}"), next_step)
    }

    /// Whether only the destructive hint keeps this tool's read-only statements from passing.
    pub fn is_destructive_executor(&self) -> bool {
        self.destructive_hint
            && self.can_prove_by_statement
            && write_verb(&self.meaning, self.read_only_hint).is_none()
    }
}

fn write_verb(meaning: &Meaning, read_only_hint: Option<bool>) -> Option<&str> {
    match meaning {
        // The hint settles that the word is a noun.
        Meaning::MayWrite(_) if read_only_hint == Some(true) => None,
        Meaning::MayWrite(verb) | Meaning::Writes(verb) | Meaning::Destroys(verb) => Some(verb),
        Meaning::Reads(_) | Meaning::Neutral => None,
    }
}

fn proof_of(meaning: &Meaning, read_only_hint: Option<bool>) -> Option<Proof> {
    match (meaning, read_only_hint) {
        (_, Some(false)) => None,
        (Meaning::Reads(verb), _) => Some(Proof::ReadVerb(verb.clone())),
        (_, Some(true)) if write_verb(meaning, read_only_hint).is_none() => Some(Proof::ReadOnlyHint),
        _ => None,
    }
}
