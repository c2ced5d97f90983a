import builtins
import itertools
import os
import shutil

import pytest

from dao.actions.compare import compare_runs
from dao.errors import FileError
from dao.review.notes import add_annotation
from dao.site import build_cache, later_jobs
from dao.site.build import SiteOptions, build_site
from dao.site.renderer import Renderer
from dao.store.runs import find_runs
from tests.project import Project, files_under, kit_step, kit_trace, write


@pytest.fixture
def rendered(monkeypatch):
    addresses, page = [], Renderer.page
    monkeypatch.setattr(
        Renderer,
        "page",
        lambda self, kind, address, *rest, **more: (
            addresses.append(address),
            page(self, kind, address, *rest, **more),
        ),
    )
    return addresses


def add_run(project, run):
    for task_id in ("task_1", "task_2"):
        project.attempt(task_id, "a\n0\n", kit_trace(kit_step("x")), run=run)
    project.evaluate(run)


@pytest.fixture
def two_runs(project):
    for task_id in ("task_1", "task_2"):
        project.task(task_id)
    for run in "ab":
        add_run(project, run)
    project.build()
    return project


def test_nothing_is_rendered_again_and_a_new_run_touches_no_old_task_page(two_runs, rendered):
    two_runs.build()
    assert rendered == []
    add_run(two_runs, "c")
    two_runs.build()
    assert not [address for address in rendered if address.startswith(("runs/a/", "runs/b/tasks/"))]
    assert "runs/b/index.html" in rendered


def test_after_any_change_a_rebuild_equals_a_first_build(two_runs):
    project, first = two_runs, Project(two_runs.root)
    prediction = project.runs / "a/task_1/prediction.csv"

    def same_size_and_time():
        before = prediction.stat()
        write(prediction, "a\n1\n")
        os.utime(prediction, ns=(before.st_atime_ns, before.st_mtime_ns))

    changes = [
        same_size_and_time,
        lambda: project.evaluate("a"),
        lambda: compare_runs(["a", "b"], project.runs, save=True),
        lambda: add_annotation(project.open("b"), "task_1", 1, "A note.", "Again."),
        lambda: project.rerun("b", agent=project.agent(script={})),
        lambda: write(project.runs / "a/decisions/runs/pinned/one.json", "{}"),
        lambda: write(project.runs / "a/decisions/runs/pinned/two.json", "{}"),
        lambda: write(project.runs / "a/task_1/preprocessed/one.json", "{}"),
        lambda: write(project.runs / "a/task_1/preprocessed/one.json", "[]"),
        lambda: (project.runs / "b-plan-1").rename(project.root / "aside"),
        lambda: (project.root / "aside").rename(project.runs / "b-plan-1"),
        lambda: project.task("task_2", gold="a\n5\n"),
        lambda: shutil.rmtree(project.runs / "a"),
        (project.site / "runs/b/tasks/task_1.html").unlink,
        lambda: write(project.site / "assets/dao.css", ""),
    ]
    for number, change in enumerate(changes):
        change()
        before, first.site = files_under(project.site), project.root / f"first-{number}"
        assert project.build().model_dump(exclude={"index"}) == first.build().model_dump(exclude={"index"})
        assert before != files_under(project.site) == files_under(first.site), number


def test_several_processes_give_the_same_bytes(two_runs, monkeypatch):
    alone, two_runs.site = files_under(two_runs.site), two_runs.root / "parallel"
    monkeypatch.setattr(build_cache, "_TASKS_WORTH_A_PROCESS", 0)
    two_runs.build()
    assert files_under(two_runs.site) == alone


@pytest.mark.parametrize("tasks_worth_a_process", [0, 200])
def test_a_build_that_fails_leaves_the_last_good_site(two_runs, monkeypatch, tasks_worth_a_process):
    def full_disk(*_):
        raise OSError(28, "No space left on device")

    before = files_under(two_runs.site)
    add_run(two_runs, "c")
    with monkeypatch.context() as patch:
        patch.setattr(build_cache, "_TASKS_WORTH_A_PROCESS", tasks_worth_a_process)
        patch.setattr(later_jobs, "write_tour_page", full_disk)
        with pytest.raises(FileError, match="No space left"):
            two_runs.build()
    assert files_under(two_runs.site) == before
    assert two_runs.build().runs == 3


def test_a_task_that_vanishes_at_any_moment_costs_only_itself(project, monkeypatch):
    for task_id in ("task_1", "task_2"):
        project.task(task_id)
    looks = None
    for moment in itertools.count():
        for run, task_id in itertools.product(("r", "s"), ("task_1", "task_2")):
            project.attempt(task_id, "a\n1\n", {"steps": [], "succeeded": True}, run)
        if looks is None:
            project.evaluate("r")
        looks = itertools.count()

        def vanishing(look, moment=moment, looks=looks):
            def after_it_has_gone(path, *more, **named):
                if "/task_2" in str(path) and str(path).startswith(str(project.runs)) and next(looks) == moment:
                    for run in ("r", "s"):
                        (project.runs / run / "task_2").rename(project.root / f"gone-{run}-{moment}")
                return look(path, *more, **named)

            return after_it_has_gone

        with monkeypatch.context() as patch:
            for module, name in (os, "scandir"), (os, "lstat"), (os, "stat"), (builtins, "open"):
                patch.setattr(module, name, vanishing(getattr(module, name)))
            project.build()
        assert "Perfect" in project.page("task_1")
        if (project.runs / "r/task_2").exists():
            break
    assert moment > 20


def test_the_wish_to_hide_gold_outlives_a_build_that_fails(two_runs, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr(later_jobs, "write_tour_page", None)
        with pytest.raises(TypeError):
            two_runs.build(hide_gold=True)
    assert build_site(find_runs(two_runs.runs), SiteOptions(two_runs.site)).gold_hidden
