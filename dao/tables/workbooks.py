"""Reads the cells of an Excel workbook."""

import re
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager
from datetime import datetime, time
from itertools import zip_longest
from pathlib import Path
from typing import Any

from dao.errors import FileError
from dao.store.files import FloatAsTyped

WORKBOOK_SUFFIXES = (".xlsx", ".xlsm")
_LITERALS = re.compile(r'"[^"]*"|\\.')  # Of a number format. A % among them is shown, and scales nothing.


def read_sheets(source: Path, as_shown: bool = False) -> dict[str, list[list[Any]]]:
    """Each visible sheet's rows, by its title. `as_shown` keeps a number's zeros at the end, and its % sign."""
    with open_workbook(source, values=True) as workbook, open_workbook(source, values=False) as as_typed:
        visible = (sheet for sheet in workbook.worksheets if sheet.sheet_state == "visible")
        return {sheet.title: [*sheet_rows(source, sheet, as_typed[sheet.title], (), as_shown)] for sheet in visible}


def trimmed(rows: Sequence[Sequence[Any]]) -> list[tuple[Any, ...]]:
    """Without empty rows and columns."""
    filled = [row for row in rows if any(cell is not None for cell in row)]
    columns = (column for column in zip_longest(*filled) if any(cell is not None for cell in column))
    return list(zip(*columns, strict=True))


@contextmanager
def open_workbook(source: Path, values: bool) -> Iterator[Any]:
    import openpyxl

    try:
        with closing(openpyxl.load_workbook(source, read_only=True, data_only=values)) as workbook:
            yield workbook
    except FileError:
        raise
    except Exception as error:  # A sheet is parsed only as it is read, and each layer has errors of its own.
        raise FileError(source, f"is no readable workbook ({error})") from None


def sheet_rows(
    source: Path, sheet: Any, as_typed: Any, bounds: tuple[int | None, ...], as_shown: bool = False
) -> Iterator[list[Any]]:
    """`as_typed` is the same sheet with its formulas, so that one which was never worked out is noticed."""
    for one in (sheet, as_typed):
        one.reset_dimensions()  # Some programs state a wrong size.
    for row, typed_row in zip(sheet.iter_rows(*bounds), as_typed.iter_rows(*bounds), strict=True):
        for cell, typed in zip(row, typed_row, strict=True):
            # A formula whose result is empty text has the type of a text.
            if typed.data_type == "f" and cell.value is None and cell.data_type == "n":
                place = f"{sheet.title}!{typed.coordinate}"
                raise FileError(source, f"has a formula with no value in {place}; open it in a spreadsheet and save it")
        yield [_as_shown(cell) if as_shown else _cell(cell.value) for cell in row]


def _cell(value: Any) -> Any:
    """A spreadsheet keeps a date as its midnight."""
    return value.date() if isinstance(value, datetime) and value.time() == time() else value


def _as_shown(cell: Any) -> Any:
    value, layout = cell.value, cell.number_format or ""
    if type(value) not in (int, float):
        return _cell(value)
    decimals = re.search(r"0\.(0+)", layout)
    number, sign = value, "%" * ("%" in layout)
    if "%" in _LITERALS.sub("", layout):  # Typed as 1%, and stored as 0.01.
        number = float(f"{value * 100:.15g}")
    shown = f"{number:.{len(decimals[1])}f}" if decimals else None
    if shown and float(shown) == number:
        return FloatAsTyped.of(value, shown + sign)
    return FloatAsTyped.of(value, f"{number:.15g}%") if sign else value
