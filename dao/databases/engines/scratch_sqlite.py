"""A SQLite database in memory, made anew from each script."""

import sqlite3
from collections.abc import Sequence
from contextlib import closing

from dao.databases.engines.fetching import results_or_none
from dao.databases.engines.sqlite import SqliteEngine
from dao.databases.protocol import DatabaseAddress, Limits, QueryError, QueryResult

_ORPHANS = "SELECT 1 FROM pragma_foreign_key_check WHERE parent COLLATE NOCASE IN (SELECT name FROM sqlite_master)"


class ScratchSqlite(SqliteEngine):
    def __init__(self, address: DatabaseAddress) -> None:
        self.guard(sqlite3.connect(":memory:"))

    def results_after(self, script: str, queries: Sequence[str], limits: Limits) -> list[QueryResult | None]:
        """The script is ours but for a table's own definition, and the queries may be anyone's."""
        with closing(sqlite3.connect(":memory:")) as connection:
            connection.setlimit(sqlite3.SQLITE_LIMIT_ATTACHED, 0)
            connection.executescript(script)
            if connection.execute(_ORPHANS).fetchone():
                raise QueryError("error", "a row refers to none")
            self.guard(connection)
            return results_or_none(self, queries, limits)
