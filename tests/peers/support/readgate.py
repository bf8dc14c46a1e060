"""The binary under test."""

import json
import os
import subprocess
from pathlib import Path

from support.client import Endpoint, Json
from support.processes import Processes
from support.programs import Command


class Readgate:
    def __init__(self, processes: Processes) -> None:
        self._processes = processes
        self.binary = os.environ["READGATE_BIN"]
        assert Path(self.binary).is_file(), f"{self.binary} is missing. Run cargo build, or set READGATE_BIN"

    def run(self, *arguments: str) -> subprocess.CompletedProcess[str]:
        return self._processes.run([self.binary, *arguments])

    def stdio(self, server: Endpoint | None, *flags: str) -> Command:
        """The command that stands before `server`, or before the targets of a config among the flags."""
        target = [] if server is None else ["--url", server] if isinstance(server, str) else ["--", *server]
        return [self.binary, "run", *flags, *target]

    def http(self, server: Endpoint | None, *flags: str) -> str:
        """Starts a listener in the same way, and gives its URL."""
        return self._processes.serve(self.stdio(server, "--listen", "127.0.0.1:0", *flags))

    def log(self) -> list[Json]:
        """The calls in this test's ledger."""
        listing = self.run("log", "--json")
        assert listing.returncode == 0, listing.stderr
        return [json.loads(line) for line in listing.stdout.splitlines()]
