"""Any endpoint that speaks OpenAI's chat completions."""

from collections.abc import Sequence
from dataclasses import asdict
from typing import Any
from urllib.parse import parse_qsl, urlsplit

import openai
from pydantic import ValidationError

from dao.config.agent import OPENAI_ENDPOINT, ModelConfig
from dao.models.chat_messages import Completion, to_messages, to_reply
from dao.models.protocol import Briefing, ModelError, Reply
from dao.store.files import parse_json
from dao.store.records import first_problem
from dao.store.redaction import Redactor
from dao.traces.trace import Step

# The SDK is the one place that retries: 408, 409, 429, 5xx and lost connections, with back-off and Retry-After.
RETRIES = 4


class OpenAIChat:
    def __init__(self, config: ModelConfig, redactor: Redactor) -> None:
        url = urlsplit(config.endpoint or OPENAI_ENDPOINT)
        self._native, self._redactor = config.tool_calls == "native", redactor
        self._place = url.netloc.rpartition("@")[2]
        self._client = openai.AsyncOpenAI(
            base_url=url._replace(query="").geturl(),
            default_query=dict(parse_qsl(url.query)),
            # Given no key, the SDK would send OPENAI_API_KEY to whatever endpoint this is.
            api_key=config.api_key.get_secret_value() if config.api_key else "EMPTY",
            max_retries=RETRIES,
        )
        # OpenAI's reasoning models refuse max_tokens, and many compatible servers know nothing else.
        limit = "max_completion_tokens" if url.hostname == urlsplit(OPENAI_ENDPOINT).hostname else "max_tokens"
        settings = {"model": config.name, "temperature": config.temperature, limit: config.max_tokens}
        settings["tool_choice"] = config.tool_choice if self._native else None
        self._settings: dict[str, Any] = {key: value for key, value in settings.items() if value is not None}

    async def reply(self, briefing: Briefing, steps: Sequence[Step]) -> Reply:
        request: dict[str, Any] = self._settings | {"messages": to_messages(briefing, steps, self._native)}
        if self._native:
            request["tools"] = [{"type": "function", "function": asdict(tool)} for tool in briefing.tools]
        try:
            body = (await self._client.chat.completions.with_raw_response.create(**request)).http_response.text
        except openai.APIStatusError as error:
            raise ModelError(f"HTTP {error.status_code}: {self._quote(error.response.text)}") from None
        except openai.APIError as error:
            raise ModelError(f"no reply from {self._place}: {error.message} {error.__cause__ or ''}".strip()) from None
        try:
            return to_reply(Completion.model_validate(parse_json(body)), steps, self._native)
        except ValueError as error:
            problem = first_problem(error) if isinstance(error, ValidationError) else "not JSON"
            raise ModelError(f"the reply is no chat completion ({problem}): {self._quote(body)}") from None

    async def close(self) -> None:
        await self._client.close()

    def _quote(self, body: str) -> str:
        # Redact before cutting: half an echoed key would no longer be recognised.
        return self._redactor.text(body)[:1000]
