//! Input past a limit gets a refusal that names the limit, and the next call works. On Linux readgate runs
//! under a cap on memory and CPU time here, so a test also fails where input is held or worked on without bound.

mod catalogues;
mod floods;
mod messages;
mod replies;
mod terminal;

use crate::support::*;

/// The cap on readgate's heap and stacks.
const MEMORY_BYTES: u64 = 128 << 20;

/// The witness of `pairing`, with `changes` laid over the sample spec, and `limits` as the `[limits]` table.
fn limited(pairing: Pairing, changes: Value, limits: &str) -> Rig {
    on_two_threads(pairing.rig(sample_spec(changes))).config(&format!("[limits]\n{limits}"))
}

/// Each thread's stack counts against the cap, which must hold on a machine of any size.
fn on_two_threads(rig: Rig) -> Rig {
    rig.env("TOKIO_WORKER_THREADS", "2")
}

fn connect(pairing: Pairing, rig: &Rig) -> Client {
    let agent = pairing.connect(rig, &[]);
    cap(&agent.process, MEMORY_BYTES);
    agent
}

#[cfg(target_os = "linux")]
fn cap(process: &Process, memory_bytes: u64) {
    use rustix::process::{Pid, Resource, Rlimit, prlimit};

    let pid = Pid::from_raw(process.pid().cast_signed()).unwrap();
    for (resource, most) in [(Resource::Data, memory_bytes), (Resource::Cpu, 30)] {
        prlimit(Some(pid), resource, Rlimit { current: Some(most), maximum: Some(most) }).unwrap();
    }
}

#[cfg(not(target_os = "linux"))]
fn cap(_: &Process, _: u64) {}

const STDIO: Pairing = Pairing { agent: Transport::Stdio, server: Transport::Stdio, era: Era::Legacy };
const HTTP: Pairing = Pairing { agent: Transport::Http, server: Transport::Http, era: Era::Modern };

#[track_caller]
fn assert_past(reply: &Reply, limit: &str) {
    assert_eq!(reply.refusal(), Some("limit_exceeded"), "{:.2000}", reply.to_string());
    assert_contains(&reply.to_string(), &format!("limits.{limit}"));
}

#[track_caller]
fn assert_works(agent: &mut Client) {
    assert_eq!(agent.call("get_item", json!({})).text(), "ok");
}

fn repeat(times: u64, script: Value) -> Value {
    json!({"repeat": {"times": times, "do": script}})
}

/// Text of more bytes than readgate may hold, as a piece and the number of times to write it.
fn more_than_fits() -> (String, u64) {
    ("x".repeat(1 << 16), (MEMORY_BYTES >> 16) + 1)
}
