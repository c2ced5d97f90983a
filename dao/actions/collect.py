"""`dao collect`: keeps the spans that an agent sends, and makes a run of them."""

import mmap
import os
import signal
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from filelock import FileLock, Timeout

from dao.actions.earlier_imports import ImportedRun
from dao.actions.import_runs import import_runs
from dao.datasets.dataset import Dataset
from dao.errors import DaoError, FileError
from dao.progress import Progress
from dao.store import names
from dao.store.files import to_json, to_utf8
from dao.store.records import now
from dao.store.run import RUN_ID_TIME
from dao.store.runs import require_run_id
from dao.traces.spans.receiver import Receiver


def collect_spans(
    port: int,
    runs_dir: Path,
    run_id: str | None,
    out: Path | None,
    dataset: Dataset | None,
    progress: Progress,
    ready: Callable[[str, Path], None],
) -> list[ImportedRun]:
    """Goes on until it is interrupted. Empty if nothing came."""
    require_run_id(run_id)
    if run_id and (runs_dir / run_id).exists():
        raise FileError(runs_dir / run_id, "already exists, and runs are never overwritten; change --run-id")
    if out and out.suffix.lower() != ".jsonl":
        raise DaoError("--out is a file of JSON Lines, so its name must end in .jsonl.")
    file = out or runs_dir / names.COLLECTED / f"{run_id or 'collected'}.jsonl"
    with _appending(file, progress) as keep:
        try:
            receiver = Receiver(port, keep)
        except OSError as error:
            raise DaoError(
                f"Port {port} can't be used ({error.strerror}). Give --port another, or 0 for any."
            ) from None
        signal.signal(signal.SIGTERM, signal.default_int_handler)
        with receiver, suppress(KeyboardInterrupt):
            ready(receiver.url, file)
            while not threading.Event().wait(1):  # Windows can't interrupt a wait with no end.
                pass
    if not file.stat().st_size:
        file.unlink()
        return []
    imported = import_runs([file], runs_dir, run_id, progress, dataset)
    if out is None:  # So that the next collection starts anew.
        kept = file.rename(file.with_stem(f"{file.stem}-{now().strftime(RUN_ID_TIME)}-{os.getpid()}"))
        progress.advance("Collecting", 1, 1, f"The spans are now in {kept}.")
    return imported


@contextmanager
def _appending(path: Path, progress: Progress) -> Iterator[Callable[[dict[str, Any]], None]]:
    """A line that a kill or a full disk cut off was never acknowledged, and is taken back."""
    path.parent.mkdir(parents=True, exist_ok=True)
    try:
        lock = FileLock(path.with_name(f".{path.name}.lock"), blocking=False).acquire()
    except Timeout:
        raise FileError(path, "is being written by another dao collect; give this one its own --run-id") from None
    with (
        lock,
        open(os.open(path, os.O_RDWR | os.O_CREAT | getattr(os, "O_BINARY", 0), 0o600), "r+b", buffering=0) as file,
    ):
        whole = 0
        if path.stat().st_size:
            with mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as content:
                if not b'{"resource'.startswith(content[:10]):
                    raise FileError(path, "holds something other than spans, and is left as it is; give another --out")
                whole = content.rfind(b"\n") + 1
            progress.warn(f"{path} has spans already, and they will be part of the run.")
        file.truncate(whole)

        def keep(document: dict[str, Any]) -> None:
            nonlocal whole
            if line := {key: value for key, value in document.items() if key.startswith("resource") and value}:
                content = memoryview(to_utf8(to_json(line) + "\n"))
                file.seek(file.truncate(whole))
                while content:
                    content = content[file.write(content) :]
                os.fsync(file.fileno())
                whole = file.tell()

        try:
            yield keep
        finally:
            file.truncate(whole)
