"""The Python API: the commands' own functions, with frames and charts for results."""

import os
import warnings
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import Any, Literal

import altair as alt
import pandas as pd
from pydantic import BaseModel

from dao.actions.audit import AuditOptions, audit
from dao.actions.build import publish
from dao.actions.compare import compare_groups
from dao.actions.explain import ExplainOptions, explain_run
from dao.actions.report import report as _report
from dao.actions.score import EvaluationOptions, evaluate_run
from dao.comparing.comparison import RunComparison as _Comparison
from dao.comparing.pairing import TaskPair
from dao.datasets.layouts import DatasetChoice
from dao.errors import DaoError as DaoError
from dao.evaluation.records import CallRow, StepRow, TaskMetrics
from dao.evaluation.rows import call_rows, step_rows
from dao.progress import OnlyWarnings
from dao.reading.disclosure import WITH_GOLD, Disclosure
from dao.reading.explained import explained_run
from dao.reading.frames import frame_of
from dao.reading.judged import extra_metrics
from dao.reading.reader import RunReader
from dao.site.build import SiteOptions
from dao.site.comparison_pages import score_chart
from dao.site.run_figures import RunFigures
from dao.store import runs as _runs
from dao.store.names import DEFAULT_RUNS
from dao.store.run import RunFolder as _Folder
from dao.tables.answers import Gold as Gold
from dao.tables.answers import Prediction as Prediction

Location = str | os.PathLike[str]
_CHARTS = (
    "losses",
    "difficulty",
    "outcomes",
    "tools",
    "slowest",
    "dearest",
    "costliest",
    "phases",
    "calibration",
    "timeline",
)
_WARNINGS = OnlyWarnings(partial(warnings.warn, stacklevel=2))


@dataclass(frozen=True)
class Run:
    """A run folder, from `open_run` or `list_runs`. Each method reads it anew. What is unknown is NA, never 0."""

    id: str
    path: Path

    def evaluate(
        self,
        dataset: Location | None = None,
        *,
        metric: str | Callable[..., object] | None = None,
        penalty: float | None = None,
        name_rule: bool = True,
        all_tasks: bool = False,
        database: Location | None = None,
        keep_distinct: bool = False,
        query_timeout: float | None = None,
        tolerance: float | str | None = None,
    ) -> dict[str, Any]:
        """As `dao eval`. It writes the evaluation files, and returns the summary."""
        if not (metric is None or isinstance(metric, str) or callable(metric)):
            raise DaoError(f"metric is a name or a function, not {metric!r}.")
        for name, number in ("penalty", penalty), ("query_timeout", query_timeout):
            if not isinstance(number, int | float | None):
                raise DaoError(f"{name} is a number, not {number!r}.")
        options = EvaluationOptions(
            _choice(dataset, database),
            metric,
            penalty,
            None if name_rule else False,
            all_tasks or None,
            keep_distinct=keep_distinct,
            query_seconds=query_timeout,
            tolerance=None if tolerance is None else str(tolerance),
        )
        return evaluate_run(self._folder(), options, _WARNINGS).summary.model_dump(mode="json")

    def explain(self, task: str | None = None, *, seconds: float | None = None, replay: bool = False) -> dict[str, Any]:
        """As `dao explain`. It stores what it finds, and returns what `--json` prints."""
        explain_run(self._folder(), ExplainOptions(task_id=task, seconds=seconds, replay=replay), _WARNINGS)
        return explained_run(self._scored(), task).model_dump(mode="json")

    def audit(self, *others: "Run", seconds: float | None = None) -> dict[str, Any]:
        """As `dao audit`, of this run and any others. It stores what it finds, and returns what `--json` prints."""
        runs = _runs.distinct_ids(_folders([self, *others]))
        options = AuditOptions(seconds=seconds, neighbours=_runs.find_runs(self.path.parent))
        return audit(runs, options, WITH_GOLD, _WARNINGS).model_dump(mode="json")

    def summary(self) -> dict[str, Any] | None:
        """The content of summary_metrics.json, or None if the run has not been evaluated."""
        evaluation = self._scored().evaluation
        return evaluation.summary.model_dump(mode="json") if evaluation else None

    def tasks(self) -> pd.DataFrame:
        """The columns of task_metrics.csv, `question`, `diagnosis`, and `metric:NAME` for each further metric.

        A run with queries also has `sql` and `gold_sql`, and an explained one `cause` and `explanation`, and an audited
        one `doubts`.
        """
        reader = self._scored()
        frame = frame_of(TaskMetrics, reader.rows)
        texts: dict[str, Any] = {
            "question": [reader.question(task_id) or None for task_id in reader.tasks],
            "diagnosis": [reader.diagnosis(task_id) or None for task_id in reader.tasks],
        }
        if reader.explanations:
            texts["cause"] = [*map(reader.cause, reader.tasks)]
            texts["explanation"] = [one and one.sentence for one in map(reader.explanations.get, reader.tasks)]
        if reader.audit:
            texts["doubts"] = [", ".join(reader.audit.doubts.get(task_id, ())) or None for task_id in reader.tasks]
        queries = [reader.queries(task_id) for task_id in reader.tasks]
        if any(map(any, queries)):
            texts["sql"], texts["gold_sql"] = zip(*queries, strict=True)
        further = {
            f"metric:{one.name}": pd.array([*map(one.values.get, reader.tasks)], "Float64")
            for one in extra_metrics(reader)
        }
        return frame.assign(**texts, **further)

    def steps(self) -> pd.DataFrame:
        """The columns of trajectory.csv, with whole texts. It needs no evaluation."""
        return frame_of(StepRow, self._from_traces(step_rows))

    def tool_calls(self) -> pd.DataFrame:
        """The columns of tool_calls.csv, with whole texts. It needs no evaluation."""
        return frame_of(CallRow, self._from_traces(call_rows))

    def charts(self) -> dict[str, alt.LayerChart]:
        """The charts of the run's page, as far as it has the figures for them."""
        reader = self._scored()
        figures = RunFigures(reader, reader.evaluation.summary if reader.evaluation else None)
        made = {name: getattr(figures, name)() for name in _CHARTS} | figures.groups()
        return {name: _chart(one.chart, one.title) for name, one in made.items() if one and one.chart}

    def _folder(self) -> _Folder:
        return _Folder(self.path, self.id)

    def _scored(self) -> RunReader:
        reader = RunReader(self._folder(), WITH_GOLD)
        if reader.out_of_date:
            _WARNINGS.warn(reader.out_of_date)
        return reader

    def _from_traces(self, rows_of: Any) -> Iterable[BaseModel]:
        reader = RunReader(self._folder(), WITH_GOLD)
        traces = (reader.attempt(task_id) for task_id in reader.run.task_ids)
        return (row for one in traces if one.trace for row in rows_of(self.id, one.task_id, one.trace, whole=True))


@dataclass(frozen=True)
class Comparison:
    """From `compare`. Differences are the second side minus the first."""

    verdict: Literal["better", "worse", "inconclusive", "descriptive_only", "needs_control"]
    summary: str
    pairs: int
    mean_delta: float | None
    ci95: tuple[float, float] | None
    p_value: float | None
    cautions: list[str]
    _result: _Comparison = field(repr=False)

    def tasks(self) -> pd.DataFrame:
        """A row for each paired task."""
        return frame_of(TaskPair, self._result.tasks)

    def chart(self) -> alt.LayerChart | None:
        """None if no task could be paired."""
        result = self._result
        spec = score_chart([(result.a.name, result.pairs, result.mean_a), (result.b.name, result.pairs, result.mean_b)])
        return _chart(spec, "How does each score on the same tasks?") if spec else None

    def to_dict(self) -> dict[str, Any]:
        """What `dao compare --json` prints."""
        return self._result.model_dump(mode="json")


def open_run(run: Location = "latest", runs_dir: Location | None = None) -> Run:
    """`run` is an id, the path of a run folder, or `latest`. The default `runs_dir` is as for --runs."""
    found = _runs.open_run(os.path.expanduser(run), _runs_dir(runs_dir))
    return Run(found.id, found.path)


def list_runs(runs_dir: Location | None = None) -> list[Run]:
    """Every run in that folder."""
    return [Run(found.id, found.path) for found in _runs.find_runs(_runs_dir(runs_dir), _WARNINGS)]


def compare(a: Run | Sequence[Run], b: Run | Sequence[Run]) -> Comparison:
    """As `dao compare`, with `a` as the baseline. Several runs on one side count as repeats."""
    (result,) = compare_groups([_folders(a), _folders(b)], progress=_WARNINGS)
    figures = result.pairs, result.mean_delta, result.ci95, result.permutation_p
    return Comparison(result.verdict, result.summary, *figures, result.cautions, result)


def build(
    runs: Run | Sequence[Run] | None = None,
    out: Location = "artifacts/site",
    *,
    title: str | None = None,
    hide_gold: bool = False,
    show_gold: bool = False,
    baseline: Run | None = None,
) -> Path:
    """As `dao build`, by default of every run. Returns the site's first page."""
    chosen = _runs.select_runs((), _runs_dir(None), _WARNINGS) if runs is None else _runs.distinct_ids(_folders(runs))
    # Runs from one folder get their commands for that folder.
    homes = {run.path.parent for run in chosen} if runs is not None else set()
    runs_dir = homes.pop() if len(homes) == 1 else _runs_dir(None)
    against = str(_folders(baseline)[0].path) if baseline else None
    site = SiteOptions(_path(out), title, Disclosure.asked(hide_gold, show_gold), runs_dir, against)
    return publish(chosen, site, None, _WARNINGS).index


def report(
    paths: Location | Sequence[Location],
    dataset: Location | None = None,
    *,
    database: Location | None = None,
    metric: str | Callable[..., object] | None = None,
    keep_distinct: bool = False,
    runs_dir: Location | None = None,
    out: Location = "artifacts/site",
) -> list[Run]:
    """As `dao report`: imports the files, scores, explains and audits them, and builds the site. Returns their runs."""
    given = paths if isinstance(paths, Sequence) and not isinstance(paths, str) else [paths]
    options = EvaluationOptions(_choice(dataset, database), metric, keep_distinct=keep_distinct)
    made = _report([*map(_path, given)], _runs_dir(runs_dir), SiteOptions(_path(out)), options, _WARNINGS)
    return [Run(run.run_id, folder) for run, folder in zip(made.runs, made.folders, strict=True)]


def _choice(dataset: Location | None, database: Location | None) -> DatasetChoice:
    return DatasetChoice(
        None if isinstance(dataset, str | None) and not dataset else _path(dataset),
        database=None if database is None else os.fspath(database),
    )


def _path(location: Location) -> Path:
    if not isinstance(location, str | os.PathLike):
        raise DaoError(f"Give the path of a file or folder, not a {type(location).__name__}.")
    return Path(location).expanduser()


def _runs_dir(runs: Location | None) -> Path:
    return _path(runs or os.environ.get("DAO_RUNS") or DEFAULT_RUNS)


def _folders(given: Run | Sequence[Run]) -> list[_Folder]:
    runs = list(given) if isinstance(given, Sequence) else [given]
    if not runs or not all(isinstance(run, Run) for run in runs):
        raise DaoError("Give a run from open_run, or a list of them.")
    return [run._folder() for run in runs]


def _chart(spec: dict[str, Any], title: str) -> alt.LayerChart:
    """With a fixed width, since a notebook gives a chart no container to fill."""
    layout = {"width": 560, "autosize": "pad", "background": "white", "title": title}
    chart: alt.LayerChart = alt.LayerChart.from_dict(spec | layout)
    return chart
