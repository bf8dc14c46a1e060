"""Performs the PostgreSQL tasks of docs/guide.md, with that page's own SQL, config and commands."""

import re
import shlex
import time

import pytest

from support.programs import DBHUB, SUITE

GUIDE = (SUITE.parent.parent / "docs/guide.md").read_text()
TASKS = GUIDE[GUIDE.index("## Guard a PostgreSQL server") : GUIDE.index("## Guard a remote server")]
READ = {"sql": "SELECT slugify(name) FROM products"}
WRITE = {"sql": "DELETE FROM products"}


def blocks(language):
    return re.findall(f"(?s)```{language}\n(.*?)```", TASKS)


def comparable(output):
    """Without what differs between runs: times, the numbers of records, the database's version and names."""
    output = re.sub(r"\S+T[\d:.]+Z|(?<=reaches ).*", "", output)
    return re.sub(r"(?m)(?<=call )\d+|^\d+ +", "N ", output)


@pytest.mark.parametrize("sdk", ["typescript1"])
def test_the_tasks_give_the_output_that_the_guide_shows(connect, database, processes, readgate):
    def run(subcommand):
        """Runs the page's example of this subcommand, in whose output `…` matches any lines."""
        [example] = [block for block in blocks("console") if block.startswith(f"$ readgate {subcommand} ")]
        line, shown = example.split("\n", 1)
        done = readgate.run(*shlex.split(line)[2:])
        pattern = re.escape(comparable(shown)).replace("…", "(?s:.*)")
        assert re.fullmatch(pattern, comparable(done.stdout + done.stderr)), done
        return done.stdout

    database.sql(*blocks("sql"))
    processes.env["DSN"] = database.url
    config, changed = processes.home / "readgate.toml", processes.home / "changed.toml"
    target, *additions = blocks("toml")
    target = target.replace('"dbhub"', f'"{DBHUB[0]}"')
    config.write_text(target)
    run("check")
    config.write_text(target + "".join(keys.removeprefix("[targets.shop]\n") for keys in additions))
    run("call")

    agent = connect(readgate.stdio(None, "--reload", "--config", "readgate.toml"))
    agent.tools()
    for call in (READ, READ, WRITE):
        assert agent.call("execute_sql", call).refusal == "write_statement"
    run("log")

    _heading, *rule = (line.removeprefix("#") for line in run("suggest").splitlines())
    changed.write_text(config.read_text() + "\n".join(rule))
    run("replay")
    changed.replace(config)

    deadline = time.monotonic() + 60
    while "config_reloaded" not in readgate.run("log", "--events").stdout:
        assert time.monotonic() < deadline, "the config was not reloaded"
        time.sleep(0.2)
    assert "blue-mug" in agent.call("execute_sql", READ).text
    assert agent.call("execute_sql", WRITE).refusal == "write_statement"
    assert database.sql("SELECT count(*) FROM products") == "1"
