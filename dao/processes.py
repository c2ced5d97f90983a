"""Spreads work over the cores, where that is cheap and safe."""

import gc
import os
import signal
import subprocess
import sys
import tempfile
import threading
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from itertools import chain
from pathlib import Path
from typing import Any, TypeVar

from dao.errors import DaoError

Item = TypeVar("Item")
Result = TypeVar("Result")
_MOST_PROCESSES = 8
_inherited: list[Callable[[slice], Any]] = []


@contextmanager
def in_parallel(work: Callable[[Item], Result], items: Sequence[Item], worth_it: bool) -> Iterator[Iterator[Result]]:
    """The results in order. Children are forked, so that they need no imports and only results are pickled."""
    can_fork = sys.platform == "linux" and threading.current_thread() is threading.main_thread()
    processes = min(len(os.sched_getaffinity(0)), len(items), _MOST_PROCESSES) if can_fork and worth_it else 1
    if processes < 2:
        yield map(work, items)
        return
    from concurrent.futures import BrokenExecutor, ProcessPoolExecutor
    from multiprocessing import active_children, get_context

    def work_on(part: slice) -> list[Result]:
        return [*map(work, items[part])]

    others = set(active_children())
    with ProcessPoolExecutor(processes, get_context("fork"), _begin, (work_on,)) as pool:
        try:
            # Not pool.map, which cancels its futures: with killed children, that fails in the pool's own thread.
            size = 1 + min(50, len(items) // (processes * 40))
            futures = deque(pool.submit(_work_on, slice(i, i + size)) for i in range(0, len(items), size))
            yield chain.from_iterable(futures.popleft().result() for _ in range(len(futures)))
        except BaseException as error:
            for child in set(active_children()) - others:
                child.kill()  # Ctrl-C should not wait for a slow task.
            if isinstance(error, BrokenExecutor):
                raise DaoError("A worker process died: memory ran out, or a metric of your own ended it.") from error
            raise


def _begin(work: Callable[[slice], Any]) -> None:
    from multiprocessing import parent_process

    def end_with_parent() -> None:
        if parent := parent_process():
            parent.join()
            os._exit(1)  # Or it would hold its parent's lock for ever.

    gc.freeze()  # A search for garbage would copy every inherited page.
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=end_with_parent, daemon=True).start()
    _inherited.append(work)


def _work_on(part: slice) -> Any:
    return _inherited[0](part)


@contextmanager
def scratch_folder() -> Iterator[Path]:
    """A temporary folder that goes also if this process is killed outright: a shell then sees its input close."""
    with tempfile.TemporaryDirectory(prefix="dao-") as folder:
        if sys.platform == "win32":
            yield Path(folder).resolve()
            return
        command = ["/bin/sh", "-c", 'read _; PATH=/usr/bin:/bin:$PATH rm -rf -- "$0"', folder]
        quiet = subprocess.DEVNULL
        with subprocess.Popen(
            command, stdin=subprocess.PIPE, stdout=quiet, stderr=quiet, start_new_session=True
        ) as guard:
            try:
                yield Path(folder).resolve()
            finally:
                guard.kill()
