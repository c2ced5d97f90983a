"""`dao init`, `dao import`, `dao collect` and `dao export`"""

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from dao.cli import options
from dao.cli.options import COMMON, CommonFlags, argument, option
from dao.cli.terminal import LogProgress, exit_if_json, say, say_each, show_progress
from dao.commands import command_line
from dao.reading.disclosure import WITH_GOLD
from dao.wording import count

if TYPE_CHECKING:
    from dao.actions.earlier_imports import ImportedRun


def init(folder: Annotated[Path, argument("DIR", "Your project.")] = Path(), as_json: options.Json = False) -> None:
    """Start a project. It writes agent.yaml, its schema, an MCP config and a workflow, and overwrites nothing."""
    from dao.actions.init_project import write_starter

    result = write_starter(folder)
    exit_if_json(as_json, result)
    say_each(f"Wrote {path}" for path in result.written)
    say_each(f"Kept your {path}" for path in result.kept)
    if result.notice:
        say(result.notice, "yellow")
    say("A scored run and its site hold gold values, so think before you commit or publish one.", "yellow")
    run = command_line(None, "run", str(folder / "agent.yaml"))
    say(f"\nNext: set MODEL_NAME and MODEL_API_URL, then {run}")


def import_(
    paths: Annotated[list[Path], argument("PATH", "Files or folders of predictions, chat messages, spans or logs.")],
    run_id: Annotated[str | None, option("ID", "Default: the file's, the agent's or the task's name.")] = None,
    dataset: options.DatasetFlags = options.NO_DATASET,
    common: CommonFlags = COMMON,
) -> None:
    """Make runs of predictions, or of other tools' traces.

    It reads chat messages, OpenTelemetry's OTLP, ATIF, Harbor jobs and Inspect logs. With --dataset, each trace is
    matched with its task; predictions need that. A source that was imported before makes no second run. --json prints
    a list of the runs.
    """
    from dao.actions.import_runs import import_runs

    with show_progress() as progress:
        choice = dataset.choice()
        imported = import_runs(paths, common.runs_dir, run_id, progress, choice.open() if choice else None)
    _report_imports(imported, common)


def collect(
    port: Annotated[int, option("N", "On 127.0.0.1; 0 picks one.", min=0, max=65535)] = 4318,
    run_id: Annotated[str | None, option("ID", "Default: collected.")] = None,
    out: Annotated[Path | None, option("FILE", "Keeps the spans. Default: a file in the runs folder.")] = None,
    dataset: options.DatasetFlags = options.NO_DATASET,
    common: CommonFlags = COMMON,
) -> None:
    """Receive OpenTelemetry spans over OTLP/HTTP until Ctrl-C, and then make a run of them.

    A span is on the disk before it is acknowledged. After a kill, the same command goes on with the same file.
    """
    from dao.actions.collect import collect_spans

    def ready(url: str, file: Path) -> None:
        say(f"Collecting on {url} until Ctrl-C, into {file}.", error=common.as_json)
        say(f"Start your agent with OTEL_EXPORTER_OTLP_ENDPOINT={url}", error=common.as_json)

    known = dataset.choice().open() if dataset.choice() else None
    _report_imports(collect_spans(port, common.runs_dir, run_id, out, known, LogProgress(True), ready), common)


def _report_imports(imported: Sequence["ImportedRun"], common: CommonFlags) -> None:
    from dao.reading.reader import RunReader

    overviews = [RunReader(one.run, WITH_GOLD).overview for one in imported]
    exit_if_json(common.as_json, overviews)
    if not imported:
        say("No span has come, so there is no run.")
        return
    for one, run in zip(imported, overviews, strict=True):
        say(f"{one.outcome} {run.imported_scores_in_words}".strip())
    if unscored := [one.run.id for one in imported if one.run.imported and one.run.imported.dataset]:
        common.suggest("eval", *unscored)
        return
    show = command_line(common.runs_dir, "show", overviews[0].run_id)
    say(f"\nNext: {show}, or {command_line(common.runs_dir, 'build')}")


def export(
    reference: options.RunReference,
    out: Annotated[Path, option("DIR", "Gets a file for each task.")],
    _format: Annotated[
        Literal["atif"], typer.Option("--format", case_sensitive=False, help="The only one so far.")
    ] = "atif",
    common: CommonFlags = COMMON,
) -> None:
    """Write a run's traces as ATIF."""
    from dao.actions.export_traces import export_atif

    with show_progress() as progress:
        runs = common.open_group(reference)
        results = [export_atif(run, out / run.path.name if runs[1:] else out, progress) for run in runs]
    exit_if_json(common.as_json, results if runs[1:] else results[0])
    for result in results:
        say(f"Wrote {count(len(result.files), 'file')} of ATIF-v1.7 to {result.folder}.")
