"""What the toolbox needs of a tool that it doesn't know."""

from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from dao.models.protocol import ToolSpec


@dataclass(frozen=True)
class ConfiguredTool:
    spec: ToolSpec
    run: Callable[[dict[str, Any], Path], Awaitable[Any]]
    """Gets the arguments and the task's context. It gives JSON, or raises ToolError."""
    checked: dict[str, Any] | None = None
    """The schema that arguments must fit before a call, if not the whole of the spec's."""


def object_schema(properties: dict[str, Any], required: list[str]) -> dict[str, Any]:
    return {"type": "object", "properties": properties, "required": required, "additionalProperties": False}
