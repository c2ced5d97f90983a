"""Copies a JSON file's records into a table."""

import mmap
import os
import re
import secrets
import shutil
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import TYPE_CHECKING

from .quoting import file_literal, identifier, literal

if TYPE_CHECKING:
    from duckdb import DuckDBPyConnection

_RESPELT = re.compile(r'("[^"]*")|\b(?:TIME|UUID)(?=[,)\[]|$)')  # A type, and no field of that name.
_TOKEN = re.compile(rb'"((?:[^"\\]++|\\.)*+)"(?:\s*:)?|-?[0-9][0-9.eE+-]*')
_LONG_DIGITS, _KEY = re.compile(rb"[0-9](?<![0-9.\"][0-9])[0-9]{18}"), re.compile(rb'"\s*:')
_LARGEST_RECORD = 16 * 2**20
_MARGIN = 1_000
_RECORDS_OPENING = re.compile(rb'\s*\{\s*(?:"\w+"\s*:\s*"[^"\\]*"\s*,\s*)*"records"\s*:\s*(?=\[\s*\{)')
_RECORDS_CLOSING = re.compile(rb"(?<=\])\s*\}\s*\Z")


def copy_json(engine: "DuckDBPyConnection", name: str, path: Path, scratch: Path) -> str:
    """Loads the file, and says what had to be respelt for that."""
    import duckdb

    respelt, notes = scratch / f"{secrets.token_hex(4)}{path.suffix}", []
    try:
        if _rewrite(path, respelt, _LONG_DIGITS, _quoted_if_long):
            path, notes = respelt, ["whole numbers beyond 64 bits are text, so that they keep every digit"]
        try:
            _copy(engine, name, path, scratch)
        except (duckdb.NotImplementedException, duckdb.BinderException, duckdb.InvalidInputException):
            if not _rewrite(path, respelt, _KEY, keys := _DistinctKeys()):
                raise
            _copy(engine, name, respelt, scratch)
            notes.append(f"keys that differ only in case got a suffix: {', '.join(keys.renamed[:5])}")
    finally:
        respelt.unlink(missing_ok=True)
    return "; ".join(notes)


def _rewrite(source: Path, target: Path, sign: re.Pattern[bytes], change: Callable[[re.Match[bytes]], bytes]) -> bool:
    """Whether any token changes. A file without the `sign` is not looked into."""
    if not source.stat().st_size:
        return False
    with source.open("rb") as file, mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as content:
        changed = _TOKEN.sub(change, content) if sign.search(content) else None
        if changed is None or len(changed) == len(content):
            return False
    target.write_bytes(changed)
    return True


def _quoted_if_long(token: re.Match[bytes]) -> bytes:
    is_long = token[0].lstrip(b"-").isdigit() and abs(int(token[0][:25])) >= 2**63
    return b'"%s"' % token[0] if is_long else token[0]


class _DistinctKeys:
    """Of `Region` and `region`, the second becomes `region_1`, as DuckDB does it for a column."""

    def __init__(self) -> None:
        self._spellings: dict[str, list[str]] = {}
        self.renamed: list[str] = []

    def __call__(self, token: re.Match[bytes]) -> bytes:
        if not token[0].endswith(b":"):
            return token[0]
        key = token[1].decode(errors="replace")
        if key not in (spellings := self._spellings.setdefault(key.casefold(), [])):
            self.renamed += [f"{key}_{len(spellings)}"] * bool(spellings)
            spellings.append(key)
        return b'"%s_%d":' % (token[1], number) if (number := spellings.index(key)) else token[0]


def _copy(engine: "DuckDBPyConnection", name: str, path: Path, scratch: Path) -> None:
    """A large file goes record by record, since DuckDB needs many times its largest object's size."""
    import duckdb

    create, size = f"CREATE TABLE {identifier(name)} AS", path.stat().st_size
    if size >= _LARGEST_RECORD:
        with suppress(duckdb.InvalidInputException, OSError), _bare_records(path, scratch) as records:
            engine.execute(f"{create} {_json_query(engine, records, _LARGEST_RECORD)}")
            return
    engine.execute(f"{create} {_json_query(engine, path, min(max(size + 1, _LARGEST_RECORD), 2**32 - 1))}")


@contextmanager
def _bare_records(path: Path, scratch: Path) -> Iterator[Path]:
    """The list in `{"table": …, "records": […]}` as a file of its own. Any other file is given as it is."""
    with path.open("rb") as file:
        opening = _RECORDS_OPENING.match(file.read(_MARGIN))
        file.seek(-_MARGIN, os.SEEK_END)
        closing = _RECORDS_CLOSING.search(file.read())
        if not (opening and closing):
            yield path
            return
        bare = scratch / f"{secrets.token_hex(4)}.json"
        try:
            file.seek(opening.end())
            with bare.open("wb") as copy:
                shutil.copyfileobj(file, copy)
                copy.truncate(copy.tell() - len(closing[0]))
            yield bare
        finally:
            bare.unlink(missing_ok=True)


def _json_query(engine: "DuckDBPyConnection", path: Path, largest: int) -> str:
    file = f"{file_literal(path)}, maximum_object_size = {largest}, hive_partitioning = false"
    reader = (
        f"read_json({file}, sample_size = -1, dateformat = 'never%Y', timestampformat = 'never%Y', "
        "map_inference_threshold = -1, field_appearance_threshold = 0)"
    )
    columns = {name: kind for name, kind, *_ in engine.execute(f"DESCRIBE FROM {reader}").fetchall()}
    # No option keeps times and UUIDs as text, so the types are stated. A renamed key would then be read as NULL.
    as_text = {name: _RESPELT.sub(lambda part: part[1] or "VARCHAR", kind) for name, kind in columns.items()}
    if as_text != columns and not _has_renamed_key(columns):
        types = ", ".join(f"{literal(name)}: {literal(kind)}" for name, kind in as_text.items())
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
