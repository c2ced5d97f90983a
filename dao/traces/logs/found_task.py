"""What a reader of another format hands to the importer."""

import re
from dataclasses import dataclass, field
from datetime import UTC, datetime
from pathlib import Path

from dao.store.imports import StatedScore
from dao.traces.trace import Trace

LARGEST_SCORE = 1e15


@dataclass(frozen=True)
class ImportOrigin:
    """Tasks with equal origins become one run, or one set of repeats."""

    source_format: str
    name: str
    file: Path | None = None
    """For a format whose every file is a run of its own."""
    is_in_order: bool = False
    """Its tasks were matched with the dataset's by position alone."""
    variant: str = ""
    """Tells apart origins of one name, such as an agent with two models."""
    may_repeat: bool = False
    """A task that comes again is a further try, and no fault of the file."""


@dataclass(frozen=True)
class SourceFacts:
    """What a log says of itself as a whole."""

    stated: dict[str, StatedScore] = field(default_factory=dict)
    planned_tasks: int | None = None
    ending: str | None = None
    """Such as “was cancelled”, if it didn't come to its end."""


@dataclass
class FoundTask:
    origin: ImportOrigin
    trace: Trace
    files: list[Path]
    model: str | None = None
    started: datetime | None = None
    epoch: int = 1
    scripted: bool = False
    scores: dict[str, float | None] = field(default_factory=dict)
    query: str | None = None
    has_trace: bool = True
    """False where `trace` says only which task it is."""
    is_matched: bool = False
    """Whether it has its id from the dataset."""
    source: SourceFacts = field(default_factory=SourceFacts)
    has_id: bool = True
    """False where its source names no task, so that only its question can tell."""
    other_ids: list[str] = field(default_factory=list)
    """Such as a session's. They count only if the dataset has a task of that name."""
    prompts: list[str] = field(default_factory=list)
    """Where its question may be, besides the trace's own."""
    full_id: str | None = None
    """Where the task's id is only a part of its source's."""
    version: str | None = None
    """Tells two tasks of one name apart, in place of their questions."""


def run_name(path: Path) -> str:
    stem = path.resolve().name if path.is_dir() else Path(path.name.removesuffix(".gz")).stem
    return re.sub(r"[^A-Za-z0-9_-]+", "-", stem).strip("-_") or stem


def parse_time(text: object) -> datetime | None:
    """An ISO time in UTC, or None if it is none. One with no zone is taken as UTC."""
    try:
        time = datetime.fromisoformat(str(text))
        return time.astimezone(UTC) if time.tzinfo else time.replace(tzinfo=UTC)
    except (ValueError, OverflowError):
        return None


def as_score(value: object) -> float | None:
    """A score as a number, read as Inspect reads it. None for NaN, and for anything that is no score."""
    words = {"c": 1.0, "p": 0.5, "i": 0.0, "n": 0.0, "yes": 1.0, "true": 1.0, "no": 0.0, "false": 0.0}
    text = str(float(value) if isinstance(value, float) else value).strip().lower()  # A workbook may show 0.5 as 50%.
    try:
        number = words[text] if text in words else float(text)
    except ValueError:
        return None
    return number if abs(number) < LARGEST_SCORE else None
