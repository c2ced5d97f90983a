"""Reads JSON Lines one line at a time, so that a file's size is no limit."""

import gzip
import json
import zlib
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import IO, Any

from dao.errors import FileError
from dao.store.files import MAX_FILE_BYTES, MAX_JSON_DEPTH, json_fault, parse_json


def suffix_of(path: Path) -> str:
    """In lower case, and without .gz."""
    return Path(path.name.lower().removesuffix(".gz")).suffix


def opened(path: Path) -> IO[bytes]:
    return gzip.open(path) if path.suffix.lower() == ".gz" else path.open("rb")  # type: ignore[return-value]


def json_lines(path: Path, torn: Callable[[int], None] | None = None) -> Iterator[tuple[int, Any]]:
    """Each value with its line. With `torn`, a last line that was cut off is reported there, and is no error."""
    try:
        with opened(path) as file:
            for number, line in enumerate(iter(partial(file.readline, MAX_FILE_BYTES + 1), b""), 1):
                if len(line) > MAX_FILE_BYTES:
                    raise FileError(path, f"has more than the limit of {MAX_FILE_BYTES >> 20} MB on line {number}")
                try:
                    if text := line.decode("utf-8-sig").strip():
                        yield number, parse_json(text, MAX_JSON_DEPTH)
                except ValueError as error:
                    if torn is None or line.endswith(b"\n") or number == 1:
                        raise FileError(path, _fault(error, number)) from None
                    torn(number)
    except (OSError, EOFError, zlib.error) as error:
        raise FileError(path, f"can't be read ({getattr(error, 'strerror', None) or error})") from None


def _fault(error: ValueError, line: int) -> str:
    if isinstance(error, json.JSONDecodeError):
        error.lineno = line
        return json_fault(error)
    return f"is not UTF-8 text, on line {line}" if isinstance(error, UnicodeError) else f"{error}, on line {line}"
