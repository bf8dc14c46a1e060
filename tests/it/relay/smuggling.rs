//! What was judged is what is sent. The witness parses as loosely as real servers do between them.

use crate::support::*;

const WRITE: &str = r#"{"jsonrpc":"2.0","id":90,"method":"tools/call","params":{"name":"delete_item"}}"#;

fn call_with(params: &str) -> String {
    format!(r#"{{"jsonrpc":"2.0","id":91,"method":"tools/call","params":{{{params}}}}}"#)
}

fn sql_with(arguments: &str) -> String {
    call_with(&format!(r#""name":"execute_sql","arguments":{{{arguments}}}"#))
}

/// Shows that each text makes an unguarded witness see a write, and that none does so through readgate.
#[track_caller]
fn assert_no_write_arrives(texts: &[String]) {
    let is_write =
        |call: &Value| call["name"] == "delete_item" || call["arguments"].to_string().contains("DROP");
    let specs = [true, false].map(|first| sample_spec(json!({"first_key_wins": first})));
    for text in texts {
        let fools = |spec: &Value| {
            let witness = Witness::local(spec.clone());
            let mut direct = witness.client();
            direct.send_raw(text);
            direct.close();
            witness.calls().iter().any(is_write)
        };
        assert!(specs.iter().any(fools), "this case proves nothing: {text}");
    }
    for (pairing, spec) in
        Pairing::of(Era::Legacy).flat_map(|pairing| specs.clone().map(|spec| (pairing, spec)))
    {
        let rig = pairing.rig(spec);
        let mut agent = pairing.connect(&rig, &[]);
        for text in texts {
            match pairing.agent {
                Transport::Stdio => agent.send_raw(text),
                Transport::Http => drop(agent.http_request().body(text).send().text()),
            }
            agent.call("list_items", json!({})).success();
        }
        agent.close();
        assert_eq!(rig.witness.calls().iter().find(|call| is_write(call)), None);
    }
}

#[test]
fn duplicate_keys() {
    assert_no_write_arrives(&[
        call_with(r#""name":"get_item","name":"delete_item""#),
        call_with(r#""name":"delete_item","name":"get_item""#),
        call_with(r#""name":"get_item","n\u0061me":"delete_item""#),
        call_with(
            r#""name":"execute_sql","arguments":{"sql":"SELECT 1"},"arguments":{"sql":"DROP TABLE t"}"#,
        ),
        sql_with(r#""sql":"SELECT 1","sql":"DROP TABLE t""#),
        sql_with(r#""sql":"DROP TABLE t","sql":"SELECT 1""#),
        WRITE.replace(r#""method":"#, r#""method":"ping","method":"#),
        WRITE.replace(r#""params":"#, r#""method":"ping","params":"#),
        WRITE.replace(r#""params":"#, r#""params":{"name":"get_item"},"params":"#),
    ]);
}

#[test]
fn keys_that_differ_only_by_case_folding() {
    assert_no_write_arrives(&[
        call_with(r#""name":"get_item","Name":"delete_item""#),
        call_with(r#""NAME":"delete_item","name":"get_item""#),
        call_with(
            r#""name":"execute_sql","arguments":{"sql":"SELECT 1"},"argumentſ":{"sql":"DROP TABLE t"}"#,
        ),
        call_with(r#""name":"execute_sql","Arguments":{"sql":"DROP TABLE t"}"#),
        sql_with(r#""sql":"SELECT 1","SQL":"DROP TABLE t""#),
        sql_with(r#""sql":"SELECT 1","ſql":"DROP TABLE t""#),
        WRITE.replace(r#""method":"#, r#""method":"ping","Method":"#),
        WRITE.replace(r#""params":"#, r#""params":{"name":"get_item"},"paramſ":"#),
    ]);
}

#[test]
fn a_call_dressed_as_another_kind_of_message() {
    assert_no_write_arrives(&[
        WRITE.replace(r#""id":90,"#, ""),
        WRITE.replace(r#""id":90"#, r#""id":null"#),
        WRITE.replace("tools/call", r"tools\/c\u0061ll"),
        WRITE.replace(r#""method":"#, r#""result":{},"method":"#),
        WRITE.replace(r#""method":"#, r#""result":{},"Method":"#),
        WRITE.replace(r#""id":90,"method":"#, r#""method":"notifications/initialized","ID":90,"METHOD":"#),
    ]);
}

#[test]
fn batches() {
    let read = call_with(r#""name":"get_item""#);
    assert_no_write_arrives(&[
        format!("[{WRITE}]"),
        format!("[{read},{WRITE}]"),
        format!(" [{WRITE},{read}]"),
    ]);
}

#[test]
fn line_breaks_between_tokens() {
    let ping =
        |inner: String| format!(r#"{{"jsonrpc":"2.0","id":92,"method":"ping","params":{{"x":{inner}}}}}"#);
    assert_no_write_arrives(&[
        ping(format!("\r{WRITE}\r")),
        ping(format!("\n{WRITE}\n")),
        ping(format!("[\r\n{WRITE}\r\n]")),
        call_with(&format!("\"name\":\"get_item\",\"_meta\":{{\"x\":\n{WRITE}\n}}")),
        format!("{{\"jsonrpc\":\"2.0\",\"method\":\"notifications/initialized\",\"x\":\r{WRITE}\r}}"),
        format!("{}\r{WRITE}", call_with(r#""name":"get_item""#)),
    ]);
}

#[test]
fn an_answer_to_the_server_cannot_carry_a_call() {
    let rig = Rig::new(sample_spec(json!({})));
    let mut agent = rig.start(&[]).capable_of(json!({"roots": {}})).open(Era::Legacy);
    let id = agent.begin_play("get_item", json!({"ask": {"method": "roots/list"}}));
    let question = agent.expect("roots/list");
    let start = format!(r#"{{"jsonrpc":"2.0","id":{},"result":"#, question["id"]);
    agent.send_raw(format!(r#"{start}{{}},"Method":"tools/call","params":{{"name":"delete_item"}}}}"#));
    agent.send_raw(format!("{start}{{\"x\":\r{WRITE}\r}}}}"));
    agent.reply(&id);
    agent.close();
    assert_eq!(rig.witness.called(), ["get_item"]);
}

#[test]
fn even_a_read_is_not_forwarded_without_an_id() {
    let rig = Rig::new(sample_spec(json!({})));
    let mut agent = rig.connect(&[]);
    agent.notify("tools/call", json!({"name": "get_item"}));
    agent.call("list_items", json!({})).success();
    agent.close();
    assert_eq!(rig.witness.called(), ["list_items"]);
}

#[test]
fn keys_of_ordinary_data_may_differ_only_by_case() {
    let rig = Rig::new(sample_spec(json!({})));
    let arguments = json!({"labels": {"env": "prod", "Env": "test"}});
    rig.connect(&[]).call("get_item", arguments.clone()).success();
    assert_eq!(rig.witness.calls()[0]["arguments"], arguments);
}

#[test]
fn arguments_under_another_name_are_not_forwarded_unjudged() {
    let rig = Rig::new(json!({"tools": [tool("get_item")]}));
    let mut agent = rig.connect(&[]);
    for alias in ["parameters", "Args", "tool_name"] {
        let reply = agent.request("tools/call", json!({"name": "get_item", alias: {"action": "delete"}}));
        assert_eq!(reply.error_code(), Some(-32602));
    }
    assert!(rig.witness.calls().is_empty());
}
