"""What a run holds for one task: its status, trace and prediction, whichever of them exist."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from dao.errors import FileError
from dao.sql.fences import unfenced
from dao.store import names
from dao.store.cleaning import cleaned
from dao.store.files import to_utf8
from dao.store.records import TaskStatus
from dao.store.run import RunFolder
from dao.tables.answers import Prediction
from dao.tables.table import TableTooLargeError, check_size, parse_prediction, prediction_text
from dao.traces.chat.conversation import DIALECT as CHAT
from dao.traces.reader import parse_trace
from dao.traces.trace import FailureKind, Trace

MAX_QUERY_BYTES = 2**20
# What agents and providers write, for traces that have no field for the kind of failure.
_KINDS: dict[FailureKind, str] = {
    # A request that timed out is the model's failure, so this comes first.
    "model_error": r"model request|error code: \d|quota|rate.?limit|api.?key|authenticat|context.length|\bAPI\w*Error",
    "timeout": r"timed? ?out|超时",
    "step_limit": r"max.?steps|step.limit|max\w* (?:number of )?(?:steps|iterations)|recursion.limit",
}


@dataclass(frozen=True)
class Attempt:
    run: RunFolder
    task_id: str
    status: TaskStatus
    trace: Trace | None = None
    prediction_file: Path | None = None
    failure_reason: str | None = None
    damage: str | None = None
    """The file and the cause, for an unreadable task."""
    change_cell: Callable[[str], str] | None = None
    """For a reader who may not see all of the prediction."""
    query_file: Path | None = None

    @property
    def folder(self) -> Path:
        return self.run.path / self.task_id

    @property
    def failure_kind(self) -> FailureKind | None:
        reason = (self.failure_reason or "")[:2000]
        by_wording = (kind for kind, signs in _KINDS.items() if re.search(signs, reason, re.IGNORECASE))
        return (self.trace.failure_kind if self.trace else None) or next(by_wording, None)

    @property
    def answered(self) -> bool:
        return bool(self.prediction_file or self.query_file or (self.trace and self.trace.answer))

    def read_query(self) -> str | None:
        if self.query_file:
            query = unfenced(self.run.read(f"{self.task_id}/{names.QUERY}", self.query_file, MAX_QUERY_BYTES).text())
        elif self.trace and self.trace.dialect == CHAT and self.trace.answer and not self.prediction_file:
            query = self.trace.answer.sql
        else:
            return None
        return self.change_cell(query) if query and self.change_cell else query

    def read_prediction(self) -> Prediction | None:
        """The table that it gave. A query has none until it has run."""
        try:
            if self.prediction_file:
                text = self.run.read(f"{self.task_id}/{names.PREDICTION}", self.prediction_file).text()
            elif self.trace and (answer := self.trace.answer):
                check_size(len(answer.rows), len(answer.columns))
                text = prediction_text(answer.columns, answer.rows)
            else:
                return None
            if self.change_cell:
                text = cleaned(names.PREDICTION, to_utf8(text), self.change_cell).decode()
            return Prediction(parse_prediction(text), text=text)
        except TableTooLargeError as error:
            raise FileError(self.prediction_file or self.folder / names.TRACE, str(error)) from None


def read_attempt(run: RunFolder, task_id: str) -> Attempt:
    trace = prediction_file = query_file = damage = None
    try:
        prediction_file, query_file = run.task_file(task_id, names.PREDICTION), run.task_file(task_id, names.QUERY)
    except FileError as error:
        damage = error.portable
    try:
        path = run.task_file(task_id, names.TRACE)
        trace = parse_trace(run.read(f"{task_id}/{names.TRACE}", path), task_id) if path else None
    except FileError as error:
        damage = error.portable

    for name, found in (names.PREDICTION, prediction_file), (names.TRACE, trace), (names.QUERY, query_file):
        if found is None and not damage:  # If it comes in later, that must show up as a change.
            run.digests[f"{task_id}/{name}"] = None
    summary = run.kit_summary.get(task_id)
    reason = (trace and trace.failure_reason) or (summary and summary.failure_reason) or None
    status: TaskStatus
    if damage:
        status = "unreadable"
    elif trace:
        status = trace.status
    elif summary and summary.succeeded is not None:
        status = "succeeded" if summary.succeeded else "failed"
    elif prediction_file or query_file:
        status = "succeeded"
    else:
        status = "pending" if run.manifest and run.manifest.status != "finished" else "failed"
    return Attempt(run, task_id, status, trace, prediction_file, reason, damage, query_file=query_file)
