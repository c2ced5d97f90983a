"""What an audit leaves behind, and where it shows."""

import json
import zipfile

import pytest

import dao
from dao.ask.intents import read_question
from tests.auditing.audited import FIRM, audit_runs, firm
from tests.project import files_under, strict_json, write
from tests.questions import score, sqlite_file

SOUND, LUCKY, WRONG = (f"SELECT name FROM staff WHERE age {test}" for test in ("> 30", ">= 30", "< 30"))
EMPTY = "SELECT name FROM staff WHERE name = 'Zed'"


def cases(on_empty, first=SOUND):
    """Tasks 10 to 16 have gold that finds nothing, and the other 21 have sound gold."""
    return [
        (SOUND, first),
        *[(SOUND, SOUND)] * 7,
        *[(SOUND, WRONG)] * 2,
        *[(EMPTY, on_empty)] * 7,
        *[(SOUND, SOUND)] * 11,
    ]


@pytest.fixture
def audited(project):
    score(project, cases(WRONG), firm(project), "old")
    score(project, cases(EMPTY, LUCKY), firm(project), "new")
    audit_runs(project, "old", "new")
    return project


def as_json(project, *words, **options):
    return strict_json(project.dao(*words, "--json", **options).stdout)


def test_it_changes_no_score_and_a_second_one_changes_nothing(project):
    score(project, cases(EMPTY, LUCKY), firm(project), "new")
    before = files_under(project.runs)
    first = as_json(project, "audit")
    after = files_under(project.runs)
    assert {name for name in after if after[name] != before.get(name)} <= {"new/audit.json", "new/.audit.json.lock"}
    assert (
        as_json(project, "audit", "new", "--dataset", "questions.jsonl") == first and files_under(project.runs) == after
    )
    assert {"kind", "task_id", "run_id", "sentence", "witness_sql"} <= first["findings"][0].keys()
    audit = first["runs"][0]["audit"]
    assert (audit["doubtful_tasks"], audit["doubtful_gold"], audit["lucky_passes"], audit["tasks_left"]) == (
        8,
        7,
        1,
        20,
    )
    assert first["runs"][0]["score"] == 26 / 28 and audit["score_without_doubtful"] == 18 / 20
    run = dao.open_run("new", project.runs)
    assert run.audit() == first and list(run.tasks().doubts.dropna()) == ["lucky_pass", *["empty_gold"] * 7]


def test_every_face_gives_the_score_without_them_and_marks_them(audited):
    without = "Without 8 doubtful tasks (7 with doubtful gold, 1 lucky pass), the score is 0.900 on 20 tasks."
    for words in (
        ["show", "new"],
        ["ask", "can I trust this score?", "--run", "new"],
        ["pack", "new"],
        ["eval", "new"],
    ):
        assert without in audited.dao(*words).stdout
    assert audited.dao("show", "new").stdout.count("[Doubtful: ") == 8
    assert "Gold's result: no rows" in audited.dao("show", "new", "task_0").stdout
    assert "0.90" in next(line for line in audited.dao("runs").stdout.splitlines() if line.startswith("new"))
    assert "task_10: Gold gives no rows" in audited.dao("ask", "which gold looks wrong?", "--run", "new").stdout
    compared = as_json(audited, "compare", "old", "new", "--save")
    audit = compared["without_doubtful"]
    assert (compared["verdict"], audit["survives"], audit["pairs"], audit["mean_delta"]) == ("better", False, 20, 0)

    audited.build()
    pages = {name: content.decode() for name, content in files_under(audited.site).items() if name.endswith(".html")}
    comparison = next(name for name in pages if "/compare-" in name and name.count("/") == 2)
    marks = {"runs/new/index.html": 7, "tasks/index.html": 7, "tasks/task_10/index.html": 2, comparison: 8}
    assert {name: pages[name].count(">? doubtful<") for name in marks} == marks
    assert all(
        "0.90" in pages[name] for name in ("index.html", "runs/index.html", "runs/new/index.html", "audit/index.html")
    )
    assert all(
        "the verdict does not survive" in pages[name]
        for name in (comparison, "audit/index.html", "runs/new/evidence.html")
    )
    assert all("<td>30</td>" in pages[name] for name in ("audit/index.html", "runs/new/tasks/task_0.html"))


def test_a_ruling_stays_with_its_data(audited):
    score(audited, cases(SOUND), sqlite_file(audited.root / "other.db", [*FIRM, "DELETE FROM breaks"]), "elsewhere")
    told = audited.dao("review", "add", "new", "task_11", "--gold-ok", "--note", "Nobody is that old.").stdout
    assert "old" in told and "elsewhere" not in told
    assert "doubtful gold in 6 tasks" in audited.dao("audit", "new").stdout


def test_a_ruling_reaches_every_run_and_lapses_when_that_gold_changes(audited):
    def doubtful(run):
        return {
            task["task_id"]: task["doubts"] for task in as_json(audited, "show", run)["task_lines"] if task["doubts"]
        }

    assert "with its reason" in audited.dao("review", "add", "new", "task_1", "--gold-wrong", status=2).stderr
    audited.dao("review", "add", "new", "task_1", "--gold-wrong", "--gold-ok", "--note", "x", status=2)
    for task, flag in (
        ("task_1", "--gold-ok"),
        ("task_1", "--gold-wrong"),
        ("task_10", "--gold-ok"),
        ("task_0", "--gold-ok"),
    ):
        audited.dao("review", "add", "new", task, flag, "--note", f"<b>{flag}</b>")
    score(audited, cases(SOUND), firm(audited), "later")
    assert audit_runs(audited, "later").findings[0].ruling.reason == "<b>--gold-ok</b>"
    expected = {"task_1": ["ruled_wrong"]} | {f"task_{n}": ["empty_gold"] for n in range(11, 17)}
    assert doubtful("old") == doubtful("later") == expected and doubtful("new") == expected | {"task_0": ["lucky_pass"]}
    alone = as_json(audited, "audit", "--dataset", "questions.jsonl", "--database", "firm.db")
    assert [bool(one["ruling"]) for one in alone["findings"]] == [True] + [False] * 6
    audited.build()
    assert "&lt;b&gt;--gold-wrong" in audited.page("task_1", "old")

    sheet = audited.root / "questions.jsonl"
    write(sheet, sheet.read_text().replace('"Q1?", "sql": "SELECT name', '"Q1?", "sql": "SELECT  name'))
    for _ in ("before it is scored again", "and after"):
        states = [one["state"] for one in as_json(audited, "review", "list", "new")["rulings"]]
        assert states == ["lapsed", "lapsed", "holds", "holds"] and "task_1" not in doubtful("new")
        assert "out of date" in audited.dao("audit", "old", status=2).stderr
        audited.dao("eval", "new")
    assert "The ruling on task_1 has lapsed" in audited.dao("audit", "new").stdout


def test_a_changed_answer_loses_its_finding(audited):
    write(audited.runs / "new/task_0/prediction.sql", SOUND)
    assert as_json(audited, "show", "new", "task_0")["findings"] == []
    audited.dao("eval", "new")
    assert as_json(audited, "show", "new")["audit"]["unaudited_tasks"] == 1
    assert audit_runs(audited, "new").runs[0].audit.lucky_passes == 0


def test_verify_recomputes_it_and_tells_a_later_audit_from_an_edited_one(project):
    for run, on_empty in (("old", WRONG), ("new", EMPTY)):
        score(project, cases(on_empty), firm(project), run)
    project.dao("compare", "old", "new", "--save")
    project.dao("pack", "new")
    audit_runs(project, "old", "new")
    assert as_json(project, "verify", "new")["result"] == "newer"

    project.dao("pack", "new")
    claims = json.loads((project.runs / "new/evidence_pack.json").read_text())["claims"]
    figures = {claim["id"]: claim["figure"] for claim in claims["allowed"]}
    assert (figures["score_without_doubtful"], figures["without_doubtful_new_against_old"]) == (19 / 21, 0)
    assert "audited_verdict_new_against_old" in [claim["id"] for claim in claims["unsupported"]]
    assert as_json(project, "verify", "new")["result"] == "intact"
    project.dao("review", "add", "old", "task_3", "--gold-wrong", "--note", "It is.")
    assert as_json(project, "verify", "new")["result"] == "newer"

    file = project.runs / "old/audit.json"
    write(file, file.read_text().replace('"empty_gold"', '"gold_tie"', 1))
    findings = as_json(project, "verify", "new", status=1)["findings"]
    assert {"kind": "changed", "path": "../old/audit.json", "detail": "its entry 1"} in findings


@pytest.mark.parametrize("hidden", [False, True])
def test_a_zip_verifies_and_without_gold_tells_only_that_a_task_is_doubtful(audited, hidden):
    audited.dao("review", "add", "new", "task_1", "--gold-wrong", "--note", "It is Zed.")
    assert (
        "the score is 0.895 on 19 tasks"
        in audited.dao("pack", "new", "--zip", "p.zip", *["--hide-gold"] * hidden).stdout
    )
    assert as_json(audited, "verify", "p.zip")["result"] == "intact"
    with zipfile.ZipFile(audited.root / "p.zip") as bundle:
        text = b" ".join(
            bundle.read(name) for name in bundle.namelist() if "audit" in name or "ruling" in name or ".html" in name
        )
    assert {secret in text for secret in (b"It is Zed", b"empty_gold", b"finds nothing", b"INSERT INTO")} == {
        not hidden
    }


def test_report_audits_within_its_time_and_audit_goes_on(project):
    score(project, cases(EMPTY, LUCKY), firm(project), "new")
    report = ["report", "new.jsonl", "--dataset", "questions.jsonl", "--database", "firm.db"]
    cut = project.dao(*report, "--audit-seconds", "0.000001")
    assert "ran out with 28 tasks left to audit" in cut.stderr and "doubtful" not in cut.stdout
    assert "Without 8 doubtful tasks" in project.dao(*report, env={"DAO_AUDIT_SECONDS": ""}).stdout


def test_a_check_that_runs_out_of_time_says_so_and_gets_another_try(project):
    slow = "SELECT name FROM staff WHERE age >= 30 AND (WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < 300000) SELECT max(i) FROM n)"
    score(project, [(SOUND, slow)], firm(project))
    assert [one.why for one in audit_runs(project, "p", seconds=0.01).unchecked if one.run_id] == ["time"]
    assert [one.kind for one in audit_runs(project, "p", seconds=120).findings] == ["lucky_pass"]


def test_a_damaged_audit_costs_only_itself(audited):
    write(audited.runs / "new/audit.json", "{")
    shown = as_json(audited, "show", "new")
    assert shown["audit"] is None and shown["summary"] and "audit.json" in shown["damage"][0]
    assert "audit.json" in audited.dao("audit", "new", status=2).stderr


@pytest.mark.parametrize(
    ("question", "scope", "intent"),
    [
        *((text, "run", "trust") for text in ("Can I trust this score?", "should we believe these numbers", "any lucky passes?", "what did the audit find")),
        *((text, "run", "doubtful_gold") for text in ("Which gold looks wrong?", "are there errors in the ground truth", "which tasks are doubtful")),
        ("is the gold of task_1 wrong?", "task", "doubtful_gold"),
        ("what is the gold of task_1?", "task", "answer_vs_gold"),
    ],
)  # fmt: skip
def test_ask_knows_the_questions(question, scope, intent):
    assert read_question(question, scope).intent == intent
