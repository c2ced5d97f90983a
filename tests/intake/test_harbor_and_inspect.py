import json

from dao.actions.import_runs import import_runs
from dao.reading.disclosure import WITH_GOLD
from dao.reading.reader import RunReader
from tests.intake.test_conversations import as_atif
from tests.project import strict_json, write


def trial(job, folder, task, model, reward):
    write(job / folder / "agent/trajectory.json", as_atif([("42", None, None)]))
    about = {"name": "terminus", "model_info": {"name": model}}
    ending = (
        {"verifier_result": {"rewards": {"reward": reward}}}
        if reward is not None
        else {"exception_info": {"exception_type": "AgentTimeoutError", "exception_message": "Too slow."}}
    )
    write(job / folder / "result.json", {"task_name": task, "trial_name": folder, "agent_info": about} | ending)


def test_two_harbor_jobs_are_two_runs_that_pair(project):
    jobs = project.root / "jobs"
    trial(jobs / "old", "sales__Ab3xY9k", "sales", "small", 0)
    trial(jobs / "old", "stock__Qw8eR2t", "stock", "small", None)
    trial(jobs / "new", "sales__Zt5Hn8c", "sales", "large", 1)
    trial(jobs / "new", "stock__Lm4Pq7s", "stock", "large", 1)
    project.dao("import", "jobs")
    old, new = project.open("old"), project.open("new")
    assert old.task_ids == new.task_ids == ["sales", "stock"]
    assert [(run.imported.model, run.imported.scores["reward"].mean) for run in (old, new)] == [
        ("small", 0),
        ("large", 1),
    ]
    assert project.trace("stock", "old")["failure_reason"] == "AgentTimeoutError: Too slow."
    assert (
        "new/ was imported before" in project.dao("import", "jobs/new").stdout
        and len(list(project.runs.glob("[!.]*"))) == 2
    )
    for task in ("sales", "stock"):
        project.task(task, gold="a\n42\n")
    project.dao("eval", "old", "new", "--dataset", "bench")
    assert strict_json(project.dao("compare", "old", "new", "--json").stdout)["mean_delta"] == 0.5


def test_a_jobs_attempts_are_repeats(project):
    for folder, reward in ("sales__Ab3xY9k", 0), ("sales__Zt5Hn8c", 1):
        trial(project.root / "job", folder, "sales", "small", reward)
    assert [one.run.id for one in import_runs([project.root / "job"], project.runs)] == ["job-r1", "job-r2"]


def inspect_log(project, samples, accuracy=None, reducer=None, **header):
    """Each sample is its id, its epoch and its score."""
    messages = [{"role": "assistant", "content": "1"}]
    samples = [
        {"id": it, "epoch": epoch, "input": f"Q{it!r}", "messages": messages, "scores": {"match": {"value": value}}}
        for it, epoch, value in samples
    ]
    scores = [{"name": "match", "scorer": "match", "reducer": reducer, "metrics": {"accuracy": {"value": accuracy}}}]
    log = {"version": 2, "status": "success", "eval": {"task": "t"}, "results": {"scores": scores}, "samples": samples}
    imported = import_runs([write(project.root / "log.json", json.dumps(log | header))], project.runs)
    return [RunReader(one.run, WITH_GOLD) for one in imported]


def test_inspects_own_figure_is_quoted(project):
    (run,) = inspect_log(project, [(n, 1, value) for n, value in enumerate(["C", "wrong", "wrong", "wrong"])], 0.25)
    assert run.overview.imported_scores_in_words == "Its source scored it: match 0.25."
    about = {"task": "best", "config": {"epochs": 3}}
    runs = inspect_log(project, [(1, 1, "I"), (1, 2, "C"), (1, 3, "I")], 1.0, "max", eval=about)
    assert runs[0].overview.imported_scores_in_words == (
        "Its source scored it: match 1.00. That figure for match is its accuracy, by max over 3 epochs; "
        "the plain mean of this run's tasks is 0.00."
    )


def test_an_aborted_log_is_no_whole_run_wherever_it_is_shown(project):
    about = {"task": "t", "dataset": {"samples": 24}}
    inspect_log(project, [(n, 1, "C") for n in range(4)], status="error", eval=about, results=None)
    project.build()
    shown = [
        project.dao("show", "t").stdout,
        project.dao("ask", "what is the score?").stdout,
        (project.site / "runs/t/index.html").read_text(),
    ]
    assert all("ended with an error, and has 4 of its 24 tasks" in " ".join(text.split()) for text in shown)


def test_ids_that_differ_stay_different_tasks(project):
    ids = ["a/b", "a_b", "A_b", "a b", "é", "e", "evaluation.json", "x" * 300, "x" * 301]
    (run,) = inspect_log(project, [(it, 1, "C") for it in ids], 1.0)
    assert len({task_id.casefold() for task_id in run.run.task_ids}) == len(ids)
