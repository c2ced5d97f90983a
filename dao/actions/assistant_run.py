"""A run whose agent is somewhere else, and calls our tools one at a time. It is recorded like any other."""

import asyncio
import os
import re
from contextlib import ExitStack, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from dao import __version__
from dao.actions.score import EvaluationOptions, evaluate_run
from dao.agents.briefing import prepare_briefing
from dao.datasets.dataset import locate, private_paths, secrets_of
from dao.datasets.layouts import DatasetChoice
from dao.datasets.working_folder import task_for_agent
from dao.errors import DaoError, FileError
from dao.execution.journal import TaskJournal
from dao.execution.runner import close_run, own_run
from dao.execution.setup import require_data
from dao.execution.start import require_tasks
from dao.progress import SILENT
from dao.store import names, records
from dao.store.events import append_event
from dao.store.files import digest_file, digest_text
from dao.store.masking import one_line
from dao.store.records import ASSISTANT_AGENT, Manifest, now, write_record
from dao.store.redaction import Redactor, secrets_in_environment
from dao.store.run import RUN_ID_TIME, RunFolder
from dao.store.runs import claim_folders
from dao.tools.jail import choose_jail
from dao.tools.sandbox import Sandbox
from dao.tools.toolbox import Tool, Toolbox
from dao.traces.stored import WRITER
from dao.traces.trace import Step, ToolCall, Trace, phase_of_tool

MAX_STEPS = 200
_TOOL_SECONDS = 50  # Clients give up on a call after about a minute.
_POLL_SECONDS = 0.2


@dataclass(frozen=True)
class _OpenTask:
    journal: TaskJournal
    sandbox: Sandbox
    briefing: str
    folder: ExitStack


class AssistantRun:
    def __init__(self, choice: DatasetChoice, runs_dir: Path) -> None:
        self._choice, dataset = choice, choice.open()
        require_tasks(dataset, [])
        require_data(dataset, dataset.task_ids, SILENT)
        self.redactor = Redactor([*secrets_in_environment(os.environ), *secrets_of(dataset)])
        self._dataset, self._runs_dir = dataset, runs_dir
        self._jail = choose_jail("auto", [*private_paths(dataset), runs_dir], SILENT)
        self.is_sandboxed = self._jail.bubblewrap is not None
        self._lock, self._owned = asyncio.Lock(), ExitStack()
        self._begun: tuple[Path, Manifest] | None = None
        self._open: _OpenTask | None = None
        self._states: dict[str, str] = {}
        self._watching: asyncio.Task[None] | None = None

    def states(self) -> dict[str, str]:
        """Each task as new, open, answered or skipped."""
        return {task_id: self._states.get(task_id, "new") for task_id in self._dataset.task_ids}

    def question(self, task_id: str) -> str | None:
        with suppress(FileError):
            return one_line(self._dataset.task(task_id).question, 300)
        return None

    async def start(self, task_id: str | None, client: str) -> tuple[str, str, str]:
        """The run's id, the task's id and its briefing."""
        async with self._lock:
            states = self.states()
            available = (one for state in ("open", "new") for one in states if states[one] == state)
            if (task_id := task_id or next(available, None)) is None:
                raise DaoError("Every task has been taken. Call finish_run.")
            require_tasks(self._dataset, [task_id])
            if (state := states[task_id]) not in ("new", "open"):
                raise DaoError(f"{task_id} is {state}, and a task is taken once. list_tasks shows the new ones.")
            if state == "new":
                await self._open_task(task_id, client)
            assert self._begun is not None and self._open is not None
            return self._begun[0].name, task_id, self._open.briefing

    async def call(self, tool: type[Tool], arguments: dict[str, Any], thought: str) -> ToolCall:
        """Runs a tool as the open task's next step. An answer closes the task."""
        async with self._lock:
            if self._open is None:
                raise DaoError("No task is open. Call start_task.")
            journal, call = self._open.journal, ToolCall(name=tool.name, arguments=arguments)
            if len(journal.steps) >= MAX_STEPS and not tool.concludes:
                raise DaoError(f"This task has used its {MAX_STEPS} steps. Answer it, or start another.")
            index, phase = len(journal.steps) + 1, phase_of_tool(tool.name)
            step = Step(index=index, phase=phase, raw_action=tool.name, thought=thought, calls=[call])
            await journal.begin_step(step)
            try:
                answer = await Toolbox(self._open.sandbox).run(call, [tool])
            except asyncio.CancelledError:
                call.ok, call.error = False, "The assistant cancelled this call."
                raise
            await journal.finish_step(answer)
            if answer:
                await self._close_task()
            return call

    async def finish(self) -> str | None:
        """Ends and scores the run, if one has begun. The next task would begin another."""
        async with self._lock:
            if self._begun is None:
                return None
            (folder, _), self._begun = self._begun, None
            await self._close_task()
            with self._owned:
                close_run(folder)
            self._states = {}
            if self._dataset.gold_root:
                with suppress(DaoError):  # Its message could quote gold; `dao eval` will give it to the user.
                    evaluate_run(RunFolder(folder), EvaluationOptions(self._choice))
            return folder.name

    async def _open_task(self, task_id: str, client: str) -> None:
        with ExitStack() as unless_opened:
            task = unless_opened.enter_context(task_for_agent(self._dataset, task_id))
            await self._close_task()
            sandbox = Sandbox(self._jail, task.context, _TOOL_SECONDS, task.database)
            # First, so that a call which the client cancels meanwhile leaves nothing in the run.
            briefing, notices = await prepare_briefing(task, "", MAX_STEPS, sandbox)
            context = unless_opened.pop_all()
        folder, manifest = self._begun = self._begun or self._begin(client)
        manifest.tasks.append(task_id)
        write_record(folder / names.MANIFEST, manifest)
        trace = Trace(
            task_id=task_id, dialect=WRITER, agent_type=ASSISTANT_AGENT, status="running", question=task.question
        )
        trace.question_digest, trace.notices = digest_text(task.question), notices
        journal = TaskJournal(folder, trace, self.redactor)
        trace.extra |= {"system_prompt": briefing.system, "first_prompt": briefing.prompt}
        journal.start()
        self._open = _OpenTask(journal, sandbox, f"{briefing.system}\n\n{briefing.prompt}", context)
        self._states[task_id] = "open"

    async def _close_task(self) -> None:
        if (task := self._open) is None:
            return
        self._open, journal = None, task.journal
        self._states[journal.trace.task_id] = "answered" if journal.answer else "skipped"
        if journal.answer:
            journal.succeed()
        else:
            journal.fail(None, "The assistant left the task without an answer.")
        with task.folder:
            await task.sandbox.close()

    def _begin(self, client: str) -> tuple[Path, Manifest]:
        name = "-".join(re.findall(r"[A-Za-z0-9]+", client))[:40] or ASSISTANT_AGENT
        _, (folder,) = claim_folders(self._runs_dir, f"{name}-{now():{RUN_ID_TIME}}", [""])
        self._owned.enter_context(own_run(folder))
        agent, arguments = {"name": name, "type": ASSISTANT_AGENT}, records.RunArguments(workers=1, explain_seconds=0)
        about = records.SnapshotMetadata(agent_config=agent, dao_version=__version__, arguments=arguments)
        write_record(folder / names.CONFIG, records.RunConfig(metadata=about))
        append_event(folder / names.EVENTS, "run_started")
        self._watching = asyncio.create_task(self._finish_when_told(folder))
        return folder, Manifest(
            run_id=folder.name,
            status="running",
            agent=name,
            model=None,
            scripted=False,
            started=now(),
            tasks=[],
            dataset=locate(self._dataset, folder),
            agent_folder=".",
            snapshot_digest=digest_file(folder / names.CONFIG),
            # Our tools are sandboxed, but the assistant may have others.
            sandbox="none",
            attempts=[records.RunAttempt(started=now(), dao_version=__version__, workers=1)],
        )

    async def _finish_when_told(self, folder: Path) -> None:
        """By `dao cancel`."""
        while self._begun and self._begun[0] == folder:
            if (folder / names.STOP_REQUEST).exists():
                await self.finish()
            await asyncio.sleep(_POLL_SECONDS)
