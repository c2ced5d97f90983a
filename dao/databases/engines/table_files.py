"""CSV, Parquet and Excel files as the tables of one DuckDB in memory."""

import tempfile
from pathlib import Path

import duckdb

from dao.databases.engines.duckdb_file import SETTINGS, DuckdbEngine
from dao.databases.protocol import DatabaseAddress
from dao.sandboxed.quoting import identifier
from dao.sandboxed.sources import find_sources, load
from dao.store.masking import one_line

_DAY = "[0-9]{4}-[0-9]{2}-[0-9]{2}"
_ISO_TYPES = {"DATE": _DAY, "TIMESTAMP": _DAY + "([T ][0-9:.]+)?"}


class ContextEngine(DuckdbEngine):
    """A task's context, with the tables and types that the agents' SQL tool gives it."""

    def __init__(self, address: DatabaseAddress) -> None:
        self.connection = duckdb.connect(config=SETTINGS)
        with tempfile.TemporaryDirectory(prefix="dao-") as scratch:
            sources, self._notes = find_sources([*address.files])
            for name, source in sources.items():
                try:
                    load(self.connection, name, source, Path(scratch), as_view=source.format == "parquet")
                except (duckdb.Error, ValueError) as error:
                    self._notes.append(f"{source.path.name} can't be read as a table: {one_line(str(error), 200)}")
                    continue
                sheet = f", sheet {source.sheet}," * bool(source.sheet)
                self._notes += [f"{source.path.name}{sheet} needed a guess: {source.note}."] * bool(source.note)
                if source.format in ("csv", "workbook"):
                    self.settle_types(name)
        self.lock([source.path for source in sources.values() if source.format == "parquet"])

    def settle_types(self, table: str) -> None:
        """Dates stay text."""

    def warnings(self) -> list[str]:
        return self._notes


class TableFilesEngine(ContextEngine):
    """The files that `--database` names."""

    def settle_types(self, table: str) -> None:
        """A column of ISO dates or times gets that type. Any other spelling could be misread, and stays text."""
        name = identifier(table)
        texts = [row[0] for row in self.connection.execute(f"DESCRIBE {name}").fetchall() if row[1] == "VARCHAR"]
        for column in map(identifier, texts):
            for kind, shape in _ISO_TYPES.items():
                fits = f"regexp_full_match({column}, '{shape}') AND try_cast({column} AS {kind}) IS NOT NULL"
                if self.connection.execute(f"SELECT bool_and({fits}) FROM {name} WHERE {column} NOT NULL").fetchall()[
                    0
                ][0]:
                    self.connection.execute(f"ALTER TABLE {name} ALTER {column} TYPE {kind}")
                    break
