"""One task's child process: started on first use, kept warm, and killed when a call overruns."""

import asyncio
import json
import tempfile
from pathlib import Path
from typing import Any

from dao.databases.protocol import DatabaseAddress
from dao.sandboxed.documents import ContextFiles
from dao.store.files import MAX_FILE_BYTES, parse_json
from dao.tools.jail import Jail, child_environment
from dao.tools.processes import end_group, kill_group, start_group
from dao.tools.task_database import TaskDatabase
from dao.tools.watch import excess_of

_WATCH_SECONDS = 0.5
_LOST = "Variables and temporary tables are lost."


class ToolError(Exception):
    """A tool call failed, and the message tells the model why."""

    def __init__(self, message: str, output: Any = None) -> None:
        super().__init__(message)
        self.output = output


class Sandbox:
    def __init__(self, jail: Jail, context: Path, call_timeout: float, database: DatabaseAddress | None = None) -> None:
        self._jail, self.context, self.call_timeout = jail, context.resolve(), call_timeout
        self.database = TaskDatabase(database, call_timeout) if database else None
        self._scratch: tempfile.TemporaryDirectory[str] | None = None
        self._child: asyncio.subprocess.Process | None = None
        self._watching: asyncio.Task[None] | None = None
        self._excess: str | None = None

    async def call(self, operation: str, **arguments: Any) -> Any:
        if operation == "list_context":  # It opens no file and runs no code, so it needs no child.
            return ContextFiles(self.context).list_files()
        try:
            async with asyncio.timeout(self.call_timeout):
                response = await self._respond(operation, arguments)
        except TimeoutError:
            await self._kill()
            raise ToolError(f"The call was stopped at its time limit of {self.call_timeout:g} s. {_LOST}") from None
        except asyncio.CancelledError:
            # An MCP client may cancel a call and go on. Its late reply would pass for the next call's.
            await self._kill()
            raise
        except (ValueError, ConnectionError):
            await self._kill()
            cause = "The process ended or gave no usable result, perhaps for lack of memory."
            if self._excess:
                cause, self._excess = f"The process was stopped, since {self._excess}. Its files are removed.", None
                await self.close()
            raise ToolError(f"{cause} {_LOST}") from None
        if response.get("error"):
            raise ToolError(str(response["error"]), response.get("output"))
        return response.get("output")

    async def close(self) -> None:
        try:
            await self._kill()
        finally:
            if self._scratch:
                self._scratch.cleanup()
                self._scratch = None

    async def _respond(self, operation: str, arguments: dict[str, Any]) -> dict[str, Any]:
        if self.database and operation in self.database.OPERATIONS:
            return await self.database.call(operation, **arguments)
        response = await self._exchange([operation, arguments, self.database is not None])
        while self.database and "query" in response:
            response = await self._exchange(await self.database.call("frame", sql=str(response["query"])))
        return response

    async def _exchange(self, request: object) -> dict[str, Any]:
        if self._child is None:
            self._scratch = self._scratch or tempfile.TemporaryDirectory(prefix="dao-", ignore_cleanup_errors=True)
            self._child = await start_group(
                *self._jail.command(self.context, Path(self._scratch.name)),
                env=child_environment(),
                stdin=asyncio.subprocess.PIPE,
                stdout=asyncio.subprocess.PIPE,
                stderr=asyncio.subprocess.DEVNULL,
                limit=MAX_FILE_BYTES // 2,
            )
            self._watching = asyncio.create_task(self._watch(self._child, Path(self._scratch.name)))
        assert self._child.stdin and self._child.stdout
        self._child.stdin.write(json.dumps(request).encode() + b"\n")
        await self._child.stdin.drain()
        # Model-written code shares the child, so its replies are trusted no more than any other input.
        response = parse_json((await self._child.stdout.readline()).decode())
        if not isinstance(response, dict):
            raise ValueError(response)
        return response

    async def _watch(self, child: asyncio.subprocess.Process, scratch: Path) -> None:
        """Also between calls, since code may leave something running."""
        while not self._excess:
            await asyncio.sleep(_WATCH_SECONDS)
            self._excess = await asyncio.to_thread(excess_of, child.pid, scratch)
        kill_group(child)

    async def _kill(self) -> None:
        if self._watching:
            self._watching.cancel()
        if self.database:
            self.database.stop()
        child, self._child = self._child, None
        if child:
            await end_group(child)
