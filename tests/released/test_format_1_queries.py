"""Runs on a sheet and a database, with every artifact that format_1/ lacks. Never edit format_1_queries/.

Its predictions were planted, and its replies scripted.
"""

import json
import shutil
from pathlib import Path

import pytest

from dao.datasets.layouts import DatasetChoice
from dao.evaluation.audit import Audits
from dao.evaluation.explanations import Explanations
from dao.evidence.verify import verify
from dao.reading.disclosure import WITH_GOLD
from dao.reading.reader import RunReader
from dao.reading.task_views import view_tasks
from dao.store import names
from dao.store.records import read_record
from dao.store.reviews import Rulings
from dao.store.settlements import Settlements
from tests.project import Project
from tests.released.test_format_1 import KINDS, as_much_as

STORED = Path(__file__).with_name("format_1_queries")
NEW = {names.EXPLANATIONS: Explanations, names.AUDIT: Audits, names.RULINGS: Rulings, names.SETTLEMENTS: Settlements}


def test_no_record_loses_a_value():
    assert all(any(STORED.rglob(name)) for name in (*NEW, names.QUERY, names.EARLIER_ATTEMPTS))
    for pattern, kind in (KINDS | NEW).items():
        for path in STORED.rglob(pattern):
            written = json.loads(path.read_bytes())
            assert as_much_as(read_record(path, kind).model_dump(mode="json"), written) == written, path


@pytest.fixture
def stored(tmp_path):
    shutil.copytree(STORED, tmp_path, dirs_exist_ok=True)
    return Project(tmp_path)


def test_the_repair_the_witness_and_the_rulings_still_hold(stored):
    reader = RunReader(stored.open("given"), WITH_GOLD)
    failed, lucky, settled = view_tasks(reader)
    assert not reader.damage and not reader.overview.stale
    assert failed.explanation.repaired_sql == "SELECT name FROM items WHERE price >= 10"
    assert (lucky.doubts, lucky.ruling.verdict, settled.score) == (["lucky_pass"], "gold_ok", 1)
    assert stored.open("retried").manifest.retried == ["task_1"]
    stored.build()
    assert "the two queries differ" in stored.page("task_2", "given")


@pytest.mark.parametrize(("run", "tasks"), [("given", 3), ("retried", 1)])
def test_its_pack_verifies(stored, run, tasks):
    report = verify(run, stored.runs, DatasetChoice())
    assert (report.result, report.rescored_tasks) == ("intact", tasks)
