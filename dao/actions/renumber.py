"""Copies a run under the ids that its questions have now, so that it can be scored and compared again."""

import re
import shutil
import tempfile
from contextlib import suppress
from pathlib import Path

from dao.datasets.dataset import Dataset, locate
from dao.errors import FileError
from dao.evaluation.changed_sheet import SheetChange
from dao.store import names
from dao.store.files import digest_json, read_json, to_json, to_utf8
from dao.store.imports import ImportedScore, ImportRecord
from dao.store.records import write_record
from dao.store.run import RunFolder, subfolders
from dao.store.runs import claim_folders
from dao.store.settlements import Settlements, read_settlements

_SUFFIX = "-renumbered"


def renumbered_copy(run: RunFolder, change: SheetChange, dataset: Dataset, runs_dir: Path) -> RunFolder:
    """It has the answers and steps of the tasks whose questions are still there. Asked again, it is the same copy."""
    name = re.sub(f"{_SUFFIX}(-[0-9]+)?$", "", run.path.name) + _SUFFIX
    digest = digest_json([[new, change.asked[old], run.attempt_digests(old)] for old, new in change.new_ids.items()])
    runs_dir.mkdir(parents=True, exist_ok=True)
    for other in (RunFolder(folder) for folder in subfolders(runs_dir) if folder.name.startswith(name)):
        if other.imported and other.imported.digest == digest:
            return other
    record = _record(run, change)
    with tempfile.TemporaryDirectory(prefix=".import-", dir=runs_dir) as scratch:
        draft = Path(scratch, "run")
        for old, new in change.new_ids.items():
            record.questions[new] = _copy_task(run, old, draft / new) or change.asked[old]
        if settled := [one for one in read_settlements(run).values() if one.task_id in change.new_ids]:
            moved = [one.model_copy(update={"task_id": change.new_ids[one.task_id]}) for one in settled]
            write_record(draft / names.SETTLEMENTS, Settlements(settlements=moved))
        (folder,) = claim_folders(runs_dir, name, [""])[1]
        record.digest, record.dataset = digest, locate(dataset, folder)
        write_record(draft / names.IMPORT, record)
        folder.rmdir()  # Windows renames onto nothing that exists.
        draft.rename(folder)
    return RunFolder(folder)


def _record(run: RunFolder, change: SheetChange) -> ImportRecord:
    if run.imported is None:
        record = ImportRecord(
            source_format="a run", files=[run.path.name], started=run.started, scripted=run.is_scripted
        )
        if run.manifest:
            record.agent, record.model = run.manifest.agent, run.manifest.model
            record.cut_short = None if run.status == "finished" else "had not finished"
        return record
    record = run.imported.model_copy(deep=True, update={"questions": {}, "unmatched": [], "repeat": None})
    for name, score in run.imported.scores.items():
        kept = {change.new_ids[old]: value for old, value in score.tasks.items() if old in change.new_ids}
        record.scores[name] = ImportedScore.of(kept, score.stated if len(kept) == len(score.tasks) else None)
    return record


def _copy_task(run: RunFolder, task_id: str, folder: Path) -> str | None:
    """Returns the digest of the question, if the trace has one."""
    folder.mkdir(parents=True)
    for name in names.ATTEMPT_FILES.values():
        if path := run.task_file(task_id, name):
            shutil.copyfile(path, folder / name)
    with suppress(FileError):
        if isinstance(trace := read_json(folder / names.TRACE), dict) and trace.get("task_id") == task_id:
            (folder / names.TRACE).write_bytes(to_utf8(to_json(trace | {"task_id": folder.name}) + "\n"))
            return digest if isinstance(digest := trace.get("question_digest"), str) else None
    return None
