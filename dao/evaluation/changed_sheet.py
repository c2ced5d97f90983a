"""What has become of a run's questions in a sheet that was edited since, or in another sheet."""

from collections import defaultdict, deque
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass

from dao.datasets.dataset import Dataset
from dao.datasets.question_sheet import QuestionSheet
from dao.errors import DaoError, FileError
from dao.evaluation.stored import StoredEvaluation, load_evaluation
from dao.notices import Notice
from dao.store import names
from dao.store.run import RunFolder
from dao.wording import listing


@dataclass(frozen=True)
class SheetChange:
    asked: dict[str, str]
    """The digest of each task's question, as the run had it."""
    new_ids: dict[str, str]
    """For each task whose question is still there, the id that it has now."""
    replaced: list[str]
    """The tasks whose id now stands for another question."""

    @property
    def moved(self) -> list[str]:
        return [old for old, new in self.new_ids.items() if old != new]

    @property
    def keeps_every_task(self) -> bool:
        return not self.moved and len(self.new_ids) == len(self.asked)


def sheet_change(run: RunFolder, dataset: Dataset) -> SheetChange:
    """A dataset of folders has ids of its own, so nothing in it moves."""
    if not isinstance(dataset, QuestionSheet):
        return SheetChange({}, {}, [])
    now = {task_id: dataset.identity(task_id).question for task_id in dataset.task_ids}
    asked = _asked(run, now)
    new_ids = {task_id: task_id for task_id, question in asked.items() if now.get(task_id) == question}
    free: dict[str | None, deque[str]] = defaultdict(deque)
    for task_id in (task_id for task_id in now if task_id not in new_ids):
        free[now[task_id]].append(task_id)
    others = [task_id for task_id in asked if task_id not in new_ids]
    for task_id in others:
        if waiting := free.get(asked[task_id]):
            new_ids[task_id] = waiting.popleft()
    return SheetChange(asked, new_ids, [task_id for task_id in others if task_id in now])


def require_same_questions(run: RunFolder, dataset: Dataset) -> None:
    """Scoring would otherwise replace a run's scores with those of the few tasks that still fit."""
    change = sheet_change(run, dataset)
    if change.moved:
        raise DaoError(Notice("questions_moved", run=run.id, dataset=dataset.name, tasks=listing(change.moved)))
    if 2 * len(change.replaced) > len(change.asked) and run.file(names.EVALUATION):
        raise DaoError(Notice("other_questions", run=run.id, dataset=dataset.name, tasks=listing(change.replaced)))


def out_of_date(evaluation: StoredEvaluation) -> Notice | None:
    """Why its score no longer holds, with the remedy that fits."""
    run, dataset, why = evaluation.run, evaluation.dataset, evaluation.why_stale
    if why and dataset and evaluation.reissued and (moved := sheet_change(run, dataset).moved):
        return Notice("moved_since", run=run.id, dataset=dataset.name, tasks=listing(moved))
    return Notice("out_of_date", run=run.id, why=why) if why else None


def _asked(run: RunFolder, now: Mapping[str, str | None]) -> dict[str, str]:
    if (imported := run.imported) and imported.dataset:
        matched = imported.questions.keys() & run.task_id_set - {*imported.unmatched}
        return {task_id: digest for task_id, digest in imported.questions.items() if digest and task_id in matched}
    with suppress(FileError):
        if stored := load_evaluation(run.again()):
            scored = ((t, one.question) for t, one in stored.record.tasks.items() if t in run.task_id_set)
            # An answer that was written since is taken to be for the question that its id has now.
            return {t: digest for t, digest in scored if digest and (digest == now.get(t) or not stored.has_changed(t))}
    return {}
