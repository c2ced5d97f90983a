import json

import pytest

from dao.actions.compare import cohort_of, compare_one_task, compare_runs
from dao.comparing.saved import read_comparisons
from dao.datasets.layouts import DatasetChoice
from dao.errors import DaoError
from dao.evidence.pack import draft_pack
from dao.evidence.run_evidence import RunEvidence
from dao.execution.start import RunRequest, start_runs
from dao.reading.disclosure import WITH_GOLD
from dao.reading.reader import ReaderCache, RunReader
from tests.project import ANSWER_ONE, files_under, kit_step, kit_trace, strict_json, write


def answer(project, run, outcomes, evaluate=True):
    for number, is_right in enumerate(outcomes, 1):
        project.attempt(f"task_{number}", f"a\n{is_right}\n", run=run)
        if not (project.dataset / f"input/task_{number}").exists():
            project.task(f"task_{number}")
    if evaluate:
        project.evaluate(run)


def test_the_json_of_a_comparison(looped):
    before = files_under(looped.runs)
    result = strict_json(looped.dao("compare", "r", "other", "--json").stdout)
    expected = {
        "pairs": 24,
        "mean_delta": 0.75,
        "improved": 18,
        "regressed": 0,
        "unchanged": 6,
        "readiness": "inferential",
        "verdict": "better",
    }
    assert {key: result[key] for key in expected} == expected
    assert result["mcnemar_p"] == result["permutation_p"] == pytest.approx(2 / 2**18)
    assert result["figures"]["execution_time"]["b"] == 12.5
    assert result["b"]["calibration"]["brier"] == pytest.approx((4 * 0.64 + 20 * 0.04) / 24)
    assert {tool["tool"]: (tool["calls_a"], tool["failed_a"], tool["calls_b"]) for tool in result["tools"]} == {
        "answer": (24, 0, 24),
        "execute_sql": (0, 0, 24),
        "no_such_tool": (1, 1, 0),
    }
    assert files_under(looped.runs) == before


def test_tasks_that_are_not_alike_are_listed_and_not_paired(project):
    answer(project, "a", "111111")
    project.task("task_1", gold="a\n0\n")
    project.task("task_2", question="Another?")
    project.task("task_7")
    answer(project, "b", "0000000")
    project.attempt("task_3", "a\n1\n", run="b")
    (project.runs / "b/task_4/prediction.csv").unlink()
    (project.runs / "b/task_4").rmdir()
    (result,) = compare_runs(["a", "b"], project.runs)
    assert {task.task_id: task.reason for task in result.unpaired} == {
        "task_1": "the gold differs",
        "task_2": "the question differs",
        "task_3": "changed in b after scoring",
    }
    assert (result.pairs, result.only_in_a, result.only_in_b) == (2, ["task_4"], ["task_7"])

    project.evaluate("a", penalty=0.5)
    (result,) = compare_runs(["a", "b"], project.runs)
    assert result.pairs == 0
    assert [str(change) for change in result.configuration] == ["scoring.penalty: 0.5 → 0.1"]


def test_repeats_are_averaged_within_a_task(project):
    for number, first in enumerate("11100"):
        answer(project, f"a{number}", first + "1" * 19)
    answer(project, "b", "1" * 20)
    (result,) = compare_runs(["a0,a1, a2,a3,a4,a0", "b"], project.runs)
    assert (result.pairs, result.mean_delta, result.mcnemar_p, result.permutation_p) == (
        20,
        pytest.approx(0.4 / 20),
        None,
        1,
    )
    two = result.a.repeats.reliability[1]
    assert (two.k, two.pass_at_k, two.pass_all_k) == pytest.approx((2, 19.9 / 20, 19.3 / 20))
    assert result.a.repeats.flaky_tasks == ["task_1"]


def test_several_against_one_baseline_get_holm(project):
    for run, right in (("base", 0), ("six", 6), ("none", 0)):
        answer(project, run, "1" * right + "0" * (20 - right))
    assert compare_runs(["base", "six"], project.runs)[0].verdict == "better"
    six, _ = compare_runs(["base", "six", "none"], project.runs)
    assert (six.permutation_p, six.holm_p, six.verdict) == (1 / 32, 1 / 16, "inconclusive")
    assert "p = 0.0625 after Holm's correction" in six.summary
    compare_runs(["base", "none"], project.runs, save=True)
    assert compare_runs(["base", "six"], project.runs, save=True)[0].verdict == "inconclusive"
    assert "verdict_six_against_base" not in [
        claim.id for claim in draft_pack(RunEvidence(RunReader(project.open("six"), WITH_GOLD))).claims.allowed
    ]


def test_every_field_of_the_configuration_and_the_id_of_repeats(project):
    project.task()
    for run, steps, prompt in (("a", 5, "One.\nTwo.\n"), ("b", 6, "One.\nThree.\n")):
        write(project.root / "prompt.md", prompt)
        agent = project.agent(script={"task_1": [ANSWER_ONE]}, max_steps=steps, instructions={"file": "prompt.md"})

        start_runs(
            RunRequest(
                agent, DatasetChoice(project.dataset), project.runs, run, repeats=2, arguments={"sandbox": "off"}
            )
        )
    (result,) = compare_runs(["a", "b"], project.runs)
    changes = {change.field: change for change in result.configuration}
    assert (result.b.runs, changes.keys()) == (
        ["b-r1", "b-r2"],
        {"max_steps", "prompt_version.body", "prompt_version.digest"},
    )
    assert changes["prompt_version.body"].lines[1:] == [" One.", "-Two.", "+Three."]
    with pytest.raises(DaoError, match="two single runs"):
        compare_one_task(["a", "b"], "task_1", project.runs)


def test_one_task(project):
    def sql(text, **more):
        return kit_step("execute_sql", action_input={"sql": text}, **more)

    project.attempt(
        prediction="k,v\nx,1\ny,2\n", trace=kit_trace(sql("SELECT 1"), sql("SELECT 2"), kit_step("answer")), run="a"
    )
    steps = sql("SELECT 1", thought="Other words."), kit_step("read_doc"), sql("SELECT 3"), kit_step("answer")
    project.attempt(prediction="k,v\ny,2.0\nx,5\n", trace=kit_trace(*steps), run="b")
    result = compare_one_task(["a", "b"], "task_1", project.runs)
    assert [(row.mark, row.a and row.a.index, row.b.index) for row in result.steps] == [
        ("same", 1, 1),
        ("only_b", None, 2),
        ("changed", 2, 3),
        ("same", 3, 4),
    ]
    assert result.first_difference == result.steps[1]
    assert [
        (cell.gold.raw, cell.predicted.raw)
        for row in result.prediction_diff.rows
        for cell in row.cells
        if cell.mark != "equal"
    ] == [("1", "5")]
    assert (result.prediction_changed, result.not_paired_because) == (True, "a has no evaluation")

    project.attempt(prediction="key,value\ny,2.0\nx,1\n", run="c")
    assert compare_one_task(["a", "c"], "task_1", project.runs).prediction_changed is False


def test_saving_adds_to_both_runs_and_repeats_nothing(looped):
    compare_runs(["r", "other"], looped.runs, save=True)
    compare_one_task(["r", "other"], "task_5", looped.runs, save=True)
    assert [(one.a, one.b) for one in read_comparisons(looped.open("other"))] == [(["../r"], ["."])] * 2


def test_a_rerun_against_its_source_is_not_shown_as_better(looped):
    text = looped.dao("compare", "r", "r-plan-1").stdout
    assert text.startswith("r-plan-1 (B) against r (A): needs a control")
    assert "the guidance for task_1 holds gold values" in text
    assert "task_2: The new trace contains 1 of the guidance's 5 terms (ledger); the original lacked ledger." in text


def test_the_cohort(looped):
    cohort = cohort_of(looped.open("r-plan-1"), ReaderCache(WITH_GOLD))
    assert (cohort.run_id, cohort.size, cohort.leaked_tasks) == ("r", 24, ["task_1"])
    assert (
        cohort.against_original.improved,
        cohort.against_original.regressed,
        cohort.control_against_original.unchanged,
    ) == (10, 1, 24)
    assert (cohort.against_control.pairs, cohort.fair_test.pairs, cohort.fair_test.verdict) == (24, 23, "better")
    assert (cohort.changed_predictions.count, cohort.steering_coverage.count) == (11, 11)
    assert {arm: rate.count for arm, rate in cohort.failure_rate.items()} == {
        "original": 22,
        "guided": 13,
        "control": 22,
    }
    assert cohort.figures["tool_failures"].delta == pytest.approx(-1 / 24)
    disclaimer = "Observed associations do not establish causation. Guided reruns differ in timing, model state, and execution context."
    assert json.loads((looped.runs / "r/cohort_guided_comparison.json").read_text())["disclaimer"] == disclaimer
    assert disclaimer in looped.dao("cohort", "other").stdout


def test_a_task_that_two_plans_reran_counts_once(looped):
    looped.rerun(tasks=["task_5", "task_6"], steering="Something else.")
    cohort = cohort_of(looped.open(), ReaderCache(WITH_GOLD))
    assert (cohort.size, cohort.against_original.pairs, cohort.against_original.mean_delta) == (
        24,
        24,
        pytest.approx(8 / 24),
    )
    assert (cohort.fair_test.mean_delta, cohort.against_original.mcnemar_p) == (pytest.approx(9 / 23), None)
    assert cohort.cautions[0].startswith("No control was run for plan-2.")
