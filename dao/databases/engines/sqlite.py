"""A SQLite file, opened read-only. SQLite itself asks before each thing that a statement would do."""

import sqlite3
from contextlib import closing
from operator import itemgetter

from dao.databases.engines.fetching import fetch, grouped
from dao.databases.protocol import (
    DatabaseAddress,
    DatabaseUnavailableError,
    ForeignKey,
    Limits,
    QueryError,
    QueryResult,
    TableSchema,
    refusal,
)
from dao.sandboxed.limits import MEMORY_BYTES
from dao.sandboxed.sources import open_sqlite

_READING = (sqlite3.SQLITE_SELECT, sqlite3.SQLITE_READ, sqlite3.SQLITE_RECURSIVE)
_NOT_THE_QUERY = (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB, sqlite3.SQLITE_IOERR, sqlite3.SQLITE_BUSY)
_PRAGMAS = ("table_info", "table_xinfo", "table_list", "foreign_key_list", "index_list", "index_info", "data_version")
_TABLES = "SELECT name, type, sql FROM sqlite_master WHERE type IN ('table', 'view') AND name NOT GLOB 'sqlite_*'"
_ABOUT_A_TABLE = (
    'SELECT name, type, pk, "notnull" FROM pragma_table_info(?)',
    'SELECT id, "from", "table", "to" FROM pragma_foreign_key_list(?)',
    "SELECT list.name, part.name FROM pragma_index_list(?) AS list, pragma_index_info(list.name) AS part "
    "WHERE list.\"unique\" AND list.origin <> 'pk'",
    "SELECT sql FROM sqlite_master WHERE tbl_name = ? AND type = 'index' AND sql LIKE 'CREATE UNIQUE%'",
)


class SqliteEngine:
    def __init__(self, address: DatabaseAddress) -> None:
        self.guard(open_sqlite(address.files[0]))

    def guard(self, connection: sqlite3.Connection) -> None:
        """From here on, it only reads."""
        self._connection = connection
        # In memory, a large sort meets the cap. On disk it would meet none.
        self._connection.executescript(f"PRAGMA temp_store = MEMORY; PRAGMA hard_heap_limit = {MEMORY_BYTES // 4}")
        self._connection.execute(_TABLES)  # A damaged file is no query's fault.
        self._connection.isolation_level = None
        self._connection.set_authorizer(self._authorise)
        self._has_denied = False

    def execute(self, sql: str, limits: Limits) -> QueryResult:
        self._has_denied = False
        try:
            with closing(self._connection.execute(sql)) as cursor:
                if cursor.description is None:
                    raise refusal("is no query")
                return fetch([column[0] for column in cursor.description], cursor.fetchmany, limits)
        except sqlite3.Error as error:
            code = getattr(error, "sqlite_errorcode", 0) % 256  # Without the extended part.
            if code in _NOT_THE_QUERY:
                raise DatabaseUnavailableError(str(error)) from None
            if self._has_denied or code == sqlite3.SQLITE_READONLY:
                raise refusal("would write, attach a file or change a setting") from None
            raise QueryError("error", str(error)) from None

    def tables(self) -> list[TableSchema]:
        return [self._table(*row) for row in self._connection.execute(_TABLES).fetchall()]

    def warnings(self) -> list[str]:
        return []

    def _table(self, name: str, kind: str, definition: str | None) -> TableSchema:
        try:
            columns, links, indexes, made = (self._connection.execute(sql, [name]).fetchall() for sql in _ABOUT_A_TABLE)
        except sqlite3.OperationalError:  # A view of a table that is gone.
            return TableSchema(name, {})
        foreign_keys = []
        for parts in grouped(links):
            own, parents, theirs = zip(*parts, strict=True)
            foreign_keys.append(ForeignKey(own, parents[0], tuple(filter(None, theirs))))
        unique = (tuple(column for (column,) in parts) for parts in grouped(indexes))
        return TableSchema(
            name,
            {column: type_name for column, type_name, _, _ in columns},
            foreign_keys,
            key=tuple(column for column, _, place, _ in sorted(columns, key=itemgetter(2)) if place),
            unique=[key for key in unique if all(key)],  # An expression has no name.
            required=[column for column, _, _, is_required in columns if is_required],
            is_view=kind == "view",
            unique_indexes=[sql for (sql,) in made],
            definition=definition or "",
        )

    def _authorise(self, action: int, first: str | None, second: str | None, *_: object) -> int:
        is_allowed = (
            action in _READING
            or (action == sqlite3.SQLITE_FUNCTION and second not in ("load_extension", "fts3_tokenizer"))
            or (action == sqlite3.SQLITE_PRAGMA and (first or "").lower() in _PRAGMAS)
            # It is asked when json_each or another virtual table is first used, though nothing is written.
            or (action == sqlite3.SQLITE_UPDATE and first == "sqlite_master")
        )
        self._has_denied |= not is_allowed
        return sqlite3.SQLITE_OK if is_allowed else sqlite3.SQLITE_DENY
