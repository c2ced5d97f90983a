"""Makes a dataset of the `test_cases` in agent.yaml."""

import shutil
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any

from dao.config.blocks import TestCase, TestFile
from dao.datasets.dataset import Dataset, is_reserved
from dao.datasets.folders import FolderDataset
from dao.datasets.free_form import new_question_folder
from dao.datasets.gold import read_gold
from dao.errors import DaoError, FileError
from dao.progress import Progress
from dao.sandboxed.workbook_source import read_sheet
from dao.store import names
from dao.store.files import to_json, write_atomically
from dao.store.spreadsheet import csv_text
from dao.tables.answers import written_table
from dao.tables.table import cell_text, prediction_text
from dao.tables.workbooks import WORKBOOK_SUFFIXES, open_workbook, sheet_rows, trimmed
from dao.wording import suggest

_IMAGES = (".png", ".jpg", ".jpeg", ".gif", ".webp", ".bmp", ".tif", ".tiff")


@contextmanager
def cases_as_dataset(
    cases: Sequence[TestCase], folder: Path, runs_dir: Path, for_a_program: bool, progress: Progress
) -> Iterator[Dataset]:
    with new_question_folder(runs_dir) as parent:
        root = parent / "test_cases"
        for case in cases:
            task_id = case.name if names.is_folder_name(case.name) else names.slug(case.name)
            if is_reserved(task_id):
                raise DaoError(f"The test case {case.name} needs another name: a run's own files may have that one.")
            task = root / "input" / task_id
            write_atomically(task / "task.json", to_json({"task_id": task_id, "question": case.input}))
            (task / "context").mkdir()
            notes = []
            for file in case.files:
                if not for_a_program and (file.type == "image" or file.path.lower().endswith(_IMAGES)):
                    progress.warn(
                        f"{case.name}: {file.path} is left out, since only an agent of your own can use an image."
                    )
                    continue
                added = _add_file(file, source := folder / file.path, task / "context")
                if for_a_program and source.suffix.lower() in WORKBOOK_SUFFIXES:
                    if file.sheet or file.range:  # The rest of the workbook may hold gold.
                        progress.warn(f"{case.name}: the agent gets that part of {source.name} as {added[0]}.")
                    else:
                        shutil.copyfile(source, _unused(task / "context" / source.name, source))
                        added.append(source.name)
                notes += [f"- {name}: {file.description}" for name in added if file.description]
            if notes:
                with (task / "context/knowledge.md").open("a", encoding="utf-8") as knowledge:
                    knowledge.write("\n".join(["", "# The files", *notes, ""]))
            if case.ground_truth is not None:
                _write_gold(case, root / "output" / task_id / "gold.csv")
        yield FolderDataset(root / "input", root / "output" if (root / "output").is_dir() else None)


def _write_gold(case: TestCase, path: Path) -> None:
    try:
        write_atomically(path, _gold_text(*written_table(case.ground_truth)))
        read_gold(path)
    except (ValueError, FileError) as error:
        raise DaoError(f"The ground_truth of the test case {case.name} {getattr(error, 'cause', error)}.") from None


def _gold_text(columns: list[Any], rows: list[list[Any]]) -> str:
    """Quoted where the reader of gold would otherwise take a cell's own marks for the file's layout."""
    cells = [[*map(cell_text, row)] for row in (columns, *rows)]
    has_marks = any(mark in cell for row in cells for cell in row for mark in ";\t|`[{")
    is_blank = any(not "".join(row).strip() for row in cells)
    return csv_text(cells, quote_all=has_marks or is_blank)


def _add_file(file: TestFile, source: Path, context: Path) -> list[str]:
    """The names that it got in the context."""
    if not source.is_file():
        raise FileError(source, "is not a file, but a test case names it")
    suffix = source.suffix.lower()
    if ((file.sheet or file.range) and suffix not in WORKBOOK_SUFFIXES) or (file.pages and suffix != ".pdf"):
        raise FileError(source, "can't be cut like that: `sheet` and `range` are for .xlsx, and `pages` for .pdf")
    if suffix in WORKBOOK_SUFFIXES:
        tables = _sheets(file, source)
        for name, text in tables.items():
            write_atomically(_unused(context / name, source), text)
        return list(tables)
    target = _unused(context / source.name, source)
    if file.pages:
        _copy_pages(source, file.pages, target)
    else:
        shutil.copyfile(source, target)
    return [target.name]


def _unused(target: Path, source: Path) -> Path:
    if target.exists():
        raise FileError(source, f"would be a second {target.name} in its test case; rename one")
    return target


def _sheets(file: TestFile, source: Path) -> dict[str, str]:
    from openpyxl.utils.cell import range_boundaries

    try:
        left, top, right, bottom = range_boundaries(file.range.upper().replace(" ", "")) if file.range else (None,) * 4
    except ValueError:
        raise FileError(source, f"has no range {file.range!r}; write one like A1:D20") from None
    tables = {}
    with open_workbook(source, values=True) as workbook, open_workbook(source, values=False) as as_typed:
        sheets = [one for one in workbook.worksheets if not file.sheet or one.title.casefold() == file.sheet.casefold()]
        if not sheets or (file.range and len(sheets) > 1):
            raise FileError(source, f"needs a `sheet` that it has. {suggest(file.sheet or '', workbook.sheetnames)}")
        for sheet in sheets:
            if rows := trimmed([*sheet_rows(source, sheet, as_typed[sheet.title], (top, bottom, left, right))]):
                header, body = (rows[0], rows[1:]) if file.range else read_sheet(source, sheet.title)[:2]
                parts = [source.stem, *[sheet.title] * (len(workbook.worksheets) > 1), *filter(None, [file.range])]
                tables["_".join(parts).replace(":", "_") + ".csv"] = prediction_text(header, body)
    if not tables:
        raise FileError(source, "has no values there")
    return tables


def _copy_pages(source: Path, pages: Sequence[int], target: Path) -> None:
    import pypdfium2

    try:
        with closing(pypdfium2.PdfDocument(source)) as whole, closing(pypdfium2.PdfDocument.new()) as part:
            if max(pages) > len(whole):
                raise FileError(source, f"has no page {max(pages)}; its last is {len(whole)}")
            part.import_pages(whole, [page - 1 for page in pages])
            part.save(target)
    except pypdfium2.PdfiumError as error:
        raise FileError(source, f"is no readable PDF ({error})") from None
