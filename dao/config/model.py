"""A model endpoint, as agent.yaml describes it."""

import re
from typing import Annotated, Literal, Self
from urllib.parse import urlsplit

from pydantic import AfterValidator, Field, JsonValue, SecretStr, field_validator, model_validator

from dao.config.strict_model import Seconds, StrictModel
from dao.store.records import AnyCase, Prices

OPENAI_ENDPOINT = "https://api.openai.com/v1"


def _check_url(text: str) -> str:
    url = urlsplit(text.strip())
    if url.scheme not in ("http", "https") or not url.hostname or url.port == 0:
        raise ValueError("must be an http or https URL, such as http://127.0.0.1:8000/v1")
    if url.path.rstrip("/").endswith("/chat/completions"):
        raise ValueError("must end before /chat/completions, usually in /v1")
    return text.strip()


Url = Annotated[str, AfterValidator(_check_url)]


class _ServiceConfig(StrictModel):
    endpoint: Url | None = None
    api_version: str | None = None
    api_key: SecretStr | None = None

    @field_validator("api_key")
    @classmethod
    def _fits_a_header(cls, key: SecretStr | None) -> SecretStr | None:
        text = key.get_secret_value().strip() if key else ""
        if not (text.isascii() and text.isprintable()):
            raise ValueError("may hold only printable ASCII characters")
        if re.fullmatch(r"\$[A-Z_][A-Z0-9_]*|%\w+%|\$env:\w+|\$\{.*\}", text):
            raise ValueError("a variable needs braces around its bare name, as in ${MODEL_API_KEY}")
        return SecretStr(text) if text else None

    def _require_azure_fields(self) -> None:
        if not self.endpoint or not self.api_version:
            raise ValueError("azure_openai needs `endpoint` and `api_version`")


class EmbeddingProvider(_ServiceConfig):
    provider: Annotated[Literal["openai", "azure_openai"], AnyCase] = "openai"
    name: str

    @model_validator(mode="after")
    def _fits_provider(self) -> Self:
        if self.provider == "azure_openai":
            self._require_azure_fields()
        return self


class ModelConfig(_ServiceConfig):
    provider: Annotated[Literal["openai", "azure_openai", "scripted"], AnyCase] = "openai"
    name: str | None = None
    temperature: float | None = Field(default=None, ge=0, le=2)
    max_tokens: int | None = Field(default=None, gt=0)
    api: Annotated[Literal["chat", "responses"], AnyCase] = Field(default="chat", exclude_if=lambda api: api == "chat")
    reasoning_effort: Annotated[str, AnyCase] | None = Field(default=None, exclude_if=lambda effort: effort is None)
    extra_body: dict[str, JsonValue] | None = Field(default=None, exclude_if=lambda body: body is None)
    tool_calls: Annotated[Literal["native", "text"], AnyCase] = "native"
    tool_choice: Annotated[Literal["auto", "required"], AnyCase] | None = None
    max_retries: int = Field(default=5, ge=0, le=100)
    request_timeout_seconds: Seconds = 240
    script: str | None = None
    prices: Prices | None = None

    @model_validator(mode="after")
    def _fits_provider(self) -> Self:
        if (self.provider == "scripted") != bool(self.script):
            raise ValueError("the scripted provider needs `script`, the file of replies, and no other takes it")
        if taken := {"model", "messages", "input", "tools", "stream"} & {*(self.extra_body or ())}:
            raise ValueError(f"extra_body can't have `{min(taken)}`, which dao sets itself")
        if self.provider != "scripted" and not self.name:
            raise ValueError("needs `name`, the model to ask for")
        if self.provider == "azure_openai":
            self._require_azure_fields()
        return self
