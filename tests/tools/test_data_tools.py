import sqlite3
from contextlib import closing

import duckdb
import pytest

from tests.project import write
from tests.tools.calling import python, run_calls, sql, tool


def make_sqlite(path, script):
    with closing(sqlite3.connect(path)) as database:
        database.executescript(script)


def test_one_query_joins_every_kind_of_source(tmp_path):
    write(tmp_path / "csv/people.csv", "id,name\n1,Ann\n2,博\n")
    write(tmp_path / "json/x.json", {"table": "pets", "records": [{"id": 2, "pet": "cat"}]})
    write(tmp_path / "towns.json", [{"id": 2, "town": "Oslo"}])
    make_sqlite(
        tmp_path / "a.db", "PRAGMA journal_mode=WAL; CREATE TABLE cars(id, car); INSERT INTO cars VALUES (2, 'Saab')"
    )
    duckdb.sql(f"COPY (SELECT 2 AS id, 9 AS age) TO '{tmp_path}/ages.parquet'")
    joined, modules, described, missing = run_calls(
        tmp_path,
        sql(
            "SELECT name, pet, town, car, age FROM People NATURAL JOIN pets NATURAL JOIN towns NATURAL JOIN cars NATURAL JOIN ages"
        ),
        python("import sys; 'pandas' in sys.modules"),
        tool("describe_data"),
        sql("FROM persons"),
    )
    assert joined.output["rows"] == [["博", "cat", "Oslo", "Saab", 9]]
    assert modules.output == {"stdout": "False\n"}
    assert 'people (csv/people.csv; 2 rows)\n  id BIGINT: 1, 2\n  name VARCHAR: "Ann", "博"' in described.output
    assert "The tables are: cars, ages, towns, people, pets" in missing.error


def test_values_keep_their_spelling(tmp_path):
    write(
        tmp_path / "c.csv", "zip,flag,at,big\n007,T,2020-03-10T12:00:00,9007199254740993\n010,F,2020-03-11T12:00:00,1\n"
    )
    write(tmp_path / "j.json", {"records": [{"at": "2020-03-10T12:00:00", "mixed": "a"}, {"at": None, "mixed": 1}]})
    make_sqlite(
        tmp_path / "s.db",
        """CREATE TABLE "o'dd"(n INTEGER, "t x" TEXT, r REAL); CREATE TABLE empty(a);
        INSERT INTO "o'dd" VALUES (1, '', 0.30000000000000004), ('n/a', NULL, 2), (NULL, 'a,"b"' || char(13, 10) || 'c', NULL)""",
    )
    results = run_calls(tmp_path, sql("FROM c LIMIT 1"), sql("FROM j"), sql('FROM "o\'dd"'), sql("FROM empty"))
    assert [call.output["rows"] for call in results] == [
        [["007", "T", "2020-03-10T12:00:00", 9007199254740993]],
        [["2020-03-10T12:00:00", "a"], [None, "1"]],
        [["1", "", 0.30000000000000004], ["n/a", None, 2.0], [None, 'a,"b"\r\nc', None]],
        [],
    ]


@pytest.mark.parametrize(
    ("text", "note"),
    [
        ("a;b\r\n1;x\r\n2;y\r\n", ""),
        ("\ufeffa\tb\n1\tx\n\n2\ty\n", ""),
        ("My title\n\na,b\n1,x\n2,y\n", "skipped as a title"),
        ("a,b\n1,x\n2,y,surplus\n", "different lengths"),
    ],
)
def test_csv_as_people_save_it_loses_no_row(tmp_path, text, note):
    write(tmp_path / "t[1].csv", text)
    rows, described = run_calls(tmp_path, sql('SELECT a, b FROM "t[1]"'), tool("describe_data", table="T[1]"))
    assert rows.output["rows"] == [[1, "x"], [2, "y"]]
    assert note in described.output


def test_tables_of_one_name_are_told_apart_and_a_damaged_file_costs_only_itself(tmp_path):
    write(tmp_path / "a/t.csv", "n\n1\n")
    write(tmp_path / "b/t.csv", "n\n2\n")
    write(tmp_path / "n.json", '{"records": [')
    write(tmp_path / "bad.db", "not a database, not at all")
    good, bad, described = run_calls(
        tmp_path, sql("SELECT n FROM t UNION ALL FROM b_t ORDER BY n"), sql("FROM n"), tool("describe_data")
    )
    assert good.output["rows"] == [[1], [2]]
    assert "n.json can't be read" in bad.error
    assert "bad.db: file is not a database" in described.output


def test_output_that_is_cut_says_so_but_an_answer_is_whole(tmp_path):
    rows, printed, answer = run_calls(
        tmp_path, sql("FROM range(5000)"), python("print('x' * 10_000_000)"), tool("answer", sql="FROM range(5000)")
    )
    assert (len(rows.output["rows"]), rows.output["truncated"]) == (50, "cut: the first 50 of 5,000 rows")
    assert printed.output["stdout"].endswith("[cut: 9,992,001 more bytes]")
    assert answer.output["row_count"] == 5000
    assert "limit of 1,000,000 rows" in run_calls(tmp_path, tool("answer", sql="FROM range(10000000000)"))[0].error


def test_python_keeps_its_variables_and_reports_the_failing_line(tmp_path):
    write(tmp_path / "csv/t.csv", "n\n4\n")
    _, used, failed, asked, after = run_calls(
        tmp_path,
        python("x = int(open('csv/t.csv').read().split()[1]); open('mine.txt', 'w').write('a')"),
        python("import os; os.write(1, b'raw '); x + int(sql('FROM t').n[0])"),
        python("print('before')\n1 / 0"),
        python("input()"),
        python("x"),
    )
    assert used.output == {"stdout": "raw 8\n"}
    assert (failed.error, failed.output) == (
        "ZeroDivisionError: division by zero (line 2: 1 / 0)",
        {"stdout": "before\n"},
    )
    assert asked.error.startswith("EOFError")
    assert after.output == {"stdout": "4\n"}
    assert not (tmp_path / "mine.txt").exists()


PDF = b"""%PDF-1.4
1 0 obj <</Type/Catalog/Pages 2 0 R>> endobj
2 0 obj <</Type/Pages/Kids[3 0 R]/Count 1>> endobj
3 0 obj <</Type/Page/Parent 2 0 R/MediaBox[0 0 300 100]/Contents 4 0 R
/Resources<</Font<</F<</Type/Font/Subtype/Type1/BaseFont/Helvetica>>>>>>>> endobj
4 0 obj <</Length 42>> stream
BT /F 12 Tf 10 50 Td (The rate is 7) Tj ET
endstream endobj
trailer <</Root 1 0 R>>"""


def test_documents(tmp_path, bubblewrap):
    write(tmp_path / "doc/long.md", "a" * 6000 + "数据")
    write(tmp_path / "doc/rates.pdf", PDF)
    write(tmp_path / "talk.mp4", "x")
    listed, second, third, pdf, video = run_calls(
        tmp_path,
        tool("list_context"),
        tool("read_doc", path="context/doc/long.md", page=2),
        tool("read_doc", path="doc/long.md", page=3),
        tool("read_doc", path="doc/rates.pdf"),
        tool("read_doc", path="talk.mp4"),
        jail=bubblewrap,
    )
    assert listed.output["notice"] == video.error == "Video is not read: talk.mp4"
    assert second.output == {"page": 2, "pages": 2, "text": "数据"}
    assert "only 2 pages" in third.error
    assert "The rate is 7" in pdf.output["text"]


def test_the_csv_sniffer_drops_no_row_and_no_digit(tmp_path):
    files = {
        "hashes": "a,b\n#N/A,x\n2,Flat #4\n",
        "apostrophes": "a,b\n1,'90s\n2,boys'\n",
        "ids": "a,b\n89014103211118510720,1.5\n",
        "comments": "# Made by\n# hand\na,b\n1,x\n# so far\n2,y\n",
        "quoted": "a,b\n1,'x,y'\n2,'z'\n",
    }
    for name, text in files.items():
        write(tmp_path / f"{name}.csv", text)
    *tables, described = run_calls(
        tmp_path, *(sql(f"FROM {name}") for name in files), tool("describe_data", table="comments")
    )
    assert [table.output["rows"] for table in tables] == [
        [["#N/A", "x"], ["2", "Flat #4"]],
        [[1, "'90s"], [2, "boys'"]],
        [[89014103211118510720, 1.5]],
        [[1, "x"], [2, "y"]],
        [[1, "x,y"], [2, "z"]],
    ]
    assert "skipped as a comment" in described.output


def test_times_and_uuids_in_json_keep_their_spelling_and_a_map_may_have_any_key(tmp_path):
    record = {"TIME": "1:34:50.616", "UUID": "A0EEBC99-9C0B-4EF8-BB6D-6BB9BD380A11", "it's TIME)": "12:30", "n": 1}
    write(tmp_path / "nested.json", {"records": [record]})
    write(tmp_path / "flat.json", [record])
    write(tmp_path / "twice.json", [{"Id": 1, "id": 2, "at": "12:30:00"}])
    nested, flat, twice, counted = run_calls(
        tmp_path, sql("FROM nested"), sql("FROM flat"), sql("FROM twice"), sql("SELECT histogram(DATE '2020-01-02')")
    )
    assert nested.output == flat.output == {"columns": list(record), "rows": [list(record.values())]}
    assert (twice.output["rows"], counted.output["rows"]) == ([[1, 2, "12:30:00"]], [['{"2020-01-02": 1}']])


def test_context_files_as_people_save_them(tmp_path):
    files = {
        "titled": "Report,,\r\n,,\r\na,b,c\r\n1,x,2\r\n3,y,4\r\n",
        "mixed": "a,b,c\r\n1,x,2\n3,y,4\r\n",
        "spaces": "a,b,c\n1,x,2\n  \n3,y,4\n",
        "german": "a;b;c\n1;1.234,5;1.500\n3;0,25;7\n",
    }
    for name, text in files.items():
        write(tmp_path / f"{name}.csv", text)
    *tables, described = run_calls(
        tmp_path,
        *(sql(f"SELECT b, c FROM {name} WHERE b NOTNULL") for name in files),
        tool("describe_data", table="german"),
    )
    assert [table.output["rows"] for table in tables] == [
        *[[["x", 2], ["y", 4]]] * 3,
        [["1.234,5", "1.500"], ["0,25", "7"]],
    ]
    assert "decimal commas" in described.output


@pytest.mark.parametrize(
    ("text", "rows"),
    [
        ("name,,\nann,1,2\nbob,3,4\n", [["ann", 1, 2], ["bob", 3, 4]]),
        ("city,,\nRome,,\nOslo,,\n", [["Rome", None, None], ["Oslo", None, None]]),
        ("id;tags;price\n1;1,2;3.5\n", [[1, "1,2", 3.5]]),
        ("'id','name'\n1,'Ann'\n", [[1, "Ann"]]),
    ],
)
def test_what_only_looks_like_a_title_or_a_decimal_comma_is_data(tmp_path, text, rows):
    write(tmp_path / "t.csv", text)
    assert run_calls(tmp_path, sql("FROM t"))[0].output["rows"] == rows
