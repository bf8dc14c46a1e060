use serde::Deserialize;

use super::*;

#[derive(Deserialize)]
struct Case {
    dialect: SqlDialect,
    sql: String,
    label: String,
}

fn guard(dialect: Option<SqlDialect>) -> SqlGuard {
    SqlGuard::new(dialect, &[], &Limits::default())
}

#[test]
fn corpus() {
    for given in [true, false] {
        for line in std::fs::read_to_string(std::env::var("CASES").unwrap()).unwrap().lines() {
            let case: Case = serde_json::from_str(line).unwrap();
            let verdict = guard(given.then_some(case.dialect)).check(&case.sql);
            if verdict.is_ok() != (case.label == "read") {
                println!("{given} {:?} {} {:?}\n      {:?}", case.dialect, case.label, case.sql, verdict.err().map(|o| o.reason));
            }
        }
    }
}
