"""A trace's steps in plain words, with the turns that matter: retries, replans and the checkpoint."""

from functools import lru_cache

from pydantic import BaseModel

from dao.review.points import step_summary
from dao.store.checkpoints import CheckpointReview
from dao.store.masking import one_line
from dao.traces.trace import Phase, Step, Trace, phase_of_tool

_GROUPS_NAMED_OTHERWISE: dict[Phase, str] = {"execute": "Compute", "critic": "Check"}
# By a word of the tool's name, since every team names its tools anew.
_LABELS = {
    "sql": "Run SQL",
    "python": "Run Python",
    "list": "List the files",
    "describe": "Look at the tables",
    "schema": "Look at the tables",
    "search": "Search",
    "read": "Read a file",
}


class StoryStep(BaseModel):
    step_index: int
    phase: Phase
    raw_action: str
    story_label: str
    story_group: str
    description: str
    failed: bool
    is_retry: bool
    """It calls the tool that has just failed."""
    is_replan: bool
    replan_candidate: bool
    """A failed call, or a draft that the critic turned down."""
    checkpoint_id: str | None = None
    can_pause: bool = False
    """It made the first plan, where a guided run stops."""
    can_resume: bool = False
    waiting_for_human: bool = False
    human_input_required: bool = False
    """It waits, and no timeout will answer for the reviewer."""


def story_of(trace: Trace, review: CheckpointReview | None) -> list[StoryStep]:
    story: list[StoryStep] = []
    has_planned, failed_tool = False, None
    for step in trace.steps:
        is_plan, tool = step.phase == "plan" and not step.failed, step.calls[0].name if step.calls else None
        told = StoryStep(
            step_index=step.index,
            phase=step.phase,
            raw_action=one_line(step.raw_action, 80),
            story_label=_label(step, tool, is_plan and has_planned),
            story_group=_GROUPS_NAMED_OTHERWISE.get(step.phase, step.phase.capitalize()),
            description=step_summary(step),
            failed=step.failed,
            is_retry=bool(story and story[-1].failed and failed_tool in (tool, None)),
            is_replan=is_plan and has_planned,
            replan_candidate=step.failed or _rejects(step),
            can_pause=is_plan and not has_planned,
        )
        if review and (told.can_pause or step.phase == "review"):
            told.checkpoint_id = review.checkpoint.checkpoint_id
            told.can_resume = told.waiting_for_human = review.intervention is None
            told.human_input_required = told.waiting_for_human and not review.checkpoint.timeout_seconds
        story.append(told)
        has_planned, failed_tool = has_planned or is_plan, tool
    return story


def _label(step: Step, tool: str | None, is_replan: bool) -> str:
    if any(call.malformed for call in step.calls) or (step.failed and step.calls and not tool):
        return "No valid action"
    if step.phase == "plan":
        return "Plan again" if is_replan else "Make a plan"
    if step.phase == "critic":
        return "Turn the draft down" if _rejects(step) else "Check the draft"
    if step.phase in ("review", "answer"):
        return "Review the plan" if step.phase == "review" else "Answer"
    return _tool_label(tool, step.raw_action)


@lru_cache
def _tool_label(tool: str | None, action: str) -> str:
    if phase_of_tool(tool) == "answer":
        return "Draft an answer"
    words = (tool or "").lower().split("_")
    fallback = one_line((tool or action).strip("_").replace("_", " "), 40).capitalize() or "Step"
    return next((label for word, label in _LABELS.items() if word in words), fallback)


def _rejects(step: Step) -> bool:
    verdicts = (call.arguments for call in step.calls if isinstance(call.arguments, dict))
    return step.phase == "critic" and any(verdict.get("accept") is False for verdict in verdicts)
