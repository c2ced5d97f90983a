"""Finds the tables in a context, and brings each into DuckDB when a query first needs it."""

import csv
import re
import secrets
import sqlite3
import sys
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from .csv_source import csv_reader
from .json_source import copy_json
from .quoting import file_literal, identifier, literal
from .workbook_source import WORKBOOK_SUFFIXES, read_sheet, sheet_reader, sheet_titles

if TYPE_CHECKING:
    from duckdb import DuckDBPyConnection

_FORMATS = {
    **dict.fromkeys((".csv", ".tsv"), "csv"),
    **dict.fromkeys((".json", ".jsonl", ".ndjson"), "json"),
    **dict.fromkeys((".db", ".sqlite", ".sqlite3"), "sqlite"),
    **dict.fromkeys(WORKBOOK_SUFFIXES, "workbook"),
    ".parquet": "parquet",
}
_STATED_NAME = re.compile(rb'\W*"table"\s*:\s*"([^"\\]+)"')


@dataclass
class TableSource:
    path: Path
    format: str
    sqlite_table: str = ""
    sheet: str = ""
    note: str = ""
    loaded: bool = False


def find_sources(files: list[Path]) -> tuple[dict[str, TableSource], list[str]]:
    """The tables by name, and the files that couldn't be opened."""
    sources: dict[str, TableSource] = {}
    problems = []
    taken: set[str] = set()
    for path in files:
        try:
            tables = _tables_in(path)
        except (sqlite3.Error, OSError, ValueError) as error:
            problems.append(f"{path.name}: {error}")
            continue
        for wanted, source in tables:
            name = wanted
            qualifier = path.stem if source.sqlite_table or source.sheet == wanted else path.parent.name
            for attempt in range(1, len(taken) + 2):
                if name.casefold() not in taken:
                    break
                name = f"{qualifier}_{wanted}" + (f"_{attempt}" if attempt > 1 else "")
            taken.add(name.casefold())
            sources[name] = source
    return sources, problems


def _tables_in(path: Path) -> list[tuple[str, TableSource]]:
    kind = _FORMATS.get(path.suffix.lower())
    if kind == "sqlite":
        with closing(open_sqlite(path)) as database:
            query = "SELECT name FROM sqlite_master WHERE type IN ('table', 'view') AND name NOT GLOB 'sqlite_*'"
            return [(name, TableSource(path, kind, name)) for (name,) in database.execute(query)]
    if kind == "workbook":
        # Excel's lock file has the workbook's suffix.
        titles = [] if path.name.startswith("~$") else sheet_titles(path)
        return [(title if titles[1:] else path.stem, TableSource(path, kind, sheet=title)) for title in titles]
    if kind == "json":
        with path.open("rb") as file:
            if stated := _STATED_NAME.match(file.read(300)):
                return [(stated[1].decode(errors="replace"), TableSource(path, kind))]
    return [(path.stem, TableSource(path, kind))] if kind else []


def open_sqlite(path: Path) -> sqlite3.Connection:
    # On a read-only mount a WAL database opens only as immutable, but that would ignore a log left beside it.
    has_log = path.with_name(path.name + "-wal").exists()
    # A log that was copied without its index has no writer. SQLite then builds the index in memory, if it may not lock.
    lacks_index = has_log and not path.with_name(path.name + "-shm").exists() and sys.platform != "win32"
    how = "&vfs=unix-none" if lacks_index else "" if has_log else "&immutable=1"
    database = sqlite3.connect(f"{path.as_uri()}?mode=ro{how}", uri=True)
    if lacks_index:
        database.execute("PRAGMA locking_mode = EXCLUSIVE")
    database.text_factory = lambda raw: raw.decode(errors="replace")
    return database


def load(engine: "DuckDBPyConnection", name: str, source: TableSource, scratch: Path, as_view: bool = True) -> None:
    """Makes the source a table. Dates and yes/no words stay text, so that an answer spells them as the data does."""
    if source.format == "sqlite":
        _copy_sqlite(engine, name, source, scratch)
    elif source.format == "workbook":
        sheet, transfer = read_sheet(source.path, source.sheet), scratch / f"{secrets.token_hex(4)}.csv"
        engine.execute(f"CREATE TABLE {identifier(name)} AS FROM {sheet_reader(sheet, transfer)}")
        source.note = "; ".join(sheet.notes)
        transfer.unlink()
    elif source.format == "json":
        source.note = copy_json(engine, name, source.path, scratch)
    else:
        reader = csv_reader(engine, source) if source.format == "csv" else f"read_parquet({file_literal(source.path)})"
        engine.execute(f"CREATE {'VIEW' if as_view else 'TABLE'} {identifier(name)} AS FROM {reader}")
    source.loaded = True


def sqlite_types(database: sqlite3.Connection, table: str, most_rows: int = -1) -> dict[str, str]:
    """SQLite's declared types promise nothing, so each column's type comes from the values in it."""
    rows = f"(SELECT * FROM {identifier(table)} LIMIT {most_rows})"
    names = [column[0] for column in database.execute(f"SELECT * FROM {rows} LIMIT 0").description]
    rank = "max(CASE typeof({}) WHEN 'null' THEN 0 WHEN 'integer' THEN 1 WHEN 'real' THEN 2 ELSE 3 END)"
    highest = ", ".join(rank.format(identifier(name)) for name in names)
    ranks = database.execute(f"SELECT {highest} FROM {rows}").fetchone()
    return {name: {1: "BIGINT", 2: "DOUBLE"}.get(rank, "VARCHAR") for name, rank in zip(names, ranks, strict=True)}


def _copy_sqlite(engine: "DuckDBPyConnection", name: str, source: TableSource, scratch: Path) -> None:
    """DuckDB ships no SQLite reader and may download none, so the rows pass through a CSV file."""
    null = secrets.token_hex(4)
    transfer = scratch / f"{null}.csv"
    cell = "CASE typeof({0}) WHEN 'null' THEN '{1}' WHEN 'blob' THEN hex({0}) ELSE {0} END"
    try:
        with closing(open_sqlite(source.path)) as database, transfer.open("w", encoding="utf-8", newline="") as file:
            types = sqlite_types(database, source.sqlite_table)
            cells = ", ".join(cell.format(identifier(column), null) for column in types)
            writer = csv.writer(file, quoting=csv.QUOTE_ALL, lineterminator="\n")
            writer.writerow(range(len(types)))
            writer.writerows(database.execute(f"SELECT {cells} FROM {identifier(source.sqlite_table)}"))
        columns = ", ".join(f"{literal(column)}: '{kind}'" for column, kind in types.items())
        engine.execute(
            f"CREATE TABLE {identifier(name)} AS FROM "
            f"read_csv({file_literal(transfer)}, auto_detect = false, header = true, "
            f"delim = ',', quote = '\"', escape = '\"', new_line = '\\n', nullstr = '{null}', columns = {{{columns}}}, "
            "max_line_size = 16000000, hive_partitioning = false)"
        )
    finally:
        transfer.unlink(missing_ok=True)
