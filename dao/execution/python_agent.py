"""The python agent: a function or a compiled graph, which a command of ours calls in a process of its own."""

import os
import sys
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from dao.datasets.dataset import AgentTask
from dao.errors import DaoError, FileError
from dao.execution.child import call_target
from dao.execution.command import CommandAgent
from dao.execution.telemetry import trace_in
from dao.store.files import parse_json, read_json, to_json, to_utf8
from dao.traces.chat.conversation import DIALECT, messages_in, read_conversation
from dao.traces.final_answer import answer_of, has_answer_key
from dao.traces.foreign_json import as_text
from dao.traces.spans.otlp import SpanPool
from dao.traces.trace import Trace


@dataclass(frozen=True)
class PythonAgent(CommandAgent):
    @property
    def program(self) -> str:
        return os.path.expanduser(self.agent.config.python or sys.executable)

    def command(self, task: AgentTask, private: Path) -> list[str]:
        about = {"question": task.question, "task_id": task.id, "evidence": task.evidence, "guidance": task.guidance}
        (private / "task.json").write_bytes(to_utf8(to_json(about | {"instructions": self.agent.instructions})))
        return [self.program, "-u", call_target.__file__, self.agent.config.target or "", str(private)]

    def traces(self, task: AgentTask, private: Path) -> list[Trace]:
        recorded = SpanPool()
        with suppress(FileNotFoundError), (private / call_target.SPANS).open(encoding="utf-8") as lines:
            for line in lines:
                with suppress(ValueError):  # A kill may cut the last one off.
                    recorded.add(parse_json(line))
        returned, timed = self._returned(private, task.id), trace_in(recorded, task.id)
        if returned and timed:  # Only the spans know when each step ran, and inside which.
            returned.steps = []
        return [*filter(None, [returned, timed])]

    def lack_of_an_answer(self, task: AgentTask) -> str:
        return f"{self.agent.config.target} returned no answer."

    def _returned(self, private: Path, task_id: str) -> Trace | None:
        if not (private / call_target.RETURNED).exists():
            return None
        trace = Trace(task_id=task_id, dialect=DIALECT, agent_type=None, status="succeeded")
        try:
            document = read_json(private / call_target.RETURNED)
        except FileError as error:
            trace.failure_reason = f"What {self.agent.config.target} returned {error.cause}."
            return trace
        if cause := document.get("unusable"):
            raise DaoError(f"The agent's target {self.agent.config.target} can't be used. {cause}")
        value = document["value"]
        if isinstance(value, dict) and value.get("__interrupt__"):
            trace.failure_reason = "The graph was interrupted, and waits for an input that dao can't give."
        elif messages := messages_in(value):
            trace = read_conversation(messages, task_id, value)
            # Beside messages, keys such as `result` are mostly a graph's own notes.
            stated = answer_of(value) if has_answer_key(value) else None
            trace.answer = trace.answer or stated
            if trace.answer and stated:
                trace.answer.sql = trace.answer.sql or stated.sql
        elif isinstance(value, dict) and value.get("error") and not has_answer_key(value):
            trace.failure_reason = f"{self.agent.config.target} returned the error: {as_text(value['error'])[:500]}"
        else:
            trace.answer = answer_of(value)
        return trace
