"""A first login, between each SDK's client and the Python SDK's authorization server."""

from urllib.request import ProxyHandler, build_opener

import pytest

from support.programs import SUITE, python_program

SERVER = [python_program("sdk2", "python"), str(SUITE / "servers/python_oauth.py")]


@pytest.mark.parametrize("transport", ["stdio", "http"])
def test_the_client_stays_connected_through_its_first_login(processes, readgate, connect, transport):
    url = processes.serve(SERVER)
    client = connect(getattr(readgate, transport)(url))
    assert list(client.tools()) == ["readgate_login"]
    asked = client.call("readgate_login")
    assert asked.refusal == "requires_connection"

    link = asked.result["_meta"]["readgate/decision"]["connect_url"]
    assert link.startswith(url.removesuffix("mcp"))
    assert b"logged in" in build_opener(ProxyHandler({})).open(link).read()

    assert list(client.tools()) == ["get_note"]
    assert [client.call("get_note").text for _ in range(3)] == ["a note"] * 3
