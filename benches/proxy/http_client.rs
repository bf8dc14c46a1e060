//! Just enough HTTP/1.1 for the load generator and the echo server, so that neither is the bottleneck.

use std::io;

use tokio::io::{AsyncBufReadExt, AsyncReadExt, AsyncWriteExt, BufReader};
use tokio::net::TcpStream;

pub fn runtime() -> tokio::runtime::Runtime {
    tokio::runtime::Builder::new_current_thread().enable_all().build().unwrap()
}

pub fn header<'a>(head: &'a str, name: &str) -> Option<&'a str> {
    head.lines().find_map(|line| Some(line.strip_prefix(name)?.strip_prefix(':')?.trim()))
}

/// A request or a response: its head in lower case, and its body.
pub async fn read_message(socket: &mut BufReader<TcpStream>) -> io::Result<(String, Vec<u8>)> {
    let (mut head, mut body) = (String::with_capacity(512), Vec::new());
    while !head.ends_with("\r\n\r\n") {
        if socket.read_line(&mut head).await? == 0 {
            return Err(io::ErrorKind::UnexpectedEof.into());
        }
    }
    head.make_ascii_lowercase();
    if header(&head, "transfer-encoding").is_none() {
        body.resize(header(&head, "content-length").map_or(0, |length| length.parse().unwrap()), 0);
        socket.read_exact(&mut body).await?;
        return Ok((head, body));
    }
    loop {
        let mut size = String::new();
        socket.read_line(&mut size).await?;
        let size = u64::from_str_radix(size.trim(), 16).unwrap();
        socket.take(size + 2).read_to_end(&mut body).await?;
        if size == 0 {
            return Ok((head, body));
        }
    }
}

pub struct Connection {
    socket: BufReader<TcpStream>,
    /// The request's head, up to the value of its length.
    head: String,
}

impl Connection {
    /// `headers` are lines that each end in CRLF.
    pub async fn open(port: u16, path: &str, headers: &str) -> io::Result<Self> {
        let socket = TcpStream::connect(("127.0.0.1", port)).await?;
        socket.set_nodelay(true)?;
        let head = format!(
            "POST {path} HTTP/1.1\r\nhost: 127.0.0.1:{port}\r\ncontent-type: application/json\r\n\
             accept: application/json, text/event-stream\r\n{headers}content-length: "
        );
        Ok(Self { socket: BufReader::new(socket), head })
    }

    pub async fn post(&mut self, body: &str) -> io::Result<(String, Vec<u8>)> {
        self.socket.write_all(format!("{}{}\r\n\r\n{body}", self.head, body.len()).as_bytes()).await?;
        read_message(&mut self.socket).await
    }
}
