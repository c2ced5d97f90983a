"""Makes up small databases from a schema, its data and the literals of some queries. They obey its keys and types."""

import math
import random
import re
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence
from datetime import date, timedelta
from decimal import Decimal
from itertools import chain
from typing import Any

from sqlglot import TokenType as Kind

from dao.explaining.data import DataLookup, Place
from dao.sql.outline import Outline, Term
from dao.sql.resolution import compared_column, linked_columns
from dao.tables.cells import parse_moment

Contents = dict[str, list[tuple[Any, ...]]]
"""The rows of each table."""

_SIZES = (3, 6, 4, 9, 2, 12, 5, 8, 16, 7, 10, 20)
_LARGEST_THRESHOLD = 100
_VALUES_FROM_DATA = 3
_DAY, _FIRST_MOMENT = re.compile(r"[0-9]{4}-[0-9]{2}-[0-9]{2}"), "2000-01-01 00:00:00"


class DatabaseMaker:
    """Few different values are drawn for each column, so that conditions, joins and groups find rows.

    `views` get no rows, since their own queries are among the others.
    """

    def __init__(self, data: DataLookup, queries: Sequence[Outline], views: Collection[str] = ()) -> None:
        self._data, self._views = data, views
        read = {source.table for query in queries for block in query.blocks for source in block.sources} - {*views}
        self._parents = {
            own: other for own, other in data.foreign_keys if {own[0], other[0]} <= read and own[0] != other[0]
        }
        self.tables = parents_first(sorted(read & data.tables.keys()), ((a[0], b[0]) for a, b in self._parents.items()))
        self._samples = {table: data.sample(table) for table in self.tables}
        self._seen: dict[Place, list[Any]] = {
            (table, name): list(dict.fromkeys(row[position] for row in self._samples[table]))
            for table in self.tables
            for position, name in enumerate(data.columns[table])
        }
        self._named: dict[Place, list[Any]] = defaultdict(list)
        self._joined: dict[Place, list[Place]] = defaultdict(list)
        self._threshold = 0
        for query in queries:
            self._note_values(query)
            self._note_joins(query)
        self._keys = {table: self._keys_of(table) for table in self.tables}
        named = {place for query in queries for term in query.terms if (place := self._place(term))}
        self._varied = (
            named | {*chain(*self._parents.items())} | {(t, c) for t in self.tables for c in chain(*self._keys[t])}
        )

    def widen(self) -> None:
        """Adds what the first rows lack: nulls from further down, a second value for a constant, and other dates."""
        for place in sorted(self._varied & self._seen.keys()):
            seen = self._seen[place]
            if known := [value for value in seen if value is not None]:
                dates = [other for value in (known[0], *self._named[place][:1]) for other in _other_moments(value)]
                self._named[place] += dates or (_other_than(known[0]) if len(known) == 1 else [])
            if None not in seen and self._data.has(*place, "IS NULL"):
                seen.append(None)

    def databases(self, rounds: int = 1) -> Iterator[Contents]:
        """The same ones each time."""
        large = [self._threshold * factor for factor in (2, 3, 5) if self._threshold > 3]
        for seed, size in enumerate([*_SIZES, *large] * rounds):
            chance, contents = random.Random(seed), Contents()
            pools: dict[Place, list[Any]] = {}
            for table in self.tables:
                is_parent = any(parent == table for parent, _ in self._parents.values())
                rows = min(size, chance.randint(2, 6)) if is_parent else size
                contents[table] = self._rows(table, rows, chance, pools)
                for position, name in enumerate(self._data.columns[table]):
                    pools[table, name] = [row[position] for row in contents[table]]
            yield contents

    def _rows(
        self, table: str, count: int, chance: random.Random, made: dict[Place, list[Any]]
    ) -> list[tuple[Any, ...]]:
        names, samples = list(self._data.columns[table]), self._samples[table]
        models = (
            chance.choices(samples, k=count) if samples else [made_up_row(self._data, table, n) for n in range(count)]
        )
        columns: list[Sequence[Any]] = list(zip(*models, strict=True))
        for position, name in enumerate(names):
            if (place := (table, name)) in self._varied:
                pool = self._pool(place, chance, made)
                if (name,) not in self._keys[table]:
                    columns[position] = chance.choices(pool, k=count)
                    continue
                chance.shuffle(pool := [value for value in dict.fromkeys(pool) if value is not None])
                spare = () if place in self._parents else self._spare_keys(place, count)
                columns[position] = list(dict.fromkeys(chain(pool, spare)))[:count]
        rows = list(zip(*columns, strict=False))
        for key in self._keys[table]:
            positions = [names.index(name) for name in key]
            unique = {tuple(row[position] for position in positions): row for row in rows}
            rows = [row for values, row in unique.items() if None not in values]
        return rows

    def _pool(self, place: Place, chance: random.Random, made: dict[Place, list[Any]]) -> list[Any]:
        seen = self._seen[place]
        nulls = [None] * (None in seen)
        if referred := made.get(self._parents.get(place, place)):
            return [*referred, *referred, *nulls]
        known = [value for value in seen if value is not None] or self._spare_keys(place, _VALUES_FROM_DATA)
        pool = [*chance.sample(known, min(len(known), _VALUES_FROM_DATA)), *self._named[place]]
        for other in self._joined[place]:
            pool += (value for value in made.get(other) or self._named[other] if type(value) is type(known[0]))
        return [*pool, *nulls]

    def _spare_keys(self, place: Place, count: int) -> list[Any]:
        seen = [value for value in self._seen[place] if value is not None]
        kind = self._data.type_of(*place).upper()
        if all(isinstance(value, str) for value in seen) and (seen or "CHAR" in kind or "TEXT" in kind):
            return [*seen, *map(str, range(1, count + 1))]
        return (
            [*seen, *range(1, count + 1)] if all(isinstance(value, int | float | Decimal) for value in seen) else seen
        )

    def _keys_of(self, table: str) -> list[tuple[str, ...]]:
        """Without any declared key, a column that is joined on and has no repeats counts as one."""
        joined = [name for own, name in list(self._joined) if own == table and not self._data.key_of(table)]
        unique = [(name,) for name in joined if self._data.is_unique(table, name)]
        return list(dict.fromkeys([*self._data.unique_keys[table], *unique]))

    def _note_values(self, query: Outline) -> None:
        for position, term in enumerate(query.terms):
            if term.role == "number" and term.clause == "having" and term.value.isdecimal() and len(term.value) < 9:
                self._threshold = max(self._threshold, min(int(term.value), _LARGEST_THRESHOLD))
            column = compared_column(query, position) if term.role in ("text", "number") else None
            if column is not None and (place := self._place(query.terms[column])) in self._seen:
                values = _values_near(term, query.kind(position - 1), self._seen[place])
                for one in filter(None, (place, self._parents.get(place))):
                    self._named[one] += values

    def _note_joins(self, query: Outline) -> None:
        for block in query.blocks:
            pairs = [pair for _, condition in query.conditions(block) if (pair := linked_columns(query, condition))]
            selected = [query.terms[item.start] for branch in block.branches for item in branch.items("select")[:1]]
            outer = compared_column(query, block.branches[0].span.start) if block.parent else None
            pairs += zip(selected, [*selected[1:], *([] if outer is None else [query.terms[outer]])], strict=False)
            places = [(self._place(first), self._place(second)) for first, second in pairs]
            for position, source in enumerate(block.sources):
                using = (term.value.casefold() for term in query.within(source.tail) if not source.conditions)
                places += (
                    ((source.table, name), (one.table, name)) for name in using for one in block.sources[:position]
                )
            for one, other in places:
                if one in self._seen and other in self._seen and one != other:
                    self._joined[one].append(other)
                    self._joined[other].append(one)

    def _place(self, term: Term) -> Place | None:
        """A view's column is taken for a table's of the same name."""
        name, table = term.value.casefold(), term.source and term.source.table
        if table in self._views:
            table = next((table for table in self.tables if name in self._data.columns[table]), None)
        return (table, name) if table else None


def parents_first(tables: Sequence[str], links: Iterable[tuple[str, str]]) -> list[str]:
    """`links` has each table with one that it refers to. A circle is cut at its first table."""
    ordered, pairs = list[str](), list(links)
    while waiting := [table for table in tables if table not in ordered]:
        blocked = {table for table, parent in pairs if parent in waiting and parent != table}
        ordered.append(next((table for table in waiting if table not in blocked), waiting[0]))
    return ordered


def made_up_row(data: DataLookup, table: str, number: int) -> tuple[Any, ...]:
    """For a table that has no row to go by. What may be null is."""

    def value(kind: str) -> object:
        if "DATE" in kind or "TIMESTAMP" in kind:
            return str(date(2000, 1, 1) + timedelta(number))
        return str(number + 1) if "CHAR" in kind or "TEXT" in kind else number + 1

    needed = {*data.required(table), *data.key_of(table)}
    return tuple(value(data.type_of(table, name).upper()) if name in needed else None for name in data.columns[table])


def _other_than(value: object) -> list[Any]:
    if isinstance(value, bool):
        return [not value]
    if isinstance(value, int | float | Decimal):
        return [value + 1]
    return [f"{value}1" if value.isdecimal() else f"not {value}"] if isinstance(value, str) else []


def _other_moments(value: object) -> list[Any]:
    """A year earlier, a month later and, if it has a time, noon of its day. Each is spelt as it is."""
    text = str(value)
    if not _DAY.match(text) or not parse_moment(text) or not "1000" < text[:4] < "9999":
        return []
    day = date.fromisoformat(text[:10])
    texts = [f"{day + timedelta(days)}{text[10:]}" for days in (-365, 31)]
    texts += [f"{text[:11]}12{text[13:]}"] * (text[13:14] == ":")
    return [*map(type(value).fromisoformat, texts)] if isinstance(value, date) else texts


def _values_near(literal: Term, operator: Kind | None, seen: list[Any]) -> list[Any]:
    """The literal twice, so that it is often met, and for a number its two neighbours. All are of the column's type."""
    example = next((value for value in seen if value is not None), "" if literal.role == "text" else 0)
    if isinstance(example, str) and _DAY.match(example):
        start = literal.value.strip("%")
        whole = start + _FIRST_MOMENT[len(start) : len(example)]
        return [whole] * 2 if _DAY.match(whole) and parse_moment(whole) else []
    if isinstance(example, str):
        fill = ("", "x") if operator in (Kind.LIKE, Kind.ILIKE) else ("%", "%")
        return [literal.value.replace("%", filling) for filling in fill]
    try:
        if hasattr(example, "fromisoformat"):
            return [example.fromisoformat(literal.value)] * 2
        number = float(literal.value)
        nearby = [number - 1, number, number, number + 1] if math.isfinite(number) else []
        known = [value for value in seen if isinstance(value, int | float | Decimal)]
        # A flag stays 0 or 1, and an amount doesn't fall below 0.
        is_flag = number in (0, 1) and {*known} == {0, 1}
        nearby = [value for value in nearby if value >= min([0, *known]) and not (is_flag and value > 1)]
        return [type(example)(str(value) if isinstance(example, Decimal) else value) for value in nearby]
    except (ValueError, TypeError):
        return []
