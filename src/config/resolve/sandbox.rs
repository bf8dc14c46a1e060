//! Checks that no path which a sandboxed server may write leads to one of readgate's own files.

use std::fs;
use std::path::{Component, Path, PathBuf};

use crate::config::folders::default_ledger;
use crate::config::{
    ConfigError, LedgerLocation, LedgerSettings, PinMode, Sandbox, Server, Target, token_folder,
};

/// As many links as Linux follows in one path.
const MAX_LINKS: usize = 40;

impl Sandbox {
    /// The real paths that the server may not read. They need not exist yet.
    pub fn hidden(&self) -> Result<Vec<PathBuf>, ConfigError> {
        let private = private_state()?;
        let paths = private.iter().map(|(_, path)| path).chain(&self.denied);
        paths.map(|path| Ok(ResolvedPath::of(path)?.end)).collect()
    }
}

/// Also replaces each writable path by its real one, so that it means the same at every start of the server.
pub fn check(
    targets: &mut [Target],
    ledger: &LedgerSettings,
    pins: &PinMode,
    config: Option<&Path>,
) -> Result<(), ConfigError> {
    let sandboxes: Vec<&mut Sandbox> = targets
        .iter_mut()
        .filter_map(|target| match &mut target.server {
            Server::Local(server) => server.sandbox.as_mut(),
            _ => None,
        })
        .collect();
    if sandboxes.is_empty() {
        return Ok(());
    }
    if cfg!(not(target_os = "linux")) {
        return Err(ConfigError::new(
            "the sandbox works only on Linux. Run readgate in a Linux container, or leave the sandbox out",
        ));
    }
    let mut own = own_files(ledger, pins, config)?;
    // What is writable is readable too, and could be moved to a readable place.
    own.extend(
        sandboxes.iter().flat_map(|sandbox| &sandbox.denied).map(|path| ("a denied path", path.clone())),
    );
    let mut paths = Vec::new();
    for path in sandboxes.into_iter().flat_map(|sandbox| &mut sandbox.writable) {
        let resolved = ResolvedPath::of(path)?;
        check_writable(path, &resolved.end, &own)?;
        paths.push((std::mem::replace(path, resolved.end.clone()), resolved));
    }
    check_links(&paths)
}

fn check_writable(given: &Path, real: &Path, own: &[(&str, PathBuf)]) -> Result<(), ConfigError> {
    let invalid =
        |cause| Err(ConfigError::new(format!("the sandbox's writable path {} {cause}", given.display())));
    for (what, path) in own {
        let resolved = ResolvedPath::of(path)?;
        if real.starts_with(&resolved.end) || resolved.steps.iter().any(|step| is_same_file(step, real)) {
            return invalid(format!(
                "would let the server change {what} ({}). Name a narrower path, or move that elsewhere",
                path.display()
            ));
        }
    }
    match fs::metadata(real) {
        Ok(_) => Ok(()),
        Err(error) => invalid(format!("cannot be used: {error}. Create it first")),
    }
}

/// Forbids a writable path that goes through a link in a writable folder. The server could point the link
/// anywhere, and write there after its next start.
fn check_links(paths: &[(PathBuf, ResolvedPath)]) -> Result<(), ConfigError> {
    for (given, resolved) in paths {
        let is_writable = |link: &Path| paths.iter().any(|(_, other)| link.starts_with(&other.end));
        if let Some(link) = resolved.steps.iter().find(|step| step.is_symlink() && is_writable(step)) {
            return Err(ConfigError::new(format!(
                "the sandbox's writable path {} leads through the link {}, which a sandboxed server can \
                 replace. Check where it leads, and name that path",
                given.display(),
                link.display()
            )));
        }
    }
    Ok(())
}

fn own_files(
    ledger: &LedgerSettings,
    pins: &PinMode,
    config: Option<&Path>,
) -> Result<Vec<(&'static str, PathBuf)>, ConfigError> {
    let mut own = match &ledger.location {
        LedgerLocation::Sqlite(path) => ledger_files(path)?,
        LedgerLocation::Postgres(_) => Vec::new(),
    };
    if let PinMode::File(path) = pins {
        own.push(("the pins file", path.clone()));
    }
    own.extend(config.map(|path| ("the config file", path.to_owned())));
    own.extend(private_state()?);
    own.extend(std::env::current_exe().ok().map(|path| ("readgate's own program", path)));
    Ok(own)
}

fn private_state() -> Result<Vec<(&'static str, PathBuf)>, ConfigError> {
    let mut private = vec![("readgate's stored tokens", token_folder()?)];
    private.extend(ledger_files(&default_ledger()?)?);
    Ok(private)
}

/// A database, and the files that SQLite keeps beside its real path.
fn ledger_files(path: &Path) -> Result<Vec<(&'static str, PathBuf)>, ConfigError> {
    let real = ResolvedPath::of(path)?.end.into_os_string();
    let beside = ["-wal", "-shm", "-journal"].map(|suffix| {
        let mut name = real.clone();
        name.push(suffix);
        PathBuf::from(name)
    });
    Ok([path.to_owned()].into_iter().chain(beside).map(|path| ("the ledger", path)).collect())
}

/// How a path is resolved, also where its last parts do not exist.
#[derive(Default)]
struct ResolvedPath {
    /// Each folder, link and file on the way. Whoever can replace one decides where the path leads.
    steps: Vec<PathBuf>,
    end: PathBuf,
    links: usize,
}

impl ResolvedPath {
    fn of(path: &Path) -> Result<Self, ConfigError> {
        let mut resolved = Self::default();
        match std::path::absolute(path).and_then(|path| resolved.follow(&path)) {
            Ok(()) => Ok(resolved),
            Err(error) => Err(ConfigError::new(format!("the path {path:?} cannot be resolved: {error}"))),
        }
    }

    fn follow(&mut self, path: &Path) -> std::io::Result<()> {
        for component in path.components() {
            match component {
                Component::CurDir => {}
                Component::ParentDir => _ = self.end.pop(),
                name => {
                    self.end.push(name);
                    self.steps.push(self.end.clone());
                    let Ok(target) = fs::read_link(&self.end) else { continue };
                    self.links += 1;
                    if self.links > MAX_LINKS {
                        return Err(std::io::Error::other("its links form a loop"));
                    }
                    self.end.pop();
                    self.follow(&target)?;
                }
            }
        }
        Ok(())
    }
}

/// A hard link or a bind mount gives one file two real paths.
fn is_same_file(one: &Path, other: &Path) -> bool {
    #[cfg(unix)]
    if let (Ok(one), Ok(other)) = (fs::symlink_metadata(one), fs::symlink_metadata(other)) {
        use std::os::unix::fs::MetadataExt as _;
        return (one.dev(), one.ino()) == (other.dev(), other.ino());
    }
    one == other
}
