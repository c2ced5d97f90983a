"""On published predictions."""

import json
import sqlite3
from collections import Counter
from contextlib import closing
from itertools import permutations

import pytest

from dao.actions.import_runs import import_runs
from dao.actions.score import EvaluationOptions, evaluate_runs
from dao.datasets.layouts import DatasetChoice
from dao.store.runs import find_runs
from tests.explaining.library import edited, explain
from tests.project import copy_runs


def is_same(gold, given, in_order):
    """Spider's rule, written plainly: the same rows under some order of the columns."""
    if not gold or not given or len(gold[0]) != len(given[0]):
        return gold == given
    reordered = ([tuple(row[n] for n in order) for row in given] for order in permutations(range(len(gold[0]))))
    return any(rows == gold if in_order else Counter(rows) == Counter(gold) for rows in reordered)


@pytest.mark.parametrize(
    ("files", "failures"),
    [("predictions/dail-gpt4.txt", 128), pytest.param("predictions", 391, marks=pytest.mark.thorough)],
)
def test_every_repair_of_a_spider_run_holds_when_it_is_run_by_itself(reference, project, files, failures):
    choice = DatasetChoice(spider := reference / "spider")
    runs = [one.run for one in import_runs([spider / files], project.runs, dataset=choice.open())]
    evaluate_runs(runs, EvaluationOptions(keep_distinct=True))
    found = [one for run in runs for one in explain(project, run.id, seconds=120).values()]
    questions, repairs = json.loads((spider / "dev.json").read_bytes()), [one for one in found if one.repaired_sql]
    assert len(found) == failures and not any("dao itself" in one.check for one in found)
    assert sum(len({edit.clause for edit in one.edits}) <= 2 for one in repairs) >= 0.8 * len(found)
    for one in repairs:
        question = questions[int(one.task_id.removeprefix("task_"))]
        file = spider / "database" / question["db_id"] / f"{question['db_id']}.sqlite"
        with closing(sqlite3.connect(f"{file.as_uri()}?mode=ro", uri=True)) as database:
            gold, given = (
                database.execute(sql.replace("! =", "!=")).fetchall() for sql in (question["query"], one.repaired_sql)
            )
        assert is_same(gold, given, "order by" in question["query"].lower()), one
        assert edited(one) == one.repaired_sql


def test_the_near_misses_that_an_edit_mends(reference, project):
    copy_runs(reference / "kdd/near-misses", project.runs)
    runs = find_runs(project.runs)
    evaluate_runs(runs, EvaluationOptions(DatasetChoice(reference / "kdd/dataset")))
    found = [(run.id, one) for run in runs for one in explain(project, run.id).values() if one.edits]
    assert {(run[-1], one.task_id): (one.edits[0].kind, round(one.score_after, 2)) for run, one in found} == {
        ("1", "task_420"): ("formatting", 1),
        ("2", "task_243"): ("wrong_calculation", 1),
        ("3", "task_38"): ("missing_condition", 1),
        ("3", "task_86"): ("missing_condition", 1),
        ("5", "task_330"): ("merged_columns", 1),
        **{(batch, "task_163"): ("wrong_grouping", 0.45) for batch in "2345"},
    }
    assert all(f"would score {one.score_after:.2f}" in one.sentence for _, one in found)
