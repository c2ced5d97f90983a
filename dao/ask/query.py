"""Read-only SQL over the evaluation tables of many runs. Each query gets its own database, with no way to a file."""

from collections.abc import Callable, Sequence
from datetime import datetime
from typing import Any, NamedTuple
from weakref import WeakKeyDictionary

import pandas as pd
from pydantic import BaseModel

from dao.ask.query_process import QueryProcess
from dao.errors import DaoError, FileError
from dao.evaluation.records import CallRow, StepRow, TaskMetrics
from dao.reading.frames import frame_of
from dao.reading.reader import RunReader

SECONDS = 10
_LONGEST_SQL = 20_000
_PROCESS = QueryProcess()


class RunRow(BaseModel):
    run_id: str
    status: str | None
    started: datetime | None
    agent: str | None
    model: str | None
    scripted: bool
    rerun_of: str | None
    dataset: str | None
    scoring: str | None
    tasks: int
    score: float | None


class TaskRow(TaskMetrics):
    question: str | None = None
    diagnosis: str | None = None
    cause: str | None = None
    explanation: str | None = None


TABLES: dict[str, type[BaseModel]] = {"runs": RunRow, "tasks": TaskRow, "steps": StepRow, "tool_calls": CallRow}


class Tables(NamedTuple):
    frames: dict[str, pd.DataFrame]
    warnings: list[str]


class QueryResult(NamedTuple):
    columns: list[str]
    rows: list[list[Any]]
    warnings: list[str]


_LOADED: WeakKeyDictionary[RunReader, Tables] = WeakKeyDictionary()


def tables_of(reader: RunReader, mask: Callable[[str], str]) -> Tables:
    """Masked as they are loaded, since SQL could spell a secret out in pieces. They last as long as the reader."""
    if reader in _LOADED:
        return _LOADED[reader]
    run, summary = reader.overview, reader.overview.summary
    row = RunRow(
        **run.model_dump(include={"run_id", "status", "agent", "model", "scripted", "tasks"}),
        started=run.started and run.started.replace(tzinfo=None),
        rerun_of=run.rerun_of and run.rerun_of.run,
        dataset=summary and summary.dataset,
        scoring=summary and str(summary.settings),
        score=summary and summary.overall.average_score,
    )

    def cleaned(record: BaseModel, **more: object) -> dict[str, Any]:
        values = dict(record) | more | {"run_id": run.run_id}
        return values | {name: mask(value) or None for name, value in values.items() if isinstance(value, str)}

    frames = {"runs": frame_of(RunRow, [cleaned(row)])}
    warnings = [f"{run.run_id}'s scores are out of date."] * bool(run.stale)
    try:
        if stored := reader.evaluation:
            tasks = (
                cleaned(
                    one,
                    question=stored.task_evaluation(task_id).question,
                    diagnosis=reader.diagnosis(task_id),
                    **_explained(reader, one),
                )
                for task_id, one in stored.tasks.items()
            )
            frames["tasks"] = frame_of(TaskRow, tasks)
            frames["tool_calls"] = frame_of(CallRow, map(cleaned, stored.calls()))
            frames["steps"] = frame_of(StepRow, map(cleaned, stored.steps()))
    except FileError as error:
        warnings.append(f"{run.run_id} is not all there: {error.portable}.")
    return _LOADED.setdefault(reader, Tables(frames, warnings))


def _explained(reader: RunReader, row: TaskMetrics) -> dict[str, str | None]:
    found = reader.explanations.get(row.task_id)
    return {"cause": found.cause if found else row.root_cause, "explanation": found.sentence if found else None}


def select(runs: Sequence[Tables], sql: str, start: int, most: int) -> QueryResult:
    """Runs one SELECT over the runs' tables, and gives at most `most` rows from `start` on."""
    if len(sql) > _LONGEST_SQL:
        raise DaoError(f"The SQL is longer than the limit of {_LONGEST_SQL:,} characters.")
    frames = {}
    for name, kind in TABLES.items():
        # A table that the query doesn't name needn't be sent.
        parts = [run.frames[name] for run in runs if name in run.frames and name in sql.casefold()]
        frames[name] = pd.concat(parts, ignore_index=True) if parts else frame_of(kind, ())
    warnings = [warning for run in runs for warning in run.warnings]
    if unscored := sum("tasks" not in run.frames for run in runs):
        warnings.insert(0, f"Runs with no evaluation ({unscored:,}) have rows only in the table runs.")
    return QueryResult(*_PROCESS.select(frames, sql, start, most, SECONDS), warnings[:5])
