"""Each kind of doubtful gold, beside a sound twin."""

import duckdb
import pytest

from dao.actions.audit import AuditOptions, audit
from dao.datasets.layouts import DatasetChoice
from dao.reading.disclosure import WITH_GOLD
from tests.auditing.audited import FIRM, audit_queries, audit_runs, by_task, firm
from tests.project import write
from tests.questions import json_lines, score

# The kind, the doubtful gold, what its sentence says, and the sound twin.
CASES = [
    ("empty_gold", "SELECT name FROM staff WHERE age > 20 AND name = 'Adda'", "No row has `name = 'Adda'`. `name` has `'Ada'`.", "SELECT name FROM staff WHERE age > 20 AND name = 'Ada'"),
    ("empty_gold", "SELECT count(*) FROM staff WHERE age > 50 AND team = 2", "a count of 0, so any query that finds nothing passes. Nothing meets `age > 50` and `team = 2` together", "SELECT min(age) - 29 FROM staff"),
    ("empty_gold", "SELECT max(age) FROM staff WHERE age > 70", "only a null, so any query that finds nothing passes. No row has `age > 70`.", "SELECT count(*) - count(name) FROM staff"),
    ("empty_gold", "SELECT team FROM staff GROUP BY team HAVING count(*) > 2", "Without `count(*) > 2` it finds something.", "SELECT team FROM staff GROUP BY team HAVING count(*) > 1"),
    ("empty_gold", "SELECT id FROM staff WHERE team = 1 INTERSECT SELECT id FROM staff WHERE team = 2", "Its INTERSECT leaves nothing", "SELECT id FROM staff WHERE team = 1 UNION SELECT id FROM staff WHERE team = 2"),
    ("empty_gold", "SELECT s.name FROM staff s JOIN teams t ON s.name = t.title", "The join on `s.name = t.title` matches no rows.", "SELECT s.name FROM staff s JOIN teams t ON s.team = t.id"),
    ("empty_gold", "SELECT n FROM (SELECT count(*) AS n FROM staff WHERE age > 90) AS c", "a count of 0", "SELECT n FROM (SELECT count(*) AS n FROM staff) AS c"),
    ("gold_tie", "SELECT name FROM staff ORDER BY age LIMIT 1", "`ORDER BY age LIMIT 1` keeps 1 of 2 rows that tie.", "SELECT name FROM staff ORDER BY age LIMIT 2"),
    ("gold_tie", "SELECT name FROM staff ORDER BY age LIMIT 2 OFFSET 1", "keeps 1 of 2 rows that tie.", "SELECT age FROM staff ORDER BY age LIMIT 1"),
    ("gold_tie", "SELECT title FROM teams WHERE id = (SELECT team FROM staff GROUP BY team ORDER BY count(*) DESC LIMIT 1)", "cuts between rows that tie.", "SELECT title FROM teams WHERE id = (SELECT team FROM staff GROUP BY team ORDER BY count(*) LIMIT 1)"),
    ("gold_tie", "SELECT * FROM teams LIMIT 2", "and no ORDER BY, so the engine chooses the rows.", "SELECT * FROM teams WHERE id = 1 LIMIT 2"),
    ("text_sorted", "SELECT name FROM staff ORDER BY desk DESC LIMIT 1", "so it gives “Ada”. Ranked as numbers, it gives “Cy”.", "SELECT name FROM staff ORDER BY floor DESC LIMIT 1"),
    ("text_sorted", "SELECT max(desk) FROM staff", "`desk` stores numbers as text", "SELECT max(floor), max(name) FROM staff"),
    ("text_sorted", "SELECT name, desk AS d FROM staff ORDER BY d", "`desk` stores numbers as text", "SELECT name FROM staff ORDER BY CAST(desk AS DECIMAL) DESC LIMIT 1"),
    ("text_sorted", "SELECT name FROM staff WHERE desk > '5'", "`desk` stores numbers as text", "SELECT name FROM staff WHERE floor > '05'"),
    ("gold_error", "SELECT nme FROM staff", "Gold's query fails: “", "SELECT name FROM staff"),
]  # fmt: skip
NULLS_FIRST = {"sqlite": "", "mariadb": "", "postgresql": " DESC", "duckdb": None}


@pytest.fixture(params=NULLS_FIRST)
def engine(request, project):
    if request.param == "duckdb":
        with duckdb.connect(project.root / "firm.duckdb") as database:
            database.execute(";".join(FIRM).replace(", FOREIGN KEY (boss) REFERENCES staff (id)", ""))
        return request.param, project.root / "firm.duckdb"
    if request.param == "sqlite":
        return request.param, firm(project)
    return request.param, request.getfixturevalue(request.param).create("firm", FIRM)


def test_each_kind_is_found_and_its_sound_twin_is_left_alone(project, engine):
    name, database = engine
    cases = list(CASES)
    if (way := NULLS_FIRST[name]) is not None:
        doubtful = f"SELECT name FROM staff ORDER BY bonus{way} LIMIT 1"
        cases.append(
            (
                "null_first",
                doubtful,
                "so it gives “Ben”. With nulls last",
                doubtful.replace("ORDER", "WHERE bonus > 0 ORDER"),
            )
        )
    meant = "SELECT name FROM staff ORDER BY bonus NULLS FIRST LIMIT 1"
    golds = [*(gold for case in cases for gold in case[1::2]), *[meant] * (name != "mariadb")]
    sheet = json_lines(project.root / "q.jsonl", [{"question": f"Q{n}?", "sql": sql} for n, sql in enumerate(golds)])
    report = audit([], AuditOptions(DatasetChoice(sheet, database=str(database))), WITH_GOLD)
    found = by_task(report)
    assert {n: [*kinds] for n, kinds in found.items()} == {2 * n: [case[0]] for n, case in enumerate(cases)}
    for n, (kind, _, words, _) in enumerate(cases):
        assert words in found[2 * n][kind].sentence and found[2 * n][kind].run_id is None
    assert report.unchecked == report.runs == [] and not project.runs.exists()


def test_a_tie_names_the_runs_that_picked_another_of_its_rows(project):
    gold = "SELECT name, age FROM staff ORDER BY age, 'a' LIMIT 1"
    answers = {
        "other": "SELECT age, name FROM staff ORDER BY age, id DESC LIMIT 1",
        "both": "SELECT name, age FROM staff WHERE age = 29",
        "wrong": "SELECT name, age FROM staff ORDER BY age DESC LIMIT 1",
        "same": gold,
    }
    for run, sql in answers.items():
        score(project, [(gold, sql)], firm(project), run)
    (tie,) = audit_runs(project, *answers).findings
    assert tie.picked_another == ["other", "both"] and tie.runs == list(answers)
    assert tie.sentence.endswith(" other and both failed for giving other rows of the tie.")


def test_one_question_with_two_golds(project):
    asked = [
        ("How many staff?", "SELECT count(*) FROM staff", ""),
        ("how  many STAFF", "SELECT count(bonus) FROM staff", ""),
        ("How many staff?", "SELECT count(*) FROM seniors", "Count only seniors."),
        ("Which teams?", "SELECT title, id FROM teams", ""),
        ("Which teams?", "SELECT id, title FROM teams ORDER BY id DESC", ""),
    ]
    report, _ = audit_queries(project, [(sql, sql, {"question": text, "evidence": hint}) for text, sql, hint in asked])
    assert [(one.task_id, one.kind, one.sentence) for one in report.findings] == [
        (f"task_{n}", "duplicate_question", f"task_{1 - n} asks the same question of the same data, but its gold is {4 + n}, and this one's is {5 - n}.")
        for n in (0, 1)
    ]  # fmt: skip


def test_gold_that_is_a_table(project):
    project.task("task_1", "name\n", "Who left?")
    project.task("task_2", "total\nNULL\n", "What is the total?")
    project.task("task_3", "n\n0\n", "How many left?")
    project.task("task_4", "balance\n0\n", "What is the balance?")
    project.task("task_5", "a\n1\n", "What is a?", {"t.csv": "a\n1\n"})
    project.task("task_6", "a\n2\n", "What is a?", {"t.csv": "a\n2\n"})
    project.task("task_7", "a\n3\n", "What is a?", {"t.csv": "a\n2\n"})
    project.task("task_8", None, "What has no gold?")
    project.task("task_9", question="What is damaged?")
    write(project.dataset / "output/task_9/gold.csv", b"")
    report = audit([], AuditOptions(DatasetChoice(project.dataset)), WITH_GOLD)
    assert {n: [*kinds] for n, kinds in by_task(report).items()} == {
        **{n: ["empty_gold"] for n in (1, 2, 3)},
        **{n: ["duplicate_question"] for n in (6, 7)},
        9: ["gold_error"],
    }
