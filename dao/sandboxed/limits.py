"""What a tool call may use."""

import sys
from contextlib import suppress
from pathlib import Path

OUTPUT_CHARACTERS = 8_000
MEMORY_BYTES = 4 * 2**30
ANSWER_BYTES = 120 * 2**20  # As JSON. The parent takes no reply of over 128 MB.
FILE_BYTES = 16 * 2**30
"""For all the files of a task."""
PROCESSES = 128


class RefusalError(Exception):
    """The call can't be served, and the message tells the model why. `output` is what it gave before it failed."""

    def __init__(self, message: str, output: object = None) -> None:
        super().__init__(message)
        self.output = output


def cut(text: str, length: int) -> str:
    return text if len(text) <= length else f"{text[:length]}… [cut: {len(text) - length:,} more characters]"


def limit_resources(memory: int = MEMORY_BYTES) -> None:
    if sys.platform != "win32":
        import resource

        # RLIMIT_AS would also count address space that DuckDB's threads reserve and never use.
        limits = {resource.RLIMIT_FSIZE: FILE_BYTES, resource.RLIMIT_CORE: 0}
        limits |= {resource.RLIMIT_DATA: memory} if sys.platform == "linux" else {}
        with suppress(OSError):
            # It counts all the user's threads, so it only has to stop a flood. The parent holds the exact limit.
            running = int(Path("/proc/loadavg").read_text().split()[3].partition("/")[2])
            limits[resource.RLIMIT_NPROC] = running + 16 * PROCESSES
        for kind, limit in limits.items():
            hard = resource.getrlimit(kind)[1]
            lowest = limit if hard == resource.RLIM_INFINITY else min(limit, hard)
            resource.setrlimit(kind, (lowest, lowest))
