"""Answers about a run's guided reruns. Each function is named after the intent that it answers."""

from collections.abc import Callable
from contextlib import suppress
from functools import partial

from dao import wording
from dao.ask.comparison_answers import figure_lines
from dao.ask.sources import RunSources
from dao.ask.task_answers import Lines
from dao.comparing.cohort import gather_cohort
from dao.comparing.cohort_record import Cohort, RerunTask
from dao.comparing.statistics import Rate
from dao.comparing.verdicts import in_words, observation
from dao.errors import FileError
from dao.notices import Notice
from dao.store import names
from dao.store.links import reruns_of
from dao.store.masking import one_line
from dao.store.records import read_record
from dao.wording import count

_MANY = 25
_GUIDED = "the guided rerun"


class CohortSources:
    def __init__(self, source: RunSources, task_ids: list[str]) -> None:
        run, record = source.reader.run, source.reader.review()
        self.source, self.named = source, task_ids
        self.cohort = gather_cohort(source.reader, record)
        self.tasks = [task for task in self.cohort.tasks if not task_ids or task.task_id in task_ids]
        self._sides = [source, *(source.of(source.reader.open(rerun)) for rerun in reruns_of(run, record.plans))]
        self._is_saved = False
        with suppress(FileError):
            path = run.file(names.COHORT)
            self._is_saved = path is not None and read_record(path, Cohort) == self.cohort

    def cite(self, column: str | None, *parts: str) -> None:
        """The saved cohort if it is current, and in any case what it comes from."""
        self.source.cite(names.RERUN_PLANS, "/plans")
        for side in self._sides if column else ():
            side.cite_column(column or "")
        for part in parts:
            if self._is_saved:
                self.source.cite(names.COHORT, f"/{part}")
            else:
                self.source.derive("cohort", f"/{part}")

    def listed(self, wanted: Callable[[RerunTask], object], say: Callable[[RerunTask], str]) -> Lines:
        """A line for each wanted task, with what `say` gives for it."""
        found = list(filter(wanted, self.tasks))
        self.cite(None, "tasks")
        for task in found[:_MANY]:
            yield f"- {task.task_id}{f' ({task.plan_id})' * (len(self.cohort.plans) > 1)}: {say(task)}"
        yield Notice("rest_in_cohort") if len(found) > _MANY else ""


def summary(reruns: CohortSources) -> Lines:
    reruns.cite("final_score", "size", "against_original", "fair_test")
    yield reruns.cohort.conclusion
    yield reruns.cohort.summary
    yield from reruns.listed(lambda _: reruns.named, _scores)
    yield from reruns.cohort.cautions


def size(reruns: CohortSources) -> Lines:
    reruns.cite(None, "size", "plans", "reruns")
    plans, runs = count(len(reruns.cohort.plans), "executed plan"), count(len(reruns.cohort.reruns), "rerun")
    yield f"The cohort has {count(reruns.cohort.size, 'task')}, from {plans} with {runs}, controls included."
    ids = list(dict.fromkeys(task.task_id for task in reruns.cohort.tasks))
    yield f"They are {', '.join(ids[:_MANY])}{' and more' * (len(ids) > _MANY)}."


def changed_predictions(reruns: CohortSources) -> Lines:
    reruns.cite(None, "changed_predictions")
    yield f"The prediction changed in {_rate(reruns.cohort.changed_predictions)}."
    states = {True: "changed", False: "the same values", None: "not known"}
    yield from reruns.listed(lambda _: True, lambda task: states[task.prediction_changed])


def score_delta(reruns: CohortSources) -> Lines:
    reruns.cite("final_score", "against_original")
    yield observation(reruns.cohort.against_original, "the original", _GUIDED)
    yield from reruns.listed(lambda _: reruns.named, _scores)
    yield from reruns.cohort.cautions


def tool_use(reruns: CohortSources) -> Lines:
    yield from _figures(reruns, ("trajectory_length", "tool_calls", "tool_failures"))
    reruns.cite(None, "tools")
    for tool in reruns.cohort.tools[:_MANY]:
        yield f"- {one_line(tool.tool, 60)}: {wording.number(tool.calls_a)} → {wording.number(tool.calls_b)} calls"


def failure_rate(reruns: CohortSources) -> Lines:
    reruns.cite("bucket", "failure_rate", "no_answer_rate")
    for arm, failed in reruns.cohort.failure_rate.items():
        unanswered = reruns.cohort.no_answer_rate[arm]
        yield f"{arm.capitalize()}: not perfect in {_rate(failed)}; no answer in {_rate(unanswered)}."
    yield from reruns.listed(lambda task: task.guided is not None and task.guided < 0.999, _scores)


def steering_coverage(reruns: CohortSources) -> Lines:
    reruns.cite(None, "steering_coverage")
    yield f"The new trace contains terms of its guidance in {_rate(reruns.cohort.steering_coverage)}."
    yield from reruns.listed(lambda _: True, lambda task: str(task.steering or "There are no steps to look in."))
    yield "Shared words don't show that the agent followed the guidance."


def guidance(reruns: CohortSources) -> Lines:
    yield "The guidance was:"
    yield from reruns.listed(lambda _: True, lambda task: one_line(task.guidance, 600))


def missing(reruns: CohortSources) -> Lines:
    reruns.cite("status", "missing")
    complete = "Nothing is missing: the source and every rerun have steps, predictions and scores."
    yield from reruns.cohort.missing or [complete]


def control(reruns: CohortSources) -> Lines:
    cohort = reruns.cohort
    reruns.cite("final_score", "against_control", "control_against_original", "fair_test")
    if cohort.against_control and cohort.control_against_original and cohort.fair_test:
        yield observation(cohort.control_against_original, "the original", "the control")
        if cohort.set_aside:
            yield observation(cohort.against_control, "the control", _GUIDED)
            yield f"Without {wording.listing([task.task_id for task in cohort.set_aside], 8)}, which prove nothing:"
        yield in_words(cohort.fair_test, "the control", _GUIDED)
    yield from cohort.cautions


def leaks(reruns: CohortSources) -> Lines:
    reruns.cite(None, "leaked_tasks")
    if reruns.cohort.leaked_tasks:
        leaking = count(len(reruns.cohort.leaked_tasks), "task")
        yield f"For {leaking}, the guidance holds gold values that the question doesn't."
    else:
        yield "No gold value was found in the guidance. A paraphrase of the answer would not be found."
    yield from reruns.listed(
        lambda task: task.leaks_gold is not False,
        lambda task: one_line(task.guidance, 600) if task.leaks_gold else "it could not be checked against gold",
    )


def causation(reruns: CohortSources) -> Lines:
    yield from summary(reruns)
    yield reruns.cohort.disclaimer


def significance(reruns: CohortSources) -> Lines:
    cohort = reruns.cohort
    reruns.cite("final_score", "against_original", "fair_test")
    if cohort.fair_test:
        yield in_words(cohort.fair_test, "the control", _GUIDED)
    else:
        yield observation(cohort.against_original, "the original", _GUIDED)
        yield "With no control rerun, no test can tell that from chance."
    yield from cohort.cautions


def _moved(reruns: CohortSources, sign: int) -> Lines:
    reruns.cite("final_score", "against_original")
    result = reruns.cohort.against_original
    number, direction = (result.improved, "higher") if sign > 0 else (result.regressed, "lower")
    paired = count(result.pairs, "paired task")
    yield f"{number:,} of {paired} scored {direction} in the guided rerun than in the original."
    yield from reruns.listed(lambda task: reruns.named or (task.delta or 0) * sign > 0, _scores)
    yield from reruns.cohort.cautions


def _figures(reruns: CohortSources, wanted: tuple[str, ...]) -> Lines:
    for name in wanted:
        reruns.cite(name, *[f"figures/{name}"] * (name in reruns.cohort.figures))
    yield from figure_lines(reruns.cohort.figures, wanted, "the original", _GUIDED)


def _scores(task: RerunTask) -> str:
    control = f", control {wording.score(task.control)}" * (task.control is not None)
    leak = " (its guidance holds gold values)" * bool(task.leaks_gold)
    return f"original {wording.score(task.original)}, guided {wording.score(task.guided)}{control}{leak}"


def _rate(rate: Rate | None) -> str:
    return (
        f"{rate.count:,} of {count(rate.of, 'task')} ({wording.share(rate.share, rate.ci95)})"
        if rate
        else "an unknown share"
    )


_NAMED = (
    *(summary, size, changed_predictions, score_delta, tool_use, failure_rate, steering_coverage),
    *(guidance, missing, control, leaks, causation, significance),
)
ANSWERS: dict[str, Callable[[CohortSources], Lines]] = {
    **{f"cohort_{answer.__name__}": answer for answer in _NAMED},
    "cohort_improved": partial(_moved, sign=1),
    "cohort_regressed": partial(_moved, sign=-1),
    "cohort_runtime": partial(_figures, wanted=("execution_time",)),
    "cohort_tokens": partial(_figures, wanted=("total_tokens", "cost")),
}
