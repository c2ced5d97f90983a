"""How often the `answer` metric agrees with the labels of labelled_answers.jsonl. A model wrote and labelled those."""

import json
import sys
import tempfile
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from dao.actions.import_runs import import_runs
from dao.actions.score import EvaluationOptions, evaluate_run
from dao.datasets.layouts import DatasetChoice
from dao.evaluation.stored import load_evaluation

LABELLED = Path(__file__).with_name("labelled_answers.jsonl")


def outcomes(path: Path = LABELLED) -> Iterator[tuple[dict[str, Any], str, str]]:
    """Each case with its outcome and diagnosis, by way of a sheet and a file of predictions."""
    cases = [json.loads(line) for line in path.read_text("utf-8").splitlines()]
    with tempfile.TemporaryDirectory() as scratch:
        sheet, given = Path(scratch, "questions.jsonl"), Path(scratch, "replies.jsonl")
        rules = ({key: one[key] for key in ("question", "tolerance", "ordered") if key in one} for one in cases)
        questions = (rule | {"id": n, "answer": cases[n]["gold"]} for n, rule in enumerate(rules))
        sheet.write_text("\n".join(map(json.dumps, questions)), "utf-8")
        given.write_text(
            "\n".join(json.dumps({"id": n, "answer": one["reply"]}) for n, one in enumerate(cases)), "utf-8"
        )
        choice = DatasetChoice(sheet)
        (imported,) = import_runs([given], Path(scratch, "runs"), dataset=choice.open())
        evaluate_run(imported.run, EvaluationOptions(choice))
        evaluation = load_evaluation(imported.run.again())
        assert evaluation is not None
        for n, case in enumerate(cases):
            row = evaluation.tasks[f"task_{n}"]
            outcome = "passes" if row.final_score else "needs a look" if row.root_cause == "needs_a_look" else "fails"
            yield case, outcome, evaluation.task_evaluation(row.task_id).diagnosis


def main(path: Path) -> None:
    found = list(outcomes(path))
    for case, outcome, diagnosis in found:
        if case["right"] != (outcome == "passes"):
            print(f"{outcome}: {case['question']} | {case['gold']} | {case['reply']!r}\n    {diagnosis}")
    for is_right, label in (True, "right"), (False, "wrong"):
        counts = Counter(outcome for case, outcome, _ in found if case["right"] == is_right)
        print(f"{counts.total()} labelled {label}: {dict(counts)}; {counts['passes'] / counts.total():.1%} pass")


if __name__ == "__main__":
    main(Path(sys.argv[1]) if sys.argv[1:] else LABELLED)
