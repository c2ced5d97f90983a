"""Finds the tables in a context, and brings each into DuckDB when a query first needs it."""

import csv
import re
import secrets
import sqlite3
from contextlib import closing, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from .documents import context_files

if TYPE_CHECKING:
    from duckdb import DuckDBPyConnection

_FORMATS = {
    **dict.fromkeys((".csv", ".tsv"), "csv"),
    **dict.fromkeys((".json", ".jsonl", ".ndjson"), "json"),
    **dict.fromkeys((".db", ".sqlite", ".sqlite3"), "sqlite"),
    ".parquet": "parquet",
}
_SNIFF_WHOLE_FILE_BELOW = 64 * 2**20
_CSV_TYPES = ["BIGINT", "HUGEINT", "DOUBLE", "VARCHAR"]  # As a DOUBLE, a 20-digit id would lose digits.
_DECIMAL_COMMA = re.compile(r"(?:^|;)-?[0-9.]+,[0-9]+(?:;|\r?$)", re.MULTILINE)
# A spreadsheet pads a title, and the empty rows under it, to the table's width.
_PADDED_TITLE = re.compile(r'(?:(?:"[^"\n]*"|[^,;\t\n]*)[,;\t]{2,}\r?\n){1,5}')
_RESPELT = re.compile(r'("[^"]*")|\b(?:TIME|UUID)(?=[,)\[]|$)')  # A type, and no field of that name.
_STATED_NAME = re.compile(rb'\W*"table"\s*:\s*"([^"\\]+)"')


@dataclass
class Source:
    path: Path
    format: str
    sqlite_table: str = ""
    note: str = ""
    loaded: bool = False


class _Dialect(NamedTuple):
    delimiter: str
    quote: str
    comment: str
    skipped: int
    width: int


def identifier(name: str) -> str:
    return '"' + name.replace('"', '""') + '"'


def _literal(text: object) -> str:
    return "'" + str(text).replace("'", "''") + "'"


def _file(path: Path) -> str:
    """DuckDB reads a path as a pattern."""
    return _literal(re.sub(r"[*?\[]", r"[\g<0>]", str(path)))


def find_sources(context: Path) -> tuple[dict[str, Source], list[str]]:
    """The tables by name, and the files that couldn't be opened."""
    sources: dict[str, Source] = {}
    problems = []
    taken: set[str] = set()
    for path in context_files(context):
        try:
            tables = _tables_in(path)
        except (sqlite3.Error, OSError) as error:
            problems.append(f"{path.name}: {error}")
            continue
        for wanted, source in tables:
            name = wanted
            qualifier = path.stem if source.sqlite_table else path.parent.name
            for attempt in range(1, len(taken) + 2):
                if name.casefold() not in taken:
                    break
                name = f"{qualifier}_{wanted}" + (f"_{attempt}" if attempt > 1 else "")
            taken.add(name.casefold())
            sources[name] = source
    return sources, problems


def _tables_in(path: Path) -> list[tuple[str, Source]]:
    kind = _FORMATS.get(path.suffix.lower())
    if kind == "sqlite":
        with closing(open_sqlite(path)) as database:
            query = "SELECT name FROM sqlite_master WHERE type IN ('table', 'view') AND name NOT GLOB 'sqlite_*'"
            return [(name, Source(path, kind, name)) for (name,) in database.execute(query)]
    if kind == "json":
        with path.open("rb") as file:
            if stated := _STATED_NAME.match(file.read(300)):
                return [(stated[1].decode(errors="replace"), Source(path, kind))]
    return [(path.stem, Source(path, kind))] if kind else []


def open_sqlite(path: Path) -> sqlite3.Connection:
    # On a read-only mount a WAL database opens only as immutable, but that would ignore a log left beside it.
    has_log = path.with_name(path.name + "-wal").exists()
    database = sqlite3.connect(f"{path.as_uri()}?mode=ro{'' if has_log else '&immutable=1'}", uri=True)
    database.text_factory = lambda raw: raw.decode(errors="replace")
    return database


def load(engine: "DuckDBPyConnection", name: str, source: Source, scratch: Path) -> None:
    """Dates and yes/no words stay text, so that an answer spells them as the data does."""
    if source.format == "sqlite":
        _copy_sqlite(engine, name, source, scratch)
    elif source.format == "json":
        engine.execute(f"CREATE TABLE {identifier(name)} AS {_json_query(engine, source)}")
    else:
        reader = _csv_reader(engine, source) if source.format == "csv" else f"read_parquet({_file(source.path)})"
        engine.execute(f"CREATE VIEW {identifier(name)} AS FROM {reader}")
    source.loaded = True


def _options_from_the_top(source: Source) -> str:
    """For ways of saving a file that DuckDB's sniffer refuses, or misreads without a word."""
    with source.path.open(encoding="utf-8-sig", errors="replace", newline="") as file:
        top = file.read(2**16)
    first, types, options = top.partition("\n")[0], _CSV_TYPES, []
    if ";" in first and "," not in first and _DECIMAL_COMMA.search(top):
        source.note = "its numbers have decimal commas, so all but whole ones stay text"
        types = [kind for kind in types if kind != "DOUBLE"]
    if title := _PADDED_TITLE.match(top):
        source.note = f"{len(title[0].splitlines())} line(s) above the header were skipped as a title"
        options.append(f"skip = {len(title[0].splitlines())}")
    if re.search("[,;\t]", first) and re.search(r"\n +\r?\n", top):
        source.note = "a line of only spaces is read as a row of NULL"
        options.append("null_padding = true, parallel = false")
    unquoted = re.sub(r'"[^"]*("|$)', "", top)
    if 0 < unquoted.count("\r\n") < unquoted.count("\n"):
        options.append("strict_mode = false")
    return ", ".join([f"auto_type_candidates = {types}", *options])


def _csv_reader(engine: "DuckDBPyConnection", source: Source) -> str:
    import duckdb

    sample = -1 if source.path.stat().st_size < _SNIFF_WHOLE_FILE_BELOW else 200_000
    options = f"header = true, sample_size = {sample}, {_options_from_the_top(source)}"

    def sniff(options: str) -> _Dialect:
        facts = "Delimiter, Quote, Comment, SkipRows, len(Columns)"
        return _Dialect(
            *engine.execute(f"SELECT {facts} FROM sniff_csv({_file(source.path)}, {options})").fetchall()[0]
        )

    # The sniffer takes a row that begins with #N/A for a comment, and all between two apostrophes for one value.
    # Such a guess stands only if the table falls apart without it.
    dialect = sniff(options)
    for is_guessed, plain in ((dialect.comment == "#", "comment = ''"), (dialect.quote == "'", "quote = '\"'")):
        with suppress(duckdb.InvalidInputException):
            if (
                is_guessed
                and (other := sniff(f"{options}, {plain}")).width == dialect.width
                and other.skipped <= dialect.skipped
            ):
                dialect, options = other, f"{options}, {plain}"
    if dialect.comment == "#":
        source.note = "text after a # was skipped as a comment"
    if (skipped := dialect.skipped) and "skip =" not in options and "null_padding" not in options:
        # The sniffer skips any lines that are narrower than a later one, data included. Allow that only for a title.
        with source.path.open(encoding="utf-8-sig", errors="replace") as file:
            lines = [file.readline() for _ in range(min(skipped, 6))]
        if skipped > 5 or any(dialect.delimiter in line.strip().strip(dialect.delimiter) for line in lines):
            source.note = "its rows have different lengths, so short ones are padded with NULL"
            options += ", null_padding = true, parallel = false"
        elif "".join(lines).strip():
            source.note = f"{skipped} line(s) above the header were skipped as a title"
    return f"read_csv({_file(source.path)}, {options}, hive_partitioning = false)"


def _json_query(engine: "DuckDBPyConnection", source: Source) -> str:
    largest = min(max(source.path.stat().st_size + 1, 2**24), 2**32 - 1)
    file = f"{_file(source.path)}, maximum_object_size = {largest}, hive_partitioning = false"
    reader = (
        f"read_json({file}, sample_size = -1, dateformat = 'never%Y', timestampformat = 'never%Y', "
        "map_inference_threshold = -1, field_appearance_threshold = 0)"
    )
    columns = {name: kind for name, kind, *_ in engine.execute(f"DESCRIBE FROM {reader}").fetchall()}
    # No option keeps times and UUIDs as text, so the types are stated. A renamed key would then be read as NULL.
    as_text = {name: _RESPELT.sub(lambda part: part[1] or "VARCHAR", kind) for name, kind in columns.items()}
    if as_text != columns and not _has_renamed_key(columns):
        types = ", ".join(f"{_literal(name)}: {_literal(kind)}" for name, kind in as_text.items())
        reader, columns = f"read_json({file}, columns = {{{types}}})", as_text
    if re.fullmatch(r"STRUCT\(.*\)\[\]", columns.get("records", ""), re.DOTALL):
        reader = f"(SELECT unnest(records, max_depth := 2) FROM {reader})"
        columns = {name: kind for name, kind, *_ in engine.execute(f"DESCRIBE FROM {reader}").fetchall()}
    # A column of mixed types comes as JSON, whose strings would keep their quotation marks.
    picks = [
        f"{identifier(n)} ->> '$' AS {identifier(n)}" if k == "JSON" else identifier(n) for n, k in columns.items()
    ]
    return f"SELECT {', '.join(picks)} FROM {reader}"


def _has_renamed_key(columns: dict[str, str]) -> bool:
    """Of the keys `Id` and `id`, DuckDB calls the second `id_1`."""
    folded, stems = {name.casefold() for name in columns}, (re.sub(r"_[0-9]+$", "", name) for name in columns)
    return any(stem not in columns and stem.casefold() in folded for stem in stems)


def sqlite_types(database: sqlite3.Connection, table: str, most_rows: int = -1) -> dict[str, str]:
    """SQLite's declared types promise nothing, so each column's type comes from the values in it."""
    rows = f"(SELECT * FROM {identifier(table)} LIMIT {most_rows})"
    names = [column[0] for column in database.execute(f"SELECT * FROM {rows} LIMIT 0").description]
    rank = "max(CASE typeof({}) WHEN 'null' THEN 0 WHEN 'integer' THEN 1 WHEN 'real' THEN 2 ELSE 3 END)"
    ranks = database.execute(
        f"SELECT {', '.join(rank.format(identifier(name)) for name in names)} FROM {rows}"
    ).fetchone()
    return {name: {1: "BIGINT", 2: "DOUBLE"}.get(rank, "VARCHAR") for name, rank in zip(names, ranks, strict=True)}


def _copy_sqlite(engine: "DuckDBPyConnection", name: str, source: Source, scratch: Path) -> None:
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
        columns = ", ".join(f"{_literal(column)}: '{kind}'" for column, kind in types.items())
        engine.execute(
            f"CREATE TABLE {identifier(name)} AS FROM read_csv({_file(transfer)}, auto_detect = false, header = true, "
            f"delim = ',', quote = '\"', escape = '\"', new_line = '\\n', nullstr = '{null}', columns = {{{columns}}}, "
            "max_line_size = 16000000, hive_partitioning = false)"
        )
    finally:
        transfer.unlink(missing_ok=True)
