//! CORS, for the origins that the operator lists.

use super::*;

const APP: &str = "https://app.example";

fn preflight(listener: &Listener, origin: &str) -> HttpResponse {
    let request = HttpRequest::get(&listener.url("/mcp")).verb("OPTIONS").header("origin", origin);
    let request = request.header("access-control-request-method", "POST");
    request.header("access-control-request-headers", "authorization,mcp-param-region").send()
}

fn rig() -> Rig {
    with_tokens(Rig::new(sample_spec(json!({}))), &format!("[http]\nallowed_origins = ['{APP}/']"))
}

#[test]
fn a_listed_origin_passes_its_preflight_and_reads_every_answer() {
    let rig = rig();
    let listener = rig.listen(&[]);
    let allowed = preflight(&listener, APP);
    assert_eq!((allowed.status, allowed.header("access-control-allow-origin")), (204, Some(APP)));
    assert_eq!(allowed.header("access-control-allow-headers"), Some("authorization,mcp-param-region"));
    assert_eq!(allowed.header("access-control-allow-methods"), Some("GET, POST, DELETE"));
    assert_nothing_was_reached(&rig);

    let call = call_at(&listener, "/mcp").header("origin", APP);
    for (response, status) in [(call.send(), 401), (bearing(call, ADA).send(), 200)] {
        assert_eq!((response.status, response.header("access-control-allow-origin")), (status, Some(APP)));
        assert_contains(response.header("access-control-expose-headers").unwrap(), "Mcp-Session-Id");
        assert_contains(response.header("access-control-expose-headers").unwrap(), "WWW-Authenticate");
        assert_eq!(response.header("vary"), Some("Origin"));
        assert_eq!(response.header("access-control-allow-credentials"), None);
    }
}

#[test]
fn no_other_page_may_read_an_answer() {
    let rig = rig();
    let listener = rig.listen(&[]);
    for origin in ["https://app.example.elsewhere.example", "null", "http://localhost:6274"] {
        let call = bearing(call_at(&listener, "/mcp"), ADA).header("origin", origin);
        for response in [preflight(&listener, origin), call.send()] {
            assert_eq!(response.header("access-control-allow-origin"), None, "{origin}");
        }
    }
}
