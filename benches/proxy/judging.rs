//! What the gate's verdict costs, with no process or ledger around it.

use std::hint::black_box;
use std::time::Instant;

use readgate::internals::bench::gate;
use serde_json::{Map, json};
use sqlparser::dialect::PostgreSqlDialect;
use sqlparser::parser::Parser;

use crate::rig::{Rig, in_turns, print_latency};

const SHORT_QUERY: &str =
    "SELECT id, status, total FROM orders WHERE customer_id = 42 ORDER BY placed_at DESC LIMIT 20";
pub const LONG_QUERY: &str = "WITH recent AS (SELECT customer_id, sum(total) AS spent, count(*) AS orders FROM orders \
    WHERE placed_at >= now() - INTERVAL '30 days' AND status <> 'cancelled' GROUP BY customer_id) \
    SELECT c.id, lower(c.email) AS email, coalesce(r.spent, 0) AS spent, r.orders, \
    rank() OVER (PARTITION BY c.country ORDER BY r.spent DESC) AS place FROM customers c \
    LEFT JOIN recent r ON r.customer_id = c.id WHERE c.country IN ('PT', 'ES', 'FR') AND c.name ILIKE '%a%' \
    ORDER BY spent DESC LIMIT 50";
const SHORT_LINE: &str =
    "kubectl get pods -n shop -l app=checkout -o wide | grep -v Running | sort -k 4 | head -n 20";
const LONG_LINE: &str = "cd /srv/shop && git log --since='2 weeks ago' --no-merges --format='%an' -- src/ | sort \
    | uniq -c | sort -rn | head -n 10; git diff --stat HEAD~5 -- src/orders; \
    find src -name '*.rs' -not -path '*/target/*' -exec grep -l 'unwrap()' {} + | wc -l; \
    grep -rn --include='*.toml' -i 'timeout' config/ | cut -d: -f1,3; \
    kubectl logs -n shop deploy/checkout --since=1h --tail=2000 | grep -E 'ERROR|WARN' \
    | awk '{print $4, $5}' | sort | uniq -c | sort -rn | head -n 20";

type Work = Box<dyn Fn() -> bool>;

/// Judges a call to `tool`, whose one argument `key` holds `text`.
fn judge(tool: &str, key: &str, text: &str) -> Work {
    let schema = json!({"type": "object", "properties": {key: {"type": "string"}}, "required": [key]});
    let gate = gate(&json!({"name": tool, "inputSchema": schema})).unwrap();
    let arguments = Map::from_iter([(key.to_owned(), text.into())]);
    Box::new(move || gate.refusal(black_box(arguments.clone())).is_none())
}

pub fn statements(_: &Rig) {
    for (query, line) in [(SHORT_QUERY, SHORT_LINE), (LONG_QUERY, LONG_LINE)] {
        println!("a query of {} bytes, and a command line of {}", query.len(), line.len());
        let parse = move || Parser::parse_sql(&PostgreSqlDialect {}, black_box(query)).is_ok();
        let mut contenders: [(&str, Work); 3] = [
            ("sqlparser's parse alone", Box::new(parse)),
            ("the query, judged", judge("execute_sql", "sql", query)),
            ("the line, judged", judge("run_command", "command", line)),
        ];
        let times = in_turns(&mut contenders, 2000, |(name, work)| {
            let began = Instant::now();
            assert!(work(), "{name} failed");
            vec![began.elapsed()]
        });
        contenders.iter().zip(times).for_each(|((name, _), mut times)| print_latency(name, &mut times));
    }
}
