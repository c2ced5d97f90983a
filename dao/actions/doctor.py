"""`dao doctor`: tries what a run needs, and says what to do about each thing that doesn't work."""

import asyncio
import os
from collections.abc import Callable, Iterator
from contextlib import closing
from pathlib import Path
from typing import Literal

from pydantic import BaseModel

from dao import wording
from dao.config.agent import AgentConfig
from dao.config.loader import LoadedAgent, load_agent
from dao.config.yaml_file import validate
from dao.databases.session import DatabaseSession
from dao.datasets.layouts import DatasetChoice
from dao.errors import DaoError
from dao.execution.setup import require_runnable
from dao.models.protocol import Briefing, ModelError, ModelReply, ToolSpec
from dao.models.retries import UnavailableError
from dao.store.masking import mask, one_line
from dao.tools.jail import SANDBOX_REMEDY, sandbox_problem

State = Literal["ok", "warning", "problem", "skipped"]
_TOOL = ToolSpec("answer", "Submit a number.", {"type": "object", "properties": {"number": {"type": "integer"}}})
_ASKED = "Call the tool `answer` with the number 7."
_FILLER = "This line only makes the prompt as long as a real task's. " * 700
_SECONDS = 120


class Check(BaseModel):
    subject: str
    state: State
    said: str


def examine(agent_file: Path | None, choice: DatasetChoice) -> list[Check]:
    """Without a file it takes agent.yaml, or else the model that the shipped agents' variables name."""
    agent_file = agent_file or (Path("agent.yaml") if Path("agent.yaml").exists() else None)
    return [*_checked("Agent", lambda: _agent(agent_file)), _sandbox(), *_checked("Data", lambda: _data(choice))]


def _checked(subject: str, checks: Callable[[], Iterator[Check]]) -> Iterator[Check]:
    try:
        yield from checks()
    except DaoError as error:
        yield Check(subject=subject, state="problem", said=mask(str(error)))


def _agent(file: Path | None) -> Iterator[Check]:
    if file:
        require_runnable(agent := load_agent(file))
        yield Check(subject="Agent", state="ok", said=f"{file} is a usable {agent.config.type} agent.")
    elif os.environ.get("MODEL_NAME") and os.environ.get("MODEL_API_URL"):
        model = {
            key: os.environ.get(f"MODEL_{name}")
            for key, name in (("name", "NAME"), ("endpoint", "API_URL"), ("api_key", "API_KEY"))
        }
        config = validate(Path("MODEL_API_URL"), {"name": "doctor", "model": model}, AgentConfig)
        agent = LoadedAgent(config, Path(), None, {}, os.environ)
    else:
        yield Check(subject="Model", state="skipped", said="Name an AGENT.yaml, or set MODEL_NAME and MODEL_API_URL.")
        return
    if agent.config.is_users_program or not agent.config.model or agent.config.model.script:
        yield Check(subject="Model", state="skipped", said="dao calls no model for this agent.")
        return
    yield (called := _tool_call(agent))
    # A server on one's own machines may cut a long prompt in silence. A hosted one refuses it.
    if called.state == "ok" and (agent.config.model.endpoint or "").startswith("http:"):
        yield _long_prompt(agent)


def _tool_call(agent: LoadedAgent) -> Check:
    try:
        reply = asyncio.run(_ask(agent, _ASKED))
    except ModelError as error:
        remedy = " Check that the server is running at model.endpoint." * isinstance(error, UnavailableError)
        return Check(subject="Model", state="problem", said=wording.sentence(one_line(str(error), 1500)) + remedy)
    if (call := reply.calls[0]).malformed or call.name != _TOOL.name:
        said = f"It replied, but called no tool: “{one_line(reply.text or str(call.error), 200)}”"
        return Check(
            subject="Model", state="problem", said=f"{said} Try model.tool_choice: required, or model.tool_calls: text."
        )
    return Check(subject="Model", state="ok", said=f"{reply.model or 'It'} called the tool that it was asked to.")


def _long_prompt(agent: LoadedAgent) -> Check:
    try:
        reply = asyncio.run(_ask(agent, f"{_FILLER}\n{_ASKED}"))
    except ModelError as error:
        said = f"A prompt of {len(_FILLER):,} characters failed: {one_line(str(error), 300)}."
        said += " Give the server a longer context."
        return Check(subject="Context", state="warning", said=said)
    said = reply.notice or f"A prompt of {len(_FILLER):,} characters was taken, with no sign of a cut."
    return Check(subject="Context", state="problem" if reply.notice else "ok", said=said)


async def _ask(agent: LoadedAgent, prompt: str) -> ModelReply:
    from dao.models.openai_chat import OpenAIChat

    assert agent.config.model is not None
    patience = {"max_retries": 0, "request_timeout_seconds": min(_SECONDS, agent.config.model.request_timeout_seconds)}
    model = OpenAIChat(agent.config.model.model_copy(update=patience), agent.redactor)
    try:
        return await model.reply(Briefing("doctor", "You use tools.", prompt, [_TOOL]), [])
    finally:
        await model.close()


def _sandbox() -> Check:
    if problem := sandbox_problem():
        said = f"Model-written code would run with no sandbox, since {problem}. {SANDBOX_REMEDY}"
        return Check(subject="Sandbox", state="warning", said=said)
    return Check(subject="Sandbox", state="ok", said="bubblewrap works.")


def _data(choice: DatasetChoice) -> Iterator[Check]:
    if not choice.names_tasks:
        yield Check(subject="Data", state="skipped", said="Give --dataset, with --database if it needs one.")
        return
    from dao.evaluation.queries import require_database

    dataset = choice.open()
    yield Check(subject="Data", state="ok", said=f"{dataset.name} has {wording.count(len(dataset.task_ids), 'task')}.")
    if dataset.task_root and dataset.task_root.is_file():
        with closing(DatabaseSession()) as session:
            warnings = require_database(dataset, dataset.task_ids, session)
            for address in dataset.databases(dataset.task_ids[0])[:1]:
                tables = session.open(address).tables()
                said = f"{address.name} can be read, and has {wording.count(len(tables), 'table')}."
                yield Check(subject="Database", state="ok" if tables else "warning", said=said)
        yield from (Check(subject="Database", state="warning", said=wording.sentence(one)) for one in warnings)
