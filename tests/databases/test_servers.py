"""Scoring on real servers: the example, other people's runs, passwords, and a server that goes away."""

import json
import os
import runpy
import shutil
import socket
import sqlite3
import zipfile
from contextlib import closing
from pathlib import Path

import psycopg
import pytest

import dao
from dao.site.charts import chart_library
from tests import servers
from tests.project import ROOT, Project, call, files_under, wait_for, write
from tests.questions import SHOP, json_lines, score, scores
from tests.server.talking import in_a_loop, over_stdio
from tests.servers import PASSWORD

EXAMPLE = ROOT / "examples/sql"


def shop(server, name):
    server.run(f"CREATE DATABASE {name}")
    for statement in SHOP:
        server.run(statement, name)
    return server.url(name)


@pytest.mark.filterwarnings("ignore:draft.txt")
def test_the_example_scores_on_postgresql_as_on_sqlite(postgresql, project):
    postgresql.run("CREATE DATABASE flights")
    postgresql.run(runpy.run_path(str(ROOT / "examples/source/make_database.py"))["SCHEMA"], "flights")
    with closing(sqlite3.connect(f"{(EXAMPLE / 'flights.sqlite').as_uri()}?immutable=1", uri=True)) as source:
        rows = sorted(
            (line for line in source.iterdump() if line.startswith("INSERT")), key=lambda line: '"air' not in line
        )
    postgresql.run("\n".join(rows), "flights")
    postgresql.run(f"CREATE ROLE reader LOGIN PASSWORD '{PASSWORD}' IN ROLE pg_read_all_data")
    files, found = [EXAMPLE / "draft.txt", EXAMPLE / "revised.jsonl"], {}
    for name, database in ("file", EXAMPLE / "flights.sqlite"), ("server", postgresql.url("flights", "reader")):
        project.dao("import", *files, "--dataset", EXAMPLE / "questions.csv", "--database", database, "--runs", name)
        runs = [dao.open_run(file.stem, project.root / name) for file in files]
        for run in runs:
            run.evaluate(database=database)
        found[name] = [run.tasks() for run in runs]
    assert [int(tasks.final_score.sum()) for tasks in found["server"]] == [8, 21]
    assert [list(tasks.root_cause) for tasks in found["server"]] == [list(tasks.root_cause) for tasks in found["file"]]
    assert 'column "temperature" does not exist' in found["server"][0].diagnosis[6]
    checked = project.dao(
        "dataset", "check", EXAMPLE / "questions.csv", "--database", postgresql.url("flights", "reader")
    )
    assert "0 errors, 0 warnings" in checked.stdout and PASSWORD not in checked.stdout


@pytest.mark.thorough
@pytest.mark.filterwarnings("ignore")
def test_two_real_agents_on_mariadb_beside_the_rewards_that_they_got(mariadb, reference, project):
    spider = reference / "spider"
    mariadb.load((spider / "mysql.sql").read_bytes())
    files = sorted((spider / "agent-runs").glob("*.jsonl"))
    project.dao("import", *files, "--dataset", spider)
    project.dao("eval", *(file.stem for file in files), "--database", mariadb.url("{db_id}"), "--keep-distinct")
    for file in files:
        run = dao.open_run(project.runs / file.stem)
        tasks = run.tasks().dropna(subset="final_score").set_index("task_id")
        differing = tasks[(tasks.final_score == 1) != (tasks["metric:reward"] == 1)]
        # Not an exact figure: which of the rows that tie a LIMIT keeps can change from one server to the next.
        assert len(tasks) == 672 and 20 <= len(differing) <= 34
        for task_id, task in differing.iterrows():
            notes = (run.path / f"evaluation/{task_id}.json").read_text("utf-8")
            did_not_run = task.final_score == 0 and task.root_cause in ("query_error", "query_refused")
            assert (
                "columns are gold's, but in another order" in notes
                or "LIMIT" in task.sql + task.gold_sql
                or did_not_run
            ), task_id
    calls = run.tool_calls()
    assert calls[calls.task_id == "task_0"].arguments.map(json.loads).map(dict.popitem).tolist()[1] == (
        "query",
        "SHOW TABLES",
    )


AGENT = "import os, pathlib, sys; print(url := os.environ['DAO_DATABASE']); print(url, file=sys.stderr); pathlib.Path(os.environ['DAO_OUTPUT_DIR'], 'prediction.sql').write_text('SELECT count(*) FROM items -- ' + url)"


@pytest.mark.parametrize("password", [PASSWORD, "q7%2Fz"])
def test_a_password_is_in_no_file_page_or_reply(postgresql, project, password):
    name, plain = f"shop_{len(password)}", password.replace("%2F", "/")
    shop(postgresql, name)
    postgresql.run(f"CREATE ROLE {name} LOGIN PASSWORD '{plain}' IN ROLE pg_read_all_data")
    url, cache = postgresql.url(name, name, password), {"XDG_CACHE_HOME": str(project.root / "cache")}
    # A cache of its own is searched too. It starts with what takes seconds to make.
    chart_library()
    for file in filter(Path.is_file, Path(os.environ["XDG_CACHE_HOME"]).glob("*/[!.]*")):
        write(project.root / "cache" / file.parent.name / file.name, file.read_bytes())
    json_lines(project.root / "q.jsonl", [{"question": "How many?", "sql": "SELECT count(*) FROM items"}])
    project.agent(type="command", command=["python3", "-c", AGENT])
    said = []

    def dao_says(*words, status=0, **env):
        done = project.dao(*words, status=status, env=cache | env)
        said.append(done.stdout + done.stderr)
        return said[-1]

    assert "1.00" in dao_says("run", "agent.yaml", "--dataset", "q.jsonl", "--database", url, "--run-id", "r")
    assert "stores no password" in dao_says("eval", "r", status=2)
    assert "r scores 1.00" in dao_says("eval", "r", DAO_DATABASE=url)
    assert "r scores 1.00" in dao_says("report", "r", "--database", url)
    dao_says("pack", "r", "--zip", "proof.zip")
    assert "not rescored" in dao_says("verify", "proof.zip")
    assert "not rescored" not in dao_says("verify", "proof.zip", "--database", url)
    for wrong in (
        url.replace(f"/{name}", "/nowhere").replace("//nowhere", f"//{name}"),
        url.replace("://", ":/"),
        url.replace("postgresql", "nothing"),
    ):
        dao_says("eval", "r", "--database", wrong, status=2)
    assert "%40" in dao_says("eval", "r", "--database", url.replace("@", "@x@"), status=2)

    @in_a_loop
    async def ask():
        project.dataset = project.root / "q.jsonl"
        async with over_stdio(project, "--database", url, env=cache) as assistant:
            return [
                await assistant("evaluate_run", run_id="r"),
                await assistant("get_task", run_id="r", task_id="task_0"),
            ]

    replies = ask()
    assert replies[0]["runs"][0]["score"] == 1
    with zipfile.ZipFile(project.root / "proof.zip") as bundle:
        everything = {name: bundle.read(name) for name in bundle.namelist()} | files_under(project.root)
    everything["said"] = str([said, replies]).encode()
    assert [
        name for name, content in everything.items() if password.encode() in content or f":{plain}@".encode() in content
    ] == []


def test_a_user_with_only_select_and_a_password_that_is_a_tables_name(mariadb, project):
    shop(mariadb, "viewed")
    mariadb.run("CREATE VIEW analytics AS SELECT * FROM items", "viewed")
    mariadb.run("GRANT SELECT ON viewed.* TO reader@'127.0.0.1' IDENTIFIED BY 'analytics'")
    cases = [("SELECT count(*) FROM items", "SELECT count(*) FROM analytics")]
    evaluation = score(project, cases, mariadb.url("viewed", "reader", "analytics"))
    assert scores(evaluation) == [1] and [
        table.name for table in evaluation.task_evaluation("task_0").query.tables
    ] == ["analytics", "items"]
    assert project.warnings == []


def test_another_sessions_lock_is_not_the_predictions_fault(postgresql, project):
    url = shop(postgresql, "locked")
    with psycopg.connect(url) as other, pytest.raises(dao.DaoError, match="lock timeout"):
        other.execute("LOCK TABLE sales")
        score(project, [("SELECT 4", "SELECT count(*) FROM sales")], url, query_seconds=0.5)
    assert scores(score(project, [("SELECT 'UTF8'", "SHOW server_encoding")], url)) == [1]


def test_a_run_from_someone_else_connects_to_no_server(project):
    score(project, [("SELECT 1", "SELECT 1")])
    with socket.create_server(("127.0.0.1", 0)) as listener:
        record = project.runs / "p/evaluation.json"
        write(
            record, record.read_text().replace("../../shop.db", f"postgresql://127.0.0.1:{listener.getsockname()[1]}/a")
        )
        assert "only to one that you have named" in project.dao("eval", "p", status=2).stderr
        project.dao("pack", "p")
        assert "only to one that you have named" in project.dao("verify", "p").stdout
        listener.setblocking(False)
        with pytest.raises(BlockingIOError):
            listener.accept()


def test_runs_are_paired_only_where_gold_gave_the_same_rows(mariadb, project):
    url = shop(mariadb, "moving")
    cases = [(sql, sql) for sql in ("SELECT count(*) FROM items", "SELECT sum(amount) FROM sales")]
    first = score(project, cases, url, run="a")
    mariadb.run("INSERT INTO sales VALUES (3, 1)", "moving")
    second = score(project, cases, url, run="b")
    assert scores(first) == scores(second) == [1, 1] and first.record.queried_at < second.record.queried_at
    compared = dao.compare(*(dao.open_run(project.runs / name) for name in "ab")).to_dict()
    assert compared["pairs"] == 1 and "gold's query gave other rows" in json.dumps(compared, ensure_ascii=False)
    project.dao("report", "a", "b", "--database", url)
    assert dao.compare(*(dao.open_run(project.runs / name) for name in "ab")).pairs == 2


def test_gold_runs_once_for_all_runs(mariadb, project):
    url, gold = shop(mariadb, "once"), "SELECT count(*) AS only_gold FROM items"
    json_lines(project.root / "q.jsonl", [{"question": "How many?", "sql": gold}])
    files = [write(project.root / f"{name}.txt", "SELECT 5\n") for name in "abc"]
    mariadb.run("SET GLOBAL log_output = 'TABLE', general_log = 1")
    project.dao("report", *files, "--dataset", "q.jsonl", "--database", url)
    mariadb.run("SET GLOBAL general_log = 0")
    assert mariadb.run(f"SELECT count(*) FROM general_log WHERE argument = '{gold}'") == [(1,)]


def test_a_server_that_goes_away_stops_the_scoring_and_the_run(postgresql, project):
    with servers.postgresql() as server:
        url, slow = shop(server, "brief"), "SELECT 5 FROM pg_sleep((SELECT max(amount) - 7 FROM sales))"
        assert scores(score(project, [("SELECT 5", slow)] * 2, url)) == [1, 1]
        before = {name: content for name, content in files_under(project.runs).items() if "lock" not in name}
        shutil.copytree(project.root, copy := project.root.with_name(f"{project.root.name}-agent"))
        other = Project(copy)
        other.agent({"task_0": [call("execute_sql", sql=slow), call("answer", sql="SELECT 5")]})
        server.run("INSERT INTO sales VALUES (1, 27)", "brief")
        flags = ["--dataset", "questions.jsonl", "--database", url, "--run-id", "r", "--limit", "1", "--sandbox", "off"]
        with (
            project.start("eval", "p", "--database", url) as scoring,
            other.start("run", "agent.yaml", *flags) as running,
        ):
            wait_for(lambda: server.run("SELECT count(*) FROM pg_stat_activity WHERE wait_event = 'PgSleep'") == [(2,)])
            server.stop()
            assert "can't be used" in scoring.communicate()[1] and scoring.returncode == 2
            assert "can't be used" in "".join(running.communicate())
    assert {name: content for name, content in files_under(project.runs).items() if "lock" not in name} == before
    assert other.open().status == "stopped" and other.trace("task_0")["status"] == "running"


def test_an_agent_in_the_sandbox_reaches_the_server_only_through_dao(postgresql, project, bubblewrap):
    url = shop(postgresql, "for_agents")
    json_lines(
        project.root / "q.jsonl",
        [{"question": "Mean?", "sql": "SELECT avg(amount) FROM sales", "evidence": "Per sale."}],
    )
    direct = f"import socket; socket.create_connection(('127.0.0.1', {postgresql.port}))"
    steps = [
        call("execute_sql", sql="SELECT 7/2, version() LIKE 'PostgreSQL%'"),
        call("execute_python", code="sql('SELECT avg(amount) AS mean FROM sales')['mean'][0] * 2"),
        call("execute_python", code=direct),
        call("execute_python", code="sql('DELETE FROM sales')"),
        call("answer", sql="SELECT sum(amount) / 4.0 FROM sales"),
    ]
    project.agent({"task_0": steps})
    flags = ["--dataset", "q.jsonl", "--database", url, "--run-id", "r", "--sandbox", "required"]
    assert "Score 1.00" in project.dao("run", "agent.yaml", *flags).stdout
    trace = project.trace("task_0")
    seen = [step["observation"] for step in trace["steps"]]
    assert seen[0]["content"]["rows"] == [[3, True]] and "7.0" in seen[1]["content"]["stdout"]
    assert "ConnectionRefusedError" in seen[2]["error"] and "only one statement that reads" in seen[3]["error"]
    assert "a PostgreSQL database" in trace["extra"]["system_prompt"]
    assert all(part in trace["extra"]["first_prompt"] for part in ("item -> items.id", '"apple"', "Per sale."))
    assert (project.runs / "r/task_0/prediction.sql").read_text() == "SELECT sum(amount) / 4.0 FROM sales\n"
