use serde_json::json;

use super::*;

fn of_result(result: &Value) -> Observation {
    Observation::of_result(&Json::of(result).object().unwrap())
}

fn of_data(data: &Value) -> Observation {
    Observation::new(Json::of(data), false)
}

fn observed(observation: &Observation, arguments: &Value) -> Vec<String> {
    let mut values = Vec::new();
    observation
        .observed_values(arguments, &IdentifierNames::default(), |value| values.push(value.to_owned()));
    values
}

#[test]
fn data_is_structured_content_else_the_text() {
    let text = |text: &str| json!({"type": "text", "text": text});
    let image = json!({"type": "image", "data": "AAAA", "_meta": {"text": "no"}});
    let file = json!({"type": "resource", "resource": {"uri": "file:///a", "text": "body"}});
    for (result, data) in [
        (json!({"content": [text("1")], "structuredContent": {"a": 2}}), json!({"a": 2})),
        (json!({"content": [text("{\n \"a\": 1}"), image], "structuredContent": null}), json!({"a": 1})),
        (json!({"content": [text("{broken")]}), json!("{broken")),
        (json!({"content": [text("[1]"), text("two"), file]}), json!([[1], "two", "body"])),
        (json!({}), json!([])),
    ] {
        assert_eq!(of_result(&result).data().decode::<Value>(), Some(data));
    }
    assert!(of_result(&json!({"isError": true})).is_error());
}

#[test]
fn an_echo_is_confirmed_even_where_it_came_before_under_another_key() {
    let rows = of_data(&json!([{"asked": "a-1", "city": "Faro"}, {"id": "a-1", "city": "Faro"}]));
    assert_eq!(observed(&rows, &json!({"q": "a-1"})), ["Faro", "a-1"]);
}

#[test]
fn identifiers_are_the_short_leaves() {
    let data =
        json!({"a/b~": [{"id": "é".repeat(256), "x": null}, [true]], "long": "x".repeat(257), "n": 1.5});
    let mut found = Vec::new();
    of_data(&data)
        .identifiers(|id| found.push(format!("{} {} {}", id.name, id.json_pointer, id.value.len())));
    assert_eq!(found, ["id /a~1b~0/0/id 514", "a/b~ /a~1b~0/1/0 4", "n /n 3"]);
}

#[test]
fn identifiers_in_text_are_named_by_column_or_key() {
    for (text, expected) in [
        ("| id | name |\n|---|---|\n| 7 | Ann Lee |", &["id=7", r#"name="Ann Lee""#][..]),
        ("sku,note\r\nabc,\"x, y\"\r\n007,z", &[r#"sku="abc""#, r#"note="x, y""#, r#"sku="007""#]),
        ("[{'name': 'users'}, {'id': 3, 'tags': ['a', 'b']}]", &[r#"name="users""#, "id=3", r#"tags="b""#]),
        ("[{'id': UUID('ab-cd'), 'n': -4}]", &[r#"id="ab-cd""#, "n=-4"]),
        ("[(1, 'ann'), (2, 'bob')]", &["=2", r#"="bob""#]),
        ("Commit: '5d41402a'\nAuthor: Ann Lee\n", &[r#"Commit="5d41402a""#, r#"Author="Ann Lee""#]),
        ("- **Order ID:** abc\n- ID: 5, Name: x", &[r#"Order ID="abc""#, "ID=5", r#"Name="x""#]),
        ("[FILE] my notes (1).txt\n[DIR] src", &[r#"FILE="my notes (1).txt""#, r#"DIR="src""#]),
        ("/srv/a.txt\n/srv/my b.txt", &[r#"path="/srv/a.txt""#, r#"path="/srv/my b.txt""#]),
        ("* main\n  topic", &[r#"="main""#, r#"="topic""#]),
        ("* main", &[r#"="main""#]),
        ("Found:\n```json\n{\"user\": {\"id\": \"ann\"}}\n```", &[r#"id="ann""#]),
        (
            "It's in issue #12 (see itm-1), commit 5d41402a.",
            &["issue=12", r#"="itm-1""#, r#"commit="5d41402a""#],
        ),
        ("Ann (id: ann) and user_id=bob", &[r#"id="ann""#, r#"user_id="bob""#]),
        ("see https://example.com/teams/core/42?user_id=ann.", &[r#"="core""#, "=42", r#"user_id="ann""#]),
    ] {
        let mut found = Vec::new();
        of_data(&json!({"out": text})).text_identifiers(|id| {
            assert_eq!(id.json_pointer, "/out");
            found.push(format!("{}={}", id.name, id.value));
        });
        assert!(expected.iter().all(|wanted| found.iter().any(|id| id == wanted)), "{text}: {found:?}");
    }
}

#[test]
fn plain_words_and_placeholders_are_not_observed() {
    let data =
        json!(["x".repeat(300) + " Nothing was found [REDACTED:api_key] here.", "[REDACTED:jwt]", 42.0]);
    assert_eq!(observed(&of_data(&data), &json!({})), ["42"]);
}

#[test]
fn an_echo_counts_only_under_an_identifiers_key_in_a_success() {
    let arguments = json!({"filter": [{"q": "find ITM-9 or 77"}], "n": 5});
    let sees = |data: Value, is_error: bool, value: &str| {
        observed(&Observation::new(Json::of(&data), is_error), &arguments).iter().any(|seen| seen == value)
    };
    assert!(!sees(json!({"query": "itm-9"}), false, "itm-9"));
    assert!(!sees(json!("No match for 'itm-9'."), false, "itm-9"));
    assert!(!sees(json!({"next": "https://example.com/77?n=5"}), false, "77"));
    assert!(!sees(json!({"limit": "5"}), false, "5"));
    assert!(!sees(json!({"item_id": "itm-9"}), true, "itm-9"));
    assert!(sees(json!({"item_id": "itm-9"}), false, "itm-9"));
    assert!(sees(json!("id,name\n77,ann"), false, "77"));
    assert!(sees(json!("Try itm-8."), true, "itm-8"));
}

#[test]
fn a_value_is_located_under_an_identifiers_key_first() {
    let observation = of_data(&json!({"note": "see 7 and a-1", "count": 7, "rows": [{"id": 7}, {"id": 7}]}));
    let located = ["7", "a-1", "see"].map(|text| observation.locate(text));
    assert_eq!(located, [Some("/rows/0/id".to_owned()), Some("/note".to_owned()), None]);
}

#[test]
fn the_keys_of_a_map_of_ids_are_observed() {
    let observation = of_data(&json!({"users": {"u-7": {"tags": []}}}));
    assert_eq!(observed(&observation, &json!({})), ["u-7"]);
    assert_eq!(observation.locate("u-7").as_deref(), Some("/users/u-7"));
    assert!(observation.holds("/users/u-7", &json!("u-7")) && !observation.holds("/users", &json!("users")));
}

#[test]
fn citations_of_every_type_are_checked() {
    let data =
        json!({"n": 42, "s": "42", "z": null, "o": {"a": [1, {}], "b": true}, "t": "see itm-12", "": 0});
    let observation = of_data(&data);
    for (pointer, cited, holds) in [
        ("/n", json!("42"), true),
        ("/s", json!(42.0), true),
        ("/z", json!(null), true),
        ("/o", json!({"b": true, "a": ["1", {}]}), true),
        ("/t", json!("itm-12"), true),
        ("/", json!(0), true),
        ("", data.clone(), true),
        ("/n", json!(4), false),
        ("/n", json!([42]), false),
        ("/z", json!("null"), false),
        ("/missing", json!(null), false),
        ("/o", json!({"b": true}), false),
        ("/o/a", json!([1, {}, 2]), false),
        ("/o/a", json!([1, []]), false),
        ("/o/a", json!(1), false),
        ("/t", json!("itm-1"), false),
        ("n", json!(42), false),
    ] {
        assert_eq!(observation.holds(pointer, &cited), holds, "{pointer} {cited}");
    }
}
