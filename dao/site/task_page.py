"""The page of one task in one run."""

from dataclasses import dataclass

from dao.analysis.runs import RunOverview
from dao.analysis.tasks import TaskView
from dao.site import addresses
from dao.site.blocks import Block, Blocks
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


def write_task_page(renderer: Renderer, run: RunOverview, task: TaskView) -> None:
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
