"""Any endpoint that speaks OpenAI's chat completions or responses, Azure's among them."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from typing import Any

from dao.config.model import ModelConfig
from dao.models.chat_messages import Completion, to_messages, to_reply, wire_tool
from dao.models.connection import Connection, chat_settings
from dao.models.protocol import AccessError, Briefing, ModelReply, malformed_call
from dao.models.refusals import ToolUseError
from dao.models.requests import Requester
from dao.models.retries import OutageCounter, UnavailableError
from dao.store.files import to_json
from dao.store.redaction import Redactor
from dao.traces.trace import Step

# After so many tasks in a row the endpoint is taken to be down, and the run stops rather than fail all the rest.
_OUTAGE = 3
_SMALLEST_CONTEXT, _MOST_CHARACTERS_A_TOKEN = 500, 7
_CUT = (
    "The server counted too few tokens for the prompt, so it seems to cut prompts short. "
    "Give it a longer context; for Ollama, start it with OLLAMA_CONTEXT_LENGTH=64000."
)


class OpenAIChat:
    def __init__(self, config: ModelConfig, redactor: Redactor, outage: OutageCounter | None = None) -> None:
        self._config, self._native, self._outage = config, config.tool_calls == "native", outage or OutageCounter()
        self._connection, seconds = Connection(config), config.request_timeout_seconds
        self._requester = Requester(
            self._connection.place, seconds, config.max_retries, redactor, config.extra_body or ()
        )
        self._sizes: dict[str, tuple[int, int]] = {}
        """The characters and tokens of each task's last prompt."""

    async def reply(self, briefing: Briefing, steps: Sequence[Step]) -> ModelReply:
        request: dict[str, Any] = {"messages": to_messages(briefing, steps, self._native)}
        if self._native:
            request["tools"] = [wire_tool(tool) for tool in briefing.tools]
            request |= {"tool_choice": self._config.tool_choice} if self._config.tool_choice else {}
        try:
            reply = to_reply(await self._ask(request, briefing.on_retry), steps, self._native)
        except ToolUseError as error:
            return ModelReply(
                [malformed_call(f"The tool call could not be read: {error}")], error.written, error.written
            )
        return replace(reply, notice=_CUT if self._was_cut(briefing.task_id, request, reply.input_tokens) else None)

    async def complete(self, prompt: str) -> Completion:
        return await self._ask({"messages": [{"role": "user", "content": prompt}]}, lambda cause: None)

    async def close(self) -> None:
        await self._connection.close()

    def _was_cut(self, task_id: str, request: dict[str, Any], tokens: int | None) -> bool:
        """The server counts far too few tokens for the prompt, or no more than for a shorter one."""
        if not tokens or tokens < _SMALLEST_CONTEXT:
            return False
        size = len(" ".join(" ".join(message.get("content") or "" for message in request["messages"]).split()))
        tools_size = len(to_json(request.get("tools")))
        earlier_size, earlier_tokens = self._sizes.get(task_id, (size + tools_size, 0))
        self._sizes[task_id] = size + tools_size, tokens
        return size > _MOST_CHARACTERS_A_TOKEN * tokens or (
            size + tools_size > earlier_size + 1000 and tokens <= earlier_tokens
        )

    async def _ask(self, request: dict[str, Any], on_retry: Callable[[str], None]) -> Completion:
        send = partial(self._connection.complete, chat_settings(self._config) | request)
        try:
            completion = await self._requester.fetch(send, Completion, "chat completion", on_retry)
        except UnavailableError as error:
            self._outage.in_a_row += 1
            if self._outage.in_a_row >= _OUTAGE:
                raise AccessError(str(error)) from None
            raise
        self._outage.in_a_row = 0
        return completion
