"""The official conformance suite, on a fixture server directly and through readgate."""

import json
import re
from collections import Counter
from functools import partial

import pytest

from support.client import Client
from support.conformance import run_suite
from support.programs import CONFORMANCE_SERVER

pytestmark = pytest.mark.parametrize("revision", ["2025-11-25", "2026-07-28"])

# The suite has fixed deadlines that a loaded machine can miss. These two miss theirs without saying so.
HURRIED = {"server-stateless", "tools-call-with-logging"}
ATTEMPTS = 3

# No revision requires these. The first needs resumable streams, and the suite itself skips the second.
LEFT_OUT = {"server-sse-polling", "tasks-status-notifications"}

# readgate answers as JSON when there is nothing to stream, and then the suite finds this not to apply.
ONLY_FOR_STREAMS = ("server-sse-multiple-streams", "server-sse-streams-functional")


def assess(processes, url, revision):
    """Every check's outcome. A scenario that may have run out of time is run again by itself."""
    suite = partial(run_suite, processes, "server", "--url", url, "--timeout", "120000")
    checks = suite("--requirements", revision)
    for _ in range(ATTEMPTS - 1):
        for scenario in {check.scenario for check in faults(checks) if may_be_late(check)}:
            again = suite("--scenario", scenario, "--spec-version", revision, "--force")
            checks = [check for check in checks if check.scenario != scenario] + again
    return checks


def faults(checks):
    return [check for check in checks if check.status in ("FAILURE", "WARNING")]


def may_be_late(check):
    return check.scenario in HURRIED or re.search("timeout|timed out", check.message, re.IGNORECASE)


def passed(checks):
    return Counter((check.scenario, check.id) for check in checks if check.status == "SUCCESS")


def test_the_fixture_conforms(processes, revision):
    checks = assess(processes, processes.serve([*CONFORMANCE_SERVER, "http"]), revision)
    checks = [check for check in checks if check.scenario not in LEFT_OUT]
    assert faults(checks) == []
    assert {check.scenario for check in checks} == {scenario for scenario, _ in passed(checks)}


@pytest.mark.parametrize("upstream", ["http", "stdio"])
def test_readgate_loses_no_check(processes, readgate, tmp_path, revision, upstream):
    url = processes.serve([*CONFORMANCE_SERVER, "http"])
    command, *args = CONFORMANCE_SERVER
    target = {
        **({"url": url} if upstream == "http" else {"command": command, "args": args}),
        "allow": list(Client(processes, "typescript1", url).tools()),
        "client_requests": ["roots", "elicitation", "sampling"],
    }
    config = tmp_path / "readgate.toml"
    config.write_text(
        "".join(f"targets.fixture.{key} = {json.dumps(value)}\n" for key, value in target.items())
    )

    direct = assess(processes, url, revision)
    gated = assess(processes, readgate.http(None, "--config", str(config)), revision)

    print(f"Checks passed: {passed(direct).total()} directly, {passed(gated).total()} through readgate")
    faulty_anyway = {(check.scenario, check.id) for check in faults(direct)}
    new_faults = [check for check in faults(gated) if (check.scenario, check.id) not in faulty_anyway]
    assert not new_faults, "\n".join(map(str, new_faults))
    lost = (passed(direct) - passed(gated)).keys()
    assert lost <= {ONLY_FOR_STREAMS}
