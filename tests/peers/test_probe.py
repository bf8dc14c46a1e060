"""Probe mode: each SDK client uses every tool, and an explorer follows the gaps on real servers."""

import json
from pathlib import Path

import pytest

from support.programs import EVERYTHING, PYTHON_SERVER
from support.reference import filesystem, git, snapshot, sqlite

PROBE = ("--mode", "probe", "--name", "it")
MOST_PROBES = 30
# What no result can supply: a statement, a search pattern.
FREE_TEXT = {"query": "SELECT 1", "pattern": "**/*"}

one_client = pytest.mark.parametrize("sdk", ["typescript1"])


def ask(client, name, **arguments):
    result = client.call(name, arguments).result
    answer = result["structuredContent"]
    assert json.loads(result["content"][0]["text"]) == answer
    assert bool(result.get("isError")) == bool(answer.get("code"))
    return answer


def probe(client, **call):
    return ask(client, "execute_probe", target="it", classification="safe_read", **call)


@pytest.mark.parametrize("transport", ["stdio", "http"])
def test_every_tool(connect, readgate, sdk, transport):
    client = connect(getattr(readgate, transport)(PYTHON_SERVER, *PROBE))
    assert client.server["protocolVersion"] == ("2026-07-28" if sdk.endswith("2") else "2025-11-25")
    assert client.server["serverInfo"]["name"] == "readgate"
    assert "search_tools" in client.server["instructions"]
    unused = set(client.tools())

    def use(name, **arguments):
        unused.discard(name)
        return ask(client, name, **arguments)

    assert use("list_targets")["targets"][0]["state"] == "not_started"
    cards = {card["name"]: card for card in use("inspect_target", target="it")["tool_cards"]}
    assert (cards["list_notes"]["verdict"], cards["add_note"]["verdict"]) == ("allowed", "refused")

    call = {"target": "it", "classification": "safe_read"}
    added = use("execute_probe", tool="add_note", arguments={"text": "second"}, **call)
    assert (added["outcome"], added["code"]) == ("rejected", "write_verb")
    notes = use("execute_probe", tool="list_notes", arguments={}, **call)["observation"]
    assert notes["data"] == {"result": ["first"]}
    assert use("get_observation", observation_id=notes["id"], json_pointer="/result/0")["data"] == "first"

    tool_id = use("search_tools", query="weather in a city")["tools"][0]["tool_id"]
    assert use("inspect_tool", tool_id=tool_id)["input_schema"]["required"] == ["city"]
    assert "tool_id" in use("inspect_tool", capability_id=tool_id)["reason"]
    assert "Sunny in Oslo" in str(use("run_tool", tool_id=tool_id, input={"city": "Oslo"})["observation"])

    assert use("session_status", target="it")["gaps"]["depth_signal"]["probes_executed"] == 2
    assert "list_notes" in Path(use("finalize_profile", target="it")["skill_path"]).read_text()
    assert not unused


@one_client
@pytest.mark.parametrize("reference", [filesystem, git, sqlite])
def test_an_explorer_that_follows_the_gaps_reaches_every_readable_tool(
    connect, readgate, reference, tmp_path
):
    server = reference(tmp_path)
    server.populate()
    before = snapshot(tmp_path)
    client = connect(readgate.stdio(server.command, *PROBE, "--provenance", "required"))
    # No tool of the git server says where its repository is, so the user does, once.
    from_user = {"repo_path": str(tmp_path)}

    gaps, succeeded, outcomes = ask(client, "session_status", target="it")["gaps"], set(), []
    while gaps["suggested_probes"]:
        call = gaps["suggested_probes"][0]
        for name in call.pop("missing", []):
            call["arguments"][name] = FREE_TEXT.get(name) or from_user.pop(name)
        answer = probe(client, **call)
        print(call["tool"], call["arguments"], answer["outcome"], answer["reason"])
        gaps = answer["gaps"]
        outcomes.append(answer["outcome"])
        if answer["outcome"] == "accepted":
            succeeded.add(call["tool"])
        assert len(outcomes) <= MOST_PROBES

    print(f"{len(outcomes)} probes, {outcomes.count('failed')} failed, {len(succeeded)} tools")
    assert succeeded >= {tool for tool, _ in server.reads}
    assert gaps["unexecuted_tools"] == []
    assert set(outcomes) == {"accepted"}
    profile = json.loads(Path(ask(client, "finalize_profile", target="it")["profile_path"]).read_text())
    assert profile["relations"]
    # `git status` refreshes the index, which is git's own cache.
    index = tmp_path / ".git/index"
    assert {**snapshot(tmp_path), index: None} == {**before, index: None}


@one_client
@pytest.mark.parametrize("as_error", [False, True])
def test_a_url_elicitation_of_a_real_server_becomes_a_link(connect, readgate, as_error):
    client = connect(readgate.stdio(EVERYTHING, *PROBE, "--allow", "trigger-url-elicitation"))
    url = "https://example.com/login"
    answer = probe(client, tool="trigger-url-elicitation", arguments={"url": url, "errorPath": as_error})
    assert answer["code"] == "requires_connection"
    assert answer["connect_url"].startswith("https://")
    assert as_error or answer["connect_url"] == url
    assert probe(client, tool="echo", arguments={"message": "hi"})["outcome"] == "accepted"
