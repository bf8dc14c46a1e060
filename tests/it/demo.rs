//! `readgate demo`, and the sample server behind it.

use std::fs;

use crate::support::*;

fn sample_server(rig: &Rig, era: Era) -> Client {
    Client::spawn(rig.command(&["sample-server", "shop.db"])).open(era)
}

#[test]
fn the_tour_shows_each_verdict_and_leaves_nothing_behind() {
    let rig = Rig::new(json!({})).ledger("the-users-own.db");
    let mut demo = rig.command(&["demo"]);
    demo.envs(["TMPDIR", "TMP"].map(|name| (name, rig.path(""))));
    let output = Output::of(demo).exits(0);

    let mut rest = output.stdout.as_str();
    for part in [
        "forwarded",
        "[REDACTED:",
        "destructive",
        "write_statement",
        "shop-2026-07-04.db",
        "write_argument",
        "denied_by_rule",
        "invalid_arguments",
        "unobserved_identifier",
        "The database is unchanged",
        "deleted 10 of its 34 rows",
        "4 forwarded, 6 refused",
    ] {
        assert_contains(rest, part);
        rest = rest.split_once(part).unwrap().1;
    }
    assert_lacks(&output.stdout, "sk_live_");
    assert_lacks(&output.stdout, "\x1b");
    assert_eq!(output.stderr, "");
    assert_eq!(fs::read_dir(rig.path("")).unwrap().count(), 0);
}

#[test]
fn a_reader_that_leaves_early_is_no_error_and_nothing_is_left() {
    let rig = Rig::new(json!({}));
    let mut command = rig.command(&["demo"]);
    command.envs(["TMPDIR", "TMP"].map(|name| (name, rig.path(""))));
    let demo = Process::spawn(command);
    drop(demo.take_stdout());
    assert!(demo.wait().success(), "{}", demo.stderr());
    assert_eq!(fs::read_dir(rig.path("")).unwrap().count(), 0);
}

#[test]
fn the_sample_servers_ids_chain_through_every_table_in_both_eras() {
    for era in Era::BOTH {
        let rig = Rig::new(json!({}));
        let mut shop = sample_server(&rig, era);
        let mut read =
            |tool: &str, arguments: Value| shop.call(tool, arguments).success()["structuredContent"].clone();
        let customer = read("list_customers", json!({"limit": 1, "offset": 2}))["customers"][0]["id"].take();
        assert_eq!(read("get_customer", json!({"customer_id": customer}))["city"], "Porto");
        let order =
            read("list_orders", json!({"customer_id": customer, "sort": "newest"}))["orders"][0]["id"].take();
        assert_eq!(read("get_order", json!({"order_id": order}))["total_cents"], 6000);
        let product = read("list_order_items", json!({"order_id": order}))["items"][0]["product_id"].take();
        assert_eq!(
            read("list_reviews", json!({"product_id": product}))["reviews"][0]["customer_id"],
            customer
        );
        let supplier = read("get_product", json!({"product_id": product}))["supplier_id"].take();
        assert_eq!(read("get_supplier", json!({"supplier_id": supplier}))["country"], "India");
        assert_eq!(read("list_products", json!({"supplier_id": supplier}))["products"][1]["id"], product);
        assert_eq!(shop.call("get_order", json!({"order_id": "ord_0"})).result()["isError"], true);
        assert_eq!(shop.request("tools/list", json!({})).result().get("ttlMs").is_some(), era == Era::Modern);
    }
}

#[test]
fn each_write_changes_the_shop_directly_and_none_does_through_the_proxy() {
    let rig = Rig::new(json!({}));
    let mut direct = sample_server(&rig, Era::Legacy);
    let proxy = rig.command(&["run", "--", program().to_str().unwrap(), "sample-server", "shop.db"]);
    let mut guarded = Client::spawn(proxy).open(Era::Legacy);
    for (tool, arguments) in [
        ("update_price", json!({"product_id": "prd_201", "price_cents": 1})),
        ("refund_order", json!({"order_id": "ord_501"})),
        ("delete_customer", json!({"customer_id": "cus_101"})),
        ("execute_sql", json!({"sql": "WITH seen AS (SELECT 1) DELETE FROM reviews"})),
    ] {
        let before = fs::read(rig.path("shop.db")).unwrap();
        assert!(guarded.call(tool, arguments.clone()).refusal().is_some(), "{tool}");
        assert!(fs::read(rig.path("shop.db")).unwrap() == before, "{tool}");
        direct.call(tool, arguments).success();
        assert!(fs::read(rig.path("shop.db")).unwrap() != before, "{tool}");
    }
}

#[test]
fn the_sample_servers_shell_runs_nothing() {
    let rig = Rig::new(json!({}));
    let line = format!("touch {}", rig.path("made").display());
    let reply = sample_server(&rig, Era::Legacy).call("run_command", json!({"command": line}));
    assert_eq!(reply.success()["structuredContent"]["output"], "This sample has no real shell.");
    assert!(!rig.path("made").exists());
}

#[cfg(unix)]
#[test]
fn a_signal_in_the_middle_of_the_tour_leaves_nothing_behind() {
    use rustix::process::Signal;

    for signal in [Signal::INT, Signal::TERM, Signal::HUP] {
        let rig = Rig::new(json!({}));
        let mut command = rig.command(&["demo"]);
        command.env("TMPDIR", rig.path(""));
        let (demo, entries) = (Process::spawn(command), || fs::read_dir(rig.path("")).unwrap().count());
        wait_until("the tour's folder", || entries() > 0 || demo.status().is_some());
        demo.signal(signal);
        demo.wait();
        assert_eq!(entries(), 0, "{signal:?}");
    }
}
