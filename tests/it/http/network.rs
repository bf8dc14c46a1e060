//! The way to a remote server: TLS, and the proxy variables. Everything here is on loopback.

use std::io::{self, BufRead, BufReader, Read, Write};
use std::net::{TcpListener, TcpStream};
use std::sync::{Arc, Mutex};
use std::thread;
use std::time::Duration;

use super::*;

/// Listens on a free port, and hands each connection to `serve` beside one to the port `behind`.
fn front(
    behind: u16,
    serve: impl Fn(TcpStream, TcpStream) -> io::Result<()> + Clone + Send + 'static,
) -> u16 {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let port = listener.local_addr().unwrap().port();
    thread::spawn(move || {
        for near in listener.incoming().flatten() {
            let serve = serve.clone();
            thread::spawn(move || serve(near, TcpStream::connect(("127.0.0.1", behind))?));
        }
    });
    port
}

/// Copies both ways until either side closes. `socket` is the one beneath `near`.
fn splice(socket: &TcpStream, mut near: impl Read + Write, mut far: &TcpStream) -> io::Result<()> {
    fn pass(from: &mut impl Read, to: &mut impl Write) -> io::Result<()> {
        let mut buffer = [0; 16_384];
        match from.read(&mut buffer) {
            Ok(0) => Err(io::ErrorKind::UnexpectedEof.into()),
            Ok(length) => to.write_all(&buffer[..length]).and_then(|()| to.flush()),
            Err(error) if matches!(error.kind(), io::ErrorKind::WouldBlock | io::ErrorKind::TimedOut) => {
                Ok(())
            }
            Err(error) => Err(error),
        }
    }
    [socket, far].iter().try_for_each(|side| side.set_read_timeout(Some(Duration::from_millis(5))))?;
    loop {
        pass(&mut near, &mut far)?;
        pass(&mut far, &mut near)?;
    }
}

fn port_of(witness: &Witness) -> u16 {
    url::Url::parse(witness.url()).unwrap().port().unwrap()
}

/// Puts TLS before the witness, writes its authority to `ca.pem`, and returns the port.
fn with_tls(rig: &Rig) -> u16 {
    let (authority, settings) = certificates::issue();
    rig.write("ca.pem", authority);
    front(port_of(&rig.witness), move |near, far| {
        let session = rustls::ServerConnection::new(settings.clone()).unwrap();
        splice(&near, rustls::StreamOwned::new(session, &near), &far)
    })
}

/// A forward proxy that leads to the port `behind`, whatever it is asked. Returns its port and each first head.
fn forward_proxy(behind: u16) -> (u16, Arc<Mutex<String>>) {
    let heads = Arc::new(Mutex::new(String::new()));
    let seen = heads.clone();
    let port = front(behind, move |near, far| {
        let lines = BufReader::with_capacity(1, &near).lines().map_while(Result::ok);
        let head: String = lines.take_while(|line| !line.is_empty()).map(|line| line + "\r\n").collect();
        seen.lock().unwrap().push_str(&head);
        match head.starts_with("CONNECT ") {
            true => (&near).write_all(b"HTTP/1.1 200 OK\r\n\r\n")?,
            false => (&far).write_all(format!("{head}\r\n").as_bytes())?,
        }
        splice(&near, &near, &far)
    });
    (port, heads)
}

fn call(rig: &Rig, url: &str, flags: &[&str], variables: &[(&str, &str)]) -> Output {
    let mut command = rig.command(&[&["call", "get_item", "--url", url], flags].concat());
    command.envs(variables.iter().copied());
    Output::of(command)
}

#[test]
fn a_custom_authority_is_trusted_by_flag_by_config_and_through_the_systems_store() {
    let rig = Rig::remote(sample_spec(json!({})));
    let url = format!("https://localhost:{}/mcp", with_tls(&rig));
    call(&rig, &url, &["--ca-file", "ca.pem"], &[]).exits(0);
    call(&rig, &url, &[], &[("SSL_CERT_FILE", "ca.pem")]).exits(0);
    let config = rig.write("tls.toml", format!("[targets.shop]\nurl = '{url}'\nca_file = 'ca.pem'"));
    rig.cli(&["call", "get_item", "--config", &config]).exits(0);
    assert_eq!(rig.witness.calls().len(), 3);
}

#[test]
fn a_certificate_from_another_authority_or_for_another_name_is_refused() {
    let rig = Rig::remote(sample_spec(json!({})));
    let port = with_tls(&rig);
    rig.write("other.pem", certificates::issue().0);
    for (host, flags) in [
        ("localhost", &[][..]),
        ("localhost", &["--ca-file", "other.pem"]),
        ("127.0.0.1", &["--ca-file", "ca.pem"]),
    ] {
        assert_contains(
            &call(&rig, &format!("https://{host}:{port}/mcp"), flags, &[]).exits(3).stderr,
            "certificate",
        );
    }
    assert_eq!(rig.witness.events("http"), [] as [Value; 0]);
}

#[test]
fn an_authority_file_that_holds_no_certificate_is_a_config_error() {
    let rig = Rig::remote(sample_spec(json!({})));
    let url = format!("https://localhost:{}/mcp", with_tls(&rig));
    rig.write("notes.pem", "not a certificate");
    for file in ["notes.pem", "absent.pem"] {
        assert_contains(&call(&rig, &url, &["--ca-file", file], &[]).exits(2).stderr, file);
    }
}

#[test]
fn https_proxy_tunnels_and_sees_no_credential_but_its_own() {
    let rig = Rig::remote(sample_spec(json!({})));
    let port = with_tls(&rig);
    let (proxy, heads) = forward_proxy(port);
    let variables = [("HTTPS_PROXY", &*format!("http://user:dummy@127.0.0.1:{proxy}"))];
    let flags = ["--ca-file", "ca.pem", "--header", "X-Key: dummy-key-1234"];
    call(&rig, &format!("https://localhost:{port}/mcp"), &flags, &variables).exits(0);

    let heads = heads.lock().unwrap();
    assert_contains(&heads, &format!("CONNECT localhost:{port} "));
    assert_contains(&heads, "Basic dXNlcjpkdW1teQ==");
    assert_lacks(&heads, "dummy-key-1234");
    assert_lacks(&rig.witness.transcript(), "dXNlcjpkdW1teQ==");
}

#[test]
fn http_proxy_is_used_unless_no_proxy_names_the_host() {
    let rig = Rig::remote(sample_spec(json!({})));
    let (proxy, heads) = forward_proxy(port_of(&rig.witness));
    let proxy = format!("http://127.0.0.1:{proxy}");
    call(&rig, rig.witness.url(), &[], &[("http_proxy", &proxy), ("NO_PROXY", "localhost, 127.0.0.1")])
        .exits(0);
    assert_eq!(*heads.lock().unwrap(), "");
    call(&rig, rig.witness.url(), &[], &[("http_proxy", &proxy)]).exits(0);
    assert_contains(&heads.lock().unwrap(), &format!("127.0.0.1:{}", port_of(&rig.witness)));
}
