//! Finding the authorization server, and what a server is not allowed to steer readgate into.

use super::site::{Answer, PROVIDER_METADATA, RESOURCE_METADATA};
use super::*;

fn move_document(site: &Site, from: &str, to: &str) {
    let document = site.state().documents.remove(from).unwrap();
    site.state().documents.insert(to.to_owned(), document);
}

/// Why a login to `site` does not even begin.
#[track_caller]
fn objection(site: &Site) -> String {
    let output = rig_before(site, "").cli(&["login"]).exits(3);
    assert_eq!(output.stdout, "");
    output.stderr
}

#[test]
fn every_well_known_place_is_tried_in_order() {
    let site = Site::start();
    let tenant = format!("{}/tenant", site.issuer());
    site.state().challenge.clear();
    site.set(RESOURCE_METADATA, "authorization_servers", json!([tenant]));
    site.set(PROVIDER_METADATA, "issuer", json!(tenant));
    move_document(&site, RESOURCE_METADATA, "/.well-known/oauth-protected-resource");
    move_document(&site, PROVIDER_METADATA, "/tenant/.well-known/openid-configuration");
    site.fail_once("/.well-known/openid-configuration/tenant", Answer::json(200, &json!("a catch-all page")));
    let rig = rig_before(&site, "");
    let _waiting = begin_login(&rig);

    let paths: Vec<_> = site.state().requests.iter().map(|request| request.path.clone()).collect();
    let expected = [
        "/mcp",
        RESOURCE_METADATA,
        "/.well-known/oauth-protected-resource",
        "/.well-known/oauth-authorization-server/tenant",
        "/.well-known/openid-configuration/tenant",
        "/tenant/.well-known/openid-configuration",
        "/register",
    ];
    assert_eq!(paths, expected);
}

#[test]
fn a_server_without_resource_metadata_is_its_own_authorization_server() {
    let site = Site::start();
    let origin = site.state().origin.clone();
    site.state().documents.remove(RESOURCE_METADATA);
    site.set(PROVIDER_METADATA, "issuer", json!(origin));
    let rig = rig_before(&site, "");
    assert_contains(&begin_login(&rig).1, "/authorize?");
}

#[test]
fn a_server_without_oauth_costs_no_request_and_no_file() {
    let site = Site::start();
    site.state().is_open = true;
    let rig = rig_before(&site, "");
    get_item(&mut rig.start(&[]).open(Era::Modern)).success();
    let paths: Vec<_> = site.state().requests.iter().map(|request| request.path.clone()).collect();
    assert_eq!(paths, ["/mcp", "/mcp"]);
    assert!(!rig.path("state/tokens").exists());
}

#[test]
fn a_401_without_metadata_asks_for_a_header() {
    let site = Site::start();
    site.state().documents.clear();
    assert_contains(
        &dead_end(&get_item(&mut rig_before(&site, "").start(&[]).open(Era::Modern))),
        "--header",
    );
}

#[test]
fn a_target_with_its_own_authorization_does_no_oauth() {
    let (site, rig) = logged_in();
    site.state().requests.clear();
    let mut agent = rig.start(&["--header", "Authorization: Bearer own"]).open(Era::Modern);
    assert_contains(&dead_end(&get_item(&mut agent)), "--header");
    let requests = site.state().requests.clone();
    assert_eq!(requests.iter().map(|sent| sent.header("authorization")).collect::<Vec<_>>(), ["Bearer own"]);
}

#[test]
fn metadata_that_cannot_be_trusted_ends_the_login_before_it_registers() {
    let other = Site::start();
    let changes = [
        (RESOURCE_METADATA, "resource", json!(other.url()), "another resource"),
        (RESOURCE_METADATA, "padding", json!("x".repeat(300_000)), "limit"),
        (PROVIDER_METADATA, "issuer", json!(other.issuer()), "another issuer"),
        (PROVIDER_METADATA, "code_challenge_methods_supported", json!(["plain"]), "PKCE"),
        (PROVIDER_METADATA, "code_challenge_methods_supported", Value::Null, "PKCE"),
        (PROVIDER_METADATA, "authorization_endpoint", json!("data:text/plain,hello"), "https://"),
    ];
    for (document, field, value, message) in changes {
        let site = Site::start();
        site.set(document, field, value);
        assert_contains(&objection(&site), message);
        assert!(site.requests_to("/register").is_empty());
    }
    assert!(other.state().requests.is_empty());
}

#[test]
fn metadata_may_be_redirected_but_not_for_ever() {
    let site = Site::start();
    let redirect = |to: &str| site.fail_once(PROVIDER_METADATA, Answer::status(302).header("location", to));
    redirect(PROVIDER_METADATA);
    log_in(&site, &rig_before(&site, ""));
    (0..4).for_each(|_| redirect(PROVIDER_METADATA));
    assert_contains(&objection(&site), "without end");
}

#[test]
fn no_credential_crosses_a_redirect_to_another_origin() {
    let ((site, rig), other) = (logged_in(), Site::start());
    for path in ["/mcp", "/token"] {
        let mut agent = rig.start(&[]).open(Era::Modern);
        site.expire_tokens();
        site.fail_once(path, Answer::status(307).header("location", &format!("{}{path}", other.issuer())));
        assert_contains(&get_item(&mut agent).to_string(), "another origin");
    }
    assert!(other.state().requests.is_empty());
}

#[test]
fn the_servers_own_headers_go_to_it_alone() {
    let site = Site::start();
    let rig = rig_before(&site, "");
    let mut agent = rig.start(&["--header", "X-Key: ours"]).open(Era::Modern);
    link_in(&get_item(&mut agent));
    let requests = site.state().requests.clone();
    assert!(
        requests.iter().all(|sent| (sent.path == "/mcp") == (sent.header("x-key") == "ours")),
        "{requests:?}"
    );
}
