"""The command agent: the user's own program, run once for each task."""

import asyncio
import os
import shutil
import subprocess
import sys
import tempfile
from collections.abc import AsyncIterator, Sequence
from contextlib import asynccontextmanager
from dataclasses import dataclass
from pathlib import Path

from dao.config.fields import live_document
from dao.config.loader import LoadedAgent
from dao.datasets.dataset import AgentTask
from dao.errors import DaoError, FileError
from dao.execution.journal import TaskJournal
from dao.execution.telemetry import receiving_spans, trace_in
from dao.store import names
from dao.store.database_secrets import VARIABLE
from dao.store.files import read_bytes, to_json, to_utf8
from dao.store.masking import one_line
from dao.tools.processes import kill_group, start_group
from dao.traces.reader import read_trace
from dao.traces.spans.otlp import SpanPool
from dao.traces.spans.steps import DIALECT as SPANS
from dao.traces.trace import Trace
from dao.wording import listing

LOG_BYTES = 2**20
_ANSWERS = (names.PREDICTION, names.QUERY)
_GUIDANCE = "DAO_GUIDANCE"
# Cut off after redaction, so that no half of a secret is left at the edge.
_MARGIN = 2**14


class _StreamTail:
    """The end of a stream, where the cause of a failure usually is."""

    def __init__(self) -> None:
        self.tail, self.size = bytearray(), 0

    async def drain(self, stream: asyncio.StreamReader | None) -> None:
        while stream and (chunk := await stream.read(2**16)):
            self.size += len(chunk)
            self.tail += chunk
            del self.tail[: -(LOG_BYTES + _MARGIN)]

    def cleaned(self, journal: TaskJournal) -> bytes:
        content = journal.redactor.bytes(bytes(self.tail))
        if self.size == len(self.tail):
            return content
        return f"[cut: the end of {self.size:,} bytes]\n".encode() + content[_MARGIN:]


@dataclass(frozen=True)
class CommandAgent:
    agent: LoadedAgent

    @property
    def program(self) -> str:
        return (self.agent.config.command or [""])[0]

    def require_program(self) -> None:
        folder, program = self.agent.folder, self.program
        if not folder.is_dir():
            raise DaoError(f"The agent's folder {folder} is no longer there.")
        if not shutil.which(folder / program if os.path.dirname(program) else program):
            raise DaoError(f"The agent's command starts with {program!r}, which is no program on PATH or in {folder}.")

    def command(self, task: AgentTask, private: Path) -> list[str]:
        return self.agent.config.command or []

    def traces(self, task: AgentTask, private: Path) -> list[Trace]:
        """Any besides its trace.json and its spans, the most trusted first."""
        return []

    def lack_of_an_answer(self, task: AgentTask) -> str:
        return f"The command left no {names.QUERY if task.database else names.PREDICTION} in DAO_OUTPUT_DIR."

    async def solve(self, task: AgentTask, journal: TaskJournal) -> None:
        limit, logs = self.agent.config.task_timeout_seconds, {names.STDOUT: _StreamTail(), names.STDERR: _StreamTail()}
        # Only its owner can enter this folder, which matters since the configuration in it holds the secrets.
        with tempfile.TemporaryDirectory(prefix="dao-", ignore_cleanup_errors=True) as private:
            output, config = Path(private, "output"), Path(private, "agent.json")
            output.mkdir()
            # The prompt goes inline, so that the program gets the frozen one and not today's file.
            frozen = {"instructions": {"file": None, "inline": self.agent.instructions}} if self.agent.prompt else {}
            config.write_bytes(to_utf8(to_json(live_document(self.agent.config) | frozen)))
            variables: dict[str, object] = {
                "DAO_TASK_DIR": task.context.parent,
                "DAO_OUTPUT_DIR": output,
                "DAO_AGENT_CONFIG": config,
            }
            if database := task.database:
                variables[VARIABLE] = database.url or os.pathsep.join(map(str, database.files))
            given = {name: str(value) for name, value in (variables | {_GUIDANCE: task.guidance}).items() if value}
            # Guidance left in the shell must not reach a control run.
            inherited = {name: value for name, value in self.agent.environment.items() if name != _GUIDANCE}
            with receiving_spans(spans := SpanPool(), inherited | given) as environment:
                status = await self._run(self.command(task, Path(private)), environment, limit, *logs.values())
            for name, log in logs.items():
                if log.size:
                    journal.copy_in(name, log.cleaned(journal))
            traces = [_collect(output, journal), *self.traces(task, Path(private)), trace_in(spans, task.id)]
            own_reason = _take_over([*filter(None, traces)], journal)
        if journal.answer and journal.answer.sql and task.database and not _has_files(journal):
            journal.copy_in(names.QUERY, to_utf8(journal.answer.sql))

        if status is None:
            journal.fail("timeout", f"Task timed out after {limit:g} seconds.")
        elif status:
            ending = f"was killed by signal {-status}" if status < 0 else f"exited with status {status}"
            last_words = logs[names.STDERR].cleaned(journal).decode(errors="replace").strip().rpartition("\n")[2]
            cause = one_line(journal.redactor.text(own_reason or last_words), 500)
            journal.fail(None, f"The command {ending}{': ' * bool(cause)}{cause}")
        elif journal.answer or _has_files(journal):
            journal.succeed()
        else:
            journal.fail(None, own_reason or self.lack_of_an_answer(task))

    async def _run(
        self, command: list[str], variables: dict[str, str], limit: float, out: _StreamTail, err: _StreamTail
    ) -> int | None:
        """The exit status, or None after a timeout."""
        process = await start_group(
            *command,
            cwd=self.agent.folder,
            env=variables,
            stdin=asyncio.subprocess.DEVNULL,
            stdout=asyncio.subprocess.PIPE,
            stderr=asyncio.subprocess.PIPE,
        )
        readers = [asyncio.create_task(out.drain(process.stdout)), asyncio.create_task(err.drain(process.stderr))]
        private = Path(variables["DAO_AGENT_CONFIG"]).parent
        try:
            async with _killed_with_dao(process.pid, private), asyncio.timeout(limit):
                # process.wait() would also wait for any background child that holds the pipes.
                while process.returncode is None:
                    await asyncio.sleep(0.02)
            return process.returncode
        except TimeoutError:
            return None
        finally:
            kill_group(process)
            for reader in (await asyncio.wait(readers, timeout=2))[1]:
                reader.cancel()


@asynccontextmanager
async def _killed_with_dao(group: int, private: Path) -> AsyncIterator[None]:
    """If dao is killed outright, a shell sees its input close, ends the program and removes the secrets."""
    if sys.platform == "win32":
        yield
        return
    script = 'read _; kill -s KILL -- "-$0"; PATH=/usr/bin:/bin:$PATH rm -rf -- "$1"'
    command = ["/bin/sh", "-c", script, str(group), str(private)]
    with subprocess.Popen(
        command, stdin=subprocess.PIPE, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL, start_new_session=True
    ) as guard:
        try:
            yield
        finally:
            guard.kill()


def _has_files(journal: TaskJournal) -> bool:
    return any((journal.folder / name).exists() for name in _ANSWERS)


def _collect(output: Path, journal: TaskJournal) -> Trace | None:
    """Copy in what the command left, and return its own trace."""
    if others := sorted({path.name for path in output.glob("*")} - {*_ANSWERS, names.TRACE}):
        journal.notice(f"The command also left {listing(others)}; only {listing([*_ANSWERS, names.TRACE])} are kept.")
    for name in _ANSWERS:
        try:
            if (output / name).exists():
                journal.copy_in(name, read_bytes(output / name))
        except FileError as error:
            if error.path.parent != output:
                raise
            journal.notice(f"The command's {name} {error.cause}.")
    if not (output / names.TRACE).exists():
        return None
    try:
        return read_trace(output / names.TRACE, journal.trace.task_id)
    except FileError as error:
        journal.notice(f"The command's {names.TRACE} {error.cause}.")
        if (output / names.TRACE).is_file() and (output / names.TRACE).stat().st_size <= 16 * LOG_BYTES:
            journal.copy_in(names.UNREAD_TRACE, read_bytes(output / names.TRACE))
        return None


def _take_over(traces: Sequence[Trace], journal: TaskJournal) -> str | None:
    """The steps, the answer and the failure each come from the first trace that has them. Returns that failure."""
    trace = journal.trace
    trace.steps_understood = False
    if not traces:
        return None
    own = next((one for one in traces if one.steps), traces[0])
    trace.steps, trace.steps_understood, trace.extra = own.steps, own.steps_understood, traces[0].extra
    trace.agent_type, trace.confidence = own.agent_type or trace.agent_type, traces[0].confidence
    trace.input_tokens, trace.output_tokens, trace.cached_tokens = (
        own.input_tokens,
        own.output_tokens,
        own.cached_tokens,
    )
    trace.notices += own.notices
    decided = next((one for one in traces if one.answer or one.failure_reason), own)
    # A file that the agent wrote is its answer, whatever it said last.
    if decided.answer and not (_has_files(journal) and decided.dialect == SPANS):
        trace.answer = type(decided.answer).model_validate(journal.redactor.json(dict(decided.answer)))
    return decided.failure_reason
