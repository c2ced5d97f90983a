"""`dao eval`: scores a run against its dataset."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

from dao import __version__
from dao.datasets.answer_key import MetricName, MetricSettings
from dao.datasets.dataset import Dataset, DatasetChoice, recall_dataset
from dao.datasets.identity import TaskIdentity, dataset_digest, identify_tasks
from dao.errors import DaoError, FileError, NewerFormatError
from dao.evaluation.records import Evaluation, TaskDigests, TaskMetrics
from dao.evaluation.report import report_text
from dao.evaluation.stored import attempt_digests, load_evaluation, read_evaluation_record
from dao.evaluation.summary import Summary, summarise
from dao.evaluation.task import Expectation, evaluate_task, read_expectation
from dao.evaluation.writer import evaluation_writer
from dao.progress import SILENT, Progress
from dao.store.files import digest_text
from dao.store.names import BASELINE, natural_order, slug
from dao.store.run import Run
from dao.traces.attempt import Attempt, read_attempt
from dao.wording import count, listing

_MOST_WARNINGS = 5


@dataclass(frozen=True)
class EvaluationOptions:
    dataset: DatasetChoice = field(default_factory=DatasetChoice)
    metric: MetricName | None = None
    penalty: float | None = None
    name_rule: bool = True
    all_tasks: bool = False
    output_dir: Path | None = None

    @property
    def sets_scoring(self) -> bool:
        return self.metric is not None or self.penalty is not None or not self.name_rule or self.all_tasks

    def settings(self, dataset: Dataset) -> MetricSettings:
        return MetricSettings.choose(dataset, self.metric, self.penalty, self.name_rule)

    def check(self) -> None:
        """Refuse what would fail for every run."""
        if self.dataset:
            self.settings(self.dataset.open())

    def keeping(self, earlier: Evaluation) -> "EvaluationOptions":
        """The earlier evaluation's settings, unless these options name their own."""
        if self.sets_scoring:
            return self
        kept = earlier.settings
        name_rule = kept.name_rule is not False
        return replace(self, metric=kept.metric, penalty=kept.penalty, name_rule=name_rule, all_tasks=earlier.all_tasks)

    def for_one_of(self, runs: Sequence[Run], run: Run) -> "EvaluationOptions":
        """Several runs can't share one output folder."""
        return replace(self, output_dir=self.output_dir / slug(run.id)) if self.output_dir and len(runs) > 1 else self


def evaluate_runs(runs: Sequence[Run], options: EvaluationOptions, progress: Progress = SILENT) -> list[Summary]:
    """One run that can't be scored doesn't keep the others from it."""
    options.check()
    summaries, errors = [], []
    for run in runs:
        try:
            summaries.append(evaluate_run(run, options.for_one_of(runs, run), progress))
        except DaoError as error:
            errors.append(str(error))
    if errors:
        scored = [f"The others were scored: {listing([summary.run_id for summary in summaries])}."] * bool(summaries)
        raise DaoError("\n".join([*errors, *scored]))
    return summaries


def evaluate_run(run: Run, options: EvaluationOptions, progress: Progress = SILENT) -> Summary:
    dataset = _dataset_for(run, options.dataset)
    if (earlier := _remembered_dataset(run)) and earlier.gold_root not in (None, dataset.gold_root):
        progress.warn(f"{run.id} had its gold from {earlier.gold_root}, and is now scored on other gold.")
    settings, identities = options.settings(dataset), identify_tasks(dataset)
    own = set(run.task_ids)
    absent = [task_id for task_id in identities if task_id not in own]
    task_ids = sorted([*own, *absent], key=natural_order)
    rows: list[TaskMetrics] = []
    digests: dict[str, TaskDigests] = {}
    problems: list[str] = []
    strangers: list[str] = []
    scorable = 0
    is_elsewhere = options.output_dir and options.output_dir.resolve() != run.path / BASELINE
    output_dir = options.output_dir if is_elsewhere else None

    with evaluation_writer(run, progress) as writer:
        for done, task_id in enumerate(task_ids):
            progress.advance(f"Scoring {run.id}", done, len(task_ids))
            expected = read_expectation(dataset, task_id, settings) if task_id in identities else None
            scorable += bool(expected and expected.key)
            if task_id not in own and not options.all_tasks:
                continue
            # Taken before reading, so that a task which is still being written shows up as changed.
            files = attempt_digests(run, task_id)
            attempt = read_attempt(run, task_id) if task_id in own else None
            if expected is None or _asks_another_question(attempt, expected):
                strangers.append(task_id)
                why = "the dataset asks another question under this id" if expected else "it is not in the dataset"
                expected = Expectation(why_unscored=why)
            metrics, evaluation = evaluate_task(run.id, task_id, attempt, expected)
            metrics.cost = _cost(run, metrics)
            writer.add(metrics, evaluation, attempt.trace if attempt else None)
            rows.append(metrics)
            digests[task_id] = TaskDigests(**dict(identities.get(task_id, TaskIdentity())), **dict(files))
            problems += [*expected.problems, *([attempt.damage] if attempt and attempt.damage else [])]
        progress.advance(f"Scoring {run.id}", len(task_ids), len(task_ids))
        if len(strangers) == len(own):
            raise DaoError(f"No task of the run {run.id} is in the dataset {dataset.name}. Check --dataset.")

        record = Evaluation(
            dao_version=__version__,
            settings=settings,
            all_tasks=options.all_tasks,
            baseline_elsewhere=output_dir is not None,
            dataset=dataset.location_from(run.path),
            dataset_digest=dataset_digest(identities),
            dataset_tasks=len(identities),
            scorable_tasks=scorable,
            absent_tasks=len(absent),
            tasks=digests,
        )
        summary = summarise(run.id, record, rows)
        scripted = bool(run.manifest and run.manifest.scripted)
        writer.publish(record, summary, report_text(summary, rows, scripted), output_dir)

    if strangers:
        problems.insert(0, f"not in the dataset, so not scored: {listing(strangers)}")
    for problem in problems[:_MOST_WARNINGS]:
        progress.warn(f"{run.id}: {problem}")
    if len(problems) > _MOST_WARNINGS:
        progress.warn(
            f"{run.id}: {count(len(problems) - _MOST_WARNINGS, 'more problem')}; each task's page has its own."
        )
    return summary


def evaluate_if_needed(run: Run, options: EvaluationOptions, progress: Progress = SILENT) -> None:
    """Score a run that is unscored or whose score is out of date. Its settings stay unless the options name others."""
    try:
        stored = load_evaluation(run)
    except NewerFormatError:
        raise
    except FileError:
        stored = None
    if stored is None or stored.why_stale or options.output_dir or _would_differ(run, stored.record, options):
        evaluate_run(run, options.keeping(stored.record) if stored else options, progress)


def _would_differ(run: Run, record: Evaluation, options: EvaluationOptions) -> bool:
    if not options.dataset and not options.sets_scoring and _remembered_dataset(run) is None:
        return False
    options = options.keeping(record)
    dataset = _dataset_for(run, options.dataset)
    wanted = options.settings(dataset), options.all_tasks, dataset_digest(identify_tasks(dataset))
    return wanted != (record.settings, record.all_tasks, record.dataset_digest)


def _dataset_for(run: Run, choice: DatasetChoice) -> Dataset:
    remembered = _remembered_dataset(run)
    if not choice and remembered is None:
        state = "is no longer where it was" if run.manifest else "is not known"
        raise DaoError(f"The dataset of the run {run.id} {state}. Give --dataset DIR.")
    return choice.open(remembered)


def _remembered_dataset(run: Run) -> Dataset | None:
    if run.manifest and (dataset := recall_dataset(run.manifest.dataset, run.path)):
        return dataset
    try:
        record = read_evaluation_record(run)
    except FileError:
        return None
    return recall_dataset(record.dataset, run.path) if record else None


def _asks_another_question(attempt: Attempt | None, expected: Expectation) -> bool:
    asked = attempt.trace.question_digest if attempt and attempt.trace else None
    return bool(asked and expected.question and asked != digest_text(expected.question))


def _cost(run: Run, metrics: TaskMetrics) -> float | None:
    """Only from prices that the user configured."""
    prices = run.config.prices if run.config else None
    if prices is None or metrics.input_tokens is None or metrics.output_tokens is None:
        return None
    return (metrics.input_tokens * prices.input + metrics.output_tokens * prices.output) / 1_000_000
