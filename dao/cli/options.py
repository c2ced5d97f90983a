"""How commands declare their flags, and the flags that several of them share."""

import inspect
from collections.abc import Callable
from dataclasses import dataclass, fields, is_dataclass
from functools import wraps
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from dao.cli.terminal import say
from dao.commands import command_line
from dao.store.names import DEFAULT_RUNS as DEFAULT_RUNS

if TYPE_CHECKING:
    from dao.actions.score import EvaluationOptions
    from dao.datasets.layouts import DatasetChoice
    from dao.store.run import RunFolder


def argument(metavar: str, help: str) -> Any:
    return typer.Argument(metavar=metavar, help=help)


def option(usage: str, help: str, **settings: Any) -> Any:
    """`usage` is as in "--runs DIR", or only "DIR" for an option that is named after its parameter."""
    *names, metavar = usage.split()
    return typer.Option(*names, metavar=metavar, help=help, **settings)


def flag(name: str, help: str) -> Any:
    return typer.Option(name, help=help)


RUN_HELP = "A run's id, the path of its folder, or `latest`."
RunReference = Annotated[str, argument("RUN", RUN_HELP)]
RUNS_OPTION = option("--runs DIR", "Where runs live.", envvar="DAO_RUNS")
RunsDir = Annotated[Path, RUNS_OPTION]
Json = Annotated[bool, flag("--json", "Print one JSON document, and nothing else on stdout.")]
TaskRoot = Annotated[Path | None, option("--task-root DIR", "The tasks, in place of input/.")]
GoldRoot = Annotated[Path | None, option("--gold-root DIR", "The gold, in place of output/.")]
Database = Annotated[str | None, option("--database FILE_OR_URL", "For a sheet's queries: a file, a folder or a URL.")]
QueryTimeout = Annotated[float | None, option("--query-timeout S", "For each query. Default: 30, or 60 for spider.")]
EXPLAIN_SECONDS_HELP = "For finding the causes of a run's failures. Default: 60; 0 skips that."
ExplainSeconds = Annotated[
    float | None, option("S", EXPLAIN_SECONDS_HELP, min=0, max=86_400, envvar="DAO_EXPLAIN_SECONDS")
]
DATASET_HELP = "A sheet of questions, Spider's or BIRD's folder, or a folder with input/ and output/."
_METRIC_HELP = "result, answer, spider, bird, columns, table, or module:function. Default: the dataset's own."
_OUTPUT_HELP = "Gets baseline_evaluation/'s files; of several runs, a folder each."


@dataclass(frozen=True)
class CommonFlags:
    runs_dir: RunsDir = DEFAULT_RUNS
    as_json: Json = False

    def open_run(self, reference: str) -> "RunFolder":
        from dao.store.runs import open_run

        return open_run(reference, self.runs_dir)

    def open_group(self, reference: str) -> list["RunFolder"]:
        from dao.store.runs import distinct_ids, open_group

        return distinct_ids(open_group(reference, self.runs_dir))

    def open_live_run(self, reference: str) -> "RunFolder":
        """Repeats run in turn, so of a group it is the first that has not finished."""
        runs = self.open_group(reference)
        return next((run for run in runs if run.status != "finished"), runs[-1])

    def suggest(self, *words: str) -> None:
        """Prints the command to type next."""
        say(f"\nNext: {command_line(self.runs_dir, *words)}")


@dataclass(frozen=True)
class DatasetFlags:
    dataset: Annotated[Path | None, option("PATH", DATASET_HELP)] = None
    database: Database = None
    task_root: TaskRoot = None
    gold_root: GoldRoot = None

    def choice(self) -> "DatasetChoice":
        from dao.datasets.layouts import DatasetChoice

        return DatasetChoice(self.dataset, self.task_root, self.gold_root, self.database)


@dataclass(frozen=True)
class ScoringFlags(DatasetFlags):
    metric: Annotated[str | None, option("--metric NAME", _METRIC_HELP)] = None
    penalty: Annotated[float | None, option("X", "For extra columns, from 0 to 1. Default: 0.1.")] = None
    no_name_rule: Annotated[bool, flag("--no-name-rule", "Don't match a full name against its two parts.")] = False
    keep_distinct: Annotated[bool, flag("--keep-distinct", "Under spider, leave DISTINCT in the queries.")] = False
    query_timeout: QueryTimeout = None
    tolerance: Annotated[str | None, option("X", "How far off a number may be: 0.5 or 1%. Under answer or result.")] = (
        None
    )
    all_tasks: Annotated[bool, flag("--all-tasks", "Score the dataset's tasks that the run lacks as 0.")] = False
    output_dir: Annotated[Path | None, option("DIR", _OUTPUT_HELP)] = None

    def evaluation(self) -> "EvaluationOptions":
        from dao.actions.score import EvaluationOptions

        name_rule, all_tasks = False if self.no_name_rule else None, self.all_tasks or None
        return EvaluationOptions(
            self.choice(),
            self.metric,
            self.penalty,
            name_rule,
            all_tasks,
            self.output_dir,
            self.keep_distinct or None,
            self.query_timeout,
            self.tolerance,
        )


COMMON, NO_DATASET, NO_SCORING = CommonFlags(), DatasetFlags(), ScoringFlags()


def for_each_repeat(command: Callable[..., None]) -> Callable[..., None]:
    """Given the name of a group of repeats, it is carried out for each. One JSON document or zip can't hold several."""

    @wraps(command)
    def each(reference: str, common: CommonFlags = COMMON, **others: object) -> None:
        runs = common.open_group(reference)
        if len(runs) == 1 or common.as_json or others.get("zip_file"):
            command(reference=reference, common=common, **others)
            return
        for run in runs:
            say(f"\n{run.id}:", "bold")
            command(reference=run.id, common=common, **others)

    return each


def with_flag_groups(command: Callable[..., None]) -> Callable[..., None]:
    """Shows Typer the fields of each dataclass among the command's parameters, as flags in its place."""
    groups = {}
    flags: dict[str, inspect.Parameter] = {}
    for name, parameter in inspect.signature(command).parameters.items():
        if is_dataclass(parameter.default):
            groups[name] = parameter.annotation
        flags |= inspect.signature(groups[name]).parameters if name in groups else {name: parameter}

    @wraps(command)
    def gather(**given: Any) -> None:
        for name, group in groups.items():
            given[name] = group(**{field.name: given.pop(field.name) for field in fields(group)})
        command(**given)

    gather.__dict__["__signature__"] = inspect.Signature(list(flags.values()))
    gather.__annotations__ = {}  # Typer would prefer them to the signature.
    return gather
