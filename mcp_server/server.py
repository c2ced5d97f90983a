"""An MCP server whose tools take only the arguments that they name, and give capped, cleaned replies."""

import functools
import inspect
from collections.abc import Callable, Container, Iterator
from contextlib import contextmanager
from typing import Any, TypeVar

from mcp.server import MCPServer
from mcp.server.mcpserver import Context
from mcp.server.mcpserver.exceptions import ToolError
from mcp.types import CallToolResult, InputRequiredResult, TextContent, Tool, ToolAnnotations

from dao import __version__
from dao.errors import DaoError
from dao.store.masking import excerpt
from mcp_server.replies import Page, Reply, as_text, capped_document
from mcp_server.terms import in_tool_terms

_LONGEST_ERROR = 2_000
Function = TypeVar("Function", bound=Callable[..., Any])


def tool(
    *, writes: bool = False, destructive: bool = False, idempotent: bool = False, calls_models: bool = False
) -> Callable[[Function], Function]:
    """Marks a method as a tool. Its docstring is what the model reads."""

    def mark(function: Function) -> Function:
        function.__dict__["hints"] = ToolAnnotations(
            read_only_hint=not writes,
            destructive_hint=destructive if writes else None,
            idempotent_hint=idempotent if writes else None,
            open_world_hint=calls_models,
        )
        return function

    return mark


class Server(MCPServer[Any]):
    def __init__(self, instructions: str, clean: Callable[[str], str], hide_gold: bool, **options: Any) -> None:
        """`clean` is applied to every text that goes out."""
        super().__init__("dao", instructions=instructions, version=__version__, log_level="WARNING", **options)
        self.clean, self._hide_gold = clean, hide_gold
        self._arguments: dict[str, list[str]] = {}

    def add_group(self, group: object, read_only: bool = False, left_out: Container[str] = ()) -> None:
        """Offers the group's `@tool` methods, or with `read_only` those that write nothing."""
        for name, function in vars(type(group)).items():
            hints: ToolAnnotations | None = getattr(function, "hints", None)
            if hints and (hints.read_only_hint or not read_only) and name not in left_out:
                method = getattr(group, name)
                self._arguments[name] = [word for word in inspect.signature(method).parameters if word != "ctx"]
                self.add_tool(self._replying(method), description=" ".join(method.__doc__.split()), annotations=hints)

    async def list_tools(self) -> list[Tool]:
        return [
            one.model_copy(update={"input_schema": _lean(one.input_schema), "output_schema": _keys(one.output_schema)})
            for one in await super().list_tools()
        ]

    async def call_tool(
        self, name: str, arguments: dict[str, Any], context: Context[Any, Any] | None = None
    ) -> CallToolResult | InputRequiredResult:
        try:
            if (known := self._arguments.get(name)) is None:
                raise ToolError(f"This server has no tool {name!r}. It has: {', '.join(self._arguments)}.")
            # The SDK would drop a misspelt argument, and launch_run would then run every task.
            if unknown := arguments.keys() - set(known):
                raise ToolError(f"{name} has no argument {min(unknown)!r}. It takes: {', '.join(known)}.")
            given = {key: value for key, value in arguments.items() if value is not None}
            return await super().call_tool(name, given, context)
        except ToolError as error:
            error.args = (excerpt(self.clean(str(error)), _LONGEST_ERROR),)
            raise

    def _replying(self, method: Callable[..., Any]) -> Callable[..., Any]:
        def result(reply: Reply) -> CallToolResult:
            document = capped_document(reply, self.clean)
            text = TextContent(type="text", text=as_text(reply.for_reading(document)))
            return CallToolResult(content=[text], structured_content=document)

        def in_a_thread(**arguments: Any) -> CallToolResult:
            with _explained(self._hide_gold):
                return result(method(**arguments))

        async def in_the_loop(**arguments: Any) -> CallToolResult:
            with _explained(self._hide_gold):
                return result(await method(**arguments))

        return functools.wraps(method)(in_the_loop if inspect.iscoroutinefunction(method) else in_a_thread)


@contextmanager
def _explained(hide_gold: bool) -> Iterator[None]:
    """Only a ToolError's message reaches the client."""
    try:
        yield
    except (DaoError, OSError) as error:
        raise ToolError(in_tool_terms(str(error), hide_gold)) from None


def _keys(schema: dict[str, Any] | None) -> dict[str, Any]:
    """Only its own keys. A reply explains itself, so a client's context needn't hold its whole form."""
    own = [name for name in (schema or {}).get("properties", ()) if name not in Page.model_fields]
    return {"type": "object", "properties": {name: {} for name in own}}


def _lean(schema: dict[str, Any]) -> dict[str, Any]:
    """An optional argument is simply not required. That saves tokens, and some clients can't take `anyOf` with null."""

    def plain(argument: dict[str, Any]) -> dict[str, Any]:
        argument = argument | argument.get("anyOf", [{}])[0]
        is_empty = argument.get("default") in (None, "", [], False)
        return {key: value for key, value in argument.items() if key != "anyOf" and not (key == "default" and is_empty)}

    properties = {name: plain(argument) for name, argument in schema.get("properties", {}).items()}
    return schema | {"properties": properties, "additionalProperties": False}
