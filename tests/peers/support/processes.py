"""Starts a test's processes in an environment of their own, and ends them all."""

import os
import subprocess
import time
from contextlib import suppress
from pathlib import Path
from typing import Any

import psutil

from support.programs import Command

GRACE_SECONDS = 10


class Processes:
    def __init__(self, home: Path) -> None:
        self.home = home
        # Nothing else is inherited, so no peer sees a credential, a proxy or the user's own files.
        self.env = {
            "PATH": os.environ["PATH"],
            "HOME": str(home),
            "LANG": "C.UTF-8",
            "PYTHONDONTWRITEBYTECODE": "1",
            "READGATE_STATE_DIR": str(home / "state"),
        }
        self._started: list[subprocess.Popen[str]] = []

    def start(self, command: Command, **options: Any) -> subprocess.Popen[str]:
        """Its stderr is the test's, which pytest shows on a failure."""
        options.setdefault("stdin", subprocess.DEVNULL)
        process = subprocess.Popen(command, env=self.env, cwd=self.home, encoding="utf-8", **options)
        self._started.append(process)
        return process

    def run(self, command: Command) -> subprocess.CompletedProcess[str]:
        process = self.start(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE)
        stdout, stderr = process.communicate()
        return subprocess.CompletedProcess(command, process.returncode, stdout, stderr)

    def serve(self, command: Command) -> str:
        """Starts a server that binds a free loopback port, and gives its MCP endpoint once it listens."""
        process = self.start(command)
        while process.poll() is None:
            for socket in psutil.Process(process.pid).net_connections("tcp4"):
                if socket.status == psutil.CONN_LISTEN:
                    assert socket.laddr and socket.laddr.ip == "127.0.0.1", f"{command} listens too widely"
                    return f"http://127.0.0.1:{socket.laddr.port}/mcp"
            time.sleep(0.05)
        raise AssertionError(f"{command} ended with status {process.returncode} before it listened")

    def close(self) -> None:
        while self._started:
            end(self._started.pop())


def end(process: subprocess.Popen[str]) -> None:
    """Asks the process to end, by EOF where it reads stdin, then kills what is left of its tree."""
    if process.poll() is not None:
        return
    root = psutil.Process(process.pid)
    tree = [root, *root.children(recursive=True)]
    if process.stdin:
        process.stdin.close()
    else:
        process.terminate()
    with suppress(subprocess.TimeoutExpired):
        process.wait(GRACE_SECONDS)
    for member in tree:
        with suppress(psutil.NoSuchProcess):
            member.kill()
    process.wait()
