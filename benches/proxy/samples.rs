//! Results like those of real servers.

use std::path::Path;

use serde_json::{Value, json};

const NAMES: [&str; 8] = ["Ana", "Björn", "Chen", "Dara", "Emeka", "Fatima", "Goran", "Hana"];
const CITIES: [&str; 6] = ["Lisbon", "São Paulo", "Osaka", "Nairobi", "Kraków", "Austin"];
const STATUSES: [&str; 4] = ["paid", "shipped", "refunded", "pending"];
const WORDS: [&str; 12] =
    ["leave", "at", "the", "door", "call", "before", "noon", "gift", "wrap", "please", "second", "floor"];

/// A query's rows as an indented JSON array, of at least `bytes`. Most of their values are different.
pub fn orders(bytes: usize) -> String {
    let (mut random, mut rows, mut length) = (fastrand::Rng::with_seed(1), Vec::new(), 0);
    while length < bytes {
        let row = serde_json::to_string_pretty(&order(&mut random)).unwrap();
        length += row.len();
        rows.push(row);
    }
    format!("[{}]", rows.join(",\n"))
}

fn order(random: &mut fastrand::Rng) -> Value {
    let hex = format!("{:032x}", random.u128(..));
    let uuid = [0..8, 8..12, 12..16, 16..20, 20..32].map(|part| hex.get(part).unwrap()).join("-");
    let (name, id) = (random.choice(NAMES).unwrap(), random.u32(1_000_000..9_000_000));
    let note: Vec<_> = (0..random.usize(..8)).filter_map(|_| random.choice(WORDS)).collect();
    let [month, day, hour, minute] = [1..13, 1..29, 0..24, 0..60].map(|range| random.u8(range));
    json!({
        "order_id": id,
        "customer_id": uuid,
        "email": format!("{}{}@example.com", name.to_lowercase(), random.u16(..)),
        "city": random.choice(CITIES),
        "status": random.choice(STATUSES),
        "total": f64::from(random.u32(100..100_000)) / 100.0,
        "placed_at": format!("2026-{month:02}-{day:02}T{hour:02}:{minute:02}:00.000Z"),
        "receipt_url": format!("https://shop.example.com/orders/{id}/receipt"),
        "note": (!note.is_empty()).then(|| note.join(" ")),
    })
}

/// The first `bytes` of readgate's own code for remote servers. It is full of words such as `token` and `secret`.
pub fn source_code(bytes: usize) -> String {
    let upstream = Path::new(env!("CARGO_MANIFEST_DIR")).join("src/upstream");
    let files = ["oauth", "remote"].into_iter().flat_map(|folder| upstream.join(folder).read_dir().unwrap());
    let mut paths: Vec<_> = files.map(|file| file.unwrap().path()).collect();
    paths.sort();
    let mut code: String = paths.iter().filter_map(|path| std::fs::read_to_string(path).ok()).collect();
    assert!(code.len() >= bytes, "there are only {} bytes of code", code.len());
    code.truncate(code.floor_char_boundary(bytes));
    code
}
