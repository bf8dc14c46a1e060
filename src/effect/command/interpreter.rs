//! Infers what runs a tool's command line, and checks the line for that interpreter.

use crate::config::LanguageName;
use crate::effect::description::{Claim, Claims, is_power_shell};
use crate::effect::languages::{CheckResult, ErrorKind, Options, Resources, StatementError, redis, shell};
use crate::effect::vocabulary::{programs, verbs};

/// Each field but `kind` only adds checks.
pub struct Interpreter {
    kind: InterpreterKind,
    /// The shell may be one that reads quotes and brackets in another way.
    may_not_be_posix: bool,
    may_be_redis: bool,
}

enum InterpreterKind {
    Posix,
    /// The tool supplies this program, so the line may leave it out.
    Program(String),
    /// The line may be for a shell, or be a subcommand of some program: `fmt`, `test`.
    Ambiguous,
    Redis,
    /// Only a description says Redis, so a shell must find nothing to do in the line either.
    DescribedRedis,
}

/// What a tool's definition says about its command line.
pub struct Evidence<'a> {
    pub name: &'a [String],
    /// The words of the argument's key.
    pub key: &'a [String],
    pub claims: Claims,
    /// Another argument names a container or a host to run it in.
    pub has_machine: bool,
    pub declared: Option<LanguageName>,
}

impl Interpreter {
    /// `None` for a shell that is not POSIX.
    pub fn new(evidence: &Evidence<'_>) -> Option<Self> {
        let Evidence { name, key, claims, declared, .. } = *evidence;
        let (named, says) = ([name, key].concat(), |claim| claims.has(claim));
        let is_inferred = declared.is_none();
        let is_other_shell = programs::OTHER_SHELLS.has_any(&named)
            || is_power_shell(&named)
            || name.iter().any(|word| word == "cmd") && says(Claim::MentionsOtherShell)
            || (says(Claim::MentionsOtherShell) && !says(Claim::MentionsPosixShell));
        if is_inferred && is_other_shell {
            return None;
        }
        let is_named_shell = programs::POSIX_SHELLS.has_any(&named) || evidence.has_machine;
        let kind = match (declared, supplied_program(evidence)) {
            (Some(LanguageName::Redis), _) => InterpreterKind::Redis,
            (None, _) if programs::REDIS.has_any(&named) && !programs::POSIX_SHELLS.has_any(&named) => {
                InterpreterKind::Redis
            }
            (_, Some(program)) => InterpreterKind::Program(program.to_owned()),
            (Some(_), None) => InterpreterKind::Posix,
            _ if says(Claim::MentionsRedis)
                && !says(Claim::MentionsPosixShell)
                && !programs::POSIX_SHELLS.has_any(&named) =>
            {
                InterpreterKind::DescribedRedis
            }
            _ if is_named_shell || says(Claim::MentionsPosixShell) => InterpreterKind::Posix,
            _ if name.iter().all(|word| is_about_running(word)) && !says(Claim::MentionsProgram) => {
                InterpreterKind::Posix
            }
            _ => InterpreterKind::Ambiguous,
        };
        Some(Self {
            kind,
            may_not_be_posix: is_inferred && (says(Claim::MentionsOtherShell) || cfg!(windows)),
            may_be_redis: is_inferred && (says(Claim::MentionsRedis) || programs::REDIS.has_any(&named)),
        })
    }

    pub fn supplies_program(&self) -> bool {
        matches!(self.kind, InterpreterKind::Program(_))
    }

    pub fn check_line(&self, line: &str, options: &Options, resources: &mut Resources) -> CheckResult {
        options.check_length(line)?;
        let first = line.split_whitespace().next().unwrap_or_default();
        match &self.kind {
            InterpreterKind::Redis => return redis::check_line(line, options, resources),
            InterpreterKind::DescribedRedis => {
                redis::check_line(line, options, resources)?;
                let is_for_shell = has_operator(line) || shell::is_known_program(&first.to_lowercase());
                return if is_for_shell { shell::check_line(line, options, resources) } else { Ok(()) };
            }
            InterpreterKind::Program(program) => {
                // Such a tool may hand the line to a shell, or split it itself.
                let line = if first == program { line.to_owned() } else { format!("{program} {line}") };
                shell::check_line(&line, options, resources)?;
                let words =
                    shlex::split(&line).ok_or_else(|| StatementError::unreadable("a quote is not closed"))?;
                shell::check_argv(&words.iter().map(String::as_str).collect::<Vec<_>>(), options, resources)?;
            }
            InterpreterKind::Posix | InterpreterKind::Ambiguous => {
                shell::check_line(line, options, resources)?
            }
        }
        self.check_other_interpreters(first, line, options)
    }

    /// A server may run the words as they are, or join them into a line for a shell. Both must read.
    pub fn check_argv(&self, words: &[&str], options: &Options, resources: &mut Resources) -> CheckResult {
        let supplied = match &self.kind {
            InterpreterKind::Redis => return redis::check_argv(words, options, resources),
            InterpreterKind::DescribedRedis => return self.check_line(&words.join(" "), options, resources),
            InterpreterKind::Program(program) if words.first() != Some(&program.as_str()) => {
                Some(program.as_str())
            }
            _ => None,
        };
        let words: Vec<_> = supplied.into_iter().chain(words.iter().copied()).collect();
        let line = words.join(" ");
        options.check_length(&line)?;
        shell::check_argv(&words, options, resources)?;
        if !words
            .iter()
            .zip([&""].into_iter().chain(&words))
            .all(|(word, before)| is_inert_when_joined(word, before))
        {
            shell::check_line(&line, options, resources).map_err(|error| StatementError {
                kind: if error.kind == ErrorKind::Writes { ErrorKind::MayWrite } else { error.kind },
                reason: format!("a server may join the words into one line, and then {}", error.reason),
                ..error
            })?;
        }
        self.check_other_interpreters(words.first().copied().unwrap_or_default(), &line, options)
    }

    fn check_other_interpreters(&self, first: &str, line: &str, options: &Options) -> CheckResult {
        let is_unmistakable = programs::PROGRAMS.has(first) || programs::PLAIN_READERS.has(first);
        if matches!(self.kind, InterpreterKind::Ambiguous) && !is_unmistakable {
            return Err(StatementError::may_write("the tool does not say that a shell runs it"));
        }
        if self.may_not_be_posix && line.contains(['\\', '\'', '"', '`', '$', '%', '^', '@', '#', '(', '{']) {
            return Err(StatementError::unreadable(
                "the shell may not be POSIX, so quotes and expansions cannot be read",
            ));
        }
        match self.may_be_redis.then(|| redis::check_line(line, options, &mut Resources::default())) {
            Some(Err(error)) if error.kind == ErrorKind::Writes => Err(error),
            _ => Ok(()),
        }
    }
}

/// The program in a name such as `call_aws`, or in a key such as `kubectl_args`.
fn supplied_program<'a>(evidence: &Evidence<'a>) -> Option<&'a str> {
    let is_program =
        |word: &&String| (programs::PROGRAMS.has(word) || word.ends_with("ctl")) && !verbs::SHELLS.has(word);
    let is_bare = evidence.name.iter().all(|word| is_program(&word) || is_about_running(word));
    let runs_inside = evidence.has_machine && evidence.name.iter().any(|word| word == "exec");
    let in_name = evidence.name.iter().find(is_program).filter(|_| is_bare && !runs_inside);
    evidence.key.iter().find(is_program).or(in_name).map(String::as_str)
}

fn is_about_running(word: &str) -> bool {
    [&verbs::RUN_ANYTHING, &verbs::FEED, &verbs::SHELLS, &verbs::ABOUT_RUNNING]
        .iter()
        .any(|list| list.has(word))
}

/// Whether a shell would do more with the text than split it into words.
pub fn has_operator(text: &str) -> bool {
    text.contains([';', '&', '|', '<', '>', '$', '`', '\n', '\r'])
}

/// Whether a shell leaves the word as it is, or rejects the whole line for it, as for `--format=value(name)`. So
/// does the pattern in `-name *.log`, whose matches would be no options.
fn is_inert_when_joined(word: &str, before: &str) -> bool {
    // zsh reads `a()` as the definition of a function, and runs code in `a(e:code:)`.
    let extra = match before {
        "-name" | "-iname" if word.starts_with("*.") => "*",
        _ if word.starts_with("--") && !word.contains("()") => "()",
        _ => "",
    };
    !word.is_empty()
        && word.chars().all(|c| c.is_alphanumeric() || "_-./:=,@%+".contains(c) || extra.contains(c))
}
