//! The seccomp filters, which close the ways around Landlock. A call in a foreign ABI kills its process.

use std::collections::BTreeMap;
use std::io;

use libc::{c_int, c_long, sock_filter};
use seccompiler::SeccompCmpOp::{Eq, MaskedEq, Ne};
use seccompiler::{
    BackendError, BpfProgram, SeccompAction, SeccompCmpArgLen, SeccompCmpOp, SeccompCondition, SeccompFilter,
    SeccompRule,
};

use super::broker;
use super::sys::Listener;

/// The number of `mseal`. Later calls, such as `setxattrat` and `file_setattr`, are treated as absent, and so
/// are the x32 ABI and whatever future kernels add.
const LAST_REVIEWED: u32 = 462;

/// Programs do without these where a kernel lacks them. A filter cannot see what they are asked to do.
const ABSENT: &[c_long] =
    &[libc::SYS_clone3, libc::SYS_io_uring_setup, libc::SYS_io_uring_enter, libc::SYS_io_uring_register];

/// Programs that copy files go on where a file system has no extended attributes.
const UNSUPPORTED: &[c_long] = &[
    libc::SYS_setxattr,
    libc::SYS_lsetxattr,
    libc::SYS_fsetxattr,
    libc::SYS_removexattr,
    libc::SYS_lremovexattr,
    libc::SYS_fremovexattr,
];

/// What only root may do is mostly not listed: the server has lost those capabilities.
const FORBIDDEN: &[c_long] = &[
    // Other ways to reach a file.
    libc::SYS_open_by_handle_at,
    libc::SYS_open_tree,
    libc::SYS_setns,
    // Memory, queues and keys that other processes use.
    libc::SYS_shmget,
    libc::SYS_shmat,
    libc::SYS_shmctl,
    libc::SYS_semget,
    libc::SYS_semctl,
    #[cfg(target_pointer_width = "64")]
    libc::SYS_semop,
    #[cfg(target_pointer_width = "64")]
    libc::SYS_semtimedop,
    libc::SYS_msgget,
    libc::SYS_msgsnd,
    libc::SYS_msgrcv,
    libc::SYS_msgctl,
    libc::SYS_mq_open,
    libc::SYS_mq_unlink,
    libc::SYS_add_key,
    libc::SYS_request_key,
    libc::SYS_keyctl,
    // Ways to look into the kernel.
    libc::SYS_bpf,
    libc::SYS_perf_event_open,
    // The forerunners of `utimensat`.
    #[cfg(target_arch = "x86_64")]
    libc::SYS_utime,
    #[cfg(target_arch = "x86_64")]
    libc::SYS_utimes,
    #[cfg(target_arch = "x86_64")]
    libc::SYS_futimesat,
];

/// Each file system has requests of its own that change a file which is open only for reading. So only these
/// pass: they ask, or change the descriptor, or need a file that is open for writing.
const IOCTLS: &[u32] = &[
    libc::FIOASYNC as u32,
    libc::FIOCLEX as u32,
    libc::FIONCLEX as u32,
    libc::FIONBIO as u32,
    libc::FIONREAD as u32,
    libc::FICLONE as u32,
    libc::FICLONERANGE as u32,
    libc::FS_IOC_GETFLAGS as u32,
    libc::TCGETS as u32,
    libc::TIOCGWINSZ as u32,
    libc::TIOCOUTQ as u32,
    libc::SIOCGIFADDR as u32,
    libc::SIOCGIFBRDADDR as u32,
    libc::SIOCGIFCONF as u32,
    libc::SIOCGIFFLAGS as u32,
    libc::SIOCGIFHWADDR as u32,
    libc::SIOCGIFINDEX as u32,
    libc::SIOCGIFMTU as u32,
    libc::SIOCGIFNAME as u32,
    libc::SIOCGIFNETMASK as u32,
];

/// A call, and the cases in which it is refused. With none, it always is.
type Refusal = (c_long, Vec<SeccompRule>);

/// Binds this thread and all that it starts.
pub fn install(offline: bool) -> io::Result<Listener> {
    let failed = |error: &dyn std::fmt::Display| io::Error::other(format!("seccomp cannot be used: {error}"));
    let apply = |program: &BpfProgram| seccompiler::apply_filter(program).map_err(|error| failed(&error));
    let [first @ .., forbidden] = &refusals(offline).map_err(|error| failed(&error))?;
    first.iter().try_for_each(apply)?;
    let listener = Listener::install(&mut hand_over()).map_err(|error| failed(&error))?;
    // This one comes last, because it forbids another listener.
    apply(forbidden).map(|()| listener)
}

fn refusals(offline: bool) -> Result<[BpfProgram; 4], BackendError> {
    let always = |calls: &'static [c_long]| calls.iter().map(|call| (*call, Vec::new()));
    let other_ioctls = none_of(1, IOCTLS.iter().copied())?;
    Ok([
        refuse(libc::ENOSYS, always(ABSENT))?,
        refuse(libc::EOPNOTSUPP, always(UNSUPPORTED))?,
        refuse(libc::ENOTTY, [(libc::SYS_ioctl, vec![other_ioctls])])?,
        refuse(libc::EPERM, always(FORBIDDEN).chain(by_argument(offline)?))?,
    ])
}

fn by_argument(offline: bool) -> Result<Vec<Refusal>, BackendError> {
    let has_flag = |index, flag: u32| SeccompRule::new(vec![int(index, MaskedEq(flag.into()), flag)?]);
    let new_user_namespace = has_flag(0, libc::CLONE_NEWUSER.cast_unsigned())?;
    let sets_limit = SeccompCondition::new(2, SeccompCmpArgLen::Qword, Ne, 0)?;
    Ok(vec![
        // There the server would have every capability again.
        (libc::SYS_clone, vec![new_user_namespace.clone()]),
        (libc::SYS_unshare, vec![new_user_namespace]),
        // A limit on CPU time kills another process as surely as a signal.
        (libc::SYS_prlimit64, vec![SeccompRule::new(vec![int(0, Ne, 0)?, sets_limit])?]),
        // With a listener of its own the server could approve the calls that are meant for the broker.
        (libc::SYS_seccomp, vec![has_flag(1, libc::SECCOMP_FILTER_FLAG_NEW_LISTENER as u32)?]),
        (libc::SYS_socket, other_sockets(offline)?),
        (libc::SYS_socketpair, other_sockets(offline)?),
    ])
}

/// Netlink stays for listing the machine's own addresses, which many runtimes do as they start.
fn other_sockets(offline: bool) -> Result<Vec<SeccompRule>, BackendError> {
    let internet: &[c_int] = if offline { &[] } else { &[libc::AF_INET, libc::AF_INET6] };
    let families = [libc::AF_UNIX, libc::AF_NETLINK].iter().chain(internet);
    let other_netlink =
        vec![int(0, Eq, libc::AF_NETLINK.cast_unsigned())?, int(2, Ne, libc::NETLINK_ROUTE.cast_unsigned())?];
    Ok(vec![none_of(0, families.map(|family| family.cast_unsigned()))?, SeccompRule::new(other_netlink)?])
}

/// Compares the low half of an argument, which is all that the kernel reads of an `int`.
fn int(index: u8, comparison: SeccompCmpOp, value: u32) -> Result<SeccompCondition, BackendError> {
    SeccompCondition::new(index, SeccompCmpArgLen::Dword, comparison, value.into())
}

fn none_of(index: u8, values: impl Iterator<Item = u32>) -> Result<SeccompRule, BackendError> {
    SeccompRule::new(values.map(|value| int(index, Ne, value)).collect::<Result<_, _>>()?)
}

fn refuse(
    errno: c_int,
    calls: impl IntoIterator<Item = (impl Into<i64>, Vec<SeccompRule>)>,
) -> Result<BpfProgram, BackendError> {
    let calls: BTreeMap<_, _> = calls.into_iter().map(|(call, cases)| (call.into(), cases)).collect();
    let refusal = SeccompAction::Errno(errno.cast_unsigned());
    SeccompFilter::new(calls, SeccompAction::Allow, refusal, std::env::consts::ARCH.try_into()?)?.try_into()
}

/// The part that seccompiler cannot express: a range of calls, and handing a call to the broker.
fn hand_over() -> Vec<sock_filter> {
    let statement = |code: u32, k| sock_filter { code: code as u16, jt: 0, jf: 0, k };
    let give = |action| statement(libc::BPF_RET, action);
    let when = |test, number, action| {
        [sock_filter { jf: 1, ..statement(libc::BPF_JMP | test, number) }, give(action)]
    };
    let mut program = vec![statement(libc::BPF_LD | libc::BPF_W | libc::BPF_ABS, 0)];
    program.extend(when(
        libc::BPF_JGT,
        LAST_REVIEWED,
        libc::SECCOMP_RET_ERRNO | libc::ENOSYS.cast_unsigned(),
    ));
    for call in broker::calls() {
        program.extend(when(libc::BPF_JEQ, call as u32, libc::SECCOMP_RET_USER_NOTIF));
    }
    program.push(give(libc::SECCOMP_RET_ALLOW));
    program
}
