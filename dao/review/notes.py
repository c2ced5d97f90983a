"""`dao review`: notes and steering, which are added beside a run and change nothing in it."""

import itertools
from collections.abc import Iterable

from pydantic import BaseModel

from dao.errors import DaoError
from dao.notices import Notice
from dao.review.points import ReviewPoint, review_points
from dao.review.rulings import ListedRuling, list_rulings
from dao.review.texts import storable_text
from dao.store import names
from dao.store.reviews import Annotation, Annotations, Author, editing_record, read_annotations
from dao.store.run import RunFolder
from dao.traces.attempt import read_attempt
from dao.wording import count, listing


class ReviewListing(BaseModel):
    run_id: str
    points: list[ReviewPoint]
    annotations: list[Annotation]
    rulings: list[ListedRuling]
    missing: list[str]


def add_annotation(
    run: RunFolder, task_id: str, step: int | None, note: str | None, steering: str | None, by: Author = "human"
) -> Annotation:
    run.require_task(task_id)
    note, steering = storable_text(run, note), storable_text(run, steering)
    if not note and not steering:
        raise DaoError(Notice("empty_note"))
    if step is not None:
        trace = read_attempt(run, task_id).trace
        if trace is None or not trace.steps:
            raise DaoError(Notice("no_step_to_note", task=task_id))
        if not 1 <= step <= len(trace.steps):
            steps = count(len(trace.steps), "step")
            raise DaoError(f"{task_id} has {steps}, counted from 1, so there is no step {step}.")
    with editing_record(run, names.ANNOTATIONS, Annotations) as stored:
        new_id = next_id("note", (annotation.id for annotation in stored.annotations))
        annotation = Annotation(id=new_id, task_id=task_id, step_index=step, note=note, steering=steering, by=by)
        stored.annotations.append(annotation)
    return annotation


def list_reviews(run: RunFolder, task_id: str | None = None) -> ReviewListing:
    if task_id is not None:
        run.require_task(task_id)
    points, untraced = [], []
    for one in [task_id] if task_id else run.task_ids:
        trace = read_attempt(run, one).trace
        if trace and trace.steps:
            points += review_points(trace)
        else:
            untraced.append(one)
    return ReviewListing(
        run_id=run.id,
        points=points,
        annotations=[annotation for annotation in read_annotations(run) if task_id in (None, annotation.task_id)],
        rulings=[ruling for ruling in list_rulings(run) if task_id in (None, ruling.task_id)],
        missing=[f"There are no recorded steps, and so no review points, for {listing(untraced)}."] * bool(untraced),
    )


def next_id(prefix: str, taken: Iterable[str]) -> str:
    used = set(taken)
    return next(name for number in itertools.count(len(used) + 1) if (name := f"{prefix}-{number}") not in used)
