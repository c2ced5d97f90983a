"""`dao explain` as a user meets it, and the cases just beside the plain one. The agents' replies are scripted."""

import json
import re

import duckdb
import pytest

import dao
from dao.datasets.layouts import DatasetChoice
from dao.errors import DaoError
from dao.evaluation.tool_errors import pattern_of
from dao.evidence.verify import verify
from dao.reading.disclosure import WITH_GOLD
from dao.reading.reader import RunReader
from dao.review.plans import PlanRequest, plan_rerun
from tests.explaining.library import LIBRARY, context, explain, explain_queries, result, score_queries
from tests.explaining.notebook import python_attempt
from tests.project import call, files_under, kit_step, kit_trace, write
from tests.questions import json_lines, sqlite_file
from tests.server.talking import in_a_loop, in_process

NOVELS = "SELECT title FROM books WHERE genre = 'novel'"
MISSPELT = NOVELS.replace("novel", "Novel")
GENRES, REPEATED = "SELECT DISTINCT genre FROM books", "SELECT genre FROM books"
BOTH = "SELECT DISTINCT reader FROM loans WHERE days >= 10", "SELECT reader FROM loans WHERE days > 12"
ENDLESS = "WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < 3000000) SELECT max(i) FROM n"
BY_DEFAULT = {"env": {"DAO_EXPLAIN_SECONDS": ""}}


def explained(project, *arguments):
    return json.loads(project.dao("explain", *arguments, "--json").stdout)


def test_causes_are_ranked_with_missing_tasks_and_what_each_alone_would_gain(project):
    pairs = [
        (NOVELS, MISSPELT),
        (NOVELS, MISSPELT),
        (GENRES, REPEATED),
        BOTH,
        (GENRES, GENRES),
        *[(GENRES, GENRES)] * 3,
    ]
    score_queries(project, pairs)
    project.dao(
        "import",
        json_lines(project.root / "part.jsonl", [{"id": n, "sql": sql} for n, (_, sql) in enumerate(pairs[:5])]),
        "--dataset",
        "questions.jsonl",
        "--database",
        "library.db",
    )
    for task in ("task_5", "task_6", "task_7"):
        assert not (project.runs / "part" / task).exists()
    project.dao("eval", "part")
    assert "Run `dao explain`" in project.dao("show", "part").stdout
    found = explained(project, "part")
    assert [(one["cause"], one["tasks"], one["score_lost"], one["gain"]) for one in found["causes"]] == [
        ("not_run", ["task_5", "task_6", "task_7"], 3 / 8, 3 / 8),
        ("literal_spelling", ["task_0", "task_1"], 2 / 8, 2 / 8),
        ("duplicate_rows", ["task_2"], 1 / 8, 1 / 8),
        ("wrong_comparison", ["task_3"], 1 / 8, 0),
    ]
    first = found["tasks"][0]
    assert (first["status"], first["repaired_sql"], first["step"]) == ("confirmed", NOVELS, None)
    assert [[edit[key] for key in ("kind", "clause", "before", "after")] for edit in first["edits"]] == [
        ["literal_spelling", "where", "'Novel'", "'novel'"]
    ]
    project.build()
    faces = [
        project.dao("show", "part").stdout,
        project.dao("ask", "part", "what should I fix first?").stdout,
        (project.runs / "part/baseline_evaluation/evaluation_report.md")
        .read_text("utf-8")
        .partition("## Recommendations")[2],
        (project.site / "runs/part/index.html").read_text("utf-8").partition("What should be fixed first?")[2],
    ]
    for text in faces:
        assert re.findall("Not in this run|Value spelt unlike the data|Duplicate rows", text)[:3] == [
            "Not in this run",
            "Value spelt unlike the data",
            "Duplicate rows",
        ]
    assert '<del class="dao-bad">&#39;Novel&#39;</del><ins class="dao-good">&#39;novel&#39;</ins>' in project.page(
        "task_0", "part"
    ).replace("&#x27;", "&#39;")
    assert dao.open_run(project.runs / "part").tasks().cause.tolist()[:3] == [
        "literal_spelling",
        "literal_spelling",
        "duplicate_rows",
    ]


def test_an_explanation_lasts_as_long_as_its_score(project):
    def known():
        return list(RunReader(project.open("p"), WITH_GOLD).explanations)

    explain_queries(project, [(NOVELS, MISSPELT), (GENRES, REPEATED)])
    project.dao("eval", "p")
    assert known() == ["task_0", "task_1"] and "Value spelt" in (
        project.runs / "p/baseline_evaluation/evaluation_report.md"
    ).read_text("utf-8")
    before = files_under(project.runs)
    explain(project, "p")
    assert files_under(project.runs) == before
    write(project.runs / "p/task_0/prediction.sql", "SELECT 1")
    assert known() == ["task_1"]
    assert "task_0 changed since. Run `dao eval`" in project.dao("explain", "p", status=2).stderr
    project.dao("eval", "p")
    assert known() == ["task_1"]
    assert [one["task_id"] for one in explained(project, "p", "task_0")["tasks"]] == ["task_0"] and known() == [
        "task_0",
        "task_1",
    ]
    sqlite_file(project.root / "library.db", ["UPDATE books SET genre = 'Novel' WHERE id = 22"])
    assert known() == []
    (project.root / "library.db").rename(project.root / "moved.db")
    assert "is not what was scored" in project.dao("explain", "p", "--database", "moved.db", status=2).stderr
    project.dao("eval", "p", "--database", "moved.db", "--metric", "spider")
    assert known() == []


def test_a_damaged_file_is_named_and_made_anew(project):
    explain_queries(project, [(NOVELS, MISSPELT)])
    write(project.runs / "p/explanations.json", '{"tasks": {"task_0"')
    assert "Warning: explanations.json" in project.dao("show", "p").stdout
    assert explain(project, "p")["task_0"].repaired_sql == NOVELS and "is made anew" in project.warnings[-1]


def test_explaining_after_a_pack_is_later_work_and_editing_an_explanation_is_not(project):
    def findings():
        return [(one.kind, one.path) for one in verify("p", project.runs, DatasetChoice()).findings]

    score_queries(project, [(NOVELS, MISSPELT), (GENRES, REPEATED)])
    explain(project, "p", task_id="task_0")
    project.dao("pack", "p")
    explain(project, "p")
    assert findings() == [("newer", "explanations.json")]
    file = project.runs / "p/explanations.json"
    write(file, file.read_text("utf-8").replace("matches nothing", "is fine"))
    assert findings() == [("changed", "explanations.json")]


def test_a_slow_query_ends_unexplained_and_can_be_given_longer(project):
    score_queries(project, [("SELECT 3000001", ENDLESS), (NOVELS, MISSPELT)])
    slow = explain(project, "p", task_id="task_0", seconds=0.05)["task_0"]
    assert (slow.status, slow.cause, slow.edits, slow.needs) == ("unexplained", "wrong_value", [], "time")
    assert "dao explain --seconds" in project.dao("show", "p").stdout
    assert explain(project, "p", seconds=120)["task_0"].needs is None


def test_a_query_that_only_ran_too_long_gets_no_other_cause(project):
    product = "SELECT count(*) FROM (WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n) SELECT i FROM n)"
    score_queries(project, [("SELECT count(*) FROM books", product)], query_seconds=0.2)
    found = explain(project, "p")["task_0"]
    assert (found.status, found.cause) == ("unexplained", "query_timeout")


def test_report_explains_by_default_within_a_limit_that_it_shows(project):
    score_queries(project, [(NOVELS, MISSPELT)])
    cut = project.dao("report", "p", "--explain-seconds", "0.0001")
    assert "the 0.0001 s of --explain-seconds ran out with 1 failure left" in cut.stderr and "Empty table" in cut.stdout
    whole = project.dao("report", "p", **BY_DEFAULT)
    assert "Explaining p, for up to 60 s" in whole.stderr and "Value spelt unlike the data" in whole.stdout


def test_a_run_names_the_step_in_which_a_fault_began_and_a_loop(project):
    look = call("execute_sql", sql="SELECT count(*) FROM book")
    script = {
        "task_1": [
            call("execute_sql", sql="SELECT 1"),
            call("execute_sql", sql="SELECT count(*) FROM books b WHERE b.genre = 'Novel'"),
            call("answer", sql=MISSPELT),
        ],
        "task_2": [call("execute_sql", sql="SELECT avg(price) FROM books"), call("answer", columns=["a"], rows=[[14]])],
        "task_3": [
            call("execute_sql", sql="SELECT title, pages FROM books WHERE pages > 333"),
            call("answer", columns=["a"], rows=[["Maps"], ["Stone"]]),
        ],
        "task_4": [look] * 4,
    }
    golds = ["title\nEmbers\nMaps\nTides\n", "a\n13.5\n", "a\nMaps\nStone\nSalt\n", "a\n7\n"]
    for task_id, gold in zip(script, golds, strict=True):
        project.task(task_id, gold, context=context())
    project.agent(script, max_steps=4)
    project.dao("run", "agent.yaml", "--dataset", "bench", "--run-id", "r", "--sandbox", "off", **BY_DEFAULT)
    found = RunReader(project.open(), WITH_GOLD).explanations
    assert [(one.cause, one.step) for one in found.values()] == [
        ("literal_spelling", 2),
        ("miscopied_result", 1),
        ("wrong_comparison", 1),
        ("loop", 1),
    ]
    assert re.fullmatch(
        "In step 2, .* With that one change the query of step 3 gives gold's 3 rows.", found["task_1"].sentence
    )
    assert "the same `execute_sql` call 4 times, and each failed" in found["task_4"].sentence
    (pattern,) = explained(project, "r")["tool_errors"]
    assert (pattern["calls"], pattern["tasks"], pattern["pattern"]) == (
        4,
        1,
        "Catalog Error: Table with name … does not exist!",
    )
    project.build()
    assert 'href="#step-2"' in project.page().partition("Which change makes it right?")[2].partition("<h2")[0]


@pytest.mark.parametrize(
    "messages",
    [
        ("no such column: a.name", "no such column: total"),
        ("KeyError: 'city' (line 3: df['city'])", "KeyError: 'Größe' (line 12: x = t['Größe'])"),
        (
            'Traceback (most recent call last):\n  File "a.py"\nValueError: 3 rows',
            "Traceback (most recent call last):\nValueError: 12 rows",
        ),
        ("There is no file doc/a.md.", "There is no file b.pdf."),
    ],
)
def test_errors_that_differ_only_in_names_share_a_pattern(messages):
    assert pattern_of(messages[0]) == pattern_of(messages[1]) != pattern_of("no such table: a")


def test_code_runs_again_only_when_asked_and_is_first_run_unchanged(project, bubblewrap):
    steps = ["import pandas as pd\nopen('ran', 'w')\nbooks = pd.read_csv('books.csv')", "print(books.pages.max())"]
    for task_id, answer in ("task_1", 451), ("task_2", 452):
        project.task(task_id, "a\n275\n", context=context())
        python_attempt(project, task_id, steps, [[answer]])
    project.evaluate()
    assert [(one.status, one.needs) for one in explain(project).values()] == [("unexplained", "replay")] * 2
    repaired, other = explain(project, replay=True).values()
    assert (repaired.step, repaired.repaired_code, repaired.needs) == (2, "print(books.pages.mean())", None)
    assert (other.status, other.edits) == (
        "unexplained",
        [],
    ) and "Run again unchanged, its Python doesn't give that answer" in other.sentence
    assert list(project.root.rglob("ran")) == []


def test_endless_code_ends_at_the_limit(project, bubblewrap):
    project.task("task_1", "a\n275\n", context=context())
    project.attempt(
        "task_1", "a\n1\n", kit_trace(kit_step("execute_python", action_input={"code": "while True: pass"}), rows=[[1]])
    )
    project.evaluate()
    found = explain(project, replay=True, seconds=0.5)["task_1"]
    assert (found.status, found.needs) == ("unexplained", "time")


def test_a_comparison_says_what_was_cured_and_brought_in(project):
    for run, answers in ("old", (MISSPELT, MISSPELT, GENRES)), ("new", (NOVELS, NOVELS, REPEATED)):
        score_queries(project, list(zip((NOVELS, NOVELS, GENRES), answers, strict=True)), run=run)
        explain(project, run)
    assert json.loads(project.dao("compare", "old", "new", "--json").stdout)["causes"] == [
        {"cause": "literal_spelling", "cured": ["task_0", "task_1"], "brought_in": []},
        {"cause": "duplicate_rows", "cured": [], "brought_in": ["task_2"]},
    ]
    assert re.search(
        r"Value spelt unlike the data +2 +0\nDuplicate rows +0 +1", project.dao("compare", "old", "new").stdout
    )


def test_advice_is_free_of_gold_and_a_repair_is_a_leak(project):
    explain_queries(
        project,
        [
            (NOVELS, MISSPELT),
            ("SELECT title FROM books WHERE pages >= 300", "SELECT title FROM books WHERE pages > 300"),
        ],
    )

    def leaks(**request):
        plan = plan_rerun(project.open("p"), PlanRequest(failed=True, new=True, **request))
        return [task.leaked_values for task in plan.tasks], plan.shared_steering

    found, advice = leaks(advice=True)
    assert found == [[], []] and "distinct values" in advice and "boundary" in advice
    assert leaks(steering="Use PAGES >= 300, and spell it novel.")[0] == [["novel"], ["pages >= 300"]]
    with pytest.raises(DaoError, match="No cause in right"):
        plan_rerun(
            score_queries(project, [(NOVELS, NOVELS)], run="right").run, PlanRequest(everything=True, advice=True)
        )


@pytest.mark.parametrize("engine", ["postgresql", "mariadb", "duckdb"])
def test_every_engine_gets_repairs_and_varied_databases(project, request, engine):
    if engine == "duckdb":
        with duckdb.connect(database := str(project.root / "library.duckdb")) as file:
            file.execute(";".join(LIBRARY))
    else:
        database = request.getfixturevalue(engine).create("library", LIBRARY)
    gold = "SELECT a.name FROM authors a JOIN books b ON b.author_id = a.id WHERE round(b.price) >= 24"
    novels = NOVELS.replace("novel", "novels")
    found = explain_queries(
        project, [(gold, gold.replace(">=", ">")), (None, novels, {"answer": result(NOVELS)})], database
    )
    assert [(one.status, one.repaired_sql) for one in found.values()] == [("confirmed", gold), ("matches", NOVELS)]


@in_a_loop
async def test_an_assistant_gets_the_repair_and_the_ranked_causes(project):
    score_queries(project, [(NOVELS, MISSPELT), (GENRES, GENRES)])
    project.dataset = project.root / "questions.jsonl"
    async with in_process(project) as assistant:
        await assistant("evaluate_run", run_id="p")
        (cause,) = (await assistant("get_run", run_id="p"))["causes"]
        assert (cause["cause"], cause["repaired"], cause["gain"]) == ("literal_spelling", 1, 0.5)
        repair = (await assistant("get_task", run_id="p", task_id="task_0"))["repair"]
        assert (repair["status"], repair["repaired"]) == ("confirmed", NOVELS)


def test_two_edits_of_one_condition_are_one_fault(project):
    gold, given = (
        "SELECT count(*) FROM books WHERE genre != 'novel'",
        "SELECT count(*) FROM books WHERE genre = 'poetry'",
    )
    (one,) = explain_queries(project, [(gold, given)]).values()
    assert (len(one.edits), "With that one change" in one.sentence, one.gain) == (2, True, 1)
