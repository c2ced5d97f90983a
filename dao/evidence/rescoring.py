"""Checks a stored evaluation against a fresh one, which is made in a temporary folder."""

import filecmp
import tempfile
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from pydantic import BaseModel

from dao import wording
from dao.datasets.dataset import Dataset
from dao.datasets.layouts import DatasetChoice
from dao.errors import DaoError, FileError
from dao.evaluation.gold_results import gold_results
from dao.evaluation.records import SCORER_VERSION, Evaluation, TaskMetrics
from dao.evaluation.run import Scoring, draft_evaluation
from dao.evaluation.stored import StoredEvaluation, files_of, remembered_dataset
from dao.evaluation.summary import Summary
from dao.metrics.metric import Metric
from dao.metrics.registry import recall_metric
from dao.progress import SILENT
from dao.reading.reader import RunReader
from dao.store import names
from dao.store.files import read_file
from dao.store.records import read_record
from dao.store.run import RunFolder
from dao.store.spreadsheet import parse_sheet

_CHECKED = ("final_score", "bucket", "status", "execution_success", "confidence", "interventions")


class _TaskResult(BaseModel):
    task_id: str
    final_score: float | None = None


@dataclass
class Rescoring:
    """What scoring a run again has shown."""

    tasks: int = 0
    problems: list[tuple[str, str]] = field(default_factory=list)
    """Each with the file that it is in."""
    unchecked: list[str] = field(default_factory=list)
    reproduced: set[str] = field(default_factory=set)
    """The evaluation files that came out the same, byte for byte."""


class ScoringChoice(NamedTuple):
    """What the user gave `dao verify`, in place of what a run remembers."""

    dataset: DatasetChoice
    metric: Metric | None = None


def rescore(reader: RunReader, given: ScoringChoice, masked_tasks: set[str]) -> Rescoring:
    result, stored = Rescoring(), reader.evaluation
    if stored is None:
        return result
    result.problems += [] if stored.record.baseline_elsewhere else _disagreements(stored)
    remembered = remembered_dataset(reader.run)
    dataset = (
        given.dataset.open(remembered) if given.dataset.names_tasks or (given.dataset and remembered) else remembered
    )
    if 1 <= stored.record.scorer_version < SCORER_VERSION:
        result.unchecked.append(f"{reader.id} was not rescored: an earlier version of the scorer evaluated it.")
    elif dataset is None:
        result.unchecked.append(f"{reader.id} was not rescored, since its gold is not at hand. Give --dataset PATH.")
    else:
        try:
            _score_again(reader, stored, _as_before(stored, dataset, given.metric), masked_tasks, result)
        except DaoError as error:
            result.unchecked.append(f"{reader.id} was not rescored. {error}")
    return result


def _as_before(stored: StoredEvaluation, dataset: Dataset, named: Metric | None) -> Scoring:
    record, settings = stored.record, stored.record.settings
    # Whoever checks a zip may keep the function under another name.
    metric = named if named and settings.version else recall_metric(settings.metric, stored.run)
    if metric.version != settings.version:
        raise DaoError(f"It was scored by the {settings}, and {metric.name} has the version {metric.version}.")
    if metric.needs_rules and dataset.rules_root is None:
        raise DaoError(f"The {metric.name} metric needs the dataset's evaluation/configs/ folder.")
    return Scoring(dataset, metric, settings, record.all_tasks, record.baseline_elsewhere)


def _score_again(
    reader: RunReader, stored: StoredEvaluation, scoring: Scoring, masked: set[str], result: Rescoring
) -> None:
    with tempfile.TemporaryDirectory(prefix="dao-") as temporary, gold_results() as gold:
        draft, run_id = Path(temporary), next((row.run_id for row in stored.tasks.values()), reader.id)
        draft_evaluation(RunFolder(reader.run.path, run_id), scoring, gold, draft, SILENT)
        record = read_record(draft / names.EVALUATION, Evaluation)
        fresh = {row.task_id: row for row in parse_sheet(read_file(draft / names.TASK_METRICS), TaskMetrics)}
        same, _, _ = filecmp.cmpfiles(stored.run.path, draft, [*files_of(record), names.EVALUATION], shallow=False)
        result.reproduced = set(same)
    skipped, moved_on = [], []
    for task_id, row in reader.stored.items():
        then, now = stored.record.tasks[task_id], record.tasks.get(task_id)
        if task_id in masked or now is None or (then.gold and not now.gold) or (then.data and not now.data):
            skipped.append(task_id)
        elif then.gold is None and row.final_score is None and now.gold:
            result.unchecked.append(f"{task_id} of {reader.id} was scored before it had gold.")
        elif (then.gold, then.rules) != (now.gold, now.rules):
            result.problems.append((names.EVALUATION, f"{task_id} was scored on other gold than the dataset now has"))
        elif then.result != now.result or (then.data != now.data and _first_difference(row, fresh[task_id])):
            moved_on.append(task_id)
        else:
            result.tasks += 1
            if difference := _first_difference(row, fresh[task_id]):
                result.problems.append((names.TASK_METRICS, difference))
    if moved_on:
        tasks = wording.listing(moved_on)
        result.unchecked.append(f"In {reader.id}, {tasks} was not rescored: the database has other data than it had.")
    if skipped:
        tasks = wording.listing(skipped)
        result.unchecked.append(f"In {reader.id}, {tasks} was not rescored: masked, or no gold at hand.")


def _first_difference(row: TaskMetrics, fresh: TaskMetrics) -> str | None:
    # A better diagnosis may name another cause, but a failed model request decides what a test sets aside.
    columns = [*_CHECKED, *["root_cause"] * ("model_error" in (row.root_cause, fresh.root_cause))]
    for name in columns:
        if (stored := getattr(row, name)) != (rescored := getattr(fresh, name)):
            return f"{row.task_id} has the {name} {stored}, but rescoring gives {rescored}"
    return None


def _disagreements(stored: StoredEvaluation) -> list[tuple[str, str]]:
    """The other files that state scores must agree with task_metrics.csv. That needs no gold."""

    def scores(summary: Summary) -> object:
        groups = {"": summary.overall} | summary.by_difficulty
        return {name: (f.average_score, f.perfect_tasks, f.scored_tasks, f.perfect_rate) for name, f in groups.items()}

    summary, results = (f"{names.BASELINE}/{name}" for name in (names.SUMMARY_METRICS, names.TASK_RESULTS))
    wrong = []
    try:
        if written := stored.run.record(summary, Summary):
            wrong += [summary] * (scores(written) != scores(stored.summary))
        if path := stored.run.file(results):
            listed = {row.task_id: row.final_score for row in parse_sheet(read_file(path), _TaskResult)}
            wrong += [results] * (listed != {task_id: row.final_score for task_id, row in stored.tasks.items()})
    except FileError as error:
        return [(f"{names.BASELINE}/{error.path.name}", error.cause)]
    return [(name, f"its scores are not those of {names.TASK_METRICS}") for name in wrong]
