//! Search, live contracts, prices and worked examples.

use super::*;
use crate::ledger::{Store, on_both_stores};

on_both_stores!(an_example_is_a_real_call_that_a_person_approved, common_errors_are_counted_from_the_ledger);

#[test]
fn search_ranks_by_name_description_and_parameters() {
    let described = |name: &str, description: &str, properties: Value| {
        let mut tool = tool_with(name, properties);
        tool["description"] = json!(description);
        tool
    };
    let mut tools = vec![
        described("delete_invoice", "Removes an invoice.", json!({})),
        described(
            "get_dashboard",
            &"Shows totals for invoices, customers, parcels and more. ".repeat(3),
            json!({}),
        ),
        described("getInvoice", "Shows one. It has every line.", json!({})),
        described("get_shipment", "Tracking status of a parcel.", json!({})),
        described("get_product", "Shows one.", json!({"barcode": {}})),
        described("list_repositories", "Shows them.", json!({})),
    ];
    tools.extend(
        (0..100).map(|n| described(&format!("get_report_{n}"), "Shows a report of the shop.", json!({}))),
    );
    let rig = rig(json!({"tools": tools}));
    let mut agent = rig.connect(&PROBE);
    for (query, best) in [
        ("invoices", "getInvoice"),
        ("track my parcels", "get_shipment"),
        ("look up a barcode", "get_product"),
        ("reposit", "list_repositories"),
        ("get_report_42", "get_report_42"),
        ("delete_invoice", "delete_invoice"),
    ] {
        assert_eq!(agent.ask("search_tools", json!({"query": query}))["tools"][0]["name"], best, "{query}");
    }
    let found = agent.ask("search_tools", json!({"query": "invoice"}))["tools"].take();
    assert_eq!((&found[0]["summary"], &found[0]["verdict"]), (&json!("Shows one."), &json!("allowed")));
    assert!(each(&found, "verdict").contains(&json!("refused")));
    let many = agent.ask("search_tools", json!({"query": "report"}));
    assert_eq!((many["tools"].as_array().unwrap().len(), &many["tools_total"]), (10, &json!(100)));
    assert_eq!(agent.ask("search_tools", json!({"query": "zebra"}))["tools"], json!([]));
}

#[test]
fn the_cost_is_that_of_the_input_at_the_current_price() {
    let config = |amount: &str| {
        format!(
            "tools.list_items.price = {{ amount = {amount}, unit = 'item', per = '/limit' }}\n\
             tools.get_item.price = {{ amount = 0.002, unit = 'call' }}"
        )
    };
    let rig = Rig::new(shop(json!({}))).target_config(&config("0.1"));
    let mut agent = rig.connect(&PROBE);
    let mut run = |tool: &str, input: Value| {
        agent.ask("run_tool", json!({"tool_id": format!("shop.{tool}"), "input": input}))
    };
    let three = run("list_items", json!({"limit": 3}));
    assert_eq!(three["cost"], json!({"amount": 0.3, "quantity": 3.0, "unit": "item"}));
    rig.cli(&["example", "verify", text(&three["observation"]["id"]), "--yes"]).exits(0);
    assert_eq!(run("list_items", json!({"limit": 50}))["cost"]["amount"], 5.0);
    assert_eq!(run("list_items", json!({}))["cost"]["amount"], Value::Null);
    assert_eq!(run("get_item", json!({"item_id": "itm-1"}))["cost"]["amount"], 0.002);
    assert_eq!(run("get_note", json!({})).get("cost"), Some(&Value::Null));

    let rig = rig.target_config(&config("2.0"));
    let card = rig.connect(&PROBE).inspect("list_items");
    assert_eq!(
        (&card["price"]["amount"], &card["worked_example"]["cost"]["amount"]),
        (&json!(2.0), &json!(6.0))
    );
}

fn an_example_is_a_real_call_that_a_person_approved(store: &Store) {
    let failing = json!({"result": {"isError": true, "content": [{"type": "text", "text": "no note"}]}});
    let rig = store.rig(shop(json!({"calls": {"get_note": failing}}))).target_config("");
    let mut agent = rig.connect(&PROBE);
    let seen = agent.probe("list_items", json!({"limit": 2}))["observation"].take();
    let (id, failed) = (text(&seen["id"]), agent.probe("get_note", json!({}))["observation"]["id"].take());
    rig.cli(&["example", "verify", id]).exits(1);
    rig.cli(&["example", "verify", text(&failed), "--yes"]).exits(1);
    rig.cli(&["example", "verify", "obs-1-00000000", "--yes"]).exits(1);
    let card = agent.inspect("list_items");
    assert_eq!(card.get("worked_example"), None);
    assert_contains(
        text(&card["next_step"]),
        "follow input_schema exactly and treat the call as higher risk",
    );

    for _ in 0..2 {
        assert_contains(&rig.cli(&["example", "verify", id, "--yes"]).exits(0).stdout, "itm-2");
    }
    let example = agent.inspect("list_items")["worked_example"].take();
    assert_eq!((&example["input"], &example["output"]), (&json!({"limit": 2}), &seen["data"]));
    assert_eq!(rig.cli(&["example", "list", "--json"]).exits(0).json()["observation_id"], id);

    let mut changed = shop(json!({}));
    changed["tools"][0]["description"] = json!("Lists the items.");
    rig.witness.respec(changed.clone());
    let card = rig.connect(&PROBE).inspect("list_items");
    assert_eq!((&card["worked_example"], card["warnings"].as_array().unwrap().len()), (&example, 1));
    changed["tools"][0]["inputSchema"]["properties"]["limit"]["maximum"] = json!(9);
    rig.witness.respec(changed);
    let card = rig.connect(&PROBE).inspect("list_items");
    assert_eq!(card.get("worked_example"), None);
    assert_contains(&card["warnings"].to_string(), "since its example was verified");

    rig.cli(&["example", "revoke", id]).exits(0);
    rig.cli(&["example", "revoke", id]).exits(1);
    assert_eq!(store.count("examples"), 0);
}

fn common_errors_are_counted_from_the_ledger(store: &Store) {
    let failing = json!({"error": {"code": -32603, "message": "no item {{/params/arguments/item_id}}"}});
    let rig = store.rig(shop(json!({"calls": {"get_item": failing}}))).target_config("");
    let mut agent = rig.connect(&["--mode", "probe", "--scope", "first"]);
    assert_eq!(
        (agent.inspect("get_item")["common_errors"].take(), agent.inspect("get_item")["warnings"].take()),
        (json!([]), json!([]))
    );
    for arguments in [json!({}), json!({"item_id": 1}), json!({"item_id": "private-7"})] {
        agent.probe("get_item", arguments);
    }
    let card = agent.inspect("get_item");
    assert_eq!(each(&card["common_errors"], "code"), ["invalid_arguments", "server_error"]);
    assert_eq!(card["common_errors"][1]["last_reason"], "no item private-7");
    assert_contains(text(&card["warnings"][0]), "1 of this tool's calls failed");
    assert_eq!(agent.inspect("get_order")["common_errors"], json!([]));

    let card = rig.connect(&PROBE).inspect("get_item");
    assert_eq!(each(&card["common_errors"], "count"), [2, 1]);
    assert_lacks(&card.to_string(), "private-7");
    assert_eq!(
        rig.connect(&["--mode", "probe", "--scope", "first"]).gaps()["depth_signal"]["probes_executed"],
        1
    );
}

#[test]
fn the_contract_follows_a_server_that_changes_its_tools() {
    let later = json!([needing("get_note", json!({"item_id": {}})), tool("get_rates")]);
    let rig = rig(json!({"era": "legacy", "later_tools": later}));
    let mut agent = rig.connect(&PROBE);
    assert_contains(text(&agent.inspect("delete_item")["next_step"]), "refuses every call");
    agent.probe("list_items", json!({}));
    let card = wait_for("the change", || {
        Some(agent.inspect("get_note")).filter(|card| card["warnings"] != json!([]))
    });
    assert_eq!(card["input_schema"], later[0]["inputSchema"]);
    assert_eq!(agent.inspect("get_item")["code"], "unknown_tool");
    assert_eq!(agent.gaps()["untraversed_identifiers"][0]["likely_consumer_tools"], json!(["get_note"]));
}
