"""Reads a CSV file as it was saved, and notes what had to be assumed."""

import re
from contextlib import suppress
from typing import TYPE_CHECKING, NamedTuple

from .quoting import file_literal, identifier, literal

if TYPE_CHECKING:
    from duckdb import DuckDBPyConnection

    from .sources import TableSource

_SNIFF_WHOLE_FILE_BELOW = 64 * 2**20
_CSV_TYPES = ["BIGINT", "HUGEINT", "DOUBLE", "VARCHAR"]  # As a DOUBLE, a 20-digit id would lose digits.
_MAY_BE_A_CODE = re.compile(rb"[0-9](?<![\w.][0-9])(?:[xXbB][0-9a-fA-F]+|[0-9]*+[eE_][0-9_]+|[0-9]{16,})(?![\w.])")
_SHAPES = (r"^\s*-?0[xXbB]|_", r"^\s*[0-9]+[eE][0-9]+\s*$", r"\.|[eE][-+]", r"^\s*-?[0-9]{17,}\s*$")
_PADDED = {"null_padding": "true", "parallel": "false"}
_DECIMAL_COMMA = re.compile(r"(?:^|;)-?[0-9.]+,[0-9]+(?:;|\r?$)", re.MULTILINE)
_DECIMAL_POINT = re.compile(r"(?:^|;)-?[0-9]+\.(?![0-9]{3}\b)[0-9]+(?:;|\r?$)", re.MULTILINE)
# A spreadsheet pads a title, and the empty rows under it, to the table's width. Then comes a full row of names.
_NAME = r"[^,;\t\n]*[^\W\d][^,;\t\n]*"
_PADDED_TITLE = re.compile(
    rf'(?=[^,;\t])(?:(?:"[^"\n]*"|[^,;\t\n]*)[,;\t]{{2,}}\r?\n){{1,5}}(?=(?:(?>{_NAME})[,;\t])+(?>{_NAME})\n)'
)


class _Dialect(NamedTuple):
    delimiter: str
    quote: str
    comment: str
    skipped: int
    width: int


def _options_from_the_top(source: "TableSource") -> dict[str, object]:
    """For ways of saving a file that DuckDB's sniffer refuses, or misreads without a word."""
    with source.path.open(encoding="utf-8-sig", errors="replace", newline="") as file:
        top = file.read(2**16)
    first = top.partition("\n")[0]
    options: dict[str, object] = {"auto_type_candidates": _CSV_TYPES}
    if ";" in first and "," not in first and _DECIMAL_COMMA.search(top) and not _DECIMAL_POINT.search(top):
        source.note = "its numbers have decimal commas, so all but whole ones stay text"
        options["auto_type_candidates"] = [kind for kind in _CSV_TYPES if kind != "DOUBLE"]
    if title := _PADDED_TITLE.match(top):
        options["skip"] = len(title[0].splitlines())
        source.note = f"{options['skip']} line(s) above the header were skipped as a title"
    if re.search("[,;\t]", first) and re.search(r"\n +\r?\n", top):
        source.note = "a line of only spaces is read as a row of NULL"
        options |= _PADDED
    if re.match(r"'[^']*'[,;\t]'", first):
        options["quote"] = "''''"
    unquoted = re.sub(r'"[^"]*("|$)', "", top)
    if 0 < unquoted.count("\r\n") < unquoted.count("\n"):
        options["strict_mode"] = "false"
    return options


def csv_reader(engine: "DuckDBPyConnection", source: "TableSource") -> str:
    """The `read_csv(…)` call for this file. What had to be assumed goes into `source.note`."""
    import duckdb

    sample = -1 if source.path.stat().st_size < _SNIFF_WHOLE_FILE_BELOW else 200_000
    options = {"header": "true", "sample_size": sample} | _options_from_the_top(source)

    def arguments(options: dict[str, object]) -> str:
        return ", ".join([file_literal(source.path), *(f"{name} = {value}" for name, value in options.items())])

    def sniff(options: dict[str, object]) -> _Dialect:
        query = f"SELECT Delimiter, Quote, Comment, SkipRows, len(Columns) FROM sniff_csv({arguments(options)})"
        return _Dialect(*engine.execute(query).fetchall()[0])

    # The sniffer takes a row that begins with #N/A for a comment, and all between two apostrophes for one value.
    # Such a guess stands only if the table falls apart without it.
    dialect = sniff(options)
    without_guess = [{"comment": "''"}] if dialect.comment == "#" else []
    without_guess += [{"quote": "'\"'"}] if dialect.quote == "'" and "quote" not in options else []
    for plain in without_guess:
        with suppress(duckdb.InvalidInputException):
            other = sniff(options | plain)
            if other.width == dialect.width and other.skipped <= dialect.skipped:
                dialect, options = other, options | plain
    if dialect.comment == "#":
        source.note = "text after a # was skipped as a comment"
    if (skipped := dialect.skipped) and "skip" not in options and "null_padding" not in options:
        # The sniffer skips any lines that are narrower than a later one, data included. Allow that only for a title.
        with source.path.open(encoding="utf-8-sig", errors="replace") as file:
            lines = [file.readline() for _ in range(min(skipped, 6))]
        if skipped > 5 or any(dialect.delimiter in line.strip().strip(dialect.delimiter) for line in lines):
            source.note = "its rows have different lengths, so short ones are padded with NULL"
            options |= _PADDED
        elif "".join(lines).strip():
            source.note = f"{skipped} line(s) above the header were skipped as a title"
    if codes := _columns_of_codes(engine, source, arguments(options)):
        options["types"] = "{" + ", ".join(f"{literal(name)}: 'VARCHAR'" for name in codes) + "}"
        kept = f"{', '.join(codes[:5])} stays text, since a number would change values such as 0x1F or 12E3"
        source.note = "; ".join(filter(None, [source.note, kept]))
    return f"read_csv({arguments(options)}, hive_partitioning = false)"


def _columns_of_codes(engine: "DuckDBPyConnection", source: "TableSource", arguments: str) -> list[str]:
    """Those that DuckDB takes for numbers. 12E3 is one only beside fractions, and 20 digits only beside none."""
    with source.path.open("rb") as file:
        if not _MAY_BE_A_CODE.search(file.read(_SNIFF_WHOLE_FILE_BELOW)):
            return []
    reader, codes = f"read_csv({arguments}, hive_partitioning = false", []
    for name, kind, *_ in engine.execute(f"DESCRIBE FROM {reader})").fetchall():
        if kind != "VARCHAR":
            has = [f"bool_or(regexp_matches({identifier(name)}, '{shape}'))" for shape in _SHAPES]
            other_base, power, fraction, long = engine.execute(
                f"SELECT {', '.join(has)} FROM {reader}, all_varchar = true)"
            ).fetchall()[0]
            codes += [name] * bool(other_base or (power and not fraction) or (long and kind == "DOUBLE"))
    return codes
