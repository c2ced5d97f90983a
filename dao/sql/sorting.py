"""Rewrites how each SELECT of a query sorts, to show whether a tie or the place of nulls decides its result."""

from collections.abc import Iterable

from dao.sql.outline import Block, Outline
from dao.sql.resolution import sort_value

Replacement = tuple[int, int, str]
"""From where to where in the text, and what comes in its place."""


def replaced(query: Outline, replacements: Iterable[Replacement]) -> str:
    """Insertions at one place keep their order."""
    text = query.sql
    for start, end, new in sorted(replacements, key=lambda one: one[:2])[::-1]:
        text = text[:start] + new + text[end:]
    return text


def instead_of(query: Outline, span: range, new: str) -> Replacement:
    return query.terms[span[0]].start, query.terms[span[-1]].end, new


def after(query: Outline, span: range, new: str) -> Replacement:
    return query.terms[span[-1]].end, query.terms[span[-1]].end, new


def limited_blocks(query: Outline) -> list[Block]:
    return [block for block in query.blocks if "limit" in block.clauses]


def tie_breakers(query: Outline, reverse: bool, width: int) -> list[Replacement]:
    """Every column becomes a last sort key, wherever the order counts. `width` is that of the whole result."""
    # Only DuckDB leaves nulls at the same end in both directions.
    direction = (" DESC NULLS FIRST" if query.dialect == "duckdb" else " DESC") if reverse else ""
    found = []
    for block in query.blocks:
        is_sorted, limit = "order by" in block.clauses, block.clauses.get("limit")
        if limit or (is_sorted and not block.parent):
            columns = _width(query, block) if block.parent else width
            keys = ", ".join(f"{number}{direction}" for number in range(1, columns + 1))
            if is_sorted:
                found.append(after(query, block.clauses["order by"].span, f", {keys}"))
            elif limit:
                start = query.terms[limit.span.start].start
                found.append((start, start, f"ORDER BY {keys} "))
    return found


def nulls_last(query: Outline, key: range) -> Replacement:
    """For an item of ORDER BY. MySQL has no NULLS LAST."""
    if query.dialect != "mysql":
        return after(query, key, " NULLS LAST")
    first, value = query.terms[key.start], sort_value(query, key)
    return first.start, first.start, f"({query.text(first.refers_to or value)}) IS NULL, "


def _width(query: Outline, block: Block) -> int:
    first, width = block.branches[0], 0
    for item in first.items("select"):
        term = query.terms[item[-1]]
        if len(item) == 1 and term.value == "*":
            named = (one for one in first.sources if term.qualifier in (None, query.terms[one.declaration[-1]].value))
            width += sum(len(source.columns) for source in named)
        else:
            width += 1
    return max(width, 1)
