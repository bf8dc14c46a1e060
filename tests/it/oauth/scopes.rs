//! Which scopes are asked for, and asking for more.

use super::site::{PROVIDER_METADATA, RESOURCE_METADATA};
use super::*;

fn last_scopes(site: &Site) -> Option<String> {
    site.state().approvals.last().unwrap().get("scope").cloned()
}

#[test]
fn the_challenge_comes_before_the_metadata_and_no_scope_is_made_up() {
    let site = Site::start();
    let scopes_of_a_login = || {
        log_in(&site, &rig_before(&site, ""));
        last_scopes(&site)
    };
    site.set(PROVIDER_METADATA, "scopes_supported", json!(["admin", "offline_access"]));
    site.set(RESOURCE_METADATA, "scopes_supported", json!(["a", "b"]));
    assert_eq!(scopes_of_a_login().unwrap(), "items:read offline_access");
    site.state().challenge.clear();
    assert_eq!(scopes_of_a_login().unwrap(), "a b offline_access");
    site.set(RESOURCE_METADATA, "scopes_supported", Value::Null);
    assert_eq!(scopes_of_a_login(), None);
}

#[test]
fn a_step_up_keeps_the_earlier_scopes() {
    let (site, rig) = logged_in();
    let mut agent = rig.connect(&[]);
    site.state().call_scope = Some("orders:read".into());
    let link = link_in(&get_item(&mut agent));
    assert_eq!(agent.tool_names(), ["get_item", "get_sender"]);
    site.follow(&link);

    get_item(&mut agent).success();
    assert_eq!(last_scopes(&site).unwrap(), "items:read orders:read");
    assert_eq!(parse(&site.requests_to("/register")[1].body)["scope"], "items:read orders:read");
}

#[test]
fn a_scope_that_is_not_granted_is_asked_for_once() {
    let (site, rig) = logged_in();
    let mut agent = rig.connect(&[]);
    site.state().call_scope = Some("admin".into());
    site.state().withheld = Some("admin".into());
    site.follow(&link_in(&get_item(&mut agent)));
    assert_contains(&dead_end(&get_item(&mut agent)), "[admin], which the login has asked for already");
}

#[test]
fn a_server_cannot_ask_for_more_without_end() {
    let (site, rig) = logged_in();
    let mut agent = rig.connect(&[]);
    for round in 0..5 {
        site.state().call_scope = Some(format!("more:{round}"));
        site.follow(&link_in(&get_item(&mut agent)));
    }
    site.state().call_scope = Some("still:more".into());
    assert_contains(&dead_end(&get_item(&mut agent)), "too often");
}

#[test]
fn configured_scopes_are_never_widened() {
    let site = Site::start();
    let rig = rig_before(&site, "scopes = ['only:this']");
    log_in(&site, &rig);
    assert_eq!(last_scopes(&site).unwrap(), "only:this");
    site.state().call_scope = Some("items:write".into());
    assert_contains(&dead_end(&get_item(&mut rig.connect(&[]))), "oauth.scopes");
}
