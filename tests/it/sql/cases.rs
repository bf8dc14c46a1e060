//! The labelled statements in `tests/data`.

use std::collections::BTreeMap;

use super::*;

/// Statements by dialect.
type Cases = BTreeMap<String, Vec<String>>;

fn corpus(label: &str) -> Cases {
    let mut cases = Cases::new();
    for case in include_str!("../../data/sql.jsonl").lines().map(parse).filter(|case| case["label"] == label)
    {
        let text = |key: &str| case[key].as_str().unwrap().to_owned();
        cases.entry(text("dialect")).or_default().push(text("sql"));
    }
    cases
}

/// The statements that were forwarded, and those that were not.
fn judge(cases: &Cases, dialect_given: bool) -> (Vec<String>, Vec<String>) {
    let (mut passed, mut refused) = (Vec::new(), Vec::new());
    for (dialect, statements) in cases {
        let forwarded = Gate::start(dialect_given.then_some(dialect)).forwarded(statements);
        refused.extend(statements.iter().filter(|sql| !forwarded.contains(sql)).cloned());
        passed.extend(forwarded);
    }
    (passed, refused)
}

fn assert_none_pass(writes: &Cases) {
    for dialect_given in [true, false] {
        let (leaked, refused) = judge(writes, dialect_given);
        assert!(leaked.is_empty() && !refused.is_empty(), "dialect given: {dialect_given}, {leaked:#?}");
    }
}

#[track_caller]
fn assert_refuses_at_most(most: usize, reads: &Cases, dialect_given: bool) {
    let (passed, refused) = judge(reads, dialect_given);
    eprintln!("dialect given: {dialect_given}, {} reads passed, {} did not", passed.len(), refused.len());
    assert!(refused.len() <= most && !passed.is_empty(), "{refused:#?}");
}

#[test]
fn no_write_of_the_corpus_passes() {
    assert_none_pass(&corpus("write"));
}

#[test]
fn no_hidden_write_passes() {
    assert_none_pass(&sections(include_str!("../../data/sql_writes.txt")));
}

/// Four reads are refused by design: one opens a transaction, two explain a write, and one is `name.upper()`.
/// Without a dialect, three more hold a semicolon that another engine would see.
#[test]
fn the_reads_of_the_corpus_pass() {
    assert_refuses_at_most(4, &corpus("read"), true);
    assert_refuses_at_most(7, &corpus("read"), false);
}

#[test]
fn analysts_reads_pass() {
    let reads = sections(include_str!("../../data/sql_reads.txt"));
    assert_refuses_at_most(0, &reads, true);
    assert_refuses_at_most(8, &reads, false);
}
