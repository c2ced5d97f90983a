"""Comparisons and cohorts as they look in a terminal."""

from collections.abc import Sequence

from dao import wording
from dao.cli.printing import print_diff, print_queries
from dao.cli.terminal import print_section, print_table, say, say_each
from dao.comparing.cohort_record import Cohort
from dao.comparing.comparison import RunComparison
from dao.comparing.configuration import FieldChange
from dao.comparing.effort import FIGURES, figure_text
from dao.comparing.pairing import Unpaired
from dao.comparing.sides import Side
from dao.comparing.statistics import Rate
from dao.comparing.task_comparison import StepLine, TaskComparison
from dao.comparing.verdicts import verdict_label
from dao.evaluation.causes import describe
from dao.store.masking import one_line
from dao.wording import UNKNOWN, listing, number, percent, score, signed

_MOST_TASKS = 30


def print_comparison(result: RunComparison) -> None:
    verdict = f": {verdict_label(result).lower()}" if result.pairs or not result.imported else ""
    say(f"{result.b.name} (B) against {result.a.name} (A){verdict}", "bold")
    if result.pairs or not result.imported:
        say(result.summary)
    say_each(f"By the imported score {name}: {imported.summary}" for name, imported in result.imported.items())
    if result.mcnemar_p is not None:
        say(f"On perfect or not, the exact McNemar test gives {wording.p_value(result.mcnemar_p)}.")
    doubtful = {*result.without_doubtful.left_out} if result.without_doubtful else set()
    if result.without_doubtful:
        say(result.without_doubtful.summary, "" if result.without_doubtful.survives else "yellow")
    if result.pairs:
        say(f"Scores are by the {result.b.scoring}.", "dim")
    say_each(result.cautions, "yellow")
    changes = ([describe(one.cause).label, f"{len(one.cured):,}", f"{len(one.brought_in):,}"] for one in result.causes)
    print_section(["Cause", "Tasks cured", "Brought in"], changes)
    for title, moved in (("Regressed", result.changed(-1)), ("Improved", result.changed(1))):
        rows = (
            [
                pair.task_id + " (doubtful)" * (pair.task_id in doubtful),
                score(pair.a),
                score(pair.b),
                signed(pair.delta, 2),
                *_causes(pair.cause_a, pair.cause_b),
            ]
            for pair in moved[:_MOST_TASKS]
        )
        print_section([title, "A", "B", "Change", "Cause in A", "Cause in B"], rows, wrapping=[4, 5])
        if len(moved) > _MOST_TASKS:
            say(f"And {len(moved) - _MOST_TASKS:,} more, which --json has.", "dim")
    _print_unpaired("Not paired", result.unpaired)
    for side, only in ((result.a, result.only_in_a), (result.b, result.only_in_b)):
        if only:
            say(f"Only in {side.name}: {listing(only, 8)}.")
        print_side(side)
    _print_effort(result, "A", "B")
    _print_configuration(result.configuration)
    say_each([f"{task_id}: {terms}" for task_id, terms in result.steering.items()][:_MOST_TASKS], "dim")
    _print_missing(result.missing)


def print_task_comparison(result: TaskComparison) -> None:
    def step(line: StepLine | None) -> str:
        return f"{line.index} {one_line(line.text, 400)}" if line else ""

    say(f"{result.task_id}: {result.b.run_id} (B) against {result.a.run_id} (A)", "bold")
    say(result.summary)
    say_each(result.cautions, "yellow")
    if result.guidance:
        say(f"\nB was told: {result.guidance}")
    if result.steering:
        say(f"{result.steering} Shared words don't show that the agent followed it.")
    print_queries({"A's query": result.a.sql, "B's query": result.b.sql})
    if result.prediction_diff:
        say("\nB's answer against A's:")
        print_diff(result.prediction_diff, "A")
    rows = ([row.label, step(row.a), step(row.b)] for row in result.steps)
    print_section(["Steps", "A", "B"], rows, wrapping=[1, 2])
    _print_effort(result, "A", "B")
    _print_configuration(result.configuration)
    _print_missing(result.missing)


def print_cohort(cohort: Cohort) -> None:
    if cohort.plans:
        say(cohort.conclusion, "bold")
    say(cohort.summary)
    if cohort.tasks:
        rows = []
        for task in cohort.tasks:
            scores = [*map(score, (task.original, task.control, task.guided)), signed(task.gain, 2)]
            answer = {True: "changed", False: "same", None: UNKNOWN}[task.prediction_changed]
            terms = f"{len(task.steering.seen)} of {len(task.steering.terms)}" if task.steering else UNKNOWN
            rows.append([task.task_id, task.plan_id, *scores, answer, terms, "holds gold" * bool(task.leaks_gold)])
        print_section(["Task", "Plan", "Original", "Control", "Guided", "Gain", "Answer", "Terms seen", ""], rows)
        say()
        arms = []
        for name, arm in cohort.arms().items():
            rates = (_rate(by_arm.get(name)) for by_arm in (cohort.failure_rate, cohort.no_answer_rate))
            arms.append([arm.label, number(arm.tasks), score(arm.score, 3), *rates])
        print_table(["", "Tasks", "Score", "Not perfect", "No answer"], arms)
        say(f"\nAnswers changed: {_rate(cohort.changed_predictions)}.")
        say(f"Guidance's terms seen: {_rate(cohort.steering_coverage)}.")
    tests = {"Guided − original": cohort.against_original, "Guided − control": cohort.fair_test}
    for label, test in tests.items():
        if test and test.pairs:
            spread = f"95% interval {wording.signed_interval(test.ci95)}"
            moves = f"{test.improved:,} up and {test.regressed:,} down, of {test.pairs:,}"
            say(f"{label}: {signed(test.mean_delta)} ({spread}); {moves}.")
    _print_unpaired("Not paired", cohort.unpaired)
    _print_unpaired("Set aside", cohort.set_aside)
    _print_effort(cohort, "Original", "Guided")
    _print_missing(cohort.missing)
    say()
    say_each(cohort.cautions, "yellow")
    say(cohort.disclaimer)


def print_side(side: Side) -> None:
    """Prints one side's repeats, calibration and plan reviews, where it has them."""
    if side.repeats:
        say()
        rows = ([str(row.k), score(row.pass_at_k), score(row.pass_all_k)] for row in side.repeats.reliability)
        print_table([f"k, in {side.name}", "pass@k", "pass^k"], rows)
        say(f"Over {side.repeats.tasks:,} tasks. Flaky: {listing(side.repeats.flaky_tasks, 12) or 'none'}.")
    if stated := side.calibration:
        say(
            f"{side.name} stated a mean confidence of {stated.mean_confidence:.2f}, and was perfect in "
            f"{percent(stated.perfect_share)} of those answers (Brier score {stated.brier:.3f})."
        )
    if side.no_human_change:
        say(f"Plans of {side.name} with no human change: {_rate(side.no_human_change)}.")


def _print_effort(result: RunComparison | TaskComparison | Cohort, a: str, b: str) -> None:
    rows = []
    for name, change in result.figures.items():
        rows.append([f"{FIGURES[name]}, a task", figure_text(name, change.a), figure_text(name, change.b)])
    for tool in result.tools[:_MOST_TASKS]:
        rows.append([f"Calls of {one_line(tool.tool, 40)}", number(tool.calls_a), number(tool.calls_b)])
    print_section(["", a, b], rows)


def _print_configuration(changes: Sequence[FieldChange]) -> None:
    if changes:
        say("\nConfiguration, from A to B", "bold")
    for change in changes:
        say("\n    ".join([f"  {change.field}:", *change.lines]) if change.lines else f"  {change}")


def _print_unpaired(title: str, tasks: Sequence[Unpaired]) -> None:
    for reason in dict.fromkeys(task.reason for task in tasks):
        say(f"{title} ({reason}): {listing([task.task_id for task in tasks if task.reason == reason], 8)}.")


def _print_missing(gaps: Sequence[str]) -> None:
    if gaps:
        say("\nMissing", "bold")
    say_each(f"  {gap}" for gap in gaps)


def _causes(*causes: str | None) -> list[str]:
    return [describe(cause).label if cause else "" for cause in causes]


def _rate(rate: Rate | None) -> str:
    if rate is None:
        return UNKNOWN
    return f"{rate.count:,} of {rate.of:,} (95%: {percent(rate.ci95[0])} to {percent(rate.ci95[1])})"
