"""Writes the site's folder: only what changed, and only once the whole build has succeeded."""

import contextlib
import os
import shutil
from collections.abc import Iterable, Iterator
from pathlib import Path

from filelock import FileLock

from dao.errors import FileError
from dao.store.records import Record, read_record, write_record

MARKER = ".dao-site.json"
_DRAFT = ".dao-draft"
_LOCK = ".dao-site.lock"


class SiteMarker(Record):
    files: list[str]
    """Only these are ever removed, so a CNAME or a .git beside them stays."""


class SiteFolder:
    def __init__(self, out: Path) -> None:
        self.out = out
        self.added: list[str] = []
        self._files: set[str] = set()
        self._drafts: dict[str, Path] = {}

    def keep(self, names: Iterable[str]) -> None:
        self._files.update(names)

    def add(self, name: str, content: bytes) -> None:
        self.added.append(name)
        self._files.add(name)
        target = self.out / name
        if not (target.is_file() and target.stat().st_size == len(content) and target.read_bytes() == content):
            draft = self._drafts.setdefault(name, self.out / _DRAFT / str(len(self._drafts)))
            draft.write_bytes(content)

    def commit(self) -> None:
        marker = self.out / MARKER
        before = set(read_record(marker, SiteMarker).files) if marker.exists() else set()
        if not self._files <= before:
            # Noted first, so that the next build can clean up even if this one is killed now.
            write_record(marker, SiteMarker(files=sorted(before | self._files)))
        for name, draft in self._drafts.items():
            (self.out / name).parent.mkdir(parents=True, exist_ok=True)
            draft.replace(self.out / name)
        for name in before - self._files:
            self._remove(self.out / name)
        if before - self._files:
            write_record(marker, SiteMarker(files=sorted(self._files)))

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
    """Nothing in the site changes until the folder is committed."""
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
        raise FileError(out, f"can't take the site ({error.strerror})") from error
