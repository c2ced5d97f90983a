"""Hands out a run's figures, and notes where each one stands."""

from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from pydantic import BaseModel

from dao.commands import Commands
from dao.errors import FileError
from dao.evaluation.records import TaskEvaluation, TaskMetrics
from dao.evaluation.summary import Summary
from dao.reading.reader import RunReader
from dao.store import names
from dao.store.citations import Citation, pointer, rows_where
from dao.store.records import read_record
from dao.store.run import RunFolder
from dao.traces.trace import Step

_SUMMARY = f"{names.BASELINE}/{names.SUMMARY_METRICS}"
_MOST_TRACES = 20


class Derivation(BaseModel, frozen=True):
    """A figure that no file holds: the command computes it from the cited inputs, and prints it at the locator."""

    command: str
    locator: str


@dataclass
class CitedSources:
    citations: dict[Citation, None] = field(default_factory=dict)
    derivations: dict[Derivation, None] = field(default_factory=dict)
    counted_from_traces: bool = False


class RunSources:
    def __init__(self, reader: RunReader, asked: RunFolder, cited: CitedSources) -> None:
        self.reader, self.id, self.cited, self._asked = reader, reader.id, cited, asked
        self._folder = "" if reader.run.path == asked.path else names.relative_path(reader.run.path, asked.path) + "/"

    def of(self, other: RunReader) -> "RunSources":
        """The same for another run, with citations that go to the same answer."""
        return RunSources(other, self._asked, self.cited)

    def cite(self, name: str, locator: str = "") -> None:
        if self.has(name):
            self.cited.citations[Citation(path=self._folder + name, locator=locator)] = None

    def derive(self, name: str, locator: str, *runs: RunReader) -> None:
        """`name` is the command's. It is about this run, unless others are given."""
        folders = [reader.run.path for reader in runs or [self.reader]]
        command = Commands(self._asked.path.parent).line(name, *folders, flags=["--json"])
        self.cited.derivations[Derivation(command=command, locator=locator)] = None

    def has(self, name: str) -> bool:
        try:
            return self.reader.run.file(name) is not None
        except FileError:
            return False

    @property
    def rows(self) -> list[TaskMetrics]:
        return self.reader.rows

    @property
    def is_scored(self) -> bool:
        return bool(self.reader.figures.scored_tasks)

    def metric(self, task_id: str, column: str) -> Any:
        if task_id in self.reader.stored:
            self.cite(names.TASK_METRICS, rows_where(column, task_id=task_id))
        else:
            self._cite_traces([task_id])
        return getattr(self.reader.tasks[task_id], column)

    def cite_column(self, column: str, where: str = "") -> None:
        if self._is_all_stored:
            self.cite(names.TASK_METRICS, where + rows_where(column))
        else:
            self._cite_traces(self.reader.run.task_ids)

    def tasks_where(self, **values: object) -> list[TaskMetrics]:
        ((name, value),) = values.items()
        found = self.reader.grouped_by(name).get(value, [])
        if self._is_all_stored:
            self.cite(names.TASK_METRICS, rows_where("", **values))
        else:
            self._cite_traces([row.task_id for row in found or self.rows])
        return found

    def count_calls(self, **values: object) -> int:
        calls = self.reader.calls_by_task[str(values["task_id"])] if "task_id" in values else self.reader.calls
        found = [call for call in calls if all(getattr(call, name) == value for name, value in values.items())]
        if self._is_all_stored:
            self.cite(names.TOOL_CALLS, rows_where("", **{name: "" if v is None else v for name, v in values.items()}))
        else:
            self._cite_traces(list(dict.fromkeys(call.task_id for call in found)))
        return len(found)

    def overall(self, name: str) -> Any:
        self.cite_summary("overall", name)
        return getattr(self.reader.figures, name)

    def cite_summary(self, *keys: str | int) -> None:
        """Cites a part of summary_metrics.json, or failing that, the rows that it would be computed from."""
        if self._has_current_summary:
            self.cite(_SUMMARY, pointer(*keys))
        else:
            self.cite_column("")

    def cite_step(self, task_id: str, step: Step) -> None:
        self.cite(f"{task_id}/{names.TRACE}", f"step {step.index}")

    def evaluation(self, task_id: str, part: str) -> TaskEvaluation | None:
        """The task's stored evaluation, of which `part` is cited."""
        if self.reader.evaluation is None or task_id not in self.reader.stored:
            return None
        try:
            stored = self.reader.evaluation.task_evaluation(task_id)
        except FileError:
            return None
        self.cite(names.task_evaluation(task_id), pointer(part))
        return stored

    @cached_property
    def _is_all_stored(self) -> bool:
        evaluation = self.reader.evaluation
        return evaluation is not None and len(self.reader.stored) == len(self.reader.tasks) == len(evaluation.tasks)

    @cached_property
    def _has_current_summary(self) -> bool:
        try:
            path = self.reader.run.file(_SUMMARY) if self._is_all_stored else None
            return path is not None and read_record(path, Summary).overall == self.reader.figures
        except FileError:
            return False

    def _cite_traces(self, task_ids: list[str]) -> None:
        self.cited.counted_from_traces = True
        for task_id in filter(names.is_folder_name, task_ids[:_MOST_TRACES]):
            files = (f"{task_id}/{name}" for name in (names.TRACE, names.PREDICTION, names.QUERY))
            self.cite(next(filter(self.has, files), task_id))
