"""Rulings on gold. Gold belongs to no one run, so each run that is scored on it gets a copy."""

from collections.abc import Iterable, Sequence
from contextlib import suppress
from typing import Literal

from dao.datasets.dataset import TaskIdentity
from dao.errors import DaoError, FileError
from dao.evaluation.audit import gold_digest
from dao.evaluation.records import TaskDigests
from dao.evaluation.stored import load_evaluation, read_evaluation_record
from dao.notices import Notice
from dao.review.texts import storable_text
from dao.store import names
from dao.store.files import digest_json
from dao.store.records import now
from dao.store.reviews import Author, GoldVerdict, Ruling, Rulings, editing_record, read_rulings
from dao.store.run import RunFolder


class ListedRuling(Ruling):
    state: Literal["holds", "lapsed", "overruled"]


def add_ruling(
    run: RunFolder, task_id: str, verdict: GoldVerdict, reason: str | None, others: Sequence[RunFolder], by: Author
) -> tuple[Ruling, list[str]]:
    """Returns it, with the ids of the other runs that got it."""
    run.require_task(task_id)
    if not (reason := storable_text(run, reason)):
        raise DaoError(Notice("ruling_needs_reason"))
    evaluation = load_evaluation(run)
    if evaluation is None or task_id not in evaluation.tasks:
        raise DaoError(Notice("gate_unscored", run=run.id))
    if evaluation.was_reissued(task_id):
        why = f"the {evaluation.what_may_change} of {task_id} changed since"
        raise DaoError(Notice("out_of_date", run=run.id, why=why))
    if not (gold := gold_digest(task_id, evaluation.record.tasks[task_id])):
        raise DaoError(f"{task_id} has no gold to rule on.")
    time = now()
    ruling_id = f"ruling-{digest_json([gold, time.isoformat()])[-8:]}"
    ruling = Ruling(
        id=ruling_id,
        task_id=task_id,
        verdict=verdict,
        reason=reason,
        gold=gold,
        data=evaluation.record.tasks[task_id].data,
        by=by,
        time=time,
    )
    _copy_into(run, [ruling])
    reached = []
    for other in others:
        with suppress(FileError):
            reached += [other.id] * (other.path != run.path and _copy_into(other, [ruling]))
    return ruling, reached


def require_only_a_ruling(step: int | None, steering: str | None) -> None:
    if step is not None or steering:
        raise DaoError(Notice("only_a_ruling"))


def list_rulings(run: RunFolder) -> list[ListedRuling]:
    rulings = sorted(read_rulings(run), key=lambda ruling: ruling.time)
    evaluation, latest = load_evaluation(run) if rulings else None, {one.task_id: one for one in rulings}
    listed = []
    for ruling in rulings:
        task_id, scored = ruling.task_id, evaluation.record.tasks if evaluation else {}
        is_of_its_gold = evaluation and ruling.gold == gold_digest(task_id, scored.get(task_id))
        if not evaluation or not is_of_its_gold or evaluation.was_reissued(task_id, with_data=False):
            listed.append(ListedRuling(**dict(ruling), state="lapsed"))
        else:
            listed.append(ListedRuling(**dict(ruling), state="holds" if ruling is latest[task_id] else "overruled"))
    return listed


def inherit_rulings(runs: Iterable[RunFolder], others: Iterable[RunFolder]) -> None:
    """Gives runs the rulings that were made before they were scored."""
    known = rulings_in(others)
    for run in runs if known else ():
        _copy_into(run, known)


def rulings_in(runs: Iterable[RunFolder]) -> list[Ruling]:
    """The oldest first."""
    known: dict[str, Ruling] = {}
    for run in runs:
        with suppress(FileError):
            known |= {ruling.id: ruling for ruling in read_rulings(run)}
    return sorted(known.values(), key=lambda ruling: ruling.time)


def is_about(ruling: Ruling, task: TaskDigests | TaskIdentity | None) -> bool:
    return task is not None and (ruling.gold, ruling.data) == (gold_digest(ruling.task_id, task), task.data)


def _copy_into(run: RunFolder, rulings: Sequence[Ruling]) -> bool:
    """Those that are about its gold. False if there are none."""
    record = read_evaluation_record(run)
    scored = record.tasks if record else {}
    fitting = [one for one in rulings if is_about(one, scored.get(one.task_id))]
    if fitting:
        with editing_record(run, names.RULINGS, Rulings) as stored:
            held = {ruling.id for ruling in stored.rulings}
            stored.rulings += (ruling for ruling in fitting if ruling.id not in held)
    return bool(fitting)
