//! What readgate costs with its shipped defaults, compared with no proxy, a bare relay and mcp-proxy.
//! `benches/run [SECTION]...` runs it. The contenders of a section take turns, so that a slow moment of the
//! machine hits them all.
#![allow(
    clippy::expect_used,
    clippy::indexing_slicing,
    clippy::panic,
    clippy::print_stdout,
    clippy::unwrap_used
)]

mod echo;
mod http;
mod http_client;
mod judging;
mod listener;
mod results;
mod rig;
mod samples;
mod scaling;
mod stdio;

use rig::Rig;

type Section = (&'static str, fn(&Rig));

const SECTIONS: [Section; 13] = [
    ("stdio", stdio::round_trip),
    ("http", http::round_trip),
    ("load", http::under_load),
    ("bridge", http::bridge_to_stdio),
    ("stateless", http::stateless),
    ("results", results::cost),
    ("neighbour", http::beside_large_results),
    ("judge", judging::statements),
    ("tables", stdio::under_table_rules),
    ("probe", scaling::probes),
    ("tools", scaling::tool_count),
    ("startup", stdio::start_up),
    ("memory", scaling::memory),
];

fn main() {
    let words: Vec<String> = std::env::args().skip(1).filter(|word| !word.starts_with("--")).collect();
    match words.iter().map(String::as_str).collect::<Vec<_>>().as_slice() {
        ["serve-stdio", tools] => echo::serve_stdio(tools.parse().unwrap()),
        ["serve-http", port] => echo::serve_http(port.parse().unwrap()),
        chosen => {
            for (name, run) in SECTIONS.iter().filter(|(name, _)| chosen.is_empty() || chosen.contains(name))
            {
                println!("\n## {name}");
                run(&Rig::new());
            }
        }
    }
}
