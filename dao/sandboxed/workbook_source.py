"""An Excel workbook as a table for each sheet, with a note of what had to be assumed."""

import csv
import re
import zipfile
from collections.abc import Iterator, Sequence
from datetime import datetime, time
from itertools import pairwise, zip_longest
from pathlib import Path
from typing import Any, NamedTuple

from .quoting import file_literal, literal

WORKBOOK_SUFFIXES = (".xlsx", ".xlsm", ".xls", ".xlsb", ".ods")
_MOST_TITLE_ROWS, _MOST_HEADER_ROWS = 10, 3
_FORMULA_WITHOUT_VALUE = re.compile(rb"<c (?![^>]*\bt=\"str\")[^>]*><f\b(?:[^>]*/>|[^<]*</f>)(?:<v ?/>|<v></v>)?</c>")
_TOTAL = re.compile(r"\s*(?:grand |sub)?totals?:?\s*", re.IGNORECASE)
_Merge = tuple[tuple[int, int], tuple[int, int]]
"""Its first and its last cell, each as a row and a column."""


class Sheet(NamedTuple):
    header: list[str]
    rows: list[Sequence[Any]]
    notes: list[str]


def sheet_titles(path: Path) -> list[str]:
    """Of those that are visible and hold anything. Raises ValueError for a file that is no workbook."""
    from python_calamine import SheetTypeEnum, SheetVisibleEnum

    with _opened(path) as workbook:
        shown = (one for one in workbook.sheets_metadata if one.visible == SheetVisibleEnum.Visible)
        return [
            one.name
            for one in shown
            if one.typ == SheetTypeEnum.WorkSheet and workbook.get_sheet_by_name(one.name).height
        ]


def read_sheet(path: Path, title: str) -> Sheet:
    with _opened(path) as workbook:
        sheet = workbook.get_sheet_by_name(title)
        (top, left), merged = sheet.start or (0, 0), sheet.merged_cell_ranges or ()
        rows = [[*map(_value, row)] for row in sheet.to_python()]
    merges = [((a - top, b - left), (c - top, d - left)) for (a, b), (c, d) in merged if a >= top and b >= left]
    first = _first_header_row(rows, merges)
    last, notes = _last_header_row(rows, merges, first), []
    if titles := [str(cell) for row in rows[:first] for cell in row if cell is not None]:
        notes.append(f"above its header stands: {' / '.join(titles)[:200]}")
    if _fill_merged(rows, merges, last):
        notes.append("a cell that is merged down is repeated in each of its rows")
    if any(None in row for row in rows[last + 1 :]) and _lacks_values(path):
        notes.append("some NULL may be a formula with no stored value; open the workbook in Excel and save it")
    kept = [row for row in rows[last + 1 :] if any(cell is not None for cell in row)]
    names = [
        " ".join(dict.fromkeys(str(cell).strip() for cell in cells if cell is not None))
        for cells in zip(*rows[first : last + 1], strict=True)
    ]
    notes += _doubts(names, rows[last + 1 :])
    used = [n for n, name in enumerate(names) if name or any(row[n] is not None for row in kept)]
    return Sheet(_distinct([names[n] for n in used]), [[row[n] for n in used] for row in kept], notes)


def sheet_reader(sheet: Sheet, transfer: Path) -> str:
    """Writes it to `transfer`, and gives the `read_csv(…)` call for that. A cell's own type counts, not its looks."""
    with transfer.open("w", encoding="utf-8", newline="") as file:
        csv.writer(file, quoting=csv.QUOTE_ALL, lineterminator="\n").writerows([range(len(sheet.header)), *sheet.rows])
    cells = zip(*sheet.rows, strict=True) if sheet.rows else ()
    types = ", ".join(
        f"{literal(name)}: '{_type_of(column)}'" for name, column in zip_longest(sheet.header, cells, fillvalue="")
    )
    layout = "auto_detect = false, header = true, delim = ',', quote = '\"', escape = '\"', new_line = '\\n'"
    return f"read_csv({file_literal(transfer)}, {layout}, columns = {{{types}}}, hive_partitioning = false)"


def workbook_text(path: Path) -> str:
    """Every sheet with all that stands on it, as lines of cells."""

    def lines() -> Iterator[str]:
        with _opened(path) as workbook:
            for title in sheet_titles(path):
                yield f"[Sheet {title}]"
                rows = (
                    ["" if cell is None else str(cell) for cell in map(_value, row)]
                    for row in workbook.get_sheet_by_name(title).to_python()
                )
                yield from ("\t".join(row).rstrip() for row in rows if any(row))

    return "\n".join(lines())


def _opened(path: Path) -> Any:
    from python_calamine import CalamineError, CalamineWorkbook

    try:
        return CalamineWorkbook.from_path(path)
    except CalamineError as error:
        raise ValueError(f"it is no readable workbook ({error})") from None


def _value(cell: Any) -> Any:
    """A spreadsheet keeps a whole number as a float, and a date as its midnight."""
    if isinstance(cell, float) and cell.is_integer() and abs(cell) < 1e15:
        return int(cell)
    if isinstance(cell, datetime) and cell.time() == time():
        return cell.date()
    return None if isinstance(cell, str) and not cell.strip() else cell


def _first_header_row(rows: list[list[Any]], merges: Sequence[_Merge]) -> int:
    """Titles are narrower than the header. A name that is merged over some columns is no title."""
    filled = [sum(cell is not None for cell in row) for row in rows[:200]]
    width, start = max(filled, default=0), 0
    # All that stands above an empty row, if the table goes on wider, or is a list under a single line.
    for gap in (n for n in range(1, min(len(filled) - 2, _MOST_TITLE_ROWS)) if not filled[n] and filled[n + 1]):
        if (max(filled[:gap]) < filled[gap + 1] or sum(filled[:gap]) == 1) and _is_names(rows[gap + 1]):
            start = gap + 1
    for number in range(start, min(len(filled), start + _MOST_TITLE_ROWS)):
        count, below = filled[number], rows[number + 1 : number + 3]
        spans = [(b, d) for (a, b), (_, d) in merges if a == number and d > b]
        is_group = spans and (count > 1 or spans[0][0] > 0) and below and filled[number + 1 : number + 2] > [1]
        is_above_names = (
            len(below) == 2 and count < filled[number + 1] and _is_names(below[0]) and not _is_names(below[1])
        )
        if count and (is_group or width == 1 or (count > 1 and 2 * count >= width and not is_above_names)):
            return number
    return 0


def _is_names(row: Sequence[Any]) -> bool:
    return all(isinstance(cell, str | None) for cell in row)


def _doubts(header: list[str], body: list[list[Any]]) -> Iterator[str]:
    """What is read as it stands, though it may be no data."""
    is_filled = [any(cell is not None for cell in row) for row in body]
    if (True, False) in pairwise(is_filled[: len(is_filled) - is_filled[::-1].index(True)] if any(is_filled) else ()):
        yield "rows below an empty row are part of it, though they may be notes or another table"
    if any(_TOTAL.fullmatch(str(row[0])) for row in body if row):
        yield "a row that is called a total is part of it"
    for name, cells in zip(header, zip(*body, strict=True), strict=False):
        if any(type(cell) in (int, float) for cell in cells) and (
            text := next((it for it in cells if isinstance(it, str)), None)
        ):
            yield f"{name} has numbers, but is text because of “{text[:30]}”"


def _last_header_row(rows: list[list[Any]], merges: Sequence[_Merge], first: int) -> int:
    """Under a name that is merged over several columns stand their own names."""
    last = first
    while last + 1 < min(len(rows), first + _MOST_HEADER_ROWS):
        spans = [(b, d) for (a, b), (c, d) in merges if c == last and a >= first and d > b]
        under = [cell for b, d in spans for cell in rows[last + 1][b : d + 1]]
        is_above_numbers = any(isinstance(cell, int | float) for cell in under) and not all(
            cell in range(1900, 2200) for cell in under
        )
        if not any(under) or is_above_numbers:
            break
        last += 1
    return last


def _fill_merged(rows: list[list[Any]], merges: Sequence[_Merge], last_header_row: int) -> bool:
    """In the body only text is repeated, since a repeated number would be summed twice. Returns whether any was."""
    has_repeated = False
    for (top, left), (bottom, right) in merges:
        value = rows[top][left] if top < len(rows) and left < len(rows[top]) else None
        if top <= last_header_row:
            for row in rows[top : min(bottom, last_header_row) + 1]:
                row[left : right + 1] = [value] * len(row[left : right + 1])
        elif bottom > top and not isinstance(value, int | float | None):
            has_repeated = True
            for row in rows[top : bottom + 1]:
                row[left] = value
    return has_repeated


def _lacks_values(path: Path) -> bool:
    """A program that writes a formula leaves its value to Excel."""
    if path.suffix.lower() not in (".xlsx", ".xlsm"):
        return False
    with zipfile.ZipFile(path) as archive:
        parts = (archive.read(name) for name in archive.namelist() if name.startswith("xl/worksheets/sheet"))
        return any(b"<f" in part and _FORMULA_WITHOUT_VALUE.search(part) for part in parts)


def _distinct(names: list[str]) -> list[str]:
    taken: dict[str, str] = {}
    for number, name in enumerate(names, 1):
        own = " ".join(name.split()) or f"column{number}"
        while own.casefold() in taken:
            own += f"_{number}"
        taken[own.casefold()] = own
    return list(taken.values())


def _type_of(cells: Sequence[Any]) -> str:
    kinds = {type(cell) for cell in cells if cell is not None}
    if kinds and kinds <= {int, float}:
        return "DOUBLE" if float in kinds else "BIGINT"
    return "BOOLEAN" if kinds == {bool} else "VARCHAR"
