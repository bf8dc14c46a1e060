"""The client that the conformance suite starts: readgate, with an agent and a person who follows its links.

Everything that the suite's servers see comes from readgate, but for the browser's visit.
"""

import itertools
import json
import os
import subprocess
import sys
import tempfile
from contextlib import suppress
from pathlib import Path
from typing import Any
from urllib.error import HTTPError
from urllib.parse import urlsplit
from urllib.request import BaseHandler, ProxyHandler, Request, build_opener

Json = dict[str, Any]

# More than the suite allows, so that it is readgate's own bound on step-ups that gets tested.
MOST_LINKS = 5
# The id that the suite expects. Nothing fetches it.
CLIENT_METADATA_URL = "https://conformance-test.local/client-metadata.json"
VERSION = os.environ["MCP_CONFORMANCE_PROTOCOL_VERSION"]
IS_MODERN = VERSION >= "2026-07-28"
CLIENT = {"name": "oauth-agent", "version": "1"}


class LoopbackOnly(BaseHandler):
    def http_request(self, request: Request) -> Request:
        assert urlsplit(request.full_url).hostname in ("localhost", "127.0.0.1"), request.full_url
        return request

    https_request = http_request


class Agent:
    def __init__(self, readgate: subprocess.Popen[str]) -> None:
        self._readgate = readgate
        self._ids = itertools.count()
        self._links = 0

    def send(self, message: Json) -> None:
        print(json.dumps({"jsonrpc": "2.0", **message}), file=self._readgate.stdin, flush=True)

    def request(self, method: str, params: Json) -> Json:
        """The result, once every link on the way to it has been followed."""
        if IS_MODERN:
            meta = {"protocolVersion": VERSION, "clientCapabilities": {}, "clientInfo": CLIENT}
            params = {**params, "_meta": {f"io.modelcontextprotocol/{key}": meta[key] for key in meta}}
        while True:
            reply = self._exchange(method, params)
            result: Json = reply.get("result", {})
            decision = result.get("_meta", {}).get("readgate/decision") or reply.get("error", {}).get("data")
            link = (decision or {}).get("connect_url")
            if link and self._links < MOST_LINKS:
                self._links += 1
                with suppress(HTTPError):
                    build_opener(ProxyHandler({}), LoopbackOnly).open(link).read()
            elif decision or "error" in reply:
                sys.exit(json.dumps(reply))
            else:
                return result

    def _exchange(self, method: str, params: Json) -> Json:
        assert self._readgate.stdout
        self.send({"id": next(self._ids), "method": method, "params": params})
        messages = map(json.loads, self._readgate.stdout)
        reply: Json = next(message for message in messages if "id" in message)
        return reply


def oauth_table() -> Json:
    scenario = os.environ["MCP_CONFORMANCE_SCENARIO"]
    context = json.loads(os.environ.get("MCP_CONFORMANCE_CONTEXT", "{}"))
    table = {
        "client_id": context.get("client_id"),
        "client_secret": context.get("client_secret"),
        "private_key": context.get("private_key_pem"),
        "client_metadata_url": CLIENT_METADATA_URL if scenario.endswith("cimd") else None,
        "grant": "client_credentials" if "client-credentials" in scenario else None,
    }
    return {f"oauth.{key}": value for key, value in table.items() if value}


def main(binary: str, url: str) -> None:
    with tempfile.TemporaryDirectory() as folder:
        target = {"url": url, "allow": ["test-tool"], **oauth_table()}
        config = Path(folder, "readgate.toml")
        config.write_text("".join(f"targets.suite.{key} = {json.dumps(target[key])}\n" for key in target))
        with subprocess.Popen(
            [binary, "run", "--config", str(config)],
            env={"READGATE_STATE_DIR": folder},
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            text=True,
        ) as readgate:
            agent = Agent(readgate)
            if not IS_MODERN:
                agent.request(
                    "initialize", {"protocolVersion": VERSION, "capabilities": {}, "clientInfo": CLIENT}
                )
                agent.send({"method": "notifications/initialized"})
            agent.request("tools/list", {})
            agent.request("tools/call", {"name": "test-tool", "arguments": {}})


if __name__ == "__main__":
    main(*sys.argv[1:])
