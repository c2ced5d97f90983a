"""A run's notes and plans as readers get them: checked for leaks, and on request with nothing that could show gold."""

from collections.abc import Iterable
from dataclasses import dataclass, field

from dao.errors import DaoError, FileError, NewerFormatError
from dao.review.gold_check import leaks_by_evaluation, leaks_of_rerun, merged_leaks
from dao.store.links import rerun_of, source_of
from dao.store.reviews import Annotation, RerunPlan, read_annotations, read_plans
from dao.store.run import Run

WITHHELD = "[withheld: it could reveal gold]"
# Anything shorter is also a part of other words, names and digests.
_SHORTEST_PASSAGE = 8


@dataclass
class ReviewRecord:
    annotations: list[Annotation] = field(default_factory=list)
    plans: list[RerunPlan] = field(default_factory=list)
    damage: list[str] = field(default_factory=list)


def read_review_record(run: Run, hide_gold: bool = False) -> ReviewRecord:
    record = ReviewRecord()
    for part, read in (("annotations", read_annotations), ("plans", read_plans)):
        try:
            setattr(record, part, read(run))
        except NewerFormatError:
            raise
        except FileError as error:
            record.damage.append(f"{run.id}: {error.path.name} {error.cause}.")
    for plan in record.plans:
        # Gold may have come after the plan, so whatever has been scored since is asked too.
        guided = rerun_of(run, plan, "guided")
        scored = [run, guided] if guided else [run]
        for task in plan.tasks:
            checks = (leaks_by_evaluation(one, task.task_id, task.guidance) for one in scored)
            task.leaked_values = merged_leaks(task.leaked_values, *checks)
    if hide_gold:
        withhold_gold(record)
    return record


def list_plans(run: Run) -> list[RerunPlan]:
    """A rerun stands for its source."""
    record = read_review_record(source_of(run) or run)
    if record.damage and not record.plans:
        raise DaoError(" ".join(record.damage))
    return record.plans


def withhold_gold(record: ReviewRecord) -> None:
    """A reviewer has seen gold, so only steering that was checked against it stays."""
    cleared = {
        note for plan in record.plans for task in plan.tasks if task.leaked_values == [] for note in task.annotations
    }
    for annotation in record.annotations:
        annotation.note = annotation.note and WITHHELD
        if annotation.steering and annotation.id not in cleared:
            annotation.steering = WITHHELD
    for plan in record.plans:
        for task in plan.tasks:
            if task.leaked_values != []:
                task.guidance, task.leaked_values = WITHHELD, task.leaked_values and [WITHHELD]
                plan.shared_steering = plan.shared_steering and WITHHELD


def guidance_to_withhold(run: Run) -> dict[str, str]:
    """For a rerun, each task's guidance that is not known to be free of gold."""
    origin = run.manifest.source_plan if run.manifest else None
    return {task: origin.guidance[task] for task, leaks in leaks_of_rerun(run).items() if origin and leaks != []}


def withheld_from(text: str, guidance: Iterable[str]) -> str:
    """An agent may have repeated what it was told."""
    for told in guidance:
        for passage in filter(str.strip, [told, *told.splitlines()]):
            text = text.replace(passage, WITHHELD) if len(passage) >= _SHORTEST_PASSAGE or text == passage else text
    return text
