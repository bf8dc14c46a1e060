//! What the sections share: a scratch folder, the programs, the messages and the statistics.

use std::cell::Cell;
use std::process::{Child, Command, Stdio};
use std::sync::atomic::{AtomicU64, Ordering};
use std::time::Duration;

pub const INITIALIZE: &str = r#"{"jsonrpc":"2.0","id":0,"method":"initialize","params":{"protocolVersion":"2025-11-25","capabilities":{},"clientInfo":{"name":"bench","version":"1"}}}"#;
pub const INITIALIZED: &str = r#"{"jsonrpc":"2.0","method":"notifications/initialized"}"#;

pub struct Rig {
    folder: tempfile::TempDir,
    files: Cell<u32>,
}

impl Rig {
    /// Under the build folder, since `/tmp` may be memory and the ledger is meant to be on a disk.
    pub fn new() -> Self {
        Self { folder: tempfile::tempdir_in(env!("CARGO_TARGET_TMPDIR")).unwrap(), files: Cell::new(0) }
    }

    /// A path that is not in use yet.
    pub fn path(&self, name: &str) -> String {
        self.files.set(self.files.get() + 1);
        format!("{}/{}-{name}", self.folder.path().display(), self.files.get())
    }

    pub fn write(&self, name: &str, content: &str) -> String {
        let path = self.path(name);
        std::fs::write(&path, content).unwrap();
        path
    }

    /// This build, on a new SQLite ledger.
    pub fn readgate(&self) -> Readgate {
        let program = env!("CARGO_BIN_EXE_readgate").to_owned();
        Readgate { name: "readgate".to_owned(), program, ledger: self.path("ledger.db") }
    }

    /// This build on each store, and the builds whose paths `READGATE_BENCH_OTHERS` lists. The machine's speed
    /// drifts too much for a change to be judged by two separate runs.
    pub fn readgates(&self) -> Vec<Readgate> {
        let postgres = std::env::var("READGATE_TEST_POSTGRES").map(|ledger| Readgate {
            name: "readgate, PostgreSQL".to_owned(),
            ledger,
            ..self.readgate()
        });
        let others = std::env::var("READGATE_BENCH_OTHERS").unwrap_or_default();
        let others = others.split_terminator(':').map(|path| Readgate {
            name: path.to_owned(),
            program: path.to_owned(),
            ..self.readgate()
        });
        [self.readgate()].into_iter().chain(postgres).chain(others).collect()
    }
}

/// A build of readgate, and the ledger that it is to use.
pub struct Readgate {
    pub name: String,
    program: String,
    ledger: String,
}

impl Readgate {
    pub fn command(&self, flags: &[&str]) -> Command {
        let mut command = Command::new(&self.program);
        command.args(["run", "--ledger", &self.ledger]).args(flags).env("NO_PROXY", "*");
        command
    }
}

pub fn own_path() -> String {
    std::env::current_exe().unwrap().display().to_string()
}

/// A call whose identifier no other call has had.
pub fn call(tool: &str, more_arguments: &str) -> String {
    call_with_params(tool, more_arguments, "")
}

/// The same in the stateless era.
pub fn stateless_call(tool: &str) -> String {
    let meta = r#","_meta":{"io.modelcontextprotocol/protocolVersion":"2026-07-28","io.modelcontextprotocol/clientCapabilities":{}}"#;
    call_with_params(tool, "", meta)
}

fn call_with_params(tool: &str, more_arguments: &str, more_params: &str) -> String {
    static LAST: AtomicU64 = AtomicU64::new(1);
    let n = LAST.fetch_add(1, Ordering::Relaxed);
    format!(
        r#"{{"jsonrpc":"2.0","id":{n},"method":"tools/call","params":{{"name":"{tool}","arguments":{{"item_id":"item-{n}"{more_arguments}}}{more_params}}}}}"#
    )
}

/// Checks that a reply is a real result. A refusal is quicker, and would flatter the timing.
pub fn assert_result(reply: &[u8]) {
    let has = |text: &str| memchr::memmem::find(reply, text.as_bytes()).is_some();
    assert!(
        has(r#""content":["#) && !has(r#""isError":true"#),
        "no result: {}",
        String::from_utf8_lossy(reply)
    );
}

/// A child that is stopped with its owner.
pub struct ChildGuard(pub Child);

impl ChildGuard {
    pub fn start(command: &mut Command) -> Self {
        Self(command.stderr(Stdio::null()).spawn().unwrap_or_else(|error| panic!("{command:?}: {error}")))
    }

    /// A field of its status, such as `VmRSS`, in megabytes.
    pub fn memory(&self, field: &str) -> f64 {
        let status = std::fs::read_to_string(format!("/proc/{}/status", self.0.id())).unwrap();
        let line = status.lines().find(|line| line.starts_with(field)).unwrap();
        line.split_whitespace().nth(1).unwrap().parse::<f64>().unwrap() * 1024.0 / 1e6
    }

    /// Of all its threads, also those that have ended. Linux counts it in steps of 10 ms.
    pub fn cpu_time(&self) -> Duration {
        let stat = std::fs::read_to_string(format!("/proc/{}/stat", self.0.id())).unwrap();
        let user_and_system = stat.rsplit_once(") ").unwrap().1.split(' ').skip(11).take(2);
        user_and_system.map(|ticks| Duration::from_millis(10 * ticks.parse::<u64>().unwrap())).sum()
    }

    /// Lets the ledger finish, so that its work does not fall into another contender's turn.
    pub fn wait_until_idle(&self) {
        let mut used = None;
        while used != Some(self.cpu_time()) {
            used = Some(self.cpu_time());
            std::thread::sleep(Duration::from_millis(100));
        }
    }
}

impl Drop for ChildGuard {
    fn drop(&mut self) {
        self.0.stdin.take();
        let _ = Command::new("kill").arg(self.0.id().to_string()).status();
        let _ = self.0.wait();
    }
}

/// In microseconds.
pub fn percentile(times: &mut [Duration], percent: usize) -> f64 {
    times.sort_unstable();
    times[times.len() * percent / 100].as_secs_f64() * 1e6
}

/// Gives each contender `rounds` turns, and returns all that its turns measured.
pub fn in_turns<C, T>(
    contenders: &mut [C],
    rounds: usize,
    mut turn: impl FnMut(&mut C) -> Vec<T>,
) -> Vec<Vec<T>> {
    let mut measured: Vec<Vec<T>> = contenders.iter().map(|_| Vec::new()).collect();
    for _ in 0..rounds {
        contenders.iter_mut().zip(&mut measured).for_each(|(contender, all)| all.extend(turn(contender)));
    }
    measured
}

pub fn print_latency(name: &str, times: &mut [Duration]) {
    let [median, p99] = [50, 99].map(|percent| percentile(times, percent));
    let mean = times.iter().sum::<Duration>().as_secs_f64() * 1e6 / times.len() as f64;
    let longest = times.last().unwrap().as_secs_f64() * 1e3;
    println!(
        "{name:<24} median {median:>5.0} µs   p99 {p99:>5.0} µs   mean {mean:>5.0} µs   longest {longest:>5.1} ms"
    );
}
