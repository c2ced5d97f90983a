"""A DuckDB file, opened read-only, with no access to other files and its settings locked."""

import os
import re
from collections.abc import Sequence
from itertools import pairwise
from pathlib import Path
from typing import Any

import duckdb

from dao.databases.engines.fetching import fetch
from dao.databases.protocol import (
    OUT_OF_MEMORY,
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

SETTINGS: dict[str, Any] = {
    "threads": 2,
    "async_threads": 2,
    "memory_limit": f"{MEMORY_BYTES // 2}B",
    "temp_directory": "",
    "autoinstall_known_extensions": False,
    "autoload_known_extensions": False,
    "python_enable_replacements": False,
}
# A SELECT may call these, which change the engine's state, read the database's own file or run SQL given as text.
_FORBIDDEN = re.compile(
    r"(?:en|dis)able_\w+|(?:force_)?checkpoint|write_log|truncate_duckdb_logs|setseed|nextval|query|json_execute\w+|read_blob|read_text"
)
_PREFIX = "if(schema_name = 'main', '', schema_name || '.')"
_CATALOGUE = (
    f"SELECT {_PREFIX} || table_name, column_name, data_type FROM duckdb_columns() WHERE NOT internal",
    f"SELECT {_PREFIX} || table_name, constraint_type, constraint_column_names, referenced_table, "
    "referenced_column_names, constraint_text FROM duckdb_constraints()",
    f"SELECT {_PREFIX} || table_name, sql FROM duckdb_indexes() WHERE is_unique",
    f"SELECT {_PREFIX} || table_name, sql FROM duckdb_tables() WHERE sql LIKE '% COLLATE %'",
    f"SELECT {_PREFIX} || view_name, sql FROM duckdb_views() WHERE NOT internal",
)
# DuckDB writes a definition anew from its catalogue, which shows a collation nowhere else.
_COLLATED = re.compile(r"""(?:\(|, )(?:"((?:[^"]|"")+)"|(\w+)) VARCHAR( COLLATE [\w.]+)""")
_PIVOTS = {"pivot", "pivot_wider"}
_OPENINGS = {"select", "with", "from", "(", *_PIVOTS}
_WRITES = {"insert", "update", "delete", "merge"}
_WORD = re.compile(r"\w+|\S")


class DuckdbEngine:
    def __init__(self, address: DatabaseAddress) -> None:
        self.connection = duckdb.connect(address.files[0], read_only=True, config=SETTINGS)
        self.lock(())

    def lock(self, readable: Sequence[Path]) -> None:
        # Another name for the same file shares the engine, which is then locked already.
        if not self.connection.execute("SELECT current_setting('lock_configuration')").fetchall()[0][0]:
            self.connection.execute("SET allowed_paths = ?", [[*map(str, readable)]])
            self.connection.execute("SET GLOBAL TimeZone = 'UTC'")
            self.connection.execute("SET enable_external_access = false; SET lock_configuration = true")

    def execute(self, sql: str, limits: Limits) -> QueryResult:
        try:
            with self.connection.cursor() as cursor:
                _require_one_query(sql, [statement.type for statement in cursor.extract_statements(sql)])
                cursor.execute(sql)
                return fetch([column[0] for column in cursor.description], cursor.fetchmany, limits)
        except duckdb.OutOfMemoryException:
            raise QueryError("too_large", OUT_OF_MEMORY) from None
        except duckdb.PermissionException:
            raise refusal("would read a file") from None
        except (duckdb.InternalException, duckdb.FatalException):
            os._exit(2)  # The engine would refuse every later query.
        except duckdb.Error as error:
            if isinstance(error, duckdb.IOException) and "corrupt" in str(error).lower():
                raise DatabaseUnavailableError(str(error)) from None
            raise QueryError("error", str(error).partition("\n\nLINE ")[0]) from None

    def tables(self) -> list[TableSchema]:
        columns, constraints, indexes, collated, views = (self.connection.execute(sql).fetchall() for sql in _CATALOGUE)
        found: dict[str, TableSchema] = {}
        for name, column, kind in columns:
            found.setdefault(name, TableSchema(name, {})).columns[column] = kind
        for name, kind, own, parent, others, text in constraints:
            table = found[name]
            found[name] = {
                "PRIMARY KEY": table._replace(key=tuple(own)),
                "UNIQUE": table._replace(unique=[*table.unique, tuple(own)]),
                "CHECK": table._replace(checks=[*table.checks, text]),
                "NOT NULL": table._replace(required=[*table.required, *own]),
                "FOREIGN KEY": table._replace(
                    foreign_keys=[*table.foreign_keys, ForeignKey(tuple(own), parent, tuple(others or ()))]
                ),
            }.get(kind, table)
        for name, sql in indexes:
            found[name] = found[name]._replace(unique_indexes=[*found[name].unique_indexes, sql])
        for name, definition in collated:
            for quoted, plain, collation in _COLLATED.findall(definition):
                if (column := quoted.replace('""', '"') or plain) in found[name].columns:
                    found[name].columns[column] += collation
        for name, definition in views:
            found |= {name: found[name]._replace(is_view=True, definition=definition)} if name in found else {}
        return list(found.values())

    def warnings(self) -> list[str]:
        return []


def _require_one_query(sql: str, kinds: list[duckdb.StatementType]) -> None:
    """By DuckDB's own tokens. It makes several statements of one PIVOT."""
    content = sql.encode()
    starts = [start for start, kind in duckdb.tokenize(sql) if kind != duckdb.token_type.comment]
    texts = (content[start : start + 100].decode(errors="ignore").lstrip('"') for start in starts)
    words = [found[0].lower() if (found := _WORD.search(text)) else "" for text in texts]
    while words[-1:] == [";"]:
        words.pop()
    is_pivot = kinds == [duckdb.StatementType.MULTI] and words[0] in _OPENINGS and _PIVOTS.intersection(words)
    if ";" in words or not (kinds == [duckdb.StatementType.SELECT] or (is_pivot and not _WRITES.intersection(words))):
        raise refusal("holds several" if ";" in words else "is no query")
    for word, following in pairwise(words):
        if following == "(" and _FORBIDDEN.fullmatch(word):
            raise refusal(f"calls {word}")
