"""Runs one task to its end. Whatever goes wrong in it is that task's result."""

from contextlib import AbstractAsyncContextManager, ExitStack, nullcontext
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Protocol

from dao.datasets.dataset import AgentTask
from dao.datasets.working_folder import task_for_agent
from dao.errors import DaoError, FileError
from dao.execution.journal import TaskJournal
from dao.execution.retrying import RETRIED
from dao.execution.setup import RunSetup, users_program
from dao.models.protocol import AccessError
from dao.models.retries import OutageCounter
from dao.store import names
from dao.store.files import digest_text
from dao.store.run import RunFolder
from dao.traces.attempt import read_attempt
from dao.traces.stored import WRITER
from dao.traces.trace import REACT_AGENT, Trace

_AGENT_TYPES = {"react": REACT_AGENT, "planner": "langgraph_agent", "command": "command", "python": "python"}
_HISTORY_REDACTED = "After the resume, the model saw *** where its earlier steps had held the value of a secret."


class Solver(Protocol):
    async def solve(self, task: AgentTask, journal: TaskJournal) -> None:
        """Ends the task in the journal."""


def open_solver(setup: RunSetup, outage: OutageCounter) -> AbstractAsyncContextManager[Solver]:
    if setup.agent.config.is_users_program:
        return nullcontext(users_program(setup.agent))
    # LangGraph is slow to import, and a command agent doesn't need it.
    from dao.execution.builtin import builtin_agent

    return builtin_agent(setup, outage)


@dataclass(frozen=True)
class TaskRunner:
    setup: RunSetup
    solver: Solver
    run: RunFolder
    events: Path | None = None
    """Where to log, in place of the run's own log."""

    async def finish(self, task_id: str) -> Trace:
        """Runs the task. Raises only for what no task would survive: a refused key, a full disk, a lost tool."""
        journal = TaskJournal(self.run.path, self._trace_so_far(task_id), self.setup.redactor, self.events)
        with ExitStack() as folder:
            try:
                task = folder.enter_context(task_for_agent(self.setup.dataset, task_id))
            except FileError as error:
                journal.start()
                journal.fail("crash", error.portable)
                return journal.trace
            await self._solve(task, journal)
        return journal.trace

    async def _solve(self, task: AgentTask, journal: TaskJournal) -> None:
        if origin := self.run.origin:
            task = replace(task, guidance=origin.guidance.get(task.id, ""))
        journal.trace.question, journal.trace.question_digest = task.question, digest_text(task.question)
        journal.start()
        try:
            await self.solver.solve(task, journal)
        except (DaoError, AccessError):
            raise
        except Exception as error:
            journal.fail("crash", f"{type(error).__name__}: {error}")

    def _trace_so_far(self, task_id: str) -> Trace:
        kind, folder = self.setup.agent.config.type, self.run.path / task_id
        if self.setup.agent.config.is_users_program:
            # A command starts over, so nothing of an earlier try may pass for its result.
            for file in {*folder.glob("[!.]*")} - {folder / names.EARLIER_ATTEMPTS}:
                file.unlink()
        for leftover in (*folder.glob(".draft-*"), folder / names.PREDICTION, folder / names.QUERY):
            leftover.unlink(missing_ok=True)
        trace = read_attempt(self.run, task_id).trace
        if trace is None:
            notices = [RETRIED] * (folder / names.EARLIER_ATTEMPTS).exists()
            return Trace(
                task_id=task_id, dialect=WRITER, agent_type=_AGENT_TYPES[kind], status="running", notices=notices
            )
        trace.status = "running"
        if trace.steps and trace.steps[-1].redacted and any(call.ok is None for call in trace.steps[-1].calls):
            trace.steps.pop()  # Its calls would run with *** in them, so the model is asked again.
        if any(step.redacted for step in trace.steps) and _HISTORY_REDACTED not in trace.notices:
            trace.notices.append(_HISTORY_REDACTED)
        if trace.steps:
            trace.extra.setdefault("resumed_after_steps", []).append(len(trace.steps))
        return trace
