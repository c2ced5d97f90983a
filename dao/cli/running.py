"""Commands that run agents: run, resume and cancel."""

import sys
from contextlib import redirect_stdout
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from dao.cli import options
from dao.cli.options import COMMON, CommonFlags, argument, flag, option
from dao.cli.terminal import print_json, say, say_each, show_progress
from dao.commands import as_typed, command_line
from dao.errors import DaoError
from dao.reading.disclosure import WITH_GOLD
from dao.wording import count

if TYPE_CHECKING:
    from dao.actions.run import Request

Workers = Annotated[int | None, option("N", "Tasks to run at a time. Default: 4.", min=1)]
Sandbox = Annotated[
    Literal["auto", "required", "off"] | None, typer.Option(help="Bubblewrap for model-written code. Default: auto.")
]
Scheduler = Annotated[str | None, option("ADDRESS", "Run the tasks on this Dask cluster.")]
Detach = Annotated[bool, flag("--detach", "Go on in the background, also after the terminal closes.")]
Snapshot = Annotated[str | None, option("RUN", "In place of AGENT.yaml: that run's configuration, dataset and flags.")]
Timeout = Annotated[float | None, option("S", "How long a plan waits. Default: 60; 0 is for ever.", min=0)]
OnTimeout = Annotated[Literal["continue", "cancel"] | None, typer.Option(help="What to do then. Default: continue.")]


def run(
    agent: Annotated[
        Path | None, argument("AGENT.yaml", "Ours or the starter kit's; or FILE.py:NAME, a graph or function.")
    ] = None,
    more_context: Annotated[list[Path] | None, typer.Argument(metavar="MORE_CONTEXT", hidden=True)] = None,
    from_snapshot: Snapshot = None,
    dataset: options.DatasetFlags = options.NO_DATASET,
    task: Annotated[list[str] | None, option("ID", "Run only this task; may be repeated.")] = None,
    limit: Annotated[int | None, option("N", "Run only the first N tasks.", min=1)] = None,
    question: Annotated[str | None, option("TEXT", "Answer this, in place of a dataset.")] = None,
    context: Annotated[list[Path] | None, option("PATH...", "The question's files or folders.")] = None,
    knowledge: Annotated[Path | None, option("FILE", "The question's knowledge.md.")] = None,
    gold: Annotated[Path | None, option("FILE", "The question's right answer, as CSV.")] = None,
    guided: Annotated[bool | None, flag("--guided/--no-guided", "Pause each task for a review of its plan.")] = None,
    checkpoint_timeout: Timeout = None,
    on_timeout: OnTimeout = None,
    screen: Annotated[Path | None, option("BINDING", "Have a model recommend on each plan.")] = None,
    auto_approve: Annotated[bool, flag("--auto-approve", "Pass the plans that it recommends.")] = False,
    workers: Workers = None,
    repeats: Annotated[int, option("N", "Make N sibling runs, ID-r1 and so on, in turn.", min=1, max=100)] = 1,
    run_id: Annotated[str | None, option("ID", "A new folder's name. Default: the time in UTC.")] = None,
    no_eval: Annotated[bool, flag("--no-eval", "Don't score the run.")] = False,
    explain_seconds: options.ExplainSeconds = None,
    sandbox: Sandbox = None,
    scheduler: Scheduler = None,
    detach: Detach = False,
    runs_dir: Annotated[Path | None, options.RUNS_OPTION] = None,
    as_json: options.Json = False,
) -> None:
    """Run an agent, and score it. Its tasks are a dataset, its own test cases or one question.

    A question's files are copied to .questions/ among the runs, without a folder's hidden files or AGENT.yaml. It is
    scored only with --gold.
    """
    from dao.datasets.free_form import FreeFormTask
    from dao.execution.start import RunRequest

    # `--context *.csv` gives the option the first file, and leaves the others as arguments.
    if from_snapshot and context and agent:
        more_context = [agent, *(more_context or ())]
        agent = None
    if more_context and not context:
        raise DaoError(f"{more_context[0]} is one argument too many. Did you mean it for --dataset or --context?")
    if question is None and (context or knowledge or gold):
        raise DaoError("--context, --knowledge and --gold belong to --question.")
    files = [*(context or ()), *(more_context or ())]
    given = {
        "tasks": task or None,
        "limit": limit,
        "workers": workers,
        "sandbox": sandbox,
        "evaluate": False if no_eval else None,
        "explain_seconds": explain_seconds,
        "guided": guided,
        "checkpoint_timeout": checkpoint_timeout,
        "on_timeout": on_timeout,
        "auto_approve": auto_approve or None,
    }
    request = RunRequest(
        agent_file=agent,
        dataset=dataset.choice(),
        runs_dir=runs_dir,
        run_id=run_id,
        from_snapshot=from_snapshot,
        free_form=None if question is None else FreeFormTask(question, files, knowledge, gold),
        repeats=repeats,
        screen=screen,
        scheduler=scheduler,
        arguments={name: value for name, value in given.items() if value is not None},
    )
    run_and_report(request, detach, as_json)


def resume(
    reference: options.RunReference,
    workers: Workers = None,
    scheduler: Scheduler = None,
    detach: Detach = False,
    retry_errors: Annotated[bool, flag("--retry-errors", "Also start over where a model request failed.")] = False,
    dataset: options.DatasetFlags = options.NO_DATASET,
    common: CommonFlags = COMMON,
) -> None:
    """Go on with a stopped or interrupted run. Each task starts from its last finished step."""
    from dao.execution.resume import ResumeRequest

    runs = common.open_group(reference)
    for run in [one for one in runs if retry_errors or one.status != "finished"] or runs[-1:]:
        request = ResumeRequest(run.path, dataset.choice(), workers, scheduler, retry_errors)
        run_and_report(request, detach, common.as_json)


def cancel(reference: options.RunReference, common: CommonFlags = COMMON) -> None:
    """Stop a live run. It can be resumed."""
    from dao.execution.resume import cancel_run
    from dao.reading.reader import RunReader

    stopped = cancel_run(common.open_live_run(reference))
    if common.as_json:
        print_json(RunReader(stopped, WITH_GOLD).overview)
    else:
        say(f"{stopped.id} is {stopped.status}. To go on: {command_line(common.runs_dir, 'resume', stopped.id)}")
        if stopped.manifest and (repeat := stopped.manifest.repeat):
            say(f"The other unfinished repeats of {repeat.group} stop with it. That name resumes them all.")


def run_and_report(request: "Request", detached: bool, as_json: bool) -> None:
    """Carries out a run, a resumption or a rerun, and prints how it ended and what to type next."""
    from dao.actions.detach import detach
    from dao.actions.run import run_and_score
    from dao.cli import printing, printing_runs
    from dao.cli.review_prompt import ReviewPrompt
    from dao.reading.explained import open_ends
    from dao.reading.judged import read_judged
    from dao.reading.reader import RunReader
    from dao.reading.task_views import view_task

    prompt = ReviewPrompt()
    # A tool of the user's may print.
    with show_progress() as progress, redirect_stdout(sys.stderr):
        if detached:
            prompt.started(detach(request, progress))
            overviews = [RunReader(run, WITH_GOLD).overview for run in prompt.runs]
        else:
            overviews = run_and_score(request, progress, prompt)
    if as_json:
        print_json(overviews[0] if len(overviews) == 1 else overviews)
    if not prompt.runs:
        return
    runs_dir = as_typed(prompt.runs[0].path.parent)
    if stopped := [overview for overview in overviews if overview.stopped_by and not detached]:
        say(printing.why_stopped(stopped[0]), error=True)
        for overview in stopped:
            say(f"The steps so far are kept. To go on: {command_line(runs_dir, 'resume', overview.run_id)}", error=True)
        if stopped[0].stopped_by == "refused" and (config := prompt.runs[0].config):
            key = config.metadata.secret_sources.get("model.api_key")
            frozen = "The endpoint and the model's settings are frozen with the run; to change those, start a new one."
            say(f"{f'The key will then be read from {key}. ' * bool(key)}{frozen}", error=True)
        raise typer.Exit(2 if stopped[0].stopped_by == "refused" else 130)
    if as_json:
        return
    first = overviews[0]
    show, stop = (command_line(runs_dir, word, first.run_id) for word in ("show", "cancel"))
    if detached:
        running = ", ".join(overview.run_id for overview in overviews)
        say(f"Running in the background: {running}\n\nNext: {show}, or {stop}")
        return
    if first.rerun_of:
        printing_runs.print_runs(overviews)
        say(f"\nNext: {command_line(runs_dir, 'cohort', first.rerun_of.run)}")
        return
    readers = [RunReader(run.again(), WITH_GOLD) for run in prompt.runs]
    if len(overviews) > 1:
        from dao.cli.printing_comparisons import print_side
        from dao.comparing.sides import describe_side

        printing_runs.print_runs(overviews)
        print_side(describe_side(readers))
    elif first.tasks == 1:
        printing.print_task(view_task(readers[0], readers[0].run.task_ids[0]), first, with_steps=False)
    elif first.summary:
        printing.print_summary(first.summary, first, first.scripted)
    else:
        say(f"{first.run_id}: {count(first.tasks, 'task')} ended, not scored.")
    if len(overviews) == 1:
        say_each(open_ends(readers[0]), "dim")
        printing.print_metrics(read_judged(readers[0]).metrics)
    for reader in readers:
        if failed := sum(row.root_cause == "model_error" for row in reader.rows):
            again = command_line(runs_dir, "resume", reader.id, "--retry-errors")
            say(f"{count(failed, 'task')} failed for a model error. To try again: {again}", "yellow")
    say(f"\nNext: {show}, or {command_line(runs_dir, 'build')}")
