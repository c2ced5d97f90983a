"""Commands that only read: runs, show and dataset check."""

import shlex
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from dao.cli import options
from dao.cli.options import COMMON, CommonFlags, argument
from dao.cli.terminal import exit_if_json, say, say_each, show_progress
from dao.commands import as_typed
from dao.notices import code_of
from dao.reading.disclosure import WITH_GOLD
from dao.store import names
from dao.wording import count

if TYPE_CHECKING:
    from collections.abc import Sequence

    from dao.reading.reader import RunReader


def runs(common: CommonFlags = COMMON) -> None:
    """List the runs."""
    from dao.cli import printing_runs
    from dao.reading.reader import RunReader
    from dao.store.runs import find_runs, why_no_runs

    with show_progress() as progress:
        overviews = [RunReader(run, WITH_GOLD).overview for run in find_runs(common.runs_dir, progress)]
    exit_if_json(common.as_json, overviews)
    if overviews:
        printing_runs.print_runs(overviews)
        common.suggest("show", overviews[0].run_id)
    else:
        say(why_no_runs(common.runs_dir))


def show(
    reference: options.RunReference = "latest",
    task_id: Annotated[str | None, argument("TASK", "A task's id.")] = None,
    common: CommonFlags = COMMON,
) -> None:
    """Summarise a run, or show one task's diagnosis, diff and steps."""
    from dao.cli import printing
    from dao.cli.printing_runs import print_repeats
    from dao.comparing.repeats import with_its_repeats
    from dao.reading.explained import open_ends
    from dao.reading.reader import RunReader
    from dao.reading.task_views import view_run, view_task

    reader, *others = (RunReader(run, WITH_GOLD) for run in common.open_group(reference))
    if others:
        _show_repeats(reference, [reader, *others], task_id, common)
        return
    if task_id:
        task = view_task(reader, task_id)
        exit_if_json(common.as_json, task)
        printing.print_task(task, reader.overview)
        for log in filter(None, (reader.run.task_file(task_id, name) for name in (names.STDOUT, names.STDERR))):
            say(f"The program's output: {as_typed(log)}", "dim")
        return
    run = view_run(reader)
    exit_if_json(common.as_json, run)
    printing.print_run(run)
    if repeated := with_its_repeats(reader):
        print_repeats(repeated)
    say_each(open_ends(reader) if not run.stale else (), "dim")
    if run.status in ("stopped", "interrupted"):
        common.suggest("resume", reference)
    elif run.status == "running":
        if any(line.status == "waiting" for line in run.task_lines):
            common.suggest("checkpoint", "list", reference)
    elif code_of(reader.out_of_date) == "moved_since":
        common.suggest("report", reference)
    elif run.summary is None or run.stale:
        needs_dataset = ["--dataset", "PATH"] * (
            run.summary is None and not (reader.run.made_by and reader.run.made_by.dataset)
        )
        common.suggest("eval", reference, *needs_dataset)
    elif run.task_lines:
        common.suggest("show", reference, run.task_lines[0].task_id)


def _show_repeats(name: str, readers: "Sequence[RunReader]", task_id: str | None, common: CommonFlags) -> None:
    from dao.cli import printing, printing_runs
    from dao.comparing.repeats import repeated_run
    from dao.reading.task_views import view_task

    if task_id:
        having = [reader for reader in readers if task_id in reader.tasks] or readers
        exit_if_json(common.as_json, tasks := [view_task(reader, task_id) for reader in having])
        for reader, task in zip(having, tasks, strict=True):
            printing.print_task(task, reader.overview, with_steps=False)
            say()
        return
    exit_if_json(common.as_json, repeated := repeated_run(name, readers))
    printing_runs.print_runs([reader.overview for reader in readers])
    printing_runs.print_repeats(repeated)
    common.suggest("show", readers[0].id)


def check(
    folder: Annotated[Path | None, argument("DATASET", options.DATASET_HELP)] = None,
    database: options.Database = None,
    query_timeout: options.QueryTimeout = None,
    task_root: options.TaskRoot = None,
    gold_root: options.GoldRoot = None,
    as_json: options.Json = False,
) -> None:
    """List every problem in a dataset, and run its gold queries. Exits 1 if there is an error."""
    from dao.actions.check_dataset import check_dataset
    from dao.datasets.layouts import DatasetChoice
    from dao.store.database_secrets import without_password

    with show_progress() as progress:
        report = check_dataset(DatasetChoice(folder, task_root, gold_root, database).open(), query_timeout, progress)
    status = 1 if report.errors else 0
    exit_if_json(as_json, report, status)
    say_each(f"{problem.severity}: {problem.path}: {problem.message}" for problem in report.problems)
    levels = ", ".join(f"{number} {level}" for level, number in report.by_difficulty.items())
    say(f"{report.name}: {count(report.tasks, 'task')}{f' ({levels})' if levels else ''}.")
    say(f"{report.with_gold:,} can be scored, with the {report.metric} metric.")
    say(f"{count(report.errors, 'error')}, {count(len(report.problems) - report.errors, 'warning')}.")
    if folder and not report.errors and (report.with_gold or folder.is_dir()):
        command = "dao run AGENT.yaml" if report.metric in ("columns", "table") else "dao report PREDICTIONS"
        same_database = ["--database", without_password(database)] if database else []
        say(f"\nNext: {command} {shlex.join(['--dataset', str(folder), *same_database])}")
    raise typer.Exit(status)
