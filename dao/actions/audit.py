"""`dao audit`: looks for doubtful gold and lucky passes, and stores what it finds. `dao report` comes here too."""

import math
import time
from collections import defaultdict
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from dao.actions.as_scored import dataset_as_scored, metric_as_scored
from dao.actions.score import EvaluationOptions, evaluate_run, settings_for
from dao.datasets.dataset import Dataset
from dao.datasets.layouts import DatasetChoice
from dao.errors import DaoError
from dao.evaluation.audit import (
    RULES_VERSION,
    AuditEntry,
    Audits,
    Finding,
    TaskAudit,
    audit_digest,
    current_audits,
    read_audits,
)
from dao.evaluation.changed_sheet import out_of_date
from dao.evaluation.gold_results import GoldResults, gold_results
from dao.evaluation.stored import StoredEvaluation, load_evaluation
from dao.metrics.registry import find_metric
from dao.notices import Notice
from dao.processes import in_parallel
from dao.progress import SILENT, Progress
from dao.reading.audit import disclosed_rulings
from dao.reading.audit_report import AuditReport, add_other_tasks, audit_report
from dao.reading.disclosure import Disclosure
from dao.reading.reader import ReaderCache
from dao.review.rulings import inherit_rulings, rulings_in
from dao.store import names
from dao.store.reviews import editing_record
from dao.store.run import RunFolder
from dao.wording import count, listing

if TYPE_CHECKING:
    from dao.auditing.task import AuditedRun, Auditor

SECONDS_FOR_A_CHECK = 10.0
_TASKS_WORTH_A_POOL = 20
_OF_SEVERAL = ("duplicate_question", "consensus")
"""These depend on other tasks or runs, so every audit looks for them anew."""


@dataclass(frozen=True)
class AuditOptions:
    dataset: DatasetChoice = field(default_factory=DatasetChoice)
    seconds: float | None = None
    """For the checks of one gold, and for each pass."""
    total_seconds: float | None = None
    of_one_agent: Sequence[Sequence[RunFolder]] = ()
    neighbours: Sequence[RunFolder] = ()
    """Runs whose rulings the audited ones take over."""

    def __post_init__(self) -> None:
        if self.seconds is not None and not 0 < self.seconds <= 86_400:
            raise DaoError(f"--seconds is a number above 0 and up to a day, not {self.seconds:g}.")
        if self.total_seconds is not None and not 0 <= self.total_seconds <= 86_400:
            raise DaoError(f"--audit-seconds is a number from 0 up to a day, not {self.total_seconds:g}.")


def audit(
    runs: Sequence[RunFolder], options: AuditOptions, disclosure: Disclosure, progress: Progress = SILENT
) -> AuditReport:
    """A dataset that is named is audited whole, and a run that has no score yet is scored on it first."""
    named = options.dataset.open() if options.dataset.names_tasks else None
    for run in runs:
        if load_evaluation(run) is None and named:
            progress.warn(f"{run.id} had no score, so it is scored first.")
            evaluate_run(run, EvaluationOptions(options.dataset), progress)
    groups = _by_dataset([_audited(run, options) for run in runs]) if runs or not named else {named: []}
    notes, of_gold = [], dict[str, TaskAudit]()
    with gold_results() as results:
        for dataset, audited in groups.items():
            work = _Audit(dataset, audited, options, _end(options), progress, runs)
            of_gold |= work.run(results, whole_dataset=named is not None)
            notes += work.notes
    if disclosure.hides_gold:
        of_gold = {task_id: one.without_gold() for task_id, one in of_gold.items()}
    readers = ReaderCache(disclosure)
    report = audit_report([readers(run.again()) for run in runs])
    if named:
        rulings = disclosed_rulings(rulings_in(options.neighbours), disclosure)
        add_other_tasks(report, named, of_gold, rulings)
    report.notes += dict.fromkeys(notes)
    return report


def audit_in_passing(runs: Sequence[RunFolder], options: AuditOptions, progress: Progress = SILENT) -> None:
    """After scoring, where a fault is only a warning. Neighbours on the same dataset count toward agreement."""
    if options.total_seconds == 0:
        return
    found, end = [], _end(options)
    for run in {run.path: run for run in (*options.neighbours, *runs)}.values():
        try:
            found += [_audited(run, options)] if run.file(names.EVALUATION) else []
        except DaoError as error:
            if any(run.path == own.path for own in runs):
                progress.warn(Notice("audit_failed", why=str(error)))
    with gold_results() as results:
        for dataset, audited in _by_dataset(found).items():
            try:
                if any(one.evaluation.run.path == run.path for one in audited for run in runs):
                    _Audit(dataset, audited, options, end, progress, runs).run(results, whole_dataset=False)
            except DaoError as error:
                progress.warn(Notice("audit_failed", why=str(error)))


def _end(options: AuditOptions) -> float:
    return time.monotonic() + (options.total_seconds or math.inf)


def _audited(run: RunFolder, options: AuditOptions) -> tuple[Dataset, "AuditedRun"]:
    from dao.auditing.task import AuditedRun

    if (evaluation := load_evaluation(run.again())) is None:
        raise DaoError(Notice("gate_unscored", run=run.id))
    if stale := out_of_date(evaluation):
        raise DaoError(stale)
    scored = [task_id for task_id, digests in evaluation.record.tasks.items() if digests.gold]
    return dataset_as_scored(evaluation, scored, options.dataset), AuditedRun(evaluation, metric_as_scored(evaluation))


def _by_dataset(runs: Sequence[tuple[Dataset, "AuditedRun"]]) -> dict[Dataset, list["AuditedRun"]]:
    """A database that is found by itself is the same as when it is named."""
    firsts: dict[object, Dataset] = {}
    groups = defaultdict(list)
    for dataset, run in runs:
        groups[firsts.setdefault((dataset.task_root, dataset.gold_root, dataset.database), dataset)].append(run)
    return groups


class _Audit:
    """Of one dataset."""

    def __init__(
        self,
        dataset: Dataset,
        runs: Sequence["AuditedRun"],
        options: AuditOptions,
        end: float,
        progress: Progress,
        wanted: Sequence[RunFolder],
    ) -> None:
        from dao.auditing.task import Subject

        self._dataset, self._runs, self._options, self._progress = dataset, runs, options, progress
        metric = runs[0].metric if runs else find_metric(dataset.default_metric)
        settings = runs[0].evaluation.record.settings if runs else settings_for(metric, dataset, EvaluationOptions())
        self._subject = Subject(dataset, metric, settings, options.seconds or SECONDS_FOR_A_CHECK, end)
        self._known = [_stored(run.evaluation) for run in runs]
        self._wanted = [n for n, run in enumerate(runs) if any(run.evaluation.run.path == one.path for one in wanted)]
        self.notes: list[str] = []

    def run(self, results: GoldResults, whole_dataset: bool) -> dict[str, TaskAudit]:
        """Returns the audits of the tasks that are in none of the runs, which have nowhere to be stored."""
        from dao.auditing.task import Auditor, OutOfTimeError
        from dao.evaluation.queries import require_database

        in_runs = {task_id for run in self._runs for task_id in run.evaluation.tasks}
        task_ids = [task_id for task_id in self._dataset.task_ids if whole_dataset or task_id in in_runs]
        if self._has_queries:
            require_database(self._dataset, task_ids, results.session)
        inherit_rulings([self._runs[number].evaluation.run for number in self._wanted], self._options.neighbours)
        auditor, found = Auditor(self._subject, results), [dict(known) for known in self._known]
        of_gold: dict[str, TaskAudit] = {}
        due = [task_id for task_id in task_ids if task_id not in in_runs or self._due(task_id)]
        of_several: dict[str, list[Finding]] | None = None

        def audit_task(task_id: str) -> tuple[TaskAudit, list[TaskAudit]] | None:
            with suppress(OutOfTimeError):
                return auditor.audit(task_id, [self._runs[number] for number in self._due(task_id)])
            return None

        limit = self._options.total_seconds
        activity, left = f"Auditing {self._dataset.name}" + (f", for up to {limit:g} s" if limit else ""), 0
        try:
            with suppress(OutOfTimeError):
                of_several = self._of_several(auditor, task_ids)
            with in_parallel(audit_task, due, len(due) >= _TASKS_WORTH_A_POOL and self._has_queries) as audits:
                self._progress.advance(activity, 0, len(due))
                for done, (task_id, both) in enumerate(zip(due, audits, strict=True), 1):
                    left += both is None
                    for number, one in zip(self._due(task_id), both[1] if both else (), strict=False):
                        found[number][task_id] = one
                    of_gold |= {task_id: both[0]} if both and task_id not in in_runs else {}
                    self._progress.advance(activity, done, len(due))
        finally:  # Ctrl-C keeps what has been found.
            for run, known, tasks in zip(self._runs, self._known, found, strict=True):
                if (whole := _with_findings(tasks, of_several)) != known:
                    _store(run.evaluation, whole)
        if left:
            self._progress.warn(Notice("audit_cut", seconds=f"{limit:g}", tasks=count(left, "task")))
        return _with_findings(of_gold, of_several)

    @property
    def _has_queries(self) -> bool:
        return bool(self._dataset.task_root and self._dataset.task_root.is_file())

    def _due(self, task_id: str) -> list[int]:
        """The runs that lack this task's audit. One that ran out of time gets another try only when the user asks."""
        having = (number for number in self._wanted if task_id in self._runs[number].evaluation.tasks)
        return [
            number
            for number in having
            if (known := self._known[number].get(task_id)) is None
            or "no_data" in (gaps := (known.gold_gap, known.pass_gap))
            or ("time" in gaps and self._options.total_seconds is None)
        ]

    def _of_several(self, auditor: "Auditor", task_ids: Sequence[str]) -> dict[str, list[Finding]]:
        from dao.auditing.agents import agents_of
        from dao.auditing.consensus import FEWEST_AGENTS
        from dao.auditing.duplicates import same_questions

        found = [finding for some in same_questions(self._dataset) for finding in auditor.duplicates(some)]
        agents = agents_of([run.evaluation for run in self._runs], self._options.of_one_agent)
        for runs in (runs for runs in agents if len(runs) > 1):
            self.notes.append(f"{listing([one.run.id for one in runs], 6)} count as one agent.")
        if len(agents) >= FEWEST_AGENTS:
            found += filter(None, (auditor.consensus(task_id, agents) for task_id in task_ids))
        elif self._runs:
            self.notes.append(
                f"Agreement against gold takes runs of {FEWEST_AGENTS} different agents, audited together."
            )
            stored = (one for known in self._known for audit in known.values() for one in audit.findings)
            earlier = {one.task_id: one for one in stored if one.kind == "consensus"}
            # A look at one or two runs can't overrule an audit of more.
            if len(self._runs) < FEWEST_AGENTS:
                found += earlier.values()
            elif earlier:
                tasks = count(len(earlier), "task")
                self._progress.warn(f"An earlier audit found agreement in {tasks}, which is now dropped.")
        by_task = defaultdict(list)
        for finding in found:
            by_task[finding.task_id].append(finding)
        return by_task


def _with_findings(tasks: dict[str, TaskAudit], of_several: dict[str, list[Finding]] | None) -> dict[str, TaskAudit]:
    if of_several is None:
        return tasks
    return {
        task_id: audit.model_copy(
            update={"findings": [*(one for one in audit.findings if one.kind not in _OF_SEVERAL), *of_several[task_id]]}
        )
        for task_id, audit in tasks.items()
    }


def _stored(evaluation: StoredEvaluation) -> dict[str, TaskAudit]:
    return current_audits(
        (one for one in read_audits(evaluation.run) if one.rules_version == RULES_VERSION), evaluation
    )


def _store(evaluation: StoredEvaluation, tasks: dict[str, TaskAudit]) -> None:
    """Each task's audit names the score that it is of, so it does no harm if the run has been scored again."""
    with editing_record(evaluation.run, names.AUDIT, Audits) as stored:
        known = current_audits((one for one in stored.audits if one.rules_version == RULES_VERSION), evaluation)
        for task_id, one in tasks.items():
            tasks[task_id] = one.model_copy(update={"scored": audit_digest(evaluation, task_id)})
        if news := {task_id: one for task_id, one in tasks.items() if one != known.get(task_id)}:
            stored.audits.append(AuditEntry(tasks=news))
