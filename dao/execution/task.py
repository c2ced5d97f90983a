"""Runs one task to its end. Whatever goes wrong in it is that task's result."""

import asyncio
from dataclasses import dataclass
from pathlib import Path

from dao.agents.briefing import prepare_briefing
from dao.agents.react import StepLimitError, Workspace, run_react
from dao.config.loader import LoadedAgent
from dao.datasets.dataset import Dataset, Task
from dao.errors import FileError
from dao.execution.journal import TaskJournal
from dao.models.protocol import Model, ModelError
from dao.store.files import digest_text
from dao.tools.jail import Jail
from dao.tools.sandbox import Sandbox
from dao.tools.toolbox import Toolbox
from dao.traces.stored import WRITER
from dao.traces.trace import REACT_AGENT, Answer, Trace


@dataclass(frozen=True)
class TaskRunner:
    agent: LoadedAgent
    model: Model
    dataset: Dataset
    jail: Jail
    run_folder: Path

    async def run(self, task_id: str) -> Trace:
        """Raises FileError only if the run folder can't be written, which no other task would survive either."""
        trace = Trace(task_id=task_id, dialect=WRITER, agent_type=REACT_AGENT, status="running")
        journal, config = TaskJournal(self.run_folder, trace, self.agent.redactor), self.agent.config
        try:
            task = self.dataset.task(task_id)
        except FileError as error:
            journal.start()
            journal.fail("crash", error.portable)
            return trace
        trace.question, trace.question_digest = task.question, digest_text(task.question)
        journal.start()
        try:
            answer = await self._solve(task, journal)
        except TimeoutError:
            journal.fail("timeout", f"Task timed out after {config.task_timeout_seconds:g} seconds.")
        except StepLimitError:
            journal.fail("step_limit", f"The agent did not answer within max_steps ({config.max_steps}).")
        except ModelError as error:
            journal.fail("model_error", f"Model request failed: {error}")
        except FileError:
            raise
        except Exception as error:
            journal.fail("crash", f"{type(error).__name__}: {error}")
        else:
            journal.succeed(answer)
        return trace

    async def _solve(self, task: Task, journal: TaskJournal) -> Answer:
        config = self.agent.config
        sandbox = Sandbox(self.jail, task.context, config.tool_timeout_seconds)
        try:
            async with asyncio.timeout(config.task_timeout_seconds):
                briefing, notices = await prepare_briefing(task, self.agent.instructions, config.max_steps, sandbox)
                journal.trace.notices += notices
                journal.trace.extra |= {"system_prompt": briefing.system, "first_prompt": briefing.prompt}
                workspace = Workspace(config.name, briefing, self.model, Toolbox(sandbox), journal)
                return await run_react(workspace, config.max_steps)
        finally:
            await sandbox.close()
