"""Reads text and JSON within the stated limits, and writes them atomically."""

import hashlib
import json
import os
import re
import secrets
from decimal import Decimal
from pathlib import Path
from typing import Any

from dao.errors import FileError, NotUtf8Error

MAX_FILE_BYTES = 256 * 2**20
MAX_JSON_DEPTH = 200
# For values that go into a trace, which must stay readable with them inside.
_MAX_INNER_DEPTH = 100

_SURROGATE_ESCAPE = re.compile(r"\\u[dD][89a-fA-F]")
_SURROGATE = re.compile("[\ud800-\udfff]")


def read_bytes(path: Path, limit: int = MAX_FILE_BYTES) -> bytes:
    try:
        if not path.is_file():
            raise FileError(path, "is not a file" if path.exists() else "does not exist")
        if path.stat().st_size > limit:
            raise FileError(path, f"is larger than the limit of {limit // 2**20} MB")
        return path.read_bytes()
    except OSError as error:
        raise FileError(path, f"can't be read ({error.strerror})") from error


def read_text(path: Path, limit: int = MAX_FILE_BYTES) -> str:
    try:
        return read_bytes(path, limit).decode("utf-8-sig")
    except UnicodeDecodeError as error:
        line = error.object.count(b"\n", 0, error.start) + 1
        raise NotUtf8Error(path, f"is not UTF-8 (line {line}); save it as UTF-8") from None


def read_json(path: Path) -> Any:
    text = read_text(path)
    try:
        return parse_json(text, MAX_JSON_DEPTH)
    except json.JSONDecodeError as error:
        if not text.strip():
            raise FileError(path, "is empty") from None
        cut_off = error.msg.startswith("Unterminated") or (
            error.pos >= len(text.rstrip()) - 5 and text.rstrip()[-1] not in "}]"
        )
        raise FileError(
            path,
            f"is not valid JSON at line {error.lineno}, column {error.colno} ({error.msg.removesuffix(' at')})"
            + ("; it seems to be cut off" if cut_off else ""),
        ) from None
    except ValueError as error:
        raise FileError(path, str(error)) from None


def parse_json(text: str, max_depth: int = _MAX_INNER_DEPTH) -> Any:
    """Parse JSON as agents really write it, into values that can be written again as strict JSON.

    NaN, Infinity and numbers that a float would change become their own text; a lone surrogate becomes U+FFFD.
    """
    too_deep = ValueError(f"is nested deeper than the limit of {max_depth} levels")
    try:
        value = json.loads(text, parse_constant=str, parse_float=_float_if_exact, strict=False)
    except RecursionError:
        raise too_deep from None
    level = [value] if isinstance(value, dict | list) else []
    for _ in range(max_depth):
        if not level:
            break
        level = [
            child
            for parent in level
            for child in (parent.values() if isinstance(parent, dict) else parent)
            if isinstance(child, dict | list)
        ]
    if level:
        raise too_deep
    if _SURROGATE_ESCAPE.search(text):
        return json.loads(_SURROGATE.sub("\ufffd", json.dumps(value, ensure_ascii=False)))
    return value


def _float_if_exact(text: str) -> float | str:
    value = float(text)
    try:
        return value if repr(value) == text or Decimal(repr(value)) == Decimal(text) else text
    except ArithmeticError:
        return text


def to_json(value: object, indent: int | None = None) -> str:
    return json.dumps(value, ensure_ascii=False, allow_nan=False, indent=indent)


def to_utf8(text: str) -> bytes:
    return text.encode("utf-8", "replace")


def write_atomically(path: Path, content: str | bytes) -> None:
    """Readers see the old file or the new one, whole, also after a crash or on a full disk."""
    draft = path.with_name(f".draft-{secrets.token_hex(6)}")
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        try:
            with draft.open("xb") as file:
                file.write(to_utf8(content) if isinstance(content, str) else content)
                file.flush()
                os.fsync(file.fileno())
            draft.replace(path)
        except BaseException:
            draft.unlink(missing_ok=True)
            raise
    except OSError as error:
        raise FileError(path, f"can't be written ({error.strerror})") from error


def digest_bytes(content: bytes) -> str:
    return "sha256:" + hashlib.sha256(content).hexdigest()


def digest_text(text: str) -> str:
    return digest_bytes(to_utf8(text))


def canonical_text(value: object) -> str:
    """The same for any spacing and order of keys."""
    return json.dumps(value, ensure_ascii=False, sort_keys=True)


def digest_json(value: object) -> str:
    return digest_text(canonical_text(value))


def digest_file(path: Path) -> str:
    try:
        with path.open("rb") as file:
            return "sha256:" + hashlib.file_digest(file, "sha256").hexdigest()
    except OSError as error:
        raise FileError(path, f"can't be read ({error.strerror})") from error
