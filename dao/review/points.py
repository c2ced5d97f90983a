"""The steps of a finished trace that are worth a reviewer's look."""

from typing import Literal

from pydantic import BaseModel

from dao.store.masking import one_line
from dao.traces.foreign_json import as_text
from dao.traces.trace import Step, Trace

PointKind = Literal["plan", "first_error", "recovery", "replan", "answer", "last_step"]


class ReviewPoint(BaseModel):
    task_id: str
    step_index: int
    kind: PointKind
    summary: str


def review_points(trace: Trace) -> list[ReviewPoint]:
    steps = trace.steps
    plans = [step for step in steps if step.phase == "plan" and not step.failed]
    found: list[tuple[PointKind, Step]] = [("replan" if i else "plan", step) for i, step in enumerate(plans)]
    if error := next((step for step in steps if step.failed), None):
        found.append(("first_error", error))
        working = (step for step in steps if step.index > error.index and step.calls and not step.failed)
        if recovery := next(working, None):
            found.append(("recovery", recovery))
    if answers := [step for step in steps if step.phase == "answer" and not step.failed]:
        found.append(("answer", answers[-1]))
    elif steps:
        found.append(("last_step", steps[-1]))
    return [
        ReviewPoint(task_id=trace.task_id, step_index=step.index, kind=kind, summary=step_summary(step))
        for kind, step in sorted(found, key=lambda pair: pair[1].index)
    ]


def step_summary(step: Step, length: int = 160) -> str:
    """One line for the step: its first failed call, or else its first call, or else its words."""
    call = next((call for call in step.calls if call.ok is False), step.calls[0] if step.calls else None)
    if step.error:
        return one_line(f"{step.raw_action} failed: {step.error}", length)
    if call is None:
        # A reviewer's words, once cut or escaped, could no longer be withheld.
        content = step.thought if step.detail is None or step.phase == "review" else step.detail
        return one_line(f"{step.raw_action} {as_text(content)}", length)
    name = call.name or step.raw_action
    if call.ok is False:
        return one_line(f"{name} failed: {call.error or as_text(call.output)}", length)
    values = list(call.arguments.values()) if isinstance(call.arguments, dict) else []
    only = values[0] if len(values) == 1 else None
    return one_line(f"{name} {as_text(only or call.arguments or '')}", length)
