"""Any server that SQLAlchemy can reach. Each query gets a connection of its own, which is then cut."""

import re
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import Any, ClassVar

import sqlalchemy
from sqlalchemy import URL, Connection
from sqlalchemy.engine import ObjectKind
from sqlalchemy.exc import DBAPIError, NoSuchModuleError
from sqlglot import TokenType as Kind

from dao.databases.engines.fetching import fetch
from dao.databases.protocol import (
    DatabaseAddress,
    DatabaseUnavailableError,
    ForeignKey,
    Limits,
    QueryError,
    QueryResult,
    TableSchema,
    refusal,
    timeout,
)
from dao.sql.tokens import split_statements, tokens_of

CONNECT_SECONDS = 10
_OPENINGS = ("select", "with", "values", "table", "from", "(", "show", "describe", "desc")
_QUOTED = re.compile(r"""("[^"]*"|`[^`]*`)|'[^']*'""")
_MAY_HIDE_A_QUOTE = re.compile(r"[\\$#]|--|/\*")


class ServerEngine:
    """It can only look at the statement and roll it back. A subclass adds what its server can enforce."""

    driver: ClassVar[str | None] = None
    """The one to use if the URL names none."""
    extra: ClassVar[str | None] = None
    forbidden: ClassVar[re.Pattern[str] | None] = None
    """What even a read-only transaction allows."""
    writing_words: ClassVar[str] = "insert update delete merge drop create alter truncate grant into exec"

    def __init__(self, address: DatabaseAddress) -> None:
        self._dialect, url = address.dialect, sqlalchemy.make_url(address.url)
        url = url.set(drivername=self.driver) if self.driver and "+" not in url.drivername else url
        try:
            self._engine = sqlalchemy.create_engine(self.with_defaults(url), poolclass=sqlalchemy.NullPool)
        except (ImportError, NoSuchModuleError) as error:
            is_ours = url.drivername == self.driver
            remedy = f'pip install "data-agent-observatory[{self.extra}]"' if is_ours else str(error)
            raise DatabaseUnavailableError(f"its driver is not installed ({remedy})") from None

    def execute(self, sql: str, limits: Limits) -> QueryResult:
        statement = self._checked(sql)
        with self.connected() as connection:
            self.restrict(connection, limits)
            started = time.monotonic()
            try:
                options = {"no_parameters": True, "stream_results": statement[:4].lower() != "show"}
                cursor = connection.exec_driver_sql(statement, execution_options=options)
                if not cursor.returns_rows:
                    raise refusal("is no query")
                result = fetch([*cursor.keys()], cursor.fetchmany, limits)
            except DBAPIError as error:
                if time.monotonic() - started < limits.seconds:
                    message = self.message(error.orig)
                    if self.is_servers_fault(error.orig):
                        raise DatabaseUnavailableError(message) from None
                    lost = ConnectionError(message) if error.connection_invalidated else None
                    raise lost or QueryError("error", message) from None
            # MySQL's SLEEP gives a result when it is stopped.
            if time.monotonic() - started >= limits.seconds:
                raise timeout(limits)
            return result

    def tables(self) -> list[TableSchema]:
        with self.connected() as connection:
            inspector = sqlalchemy.inspect(connection)
            keys, primary = inspector.get_multi_foreign_keys(), inspector.get_multi_pk_constraint()
            indexes, views = inspector.get_multi_indexes(), set(inspector.get_view_names())
            with suppress(NotImplementedError):
                views.update(inspector.get_materialized_view_names())
            return [
                TableSchema(
                    table[1],
                    {column["name"]: str(column["type"]).partition(" COLLATE")[0] for column in columns},
                    [
                        ForeignKey(
                            tuple(key["constrained_columns"]), key["referred_table"], tuple(key["referred_columns"])
                        )
                        for key in keys.get(table, ())
                    ],
                    key=tuple(primary[table]["constrained_columns"] if table in primary else ()),
                    unique=[
                        tuple(filter(None, index["column_names"]))
                        for index in indexes.get(table, ())
                        if index["unique"] and all(index["column_names"])
                    ],
                    required=[column["name"] for column in columns if not column["nullable"]],
                    is_view=table[1] in views,
                )
                for table, columns in inspector.get_multi_columns(kind=ObjectKind.ANY).items()
            ]

    def warnings(self) -> list[str]:
        with self.connected() as connection:
            danger = self.danger(connection)
        return [f"{danger}. dao guards against that, but a role that can only read is safer."] if danger else []

    def show_life(self) -> None:
        with self.connected():
            pass

    @contextmanager
    def connected(self) -> Iterator[Connection]:
        try:
            connection = self._engine.connect()
        except DBAPIError as error:
            raise DatabaseUnavailableError(self.message(error.orig)) from None
        try:
            yield connection
        except DBAPIError as error:  # In a statement of our own.
            raise ConnectionError(self.message(error.orig)) from None
        finally:
            connection.invalidate()  # Closing it in good order would first read all the rows that are left.

    def with_defaults(self, url: URL) -> URL:
        return url

    def restrict(self, connection: Connection, limits: Limits) -> None:
        """Makes the transaction read-only, and gives it the server's own time limit."""

    def danger(self, connection: Connection) -> str | None:
        return "this kind of server is not made read-only, so a function that a query calls could write"

    def is_servers_fault(self, error: Any) -> bool:
        """Such as another session's lock, or an administrator who cancels the query."""
        return False

    def message(self, error: Any) -> str:
        return str(error)

    def _checked(self, sql: str) -> str:
        statements = split_statements(sql, self._dialect)
        if len(statements) != 1:
            raise refusal("holds several" if statements else "is no query")
        # Texts are searched too, unless it is beyond doubt where each ends.
        searched = sql if _MAY_HIDE_A_QUOTE.search(sql) else _QUOTED.sub(lambda quoted: quoted[1] or "''", sql)
        if self.forbidden and (found := self.forbidden.search(searched)):
            raise refusal(f"uses {found[0].split()[-1]}")
        (statement,) = statements
        if not (tokens := tokens_of(statement, self._dialect)):
            raise QueryError("error", "a quotation mark or a comment is never closed")
        words = [statement[token.start : token.end].lower() for token in tokens]
        if words[0] not in _OPENINGS:
            raise refusal(f"starts with {words[0][:40].upper()}")
        for place, word in enumerate(words[:-1] if words[0] != "show" else ()):
            is_name = tokens[place - 1].kind in (Kind.DOT, Kind.ALIAS) or (words[place + 1] == "(" and word != "exec")
            if word in self.writing_words.split() and not is_name:
                raise refusal(f"has {word.upper()} in it")
        return statement
