"""Drives one of the official SDK clients in clients/, which runs as a process of its own."""

import json
import subprocess
from dataclasses import dataclass
from typing import Any

from support.processes import Processes, end
from support.programs import CLIENTS, Command

Json = dict[str, Any]

# A URL, or the command of a server on stdio.
Endpoint = str | Command


@dataclass
class Reply:
    """How a request ended, as the SDK saw it. A cancelled one has neither a result nor an error."""

    progress: list[float]
    # The messages of the elicitations that came meanwhile. Each was accepted with the name "Ada".
    questions: list[str]
    result: Json | None = None
    error: Json | None = None

    @property
    def ok(self) -> Json:
        assert self.result is not None and not self.result.get("isError"), self
        return self.result

    @property
    def text(self) -> str:
        return "\n".join(block["text"] for block in self.ok["content"] if block["type"] == "text")

    @property
    def refusal(self) -> str:
        """The code that readgate refused the call with."""
        assert self.result is not None and self.result.get("isError"), self
        return str(self.result["_meta"]["readgate/decision"]["code"])


class Client:
    def __init__(self, processes: Processes, sdk: str, endpoint: Endpoint) -> None:
        command = [*CLIENTS[sdk], json.dumps(endpoint)]
        self._process = processes.start(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE)
        # protocolVersion, serverInfo, capabilities and instructions.
        self.server = self._receive()

    def request(self, method: str, params: Json | None = None, *, cancel: bool = False) -> Reply:
        """With `cancel`, a tool call is cancelled at its first progress notification."""
        order = {"method": method, "params": params or {}, "cancel": cancel}
        print(json.dumps(order), file=self._process.stdin, flush=True)
        return Reply(**self._receive())

    def call(self, tool: str, arguments: Json | None = None, *, cancel: bool = False) -> Reply:
        return self.request("tools/call", {"name": tool, "arguments": arguments or {}}, cancel=cancel)

    def tools(self) -> dict[str, Json]:
        return {tool["name"]: tool for tool in self.request("tools/list").ok["tools"]}

    def close(self) -> None:
        end(self._process)

    def _receive(self) -> Json:
        assert self._process.stdout
        line = self._process.stdout.readline()
        assert line, f"the client ended with status {self._process.wait()}; see its stderr"
        message: Json = json.loads(line)
        return message
