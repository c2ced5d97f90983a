"""Answers about a run against a baseline. Each function is named after the intent that it answers."""

from collections.abc import Callable
from contextlib import suppress
from functools import cached_property, partial

from dao import wording
from dao.ask.sources import RunSources
from dao.ask.task_answers import Lines
from dao.comparing.cause_changes import changes_in_words
from dao.comparing.comparison import RunComparison, compare_sides
from dao.comparing.effort import FIGURES, FigureChange, figure_text
from dao.comparing.saved import read_comparisons
from dao.comparing.task_comparison import compare_task
from dao.comparing.verdicts import observation
from dao.errors import FileError
from dao.evaluation.causes import describe
from dao.notices import Notice, code_of
from dao.store import names
from dao.store.citations import pointer
from dao.store.masking import one_line

_MANY = 25
STATISTICS = ("pairs", "mean_a", "mean_b", "mean_delta", "ci95", "improved", "regressed", "unchanged")
TEST = ("permutation_p", "mcnemar_p", "smallest_detectable", "not_ready_because")


class ComparisonSources:
    def __init__(self, baseline: RunSources, run: RunSources) -> None:
        self.a, self.b = baseline, run

    @cached_property
    def result(self) -> RunComparison:
        return compare_sides([self.a.reader], [self.b.reader])

    def cite(self, column: str, *parts: str) -> None:
        """The saved comparison if it is current, and in any case the two columns that it comes from."""
        for side in (self.a, self.b):
            side.cite_column(column)
        for part in parts:
            if self._saved_at is None:
                self.b.derive("compare", f"/{part}", self.a.reader, self.b.reader)
            else:
                self.b.cite(names.COMPARISONS, f"{pointer('comparisons', self._saved_at, 'comparison')}/{part}")

    @cached_property
    def _saved_at(self) -> int | None:
        with suppress(FileError):
            saved = read_comparisons(self.b.reader.run)
            return next((position for position, entry in enumerate(saved) if entry.comparison == self.result), None)
        return None


def score(runs: ComparisonSources) -> Lines:
    runs.cite("final_score", *STATISTICS)
    yield observation(runs.result, runs.a.id, runs.b.id)
    yield from _cautions(runs)


def significance(runs: ComparisonSources) -> Lines:
    runs.cite("final_score", *STATISTICS, *TEST)
    yield runs.result.summary
    if runs.result.without_doubtful:
        runs.cite("final_score", "without_doubtful")
        yield runs.result.without_doubtful.summary
    if runs.result.mcnemar_p is not None:
        yield f"On perfect or not, the exact McNemar test gives {wording.p_value(runs.result.mcnemar_p)}."
    yield from _cautions(runs)


def what_changed(runs: ComparisonSources) -> Lines:
    for side in (runs.a, runs.b):
        side.cite(names.CONFIG, pointer("metadata"))
        side.cite(names.EVALUATION, pointer("settings"))
    if unknown := [side.id for side in (runs.a, runs.b) if side.reader.config is None]:
        yield f"The configuration of {wording.listing(unknown)} is not stored, so how the agents differ is not known."
    changes = runs.result.configuration
    yield f"From {runs.a.id} to {runs.b.id}:" if changes else "The configurations are the same." * (not unknown)
    yield from (f"- {change}" for change in changes[:_MANY])
    yield from significance(runs)


def regressions(runs: ComparisonSources) -> Lines:
    yield from _moved(runs, -1, "regressed")


def divergence(runs: ComparisonSources) -> Lines:
    changed = sorted(runs.result.tasks, key=lambda pair: pair.delta == 0)
    yield Notice("one_task_at_a_time")
    for pair in changed[:3]:
        yield from task_changes(runs, pair.task_id)


def task_changes(runs: ComparisonSources, task: str) -> Lines:
    if lacking := [side.id for side in (runs.a, runs.b) if task not in side.reader.run.task_ids]:
        yield f"{wording.listing(lacking)} has no {task}, so there is nothing to compare."
        return
    result = compare_task(runs.a.reader, runs.b.reader, task)
    for side in (runs.a, runs.b):
        side.metric(task, "final_score")
    yield result.summary
    differing = [row for row in result.steps if row.mark != "same"]
    for row in [*differing[:2], *differing[2:][-1:]]:
        for side, line in ((runs.a, row.a), (runs.b, row.b)):
            if line:
                side.cite(f"{task}/{names.TRACE}", f"step {line.index}")
                yield f"- {side.id}, step {line.index}: {one_line(line.text, 400)}"
    yield from (gap for gap in result.missing if code_of(gap) != "no_configuration")


def figure_lines(figures: dict[str, FigureChange], wanted: tuple[str, ...], a: str, b: str) -> Lines:
    for name in wanted:
        if (change := figures.get(name)) is None:
            yield f"{FIGURES[name]}: not recorded on both sides."
            continue
        ratio = f" ({change.ratio:.2f} times as much)" if change.ratio is not None else ""
        sides = f"{figure_text(name, change.a)} in {a} and {figure_text(name, change.b)} in {b}"
        yield f"{FIGURES[name]}, on average over {wording.count(change.tasks, 'task')}: {sides}{ratio}."


def _figures(runs: ComparisonSources, wanted: tuple[str, ...]) -> Lines:
    for name in wanted:
        runs.cite(name, *[f"figures/{name}"] * (name in runs.result.figures))
    yield from figure_lines(runs.result.figures, wanted, runs.a.id, runs.b.id)


def _moved(runs: ComparisonSources, sign: int, verb: str) -> Lines:
    if not runs.result.pairs:
        yield from score(runs)
        return
    runs.cite("final_score", "pairs", verb)
    moved = runs.result.changed(sign)
    paired = wording.count(runs.result.pairs, "paired task")
    yield f"From {runs.a.id} to {runs.b.id}, {len(moved):,} of {paired} {verb}."
    for pair in moved[:_MANY]:
        before, after = (wording.score(side.metric(pair.task_id, "final_score")) for side in (runs.a, runs.b))
        cause = pair.cause_b if sign < 0 else pair.cause_a
        why = f" ({'now' if sign < 0 else 'was'}: {describe(cause).label.lower()})" if cause else ""
        yield f"- {pair.task_id}: {before} → {after}{why}"
    yield Notice("rest_in_compare") if len(moved) > _MANY else ""
    yield from changes_in_words(runs.result.causes)
    yield from significance(runs)


def _cautions(runs: ComparisonSources) -> Lines:
    for name, imported in runs.result.imported.items():
        runs.cite("final_score", "imported")
        yield f"By the imported score {name}: {imported.summary}"
    runs.cite("final_score", *["cautions"] * bool(runs.result.cautions))
    yield from runs.result.cautions if runs.result.pairs else [*runs.result.cautions, *runs.result.missing]


ANSWERS: dict[str, Callable[[ComparisonSources], Lines]] = {
    **{answer.__name__: answer for answer in (score, significance, what_changed, regressions, divergence)},
    "improvements": partial(_moved, sign=1, verb="improved"),
    "summary": significance,
    "trust": significance,
    "runtime": partial(_figures, wanted=("execution_time",)),
    "tokens": partial(_figures, wanted=("total_tokens", "cost")),
    "steps": partial(_figures, wanted=("trajectory_length",)),
}
