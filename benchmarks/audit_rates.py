"""How many passes of three runs on Spider get a witness, and how the findings on its gold are labelled.

The labels are a model's. A finding that has none is counted as `unread`.

    python benchmarks/audit_rates.py SPIDER_FOLDER    # with dev.json, database/ and predictions/*.txt
"""

import csv
import sys
import tempfile
from collections import Counter
from pathlib import Path

from dao.actions.audit import AuditOptions, audit
from dao.actions.import_runs import import_runs
from dao.datasets.layouts import DatasetChoice
from dao.reading.disclosure import WITH_GOLD


def main(spider: Path) -> None:
    with Path(__file__).with_name("spider_gold_labels.csv").open(encoding="utf-8") as file:
        labels = {(row["kind"], row["task_id"]): row["model_label"] for row in csv.DictReader(file)}
    with tempfile.TemporaryDirectory() as runs:
        choice = DatasetChoice(spider)
        imported = import_runs([spider / "predictions"], Path(runs), dataset=choice.open())
        report = audit([one.run for one in imported], AuditOptions(choice, seconds=120), WITH_GOLD)
    summaries = [one.audit for one in report.runs if one.audit]
    lucky, passes = sum(one.lucky_passes for one in summaries), sum(one.passes_tried for one in summaries)
    print(f"passes with a witness: {lucky} of {passes} ({lucky / passes:.1%}); target 5%")
    print(f"rows in the largest witness: {max(one.witness.rows for one in report.findings if one.witness)}")
    for kind, findings in report.by_kind().items():
        if kind != "lucky_pass":
            print(kind, dict(Counter(labels.get((kind, one.task_id), "unread") for one in findings)))


if __name__ == "__main__":
    main(Path(sys.argv[1]))
