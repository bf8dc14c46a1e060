//! The server's whole process tree ends with the proxy, and a server's end is reported at once.

use rustix::process::Signal;

use crate::support::*;

/// Runs readgate before a shell that stays between it and the witness, which starts a grandchild.
fn connect_through_shell(rig: &Rig, prelude: &str) -> Client {
    let mut command = rig.command(&["run", "--", "sh", "-c", &format!("{prelude} \"$@\"; exit $?"), "sh"]);
    command.args(rig.witness.command());
    let mut agent = Client::spawn(command).open(Era::Legacy);
    agent.play("get_item", json!("spawn")).success();
    assert_eq!(rig.witness.pids().into_iter().filter(|pid| is_running(*pid)).count(), 2);
    agent
}

#[track_caller]
fn wait_for_the_end_of_the_tree(rig: &Rig) {
    wait_until("every descendant to end", || !rig.witness.pids().into_iter().any(is_running));
}

#[test]
fn the_end_of_input_ends_the_tree_and_the_server_hears_of_it_first() {
    let rig = Rig::new(sample_spec(json!({})));
    assert!(connect_through_shell(&rig, "").close().success());
    wait_for_the_end_of_the_tree(&rig);
    assert_eq!(rig.witness.events("eof").len(), 1);
}

#[test]
fn a_signal_ends_the_tree() {
    for signal in [Signal::TERM, Signal::INT, Signal::HUP, Signal::KILL] {
        let rig = Rig::new(sample_spec(json!({})));
        let agent = connect_through_shell(&rig, "");
        agent.process.signal(signal);
        agent.process.wait();
        wait_for_the_end_of_the_tree(&rig);
    }
}

#[test]
fn a_tree_that_ignores_the_end_of_input_and_sigterm_is_killed() {
    let rig = Rig::new(sample_spec(json!({"on_eof": "hang"})));
    connect_through_shell(&rig, "trap '' TERM;").close();
    wait_for_the_end_of_the_tree(&rig);
}

#[test]
fn an_open_call_does_not_keep_the_proxy_alive_after_its_agent_has_left() {
    let rig = Rig::new(sample_spec(json!({})));
    let mut agent = connect_through_shell(&rig, "");
    agent.begin_play("get_item", json!("hang"));
    rig.witness.wait_for("tools/call", 2);
    agent.close();
    wait_for_the_end_of_the_tree(&rig);
}

#[test]
fn a_server_that_has_stopped_reading_does_not_keep_the_proxy_alive() {
    let rig = Rig::new(sample_spec(json!({})));
    let mut agent = connect_through_shell(&rig, "");
    agent.play("get_item", json!("stop_reading")).success();
    for _ in 0..4 {
        agent.begin("tools/call", json!({"name": "get_item", "arguments": {"note": "a b ".repeat(50_000)}}));
    }
    assert_eq!(agent.call("delete_item", json!({})).refusal(), Some("destructive"));
    agent.close();
    wait_for_the_end_of_the_tree(&rig);
}

#[test]
fn a_server_that_dies_fails_every_open_request_with_its_status_and_last_words() {
    for pairing in Pairing::all().filter(|pairing| pairing.server == Transport::Stdio) {
        let rig = pairing.rig(sample_spec(json!({})));
        let mut agent = pairing.connect(&rig, &[]);
        let call = agent.begin_play("get_item", json!("hang"));
        let read = agent.begin("resources/read", json!({"uri": "a:b", "_meta": {"witness/script": "hang"}}));
        rig.witness.wait_for("tools/call", 1);
        rig.witness.wait_for("resources/read", 1);
        // The grandchild keeps the pipes open, so only the exit itself can tell.
        let fatal =
            agent.begin_play("get_item", json!(["spawn", {"stderr": "out of shelves"}, {"exit": 57}]));
        for id in [call, read, fatal] {
            let error = agent.reply(&id).error();
            assert_contains(&error, "57");
            assert_contains(&error, "out of shelves");
        }
        wait_for_the_end_of_the_tree(&rig);
        assert!(rig.records().iter().all(|record| record["outcome"] == "failed"));
    }
}

#[test]
fn a_server_that_dies_before_or_during_the_handshake_says_why() {
    let death = json!([{"stderr": "SHOP_URL is not set"}, {"exit": 57}]);
    for spec in [json!({"on_start": death}), json!({"methods": {"initialize": death}})] {
        let rig = Rig::new(spec);
        let mut agent = rig.start(&[]);
        let error = agent
            .request("initialize", json!({"protocolVersion": LEGACY_VERSION, "capabilities": {}}))
            .error();
        assert_contains(&error, "57");
        assert_contains(&error, "SHOP_URL is not set");
        assert_eq!(agent.close().code(), Some(3));
    }
}

#[test]
fn a_reply_just_before_the_servers_exit_is_delivered() {
    let rig = Rig::new(sample_spec(json!({})));
    let reply = rig.connect(&[]).play("get_item", json!([{"text": "{{pad:300000}}"}, {"exit": 0}]));
    assert_eq!(reply.text().len(), 300_000);
}

#[test]
fn a_command_that_cannot_be_started_is_named_with_the_cause() {
    let rig = Rig::new(json!({}));
    let plain_file = rig.write("notes.txt", "");
    for (command, cause) in [("no-such-mcp-server", "not found"), (plain_file.as_str(), "executable")] {
        let output = rig.cli(&["run", "--", command]);
        assert!(matches!(output.status, Some(2 | 3)), "{output:?}");
        assert_contains(&output.stderr, command);
        assert_contains(&output.stderr, cause);
        assert_eq!(output.stdout, "");
    }
}

#[test]
fn an_agent_that_closes_only_its_reading_end_ends_the_tree() {
    let rig = Rig::new(sample_spec(json!({"on_start": "spawn"})));
    let proxy = Process::spawn(rig.target_command(&["run"]));
    drop(proxy.take_stdout());
    proxy.write(b"{\"jsonrpc\":\"2.0\",\"id\":1,\"method\":\"ping\"}\n").unwrap();
    proxy.wait();
    assert_eq!(rig.witness.pids().len(), 2);
    wait_for_the_end_of_the_tree(&rig);
}
