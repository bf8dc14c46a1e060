//! Citations, tracing, and `--provenance required`.

use crate::ledger::{Store, cite, on_both_stores, shop};
use crate::support::*;

on_both_stores!(
    an_observation_outlasts_the_index,
    a_named_scope_outlasts_its_process_and_no_other_sees_it,
    a_process_that_was_alone_notices_the_first_result_of_another
);

const REQUIRED: [&str; 2] = ["--provenance", "required"];
const UNOBSERVED: Option<&str> = Some("unobserved_identifier");
const FABRICATED: Option<&str> = Some("fabricated_provenance");

#[test]
fn a_citation_is_checked_whatever_the_type() {
    let rig = Rig::new(shop());
    let mut agent = rig.connect(&[]);
    let data =
        json!({"text": "a", "number": 42, "flag": false, "none": null, "list": [1, 2], "a/b": {"k": 1.5}});
    let seen = agent.play("list_items", json!({"json": data})).observation_id();
    let mut cited = |value: Value, pointer| {
        agent
            .call_with_meta("get_item", json!({"x": value}), cite("/x", &seen, pointer))
            .refusal()
            .map(str::to_owned)
    };
    for (pointer, same, other) in [
        ("/text", json!("a"), json!("A")),
        ("/number", json!("42"), json!(43)),
        ("/flag", json!(false), json!(true)),
        ("/none", json!(null), json!("")),
        ("/list", json!([1, 2]), json!([2, 1])),
        ("/a~1b", json!({"k": 1.5}), json!({"k": 1.5, "l": 1})),
    ] {
        assert_eq!((cited(same, pointer), cited(other, pointer).as_deref()), (None, FABRICATED), "{pointer}");
    }
    assert_eq!(cited(json!("a"), "/missing").as_deref(), FABRICATED);
    assert_eq!(rig.witness.calls().len(), 7);
    assert!(!rig.witness.transcript().contains("readgate/provenance"));
}

#[test]
fn the_schema_backs_its_own_values_and_a_claim_backs_nothing() {
    let properties =
        json!({"zone_id": {"anyOf": [{"enum": ["eu", "us"]}]}, "shelf_id": {"default": 7}, "item_id": {}});
    let rig = Rig::new(json!({"tools": [tool_with("get_item", properties)]}));
    let mut agent = rig.connect(&REQUIRED);
    let mut call = |key: &str, value: Value, kind: &str| {
        let citation =
            json!({"readgate/provenance": [{"json_pointer": format!("/{key}"), "source": {"kind": kind}}]});
        agent.call_with_meta("get_item", json!({key: value}), citation).refusal().map(str::to_owned)
    };
    assert_eq!(call("zone_id", json!("eu"), "enum"), None);
    assert_eq!(call("shelf_id", json!(7), "schema_default"), None);
    assert_eq!(call("shelf_id", json!(8), "schema_default").as_deref(), FABRICATED);
    assert_eq!(call("item_id", json!("eu"), "enum").as_deref(), FABRICATED);
    assert_eq!(call("item_id", json!("itm-1"), "user_defined").as_deref(), UNOBSERVED);
    assert_eq!(call("item_id", json!("itm-1"), "hearsay").as_deref(), Some("invalid_arguments"));
    assert_eq!(rig.witness.calls().len(), 2);
}

#[test]
fn declared_mode_records_what_required_would_refuse() {
    let rig = Rig::new(shop());
    let mut agent = rig.connect(&[]);
    let seen = agent.call("list_items", json!({})).observation_id();
    agent.call("get_item", json!({"filter": {"orderIds": [42, 99]}, "colour": "red"})).success();
    agent.close();
    let source = json!({"kind": "observed", "observation_id": seen, "json_pointer": "/items/1/order_id", "tool": "list_items"});
    let expected = json!([
        {"json_pointer": "/filter/orderIds/0", "source": source, "cited": false, "verified": true},
        {"json_pointer": "/filter/orderIds/1", "source": {"kind": "unobserved"}, "cited": false, "verified": false},
    ]);
    assert_eq!(rig.records()[1]["provenance"], expected);
    assert!(
        rig.cli(&["log", "show", "2"])
            .stdout
            .contains(&format!("observed by list_items in {seen} at /items/1/order_id"))
    );
}

#[test]
fn required_mode_takes_ids_from_every_shape_of_result() {
    let rig = Rig::new(shop());
    let mut agent = rig.connect(&REQUIRED);
    for (id, result) in [
        ("s-1", json!({"result": {"content": [], "structuredContent": {"id": "s-1"}}})),
        ("t-2", json!({"text": "| id | name |\n|---|---|\n| t-2 | lamp |"})),
        ("c-3", json!({"text": "id,name\nc-3,lamp\nc-4,desk"})),
        ("5005", json!({"text": "[{'id': 5005, 'name': 'lamp'}]"})),
        ("PROJ-77", json!({"text": "The open ticket is PROJ-77, since Monday."})),
    ] {
        assert_eq!(agent.call("get_item", json!({"id": id})).refusal(), UNOBSERVED);
        agent.play("list_items", result).success();
        agent.call("get_item", json!({"id": id})).success();
    }
    assert_eq!(rig.witness.calls().len(), 10);
}

#[test]
fn an_echo_launders_no_invented_id() {
    let rig = Rig::new(shop());
    let mut agent = rig.connect(&REQUIRED);
    let echo = agent.call("echo_search", json!({"query": "itm-9"})).observation_id();
    assert_eq!(
        agent
            .call_with_meta("get_item", json!({"item_id": "itm-9"}), cite("/item_id", &echo, "/query"))
            .refusal(),
        UNOBSERVED
    );
    let found = json!({"witness/script": {"json": [{"id": "itm-9"}]}});
    agent.call_with_meta("echo_search", json!({"query": "itm-9"}), found).success();
    agent.call("get_item", json!({"item_id": "itm-9"})).success();
}

#[test]
fn a_refusal_names_the_tools_that_yield_such_ids() {
    let rig = Rig::new(shop());
    let mut agent = rig.connect(&REQUIRED);
    agent.play("get_page", json!({"json": {"id": "page-1"}}));
    agent.call("list_items", json!({}));
    let text = agent.call("get_order", json!({"orderId": 7})).text();
    assert!(text.contains("yielded such ids: list_items."), "{text}");
}

#[test]
fn the_config_adds_names_exempts_arguments_and_lists_values() {
    let config = "provenance = 'required'\nidentifiers = { names = ['sku'], exempt = ['idempotency_key'], known = [1001] }";
    let rig = Rig::new(shop()).target_config(config);
    let (mut agent, uuid) = (rig.connect(&[]), "3f2b8c1e-5d47-4a9b-8c3e-1f6a7d902b54");
    for invented in [
        json!({"sku": "A1"}),
        json!({"owner": uuid}),
        json!({"ids": "1001,1002"}),
        json!({"_id": {"$in": [5]}}),
    ] {
        assert_eq!(agent.call("get_item", invented).refusal(), UNOBSERVED);
    }
    agent
        .call("get_item", json!({"account_id": "1001", "idempotencyKey": uuid, "parent_id": null}))
        .success();
    assert_eq!(rig.witness.calls().len(), 1);
}

/// The smaller results stay in memory, and the larger are looked up in the ledger.
#[test]
fn a_value_can_be_used_at_once_whatever_the_size_of_its_result() {
    let rig = Rig::new(shop()).config("[ledger]\nindex_bytes = 1_000_000");
    let mut agent = rig.connect(&REQUIRED);
    for rows in [1, 5_000, 18_000, 60_000] {
        let ids: Vec<_> = (0..rows).map(|row| format!("i{rows}-{row}")).collect();
        let seen = agent.play("list_items", json!({"json": ids})).observation_id();
        let last = json!({"item_id": ids[rows - 1]});
        agent
            .call_with_meta("get_item", last.clone(), cite("/item_id", &seen, &format!("/{}", rows - 1)))
            .success();
        agent.call("get_item", last).success();
        assert_eq!(
            agent.call("get_item", json!({"item_id": format!("i{rows}-{rows}")})).refusal(),
            UNOBSERVED
        );
    }
}

fn an_observation_outlasts_the_index(store: &Store) {
    let rig = store.rig(shop()).config("[ledger]\nindex_bytes = 20_000");
    let mut agent = rig.connect(&REQUIRED);
    let seen = agent.call("list_items", json!({})).observation_id();
    for _ in 0..20 {
        agent.call("get_page", json!({}));
    }
    let mut cited =
        |value| agent.call_with_meta("get_item", json!({"name": value}), cite("/name", &seen, "/items/1/id"));
    cited("itm-2").success();
    assert_eq!(cited("itm-1").refusal(), FABRICATED);
    agent.call("get_order", json!({"order_id": 41})).success();
    assert_eq!(agent.call("get_order", json!({"order_id": 43})).refusal(), UNOBSERVED);
}

fn a_named_scope_outlasts_its_process_and_no_other_sees_it(store: &Store) {
    let rig = store.rig(shop());
    let connect = |flags: &[&str]| rig.connect(&[&REQUIRED, flags].concat());
    let mut first = connect(&["--scope", "desk"]);
    let seen = first.call("list_items", json!({})).observation_id();
    first.process.kill();
    let attempts = |mut agent: Client| {
        let plain = agent.call("get_order", json!({"order_id": 41}));
        let cited =
            agent.call_with_meta("get_item", json!({"name": "itm-1"}), cite("/name", &seen, "/items/0/id"));
        json!([plain.refusal(), cited.refusal()])
    };
    for stranger in [&["--scope", "other"][..], &["--scope", "desk", "--name", "other"], &[]] {
        assert_eq!(attempts(connect(stranger)), json!([UNOBSERVED, FABRICATED]));
    }
    assert!(
        connect(&["--scope", "desk"]).call("get_order", json!({"order_id": 7})).text().contains("list_items")
    );
    assert_eq!(attempts(connect(&["--scope", "desk"])), json!([null, null]));
}

fn a_process_that_was_alone_notices_the_first_result_of_another(store: &Store) {
    let rig = store.rig(shop());
    let connect = || rig.connect(&["--scope", "desk", "--budget", "6"]);
    let mut alone = connect();
    for guess in ["x-1", "x-2", "x-3"] {
        alone.call("get_item", json!({"item_id": guess})).success();
    }
    connect().call("list_items", json!({})).success();
    for order in [42, 99] {
        alone.call("get_order", json!({"order_id": order})).success();
    }
    assert_eq!(alone.call("get_order", json!({"order_id": 42})).refusal(), Some("budget_exhausted"));
    alone.close();
    let records = rig.records();
    let sources: Vec<_> = records.iter().map(|record| &record["provenance"][0]["source"]["kind"]).collect();
    let expected =
        json!(["unobserved", "unobserved", "unobserved", null, "observed", "unobserved", "observed"]);
    assert_eq!((json!(sources), rig.witness.calls().len()), (expected, 6));
    assert_eq!(records[4]["provenance"][0]["source"]["tool"], "list_items");
}
