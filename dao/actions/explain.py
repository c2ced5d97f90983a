"""`dao explain`: finds and stores the cause of each failure. `dao run` and `dao report` come here too."""

import time
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from dao.actions.as_scored import dataset_as_scored, metric_as_scored
from dao.datasets.dataset import private_paths
from dao.datasets.layouts import DatasetChoice
from dao.errors import DaoError, FileError, NewerFormatError
from dao.evaluation.changed_sheet import out_of_date
from dao.evaluation.explanations import (
    RULES_VERSION,
    Explanation,
    Explanations,
    has_failed,
    read_explanations,
    still_true,
)
from dao.evaluation.gold_results import GoldResults, gold_results
from dao.evaluation.report import report_text
from dao.evaluation.stored import EVALUATIONS, StoredEvaluation, load_evaluation
from dao.notices import Notice
from dao.processes import in_parallel
from dao.progress import SILENT, Progress
from dao.store import names
from dao.store.files import file_stamp, write_atomically
from dao.store.records import SandboxMode, write_record
from dao.store.run import RunFolder
from dao.wording import count

if TYPE_CHECKING:
    from dao.explaining.task import Search

SECONDS_FOR_A_TASK, SECONDS_WITH_REPLAY = 10.0, 60.0
_TASKS_WORTH_A_POOL = 8


@dataclass(frozen=True)
class ExplainOptions:
    dataset: DatasetChoice = field(default_factory=DatasetChoice)
    task_id: str | None = None
    seconds: float | None = None
    """For each task."""
    run_seconds: float | None = None
    """For all the tasks of a run."""
    replay: bool = False
    sandbox: SandboxMode = "required"

    def __post_init__(self) -> None:
        if self.seconds is not None and not 0 < self.seconds <= 86_400:
            raise DaoError(f"--seconds is a number above 0 and up to a day, not {self.seconds:g}.")
        if self.run_seconds is not None and not 0 <= self.run_seconds <= 86_400:
            raise DaoError(f"--explain-seconds is a number from 0 up to a day, not {self.run_seconds:g}.")


def explain_in_passing(runs: Sequence[RunFolder], options: ExplainOptions, progress: Progress = SILENT) -> None:
    """After scoring. What keeps a run from being explained is only a warning, since its score stands."""
    with gold_results() as gold:
        for run in runs if options.run_seconds != 0 else ():
            try:
                if run.file(names.EVALUATION):
                    _explain(run.again(), options, gold, progress)
            except DaoError as error:
                progress.warn(Notice("not_explained", run=run.id, why=str(error)))


def explain_run(run: RunFolder, options: ExplainOptions, progress: Progress = SILENT) -> None:
    with gold_results() as gold:
        _explain(run.again(), options, gold, progress)


def _explain(run: RunFolder, options: ExplainOptions, gold: GoldResults, progress: Progress) -> None:
    evaluation = load_evaluation(run)
    if evaluation is None:
        raise DaoError(Notice("gate_unscored", run=run.id))
    if options.task_id and options.task_id not in evaluation.tasks:
        if evaluation.dataset and options.task_id in evaluation.dataset.task_ids:
            raise DaoError(f"{options.task_id} is in the dataset, but the run {run.id} doesn't include it.")
        run.require_task(options.task_id)
    if stale := out_of_date(evaluation):
        raise DaoError(stale)
    known = _known(evaluation, progress)
    failed = (task_id for task_id, row in evaluation.tasks.items() if has_failed(row))
    wanted = [task_id for task_id in failed if options.task_id in (None, task_id)]
    if options.dataset:
        dataset_as_scored(evaluation, wanted, options.dataset)
    due = [task_id for task_id in wanted if _is_due(known.get(task_id), options)]
    if not due and run.file(names.EXPLANATIONS):
        return
    search = _search(evaluation, due, options, progress) if due else None
    found: dict[str, Explanation] = {}
    try:
        if search:
            _find(search, due, options.run_seconds, gold, found, progress)
    finally:  # Ctrl-C keeps what has been found.
        _store(evaluation, found, progress)
    if late := [task_id for task_id in due if task_id not in found]:
        progress.warn(
            Notice("explaining_cut", run=run.id, seconds=f"{options.run_seconds:g}", tasks=count(len(late), "failure"))
        )


def _is_due(known: Explanation | None, options: ExplainOptions) -> bool:
    """One that ran out of time gets another try only when the user asks."""
    if known is None:
        return True
    return (known.needs == "time" and options.run_seconds is None) or (known.needs == "replay" and options.replay)


def _known(evaluation: StoredEvaluation, progress: Progress = SILENT) -> dict[str, Explanation]:
    try:
        stored = read_explanations(evaluation.run)
    except NewerFormatError:
        raise
    except FileError as error:
        progress.warn(f"{evaluation.run.id}: {error.portable}, and is made anew.")
        return {}
    return still_true(stored, evaluation.record, evaluation.tasks) if stored.rules_version == RULES_VERSION else {}


def _search(evaluation: StoredEvaluation, due: list[str], options: ExplainOptions, progress: Progress) -> "Search":
    from dao.explaining.task import Search
    from dao.tools.jail import choose_jail

    run = evaluation.run
    dataset, metric = dataset_as_scored(evaluation, due, options.dataset), metric_as_scored(evaluation)
    jail = choose_jail(options.sandbox, [*private_paths(dataset), run.path], progress) if options.replay else None
    seconds = options.seconds or (SECONDS_WITH_REPLAY if options.replay else SECONDS_FOR_A_TASK)
    return Search(evaluation, dataset, metric, seconds, jail)


def _find(
    search: "Search",
    due: list[str],
    run_seconds: float | None,
    gold: GoldResults,
    found: dict[str, Explanation],
    progress: Progress,
) -> None:
    from dao.explaining.task import Explainer

    explainer, end = Explainer(search, gold), time.monotonic() + (run_seconds or float("inf"))

    def explain(task_id: str) -> Explanation | None:
        """None if the run's time, and not its own, was too short."""
        left = end - time.monotonic()
        one = explainer.explain(task_id, min(search.seconds, left)) if left > 0 else None
        return None if one and one.needs == "time" and left < search.seconds else one

    activity = f"Explaining {search.evaluation.run.id}" + (f", for up to {run_seconds:g} s" if run_seconds else "")
    with in_parallel(explain, due, len(due) >= _TASKS_WORTH_A_POOL or search.jail is not None) as results:
        progress.advance(activity, 0, len(due))
        for done, one in enumerate(results, 1):
            found |= {one.task_id: one} if one else {}
            progress.advance(activity, done, len(due))


def _store(evaluation: StoredEvaluation, found: dict[str, Explanation], progress: Progress) -> None:
    """Under the evaluation's lock, since the report belongs to both."""
    run = evaluation.run
    with EVALUATIONS.drafting(run, progress):
        if file_stamp(run.path / names.EVALUATION) != evaluation.stamp:
            raise DaoError(f"{run.id} was scored again while it was being explained. Explain it again.")
        known = _known(evaluation) | found
        tasks = {task_id: known[task_id] for task_id in evaluation.tasks if task_id in known}
        write_record(run.path / names.EXPLANATIONS, Explanations(tasks=tasks))
        # A pack vouches for the report as it was.
        if not evaluation.record.baseline_elsewhere and not run.file(names.PACK):
            text = report_text(run, evaluation.record, evaluation.summary, list(evaluation.tasks.values()), tasks)
            write_atomically(run.path / names.BASELINE / names.REPORT, text)
