//! Probe mode.

mod contract;
mod explorer;
mod gaps;
mod input;
mod logins;
mod pages;
mod profile;
mod protocol;
mod statements;
mod targets;

use crate::support::*;

const PROBE: [&str; 2] = ["--mode", "probe"];

fn needing(name: &str, properties: Value) -> Value {
    let required: Vec<_> = properties.as_object().unwrap().keys().cloned().collect();
    json!({"name": name, "inputSchema": {"type": "object", "properties": properties, "required": required}})
}

/// A small shop, with `changes` laid over its spec.
fn shop(changes: Value) -> Value {
    let (text, number) = (json!({"type": "string"}), json!({"type": "integer"}));
    let mut spec = json!({
        "tools": [
            tool_with("list_items", json!({"order_by": text, "limit": number, "created_after": text, "colour": text})),
            needing("get_item", json!({"item_id": text})),
            needing("get_order", json!({"order_id": number})),
            needing("get_customer", json!({"id": number})),
            tool("get_note"),
            tool("delete_item"),
        ],
        "calls": {"list_items": {"json": {"items": [
            {"id": "itm-1", "order_id": 1, "customer": {"id": 1}, "state": "new"},
            {"id": "itm-2", "order_id": 2, "customer": {"id": 1}, "state": "sold"},
        ]}}},
    });
    for (key, value) in changes.as_object().unwrap() {
        match (&mut spec[key], value) {
            (Value::Object(known), Value::Object(more)) => known.extend(more.clone()),
            (slot, _) => *slot = value.clone(),
        }
    }
    spec
}

/// The witness as the target `shop`.
fn rig(changes: Value) -> Rig {
    Rig::new(shop(changes)).target_config("")
}

trait Agent {
    /// Calls a probe tool, and checks its answer against the form that every answer has.
    fn ask(&mut self, tool: &str, input: Value) -> Value;

    #[track_caller]
    fn probe_on(&mut self, target: &str, tool: &str, arguments: Value) -> Value {
        let input =
            json!({"target": target, "tool": tool, "arguments": arguments, "classification": "safe_read"});
        self.ask("execute_probe", input)
    }

    #[track_caller]
    fn probe(&mut self, tool: &str, arguments: Value) -> Value {
        self.probe_on("shop", tool, arguments)
    }

    #[track_caller]
    fn gaps(&mut self) -> Value {
        self.ask("session_status", json!({"target": "shop"}))["gaps"].take()
    }

    /// Sends the first suggestion, which the gate must let through, and returns it.
    #[track_caller]
    fn follow(&mut self) -> Option<Value> {
        let mut probe = self.gaps()["suggested_probes"].get(0)?.clone();
        (probe["target"], probe["classification"]) = (json!("shop"), json!("safe_read"));
        let answer = self.ask("execute_probe", probe.clone());
        assert_ne!(answer["outcome"], "rejected", "{answer}");
        Some(probe)
    }

    #[track_caller]
    fn follow_all(&mut self) -> Vec<Value> {
        let calls: Vec<_> = std::iter::from_fn(|| self.follow()).take(50).collect();
        assert!(calls.len() < 50, "the gaps never close");
        calls
    }

    #[track_caller]
    fn inspect(&mut self, tool: &str) -> Value {
        self.ask("inspect_tool", json!({"tool_id": format!("shop.{tool}")}))
    }
}

impl Agent for Client {
    #[track_caller]
    fn ask(&mut self, tool: &str, input: Value) -> Value {
        let reply = self.call(tool, input);
        let answer = reply.result()["structuredContent"].clone();
        assert_eq!(parse(&reply.text()), answer);
        let has_failed = reply.result()["isError"] == true;
        assert_eq!(has_failed, answer["code"].is_string(), "{answer}");
        assert!(
            !has_failed || (text(&answer["reason"]).len() > 5 && text(&answer["next_step"]).len() > 5),
            "{answer}"
        );
        answer
    }
}

#[track_caller]
fn text(value: &Value) -> &str {
    value.as_str().unwrap_or_else(|| panic!("not a string: {value}"))
}

/// The member `key` of each entry of a list.
#[track_caller]
fn each(list: &Value, key: &str) -> Vec<Value> {
    list.as_array()
        .unwrap_or_else(|| panic!("not a list: {list}"))
        .iter()
        .map(|entry| entry[key].clone())
        .collect()
}

fn read_json(path: &Value) -> Value {
    parse(&std::fs::read_to_string(text(path)).unwrap())
}
