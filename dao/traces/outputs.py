"""Recognises tables in tool output."""

from typing import Any, NamedTuple


class OutputTable(NamedTuple):
    columns: list[Any]
    rows: list[list[Any]]
    rest: dict[str, Any]
    """The output's other keys."""


def output_table(output: object) -> OutputTable | None:
    """A table is either {columns, rows}, or a list of records with the same keys."""
    if isinstance(output, list) and output and isinstance(output[0], dict) and output[0]:
        if all(isinstance(record, dict) and record.keys() == output[0].keys() for record in output):
            return OutputTable(list(output[0]), [[record[key] for key in output[0]] for record in output], {})
        return None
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
