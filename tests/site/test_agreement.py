"""A page says what the command line says."""

import random
import re
import shutil
from collections import Counter

import pytest

from dao import wording
from dao.actions.pack import export_pack
from dao.reading.disclosure import WITH_GOLD
from tests.loop import STEERING
from tests.project import kit_step, kit_trace, strict_json, write
from tests.site.made_runs import make_run, stop_after, with_tasks
from tests.site.pages import article, rows_of, text_of

VERDICTS = {"needs_control": "Needs a control"}


def printed(project, *words):
    return strict_json(project.dao(*words, "--json").stdout)


def random_runs(project, chance):
    odd = chance.sample(["repeated", "partial", "stopped", "stale"], 4)
    # Only the first dataset has enough tasks for a verdict.
    for dataset, size, kinds in ("bench", 22, ["full", "full", odd[0]]), ("second", 5, ["full", *odd[1:]]):
        project.dataset = project.root / dataset
        with_tasks(project, size)
        for kind in chance.sample(kinds, len(kinds)):
            name, skill = f"{kind}{chance.randint(100, 999)}", chance.choice([0.05, 0.5, 0.95])
            right = [number for number in range(1, 23) if chance.random() < skill]
            limit = {"limit": chance.randint(1, size - 1)} if kind == "partial" else {}
            make_run(project, name, right, repeats=1 + (kind == "repeated"), **limit)
            if kind == "stopped":
                stop_after(project, name, chance.randint(1, size - 1))
            if kind == "stale":
                write(project.runs / name / "task_1/prediction.csv", "a\n7\n")


@pytest.mark.parametrize("seed", [1, 2])
def test_every_figure_and_verdict_of_random_runs(project, seed):
    random_runs(project, random.Random(seed))
    project.build()
    runs = {run["run_id"]: run for run in printed(project, "runs")}
    overview = article(project.site / "index.html")

    ranked = [row for row in rows_of(overview) if re.fullmatch(r"\d+ of \d+", row[-1])]
    members = [
        [run for run in runs.values() if row[1].split()[0] in (run["run_id"], run["repeat_of"])] for row in ranked
    ]
    assert sum(map(len, members)) == len(runs)
    for (_, _, score, interval, coverage), group in zip(ranked, members, strict=True):
        standing = group[0]["standing"]  # Scripted repeats are equal.
        assert (score, interval) == (wording.score(standing["score"], 3), wording.interval(standing["ci95"]))
        assert coverage == f"{standing['covered_tasks']} of {standing['scorable_tasks']}"

    compared = [row for row in rows_of(overview) if " against " in row[0]]
    assert any(verdict.startswith(("Better", "Worse", "Inconclusive")) for _, verdict, *_ in compared)
    for names, verdict, difference, interval, pairs in compared:
        result = printed(project, "compare", *reversed(names.split(" against ")))
        label = VERDICTS.get(result["verdict"], result["verdict"].replace("_", " ").capitalize())
        assert verdict.startswith(label), names
        assert (difference, interval) == (wording.signed(result["mean_delta"]), wording.signed_interval(result["ci95"]))
        assert pairs == str(result["pairs"])

    listed = {row[0].split()[0]: row for row in rows_of(article(project.site / "runs/index.html"))}
    for run_id, run in runs.items():
        overall, page = run["summary"]["overall"], article(project.site / "runs" / run_id / "index.html")
        own = wording.score(overall["average_score"])
        assert listed[run_id][1:4] == [
            wording.score(run["standing"]["score"]),
            own,
            f"{overall['perfect_tasks']} of {overall['total_tasks']}",
        ]
        assert f"{own} 95%: {wording.interval(overall['average_score_ci95'])}" in text_of(page)
        losses = [row[1:3] for row in rows_of(page.partition("What cost the most")[2].partition("</table>")[0])]
        assert losses == [[str(one["count"]), f"{one['score_lost']:.3f}"] for one in run["causes"]["causes"]]
        assert_bars_list_what_they_count(page)


def assert_bars_list_what_they_count(page):
    tagged = Counter(tag for tags in re.findall(r'data-tags="([^"]*)"', page) for tag in tags.split())
    counted = re.findall(
        r'<td><a href="#((?:cause|level|outcome)-[^"]+)">[^<]*</a></td><td class="dao-number">(\d+)<', page
    )
    assert counted and {tag: tagged[tag] for tag, _ in counted} == {tag: int(number) for tag, number in counted}
    return tagged


def test_bars_with_missing_gold_and_failed_calls(project):
    for number, (level, gold) in enumerate(
        [("easy", "a\n1\n"), ("easy", None), ("hard", "a\n1\n"), ("hard", "a\n2\n")]
    ):
        project.task(f"task_{number}", gold, difficulty=level)
        project.attempt(f"task_{number}", trace=kit_trace(kit_step("sql", ok=number != 3), kit_step("x"), rows=[[1]]))
    project.evaluate()
    project.build()
    tagged = assert_bars_list_what_they_count(article(project.site / "runs/r/index.html"))
    assert (tagged["tool-sql"], tagged["failed-sql"]) == (4, 1)


def test_the_matrix_counts_a_task_that_a_run_lacks_as_its_score_does(project):
    with_tasks(project, 3)
    for run, task_id in ("a", "task_1"), ("b", "task_2"):
        project.attempt(task_id, "a\n1\n", run=run)
        project.evaluate(run, all_tasks=True)
    project.build()
    matrix = article(project.site / "tasks/index.html")
    assert {row[0]: row[2] for row in rows_of(matrix)} == {"task_1": "1 of 2", "task_2": "1 of 2", "task_3": "0 of 2"}
    assert 'data-tags="solved-always' not in matrix


def test_a_chart_says_what_it_leaves_out(project):
    project.task()
    for number in range(27):
        project.attempt(prediction="a\n1\n", run=f"r{number}")
        project.evaluate(f"r{number}")
    project.build()
    assert "The chart has the first 25 of the table's 27 runs." in text_of(article(project.site / "index.html"))


def test_a_cohort_has_one_verdict_and_its_gain_is_against_the_control(looped):
    def cohort():
        looped.build()
        page = article(looped.site / "runs/r/cohort.html")
        return page, re.findall(r'dao-badge dao-\w+">(Better|Inconclusive)<', page), printed(looped, "cohort", "r")

    write(looped.runs / "r-plan-1-control/task_12/prediction.csv", "a\n112\n")
    looped.evaluate("r-plan-1-control")
    page, badges, result = cohort()
    assert next(row for row in rows_of(page) if row[0] == "task_12")[1:5] == ["0.00", "1.00", "0.00", "-1.00"]
    assert badges == [result["fair_test"]["verdict"].capitalize()] == ["Better"]

    # A second look costs significance.
    looped.rerun(control=True, tasks=["task_13"], steering=STEERING)
    page, badges, result = cohort()
    assert (badges, "can't tell" in result["conclusion"]) == (["Inconclusive"], True)

    shutil.rmtree(looped.runs / "r-plan-2")
    page, badges, result = cohort()
    assert (badges, "can't tell" in text_of(page), "is better" in result["summary"]) == ([], True, False)


def test_no_page_vouches_for_a_score_whose_gold_has_changed(looped):
    looped.build()
    assert "✓ r scored" in text_of(article(looped.site / "runs/r/evidence.html"))
    looped.task("task_23", "a\n0\n", "What is entry task_23?")
    looped.build()
    for page in "runs/r/evidence.html", "evidence/index.html":
        text = text_of(article(looped.site / page))
        assert "is out of date" in text and not re.search(r"✓ \w+ scored", text)
    assert not (looped.site / "runs/r/evidence_pack.json").exists()
    for page in *looped.site.glob("runs/other/compare-*.html"), *looped.site.glob("tasks/**/index.html"):
        assert "out of date" in text_of(article(page)).lower(), page


def test_the_digest_on_a_zips_page_verifies_the_zip(looped):
    made = export_pack(looped.open(), WITH_GOLD, looped.root / "proof.zip")
    shutil.unpack_archive(looped.root / "proof.zip", looped.root / "unpacked")
    (digest,) = re.findall(r"sha256:\w+", article(looped.root / "unpacked/site/runs/r/evidence.html"))
    assert "not the zip's site" in looped.dao("verify", "proof.zip", "--expect", digest).stdout
    assert "not the zip's site" not in looped.dao("verify", "proof.zip", "--expect", made.zip.root_digest).stdout
    looped.dao("verify", "proof.zip", "--expect", "0" * 64, status=1)
