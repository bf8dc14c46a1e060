//! `tools/list` leaves out the tools that no arguments could get through, and changes nothing else.

use crate::support::*;

fn tools(names: &[&str]) -> Vec<Value> {
    names.iter().map(|name| tool(name)).collect()
}

/// The names on each page.
fn walk(agent: &mut Client) -> Vec<Vec<String>> {
    let mut params = Some(json!({}));
    let pages = std::iter::from_fn(|| {
        let page = agent.request("tools/list", params.take()?);
        params = page.result().get("nextCursor").map(|cursor| json!({"cursor": cursor}));
        Some(page.tool_names())
    });
    pages.take(20).collect()
}

#[test]
fn only_tools_that_could_pass_are_listed_and_each_is_as_the_server_wrote_it() {
    let mut spec = sample_spec(json!({}));
    spec["tools"][0] = parse(
        r#"{"name": "get_item", "title": "Item", "x-novel": {"n": 12345678901234567890123}, "icons": [],
            "inputSchema": {"type": "object"}, "annotations": {"openWorldHint": true}, "_meta": {"a/b": 1}}"#,
    );
    Pairing::each(&spec, &[], |_, agent, _| {
        let listed = agent.request("tools/list", json!({}));
        assert_eq!(listed.result()["tools"], json!([spec["tools"][0], spec["tools"][4], spec["tools"][5]]));
    });
}

#[test]
fn the_operators_rules_shape_the_list() {
    let rig = Rig::new(sample_spec(json!({})));
    let mut agent = rig.connect(&["--allow", "frob*", "--deny", "list_*", "--allow", "delete_*"]);
    assert_eq!(agent.tool_names(), ["get_item", "frobnicate", "execute_sql"]);
}

#[test]
fn cursors_pass_both_ways() {
    let spec = json!({"page_size": 2, "tools": tools(&["get_a", "drop_b", "get_c", "get_d", "get_e"])});
    Pairing::each(&spec, &[], |_, agent, _| {
        assert_eq!(agent.request("tools/list", json!({})).result()["nextCursor"], "from-2");
        assert_eq!(walk(agent), [vec!["get_a"], vec!["get_c", "get_d"], vec!["get_e"]]);
    });
}

#[test]
fn a_page_that_filtering_empties_is_skipped() {
    let spec = json!({"page_size": 1, "tools": tools(&["drop_a", "drop_b", "get_c", "drop_d", "get_e"])});
    Pairing::each(&spec, &[], |_, agent, _| assert_eq!(walk(agent), [["get_c"], ["get_e"]]));
}

#[test]
fn a_server_with_nothing_to_read_has_one_empty_page() {
    let rig = Rig::new(json!({"page_size": 1, "tools": tools(&["drop_a", "drop_b"])}));
    assert_eq!(walk(&mut rig.connect(&[])), [[] as [&str; 0]]);
}

#[test]
fn a_modern_list_keeps_its_caching_fields_even_after_a_skipped_page() {
    let spec = json!({"page_size": 1, "ttl_ms": 4321, "cache_scope": "private", "tools": tools(&["drop_a", "get_b"])});
    let rig = Rig::new(spec);
    let page = rig.start(&[]).open(Era::Modern).request("tools/list", json!({}));
    let expected =
        json!({"tools": [tool("get_b")], "resultType": "complete", "ttlMs": 4321, "cacheScope": "private"});
    assert_eq!(*page.result(), expected);
}

#[test]
fn a_cursor_that_repeats_ends_in_an_error() {
    let page = json!({"result": {"tools": [tool("delete_item")], "nextCursor": "again"}});
    let rig = Rig::new(json!({"methods": {"tools/list": page}}));
    let mut agent = rig.connect(&[]);
    assert_contains(&agent.request("tools/list", json!({})).error(), "cursor");
    assert_contains(&agent.call("get_item", json!({})).error(), "cursor");
    assert!(rig.witness.received("tools/list").len() < 20);
    assert_eq!(rig.witness.called(), [] as [&str; 0]);
}

#[test]
fn a_malformed_entry_hides_no_other_tool() {
    let rig = Rig::new(json!({"tools": [7, {"description": "no name"}, {"name": 5}, tool("get_item")]}));
    let mut agent = rig.connect(&[]);
    assert_eq!(agent.tool_names(), ["get_item"]);
    agent.call("get_item", json!({})).success();
}

#[test]
fn the_servers_error_for_a_list_is_passed_on() {
    let error = json!({"code": -32602, "message": "Invalid cursor"});
    let script = json!({"if": {"is": {"/params/cursor": "stale"}, "then": {"error": error}}});
    let rig = Rig::new(sample_spec(json!({"methods": {"tools/list": script}})));
    assert_eq!(rig.connect(&[]).request("tools/list", json!({"cursor": "stale"}))["error"], error);
}
