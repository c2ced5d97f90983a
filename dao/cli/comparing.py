"""Commands that weigh runs: compare, cohort and ask."""

from typing import Annotated

from dao.cli import options
from dao.cli.options import COMMON, CommonFlags, argument, flag, option
from dao.cli.terminal import LogProgress, exit_if_json, print_json, say, say_each
from dao.commands import command_line
from dao.reading.disclosure import WITH_GOLD

Save = Annotated[bool, flag("--save", "Keep the result in the run folders, for the site and the pack.")]
Task = Annotated[str | None, option("--task ID", "Only this task.")]
_MOST_CITATIONS = 8


def compare(
    baseline: Annotated[str, argument("A", "The baseline: a run, or several joined by commas.")],
    others: Annotated[list[str], argument("B", "The same. Several get Holm's correction.")],
    task_id: Task = None,
    save: Save = False,
    common: CommonFlags = COMMON,
) -> None:
    """Say whether B is really better than A, and show what differs."""
    from dao.actions.compare import compare_one_task, compare_runs
    from dao.cli import printing_comparisons

    if task_id is not None:
        task = compare_one_task([baseline, *others], task_id, common.runs_dir, save, LogProgress(with_notes=False))
        (print_json if common.as_json else printing_comparisons.print_task_comparison)(task)
        return
    results = compare_runs([baseline, *others], common.runs_dir, save, LogProgress(with_notes=False))
    exit_if_json(common.as_json, results[0] if len(results) == 1 else results)
    for result in results:
        printing_comparisons.print_comparison(result)
        say()
    first = results[0]
    moved = [*first.changed(-1), *first.changed(1)] if len(first.a.runs) == len(first.b.runs) == 1 else []
    if save:
        say(f"Saved. Next: {command_line(common.runs_dir, 'pack', first.b.runs[0])}")
    elif moved:
        say(f"Next: {command_line(common.runs_dir, 'compare', baseline, others[0], '--task', moved[0].task_id)}")


@options.for_each_repeat
def cohort(reference: options.RunReference, save: Save = False, common: CommonFlags = COMMON) -> None:
    """Weigh a run's guided reruns against it and their controls."""
    from dao.actions.compare import cohort_of
    from dao.cli import printing_comparisons
    from dao.reading.reader import ReaderCache

    result = cohort_of(common.open_run(reference), ReaderCache(WITH_GOLD), save)
    exit_if_json(common.as_json, result)
    printing_comparisons.print_cohort(result)
    words = ("pack",) if result.plans else ("rerun", "list")
    source = result.run_id if reference == "latest" else reference
    say(f"\n{'Saved. ' * save}Next: {command_line(common.runs_dir, *words, source)}")


def ask(
    words: Annotated[list[str], argument("QUESTION", "In your own words.")],
    reference: Annotated[str | None, option("--run RUN", "Default: latest.")] = None,
    task_id: Task = None,
    against: Annotated[str | None, option("RUN", "The baseline to compare with.")] = None,
    about_cohort: Annotated[bool, flag("--cohort", "About the run's guided reruns.")] = False,
    common: CommonFlags = COMMON,
) -> None:
    """Answer a question from a run's artifacts, with citations. It uses rules, and no model."""
    from dao.ask import answering
    from dao.reading.reader import ReaderCache

    baseline = common.open_run(against) if against else None
    question = answering.Question(" ".join(words), task_id, baseline, about_cohort, run_was_named=bool(reference))
    answer = answering.ask_each(common.open_group(reference or "latest"), question, ReaderCache(WITH_GOLD))
    exit_if_json(common.as_json, answer)
    say(answer.answer)
    sources = [*dict.fromkeys(one.command for one in answer.derivations), *map(str, answer.citations)]
    if sources:
        say(f"\nRead as “{(answer.intent or '').replace('_', ' ')}”. Sources:", "dim")
    say_each((f"  {source}" for source in sources[:_MOST_CITATIONS]), "dim")
    if len(sources) > _MOST_CITATIONS:
        say(f"  and {len(sources) - _MOST_CITATIONS:,} more, which --json has", "dim")
