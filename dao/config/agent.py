"""agent.yaml as a whole."""

import re
from typing import Annotated, Literal, Self

from pydantic import Field, model_validator

from dao.config.blocks import BUILT_IN, CALLABLE_NAME, ClaudeConfig, Evaluations, TestCase, ToolConfig
from dao.config.model import EmbeddingProvider, ModelConfig
from dao.config.strict_model import Seconds, StrictModel
from dao.store.records import AnyCase


class Instructions(StrictModel):
    file: str | None = None
    inline: str | None = None

    @model_validator(mode="after")
    def _exactly_one(self) -> Self:
        if (self.file is None) == (self.inline is None):
            raise ValueError("needs either `file` or `inline`")
        return self


class AgentConfig(StrictModel):
    name: str = Field(min_length=1)
    type: Annotated[Literal["react", "planner", "command", "python"], AnyCase] = "react"
    model: ModelConfig | None = None
    command: list[str] | None = Field(default=None, min_length=1)
    target: str | None = Field(default=None, exclude_if=lambda target: target is None)
    python: str | None = Field(default=None, min_length=1, exclude_if=lambda python: python is None)
    """The interpreter for `target`, if not dao's own."""
    instructions: Instructions | None = None
    max_steps: int = Field(default=16, ge=1, le=10_000)
    max_replans: int = Field(default=2, ge=0)
    task_timeout_seconds: Seconds = 600
    tool_timeout_seconds: Seconds = 120
    tools: list[ToolConfig] = Field(default_factory=list)
    embedding_provider: EmbeddingProvider | None = None
    evaluations: Evaluations | None = None
    test_cases: list[TestCase] = Field(default_factory=list)
    claude: ClaudeConfig | None = None
    document_egress: list[str] | None = None
    """Where a PDF's text may be sent for a decision."""

    @property
    def is_users_program(self) -> bool:
        return self.type in ("command", "python")

    @model_validator(mode="after")
    def _fits_type(self) -> Self:
        if (self.type == "command") != bool(self.command):
            raise ValueError("`type: command` and `command`, such as [python, my_agent.py], go together")
        if (self.type == "python") != bool(self.target) or (self.python and not self.target):
            raise ValueError("`type: python` and `target`, such as my_agent:graph, go together")
        if self.target and not re.fullmatch(r".+:[\w.]+", self.target):
            raise ValueError("target: is a module or a file, a colon and a name, such as my_agent:graph")
        if not self.is_users_program:
            if self.model is None:
                raise ValueError("model: is required")
            if self.claude:
                raise ValueError(f"the {self.type} agent can't use `claude`; only `type: command` takes that")
            for tool in self.tools:
                self._require_usable(tool)
        for block in (self.tools, self.test_cases):
            if len({entry.name for entry in block}) < len(block):
                raise ValueError("two tools, or two test cases, have the same name")
        return self

    def _require_usable(self, tool: ToolConfig) -> None:
        if tool.name in BUILT_IN or not CALLABLE_NAME.fullmatch(tool.name):
            rule = "no built-in tool's, and only letters, digits, _ and -"
            raise ValueError(f"tools: {tool.name!r} needs another name: {rule}")
        if tool.type == "vectorstore" and self.embedding_provider is None:
            raise ValueError(f"tools: {tool.name} needs `embedding_provider`")
        if tool.type == "prompt" and (model := tool.model or self.model) and model.provider == "scripted":
            raise ValueError(f"tools: {tool.name} needs a `model` of its own, which is not scripted")
