"""Writes the site's folder: only what changed, and only once the whole build has succeeded."""

import contextlib
import os
import secrets
import shutil
from collections.abc import Iterable, Iterator
from pathlib import Path

from filelock import FileLock

from dao.errors import FileError
from dao.reading.disclosure import Disclosure
from dao.site.addresses import OVERVIEW
from dao.store.files import file_stamp, read_bytes, replace_file
from dao.store.records import Record, read_record, write_record

MARKER = ".dao-site.json"
_DRAFT = ".dao-draft"
_LOCK = ".dao-site.lock"


class SiteMarker(Record):
    files: list[str]
    """Only these are ever removed, so a CNAME or a .git beside them stays."""
    gold_hidden: bool | None = None
    """Release 0.1 did not record it."""


class SiteFolder:
    def __init__(self, out: Path) -> None:
        self.out = out
        self._marker = read_record(out / MARKER, SiteMarker) if (out / MARKER).exists() else SiteMarker(files=[])
        self._files: set[str] = set()
        self._drafts: dict[str, str] = {}
        self._added: list[str] = []
        self._new_drafts: dict[str, str] = {}

    def add(self, name: str, content: bytes) -> None:
        self._added.append(name)
        stamp = file_stamp(target := f"{self.out}/{name}")
        if not (stamp and stamp[0] == len(content) and Path(target).read_bytes() == content):
            # Named at random, since several processes may draft.
            draft = self._new_drafts[name] = f"{self.out}/{_DRAFT}/{secrets.token_hex(8)}"
            Path(draft).write_bytes(content)

    def hand_over(self) -> tuple[list[str], dict[str, str]]:
        """The files that were added since the last time, and the drafts of those that differ, for `take`."""
        added, drafts, self._added, self._new_drafts = self._added, self._new_drafts, [], {}
        return added, drafts

    def take(self, names: Iterable[str], drafts: dict[str, str]) -> None:
        """Counts the files as part of the site, and notes the drafts that `commit` moves in."""
        self._files.update(names)
        self._drafts |= drafts

    @property
    def disclosure(self) -> Disclosure:
        """That of the last build. A new folder takes gold."""
        if self._marker.gold_hidden is None:
            with contextlib.suppress(FileError):
                return Disclosure.of(b"Gold is hidden on this site." in read_bytes(self.out / OVERVIEW))
        return Disclosure.of(bool(self._marker.gold_hidden))

    def record(self, disclosure: Disclosure, files: Iterable[str] | None = None) -> None:
        marker = SiteMarker(files=sorted(files or self._marker.files), gold_hidden=disclosure.hides_gold)
        if marker != self._marker:
            write_record(self.out / MARKER, marker)
            self._marker = marker

    def commit(self, disclosure: Disclosure) -> None:
        before = set(self._marker.files)
        self.record(disclosure, before | self._files)  # First, so that the next build can clean up if this is killed.
        for folder in {os.path.dirname(name) for name in self._drafts}:
            (self.out / folder).mkdir(parents=True, exist_ok=True)
        for name, draft in self._drafts.items():
            replace_file(draft, f"{self.out}/{name}")
        for name in before - self._files:
            self._remove(self.out / name)
        self.record(disclosure, self._files)

    def _remove(self, path: Path) -> None:
        if not path.parent.resolve().is_relative_to(self.out):
            return
        with contextlib.suppress(FileNotFoundError):
            path.unlink()
        with contextlib.suppress(OSError):
            os.removedirs(path.parent)


def require_replaceable(out: Path) -> None:
    if (out / MARKER).exists():
        read_record(out / MARKER, SiteMarker)
    elif out.exists() and (not out.is_dir() or any(entry.name not in (_LOCK, _DRAFT) for entry in out.iterdir())):
        raise FileError(out, "is not a site that dao built, so it is left as it is; give another --out")


@contextlib.contextmanager
def site_folder(out: Path) -> Iterator[SiteFolder]:
    """No page changes until the folder is committed."""
    out = out.resolve()
    try:
        require_replaceable(out)
        out.mkdir(parents=True, exist_ok=True)
        with FileLock(out / _LOCK):
            shutil.rmtree(out / _DRAFT, ignore_errors=True)
            (out / _DRAFT).mkdir()
            try:
                yield SiteFolder(out)
            finally:
                shutil.rmtree(out / _DRAFT, ignore_errors=True)
    except OSError as error:
        if isinstance(error.filename, str) and not Path(error.filename).is_relative_to(out) and out.is_dir():
            raise FileError(Path(error.filename), f"can't be used ({error.strerror})") from error
        raise FileError(out, f"can't take the site ({error.strerror})") from error
