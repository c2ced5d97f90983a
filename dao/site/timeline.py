"""Where each step of a trace lies on its timeline."""

from collections.abc import Sequence
from itertools import accumulate
from typing import NamedTuple

from dao.traces.trace import Step

_MOST_LANES = 6
_NARROWEST = 0.4


class Bar(NamedTuple):
    start: float
    width: float
    """Those two are in percent."""
    lane: int = 0
    is_a_call: bool = False


class Timeline(NamedTuple):
    bars: list[list[Bar]]
    """Each step's."""
    lanes: int = 1
    seconds: float | None = None
    """Known if it is drawn by the clock."""


def timeline_of(steps: Sequence[Step]) -> Timeline:
    """By the clock where the steps say when they began, so that what ran at once lies in different lanes."""
    if any(step.started is None for step in steps):
        return _in_a_row(steps)
    times = [
        (start, start + (seconds or 0), number, is_a_call)
        for number, step in enumerate(steps)
        for start, seconds, is_a_call in (
            *[(step.started, step.llm_seconds, False)] * (step.model_call or not step.calls),
            *((call.started, call.seconds, True) for call in step.calls),
        )
        if start is not None
    ]
    if not (total := max((end for _, end, *_ in times), default=0)):
        return _in_a_row(steps)
    bars: list[list[Bar]] = [[] for _ in steps]
    free_from: list[float] = []
    for start, end, number, is_a_call in sorted(times):
        lane = next((lane for lane, time in enumerate(free_from) if time <= start), len(free_from))
        lane = min(lane, _MOST_LANES - 1)
        free_from[lane : lane + 1] = [max([end, *free_from[lane : lane + 1]])]
        width = max(100 * (end - start) / total, _NARROWEST)
        bars[number].append(Bar(round(min(100 * start / total, 100 - width), 2), round(width, 2), lane, is_a_call))
    return Timeline(bars, len(free_from), total)


def depths_of(steps: Sequence[Step]) -> dict[int, int]:
    """How many sub-agents deep each step is, by its index."""
    depths: dict[int, int] = {}
    for step in steps:
        depths[step.index] = depths.get(step.parent, 0) + 1 if step.parent else 0
    return depths


def _in_a_row(steps: Sequence[Step]) -> Timeline:
    total = sum(step.seconds or 0 for step in steps)
    # Even the quickest step can be seen and clicked.
    sizes = [max(step.seconds or 0, total / len(steps) / 8) if total else 1.0 for step in steps]
    whole, ends = sum(sizes), zip(sizes, accumulate(sizes), strict=True)
    return Timeline([[Bar(round(100 * (end - size) / whole, 2), round(100 * size / whole, 2))] for size, end in ends])
