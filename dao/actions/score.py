"""Scores runs. The command line, the MCP server, the Python API and the executor all come here."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import NamedTuple

from dao.actions.extra_metrics import apply_metrics, has_extra_metrics
from dao.config.agent import AgentConfig
from dao.datasets.dataset import Dataset, dataset_digest
from dao.datasets.layouts import DatasetChoice
from dao.datasets.question_sheet import QuestionSheet
from dao.errors import DaoError, FileError, tolerating_damage
from dao.evaluation.changed_sheet import require_same_questions
from dao.evaluation.gold_results import GoldResults, gold_results
from dao.evaluation.run import Scoring, draft_evaluation
from dao.evaluation.stored import (
    BASELINE_FILES,
    EVALUATIONS,
    dataset_for,
    load_evaluation,
    read_evaluation_record,
    remembered_dataset,
)
from dao.evaluation.summary import Summary
from dao.metrics.metric import DEFAULT_PENALTY, Metric, MetricSettings
from dao.metrics.registry import find_metric, recall_metric, remember_metric
from dao.notices import joined
from dao.progress import SILENT, Progress
from dao.reading.judged import ExtraMetric
from dao.store import names
from dao.store.files import read_bytes, write_together
from dao.store.links import source_of
from dao.store.run import RunFolder
from dao.tables.tolerance import read_tolerance
from dao.wording import count

_MOST_WARNINGS = 5
_KEPT_SETTINGS = ("penalty", "name_rule", "keep_distinct", "query_seconds", "tolerance")


@dataclass(frozen=True)
class EvaluationOptions:
    """A setting that is None was not named."""

    dataset: DatasetChoice = field(default_factory=DatasetChoice)
    metric: str | Callable[..., object] | None = None
    penalty: float | None = None
    name_rule: bool | None = None
    all_tasks: bool | None = None
    output_dir: Path | None = None
    keep_distinct: bool | None = None
    query_seconds: float | None = None
    tolerance: str | None = None
    keep: bool = False
    """Settings that were not named are those of the run's last evaluation, and not the defaults."""
    ask_servers_again: bool = False
    """A score from a server is never taken as current, since its data may have changed."""
    may_import: bool = True
    """Whether `metric` may be a function that the user has not named before."""
    judge: bool = False
    agent: AgentConfig | None = None
    """These two are for `apply_metrics`."""

    @property
    def names_a_setting(self) -> bool:
        of_queries = self.keep_distinct or self.query_seconds is not None or self.tolerance is not None
        return bool(self.metric or self.penalty is not None or self.name_rule is False or self.all_tasks or of_queries)

    def checked_dataset(self) -> Dataset | None:
        """The one that was named, if any. Raises for settings that would fail on every run."""
        metric = find_metric(self.metric) if self.metric and self.may_import else None
        dataset = self.dataset.open() if self.dataset.names_tasks else None
        if isinstance(dataset, QuestionSheet):
            dataset.refuse_unread_gold()
        if dataset:
            settings_for(metric or find_metric(dataset.default_metric), dataset, self)
        return dataset


class ScoredRun(NamedTuple):
    summary: Summary
    metrics: list[ExtraMetric]


def evaluate_runs(
    runs: Sequence[RunFolder], options: EvaluationOptions, progress: Progress = SILENT, skip_current: bool = False
) -> tuple[list[ScoredRun], dict[str, DaoError]]:
    """One run that can't be scored doesn't keep the others from it. What would fail for every run is raised."""
    options.checked_dataset()
    scored, errors = [], {}
    with gold_results() as gold:
        for run in runs:
            shares_a_folder = options.output_dir if len(runs) > 1 else None
            own = replace(options, output_dir=shares_a_folder / names.slug(run.id)) if shares_a_folder else options
            try:
                if not (skip_current and is_current(run, own)):
                    scored.append(_evaluate(run, own, gold, progress))
            except DaoError as error:
                errors[run.id] = error
    return scored, errors


def evaluate_run(run: RunFolder, options: EvaluationOptions, progress: Progress = SILENT) -> ScoredRun:
    with gold_results() as gold:
        return _evaluate(run, options, gold, progress)


def _evaluate(run: RunFolder, options: EvaluationOptions, gold: GoldResults, progress: Progress) -> ScoredRun:
    run = run.again()
    scoring = _scoring(run, options, progress)
    require_same_questions(run, scoring.dataset)
    if (earlier := remembered_dataset(run)) and earlier.gold_root not in (None, scoring.dataset.gold_root):
        progress.warn(f"{run.id} had its gold from {earlier.gold_root}, and is now scored on other gold.")
    elif earlier and earlier.database not in (None, scoring.dataset.database) and run.file(names.EVALUATION):
        progress.warn(f"{run.id} was scored on another database before. Those scores are now replaced.")
    with suppress(FileError):
        if (before := read_evaluation_record(run)) and before.settings.tolerance and not scoring.settings.tolerance:
            progress.warn(f"{run.id} had --tolerance {before.settings.tolerance}, and is now scored without it.")
    with EVALUATIONS.drafting(run, progress) as draft:
        summary, problems = draft_evaluation(run, scoring, gold, draft, progress)
        if scoring.baseline_elsewhere and (folder := options.output_dir):
            write_together({folder / name: read_bytes(draft / names.BASELINE / name) for name in BASELINE_FILES})
    judge = options.judge
    if judge and scoring.metric.name == "answer":
        from dao.actions.settle import settle_by_judge

        if settle_by_judge(run, scoring.dataset, options.agent, progress):
            summary = _evaluate(run, replace(options, judge=False, agent=None), gold, SILENT).summary
        if not has_extra_metrics(run, options.agent):
            judge, options = False, replace(options, agent=None)
    remember_metric(scoring.metric, run)
    if (more := len(problems) - _MOST_WARNINGS) > 0:
        problems[_MOST_WARNINGS:] = [f"{count(more, 'more problem')}; each task's page has its own."]
    for problem in problems:
        progress.warn(joined([f"{run.id}:", problem]))
    return ScoredRun(summary, apply_metrics(run, judge, options.agent, progress))


def is_current(run: RunFolder, options: EvaluationOptions) -> bool:
    """Whether it has a score that would come out the same, if the settings that were not named are kept."""
    stored = None
    with tolerating_damage():
        stored = load_evaluation(run.again())
    if stored is None or stored.why_stale or options.output_dir:
        return False
    record = stored.record
    if not options.dataset and not options.names_a_setting and remembered_dataset(run) is None:
        return True
    dataset = _dataset(run, options)
    if record.queried_at and options.ask_servers_again:
        return False
    if dataset.database and dataset.database.stored(run.path) != record.dataset.database:
        return False
    if dataset_digest({task_id: dataset.identity(task_id) for task_id in dataset.task_ids}) != record.dataset_digest:
        return False
    wanted = _scoring(run, options) if options.names_a_setting or not options.keep else record
    return (wanted.settings, wanted.all_tasks) == (record.settings, record.all_tasks)


def _dataset(run: RunFolder, options: EvaluationOptions) -> Dataset:
    """A rerun follows its source's gold."""
    source = source_of(run)
    return dataset_for(source if source and remembered_dataset(source) else run, options.dataset)


def _scoring(run: RunFolder, options: EvaluationOptions, progress: Progress = SILENT) -> Scoring:
    """What was named, then what is kept, then the defaults. A rerun takes its source's, or they could not be paired."""
    dataset, kept, metric = _dataset(run, options), None, None
    if wanted := options.metric:
        metric = find_metric(wanted) if options.may_import else recall_metric(str(wanted), run)
    for scored in (run if options.keep else None, None if options.names_a_setting else source_of(run)):
        with suppress(FileError):
            kept = kept or (read_evaluation_record(scored) if scored else None)
    if kept and (metric is None or metric.name == kept.settings.metric):
        metric = metric or recall_metric(kept.settings.metric, run)
        if metric.version != kept.settings.version and not options.metric:
            edited = f"{metric.name} has been edited, so {run.id} gets version {metric.version} of it."
            progress.warn(
                f"{edited} It can't be compared with version {kept.settings.version}: score those runs again."
            )
        earlier = {name: getattr(kept.settings, name) for name in _KEPT_SETTINGS} | {"all_tasks": kept.all_tasks}
        options = replace(options, **{name: was for name, was in earlier.items() if getattr(options, name) is None})  # type: ignore[arg-type]
    metric = metric or find_metric(dataset.default_metric)
    is_elsewhere = options.output_dir is not None and options.output_dir.resolve() != run.path / names.BASELINE
    all_tasks = bool(options.all_tasks) and run.origin is None
    return Scoring(dataset, metric, settings_for(metric, dataset, options), all_tasks, is_elsewhere)


def settings_for(metric: Metric, dataset: Dataset, options: EvaluationOptions) -> MetricSettings:
    penalty, name_rule = options.penalty, options.name_rule is not False
    if metric.needs_rules and dataset.rules_root is None:
        need = f"The {metric.name} metric needs the dataset's evaluation/configs/ folder."
        raise DaoError(f"{need} Use --metric columns.")
    if options.keep_distinct and metric.name != "spider":
        raise DaoError(
            f"--keep-distinct belongs to the spider metric. The {metric.name} metric never removes DISTINCT."
        )
    if (seconds := options.query_seconds) is not None and not 0 < seconds <= 86_400:
        raise DaoError(f"--query-timeout is a number of seconds above 0 and up to a day, not {seconds:g}.")
    seconds = None if seconds == metric.query_seconds else seconds
    tolerance = read_tolerance(options.tolerance or "")
    if options.tolerance is not None and tolerance is None:
        raise DaoError(f"--tolerance is a number such as 0.5 or a share such as 1%, not {options.tolerance[:40]!r}.")
    if tolerance and metric.name not in ("answer", "result"):
        raise DaoError(
            f"--tolerance belongs to the answer and result metrics, not to {metric.name}. Add --metric answer."
        )
    if metric.name != "columns":
        if penalty is not None or not name_rule:
            raise DaoError("--penalty and --no-name-rule belong to the columns metric. Add --metric columns.")
        return MetricSettings(
            metric=metric.name,
            version=metric.version,
            keep_distinct=bool(options.keep_distinct),
            query_seconds=seconds,
            tolerance=tolerance and str(tolerance),
        )
    penalty = DEFAULT_PENALTY if penalty is None else penalty
    if not 0 <= penalty <= 1:
        raise DaoError(f"--penalty must be between 0 and 1, not {penalty}. Teams use 0.1 or 0.5.")
    return MetricSettings(metric="columns", penalty=penalty, name_rule=name_rule, query_seconds=seconds)
