"""Stands in for a container engine: reads a Dockerfile, and runs its commands in a root like the image's."""

import json
import os
import re
import shutil
import subprocess
from pathlib import Path

from support.programs import SUITE, Command

REPOSITORY = SUITE.parent.parent
# Those of the base image's libraries that a Rust program may link.
BASE_LIBRARIES = re.compile(r"(ld-linux.*|lib(c|m|dl|rt|pthread|gcc_s))\.so\.\d+")


def stage(dockerfile: str, name: str | None = None) -> dict[str, list[str]]:
    """The arguments of each instruction in the named stage, or in the last."""
    text = (REPOSITORY / dockerfile).read_text().replace("\\\n", "")
    stages = re.split(r"^(?=FROM )", text, flags=re.MULTILINE)
    chosen = next(it for it in reversed(stages) if name is None or f" AS {name}\n" in it)
    instructions: dict[str, list[str]] = {}
    for word, arguments in re.findall(r"^([A-Z]+) (.*)", chosen, flags=re.MULTILINE):
        instructions.setdefault(word, []).append(arguments)
    return instructions


def exec_form(arguments: list[str]) -> Command:
    """Fails on the other form, which needs a shell."""
    command: Command = json.loads(arguments[-1][arguments[-1].index("[") :])
    return command


def on_a_free_port(command: Command) -> Command:
    assert "0.0.0.0:8080" in command
    return ["127.0.0.1:0" if word == "0.0.0.0:8080" else word for word in command]


class Container:
    """The binary, its libraries and what the Dockerfile adds. There is no shell, /tmp, /proc or /dev."""

    def __init__(self, root: Path, binary: str, env: dict[str, str]) -> None:
        self.root = root
        image = stage("Dockerfile")
        self.user, self.group = image["USER"][-1].split(":")
        self.env = dict(pair.split("=", 1) for pair in image["ENV"]) | env
        self.entrypoint = exec_form(image["ENTRYPOINT"])
        self.arguments = exec_form(image["CMD"])
        self.health_check = exec_form(image["HEALTHCHECK"])
        for *options, source, destination in (copy.split() for copy in image["COPY"]):
            if source == "/out/readgate":
                shutil.copy(binary, self._place(destination))
            elif source == "/out/state":
                self._place(destination).mkdir()
                if os.geteuid() == 0 and f"--chown={self.user}:{self.group}" in options:
                    os.chown(self._place(destination), int(self.user), int(self.group))
        linked = subprocess.run(["ldd", binary], capture_output=True, text=True, check=True).stdout
        for library in re.findall(r"(/\S+) \(0x", linked):
            assert BASE_LIBRARIES.fullmatch(Path(library).name), f"the base image lacks {library}"
            shutil.copy(library, self._place(library))

    def mount(self, path: str, text: str) -> None:
        self._place(path).write_text(text)

    def command(self, words: Command) -> Command:
        """Without root, a user namespace gives the same ids, though not the same file permissions."""
        as_root = ["--setuid", self.user, "--setgid", self.group]
        ids = as_root if os.geteuid() == 0 else ["--map-user", self.user, "--map-group", self.group]
        variables = [f"{name}={value}" for name, value in self.env.items()]
        unshare = shutil.which("unshare") or "unshare"
        return ["env", "--ignore-environment", *variables, unshare, "--root", str(self.root), *ids, *words]

    def start_command(self) -> Command:
        return self.command(on_a_free_port([*self.entrypoint, *self.arguments]))

    def _place(self, path: str) -> Path:
        placed = self.root / path.lstrip("/")
        placed.parent.mkdir(parents=True, exist_ok=True)
        return placed
