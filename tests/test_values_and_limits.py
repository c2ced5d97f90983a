import asyncio
import os
import resource
import shutil
import sqlite3
from contextlib import closing

import pytest

from dao.ask import query
from dao.errors import DaoError
from dao.sandboxed import limits
from dao.tools.jail import Jail
from dao.tools.sandbox import Sandbox, ToolError
from tests.project import wait_for, write

LONG = [89014103211118510720, 89014103211118510721]


def calls(context, *asked, jail=None):
    """Each call's output, or its error."""

    async def in_turn():
        sandbox, found = Sandbox(jail or Jail(None), context, 60), []
        try:
            for operation, arguments in asked:
                try:
                    found.append(await sandbox.call(operation, **arguments))
                except ToolError as error:
                    found.append(str(error))
        finally:
            await sandbox.close()
        return found

    return asyncio.run(in_turn())


def test_no_value_changes_on_the_way_in_without_a_word(tmp_path):
    write(tmp_path / "t.json", '{"table": "t", "records": [{"sku": 1, "Region": "N"}, {"sku": 2, "region": "S"}]}')
    write(tmp_path / "nested.json", '[{"a": {"Id": 1}}, {"a": {"id": 2}}]')
    write(tmp_path / "sims.json", f'[{{"n": {LONG[0]}, "text": "{LONG[0]}"}}, {{"n": {LONG[1]}}}, {{"n": 5}}]')
    write(tmp_path / "cards.csv", f"n,day\n{LONG[0]},1\n{LONG[1]},2\n")
    write(tmp_path / "codes.csv", "hex,lot,size\n0x1F,12E3,1E3\n10,7,2.5\n")
    queries = ["FROM t", "SELECT a.Id, a.id_1 FROM nested", "SELECT n FROM sims", "FROM codes"]
    *tables, printed, described = calls(
        tmp_path,
        *(("execute_sql", {"sql": sql}) for sql in queries),
        ("execute_python", {"code": "print(sql('SELECT n, DATE \\'2024-01-02\\' AS d FROM cards').pipe(lambda it: (it.n.tolist(), it.d.dt.day.max() == 2)))"}),
        ("describe_data", {"table": None}),
    )  # fmt: skip
    assert [table["rows"] for table in tables] == [
        [[1, "N", None], [2, None, "S"]],
        [[1, None], [None, 2]],
        [[str(LONG[0])], [str(LONG[1])], ["5"]],
        [["0x1F", "12E3", 1000], ["10", "7", 2.5]],
    ]
    assert str(LONG) in str(printed) and "True" in str(printed)
    assert all(note in described for note in ("got a suffix: region_1", "keep every digit", "hex, lot stays text"))


def test_the_sandbox_reads_a_log_with_no_index_and_limits_files_and_processes(tmp_path, bubblewrap, monkeypatch):
    (context := tmp_path / "context").mkdir()
    with closing(sqlite3.connect(tmp_path / "live.db")) as live:
        live.executescript("PRAGMA journal_mode = WAL; CREATE TABLE t (a); INSERT INTO t VALUES (7)")
        for ending in ("", "-wal"):
            shutil.copy(tmp_path / f"live.db{ending}", context / f"copy.db{ending}")
    monkeypatch.setattr(limits, "FILE_BYTES", 2**22)
    monkeypatch.setattr(limits, "PROCESSES", 10)
    files = "import time\nfor n in range(9): open(f'f{n}', 'wb').write(bytes(2**20))\ntime.sleep(30)"
    processes = "import subprocess\nall = [subprocess.Popen(['/bin/sleep', '30']) for _ in range(20)]\nall[0].wait()"
    *stopped, read = calls(
        context,
        *(("execute_python", {"code": code}) for code in (files, processes)),
        ("execute_sql", {"sql": "FROM t"}),
        jail=Jail(shutil.which("bwrap")),
    )
    assert "its files passed the limit" in stopped[0] and "more than 10 processes" in stopped[1]
    assert read["rows"] == [[7]] and sorted(os.listdir(context)) == ["copy.db", "copy.db-wal"]


def test_a_query_that_cannot_be_interrupted_is_killed(monkeypatch):
    monkeypatch.setattr(query, "SECONDS", 0.5)
    with pytest.raises(DaoError, match=r"more than 0\.5 seconds"):
        query.select([], "SELECT levenshtein(repeat('a', 400000), repeat('b', 400000))", 0, 1)
    monkeypatch.setattr(query, "SECONDS", 30)
    with pytest.raises(DaoError, match="more memory"):
        query.select([], "SELECT length(repeat('ab', 1500000000))", 0, 1)
    assert query.select([], "SELECT 1", 0, 1).rows == [[1]]


def test_a_pack_needs_no_room_for_charts_and_a_killed_one_leaves_nothing(looped):
    looped.dao("compare", "r", "other", "--save")

    def limit():
        resource.setrlimit(resource.RLIMIT_AS, (6_000_000 * 1024,) * 2)

    looped.dao("pack", "other", preexec_fn=limit)
    text = (looped.runs / "other/evidence_pack.md").read_text("utf-8")
    assert "95% interval" in text and ".svg" not in text
    looped.dao("verify", "other")
    (temporary := looped.root / "temporary").mkdir()
    with looped.start("pack", "r", "--zip", "r.zip", env={"TMPDIR": str(temporary), "LC_ALL": "C.UTF-8"}) as process:
        wait_for(lambda: any(temporary.glob("dao-*/runs")), process)
        process.kill()
    wait_for(lambda: not any(temporary.glob("dao-*/runs")))
