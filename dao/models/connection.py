"""A client for an OpenAI-compatible endpoint, Azure's among them. It never retries and has no timeout of its own."""

import re
from typing import Any
from urllib.parse import parse_qsl, urlsplit

import httpx2
import openai

from dao.config.model import OPENAI_ENDPOINT, EmbeddingProvider, ModelConfig
from dao.models.responses import responses_request

_HOSTED_BY_OPENAI_OR_AZURE = re.compile(r"([^/]+\.)?api\.openai\.com(/|$)|[^/]+\.azure\.com/openai/v1")


class Connection:
    def __init__(self, config: ModelConfig | EmbeddingProvider, follow_redirects: bool = True) -> None:
        url = urlsplit(config.endpoint or OPENAI_ENDPOINT)
        self.place = url.netloc.rpartition("@")[2]
        self._uses_responses = isinstance(config, ModelConfig) and config.api == "responses"
        self._extra = (config.extra_body or {}) if isinstance(config, ModelConfig) else {}
        # Given no key, the SDK would send one from the environment to whatever endpoint this is.
        key = config.api_key.get_secret_value() if config.api_key else "EMPTY"
        is_azure = config.provider == "azure_openai"
        options: dict[str, Any] = {
            "default_query": dict(parse_qsl(url.query)),
            "api_key": key,
            # Otherwise one in OPENAI_CUSTOM_HEADERS wins over the key.
            "default_headers": {"Authorization": openai.omit if is_azure else f"Bearer {key}"},
            "max_retries": 0,
            "timeout": None,
            "http_client": openai.DefaultAsyncHttpxClient(follow_redirects=follow_redirects),
        }
        base = url._replace(query="").geturl()
        self._client = (
            openai.AsyncAzureOpenAI(azure_endpoint=base, api_version=config.api_version, **options)
            if is_azure
            else openai.AsyncOpenAI(base_url=base, **options)
        )

    async def complete(self, request: dict[str, Any]) -> httpx2.Response:
        # As extra_body, the request is sent as it is. Otherwise the SDK walks all of it for each call.
        if self._uses_responses:
            respond, body = self._client.responses.with_raw_response.create, responses_request(request) | self._extra
            return (await respond(model=request["model"], extra_body=body)).http_response
        create = self._client.chat.completions.with_raw_response.create
        return (await create(model=request["model"], messages=[], extra_body=request | self._extra)).http_response

    async def embed(self, model: str, texts: list[str]) -> httpx2.Response:
        create = self._client.embeddings.with_raw_response.create
        return (await create(model=model, input=texts, encoding_format="float")).http_response

    async def close(self) -> None:
        await self._client.close()


def chat_settings(config: ModelConfig) -> dict[str, Any]:
    # OpenAI's reasoning models refuse max_tokens, and many compatible servers know nothing else.
    url = urlsplit(config.endpoint or OPENAI_ENDPOINT)
    is_recent = (
        (config.api_version or "") >= "2024-09"
        if config.provider == "azure_openai"
        else _HOSTED_BY_OPENAI_OR_AZURE.match(f"{url.hostname}{url.path}")
    )
    settings = {
        "model": config.name,
        "temperature": config.temperature,
        "reasoning_effort": config.reasoning_effort,
        "max_completion_tokens" if is_recent else "max_tokens": config.max_tokens,
    }
    return {key: value for key, value in settings.items() if value is not None}
