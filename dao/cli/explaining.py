"""`dao explain`"""

from typing import Annotated, Literal

import typer

from dao.cli import options
from dao.cli.options import COMMON, CommonFlags, argument, flag, option
from dao.cli.terminal import exit_if_json, say, say_each, show_progress
from dao.reading.disclosure import WITH_GOLD


def explain(
    reference: options.RunReference = "latest",
    task_id: Annotated[str | None, argument("TASK", "Default: every failed task.")] = None,
    seconds: Annotated[float | None, option("S", "For each task. Default: 10, or 60 with --replay.")] = None,
    replay: Annotated[bool, flag("--replay", "Also run the agent's Python again, in the sandbox.")] = False,
    sandbox: Annotated[Literal["auto", "required", "off"], typer.Option(help="Bubblewrap, for --replay.")] = "required",
    dataset: options.DatasetFlags = options.NO_DATASET,
    common: CommonFlags = COMMON,
) -> None:
    """Find the smallest change that makes each failed answer right, run it, and rank the causes.

    What is found stays in the run's folder, so a second call only goes on with what is left.
    """
    from dao.actions.explain import ExplainOptions, explain_run
    from dao.cli import printing_causes
    from dao.reading.explained import explained_run
    from dao.reading.reader import RunReader

    runs = common.open_group(reference)
    with show_progress() as progress:
        for run in runs:
            explain_run(run, ExplainOptions(dataset.choice(), task_id, seconds, None, replay, sandbox), progress)
    readers = [RunReader(run.again(), WITH_GOLD) for run in runs]
    results = [explained_run(reader, task_id) for reader in readers]
    exit_if_json(common.as_json, results if runs[1:] else results[0])
    for reader, result in zip(readers, results, strict=True):
        say_each([f"\n{reader.id}:"] * (len(runs) > 1), "bold")
        if task_id is None:
            printing_causes.print_explained(result, reader.causes)
        elif result.tasks:
            printing_causes.print_explanation(result.tasks[0], with_heading=True)
        else:
            why = reader.why_unscored(task_id)
            say(f"{task_id} {why}, so there is nothing to explain." if why else f"{task_id} didn't fail.")
        say_each(result.open_ends, "dim")
    if task_id is None and result.tasks:
        common.suggest("explain", reference, next(cause.tasks[0] for cause in reader.causes.causes if cause.tasks))
