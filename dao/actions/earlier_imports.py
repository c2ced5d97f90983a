"""Tells a source that is imported again from one that has changed."""

import re
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from dao.errors import FileError
from dao.store.imports import ImportRecord
from dao.store.names import natural_order
from dao.store.run import RunFolder, subfolders
from dao.traces.logs.found_task import ImportOrigin
from dao.traces.logs.harbor_jobs import HARBOR
from dao.wording import count, listing


class ImportedRun(NamedTuple):
    run: RunFolder
    is_new: bool = True
    earlier: RunFolder | None = None
    """The run that was made of this source before something changed."""

    @property
    def baseline(self) -> RunFolder | None:
        """The run of the source as it was before, if that gave other answers."""
        record = self.run.imported
        return self.earlier if self.earlier and record and not _is_same_file(self.earlier, record) else None

    @property
    def outcome(self) -> str:
        record = self.run.imported
        is_a_job = record and record.source_format == HARBOR
        source = f"{record.name}/" if record and is_a_job else listing(record.files if record else [])
        if not self.is_new:
            return f"{source} was imported before, as {self.run.id}, and has not changed."
        made = f"Imported {self.run.id}: {count(len(self.run.task_ids), 'task')}."
        if record and record.unmatched:
            made += f" The dataset has no question for {listing(record.unmatched, 5)}, which is kept and not scored."
        if self.earlier is None:
            return made
        before = self.earlier.imported
        if record and (
            _is_same_file(self.earlier, record) or (before and bool(before.dataset) != bool(record.dataset))
        ):
            return f"{made} It is a new run, since the questions are not those of {self.earlier.id}."
        return f"{made} It is a new run, since {source} has changed. {self.earlier.id} is kept."


def earlier_imports(runs_dir: Path, origin: ImportOrigin, run_id: str, is_exact: bool) -> list[RunFolder]:
    """The runs of this source that have the id, or one that was counted up from it. The oldest first."""
    ids, found = re.compile(re.escape(run_id) + "(-[0-9]+)?" * (not is_exact) + "(-r[0-9]+)?"), []
    for run in (RunFolder(folder) for folder in subfolders(runs_dir) if ids.fullmatch(folder.name)):
        with suppress(FileError):
            found += [run] if run.imported and run.imported.name == origin.name else []
    return sorted(found, key=lambda run: natural_order(run.id))


def next_version(earlier: list[RunFolder]) -> int | None:
    return max(run.imported.version or 1 for run in earlier if run.imported) + 1 if earlier else None


def take_same(earlier: list[RunFolder], record: ImportRecord) -> RunFolder | None:
    """The run with these very tasks. It leaves the list, since two tries in one log may be alike."""
    found = next((run for run in earlier if run.imported and run.imported.digest == record.digest), None)
    return earlier.pop(earlier.index(found)) if found else None


def refuse_reordered(earlier: list[RunFolder], origin: ImportOrigin, record: ImportRecord) -> None:
    """Predictions that follow the questions' order would all go to the wrong ones."""
    asked = [*record.questions.values()]
    for run in earlier if origin.is_in_order and origin.file else ():
        before = [*run.imported.questions.values()] if run.imported else []
        if origin.file and _is_same_file(run, record) and before != asked and set(before) == set(asked):
            cause = f"is as it was when it became {run.id}, but the questions are now in another order"
            raise FileError(origin.file, f"{cause}; put them back, or put the predictions in the same order")


def _is_same_file(run: RunFolder, record: ImportRecord) -> bool:
    return bool(run.imported and record.file_digest and run.imported.file_digest == record.file_digest)
