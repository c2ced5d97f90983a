"""What a run's audit and rulings mean for its score today."""

from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from functools import cached_property

from pydantic import BaseModel

from dao import wording
from dao.errors import FileError, tolerating_damage
from dao.evaluation.audit import GAPS, KINDS, LUCKY_PASS, TaskAudit, current_audits, gold_digest, read_audits
from dao.evaluation.records import TaskMetrics
from dao.evaluation.stored import StoredEvaluation
from dao.evaluation.summary import figures_of
from dao.notices import WITHHELD, joined
from dao.reading.disclosure import Disclosure
from dao.store import names
from dao.store.reviews import Ruling, read_rulings
from dao.store.run import RunFolder
from dao.wording import count

RULED_WRONG = "ruled_wrong"
AuditFilter = Callable[[RunFolder, str, str], bool]
"""Picks a run's audits and rulings by their file and their id, so that an earlier pack can be made again."""


class AuditSummary(BaseModel):
    audited_tasks: int
    unaudited_tasks: int
    doubtful_tasks: int
    """Among those that have a score."""
    doubtful_gold: int
    lucky_passes: int
    passes_tried: int
    unchecked: int
    """The tasks in which a check could not be made."""
    tasks_left: int
    score_without_doubtful: float | None
    score_without_doubtful_ci95: tuple[float, float] | None

    @property
    def in_words(self) -> str:
        rest = f" {count(self.unaudited_tasks, 'task')} of the run not audited." * bool(self.unaudited_tasks)
        rest += f" {count(self.unchecked, 'task')} could not be fully checked." * bool(self.unchecked)
        if not self.doubtful_tasks and not self.audited_tasks:
            return "No task has a current audit."
        if not self.doubtful_tasks:
            return f"The audit found no doubtful task.{rest}"
        if self.score_without_doubtful is None:
            return f"Every task that has a score is doubtful.{rest}"
        parts = [
            *[f"{self.doubtful_gold:,} with doubtful gold"] * bool(self.doubtful_gold),
            *[f"{self.lucky_passes:,} lucky pass{'es' * (self.lucky_passes > 1)}"] * bool(self.lucky_passes),
        ]
        overlap = ", some both" * (self.doubtful_gold + self.lucky_passes > self.doubtful_tasks)
        return (
            f"Without {count(self.doubtful_tasks, 'doubtful task')} ({', '.join(parts)}{overlap}), the score is "
            f"{wording.score(self.score_without_doubtful, 3)} on {count(self.tasks_left, 'task')}.{rest}"
        )


@dataclass
class RunAudit:
    """Only what still holds."""

    tasks: dict[str, TaskAudit] = field(default_factory=dict)
    rulings: dict[str, Ruling] = field(default_factory=dict)
    """The latest on each task."""
    lapsed: list[Ruling] = field(default_factory=list)

    def __bool__(self) -> bool:
        return bool(self.tasks or self.rulings)

    @cached_property
    def doubts(self) -> dict[str, list[str]]:
        """The kinds that make each doubtful task so. Gold that is ruled right clears all but a lucky pass."""
        found = {}
        for task_id in self.tasks | self.rulings:
            kinds = {one.kind for one in self.tasks[task_id].findings} if task_id in self.tasks else set()
            verdict = self.rulings[task_id].verdict if task_id in self.rulings else None
            kinds &= {LUCKY_PASS} if verdict == "gold_ok" else kinds
            if listed := [*[RULED_WRONG] * (verdict == "gold_wrong"), *(kind for kind in KINDS if kind in kinds)]:
                found[task_id] = listed
        return found

    def mark(self, task_id: str) -> str:
        """What stands beside the task in a list. Empty if it is not doubtful."""
        return mark_of(self.doubts.get(task_id, ()))

    def left_out(self, task_id: str) -> list[str]:
        """A sentence for each check that was not made, and for a ruling that no longer holds."""
        found = self.tasks.get(task_id, TaskAudit())
        gaps = {"Its gold": found.gold_gap, "Its pass": found.pass_gap}
        has_lapsed = task_id not in self.rulings and any(one.task_id == task_id for one in self.lapsed)
        lapsed = ["A ruling on its gold has lapsed, since that gold has changed."] * has_lapsed
        return [*(f"{part} was not checked: {GAPS[gap]}." for part, gap in gaps.items() if gap), *lapsed]

    def still_true(self, evaluation: StoredEvaluation | None, only: str | None = None) -> "RunAudit":
        """Without what a task's files or gold have outdated since it was scored."""
        found = RunAudit(lapsed=[one for one in self.lapsed if only in (None, one.task_id)])
        for task_id in [only] if only else self.tasks | self.rulings:
            if evaluation and (task_id in self.tasks or task_id in self.rulings):
                has_other_gold = evaluation.was_reissued(task_id, with_data=False)
                if task_id in self.tasks and not has_other_gold and not evaluation.has_changed(task_id):
                    found.tasks[task_id] = self.tasks[task_id]
                if (ruling := self.rulings.get(task_id)) and has_other_gold:
                    found.lapsed.append(ruling)
                elif ruling:
                    found.rulings[task_id] = ruling
        return found

    def summary(self, rows: Sequence[TaskMetrics]) -> AuditSummary | None:
        if not self:
            return None
        scored = [row for row in rows if row.final_score is not None]
        doubts = [self.doubts[row.task_id] for row in scored if row.task_id in self.doubts]
        left = figures_of([row for row in scored if row.task_id not in self.doubts])
        return AuditSummary(
            audited_tasks=len(self.tasks),
            unaudited_tasks=sum(row.task_id not in self.tasks for row in rows),
            doubtful_tasks=len(doubts),
            doubtful_gold=sum(kinds != [LUCKY_PASS] for kinds in doubts),
            lucky_passes=Counter(kind for kinds in doubts for kind in kinds)[LUCKY_PASS],
            passes_tried=sum(one.pass_tried for one in self.tasks.values()),
            unchecked=sum(bool(one.gold_gap or one.pass_gap) for one in self.tasks.values()),
            tasks_left=left.scored_tasks,
            score_without_doubtful=left.average_score,
            score_without_doubtful_ci95=left.average_score_ci95,
        )


def mark_of(kinds: Iterable[str]) -> str:
    return "; ".join("Gold ruled wrong" if kind == RULED_WRONG else KINDS[kind].label for kind in kinds)


def ruling_in_words(ruling: Ruling) -> str:
    who = "An assistant" if ruling.by == "assistant" else "A reviewer"
    return f"{who} ruled gold {'right' if ruling.verdict == 'gold_ok' else 'wrong'}: {ruling.reason}"


def disclosed_rulings(rulings: Iterable[Ruling], disclosure: Disclosure) -> list[Ruling]:
    """A reviewer has seen gold."""
    return [one.model_copy(update={"reason": WITHHELD}) if disclosure.hides_gold else one for one in rulings]


def read_run_audit(
    evaluation: StoredEvaluation, disclosure: Disclosure, includes: Callable[[str, str], bool], damage: list[str]
) -> RunAudit:
    """As true as the evaluation is."""
    run, record, found = evaluation.run, evaluation.record, RunAudit()

    def note(error: FileError) -> None:
        damage.append(joined([error.path.name, error.cause]))

    with tolerating_damage(note):
        entries = [one for place, one in enumerate(read_audits(run), 1) if includes(names.AUDIT, str(place))]
        for task_id, one in current_audits(entries, evaluation).items():
            found.tasks[task_id] = one.without_gold() if disclosure.hides_gold else one
    with tolerating_damage(note):
        rulings = (one for one in read_rulings(run) if includes(names.RULINGS, one.id))
        for ruling in sorted(disclosed_rulings(rulings, disclosure), key=lambda one: one.time):
            if ruling.gold == gold_digest(ruling.task_id, record.tasks.get(ruling.task_id)):
                found.rulings[ruling.task_id] = ruling
            else:
                found.lapsed.append(ruling)
    return found
