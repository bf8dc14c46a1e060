//! Changes a file's mode, owner or times for the server, where the file is one that it may write.
//!
//! Landlock does not guard these calls and seccomp cannot see their paths, yet no package installs without
//! them. The broker opens the file once, and then checks and changes that descriptor. So the server gains
//! nothing by altering its memory or swapping a link meanwhile.

use std::ffi::{CStr, OsStr};
use std::fs::{self, File, Permissions};
use std::os::fd::{AsRawFd as _, OwnedFd};
use std::os::unix::ffi::OsStrExt as _;
use std::os::unix::fs::{FileExt as _, PermissionsExt as _};
use std::path::{Path, PathBuf};
use std::sync::mpsc;
use std::{io, thread};

use libc::c_long;
use rustix::fs::{AtFlags, CWD, Mode, OFlags, ResolveFlags, Timespec, Timestamps};
use rustix::io::Errno;

use super::sys::Listener;

/// The same on every architecture, though libc names it only on some.
const SYS_FCHMODAT2: c_long = 452;
const HERE: u64 = libc::AT_FDCWD as u64;
const NO_FOLLOW: u64 = libc::AT_SYMLINK_NOFOLLOW as u64;
const EMPTY_PATH: u64 = libc::AT_EMPTY_PATH as u64;

/// Reads a call's arguments.
type Decode = fn([u64; 6]) -> (Target, Change);

const CALLS: &[(c_long, Decode)] = &[
    (libc::SYS_fchmod, |[file, mode, ..]| (Target::Open(file), Change::Mode(mode))),
    (libc::SYS_fchmodat, |[from, path, mode, ..]| (at(from, path, 0), Change::Mode(mode))),
    (SYS_FCHMODAT2, |[from, path, mode, flags, ..]| (at(from, path, flags), Change::Mode(mode))),
    (libc::SYS_fchown, |[file, user, group, ..]| (Target::Open(file), Change::Owner(user, group))),
    (libc::SYS_fchownat, |[from, path, user, group, flags, _]| {
        (at(from, path, flags), Change::Owner(user, group))
    }),
    (libc::SYS_utimensat, |[from, path, times, flags, ..]| {
        (if path == 0 { Target::Open(from) } else { at(from, path, flags) }, Change::Times(times))
    }),
    #[cfg(target_arch = "x86_64")]
    (libc::SYS_chmod, |[path, mode, ..]| (at(HERE, path, 0), Change::Mode(mode))),
    #[cfg(target_arch = "x86_64")]
    (libc::SYS_chown, |[path, user, group, ..]| (at(HERE, path, 0), Change::Owner(user, group))),
    #[cfg(target_arch = "x86_64")]
    (libc::SYS_lchown, |[path, user, group, ..]| (at(HERE, path, NO_FOLLOW), Change::Owner(user, group))),
];

enum Target {
    Open(u64),
    /// `path` is an address in the caller's memory.
    Named {
        from: u64,
        path: u64,
        flags: u64,
    },
}

fn at(from: u64, path: u64, flags: u64) -> Target {
    Target::Named { from, path, flags }
}

enum Change {
    Mode(u64),
    Owner(u64, u64),
    /// The address of two times, or zero for now.
    Times(u64),
}

/// The system calls that the filter must hand over.
pub fn calls() -> impl Iterator<Item = c_long> {
    CALLS.iter().map(|(number, _)| *number)
}

/// Starts a thread with this one's capabilities and, as yet, no filter. It serves the listener that it is sent.
pub fn start(writable: Vec<PathBuf>) -> io::Result<mpsc::Sender<Listener>> {
    let (sender, listeners) = mpsc::channel::<Listener>();
    thread::Builder::new().spawn(move || {
        let Ok(listener) = listeners.recv() else { return };
        while let Some(call) = listener.next() {
            listener.answer(call.id, serve(&call, &writable));
        }
    })?;
    Ok(sender)
}

fn serve(call: &libc::seccomp_notif, writable: &[PathBuf]) -> io::Result<()> {
    let (_, decode) =
        CALLS.iter().find(|(number, _)| *number == c_long::from(call.data.nr)).ok_or(Errno::NOSYS)?;
    let (target, change) = decode(call.data.args);
    let caller = Caller(format!("/proc/{}", call.pid).into());
    let file = caller.find(target)?;
    let held = PathBuf::from(format!("/proc/self/fd/{}", file.as_raw_fd()));
    let place = fs::read_link(&held)?;
    if !writable.iter().any(|path| place.starts_with(path)) {
        return Err(Errno::PERM.into());
    }
    match change {
        // Whoever ran such a program would do so with the server's identity and without its sandbox.
        Change::Mode(mode) if mode as u32 & (libc::S_ISUID | libc::S_ISGID) != 0 && !held.is_dir() => {
            Err(Errno::PERM.into())
        }
        Change::Mode(mode) => fs::set_permissions(&held, Permissions::from_mode(mode as u32)),
        Change::Owner(user, group) => std::os::unix::fs::chown(&held, Some(user as u32), Some(group as u32)),
        Change::Times(times) => {
            Ok(rustix::fs::utimensat(CWD, &held, &caller.times(times)?, AtFlags::empty())?)
        }
    }
}

/// The calling thread's folder in `/proc`.
struct Caller(PathBuf);

impl Caller {
    fn find(&self, target: Target) -> io::Result<OwnedFd> {
        let (from, path, flags) = match target {
            Target::Open(file) => return self.descriptor(file),
            Target::Named { from, path, flags } => (from, self.path(path)?, flags),
        };
        if path.as_os_str().is_empty() && flags & EMPTY_PATH != 0 {
            return self.descriptor(from);
        }
        // This is how C libraries name a file that they hold by `O_PATH`.
        if let Some(file) = path.to_str().and_then(|path| path.strip_prefix("/proc/self/fd/")?.parse().ok()) {
            return self.descriptor(file);
        }
        let from = self.descriptor(if path.is_absolute() { HERE } else { from })?;
        let follow = if flags & NO_FOLLOW == 0 { OFlags::empty() } else { OFlags::NOFOLLOW };
        // The links in `/proc` lead into other mount namespaces, where a path means another file.
        let resolve = ResolveFlags::NO_MAGICLINKS;
        Ok(rustix::fs::openat2(from, path, OFlags::PATH | OFlags::CLOEXEC | follow, Mode::empty(), resolve)?)
    }

    fn descriptor(&self, number: u64) -> io::Result<OwnedFd> {
        let link = match number as i32 {
            libc::AT_FDCWD => self.0.join("cwd"),
            number => self.0.join(format!("fd/{number}")),
        };
        Ok(rustix::fs::open(link, OFlags::PATH | OFlags::CLOEXEC, Mode::empty()).map_err(|_| Errno::BADF)?)
    }

    fn path(&self, address: u64) -> io::Result<PathBuf> {
        let mut bytes = [0; libc::PATH_MAX as usize];
        // The read stops short where the caller's memory ends.
        self.memory()?.read_at(&mut bytes, address).map_err(|_| Errno::FAULT)?;
        let path = CStr::from_bytes_until_nul(&bytes).map_err(|_| Errno::NAMETOOLONG)?;
        Ok(Path::new(OsStr::from_bytes(path.to_bytes())).to_owned())
    }

    fn times(&self, address: u64) -> io::Result<Timestamps> {
        let mut words = [[0; 8]; 4];
        let [access, access_nanos, change, change_nanos] = if address == 0 {
            [0, libc::UTIME_NOW as _, 0, libc::UTIME_NOW as _]
        } else {
            self.memory()?.read_exact_at(words.as_flattened_mut(), address).map_err(|_| Errno::FAULT)?;
            words.map(i64::from_ne_bytes)
        };
        Ok(Timestamps {
            last_access: Timespec { tv_sec: access, tv_nsec: access_nanos as _ },
            last_modification: Timespec { tv_sec: change, tv_nsec: change_nanos as _ },
        })
    }

    fn memory(&self) -> io::Result<File> {
        File::open(self.0.join("mem"))
    }
}
