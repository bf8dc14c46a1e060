#!/usr/bin/env python3
"""Measures readgate's CPU time and peak memory for one request, at one size and at ten times that.

Usage: benches/scaling.py READGATE [CASE]...

Linux only. The figures are the kernel's counts for the readgate process, so they hold on a busy machine.
"""

import json
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any, NamedTuple

Json = dict[str, Any]


class Load(NamedTuple):
    """The tool and arguments of a call, and its result. With `tools`, the request is a `tools/list`."""

    tool: str = "get_item"
    arguments: Json | None = None
    result: Json | None = None
    tools: list[Json] | None = None


def rows(count: int) -> list[Json]:
    return [{"item_id": f"item-{n}", "title": f"Lamp number {n}", "price": n} for n in range(count)]


def text(content: str) -> Load:
    return Load(result={"content": [{"type": "text", "text": content}]})


def statement(sql: str) -> Load:
    return Load("execute_sql", {"sql": sql})


def tool(name: str, keys: list[str]) -> Json:
    properties = {key: {"type": "string", "description": f"The {key} to look for."} for key in keys}
    schema = {"type": "object", "properties": properties}
    return {"name": name, "description": "Returns what matches.", "inputSchema": schema}


CASES: dict[str, tuple[int, Callable[[int], Load]]] = {
    "arguments: rows with ids": (1000, lambda n: Load(arguments={"filters": rows(n)})),
    "arguments: keys": (1000, lambda n: Load(arguments={f"key_{i}": "lamp" for i in range(n)})),
    "result: JSON rows": (5000, lambda n: text(json.dumps(rows(n)))),
    "result: table rows": (
        5000,
        lambda n: text("| id | title |\n|---|---|\n" + "".join(f"| {i} | Lamp {i} |\n" for i in range(n))),
    ),
    "result: secrets": (5000, lambda n: text("".join(f"password=sw0rdfish{i}\n" for i in range(n)))),
    "statement: values": (2000, lambda n: statement(f"SELECT * FROM t WHERE id IN (0{', 12345' * n})")),
    "statement: calls": (1000, lambda n: statement(f"SELECT 1{', lower(t.a) AS b' * n} FROM t")),
    "catalogue: tools": (
        1000,
        lambda n: Load(tools=[tool(f"get_item_{i}", ["title", "colour"]) for i in range(n)]),
    ),
    "catalogue: properties": (1000, lambda n: Load(tools=[tool("get_all", [f"key_{i}" for i in range(n)])])),
}


def serve(load: Load) -> None:
    """The server. It answers a request that has `load` in its `_meta` with the load."""
    usual = {"tools": [tool("get_item", []), tool("execute_sql", ["sql"])], "content": []}
    for line in sys.stdin:
        request = json.loads(line)
        loaded = {"tools": load.tools} if load.tools else load.result
        result = loaded if loaded and "load" in request["params"].get("_meta", {}) else usual
        print(json.dumps({"jsonrpc": "2.0", "id": request["id"], "result": result}), flush=True)


def ask(proxy: "subprocess.Popen[str]", method: str, params: Json) -> None:
    assert proxy.stdin and proxy.stdout
    print(json.dumps({"jsonrpc": "2.0", "id": 1, "method": method, "params": params}), file=proxy.stdin)
    proxy.stdin.flush()
    reply = json.loads(proxy.stdout.readline())
    if "error" in reply or reply["result"].get("isError"):
        sys.exit(f"the request failed: {reply}")


def usage(pid: int) -> tuple[float, float]:
    """CPU time in ms and peak resident memory in MiB, once the ledger's work has ended too."""
    before, cpu = -1, 0
    while cpu != before:
        time.sleep(0.5)
        threads = Path(f"/proc/{pid}/task").iterdir()
        before, cpu = cpu, sum(int((thread / "schedstat").read_text().split()[0]) for thread in threads)
    peak = Path(f"/proc/{pid}/status").read_text().split("VmHWM:")[1].split()[0]
    return cpu / 1e6, int(peak) / 1024


def measure(binary: str, case: str, count: int) -> tuple[float, float]:
    load = CASES[case][1](count)
    command = [binary, "run", "--", sys.executable, __file__, "--serve", case, str(count)]
    with tempfile.TemporaryDirectory() as state:
        env = {"PATH": os.environ["PATH"], "READGATE_STATE_DIR": state, "READGATE_LOG": "error"}
        with subprocess.Popen(
            command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True, env=env
        ) as proxy:
            ask(proxy, "tools/call", {"name": "get_item"})
            ask(proxy, "tools/call", {"name": "execute_sql", "arguments": {"sql": "SELECT lower('A')"}})
            cpu_before, peak_before = usage(proxy.pid)
            call = {} if load.tools else {"name": load.tool, "arguments": load.arguments}
            ask(proxy, "tools/list" if load.tools else "tools/call", {**call, "_meta": {"load": True}})
            cpu, peak = usage(proxy.pid)
    return cpu - cpu_before, peak - peak_before


def main() -> None:
    match sys.argv[1:]:
        case ["--serve", case, count]:
            serve(CASES[case][1](int(count)))
        case [binary, *cases]:
            print("| input | count | CPU ms | at 10x | ratio | added MiB | at 10x |\n" + "|---" * 7 + "|")
            for case in cases or CASES:
                size = CASES[case][0]
                (cpu, peak), (cpu10, peak10) = (measure(binary, case, n) for n in (size, 10 * size))
                times = f"{cpu:,.0f} | {cpu10:,.0f} | {cpu10 / cpu:.1f}"
                print(f"| {case} | {size:,} | {times} | {peak:.1f} | {peak10:.1f} |", flush=True)
        case _:
            sys.exit(__doc__)


if __name__ == "__main__":
    main()
