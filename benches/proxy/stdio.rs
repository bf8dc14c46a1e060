//! An agent on stdio.

use std::io::{BufRead, BufReader, Write};
use std::process::{ChildStdout, Command, Stdio};
use std::time::{Duration, Instant};

use serde_json::json;

use crate::judging::LONG_QUERY;
use crate::rig::{
    ChildGuard, INITIALIZE, INITIALIZED, Readgate, Rig, assert_result, call, in_turns, own_path, percentile,
    print_latency,
};

pub struct Agent {
    pub process: ChildGuard,
    output: BufReader<ChildStdout>,
    reply: Vec<u8>,
}

impl Agent {
    pub fn connect(command: &mut Command) -> Self {
        let mut process = ChildGuard::start(command.stdin(Stdio::piped()).stdout(Stdio::piped()));
        let output = BufReader::with_capacity(1 << 16, process.0.stdout.take().unwrap());
        let mut agent = Self { process, output, reply: Vec::new() };
        agent.send(INITIALIZE.to_owned());
        agent.receive();
        agent.send(INITIALIZED.to_owned());
        agent
    }

    pub fn through_readgate(readgate: &Readgate, flags: &[&str], tools: usize) -> Self {
        Self::connect(readgate.command(flags).args([
            "--name",
            "echo",
            "--",
            &own_path(),
            "serve-stdio",
            &tools.to_string(),
        ]))
    }

    fn direct() -> Self {
        Self::connect(Command::new(own_path()).args(["serve-stdio", "1"]))
    }

    pub fn send(&mut self, message: String) {
        self.process.0.stdin.as_mut().unwrap().write_all((message + "\n").as_bytes()).unwrap();
    }

    pub fn receive(&mut self) -> &[u8] {
        self.reply.clear();
        self.output.read_until(b'\n', &mut self.reply).unwrap();
        &self.reply
    }

    pub fn time(&mut self, message: String) -> Duration {
        let began = Instant::now();
        self.send(message);
        self.receive();
        let took = began.elapsed();
        assert_result(&self.reply);
        took
    }

    pub fn time_calls(&mut self, count: usize) -> Vec<Duration> {
        (0..count).map(|_| self.time(call("get_rows", ""))).collect()
    }
}

pub fn round_trip(rig: &Rig) {
    let bare_relay =
        Agent::connect(Command::new("sh").args(["-c", r#"cat | "$0" serve-stdio 1 | cat"#, &own_path()]));
    let readgates = rig.readgates();
    let mut contenders = vec![("no proxy", Agent::direct()), ("cat | server | cat", bare_relay)];
    contenders.extend(readgates.iter().map(|it| (it.name.as_str(), Agent::through_readgate(it, &[], 1))));
    let times = in_turns(&mut contenders, 20, |(_, agent)| agent.time_calls(500));
    contenders.iter().zip(times).for_each(|((name, _), mut times)| print_latency(name, &mut times));
}

/// A query with no rules on tables, and then with rules that it keeps.
pub fn under_table_rules(rig: &Rig) {
    let target = format!(
        "[targets.echo]\ncommand = '{}'\nargs = ['serve-stdio', '1']\nsql_dialect = 'postgres'\n",
        own_path()
    );
    let rules = "tables = { allow = ['sales.*'], deny = ['sales.payouts'], default_schema = 'sales' }\n\
        columns = { deny = ['sales.customers.password_hash', '*.ssn'] }";
    let start = |readgate: &Readgate, config: &str| {
        Agent::connect(&mut readgate.command(&["--config", &rig.write("readgate.toml", config)]))
    };
    let mut contenders =
        vec![("readgate, with rules".to_owned(), start(&rig.readgate(), &(target.clone() + rules)))];
    contenders.extend(rig.readgates().into_iter().map(|it| (it.name.clone(), start(&it, &target))));
    let params = json!({"name": "execute_sql", "arguments": {"sql": LONG_QUERY}});
    let query = json!({"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": params}).to_string();
    let times =
        in_turns(&mut contenders, 20, |(_, agent)| (0..200).map(|_| agent.time(query.clone())).collect());
    contenders.iter().zip(times).for_each(|((name, _), mut times)| print_latency(name, &mut times));
}

/// From the start of the process to the answer to `initialize`, and to the first tool result.
pub fn start_up(rig: &Rig) {
    let used = rig.readgate();
    Agent::through_readgate(&used, &[], 1).time_calls(500);
    let (on_used, on_new) =
        (|| Agent::through_readgate(&used, &[], 1), || Agent::through_readgate(&rig.readgate(), &[], 1));
    let mut contenders: [(&str, &dyn Fn() -> Agent); 3] =
        [("no proxy", &Agent::direct), ("readgate", &on_used), ("readgate, new ledger", &on_new)];
    let times = in_turns(&mut contenders, 21, |(_, connect)| {
        let began = Instant::now();
        let mut agent = connect();
        let initialized = began.elapsed();
        agent.time_calls(1);
        vec![(initialized, began.elapsed())]
    });
    for ((name, _), times) in contenders.iter().zip(times) {
        let (mut initialized, mut called): (Vec<_>, Vec<_>) = times.into_iter().unzip();
        let (initialized, called) =
            (percentile(&mut initialized, 50) / 1e3, percentile(&mut called, 50) / 1e3);
        println!("{name:<24} first answer {initialized:>5.1} ms   first tool result {called:>5.1} ms");
    }
}
