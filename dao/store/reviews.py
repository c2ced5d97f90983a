"""A run's notes, rulings and rerun plans. Several processes may add to them at once, so each change holds a lock."""

from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager
from itertools import zip_longest
from typing import Literal, Self, TypeVar

from pydantic import AwareDatetime, BaseModel, Field, model_validator

from dao.errors import FileError
from dao.store import names
from dao.store.files import digest_json, read_json, to_json, write_atomically
from dao.store.records import Record, now, parse_record
from dao.store.run import RunFolder

Author = Literal["human", "assistant"]
GoldVerdict = Literal["gold_ok", "gold_wrong"]
Additive = TypeVar("Additive", bound=Record)


class Annotation(BaseModel):
    id: str
    task_id: str
    step_index: int | None = None
    note: str | None = None
    steering: str | None = None
    by: Author
    time: AwareDatetime = Field(default_factory=now)


class Annotations(Record):
    annotations: list[Annotation] = Field(default_factory=list)


class Ruling(BaseModel):
    """A reviewer's word on a task's gold. Every run on that gold and data gets a copy."""

    id: str
    task_id: str
    verdict: GoldVerdict
    reason: str
    gold: str
    """The digest of the question and gold that were ruled on."""
    data: str | None = None
    """Of the database, since a tie in one is none in another."""
    by: Author
    time: AwareDatetime = Field(default_factory=now)


class Rulings(Record):
    rulings: list[Ruling] = Field(default_factory=list)


class PlannedTask(BaseModel):
    task_id: str
    guidance: str
    annotations: list[str]
    leaked_values: list[str] | None
    """The gold values that the guidance gives away. None where there was no gold to check against."""


class Approval(BaseModel):
    by: Author
    time: AwareDatetime = Field(default_factory=now)
    digest: str
    """Of the guidance that was approved."""


class PlanExecution(BaseModel):
    """Who ran a plan, and the names of its reruns, which are folders beside their source."""

    by: Author
    time: AwareDatetime = Field(default_factory=now)
    guided_run: str
    control_run: str | None


class RerunPlan(BaseModel):
    id: str
    status: Literal["draft", "approved", "executed"] = "draft"
    by: Author
    created: AwareDatetime = Field(default_factory=now)
    tasks: list[PlannedTask]
    shared_steering: str | None = None
    left_out: list[str] = Field(default_factory=list)
    """The annotations whose steering the plan doesn't take."""
    approval: Approval | None = None
    execution: PlanExecution | None = None
    earlier_states: list[str] = Field(default_factory=list)
    """Their digests, which let `dao verify` tell a plan that moved on from one that was tampered with."""

    @property
    def guidance(self) -> dict[str, str]:
        return {task.task_id: task.guidance for task in self.tasks}

    @model_validator(mode="after")
    def _editing_voids_approval(self) -> Self:
        if self.status == "approved" and (self.approval and self.approval.digest) != digest_json(self.guidance):
            self.status, self.approval = "draft", None
        if (self.status == "executed") != bool(self.execution and self.approval):
            raise ValueError(f"{self.id} is {self.status}, which doesn't fit its `approval` and `execution`")
        return self


class RerunPlans(Record):
    plans: list[RerunPlan] = Field(default_factory=list)


def locked(run: RunFolder, name: str) -> AbstractContextManager[object]:
    """Takes the lock that guards changes to this file of the run."""
    from filelock import FileLock

    try:
        return FileLock(run.path / f".{name}.lock").acquire()
    except OSError as error:
        raise FileError(run.path / name, f"can't be written ({error.strerror})") from error


@contextmanager
def editing_record(run: RunFolder, name: str, kind: type[Additive]) -> Iterator[Additive]:
    """What the block changes is stored, unless it raises. A damaged file is refused, never replaced.

    The other entries stay as the release that wrote them spelt them, since packs hold their digests.
    """
    (key,) = kind.model_fields.keys() - Record.model_fields.keys()
    with locked(run, name):
        document = read_json(path) if (path := run.file(name)) else {}
        record = parse_record(run.path / name, document, kind)
        before = record.model_copy(deep=True)
        yield record
        if record == before:
            return
        entries, versions = [], zip_longest(getattr(record, key), getattr(before, key), document.get(key, ()))
        for entry, earlier, as_written in versions:
            if earlier and entry != earlier and isinstance(entry, RerunPlan):
                entry.earlier_states.append(digest_json(as_written))
            entries.append(as_written if entry == earlier else entry.model_dump(mode="json"))
        whole = {"format_version": record.format_version} | document | {key: entries}
        write_atomically(run.path / name, to_json(whole, indent=2) + "\n")


def read_annotations(run: RunFolder) -> list[Annotation]:
    return (run.record(names.ANNOTATIONS, Annotations) or Annotations()).annotations


def read_rulings(run: RunFolder) -> list[Ruling]:
    return (run.record(names.RULINGS, Rulings) or Rulings()).rulings


def read_plans(run: RunFolder) -> list[RerunPlan]:
    return (run.record(names.RERUN_PLANS, RerunPlans) or RerunPlans()).plans
