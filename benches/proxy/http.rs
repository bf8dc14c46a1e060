//! Agents on HTTP.

use std::time::{Duration, Instant};

use crate::listener::{self, Listener};
use crate::rig::{Rig, call, in_turns, own_path, percentile, print_latency, stateless_call};

const STATELESS: &str =
    "mcp-protocol-version: 2026-07-28\r\nmcp-method: tools/call\r\nmcp-name: get_rows\r\n";

/// A listener, and the headers of the calls to it.
type Contender = (Listener, String);

fn small_call(tool: &str) -> String {
    call(tool, "")
}

/// Each in one session of 2025-11-25, which is the era that all of them speak.
fn in_sessions(listeners: Vec<Listener>) -> Vec<Contender> {
    let sessions: Vec<_> = listeners.iter().map(|listener| listener.session("")).collect();
    listeners.into_iter().zip(sessions).collect()
}

fn before_http_server(rig: &Rig) -> Vec<Listener> {
    let server = listener::echo();
    let (port, url) = (server.port, format!("http://127.0.0.1:{}/mcp", server.port));
    let peer = listener::mcp_proxy(rig, &format!("transport = 'http'\nurl = '{url}'"));
    let others = [server, listener::nginx(rig, port), peer];
    others.into_iter().chain(listener::readgates(rig, &["--url", &url])).collect()
}

pub fn round_trip(rig: &Rig) {
    print_round_trips(&mut in_sessions(before_http_server(rig)), small_call);
}

pub fn under_load(rig: &Rig) {
    print_throughput(&mut in_sessions(before_http_server(rig)), small_call);
}

pub fn bridge_to_stdio(rig: &Rig) {
    let server = own_path();
    let backend = format!("transport = 'stdio'\ncommand = '{server}'\nargs = ['serve-stdio', '1']");
    let mut listeners = vec![listener::mcp_proxy(rig, &backend)];
    listeners.extend(listener::readgates(rig, &["--", &server, "serve-stdio", "1"]));
    print_throughput(&mut in_sessions(listeners), small_call);
}

pub fn stateless(rig: &Rig) {
    let listeners = before_http_server(rig).into_iter().filter(|listener| listener.name != "mcp-proxy");
    let mut contenders: Vec<_> = listeners.map(|listener| (listener, STATELESS.to_owned())).collect();
    print_round_trips(&mut contenders, stateless_call);
    print_throughput(&mut contenders, stateless_call);
}

/// One caller makes small calls while another fetches one 10 MB result after the other.
pub fn beside_large_results(rig: &Rig) {
    let [large, small] = ["token-of-the-large-caller", "token-of-the-small-caller"];
    let config = rig.write("readgate.toml", &format!("[auth.tokens]\nlarge = '{large}'\nsmall = '{small}'"));
    let mut listeners =
        listener::readgates(rig, &["--config", &config, "--", &own_path(), "serve-stdio", "1"]);
    let (time, large_call) = (Duration::from_secs(2), |tool: &str| call(tool, r#","rows":99000"#));
    let turns = in_turns(&mut listeners, 3, |listener| {
        let [large, small] =
            [large, small].map(|token| listener.session(&format!("authorization: Bearer {token}\r\n")));
        let times = std::thread::scope(|scope| {
            let streaming = scope.spawn(|| listener.load(&large, 1, time, large_call));
            (listener.load(&small, 1, time, paced_call), streaming.join().unwrap())
        });
        listener.process.wait_until_idle();
        vec![times]
    });
    for (listener, turns) in listeners.iter().zip(turns) {
        let (small, large): (Vec<_>, Vec<_>) = turns.into_iter().unzip();
        let (p99, whole) =
            (percentile(&mut small.concat(), 99) / 1e3, percentile(&mut large.concat(), 50) / 1e3);
        let share = p99 / whole;
        println!(
            "{:<24} a small call's p99 {p99:>6.1} ms   a large call {whole:>6.1} ms   share {share:.2}",
            listener.name
        );
    }
}

/// Without the pause, thousands of quick calls in the gaps between large ones would hide the slow ones from the p99.
fn paced_call(tool: &str) -> String {
    std::thread::sleep(Duration::from_millis(5));
    small_call(tool)
}

fn print_round_trips(contenders: &mut [Contender], call: fn(&str) -> String) {
    println!("1 connection");
    let turn =
        |(listener, headers): &mut Contender| listener.load(headers, 1, Duration::from_millis(100), call);
    let times = in_turns(contenders, 30, turn);
    contenders
        .iter()
        .zip(times)
        .for_each(|((listener, _), mut times)| print_latency(&listener.name, &mut times));
}

fn print_throughput(contenders: &mut [Contender], call: fn(&str) -> String) {
    println!("32 connections");
    let rates = in_turns(contenders, 7, |(listener, headers)| {
        let began = Instant::now();
        let calls = listener.load(headers, 32, Duration::from_millis(600), call).len();
        let rate = calls as f64 / began.elapsed().as_secs_f64();
        listener.process.wait_until_idle();
        vec![rate]
    });
    for ((listener, _), mut rates) in contenders.iter().zip(rates) {
        rates.sort_by(f64::total_cmp);
        let (lowest, median, highest) = (rates[0], rates[3], rates[6]);
        println!(
            "{:<24} {median:>7.0} calls a second (turns from {lowest:.0} to {highest:.0})",
            listener.name
        );
    }
}
