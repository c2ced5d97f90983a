"""The limits on a sandbox that no setting of the system can hold for a whole tree of processes."""

import os
from contextlib import suppress
from pathlib import Path

from dao.sandboxed import limits


def excess_of(leader: int, scratch: Path) -> str | None:
    """The limit that is passed, if one is."""
    if _bytes_in(scratch) > limits.FILE_BYTES:
        return f"its files passed the limit of {limits.FILE_BYTES / 2**30:.3g} GB"
    return f"it started more than {limits.PROCESSES} processes" if _has_too_many_processes(leader) else None


def _bytes_in(folder: Path) -> int:
    total = 0
    for place, _, files in os.walk(folder):
        for name in files:
            with suppress(OSError):
                total += os.lstat(os.path.join(place, name)).st_size
    return total


def _has_too_many_processes(leader: int) -> bool:
    """Only Linux lists a process's children."""
    found = [str(leader)]
    for process in found:
        with suppress(OSError):
            found += (
                child for one in Path("/proc", process).glob("task/*/children") for child in one.read_text().split()
            )
        if len(found) > limits.PROCESSES:
            return True
    return False
