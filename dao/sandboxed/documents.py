"""list_context and read_doc"""

import json
import os
from pathlib import Path
from typing import Any

from .limits import OUTPUT_CHARACTERS, RefusalError
from .workbook_source import WORKBOOK_SUFFIXES, workbook_text

PAGE_CHARACTERS = 6_000
_LARGEST_DOCUMENT = 256 * 2**20
_VIDEO = (".mp4", ".mov", ".mkv", ".avi", ".webm", ".m4v")


def context_files(context: Path) -> list[Path]:
    found = []
    for folder, folders, files in os.walk(context):
        folders[:] = [name for name in folders if not name.startswith((".", "__MACOSX"))]
        found += [Path(folder, name) for name in files if not name.startswith(".")]
    return sorted((path for path in found if path.is_file()), key=lambda path: (len(path.parts), path))


class ContextFiles:
    def __init__(self, context: Path) -> None:
        self._context = context
        self._last: tuple[Path, str] | None = None

    def list_files(self) -> dict[str, Any]:
        files = context_files(self._context)
        rows, room = [], OUTPUT_CHARACTERS
        for path in files:
            row = [path.relative_to(self._context).as_posix(), path.stat().st_size]
            room -= len(json.dumps(row, ensure_ascii=False))
            if room < 0:
                break
            rows.append(row)
        listing: dict[str, Any] = {"columns": ["path", "bytes"], "rows": rows}
        if len(rows) < len(files):
            listing["truncated"] = f"cut: {len(files) - len(rows):,} more files; list them with execute_python"
        if videos := [path.name for path in files if path.suffix.lower() in _VIDEO]:
            listing["notice"] = f"Video is not read: {', '.join(videos[:5])}{', …' * (len(videos) > 5)}"
        return listing

    def read(self, path: str, page: int) -> dict[str, Any]:
        file = self.find(path)
        if self._last is None or self._last[0] != file:
            self._last = file, text_of(file)
        text = self._last[1]
        pages = max(1, -(-len(text) // PAGE_CHARACTERS))
        if page > pages:
            raise RefusalError(f"{path} has only {pages} page{'s' * (pages > 1)}.")
        return {"page": page, "pages": pages, "text": text[(page - 1) * PAGE_CHARACTERS : page * PAGE_CHARACTERS]}

    def pdf_pages(self, path: str) -> list[str]:
        return _pdf_pages(self.find(path))

    def find(self, path: str) -> Path:
        """The file with this path. Only listed files can be named, so no path leads out of the context."""
        files = {file.relative_to(self._context).as_posix(): file for file in context_files(self._context)}
        wanted = path.replace("\\", "/").removeprefix("./")
        for spelling in (wanted, wanted.lstrip("/").removeprefix("context/")):
            if spelling in files:
                return files[spelling]
        raise RefusalError(f"There is no file {path!r}. The files are: {', '.join(list(files)[:30]) or 'none'}.")


def _pdf_pages(file: Path) -> list[str]:
    import pypdfium2

    return [page.get_textpage().get_text_bounded() for page in pypdfium2.PdfDocument(file)]


def text_of(file: Path) -> str:
    suffix = file.suffix.lower()
    if suffix in _VIDEO:
        raise RefusalError(f"Video is not read: {file.name}")
    if file.stat().st_size > _LARGEST_DOCUMENT:
        raise RefusalError(f"{file.name} is past read_doc's limit of 256 MB. Use execute_sql or execute_python.")
    if suffix in WORKBOOK_SUFFIXES:
        return workbook_text(file)
    if suffix == ".pdf":
        pages = _pdf_pages(file)
        if not "".join(pages).strip():
            raise RefusalError(f"{file.name} has no text layer; it may be a scan.")
        return "\n".join(f"[PDF page {number}]\n{text}" for number, text in enumerate(pages, 1))
    try:
        return file.read_text(encoding="utf-8-sig")
    except UnicodeDecodeError:
        raise RefusalError(f"{file.name} is not UTF-8 text. Use execute_sql or execute_python.") from None
