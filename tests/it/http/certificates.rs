//! A fresh authority and a certificate from it, so that no private key is kept with the tests.

use std::sync::Arc;

use base64::Engine;
use ring::signature::{Ed25519KeyPair, KeyPair};
use rustls::ServerConfig;
use rustls::pki_types::PrivatePkcs8KeyDer;

const SEQUENCE: u8 = 0x30;
const ED25519: &[u8] = &[SEQUENCE, 5, 6, 3, 43, 101, 112];

/// The authority's certificate as PEM, and a server's settings with a certificate for `localhost` alone.
pub fn issue() -> (String, Arc<ServerConfig>) {
    let secrets = [(); 2].map(|()| Ed25519KeyPair::generate_pkcs8(&ring::rand::SystemRandom::new()).unwrap());
    let [authority, server] =
        secrets.each_ref().map(|secret| Ed25519KeyPair::from_pkcs8(secret.as_ref()).unwrap());
    let is_authority = extension(19, &der(SEQUENCE, &[&[1, 1, 0xff]]));
    let names_localhost = extension(17, &der(SEQUENCE, &[&der(0x82, &[b"localhost"])]));

    let root = certificate("authority", &authority, &is_authority, &authority);
    let leaf = certificate("server", &server, &names_localhost, &authority);
    let key = PrivatePkcs8KeyDer::from(secrets[1].as_ref().to_vec());
    #[expect(deprecated, reason = "ring is the one provider that readgate is built with")]
    let provider = Arc::new(rustls::crypto::ring::default_provider());
    let builder =
        ServerConfig::builder_with_provider(provider).with_safe_default_protocol_versions().unwrap();
    let settings = builder.with_no_client_auth().with_single_cert(vec![leaf.into()], key.into());
    let encoded = base64::engine::general_purpose::STANDARD.encode(root);
    (
        format!("-----BEGIN CERTIFICATE-----\n{encoded}\n-----END CERTIFICATE-----\n"),
        Arc::new(settings.unwrap()),
    )
}

/// X.509 version 3, as RFC 5280 lays it out.
fn certificate(subject: &str, key: &Ed25519KeyPair, extension: &[u8], issuer: &Ed25519KeyPair) -> Vec<u8> {
    let bits = |bytes: &[u8]| der(0x03, &[&[0], bytes]);
    let (version, serial) = ([0xa0, 3, 2, 1, 2], [2, 1, 1]);
    let validity = der(SEQUENCE, &[&der(0x17, &[b"200101000000Z"]), &der(0x18, &[b"99991231235959Z"])]);
    let public_key = der(SEQUENCE, &[ED25519, &bits(key.public_key().as_ref())]);
    let extensions = der(0xa3, &[&der(SEQUENCE, &[extension])]);
    let fields = [
        &version,
        &serial[..],
        ED25519,
        &name("authority"),
        &validity,
        &name(subject),
        &public_key,
        &extensions,
    ];
    let signed = der(SEQUENCE, &fields);
    der(SEQUENCE, &[&signed, ED25519, &bits(issuer.sign(&signed).as_ref())])
}

fn name(common_name: &str) -> Vec<u8> {
    let attribute = der(SEQUENCE, &[&[6, 3, 85, 4, 3], &der(0x0c, &[common_name.as_bytes()])]);
    der(SEQUENCE, &[&der(0x31, &[&attribute])])
}

/// The extension whose identifier is 2.5.29.`number`.
fn extension(number: u8, value: &[u8]) -> Vec<u8> {
    der(SEQUENCE, &[&[6, 3, 85, 29, number], &der(0x04, &[value])])
}

fn der(tag: u8, parts: &[&[u8]]) -> Vec<u8> {
    let content = parts.concat();
    let length = match u16::try_from(content.len()).unwrap().to_be_bytes() {
        [0, short @ ..0x80] => vec![short],
        [0, long] => vec![0x81, long],
        [high, low] => vec![0x82, high, low],
    };
    [vec![tag], length, content].concat()
}
