"""A checkpoint's three artifacts, and the rule that exactly one answer wins."""

from datetime import UTC, timedelta
from pathlib import Path
from typing import Any, Literal

from pydantic import AwareDatetime, BaseModel, Field

from dao.store import names
from dao.store.records import Model, Record, TimeoutAction, now, read_record, write_record
from dao.store.run import RunFolder

Action = Literal["approve", "revise", "cancel"]
Reviewer = Literal["human", "assistant", "timeout", "policy"]


class Plan(BaseModel):
    steps: list[str] = Field(min_length=1)
    columns: list[str] = Field(default_factory=list)
    """The columns that the answer will have."""

    def lines(self) -> list[str]:
        return [*self.steps, *([f"Answer columns: {', '.join(self.columns)}"] if self.columns else [])]


class Screening(BaseModel):
    recommendation: Literal["approve", "review"]
    invocation_id: str
    status: str
    reason: str
    answers: dict[str, float | str]
    causes: list[str]
    lineage: dict[str, Any] | None = None

    def __str__(self) -> str:
        why = "; ".join(self.causes or [f"{alias}: {value}" for alias, value in self.answers.items()]) or self.reason
        return f"Screening recommends {'approval' if self.recommendation == 'approve' else 'a review'} ({why})."


class Checkpoint(Record):
    checkpoint_id: str
    type: Literal["planner_review"] = "planner_review"
    task_id: str
    question: str
    plan: Plan
    opened: AwareDatetime
    timeout_seconds: float
    """0 waits for ever."""
    default_action_on_timeout: TimeoutAction
    screening: Screening | None = None

    @property
    def deadline_in_words(self) -> str:
        if not self.timeout_seconds:
            return "It waits until it is answered."
        fate = "approved" if self.default_action_on_timeout == "continue" else "cancelled"
        when = self.opened.astimezone(UTC) + timedelta(seconds=min(self.timeout_seconds, 10**9))
        return f"With no answer, it is {fate} after {self.timeout_seconds:g} s, at {when:%H:%M:%S} UTC."


class Intervention(Record):
    """The answer to a checkpoint, and who gave it."""

    action: Action
    by: Reviewer
    time: AwareDatetime = Field(default_factory=now)
    instruction: str | None = None
    plan: Plan | None = None

    def __str__(self) -> str:
        past = {"approve": "approved", "revise": "revised", "cancel": "cancelled"}[self.action]
        return f"{past} by {'a' if self.by == 'human' else 'the'} {self.by}"


class PlanDelta(Record):
    before: Plan
    after: Plan
    added: list[str]
    removed: list[str]

    @classmethod
    def between(cls, before: Plan, after: Plan) -> "PlanDelta":
        old, new = before.lines(), after.lines()
        added, removed = [line for line in new if line not in old], [line for line in old if line not in new]
        return cls(before=before, after=after, added=added, removed=removed)


class CheckpointReview(BaseModel):
    """Everything that is stored about one task's checkpoint."""

    checkpoint: Checkpoint
    intervention: Intervention | None
    delta: PlanDelta | None

    @property
    def reviewers_words(self) -> str:
        """The instruction, or the lines of the reviewer's plan that the agent's lacked."""
        if self.intervention is None or self.intervention.action != "revise":
            return ""
        plan, own = self.intervention.plan, {*self.checkpoint.plan.steps, *self.checkpoint.plan.columns}
        lines = [line for line in (*plan.steps, *plan.columns) if line not in own] if plan else []
        return self.intervention.instruction or "\n".join(lines)


def read_review(run: RunFolder, task_id: str) -> CheckpointReview | None:
    def read(name: str, kind: type[Model]) -> Model | None:
        path = run.task_file(task_id, name)
        return read_record(path, kind) if path else None

    if (checkpoint := read(names.CHECKPOINT, Checkpoint)) is None:
        return None
    intervention, delta = read(names.INTERVENTION, Intervention), read(names.PLAN_DELTA, PlanDelta)
    return CheckpointReview(checkpoint=checkpoint, intervention=intervention, delta=delta)


def record_answer(run_folder: Path, task_id: str, answer: Intervention) -> tuple[Intervention, bool]:
    """Stores the answer unless one is there. Returns the answer that stands, and whether it is this one."""
    from filelock import FileLock

    path = run_folder / task_id / names.INTERVENTION
    with FileLock(run_folder / names.CHECKPOINT_LOCK):
        if path.exists():
            return read_record(path, Intervention), False
        write_record(path, answer)
    return answer, True
