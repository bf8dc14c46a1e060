//! A witness's spec, how it is reached, and what reached it.

use std::fs;
use std::io::{BufRead, BufReader};
use std::path::PathBuf;
use std::process::Command;
use std::sync::LazyLock;
use std::time::Duration;

use tempfile::TempDir;

use super::witness_program::WITNESS_PROGRAM;
use super::{Client, Process, Value, json, parse, wait_for};

pub struct Witness {
    /// The process and its URL. Without it, readgate starts the witness as its child.
    remote: Option<(Process, String)>,
    folder: TempDir,
}

impl Witness {
    /// A witness for readgate to start.
    pub fn local(spec: Value) -> Self {
        // A build must be over before the test times anything.
        LazyLock::force(&WITNESS_PROGRAM);
        let witness = Self { remote: None, folder: TempDir::new().unwrap() };
        fs::create_dir(witness.log_folder()).unwrap();
        fs::write(witness.log(), "").unwrap();
        fs::write(witness.path("spec.json"), spec.to_string()).unwrap();
        witness
    }

    /// A witness that already serves HTTP on loopback.
    pub fn remote(spec: Value) -> Self {
        let mut witness = Self::local(spec);
        witness.serve_http("127.0.0.1:0");
        witness
    }

    /// Starts serving HTTP.
    pub fn serve_http(&mut self, address: &str) {
        let mut command = self.launcher();
        command.arg(address);
        let (process, mut url) = (Process::spawn(command), String::new());
        BufReader::new(process.take_stdout()).read_line(&mut url).unwrap();
        assert!(url.starts_with("http://"), "the witness did not start");
        self.remote = Some((process, url.trim().to_owned()));
    }

    /// A client of the witness itself, with no readgate between them.
    pub fn client(&self) -> Client {
        Client::spawn(self.launcher())
    }

    fn launcher(&self) -> Command {
        let words = self.command();
        let mut command = Command::new(&words[0]);
        command.args(&words[1..]);
        command
    }

    pub fn url(&self) -> &str {
        &self.remote.as_ref().expect("the witness is not remote").1
    }

    /// The program and its arguments.
    pub fn command(&self) -> Vec<String> {
        [WITNESS_PROGRAM.clone(), self.path("spec.json"), self.log()]
            .map(|path| path.display().to_string())
            .into()
    }

    /// The flags that name this server: `--url URL` or `-- COMMAND`.
    pub fn flags(&self) -> Vec<String> {
        match &self.remote {
            Some((_, url)) => vec!["--url".to_owned(), url.clone()],
            None => [vec!["--".to_owned()], self.command()].concat(),
        }
    }

    /// The lines that name this server in a `[targets.NAME]` table.
    pub fn entry(&self) -> String {
        let words = self.command();
        match &self.remote {
            Some((_, url)) => format!("url = {}", json!(url)),
            None => format!("command = {}\nargs = {}", json!(words[0]), json!(words[1..])),
        }
    }

    /// A path beside the spec, where the relative paths of scripts lead.
    pub fn path(&self, name: &str) -> PathBuf {
        self.folder.path().join(name)
    }

    /// The one folder that a sandboxed witness must be able to write to.
    pub fn log_folder(&self) -> PathBuf {
        self.path("log")
    }

    fn log(&self) -> PathBuf {
        self.log_folder().join("witness.jsonl")
    }

    /// Replaces the spec, for running witnesses too.
    pub fn respec(&self, spec: Value) {
        let (path, draft) = (self.path("spec.json"), self.path("draft.json"));
        let later = fs::metadata(&path).unwrap().modified().unwrap() + Duration::from_secs(2);
        fs::write(&draft, spec.to_string()).unwrap();
        fs::File::options().write(true).open(&draft).unwrap().set_modified(later).unwrap();
        fs::rename(draft, path).unwrap();
    }

    /// Resumes every script that waits in `{"wait_for": name}`.
    pub fn release(&self, name: &str) {
        fs::write(self.path(name), "").unwrap();
    }

    /// The whole log as text, to show that something is nowhere in it.
    pub fn transcript(&self) -> String {
        String::from_utf8_lossy(&fs::read(self.log()).unwrap()).into_owned()
    }

    /// The log's entries of one kind, oldest first: `start`, `message`, `http`, `closed`, `spawned`...
    pub fn events(&self, event: &str) -> Vec<Value> {
        let log = self.transcript();
        let whole_lines = log.split_inclusive('\n').filter(|line| line.ends_with('\n'));
        whole_lines.map(parse).filter(|entry| entry["event"] == event).collect()
    }

    /// The messages with this method, each with its `id`, `params`, `raw`, `headers` and `pid`.
    pub fn received(&self, method: &str) -> Vec<Value> {
        self.events("message").into_iter().filter(|message| message["method"] == method).collect()
    }

    /// The `params` of each tool call.
    pub fn calls(&self) -> Vec<Value> {
        self.received("tools/call").iter_mut().map(|call| call["params"].take()).collect()
    }

    /// The name in each tool call.
    pub fn called(&self) -> Vec<String> {
        self.calls().iter().map(|call| call["name"].as_str().unwrap_or_default().to_owned()).collect()
    }

    /// Every witness process that has started, and every grandchild.
    pub fn pids(&self) -> Vec<u32> {
        let pids =
            |event, key| self.events(event).into_iter().map(move |it| it[key].as_u64().unwrap() as u32);
        pids("start", "pid").chain(pids("spawned", "child")).collect()
    }

    /// Waits for the `count`th message with this method, and returns it.
    #[track_caller]
    pub fn wait_for(&self, method: &str, count: usize) -> Value {
        wait_for(&format!("{method} at the witness"), || self.received(method).into_iter().nth(count - 1))
    }

    /// Waits until a script has passed `{"mark": name}`. An open GET stream marks `get_stream`.
    #[track_caller]
    pub fn wait_for_mark(&self, name: &str) {
        wait_for(&format!("the mark {name}"), || {
            self.events("mark").into_iter().find(|it| it["name"] == name)
        });
    }
}
