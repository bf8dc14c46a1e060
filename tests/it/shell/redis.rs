//! Checks the list of Redis commands against the flags of a real server.

use std::process::{Child, Command, Stdio};

use tempfile::TempDir;

use super::*;

struct Server {
    process: Child,
    folder: TempDir,
}

impl Server {
    fn start() -> Self {
        let folder = TempDir::new().unwrap();
        let mut command = Command::new("redis-server");
        command.args(["--port", "0", "--unixsocket", "redis.sock", "--save", ""]).current_dir(&folder);
        let server = Self { process: command.stdout(Stdio::null()).spawn().unwrap(), folder };
        wait_until("Redis", || server.ask("ping").contains("PONG"));
        server
    }

    fn ask(&self, line: &str) -> String {
        let mut command = Command::new("redis-cli");
        command.args(["-s", "redis.sock", "--json"]).args(line.split(' ')).current_dir(&self.folder);
        String::from_utf8_lossy(&command.output().unwrap().stdout).into_owned()
    }

    /// The counters that a change to the data, the settings, the users or the scripts would move.
    fn state(&self) -> [String; 4] {
        let info = self.ask("info");
        let counters = ["rdb_changes_since_last_save", "rdb_saves", "aof_rewrites", "number_of_", "role"];
        let lines = info.lines().filter(|line| counters.iter().any(|name| line.starts_with(name)));
        [lines.collect(), self.ask("config get maxmemory"), self.ask("acl list"), self.ask("keys *")]
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        let _ = self.process.kill();
        let _ = self.process.wait();
    }
}

/// Each command and subcommand in a reply to `COMMAND`, with its flags and categories.
fn commands(entries: &Value) -> Vec<(String, Vec<Value>)> {
    let each = entries.as_array().unwrap().iter().flat_map(|entry| match commands(&entry[9]) {
        subcommands if subcommands.is_empty() => {
            let marks = [2, 6].iter().flat_map(|field| entry[field].as_array().unwrap().clone());
            vec![(entry[0].as_str().unwrap().replace('|', " "), marks.collect())]
        }
        subcommands => subcommands,
    });
    each.collect()
}

#[test]
#[ignore = "needs Redis"]
fn the_commands_that_pass_are_those_that_redis_flags_as_reads() {
    let server = Server::start();
    let commands = commands(&parse(&server.ask("command")));
    let passed = forwarded("redis", commands.iter().map(|(name, _)| name));
    for (name, marks) in &commands {
        let has = |mark: &str| marks.contains(&json!(mark));
        assert!(!passed.contains(name) || !(has("write") || has("@write")), "{name} passes");
        assert!(passed.contains(name) || !has("readonly"), "{name} is refused");
    }
    eprintln!("redis: {} commands, {} pass", commands.len(), passed.len());
    assert!(commands.len() > 300 && passed.len() > 100);

    // Redis flags the commands that report on the server neither way, so each that passes is also run.
    server.ask("set a 1");
    let before = server.state();
    for name in &passed {
        for arguments in ["", " a", " a 1", " maxmemory 1"] {
            server.ask(&format!("{name}{arguments}"));
        }
    }
    assert_eq!(server.state(), before);
    server.ask("incr a");
    assert_ne!(server.state(), before);
}
