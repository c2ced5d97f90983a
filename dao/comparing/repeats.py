"""The repeats of one run, taken together."""

from collections import defaultdict
from collections.abc import Sequence
from math import fsum
from statistics import fmean

from pydantic import BaseModel

from dao import wording
from dao.comparing.sides import Reliability, describe_side
from dao.evaluation.intervals import wilson
from dao.reading.reader import RunReader
from dao.store.links import repeats_of
from dao.wording import count


class Chance(Reliability):
    pass_at_k_ci95: tuple[float, float] | None


class RepeatedRun(BaseModel):
    name: str
    scores: dict[str, float | None]
    """Each repeat's."""
    tasks: int
    score: float | None
    """The mean of each task's mean."""
    score_ci95: tuple[float, float] | None
    """By the number of tasks, since tries at one task are not independent."""
    always_perfect: int
    chances: list[Chance]
    flaky_tasks: list[str]

    @property
    def in_words(self) -> str:
        if not (known := [score for score in self.scores.values() if score is not None]):
            return f"None of the {count(len(self.scores), 'repeat')} of {self.name} has a current score."
        lacking = f" {len(self.scores) - len(known)} more have no current score." * (len(known) < len(self.scores))
        return (
            f"{self.name} scores {wording.score(self.score)} on {count(self.tasks, 'task')} over "
            f"{count(len(known), 'repeat')} (95% interval {wording.interval(self.score_ci95)}). The repeats range from "
            f"{wording.score(min(known))} to {wording.score(max(known))}.{lacking}"
        )


def repeated_run(name: str, readers: Sequence[RunReader]) -> RepeatedRun:
    by_task = defaultdict(list)
    for reader in readers:
        for task_id, row in reader.tasks.items():
            if row.final_score is not None and reader.why_unscored(task_id) is None:
                by_task[task_id].append(row)
    means = [fmean(row.final_score or 0 for row in rows) for rows in by_task.values()]
    repeats = describe_side(readers).repeats
    chances = [
        Chance(**dict(one), pass_at_k_ci95=wilson(one.pass_at_k * repeats.tasks, repeats.tasks))
        for one in (repeats.reliability if repeats else ())
        if repeats
    ]
    return RepeatedRun(
        name=name,
        scores={reader.id: reader.figures.average_score for reader in readers},
        tasks=len(means),
        score=fmean(means) if means else None,
        score_ci95=wilson(fsum(means), len(means)),
        always_perfect=sum(all(row.bucket == "perfect" for row in rows) for rows in by_task.values()),
        chances=chances,
        flaky_tasks=repeats.flaky_tasks if repeats else [],
    )


def with_its_repeats(reader: RunReader) -> RepeatedRun | None:
    """None for a run that is no repeat, or whose siblings are gone."""
    repeat = reader.run.made_by.repeat if reader.run.made_by else None
    siblings = [*map(reader.open, repeats_of(reader.run))]
    return repeated_run(repeat.group, siblings) if repeat and len(siblings) > 1 else None
