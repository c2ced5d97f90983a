"""Reads a CSV file as it was saved, and notes what had to be assumed."""

import re
from contextlib import suppress
from typing import TYPE_CHECKING, NamedTuple

from .quoting import file_literal

if TYPE_CHECKING:
    from duckdb import DuckDBPyConnection

    from .sources import Source

_SNIFF_WHOLE_FILE_BELOW = 64 * 2**20
_CSV_TYPES = ["BIGINT", "HUGEINT", "DOUBLE", "VARCHAR"]  # As a DOUBLE, a 20-digit id would lose digits.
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


def _options_from_the_top(source: "Source") -> str:
    """For ways of saving a file that DuckDB's sniffer refuses, or misreads without a word."""
    with source.path.open(encoding="utf-8-sig", errors="replace", newline="") as file:
        top = file.read(2**16)
    first, types, options = top.partition("\n")[0], _CSV_TYPES, []
    if ";" in first and "," not in first and _DECIMAL_COMMA.search(top) and not _DECIMAL_POINT.search(top):
        source.note = "its numbers have decimal commas, so all but whole ones stay text"
        types = [kind for kind in types if kind != "DOUBLE"]
    if title := _PADDED_TITLE.match(top):
        source.note = f"{len(title[0].splitlines())} line(s) above the header were skipped as a title"
        options.append(f"skip = {len(title[0].splitlines())}")
    if re.search("[,;\t]", first) and re.search(r"\n +\r?\n", top):
        source.note = "a line of only spaces is read as a row of NULL"
        options.append("null_padding = true, parallel = false")
    if re.match(r"'[^']*'[,;\t]'", first):
        options.append("quote = ''''")
    unquoted = re.sub(r'"[^"]*("|$)', "", top)
    if 0 < unquoted.count("\r\n") < unquoted.count("\n"):
        options.append("strict_mode = false")
    return ", ".join([f"auto_type_candidates = {types}", *options])


def csv_reader(engine: "DuckDBPyConnection", source: "Source") -> str:
    import duckdb

    sample = -1 if source.path.stat().st_size < _SNIFF_WHOLE_FILE_BELOW else 200_000
    options = f"header = true, sample_size = {sample}, {_options_from_the_top(source)}"

    def sniff(options: str) -> _Dialect:
        facts = "Delimiter, Quote, Comment, SkipRows, len(Columns)"
        return _Dialect(
            *engine.execute(f"SELECT {facts} FROM sniff_csv({file_literal(source.path)}, {options})").fetchall()[0]
        )

    # The sniffer takes a row that begins with #N/A for a comment, and all between two apostrophes for one value.
    # Such a guess stands only if the table falls apart without it.
    dialect = sniff(options)
    for is_guessed, plain in (
        (dialect.comment == "#", "comment = ''"),
        (dialect.quote == "'" and "quote =" not in options, "quote = '\"'"),
    ):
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
    return f"read_csv({file_literal(source.path)}, {options}, hive_partitioning = false)"
