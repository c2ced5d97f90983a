"""`dao report`, and what follows it. The agents' replies are scripted."""

import json
import re
import shutil
import sqlite3
import sys
import zipfile
from contextlib import closing

import pytest

import dao
from tests.project import ROOT, Project, call, files_under, strict_json, write
from tests.questions import json_lines, score, scores, sqlite_file
from tests.server.talking import in_a_loop, in_process, over_stdio

FLAGS = ("--dataset", "questions.csv", "--database", "flights.sqlite", "--out", "site")


@pytest.fixture(scope="module")
def _reported(tmp_path_factory):
    project = Project(tmp_path_factory.mktemp("reported"))
    shutil.copytree(ROOT / "examples/sql", project.root, dirs_exist_ok=True)
    return project, project.dao("report", "draft.txt", "revised.jsonl", *FLAGS).stdout


@pytest.fixture
def reported(_reported, tmp_path):
    shutil.copytree(_reported[0].root, tmp_path, dirs_exist_ok=True)
    return Project(tmp_path)


def test_it_prints_each_score_with_three_causes_and_the_pages_show_the_queries(_reported):
    project, said = _reported
    assert "draft scores 0.33 on 24 tasks" in said and "Duplicate rows" in said and "Empty table" not in said
    assert re.search(r"And \d+ more causes, in \d+ tasks", said)
    page = project.page("task_14", "draft")
    assert '<mark class="dao-missing">flights</mark>' in page and "− only gold" in page
    assert (
        page.index("The query against gold")
        < page.index("The result against gold")
        < page.index("Which tables do they read")
    )
    assert "line 23 of draft.txt is empty" in project.page("task_23", "draft")
    run_page = (project.site / "runs/draft/index.html").read_text("utf-8")
    assert all(part in run_page for part in ("with difficulty?", "by tag?", "query uses?", 'href="#uses-joins"'))
    assert sum("uses-joins" in line for line in run_page.splitlines() if "data-tags" in line) == 3


def test_the_same_file_changes_nothing_and_a_changed_one_makes_a_new_run(reported):
    def state():
        return {path: path.stat().st_mtime_ns for path in reported.runs.rglob("[!.]*") if path.is_file()}

    before, lines = state(), (reported.root / "draft.txt").read_text().splitlines()
    assert (
        "draft.txt was imported before, as draft, and has not changed"
        in reported.dao("report", "draft.txt", *FLAGS).stdout
    )
    assert state() == before
    write(reported.root / "draft.txt", "\n".join([lines[0].replace("jfk", "JFK"), *lines[1:]]))
    said = reported.dao("report", "draft.txt", *FLAGS).stdout
    assert "Imported draft-2: 24 tasks. It is a new run, since draft.txt has changed. draft is kept." in said
    assert "Next: dao compare draft draft-2" in said
    assert "9 perfect" in said and state().items() > before.items()
    assert "as draft-2" in reported.dao("import", "draft.txt", "--dataset", "questions.csv").stdout
    assert (
        "spider metric, DISTINCT kept"
        in reported.dao("report", "runs/draft", "--metric", "spider", "--keep-distinct").stdout
    )
    assert "result metric" in reported.dao("report", "draft").stdout


def test_changed_data_makes_a_score_out_of_date_and_is_not_served_from_the_cache(reported):
    with closing(sqlite3.connect(reported.root / "flights.sqlite")) as database, database:
        database.execute("UPDATE flights SET origin = 'jfk' WHERE origin = 'JFK'")
    assert "the question, gold or data of task_1" in reported.dao("show", "revised").stdout
    assert "out of date" in reported.dao("pack", "revised", status=2).stderr
    reported.dao("build", "--evaluate", "--out", "site")
    assert "The answer is 256 where gold has 0." in reported.page("task_1", "draft")


def test_predictions_are_not_held_against_questions_that_have_moved(project):
    score(project, [("SELECT 1", "SELECT 1"), ("SELECT 2", "SELECT 2")])
    sheet = project.root / "questions.jsonl"
    write(sheet, "\n".join(reversed(sheet.read_text().splitlines())))
    assert "has its questions under other ids (task_0 and task_1)" in project.dao("eval", "p", status=2).stderr


def test_a_file_in_the_order_of_the_questions_is_not_imported_again_once_they_are_sorted(reported):
    header, *rows = (sheet := reported.root / "questions.csv").read_text().splitlines()
    write(sheet, "\n".join([header, *reversed(rows)]))
    assert "the questions are now in another order" in reported.dao("report", "draft.txt", *FLAGS, status=2).stderr
    assert "has not changed" in reported.dao("report", "revised.jsonl", *FLAGS).stdout
    write(sheet, "\n".join([header, *rows]).replace("scheduled to leave", "to leave"))
    assert "since the questions are not those of draft" in reported.dao("report", "draft.txt", *FLAGS).stdout


@pytest.mark.parametrize("gold", ["SELECT random()", "SELECT * FROM moving"])
def test_gold_that_depends_on_the_moment_is_run_anew(project, gold):
    sqlite_file(project.root / "shop.db", ["CREATE VIEW moving AS SELECT random() AS a"])
    assert len({score(project, [(gold, "SELECT 1")], run=run).record.tasks["task_0"].result for run in "ab"}) == 2


def test_compare_gate_ask_and_python(reported):
    assert (
        "13 improved" not in (said := reported.dao("compare", "draft", "revised").stdout)
        and "14 improved, 1 regressed" in said
    )
    said = reported.dao("compare", "draft", "revised", "--task", "task_22").stdout
    assert "The answer changed." in said and "avg(arr_delay)" in said and "≠ different" in said
    assert "same values" in reported.dao("compare", "draft", "revised", "--task", "task_4").stdout
    reported.dao("gate", "revised", "--baseline", "draft")
    reported.dao("gate", "draft", "--min-score", "0.5", status=1)
    assert "“joins” 0.00 on 3 tasks" in reported.dao("ask", "what is the score by tag?", "--run", "draft").stdout
    said = reported.dao("ask", "expected vs actual for task_1", "--run", "draft").stdout
    assert "'jfk'" in said and "'JFK'" in said and "task_1/prediction.sql" in said
    run = dao.open_run(reported.runs / "draft")
    assert run.tasks().loc[0, ["sql", "gold_sql"]].str[-5:].tolist() == ["'jfk'", "'JFK'"] and "by tag" in run.charts()
    assert run.evaluate(metric="bird")["soft_f1"] > 0.4
    assert run.evaluate(metric=lambda gold, prediction: gold.sql == prediction.sql)["overall"]["perfect_tasks"] == 3


def test_a_zip_is_verified_on_the_database_that_its_reader_gives(reported):
    reported.dao("pack", "revised", "--zip", "proof.zip")
    with zipfile.ZipFile(reported.root / "proof.zip") as bundle:
        assert not [name for name in bundle.namelist() if name.endswith(".sqlite")]
    assert "no database to run it on" in reported.dao("verify", "proof.zip").stdout
    assert (
        strict_json(reported.dao("verify", "proof.zip", "--database", "flights.sqlite", "--json").stdout)[
            "rescored_tasks"
        ]
        == 24
    )
    other = sqlite_file(reported.root / "other.sqlite")
    assert "other data" in reported.dao("verify", "proof.zip", "--database", other).stdout
    write(reported.runs / "revised/task_18/prediction.sql", "SELECT 1")
    assert "task_18/prediction.sql" in reported.dao("verify", "revised", status=1).stdout


@in_a_loop
async def test_an_assistant_reads_both_queries_and_scores_again(reported):
    async with in_process(reported) as assistant:
        task = await assistant("get_task", run_id="draft", task_id="task_1")
        assert (task["sql"][-5:], task["gold_sql"][-5:]) == ("'jfk'", "'JFK'")
        assert "“planes” 0.00 on 2 tasks" in (await assistant("get_run", run_id="draft"))["weakest"][0]
        scored = await assistant("evaluate_run", run_id="draft", metric="spider", keep_distinct=True)
        assert "DISTINCT kept" in scored["runs"][0]["scoring"]


@pytest.fixture
def bird(project):
    question = {
        "question_id": 40,
        "db_id": "shop",
        "question": "Half of 7?",
        "evidence": "Round down.",
        "SQL": "SELECT 3 + 0 * count(*) FROM items",
    }
    write(project.dataset / "dev.json", [question])
    sqlite_file(project.dataset / "dev_databases/shop/shop.sqlite")
    described = "original_column_name,column_description\nprice,what it costs in €\n".encode("cp1252")
    write(project.dataset / "dev_databases/shop/database_description/items.csv", described)
    return project


@in_a_loop
async def test_an_assistant_solves_a_question_in_the_databases_own_dialect(bird):
    async with over_stdio(bird, "--solve") as assistant:
        briefing = (await assistant("start_task"))["briefing"]
        assert (
            all(part in briefing for part in ("a SQLite database", "Round down.", "price: what it costs"))
            and "0 *" not in briefing
        )
        assert json.loads((await assistant("execute_sql", sql="SELECT 7/2"))["output"])["rows"] == [[3]]
        assert "only one statement that reads" in await assistant.refused("execute_sql", sql="DROP TABLE items")
        await assistant("answer", sql="SELECT 7/2")
        run_id = (await assistant("finish_run"))["run_id"]
    assert dao.open_run(bird.runs / run_id).tasks().loc[0, ["final_score", "sql"]].tolist() == [1, "SELECT 7/2"]


PROGRAM = """
import json, os, pathlib, sqlite3
task = json.loads(pathlib.Path(os.environ["DAO_TASK_DIR"], "task.json").read_text())
assert sorted(task) == ["db_id", "dialect", "evidence", "question", "task_id"] and task["dialect"] == "sqlite"
sqlite3.connect(os.environ["DAO_DATABASE"]).execute("SELECT * FROM items")
query = "SELECT 7/2" if "DAO_GUIDANCE" in os.environ else "SELECT 3.5"
pathlib.Path(os.environ["DAO_OUTPUT_DIR"], "prediction.sql").write_text(f"```sql\\n{query}\\n```")
"""


@pytest.mark.parametrize(
    ("steering", "leaks"), [("Use whole numbers.", False), ("Try select 3 + 0 * COUNT(*)  from items", True)]
)
def test_a_program_is_run_and_rerun_on_it(bird, steering, leaks):
    bird.agent(type="command", command=[sys.executable, "-c", PROGRAM])
    assert (
        "The answer is 3.5 where gold has 3"
        in bird.dao("run", "agent.yaml", "--dataset", "bench", "--run-id", "r").stdout
    )
    (rerun,) = bird.rerun(everything=True, steering=steering)
    assert rerun.summary.overall.average_score == 1
    (plan,) = strict_json((bird.runs / "r/rerun_plans.json").read_text())["plans"]
    assert any("FROM items" in value for value in plan["tasks"][0]["leaked_values"]) == leaks


def test_a_folder_of_tasks_keeps_duckdbs_meaning_and_takes_a_query_in_place_of_a_table(project):
    for task_id in ("task_1", "task_2", "task_3"):
        project.task(task_id, "a\n2.5\n")
        sqlite_file(project.dataset / "input" / task_id / "context/shop.db")
    project.agent({"task_1": [call("answer", sql="SELECT count(*) / 2 FROM items")]})
    project.run(tasks=["task_1"])
    assert set(files_under(project.runs / "r/task_1")) == {"trace.json", "prediction.csv"}
    for task_id in ("task_2", "task_3"):
        write(project.runs / "r" / task_id / "prediction.sql", "SELECT count(*) / 2 FROM items")
    project.attempt("task_3", "a\n9\n")
    assert scores(project.evaluate()) == [1, 1, 0]


def test_other_columns_break_the_score_down_and_stay_text(project):
    teams = ["<b>red</b>", "<b>red</b>", "=blue", "=blue"]
    cases = [
        ("SELECT 1", f"SELECT {n} -- <img src=x>", {"Team": team, "note": f"free {n}"}) for n, team in enumerate(teams)
    ]
    score(project, cases)
    found = strict_json(project.dao("show", "p", "--json").stdout)["breakdowns"]
    assert {way: [(one["group"], one["score"]) for one in groups] for way, groups in found.items()} == {
        "column team": [("=blue", 0), ("<b>red</b>", 0.5)]
    }
    project.build()
    assert not any(b"<b>red" in page or b"<img src=x" in page for page in files_under(project.site).values())


def test_a_conversation_becomes_the_trace(project):
    asked = {"id": "1", "function": {"name": "run_sql", "arguments": '{"query": "SELECT 1"}'}}
    messages = [
        {"role": "user", "content": "One?"},
        {"role": "assistant", "content": [{"type": "text", "text": "Let me see."}], "tool_calls": [asked]},
        {"role": "tool", "tool_call_id": "1", "content": "[(1,)]"},
        {"role": "assistant", "content": "It is 1."},
    ]
    score(project, [("SELECT 1", {"sql": "SELECT 1", "messages": messages})])
    first, last = project.trace("task_0", "p")["steps"]
    assert (first["directive"], first["thought"], first["action_input"]) == (
        "One?",
        "Let me see.",
        {"query": "SELECT 1"},
    )
    assert (first["observation"]["content"], last["thought"], last["phase"]) == ("[(1,)]", "It is 1.", "answer")


def test_one_bad_file_makes_no_run(project):
    json_lines(project.root / "q.jsonl", [{"question": "A?", "answer": 1}, {"question": "B?", "answer": 2}])
    write(project.root / "good.csv", "answer\n1\n3\n")
    write(project.root / "bad.txt", "SELECT 1\n")
    assert "has 1 prediction" in project.dao("report", "good.csv", "bad.txt", "--dataset", "q.jsonl", status=2).stderr
    assert "with --dataset" in project.dao("report", "good.csv", status=2).stderr and dao.list_runs(project.runs) == []
    assert "good scores 0.50" in project.dao("report", "good.csv", "--dataset", "q.jsonl").stdout


def test_a_sheet_whose_gold_has_another_name_replaces_no_score(reported):
    before = files_under(reported.runs)
    write(reported.root / "answers.csv", "Question,Expected Answer\nHow many?,3\n")
    said = reported.dao("report", "draft", "--dataset", "answers.csv", status=2).stderr
    assert "`expected_answer`, which looks like gold" in said and files_under(reported.runs) == before


def test_a_missing_filter_a_missing_row_and_a_rounded_answer_are_called_that(project):
    members = "('Leeds', 1, 1.125), ('Leeds', 0, 2.25), ('Leeds', 1, 3), ('York', 1, 4)"
    sqlite_file(project.root / "m.db", ["CREATE TABLE m (city, active, fee)", f"INSERT INTO m VALUES {members}"])
    in_leeds, mean = "SELECT count(*) FROM m WHERE city = 'Leeds'", "SELECT avg(fee) FROM m"
    rows = f"a,How many active members live in Leeds?,{in_leeds} AND active = 1\nb,Mean fee?,{mean}\nc,One?,SELECT 1\n"
    write(project.root / "q.csv", f"id,question,sql\n{rows}")
    write(project.root / "one.csv", f"id,sql\na,{in_leeds}\nb,{mean}\n")
    write(project.root / "two.csv", 'id,sql\nb,"SELECT round(avg(fee), 2) FROM m"\n')
    said = project.dao("report", "one.csv", "two.csv", "--dataset", "q.csv", "--database", "m.db").stderr
    assert "one.csv has no prediction for c." in said
    assert "lacks the condition `active = 1`" in project.dao("explain", "one", "a").stdout
    compared = project.dao("compare", "one", "two", "--task", "b").stdout
    assert "The answer changed." in compared and "2.59 (A: 2.59375)" in compared
