"""The figures of a run's page. Each is a chart and the same numbers as a table, and leads to the tasks behind it."""

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from datetime import datetime
from functools import cached_property
from heapq import nlargest
from typing import Any

from dao import wording
from dao.comparing.sides import calibration, confidence_bin
from dao.evaluation.cause_ranking import CauseRanking
from dao.evaluation.causes import describe
from dao.evaluation.groups import GOLD_USES, groups_of
from dao.evaluation.records import TaskMetrics
from dao.evaluation.summary import Summary
from dao.reading.reader import RunReader
from dao.site import addresses
from dao.site.charts import MOST_BARS, Bar, Tone, bar_chart
from dao.store.masking import mask, one_line
from dao.store.names import slug
from dao.wording import number

BUCKET_LOOKS: dict[str, tuple[str, Tone]] = {
    "perfect": ("Perfect", "good"),
    "partial_correct": ("Over half right", "partly"),
    "mostly_wrong": ("Half or less right", "partly"),
    "wrong_col_count": ("Wrong column count", "partly"),
    "wrong_row_count": ("Wrong row count", "bad"),
    "completely_wrong": ("Nothing right", "bad"),
    "no_gold": ("Not scored", "none"),
}
_MOST_TASKS = 10
_SCORE_AXIS, _SCORE_HEADINGS = "Average score, with 95% interval", ("Scored", "Perfect", "Score", "95% interval")
_UNNAMED = "(not named)"

Rows = list[tuple[Bar, list[str]]]
"""Each bar, and the cells that follow its label."""


@dataclass(frozen=True)
class ChartWithTable:
    title: str
    headings: Sequence[str]
    rows: Rows
    chart: dict[str, Any] | None
    left_out: int

    @property
    def labels(self) -> list[str]:
        return wording.told_apart([one_line(mask(bar.label), 400) for bar, _ in self.rows], 60)


def _figure(title: str, axis: str, headings: list[str], rows: Rows, is_score: bool = False) -> ChartWithTable | None:
    chart = bar_chart([bar for bar, _ in rows], axis, is_score)
    return ChartWithTable(title, headings, rows[:MOST_BARS], chart, len(rows[MOST_BARS:])) if rows else None


class RunFigures:
    def __init__(self, reader: RunReader, summary: Summary | None) -> None:
        self._reader, self._summary = reader, summary

    def tags(self, task_id: str) -> str:
        """What the task can be filtered by: each bar that counts it, as the bar's link spells that."""
        values: list[tuple[str, str | None]] = [("cause", self._causes.get(task_id))]
        # The summary is of the run as it was scored, and the other figures are of the run as it is.
        if scored := self._reader.evaluation and self._reader.evaluation.tasks.get(task_id):
            values.append(("outcome", scored.bucket))
            values += [("level", scored.difficulty.capitalize())] * (scored.final_score is not None)
        if row := self._reader.tasks.get(task_id):
            calls = self._reader.calls_by_task[task_id]
            values += (("tool", call.tool or _UNNAMED) for call in calls)
            values += (("failed", call.tool or _UNNAMED) for call in calls if call.ok is False)
            values += (("phase", phase) for phase in self._phases if getattr(row, f"{phase}_seconds") is not None)
            values += (("confidence", str(place)) for place in [confidence_bin(row)] if place is not None)
            groups = groups_of(row) if row.final_score is not None else ()
            values += ((_kind(way), group) for way, group in groups if way in self._reader.breakdowns)
        return " ".join(addresses.tag(kind, value) for kind, value in dict.fromkeys(values) if value)

    @cached_property
    def _causes(self) -> dict[str, str]:
        return {task_id: one.cause for one in self._reader.causes.causes for task_id in one.tasks}

    def losses(self) -> ChartWithTable | None:
        ranking = self._reader.overview.causes if self._summary else CauseRanking()
        causes, is_checked, rows = ranking.causes, ranking.has_repairs, []
        for one in causes:
            lost, link = f"{one.score_lost:.3f}", _tasks("cause", one.cause) if one.tasks else ""
            bar = Bar(describe(one.cause).label, one.score_lost, lost, "bad", link=link)
            rows.append((bar, [number(one.count), lost, *[number(one.checked)] * is_checked]))
        headings = ["Cause", "Tasks", "Score lost", *["Repaired"] * is_checked]
        return _figure("What cost the most score?", "Average score lost", headings, rows)

    def difficulty(self) -> ChartWithTable | None:
        rows = []
        for level, figures in self._summary.by_difficulty.items() if self._summary else ():
            if figures.average_score is not None:
                score, bounds = wording.score(figures.average_score), figures.average_score_ci95
                bar = Bar(level, figures.average_score, score, interval=bounds, link=_tasks("level", level))
                counts = number(figures.scored_tasks), number(figures.perfect_tasks)
                rows.append((bar, [*counts, score, wording.interval(bounds)]))
        title, headings = "How does the score change with difficulty?", ["Difficulty", *_SCORE_HEADINGS]
        return _figure(title, _SCORE_AXIS, headings, rows, is_score=True) if len(rows) > 1 else None

    def groups(self) -> dict[str, ChartWithTable]:
        """By the name that the Python API gives each."""
        figures = {}
        for way, groups in self._reader.breakdowns.items():
            rows = []
            for one in groups:
                score = wording.score(one.score)
                bar = Bar(one.group, one.score, score, interval=one.ci95, link=_tasks(_kind(way), one.group))
                rows.append((bar, [number(one.tasks), number(one.perfect), score, wording.interval(one.ci95)]))
            headings = [way.removeprefix("column ").capitalize(), *_SCORE_HEADINGS]
            if figure := _figure(f"How does it score by {way}?", _SCORE_AXIS, headings, rows, is_score=True):
                figures[f"by {way}"] = figure
        return figures

    def outcomes(self) -> ChartWithTable | None:
        rows = []
        for bucket, tasks in self._summary.bucket_distribution.items() if self._summary else ():
            label, tone = BUCKET_LOOKS[bucket]
            rows.append((Bar(label, tasks, number(tasks), tone, link=_tasks("outcome", bucket)), [number(tasks)]))
        return _figure("How close were the answers?", "Tasks", ["Outcome", "Tasks"], rows)

    def tools(self) -> ChartWithTable | None:
        failures, rows = Counter(call.tool or _UNNAMED for call in self._reader.calls if call.ok is False), []
        for tool, calls in Counter(call.tool or _UNNAMED for call in self._reader.calls).most_common():
            caption = f"{calls:,} ({failed:,} failed)" if (failed := failures[tool]) else f"{calls:,}"
            bar = Bar(tool, calls, caption, failed=failed, link=_tasks("tool", tool))
            bar = bar._replace(failed_link=_tasks("failed", tool) if failed else None)
            rows.append((bar, [number(calls), number(failed)]))
        title = "Which tools were called, and how often did they fail?"
        return _figure(title, "Calls", ["Tool", "Calls", "Failed"], rows)

    def slowest(self) -> ChartWithTable | None:
        return self._top("Which tasks took the longest?", "execution_time", "Seconds", wording.seconds)

    def dearest(self) -> ChartWithTable | None:
        return self._top("Which tasks used the most tokens?", "total_tokens", "Tokens", number)

    def costliest(self) -> ChartWithTable | None:
        return self._top("Which tasks cost the most money?", "cost", "Cost", "{:.4f}".format)

    def phases(self) -> ChartWithTable | None:
        rows = []
        for phase, seconds in self._phases.items():
            time = wording.seconds(seconds)
            rows.append((Bar(phase.capitalize(), seconds, time, link=_tasks("phase", phase)), [time]))
        headings = ["Phase", "Average, in the tasks that had it"]
        return _figure("Where did the time go?", "Seconds", headings, rows) if len(rows) > 1 else None

    def calibration(self) -> ChartWithTable | None:
        found, rows = calibration(self._reader.rows), []
        for one in found.bins if found else ():
            label, perfect = f"Said {wording.interval((one.low, one.high))}", one.perfect
            link = _tasks("confidence", str(one.place))
            bar = Bar(label, perfect.share, wording.percent(perfect.share), interval=perfect.ci95, link=link)
            rows.append((bar, [wording.score(one.mean_confidence), f"{perfect.count:,} of {perfect.of:,}"]))
        title, axis = "Was the agent right as often as it said?", "Share of perfect answers, with 95% interval"
        return _figure(title, axis, ["Confidence", "On average", "Perfect"], rows, is_score=True)

    def timeline(self) -> ChartWithTable | None:
        events = self._reader.events
        spans: dict[str, list[datetime]] = {}
        for event in events:
            if event.task_id in self._reader.tasks and event.task_id:
                spans.setdefault(event.task_id, [event.time, event.time])[1] = event.time
        rows = []
        for task_id, times in spans.items():
            start, end = ((time - events[0].time).total_seconds() for time in times)
            bar = self._task_bar(self._reader.tasks[task_id], end, "")._replace(start=start)
            rows.append((bar, [wording.seconds(start), wording.seconds(end)]))
        return _figure("When did each task run?", "Seconds since the run began", ["Task", "From", "To"], rows)

    @property
    def _phases(self) -> dict[str, float]:
        return self._reader.figures.average_phase_seconds

    def _top(self, title: str, column: str, axis: str, spell: Callable[[float], str]) -> ChartWithTable | None:
        known = [(row, value) for row in self._reader.rows if (value := getattr(row, column))]
        rows = [
            (self._task_bar(row, value, spell(value)), [spell(value), wording.score(row.final_score)])
            for row, value in nlargest(_MOST_TASKS, known, key=lambda pair: pair[1])
        ]
        return _figure(title, axis, ["Task", axis.replace("Seconds", "Time"), "Score"], rows if len(rows) > 1 else [])

    def _task_bar(self, row: TaskMetrics, value: float, caption: str) -> Bar:
        return Bar(row.task_id, value, caption, link=f"../../{addresses.task_page(self._reader.id, row.task_id)}")


def _tasks(kind: str, value: str) -> str:
    return f"#{addresses.tag(kind, value)}"


def _kind(way: str) -> str:
    return "uses" if way == GOLD_USES else slug(way)
