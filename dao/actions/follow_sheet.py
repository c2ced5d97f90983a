"""Keeps runs comparable while their sheet is edited: `dao report` does this for the runs that it meets."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

from dao import wording
from dao.actions.renumber import renumbered_copy
from dao.actions.score import EvaluationOptions, evaluate_runs
from dao.datasets.dataset import Dataset
from dao.datasets.layouts import DatasetChoice
from dao.datasets.question_sheet import QuestionSheet
from dao.errors import DaoError, FileError
from dao.evaluation.changed_sheet import out_of_date, sheet_change
from dao.evaluation.records import Evaluation
from dao.evaluation.stored import dataset_for, load_evaluation, read_evaluation_record, remembered_dataset
from dao.evaluation.summary import Summary
from dao.evidence.records import EvidencePack
from dao.notices import code_of, joined
from dao.progress import Progress
from dao.store import names
from dao.store.run import RunFolder


@dataclass
class SheetFollower:
    runs_dir: Path
    choice: DatasetChoice
    progress: Progress
    said: list[str] = field(default_factory=list)
    """A sentence for each thing that was done."""

    def in_present_order(self, run: RunFolder) -> RunFolder:
        """The run, or a copy of it if its questions have moved."""
        try:
            dataset = dataset_for(run, self.choice)
        except DaoError:
            return run  # Scoring says why.
        if run.status == "running" or not (change := sheet_change(run, dataset)).moved:
            return run
        copy = renumbered_copy(run, change, dataset, self.runs_dir)
        moved = f"{wording.count(len(change.moved), 'question')} of {run.id} now"
        moved += " has another id" if len(change.moved) == 1 else " have other ids"
        said = [f"{moved} in {dataset.name}, so {copy.id} is a copy of it under those."]
        if gone := [task_id for task_id in change.asked if task_id not in change.new_ids]:
            said.append(f"It leaves out what is no longer asked: {wording.listing(gone)} of {run.id}.")
        if dataset.task(dataset.task_ids[0]).own_id is None:
            said.append("An `id` column keeps a question's id when rows move.")
        self.said.append(" ".join(said))
        return copy

    def score_those_left_behind(self, scored: Sequence[RunFolder], runs: Sequence[RunFolder]) -> list[RunFolder]:
        """Each with its own settings. The report is not about these, so a fault is only a warning."""
        present = {remembered_dataset(run): record.dataset_digest for run in scored if (record := _record(run))}
        older = [run for run in runs if _is_behind(run, present)]
        packed = {path for run in runs for path in _in_its_pack(run)} if older else set()
        behind = [run for run in older if run.path not in packed and _would_lose_nothing(run)]
        if left := [run.id for run in older if run not in behind and _needs_scoring(run)]:
            self.said.append(f"Out of date, and not scored again: {wording.listing(left)}. `dao eval RUN` does that.")
        options = EvaluationOptions(DatasetChoice(database=self.choice.database), keep=True)
        errors = evaluate_runs(behind, options, self.progress)[1] if behind else {}
        for run_id, error in errors.items():
            self.progress.warn(joined([f"{run_id} was not scored again.", str(error)]))
        return [run for run in behind if run.id not in errors]

    def tell_of_changes(self, runs: Sequence[RunFolder], before: Mapping[Path, float | None]) -> None:
        for run in runs:
            if (then := before[run.path]) is not None and (now := stored_score(run)) != then:
                self.said.append(f"{run.id} was scored again: {wording.score(then)} before, {wording.score(now)} now.")


def _is_behind(run: RunFolder, present: Mapping[Dataset | None, str]) -> bool:
    """Whether it was scored on an earlier state of one of these sheets."""
    if run.origin or run.status == "running" or not (then := _record(run)):
        return False
    dataset = remembered_dataset(run)
    return isinstance(dataset, QuestionSheet) and present.get(dataset, then.dataset_digest) != then.dataset_digest


def _needs_scoring(run: RunFolder) -> bool:
    """One whose questions have moved needs a copy instead."""
    with suppress(FileError):
        return bool((stored := load_evaluation(run.again())) and code_of(out_of_date(stored)) == "out_of_date")
    return False


def _would_lose_nothing(run: RunFolder) -> bool:
    if not (then := _record(run)) or not (dataset := remembered_dataset(run)):
        return False
    has_same_data = all(dataset.identity(task_id).data == one.data for task_id, one in then.tasks.items())
    return has_same_data and bool((change := sheet_change(run, dataset)).asked) and change.keeps_every_task


def _in_its_pack(run: RunFolder) -> list[Path]:
    """The runs whose scores its evidence pack rests on."""
    try:
        pack = run.record(names.PACK, EvidencePack)
    except FileError:
        return [run.path]
    return [(run.path / folder).resolve() for folder in ("", *pack.linked_runs)] if pack else []


def share_tasks(a: RunFolder, b: RunFolder) -> bool:
    """Whether most of the smaller run's questions are also the other's, so that comparing them says something."""
    if not (first := _record(a)) or not (second := _record(b)):
        return bool(a.imported and a.imported.scores)
    ours, theirs = ({(t, one.question) for t, one in record.tasks.items()} for record in (first, second))
    return 2 * len(ours & theirs) >= min(len(ours), len(theirs))


def _record(run: RunFolder) -> Evaluation | None:
    with suppress(FileError):
        return read_evaluation_record(run)
    return None


def stored_score(run: RunFolder) -> float | None:
    with suppress(FileError):
        summary = run.record(f"{names.BASELINE}/{names.SUMMARY_METRICS}", Summary)
        return summary.overall.average_score if summary else None
    return None
