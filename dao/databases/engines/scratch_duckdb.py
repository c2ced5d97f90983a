"""A DuckDB database in memory, made anew from each script."""

from collections.abc import Sequence

import duckdb

from dao.databases.engines.duckdb_file import SETTINGS, DuckdbEngine
from dao.databases.engines.fetching import results_or_none
from dao.databases.protocol import DatabaseAddress, Limits, QueryResult
from dao.sandboxed.quoting import identifier

_MADE = """
    SELECT * EXCLUDE (made) FROM (
        SELECT 'TABLE', schema_name, table_name, table_oid AS made FROM duckdb_tables()
        UNION ALL SELECT 'VIEW', schema_name, view_name, view_oid FROM duckdb_views() WHERE NOT internal
    ) ORDER BY made DESC
"""


class ScratchDuckdb(DuckdbEngine):
    def __init__(self, address: DatabaseAddress) -> None:
        self.connection = duckdb.connect(config=SETTINGS | {"threads": 1})
        self.lock(())

    def results_after(self, script: str, queries: Sequence[str], limits: Limits) -> list[QueryResult | None]:
        """The script is ours, and the queries may be anyone's."""
        for kind, *name in self.connection.execute(_MADE).fetchall():
            self.connection.execute(f"DROP {kind} {'.'.join(map(identifier, name))}")
        self.connection.execute(script)
        return results_or_none(self, queries, limits)
