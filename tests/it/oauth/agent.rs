//! A login that is needed in the middle of an agent's work, or before it has begun.

use super::*;

#[test]
fn the_agent_gets_a_link_and_the_next_call_succeeds() {
    for pairing in Pairing::all().filter(|pairing| pairing.server == Transport::Http) {
        let (site, rig) = logged_in();
        let mut agent = pairing.connect(&rig, &[]);
        get_item(&mut agent).success();
        site.revoke_tokens();
        let link = link_in(&get_item(&mut agent));
        assert_eq!(link_in(&get_item(&mut agent)), link);
        assert_contains(&agent.process.stderr(), &link);

        assert_contains(&site.follow(&link).text(), "logged in to shop");
        get_item(&mut agent).success();
        assert_eq!(site.refreshes(), 1);
    }
}

#[test]
fn instances_that_start_together_open_one_login() {
    let site = Site::start();
    let rig = rig_before(&site, "");
    let mut agents: Vec<_> = (0..4).map(|_| rig.start(&[]).open(Era::Modern)).collect();
    let ids: Vec<_> =
        agents.iter_mut().map(|agent| agent.begin("tools/call", json!({"name": "get_item"}))).collect();
    let (login, link) = begin_login(&rig);
    for (agent, id) in agents.iter_mut().zip(&ids) {
        assert_eq!(link_in(&agent.reply(id)), link);
    }
    assert_eq!(site.requests_to("/register").len(), 1);

    site.follow(&link);
    assert_eq!(login.wait().code(), Some(0));
    agents.iter_mut().for_each(|agent| _ = get_item(agent).success());
}

#[test]
fn a_link_outlives_the_process_that_made_it() {
    let site = Site::start();
    let rig = rig_before(&site, "");
    let [mut first, mut second] = [(); 2].map(|()| rig.start(&[]).open(Era::Modern));
    let link = link_in(&get_item(&mut first));
    assert_eq!(link_in(&get_item(&mut second)), link);
    first.process.kill();

    let address = site.approve(&link);
    let port = url::Url::parse(&address).unwrap().port().unwrap();
    wait_until("the port to be taken over", || std::net::TcpStream::connect(("127.0.0.1", port)).is_ok());
    assert_eq!(HttpRequest::get(&address).send().status, 200);
    get_item(&mut second).success();
}

#[test]
fn a_link_that_was_refused_or_has_aged_is_replaced() {
    let site = Site::start();
    let rig = rig_before(&site, "");
    let mut agent = rig.start(&[]).open(Era::Modern);
    let refused = link_in(&get_item(&mut agent));
    HttpRequest::get(&(site.approve(&refused) + "&error=access_denied")).send();
    let aged = link_in(&get_item(&mut agent));

    let mut stored = parse(&std::fs::read_to_string(token_file(&rig)).unwrap());
    stored["login"]["began"] = json!(0);
    std::fs::rename(rig.write("aged.json", stored.to_string()), token_file(&rig)).unwrap();
    let link = link_in(&get_item(&mut agent));
    assert!(refused != aged && aged != link);
    site.follow(&link);
    get_item(&mut agent).success();
}
