"""Scores each task of a run, and drafts the evaluation files."""

from collections.abc import Callable, Mapping, Sequence
from contextlib import ExitStack, suppress
from dataclasses import dataclass
from functools import cache, partial
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from dao import __version__, wording
from dao.datasets.dataset import Dataset, TaskIdentity, dataset_digest, locate
from dao.errors import DaoError, FileError
from dao.evaluation.expectation import Expectation, read_expectation
from dao.evaluation.explanations import read_explanations, still_true
from dao.evaluation.gold_results import GoldResults
from dao.evaluation.records import Evaluation, TaskDigests, TaskMetrics
from dao.evaluation.report import report_text
from dao.evaluation.rows import SHEETS, sheet_texts
from dao.evaluation.summary import Summary, summarise
from dao.evaluation.task import score_task, unscored_outcome
from dao.metrics.metric import Metric, MetricSettings
from dao.notices import Notice
from dao.processes import in_parallel
from dao.progress import Progress
from dao.store import names
from dao.store.files import file_stamp, to_json, to_utf8
from dao.store.records import now, record_text
from dao.store.run import RunFolder
from dao.store.settlements import Settlement, read_settlements, settled_digest
from dao.store.spreadsheet import sheet_lines
from dao.traces.attempt import read_attempt
from dao.traces.trace import Trace
from dao.wording import listing

if TYPE_CHECKING:
    from dao.evaluation.queries import QueryScorer

_TASKS_WORTH_A_POOL, _BYTES_WORTH_A_POOL = 200, 2 * 2**20
_QUERIES_WORTH_A_POOL = 40


@dataclass(frozen=True)
class Scoring:
    """How a run is to be scored."""

    dataset: Dataset
    metric: Metric
    settings: MetricSettings
    all_tasks: bool
    baseline_elsewhere: bool


class _DraftedTask(NamedTuple):
    """What a process of the pool hands back for one task. One that is left out of the evaluation has no row."""

    identity: TaskIdentity | None
    is_scorable: bool
    row: TaskMetrics | None = None
    digests: Mapping[str, str | None] = {}
    sheets: Sequence[str] = ()
    problems: Sequence[str] = ()
    is_foreign: bool = False


def draft_evaluation(
    run: RunFolder, scoring: Scoring, gold: GoldResults, draft: Path, progress: Progress
) -> tuple[Summary, list[str]]:
    """Writes every evaluation file into `draft`. Returns the summary, and the problems that were met."""
    dataset, own, known = scoring.dataset, run.task_id_set, set(scoring.dataset.task_ids)
    task_ids, drafted = sorted(own | known, key=names.natural_order), {}
    for folder in (names.TASK_EVALUATIONS, names.BASELINE):
        (draft / folder).mkdir()
    started, is_sheet = now(), dataset.task_root is not None and dataset.task_root.is_file()
    queries = cache(partial(_query_scorer, scoring, gold))
    warnings = (
        _prepare_queries(dataset, [task_id for task_id in dataset.task_ids if task_id in own], gold) if is_sheet else []
    )
    if is_sheet and _has_only_queries_and_no_data(run, dataset):
        raise DaoError(Notice("only_queries", run=run.id))
    work = partial(_draft_task, run, scoring, queries, draft, known, read_settlements(run))
    is_worth_it = (is_sheet and len(own) >= _QUERIES_WORTH_A_POOL) or _is_worth_a_pool(run, task_ids)
    with in_parallel(work, task_ids, is_worth_it) as results, ExitStack() as files:
        sheets = [files.enter_context((draft / name).open("wb")) for name in SHEETS]
        for sheet, columns in zip(sheets, SHEETS.values(), strict=True):
            sheet.write(to_utf8(sheet_lines([columns])))
        progress.advance(f"Scoring {run.id}", 0, len(task_ids))
        for done, (task_id, task) in enumerate(zip(task_ids, results, strict=True), 1):
            for sheet, text in zip(sheets, task.sheets, strict=False):
                sheet.write(to_utf8(text))
            drafted[task_id] = task._replace(sheets=())
            progress.advance(f"Scoring {run.id}", done, len(task_ids))
    problems = list(dict.fromkeys([*warnings, *(problem for task in drafted.values() for problem in task.problems)]))
    foreign = [task_id for task_id, task in drafted.items() if task.is_foreign]
    reworded = [task_id for task_id in foreign if task_id in known]
    why_reworded = f"the dataset now asks another question under {listing(reworded)}"
    why_reworded += "; import the predictions again if they still fit" * bool(run.imported and run.imported.dataset)
    if len(foreign) == len(own):
        remedy = wording.sentence(why_reworded) if reworded else "Check --dataset."
        raise DaoError(f"No task of the run {run.id} is in the dataset {dataset.name}. {remedy}")
    if reworded:
        problems.insert(0, f"not scored, since {why_reworded}")
    if unknown := [task_id for task_id in foreign if task_id not in known]:
        problems.insert(0, f"not in the dataset, so not scored: {listing(unknown)}")

    identities = {task_id: drafted[task_id].identity or TaskIdentity() for task_id in dataset.task_ids}
    record = Evaluation(
        dao_version=__version__,
        settings=scoring.settings,
        all_tasks=scoring.all_tasks,
        baseline_elsewhere=scoring.baseline_elsewhere,
        dataset=locate(dataset, run.path),
        dataset_digest=dataset_digest(identities),
        dataset_tasks=len(known),
        scorable_tasks=sum(task.is_scorable for task in drafted.values()),
        absent_tasks=len(known - own) + len(reworded) * (not scoring.all_tasks),
        queried_at=started if dataset.database and not dataset.database.path else None,
        tasks={
            task_id: TaskDigests(**task.digests, **dict(task.identity or ()))
            for task_id, task in drafted.items()
            if task.row
        },
    )
    rows = [task.row for task in drafted.values() if task.row]
    summary = summarise(run.id, record, rows)
    (draft / names.BASELINE / names.SUMMARY_METRICS).write_bytes(to_utf8(record_text(summary)))
    explanations = {}
    with suppress(FileError):
        explanations = still_true(read_explanations(run), record, {row.task_id: row for row in rows})
    (draft / names.BASELINE / names.REPORT).write_bytes(to_utf8(report_text(run, record, summary, rows, explanations)))
    (draft / names.EVALUATION).write_bytes(to_utf8(record_text(record)))
    return summary, problems


def _has_only_queries_and_no_data(run: RunFolder, dataset: Dataset) -> bool:
    """Each would fail, through no fault of the agent's."""
    if dataset.database or any(dataset.task(task_id).files for task_id in dataset.task_ids):
        return False
    answered = (one for task_id in run.task_ids if (one := read_attempt(run, task_id)).answered)
    is_a_query = (not one.prediction_file and not (one.trace and one.trace.answer) for one in answered)
    return next(is_a_query, False) and all(is_a_query)


def _is_worth_a_pool(run: RunFolder, task_ids: Sequence[str]) -> bool:
    stamps = (file_stamp(run.path / task_id / names.PREDICTION) for task_id in task_ids)
    return len(task_ids) >= _TASKS_WORTH_A_POOL or sum(stamp[0] for stamp in stamps if stamp) >= _BYTES_WORTH_A_POOL


def _prepare_queries(dataset: Dataset, task_ids: Sequence[str], gold: GoldResults) -> list[str]:
    """Before any process is forked, so that each has the modules, and none starts in vain."""
    from dao.evaluation.queries import require_database

    return require_database(dataset, task_ids, gold.session)


def _query_scorer(scoring: Scoring, gold: GoldResults) -> "QueryScorer":
    """Made on first use, since sqlglot is slow to import and many datasets have no queries."""
    from dao.evaluation.queries import QueryScorer

    return QueryScorer(scoring.dataset, scoring.metric, scoring.settings, gold)


def _draft_task(
    run: RunFolder,
    scoring: Scoring,
    queries: Callable[[], "QueryScorer"],
    draft: Path,
    known: set[str],
    settled: Mapping[tuple[str, str], Settlement],
    task_id: str,
) -> _DraftedTask:
    expected = read_expectation(scoring.dataset, task_id, scoring.metric) if task_id in known else None
    identity, is_scorable = (expected.identity, bool(expected.gold)) if expected else (None, False)
    if task_id not in run.task_id_set and not scoring.all_tasks:
        return _DraftedTask(identity, is_scorable)
    attempt = read_attempt(run, task_id) if task_id in run.task_id_set else None
    trace = attempt.trace if attempt else None
    is_foreign = expected is None or _asks_another_question(run, task_id, trace, expected)
    if expected is None or is_foreign:
        why = "the dataset asks another question under this id" if expected else "it is not in the dataset"
        expected = Expectation(why_unscored=why)
    outcome = unscored_outcome(run.id, task_id, attempt)
    if settled and identity and outcome.prediction:
        outcome.settled = settled.get(
            (task_id, settled_digest(identity.question, identity.gold, outcome.prediction.text))
        )
    has_query = not is_foreign and outcome.answers_by_query(expected)
    if has_query or (expected.gold and expected.gold.queries):
        queries().score(outcome, trace, expected)
        is_scorable = bool(expected.gold)
    else:
        score_task(outcome, trace, expected, scoring.metric, scoring.settings)
    outcome.row.cost = _cost(run, outcome.row, trace)
    (draft / names.task_evaluation(task_id)).write_bytes(to_utf8(to_json(outcome.evaluation.model_dump()) + "\n"))
    problems = [*expected.problems, *filter(None, [attempt.damage if attempt else None]), *outcome.problems]
    settled_by = outcome.settled.by if outcome.settled and scoring.metric.name == "answer" else None
    digests = run.attempt_digests(task_id) | {"result": outcome.result_digest, "settled_by": settled_by}
    sheets = sheet_texts(outcome.row, trace)
    return _DraftedTask(identity, is_scorable, outcome.row, digests, sheets, problems, is_foreign)


def _asks_another_question(run: RunFolder, task_id: str, trace: Trace | None, expected: Expectation) -> bool:
    matched = run.imported.questions.get(task_id) if run.imported and run.imported.dataset else None
    asked = matched or (trace.question_digest if trace else None)
    return bool(asked and expected.question and asked != expected.identity.question)


def _cost(run: RunFolder, metrics: TaskMetrics, trace: Trace | None) -> float | None:
    """Only from prices that the user configured."""
    prices = run.config.prices if run.config else None
    if prices is None or metrics.input_tokens is None or metrics.output_tokens is None:
        return None
    return prices.cost(metrics.input_tokens, trace.cached_input if trace else 0, metrics.output_tokens)
