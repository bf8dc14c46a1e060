//! Notices that the ledger's file was moved, deleted or overwritten while it is open.
//!
//! SQLite finds a file's write-ahead log by name alone. It would apply the log of a file that was moved away to
//! whichever file takes its place.

use std::fs::{self, File, Metadata};
use std::io::{self, Read, Seek};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use parking_lot::Mutex;

use super::marker::{FolderLock, Marker};
use crate::config::private;

/// The kind of marker by which each connection says which file the log belongs to. Its value is the inode.
const OPEN: &str = "open";
/// A file that is shorter than its header says is assumed, for this long, to be still being copied.
const COPY_PAUSE: Duration = Duration::from_secs(2);

/// Closing any descriptor of a file drops all the process's SQLite locks on it. So there is one for each file,
/// and it is closed only under this lock, when no connection uses it.
static WATCHED: Mutex<Vec<Arc<Watched>>> = Mutex::new(Vec::new());

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum FileState {
    InPlace,
    /// The file or its log no longer has its name. The log still belongs to the file.
    Displaced,
    /// Something else was written into the file, which the log must not touch.
    Overwritten,
}

/// One connection's view of the file.
pub struct LedgerFile {
    path: PathBuf,
    watched: Arc<Watched>,
    log: PathBuf,
    log_inode: Option<u64>,
    /// A reader may have no right to make one.
    marker: Option<Marker>,
}

struct Watched {
    path: PathBuf,
    inode: u64,
    /// Read only under the lock of `header`, since a read moves its offset.
    file: File,
    header: Mutex<HeaderWatch>,
}

#[derive(Default)]
struct HeaderWatch {
    newest: Generation,
    /// Set when a connection found the file or its log changed. SQLite shares the log's index within a process,
    /// so the file cannot be opened again until all such connections are closed.
    is_retired: bool,
    is_overwritten: bool,
}

/// Fields of the file's header. In this order SQLite only ever raises them, so a fall means an older copy.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
struct Generation {
    is_in_wal_mode: bool,
    schema_changes: u32,
    changes: u32,
    bytes: u64,
}

impl LedgerFile {
    /// Creates the file if it is missing, and takes away a log that belongs to another one.
    pub fn open(path: &Path, lock: &FolderLock) -> io::Result<Self> {
        let mut all = WATCHED.lock();
        create_private(path)?;
        let inode = inode(&fs::metadata(path)?);
        let known = all.iter().find(|watched| watched.is(path, inode));
        if known.is_some_and(Watched::is_being_replaced) {
            return Err(io::Error::other("its file is being replaced"));
        }
        all.retain(|watched| Arc::strong_count(watched) > 1);
        let watched = match all.iter().find(|watched| watched.is(path, inode)) {
            Some(watched) => Arc::clone(watched),
            None => Arc::clone(all.push_mut(Watched::open(path, inode)?)),
        };
        if lock.markers(OPEN).unwrap_or_default().iter().any(|(owner, _)| *owner != inode.to_string()) {
            remove_log(path, lock);
        }
        let marker = lock.hold(OPEN, &inode.to_string()).ok();
        Ok(Self { path: path.to_owned(), watched, log: beside(path, "-wal"), log_inode: None, marker })
    }

    /// To be called once SQLite has opened the log.
    pub fn with_its_log(self) -> Self {
        self.watched.is_overwritten();
        Self { log_inode: inode_at(&self.log), ..self }
    }

    pub fn path(&self) -> &Path {
        &self.path
    }

    pub fn modified(&self) -> Option<i64> {
        let time = fs::metadata(&self.path).and_then(|found| found.modified()).ok()?;
        Some(jiff::Timestamp::try_from(time).ok()?.as_millisecond())
    }

    pub fn log_bytes(&self) -> u64 {
        fs::metadata(&self.log).map_or(0, |found| found.len())
    }

    /// Windows cannot sync through a handle that only reads, so there it is left to SQLite.
    pub fn sync(&self) -> io::Result<()> {
        if cfg!(unix) { self.watched.file.sync_data() } else { Ok(()) }
    }

    pub fn state(&self) -> FileState {
        if self.watched.is_overwritten() {
            FileState::Overwritten
        } else if inode_at(&self.path) != Some(self.watched.inode) {
            FileState::Displaced
        } else if self.log_inode.is_none() || inode_at(&self.log) == self.log_inode {
            FileState::InPlace
        } else if self.owns_log() {
            FileState::Displaced
        } else {
            // Another process has found the file overwritten, and may have written to it since.
            FileState::Overwritten
        }
    }

    /// Takes the log away from the ledger's name, unless another connection has done that.
    pub fn detach_log(&self) {
        self.watched.header.lock().is_retired = true;
        // Whoever has done it may hold the folder's lock while it waits for this connection to close.
        let lock = self.owns_log().then(|| FolderLock::beside(&self.path));
        if let Some(lock) = lock.filter(|_| self.owns_log()) {
            remove_log(&self.path, &lock);
        }
    }

    fn owns_log(&self) -> bool {
        self.marker.as_ref().is_some_and(Marker::exists)
    }
}

impl Watched {
    fn open(path: &Path, inode: u64) -> io::Result<Arc<Self>> {
        Ok(Arc::new(Self { path: path.to_owned(), inode, file: File::open(path)?, header: Mutex::default() }))
    }

    /// Where there are no inodes, a file that is open keeps its path.
    fn is(&self, path: &Path, inode: u64) -> bool {
        if cfg!(unix) { self.inode == inode } else { self.path == path }
    }

    fn is_overwritten(&self) -> bool {
        let mut header = self.header.lock();
        let Ok(found) = Generation::read(&self.file) else { return header.is_overwritten };
        // A second look rules out a read in the middle of a checkpoint's write.
        if found < header.newest {
            header.is_overwritten |= Generation::read(&self.file).is_ok_and(|again| again < header.newest);
        } else {
            header.newest = found;
        }
        header.is_overwritten
    }

    fn is_being_replaced(self: &Arc<Self>) -> bool {
        if Arc::strong_count(self) > 1 {
            return self.is_overwritten() || self.header.lock().is_retired;
        }
        let header = self.header.lock();
        let is_partial = |found: Metadata| {
            let is_fresh =
                found.modified().is_ok_and(|time| time.elapsed().is_ok_and(|age| age < COPY_PAUSE));
            is_fresh && Generation::read(&self.file).is_ok_and(|whole| found.len() < whole.bytes.max(1))
        };
        header.is_overwritten && self.file.metadata().is_ok_and(is_partial)
    }
}

impl Generation {
    /// The offsets are those of <https://sqlite.org/fileformat.html#the_database_header>.
    fn read(mut file: &File) -> io::Result<Self> {
        let mut header = [0; 44];
        file.rewind()?;
        match file.read_exact(&mut header) {
            Err(error) if error.kind() == io::ErrorKind::UnexpectedEof => return Ok(Self::default()),
            read => read?,
        }
        let word =
            |offset: usize| header.as_chunks().0.get(offset / 4).copied().map_or(0, u32::from_be_bytes);
        Ok(Self {
            is_in_wal_mode: header[18] == 2,
            schema_changes: word(40),
            changes: word(24),
            bytes: u64::from(word(28)) * u64::from(word(16) >> 16),
        })
    }
}

/// Those who have the log open keep it, and put it into their own file when they notice.
fn remove_log(path: &Path, lock: &FolderLock) {
    let markers = lock.markers(OPEN).unwrap_or_default().into_iter().map(|(_, marker)| marker);
    for file in [beside(path, "-wal"), beside(path, "-shm")].into_iter().chain(markers) {
        let _ = fs::remove_file(file);
    }
}

fn beside(path: &Path, suffix: &str) -> PathBuf {
    let mut name = path.as_os_str().to_owned();
    name.push(suffix);
    name.into()
}

/// Makes the file before SQLite does. On Unix its log then gets the same permissions.
fn create_private(path: &Path) -> io::Result<()> {
    match private::create_file(path) {
        Err(error) if error.kind() != io::ErrorKind::AlreadyExists => Err(error),
        _ => Ok(()),
    }
}

fn inode_at(path: &Path) -> Option<u64> {
    fs::metadata(path).ok().as_ref().map(inode)
}

#[cfg(unix)]
fn inode(found: &Metadata) -> u64 {
    std::os::unix::fs::MetadataExt::ino(found)
}

/// Elsewhere a file that is open cannot be moved or deleted.
#[cfg(not(unix))]
fn inode(_: &Metadata) -> u64 {
    0
}
