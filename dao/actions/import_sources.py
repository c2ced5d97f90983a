"""Finds the tasks in the files that `dao import` is given, whatever their format."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from itertools import chain
from pathlib import Path
from typing import Any

from dao.actions.import_predictions import predicted_tasks
from dao.datasets.dataset import PREDICTED, Dataset
from dao.datasets.matching import TaskMatcher
from dao.datasets.prediction_files import PREDICTION_SUFFIXES
from dao.datasets.sheets import NoHeaderError, column_key
from dao.errors import DaoError, FileError
from dao.progress import Progress
from dao.sandboxed.documents import context_files
from dao.store.files import read_json
from dao.store.names import natural_order
from dao.traces.atif import is_atif
from dao.traces.logs.adapters import installed_adapters, read_with_adapters
from dao.traces.logs.conversations import read_conversations, read_single
from dao.traces.logs.found_task import FoundTask
from dao.traces.logs.harbor_jobs import read_trial, trial_of
from dao.traces.logs.inspect_logs import is_inspect_log, read_eval_log, read_json_log
from dao.traces.logs.json_lines import json_lines, suffix_of
from dao.traces.logs.span_files import PROTOBUF_SUFFIXES, SpanFiles, protobuf_entries
from dao.traces.logs.trajectories import files_it_refers_to, read_trajectory
from dao.traces.spans.otlp import is_otlp
from dao.wording import listing

_LINES_SUFFIXES = (".jsonl", ".ndjson", ".json")


def find_tasks(
    paths: Sequence[Path], dataset: Dataset | None, matcher: Callable[[], TaskMatcher | None], progress: Progress
) -> Iterator[FoundTask]:
    """The tasks in these files and folders. A file of no known format is an error only if it was named."""
    files: dict[Path, Path] = {}  # Each with the path that was named for it.
    for path in paths:
        if not path.exists():
            raise FileError(path, "does not exist")
        inside = sorted(context_files(path), key=lambda file: natural_order(str(file))) if path.is_dir() else [path]
        files |= {file.absolute(): path.absolute() for file in inside}
    trials = dict.fromkeys(filter(None, map(trial_of, files)))
    jobs = {trial.parent for trial in trials}
    # Whatever else a job or a trial holds is no source, such as the agent's own logs.
    files = {file: named for file, named in files.items() if file.parent not in jobs or named == file}
    files = {file: named for file, named in files.items() if trials.keys().isdisjoint(file.parents)}
    secondary: set[Path] = set()
    for file in (file for file in files if _is_json(file) and len(files) > 1):
        with suppress(FileError):
            secondary |= files_it_refers_to(file, document) if is_atif(document := read_json(file)) else set()
    reader = _SourceReader(dataset, progress)

    def in_files() -> Iterator[FoundTask]:
        for done, (file, named) in enumerate(files.items()):
            progress.advance("Importing", done, len(files))
            yield from () if file in secondary else reader.tasks_in(file, named)

    def identify(ids: Sequence[str], prompts: Sequence[str]) -> str | None:
        known = matcher()
        return next((task.id for task in known.tasks(ids, prompts)), None) if known else None

    tasks = chain(map(read_trial, trials), in_files(), reader.spans.tasks(identify, progress.warn))
    if (first := next(tasks, None)) is None:
        raise DaoError(f"There is nothing to import in {listing([*map(str, paths)])}. {_known_formats()}")
    yield from chain([first], tasks)


class _SourceReader:
    def __init__(self, dataset: Dataset | None, progress: Progress) -> None:
        self._dataset, self._progress, self.spans = dataset, progress, SpanFiles()

    def tasks_in(self, file: Path, named: Path) -> Iterator[FoundTask]:
        """Spans are only gathered, since the rest of a trace may be in a later file."""
        document, damage, was_named = None, None, named == file
        try:
            document = read_json(file) if _is_json(file) else None
        except FileError as error:
            damage = error
        entries = self._entries(file, document, was_named)
        first = next(entries, None)
        if first and is_otlp(first[1]):
            self.spans.add(file, chain([first], entries), named)
            return
        is_log = is_inspect_log(document) or file.suffix.lower() == ".eval"
        if document and is_atif(document):
            tasks = iter([read_trajectory(file, document)])
        elif is_log:
            tasks = read_json_log(file, document) if document else read_eval_log(file)
        else:
            tasks = read_with_adapters(file)
            if first and not (self._dataset and _has_a_prediction(first[1])):
                tasks = _either(
                    tasks, read_single(file, document, named), read_conversations(file, chain([first], entries), named)
                )
        if (task := next(tasks, None)) is not None:
            yield from chain([task], tasks)
        elif self._dataset and not is_log and file.suffix.lower() in PREDICTION_SUFFIXES:
            yield from self._predictions_in(file, was_named, self._dataset)
        elif damage:
            raise damage
        elif is_log and not was_named:
            self._progress.warn(f"{file.name} holds no sample, and is left out.")
        elif was_named:
            unknown = f"is in no format that dao knows. {_known_formats()}"
            raise FileError(file, "is an Inspect log with no sample" if is_log else unknown)

    def _entries(self, file: Path, document: Any, was_named: bool) -> Iterator[tuple[int, Any]]:
        """The values in a file that is a list of them. Nothing if not even its first can be read."""

        def torn(line: int) -> None:
            self._progress.warn(f"{file.name}: line {line:,} is cut off, and is left out.")

        if document is not None:
            return iter(enumerate(document if isinstance(document, list) else [document], 1))
        is_protobuf = suffix_of(file) in PROTOBUF_SUFFIXES
        entries = protobuf_entries(file) if is_protobuf else json_lines(file, torn)
        try:
            first = next(entries, None) if is_protobuf or suffix_of(file) in _LINES_SUFFIXES else None
        except FileError:
            if was_named and (is_protobuf or (not self._dataset and not _is_json(file) and not installed_adapters())):
                raise
            first = None
        return chain([first], entries) if first else iter(())

    def _predictions_in(self, file: Path, was_named: bool, dataset: Dataset) -> Iterator[FoundTask]:
        """A folder may hold the questions too, and notes."""
        try:
            if was_named or file.resolve() != dataset.task_root:
                yield from predicted_tasks(file, dataset, self._progress)
        except FileError as error:
            if was_named or error.path != file:
                raise
            if not isinstance(error, NoHeaderError):
                self._progress.warn(f"Left out: {file.name} {error.cause}.")


def _either(*readers: Iterator[FoundTask]) -> Iterator[FoundTask]:
    """The tasks of the first reader that has any."""
    for tasks in readers:
        if (first := next(tasks, None)) is not None:
            yield from chain([first], tasks)
            return


def _has_a_prediction(entry: object) -> bool:
    """A sheet of predictions may have each one's messages in a column."""
    columns = map(column_key, entry) if isinstance(entry, dict) else ()
    return any(name in ("sql", "query", "answer") or PREDICTED.fullmatch(name) for name in columns)


def _is_json(file: Path) -> bool:
    return file.suffix.lower() == ".json"


def _known_formats() -> str:
    formats = [
        "chat messages",
        "OpenTelemetry's OTLP",
        "ATIF",
        "Harbor jobs",
        "Inspect logs",
        *sorted(installed_adapters().names),
    ]
    return f"It reads {listing(formats, 12)}, and with --dataset, files of predictions. Run folders need no import."
