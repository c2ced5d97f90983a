"""How long actions report, without knowing of terminals."""

from collections.abc import Callable
from typing import Protocol


class Progress(Protocol):
    def advance(self, activity: str, done: int, total: int, note: str = "") -> None:
        """`done` of `total` parts of `activity` are finished. A note is worth a line of its own."""

    def warn(self, message: str) -> None:
        """The action goes on, but the user should know this."""


class OnlyWarnings:
    def __init__(self, tell: Callable[[str], object]) -> None:
        self._tell = tell

    def advance(self, activity: str, done: int, total: int, note: str = "") -> None:
        pass

    def warn(self, message: str) -> None:
        self._tell(message)


SILENT: Progress = OnlyWarnings(lambda message: None)
