"""Which rows of a sorted result tie. The engine itself is asked, so its collation and its place for nulls count."""

from collections import Counter
from collections.abc import Callable, Sequence
from contextlib import suppress

from dao.databases.protocol import QueryError
from dao.sql.shape import rows_skipped, with_ties_broken
from dao.tables.results import rough_row

ROWS_PAST_THE_END = 10_000
Rows = Sequence[tuple[object, ...]]


def tie_numbers(sql: str, dialect: str, width: int, height: int, run: Callable[[str], Rows]) -> list[int]:
    """A number for each row, which rows that tie share. Where that can't be found out, none ties.

    The ties are broken one way and then the other. A tie ends where both ways have given the same rows.
    """
    with suppress(QueryError):
        if (skipped := rows_skipped(sql, dialect)) is not None:
            most = skipped + height + ROWS_PAST_THE_END
            up, down = (run(with_ties_broken(sql, dialect, width, most, reverse)) for reverse in (False, True))
            if len(numbers := numbered_ties(up, down)[skipped : skipped + height]) == height:
                return numbers
    return list(range(height))


def numbered_ties(up: Rows, down: Rows) -> list[int]:
    balance: Counter[str] = Counter()
    numbers: list[int] = []
    for length, pair in enumerate(zip(up, down, strict=False), 1):
        for row, step in zip(map(rough_row, pair), (1, -1), strict=True):
            balance[row] += step
            if not balance[row]:
                del balance[row]
        if not balance:
            numbers += [len(numbers)] * (length - len(numbers))
    return numbers + list(range(len(numbers), len(up)))
