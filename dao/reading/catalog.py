"""The runs of one folder, for a process that lives long: found only by id, and read again only when they change."""

import time
from dataclasses import dataclass, field
from pathlib import Path

from dao.datasets.dataset import Dataset, TaskIdentity
from dao.errors import DaoError
from dao.evaluation.stored import remembered_dataset
from dao.reading.disclosure import Disclosure
from dao.reading.reader import ReaderCache, RunReader
from dao.store import names
from dao.store.files import Stamp, file_stamp
from dao.store.run import RunFolder
from dao.store.runs import find_runs, recency, repeats_named
from dao.wording import suggest

# Looking at every task's files takes too long for each call. Only a score's being out of date can hide in them.
_RECHECK_SECONDS = 10
_TELLING_FILES = (
    "",
    names.MANIFEST,
    names.EVENTS,
    names.EVALUATION,
    names.TASK_METRICS,
    names.EXPLANATIONS,
    names.AUDIT,
    names.RULINGS,
)


@dataclass
class _Entry:
    reader: RunReader
    dataset: Dataset | None
    stamp: list[Stamp]
    task_stamp: list[Stamp]
    checked: float = field(default_factory=time.monotonic)


class RunCatalog(ReaderCache):
    def __init__(self, runs_dir: Path, disclosure: Disclosure) -> None:
        super().__init__(disclosure)
        self._runs_dir = runs_dir.resolve()
        self._entries: dict[Path, _Entry] = {}
        self._paths: dict[str, Path] = {}

    def identities(self) -> dict[tuple[Dataset, str], TaskIdentity]:
        return {}  # Gold may be corrected while we live.

    def runs(self) -> list[RunFolder]:
        """A link that leads out of the folder is no run of it."""
        runs = [run for run in find_runs(self._runs_dir) if run.path.is_relative_to(self._runs_dir)]
        self._paths = {run.id: run.path for run in runs}
        for path in self._entries.keys() - set(self._paths.values()):
            self._entries.pop(path, None)
        return runs

    def newest_first(self) -> list[RunReader]:
        return [self(run) for run in sorted(self.runs(), key=recency, reverse=True)]

    def find(self, run_id: str) -> RunFolder:
        return self.reader(run_id).run

    def reader(self, run_id: str) -> RunReader:
        """An id is looked up, and never joined to a path."""
        if (path := self._paths.get(run_id)) is None or not path.is_dir():
            runs = self.runs()
            if run_id == "latest" and runs:
                return self(max(runs, key=recency))
            path = self._paths.get(run_id)
            if path is None:
                remedy = suggest(run_id, list(self._paths)) if runs else "There are no runs yet."
                raise DaoError(f"There is no run {run_id[:200]!r}. {remedy} list_runs gives the ids.")
        return self(RunFolder(path, run_id))

    def side(self, reference: str) -> list[RunReader]:
        """One run, a group of repeats, or several joined by commas."""
        parts = [reference] if reference in self._paths else [part.strip() for part in reference.split(",")]
        groups = ([] if part in self._paths else repeats_named(part, self.runs()) for part in parts)
        parts = [one for part, runs in zip(parts, groups, strict=True) for one in [run.id for run in runs] or [part]]
        return list({reader.run.path: reader for reader in map(self.reader, parts)}.values())

    def __call__(self, run: RunFolder) -> RunReader:
        if not run.path.is_relative_to(self._runs_dir):
            raise DaoError(f"The run {run.id} is outside the runs folder, and is not read.")
        stamp = [file_stamp(run.path / name) for name in _TELLING_FILES]
        entry = self._entries.get(run.path)
        # A live run can die without a trace on disk.
        if entry and (entry.stamp, entry.reader.id) == (stamp, run.id) and entry.reader.run.status != "running":
            if entry.reader.evaluation and time.monotonic() - entry.checked < _RECHECK_SECONDS:
                return entry.reader
            if entry.task_stamp == _task_stamp(entry.reader.run, entry.dataset):
                entry.checked = time.monotonic()
                return entry.reader
        fresh = run.again()
        dataset = remembered_dataset(fresh)
        task_stamp = _task_stamp(fresh, dataset)
        entry = self._entries[run.path] = _Entry(RunReader(fresh, self.disclosure, self), dataset, stamp, task_stamp)
        return entry.reader


def _task_stamp(run: RunFolder, dataset: Dataset | None) -> list[Stamp]:
    own = (f"{run.path}/{task_id}/{name}" for task_id in run.task_ids for name in names.ATTEMPT_FILES.values())
    asked = (path for task_id in run.task_ids for path in (dataset.files(task_id).values() if dataset else ()))
    return [*map(file_stamp, own), *map(file_stamp, dict.fromkeys(asked))]
