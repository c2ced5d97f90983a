"""A run's score by database, by tag, by what gold's query uses, and by any other column of its questions."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import suppress
from math import fsum

from pydantic import BaseModel

from dao.evaluation.intervals import wilson
from dao.evaluation.records import TaskMetrics
from dao.store.files import parse_json
from dao.store.masking import one_line
from dao.wording import count, listing, score

DATABASE, TAG, GOLD_USES = "database", "tag", "what gold's query uses"
_MOST_VALUES_OF_A_COLUMN = 25


class GroupScore(BaseModel):
    group: str
    tasks: int
    perfect: int
    score: float
    ci95: tuple[float, float] | None


def groups_of(row: TaskMetrics) -> Iterator[tuple[str, str]]:
    """Each way to break a score down, with a group that the task is in."""
    if row.db_id:
        yield DATABASE, row.db_id
    for way, listed in (TAG, row.tags), (GOLD_USES, row.gold_uses):
        yield from ((way, group) for group in (listed.split(", ") if listed else ()))
    with suppress(ValueError, AttributeError):  # The cell may have been edited.
        for name, value in parse_json(row.other_columns).items() if row.other_columns else ():
            yield f"column {name}", str(value)


def breakdowns(rows: Sequence[TaskMetrics]) -> dict[str, list[GroupScore]]:
    """The lowest score first. A way that tells no tasks apart is left out, and so is a column of free text."""
    scores: dict[str, dict[str, list[TaskMetrics]]] = {way: defaultdict(list) for way in (DATABASE, TAG, GOLD_USES)}
    scored = [row for row in rows if row.final_score is not None]
    for row in scored:
        for way, group in groups_of(row):
            scores.setdefault(way, defaultdict(list))[group].append(row)
    found = {}
    for way, groups in scores.items():
        sizes = [*map(len, groups.values())]
        is_free_text = way not in (DATABASE, TAG, GOLD_USES) and (
            len(sizes) > _MOST_VALUES_OF_A_COLUMN or max(sizes) < 2
        )
        if sizes and min(sizes) < len(scored) and not is_free_text:
            found[way] = sorted(map(_score, groups, groups.values()), key=lambda one: (one.score, one.group))
    return found


def _score(group: str, rows: list[TaskMetrics]) -> GroupScore:
    total, perfect = fsum(row.final_score or 0 for row in rows), sum(row.bucket == "perfect" for row in rows)
    return GroupScore(
        group=group, tasks=len(rows), perfect=perfect, score=total / len(rows), ci95=wilson(total, len(rows))
    )


def weakest_groups(found: dict[str, list[GroupScore]], most: int = 3) -> list[str]:
    """A line for each way, such as `Scores by database: “car_1” 0.58 on 92 tasks, …`."""
    lines = []
    for way, groups in found.items():
        parts = [f"“{one_line(it.group, 60)}” {score(it.score)} on {count(it.tasks, 'task')}" for it in groups[:most]]
        lead = f"The lowest {most} of {len(groups):,} scores" if len(groups) > most else "Scores"
        lines.append(f"{lead} by {way}: {listing(parts, most)}.")
    return lines
