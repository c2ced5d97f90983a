"""`dao audit`"""

from typing import Annotated

from dao.cli import options
from dao.cli.options import COMMON, CommonFlags, argument, option
from dao.cli.terminal import exit_if_json, say, show_progress
from dao.errors import DaoError
from dao.reading.disclosure import WITH_GOLD

_RUN_HELP = "Runs of one agent may be joined by commas. Default: none with --dataset, or else every scored run."


def audit(
    references: Annotated[list[str] | None, argument("RUN", _RUN_HELP)] = None,
    seconds: Annotated[float | None, option("S", "For each task's gold, and for each pass. Default: 10.")] = None,
    dataset: options.DatasetFlags = options.NO_DATASET,
    common: CommonFlags = COMMON,
) -> None:
    """Look for doubtful gold and lucky passes, and give each score without them. No score is changed.

    What is found stays in the runs' folders, so a second call only goes on with what is left.
    """
    from dao.actions.audit import AuditOptions, audit
    from dao.cli import printing_audit
    from dao.evaluation.stored import load_evaluation
    from dao.store.runs import distinct_ids, find_runs, open_group

    groups, neighbours = [open_group(one, common.runs_dir) for one in references or ()], find_runs(common.runs_dir)
    runs, choice = distinct_ids([run for group in groups for run in group]) if groups else [], dataset.choice()
    stale = []
    if not runs and not choice.names_tasks:
        scored = [*filter(None, map(load_evaluation, neighbours))]
        runs, stale = [one.run for one in scored if not one.why_stale], [one for one in scored if one.why_stale]
        if not scored:
            raise DaoError(f"{common.runs_dir} has no scored run. To audit gold alone, give --dataset.")
    with show_progress() as progress:
        for one in stale if runs else ():
            progress.warn(f"{one.run.id} is left out, since its score is out of date. Run `dao eval {one.run.id}`.")
        runs = runs or [one.run for one in stale]
        report = audit(runs, AuditOptions(choice, seconds, None, groups, neighbours), WITH_GOLD, progress)
    exit_if_json(common.as_json, report)
    printing_audit.print_audit(report)
    if not runs:
        say("\nThat is gold alone. Name runs too, to look for lucky passes and for agents that agree against gold.")
    elif first := next((one for one in report.findings if one.runs and not one.ruling), None):
        common.suggest("show", first.runs[0], first.task_id)
