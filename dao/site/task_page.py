"""The page of one task in one run."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from dao.analysis.runs import OpenedRun, RunOverview
from dao.analysis.tasks import TaskLine, TaskView, view_tasks
from dao.evidence.dossier import Dossier
from dao.review.points import review_points
from dao.review.record import WITHHELD
from dao.site import addresses
from dao.site.blocks import Block, Blocks
from dao.site.comparison_pages import ComparisonPage
from dao.site.renderer import Renderer
from dao.store.files import to_json
from dao.traces.trace import Step, ToolCall

_SHOWN_STEPS = 1_000


@dataclass(frozen=True)
class CallPanel:
    call: ToolCall
    arguments: list[Block]
    error: list[Block]
    output: list[Block]


@dataclass(frozen=True)
class StepPanel:
    step: Step
    thought: list[Block]
    calls: list[CallPanel]
    detail: list[Block]
    raw: list[Block]


def write_task_pages(
    renderer: Renderer, opened: OpenedRun, dossier: Dossier, comparisons: Sequence[ComparisonPage]
) -> list[TaskLine]:
    notes = defaultdict(list)
    for note in dossier.record.annotations:
        notes[note.task_id].append(note)
    told = dossier.facts.origin.guidance if dossier.facts.origin else {}
    leaks = dossier.facts.leaks
    lines = []
    for task in view_tasks(opened, dossier.hide_gold):
        review = {
            "notes": notes[task.task_id],
            "guidance": WITHHELD if task.guidance_withheld else told.get(task.task_id),
            "guidance_leaks": bool(leaks.get(task.task_id)),
            "comparisons": [page for page in comparisons if task.task_id in page.task_ids],
        }
        _write_task_page(renderer, opened.overview, task, review)
        lines.append(task.line())
    return lines


def _write_task_page(renderer: Renderer, run: RunOverview, task: TaskView, review: dict[str, Any]) -> None:
    address = addresses.task_page(run.run_id, task.task_id)
    blocks, trace = Blocks(renderer, address), task.trace
    steps = trace.steps if trace else []
    later = steps[_SHOWN_STEPS:]
    renderer.page(
        "task",
        address,
        f"{task.task_id} in {run.run_id}",
        run=run,
        task=task,
        **review,
        points=review_points(trace) if trace and task.bucket != "perfect" else [],
        question=blocks.of("", task.question),
        reason=blocks.of("Recorded reason", task.failure_reason),
        panels=[_panel(step, blocks) for step in steps[:_SHOWN_STEPS]],
        later_steps=blocks.attach("\n".join(to_json(step.model_dump()) for step in later)) if later else None,
        extra=blocks.of("", trace.extra if trace else None),
    )


def _panel(step: Step, blocks: Blocks) -> StepPanel:
    return StepPanel(
        step,
        blocks.of("", step.thought),
        [
            CallPanel(
                call,
                blocks.of("Arguments", call.arguments),
                blocks.of("Error", call.error),
                blocks.of("Result", call.output),
            )
            for call in step.calls
        ],
        blocks.of("Result", step.detail),
        [
            *blocks.of("Raw reply", step.raw_response if step.raw_response != step.thought else None),
            *blocks.of("What the agent told the model", step.directive),
            *blocks.of("Other fields", step.extra),
        ],
    )
