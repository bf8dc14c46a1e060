use super::{Store, on_both_stores, shop};
use crate::support::*;

on_both_stores!(
    tampering_shows,
    a_kept_head_exposes_a_rewrite,
    retention_by_size_keeps_the_chain_whole,
    retention_by_age_spares_what_is_younger
);

/// Makes `calls` calls in one run, and returns the last head that it logged.
fn run(rig: &Rig, calls: usize) -> String {
    let mut agent = rig.connect(&[]);
    for n in 0..calls {
        agent.call("get_page", json!({"n": n})).success();
    }
    agent.close();
    agent.process.stderr().rsplit_once("head=").unwrap().1.split_whitespace().next().unwrap().to_owned()
}

fn tampering_shows(store: &Store) {
    let rig = store.rig(shop());
    for _ in 0..3 {
        run(&rig, 2);
    }
    store.execute("CREATE TABLE e AS SELECT * FROM entries; CREATE TABLE o AS SELECT * FROM outcomes; CREATE TABLE r AS SELECT * FROM runs");
    let restore = "DELETE FROM entries; DELETE FROM outcomes; DELETE FROM runs;
        INSERT INTO entries SELECT * FROM e; INSERT INTO outcomes SELECT * FROM o; INSERT INTO runs SELECT * FROM r";
    let second_run = "(SELECT run FROM e WHERE seq = 3)";
    for (tampering, fault) in [
        ("UPDATE entries SET subject = 'get_item' WHERE seq = 3".to_owned(), "record 3 was changed"),
        ("UPDATE entries SET time = time + 1 WHERE seq = 1".to_owned(), "record 1 was changed"),
        ("UPDATE outcomes SET data = '1' WHERE seq = 4".to_owned(), "record 4 was changed"),
        ("DELETE FROM outcomes WHERE seq = 1".to_owned(), "removed"),
        ("DELETE FROM outcomes WHERE seq = 6".to_owned(), "last rows were removed"),
        (
            format!(
                "DELETE FROM entries WHERE run = {second_run}; DELETE FROM outcomes WHERE run = {second_run}; DELETE FROM runs WHERE id = {second_run}"
            ),
            "between 2 and 5 are missing",
        ),
    ] {
        rig.cli(&["log", "verify"]).exits(0);
        store.execute(&tampering);
        let said = rig.cli(&["log", "verify"]).exits(1).stdout;
        assert!(said.contains(fault), "{tampering}: {said}");
        store.execute(restore);
    }
}

fn a_kept_head_exposes_a_rewrite(store: &Store) {
    let rig = store.rig(shop());
    let head = run(&rig, 2);
    rig.cli(&["log", "verify", "--head", &head]).exits(0);
    store.execute("DELETE FROM entries; DELETE FROM outcomes; DELETE FROM runs");
    run(&rig, 2);
    rig.cli(&["log", "verify"]).exits(0);
    rig.cli(&["log", "verify", "--head", &head]).exits(1);
}

fn retention_by_size_keeps_the_chain_whole(store: &Store) {
    let rig = store.rig(shop()).config("[ledger]\nkeep_bytes = 200_000");
    let (mut slow, mut quick) = (rig.connect(&[]), rig.connect(&[]));
    // This call's entry expires long before its outcome is written.
    let late = slow.begin_play("get_page", json!({"wait_for": "go"}));
    rig.witness.wait_for("tools/call", 1);
    for n in 0..150 {
        if n % 3 == 0 { &mut slow } else { &mut quick }.call("get_page", json!({"n": n})).success();
    }
    rig.witness.release("go");
    slow.reply(&late).success();
    wait_until("old records to go", || rig.records().len() < 75);
    assert_eq!(rig.records().last().unwrap()["arguments"]["n"], 149);
    assert!(rig.cli(&["log", "verify", "--json"]).exits(0).json()["pruned"].as_i64().unwrap() > 75);
    // With no process left to prune, the next deletion stands alone.
    slow.close();
    quick.close();
    store.execute("DELETE FROM entries WHERE seq = (SELECT min(seq) FROM entries)");
    rig.cli(&["log", "verify"]).exits(1);
}

fn retention_by_age_spares_what_is_younger(store: &Store) {
    let rig = store.rig(shop());
    run(&rig, 2);
    run(&rig, 2);
    store.execute("UPDATE entries SET time = time - 31 * CAST(86400000 AS BIGINT) WHERE seq <= 2");
    let _running = rig.connect(&[]);
    wait_until("old records to go", || store.count("entries") == 2);
    assert_eq!((store.count("outcomes"), store.count("runs")), (2, 1));
    rig.cli(&["log", "verify"]).exits(0);
}
