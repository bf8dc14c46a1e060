//! The server behind the contenders. It does as little as an MCP server can.

use std::collections::HashMap;
use std::fmt::Write as _;
use std::io::{BufRead, BufReader, BufWriter, Write as _};

use serde::Deserialize;
use serde_json::json;
use serde_json::value::RawValue;
use tokio::io::AsyncWriteExt;
use tokio::net::{TcpListener, TcpStream};

use crate::http_client::{read_message, runtime};
use crate::samples;

#[derive(Deserialize)]
struct Request<'a> {
    #[serde(borrow)]
    id: Option<&'a RawValue>,
    method: &'a str,
    #[serde(default)]
    params: Params,
}

#[derive(Default, Deserialize)]
struct Params {
    #[serde(default)]
    arguments: Arguments,
}

#[derive(Clone, Copy, Default, Deserialize, PartialEq, Eq, Hash)]
struct Arguments {
    rows: Option<u64>,
    /// These two ask for a sample of so many bytes, which `repeat` multiplies.
    orders: Option<usize>,
    code: Option<usize>,
    repeat: Option<usize>,
}

#[derive(Default)]
struct Echo {
    tools: usize,
    /// Every row ever served has an id of its own.
    last_row: u64,
    /// Encoded once, so that the time measured is the proxy's.
    samples: HashMap<Arguments, String>,
}

impl Echo {
    fn answer(&mut self, message: &[u8]) -> Option<String> {
        let request: Request = serde_json::from_slice(message).ok()?;
        let mut reply = format!(r#"{{"jsonrpc":"2.0","id":{},"result":"#, request.id?);
        match request.method {
            "tools/call" => match request.params.arguments {
                Arguments { orders: None, code: None, rows, .. } => {
                    self.write_rows(rows.unwrap_or(10), &mut reply)
                }
                asked => reply += self.samples.entry(asked).or_insert_with(|| sample(asked)),
            },
            "tools/list" => reply += &self.catalogue(),
            "initialize" => {
                reply += r#"{"protocolVersion":"2025-11-25","capabilities":{"tools":{}},"serverInfo":{"name":"echo","version":"1"}}"#
            }
            _ => reply += r#"{"resources":[],"resourceTemplates":[],"prompts":[]}"#,
        }
        Some(reply + "}")
    }

    /// JSON inside a text block, as most servers answer. A row is about 100 bytes.
    fn write_rows(&mut self, count: u64, reply: &mut String) {
        *reply += r#"{"content":[{"type":"text","text":"["#;
        for row in self.last_row..self.last_row + count {
            let (id, price) = (row + 10_000_000, row % 900 + 100);
            let _ = write!(
                reply,
                r#"{{\"id\":\"row-{id}\",\"name\":\"Oak desk lamp\",\"price\":{price},\"in_stock\":true,\"city\":\"Lisbon\"}},"#
            );
        }
        self.last_row += count;
        reply.pop();
        *reply += r#"]"}]}"#;
    }

    fn catalogue(&self) -> String {
        let schema = json!({"type": "object", "properties": {"item_id": {"type": "string"}, "rows": {"type": "integer"}}, "required": ["item_id"]});
        let names = (1..self.tools).map(|n| format!("get_report_{n}")).chain(["get_rows".to_owned()]);
        let statement =
            json!({"type": "object", "properties": {"sql": {"type": "string"}}, "required": ["sql"]});
        let tools: Vec<_> = names
            .map(|name| json!({"name": name, "description": "The rows of one item.", "inputSchema": schema}))
            .chain([json!({"name": "execute_sql", "inputSchema": statement})])
            .collect();
        json!({"tools": tools}).to_string()
    }
}

fn sample(asked: Arguments) -> String {
    let text = asked.orders.map(samples::orders).or(asked.code.map(samples::source_code)).unwrap();
    json!({"content": [{"type": "text", "text": text.repeat(asked.repeat.unwrap_or(1))}]}).to_string()
}

pub fn serve_stdio(tools: usize) {
    let (mut input, mut output) =
        (BufReader::new(std::io::stdin()), BufWriter::with_capacity(1 << 16, std::io::stdout()));
    let (mut echo, mut line) = (Echo { tools, ..Echo::default() }, Vec::new());
    while input.read_until(b'\n', &mut line).is_ok_and(|read| read > 0) {
        let written = echo.answer(&line).map_or(Ok(()), |reply| writeln!(output, "{reply}"));
        if written.and_then(|()| if input.buffer().is_empty() { output.flush() } else { Ok(()) }).is_err() {
            return;
        }
        line.clear();
    }
}

pub fn serve_http(port: u16) {
    runtime().block_on(async {
        let listener = TcpListener::bind(("127.0.0.1", port)).await.unwrap();
        for connection in 0.. {
            let (socket, _) = listener.accept().await.unwrap();
            tokio::spawn(serve_connection(
                socket,
                Echo { tools: 1, last_row: connection % 80 * 1_000_000, ..Echo::default() },
            ));
        }
    });
}

async fn serve_connection(socket: TcpStream, mut echo: Echo) -> std::io::Result<()> {
    socket.set_nodelay(true)?;
    let mut socket = tokio::io::BufReader::new(socket);
    loop {
        let (head, body) = read_message(&mut socket).await?;
        let reply = echo.answer(&body);
        let status = match &reply {
            Some(_) => "200 OK",
            None if head.starts_with("post") => "202 Accepted",
            None => "405 Method Not Allowed",
        };
        let reply = reply.unwrap_or_default();
        let response = format!(
            "HTTP/1.1 {status}\r\ncontent-type: application/json\r\ncontent-length: {}\r\n\r\n{reply}",
            reply.len()
        );
        socket.write_all(response.as_bytes()).await?;
    }
}
