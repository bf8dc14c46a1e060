//! How readgate's cost grows with the number of probes, tools and calls.

use std::time::Duration;

use crate::rig::{Rig, assert_result, call, in_turns, print_latency};
use crate::stdio::Agent;

pub fn probes(rig: &Rig) {
    let probe = |n: usize| {
        let arguments = format!(
            r#"{{"target":"echo","tool":"get_rows","classification":"safe_read","arguments":{{"item_id":"item-{n}"}}}}"#
        );
        format!(
            r#"{{"jsonrpc":"2.0","id":{n},"method":"tools/call","params":{{"name":"execute_probe","arguments":{arguments}}}}}"#
        )
    };
    let (mut early, mut late) = (Vec::new(), Vec::new());
    for _ in 0..7 {
        let mut agent = Agent::through_readgate(&rig.readgate(), &["--mode", "probe", "--budget", "2000"], 1);
        let times: Vec<Duration> = (1..=1002).map(|n| agent.time(probe(n))).collect();
        early.extend(&times[7..12]);
        late.extend(&times[997..]);
    }
    print_latency("probes 8 to 12", &mut early);
    print_latency("probes 998 to 1,002", &mut late);
}

pub fn tool_count(rig: &Rig) {
    let mut contenders =
        [200, 2000].map(|tools| (tools, Agent::through_readgate(&rig.readgate(), &[], tools)));
    let times = in_turns(&mut contenders, 20, |(_, agent)| agent.time_calls(250));
    contenders
        .iter()
        .zip(times)
        .for_each(|((tools, _), mut times)| print_latency(&format!("{tools} tools"), &mut times));
}

pub fn memory(rig: &Rig) {
    const AT_ONCE: usize = 25;
    let mut agent = Agent::through_readgate(&rig.readgate(), &[], 1);
    for (calls, name) in [(0, "idle before any call"), (1, "idle after one call")] {
        agent.time_calls(calls);
        // The ledger's maintenance starts after a second.
        std::thread::sleep(Duration::from_secs(2));
        let [all, own] = ["VmRSS", "RssAnon"].map(|field| agent.process.memory(field));
        println!("{name:<24} {all:>5.1} MB, of which {own:.1} MB is not mapped code");
    }
    for calls in (AT_ONCE..=1_000_000).step_by(AT_ONCE) {
        agent.send([(); AT_ONCE].map(|()| call("get_rows", "")).join("\n"));
        (0..AT_ONCE).for_each(|_| assert_result(agent.receive()));
        if [10_000, 100_000, 500_000, 1_000_000].contains(&calls) {
            println!("{:<24} {:>5.1} MB", format!("after {calls} calls"), agent.process.memory("VmRSS"));
        }
    }
}
