"""Causes and repairs as they look in a terminal."""

from collections.abc import Sequence

from dao.cli.terminal import print_section, say, say_each
from dao.evaluation.cause_ranking import CauseRanking
from dao.evaluation.causes import describe
from dao.evaluation.explanations import Explanation
from dao.evaluation.tool_errors import ErrorPattern
from dao.reading.explained import ExplainedRun
from dao.store.masking import excerpt
from dao.wording import count, listing

_MOST_EXAMPLES, _MOST_PATTERNS = 5, 5


def print_causes(ranking: CauseRanking, most: int | None = None) -> None:
    is_checked = ranking.has_repairs
    rows = (
        [describe(one.cause).label, f"{one.count:,}", f"{one.score_lost:.3f}"]
        + [f"{one.checked:,}", listing(one.tasks, 2, one.count) if one.tasks else ""] * is_checked
        for one in ranking.causes[:most]
    )
    print_section(
        ["Cause" if is_checked else "Cause, by rule", "Tasks", "Score lost", *["Repaired", "Which"] * is_checked], rows
    )
    if most and (rest := ranking.causes[most:]):
        say(f"And {count(len(rest), 'more cause')}, in {count(sum(one.count for one in rest), 'task')}.", "dim")
    if ranking.scale:
        say(f"The score lost is {ranking.scale}.", "dim")


def print_tool_errors(patterns: Sequence[ErrorPattern]) -> None:
    rows = (
        [one.pattern, one.tool or "", f"{one.calls:,}", f"{one.tasks:,}", f"{one.task_id}, step {one.step}"]
        for one in patterns[:_MOST_PATTERNS]
    )
    print_section(["Tool error", "Tool", "Calls", "Tasks", "First in"], rows, wrapping=[0])


def print_explained(run: ExplainedRun, ranking: CauseRanking) -> None:
    say(f"{run.run_id}: {run.tally}" if run.tasks else f"No scored task of {run.run_id} failed.", "bold")
    print_causes(ranking)
    sentences = {task.task_id: task.sentence for task in run.tasks}
    for one in [one for one in ranking.causes if one.tasks and one.tasks[0] in sentences][:_MOST_EXAMPLES]:
        say(f"\n{describe(one.cause).label}, as in {one.tasks[0]}:", "bold")
        say(f"  {sentences[one.tasks[0]]}")
    print_tool_errors(run.tool_errors)
    if run.advice:
        say("\nAdvice for the agent, with no gold in it. dao rerun plan --advice would give it:", "bold")
        say_each(f"  {line}" for line in run.advice.splitlines())


def print_explanation(one: Explanation, with_heading: bool = False) -> None:
    if with_heading:
        say(f"{one.task_id}: {describe(one.cause).label} ({one.status})", "bold")
    say(one.sentence)
    if one.original and (repaired := one.repaired_sql or one.repaired_code):
        say(f"\nThe repair{f', in step {one.original_step}' * bool(one.original_step)}:", "bold")
        before, after = one.original.strip().splitlines(), repaired.strip().splitlines()
        for sign, lines, others, colour in ("-", before, after, "red"), ("+", after, before, "green"):
            say_each((f"{sign} {excerpt(line, 2000)}" for line in lines if line not in others), colour)
    say_each(filter(None, [one.check]), "dim")
