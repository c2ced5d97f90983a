"""Takes a result from any driver's cursor."""

from collections.abc import Callable, Iterable, Sequence
from datetime import date, time, timedelta
from decimal import Decimal
from typing import Any

from dao.databases.protocol import Database, Limits, QueryError, QueryResult, refusal
from dao.sandboxed.database import plain

_MOST_CELLS = 20_000_000
_BATCH = 10_000


def fetch(columns: list[str], fetchmany: Callable[[int], Sequence[Any]], limits: Limits) -> QueryResult:
    if not columns:
        raise refusal("gives no columns")
    most = min(limits.rows, _MOST_CELLS // len(columns))
    rows: list[tuple[Any, ...]] = []
    while len(rows) <= most and (batch := fetchmany(min(_BATCH, most + 1 - len(rows)))):
        rows += (tuple(map(_plain, row)) for row in batch)
    return QueryResult(columns, rows[:most], len(rows) > most)


def results_or_none(database: Database, queries: Sequence[str], limits: Limits) -> list[QueryResult | None]:
    results: list[QueryResult | None] = []
    for sql in queries:
        try:
            results.append(database.execute(sql, limits))
        except QueryError:
            results.append(None)
    return results


def grouped(rows: Iterable[Sequence[Any]]) -> list[list[Sequence[Any]]]:
    """The rest of each row, by its first value. A catalogue has a row for each column of a key."""
    groups: dict[object, list[Sequence[Any]]] = {}
    for row in rows:
        groups.setdefault(row[0], []).append(row[1:])
    return list(groups.values())


def _plain(value: object) -> object:
    if value is None or isinstance(value, (str, int, float, Decimal, bytes, date, time, timedelta)):
        return value
    return bytes(value) if isinstance(value, (memoryview, bytearray)) else plain(value)
