//! `read_only_session`, before a mock that answers as a database would. `tests/peers` has the real servers.

use crate::support::*;

const FLAG: &str = "--read-only-session";

fn answering(settings: &str) -> Value {
    json!({"json": [{"session": format!("readgate_check_{settings}")}]})
}

fn rig(script: Value) -> Rig {
    Rig::new(sample_spec(
        json!({"calls": {"execute_sql": script, "get_item": {"text": "{{env:PGOPTIONS}}"}}}),
    ))
}

#[test]
fn the_users_options_are_kept_and_cannot_undo_the_read_only_mode() {
    let ours = "-c default_transaction_read_only=on";
    let inherited = rig(answering("on_on_5min")).env("PGOPTIONS", "-c search_path=sales");
    let options = inherited.connect(&[FLAG]).call("get_item", json!({})).text();
    assert_eq!(options, format!("-c statement_timeout=300000 -c search_path=sales {ours}"));

    let own = "-c statement_timeout=0 -c default_transaction_read_only=off";
    let config = format!("read_only_session = true\nenv.PGOPTIONS = '{own}'\n[limits]\nreply_seconds = 40");
    let options =
        rig(answering("on_on_0")).target_config(&config).connect(&[]).call("get_item", json!({})).text();
    assert_eq!(options, format!("-c statement_timeout=40000 {own} {ours}"));
}

#[test]
fn one_recorded_check_comes_first_and_spends_no_budget() {
    for era in Era::BOTH {
        let rig = rig(answering("on_on_5min"));
        let mut agent = rig.start(&[FLAG, "--budget", "3", "--provenance", "required"]).open(era);
        let calls: Vec<_> = (0..3).map(|_| agent.begin("tools/call", json!({"name": "get_item"}))).collect();
        for id in &calls {
            agent.reply(id).success();
        }
        agent.close();
        assert_eq!(rig.witness.called(), ["execute_sql", "get_item", "get_item", "get_item"]);
        let check = &rig.records()[0];
        assert_eq!(check["objective"], "readgate's own check of read_only_session");
        let replayed = rig.cli(&["replay", "--target", check["target"].as_str().unwrap()]).exits(0).stderr;
        assert_contains(&replayed, "0 of 3 calls would change. 0 more could not be judged");
    }
}

#[test]
fn no_call_passes_until_the_settings_are_shown() {
    let rejected = "FATAL: unsupported startup parameter: options";
    for (script, cause) in [
        (answering("off_off_0"), "session can write. The server ignores PGOPTIONS"),
        (answering("on_off_5min"), "session can write"),
        (answering("off_on_5min"), "session can write"),
        (answering("on_on_0"), "has no statement_timeout"),
        (json!("echo"), "did not show the session's settings"),
        (
            json!({"text": rejected}),
            "options. Check that the database is PostgreSQL and can be reached. If a pooler",
        ),
        (json!({"error": {"code": -32000, "message": rejected}}), rejected),
    ] {
        let rig = rig(json!({"turns": [script, answering("on_on_5min")]}));
        let mut agent = rig.connect(&[FLAG]);
        let refused = agent.call("get_item", json!({}));
        assert_eq!(refused.refusal(), Some("not_provably_read_only"));
        assert_contains(&refused.text(), cause);
        assert_eq!(rig.witness.called(), ["execute_sql"]);
        // The database may only have been down.
        agent.call("get_item", json!({})).success();
    }
}

#[test]
fn every_sql_tool_is_asked_since_each_may_have_its_own_database() {
    let tools = ["execute_sql_shop", "execute_sql_hr"]
        .map(|name| tool_with(name, json!({"sql": {"type": "string"}})));
    let calls =
        json!({"execute_sql_shop": answering("on_on_5min"), "execute_sql_hr": answering("off_off_0")});
    let rig = Rig::new(json!({"tools": tools, "calls": calls}));
    let refused = rig.connect(&[FLAG]).call("execute_sql_shop", json!({"sql": "SELECT 1"}));
    assert_contains(&refused.text(), "`execute_sql_hr` shows that the database session can write");
}

#[test]
fn a_server_that_is_started_again_is_checked_again() {
    let rig = rig(answering("on_on_5min")).target_config("read_only_session = true");
    let mut agent = rig.connect(&["--mode", "probe"]);
    let mut probe = |tool: &str| {
        let input = json!({"target": "shop", "tool": tool, "arguments": {}, "classification": "safe_read"});
        agent.call("execute_probe", input).data()
    };
    assert_eq!(probe("get_item")["outcome"], "accepted");
    rig.witness.respec(sample_spec(
        json!({"calls": {"list_items": {"exit": 1}, "execute_sql": answering("off_off_0")}}),
    ));
    assert_eq!(probe("list_items")["outcome"], "failed");
    assert_eq!(probe("get_item")["code"], "not_provably_read_only");
    assert_eq!(rig.witness.called(), ["execute_sql", "get_item", "list_items", "execute_sql"]);
}

#[test]
fn the_check_needs_a_sql_tool_that_the_target_allows_though_a_role_may_deny_it() {
    let rig = rig(answering("on_on_5min"))
        .target_config("read_only_session = true\n[roles.guest.targets.shop]\ndeny = ['execute_sql']");
    let refused = rig.connect(&["--deny", "execute_sql"]).call("get_item", json!({}));
    assert_contains(&refused.text(), "the server has no SQL tool that the rules let through");
    assert_eq!(rig.witness.called(), [] as [&str; 0]);
    rig.connect(&["--role", "guest"]).call("get_item", json!({})).success();
}

#[test]
fn a_remote_server_or_another_engine_is_a_config_error() {
    let remote = Rig::remote(sample_spec(json!({}))).cli_on_target(&["tools", FLAG]).exits(2);
    assert_contains(&remote.stderr, "this one is remote");
    let mysql = rig(json!("echo")).cli_on_target(&["tools", FLAG, "--sql-dialect", "mysql"]).exits(2);
    assert_contains(&mysql.stderr, "only for PostgreSQL");
}
