"""`empty_gold`: gold finds nothing, and which condition empties it."""

import re
from collections.abc import Sequence

from sqlglot import TokenType as Kind

from dao.auditing.gold_query import GoldQuery
from dao.databases.protocol import Limits, QueryError, QueryResult
from dao.explaining.spelling import CLOSE, nearest
from dao.sql.outline import Outline
from dao.sql.resolution import expression, is_aggregate, linked_columns
from dao.sql.sorting import instead_of, replaced
from dao.tables.cells import NULL, normalise, parse_number
from dao.tables.table import Table
from dao.wording import listing, quoted_code

_ASKS_FOR_A_COUNT = re.compile(
    r"\bhow many\b|(?:^|\b(?:the|total) )number of\b|(?<![a-z])count(?![a-z])", re.IGNORECASE
)
_PROBE = Limits(seconds=3, rows=50)
_MOST_CONDITIONS = 30


def empty_table(gold: Table, question: str) -> str | None:
    """For gold that is no query."""
    if not gold.height:
        return "Gold has no rows, so any answer that finds nothing passes."
    if all(normalise(cell) == NULL for column in gold.columns for cell in column):
        return "Gold has only nulls, so any answer that finds nothing passes."
    is_zero = (gold.height, gold.width) == (1, 1) and parse_number(gold.columns[0][0].strip()) == 0
    if is_zero and _ASKS_FOR_A_COUNT.search(f"{question} {gold.header[0]}"):
        return "Gold is a count of 0, so any answer that counts nothing passes."
    return None


def empty_result(gold: GoldQuery) -> str | None:
    if (nothing := _nothing(gold, gold.result)) is None:
        return None
    return f"Gold gives {nothing}, so any query that finds nothing passes. {_why(gold)}".strip()


def _nothing(gold: GoldQuery, result: QueryResult) -> str | None:
    if not result.rows:
        return "no rows"
    if all(value is None for row in result.rows for value in row):
        return "only a null" if len(result.rows) == len(result.columns) == 1 else "only nulls"
    if len(result.rows) == 1 and not any(row := result.rows[0]):
        counts = _counting_columns(gold.outline)
        if all(value is None or (value == 0 and column in counts) for column, value in enumerate(row)):
            return "a count of 0"
    return None


def _counting_columns(query: Outline) -> set[int]:
    """A column that comes from a subquery counts if one of that name does there."""

    def is_count(item: range) -> bool:
        value = expression(query, item)
        return query.terms[value.start].key == "count" and query.closing.get(value.start + 1) == value[-1]

    every = [item for block in query.blocks for item in block.items("select")]
    named = {query.terms[item[-1]].value.casefold() for item in every if is_count(item)}
    items = query.outermost[0].items("select") if query.outermost else []
    return {
        column
        for column, item in enumerate(items)
        if is_count(item) or (len(item) == 1 and query.terms[item.start].value.casefold() in named)
    }


def _why(gold: GoldQuery) -> str:
    query = gold.outline
    conditions = [one for block in query.blocks for _, one in query.conditions(block)][:_MOST_CONDITIONS]
    joins = [one for one in conditions if linked_columns(query, one)]
    filters = [one for one in conditions if one not in joins]
    for table in dict.fromkeys(source.table for block in query.blocks for source in block.sources):
        if table in gold.data.tables and not gold.data.sample(table):
            return f"The table {quoted_code(gold.data.tables[table].name)} is empty."
    if unmet := [one for one in filters if _is_never_met(gold, one)]:
        spelling = next(filter(None, (_spelling(gold, one) for one in unmet)), "")
        return f"No row has {' or '.join(_quoted(query, unmet)[:3])}.{spelling}"
    if operator := _emptying_operator(gold):
        return f"Its {operator} leaves nothing of the rows that its parts find."
    if deciding := _innermost([one for one in filters if _finds_without(gold, [one])]):
        if len(deciding) == 1:
            return f"Without {_listed(query, deciding)} it finds something."
        return f"Nothing meets {_listed(query, deciding)} together; without any one of them it finds something."
    if filters and _finds_without(gold, needed := _innermost(filters)):
        for one in list(needed):
            needed = fewer if _finds_without(gold, fewer := [other for other in needed if other != one]) else needed
        return f"Without {_listed(query, needed)} it finds something."
    unmatched = next((one for one in joins if _finds_without(gold, [*_innermost(filters), one])), None)
    if unmatched:
        return f"The join on {_listed(query, [unmatched])} matches no rows."
    return "" if not gold.result.rows or any(map(is_aggregate, query.terms)) else "The rows that it finds hold nulls."


def _emptying_operator(gold: GoldQuery) -> str | None:
    query = gold.outline
    if len(parts := query.outermost) != 2 or (kind := query.kind(parts[1].operator.start)) == Kind.UNION:
        return None
    needed = parts[:1] if kind == Kind.EXCEPT else parts
    return query.text(parts[1].operator).upper() if all(_finds(gold, query.text(one.span)) for one in needed) else None


def _is_never_met(gold: GoldQuery, condition: range) -> bool:
    """For a column that is held against plain values."""
    column, *rest = gold.outline.within(condition)
    if not column.source or not rest or any(term.role not in ("word", "text", "number") for term in rest):
        return False
    test = gold.outline.text(condition[1:])
    return gold.data.has(column.source.table, column.value.casefold(), test) is False


def _spelling(gold: GoldQuery, condition: range) -> str:
    column, *rest = gold.outline.within(condition)
    assert column.source is not None
    for written in (term.value for term in rest if term.role == "text"):
        for likeness, value in nearest(written, gold.data.texts(column.source.table, column.value.casefold(), written)):
            if likeness >= CLOSE:
                return f" {quoted_code(column.value)} has {quoted_code(gold.data.text(value))}."
    return ""


def _innermost(conditions: list[range]) -> list[range]:
    """One that holds a subquery is to blame only if none inside that is."""
    return [one for one in conditions if not any(other != one and other.start in one for other in conditions)]


def _finds_without(gold: GoldQuery, conditions: Sequence[range]) -> bool:
    return _finds(gold, replaced(gold.outline, (instead_of(gold.outline, one, "1 = 1") for one in conditions)))


def _finds(gold: GoldQuery, sql: str) -> bool:
    try:
        return _nothing(gold, gold.results.session.open(gold.data.address).execute(sql, _PROBE)) is None
    except QueryError:
        return False


def _listed(query: Outline, conditions: Sequence[range]) -> str:
    return listing(_quoted(query, conditions))


def _quoted(query: Outline, conditions: Sequence[range]) -> list[str]:
    return list(dict.fromkeys(quoted_code(query.text(one)) for one in conditions))
