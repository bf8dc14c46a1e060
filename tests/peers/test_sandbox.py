"""The sandbox around real servers and launchers, and around system calls that no shell tool makes."""

import ctypes
import json
import os
import socket
import sys

import pytest

from support.programs import npm_program
from support.reference import snapshot

one_client = pytest.mark.parametrize("sdk", ["typescript1"])

FILESYSTEM = "@modelcontextprotocol/server-filesystem@2026.8.31"
GIT = "mcp-server-git==2026.10.19"


@one_client
def test_a_write_that_passes_the_gate_is_stopped_by_the_kernel(connect, readgate, tmp_path):
    notes = tmp_path / "notes.txt"
    notes.write_text("mine")
    server = [npm_program("mcp-server-filesystem"), str(tmp_path)]
    write = ("write_file", {"path": str(notes), "content": "changed"})

    held = connect(readgate.stdio(server, "--allow", "write_file", "--sandbox"))
    assert held.call("read_text_file", {"path": str(notes)}).text == "mine"
    result = held.call(*write).result
    assert result["isError"] and "EACCES" in result["content"][0]["text"]
    assert readgate.log()[-1]["outcome"] != "rejected"
    assert snapshot(tmp_path) == {notes: b"mine"}

    assert connect(readgate.stdio(server, "--allow", "write_file")).call(*write).ok
    assert notes.read_text() == "changed"


@pytest.fixture
def online(processes):
    """Lets the launchers reach their registries as the installation of the peers did."""
    for name, value in os.environ.items():
        if name.upper().startswith(("SSL_CERT_", "NODE_EXTRA_CA_")) or name.upper().endswith("_PROXY"):
            processes.env[name] = value
    processes.env |= {"UV_SYSTEM_CERTS": "1", "npm_config_update_notifier": "false"}


def starts_and_changes_nothing(readgate, home, flags, command, tool):
    def files():
        return {path: content for path, content in snapshot(home).items() if "state" not in path.parts}

    before = files()
    listing = readgate.run("tools", "--sandbox", *flags, "--", *command)
    assert listing.returncode == 0 and tool in listing.stdout, listing.stderr
    assert files() == before


@pytest.mark.usefixtures("online")
def test_npx_installs_a_package_outside_the_real_cache_and_reuses_it(readgate, processes, tmp_path):
    command = ["npx", "-y", FILESYSTEM, str(tmp_path)]
    starts_and_changes_nothing(readgate, processes.home, [], command, "read_file")

    processes.env["npm_config_cache"] = str(tmp_path / "cache")
    for flags in ([], ["--sandbox-offline"]):
        flags = ["--sandbox-write", str(tmp_path), *flags]
        starts_and_changes_nothing(readgate, processes.home, flags, command, "read_file")


def test_npx_runs_an_installed_package_offline(readgate, processes, tmp_path):
    project = npm_program("../..")
    command = ["npx", "--prefix", os.path.normpath(project), FILESYSTEM, str(tmp_path)]
    starts_and_changes_nothing(readgate, processes.home, ["--sandbox-offline"], command, "read_file")


@pytest.mark.usefixtures("online")
def test_uvx_installs_a_package_or_runs_the_installed_one(readgate, processes):
    starts_and_changes_nothing(readgate, processes.home, [], ["uvx", GIT], "git_status")

    assert processes.run(["uv", "tool", "install", GIT]).returncode == 0
    command = ["uvx", "mcp-server-git"]
    starts_and_changes_nothing(readgate, processes.home, ["--sandbox-offline"], command, "git_status")


# A server that takes one action, reports how it went, and exits.
ACTOR = """
import ctypes, errno, fcntl, os, resource, socket, sys
libc = ctypes.CDLL(None, use_errno=True)
def checked(result):
    if result < 0:
        raise OSError(ctypes.get_errno(), "")
    return result
path = sys.argv[2]
try:
    exec(sys.argv[1])
    outcome = "done"
except OSError as error:
    outcome = errno.errorcode[error.errno]
print(f"outcome={outcome}.", file=sys.stderr)
"""


def outcome(readgate, action, path, *flags):
    stderr = readgate.run("tools", *flags, "--", sys.executable, "-c", ACTOR, action, str(path)).stderr
    assert "outcome=" in stderr, stderr
    return stderr.rsplit("outcome=", 1)[1].split(".")[0]


ACTIONS = {
    "truncate": ("os.truncate(path, 0)", "EACCES"),
    "truncate on open": ("os.open(path, os.O_RDONLY | os.O_TRUNC)", "EACCES"),
    "mode by descriptor": ("os.fchmod(os.open(path, 0), 0o600)", "EPERM"),
    "owner by descriptor": ("os.fchown(os.open(path, 0), os.getuid(), -1)", "EPERM"),
    "times by descriptor": ("os.utime(os.open(path, 0), (1, 1))", "EPERM"),
    "attribute": ("os.setxattr(path, 'user.note', b'x')", "ENOTSUP"),
    "inode flags": (
        "f = os.open(path, 0); fcntl.ioctl(f, 0x40086602, fcntl.ioctl(f, 0x80086601, bytes(8)))",
        "ENOTTY",
    ),
    "io_uring": ("checked(libc.syscall(425, 1, ctypes.create_string_buffer(120)))", "ENOSYS"),
    "user namespace": ("checked(libc.unshare(0x10000000))", "EPERM"),
    "shared memory": ("libc.shmctl(checked(libc.shmget(0, 1, 0o600)), 0, None)", "EPERM"),
    "the supervisor's limits": ("resource.prlimit(os.getppid(), resource.RLIMIT_CORE, (0, 0))", "EPERM"),
    "a later call, file_getattr": (
        "checked(libc.syscall(468, -100, path.encode(), ctypes.create_string_buffer(24), 24, 0))",
        "ENOSYS",
    ),
}


@pytest.mark.parametrize("name", ACTIONS)
def test_a_way_around_the_paths_is_closed(readgate, tmp_path, name):
    action, error = ACTIONS[name]
    file = tmp_path / "file"
    file.write_text("mine")
    before = file.stat().st_ctime_ns
    assert outcome(readgate, action, file, "--sandbox") == error
    assert file.stat().st_ctime_ns == before
    assert outcome(readgate, action, file) == "done"


def test_root_keeps_no_capability_but_for_file_modes(readgate):
    held = "int(open('/proc/self/status').read().split('CapPrm:')[1].split()[0], 16)"
    action = f"if {held} & ~0b110: raise OSError(errno.EEXIST, '')"
    assert outcome(readgate, action, "", "--sandbox") == "done"
    assert outcome(readgate, action, "") == ("EEXIST" if os.geteuid() == 0 else "done")


def test_a_file_that_readgate_inherits_does_not_reach_the_server(readgate, processes, tmp_path):
    file = tmp_path / "file"
    for flags, content in ((["--sandbox"], ""), ([], "x\n")):
        server = readgate.stdio(["sh", "-c", "echo x >&7"], *flags)
        server[1] = "tools"
        processes.run(["sh", "-c", 'exec "$@" 7> "$0"', str(file), *server])
        assert file.read_text() == content


def test_offline_there_is_no_udp(readgate):
    with socket.socket(type=socket.SOCK_DGRAM) as receiver:
        receiver.bind(("127.0.0.1", 0))
        action = f"socket.socket(type=socket.SOCK_DGRAM).sendto(b'x', {receiver.getsockname()})"
        assert outcome(readgate, action, "", "--sandbox", "--sandbox-offline") == "EPERM"
        assert outcome(readgate, action, "", "--sandbox") == "done"
        assert receiver.recv(1) == b"x"


def test_unix_sockets_outside_the_sandbox(readgate, tmp_path):
    guards_paths = ctypes.CDLL(None).syscall(444, None, 0, 1) >= 9
    path = str(tmp_path / "s")
    for address, error in ((path, "EACCES" if guards_paths else "done"), ("\0" + path, "EPERM")):
        with socket.socket(socket.AF_UNIX) as service:
            service.bind(address)
            service.listen()
            action = f"socket.socket(socket.AF_UNIX).connect({json.dumps(address)})"
            assert outcome(readgate, action, "", "--sandbox") == error
            assert outcome(readgate, action, "") == "done"
            if address == path:
                assert outcome(readgate, action, "", "--sandbox", "--sandbox-write", path) == "done"
