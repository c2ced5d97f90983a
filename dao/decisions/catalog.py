"""A folder of artifacts, with the ready ones that come with dao."""

from collections.abc import Iterator, Sequence
from functools import cache
from pathlib import Path

from dao.decisions.decision import Decision, resolve
from dao.decisions.documents import SUFFIXES, WORKER, Document, read_document
from dao.decisions.shapes import Pin
from dao.errors import DaoError, FileError
from dao.store.files import read_bytes
from dao.wording import suggest

READY = Path(__file__).with_name("ready")
_FOLDERS = ("definitions", "rulesets", "bindings", "workers")


class Catalog:
    def __init__(self, folder: Path | None = None, others: Sequence[Document] = ()) -> None:
        """`others` are documents that lie elsewhere. What can't be read is noted in `problems`."""
        if folder and not folder.is_dir():
            raise FileError(folder, "is not a folder; check --catalog")
        self.folder = folder
        self.problems: list[FileError] = []
        self._known: dict[tuple[str, str], Document] = {}
        for document in _ready_documents():
            self._add(document)
        for path in artifact_files(folder) if folder else ():
            try:
                self._add(read_document(path))
            except FileError as error:
                self.problems.append(error)
        for document in others:
            self._add(document)

    @property
    def documents(self) -> list[Document]:
        return list(self._known.values())

    def require_sound(self) -> "Catalog":
        """Raises the first problem, if any artifact couldn't be read."""
        if self.problems:
            raise self.problems[0]
        return self

    def named(self, name: str, kind: str | None = None) -> Document:
        """The artifact with this id, or id@version. There is no “latest”."""
        fitting = [one for one in self.documents if kind in (None, one.kind)]
        found = [one for one in fitting if name in (one.pin.id, f"{one.pin.id}@{one.pin.version}")]
        if not found:
            self.require_sound()  # Only now, since a shell may have just made the empty file that it is printed into.
            ids = list(dict.fromkeys(one.pin.id for one in fitting))
            hint = f" {suggest(name, ids)}" if ids else ""
            raise DaoError(f"The catalog has no {kind or 'artifact'} {name!r}.{hint}")
        if len(found) > 1:
            raise DaoError(f"Name one of {', '.join(f'{name}@{one.pin.version}' for one in found)}.")
        return found[0]

    def ruleset(self, name: str) -> Decision:
        """The named ruleset with the definitions that it pins, and no binding."""
        return resolve(self.named(name, "DecisionRuleset"), self.find)

    def current(self, name: str, version: str, holder: Path) -> Document:
        """The artifact with this id and version, whatever its digest. Errors name `holder`."""
        if (found := self._known.get((name, version))) is None:
            versions = [other for known, other in self._known if known == name]
            remedy = f"It has the version {', '.join(versions)}" if versions else "Put it there, or give --catalog DIR"
            place = self.folder or "of ready ones"
            raise FileError(holder, f"pins {name} {version}, which is not in the catalog {place}. {remedy}")
        return found

    def find(self, pin: Pin, kind: str, holder: Document) -> Document:
        """The artifact that a pin in `holder` stands for. Its digest and kind must match."""
        found = self.current(pin.id, pin.version, holder.path)
        if found.pin != pin:
            raise FileError(
                holder.path,
                f"digest-mismatch: it pins {pin} as {pin.digest}, but {found.path.name} is {found.pin.digest}. "
                "If that change was meant, run `dao decide pin --write` on the catalog",
            )
        if found.kind != kind:
            raise FileError(holder.path, f"pins {pin} as a {kind}, but that is a {found.kind}")
        return found

    def _add(self, document: Document) -> None:
        other = self._known.setdefault((document.pin.id, document.pin.version), document)
        if other.pin != document.pin:
            place = "the ready one" if is_ready(other) else other.path
            cause = f"is {document.pin} like {place}, with another digest; give it its own id or version"
            raise FileError(document.path, cause)


@cache
def _ready_documents() -> tuple[Document, ...]:
    return tuple(map(read_document, artifact_files(READY)))


def is_ready(document: Document) -> bool:
    """Whether it is one of the artifacts that come with dao."""
    return document.path.is_relative_to(READY)


def open_decision(path: Path, catalog: Path | None = None) -> Decision:
    """Reads the file of a binding or a ruleset, with everything that it pins."""
    document = read_document(path)
    return resolve(document, Catalog(catalog or catalog_around(path), [document]).require_sound().find)


def catalog_around(path: Path) -> Path:
    """The folder above bindings/ or rulesets/, or else the file's own."""
    folder = path.absolute().parent
    return folder.parent if folder.name.lower() in _FOLDERS else folder


def artifact_files(folder: Path) -> Iterator[Path]:
    """A catalog's artifact files. Others at its top, such as an input or agent.yaml, are passed over."""
    for entry in sorted(folder.iterdir()):
        if entry.name.lower() in _FOLDERS and entry.is_dir():
            files = filter(is_data_file, sorted(entry.rglob("*")))
            # Any project may have a folder of that name.
            yield from filter(_looks_like_an_artifact, files) if entry.name.lower() == "workers" else files
        elif is_data_file(entry) and _looks_like_an_artifact(entry):
            yield entry


def is_data_file(path: Path) -> bool:
    return path.suffix.lower() in SUFFIXES and not path.name.startswith(".") and path.is_file()


def _looks_like_an_artifact(path: Path) -> bool:
    try:
        if b"metadata" not in (content := read_bytes(path, 2**24)):
            return False
        if b"decision.aiwg.io/" in content:
            return True
        document = read_document(path)
        return document.kind == WORKER and "task" in document.content and bool(document.pin)
    except FileError:
        return False
