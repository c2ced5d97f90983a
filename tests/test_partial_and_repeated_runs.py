import pytest

from tests.project import call, kit_step, kit_trace, strict_json, write

RIGHT, WRONG = "a\n1\n", "a\n2\n"


def scored(project, run, answers, **options):
    for number in range(1, 5):
        project.task(f"task_{number}")
    for number, answer in enumerate(answers, 1):
        project.attempt(f"task_{number}", answer, run=run)
    project.evaluate(run, **options)


def test_both_means_stand_together_and_missing_tasks_pass_no_gate(project):
    scored(project, "half", [RIGHT] * 2)
    other = "With those as 0, as a benchmark counts them, the score is 0.500."
    for words in (
        ["show", "half"],
        ["ask", "what is the score?"],
        ["pack", "half"],
        ["gate", "half", "--min-score", "0.5"],
    ):
        assert other in " ".join(project.dao(*words).stdout.split())
    assert "only because tasks are missing" in project.dao("gate", "half", "--min-score", "0.6", status=3).stdout
    scored(project, "half", [RIGHT] * 2, all_tasks=True)
    scored(project, "whole", [RIGHT, RIGHT, WRONG, WRONG], all_tasks=True)
    assert "without them it is 1.000" in project.dao("show", "half").stdout
    for run, baseline in ("half", "whole"), ("whole", "half"):
        assert (
            "half lacks 2 tasks that the other side ran"
            in project.dao("gate", run, "--baseline", baseline, status=3).stdout
        )


def test_a_groups_name_works_as_a_runs_does(project):
    for number in (1, 2):
        project.task(f"task_{number}")
    project.agent({f"task_{number}": [call("answer", columns=["a"], rows=[[1]])] for number in (1, 2)})
    project.dao("run", "agent.yaml", "--dataset", "bench", "--run-id", "base", "--repeats", "2", "--sandbox", "off")
    project.attempt("task_2", WRONG, run="base-r2")
    assert len(strict_json(project.dao("eval", "base", "--json").stdout)) == 2
    shown = strict_json(project.dao("show", "base", "--json").stdout)
    assert (shown["score"], shown["flaky_tasks"]) == (0.75, ["task_2"])
    assert [(one["pass_at_k"], one["pass_all_k"]) for one in shown["chances"]] == [(0.75, 0.75), (1, 0.5)]
    project.dao("build", "base", "--out", "site")
    spread = "The repeats range from 0.50 to 1.00."
    texts = [
        project.dao(*words).stdout
        for words in (["show", "base"], ["show", "base-r1"], ["ask", "score?", "--run", "base"])
    ]
    assert all(
        spread in " ".join(text.split()) for text in (*texts, (project.site / "runs/base-r2/index.html").read_text())
    )
    project.dao("gate", "base", "--min-score", "0.75")
    project.dao("gate", "base", "--min-score", "0.8", status=1)
    assert "base-r2:" in project.dao("explain", "base").stdout
    assert (
        "Perfect in some runs and not in others: 1 task, task_2." in project.dao("ask", "which tasks are flaky?").stdout
    )
    assert "has the repeats base-r1 and base-r2" in project.dao("rerun", "list", "base", status=2).stderr
    project.dao("pack", "base")
    assert len([*project.runs.glob("base-r?/evidence_pack.json")]) == 2


@pytest.mark.parametrize(
    ("question", "said"),
    [
        ("What is the score of quick?", "quick scores 0.250"),
        ("Which tasks fail in every run?", "Failed in every run that has it: 1 task, task_4."),
        ("Which tasks does no run solve?", "Failed in every run that has it: 1 task, task_4."),
        ("Which tasks pass in all runs?", "Perfect in every run that has it: 1 task, task_1."),
        ("Which run is best?", "- slow: 0.750"),
        ("Which tool is used most in every run?", "No rule fits"),
        ("What is the score?", "3 perfect (75%; 95% interval 30% to 95%)"),
    ],
)
def test_ask_is_about_the_runs_that_the_question_names(project, question, said):
    scored(project, "slow", [RIGHT, RIGHT, RIGHT, WRONG])
    scored(project, "quick", [RIGHT, WRONG, WRONG, WRONG])
    assert said in project.dao("ask", question, "--run", "slow").stdout


def test_a_long_id_and_a_long_trace_leave_the_rest_readable(project):
    project.task(long := "task_" + "x" * 195)
    project.attempt(long, WRONG, kit_trace(*[kit_step("look", "no such table", ok=False)] * 2000))
    project.evaluate()
    shown = project.dao("show", "r", env={"COLUMNS": "80"}).stdout
    assert (
        "x…x" in shown
        and "0.00" in shown.partition("x…x")[2]
        and "no such table" in shown
        and "no message" not in shown
    )
    steps = project.dao("show", "r", long).stdout
    assert len(steps) < 10_000 and "1,950 steps left out here, of which 1,950 failed" in steps and "Step 2000:" in steps


@pytest.mark.parametrize("gold", ["Zoë,1.5\nBob,2\n", "Zoë,x\nBob,y\n"])
def test_gold_without_a_header_is_named(project, gold):
    project.task(gold=gold)
    project.attempt(prediction="name,n\n" + gold)
    assert project.evaluate().tasks["task_1"].root_cause == "gold_header"
    assert ("may lack a header" in project.dao("dataset", "check", "bench").stdout) == ("1.5" in gold)


def test_a_tab_after_a_colon_is_no_indentation(project):
    from dao.config.loader import load_agent

    config = load_agent(write(project.root / "a.yaml", "max_steps:\t5\t# few\nmodel:\n  name:\t m\n")).config
    assert (config.max_steps, config.model.name) == (5, "m")
