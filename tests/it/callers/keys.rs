//! Where the issuer's keys come from, and how they change.

use std::time::Instant;

use super::issuer::*;
use super::*;

fn publishing(script: Value) -> Value {
    json!({"routes": {"GET /keys": script}})
}

fn answer(keys: &[&SigningKey]) -> Value {
    json!({"http": {"status": 200, "body": key_set(keys)}})
}

fn fetching_from(issuer: &Witness) -> Rig {
    let table = table(&issuer.url().replace("/mcp", "/keys"));
    Rig::new(sample_spec(json!({}))).config(&format!("{table}[auth.tokens]\nada = '{ADA}'"))
}

#[test]
fn a_new_key_is_fetched_and_a_withdrawn_one_dropped_at_a_bounded_rate() {
    let (old, new, start) = (SigningKey::new(1), SigningKey::new(2), Instant::now());
    let issuer = Witness::remote(publishing(answer(&[&old])));
    let rig = fetching_from(&issuer);
    let listener = rig.listen(&[]);
    call_with(&listener, &old.token(json!({}))).reply().success();
    for seed in 10..40 {
        assert_eq!(call_with(&listener, &SigningKey::new(seed).token(json!({}))).status, 401);
    }

    issuer.respec(publishing(answer(&[&new])));
    wait_until("the new key", || call_with(&listener, &new.token(json!({}))).status == 200);
    assert_eq!(call_with(&listener, &old.token(json!({}))).status, 401);
    assert!(issuer.events("http").len() as u64 <= 1 + start.elapsed().as_secs() / 10);
}

#[test]
fn an_issuer_that_is_down_at_the_start_fails_only_jwts_and_only_for_so_long() {
    let key = SigningKey::new(1);
    let issuer = Witness::remote(publishing(json!({"http": {"status": 500, "body": key_set(&[&key])}})));
    let rig = fetching_from(&issuer);
    let listener = rig.listen(&[]);
    let waiting = call_with(&listener, &key.token(json!({})));
    assert_eq!((waiting.status, waiting.header("retry-after")), (503, Some("10")));
    assert_contains(&listener.process.wait_for_log("auth.jwt.jwks"), "HTTP 500");
    assert_nothing_was_reached(&rig);
    call_with(&listener, ADA).reply().success();

    issuer.respec(publishing(answer(&[&key])));
    wait_until("the keys", || call_with(&listener, &key.token(json!({}))).status == 200);
}

#[test]
fn a_file_is_read_again_and_a_broken_one_leaves_the_keys_as_they_were() {
    let (old, new) = (SigningKey::new(1), SigningKey::new(2));
    let rig = trusting(&old, "");
    let listener = rig.listen(&[]);
    rig.write("keys.json", "{\"keys\": [");
    wait_until("the failed read", || {
        assert_eq!(call_with(&listener, &new.token(json!({}))).status, 401);
        listener.process.stderr().contains("could not be read")
    });
    call_with(&listener, &old.token(json!({}))).reply().success();

    rig.write("keys.json", format!("\u{feff}{}\r\n", key_set(&[&old, &new])));
    wait_until("the new key", || call_with(&listener, &new.token(json!({}))).status == 200);
}

#[test]
fn a_key_file_that_can_check_nothing_stops_the_start() {
    let key = SigningKey::new(1);
    let only = |name: &str, value: Value| {
        let mut jwk = key.jwk();
        jwk[name] = value;
        json!({"keys": [jwk]}).to_string()
    };
    let weak = json!({"keys": [{"kty": "RSA", "n": encode([0xc1; 128]), "e": "AQAB"}]});
    for (content, cause) in [
        ("-----BEGIN PUBLIC KEY-----".to_owned(), "JSON Web Key Set"),
        (key.jwk().to_string(), "JSON Web Key Set"),
        (key_set(&[&key]).replace("]", ",]"), "trailing comma at line 1"),
        (json!({"keys": [{"kty": "oct", "alg": "HS256", "k": encode([7; 32])}]}).to_string(), "holds no"),
        (weak.to_string(), "holds no"),
        (only("use", json!("enc")), "holds no"),
        (only("key_ops", json!(["encrypt"])), "holds no"),
        (only("alg", json!("none")), "holds no"),
    ] {
        let rig = trusting(&key, "");
        rig.write("keys.json", content);
        let error = refusal_of(&rig);
        assert_contains(&error, "keys.json");
        assert_contains(&error, cause);
    }
}

#[test]
fn a_table_that_cannot_work_names_its_fault() {
    for (toml, cause) in [
        (table("missing.json"), "cannot be read"),
        (table("ftp://localhost/keys"), "https://"),
        (table("k").replace(RESOURCE, "gate.example/mcp"), "`resource`"),
        (table("k").replace(RESOURCE, "https://gate.example/mcp?a=1"), "`resource`"),
        (table("k").replace(ISSUER, ""), "`issuer`"),
        (table("k") + "scopes = ['read write']", "each on its own"),
        (table("k") + "audience = ''", "`audience`"),
        ("[auth.jwt]\njwks = 'k'".to_owned(), "issuer"),
    ] {
        assert_contains(&refusal_of(&Rig::new(json!({})).config(&toml)), cause);
    }
}
