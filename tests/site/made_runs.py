"""Runs of every kind that a folder collects. The replies are scripted."""

import json

from dao.datasets.layouts import DatasetChoice
from dao.execution.start import RunRequest, start_runs
from tests.project import call, write


def with_tasks(project, number):
    for one in range(1, number + 1):
        project.task(f"task_{one}", question=f"What is entry {one}?", difficulty=["easy", "hard"][one > number // 2])


def make_run(project, name, right, repeats=1, **arguments):
    """It answers the tasks with these numbers rightly, and is scored."""
    numbers = range(1, len([*project.dataset.glob("input/*")]) + 1)
    project.agent({f"task_{n}": [call("answer", columns=["a"], rows=[[int(n in right)]])] for n in numbers})
    request = RunRequest(
        project.root / "agent.yaml",
        DatasetChoice(project.dataset),
        project.runs,
        name,
        repeats=repeats,
        arguments=arguments | {"sandbox": "off"},
    )
    for run in start_runs(request, project.warnings):
        project.evaluate(run.id)


def stop_after(project, name, tasks):
    """Makes a finished run one that was cancelled."""
    folder = project.runs / name
    manifest = json.loads((folder / "run_manifest.json").read_text("utf-8"))
    manifest["status"], manifest["attempts"][-1]["stopped_by"] = "stopped", "cancelled"
    write(folder / "run_manifest.json", manifest)
    for task_id in manifest["tasks"][tasks:]:
        for file in (folder / task_id).iterdir():
            file.unlink()
    project.evaluate(name)
