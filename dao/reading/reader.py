"""The one way to read a stored run: from its evaluation, or where there is none, from the traces.

The scorer and the trace readers are imported where they are used, since `dao runs` must start without them.
"""

import sys
from contextlib import suppress
from dataclasses import replace
from functools import cached_property, partial
from pathlib import Path
from typing import TYPE_CHECKING

from dao import wording
from dao.datasets.dataset import Dataset, TaskIdentity
from dao.errors import FileError
from dao.evaluation.cause_ranking import CauseRanking, cause_of, lacking_tasks, rank_causes
from dao.evaluation.changed_sheet import out_of_date
from dao.evaluation.explanations import Explanation, read_explanations, still_true
from dao.evaluation.groups import GroupScore, breakdowns
from dao.evaluation.records import SCORER_VERSION, CallRow, TaskMetrics
from dao.evaluation.stored import StoredEvaluation, load_evaluation
from dao.evaluation.summary import Figures, Loss, figures_of, losses_of
from dao.evaluation.tool_errors import ErrorPattern, group_errors
from dao.notices import WITHHELD, Notice, joined
from dao.reading.audit import AuditFilter, AuditSummary, RunAudit, read_run_audit
from dao.reading.disclosure import Disclosure
from dao.reading.overview import RunOverview, describe_run
from dao.reading.steering import SteeringTerms, steering_terms
from dao.reading.withholding import SecretGuidance, WithheldEvaluation, config_without_gold, secret_guidance
from dao.store import names
from dao.store.checkpoints import CheckpointReview, read_review
from dao.store.events import Event
from dao.store.records import UNDER_WAY, RunConfig, SourcePlan
from dao.store.run import RunFolder
from dao.tables.cells import normalise
from dao.tables.results import exact_form
from dao.tables.table import Normaliser, Table

if TYPE_CHECKING:
    from dao.reading.review import EntryFilter, ReviewRecord
    from dao.traces.attempt import Attempt


class RunReader:
    """Its scores come from the run folder alone. Whatever it gives may be shown to a reader of its disclosure."""

    def __init__(self, run: RunFolder, disclosure: Disclosure, cache: "ReaderCache | None" = None) -> None:
        self.run, self.id, self.disclosure, self.scripted = run, run.id, disclosure, run.is_scripted
        self.open = cache or ReaderCache(disclosure)
        """Gives the reader of another run, with the same disclosure."""
        self._groups: dict[str, dict[object, list[TaskMetrics]]] = {}
        self.damage = run.damage()
        self.evaluation: StoredEvaluation | None = None
        kind = partial(WithheldEvaluation, secret=self.secret) if disclosure.hides_gold else StoredEvaluation
        try:
            self.evaluation = load_evaluation(run, partial(kind, identities=self.open.identities()))
        except FileError as error:
            self.damage.append(joined([error.path.name, error.cause]))

    @cached_property
    def origin(self) -> SourcePlan | None:
        if (origin := self.run.origin) is None:
            return None
        guidance = {task_id: WITHHELD if task_id in self.secret else text for task_id, text in origin.guidance.items()}
        return origin.model_copy(update={"guidance": guidance})

    @cached_property
    def config(self) -> RunConfig | None:
        if self.run.config is None or not self.disclosure.hides_gold:
            return self.run.config
        config_without_gold(document := self.run.config.model_dump())
        return RunConfig.model_validate(document)

    @cached_property
    def overview(self) -> RunOverview:
        stale = self.evaluation and self.evaluation.why_stale
        current = {"causes": self.causes.in_brief(), "audit": self.audit_summary} if stale else {}
        return self.heading.model_copy(update={"stale": stale, **current})

    @cached_property
    def heading(self) -> RunOverview:
        """The overview without `stale`, which takes a look at every task's files."""
        rows = [*self.evaluation.tasks.values()] if self.evaluation else []
        causes, audit = self._ranked(rows, self._stored_explanations), self._stored_audit.summary(rows)
        was_told_gold = self.run.is_guided and bool(self.leaking_tasks)
        return describe_run(self.run, self.evaluation, self.damage, was_told_gold, causes.in_brief(), audit)

    @cached_property
    def stored(self) -> dict[str, TaskMetrics]:
        """The evaluation's rows that still describe their task."""
        if self.evaluation is None:
            return {}
        changed = set(self.evaluation.changed_tasks)
        return {task_id: row for task_id, row in self.evaluation.tasks.items() if task_id not in changed}

    @cached_property
    def tasks(self) -> dict[str, TaskMetrics]:
        from dao.evaluation.task import unscored_outcome

        return {
            task_id: self.stored.get(task_id) or unscored_outcome(self.id, task_id, self._whole_attempt(task_id)).row
            for task_id in sorted({*self.run.task_ids, *self.stored}, key=names.natural_order)
        }

    @cached_property
    def rows(self) -> list[TaskMetrics]:
        return list(self.tasks.values())

    @cached_property
    def figures(self) -> Figures:
        return figures_of(self.rows)

    @cached_property
    def losses(self) -> list[Loss]:
        return losses_of(self.rows)

    @cached_property
    def _stored_explanations(self) -> dict[str, Explanation]:
        """As true as the evaluation is."""
        if self.evaluation is None:
            return {}
        try:
            found = still_true(read_explanations(self.run), self.evaluation.record, self.evaluation.tasks)
        except FileError as error:
            self.damage.append(joined([error.path.name, error.cause]))
            return {}
        return {task_id: one.without_gold() for task_id, one in found.items()} if self.disclosure.hides_gold else found

    @cached_property
    def explanations(self) -> dict[str, Explanation]:
        return {task_id: one for task_id in self._stored_explanations if (one := self.explanation(task_id))}

    def explanation(self, task_id: str) -> Explanation | None:
        """None once the task's files, gold or data have changed."""
        found, stored = self._stored_explanations.get(task_id), self.evaluation
        return (
            found if found and stored and not stored.has_changed(task_id) and not stored.was_reissued(task_id) else None
        )

    def cause(self, task_id: str) -> str | None:
        """The one that was checked, or else the symptom."""
        return cause_of(self.tasks[task_id], self.explanations)

    def why_failed(self, task_id: str) -> str:
        found = self.explanation(task_id)
        return (found and found.sentence) or self.diagnosis(task_id)

    @cached_property
    def causes(self) -> CauseRanking:
        return self._ranked(self.rows, self.explanations)

    def _ranked(self, rows: list[TaskMetrics], explanations: dict[str, Explanation]) -> CauseRanking:
        stored = self.evaluation
        return rank_causes(
            rows, explanations, lacking_tasks(self.run, stored.record, stored.tasks.values()) if stored else 0
        )

    @cached_property
    def _stored_audit(self) -> RunAudit:
        if self.evaluation is None:
            return RunAudit()
        return read_run_audit(self.evaluation, self.disclosure, partial(self.open.includes, self.run), self.damage)

    @cached_property
    def audit(self) -> RunAudit:
        return self._stored_audit.still_true(self.evaluation)

    def audit_of(self, task_id: str) -> RunAudit:
        """It spares a look at the other tasks' files."""
        return self._stored_audit.still_true(self.evaluation, task_id)

    @cached_property
    def audit_summary(self) -> AuditSummary | None:
        return self.audit.summary(self.rows) if self.audit else None

    @cached_property
    def tool_errors(self) -> list[ErrorPattern]:
        return group_errors(self.calls)

    @cached_property
    def breakdowns(self) -> dict[str, list[GroupScore]]:
        return breakdowns(self.rows)

    def grouped_by(self, column: str) -> dict[object, list[TaskMetrics]]:
        if column not in self._groups:
            groups: dict[object, list[TaskMetrics]] = {}
            for row in self.rows:
                groups.setdefault(getattr(row, column), []).append(row)
            self._groups[column] = groups
        return self._groups[column]

    @cached_property
    def calls(self) -> list[CallRow]:
        from dao.evaluation.rows import call_rows

        try:
            stored = list(self.evaluation.calls()) if self.evaluation else []
            known = set(self.stored)
        except FileError:
            stored, known = [], set()
        fresh = (self.attempt(task_id) for task_id in self.run.task_ids if task_id not in known)
        rows = [row for row in stored if row.task_id in known]
        rows += (row for one in fresh if one.trace for row in call_rows(self.id, one.task_id, one.trace))
        # The arguments are most of a row's size, and are read from the trace where they are needed.
        for row in rows:
            row.arguments, row.run_id, row.task_id = "", self.id, sys.intern(row.task_id)
        return rows

    @cached_property
    def calls_by_task(self) -> dict[str, list[CallRow]]:
        calls: dict[str, list[CallRow]] = {task_id: [] for task_id in self.tasks}
        for call in self.calls:
            calls[call.task_id].append(call)
        return calls

    @cached_property
    def _told(self) -> tuple[dict[str, str], dict[str, list[str] | None]]:
        if not self.run.origin and not self.run.is_guided:
            return {}, {}
        from dao.review.gold_check import guidance_of, leaks_of

        guidance = guidance_of(self.run)
        return guidance, leaks_of(self.run, guidance)

    @cached_property
    def secret(self) -> dict[str, SecretGuidance]:
        """For each task, the guidance that this reader must keep out of whatever it gives."""
        return secret_guidance(*self._told) if self.disclosure.hides_gold else {}

    @cached_property
    def guidance(self) -> dict[str, str]:
        """What a reviewer told each task: before a rerun, or at its checkpoint."""
        return self._told[0] | dict.fromkeys(self.secret, WITHHELD)

    @cached_property
    def leaks(self) -> dict[str, bool | None]:
        """Whether each task's guidance holds gold values. None where it could not be checked."""
        return {task_id: None if values is None else bool(values) for task_id, values in self._told[1].items()}

    @property
    def leaking_tasks(self) -> list[str]:
        return [task_id for task_id, does_leak in self.leaks.items() if does_leak]

    @property
    def leak_warning(self) -> str | None:
        tasks = self.leaking_tasks
        return f"In {self.id}, the guidance for {wording.listing(tasks)} holds gold values." if tasks else None

    def attempt(self, task_id: str) -> "Attempt":
        attempt = self._whole_attempt(task_id)
        if self.disclosure.hides_gold and attempt.trace:
            attempt.trace.extra = {}  # A team's harness may have noted the expected answer there.
        if secret := self.secret.get(task_id):
            trace, reason = attempt.trace and secret.withhold_in(attempt.trace), attempt.failure_reason
            reason = reason and secret.withhold_in_text(reason)
            return replace(attempt, trace=trace, failure_reason=reason, change_cell=secret.withhold_in_text)
        return attempt

    def _whole_attempt(self, task_id: str) -> "Attempt":
        from dao.traces.attempt import read_attempt

        return read_attempt(self.run, task_id)

    def checkpoint(self, task_id: str) -> CheckpointReview | None:
        review = read_review(self.run, task_id)
        return self.secret[task_id].withhold_in(review) if review and task_id in self.secret else review

    @property
    def events(self) -> list[Event]:
        return [self.secret[e.task_id].withhold_in(e) if e.task_id in self.secret else e for e in self.run.events]

    def review(self, includes: "EntryFilter | None" = None) -> "ReviewRecord":
        """The notes and plans as they are now."""
        from dao.reading.review import read_review_record

        return read_review_record(self.run, self.disclosure, includes)

    def steering(self, task_id: str, original: "RunReader") -> SteeringTerms | None:
        """Which terms of a rerun's guidance its trace has. Of withheld guidance, only how many."""
        if not self.run.origin or task_id not in self.run.origin.guidance:
            return None
        traces = (reader._whole_attempt(task_id).trace for reader in (self, original))
        terms = steering_terms(self.run.origin.guidance[task_id], *traces)
        return terms.without_words() if terms and task_id in self.secret else terms

    def score_differs(self, task_id: str, other: "RunReader") -> bool:
        """Only if both have one."""
        return len({reader.tasks[task_id].final_score for reader in (self, other)} - {None}) > 1

    def answer_differs(self, task_id: str, other: "RunReader") -> bool:
        """In its values, and exactly if the scores differ. Raises FileError if a prediction can't be read."""
        form = exact_form if self.score_differs(task_id, other) else normalise
        attempts = [reader._whole_attempt(task_id) for reader in (self, other)]
        ours, theirs = map(prediction_table, attempts)
        if ours and theirs:
            return _values(ours, form) != _values(theirs, form)
        ours, theirs = ours or self.query_result(task_id), theirs or other.query_result(task_id)
        if ours and theirs:
            heights = {reader.tasks[task_id].pred_rows for reader in (self, other)}
            return _values(ours, form) != _values(theirs, form) or len(heights) > 1
        return bool(ours or theirs) or attempts[0].read_query() != attempts[1].read_query()

    def queries(self, task_id: str) -> tuple[str | None, str | None]:
        """The predicted one and gold's, as far as they can be read."""
        predicted = gold = None
        with suppress(FileError):
            if self.run.task_file(task_id, names.QUERY):
                predicted = self.attempt(task_id).read_query()
            if self.evaluation and self.tasks[task_id].gold_uses:
                gold = query.gold_sql if (query := self.evaluation.task_evaluation(task_id).query) else None
        return predicted, gold

    def query_result(self, task_id: str) -> Table | None:
        """The first rows that the task's query gave when it was scored."""
        query = self.evaluation.task_evaluation(task_id).query if self.evaluation and task_id in self.stored else None
        return Table.from_rows(query.result[0], query.result[1:]) if query and query.result else None

    def diagnosis(self, task_id: str) -> str:
        from dao.evaluation.failures import explain_no_answer

        if self.evaluation and task_id in self.stored:
            with suppress(FileError):
                return self.evaluation.task_evaluation(task_id).diagnosis
        attempt = self.attempt(task_id)
        return "" if attempt.answered else explain_no_answer(attempt).sentence

    def question(self, task_id: str) -> str:
        if self.evaluation and task_id in self.evaluation.tasks:
            with suppress(FileError):
                return self.evaluation.task_evaluation(task_id).question or ""
        trace = self.attempt(task_id).trace
        return (trace and trace.question) or ""

    def why_unscored(self, task_id: str) -> Notice | None:
        row = self.tasks[task_id]
        if row.status in UNDER_WAY:
            return Notice("not_ended", run=self.id)
        if row.final_score is not None:
            return None
        if self.evaluation is None:
            return Notice("no_evaluation", run=self.id)
        cause = {"metric_error": "metric_failed", "gold_error": "gold_failed"}.get(row.root_cause or "", "no_gold")
        return Notice(cause if task_id in self.stored else "changed", run=self.id)

    @property
    def unfinished(self) -> str | None:
        """A notice, if the run has not finished."""
        if self.run.imported and self.run.imported.cut_short:
            return Notice("cut_short", run=self.id, why=self.run.imported.cut_short)
        is_finished = self.run.manifest is None or self.run.manifest.status == "finished"
        return None if is_finished else Notice("unfinished", run=self.id)

    @cached_property
    def out_of_date(self) -> str | None:
        """The one fact that looks at the dataset, so no pack may depend on it."""
        return out_of_date(self.evaluation) if self.evaluation else None

    def missing(self) -> list[str]:
        """A sentence for each gap in what the run has on record."""
        gaps: list[str] = [Notice("damage", run=self.id, damage=damage) for damage in self.damage]
        if self.unfinished:
            gaps.append(self.unfinished)
        if self.evaluation is None:
            remedy = [] if self.unfinished else [Notice("score_it", run=self.id)]
            gaps.append(joined([f"{self.id} has no evaluation, so its scores are unknown.", *remedy]))
        elif self.evaluation.record.scorer_version != SCORER_VERSION:
            gaps.append(Notice("other_scorer", run=self.id))
        rows = [self.tasks[task_id] for task_id in self.run.task_ids]
        unscored = [row for row in rows if row.task_id in self.stored and row.final_score is None]
        flaws = {
            "no current score": [row.task_id for row in rows if self.evaluation and row.task_id not in self.stored],
            "no usable gold": [row.task_id for row in unscored if row.root_cause != "metric_error"],
            "an error of the metric": [row.task_id for row in unscored if row.root_cause == "metric_error"],
            "unreadable files": [row.task_id for row in rows if row.status == "unreadable"],
            "no recorded steps": [row.task_id for row in rows if row.trajectory_length is None],
            "no prediction": [row.task_id for row in rows if not row.execution_success],
        }
        for flaw, task_ids in flaws.items():
            if task_ids:
                which = "any task" if len(task_ids) == len(rows) else wording.listing(task_ids)
                gaps.append(f"{self.id} has {flaw} for {which}.")
        return gaps if self.run.config else [*gaps, f"{self.id} has no stored configuration."]


class ReaderCache:
    """Reads each run once, however many links lead to it."""

    def __init__(self, disclosure: Disclosure, includes: AuditFilter = lambda run, name, entry: True) -> None:
        self.disclosure, self.includes = disclosure, includes
        self._readers: dict[tuple[Path, str], RunReader] = {}
        self._identities: dict[tuple[Dataset, str], TaskIdentity] = {}

    def identities(self) -> dict[tuple[Dataset, str], TaskIdentity]:
        return self._identities

    def __call__(self, run: RunFolder) -> RunReader:
        if (run.path, run.id) not in self._readers:
            self._readers[run.path, run.id] = RunReader(run, self.disclosure, self)
        return self._readers[run.path, run.id]


def _values(table: Table | None, form: Normaliser) -> object:
    """Names and the order of rows don't count."""
    columns = [table.normalised(column, form) for column in range(table.width)] if table else []
    return table and (table.width, sorted(zip(*columns, strict=True)))


def prediction_table(attempt: "Attempt") -> Table | None:
    """Raises FileError if there is a prediction that can't be read."""
    prediction = attempt.read_prediction()
    return prediction.table if prediction else None
