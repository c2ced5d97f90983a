"""All output goes through here, so that text from a trace can't act as markup or as an escape sequence.

Rich is imported where it is used, since `dao --help` must start without it.
"""

import os
import re
import sys
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from typing import TYPE_CHECKING

import typer

from dao.progress import Progress
from dao.store.files import to_json

if TYPE_CHECKING:
    from pydantic import BaseModel
    from rich.console import Console
    from rich.progress import Progress as Bars
    from rich.text import Text

_CONTROL = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]")
_LOG_WIDTH = 200
_live_bars: list["Bars"] = []


def _text(text: str, style: str = "") -> "Text":
    from rich.text import Text

    return Text(_CONTROL.sub("\ufffd", text.replace("\r\n", "\n")), style)


def _console(error: bool = False) -> "Console":
    from rich.console import Console

    class PipeSafeConsole(Console):
        def on_broken_pipe(self) -> None:
            """A reader that has gone, such as `head` or a dead `tee`, must not end a run."""
            os.dup2(os.open(os.devnull, os.O_WRONLY), self.file.fileno())
            self.quiet = True

    on_terminal = (sys.stderr if error else sys.stdout).isatty()
    return PipeSafeConsole(stderr=error, width=None if on_terminal else _LOG_WIDTH)


def say(text: str = "", style: str = "", error: bool = False) -> None:
    """Prints a line, with `error` to stderr."""
    _console(error).print(_text(text, style), soft_wrap=True)


def say_each(lines: Iterable[str], style: str = "", error: bool = False) -> None:
    for line in lines:
        say(line, style, error)


def print_error(message: str) -> None:
    say(f"Error: {message}", "red", error=True)


def print_json(result: "BaseModel | Sequence[BaseModel]") -> None:
    if isinstance(result, Sequence):
        print(to_json([one.model_dump(mode="json") for one in result], indent=2))
    else:
        print(to_json(result.model_dump(mode="json"), indent=2))


def exit_if_json(as_json: bool, result: "BaseModel | Sequence[BaseModel]", status: int = 0) -> None:
    """With --json, prints the result and ends the command, so that what follows is only for people."""
    if as_json:
        print_json(result)
        raise typer.Exit(status)


def print_section(header: Sequence[str], rows: Iterable[Sequence[str]], wrapping: Sequence[int] = ()) -> None:
    """Prints a table after a blank line, or nothing if it has no rows."""
    if rows := list(rows):
        say()
        print_table(header, rows, wrapping)


def print_table(header: Sequence[str], rows: Iterable[Sequence[str]], wrapping: Sequence[int] = ()) -> None:
    """The columns in `wrapping` give way on a narrow terminal."""
    from rich.table import Table

    table = Table(box=None, pad_edge=False, header_style="bold")
    for position, name in enumerate(header):
        table.add_column(_text(name), overflow="fold", no_wrap=bool(wrapping) and position not in wrapping)
    for row in rows:
        table.add_row(*(_text(_short(cell) if wrapping and n not in wrapping else cell) for n, cell in enumerate(row)))
    console = _console()
    with console.capture() as captured:
        console.print(table)
    print("\n".join(line.rstrip() for line in captured.get().splitlines()))


def _short(cell: str) -> str:
    """So that one long id leaves room for the other columns. Such ids often differ only at one end."""
    return cell if len(cell) <= 36 else f"{cell[:18]}…{cell[-17:]}"


class LogProgress:
    """Shows progress as plain lines, for a log."""

    def __init__(self, with_notes: bool) -> None:
        self._with_notes = with_notes

    def advance(self, activity: str, done: int, total: int, note: str = "") -> None:
        if note and self._with_notes:
            say(f"[{done}/{total}] {note}", error=True)
        elif not done:
            say(f"{activity} …", error=True)

    def warn(self, message: str) -> None:
        say(f"Warning: {message}", error=True)


class _BarProgress:
    """Progress for a terminal."""

    def __init__(self, bars: "Bars", with_notes: bool) -> None:
        self._bars, self._with_notes = bars, with_notes
        self._bar = bars.add_task("", visible=False)

    def advance(self, activity: str, done: int, total: int, note: str = "") -> None:
        if not done:
            self._bars.reset(self._bar, description=_text(activity).plain, total=total, visible=True)
        self._bars.update(self._bar, completed=done)
        if note and self._with_notes:
            self._bars.console.print(_text(note, "dim"))

    def warn(self, message: str) -> None:
        self._bars.console.print(_text(f"Warning: {message}", "yellow"))


@contextmanager
def show_progress(with_notes: bool = True) -> Iterator[Progress]:
    """Shows progress as a bar on a terminal, and as lines anywhere else."""
    if not sys.stderr.isatty():
        yield LogProgress(with_notes)
        return
    from rich import progress as rich

    columns = rich.TextColumn("{task.description}", markup=False), rich.BarColumn(), rich.MofNCompleteColumn()
    with rich.Progress(*columns, rich.TimeElapsedColumn(), console=_console(error=True), transient=True) as bars:
        _live_bars.append(bars)
        try:
            yield _BarProgress(bars, with_notes)
        finally:
            _live_bars.remove(bars)


def hide_progress_bar() -> None:
    """A bar that redraws itself would erase what the user is typing."""
    for bars in _live_bars:
        bars.stop()
