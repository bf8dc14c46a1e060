//! Puts a command line together from the arguments of a call, and checks it.

mod harmless;
mod interpreter;
mod line;
mod part;

use serde_json::Value;

use self::harmless::{is_harmless_environment, is_posix_shell, is_safe_to_paste};
use self::interpreter::{Evidence, Interpreter};
use self::line::find_line;
use self::part::{CommandPart, is_empty, texts_in};
use super::arguments::{ArgumentRole, Checker, CommandRole, Findings, Signature, objections};
use super::declarations::ArgumentPath;
use super::languages::{CheckResult, Options, Resources, StatementError};
use super::members::Member;
use super::name::Name;
use super::vocabulary::keys;
use crate::catalog::words;
use crate::config::LanguageName;
use crate::config::access::is_absolute;
use crate::wire::fold_case;

/// The arguments that make up a tool's command line. One that is not among them keeps the scan's objection.
pub struct CommandArguments {
    interpreter: Interpreter,
    line: CommandPart,
    /// Decides whether a value is a command line. On a tool that reads, a `command` of `status` is not.
    role: ArgumentRole,
    operands: Option<CommandPart>,
    environment: Option<CommandPart>,
    shell: Option<CommandPart>,
    folder: Option<CommandPart>,
    /// The other texts, which the server may put on the line too.
    others: Vec<CommandPart>,
}

impl CommandArguments {
    /// `declared` is the argument that the operator names as the line, with its language.
    pub fn new(
        name: &Name,
        members: &[Member<'_>],
        signature: &Signature,
        declared: Option<&(ArgumentPath, Option<LanguageName>)>,
    ) -> Option<Self> {
        let find = |is_part: &dyn Fn(&Member<'_>) -> bool| members.iter().find(|member| is_part(member));
        let is_operands = |member: &Member<'_>| matches!(&*member.folded, "args" | "arguments");
        let (line, role) = match declared {
            Some((path, _)) => (
                CommandPart { path: path.clone(), default: Value::Null },
                ArgumentRole { command: CommandRole::Line, ..ArgumentRole::default() },
            ),
            None => find_line(name, members).map(|member| (CommandPart::new(member), member.role))?,
        };
        let interpreter = Interpreter::new(&Evidence {
            name: name.words(),
            key: &words(line.path.key()),
            claims: signature.context.claims | signature.claims(line.path.key()),
            has_machine: members
                .iter()
                .any(|member| keys::MACHINES.strip_from(&member.folded).next().is_some()),
            declared: declared.and_then(|(_, language)| *language),
        })?;
        // Bare operands follow a program that only the server knows.
        let is_bare = keys::OPTION_ENDINGS.ends(&fold_case(line.path.key())) && declared.is_none();
        if is_bare && !interpreter.supplies_program() {
            return None;
        }
        let part = |is_part: &dyn Fn(&Member<'_>) -> bool| {
            find(&|member| member.path.pointer != line.path.pointer && is_part(member)).map(CommandPart::new)
        };
        let is_other = |member: &&Member<'_>| {
            member.path.pointer != line.path.pointer
                && member.role.command == CommandRole::No
                && !member.outline.is_enum
                && (!keys::INERT.ends(&member.folded) || member.folded == "context")
        };
        Some(Self {
            operands: part(&is_operands),
            environment: part(&|member| matches!(&*member.folded, "env" | "environment" | "envvars")),
            shell: part(&|member| member.folded == "shell"),
            folder: part(&|member| keys::WORKING_FOLDERS.has(&member.folded)),
            others: members.iter().filter(is_other).map(CommandPart::new).collect(),
            interpreter,
            line,
            role,
        })
    }

    /// Whether the argument at `pointer` is checked here.
    pub fn covers(&self, pointer: &str) -> bool {
        self.parts().any(|part| part.path.pointer == pointer)
    }

    fn parts(&self) -> impl Iterator<Item = &CommandPart> {
        [&self.operands, &self.environment, &self.shell].into_iter().flatten().chain([&self.line])
    }

    /// Returns pointers to the arguments that it has checked, which are none if the call holds no command line.
    pub fn check(&self, arguments: &Value, checker: Checker<'_>, findings: &mut Findings) -> Vec<&str> {
        let is_line = match self.line.value(arguments) {
            Some(Value::String(line)) => {
                !line.trim().is_empty()
                    && (checker.is_command_line(self.role, line) || self.has_operands(arguments))
            }
            Some(Value::Array(words)) => !words.is_empty(),
            _ => false,
        };
        if !is_line || self.parts().any(|part| part.value(arguments).is_none()) {
            return Vec::new();
        }
        let mut resources = Resources::default();
        let checked = self.check_assembled(arguments, checker.options, &mut resources);
        findings.command = Some(checked.is_ok());
        match checked {
            Ok(()) => findings.object(objections::call_by_call().at(&self.line.path.pointer)),
            // A `when` covers only one argument, so the operands get an objection of their own.
            Err(error) => {
                let operands = self.operands.iter().filter(|_| self.has_operands(arguments));
                for part in [&self.line].into_iter().chain(operands) {
                    findings
                        .object(objections::command(part.path.key(), error.clone()).at(&part.path.pointer));
                }
            }
        }
        self.check_other_arguments(arguments, findings);
        self.complete_locations(arguments, checker.options, &mut resources);
        findings.resources.extend(resources);
        self.parts().map(|part| part.path.pointer.as_str()).collect()
    }

    /// Adds the URLs on the line, and puts the working folder before each relative path.
    fn complete_locations(&self, arguments: &Value, options: &Options, resources: &mut Resources) {
        if options.finds_locations {
            // Many programs take a URL where their file lists a name or a path.
            let texts = self.parts().filter_map(|part| part.value(arguments)).flat_map(texts_in);
            let words =
                texts.flat_map(|text| text.split(|c: char| c.is_whitespace() || "\"'=;|)".contains(c)));
            let urls = words.filter(|word| word.starts_with("http://") || word.starts_with("https://"));
            resources.urls.extend(urls.map(str::to_owned));
        }
        let folder = self.folder.as_ref().and_then(|folder| folder.value(arguments)?.as_str());
        for path in resources.paths.iter_mut().filter(|path| !is_absolute(path) && !path.starts_with('~')) {
            *path = folder
                .filter(|folder| !folder.is_empty())
                .map_or(path.clone(), |folder| format!("{folder}/{path}"));
        }
    }

    fn has_operands(&self, arguments: &Value) -> bool {
        self.operands.as_ref().is_some_and(|operands| !operands.value(arguments).is_some_and(is_empty))
    }

    fn check_assembled(
        &self,
        arguments: &Value,
        options: &Options,
        resources: &mut Resources,
    ) -> CheckResult {
        let given = |part: &'_ CommandPart| part.value(arguments).cloned().unwrap_or_default();
        let (line, operands) = (given(&self.line), self.operands.as_ref().map(given).unwrap_or_default());
        let interpreter = &self.interpreter;
        // What a tool that builds the line from several arguments may add: `git branch` and a `name`.
        let added = self.others.iter().filter(|part| {
            interpreter.supplies_program()
                && self.folder.as_ref().is_none_or(|folder| folder.path.pointer != part.path.pointer)
        });
        let added: Vec<_> = added.filter_map(|part| part.path.find(arguments)).flat_map(texts_in).collect();
        let mut check = |added: &[&str]| match (&line, &operands) {
            (Value::String(line), Value::Array(words)) if !words.is_empty() => interpreter.check_argv(
                &[&[line.as_str()], &*strings(words)?, added].concat(),
                options,
                resources,
            ),
            (Value::String(line), Value::String(rest)) => interpreter.check_line(
                &[&[line.as_str(), rest], added].concat().join(" "),
                options,
                resources,
            ),
            (Value::String(line), rest) if is_empty(rest) => {
                interpreter.check_line(&[&[line.as_str()], added].concat().join(" "), options, resources)
            }
            (Value::Array(items), rest) if is_empty(rest) => {
                let items = strings(items)?;
                let has_lines = items.first().is_some_and(|first| first.contains(char::is_whitespace));
                let is_list =
                    matches!(&*fold_case(self.line.path.key()), "cmds" | "commandlines" | "commands");
                if is_list {
                    items.iter().try_for_each(|line| interpreter.check_line(line, options, resources))?;
                    // The lines may share a shell, and so a `cd`. This is only for the paths that they then name.
                    resources.has_unresolved_path |=
                        interpreter.check_line(&items.join("\n"), options, resources).is_err();
                }
                if is_list && has_lines {
                    Ok(())
                } else {
                    interpreter.check_argv(&[&*items, added].concat(), options, resources)
                }
            }
            _ => Err(StatementError::unreadable("it is neither one line nor one list of words")),
        };
        check(&[])?;
        if added.is_empty() { Ok(()) } else { check(&added) }
    }

    /// Checks the arguments that decide what the line means, or that a server may paste beside it.
    fn check_other_arguments(&self, arguments: &Value, findings: &mut Findings) {
        let is_unproven = |part: &&CommandPart, is_harmless: &dyn Fn(&Value) -> bool| {
            !part.value(arguments).is_some_and(|value| is_empty(value) || is_harmless(value))
        };
        let environment = self.environment.iter().filter(|part| is_unproven(part, &is_harmless_environment));
        let shell = self.shell.iter().filter(|part| is_unproven(part, &is_posix_shell));
        let others = self
            .others
            .iter()
            .filter(|part| is_unproven(part, &|value| is_safe_to_paste(part.path.key(), value)));
        for part in environment.chain(shell).chain(others) {
            findings.object(objections::unchecked_command(part.path.key()).at(&part.path.pointer));
        }
    }
}

fn strings(items: &[Value]) -> Result<Vec<&str>, StatementError> {
    let words = items.iter().map(Value::as_str).collect::<Option<_>>();
    words.ok_or_else(|| StatementError::unreadable("one of its words is not a string"))
}
