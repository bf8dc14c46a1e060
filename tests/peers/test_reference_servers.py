"""Each SDK client through readgate to each reference server: reads are the same, and no write passes."""

import json
import re
import shutil

import pytest

from support.reference import REFERENCES, snapshot, sqlite

one_client = pytest.mark.parametrize("sdk", ["typescript1"])


@pytest.fixture(params=REFERENCES)
def server(request, tmp_path):
    reference = request.param(tmp_path)
    reference.populate()
    return reference


def comparable(result):
    """The result without readgate's own addition, and without the time of day that one tool prints."""
    meta = {key: value for key, value in result.get("_meta", {}).items() if key != "readgate/observation_id"}
    text = json.dumps({**result, "_meta": meta})
    return json.loads(re.sub(r"created at \d+:\d\d:\d\d[^\"]*", "created", text))


def everything_else(client):
    """The prompts, the resources and the first resource's content, where the server has them."""
    seen = {
        kind: client.request(f"{kind}/list").ok[kind]
        for kind in ("prompts", "resources")
        if kind in client.server["capabilities"]
    }
    for resource in seen.get("resources", [])[:1]:
        seen["contents"] = client.request("resources/read", {"uri": resource["uri"]}).ok["contents"]
    return seen


@one_client
def test_directly_the_calls_cover_every_tool_and_the_writes_do_write(connect, server, tmp_path):
    client = connect(server.command)
    called = {tool for tool, _ in server.reads + server.writes + server.other_writes}
    assert client.tools().keys() - server.left_out == called

    for call in server.writes:
        shutil.rmtree(tmp_path)
        tmp_path.mkdir()
        server.populate()
        before = snapshot(tmp_path)
        assert client.call(*call).ok
        assert snapshot(tmp_path) != before, call
    for call in server.other_writes:
        assert client.call(*call).ok


def test_reads_give_the_same_results(connect, readgate, server):
    direct, gated = connect(server.command), connect(readgate.stdio(server.command))
    assert gated.server == direct.server

    all_tools, shown = direct.tools(), gated.tools()
    assert {name: all_tools[name] for name in shown} == shown
    assert shown.keys() - server.left_out == {tool for tool, _ in server.reads}

    for call in server.reads:
        result = gated.call(*call).ok
        assert comparable(result) == comparable(direct.call(*call).ok), call
        assert result["_meta"]["readgate/observation_id"]
    assert everything_else(gated) == everything_else(direct)

    gated.close()
    recorded = [(entry["tool"], entry["arguments"], entry["outcome"]) for entry in readgate.log()]
    assert recorded == [(*call, "accepted") for call in server.reads]


def test_no_write_gets_through(connect, processes, readgate, server, tmp_path):
    before = snapshot(tmp_path)
    received = processes.home / "received.jsonl"
    client = connect(readgate.stdio(["sh", "-c", 'tee -a "$0" | "$@"', str(received), *server.command]))

    writes = server.writes + server.other_writes
    codes = [client.call(*call).refusal for call in writes]
    assert snapshot(tmp_path) == before

    # A read still works, and shows that the tap would have seen a write.
    assert client.call(*server.reads[0]).ok
    client.close()
    messages = map(json.loads, received.read_text().splitlines())
    assert [sent["params"]["name"] for sent in messages if sent.get("method") == "tools/call"] == [
        server.reads[0][0]
    ]
    recorded = [(entry["tool"], entry["code"]) for entry in readgate.log() if entry["outcome"] == "rejected"]
    assert recorded == [(tool, code) for (tool, _), code in zip(writes, codes, strict=True)]


@one_client
@pytest.mark.parametrize("server", [sqlite], indirect=True)
def test_an_allowed_sql_tool_still_cannot_write(connect, readgate, server, tmp_path):
    before = snapshot(tmp_path)
    flags = ["--allow", "write_query", "--allow", "create_table", "--sql-dialect", "sqlite"]
    client = connect(readgate.stdio(server.command, *flags))
    assert "cents" in client.call("write_query", {"query": "PRAGMA table_info(orders)"}).text
    for call in server.writes:
        assert client.call(*call).refusal == "write_statement", call
    assert snapshot(tmp_path) == before
