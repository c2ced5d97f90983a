import csv
import json
import os
import re
import sqlite3
import subprocess
import sys
import sysconfig
import zipfile
from contextlib import closing
from pathlib import Path

import pandas as pd
import pytest
import yaml

from dao.actions.check_dataset import check_dataset
from dao.datasets.layouts import DatasetChoice
from dao.evaluation.stored import load_evaluation
from dao.store.run import RunFolder
from tests.project import ROOT, Project, files_under, write
from tests.site.pages import commands_on, run_all

EXAMPLES = ROOT / "examples"
DATASET = EXAMPLES / "nycflights"
TASKS = yaml.safe_load((EXAMPLES / "source/tasks.yaml").read_text("utf-8"))


def load_context(context, database):
    """The task's own files, in SQLite: another engine than the one that the agents use."""
    for path in context.glob("db/*.db"):
        with closing(sqlite3.connect(f"{path.as_uri()}?immutable=1", uri=True)) as source:
            source.backup(database)
    tables = {path.stem: pd.read_csv(path) for path in context.glob("csv/*.csv")}
    tables |= {
        path.stem: pd.DataFrame(json.loads(path.read_bytes())["records"]) for path in context.glob("json/*.json")
    }
    for path in context.glob("doc/jetblue_fleet.md"):
        planes = re.findall(r"registered as (\w+) .* has (\d+) seats", path.read_text("utf-8"))
        tables["planes"] = pd.DataFrame(planes, columns=["tailnum", "seats"])
    for name, table in tables.items():
        table.convert_dtypes().to_sql(name, database, index=False)


@pytest.mark.parametrize("task_id", TASKS)
def test_gold_follows_from_the_reference_query(task_id):
    with closing(sqlite3.connect(":memory:")) as database:
        load_context(DATASET / "input" / task_id / "context", database)
        derived = sorted(database.execute(TASKS[task_id]["reference"]))
    with (DATASET / "output" / task_id / "gold.csv").open(encoding="utf-8") as file:
        gold = sorted(list(csv.reader(file))[1:])
    assert gold
    for row, expected in zip(derived, gold, strict=True):
        assert list(row) == pytest.approx([type(value)(cell) for value, cell in zip(row, expected, strict=True)])
    assert DatasetChoice(DATASET).open().task(task_id).question == TASKS[task_id]["question"]


def test_the_dataset_is_clean_varied_and_small():
    report = check_dataset(DatasetChoice(DATASET).open())
    assert (report.problems, report.tasks, report.with_gold) == ([], len(TASKS), len(TASKS))
    assert report.tasks >= 24
    assert list(report.by_difficulty) == ["easy", "medium", "hard", "extreme"]
    assert sum(map(len, files_under(EXAMPLES).values())) < 3_000_000


def test_the_demo_works_from_the_wheel_outside_the_checkout(tmp_path):
    def run(*command):
        environment = {name: value for name, value in os.environ.items() if name != "PYTHONPATH"}
        result = subprocess.run(
            command, cwd=tmp_path, env=environment, capture_output=True, encoding="utf-8", check=False
        )
        assert result.returncode == 0, result.stdout + result.stderr
        return result.stdout

    run(sys.executable, "-m", "build", "--wheel", "--no-isolation", "--outdir", tmp_path, ROOT)
    (wheel,) = tmp_path.glob("*.whl")
    with zipfile.ZipFile(wheel) as archive:
        assert "mcp_server/__init__.py" in archive.namelist()
    run(sys.executable, "-m", "venv", "--without-pip", "new")
    python = tmp_path / "new/bin/python"
    run(sys.executable, "-m", "pip", "--python", python, "install", "--no-index", "--no-deps", wheel)
    # The dependencies are borrowed, so that the test needs no network. That doesn't bring the checkout along.
    packages = next(tmp_path.glob("new/lib/*/site-packages"))
    write(packages / "borrowed.pth", sysconfig.get_path("purelib"))
    assert Path(run(python, "-c", "import dao; print(dao.__file__)").strip()).is_relative_to(packages)

    demo = tmp_path / "artifacts/demo"
    write(demo / ".dao-demo.json", "{}")
    stale, mine = (
        write(demo / "runs/hasty/task_99/prediction.csv", "a\n1\n"),
        write(demo / "runs/mine/task_1/prediction.csv", "a\n1\n"),
    )
    assert f"Open {(demo / 'site/index.html').as_uri()}" in run(tmp_path / "new/bin/dao", "demo")
    assert (stale.exists(), mine.exists()) == (False, True)

    sheet, database = (EXAMPLES / "sql" / name for name in ("questions.csv", "flights.sqlite"))
    report = ["report", EXAMPLES / "sql/draft.txt", "--dataset", sheet, "--database", database]
    assert "draft scores 0.33 on 24 tasks" in run(tmp_path / "new/bin/dao", *report)
    assert "Wrote mine/.github/workflows/dao.yml" in run(tmp_path / "new/bin/dao", "init", "mine")
    assert "triage" in run(tmp_path / "new/bin/dao", "decide", "list")

    hasty, careful = (load_evaluation(RunFolder(demo / "runs" / name)).summary for name in ("hasty", "careful"))
    assert (hasty.overall.perfect_tasks, careful.overall.perfect_tasks) == (8, 22)
    planner = load_evaluation(RunFolder(demo / "runs/planner")).summary.overall
    assert (planner.perfect_tasks, planner.average_replans) == (23, 3 / 25)
    assert hasty.failure_analysis.root_causes.keys() == {
        *(
            "extra_columns",
            "missing_columns",
            "merged_columns",
            "filter_logic",
            "duplicate_rows",
            "empty_result",
            "rounding",
        ),
        *("scale", "formatting", "wrong_grouping", "wrong_value", "insufficient_steps", "malformed_action"),
    }
    cohort = json.loads((demo / "runs/hasty/cohort_guided_comparison.json").read_bytes())
    assert (cohort["size"], cohort["against_control"]["improved"], cohort["leaked_tasks"]) == (8, 7, ["task_22"])
    assert "Intact" in run(tmp_path / "new/bin/dao", "verify", demo / "runs/hasty")
    assert "8 perfect" in run(tmp_path / "new/bin/dao", "ask", "score?", "--run", demo / "runs/hasty")
    for page in (
        "runs/hasty/cohort.html",
        "runs/hasty/evidence.html",
        "index.html",
        "runs/index.html",
        "runs/hasty/index.html",
        "runs/hasty/tasks/task_2.html",
        "tasks/task_2/index.html",
    ):
        assert "scripted" in (demo / "site" / page).read_text("utf-8").lower()
    recorded = (demo / "recorded/site/runs/assistant/index.html").read_text("utf-8")
    assert "Made by an AI assistant" in recorded and "scripted" not in recorded.lower() and "of 40 scored" in recorded
    commands = [line for site in ("site", "sql/site", "recorded/site") for line in commands_on(demo / site)]
    assert {"run", "pack", "verify", "review"} <= {line.split()[1] for line in commands}
    run_all(
        Project(tmp_path),
        [line.replace("DIR", str(demo / "examples/nycflights")) for line in commands if line != "dao demo"],
    )
