import sys
import zipfile
from datetime import date

import openpyxl
import pytest

from dao.sandboxed.workbook_source import read_sheet
from tests.project import call, write


def workbook(path):
    """As people make them. openpyxl stores no formula's value, so one is put in as Excel would."""
    book = openpyxl.Workbook()
    sales, notes, hidden = book.active, book.create_sheet("Notes"), book.create_sheet("Hidden")
    sales.title, hidden.sheet_state = "Sales", "hidden"
    rows = [
        ["Sales report"],
        [],
        ["Region", "Day", "2024", None, "Code"],
        [None, None, "Q1", "Q2", None],
        ["North", date(2024, 3, 5), 1, 2.5, "007"],
        [None, date(2024, 3, 6), 3, "=C6*2", "12E3"],
        [],
    ]
    for row in rows:
        sales.append(row)
    for cells in ("A1:E1", "A3:A4", "B3:B4", "C3:D3", "E3:E4", "A5:A6"):
        sales.merge_cells(cells)
    for sheet in (notes, hidden):
        sheet.append(["note"])
        sheet.append(["=1+1" if sheet is hidden else "Net of tax"])
    hidden["A2"] = 1
    path.parent.mkdir(parents=True, exist_ok=True)
    book.save(path)
    with zipfile.ZipFile(path) as saved:
        parts = {name: saved.read(name) for name in saved.namelist()}
    with zipfile.ZipFile(path, "w") as saved:
        for name, content in parts.items():
            saved.writestr(
                name,
                content.replace(b"</f><v />", b"</f><v>6</v>")
                .replace(b"</f><v></v>", b"</f><v>6</v>")
                .replace(b"</f><v/>", b"</f><v>6</v>"),
            )


def test_a_workbook_is_a_table_for_each_sheet_for_every_tool(project):
    project.task(gold="total\n8.5\n", context={"~$book.xlsx": "lock", "broken.xlsx": "no zip"})
    workbook(project.dataset / "input/task_1/context/book.xlsx")
    total = 'SELECT sum("2024 Q2") AS total FROM Sales'
    calls = [
        call("describe_data"),
        call("execute_sql", sql="FROM Sales"),
        call("read_doc", path="book.xlsx"),
        call("execute_python", code="print(sql('FROM Notes').note[0])"),
        call("answer", sql=total),
    ]
    project.agent({"task_1": calls})
    project.run()
    described, table, document, printed, _ = (step["observation"]["content"] for step in project.trace()["steps"])
    assert "above its header stands: Sales report" in str(described) and "broken.xlsx: it is no readable" in str(
        described
    )
    assert "Hidden" not in str(described) and "~$" not in str(described) and "no stored value" not in str(described)
    assert table["columns"] == ["Region", "Day", "2024 Q1", "2024 Q2", "Code"]
    assert table["rows"] == [["North", "2024-03-05", 1, 2.5, "007"], ["North", "2024-03-06", 3, 6, "12E3"]]
    assert "[Sheet Sales]\nSales report" in document["text"] and "Net of tax" in str(printed)
    write(project.runs / "q/task_1/prediction.sql", total)
    assert [project.evaluate(run).tasks["task_1"].final_score for run in ("r", "q")] == [1, 1]


def test_a_command_gets_the_workbook_itself(project):
    workbook(project.root / "book.xlsx")
    code = "import os; print(*sorted(os.listdir(os.environ['DAO_TASK_DIR'] + '/context')))"
    cases = [
        {"name": name, "input": "q", "files": [{"path": "book.xlsx"} | more]}
        for name, more in (("whole", {}), ("part", {"sheet": "Notes"}))
    ]
    project.agent(type="command", command=[sys.executable, "-c", code], test_cases=cases)
    told = project.dao("run", "agent.yaml", "--run-id", "r")
    assert "book.xlsx" in (project.runs / "r/whole/stdout.txt").read_text()
    assert (project.runs / "r/part/stdout.txt").read_text().split() == ["book_Notes.csv"]
    assert "gets that part of book.xlsx as book_Notes.csv" in told.stderr


@pytest.mark.parametrize(
    ("rows", "header", "noted"),
    [
        ([["Report:", "Sales"], ["Date:", "May"], [], ["city", "n", "m"], ["Oslo", 1, 2]], ["city", "n", "m"], "Report: / Sales"),
        ([["Sales", None, "Printed"], ["city", "n", "m"], ["Oslo", 1, 2]], ["city", "n", "m"], "Sales / Printed"),
        ([["Cities"], [], ["city"], ["Oslo"]], ["city"], "Cities"),
        ([["city", "n"], ["Oslo", 1], ["Total", 1]], ["city", "n"], "called a total"),
        ([["city", "n"], ["Oslo", 1], [], ["Source: ERP"]], ["city", "n"], "below an empty row"),
        ([["city", "n"], ["Oslo", 9], ["Lima", "n/a"]], ["city", "n"], "n has numbers, but is text because of “n/a”"),
    ],
)  # fmt: skip
def test_what_is_above_or_below_a_table_is_skipped_or_named(tmp_path, rows, header, noted):
    book = openpyxl.Workbook()
    for row in rows:
        book.active.append(row)
    book.save(tmp_path / "book.xlsx")
    sheet = read_sheet(tmp_path / "book.xlsx", book.active.title)
    assert (sheet.header, sheet.rows[0][0]) == (header, "Oslo") and noted in "; ".join(sheet.notes)
