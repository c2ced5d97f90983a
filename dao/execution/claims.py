"""Dask may start a task twice, so a worker claims it first. What a worker logs stays in the task's folder."""

import asyncio
import shutil
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from pathlib import Path

from filelock import FileLock, Timeout

from dao.store import names
from dao.store.events import drop_torn_end

_POLL_SECONDS = 0.05


@asynccontextmanager
async def claimed(task_folder: Path) -> AsyncIterator[None]:
    """The claim dies with its process."""
    task_folder.mkdir(exist_ok=True)
    lock = FileLock(task_folder / names.CLAIM)
    while True:
        try:
            lock.acquire(blocking=False)
            break
        except Timeout:
            await asyncio.sleep(_POLL_SECONDS)
    try:
        if (task_folder / names.WORKER_EVENTS).exists():
            drop_torn_end(task_folder / names.WORKER_EVENTS)
        yield
    finally:
        lock.release()


def collect_events(task_folder: Path) -> None:
    """Moves what workers logged into the run's log. Only the owner calls it, once they have let go of the task."""
    if (own := task_folder / names.WORKER_EVENTS).exists():
        drop_torn_end(own)
        with own.open("rb") as source, (task_folder.parent / names.EVENTS).open("ab") as log:
            shutil.copyfileobj(source, log)
        own.unlink()
