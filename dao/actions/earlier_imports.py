"""Tells a source that is imported again from one that has changed."""

import re
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from dao.errors import FileError
from dao.store.imports import ImportRecord
from dao.store.names import natural_order
from dao.store.run import RunFolder, subfolders
from dao.traces.attempt import read_attempt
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


def refuse_reordered(earlier: list[RunFolder], origin: ImportOrigin, record: ImportRecord, draft: RunFolder) -> None:
    """Where questions have moved and their predictions have not, each would go to the wrong question."""
    for run in earlier if origin.file and record.file_digest else ():
        is_same_file = _is_same_file(run, record)
        if origin.file and run.imported and (is_same_file or run is earlier[-1]):
            stayed, followed = _moves(run, run.imported, draft, record, origin.is_in_order)
            # In a file that was edited, one answer may be in another's old place by chance.
            if len(stayed) > max(followed, 0 if is_same_file else 1):
                cause = f"has {count(len(stayed), 'prediction')} where {run.id} had them ({listing(stayed)})"
                remedy = "put them back, or move the predictions with them. If this is meant, rename the file"
                raise FileError(origin.file, f"{cause}, but the questions are now in another order; {remedy}")


def _moves(
    run: RunFolder, before: ImportRecord, draft: RunFolder, now: ImportRecord, is_in_order: bool
) -> tuple[list[str], int]:
    """Of the tasks whose question has moved: those whose answer kept its place, and how many answers went along."""
    now_asked = {question: task_id for task_id, question in now.questions.items()}
    in_its_place = dict(zip(before.questions, now.questions if is_in_order else before.questions, strict=False))
    stayed, followed = [], 0
    for task_id, question in before.questions.items():
        place = in_its_place.get(task_id, "")
        if question in now_asked and now.questions.get(place) != question and (answer := _answer(run, task_id)):
            if _answer(draft, now_asked[question]) == answer:
                followed += 1
            elif place in now.questions and _answer(draft, place) == answer:
                stayed.append(task_id)
    return stayed, followed


def _answer(run: RunFolder, task_id: str) -> str | None:
    with suppress(FileError):
        attempt = read_attempt(run, task_id)
        return attempt.read_query() or (prediction.text if (prediction := attempt.read_prediction()) else None)
    return None


def _is_same_file(run: RunFolder, record: ImportRecord) -> bool:
    return bool(run.imported and record.file_digest and run.imported.file_digest == record.file_digest)
