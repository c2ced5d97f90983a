import re
import subprocess
import sys

import pandas as pd
import pytest
import vl_convert

import dao
from tests.project import ROOT, kit_step, kit_trace


def test_the_manuals_example_runs(looped, monkeypatch):
    monkeypatch.chdir(looped.root)
    (looped.runs / "other").rename(looped.runs / "new")
    (example,) = re.findall(r"```python\n(.*?)```", (ROOT / "docs/python.md").read_text("utf-8"), re.DOTALL)
    names = {}
    exec(example.replace('"old"', '"r"').replace("path/to/dataset", "bench"), names)
    assert (names["result"].verdict, names["result"].pairs, len(names["result"].tasks())) == ("better", 24, 24)
    assert names["tasks"].final_score.sum() == 20
    assert names["index"].is_file()
    for chart in (*names["new"].charts().values(), names["result"].chart()):
        assert "role-mark" in vl_convert.vegalite_to_svg(chart.to_dict())


def test_frames_have_whole_texts_fixed_types_and_na_for_what_is_unknown(project):
    project.attempt("task_1", trace=kit_trace(kit_step("execute_sql", thought="x" * 5000), rows=[[1]]))
    project.attempt("task_2", "a\n1\n")
    project.attempt("task_1", "a\n1\n", run="bare")
    bare, run = dao.list_runs(project.runs)
    assert (run.summary(), len(run.steps().thought[0]), run.tasks().tool_calls.tolist()) == (None, 5000, [1, pd.NA])
    for frame in (dao.Run.tasks, dao.Run.steps, dao.Run.tool_calls):
        assert frame(bare).dtypes.equals(frame(run).dtypes)
    assert (bare.charts(), dao.compare(bare, run).chart()) == ({}, None)
    for wrong in (run.evaluate, lambda: dao.compare("r", run), lambda: dao.open_run("nope", project.runs)):
        with pytest.raises(dao.DaoError):
            wrong()


def test_importing_dao_imports_nothing_slow():
    subprocess.run([sys.executable, "-c", "import dao, sys; assert 'pydantic' not in sys.modules"], check=True)
