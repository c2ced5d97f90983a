"""The page of one task in one run."""

from collections import defaultdict
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

from dao.errors import FileError
from dao.reading.judged import read_judged
from dao.reading.reader import RunReader, prediction_table
from dao.reading.story import StoryStep
from dao.reading.task_views import TaskView, listed_tasks, view_task
from dao.site import addresses
from dao.site.blocks import Block, BlockMaker
from dao.site.briefs import TaskBriefs
from dao.site.build_cache import BuildCache
from dao.site.comparison_pages import ask_for, rerun_comparisons
from dao.site.query_panel import query_panel
from dao.site.renderer import Renderer
from dao.site.repair_panel import marked_repair
from dao.site.run_contents import open_evidence
from dao.site.timeline import depths_of, timeline_of
from dao.store.files import to_json
from dao.store.links import source_of
from dao.store.run import RunFolder
from dao.traces.trace import Step, ToolCall, statements

_SHOWN_STEPS, _LAST_STEPS = 1_000, 10


@dataclass(frozen=True)
class CallPanel:
    call: ToolCall
    arguments: list[Block]
    error: list[Block]
    output: list[Block]


@dataclass(frozen=True)
class StepPanel:
    step: Step
    story: StoryStep
    thought: list[Block]
    calls: list[CallPanel]
    error: list[Block]
    detail: list[Block]
    raw: list[Block]


def write_task_pages(cache: BuildCache, run: RunFolder, share: slice) -> TaskBriefs:
    """For a share of the run's tasks, so that one run can keep every core busy."""
    evidence, ids = open_evidence(cache, run), cache.ids
    reader, notes, reruns = evidence.reader, defaultdict(list), defaultdict(list)
    for note in evidence.record.annotations:
        notes[note.task_id].append(note)
    for rerun in evidence.cohort.tasks if evidence.cohort else ():
        reruns[rerun.task_id].append(rerun)
    source, pages = source_of(reader.run), rerun_comparisons(evidence, ids)
    beside_source = ask_for([source], [reader.run], ids).address if source and source.path in ids else None
    judged = read_judged(reader)
    triaged = {task.task_id: task for task in judged.triage.tasks} if judged.triage else {}
    briefs = TaskBriefs()
    for task in (view_task(reader, task_id) for task_id in listed_tasks(reader)[share]):
        review = {
            "notes": notes[task.task_id],
            "reruns": reruns[task.task_id],
            "judged": judged,
            "triaged": triaged.get(task.task_id),
            "rerun_pages": pages,
            "beside_source": beside_source if source and task.task_id in source.task_id_set else None,
            "guidance": reader.guidance.get(task.task_id),
            "guidance_leaks": bool(reader.leaks.get(task.task_id)),
        }
        _write_task_page(cache.renderer, reader, task, review)
        briefs.tasks.append(task.line())
        if task.review and task.review.intervention is None:
            briefs.waiting.append(task.review.checkpoint)
    return briefs


def _write_task_page(renderer: Renderer, reader: RunReader, task: TaskView, review: dict[str, Any]) -> None:
    run = reader.heading
    address = addresses.task_page(run.run_id, task.task_id)
    blocks, trace = BlockMaker(renderer, address), task.trace
    steps = trace.steps if trace else []
    shown, later = _shown(steps, task), steps[_SHOWN_STEPS:]
    stories = {story.step_index: story for story in task.story}
    renderer.page(
        "task",
        address,
        f"{task.task_id} in {run.run_id}",
        run=run,
        task=task,
        **review,
        queries=query_panel(task.sql, task.gold_sql, task.query.dialect if task.query else "", blocks),
        repair=marked_repair(task.explanation),
        whole_answer=_whole_answer(reader, task, blocks),
        question=blocks.of("", task.question),
        reason=blocks.of("Recorded reason", task.failure_reason),
        panels=[_panel(step, stories[step.index], blocks) for step in shown],
        shown={step.index for step in shown},
        timeline=timeline_of(shown),
        depths=depths_of(shown),
        sources=_sources_of_the_answer(shown) if task.root_cause else {},
        later_steps=blocks.attach("\n".join(to_json(step.model_dump()) for step in later)) if later else None,
        extra=blocks.of("", trace.extra if trace else None),
    )


def _shown(steps: list[Step], task: TaskView) -> list[Step]:
    """Of a very long trace: its start, and then the steps that failed, the one with the fault, and its end."""
    later, found = steps[_SHOWN_STEPS:], task.explanation
    named = {*((found.step, found.original_step) if found else ()), *(step.index for step in later[-_LAST_STEPS:])}
    failed = {step.index for step in [step for step in later if step.failed][-_SHOWN_STEPS:]}
    return steps[:_SHOWN_STEPS] + [step for step in later if step.index in named or step.index in failed]


def _sources_of_the_answer(steps: list[Step]) -> dict[str, int]:
    """The step that gave it, and the last code that worked before that. A search is no code."""
    given = next((step.index for step in reversed(steps) if step.phase == "answer" and not step.failed), None)
    ran = (one for one in reversed(statements(steps)) if one.call.ok is not False and one.step.phase != "explore")
    code = next((one.step.index for one in ran if given is None or one.step.index <= given), None)
    return {kind: step for kind, step in (("answer", given), ("code", code != given and code)) if step}


def _whole_answer(reader: RunReader, task: TaskView, blocks: BlockMaker) -> str | None:
    """The address of a text file, if the page shows only some of the rows."""
    is_cut = task.diff and len(task.diff.rows) < sum(task.diff.row_counts.values())
    if is_cut or (task.answer and len(task.answer.rows) < task.answer.row_count):
        with suppress(FileError):
            if table := prediction_table(reader.attempt(task.task_id)):
                return blocks.attach("\n".join(map(to_json, (table.header, *table.rows()))))
    return None


def _panel(step: Step, story: StoryStep, blocks: BlockMaker) -> StepPanel:
    thought, calls = blocks.of("", step.thought), []
    for call in step.calls:
        arguments, error = blocks.of("Arguments", call.arguments), blocks.of("Error", call.error)
        calls.append(CallPanel(call, arguments, error, blocks.of("Result", call.output)))
    detail = blocks.of("Result", step.detail)
    raw = blocks.of("Raw reply", step.raw_response if step.raw_response != step.thought else None)
    raw += blocks.of("What the agent told the model", step.directive) + blocks.of("Other fields", step.extra)
    return StepPanel(step, story, thought, calls, blocks.of("Error", step.error), detail, raw)
