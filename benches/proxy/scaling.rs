//! How readgate's cost grows with what it is given.

use std::hint::black_box;
use std::time::{Duration, Instant};

use sqlparser::dialect::PostgreSqlDialect;
use sqlparser::parser::Parser;

use crate::rig::{Rig, assert_rows, call, in_turns, percentile, print_latency};
use crate::stdio::Agent;

const QUERY: &str = "WITH recent AS (SELECT customer_id, sum(total) AS spent, count(*) AS orders FROM orders \
    WHERE placed_at >= now() - INTERVAL '30 days' AND status <> 'cancelled' GROUP BY customer_id) \
    SELECT c.id, lower(c.email) AS email, coalesce(r.spent, 0) AS spent, r.orders, \
    rank() OVER (PARTITION BY c.country ORDER BY r.spent DESC) AS place FROM customers c \
    LEFT JOIN recent r ON r.customer_id = c.id WHERE c.country IN ('PT', 'ES', 'FR') AND c.name ILIKE '%a%' \
    ORDER BY spent DESC LIMIT 50";

pub fn sql(_: &Rig) {
    let judge = readgate::internals::bench::postgres_judge();
    let (parse, judge) =
        (|| Parser::parse_sql(&PostgreSqlDialect {}, black_box(QUERY)).is_ok(), || judge(black_box(QUERY)));
    let mut contenders: [(&str, &dyn Fn() -> bool); 2] =
        [("sqlparser's parse", &parse), ("readgate's judgement", &judge)];
    let times = in_turns(&mut contenders, 2000, |(_, work)| {
        let began = Instant::now();
        assert!(work());
        vec![began.elapsed()]
    });
    println!("a query of {} bytes", QUERY.len());
    contenders.iter().zip(times).for_each(|((name, _), mut times)| print_latency(name, &mut times));
}

pub fn result_size(rig: &Rig) {
    let start = |megabytes: usize| {
        let mut agent = Agent::through_readgate(&rig.readgate(), &[], 1);
        agent.time_calls(1);
        (megabytes, agent.process.memory("VmRSS"), agent)
    };
    let mut contenders = [1, 10].map(start);
    let times = in_turns(&mut contenders, 9, |(megabytes, _, agent)| {
        let took = agent.time(call("get_rows", &format!(r#","rows":{}"#, *megabytes * 1_000_000 / 101)));
        // The result is stored after it is relayed. The next call waits for that, and so pays for it.
        vec![(took, took + agent.time(call("get_rows", "")))]
    });
    for ((megabytes, idle, agent), times) in contenders.iter().zip(times) {
        let (mut relayed, mut stored): (Vec<_>, Vec<_>) = times.into_iter().unzip();
        let (relayed, stored) = (percentile(&mut relayed, 50) / 1e3, percentile(&mut stored, 50) / 1e3);
        let grown = agent.process.memory("VmHWM") - idle;
        println!(
            "{megabytes:>2} MB   relayed in {relayed:>6.1} ms   and stored in {stored:>6.1} ms   peak memory above idle {grown:>5.1} MB"
        );
    }
}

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
        // The ledger's upkeep starts after a second.
        std::thread::sleep(Duration::from_secs(2));
        let [all, own] = ["VmRSS", "RssAnon"].map(|field| agent.process.memory(field));
        println!("{name:<24} {all:>5.1} MB, of which {own:.1} MB is not mapped code");
    }
    for calls in (AT_ONCE..=1_000_000).step_by(AT_ONCE) {
        agent.send([(); AT_ONCE].map(|()| call("get_rows", "")).join("\n"));
        (0..AT_ONCE).for_each(|_| assert_rows(agent.receive()));
        if [10_000, 100_000, 500_000, 1_000_000].contains(&calls) {
            println!("{:<24} {:>5.1} MB", format!("after {calls} calls"), agent.process.memory("VmRSS"));
        }
    }
}
