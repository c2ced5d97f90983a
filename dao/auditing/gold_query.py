"""A task's gold query on the real database, with the means to try it in other forms."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property

from dao.databases.protocol import Limits, QueryError, QueryResult
from dao.evaluation.diagnosis import phrases
from dao.evaluation.gold_results import GoldResults
from dao.explaining.data import DataLookup
from dao.sql.outline import Outline
from dao.sql.sorting import Replacement, replaced, tie_breakers
from dao.tables.results import rough_row, value_text
from dao.wording import count

_SHOWN_VALUES = 4


class NotRewritableError(Exception):
    """The engine refuses gold in the form that a check needs."""


@dataclass(frozen=True)
class GoldQuery:
    sql: str
    result: QueryResult
    data: DataLookup
    results: GoldResults
    limits: Limits

    @cached_property
    def outline(self) -> Outline:
        return self.data.outline(self.sql)

    def run(self, sql: str) -> QueryResult:
        try:
            return self.results.of(self.data.address, sql, self.limits).result
        except QueryError:
            raise NotRewritableError from None

    def settled(self, changes: Iterable[Replacement] = (), reverse: bool = False) -> QueryResult:
        """With these changes, and with its ties broken, so that only the changes can make a difference."""
        breakers = tie_breakers(self.outline, reverse, len(self.result.columns))
        return self.run(replaced(self.outline, [*changes, *breakers]))


def same_bag(one: QueryResult, other: QueryResult) -> bool:
    return Counter(map(rough_row, one.rows)) == Counter(map(rough_row, other.rows))


def in_brief(result: QueryResult) -> str:
    return (
        _row(result.rows[0]) if len(result.rows) == 1 else count(len(result.rows), "row") if result.rows else "no rows"
    )


def contrast(one: QueryResult, other: QueryResult) -> tuple[str, str]:
    """Each in a few words that tell it from the other."""
    if len(one.rows) != len(other.rows) and one.rows and other.rows:
        return count(len(one.rows), "row"), count(len(other.rows), "row")
    if in_brief(one) != in_brief(other):
        return in_brief(one), in_brief(other)
    if same_bag(one, other):
        differing = (pair for pair in zip(one.rows, other.rows, strict=True) if pair[0] != pair[1])
        own, theirs = next(differing, (one.rows[0], other.rows[0]))
        return f"{_row(own)} earlier", f"{_row(theirs)} in that place"
    first, second = Counter(one.rows), Counter(other.rows)
    own, theirs = next(iter(first - second), one.rows[0]), next(iter(second - first), other.rows[0])
    return f"the row {_row(own)}", f"the row {_row(theirs)}"


def _row(row: tuple[object, ...]) -> str:
    values = ["null" if value is None else phrases.value(value_text(value)) for value in row[:_SHOWN_VALUES]]
    return values[0] if len(row) == 1 else f"({', '.join(values)}{', …' * (len(row) > _SHOWN_VALUES)})"
