//! Signs tokens as an authorization server does. `tests/peers` has another library sign with every algorithm.

use std::time::SystemTime;

use base64::Engine as _;
use base64::engine::general_purpose::URL_SAFE_NO_PAD;
use ring::signature::{Ed25519KeyPair, KeyPair as _};

use crate::support::*;

pub const ISSUER: &str = "https://login.example/realm";
pub const RESOURCE: &str = "https://gate.example/mcp";

pub struct SigningKey {
    id: String,
    pair: Ed25519KeyPair,
}

impl SigningKey {
    pub fn new(seed: u8) -> Self {
        Self { id: format!("key-{seed}"), pair: Ed25519KeyPair::from_seed_unchecked(&[seed; 32]).unwrap() }
    }

    pub fn public(&self) -> &[u8] {
        self.pair.public_key().as_ref()
    }

    pub fn jwk(&self) -> Value {
        json!({"kty": "OKP", "crv": "Ed25519", "kid": self.id, "x": encode(self.public())})
    }

    /// A good token of `ada`, with `changes` laid over its claims.
    pub fn token(&self, changes: Value) -> String {
        self.sign(&json!({"alg": "EdDSA", "kid": self.id}), &claims(changes).to_string())
    }

    pub fn sign(&self, header: &Value, claims: &str) -> String {
        let signed = format!("{}.{}", encode(header.to_string()), encode(claims));
        format!("{signed}.{}", encode(self.pair.sign(signed.as_bytes())))
    }
}

pub fn key_set(keys: &[&SigningKey]) -> String {
    json!({"keys": keys.iter().map(|key| key.jwk()).collect::<Vec<_>>()}).to_string()
}

/// A null among the changes removes that claim.
pub fn claims(changes: Value) -> Value {
    let mut claims = json!({"iss": ISSUER, "aud": RESOURCE, "sub": "ada", "exp": now() + 3600});
    let members = claims.as_object_mut().unwrap();
    members.extend(changes.as_object().unwrap().clone());
    members.retain(|_, value| !value.is_null());
    claims
}

pub fn now() -> u64 {
    SystemTime::UNIX_EPOCH.elapsed().unwrap().as_secs()
}

pub fn encode(bytes: impl AsRef<[u8]>) -> String {
    URL_SAFE_NO_PAD.encode(bytes)
}

/// The `[auth.jwt]` table.
pub fn table(jwks: &str) -> String {
    format!("[auth.jwt]\nissuer = '{ISSUER}'\nresource = '{RESOURCE}'\njwks = '{jwks}'\n")
}

/// A rig that trusts `key` by a file. `more` follows `[auth.jwt]`.
pub fn trusting(key: &SigningKey, more: &str) -> Rig {
    let rig = Rig::new(sample_spec(json!({}))).config(&(table("keys.json") + more));
    rig.write("keys.json", key_set(&[key]));
    rig
}
