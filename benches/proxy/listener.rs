//! A program that listens on HTTP, and the calls that are made to it.

use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

use crate::http_client::{Connection, header, runtime};
use crate::rig::{ChildGuard, INITIALIZE, INITIALIZED, Readgate, Rig, assert_result, own_path};

const LEGACY: &str = "mcp-protocol-version: 2025-11-25\r\n";

pub struct Listener {
    pub name: String,
    pub port: u16,
    path: &'static str,
    /// Its name for the echo server's tool.
    tool: &'static str,
    pub process: ChildGuard,
}

impl Listener {
    /// `command` is given a free port.
    fn start(name: &str, command: impl FnOnce(u16) -> Command) -> Self {
        let port = std::net::TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap().port();
        let process = ChildGuard::start(command(port).stdout(Stdio::null()));
        let (path, tool) = if name == "mcp-proxy" { ("/", "echo/get_rows") } else { ("/mcp", "get_rows") };
        let is_up = |_: &usize| {
            std::thread::sleep(Duration::from_millis(50));
            std::net::TcpStream::connect(("127.0.0.1", port)).is_ok()
        };
        (0..200).find(is_up).unwrap_or_else(|| panic!("{name} did not start"));
        Self { name: name.to_owned(), port, path, tool, process }
    }

    /// Starts a session of 2025-11-25, and returns its headers, which begin with `headers`.
    pub fn session(&self, headers: &str) -> String {
        let handshake = async {
            let headers = format!("{headers}{LEGACY}");
            let (head, _) = Connection::open(self.port, self.path, &headers).await?.post(INITIALIZE).await?;
            let id = header(&head, "mcp-session-id").map(|id| format!("mcp-session-id: {id}\r\n"));
            let headers = headers + &id.unwrap_or_default();
            Connection::open(self.port, self.path, &headers).await?.post(INITIALIZED).await.map(|_| headers)
        };
        runtime().block_on(handshake).unwrap()
    }

    /// Keeps one call open on each connection for `time`, and returns every call's round trip.
    pub fn load(
        &self,
        headers: &str,
        connections: usize,
        time: Duration,
        call: fn(&str) -> String,
    ) -> Vec<Duration> {
        runtime().block_on(async {
            let mut callers = tokio::task::JoinSet::new();
            let (end, tool) = (Instant::now() + time, self.tool);
            for _ in 0..connections {
                let mut connection = Connection::open(self.port, self.path, headers).await.unwrap();
                callers.spawn(async move {
                    let mut times = Vec::new();
                    while Instant::now() < end {
                        let (message, began) = (call(tool), Instant::now());
                        let (_, body) = connection.post(&message).await.unwrap();
                        times.push(began.elapsed());
                        assert_result(&body);
                    }
                    times
                });
            }
            callers.join_all().await.concat()
        })
    }
}

pub fn echo() -> Listener {
    Listener::start("no proxy", |port| {
        let mut command = Command::new(own_path());
        command.args(["serve-http", &port.to_string()]);
        command
    })
}

pub fn mcp_proxy(rig: &Rig, backend: &str) -> Listener {
    Listener::start("mcp-proxy", |port| {
        let config = format!(
            "[proxy]\nname = 'bench'\nlisten = {{ host = '127.0.0.1', port = {port} }}\n\
             [observability]\nlog_level = 'warn'\n[[backends]]\nname = 'echo'\n{backend}"
        );
        let mut command = Command::new("mcp-proxy");
        command.args(["--config", &rig.write("proxy.toml", &config)]).env("NO_PROXY", "*");
        command
    })
}

pub fn nginx(rig: &Rig, server_port: u16) -> Listener {
    Listener::start("nginx", |port| {
        let temporary: String = ["client_body", "proxy", "fastcgi", "uwsgi", "scgi"]
            .map(|kind| format!("{kind}_temp_path {};", rig.path(kind)))
            .concat();
        let config = format!(
            "daemon off; worker_processes auto; pid {}; events {{}}
             http {{ access_log off; keepalive_requests 100000000; {temporary}
               upstream echo {{ server 127.0.0.1:{server_port}; keepalive 64; keepalive_requests 100000000; }}
               server {{ listen 127.0.0.1:{port};
                 location / {{ proxy_pass http://echo; proxy_http_version 1.1; proxy_set_header Connection ''; }} }} }}",
            rig.path("nginx.pid")
        );
        let mut command = Command::new("nginx");
        command.args(["-e", "stderr", "-c", &rig.write("nginx.conf", &config)]);
        command
    })
}

pub fn readgates(rig: &Rig, flags: &[&str]) -> Vec<Listener> {
    let start = |readgate: &Readgate| {
        Listener::start(&readgate.name, |port| {
            readgate.command(&[&["--listen", &format!("127.0.0.1:{port}"), "--name", "echo"], flags].concat())
        })
    };
    rig.readgates().iter().map(start).collect()
}
