//! Recognizes the tools that run whatever they are given: shells and dispatchers.

use super::role::{Argument, Callee, CommandRole};
use crate::catalog::words;
use crate::effect::declarations::Declarations;
use crate::effect::description::{Claim, Claims};
use crate::effect::name::{Meaning, Name};
use crate::effect::vocabulary::{databases, keys, programs, prose, verbs};

/// What a tool's definition says before any argument is looked at.
pub struct DefinitionEvidence<'a> {
    pub name: &'a Name,
    pub claims: Claims,
    /// The keys that the schema declares, at any depth, and the same keys folded.
    pub keys: &'a [&'a str],
    pub folded_keys: &'a [String],
    pub declarations: &'a Declarations,
    /// Its name or its hint says that it reads.
    pub claims_to_read: bool,
    /// It takes a `command` as a string, and an object of parameters beside it.
    pub has_command_with_parameters: bool,
}

pub struct Runner {
    /// The name says that the tool runs something, and has no other verb.
    pub runs: bool,
    /// The tool runs any command line that it is given.
    pub is_shell: bool,
    /// The tool calls any other tool that it is told to.
    pub is_dispatcher: bool,
    /// It is a dispatcher whose `command` is the name of the inner tool.
    pub is_router: bool,
    /// Its name alone says that it is a shell or a dispatcher.
    pub is_named: bool,
    pub makes_requests: bool,
    /// The schema declares a place for the arguments of an inner call.
    pub takes_inner_arguments: bool,
    takes_command: bool,
    /// The tool does not say that it reads, and mentions a shell or a program.
    may_wrap_program: bool,
    /// The tool says neither that it reads nor which write it makes.
    is_vague: bool,
    /// No key says which text the shell runs or the dispatcher calls, so any may.
    hides_command: bool,
    hides_callee: bool,
}

impl Runner {
    /// `is_statement` says whether a folded key is known to hold a statement, as the `command` of `execute_sql` is.
    pub fn new(evidence: &DefinitionEvidence<'_>, is_statement: impl Fn(&str) -> bool) -> Self {
        let DefinitionEvidence { name, claims, keys, folded_keys, declarations, claims_to_read, .. } =
            *evidence;
        let (words, other_verb) = (name.words(), name.meaning_without_running());
        let declares = |key: &str| folded_keys.iter().any(|declared| declared == key);
        let runs = verbs::RUN_ANYTHING.has_any(words)
            && matches!(other_verb, Meaning::Neutral | Meaning::MayWrite(_));
        let is_vague = !claims_to_read && other_verb < Meaning::Writes(String::new());

        let is_command = |(key, folded): (&&str, &String)| {
            command_by_key(key, folded) >= CommandRole::Maybe && folded != "run" && !is_statement(folded)
        };
        let is_named_shell = names_shell(words, claims_to_read) && !is_statement("command");
        let runs_command =
            is_named_shell || declarations.has_command_line() || (runs && is_statement("command"));
        let is_router = evidence.has_command_with_parameters && !runs_command;
        let takes_command =
            declarations.has_command_line() || (!is_router && keys.iter().zip(folded_keys).any(is_command));
        let feeds_shell = verbs::FEED.has_any(words)
            && claims.has(Claim::MentionsShell)
            && keys::TERMINAL_INPUTS.has_any(words);
        let is_shell = is_named_shell
            || feeds_shell
            || (claims.has(Claim::RunsCommands) && !is_router)
            || declarations.has_command_line();

        let makes_requests = keys::ADDRESSES.has_any(folded_keys)
            || ["api", "fetch", "http", "request"].iter().any(|word| words.iter().any(|own| own == word));
        let is_http_client = makes_requests && folded_keys.iter().any(|key| key.ends_with("method"));
        let is_named_dispatcher = matches!(words, [only] if matches!(&**only, "dispatch" | "invoke"))
            || ((runs || words.first().is_some_and(|first| first == "use"))
                && verbs::CALLABLES.has_any(words));
        let has_call_shape =
            is_vague && declares("name") && (declares("arguments") || declares("args")) && !takes_command;
        let is_dispatcher = !is_http_client
            && (is_named_dispatcher || has_call_shape || claims.has(Claim::CallsTools))
            && !is_router;
        let is_inner_arguments =
            |key: &String| keys::INNER_ARGUMENTS.has(key.strip_prefix("tool").unwrap_or(key));
        Self {
            takes_inner_arguments: folded_keys.iter().any(is_inner_arguments),
            may_wrap_program: !claims_to_read
                && !is_router
                && (claims.has(Claim::MentionsShell) || programs::PROGRAMS.has_any(words)),
            hides_command: is_shell
                && (is_named_shell || !claims_to_read)
                && !takes_command
                && !keys::SELECTORS.has_any(folded_keys),
            hides_callee: is_dispatcher
                && (is_named_dispatcher || !claims_to_read)
                && declarations.inner_tools.is_empty()
                && !keys::TOOLS.has_any(folded_keys)
                && !keys::CALLEES.has_any(folded_keys),
            runs,
            is_shell,
            is_dispatcher: is_dispatcher || is_router,
            is_router,
            is_named: is_named_shell || (is_named_dispatcher && !is_http_client),
            makes_requests,
            takes_command,
            is_vague,
        }
    }

    /// `runs_code` says that the name or the description mentions running something.
    pub fn command(&self, argument: &Argument<'_>, runs_code: bool) -> CommandRole {
        let Argument { key, folded, claims, .. } = *argument;
        let by_key = command_by_key(key, folded);
        let is_options = by_key == CommandRole::IfOptions;
        let is_part = is_options || keys::COMMAND_PARTS.has(folded);
        let is_input = is_part
            || by_key != CommandRole::No
            || keys::TEXTS.has(folded)
            || keys::TERMINAL_INPUTS.has(folded);
        if claims.has(Claim::IsCommandLine)
            || (is_part && self.takes_command)
            || (is_options && self.may_wrap_program)
            || (is_input && self.is_shell)
            || (self.hides_command && argument.is_free_text())
        {
            CommandRole::Line
        } else if claims.has(Claim::IsCommand)
            || (by_key == CommandRole::Maybe && (runs_code || claims.has(Claim::IsRun)))
        {
            by_key.max(CommandRole::Run)
        } else {
            by_key
        }
    }

    pub fn callee(&self, argument: &Argument<'_>) -> Callee {
        let Argument { folded, claims, .. } = *argument;
        let (is_tool, is_callee) = (keys::TOOLS.has(folded), keys::CALLEES.has(folded));
        if claims.has(Claim::IsToolToCall)
            || self.hides_callee
            || (is_tool && (self.is_dispatcher || self.is_vague || self.takes_inner_arguments))
            || (is_callee && self.is_dispatcher && !self.is_router)
        {
            Callee::Yes
        } else if is_tool {
            Callee::WithArguments
        } else if is_callee && !keys::SELECTORS.has(folded) {
            Callee::Maybe
        } else {
            Callee::No
        }
    }
}

/// `run_command`, `call_aws`, `ssh_exec`, `bash`.
pub fn names_shell(words: &[String], claims_to_read: bool) -> bool {
    let is_program = |word: &String| programs::PROGRAMS.has(word) || word.ends_with("ctl");
    let is_verb = |word: &String| verbs::RUN_ANYTHING.has(word) || verbs::FEED.has(word);
    let is_shell = |word: &String| verbs::SHELLS.has(word);
    let is_bare = words.iter().all(|word| is_verb(word) || is_shell(word) || is_program(word));
    let names_engine = databases::SQL_ENGINES.has_any(words);
    (words.iter().any(is_shell) && (is_bare || (words.iter().any(is_verb) && !claims_to_read)))
        || (words.iter().any(is_program) && is_bare && !claims_to_read && !names_engine)
}

pub fn command_by_key(key: &str, folded: &str) -> CommandRole {
    let words = words(key);
    // `command_id` and `exec_timeout` are about a command.
    let names_command =
        keys::COMMANDS.has_any(&words) && !words.last().is_some_and(|last| prose::ATTRIBUTES.has(last));
    if keys::COMMAND_LINE_ENDINGS.ends(folded) {
        CommandRole::Line
    } else if matches!(folded, "cmd" | "command" | "commands" | "run" | "subcommand") {
        CommandRole::Maybe
    } else if names_command || folded.ends_with("command") || folded.ends_with("cmd") {
        CommandRole::Run
    } else if keys::OPTION_ENDINGS.ends(folded) {
        CommandRole::IfOptions
    } else {
        CommandRole::No
    }
}
