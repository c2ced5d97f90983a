"""Gives each imported task its id, its try and its run. Ids that differ in the source stay different tasks."""

import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path

from dao.datasets.dataset import Task, task_id_for
from dao.datasets.matching import TaskMatcher
from dao.errors import FileError
from dao.store import names
from dao.store.files import digest_text
from dao.traces.logs.found_task import FoundTask, ImportOrigin


@dataclass
class Placing:
    """What is remembered of a task while its trace waits on the disk."""

    origin: ImportOrigin
    file: Path
    given_id: str
    """As its source has it."""
    task_id: str
    epoch: int
    started: datetime | None
    candidates: Sequence[Task]
    """The dataset's tasks that it may be."""
    is_unmatched: bool
    task: Task | None = None


def placing_of(found: FoundTask, matcher: TaskMatcher | None) -> Placing:
    own, question = found.trace.task_id if found.has_id else "", found.trace.question
    ids, prompts = [*filter(None, [own]), *found.other_ids], [*filter(None, [question]), *found.prompts]
    candidates = matcher.tasks(ids, prompts) if matcher and not found.is_matched else []
    # Without an id, the same question gets the same name in every run, so that they pair.
    asked = " ".join((question or found.full_id or "").split())
    task_id = own if found.is_matched else task_id_for(own) if own else f"task_{digest_text(asked)[-8:]}"
    is_unmatched = bool(matcher and not found.is_matched and not candidates)
    given = found.full_id or own or asked
    return Placing(found.origin, found.files[0], given, task_id, found.epoch, found.started, candidates, is_unmatched)


def settle(placings: Sequence[Placing]) -> None:
    """For the tasks of one origin. Raises FileError for a task that is there twice where it may not be."""
    in_time = sorted(placings, key=lambda one: one.started.timestamp() if one.started else 0)
    uses: Counter[tuple[str, int]] = Counter()
    for one in (one for one in in_time if one.candidates):
        one.task = min(one.candidates, key=lambda task: uses[task.id, one.epoch])
        one.task_id = one.given_id = one.task.id
        uses[one.task_id, one.epoch] += 1
    _keep_apart(placings)
    tries: Counter[tuple[str, int]] = Counter()
    for one in in_time:
        tries[key := (one.task_id, one.epoch)] += 1
        if tries[key] > 1 and not one.origin.may_repeat:
            raise FileError(one.file, f"has the task {one.task_id} a second time; import each try on its own")
        one.epoch += tries[key] - 1


def _keep_apart(placings: Sequence[Placing]) -> None:
    """Such as 7 and task_7, or A and a, which would share a folder. Which of them keeps it doesn't depend on order."""
    rivals: dict[str, dict[str, Placing]] = defaultdict(dict)
    for one in placings:
        rivals[one.task_id.casefold()][one.given_id] = one
    keepers = {
        folder: min(some.values(), key=lambda one: (not one.task, one.given_id != one.task_id, one.given_id)).given_id
        for folder, some in rivals.items()
    }
    for one in placings:
        if one.given_id != keepers[one.task_id.casefold()]:
            one.task_id = f"{names.slug(one.task_id)}.{digest_text(one.given_id)[-8:]}"


def run_names(origins: Sequence[ImportOrigin]) -> dict[ImportOrigin, str]:
    """An origin's own name, and its variant too where two would otherwise share one."""
    variants = defaultdict(set)
    for origin in origins:
        variants[origin.name].add(origin.variant)
    return {
        origin: re.sub(r"[^\w-]+", "-", f"{origin.name}-{origin.variant}").strip("-")
        if len(variants[origin.name]) > 1
        else origin.name
        for origin in origins
    }
