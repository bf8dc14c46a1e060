//! `readgate report` as a command. tests/peers/test_report.py looks at the page in a browser.

use std::fs;

use crate::ledger::{Store, on_both_stores, shop};
use crate::support::*;

const DEFAULT_FILE: &str = "readgate-report.html";

fn page(rig: &Rig, flags: &[&str]) -> String {
    rig.cli(&[&["report", "--output", "-"], flags].concat()).exits(0).stdout
}

/// The JSON that the page's script is given.
fn data(page: &str) -> Value {
    let (_, rest) = page.split_once(r#"<script type="application/json" id="data">"#).unwrap();
    serde_json::from_str(rest.split_once("</script>").unwrap().0).unwrap()
}

fn call_count(page: &str) -> usize {
    data(page)["rows"].as_array().unwrap().len()
}

fn with_one_call() -> Rig {
    let rig = Rig::new(shop());
    rig.cli_on_target(&["call", "list_items"]).exits(0);
    rig
}

on_both_stores!(the_flags_choose_the_calls_and_the_budgets);
fn the_flags_choose_the_calls_and_the_budgets(store: &Store) {
    let rig = store.rig(shop());
    for (target, scope) in [("shop", "night"), ("shop", "day"), ("depot", "day")] {
        rig.cli_on_target(&["call", "list_items", "--name", target, "--scope", scope, "--budget", "7"])
            .exits(0);
    }
    let last = rig.records()[2]["time"].as_str().unwrap().to_owned();
    let cases: [(&[&str], usize, usize); 6] = [
        (&[], 3, 3),
        (&["--target", "shop"], 2, 2),
        (&["--scope", "night"], 1, 1),
        (&["--since", &last], 1, 3),
        (&["--until", "2020-01-01"], 0, 3),
        (&["--target", "nowhere"], 0, 0),
    ];
    for (flags, calls, budgets) in cases {
        let page = page(&rig, flags);
        assert_eq!((call_count(&page), page.matches("1 of 7").count()), (calls, budgets), "{flags:?}");
    }
}

#[test]
fn the_newest_verdicts_are_shown_though_they_are_older_than_the_first_call() {
    let rig = Rig::new(shop());
    let list_and_call = |flags: &[&str]| {
        let mut agent = rig.connect(flags);
        agent.request("tools/list", json!({}));
        agent.call("list_items", json!({}));
        agent
    };
    list_and_call(&["--name", "idle"]);
    list_and_call(&["--name", "shop"]);
    let mut agent = list_and_call(&["--name", "shop", "--deny", "get_item"]);
    wait_until("the verdicts' record", || {
        rig.cli(&["log", "--events", "--json"]).stdout.contains("denied_by_rule")
    });
    agent.call("list_items", json!({}));

    let data = data(&page(&rig, &["--since", rig.records()[3]["time"].as_str().unwrap()]));
    let [catalogue] = data["catalogues"].as_array().unwrap().as_slice() else { panic!("{data}") };
    let denied =
        catalogue["tools"].as_array().unwrap().iter().find(|tool| tool["name"] == "get_item").unwrap();
    assert_eq!((&catalogue["target"], &denied["code"]), (&json!("shop"), &json!("denied_by_rule")));
}

#[test]
fn text_from_the_ledger_stays_text() {
    let markup = "</script><!--<script><b id=x>\u{202e}\u{1b}";
    let name = format!("get_{markup}");
    let rig =
        Rig::new(json!({"tools": [tool(&name), tool("get_page")], "calls": {"get_page": {"text": markup}}}));
    let mut agent = rig.connect(&["--name", "<b id=x>", "--scope", "<b id=x>", "--budget", "5"]);
    agent.call(&name, json!({markup: markup}));
    agent.call("get_page", json!({}));

    let page = page(&rig, &["--target", "<b id=x>"]);
    assert!(!page.contains("<b id=x>") && !page.contains("<!--") && !page.contains(['\u{202e}', '\u{1b}']));
    assert_eq!(page.matches("</script>").count(), 2);
    let spelled_out = json!(r"get_</script><!--<script><b id=x>\u{202e}\u{1b}");
    assert!(data(&page)["texts"].as_array().unwrap().contains(&spelled_out));
}

#[test]
#[cfg(unix)]
fn the_file_is_private_even_where_it_replaces_one_that_was_not() {
    use std::os::unix::fs::PermissionsExt;

    let rig = with_one_call();
    let path = rig.write(DEFAULT_FILE, "an earlier report");
    fs::set_permissions(&path, fs::Permissions::from_mode(0o644)).unwrap();
    let output = rig.cli(&["report"]).exits(0);
    assert!(output.stdout.is_empty() && output.stderr.contains(DEFAULT_FILE), "{}", output.stderr);
    assert_eq!(fs::metadata(&path).unwrap().permissions().mode() & 0o777, 0o600);
    assert_eq!(call_count(&fs::read_to_string(&path).unwrap()), 1);
}

#[test]
fn an_output_that_cannot_be_used_is_named_and_left_alone() {
    let rig = with_one_call();
    for (output, status, cause) in [
        ("state/ledger.db", 2, "a database"),
        ("state", 2, "a folder"),
        ("absent/page.html", 3, "does not exist"),
    ] {
        let stderr = rig.cli(&["report", "--output", output]).exits(status).stderr;
        assert!(stderr.contains(output) && stderr.contains(cause), "{stderr}");
    }
    assert_eq!(rig.records().len(), 1);
}

#[test]
fn without_a_ledger_nothing_is_written() {
    let rig = Rig::new(shop());
    assert!(rig.cli(&["report"]).exits(3).stderr.contains("there is no ledger"));
    assert_eq!(fs::read_dir(rig.path("")).unwrap().count(), 0);
}

#[test]
fn an_interrupted_report_leaves_nothing() {
    // A ledger that never answers holds the command in the middle of its work.
    let silent = std::net::TcpListener::bind("127.0.0.1:0").unwrap();
    silent.set_nonblocking(true).unwrap();
    let rig = Rig::new(shop()).ledger(&format!("postgres://me@{}/ledger", silent.local_addr().unwrap()));
    let report = Process::spawn(rig.command(&["report"]));
    let _connection = wait_for("the report to read the ledger", || silent.accept().ok());
    report.kill();
    assert_eq!(fs::read_dir(rig.path("")).unwrap().count(), 0);
}
