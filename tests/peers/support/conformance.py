"""Runs the official conformance suite and reads the checks that it saves."""

import json
import re
import tempfile
from dataclasses import dataclass
from pathlib import Path

from support.processes import Processes
from support.programs import CONFORMANCE


@dataclass(frozen=True)
class Check:
    scenario: str
    id: str
    # SUCCESS, FAILURE, WARNING, SKIPPED or INFO.
    status: str
    message: str


def run_suite(processes: Processes, *arguments: str) -> list[Check]:
    folder = Path(tempfile.mkdtemp(dir=processes.home))
    done = processes.run([*CONFORMANCE, *arguments, "--output-dir", str(folder)])
    checks = [
        Check(scenario_of(file, folder), check["id"], check["status"], check.get("errorMessage", ""))
        for file in sorted(folder.rglob("checks.json"))
        for check in json.loads(file.read_text())
    ]
    assert checks, f"the suite checked nothing:\n{done.stdout}{done.stderr}"
    return checks


def scenario_of(file: Path, folder: Path) -> str:
    """The suite names each folder after the role, the scenario and the time."""
    return re.sub(r"^server-|-\d{4}-\d\d-\d\dT.*", "", str(file.parent.relative_to(folder)))
