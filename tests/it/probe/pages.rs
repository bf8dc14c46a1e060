//! Large observations and catalogues.

use super::*;

/// Lays a page's data into `whole`, where its pointer and offset say that it goes.
fn merge(whole: &mut Value, page: &Value) {
    let Some(data) = page.get("data") else { return };
    let place = whole.pointer_mut(page["json_pointer"].as_str().unwrap_or("")).unwrap();
    let offset = page["offset"].as_u64().unwrap_or(0) as usize;
    match (place, data) {
        (Value::Array(items), Value::Array(more)) if items.len() == offset => items.extend(more.clone()),
        (Value::Object(members), Value::Object(more)) if members.len() == offset => {
            members.extend(more.clone())
        }
        (Value::String(text), Value::String(more)) if text.chars().count() == offset => text.push_str(more),
        _ => panic!("this page does not follow the last: {:.300}", page.to_string()),
    }
}

fn random_value(random: &mut fastrand::Rng, depth: usize) -> Value {
    match random.usize(..if depth == 0 { 2 } else { 5 }) {
        0 => json!(random.u64(..)),
        1 => json!("é \"x\" ".repeat([1, 1, 1, 30, 30, 4000][random.usize(..6)])),
        2 => (0..random.usize(..6)).map(|_| random_value(random, depth - 1)).collect(),
        _ => (0..random.usize(..5)).map(|n| (format!("a/b~{n}"), random_value(random, depth - 1))).collect(),
    }
}

#[test]
fn the_pages_of_any_result_add_up_to_it() {
    let mut random = fastrand::Rng::with_seed(5);
    let mut results: Vec<Value> =
        (0..12).map(|_| json!([random_value(&mut random, 4), random_value(&mut random, 3)])).collect();
    results.push(json!("a long text ".repeat(5000)));
    results.push(json!({"items": (0..1500).map(|n| json!({"id": n})).collect::<Vec<_>>(), "next": "x"}));
    let turns: Vec<_> = results.iter().map(|data| json!({"json": data})).collect();
    let rig = rig(json!({"calls": {"get_note": {"turns": turns}}}));
    let (mut agent, mut pages) = (rig.connect(&PROBE), 0);
    for expected in &results {
        let mut page = agent.probe("get_note", json!({}))["observation"].take();
        let (mut whole, mut identifiers) =
            (page["data"].clone(), page["identifiers"].as_array().unwrap().clone());
        assert_eq!(identifiers.len() as u64, page["identifiers_total"].as_u64().unwrap().min(200));
        while let Some(cursor) = page.get("next_cursor") {
            page = agent.ask("get_observation", json!({"observation_id": page["id"], "cursor": cursor}));
            assert!(page["data"].to_string().len() < 32 << 10);
            merge(&mut whole, &page);
            identifiers.extend(page["identifiers"].as_array().unwrap().clone());
            pages += 1;
        }
        assert!(whole == *expected);
        assert_eq!(page["identifiers_total"], identifiers.len());
        assert!(identifiers.iter().all(|it| whole.pointer(text(&it["json_pointer"])) == Some(&it["value"])));
    }
    assert!(pages > 20, "{pages}");
}

#[test]
fn what_was_not_shown_can_be_fetched_and_cited() {
    let items: Vec<_> = (0..3000).map(|n| json!({"id": format!("itm-{n}")})).collect();
    let rig = rig(json!({"calls": {"list_items": {"json": {"items": items}}}}));
    let mut agent = rig.connect(&["--mode", "probe", "--provenance", "required"]);
    let seen = agent.probe("list_items", json!({}))["observation"].take();
    assert_eq!((&seen["truncated"], seen["data"]["items"].get(2999)), (&json!(true), None));

    let part =
        agent.ask("get_observation", json!({"observation_id": seen["id"], "json_pointer": "/items/299"}));
    assert_eq!((&part["data"], &part["identifiers_total"]), (&json!({"id": "itm-299"}), &json!(1)));
    let source = json!({"kind": "observed", "observation_id": seen["id"], "json_pointer": "/items/2999/id"});
    let mut run = |id: &str| {
        let provenance = json!([{"json_pointer": "/item_id", "source": source}]);
        agent.ask(
            "run_tool",
            json!({"tool_id": "shop.get_item", "input": {"item_id": id}, "provenance": provenance}),
        )
    };
    assert_eq!(run("itm-2999")["outcome"], "accepted");
    assert_eq!(run("itm-5")["code"], "fabricated_provenance");
    for (key, value) in
        [("json_pointer", "/items/3000"), ("json_pointer", "items"), ("cursor", "7"), ("cursor", "c0.4.4")]
    {
        assert_eq!(
            agent.ask("get_observation", json!({"observation_id": seen["id"], key: value}))["code"],
            "invalid_arguments"
        );
    }
}

#[test]
fn a_large_catalogue_comes_in_pages() {
    let tools: Vec<_> = (0..400)
        .map(|n| tool_with(&format!("get_part_{n}"), json!({"a": {"description": "x ".repeat(100)}})))
        .collect();
    let rig = rig(json!({"tools": tools, "page_size": 150}));
    let (mut agent, mut names, mut cursor) = (rig.connect(&PROBE), Vec::new(), Value::Null);
    while names.is_empty() || !cursor.is_null() {
        let mut page = agent.ask("inspect_target", json!({"target": "shop", "cursor": cursor}));
        assert!(page.to_string().len() < 70_000 && page["tool_cards_total"] == 400);
        names.extend(each(&page["tool_cards"], "name"));
        cursor = page["next_cursor"].take();
    }
    assert_eq!(names, each(&json!(tools), "name"));
}
