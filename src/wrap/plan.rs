//! The changes to one file, planned in full before anything is written.

use super::backup::Backup;
use super::document::Document;
use super::entry::{self, FileFacts, Invocation, Launch, Update, Variables};
use super::file::AgentConfig;
use super::inspection::Inspection;
use super::servers::ServerEntry;

#[derive(Clone, Copy)]
pub enum Action<'a> {
    /// Without an `Update`, the entries that are wrapped already stay as they are.
    Wrap(&'a Launch, Option<Update>),
    Unwrap,
    Check,
}

#[derive(strum::IntoStaticStr)]
#[strum(serialize_all = "lowercase")]
pub enum Outcome {
    Wrapped,
    /// It was wrapped already, and its options change.
    Updated,
    Unwrapped,
    Unchanged(String),
    /// It cannot be changed.
    Skipped(String),
    /// With the fault that keeps it from starting, if there is one.
    Guarded(Option<String>),
    Unguarded(String),
}

impl Outcome {
    pub fn writes_launch(&self) -> bool {
        matches!(self, Self::Wrapped | Self::Updated)
    }
}

pub struct EntryPlan {
    pub server: ServerEntry,
    pub outcome: Outcome,
    pub inspection: Option<Inspection>,
}

pub struct FilePlan {
    pub file: AgentConfig,
    pub result: Document,
    /// One for each chosen server.
    pub entries: Vec<EntryPlan>,
    pub backup: Backup,
    backup_action: BackupAction,
}

#[derive(PartialEq, Eq)]
enum BackupAction {
    Make,
    Keep,
    /// The file equals the backup again, which is now only a needless copy of its secrets.
    Remove,
}

impl FilePlan {
    /// `all` is every server in the file, and `chosen` says which to act on.
    pub fn new(
        file: AgentConfig,
        all: Vec<ServerEntry>,
        chosen: impl Fn(&ServerEntry) -> bool,
        action: Action,
    ) -> Self {
        let backup = Backup::of(&file.location.path);
        let needs_backup = matches!(action, Action::Wrap(..)) && !is_backed_up(&file, &backup, &all);
        let mut backup_action = if needs_backup { BackupAction::Make } else { BackupAction::Keep };
        let mut result = file.document.clone();
        let plan_entry = |server| {
            let outcome = action.apply(&mut result, &server, file.facts);
            EntryPlan { server, outcome, inspection: None }
        };
        let entries: Vec<_> = all.into_iter().filter(chosen).map(plan_entry).collect();
        let unwrapped = entries.iter().filter(|it| matches!(it.outcome, Outcome::Unwrapped));
        let unwrapped: Vec<_> = unwrapped.map(|it| &it.server).collect();
        if let Some(original) = matching_backup(&file, &backup, &result, &unwrapped) {
            (result, backup_action) = (original, BackupAction::Remove);
        }
        Self { file, result, entries, backup, backup_action }
    }

    /// Leaves out of the result each new entry that its inspection has shown would break.
    pub fn skip_incompatible(&mut self, action: Action) {
        let breaks = |it: &mut EntryPlan| {
            let is_new = matches!(it.outcome, Outcome::Wrapped);
            let inspection = it.inspection.take_if(|it| is_new && matches!(it, Inspection::Incompatible(_)));
            let Some(Inspection::Incompatible(reason)) = inspection else { return false };
            it.outcome = Outcome::Skipped(reason);
            true
        };
        if self.entries.iter_mut().map(breaks).filter(|breaks| *breaks).count() > 0 {
            self.result = self.file.document.clone();
            for entry in self.entries.iter_mut().filter(|it| it.outcome.writes_launch()) {
                entry.outcome = action.apply(&mut self.result, &entry.server, self.file.facts);
            }
        }
    }

    pub fn invocation(&self, server: &ServerEntry) -> Option<Invocation> {
        Invocation::of(self.result.get(&server.path())?)
    }

    pub fn changes_file(&self) -> bool {
        self.result.source() != self.file.document.source()
    }

    pub fn moves_backup(&self) -> bool {
        self.backup.is_misplaced() && self.backup_action != BackupAction::Remove
    }

    pub fn write(&self) -> Result<(), String> {
        if self.moves_backup() {
            self.backup.move_out_of_repository(&self.file)?;
        }
        if !self.changes_file() {
            return Ok(());
        }
        if self.backup_action == BackupAction::Make {
            self.backup.save(&self.file)?;
        }
        self.file.write(self.result.source()).map_err(|error| format!("it cannot be replaced: {error}"))?;
        if self.backup_action == BackupAction::Remove {
            self.backup.remove();
        }
        Ok(())
    }
}

impl Action<'_> {
    fn apply(self, document: &mut Document, server: &ServerEntry, facts: FileFacts) -> Outcome {
        let is_wrapped = is_wrapped(document, server);
        let outcome = document.edit(&server.path(), |entry| match (self, is_wrapped) {
            (Self::Wrap(launch, _), false) => {
                entry::wrap(entry, &server.name, launch, facts).map(|()| Outcome::Wrapped)
            }
            (Self::Wrap(launch, update), true) => {
                let before = entry.source().to_owned();
                update.map_or(Ok(()), |how| entry::update(entry, how, launch, facts))?;
                Ok(match entry::fault(entry) {
                    _ if entry.source() != before => Outcome::Updated,
                    Some(fault) => Outcome::Unchanged(format!("it is already wrapped, but {fault}")),
                    None => Outcome::Unchanged("it is already wrapped".into()),
                })
            }
            (Self::Unwrap, true) => entry::unwrap(entry).map(|()| Outcome::Unwrapped),
            (Self::Unwrap, false) => Ok(Outcome::Unchanged("it is not wrapped".into())),
            (Self::Check, true) => Ok(Outcome::Guarded(entry::fault(entry))),
            (Self::Check, false) => {
                let trial = entry::wrap(&mut entry.clone(), &server.name, &Launch::default(), facts);
                Ok(Outcome::Unguarded(trial.err().unwrap_or_else(|| "it is not wrapped".into())))
            }
        });
        outcome.unwrap_or_else(if matches!(self, Self::Check) {
            Outcome::Unguarded
        } else {
            Outcome::Skipped
        })
    }
}

fn is_wrapped(document: &Document, server: &ServerEntry) -> bool {
    document.get(&server.path()).and_then(Invocation::of).is_some()
}

/// Whether the backup already holds this file as it was before the first of its servers was wrapped.
fn is_backed_up(file: &AgentConfig, backup: &Backup, all: &[ServerEntry]) -> bool {
    let mut bare = file.document.clone();
    let wrapped: Vec<_> = all.iter().filter(|server| is_wrapped(&file.document, server)).collect();
    wrapped.iter().all(|server| bare.edit(&server.path(), entry::unwrap).is_ok())
        && matching_backup(file, backup, &bare, &wrapped).is_some()
}

/// The backup, if there are `servers`, and wrapping and unwrapping them turns it into `unwrapped`.
///
/// Unwrapping restores an entry's meaning, but in a few rare layouts not its exact bytes. The backup has those
/// bytes, and this comparison proves that restoring it loses none of the user's later edits.
fn matching_backup(
    file: &AgentConfig,
    backup: &Backup,
    unwrapped: &Document,
    servers: &[&ServerEntry],
) -> Option<Document> {
    let original = servers.first().and_then(|_| backup.read(file))?;
    let matches = |variables| {
        let launch = Launch { program: "readgate".into(), variables, ..Launch::default() };
        let mut trial = original.clone();
        let wrap_and_unwrap = |server: &&ServerEntry| {
            [Action::Wrap(&launch, None), Action::Unwrap].iter().all(|action| {
                matches!(action.apply(&mut trial, server, file.facts), Outcome::Wrapped | Outcome::Unwrapped)
            })
        };
        servers.iter().all(wrap_and_unwrap) && trial.source() == unwrapped.source()
    };
    // The layout depends on whether a variable was added: to no entry, to each, or to each remote one.
    let variables = [
        Variables::default(),
        Variables { state_folder: Some(String::new()), ..Variables::default() },
        Variables { network: vec![("NO_PROXY".into(), String::new())], ..Variables::default() },
    ];
    variables.into_iter().any(matches).then_some(original)
}
