"""CSV files of records, in which no text can run as a spreadsheet formula."""

import csv
import io
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import TextIO

from pydantic import BaseModel

from dao.errors import FileError
from dao.store.files import read_text
from dao.store.records import Model, parse_record

# A leading apostrophe is guarded too, so that reading can always take one off.
_GUARDED = ("=", "+", "-", "@", "\t", "\r", "\n", "'")


class SheetWriter:
    def __init__(self, file: TextIO, columns: Iterable[str]) -> None:
        self._columns: Sequence[str] = list(columns)
        self._writer = csv.writer(file)
        self._writer.writerow(self._columns)

    def add(self, record: BaseModel) -> None:
        self._writer.writerow([guarded(getattr(record, column)) for column in self._columns])


def guarded(value: object) -> object:
    return f"'{value}" if isinstance(value, str) and value.lstrip(" ").startswith(_GUARDED) else value


def read_sheet(path: Path, kind: type[Model]) -> Iterator[Model]:
    try:
        for row in csv.DictReader(io.StringIO(read_text(path), newline=""), restkey="", restval=""):
            cells = {column: cell.removeprefix("'") for column, cell in row.items() if column and cell}
            yield parse_record(path, cells, kind)
    except csv.Error as error:
        raise FileError(path, f"is not valid CSV ({error})") from None
