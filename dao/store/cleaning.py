"""An artifact as it may leave the machine: masked, and on request without gold."""

import csv
import io
import json
from collections.abc import Callable, Container
from itertools import chain
from pathlib import Path
from typing import Any

from dao.errors import FileError
from dao.store.files import MAX_JSON_DEPTH, FileContent, parse_json, to_json, to_utf8
from dao.store.masking import mask
from dao.store.spreadsheet import csv_text

Change = Callable[[str], str]
# Indenting triples a table, which would take a large trace past the limit on what can be read.
_INDENTED_BELOW = 2**20


def cleaned(name: str, content: bytes, change: Change = mask) -> bytes:
    """With `change` applied to its texts in a way that keeps the file readable. The same bytes if none changes."""
    text = content.decode(errors="surrogateescape")
    if name.endswith(".jsonl"):
        result = "".join(_json(line, change, None) for line in text.splitlines(keepends=True) or [""])
    elif name.endswith(".json"):
        result = _json(text, change, 2 if len(text) < _INDENTED_BELOW else None)
    elif name.endswith(".csv"):
        rows = list(csv.reader(io.StringIO(text, newline="")))
        changed = [[*map(change, row)] for row in rows]
        result = text if changed == rows else csv_text(changed)
    else:
        result = change(text)
    return content if result == text else result.encode(errors="surrogateescape")


def edited_json(content: bytes, edit: Callable[[dict[str, Any]], object]) -> bytes | None:
    """A JSON object after `edit` has changed it in place. None if the file is no such object."""
    try:
        document, original = (parse_json(content.decode("utf-8-sig"), MAX_JSON_DEPTH) for _ in range(2))
    except ValueError:
        return None
    if not isinstance(document, dict):
        return None
    edit(document)
    return content if document == original else to_utf8(to_json(document, indent=2) + "\n")


def blank_columns(content: bytes, columns: Container[str], tasks: Container[str] | None = None) -> bytes:
    """One of our CSV files, whose second column is the task, with those columns empty for those tasks or for all."""
    header, *rows = list(csv.reader(io.StringIO(content.decode("utf-8-sig", "replace"), newline=""))) or [[]]
    for row in rows:
        if tasks is None or (len(row) > 1 and row[1].removeprefix("'") in tasks):
            row[:] = ("" if name in columns else cell for name, cell in zip(header, row, strict=False))
    return to_utf8(csv_text([header, *rows]))


def _is_clean_table(rows: list[Any], key: str) -> bool:
    """One look at all its texts is far quicker than one at each."""
    if len(rows) < 10 or {*map(type, rows)} != {list} or {*map(type, chain(*rows))} & {list, dict}:
        return False
    texts, label = {cell for cell in chain(*rows) if type(cell) is str}, f'\n{key[-40:]}="'
    return all(mask(whole) == whole for whole in ("\n".join(texts), label + label.join(texts)))


def _json(text: str, change: Change, indent: int | None) -> str:
    def walk(value: Any, key: str = "") -> Any:
        if isinstance(value, dict):
            return {change(name): walk(item, name) for name, item in value.items()}
        if isinstance(value, list) and change is mask and _is_clean_table(value, key):
            return value
        if isinstance(value, list):
            return [walk(item, key) for item in value]
        if not isinstance(value, str):
            return value
        # A value may be a secret only by its key's name.
        label = f'{key[-40:]}="'
        in_context = change(label + value)
        return change(in_context.removeprefix(label)) if in_context.startswith(label) else change(value)

    try:
        document = FileContent(Path(), text.encode()).json()
    except (FileError, UnicodeEncodeError):
        return change(text)
    changed = walk(document)
    return text if changed == document else json.dumps(changed, ensure_ascii=False, indent=indent) + "\n"
