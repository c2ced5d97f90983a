"""The models of agent.yaml. They are closed: an unknown key is a typo."""

import difflib
from typing import Annotated, Any, Literal, Self
from urllib.parse import urlsplit

from pydantic import BaseModel, ConfigDict, Field, SecretStr, field_validator, model_validator

from dao.store.records import AnyCase, Prices

OPENAI_ENDPOINT = "https://api.openai.com/v1"

Seconds = Annotated[float, Field(gt=0, allow_inf_nan=False)]


class Closed(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, coerce_numbers_to_str=True, hide_input_in_errors=True)

    @model_validator(mode="before")
    @classmethod
    def _name_typos(cls, given: Any) -> Any:
        unknown = [str(key) for key in given if key not in cls.model_fields] if isinstance(given, dict) else []
        if unknown:
            close = difflib.get_close_matches(unknown[0].lower(), cls.model_fields, 1)
            hint = f"did you mean `{close[0]}`?" if close else f"the keys here are {', '.join(cls.model_fields)}"
            raise UnknownKeyError(unknown[0], hint)
        return given


class UnknownKeyError(ValueError):
    def __init__(self, key: str, hint: str) -> None:
        super().__init__(f"unknown key; {hint}")
        self.key = key


class ModelConfig(Closed):
    provider: Annotated[Literal["openai", "scripted"], AnyCase] = "openai"
    name: str | None = None
    endpoint: str | None = None
    api_key: SecretStr | None = None
    temperature: float | None = Field(default=None, ge=0, le=2)
    max_tokens: int | None = Field(default=None, gt=0)
    tool_calls: Annotated[Literal["native", "text"], AnyCase] = "native"
    tool_choice: Annotated[Literal["auto", "required"], AnyCase] | None = None
    script: str | None = None
    prices: Prices | None = None

    @field_validator("endpoint")
    @classmethod
    def _is_url(cls, endpoint: str | None) -> str | None:
        if endpoint is None:
            return None
        url = urlsplit(endpoint.strip())
        if url.scheme not in ("http", "https") or not url.hostname or url.port == 0:
            raise ValueError("must be an http or https URL, such as http://127.0.0.1:8000/v1")
        if url.path.rstrip("/").endswith("/chat/completions"):
            raise ValueError("must end before /chat/completions, usually in /v1")
        return endpoint.strip()

    @field_validator("api_key")
    @classmethod
    def _fits_a_header(cls, key: SecretStr | None) -> SecretStr | None:
        text = key.get_secret_value().strip() if key else ""
        if not (text.isascii() and text.isprintable()):
            raise ValueError("may hold only printable ASCII characters")
        return SecretStr(text) if text else None

    @model_validator(mode="after")
    def _fits_provider(self) -> Self:
        if self.provider == "scripted" and not self.script:
            raise ValueError("the scripted provider needs `script`, the file of replies")
        if self.provider == "openai" and self.script:
            raise ValueError("`script` needs `provider: scripted`")
        if self.provider == "openai" and not self.name:
            raise ValueError("needs `name`, the model to ask for")
        return self


class Instructions(Closed):
    file: str | None = None
    inline: str | None = None

    @model_validator(mode="after")
    def _exactly_one(self) -> Self:
        if (self.file is None) == (self.inline is None):
            raise ValueError("needs either `file` or `inline`")
        return self


class AgentConfig(Closed):
    name: str = Field(min_length=1)
    type: Annotated[Literal["react"], AnyCase] = "react"
    model: ModelConfig
    instructions: Instructions | None = None
    max_steps: int = Field(default=16, ge=1, le=10_000)
    task_timeout_seconds: Seconds = 600
    tool_timeout_seconds: Seconds = 120
