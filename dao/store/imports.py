"""import.json: where an imported run came from, and the scores that its source gave."""

from statistics import fmean
from typing import Self

from pydantic import AwareDatetime, BaseModel, Field

from dao.store.records import DatasetLocation, Record, Repeat


class StatedScore(BaseModel):
    """The figure that the source itself gives for the whole log."""

    value: float
    how: str


class ImportedScore(BaseModel):
    """A score that another tool gave. It keeps that tool's name, and is never mixed with ours."""

    mean: float | None
    scored_tasks: int
    tasks: dict[str, float | None]
    stated: StatedScore | None = None

    @classmethod
    def of(cls, tasks: dict[str, float | None], stated: StatedScore | None) -> Self:
        known = [value for value in tasks.values() if value is not None]
        return cls(mean=fmean(known) if known else None, scored_tasks=len(known), tasks=tasks, stated=stated)


class ImportRecord(Record):
    source_format: str
    files: list[str]
    agent: str | None = None
    model: str | None = None
    started: AwareDatetime | None = None
    scripted: bool = False
    repeat: Repeat | None = None
    questions: dict[str, str | None] = Field(default_factory=dict)
    """The digest of each task's question, so that only the same tasks are paired."""
    scores: dict[str, ImportedScore] = Field(default_factory=dict)
    cut_short: str | None = None
    """Completes “its source …”, if that is not a whole run."""
    unmatched: list[str] = Field(default_factory=list)
    """The tasks for which the dataset has no question."""
    dataset: DatasetLocation | None = None
    """The one with whose questions a file of predictions was matched."""
    version: int | None = Field(default=None, exclude_if=lambda version: version is None)
    """From 2, for a source that had changed when it was imported again."""
    name: str | None = None
    digest: str | None = None
    file_digest: str | None = None
    """These three tell a source that is imported again. The first digest is of the tasks that were made of it."""
