"""Keeps runs comparable while their sheet is edited: `dao report` does this for the runs that it meets."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from dao import wording
from dao.actions.renumber import renumbered_copy
from dao.actions.score import EvaluationOptions, evaluate_runs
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

    def score(self, runs: Sequence[RunFolder], options: EvaluationOptions, skip_current: bool) -> dict[str, DaoError]:
        """As `evaluate_runs`, and says whose score moved. Returns its errors."""
        before = [*map(_stored_score, runs)]
        errors = evaluate_runs(runs, options, self.progress, skip_current)[1]
        for run, then in zip(runs, before, strict=True):
            if then is not None and (now := _stored_score(run)) != then:
                self.said.append(f"{run.id} was scored again: {wording.score(then)} before, {wording.score(now)} now.")
        return errors

    def score_those_left_behind(self, scored: Sequence[RunFolder], runs: Sequence[RunFolder]) -> list[RunFolder]:
        """Each with its own settings. The report is not about these, so a fault is only a warning."""
        if not (older := [*_scored_on_an_earlier_state(scored, runs)]):
            return []
        packed = {path for run in runs for path in _in_its_pack(run)}
        behind = [one.run for one in older if one.run.path not in packed and _would_lose_nothing(one)]
        if left := [one.run.id for one in older if one.run not in behind and _needs_scoring(one.run)]:
            self.said.append(f"Out of date, and not scored again: {wording.listing(left)}. `dao eval RUN` does that.")
        options = EvaluationOptions(DatasetChoice(database=self.choice.database), keep=True)
        errors = self.score(behind, options, skip_current=False)
        for run_id, error in errors.items():
            self.progress.warn(joined([f"{run_id} was not scored again.", str(error)]))
        return [run for run in behind if run.id not in errors]


class _ScoredOnSheet(NamedTuple):
    run: RunFolder
    record: Evaluation
    sheet: QuestionSheet


def _on_sheets(runs: Iterable[RunFolder]) -> Iterator[_ScoredOnSheet]:
    for run in runs:
        if (record := _record(run)) and isinstance(sheet := remembered_dataset(run), QuestionSheet):
            yield _ScoredOnSheet(run, record, sheet)


def _scored_on_an_earlier_state(scored: Sequence[RunFolder], runs: Sequence[RunFolder]) -> Iterator[_ScoredOnSheet]:
    """Those of `runs` whose sheet was another when they were scored than it is for `scored`."""
    present = {one.sheet: one.record.dataset_digest for one in _on_sheets(scored)}
    for one in _on_sheets(run for run in runs if present and not run.origin and run.status != "running"):
        if one.sheet in present and present[one.sheet] != one.record.dataset_digest:
            yield one


def _needs_scoring(run: RunFolder) -> bool:
    """One whose questions have moved needs a copy instead."""
    with suppress(FileError):
        return bool((stored := load_evaluation(run.again())) and code_of(out_of_date(stored)) == "out_of_date")
    return False


def _would_lose_nothing(one: _ScoredOnSheet) -> bool:
    has_same_data = all(one.sheet.identity(task_id).data == then.data for task_id, then in one.record.tasks.items())
    return has_same_data and bool((change := sheet_change(one.run, one.sheet)).asked) and change.keeps_every_task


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


def _stored_score(run: RunFolder) -> float | None:
    with suppress(FileError):
        summary = run.record(f"{names.BASELINE}/{names.SUMMARY_METRICS}", Summary)
        return summary.overall.average_score if summary else None
    return None
