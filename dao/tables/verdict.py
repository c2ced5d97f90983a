"""What a metric says about a prediction."""

from collections.abc import Callable
from dataclasses import dataclass, field

from dao.tables.table import Normaliser, Table

PERFECT = 0.999
NEEDS_A_LOOK = "needs_a_look"


@dataclass(frozen=True)
class ColumnLink:
    """Columns that stand for each other: one and one, or one and two that are joined by `separator`."""

    gold: tuple[int, ...]
    predicted: tuple[int, ...]
    separator: str = " "


@dataclass(frozen=True)
class Verdict:
    """A score from 0 to 1, with what the metric found on the way."""

    score: float
    matches: list[ColumnLink] = field(default_factory=list)
    normalisers: list[Normaliser] = field(default_factory=list)
    """One for each gold column, from a metric that matches columns."""
    order_sensitive: bool = False
    rejection: str | None = None
    """Why the metric refused the file without comparing it."""
    sentence: str | None = None
    """The metric's own account of the score."""
    soft_f1: float | None = None
    compared: tuple[Table, Table] | None = None
    """Gold and the prediction as the metric saw them, if it left rows out."""
    is_of_a_sentence: bool = False
    cause: str | None = None
    """With `sentence`, it is the whole diagnosis of a sentence."""


Matcher = Callable[[Table, Table], Verdict]
"""Matches the columns of gold, its first argument, with those of a prediction."""
