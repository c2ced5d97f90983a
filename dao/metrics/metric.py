"""What a metric is, what it is given, and how it is set."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Literal, Self

from pydantic import BaseModel, Field, model_validator

from dao.tables.answers import DatasetGold, Prediction
from dao.tables.verdict import Verdict
from dao.traces.trace import Trace

DEFAULT_PENALTY = 0.1
NAME_CHARACTERS = r"\w.:+-"
Slight = Literal["repeats", "column_order", "row_order", "types", "digits"]
_NAME = rf"^[{NAME_CHARACTERS}]+$"


class MetricSettings(BaseModel, frozen=True):
    """Two scores can be compared only if these are equal."""

    metric: str = Field(pattern=_NAME)
    penalty: float | None = Field(default=None, ge=0, allow_inf_nan=False)
    name_rule: bool | None = None
    version: str | None = Field(default=None, pattern=_NAME, exclude_if=lambda version: version is None)
    keep_distinct: bool = Field(default=False, exclude_if=lambda keeps: not keeps)
    query_seconds: float | None = Field(default=None, gt=0, exclude_if=lambda seconds: seconds is None)
    """None for the metric's own limit."""
    tolerance: str | None = Field(default=None, pattern=r"^[0-9.]+%?$", exclude_if=lambda tolerance: tolerance is None)

    @model_validator(mode="after")
    def _needs_penalty(self) -> Self:
        if self.metric == "columns" and self.penalty is None:
            raise ValueError("the columns metric needs `penalty`")
        return self

    def __str__(self) -> str:
        parts = [f"metric {self.metric}, version {self.version}" if self.version else f"{self.metric} metric"]
        if self.metric == "columns":
            parts += [f"penalty {self.penalty:g}", f"name rule {'on' if self.name_rule else 'off'}"]
        parts += ["DISTINCT kept"] * self.keep_distinct + [f"tolerance {self.tolerance}"] * bool(self.tolerance)
        return ", ".join([*parts, f"{self.query_seconds:g} s a query"] if self.query_seconds else parts)


@dataclass(frozen=True)
class Case:
    """One task, with all that a metric may look at."""

    question: str | None
    gold: DatasetGold
    prediction: Prediction
    trace: Trace | None
    settings: MetricSettings


@dataclass(frozen=True)
class Metric:
    """`score` is a pure function of its case, so that a pool of processes can run it."""

    name: str
    score: Callable[[Case], Verdict]
    version: str | None = None
    """None for a metric of ours, which `SCORER_VERSION` covers."""
    folder: Path | None = None
    """Where its module was looked for, if the user named a function."""
    needs_rules: bool = False
    problem_with_gold: Callable[[DatasetGold], str | None] = lambda gold: None
    query_seconds: float = 30
    rewrite: Callable[[str, str, MetricSettings], str] = lambda sql, dialect, settings: sql
    """Gives a query as the benchmark runs it."""
    minds: tuple[Slight, ...] = ()
    """Only a metric for queries has these: the slight differences for which it fails a prediction."""


class MetricError(Exception):
    """A metric gave no score. The message completes `This task is not scored: …`."""
