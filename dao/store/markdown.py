"""Markdown in which users' text stays text."""

import html
import re
from collections.abc import Iterable, Sequence

from dao.store.masking import mask

# A colon matters only where it could begin a link or an emoji.
_MARKS = re.compile(r"[\\`*\[\]{}|~!$@]|:(?! |$)|(?<![^\W_])_|_(?![^\W_])|^[#+=-]|(?<=www)\.")


def inert(text: str) -> str:
    """Users' text, made inert in Markdown and in whatever renders it."""
    escaped = html.escape(" ".join(mask(text).split()), quote=False)
    return _MARKS.sub(lambda mark: f"&#{ord(mark[0])};", escaped)


def bullets(lines: Iterable[str]) -> str:
    return "\n".join(f"- {line}" for line in lines)


def table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> str:
    return "\n".join("| " + " | ".join(map(str, row)) + " |" for row in (header, ["---"] * len(header), *rows))
