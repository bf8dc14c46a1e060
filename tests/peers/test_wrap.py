"""Each SDK client, started from an entry that `readgate wrap` wrote, reads and cannot write."""

import json
import shlex
import tomllib

import pytest

from support.programs import PYTHON_SERVER
from support.reference import filesystem, snapshot


@pytest.fixture
def start_wrapped(connect, processes, readgate):
    """Wraps a config with one server, and starts that server as a client would."""

    def start(name, text):
        config = processes.home / name
        config.write_text(text)
        wrapped = readgate.run("wrap", name, "--json")
        assert wrapped.returncode == 0, wrapped.stderr
        (servers,) = (tomllib if name.endswith(".toml") else json).loads(config.read_text()).values()
        (entry,) = servers.values()
        processes.env |= entry.get("env", {})
        client = connect([entry["command"], *entry["args"]])

        assert readgate.run("unwrap", name).returncode == 0
        assert config.read_text() == text
        return client, json.loads(wrapped.stdout)

    return start


def test_a_local_server(start_wrapped, readgate, tmp_path):
    server = filesystem(tmp_path)
    server.populate()
    before = snapshot(tmp_path)
    command, *args = server.command
    config = {"mcpServers": {"files": {"command": command, "args": args}}}
    client, _ = start_wrapped("claude_desktop_config.json", json.dumps(config, indent=2))

    assert client.call("read_text_file", {"path": str(tmp_path / "docs/plan.md")}).text == "# Plan\n"
    assert not client.tools().keys() & {tool for tool, _ in server.writes}
    assert all(client.call(*call).refusal for call in server.writes)
    assert snapshot(tmp_path) == before

    client.close()
    recorded = [(entry["target"], entry["outcome"]) for entry in readgate.log()]
    assert recorded == [("files", "accepted")] + [("files", "rejected")] * len(server.writes)


@pytest.mark.parametrize("name", ["mcp.json", "config.toml"])
def test_a_remote_server(start_wrapped, connect, processes, readgate, name):
    url = processes.serve([*PYTHON_SERVER, "http"])
    configs = {
        "mcp.json": json.dumps({"servers": {"notes": {"type": "http", "url": f"{url}?key=hush"}}}),
        "config.toml": f'[mcp_servers.notes]\nurl = "{url}"\nhttp_headers = {{ X-Key = "hush" }}\n',
    }
    client, report = start_wrapped(name, configs[name])

    assert client.call("get_weather", {"city": "Oslo"}).text == "Sunny in Oslo"
    assert client.call("add_note", {"text": "second"}).refusal == "write_verb"
    assert connect(url).call("list_notes").ok["structuredContent"]["result"] == ["first"]

    listing = readgate.run(*shlex.split(report["tools_command"])[1:])
    assert listing.returncode == 0, listing.stderr
    assert "add_note" in listing.stdout
