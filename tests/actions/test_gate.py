import pytest

from dao.actions.gate import GateLimits, gate
from dao.actions.gate_summary import gate_summary
from dao.actions.score import EvaluationOptions, evaluate_run
from dao.datasets.layouts import DatasetChoice
from dao.errors import DaoError
from dao.reading.disclosure import WITH_GOLD
from dao.reading.reader import RunReader
from tests.decisions.authored import check, rule, ruleset
from tests.project import ROOT, copy_runs, strict_json, write

STRICT = ROOT / "examples/decisions/rulesets/strict-gate.yaml"


def judged(project, run, baseline=None, **limits):
    return gate(
        RunReader(project.open(run), WITH_GOLD),
        [RunReader(project.open(baseline), WITH_GOLD)] if baseline else [],
        GateLimits(**limits),
    )


def scored(project, run, answers):
    for number, answer in enumerate(answers):
        project.task(f"task_{number}")
        project.attempt(f"task_{number}", f"a\n{answer}\n", run=run)
    project.evaluate(run)


def test_the_gate_on_real_runs(project, reference):
    copy_runs(reference / "kdd/scored-runs", project.runs)

    def score(all_tasks):
        for name in ("react", "codeact-v2"):
            evaluate_run(
                project.open(name),
                EvaluationOptions(DatasetChoice(reference / "kdd/dataset"), None, 0.5, False, all_tasks),
            )

    score(all_tasks=True)
    # Each lacks tasks that the other ran, so no comparison of the two passes unseen.
    assert judged(project, "codeact-v2", "react", min_score=0.57, max_regressions=3).outcome == "review"
    assert judged(project, "codeact-v2", min_score=0.57).outcome == "pass"
    assert judged(project, "codeact-v2", min_score=0.58).outcome == "fail"
    assert [
        judged(project, *pair, ruleset=STRICT).outcome for pair in (("react", "codeact-v2"), ("codeact-v2", "react"))
    ] == ["fail", "review"]
    text = project.dao(
        "gate", "codeact-v2", "--baseline", "react", "--max-regressions", 2, "--summary", "s.md", status=1
    ).stdout
    assert "| max-regressions | fail | /comparison/regressed is 3 (the rule: above 2) |" in text
    assert (project.root / "s.md").read_text("utf-8").strip() == text.strip()
    score(all_tasks=False)
    report = strict_json(
        project.dao("gate", "codeact-v2", "--baseline", "react", "--max-regressions", 50, "--json", status=3).stdout
    )
    assert report["result"]["spec"]["matchedRules"] == ["lacks-baseline-tasks"]


def test_with_only_a_baseline_it_fails_what_is_significantly_worse(project):
    scored(project, "few", [1, 1]), scored(project, "fewer", [1, 0])
    (
        scored(project, "old", [1] * 24),
        scored(project, "bad", [0] * 10 + [1] * 14),
        scored(project, "unlucky", [0] + [1] * 23),
    )
    assert [judged(project, *pair).outcome for pair in (("bad", "old"), ("unlucky", "old"), ("old", "bad"))] == [
        "fail",
        "pass",
        "pass",
    ]
    assert [judged(project, *pair).outcome for pair in (("fewer", "few"), ("few", "fewer"), ("few", "few"))] == [
        "review",
        "pass",
        "review",
    ]
    assert judged(project, "fewer", min_score=0.5).outcome == "pass"


def test_what_is_unknown_never_passes_whatever_the_ruleset(project):
    always = write(project.root / "a/rules.json", ruleset([rule("yes", check("exists", ""), "pass")]))
    tokens = write(
        project.root / "b/rules.json",
        ruleset([rule("dear", check("gt", "/run/overall/average_tokens", 9), "fail")], defaultOutcome="pass"),
    )
    scored(project, "old", [1, 1]), scored(project, "new", [1, 1]), scored(project, "part", [1])
    project.attempt("task_0", "a\n1\n", run="unscored")
    assert judged(project, "new", "old", ruleset=always).outcome == "pass"

    def doubt(*runs, rules=always):
        report = judged(project, *runs, ruleset=rules)
        assert report.outcome == "review"
        return " ".join(report.doubts)

    assert "no figure at /run/overall/average_tokens" in doubt("new", rules=tokens)
    assert "lacks 1 task of the baseline" in doubt("part", "old")
    assert "no evaluation" in doubt("unscored")
    assert "No task could be paired" in doubt("new", "unscored")
    assert judged(project, "unscored", min_score=0).outcome == "review"
    project.attempt("task_1", "a\n0\n", run="new")
    assert "out of date" in doubt("new")


def test_the_summary_keeps_names_as_text_and_wrong_calls_are_refused(project):
    scored(project, name := "[x](y) <b>|@all", [1])
    assert not set("[<@") & set(gate_summary(judged(project, name, min_score=1)))
    for limits in (
        {},
        {"max_regressions": 0},
        {"min_score": 60},
        {"min_score": float("nan")},
        {"min_score": 0, "ruleset": STRICT},
    ):
        with pytest.raises(DaoError):
            judged(project, name, **limits)
