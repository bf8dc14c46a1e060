//! The ways in which clients write a server's command.

use super::note::URL_KEYS;
use crate::wrap::document::{Document, Node};
use crate::wrap::secrets::MASK;

#[derive(Clone, Copy)]
pub struct Form {
    /// The table within the entry that holds the other keys.
    inner: Option<&'static str>,
    pub program: &'static str,
    pub args: &'static str,
    pub env: &'static str,
    /// The `type` of a local server.
    pub local_type: &'static str,
}

const USUAL: Form = Form { inner: None, program: "command", args: "args", env: "env", local_type: "stdio" };
/// opencode has the program and its arguments in one list.
const ONE_LIST: Form = Form { args: "command", env: "environment", local_type: "local", ..USUAL };
/// Older Zed configs have `"command": {"path": ..., "args": ...}`.
const IN_COMMAND: Form = Form { inner: Some("command"), program: "path", ..USUAL };
/// Cline has `"transport": {"type": ..., "command": ...}`.
const IN_TRANSPORT: Form = Form { inner: Some("transport"), ..USUAL };

impl Form {
    pub fn of(entry: &Node) -> Self {
        match entry.get("command") {
            Some(command) if command.is_table() => IN_COMMAND,
            Some(command) if command.items().is_some() => ONE_LIST,
            _ if entry.get("transport").is_some_and(Node::is_table) => IN_TRANSPORT,
            None if entry.get("type").and_then(Node::text) == Some("remote") => ONE_LIST,
            _ => USUAL,
        }
    }

    pub fn is_one_list(self) -> bool {
        self.program == self.args
    }

    /// The index of the first argument in its list.
    pub fn first_arg(self) -> usize {
        self.is_one_list().into()
    }

    pub fn table(self, entry: &Node) -> &Node {
        self.inner.and_then(|key| entry.get(key)).unwrap_or(entry)
    }

    /// The program, and its arguments. An argument that is not a string is masked.
    pub fn command_line(self, table: &Node) -> Option<(&str, Vec<&str>)> {
        let items = table.get(self.args).and_then(Node::items).unwrap_or_default();
        let program = if self.is_one_list() { items.first() } else { table.get(self.program) };
        let args = items.iter().skip(self.first_arg()).map(|arg| arg.text().unwrap_or(MASK));
        Some((program?.text()?, args.collect()))
    }
}

pub fn command_line(entry: &Node) -> Option<(&str, Vec<&str>)> {
    let form = Form::of(entry);
    form.command_line(form.table(entry))
}

/// Whether a value says how to reach a server, in any form.
pub fn looks_like_server(entry: &Node) -> bool {
    let table = Form::of(entry).table(entry);
    command_line(entry).is_some() || URL_KEYS.iter().any(|key| table.get(key).and_then(Node::text).is_some())
}

/// Lets `change` work on the table that holds the command or the URL.
pub fn edit_table<T>(
    entry: &mut Document,
    change: impl FnOnce(&mut Document, Form) -> Result<T, String>,
) -> Result<T, String> {
    let form = entry.get(&[]).map_or(USUAL, Form::of);
    match form.inner {
        Some(key) => entry.edit(&[key], |table| change(table, form)),
        None => change(entry, form),
    }
}
