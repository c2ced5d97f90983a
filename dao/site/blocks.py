"""Turns the free-form JSON of a step into blocks that a person can read: code, text and tables."""

import re
from dataclasses import dataclass, field
from posixpath import basename
from typing import Any

from dao.site.renderer import Renderer
from dao.store.files import digest_text, to_json
from dao.store.masking import both_ends, excerpt, mask, without_colours
from dao.tables.table import cell_text
from dao.traces.outputs import OutputTable, output_table
from dao.traces.trace import CODE_ARGUMENTS
from dao.wording import count

_SHOWN_CHARACTERS = 4_000
_SHOWN_ROWS, _SHOWN_COLUMNS, _SHOWN_CELL = 20, 30, 200
_LONG_TEXT = 80
_MOST_PARTS = 8
_GAP = re.compile(r"\S  +\S| \| ")


@dataclass
class Block:
    label: str
    text: str = ""
    language: str | None = None
    columns: list[str] = field(default_factory=list)
    rows: list[list[str]] = field(default_factory=list)
    facts: str = ""
    """Short values, each on a line after its key."""
    cut: str | None = None
    """How much is shown, if not everything."""
    whole: str | None = None
    """The address of the text file with everything."""
    digest: str = ""
    """Of everything, so that two attempts can be told to differ in what is cut."""

    @property
    def has_columns(self) -> bool:
        """Spaces line them up, as in a printed DataFrame, so its lines must not wrap."""
        return not self.language and "\n" in self.text and bool(_GAP.search(self.text))


class BlockMaker:
    """Makes the blocks of one page, and writes what they cut to text files beside it."""

    def __init__(self, renderer: Renderer, page: str) -> None:
        self._renderer, self._folder, self._files = renderer, page.removesuffix(".html") + ".full", 0

    def of(self, label: str, value: Any) -> list[Block]:
        if not value and value not in (0, False):
            return []
        if table := output_table(value):
            return [self._table(label, table), *self.of("", table.rest)]
        if not isinstance(value, dict) or len(value) > _MOST_PARTS:
            return [self.text(label, value)]
        blocks, facts = [], []
        for key, part in value.items():
            if part is None or part == "":
                continue
            text = part if isinstance(part, str) else to_json(part)
            if key in ("sql", "code", "stdout", "output", "steps") or len(text) > _LONG_TEXT or "\n" in text:
                name, inner = excerpt(key, _LONG_TEXT), output_table(part)
                blocks.append(self._table(name, inner) if inner and not inner.rest else self.text(name, part))
            else:
                facts.append(f"{excerpt(key, _LONG_TEXT)}: {text}")
        return [Block(label, facts="\n".join(facts)), *blocks] if facts else blocks

    def text(self, label: str, value: Any) -> Block:
        text = without_colours(_readable(value))
        block = Block(label, both_ends(text, _SHOWN_CHARACTERS), CODE_ARGUMENTS.get(label))
        if len(text) > _SHOWN_CHARACTERS:
            self._cut(block, f"the start and the end of {len(text):,} characters", text)
        return block

    def _cut(self, block: Block, shown: str, whole: str) -> None:
        masked = mask(whole)  # A digest would let a short password be guessed.
        block.cut, block.whole, block.digest = shown, self.attach(masked), digest_text(masked)[-8:]

    def attach(self, text: str) -> str:
        self._files += 1
        self._renderer.text_file(f"{self._folder}/{self._files}.txt", text)
        return f"{basename(self._folder)}/{self._files}.txt"

    def _table(self, label: str, table: OutputTable) -> Block:
        shown = (table.columns, *table.rows[:_SHOWN_ROWS])
        lines = [[cell_text(cell) for cell in row[:_SHOWN_COLUMNS]] for row in shown]
        header, *rows = ([excerpt(cell, _SHOWN_CELL) for cell in line] for line in lines)
        block = Block(label, columns=header, rows=rows)
        if len(rows) < len(table.rows) or len(header) < len(table.columns) or [header, *rows] != lines:
            size = f"{count(len(table.rows), 'row')} and {count(len(table.columns), 'column')}"
            self._cut(block, f"an extract of {size}", "\n".join(map(to_json, (table.columns, *table.rows))))
        return block


def _readable(value: Any) -> str:
    if isinstance(value, str):
        return value
    if isinstance(value, list) and all(isinstance(item, str) for item in value):
        return "\n".join(f"{number}. {item}" for number, item in enumerate(value, 1))
    compact = to_json(value)
    # Indentation multiplies the size of deeply nested values.
    return to_json(value, indent=2) if len(compact) < 100_000 else compact
