"""The conformance suite's `auth` scenarios, with readgate as the client."""

import re
import sys
from collections import Counter

import pytest

from support.conformance import run_suite
from support.programs import PEERS, SUITE

REQUIREMENTS = PEERS / "npm/node_modules/@modelcontextprotocol/conformance/requirements"
# An extension, which no revision requires.
CLIENT_CREDENTIALS = ["auth/client-credentials-basic", "auth/client-credentials-jwt"]


def required(revision):
    scenarios = re.findall(r"^  - (auth/\S+)$", (REQUIREMENTS / f"{revision}.yaml").read_text(), re.MULTILINE)
    assert scenarios
    return scenarios


CASES = [
    (revision, scenario)
    for revision in ("2025-11-25", "2026-07-28")
    for scenario in required(revision) + CLIENT_CREDENTIALS
]


@pytest.mark.parametrize(("revision", "scenario"), CASES)
def test_scenario(processes, readgate, revision, scenario):
    processes.env["NODE_OPTIONS"] = f"--import {(SUITE / 'servers/loopback_at_once.ts').as_uri()}"
    command = f"{sys.executable} {SUITE / 'clients/oauth_agent.py'} {readgate.binary}"
    options = ["--scenario", scenario, "--spec-version", revision, "--timeout", "120000", "--force"]
    checks = run_suite(processes, "client", "--command", command, *options)

    statuses = Counter(check.status for check in checks)
    print(f"Checks passed: {statuses['SUCCESS']}")
    assert [check for check in checks if check.status in ("FAILURE", "WARNING")] == []
    assert statuses["SUCCESS"]
