"""Any endpoint that speaks OpenAI's chat completions, Azure's among them."""

import asyncio
import re
from collections.abc import Sequence
from dataclasses import asdict
from typing import Any

import openai
from pydantic import ValidationError

from dao.config.model import ModelConfig
from dao.models.chat_messages import Completion, to_messages, to_reply
from dao.models.connection import Connection, chat_settings
from dao.models.protocol import AccessError, Briefing, ModelError, Reply
from dao.models.retries import PassingError, UnavailableError, retry_after, with_retries
from dao.store.files import parse_json
from dao.store.records import first_problem
from dao.store.redaction import Redactor
from dao.traces.trace import Step

# After so many tasks in a row the endpoint is taken to be down, and the run stops rather than fail all the rest.
_OUTAGE = 3
_LONGEST_WAIT = 90
_ABOUT_ACCESS = {
    400: re.compile(r"api.key (?:is )?(?:not valid|invalid|expired)|credit balance", re.IGNORECASE),
    403: re.compile(r"key|auth|permission|access|quota|billing", re.IGNORECASE),
}
_ABOUT_QUOTA = re.compile(r"quota|billing|balance|credit", re.IGNORECASE)


class OpenAIChat:
    def __init__(self, config: ModelConfig, redactor: Redactor) -> None:
        self._config, self._native, self._redactor = config, config.tool_calls == "native", redactor
        self._unavailable_in_a_row = 0
        self._connection = Connection(config)
        self._place = self._connection.place
        choice = {"tool_choice": config.tool_choice} if self._native and config.tool_choice else {}
        self._settings = chat_settings(config) | choice

    async def reply(self, briefing: Briefing, steps: Sequence[Step]) -> Reply:
        request: dict[str, Any] = self._settings | {"messages": to_messages(briefing, steps, self._native)}
        if self._native:
            request["tools"] = [{"type": "function", "function": asdict(tool)} for tool in briefing.tools]
        try:
            reply = await with_retries(
                lambda: self._ask(request, steps), self._config.max_retries, briefing.note_setback
            )
        except UnavailableError as error:
            self._unavailable_in_a_row += 1
            if self._unavailable_in_a_row >= _OUTAGE:
                raise AccessError(str(error)) from None
            raise
        self._unavailable_in_a_row = 0
        return reply

    async def close(self) -> None:
        await self._connection.close()

    async def _ask(self, request: dict[str, Any], steps: Sequence[Step]) -> Reply:
        limit = self._config.request_timeout_seconds
        try:
            # The SDK's own timeout is for each read, which a server that drips bytes never reaches.
            async with asyncio.timeout(limit):
                body = (await self._connection.complete(request)).text
        except TimeoutError:
            raise PassingError(f"no reply from {self._place} within {limit:g} s", None, UnavailableError) from None
        except openai.APIStatusError as error:
            raise self._refusal(error) from None
        except openai.APIError as error:
            cause = self._quote(str(error.__cause__ or error.message))
            raise PassingError(f"the connection to {self._place} failed: {cause}", None, UnavailableError) from None
        try:
            return to_reply(Completion.model_validate(parse_json(body)), steps, self._native)
        except ValueError as error:
            problem = first_problem(error) if isinstance(error, ValidationError) else "not JSON"
            raise PassingError(f"the reply is no chat completion ({problem}): {self._quote(body)}") from None

    def _refusal(self, error: openai.APIStatusError) -> ModelError:
        status, body = error.status_code, error.response.text
        message = f"HTTP {status}: {self._quote(body)}"
        # A 400 or 403 may also be about this task's content, which must not stop the other tasks.
        if status in (401, 402) or (status in _ABOUT_ACCESS and _ABOUT_ACCESS[status].search(body)):
            return AccessError(message)
        if status == 404:
            return AccessError(f"{message}. Check model.name, and model.endpoint, which usually ends in /v1.")
        if status in (408, 409, 429) or status >= 500:
            pause = retry_after(error.response.headers)
            if pause and pause > _LONGEST_WAIT:
                return AccessError(f"{message}. It asks for a pause of {pause:.0f} s.")
            # Some providers call their per-minute limit a quota, so only one that outlasts the retries is exhausted.
            if status == 429 and _ABOUT_QUOTA.search(body):
                return PassingError(message, pause, AccessError)
            return PassingError(message, pause, UnavailableError if status in (429, 502, 503, 504) else ModelError)
        return ModelError(message)

    def _quote(self, body: str) -> str:
        # Redact before cutting: half an echoed key would no longer be recognised.
        return self._redactor.text(body)[:1000]
