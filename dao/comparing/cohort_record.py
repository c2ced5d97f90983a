"""The shape of cohort_guided_comparison.json, and what it says in words."""

from typing import NamedTuple

from pydantic import BaseModel

from dao.comparing.effort import FigureChange, ToolChange
from dao.comparing.pairing import Unpaired
from dao.comparing.statistics import PairedStatistics, Rate, difference
from dao.comparing.verdicts import judgment
from dao.notices import TextOrNotice
from dao.reading.steering import SteeringTerms
from dao.store.records import Record
from dao.wording import count, listing, score, signed

DISCLAIMER = (
    "Observed associations do not establish causation. "
    "Guided reruns differ in timing, model state, and execution context."
)


class RerunTask(BaseModel):
    """One task of one plan."""

    plan_id: str
    task_id: str
    guided_run: str
    control_run: str | None
    guidance: str
    leaks_gold: bool | None
    original: float | None
    guided: float | None
    control: float | None
    delta: float | None
    prediction_changed: bool | None
    steering: SteeringTerms | None

    @property
    def gain(self) -> float | None:
        """Against the control if there is one, since a second try alone may change a score."""
        if self.control_run is None:
            return self.delta
        return None if self.control is None or self.guided is None else difference(self.control, self.guided)


class ArmScore(NamedTuple):
    label: str
    tasks: int
    score: float | None


class Cohort(Record):
    run_id: str
    conclusion: str = ""
    summary: str = ""
    disclaimer: str = DISCLAIMER
    cautions: list[TextOrNotice]
    scripted: bool
    size: int
    """Distinct tasks. One that several plans reran is averaged first."""
    plans: list[str]
    reruns: list[str]
    incomplete_plans: list[str]
    """Executed, but a run of theirs is gone, has not finished, or is not of the plan's tasks."""
    changed_predictions: Rate | None
    against_original: PairedStatistics
    control_against_original: PairedStatistics | None
    against_control: PairedStatistics | None
    fair_test: PairedStatistics | None
    """Guided against control, without the tasks in `set_aside`. Only this can support a claim that guidance helped."""
    set_aside: list[Unpaired]
    leaked_tasks: list[str]
    figures: dict[str, FigureChange]
    tools: list[ToolChange]
    failure_rate: dict[str, Rate | None]
    """The share of tasks that are not perfect in every try, for original, guided and control."""
    no_answer_rate: dict[str, Rate | None]
    steering_coverage: Rate | None
    """The share of guided traces that contain at least one term of their guidance."""
    tasks: list[RerunTask]
    unpaired: list[Unpaired]
    missing: list[TextOrNotice]

    @property
    def decisive_test(self) -> PairedStatistics | None:
        """The only one whose verdict may be shown."""
        return None if self.incomplete_plans else self.fair_test

    def arms(self) -> dict[str, ArmScore]:
        main, control, versus = self.against_original, self.control_against_original, self.against_control
        arms = {"original": ArmScore("Original", main.pairs, main.mean_a)}
        guided = {"guided": ArmScore("Guided", main.pairs, main.mean_b)}
        if control is None or versus is None:
            return arms | guided
        if (versus.pairs, versus.mean_b) == (main.pairs, main.mean_b):
            return arms | {"control": ArmScore("Control", control.pairs, control.mean_b)} | guided
        controlled = {"controlled": ArmScore("Guided, with a control", versus.pairs, versus.mean_b)}
        return arms | guided | {"control": ArmScore("Control", versus.pairs, versus.mean_a)} | controlled


def conclusion_of(cohort: Cohort) -> str:
    verdict = cohort.decisive_test.verdict if cohort.decisive_test else None
    if verdict in ("better", "worse"):
        return f"The evidence is that the guidance {'helped' if verdict == 'better' else 'did harm'} on these tasks."
    return "The evidence can't tell whether the guidance helped."


def summary_of(cohort: Cohort) -> str:
    if not cohort.plans:
        return f"{cohort.run_id} has no executed rerun plan, so there is no cohort yet."
    size, main, test = f"{count(cohort.size, 'task')} of {cohort.run_id}", cohort.against_original, cohort.fair_test
    why = cohort.unpaired[0].reason if cohort.unpaired else "the rerun is gone"
    seen = f"{size} had a guided rerun, but none could be paired with its original: {why}."
    if main.pairs:
        paired = f", {main.pairs:,} of them paired," * (main.pairs != cohort.size)
        seen = f"With guidance, {size}{paired} went from {score(main.mean_a, 3)} to {score(main.mean_b, 3)}."
    if test is None:
        return f"{seen} There is no control rerun, so a gain can't be told from chance."
    if not test.pairs:
        return f"{seen} No task could be tested against the control."
    aside = list(dict.fromkeys(task.task_id for task in cohort.set_aside))
    without = f", and without {listing(aside)}" * bool(aside)
    against = f"Against the control{without}, the difference is {signed(test.mean_delta)}"
    if cohort.decisive_test is None:
        return f"{seen} {against}. That is no verdict, since a run of {listing(cohort.incomplete_plans)} is not whole."
    return f"{seen} {against}. {judgment(test, 'the control', 'the guided rerun')}"
