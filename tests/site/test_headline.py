"""Which run a site is about, and what it is held against."""

import re
import zipfile

import pytest

from dao.actions.compare import compare_runs
from dao.comparing.headline import Wishes, choose_headline
from dao.reading.disclosure import WITH_GOLD
from dao.reading.reader import RunReader
from dao.store.runs import find_runs
from tests.project import write
from tests.site.made_runs import make_run, stop_after, with_tasks
from tests.site.pages import article, rows_of, text_of


def overview(project, **options):
    project.build(**options)
    return text_of(article(project.site / "index.html"))


def test_a_trial_a_stopped_run_and_a_stale_one_are_passed_over(project):
    with_tasks(project, 8)
    make_run(project, "z-first", [1, 2])
    make_run(project, "trial", [1, 2], limit=3)
    make_run(project, "a-second", range(1, 7))
    text = overview(project)
    assert "a-second scores 0.75 over the 8 tasks" in text
    assert "a-second against z-first, on the 8 tasks that both have: +0.500" in text
    assert "because it is the newest full run. It is held against z-first, the full run before it." in text

    make_run(project, "cancelled", [1])
    stop_after(project, "cancelled", 1)
    make_run(project, "stale", range(1, 9))
    write(project.runs / "stale/task_1/prediction.csv", "a\n5\n")
    text = overview(project)
    assert "a-second scores 0.75" in text
    assert "cancelled came later, but was stopped before its end. stale came later, but has a score that is out" in text
    coverage = {
        row[1].split()[0]: row[4] for row in rows_of(article(project.site / "index.html")) if " of 8" in row[-1]
    }
    assert (coverage["cancelled"], coverage["trial"]) == ("1 of 8", "3 of 8")
    assert "Five minutes on a-second" in text_of(article(project.site / "evidence/index.html"))

    assert "a-second against trial, on the 3 tasks that both have: +0.333" in overview(project, baseline="trial")
    compare_runs(["stale", "a-second"], project.runs, save=True)
    assert "It is held against stale, as in a comparison that was saved." in overview(project)
    before, _, why = overview(project, baseline="a-second").partition("leads this page")
    assert "z-first against a-second" in before and "the newest full run, the baseline aside." in why

    project.dataset = project.root / "question"
    with_tasks(project, 1)
    make_run(project, "aside", [1])
    assert "aside came later, but asks only one question." in overview(project)


def test_with_no_whole_run_none_leads(project):
    with_tasks(project, 2)
    make_run(project, "r", [1])
    stop_after(project, "r", 0)
    assert "No run has finished with a current score. r was stopped before its end." in overview(project)


def test_repeats_are_one_run(project):
    with_tasks(project, 4)
    make_run(project, "old", [1], repeats=2)
    make_run(project, "new", [1, 2, 3], repeats=3)
    text = overview(project)
    assert "new scores 0.75 over the 4 tasks of bench, as the mean of 3 repeats" in text
    assert "new against old, on the 4 tasks that both have: +0.500" in text
    assert len([*project.site.rglob("compare-*.html")]) == 1
    overviews = [RunReader(run, WITH_GOLD).overview for run in find_runs(project.runs)]
    assert choose_headline(overviews, Wishes("new-r2")).reasons[-1] == "It is held against old, the full run before it."


def test_a_name_is_no_date_and_each_dataset_has_its_heading(project):
    with_tasks(project, 3)
    for run, right in ("a", 2), ("b", 3), ("c", 1):
        for number in 1, 2, 3:
            project.attempt(f"task_{number}", f"a\n{int(number <= right)}\n", run=run)
        project.evaluate(run)
    project.dataset = project.root / "second"
    project.task()
    project.attempt(prediction="a\n1\n", run="d")
    project.evaluate("d")
    text = overview(project)
    assert (
        "it ranks first on its dataset, and dao can't tell which run is the newest. It is held against a, the next in rank."
        in text
    )
    assert sorted({*re.findall(r"\b(\w) against (\w)\b", text)}) == [("a", "c"), ("b", "a")]
    assert "over time" not in text
    listed = text_of(article(project.site / "runs/index.html"))
    assert re.search(r"bench 3 tasks.* b 1\.00 .* a 0\.67 .* c 0\.33 .*second 1 task.* d 1\.00", listed)


@pytest.mark.parametrize(
    ("run", "lead"),
    [("r", "r scores 0.08 over the 24 tasks"), ("r-plan-1", "r-plan-1 scores 0.46 on its 24 tasks, and has no rank")],
)
def test_a_zip_is_about_its_own_run(looped, run, lead):
    looped.dao("pack", run, "--zip", "proof.zip")
    with zipfile.ZipFile(looped.root / "proof.zip") as archive:
        archive.extractall(looped.root / "unpacked")
    site = looped.root / "unpacked/site"
    assert lead in text_of(article(site / "index.html"))
    assert f"Five minutes on {run} " in text_of(article(site / "evidence/index.html"))
