"""What a database holds, looked up as it is needed and then remembered."""

import re
from collections.abc import Iterable
from functools import cached_property
from itertools import chain
from typing import Any

from sqlglot import Dialect, exp

from dao.databases.protocol import DatabaseAddress, ForeignKey, Limits, QueryError, TableSchema
from dao.databases.session import DatabaseSession
from dao.sql.outline import Outline
from dao.sql.resolution import resolved

MOST_VALUES = 2_000
_LOOK = Limits(seconds=5, rows=MOST_VALUES)
_SAMPLE_ROWS = 40

Place = tuple[str, str]
"""A table and a column, both in lower case."""


class DataLookup:
    """Tables and columns are given in lower case. A lookup that fails finds nothing."""

    def __init__(self, session: DatabaseSession, address: DatabaseAddress) -> None:
        self.address, self.dialect, self._database = address, address.dialect, session.open(address)
        self._sqlglot = Dialect.get_or_raise(self.dialect if Dialect.get(self.dialect) else None)
        self._found: dict[str, list[tuple[Any, ...]] | None] = {}

    @cached_property
    def tables(self) -> dict[str, TableSchema]:
        return {table.name.casefold().rpartition(".")[2]: table for table in self._database.tables()}

    @cached_property
    def columns(self) -> dict[str, dict[str, str]]:
        """Each table's, as the schema spells them."""
        return {name: {column.casefold(): column for column in one.columns} for name, one in self.tables.items()}

    @cached_property
    def foreign_keys(self) -> list[tuple[Place, Place]]:
        """Each column that refers, with the one that it refers to."""
        return [
            ((table, own), (key.parent, other))
            for table, keys in self.whole_foreign_keys.items()
            for key in keys
            for own, other in zip(key.own, key.theirs, strict=True)
        ]

    @cached_property
    def whole_foreign_keys(self) -> dict[str, list[ForeignKey]]:
        """Each table's, in lower case, without those that name a column which is not there."""
        found: dict[str, list[ForeignKey]] = {name: [] for name in self.tables}
        for name, table in self.tables.items():
            for key in table.foreign_keys:
                own, parent = _folded(key.own), key.parent.casefold()
                theirs = _folded(key.theirs) or self.key_of(parent)
                is_there = {*own} <= self.columns[name].keys() and {*theirs} <= self.columns.get(parent, {}).keys()
                found[name] += [ForeignKey(own, parent, theirs)] * (is_there and len(own) == len(theirs))
        return found

    @cached_property
    def unique_keys(self) -> dict[str, list[tuple[str, ...]]]:
        """Each table's primary key, its other keys, and whatever a foreign key refers to."""
        found = {name: [self.key_of(name), *map(_folded, table.unique)] for name, table in self.tables.items()}
        for key in chain(*self.whole_foreign_keys.values()):
            found[key.parent].append(key.theirs)
        return {
            name: [
                *{frozenset(key): key for key in reversed(keys) if key and {*key} <= {*self.columns[name]}}.values()
            ][::-1]
            for name, keys in found.items()
        }

    def links(self, table: str) -> list[tuple[str, Place]]:
        """Each column of a table with one that it joins on: by a foreign key or, where there are none, by its name."""
        if self.foreign_keys:
            both_ways = [*self.foreign_keys, *(pair[::-1] for pair in self.foreign_keys)]
            return [(own[1], other) for own, other in both_ways if own[0] == table]
        shared = ((name, other) for name in self.columns.get(table, ()) for other in self.columns if other != table)
        return [(name, (other, name)) for name, other in shared if name in self.columns[other]]

    def key_of(self, table: str) -> tuple[str, ...]:
        return _folded(self.tables[table].key) if table in self.tables else ()

    def required(self, table: str) -> tuple[str, ...]:
        return _folded(self.tables[table].required)

    def type_of(self, table: str, column: str) -> str:
        return self.tables[table].columns[self.columns[table][column]]

    def outline(self, sql: str, dialect: str | None = None) -> Outline:
        names = {name: [*columns.values()] for name, columns in self.columns.items()}
        return resolved(sql, dialect or self.dialect, names)

    def name(self, name: str, always_quoted: bool = False) -> str:
        """As a query must write it."""
        is_plain = re.fullmatch(r"[a-z_][a-z0-9_]*" if self.dialect == "postgres" else r"[A-Za-z_]\w*", name)
        keyword = self._sqlglot.tokenizer_class.KEYWORDS.get(name.upper())
        if is_plain and not always_quoted and (not keyword or keyword in self._sqlglot.parser_class.TYPE_TOKENS):
            return name
        return self._sqlglot.generate(exp.to_identifier(name, quoted=True))

    def text(self, value: str) -> str:
        return self._sqlglot.generate(exp.Literal.string(value))

    def table_name(self, table: str, always_quoted: bool = False) -> str:
        name = self.tables[table].name
        return ".".join(self.name(part, always_quoted) for part in (name.split(".") if name != table else [name]))

    def texts(self, table: str, column: str, like: str = "") -> list[str]:
        """A column's distinct texts. Where there are too many, also those that start as `like` does."""
        rows = self._select(table, column, "SELECT DISTINCT {column} FROM {table} LIMIT {most}") or []
        if len(rows) == MOST_VALUES and (start := re.match(r"[^\W_]{1,6}", like.strip().lower())):
            alike = f"SELECT DISTINCT {{column}} FROM {{table}} WHERE lower({{column}}) LIKE '%{start[0]}%'"
            rows = [*(self._select(table, column, alike + " LIMIT {most}") or ()), *rows]
        return [value for (value,) in rows if isinstance(value, str)]

    def has(self, table: str, column: str, test: str) -> bool | None:
        """Whether a row passes a test such as `= 'France'`. None if that can't be found out."""
        test = test.replace("{", "{{").replace("}", "}}")
        rows = self._select(table, column, f"SELECT 1 FROM {{table}} WHERE {{column}} {test} LIMIT 1")
        return None if rows is None else bool(rows)

    def is_unique(self, table: str, column: str) -> bool:
        return self._select(table, column, "SELECT count(*) - count(DISTINCT {column}) FROM {table}") == [(0,)]

    def sample(self, table: str, rows: int = _SAMPLE_ROWS) -> list[tuple[Any, ...]]:
        listed = ", ".join(self.name(column, True) for column in self.tables[table].columns)
        return self._rows(f"SELECT {listed} FROM {self.table_name(table, True)} LIMIT {rows}") or []

    def _select(self, table: str, column: str, template: str) -> list[tuple[Any, ...]] | None:
        if column not in self.columns.get(table, ()):
            return None
        names = {"table": self.table_name(table, True), "column": self.name(self.columns[table][column], True)}
        return self._rows(template.format(**names, most=MOST_VALUES))

    def _rows(self, sql: str) -> list[tuple[Any, ...]] | None:
        if sql not in self._found:
            try:
                self._found[sql] = self._database.execute(sql, _LOOK).rows
            except QueryError:
                self._found[sql] = None
        return self._found[sql]


def _folded(names: Iterable[str]) -> tuple[str, ...]:
    return tuple(name.casefold() for name in names)
