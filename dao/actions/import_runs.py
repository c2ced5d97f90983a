"""`dao import`: writes ordinary run folders, and only once every file has been read."""

import os
import pickle
import tempfile
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path

from dao.actions.earlier_imports import ImportedRun, earlier_imports, next_version, refuse_reordered, take_same
from dao.actions.import_names import Placing, placing_of, run_names, settle
from dao.actions.import_sources import find_tasks
from dao.datasets.dataset import Dataset, locate, secrets_of
from dao.datasets.matching import TaskMatcher
from dao.errors import DaoError
from dao.progress import SILENT, Progress
from dao.store import names
from dao.store.files import digest_file, digest_json, digest_text, to_json, to_utf8
from dao.store.imports import ImportedScore, ImportRecord
from dao.store.records import Repeat, write_record
from dao.store.redaction import Redactor, secrets_in_environment
from dao.store.run import RunFolder
from dao.store.runs import claim_folders, require_run_id
from dao.traces.logs.found_task import FoundTask, ImportOrigin, SourceFacts
from dao.traces.stored import to_stored


@dataclass
class _RunDraft:
    folder: Path
    record: ImportRecord
    source: SourceFacts
    scores: dict[str, dict[str, float | None]] = field(default_factory=lambda: defaultdict(dict))
    digests: list[str] = field(default_factory=list)
    is_matched: bool = False

    def add(self, task: FoundTask, placing: Placing, redactor: Redactor) -> None:
        trace, record = task.trace, self.record
        trace.task_id = placing.task_id
        if placing.task:
            trace.question, trace.question_digest = placing.task.question, digest_text(placing.task.question)
        if not task.query and trace.answer and isinstance(trace.answer.sql, str):
            task.query = trace.answer.sql
        (self.folder / trace.task_id).mkdir()
        stored = to_json(redactor.json(to_stored(trace).model_dump())) + "\n" if task.has_trace else None
        query = task.query and redactor.text(task.query) + "\n"
        for name, text in (names.TRACE, stored), (names.QUERY, query):
            if text:
                (self.folder / trace.task_id / name).write_bytes(to_utf8(text))
        self.digests.append(digest_json([trace.task_id, trace.question, stored, query, task.scores]))
        self.is_matched |= task.is_matched or placing.task is not None
        asked = task.version if task.version and not placing.task else trace.question
        record.questions[trace.task_id] = digest_text(asked) if asked else None
        record.unmatched += [trace.task_id] * placing.is_unmatched
        record.files += (file.name for file in task.files if file.name not in record.files[-3:])
        record.agent, record.model = record.agent or trace.agent_type, record.model or task.model
        record.started = min(filter(None, [record.started, task.started]), default=None)
        record.scripted |= task.scripted
        for name, value in task.scores.items():
            self.scores[name][trace.task_id] = value

    def sealed(self) -> ImportRecord:
        """Its record, with a digest of the tasks in any order."""
        self.record.digest = digest_json(sorted(self.digests))
        return self.record

    def finish(self, dataset: Dataset | None, folder: Path) -> None:
        record, source = self.record, self.source
        record.unmatched.sort(key=names.natural_order)
        record.dataset = locate(dataset, folder) if dataset and self.is_matched else None
        for name, values in self.scores.items():
            record.scores[name] = ImportedScore.of(values, source.stated.get(name))
        if source.ending:
            planned = f" of its {source.planned_tasks:,}" if source.planned_tasks else ""
            record.cut_short = f"{source.ending}, and has {len(self.digests):,}{planned} tasks"
        write_record(self.folder / names.IMPORT, record)


_Drafts = dict[ImportOrigin, dict[int, _RunDraft]]  # By origin, and then by epoch.


def import_runs(
    paths: Sequence[Path],
    runs_dir: Path,
    run_id: str | None = None,
    progress: Progress = SILENT,
    dataset: Dataset | None = None,
) -> list[ImportedRun]:
    """Traces are matched with the tasks of `dataset`. A source that was imported before makes no second run."""
    require_run_id(run_id)
    redactor = Redactor([*secrets_in_environment(os.environ), *secrets_of(dataset)])
    matcher = cache(lambda: TaskMatcher(dataset) if dataset and dataset.task_root else None)
    drafts: _Drafts = defaultdict(dict)
    runs_dir.mkdir(parents=True, exist_ok=True)
    with (
        tempfile.TemporaryDirectory(prefix=".import-", dir=runs_dir) as scratch,
        tempfile.TemporaryFile(dir=scratch) as waiting,
    ):
        # A task's name depends on the others', so each waits on the disk until all are known.
        placings, by_origin = [], defaultdict(list)
        for task in find_tasks(paths, dataset, matcher, progress):
            placings.append(placing := placing_of(task, None if task.is_matched else matcher()))
            by_origin[task.origin].append(placing)
            pickle.dump(task, waiting)
        for some in by_origin.values():
            settle(some)
        waiting.seek(0)
        for number, placing in enumerate(placings):
            task, epochs = pickle.load(waiting), drafts[placing.origin]
            if placing.epoch not in epochs:
                record = ImportRecord(source_format=task.origin.source_format, files=[], name=task.origin.name)
                record.file_digest = digest_file(task.files[0]) if task.is_matched else None
                epochs[placing.epoch] = _RunDraft(Path(scratch, str(number)), record, task.source)
                epochs[placing.epoch].folder.mkdir()
            epochs[placing.epoch].add(task, placing, redactor)
        return _move_into_runs(drafts, runs_dir, run_id, dataset)


def _move_into_runs(drafts: _Drafts, runs_dir: Path, run_id: str | None, dataset: Dataset | None) -> list[ImportedRun]:
    moves: list[tuple[_RunDraft, Path]] = []
    imported: list[ImportedRun] = []
    own_names = run_names(list(drafts))
    try:
        for origin, epochs in drafts.items():
            own = names.slug(own_names[origin]) if own_names[origin] != "latest" else "imported"
            is_named = run_id is not None and len(drafts) == 1
            name = (run_id or own) if is_named or run_id is None else f"{run_id}-{own}"
            in_order = [epochs[epoch] for epoch in sorted(epochs)]
            earlier = earlier_imports(runs_dir, origin, name, is_named)
            same = [take_same(earlier, draft.sealed()) for draft in in_order]
            if all(same):
                imported += (ImportedRun(run, is_new=False) for run in same if run)
                continue
            refuse_reordered(earlier, origin, in_order[0].record, RunFolder(in_order[0].folder))
            suffixes = [f"-r{epoch}" for epoch in sorted(epochs)] if len(epochs) > 1 else [""]
            group, folders = claim_folders(runs_dir, name, suffixes, exactly=is_named)
            moves += zip(in_order, folders, strict=True)
            for epoch, draft, folder in zip(sorted(epochs), in_order, folders, strict=True):
                draft.record.repeat = Repeat(group=group, number=epoch, of=len(epochs)) if len(epochs) > 1 else None
                draft.record.version = next_version(earlier)
                draft.finish(dataset, folder)
                imported.append(ImportedRun(RunFolder(folder), earlier=earlier[-1] if earlier else None))
    except DaoError:
        for _, folder in moves:
            folder.rmdir()
        raise
    for draft, folder in moves:
        folder.rmdir()  # Windows renames onto nothing that exists.
        draft.folder.rename(folder)
    return imported
