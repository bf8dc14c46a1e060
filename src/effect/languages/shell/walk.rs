//! Walks a parsed line: its lists, pipelines, loops, substitutions and redirections.

use super::checker::{LineChecker, Stream};
use super::known::is_environment_setting;
use super::reading::Read;
use super::syntax::{self, Body, Command, List, Redirection, Separator, Simple};
use super::word::{Content, ExpansionSource, Shape, Word};
use crate::effect::languages::error::{CheckResult, StatementError};
use crate::effect::languages::resources::Resources;

const HARMLESS_OUTPUTS: [&str; 3] = ["/dev/null", "/dev/stdout", "/dev/stderr"];
/// bash opens a connection for these.
const SOCKETS: [&str; 2] = ["/dev/tcp/", "/dev/udp/"];

impl LineChecker<'_> {
    pub fn line(&mut self, line: &str) -> CheckResult {
        self.list(&syntax::parse(line, self.depth, self.max_depth())?).map(drop)
    }

    /// Returns what the list prints. A `cd` may fail, so only the commands that `&&` joins to it are sure to follow it.
    fn list(&mut self, list: &List) -> Read<Stream<'static>> {
        let (mut possible, mut output) = (self.folders.clone(), Stream::Unknown);
        for pipeline in list {
            if pipeline.separator != Separator::And {
                self.folders = possible.clone();
            }
            let is_sure =
                pipeline.separator != Separator::Or && !pipeline.is_negated && pipeline.commands.len() == 1;
            for (index, command) in pipeline.commands.iter().enumerate() {
                let before = self.folders.clone();
                output = self.command(command, (index > 0).then_some(output))?;
                possible.add(&self.folders);
                if !is_sure {
                    self.folders.add(&before);
                }
            }
        }
        self.folders = possible;
        Ok(if list.len() == 1 { output } else { Stream::Unknown })
    }

    fn command(&mut self, command: &Command, pipe: Option<Stream<'_>>) -> Read<Stream<'static>> {
        let substitutions = command.substitutions.iter().map(|list| self.nested(|judge| judge.list(list)));
        let outputs = substitutions.collect::<Read<Vec<_>>>()?;
        for redirection in &command.redirections {
            let outcome = self.redirection(redirection);
            self.note(outcome)?;
        }
        if command.is_background {
            self.note::<()>(Err(StatementError::may_write("`&` leaves a process running after the call")))?;
        }
        match &command.body {
            Body::Simple(simple) => {
                let outcome = self.simple(simple, &outputs, input(&command.redirections, pipe));
                // An error message can repeat any text of the agent's.
                let hides_errors =
                    |one: &Redirection| matches!(one, Redirection::Output(to) if to.is("/dev/null"));
                let output = self.note(outcome)?;
                return Ok(if command.redirections.iter().all(hides_errors) {
                    output
                } else {
                    Stream::Unknown
                });
            }
            Body::Subshell(list) => self.nested(|judge| judge.list(list).map(drop))?,
            Body::Group(lists) => lists.iter().try_for_each(|list| self.list(list).map(drop))?,
            Body::While(lists) => self.repeated(lists)?,
            Body::For { variable, values, list } => {
                self.note(self.check_variable(variable))?;
                let content = self.resolved(values, &outputs).iter().map(Word::content).min();
                self.variables.push((variable.clone(), content.unwrap_or_default()));
                let outcome = self.repeated(std::slice::from_ref(list));
                self.variables.pop();
                outcome?;
            }
        }
        Ok(Stream::Unknown)
    }

    fn repeated(&mut self, lists: &[List]) -> CheckResult {
        let before = self.folders.clone();
        lists.iter().try_for_each(|list| self.list(list).map(drop))?;
        // The next round starts where this one ended.
        self.resources.has_unresolved_path |= self.folders != before;
        Ok(())
    }

    /// `outputs` is what the command's substitutions print.
    fn resolved(&self, words: &[Word], outputs: &[Stream<'_>]) -> Vec<Word> {
        let content_of = |source: &ExpansionSource| match source {
            ExpansionSource::Substitution(index) if outputs.get(*index) == Some(&Stream::Names) => {
                Content::Name
            }
            ExpansionSource::Substitution(_) => Content::Unknown,
            // The shell sets it again after each command.
            ExpansionSource::Variable(name) if name == "_" => Content::Unknown,
            ExpansionSource::Variable(name) if name == "PWD" || is_environment_setting(name) => {
                Content::NoOption
            }
            ExpansionSource::Variable(name) => {
                self.variables.iter().find(|(open, _)| open == name).map_or(Content::Unknown, |(_, it)| *it)
            }
        };
        words.iter().map(|word| word.resolved(content_of)).collect()
    }

    fn redirection(&mut self, redirection: &Redirection) -> CheckResult {
        match redirection {
            Redirection::Output(target) if !HARMLESS_OUTPUTS.iter().any(|output| target.is(output)) => {
                return Err(StatementError::writes(format!("it redirects output to {target}")));
            }
            Redirection::Input(source) if SOCKETS.iter().any(|start| source.text().starts_with(start)) => {
                return Err(StatementError::may_write(format!("it opens the connection {source}")));
            }
            Redirection::Input(source) => self.folders.record(source, self.resources),
            Redirection::Output(_) | Redirection::Text(_) | Redirection::Join => {}
        }
        Ok(())
    }

    fn simple(
        &mut self,
        simple: &Simple,
        outputs: &[Stream<'_>],
        input: Stream<'_>,
    ) -> Read<Stream<'static>> {
        self.assignments(&simple.assignments)?;
        let mut words = self.resolved(&simple.words, outputs);
        match words.as_slice() {
            [] => {
                Err(StatementError::may_write("it has no command, and so may change what later lines mean"))
            }
            [cd, operands @ ..] if cd.is("cd") => self.change_folder(operands).map(|()| Stream::Unknown),
            _ if simple.comment.is_empty() => self.argv(&words, input),
            _ => {
                self.argv(&words, input)?;
                words.extend_from_slice(&simple.comment);
                let reason = "an interactive zsh would pass its comment as arguments; leave the comment out";
                // The comment's words are no files worth recording.
                let outcome = LineChecker::run(self.options, &mut Resources::default(), |judge| {
                    judge.argv(&words, input)
                });
                outcome.map(|()| Stream::Unknown).map_err(|_| StatementError::may_write(reason))
            }
        }
    }

    fn change_folder(&mut self, operands: &[Word]) -> CheckResult {
        let home = Word::unknown("~", "", Shape::Home);
        let folder = match operands {
            [] => &home,
            [folder] if !folder.is_option() => folder,
            [option, folder] if ["--", "-L", "-P"].iter().any(|known| option.is(known)) => folder,
            _ => return Err(StatementError::may_write("`cd` is only known with one folder")),
        };
        self.folders = self.folders.enter(folder);
        // In a session, the relative paths of later lines are in this folder.
        self.folders.record(&Word::new("."), self.resources);
        Ok(())
    }
}

/// What a command reads. zsh joins a pipe and every redirection of the input into one.
fn input<'a>(redirections: &'a [Redirection], pipe: Option<Stream<'a>>) -> Stream<'a> {
    let mut inputs =
        redirections.iter().filter(|one| matches!(one, Redirection::Input(_) | Redirection::Text(_)));
    match (pipe, inputs.next(), inputs.next()) {
        (Some(piped), None, _) => piped,
        (None, Some(Redirection::Text(text)), None) => text.literal().map_or(Stream::Unknown, Stream::Text),
        _ => Stream::Unknown,
    }
}
