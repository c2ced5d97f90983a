"""MySQL and MariaDB, in a read-only transaction with the server's own time limit."""

import os
import re
from math import ceil
from typing import Any

from sqlalchemy import URL, Connection

from dao.databases.engines.fetching import grouped
from dao.databases.engines.server import CONNECT_SECONDS, ServerEngine
from dao.databases.protocol import ForeignKey, Limits, TableSchema

_HARMLESS = {"USAGE", "SELECT", "SHOW VIEW", "SHOW DATABASES"}
_COLUMNS = """
    SELECT table_name, column_name, CAST(column_type AS CHAR), is_nullable = 'NO' FROM information_schema.columns
    WHERE table_schema = database() ORDER BY table_name, ordinal_position
"""
_KEYS = """
    SELECT concat_ws('/', table_name, constraint_name, referenced_table_name), table_name, constraint_name,
        referenced_table_name, column_name, referenced_column_name
    FROM information_schema.key_column_usage WHERE table_schema = database() ORDER BY 1, ordinal_position
"""
_VIEWS = "SELECT table_name FROM information_schema.tables WHERE table_schema = database() AND table_type = 'VIEW'"
_GRANT = re.compile(r"GRANT (.+?) ON (?:\w+ )?(`.*?`|\*)\..* TO (PUBLIC$)?")


class MysqlEngine(ServerEngine):
    driver, extra = "mysql+pymysql", "mysql"
    writing_words = "into"
    # Files, locks, and comments that the server runs or takes as settings.
    forbidden = re.compile(
        r"(?<![a-z_])(?:load_file|outfile|dumpfile|get_lock|sys_e\w+)\b|/\*(?:M?!|\+)", re.IGNORECASE
    )

    def with_defaults(self, url: URL) -> URL:
        if not any(option.startswith("ssl") for option in url.query):
            # PyMySQL then checks no certificate, yet would spend 30 ms of each connection on loading them all.
            os.environ["SSL_CERT_FILE"] = os.devnull
        return url.set(query={"connect_timeout": str(CONNECT_SECONDS), **url.query})

    def restrict(self, connection: Connection, limits: Limits) -> None:
        is_mariadb = getattr(connection.dialect, "is_mariadb", False)
        time = f"max_statement_time = {limits.seconds:f}"
        time = time if is_mariadb else f"max_execution_time = {ceil(limits.seconds * 1000)}"
        connection.exec_driver_sql(f"SET SESSION {time}, lock_wait_timeout = {max(1, int(limits.seconds * 0.8))}")
        connection.exec_driver_sql("SET SESSION TRANSACTION READ ONLY")
        connection.exec_driver_sql("START TRANSACTION READ ONLY")

    def tables(self) -> list[TableSchema]:
        """SQLAlchemy would ask for each view's definition, which a user with only SELECT may not see."""
        with self.connected() as connection:
            columns, keys, views = (connection.exec_driver_sql(sql).all() for sql in (_COLUMNS, _KEYS, _VIEWS))
        tables: dict[str, TableSchema] = {}
        for name, column, kind, is_required in columns:
            table = tables.get(name) or TableSchema(name, {}, is_view=(name,) in views)
            table.columns[column] = kind
            tables[name] = table._replace(required=[*table.required, *[column] * bool(is_required)])
        for parts in grouped(keys):
            (name, *_), (constraint, *_), (parent, *_), own, theirs = zip(*parts, strict=True)
            table = tables.get(name) or TableSchema(name, {})
            if parent:
                tables[name] = table._replace(foreign_keys=[*table.foreign_keys, ForeignKey(own, parent, theirs)])
            elif constraint == "PRIMARY":
                tables[name] = table._replace(key=own)
            else:
                tables[name] = table._replace(unique=[*table.unique, own])
        return list(tables.values())

    def is_servers_fault(self, error: Any) -> bool:
        """A lock, a deadlock, or KILL QUERY."""
        return error.args[:1] in ((1205,), (1213,), (1317,))

    def danger(self, connection: Connection) -> str | None:
        found = filter(None, (_GRANT.match(row[0]) for row in connection.exec_driver_sql("SHOW GRANTS")))
        # MariaDB lets everybody write to the databases that are called test.
        grants = [
            grant[1] for grant in found if not grant[3] or grant[2].strip("`") in ("*", self._engine.url.database)
        ]
        held = {name.strip() for grant in grants for name in re.sub(r"\(.*?\)", "", grant).split(",")}
        return (
            f"this user has more than SELECT: {', '.join(sorted(held - _HARMLESS)[:5])}" if held - _HARMLESS else None
        )

    def message(self, error: Any) -> str:
        return str(error.args[-1]) if error.args else str(error)
