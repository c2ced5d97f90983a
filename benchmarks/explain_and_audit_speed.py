"""Explaining and auditing three runs on Spider, beside scoring them.

Targets: at most five and twenty times as long. Each round is a new process with an empty cache, timed after its
imports.

    python benchmarks/explain_and_audit_speed.py SPIDER_FOLDER    # with dev.json, database/ and predictions/*.txt
"""

import os
import statistics
import subprocess
import sys
import tempfile

from scoring_scale import report

ROUNDS = 3
PROGRAM = """
import sys, time
from pathlib import Path
import dao.evaluation.queries, dao.explaining.task, dao.auditing.task
from dao.actions.audit import AuditOptions, audit
from dao.reading.disclosure import WITH_GOLD
from dao.actions.explain import ExplainOptions, explain_run
from dao.actions.import_runs import import_runs
from dao.actions.score import EvaluationOptions, evaluate_run
from dao.datasets.layouts import DatasetChoice
from dao.progress import SILENT
spider, runs = map(Path, sys.argv[1:])
options = EvaluationOptions(DatasetChoice(spider), keep_distinct=True)
imported = import_runs(sorted((spider / "predictions").glob("*.txt")), runs, None, SILENT, options.checked_dataset())
for work, given in (evaluate_run, options), (explain_run, ExplainOptions()):
    started = time.perf_counter()
    for one in imported:
        work(one.run, given)
    print(time.perf_counter() - started)
started = time.perf_counter()
audit([one.run for one in imported], AuditOptions(), WITH_GOLD)
print(time.perf_counter() - started)
"""


def measure(spider: str) -> list[float]:
    with tempfile.TemporaryDirectory() as scratch:
        command, cache = [sys.executable, "-c", PROGRAM, spider, f"{scratch}/runs"], {"XDG_CACHE_HOME": scratch}
        return [*map(float, subprocess.check_output(command, env=os.environ | cache).split())]


if __name__ == "__main__":
    rounds = [measure(sys.argv[1]) for _ in range(ROUNDS)]
    scoring, explaining, auditing = map(statistics.median, zip(*rounds, strict=True))
    report("explaining against scoring", explaining, scoring, 5)
    report("auditing against scoring", auditing, scoring, 20)
