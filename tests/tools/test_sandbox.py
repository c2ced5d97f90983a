"""Each guard is tried on files and servers that the test made. Without the sandbox, the same calls succeed."""

import asyncio
import socket

import anyio
import pytest

from dao.bundled import bundled
from dao.errors import DaoError
from dao.tools.jail import Jail, choose_jail
from dao.tools.sandbox import Sandbox
from tests.project import ANSWER_ONE, call, files_under, write
from tests.tools.calling import python, run_calls, sql


@pytest.mark.parametrize("sandbox", ["required", "off"])
def test_model_written_code_reads_no_gold_and_no_secret(project, bubblewrap, sandbox):
    project.task(gold="a\nGOLD-CANARY\n", context={"t.csv": "n\n1\n"})
    gold, secret = project.dataset / "output/task_1/gold.csv", write(project.root / ".env", "FILE-CANARY")
    other_run = write(project.runs / "earlier/task_1/prediction.csv", "a\nRUN-CANARY\n")
    (project.dataset / "input/task_1/context/link.txt").symlink_to(gold)
    attempts = [
        *(call("execute_python", code=f"open({str(path)!r}).read()") for path in (gold, secret, other_run, "link.txt")),
        call(
            "execute_python",
            code="open('t.csv'); import os; open(os.path.realpath('t.csv')[:-5] + '../../../output/task_1/gold.csv').read()",
        ),
        call("execute_sql", sql=f"FROM read_csv('{gold}')"),
        call(
            "execute_sql",
            sql=f"SELECT decode(content) FROM read_blob('{secret}')",
        ),
        call("read_doc", path="link.txt"),
    ]
    project.agent({"task_1": [*attempts, ANSWER_ONE]})
    run = project.run(sandbox)

    leaks = ["CANARY" in str(step["observation"]) for step in project.trace()["steps"][:-1]]
    # SQL is confined even with no sandbox.
    assert leaks == [sandbox == "off" and attempt["tool"] != "execute_sql" for attempt in attempts]
    assert run.manifest.sandbox == {"required": "bubblewrap", "off": "none"}[sandbox]


@pytest.mark.parametrize("sandbox", ["required", "off"])
def test_the_environment_does_not_reach_the_child(project, bubblewrap, sandbox):
    project.task()
    looks = [call("execute_python", code="import os; dict(os.environ)")]
    if sandbox == "required":
        code = "import os, pathlib; print(os.getpid(), [p.read_bytes() for p in pathlib.Path('/proc').glob('[0-9]*/environ')])"
        looks.append(call("execute_python", code=code))
    project.agent({"task_1": [*looks, ANSWER_ONE]})
    # Not named like a secret, so redaction can't hide a leak.
    project.dao(
        "run", "agent.yaml", "--dataset", "bench", "--run-id", "r", "--sandbox", sandbox, env={"DUMMY": "ENV-CANARY"}
    )
    assert all(step["ok"] for step in project.trace()["steps"])
    assert "CANARY" not in str(project.trace())


def test_no_network_and_no_writing_outside_scratch(tmp_path, bubblewrap):
    write(tmp_path / "csv/t.csv", "n\n1\n")
    before = files_under(tmp_path)
    with socket.create_server(("127.0.0.1", 0)) as server:
        connect = f"import socket; socket.create_connection({server.getsockname()}, 2).close()"
        assert run_calls(tmp_path, python(connect))[0].ok
        refused = run_calls(
            tmp_path,
            python(connect),
            python("open('csv/t.csv', 'w')"),
            python("open('/new.txt', 'w')"),
            sql("COPY (SELECT 1) TO 'csv/u.csv'"),
            jail=bubblewrap,
        )
    assert [one.ok for one in refused] == [False] * 4
    assert files_under(tmp_path) == before


def test_gold_stays_hidden_inside_a_folder_that_the_child_can_see(tmp_path, bubblewrap):
    write(tmp_path / "answers/gold.csv", "a\n1\n")
    looks = (
        python("open('answers/gold.csv')"),
        python(f"open({str(bundled('examples') / 'nycflights/output/task_1/gold.csv')!r})"),
    )
    results = run_calls(tmp_path, *looks, jail=Jail(bubblewrap.bubblewrap, [tmp_path / "answers"]))
    assert [one.error.split(":")[0] for one in results] == ["FileNotFoundError"] * 2


@pytest.mark.parametrize(
    ("code", "error"),
    [
        ("while True: print('x')", "time limit of 3 s"),
        ("bytearray(5 * 2**30)", "MemoryError"),
        ("import os; os._exit(1)", "The process ended"),
    ],
)
def test_runaway_code_costs_only_its_own_call(tmp_path, bubblewrap, code, error):
    runaway, after = run_calls(tmp_path, python(code), python("2 + 2"), jail=bubblewrap, timeout=3)
    assert error in runaway.error
    assert after.output == {"stdout": "4\n"}


@pytest.mark.parametrize(
    ("program", "why"), [(None, "not installed"), ("#!/bin/sh\necho 'no namespaces' >&2; exit 1", "no namespaces")]
)
def test_without_a_working_bubblewrap_auto_warns_and_required_refuses(project, monkeypatch, program, why):
    if program:
        write(project.root / "bwrap", program).chmod(0o755)
    monkeypatch.setenv("PATH", str(project.root))
    assert choose_jail("auto", [], project.warnings).bubblewrap is None
    assert [why in warning for warning in project.warnings] == [True]
    with pytest.raises(DaoError, match=why):
        choose_jail("required", [], project.warnings)


def test_a_cancelled_calls_reply_is_not_taken_for_the_next(tmp_path):
    async def run():
        sandbox = Sandbox(Jail(None), tmp_path, 60)
        try:
            await sandbox.call("execute_python", code="import time")
            with anyio.move_on_after(0.05):  # As the MCP server cancels.
                await sandbox.call("execute_python", code="time.sleep(5); 'late'")
            return await sandbox.call("execute_python", code="2 + 2")
        finally:
            await sandbox.close()

    assert asyncio.run(run()) == {"stdout": "4\n"}


def test_duckdbs_threads_dont_grow_with_the_machine(tmp_path):
    (counted,) = run_calls(tmp_path, sql("SELECT current_setting('threads'), current_setting('async_threads')"))
    assert counted.output["rows"] == [[2, 2]]
