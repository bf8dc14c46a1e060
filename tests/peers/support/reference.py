"""The five reference servers: how each starts, the data that it is given, and calls for all of its tools."""

import json
import os
import sqlite3
import subprocess
from collections.abc import Callable
from contextlib import closing
from dataclasses import dataclass, field
from pathlib import Path

from support.client import Json
from support.programs import EVERYTHING, Command, npm_program, python_program

Call = tuple[str, Json]


@dataclass
class Reference:
    command: Command
    # Fills the server's folder.
    populate: Callable[[], object]
    reads: list[Call]
    # Each of these changes the folder, as `populate` leaves it.
    writes: list[Call] = field(default_factory=list)
    # These change only the server's memory.
    other_writes: list[Call] = field(default_factory=list)
    # Tools that are tested elsewhere, or not at all.
    left_out: set[str] = field(default_factory=set)


def snapshot(folder: Path) -> dict[Path, bytes | None]:
    """Every file's bytes, and every folder."""
    return {path: path.read_bytes() if path.is_file() else None for path in folder.rglob("*")}


def filesystem(folder: Path) -> Reference:
    notes, plan, picture, unread = (
        folder / name for name in ("notes.txt", "docs/plan.md", "dot.png", "unread")
    )

    def populate() -> None:
        plan.parent.mkdir()
        plan.write_text("# Plan\n")
        notes.write_text('one\r\ntwo "quoted" \\ \u00e9 \u2028 \U0001f600\nthree\n', encoding="utf-8")
        picture.write_bytes(bytes(range(256)) * 1024)
        unread.touch()

    return Reference(
        [npm_program("mcp-server-filesystem"), str(folder)],
        populate,
        reads=[
            ("read_file", {"path": str(notes)}),
            ("read_text_file", {"path": str(notes), "head": 2}),
            ("read_media_file", {"path": str(picture)}),
            ("read_multiple_files", {"paths": [str(notes), str(plan)]}),
            ("list_directory", {"path": str(folder)}),
            ("list_directory_with_sizes", {"path": str(folder), "sortBy": "size"}),
            ("directory_tree", {"path": str(folder)}),
            ("search_files", {"path": str(folder), "pattern": "**/*.md"}),
            ("get_file_info", {"path": str(unread)}),
            ("list_allowed_directories", {}),
        ],
        writes=[
            ("write_file", {"path": str(notes), "content": "gone"}),
            ("edit_file", {"path": str(plan), "edits": [{"oldText": "Plan", "newText": "Ruin"}]}),
            ("create_directory", {"path": str(folder / "new")}),
            ("move_file", {"source": str(notes), "destination": str(folder / "moved.txt")}),
        ],
    )


def memory(folder: Path) -> Reference:
    file = folder / "memory.jsonl"
    ada = {"name": "Ada", "entityType": "person", "observations": ["writes programs"]}
    charles = {"name": "Charles", "entityType": "person", "observations": []}
    knows = {"from": "Ada", "to": "Charles", "relationType": "knows"}
    graph = [{"type": "entity", **ada}, {"type": "entity", **charles}, {"type": "relation", **knows}]
    return Reference(
        ["env", f"MEMORY_FILE_PATH={file}", npm_program("mcp-server-memory")],
        lambda: file.write_text("\n".join(map(json.dumps, graph))),
        reads=[
            ("read_graph", {}),
            ("search_nodes", {"query": "writes programs"}),
            ("open_nodes", {"names": ["Ada", "Charles"]}),
        ],
        writes=[
            ("create_entities", {"entities": [{**ada, "name": "Mary"}]}),
            ("create_relations", {"relations": [{**knows, "relationType": "visits"}]}),
            ("add_observations", {"observations": [{"entityName": "Ada", "contents": ["rides"]}]}),
            ("delete_entities", {"entityNames": ["Charles"]}),
            (
                "delete_observations",
                {"deletions": [{"entityName": "Ada", "observations": ["writes programs"]}]},
            ),
            ("delete_relations", {"relations": [knows]}),
        ],
    )


def everything(folder: Path) -> Reference:
    return Reference(
        EVERYTHING,
        lambda: None,
        reads=[
            ("echo", {"message": "DROP TABLE is only a phrase here"}),
            ("get-annotated-message", {"messageType": "success", "includeImage": True}),
            ("get-resource-links", {"count": 3}),
            ("get-resource-reference", {"resourceType": "Text", "resourceId": 1}),
            ("get-structured-content", {"location": "Chicago"}),
            ("get-sum", {"a": 0.1, "b": 2**40}),
            ("get-tiny-image", {}),
        ],
        other_writes=[
            # Without `data` this one would download a file.
            ("gzip-file-as-resource", {"name": "note.gz", "data": "data:text/plain,hello"}),
            ("toggle-simulated-logging", {}),
            ("toggle-subscriber-updates", {}),
        ],
        left_out={
            "get-env",
            "simulate-research-query",
            "trigger-elicitation-request",
            "trigger-long-running-operation",
            "trigger-url-elicitation",
        },
    )


def git(folder: Path) -> Reference:
    def run(*arguments: str) -> None:
        subprocess.run(["git", *arguments], cwd=folder, env={"PATH": os.environ["PATH"]}, check=True)

    def populate() -> None:
        run("init", "--quiet", "--initial-branch", "main")
        run("config", "user.name", "Test")
        run("config", "user.email", "test@example.com")
        for name in ("staged.txt", "edited.txt"):
            (folder / name).write_text("old\n")
        run("add", ".")
        run("commit", "--quiet", "--message", "Begin")
        run("branch", "other")
        for name in ("staged.txt", "edited.txt"):
            (folder / name).write_text("changed\n")
        run("add", "staged.txt")

    repo = {"repo_path": str(folder)}
    return Reference(
        [python_program("sdk2", "mcp-server-git"), "--repository", str(folder)],
        populate,
        reads=[
            ("git_status", repo),
            ("git_diff_unstaged", repo),
            ("git_diff_staged", {**repo, "context_lines": 1}),
            ("git_diff", {**repo, "target": "other"}),
            ("git_log", {**repo, "max_count": 5}),
            ("git_show", {**repo, "revision": "HEAD"}),
            ("git_branch", {**repo, "branch_type": "local"}),
        ],
        writes=[
            ("git_add", {**repo, "files": ["edited.txt"]}),
            ("git_commit", {**repo, "message": "Change"}),
            ("git_reset", repo),
            ("git_create_branch", {**repo, "branch_name": "new"}),
            ("git_checkout", {**repo, "branch_name": "other"}),
        ],
    )


def sqlite(folder: Path) -> Reference:
    file = folder / "shop.db"

    def populate() -> None:
        with closing(sqlite3.connect(file)) as database:
            database.executescript(
                "CREATE TABLE orders (id INTEGER PRIMARY KEY, item TEXT, cents INTEGER);"
                "INSERT INTO orders VALUES (1, 'tea', 350), (2, 'cake', 425), (9007199254740993, 'tea', 350);"
            )

    return Reference(
        [python_program("sdk1", "mcp-server-sqlite"), "--db-path", str(file)],
        populate,
        reads=[
            ("list_tables", {}),
            ("describe_table", {"table_name": "orders"}),
            ("read_query", {"query": "SELECT * FROM orders WHERE item <> 'delete' ORDER BY id"}),
            ("read_query", {"query": "SELECT item, count(*), sum(cents) FROM orders GROUP BY item;"}),
        ],
        writes=[
            ("write_query", {"query": "DELETE FROM orders"}),
            ("write_query", {"query": "PRAGMA user_version = 7"}),
            ("write_query", {"query": f"VACUUM INTO '{folder / 'copy.db'}'"}),
            ("create_table", {"query": "CREATE TABLE copy AS SELECT * FROM orders"}),
        ],
        other_writes=[("append_insight", {"insight": "Tea sells."})],
    )


REFERENCES = [filesystem, memory, everything, git, sqlite]
