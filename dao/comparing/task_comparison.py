"""`dao compare --task`: one task in two runs."""

from collections.abc import Callable, Sequence
from difflib import SequenceMatcher
from itertools import zip_longest
from typing import Literal

from pydantic import BaseModel, Field

from dao import wording
from dao.comparing.configuration import FieldChange, configuration_changes
from dao.comparing.effort import FigureChange, ToolChange, figure_changes, tool_changes
from dao.comparing.pairing import TaskResult, pair_tasks
from dao.comparing.verdicts import SCRIPTED
from dao.errors import DaoError, FileError
from dao.metrics.columns import ColumnsMatcher
from dao.metrics.result_matching import verdict_on
from dao.notices import Notice, TextOrNotice
from dao.reading.reader import RunReader, prediction_table
from dao.reading.steering import SteeringTerms
from dao.review.points import step_summary
from dao.store.files import digest_json
from dao.store.masking import where_they_part
from dao.tables.comparison import compare
from dao.tables.diff import Diff, make_diff
from dao.tables.table import Table
from dao.traces.foreign_json import as_text
from dao.traces.trace import Step, Trace

_MOST_ALIGNED, _SHOWN = 1_000, 400
StepMark = Literal["same", "changed", "only_a", "only_b"]


class StepLine(BaseModel):
    index: int
    summary: str
    difference: str | None = None
    """Its call or its result, around the first place where the other side's differs."""

    @property
    def text(self) -> str:
        return self.summary if self.difference is None else self.difference


class AlignedSteps(BaseModel):
    mark: StepMark
    a: StepLine | None
    b: StepLine | None
    differs_in: Literal["call", "result"] | None = None

    @property
    def label(self) -> str:
        return f"other {self.differs_in}" if self.differs_in else self.mark.replace("_", " ")


class TaskSide(BaseModel):
    run_id: str
    status: str
    score: float | None
    root_cause: str | None
    cause: str | None = None
    sql: str | None = Field(default=None, exclude_if=lambda sql: sql is None)


class TaskComparison(BaseModel):
    task_id: str
    question: str | None = None
    summary: str
    a: TaskSide
    b: TaskSide
    delta: float | None
    not_paired_because: str | None
    prediction_changed: bool | None
    prediction_diff: Diff | None
    """B's answer against A's, which takes the place of gold."""
    steps: list[AlignedSteps]
    first_difference: AlignedSteps | None
    figures: dict[str, FigureChange]
    tools: list[ToolChange]
    configuration: list[FieldChange]
    guidance: str | None
    """What B was told, if it is a guided rerun."""
    steering: SteeringTerms | None
    cautions: list[str]
    missing: list[TextOrNotice]


def compare_task(a: RunReader, b: RunReader, task_id: str) -> TaskComparison:
    if task_id not in a.tasks and task_id not in b.tasks:
        a.run.require_task(task_id)
    for reader in (a, b):
        if task_id not in reader.run.task_id_set:
            raise DaoError(f"The run {reader.id} has no task {task_id!r}, so there is nothing to compare it with.")
    pairing = pair_tasks(*({task_id: [TaskResult(reader, reader.tasks[task_id])]} for reader in (a, b)))
    attempts = [reader.attempt(task_id) for reader in (a, b)]
    traces = [attempt.trace for attempt in attempts]
    without_steps = [attempt.run.id for attempt in attempts if not (attempt.trace and attempt.trace.steps)]
    missing = [f"{run_id} has no recorded steps for {task_id}." for run_id in without_steps]
    steps = [] if missing else align_steps(*traces)
    if any(trace and len(trace.steps) > _MOST_ALIGNED for trace in traces):
        missing.append(f"Only the first {_MOST_ALIGNED:,} steps are aligned.")
    changed, diff, sides = None, None, [_side(reader, task_id) for reader in (a, b)]
    try:
        for side, attempt in zip(sides, attempts, strict=True):
            side.sql = attempt.read_query()
            missing += [f"{side.run_id} has no prediction for {task_id}."] * (not attempt.answered)
        before, after = (
            prediction_table(one) or reader.query_result(task_id) for one, reader in zip(attempts, (a, b), strict=True)
        )
        changed = b.answer_differs(task_id, a)
        if before and before.width:
            diff = _diff(before, after or Table([], []), is_exact=b.score_differs(task_id, a))
        elif after and after.width:
            diff = _diff(Table.from_rows(after.header, []), after, is_exact=False)
    except FileError as error:
        missing.append(wording.sentence(f"unreadable: {error.portable}"))
    missing += [Notice("no_configuration", run=reader.id) for reader in (a, b) if reader.config is None]
    guidance = b.origin.guidance.get(task_id) if b.origin else None
    cautions = [f"The guidance in {reader.id} holds gold values." for reader in (a, b) if reader.leaks.get(task_id)]
    result = TaskComparison(
        task_id=task_id,
        question=b.question(task_id) or a.question(task_id) or None,
        summary="",
        a=sides[0],
        b=sides[1],
        delta=pairing.pairs[0].delta if pairing.pairs else None,
        not_paired_because=pairing.unpaired[0].reason if pairing.unpaired else None,
        prediction_changed=changed,
        prediction_diff=diff,
        steps=steps,
        first_difference=next((row for row in steps if row.mark != "same"), None),
        figures=figure_changes(pairing),
        tools=tool_changes(pairing),
        configuration=configuration_changes([a], [b], with_tasks=False),
        steering=b.steering(task_id, a) if guidance and task_id not in b.secret else None,
        guidance=guidance,
        cautions=[*cautions, *[SCRIPTED] * (a.scripted or b.scripted)],
        missing=missing,
    )
    result.summary = " ".join(filter(None, [_score_change(result), _answer_change(result), _where_they_part(result)]))
    return result


def align_steps(a: Trace | None, b: Trace | None) -> list[AlignedSteps]:
    """Steps are the same if they make the same calls with the same results, whatever the agent thought."""
    left, right = ((trace.steps[:_MOST_ALIGNED] if trace else []) for trace in (a, b))
    rows = []
    for _, a0, a1, b0, b1 in _blocks([*map(_signature, left)], [*map(_signature, right)]):
        # Within a stretch that differs, steps with the same action go side by side.
        some, others = left[a0:a1], right[b0:b1]
        for _, i0, i1, j0, j1 in _blocks([s.raw_action for s in some], [s.raw_action for s in others]):
            for one, other in zip_longest(some[i0:i1], others[j0:j1]):
                rows.append(_side_by_side(one, other))
    return rows


def _side_by_side(one: Step | None, other: Step | None) -> AlignedSteps:
    if one is None or other is None:
        return AlignedSteps(mark="only_a" if one else "only_b", a=_line(one), b=_line(other))
    for part, text_of in _PARTS:
        if (ours := text_of(one)) != (theirs := text_of(other)):
            ours, theirs = where_they_part(ours, theirs, _SHOWN)
            return AlignedSteps(mark="changed", a=_line(one, ours), b=_line(other, theirs), differs_in=part)
    return AlignedSteps(mark="same", a=_line(one), b=_line(other))


def _diff(before: Table, after: Table, is_exact: bool) -> Diff:
    verdict = verdict_on(before, after, False, None) if is_exact else ColumnsMatcher(0.0, False)(before, after)
    return make_diff(compare(before, after, verdict))


def _score_change(result: TaskComparison) -> str:
    if result.delta is None:
        return f"The scores of {result.task_id} are not compared: {result.not_paired_because}."
    in_a, in_b = (f"{wording.score(side.score)} in {side.run_id}" for side in (result.a, result.b))
    return f"{result.task_id} scored {in_a} and {in_b}."


def _answer_change(result: TaskComparison) -> str:
    if result.prediction_changed is None or not (result.prediction_changed or result.prediction_diff):
        return ""
    return "The answer changed." if result.prediction_changed else "The answer has the same values."


def _where_they_part(result: TaskComparison) -> str:
    if (row := result.first_difference) is None:
        return "Both made the same calls, with the same results." if result.steps else ""
    places = [f"step {line.index} of {side.run_id}" for line, side in ((row.a, result.a), (row.b, result.b)) if line]
    if row.a and row.b and row.a.index == row.b.index:
        places = [f"step {row.a.index}"]
    return f"The traces part at {' and '.join(places)}."


def _blocks(a: Sequence[str], b: Sequence[str]) -> Sequence[tuple[str, int, int, int, int]]:
    # The matcher takes the longest match first, which could pass over a shared beginning.
    start = next((i for i, (one, other) in enumerate(zip(a, b, strict=False)) if one != other), min(len(a), len(b)))
    rest = SequenceMatcher(None, a[start:], b[start:], autojunk=len(b) > 300).get_opcodes()
    shifted = [(kind, i + start, j + start, k + start, m + start) for kind, i, j, k, m in rest]
    return [("equal", 0, start, 0, start), *shifted]


def _call_text(step: Step) -> str:
    """White space is kept, since it can change what code does."""
    lines = [step.raw_action]
    for call in step.calls:
        given = sorted(call.arguments.items()) if isinstance(call.arguments, dict) else [("", call.arguments)]
        lines += [call.name or ""] * (call.name != step.raw_action)
        lines += (f"{name}: {as_text(value)}".removeprefix(": ") for name, value in given if value is not None)
    return "\n".join(lines)


def _result_text(step: Step) -> str:
    results = (f"failed: {call.message}" if call.ok is False else as_text(call.output) for call in step.calls)
    return "\n".join(filter(None, [*results, step.error, as_text(step.detail)]))


_PARTS: list[tuple[Literal["call", "result"], Callable[[Step], str]]] = [("call", _call_text), ("result", _result_text)]


def _signature(step: Step) -> str:
    return digest_json([text_of(step) for _, text_of in _PARTS])


def _line(step: Step | None, difference: str | None = None) -> StepLine | None:
    return StepLine(index=step.index, summary=step_summary(step, _SHOWN), difference=difference) if step else None


def _side(reader: RunReader, task_id: str) -> TaskSide:
    row = reader.tasks[task_id]
    return TaskSide(
        run_id=reader.id,
        status=row.status,
        score=row.final_score,
        root_cause=row.root_cause,
        cause=reader.cause(row.task_id),
    )
