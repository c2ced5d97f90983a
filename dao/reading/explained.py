"""A run's explanations with its ranked causes: what `dao explain` gives."""

from collections import Counter
from typing import get_args

from pydantic import BaseModel

from dao.evaluation.cause_ranking import RankedCause
from dao.evaluation.explanations import REPAIRED, Explanation, Status
from dao.evaluation.tool_errors import ErrorPattern
from dao.notices import Notice, TextOrNotice
from dao.reading.reader import RunReader
from dao.wording import count, listing


class ExplainedRun(BaseModel):
    run_id: str
    tasks: list[Explanation]
    causes: list[RankedCause]
    of_tasks: int
    """The scores that causes cost are averages over so many."""
    tool_errors: list[ErrorPattern]
    advice: str
    """A draft for a rerun's agent, with nothing of gold in it."""
    open_ends: list[TextOrNotice]

    @property
    def tally(self) -> str:
        statuses: Counter[str] = Counter(task.status for task in self.tasks)
        repaired = sum(statuses[status] for status in REPAIRED)
        parts = [f"{statuses[status]:,} `{status}`" for status in get_args(Status) if statuses[status]]
        failures = count(len(self.tasks), "failure")
        return f"a repair was found and run for {repaired:,} of {failures}. By status: {listing(parts, 4)}."


def explained_run(reader: RunReader, task_id: str | None = None) -> ExplainedRun:
    tasks = [one for one in reader.explanations.values() if task_id in (None, one.task_id)]
    causes = [one.model_copy() for one in reader.causes.causes]
    dataset = reader.evaluation and reader.evaluation.dataset
    for cause in (cause for cause in causes if not cause.tasks):  # Only the dataset knows what a run lacks.
        absent = (one for one in (dataset.task_ids if dataset else ()) if one not in reader.tasks)
        cause.tasks = [one for one in absent if dataset and dataset.identity(one).gold]
    return ExplainedRun(
        run_id=reader.id,
        tasks=tasks,
        causes=causes,
        of_tasks=reader.causes.of_tasks,
        tool_errors=reader.tool_errors,
        advice=reader.causes.advice,
        open_ends=open_ends(reader, task_id),
    )


def open_ends(reader: RunReader, task_id: str | None = None) -> list[str]:
    """What would explain more."""
    notices: list[str] = []
    if reader.causes.unsought and not task_id:
        notices.append(Notice("unsought", run=reader.id, tasks=count(reader.causes.unsought, "failure")))
    for need in "time", "replay":
        if tasks := [
            one.task_id for one in reader.explanations.values() if one.needs == need and task_id in (None, one.task_id)
        ]:
            notices.append(Notice(f"needs_{need}", run=reader.id, tasks=listing(tasks)))
    return notices
