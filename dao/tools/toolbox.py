"""The six data tools, as the model sees and calls them."""

import asyncio
import time
from collections.abc import Awaitable, Callable, Mapping, Sequence
from functools import cache
from typing import Annotated, Any, ClassVar, Self

from pydantic import AfterValidator, BaseModel, ConfigDict, Field, ValidationError, model_validator

from dao.config.schemas import schema_violation
from dao.models.protocol import ToolSpec
from dao.sandboxed.limits import OUTPUT_CHARACTERS, cut
from dao.store.files import to_json
from dao.store.records import first_problem
from dao.tables.table import MAX_ROWS, TableTooLargeError, check_size
from dao.tools.configured.protocol import ConfiguredTool
from dao.tools.sandbox import Sandbox, ToolError
from dao.tools.task_database import dialect_name
from dao.traces.trace import AnswerTable, ToolCall
from dao.wording import suggest


def _not_blank(text: str) -> str:
    if not text.strip():
        raise ValueError("is empty")
    return text


NotBlank = Annotated[str, AfterValidator(_not_blank)]


class Tool(BaseModel):
    """A tool is the model of its arguments. Its docstring is the description that the model reads."""

    model_config = ConfigDict(extra="forbid")
    name: ClassVar[str]
    concludes: ClassVar[bool] = False
    """A good call ends the task, or the phase that it is in."""


class ListContext(Tool):
    """List the task's files with their sizes."""

    name = "list_context"


class DescribeData(Tool):
    """Show tables with their columns, types and sample rows: all of them, or the one that you name."""

    name = "describe_data"
    table: str | None = None


class ReadDoc(Tool):
    """Read one page of a text or PDF file."""

    name = "read_doc"
    path: str
    page: int = Field(default=1, ge=1)


class ExecuteSql(Tool):
    """Run DuckDB SQL over every CSV, JSON, Parquet, Excel and SQLite table at once. Dates are text until cast."""

    name = "execute_sql"
    sql: NotBlank


class ExecutePython(Tool):
    """Run Python and get what it prints. Files open by their listed paths, variables persist, pandas is installed,
    and sql("SELECT …") gives a DataFrame."""

    name = "execute_python"
    code: NotBlank


class SubmitAnswer(Tool):
    """Submit the table that answers the question. Give `sql`, whose result is the table, or `columns` and `rows`."""

    name = "answer"
    concludes = True
    sql: str | None = None
    columns: list[str] | None = None
    rows: list[list[str | int | float | bool | None]] | None = None

    @model_validator(mode="after")
    def _one_table(self) -> Self:
        if self.sql and (self.columns or self.rows):
            raise ValueError("give either `sql`, or `columns` and `rows`, not both")
        if not self.sql and (not self.columns or self.rows is None):
            raise ValueError("give either `sql`, or both `columns` and `rows`")
        for number, row in enumerate(self.rows or [], 1):
            if len(row) != len(self.columns or []):
                raise ValueError(f"row {number} has {len(row)} values, and `columns` has {len(self.columns or [])}")
        return self


DATA_TOOLS: tuple[type[Tool], ...] = (ListContext, DescribeData, ReadDoc, ExecuteSql, ExecutePython)


@cache
def tool_spec(tool: type[Tool]) -> ToolSpec:
    schema = tool.model_json_schema()
    properties = {key: _plain(value) for key, value in schema["properties"].items()}
    parameters = {"type": "object", "properties": properties, "required": schema.get("required", [])}
    return ToolSpec(tool.name, " ".join(schema["description"].split()), parameters)


def _plain(schema: dict[str, Any]) -> dict[str, Any]:
    """An optional argument is simply not required: some servers can't take `anyOf` with null."""
    schema = schema["anyOf"][0] if "anyOf" in schema else schema
    return {key: value for key, value in schema.items() if key != "title"}


class Toolbox:
    """Checks and runs a model's tool calls for one task."""

    def __init__(
        self,
        sandbox: Sandbox,
        pdf_was_read: Callable[[str], Awaitable[None]] | None = None,
        configured: Mapping[str, ConfiguredTool] | None = None,
    ) -> None:
        self.sandbox, self._pdf_was_read, self._configured = sandbox, pdf_was_read, configured or {}

    def specs(self, offered: Sequence[type[Tool]]) -> list[ToolSpec]:
        return [*map(self._spec, offered), *(tool.spec for tool in self._configured_with(offered).values())]

    async def run(self, call: ToolCall, offered: Sequence[type[Tool]]) -> AnswerTable | None:
        """Fill in the call's result. Whatever goes wrong becomes an error that the model can act on."""
        try:
            tool = _validated_tool(call, {tool.name: tool for tool in offered}, self._configured_with(offered))
        except ValueError as error:
            call.ok, call.malformed, call.error = False, True, cut(str(error), 1000)
            return None
        started, answer = time.monotonic(), None
        output: Any
        try:
            if isinstance(tool, ConfiguredTool):
                output = await self._run_configured(tool, call.arguments)
            elif isinstance(tool, SubmitAnswer):
                answer = await self._table(tool)
                output = {"status": "submitted", "column_count": len(answer.columns), "row_count": len(answer.rows)}
            elif tool.concludes:
                output = {"status": "recorded"}
            else:
                output = await self.sandbox.call(tool.name, **tool.model_dump())
            call.ok = True
        except ToolError as error:
            output, call.ok, call.error = error.output, False, cut(str(error), 2000)
        finally:
            call.seconds = round(time.monotonic() - started, 4)
        if self._pdf_was_read and call.ok and isinstance(tool, ReadDoc) and tool.path.lower().endswith(".pdf"):
            await self._pdf_was_read(tool.path)
        # The child cuts its own output, but model-written code can change the child.
        text = to_json(output)
        call.output = output if len(text) <= 3 * OUTPUT_CHARACTERS else cut(text, OUTPUT_CHARACTERS)
        return answer

    def _spec(self, tool: type[Tool]) -> ToolSpec:
        if tool is ExecuteSql and (database := self.sandbox.database):
            about = f"Run one {dialect_name(database.address)} statement that only reads, on the task's database."
            return ToolSpec(tool.name, about, tool_spec(tool).parameters)
        return tool_spec(tool)

    def _configured_with(self, offered: Sequence[type[Tool]]) -> Mapping[str, ConfiguredTool]:
        """The configured tools go wherever the data tools do."""
        return self._configured if ExecuteSql in offered else {}

    async def _run_configured(self, tool: ConfiguredTool, arguments: dict[str, Any]) -> Any:
        try:
            async with asyncio.timeout(self.sandbox.call_timeout):
                return await tool.run(arguments, self.sandbox.context)
        except TimeoutError:
            raise ToolError(f"The call was given up at its time limit of {self.sandbox.call_timeout:g} s.") from None

    async def _table(self, tool: SubmitAnswer) -> AnswerTable:
        table = dict(tool)
        if tool.sql:
            limit = {} if self.sandbox.database else {"most_rows": MAX_ROWS + 1}
            table = await self.sandbox.call("whole_result", sql=tool.sql, **limit)
        try:
            answer = AnswerTable.model_validate(table)
            check_size(len(answer.rows), len(answer.columns))
        except TableTooLargeError as error:
            raise ToolError(f"The answer {error}.") from None
        except ValidationError:
            raise ToolError("The query gave no table.") from None
        return answer


def _validated_tool(
    call: ToolCall, offered: dict[str, type[Tool]], configured: Mapping[str, ConfiguredTool]
) -> Tool | ConfiguredTool:
    name = call.name or ""
    if name in configured:
        schema = configured[name].checked or configured[name].spec.parameters
        if problem := schema_violation(call.arguments, schema | {"type": "object"}):
            raise ValueError(f"Wrong arguments ({problem}).")
        return configured[name]
    if (tool := offered.get(name)) is None:
        raise ValueError(f"There is no tool {call.name!r} here. {suggest(name, [*offered, *configured])}")
    takes = f"{tool.name} takes {', '.join(tool.model_fields) or 'no arguments'}."
    if not isinstance(call.arguments, dict):
        raise ValueError(f"The arguments must be a JSON object. {takes}")
    try:
        return tool.model_validate(call.arguments)
    except ValidationError as error:
        raise ValueError(f"Wrong arguments ({first_problem(error)}). {takes}") from None
