//! What follows from a tool's definition, computed once, and the analysis of each call to it.

use serde_json::Value;

use super::arguments::{
    Checker, Findings, Scan, Signature, TableUse, ToolKind, Unavoidable, find_declared_calls, objections,
};
use super::command::CommandArguments;
use super::deciders::{DeciderEvidence, Deciders};
use super::declarations::Declarations;
use super::declared;
use super::definition::Definition;
use super::facts::{Facts, Objection, ObjectionKind, Proof};
use super::members::members;
use super::name::{Meaning, Name};
use super::vocabulary::verbs;
use crate::catalog::Tool;
use crate::config::LanguageName;
use crate::wire::is_within;

pub struct ToolProfile {
    pub definition: Definition,
    pub signature: Signature,
    pub declarations: Declarations,
    commands: Vec<CommandArguments>,
    deciders: Deciders,
    /// The tool can write, or its name has a verb that may: `manage_boards`, but not `calculator`.
    needs_reading_selector: bool,
    table_use: TableUse,
    unavoidable: Unavoidable,
}

impl ToolProfile {
    pub fn new(tool: &Tool, declarations: Declarations) -> Self {
        let (definition, signature) = Definition::read(tool, &declarations);
        let (name, mut members) = (Name::new(tool.name()), members(tool, &signature));
        members.retain(|member| !declarations.is_statement(&member.path.pointer));
        let is_inferred = !declarations.has_command_line() && !definition.is_executor;
        let lines = declarations.command_lines().map(Some).chain(is_inferred.then_some(None));
        let commands: Vec<_> = lines
            .filter_map(|declared| CommandArguments::new(&name, &members, &signature, declared))
            .collect();
        let evidence = DeciderEvidence {
            name: &name,
            declarations: &declarations,
            states_write: definition.stated_write.is_some(),
            has_readable_command: !commands.is_empty(),
        };
        let is_decided = definition.tool_kind == ToolKind::Reads || definition.can_prove_by_statement;
        let deciders =
            if is_decided { Deciders::default() } else { Deciders::new(&evidence, &members, &signature) };
        let has_other_verb = definition.meaning > Meaning::Neutral || verbs::VAGUE.has_any(name.words());
        let mut profile = Self {
            needs_reading_selector: definition.can_write || has_other_verb,
            definition,
            signature,
            declarations,
            commands,
            deciders,
            table_use: TableUse::new(&name),
            unavoidable: Unavoidable::default(),
        };
        profile.unavoidable = profile.find_unavoidable(tool);
        profile
    }

    /// A command line or an inner call in every call may still be proven, so it only needs `--allow-proven`.
    fn find_unavoidable(&self, tool: &Tool) -> Unavoidable {
        let mut found = Unavoidable::new(tool, &self.signature, &self.declarations, self.checker());
        for objection in &mut found.objections {
            let is_readable = match objection.kind {
                ObjectionKind::CommandLine => {
                    self.commands.iter().any(|command| command.covers(&objection.argument))
                }
                ObjectionKind::InnerCall => !self.definition.is_executor,
                _ => false,
            };
            if is_readable {
                *objection = objections::call_by_call().at(&objection.argument);
            }
        }
        found
    }

    /// What a call with these arguments would do.
    pub fn analyze(&self, arguments: &Value) -> Facts {
        let mut of_commands = Findings::default();
        let checked: Vec<_> = self
            .commands
            .iter()
            .flat_map(|command| command.check(arguments, self.checker(), &mut of_commands))
            .collect();
        let scan = Scan::new(&self.signature, &self.declarations, &self.unavoidable.defaults, self.checker());
        let mut findings = scan.arguments(arguments, &checked);
        findings.command = of_commands.command;
        of_commands.resources.reads.forget_default_schema();
        findings.resources.extend(of_commands.resources);
        of_commands.objections.into_iter().for_each(|objection| findings.object(objection));
        for (path, _) in
            self.declarations.command_lines().filter(|(path, _)| !checked.contains(&&*path.pointer))
        {
            findings.object(objections::unchecked_command(&path.written).at(&path.pointer));
        }
        declared::check_statements(&self.declarations, &self.signature, arguments, &mut findings);
        if self.declarations.options.finds_tables {
            self.table_use.find(arguments, &self.signature, &self.declarations.options, &mut findings);
        }
        find_declared_calls(&self.declarations, arguments, &mut findings);
        if let Some(path) = self.deciders.unproven_selector(arguments).filter(|_| self.needs_reading_selector)
            && !findings.objections.iter().any(|objection| is_within(&objection.argument, &path.pointer))
        {
            findings.object(objections::unproven_selector(path.key()).at(&path.pointer));
        }
        let by_argument = self.deciders.proof(arguments, &findings);
        let is_left_out = self.deciders.is_left_out(arguments, &findings);
        self.conclude(findings, by_argument, is_left_out)
    }

    /// The facts of the most harmless call that the schema permits.
    pub fn best_case(&self) -> Facts {
        let takes_statement = self.definition.is_executor;
        let can_prove = self.definition.can_prove_by_statement;
        let findings = Findings {
            has_proven_statement: can_prove,
            has_unproven_statement: takes_statement && !can_prove,
            ..Findings::default()
        };
        self.conclude(findings, self.deciders.best_case(), false)
    }

    /// SQL or GraphQL, if a statement in it is what this argument is proven by.
    pub fn statement_language(&self, pointer: &str, key: &str) -> Option<LanguageName> {
        let declared = self.declarations.statements.iter().find(|(path, _)| path.pointer == pointer);
        let inferred = self.signature.role(key).statement;
        let is_unspecified =
            declared.is_some() || (self.definition.is_executor && inferred.can_prove() && !inferred.is_named);
        let id = match (declared.and_then(|(_, language)| *language), inferred.expected.prover()) {
            (Some(language), _) => language.into(),
            (None, Some(prover)) => prover.id(),
            (None, None) => is_unspecified.then_some("sql")?,
        };
        [LanguageName::Sql, LanguageName::Graphql].into_iter().find(|language| <&str>::from(*language) == id)
    }

    /// The conditions that a call must meet, for a person to read.
    pub fn demands(&self) -> impl Iterator<Item = String> {
        let decided = self.deciders.best_case().map(|proof| proof.to_string());
        decided.into_iter().chain(self.unavoidable.demands.iter().cloned())
    }

    fn checker(&self) -> Checker<'_> {
        Checker {
            tool_kind: self.definition.tool_kind,
            can_write: self.definition.can_write,
            has_statement: self.signature.has_statement_key,
            options: &self.declarations.options,
        }
    }

    /// `by_argument` is the proof that a deciding argument gives, and `is_left_out` says that it is missing.
    fn conclude(&self, findings: Findings, by_argument: Option<Proof>, is_left_out: bool) -> Facts {
        let definition = &self.definition;
        let by_statement = definition.is_executor
            && findings.has_proven_statement
            && !findings.has_unproven_statement
            && definition.only_runs_statement;
        let needs_consent = definition.proof.is_none()
            && (by_argument.is_some() || (by_statement && definition.needs_consent));
        let proof = by_statement
            .then_some(Proof::ReadOnlyStatement)
            .or(by_argument)
            .or_else(|| definition.proof.clone());
        // The objection to the deciding argument already explains why there is no proof.
        let is_explained = (definition.is_executor && findings.has_refused_statement)
            || (self.deciders.by_command && findings.command == Some(false));
        let lack = match proof {
            None if is_left_out
                && (definition.can_write || self.deciders.by_command || self.deciders.by_inner_call) =>
            {
                Some(objections::missing_argument())
            }
            None if !is_explained => Some(definition.lack_of_proof(&findings)),
            _ => None,
        };

        let mut objections = definition.objections(&findings, !self.deciders.is_empty());
        objections.extend(self.unavoidable.objections.iter().cloned());
        // Where no value could pass, advice on the value would mislead.
        let is_repeated = |found: &Objection| {
            self.unavoidable
                .objections
                .iter()
                .any(|always| always.kind == found.kind && always.argument == found.argument)
        };
        let Findings { objections: found, resources, inner_calls, .. } = findings;
        objections.extend(found.into_iter().filter(|found| !is_repeated(found)));
        if needs_consent && !objections.iter().any(|objection| objection.kind == ObjectionKind::CallByCall) {
            objections.push(objections::call_by_call());
        }
        // Allowing an executor is meant for its statements, so it does not open a script or a file beside them.
        if definition.is_executor {
            let scripts = objections.iter_mut().filter(|objection| objection.kind == ObjectionKind::Code);
            scripts.for_each(|script| script.kind = ObjectionKind::NoStatement);
        }
        objections.extend(lack);
        Facts { proof, objections, resources, inner_calls }
    }
}
