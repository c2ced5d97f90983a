import shutil

import pytest

from dao.actions.score import EvaluationOptions, evaluate_runs
from dao.datasets.layouts import DatasetChoice
from dao.store.runs import find_runs
from tests.auditing.audited import audit_runs, by_task
from tests.project import call, copy_runs, strict_json, write


def agreed(project, *runs):
    return sorted(by_task(audit_runs(project, *runs), "consensus"))


def test_three_agents_that_agree_and_their_sound_twins(project):
    answers = {
        1: ["x,y\n7,b\n8,c\n", "y,x\nc,8.0\nb,7\n", "x,y\n7,b\n8,c\n", "x\n9\n"],
        2: ["a\n7\n", "a\n7\n", "a\n8\n", "a\n9\n"],
        3: ["a\n7\n", "a\n7\n", "a\n7\n", "a\n1\n"],
        4: ["a\n", "a\n", "a\n", "a\n"],
        5: ["a,b\n1,2\n"] * 4,
    }
    runs = ["react", "planner", "coder", "fourth"]
    for n, given in answers.items():
        project.task(f"task_{n}", question=f"What is {n}?")
        for run, prediction in zip(runs, given, strict=True):
            project.attempt(f"task_{n}", prediction, run=run)
    # They are scored first, since they have no score yet.
    (finding,) = strict_json(project.dao("audit", *runs, "--dataset", "bench", "--json").stdout)["findings"]
    assert (finding["kind"], finding["task_id"], finding["run_id"]) == ("consensus", "task_1", None)
    assert finding["sentence"].startswith("3 different agents (react, planner and coder) give the same answer")
    assert "consensus" in project.dao("audit", "react").stdout
    told = project.dao("audit", "react,planner", "coder")
    assert "react and planner count as one agent." in told.stdout and "consensus" not in told.stdout
    assert "found agreement in 1 task, which is now dropped" in told.stderr


def test_a_file_that_is_edited_and_reported_again_is_one_agent(project):
    write(project.root / "q.csv", "question,answer\nA?,1\nB?,2\n")
    for second in (3, 4, 5):
        write(project.root / "mine.csv", f"question,predicted_answer\nA?,7\nB?,{second}\n")
        project.dao("import", "mine.csv", "--dataset", "q.csv")
    told = project.dao("audit", "mine", "mine-2", "mine-3", "--dataset", "q.csv").stdout
    assert "mine, mine-2 and mine-3 count as one agent." in told and "consensus" not in told


def test_repeats_reruns_and_snapshots_of_our_own_agent_are_one_agent(project):
    project.task()
    project.agent({"task_1": [call("answer", columns=["a"], rows=[[7]])]}, type="react")
    common = ["--sandbox", "off"]
    project.dao("run", "agent.yaml", "--dataset", "bench", "--run-id", "r", "--repeats", "2", *common)
    project.dao("run", "--from-snapshot", "r-r1", "--run-id", "later", *common)
    project.rerun("r-r1", failed=True, steering="Look again.")
    own = [run.id for run in find_runs(project.runs)]
    for other in ("theirs", "third"):
        project.attempt(prediction="a\n7\n", run=other)
        project.evaluate(other)
    assert len(own) == 4 and agreed(project, *own, "theirs") == []
    assert agreed(project, *own, "theirs", "third") == [1]


@pytest.mark.parametrize("names", [("react-r2", "react_rerun"), ("monday", "tuesday")])
def test_on_kdd_repeats_and_copies_of_one_agent_are_not_independent(reference, project, names):
    copy_runs(reference / "kdd/scored-runs", project.runs)
    copy_runs(reference / "kdd/near-misses", project.runs)
    for name in names:
        shutil.copytree(project.runs / "react", project.runs / name)
    if names[0].startswith("react"):  # Only their names tell that these are repeats.
        for name, ending in zip(names, ("\n", "\n\n"), strict=True):
            for file in (project.runs / name).glob("*/prediction.csv"):
                file.write_text(file.read_text("utf-8") + ending, "utf-8")
    evaluate_runs(find_runs(project.runs), EvaluationOptions(DatasetChoice(reference / "kdd/dataset")))
    batches = [f"batch-{n}" for n in range(1, 6)]
    assert (
        agreed(project, "react", *names)
        == agreed(project, *batches)
        == agreed(project, "react", *names, *batches)
        == []
    )
    three = agreed(project, "react", "codeact-v2", "codeact-v3")
    assert three and agreed(project, "react", *names, "codeact-v2", "codeact-v3") == three
