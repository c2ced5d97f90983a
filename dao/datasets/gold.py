"""Reads gold files as people save them. What is ambiguous is named, never guessed."""

import csv
import re
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from dao.errors import FileError
from dao.notices import quoting_gold
from dao.store.files import leftover_in, read_file, to_utf8
from dao.store.masking import one_line
from dao.tables.answers import DatasetGold
from dao.tables.cells import normalise, parse_number
from dao.tables.slips import DECIMAL_COMMA, GROUPED_DIGITS, ODD_MINUS
from dao.tables.stray_rows import is_comment, is_heading, is_json, is_rule, is_total
from dao.tables.table import Table, TableTooLargeError, is_blank, numbered_rows

_SEPARATORS = (",", ";", "\t")
_EXCEL_HINT = re.compile(r"sep=([,;\t|])(?:\r\n|\r|\n)", re.IGNORECASE)
_RESPELLED = {
    re.compile(shape): meaning
    for shape, meaning in (
        (GROUPED_DIGITS.pattern, "a number with separators in it"),
        (DECIMAL_COMMA.pattern, "a number with a decimal comma"),
        (r"-?[$€£¥] ?-?[0-9][0-9,.]*|-?[0-9][0-9,.]* ?[%€]", "a number with a sign or unit"),
        (ODD_MINUS.pattern, "a negative number without a plain minus"),
        (r"=\".*\"|'-?[0-9.]+", "a spreadsheet's way to mark text"),
        (r"[０-９]+(?:．[０-９]+)?", "a number in full-width digits"),
        (r"[0-9]{1,2}([/.-])[0-9]{1,2}\1[0-9]{2,4}(?: .*)?", "a date that isn't ISO"),
        (r"[0-9]{4}([/.])[0-9]{1,2}\1[0-9]{1,2}(?: .*)?", "a date that isn't ISO"),
        (r"(?:[0-9]{1,2}[ -][A-Z][a-z]{2,8}[ -]|[A-Z][a-z]{2,8} [0-9]{1,2}, )[0-9]{2,4}", "a date that isn't ISO"),
        (r"#(?:DIV/0!|N/A|NAME\?|NUM!|REF!|VALUE!|#{4,})", "a spreadsheet's error"),
    )
}
# Excel saves a number of 12 digits or more as it shows it.
_SHORTENED = re.compile(r"-?[0-9]\.[0-9]{3,5}E\+(?:1[1-9]|[2-9][0-9])")
_CONTROL = re.compile(r"[\0\x1a\x1b]")

Rows = list[tuple[int, list[str]]]


class _AmbiguousError(ValueError):
    pass


def _title_error(title: str, remedy: str) -> _AmbiguousError:
    return _AmbiguousError(f"may have the title “{one_line(title, 40)}” above its header; {remedy}")


def read_gold(path: Path, typed_columns: int | None = None) -> DatasetGold:
    """`typed_columns` is the number of columns in the task's scoring rules, which settle most doubts."""
    if path.suffix.lower() in (".xlsx", ".xls", ".ods"):
        raise FileError(path, "is a workbook; save its sheet as CSV in UTF-8")
    content = read_file(path)
    text = content.text()
    try:
        gold = _parse(text, typed_columns)
    except (_AmbiguousError, TableTooLargeError) as error:
        raise FileError(path, quoting_gold(str(error))) from None
    gold.table.size = len(to_utf8(text))
    return replace(gold, digest=content.digest)


def _parse(text: str, typed_columns: int | None) -> DatasetGold:
    if leftover := leftover_in(text):
        raise _AmbiguousError(leftover)
    if is_json(text):
        raise _AmbiguousError("holds JSON; save it as CSV, with a header")
    if hint := _EXCEL_HINT.match(text):
        text = "\n" + text[hint.end() :]
    lines = re.split(r"\r\n|\r|\n", text)
    if len(lines) > 1 and "|" in lines[0] and "|" in lines[1] and is_rule(lines[1]):
        raise _AmbiguousError("holds a Markdown table; save it as CSV")
    separator, rows = _split(text, lines, (hint[1],) if hint else _SEPARATORS, typed_columns)
    header, data = rows[0][1], rows[1:]
    _check_header(rows)
    doubts = []
    if control := _CONTROL.search(text):
        number = next(number for number, line in enumerate(lines, 1) if control[0] in line)
        doubts.append(f"has the control character {control[0]!a} on line {number}, which is scored as data")
    for number, row in data:
        if len(row) > 1 and not "".join(row).strip() and '"' not in lines[number - 1]:
            doubt = f"has only separators on line {number}, which the benchmark counts as a row of nulls"
            if typed_columns is None:
                raise _AmbiguousError(f'{doubt}; delete the line, or write its cells as "" if it is meant')
            doubts.append(doubt)
            break
    if separator != ",":
        _refuse_decimal_commas(data)
    if typed_columns is None:
        if len(header) == 1:
            _check_single_column(rows, lines)
        doubts += _doubts(rows)
    return DatasetGold(Table.from_rows(header, [row for _, row in data]), doubts=doubts)


def _split(text: str, lines: list[str], separators: tuple[str, ...], typed_columns: int | None) -> tuple[str, Rows]:
    """The separator that makes a rectangle of several columns; failing that, the file must be one column."""
    readings: dict[str, Rows] = {}
    for separator in separators:
        if separator == separators[0] or separator in text:
            with suppress(csv.Error):
                numbered = numbered_rows(text, separator, strict=True)
                readings[separator] = [(n, row) for n, row in numbered if not is_blank(row) or '"' in lines[n - 1]]
    if not readings:
        raise _AmbiguousError("has a quotation mark that is unclosed or misplaced")
    if not any(readings.values()):
        raise _AmbiguousError("is empty; it needs at least a header")
    widths = {separator: {len(row) for _, row in rows} for separator, rows in readings.items()}
    rectangles = [separator for separator, seen in widths.items() if len(seen) == 1 and seen != {1}]
    if typed_columns is not None:
        rectangles = [separator for separator, seen in widths.items() if seen == {typed_columns}][:1] or rectangles
    if len(rectangles) > 1:
        one, other, *_ = rectangles
        raise _AmbiguousError(f"splits evenly on both {one!r} and {other!r}; save it with commas and quote its cells")
    if rectangles:
        return rectangles[0], readings[rectangles[0]]

    # No rectangle: blame the reading in which the header, or else the last row, has the most cells.
    separator = max(readings, key=lambda s: (len(readings[s][0][1]), len(readings[s][-1][1])))
    if widths.get(separators[0]) == {1} and len(readings[separator][0][1]) == 1:
        _refuse_title_over(readings[separator])
        return separators[0], readings[separators[0]]
    rows = readings[separator]
    if widths[separator] == {1}:
        raise _AmbiguousError("has a quotation mark that is unclosed or misplaced")
    raise _AmbiguousError(_why_ragged(rows))


def _why_ragged(rows: Rows) -> str:
    header = rows[0][1]
    number, row = next((n, row) for n, row in rows if len(row) != len(header))
    shape = f"has {len(header)} column{'s' * (len(header) > 1)} in its header but {len(row)} on line {number}"
    if len(row) > len(header) and all(cell.strip().lstrip("+-").isdigit() for cell in row[-2:]):
        return f"{shape}; if “{one_line(','.join(row[-2:]), 40)}” has a decimal comma, write it with a point"
    if len(header) == 1:
        title = one_line(header[0], 40)
        return f"{shape}; if “{title}” is a title, delete it, or else quote the cells that hold commas"
    return f"{shape}; give every line the same number of cells"


def _refuse_title_over(rows: Rows) -> None:
    """One column of text may be a title over a table with another separator."""
    body = rows[next((i for i, (_, row) in enumerate(rows[:4]) if len(row) > 1), len(rows)) :]
    if len(body) > 1 and len({len(row) for _, row in body}) == 1:
        raise _title_error(rows[0][1][0], "delete the title, or quote the cells if they are one column of text")


def _check_header(rows: Rows) -> None:
    number, header = rows[0]
    names = [name.strip() for name in header]
    if len(names) > 1 and not any(names):
        raise _AmbiguousError(f"has only separators on line {number}, where its header should be; delete the line")
    for i in (0, -1):
        if len(names) > 1 and len(rows) > 1 and not any(row[i].strip() for _, row in rows):
            raise _AmbiguousError("has a column with no name and no values; delete the stray separators")
    if len(names) > 1 and not any(names[1:]):
        raise _title_error(names[0], "delete it, or name every column")
    if len(rows) == 1 and all(parse_number(name) is not None for name in names):
        raise _AmbiguousError("has values but no header; add a first line of column names")


def _refuse_decimal_commas(data: Rows) -> None:
    for number, row in data:
        for cell in row:
            if "," in cell and DECIMAL_COMMA.fullmatch(cell.strip()):
                doubt = f"has “{one_line(cell, 40)}” on line {number}, which may have a decimal comma"
                raise _AmbiguousError(f"{doubt}; write numbers with a point and no thousands separator")


def _check_single_column(rows: Rows, lines: list[str]) -> None:
    """In a column of numbers, a word before them all is more likely the real header than a value."""
    cells = [row[0].strip() for _, row in rows]
    start = next((i for i, cell in enumerate(cells[:5]) if parse_number(cell) is not None), 0)
    if start < 2 or " " not in cells[0] or not all(parse_number(cell) is not None for cell in cells[start:]):
        return
    number = rows[start - 1][0]
    if not lines[number - 1].startswith('"') and normalise(cells[start - 1]):
        raise _title_error(cells[0], f"delete the title, or quote line {number} if it is a value")


def _value_in_header(header: list[str], sample: list[list[str]]) -> str | None:
    """A number above numbers. A year may well be a column's name."""
    columns = ([cell.strip() for cell in column] for column in zip(header, *sample, strict=False))
    numeric = (cells[0] for cells in columns if all(parse_number(cell) is not None for cell in cells))
    return next((name for name in numeric if not re.fullmatch("(?:19|20)[0-9]{2}", name)), None)


def _doubts(rows: Rows) -> list[str]:
    doubts = {}
    header, sample = rows[0][1], [row for _, row in rows[1:200]]
    if len(header) == 1 and sample:
        if is_comment(header[0]):
            doubts["comment"] = "starts with a comment, which is taken as the header, so the next line is data"
        if is_rule(sample[0][0]):
            doubts["heading"] = f"has a ruled line on line {rows[1][0]}, which is scored as data"
        for mark in "|，":
            if {row[0].count(mark) for row in sample} == {header[0].count(mark)} != {0}:
                doubts["separator"] = f"has “{mark}” in every line, which is no separator, so it is one column"
    elif sample and header[0] in ("", "Unnamed: 0") and all(row[0].isdigit() for row in sample):
        doubts["index"] = "has a first column with no name, which is scored though it looks like row numbers"
    if sample and all(parse_number(name.strip()) is not None for name in header):
        doubts["header"] = "has only numbers in its first line, which is taken as the header and not scored"
    elif sample and (value := _value_in_header(header, sample)):
        doubts["header"] = f"may lack a header: its first line has “{one_line(value, 40)}”, and is not scored"
    if len(rows) > 2 and is_heading(rows[1][1], [row for _, row in rows[2:22]]):
        doubts.setdefault("heading", f"has what may be a second header on line {rows[1][0]}, which is scored as data")
    if len(rows) > 2 and is_total(rows[-1][1]):
        doubts["total"] = f"has a total on line {rows[-1][0]}, which is scored as data"
    for number, row in rows[1:200]:
        for cell in row:
            if _SHORTENED.fullmatch(cell):
                doubts.setdefault("digits", f"has “{cell}” on line {number}, whose digits a spreadsheet may have cut")
            elif cell.startswith(' "') and cell.endswith('"'):
                doubts.setdefault("quote", f"has a space before a quotation mark on line {number}, so the marks count")
            elif len(cell) < 40 and not cell.removesuffix("AM").removesuffix("PM")[-1:].isalpha():
                shapes = _RESPELLED.items() if parse_number(cell) is None else ()
                kind = next((kind for shape, kind in shapes if shape.fullmatch(cell.strip())), None)
                if kind and kind not in doubts:
                    doubts[kind] = f"has “{one_line(cell, 40)}” on line {number}, {kind}, which is compared as text"
    return list(doubts.values())
