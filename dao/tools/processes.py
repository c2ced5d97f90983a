"""Starts and ends a program together with everything that it starts."""

import asyncio
import contextlib
import os
import signal
import sys
from typing import Any


async def start_group(*command: str, **options: Any) -> asyncio.subprocess.Process:
    starting = asyncio.create_task(asyncio.create_subprocess_exec(*command, start_new_session=True, **options))
    try:
        # Cancelled halfway, asyncio kills the leader alone, and waits for as long as another process holds its pipes.
        return await asyncio.shield(starting)
    except asyncio.CancelledError:
        with contextlib.suppress(OSError):
            await end_group(await starting)
        raise


async def end_group(leader: asyncio.subprocess.Process) -> None:
    kill_group(leader)
    if leader.stdin:
        leader.stdin.close()  # A sandbox that has only just left the group ends with its input.
    # Waiting ends only once the pipes are closed, and a stray grandchild may hold them.
    with contextlib.suppress(TimeoutError):
        async with asyncio.timeout(2):
            await leader.communicate()


def kill_group(leader: asyncio.subprocess.Process) -> None:
    with contextlib.suppress(ProcessLookupError, PermissionError):
        if sys.platform == "win32":
            leader.kill()
        else:
            os.killpg(leader.pid, signal.SIGKILL)
