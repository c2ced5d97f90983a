"""Scoring is stopped before each of its file operations in turn, by Ctrl-C or by a kill."""

import itertools
import os
import shutil
import sys

import pytest

from dao.actions.pack import export_pack
from dao.actions.score import EvaluationOptions, evaluate_run
from dao.datasets.layouts import DatasetChoice
from dao.errors import DaoError, FileError
from dao.evidence.verify import verify
from dao.reading.disclosure import WITH_GOLD
from dao.reading.reader import RunReader
from dao.reading.task_views import view_tasks
from tests.project import Project, files_under, write

CHANGES = {"os.rename", "os.remove", "os.mkdir", "os.rmdir", "shutil.rmtree"}
STOPPED, FINISHED = 3, 0


def score_until(project, operations, how, **options):
    """In a process of its own, since an audit hook can't be removed. Returns whether it was stopped."""
    if (child := os.fork()) == 0:
        counter = itertools.count()

        def stop(event, arguments):
            is_change = event in CHANGES or (event == "open" and arguments[2] & (os.O_WRONLY | os.O_RDWR))
            if is_change and next(counter) == operations:
                if how == "kill":
                    os._exit(STOPPED)
                raise KeyboardInterrupt

        status = 1
        try:
            sys.addaudithook(stop)
            evaluate_run(project.open(), EvaluationOptions(DatasetChoice(project.root / "new"), **options))
            status = FINISHED
        except KeyboardInterrupt:
            status = STOPPED
        finally:
            os._exit(status)
    status = os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])
    assert status in (STOPPED, FINISHED)
    return status == STOPPED


def as_read(project):
    reader = RunReader(project.open(), WITH_GOLD)
    tasks = [(task.task_id, task.score, task.diagnosis) for task in view_tasks(reader)]
    return tasks if reader.evaluation else " ".join(reader.damage) or "never scored"


def stored_files(project):
    return {name: content for name, content in files_under(project.runs / "r").items() if not name.startswith(".")}


@pytest.fixture(params=["scored", pytest.param("unscored", marks=pytest.mark.thorough)])
def before(request, tmp_path):
    """The new gold turns each score round, and the new evaluation lacks a task of the old."""
    project = Project(tmp_path / "before")
    for number, (old, new) in enumerate([(5, 7), (7, 5)], 1):
        project.task(f"task_{number}", f"a\n{old}\n")
        project.attempt(f"task_{number}", "a\n5\n")
        write(project.root / f"new/input/task_{number}/task.json", {"question": "What is a?"})
        write(project.root / f"new/output/task_{number}/gold.csv", f"a\n{new}\n")
    project.task("task_3")
    if request.param == "scored":
        project.evaluate(all_tasks=True)
        write(project.runs / "r/evaluation/notes.txt", "Mine.")
        export_pack(project.open(), WITH_GOLD)
    return project


@pytest.mark.parametrize("how", ["ctrl-c", "kill"])
def test_it_reads_as_all_old_all_new_or_out_of_date(before, tmp_path, how):
    def copy(name):
        return Project(shutil.copytree(before.root, tmp_path / str(name)))

    after = copy("after")
    assert not score_until(after, None, how)
    states, seen = {"old": before, "new": after}, []
    for operations in itertools.count():
        project = copy(operations)
        if not score_until(project, operations, how):
            break
        state = next((name for name, whole in states.items() if as_read(project) == as_read(whole)), "out of date")
        seen.append(state)
        if state == "out of date":
            assert "its scoring was stopped; if so, run `dao eval`" in as_read(project)
            with pytest.raises(DaoError, match="scoring was stopped"):
                export_pack(project.open(), WITH_GOLD)
            with pytest.raises(DaoError, match=r"scoring was stopped|nothing to verify"):
                verify("r", project.runs, DatasetChoice())
        else:
            assert stored_files(project) == stored_files(states[state])
        # Once the new files were committed, the run remembers the new dataset.
        evaluate_run(project.open(), EvaluationOptions(DatasetChoice(project.root / "new" if state == "old" else None)))
        assert stored_files(project) == stored_files(after)
        assert [path.name for path in (project.runs / "r").glob(".*") if path.suffix != ".lock"] == []
    assert not any(".original" in name for name in stored_files(after))
    phases = [state for state, _ in itertools.groupby(seen)]
    assert phases == (["old", "out of date", "new"] if how == "kill" else ["old", "new"]) and len(seen) > 15


def test_an_output_folder_never_has_an_old_file_beside_a_new_one(project):
    project.task(gold="a\n5\n")
    project.attempt(prediction="a\n5\n")
    shutil.copytree(project.dataset, project.root / "new")
    write(project.root / "new/output/task_1/gold.csv", "a\n7\n")
    out = project.root / "out"

    def shown():
        return {name: content for name, content in files_under(out).items() if not name.startswith(".")}.items()

    assert not score_until(project, None, "kill", output_dir=out)
    new = shown()
    for operations in itertools.count():
        project.evaluate(output_dir=out)
        old, was_stopped = shown(), score_until(project, operations, "kill", output_dir=out)
        assert len(old) == 3 and old.isdisjoint(new) and (shown() <= old or shown() <= new)
        if not was_stopped:
            break


def test_a_reader_that_began_before_a_scoring_takes_nothing_of_it(project):
    project.task(gold="a\n5\n")
    project.attempt(prediction="a\n5\n")
    project.evaluate()
    reader = RunReader(project.open(), WITH_GOLD)
    project.task(gold="a\n7\n")
    project.evaluate()
    (task,) = view_tasks(reader)
    assert (task.score, task.diagnosis, task.diff) == (1, None, None) and "scored again" in task.warnings[-1]


def test_a_landing_folder_that_came_with_the_run_reaches_nothing_outside_it(project):
    project.task()
    project.attempt(prediction="a\n1\n")
    project.evaluate()
    outside, landing = write(project.root / "mine/task_1.json", "Mine."), project.runs / "r/.evaluation-landing"
    write(landing / "evaluation.json", (project.runs / "r/evaluation.json").read_bytes())
    (landing / "evaluation").symlink_to(outside.parent)
    with pytest.raises(FileError, match="holds a link"):
        project.evaluate()
    assert outside.read_text() == "Mine."


def test_a_later_releases_evaluation_is_refused_with_nothing_left_to_land(project):
    project.task()
    project.attempt(prediction="a\n1\n")
    project.evaluate()
    write(project.runs / "r/evaluation.json", {"writer": "dao", "format_version": 2})
    before = files_under(project.runs)
    with pytest.raises(FileError, match="format version 2"):
        project.evaluate()
    assert files_under(project.runs) == before
    assert "format version 2" in RunReader(project.open(), WITH_GOLD).damage[0]
