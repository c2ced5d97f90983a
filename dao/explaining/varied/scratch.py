"""Runs queries on made-up rows: in SQLite for SQLite, and otherwise in DuckDB. No server is ever written to."""

import math
import re
from collections.abc import Iterable, Sequence
from datetime import timedelta
from decimal import Decimal
from typing import cast

import sqlglot
from sqlglot import exp
from sqlglot.errors import ErrorLevel, SqlglotError

from dao.databases.protocol import DatabaseAddress, Limits, QueryError, QueryResult
from dao.databases.session import DatabaseSession
from dao.explaining.data import DataLookup
from dao.explaining.varied.databases import Contents
from dao.sandboxed.quoting import identifier, literal

_LIMITS = Limits(seconds=2, rows=20_000)
_WIDTH = re.compile(r"\([0-9]+\)")  # As in MySQL's INT(11), which DuckDB refuses.


class NotReproducibleError(Exception):
    """The schema or a query can't be had in a scratch database."""


class Scratch:
    def __init__(self, session: DatabaseSession, data: DataLookup) -> None:
        self._session, self._data = session, data
        self.dialect = "sqlite" if data.dialect == "sqlite" else "duckdb"
        self._address = DatabaseAddress(f"scratch {self.dialect}", self.dialect, "in memory")
        self._definitions: dict[str, str] = {}

    def translated(self, sql: str) -> str:
        if self._data.dialect == self.dialect:
            return sql
        try:
            tree = sqlglot.parse_one(sql, self._data.dialect)
            # PostgreSQL's / cuts a quotient of whole numbers, as only DuckDB's // does.
            for quotient in [one for one in tree.find_all(exp.Div) if one.args.get("typed")][::-1]:
                quotient.replace(exp.IntDiv(this=quotient.this, expression=quotient.expression))
            return tree.sql(self.dialect, unsupported_level=ErrorLevel.RAISE)
        except (SqlglotError, ValueError, RecursionError):
            raise NotReproducibleError from None

    def results(self, contents: Contents, queries: Sequence[str]) -> list[QueryResult | None]:
        """None for a query that fails on these rows."""
        return self.results_of(self.script(contents), queries)

    def results_of(self, script: str, queries: Sequence[str]) -> list[QueryResult | None]:
        try:
            found = self._session.ask(self._address, _LIMITS.seconds, "results_after", script, queries, _LIMITS)
        except (QueryError, TimeoutError, EOFError):
            raise NotReproducibleError from None
        return [None if result and result.is_cut else result for result in cast(list[QueryResult | None], found)]

    def script(self, contents: Contents) -> str:
        """It makes that database from nothing, and declares no key, so rows are stored in the order given."""
        statements = []
        for table, rows in contents.items():
            if table not in self._definitions:
                self._definitions[table] = self.definition(table)
            statements += [self._definitions[table], *[self.insertion(table, rows)] * bool(rows)]
        return "\n".join(statements)

    def name(self, table: str) -> str:
        name = self._data.tables[table].name
        return ".".join(map(identifier, [name] if self.dialect == "sqlite" else name.split(".")))

    def definition(self, table: str, constraints: Iterable[str] = ()) -> str:
        schema = self._data.tables[table]
        columns = (f"{identifier(name)} {self.type(kind)}".strip() for name, kind in schema.columns.items())
        holder = schema.name.rpartition(".")[0] if self.dialect == "duckdb" else ""
        opening = f"CREATE SCHEMA IF NOT EXISTS {identifier(holder)}; " * bool(holder)
        return f"{opening}CREATE TABLE {self.name(table)} ({', '.join([*columns, *constraints])});"

    def insertion(self, table: str, rows: Iterable[Sequence[object]]) -> str:
        values = ", ".join(f"({', '.join(map(self._value, row))})" for row in rows)
        return f"INSERT INTO {self.name(table)} VALUES {values};"

    def type(self, kind: str) -> str:
        if self.dialect == "sqlite":  # It takes any text for a type, and finds the affinity in it.
            return kind if kind.isidentifier() or not kind else identifier(kind)
        if kind.startswith("VARCHAR COLLATE ") and self._data.dialect == "duckdb":
            return kind
        try:
            found = exp.DataType.build(_WIDTH.sub("", kind), dialect=self._data.dialect)
        except (SqlglotError, ValueError):
            return "VARCHAR"
        # MySQL's default collations ignore letter case and accents.
        is_lenient = self._data.dialect == "mysql" and found.is_type(*exp.DataType.TEXT_TYPES)
        return found.sql(self.dialect) + " COLLATE NOCASE.NOACCENT" * is_lenient

    def _value(self, value: object) -> str:
        if value is None:
            return "NULL"
        if isinstance(value, bytes):
            return f"x'{value.hex()}'" if self.dialect == "sqlite" else f"unhex('{value.hex()}')"
        if isinstance(value, timedelta):
            return literal(f"{value.days} days {value.seconds} seconds")
        is_number = isinstance(value, int | float | Decimal) and math.isfinite(value)
        return str(value) if is_number else literal(str(value).replace("\0", ""))
