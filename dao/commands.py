"""The commands that dao shows, ready to paste. The terminal, the site and Ask all get theirs here."""

import os
import shlex
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

from dao.store.names import DEFAULT_RUNS


def as_typed(folder: Path) -> Path:
    """Relative to the working folder, if it is inside it."""
    return folder.relative_to(Path.cwd()) if folder.is_relative_to(Path.cwd()) else folder


def command_line(runs_dir: Path | None, *words: str) -> str:
    """For the terminal that is in use, with its DAO_RUNS."""
    is_implied = runs_dir is None or runs_dir == Path(os.environ.get("DAO_RUNS") or DEFAULT_RUNS)
    return shlex.join(["dao", *words, *([] if is_implied else ["--runs", str(runs_dir)])])


@dataclass(frozen=True)
class Commands:
    """For any terminal that is opened in `working_folder`, now or later."""

    runs_dir: Path
    working_folder: Path = field(default_factory=Path.cwd)

    def line(self, name: str, *arguments: str | Path, flags: Sequence[str | Path] = ()) -> str:
        """A path stands for the run that it holds."""
        given, options = ([*map(self._word, words)] for words in (arguments, flags))
        options += ["--runs", _quoted(self.runs_folder)] if self.runs_folder else []
        has_dash = any(word.lstrip("'").startswith("-") for word in given)
        return " ".join(["dao", name, *([*options, "--", *given] if has_dash else [*given, *options])])

    @property
    def runs_folder(self) -> str:
        """Empty where no --runs is needed."""
        folder = self.path(self.runs_dir.resolve())
        return "" if Path(folder) == DEFAULT_RUNS and not os.environ.get("DAO_RUNS") else folder

    def run(self, folder: Path) -> str:
        runs_dir = self.runs_dir.resolve()
        return folder.relative_to(runs_dir).as_posix() if runs_dir in folder.parents else self.path(folder)

    def path(self, folder: Path) -> str:
        """It doesn't give the name of the home folder away."""
        if folder.is_relative_to(self.working_folder):
            return folder.relative_to(self.working_folder).as_posix()
        return f"~/{folder.relative_to(Path.home()).as_posix()}" if Path.home() in folder.parents else str(folder)

    def _word(self, word: str | Path) -> str:
        return _quoted(self.run(word)) if isinstance(word, Path) else shlex.quote(word)


def _quoted(path: str) -> str:
    """A shell expands `~/` only outside quotes."""
    return f"~/{shlex.quote(path[2:])}" if path.startswith("~/") else shlex.quote(path)
