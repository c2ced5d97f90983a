"""Reads an evaluation back from a run folder."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path

from dao.datasets.dataset import Dataset, TaskIdentity
from dao.datasets.layouts import DatasetChoice, recall_dataset
from dao.errors import DaoError, FileError, tolerating_damage
from dao.evaluation.records import SCORER_VERSION, CallRow, Evaluation, StepRow, TaskEvaluation, TaskMetrics
from dao.evaluation.summary import Summary, summarise
from dao.notices import Notice
from dao.store import names
from dao.store.files import FileContent, Stamp, file_stamp, read_json
from dao.store.landing import DerivedFiles
from dao.store.records import parse_plain_record, parse_record
from dao.store.run import RunFolder
from dao.store.spreadsheet import parse_sheet
from dao.wording import listing

BASELINE_FILES = (names.TASK_RESULTS, names.SUMMARY_METRICS, names.REPORT)
RUN_SHEETS = (names.TASK_METRICS, names.TRAJECTORY, names.TOOL_CALLS)


@dataclass(frozen=True)
class StoredEvaluation:
    """All of it is of one scoring: a part that a later one has replaced raises FileError."""

    run: RunFolder
    record: Evaluation
    stamp: Stamp
    """Of evaluation.json, just before it was read."""
    identities: dict[tuple[Dataset, str], TaskIdentity] = field(default_factory=dict, kw_only=True)
    """Runs that are read together share these, so that their dataset is read once."""

    @cached_property
    def tasks(self) -> dict[str, TaskMetrics]:
        content = self._read(names.TASK_METRICS)
        tasks = {row.task_id: row for row in parse_sheet(content, TaskMetrics)}
        if tasks.keys() != self.record.tasks.keys():
            raise FileError(content.path, f"doesn't list the same tasks as {names.EVALUATION}")
        return tasks

    @cached_property
    def summary(self) -> Summary:
        return summarise(self.run.id, self.record, list(self.tasks.values()))

    def task_evaluation(self, task_id: str) -> TaskEvaluation:
        return parse_plain_record(self._read(names.task_evaluation(task_id)), TaskEvaluation)

    def calls(self) -> Iterator[CallRow]:
        return parse_sheet(self._read(names.TOOL_CALLS), CallRow)

    def steps(self) -> Iterator[StepRow]:
        return parse_sheet(self._read(names.TRAJECTORY), StepRow)

    def has_changed(self, task_id: str) -> bool:
        """Whether the task's files differ from those that were scored."""
        scored, current = self.record.tasks.get(task_id), self.run.attempt_digests(task_id)
        if scored is None:
            return True
        # Release 0.1 didn't look at prediction.sql.
        parts = current if "query" in scored.model_fields_set else ("prediction", "trace")
        return any(getattr(scored, part) != current[part] for part in parts)

    @cached_property
    def changed_tasks(self) -> list[str]:
        return list(filter(self.has_changed, dict.fromkeys([*self.run.task_ids, *self.record.tasks])))

    @property
    def why_stale(self) -> str | None:
        if self.record.scorer_version != SCORER_VERSION:
            return "another version of the scorer made it"
        if self.changed_tasks:
            return f"{listing(self.changed_tasks)} changed since"
        return f"the {self.what_may_change} of {listing(self.reissued)} changed since" if self.reissued else None

    @property
    def what_may_change(self) -> str:
        return "question, gold or data" if self.record.dataset.database else "question or gold"

    def was_reissued(self, task_id: str, with_data: bool = True) -> bool:
        """Whether its question or gold has changed, which is known only while the dataset is still where it was."""
        if self.dataset is None or not names.is_folder_name(task_id):
            return False
        if (key := (self.dataset, task_id)) not in self.identities:
            self.identities[key] = self.dataset.identity(task_id)
        identity = self.identities[key] if with_data else self.identities[key].model_copy(update={"data": None})
        return identity.differs_from(self.record.tasks[task_id])

    @cached_property
    def reissued(self) -> list[str]:
        return list(filter(self.was_reissued, self.record.tasks))

    @cached_property
    def dataset(self) -> Dataset | None:
        return recall_dataset(self.record.dataset, self.run.path)

    def _read(self, name: str) -> FileContent:
        path = self.run.file(name)
        content = self.run.read(name, path) if path else None
        if file_stamp(self.run.path / names.EVALUATION) != self.stamp:
            raise FileError(self.run.path / name, "is out of date: the run was scored again while it was being read")
        if content is None:
            raise FileError(self.run.path / name, "does not exist")
        return content


def files_of(evaluation: Evaluation) -> list[str]:
    """What an evaluation puts in its run, beside evaluation.json."""
    baseline = [] if evaluation.baseline_elsewhere else [f"{names.BASELINE}/{name}" for name in BASELINE_FILES]
    return [*map(names.task_evaluation, evaluation.tasks), *baseline, *RUN_SHEETS]


def _files_at(path: Path) -> list[str]:
    with tolerating_damage():
        return files_of(record) if (record := _record_at(path)) else []
    return []


EVALUATIONS = DerivedFiles("evaluation", names.EVALUATION, _files_at)


def _record_at(path: Path | None) -> Evaluation | None:
    document = read_json(path) if path else None
    if path is None or not isinstance(document, dict) or document.get("writer") != "dao":
        return None
    return parse_record(path, document, Evaluation)


def read_evaluation_record(run: RunFolder) -> Evaluation | None:
    """How it was last scored. None if there is no evaluation.json, or it is another tool's."""
    return _record_at(EVALUATIONS.unlanded(run) or run.file(names.EVALUATION))


def require_landed(run: RunFolder) -> None:
    """Refuses a run whose evaluation files may be a mixture of old and new."""
    if EVALUATIONS.unlanded(run):
        raise FileError(run.path / names.EVALUATION, Notice("landing"))


def load_evaluation(
    run: RunFolder, kind: Callable[[RunFolder, Evaluation, Stamp], StoredEvaluation] = StoredEvaluation
) -> StoredEvaluation | None:
    stamp = file_stamp(run.path / names.EVALUATION)
    require_landed(run)
    record = _record_at(run.file(names.EVALUATION))
    stored = kind(run, record, stamp) if record else None
    _ = stored and stored.tasks
    return stored


def dataset_for(run: RunFolder, choice: DatasetChoice, as_it_ran: bool = False) -> Dataset:
    """The dataset that the user chose, or else the one that the run remembers."""
    own = recall_dataset(run.manifest.dataset, run.path) if run.manifest and as_it_ran else None
    remembered = own or remembered_dataset(run)
    if not choice.names_tasks and remembered is None:
        state = "is no longer where it was" if run.made_by and run.made_by.dataset else "is not known"
        raise DaoError(Notice("dataset_unknown", run=run.id, state=state))
    return choice.open(remembered)


def remembered_dataset(run: RunFolder) -> Dataset | None:
    """That of its evaluation comes first, so that gold which was corrected stays corrected."""
    with suppress(FileError):
        if (record := read_evaluation_record(run)) and (dataset := recall_dataset(record.dataset, run.path)):
            return dataset
    location = run.made_by.dataset if run.made_by else None
    return recall_dataset(location, run.path) if location else None
