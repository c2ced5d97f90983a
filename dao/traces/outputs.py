"""Recognises tables in tool output."""

from typing import Any, NamedTuple


class OutputTable(NamedTuple):
    columns: list[Any]
    rows: list[list[Any]]
    rest: dict[str, Any]
    """The output's other keys."""


def output_table(output: object) -> OutputTable | None:
    if not isinstance(output, dict):
        return None
    columns, rows = output.get("columns"), output.get("rows")
    if not isinstance(columns, list) or not isinstance(rows, list) or not columns:
        return None
    if not all(isinstance(row, list) and len(row) == len(columns) for row in rows):
        return None
    return OutputTable(columns, rows, {key: value for key, value in output.items() if key not in ("columns", "rows")})


def printed_text(output: object) -> str | None:
    """What a code tool printed."""
    if isinstance(output, dict):
        output = output.get("stdout", output.get("output"))
    return output if isinstance(output, str) else None
