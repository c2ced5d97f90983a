"""Reads text and JSON within the stated limits, and writes them atomically."""

import gc
import hashlib
import json
import os
import re
import secrets
import stat
import sys
import time
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from decimal import Decimal
from functools import cache
from pathlib import Path
from typing import Any, BinaryIO, NamedTuple

from dao.errors import FileError, NotUtf8Error

MAX_FILE_BYTES = 256 * 2**20
MAX_JSON_DEPTH = 200
# For values that go into a trace, which must stay readable with them inside.
_MAX_INNER_DEPTH = 100

_LARGE_BYTES = 8 * 2**20
_LARGE_DOCUMENT: ContextVar[dict[str, Any]] = ContextVar("large document")

_SURROGATE_ESCAPE = re.compile(r"\\u[dD][89a-fA-F]")
_SURROGATE = re.compile("[\ud800-\udfff]")

LFS_POINTER = b"version https://git-lfs.github.com/spec/"
NOT_PULLED = "is a Git LFS pointer in place of the file; run `git lfs pull`"
_CONFLICT = re.compile(r"^<{7} .*\n(?s:.*?)^={7}\r?$", re.MULTILINE)


def read_bytes(path: Path, limit: int = MAX_FILE_BYTES) -> bytes:
    try:
        if not stat.S_ISREG((found := os.stat(path)).st_mode):
            raise FileError(path, "is not a file")
        if found.st_size > limit:
            raise FileError(path, f"is larger than the limit of {limit // 2**20} MB")
        with open(path, "rb", buffering=0) as file:
            return file.readall()
    except (FileNotFoundError, NotADirectoryError, ValueError):
        hint = "; write paths with /, and no \\" if "\\" in path.name else ""
        raise FileError(path, f"does not exist{hint}") from None
    except OSError as error:
        raise FileError(path, f"can't be read ({error.strerror})") from error


class FileContent(NamedTuple):
    """A file's bytes, read once, from which both its digest and its meaning come."""

    path: Path
    data: bytes

    @property
    def digest(self) -> str:
        return digest_bytes(self.data)

    def text(self) -> str:
        if self.data.startswith(LFS_POINTER):
            raise FileError(self.path, NOT_PULLED)
        try:
            return self.data.decode("utf-8-sig")
        except UnicodeDecodeError as error:
            line = error.object.count(b"\n", 0, error.start) + 1
            raise NotUtf8Error(self.path, f"is not UTF-8 (line {line}); save it as UTF-8") from None

    def json(self, typed: bool = False) -> Any:
        """In a file that people have `typed`, a key that is given twice is a slip."""
        try:
            if (kept := _LARGE_DOCUMENT.get(None)) is None or typed or len(self.data) < _LARGE_BYTES:
                return parse_json(self.text(), MAX_JSON_DEPTH, typed)
            if (digest := self.digest) not in kept:
                kept.clear()
                kept[digest] = parse_json(self.text(), MAX_JSON_DEPTH)
                gc.freeze()  # Or every later collection would walk all of it.
            return kept[digest]
        except json.JSONDecodeError as error:
            raise FileError(self.path, json_fault(error)) from None
        except ValueError as error:
            raise FileError(self.path, str(error)) from None


@contextmanager
def keeping_large_json() -> Iterator[None]:
    """For a job that reads one large file many times, and changes nothing in it."""
    token = _LARGE_DOCUMENT.set({})
    try:
        yield
    finally:
        _LARGE_DOCUMENT.reset(token)
        gc.unfreeze()


def read_file(path: Path, limit: int = MAX_FILE_BYTES) -> FileContent:
    return FileContent(path, read_bytes(path, limit))


def read_text(path: Path, limit: int = MAX_FILE_BYTES) -> str:
    return read_file(path, limit).text()


def leftover_in(text: str) -> str | None:
    """What a chat or a merge left in a file of any format, worded to follow its name."""
    if text.lstrip().startswith("```"):
        return "is wrapped in a Markdown code fence; delete the lines with ```"
    if (start := text.find("<<<<<<< ")) >= 0 and _CONFLICT.match(text, start):
        line = text.count("\n", 0, start) + 1
        return f"has a merge conflict at line {line}; resolve it"
    return None


def read_json(path: Path, typed: bool = False) -> Any:
    return read_file(path).json(typed)


def json_fault(error: json.JSONDecodeError) -> str:
    """What is wrong with a JSON file and how to mend it, worded to follow its name."""
    if not error.doc.strip():
        return "is empty"
    place = f"at line {error.lineno}, column {error.colno} ({error.msg.removesuffix(' at')})"
    return leftover_in(error.doc) or "; ".join(filter(None, [f"is not valid JSON {place}", _json_remedy(error)]))


def _json_remedy(error: json.JSONDecodeError) -> str | None:
    before, rest = error.doc[: error.pos].rstrip(), error.doc[error.pos :].rstrip()
    if rest.startswith(("//", "/*", "#")):
        return "JSON takes no comments"
    if before.endswith(",") and rest.startswith(("}", "]")):
        return "delete the comma before that bracket"
    if rest.startswith(("'", "“", "”", "„")):
        return 'write quotation marks as "'
    if "escape" in error.msg:
        return "write a backslash as \\\\"
    if error.msg == "Extra data" and rest.startswith(("{", "[")):
        return "it holds several documents, and must hold one"
    if error.msg.startswith("Unterminated") or (len(rest) <= 5 and not (before + rest).endswith(("}", "]"))):
        return "it seems to be cut off"
    return None


class FloatAsTyped(float):
    """3.10 must not become 3.1, where it is a name or says how exact it is."""

    text: str

    @classmethod
    def of(cls, number: float, text: str) -> "FloatAsTyped":
        typed = cls(number)
        typed.text = text
        return typed

    def __str__(self) -> str:
        return self.text


def unique_keys(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    mapping: dict[str, Any] = {}
    for key, value in pairs:
        if key in mapping:
            raise ValueError(f"has a duplicate key: `{key}` is given twice")
        mapping[key] = value
    return mapping


def parse_json(text: str, max_depth: int = _MAX_INNER_DEPTH, unique: bool = False) -> Any:
    """Parse JSON as agents really write it, into values that can be written again as strict JSON.

    NaN, Infinity and numbers that a float would change become their own text; a lone surrogate becomes U+FFFD.
    """
    too_deep = ValueError(f"is nested deeper than the limit of {max_depth} levels")
    as_object, as_float = (unique_keys, _float_as_typed) if unique else (None, _float_if_exact)
    try:
        value = json.loads(text, parse_constant=str, parse_float=as_float, object_pairs_hook=as_object, strict=False)
    except RecursionError:
        raise too_deep from None
    may_be_deep = isinstance(value, dict | list) and text.count("[") + text.count("{") > max_depth
    level = [value] if may_be_deep else []
    for _ in range(max_depth):
        if not level:
            break
        level = [
            child
            for parent in level
            for child in (parent.values() if isinstance(parent, dict) else parent)
            if type(child) is dict or type(child) is list
        ]
    if level:
        raise too_deep
    if _SURROGATE_ESCAPE.search(text):
        return json.loads(_SURROGATE.sub("\ufffd", json.dumps(value, ensure_ascii=False)))
    return value


def _float_as_typed(text: str) -> float | str:
    value = _float_if_exact(text)
    return FloatAsTyped.of(value, text) if isinstance(value, float) and repr(value) != text else value


def _float_if_exact(text: str) -> float | str:
    value = float(text)
    try:
        return value if repr(value) == text or Decimal(repr(value)) == Decimal(text) else text
    except ArithmeticError:
        return text


@cache
def _encoder(indent: int | None) -> json.JSONEncoder:
    return json.JSONEncoder(ensure_ascii=False, allow_nan=False, indent=indent)


def to_json(value: object, indent: int | None = None) -> str:
    return _encoder(indent).encode(value)


def to_utf8(text: str) -> bytes:
    return text.encode("utf-8", "replace")


Content = str | bytes | Callable[[BinaryIO], object]
"""What is too large to hold is given as a function that writes it."""


def write_atomically(path: Path, content: Content) -> None:
    """Readers see the old file or the new one, whole, also after a crash or on a full disk."""
    write_together({path: content})


def write_together(contents: Mapping[Path, Content]) -> None:
    """No file is replaced until the disk has taken them all, and no old one ever stands beside a new one."""
    drafts: dict[Path, Path] = {}
    try:
        for path, content in contents.items():
            path.parent.mkdir(parents=True, exist_ok=True)
            drafts[path] = path.with_name(f".draft-{secrets.token_hex(6)}")
            with drafts[path].open("xb") as file:
                if callable(content):
                    content(file)
                else:
                    file.write(to_utf8(content) if isinstance(content, str) else content)
                file.flush()
                os.fsync(file.fileno())
        for path in list(contents)[1:]:
            path.unlink(missing_ok=True)
        for path in contents:
            replace_file(drafts[path], path)
            del drafts[path]
    except OSError as error:
        raise FileError(path, f"can't be written ({error.strerror})") from error
    finally:
        for draft in drafts.values():
            with suppress(OSError):
                draft.unlink()


def replace_file(draft: Path | str, path: Path | str) -> None:
    """Windows refuses while a reader has the file open, which is seldom for long."""
    for pause in (0.01 * 2**attempt for attempt in range(9 * (sys.platform == "win32"))):
        with suppress(PermissionError):
            return os.replace(draft, path)
        time.sleep(pause)
    return os.replace(draft, path)


def digest_bytes(content: bytes) -> str:
    return "sha256:" + hashlib.sha256(content).hexdigest()


def digest_text(text: str) -> str:
    return digest_bytes(to_utf8(text))


def canonical_text(value: object) -> str:
    """JSON that is the same for any spacing and order of keys."""
    return json.dumps(value, ensure_ascii=False, sort_keys=True)


def digest_json(value: object) -> str:
    return digest_text(canonical_text(value))


def digest_file(path: Path) -> str:
    try:
        with open(path, "rb", buffering=0) as file:
            digest = hashlib.sha256()
            while block := file.read(2**16):
                digest.update(block)
        return "sha256:" + digest.hexdigest()
    except OSError as error:
        raise FileError(path, f"can't be read ({error.strerror})") from error


Stamp = tuple[int, int, int, int] | None


def file_stamp(path: str | Path) -> Stamp:
    """Size, time of change, and more: it differs once the file is changed or replaced. None if that isn't there."""
    try:
        found = os.stat(path)
    except (OSError, ValueError):
        return None
    return found.st_size, found.st_mtime_ns, found.st_ctime_ns, found.st_ino
