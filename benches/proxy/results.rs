//! What a large result costs its own caller.

use crate::rig::{Rig, call, in_turns, percentile};
use crate::stdio::Agent;

/// Each result's name, the arguments that ask for it, and how many calls make one turn.
const RESULTS: [(&str, &str, usize); 6] = [
    ("100 KB of orders", r#","orders":100000"#, 50),
    ("100 KB of code", r#","code":100000"#, 50),
    ("1 MB of rows", r#","rows":9900"#, 10),
    ("10 MB of rows", r#","rows":99000"#, 2),
    ("10 MB of orders", r#","orders":10000000"#, 2),
    ("10 MB of code", r#","code":100000,"repeat":100"#, 2),
];
const TURNS: usize = 7;

/// The CPU time is that of all readgate's threads, so it includes storing the result.
pub fn cost(rig: &Rig) {
    for (name, arguments, calls) in RESULTS {
        println!("{name}");
        let readgates = rig.readgates();
        let start = |readgate| {
            let mut agent = Agent::through_readgate(readgate, &[], 1);
            agent.time_calls(1);
            (agent.process.memory("VmRSS"), agent.process.cpu_time(), agent)
        };
        let mut contenders: Vec<_> = readgates.iter().map(start).collect();
        let times = in_turns(&mut contenders, TURNS, |(.., agent)| {
            let times = (0..calls).map(|_| agent.time(call("get_rows", arguments))).collect();
            agent.process.wait_until_idle();
            times
        });
        for ((readgate, (idle, cpu_before, agent)), mut times) in readgates.iter().zip(contenders).zip(times)
        {
            let cpu = (agent.process.cpu_time() - cpu_before).as_secs_f64() * 1e3 / times.len() as f64;
            let (median, grown) = (percentile(&mut times, 50) / 1e3, agent.process.memory("VmHWM") - idle);
            println!(
                "  {:<22} median {median:>7.2} ms   CPU {cpu:>7.2} ms   peak memory above idle {grown:>5.1} MB",
                readgate.name
            );
        }
    }
}
