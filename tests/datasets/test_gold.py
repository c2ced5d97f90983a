import csv
import io

import pytest
from hypothesis import given
from hypothesis import strategies as st

from dao.datasets.gold import read_gold
from dao.errors import FileError
from tests.project import write

ROWS = [("Oslo, NO", "1.5"), ("北京", "")]


def read(folder, content, **options):
    return read_gold(write(folder / "gold.csv", content), **options)


@pytest.mark.parametrize(
    "text",
    [
        'city,n\n"Oslo, NO",1.5\n北京,\n',
        '\ufeffcity,n\r\n"Oslo, NO",1.5\r\n北京,',
        'city,n\r"Oslo, NO",1.5\r北京,\r',
        '\n\ncity,n\n\n"Oslo, NO",1.5\n  \n北京,\n\n',
        "city;n\nOslo, NO;1.5\n北京;\n",
        '"city";"n"\n"Oslo, NO";"1.5"\n"北京";""\n',
        "sep=;\ncity;n\nOslo, NO;1.5\n北京;\n",
        "city\tn\nOslo, NO\t1.5\n北京\t\n",
    ],
)
def test_saved_another_way_gives_the_same_table(tmp_path, text):
    gold = read(tmp_path, text)
    assert (gold.table.header, list(gold.table.rows()), gold.doubts) == (["city", "n"], ROWS, [])


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("Results\ncity,n\nOslo,1\n", "is a title"),
        ("Results,\ncity,n\nOslo,1\n", "title “Results”"),
        ("Results\ncity;n\nOslo;1\n", "title “Results”"),
        ("Results for May\n\ncount\n4\n", "title “Results for May”"),
        ("city;n\nOslo;1,5\n", "decimal comma"),
        ("n\n1,5\n", "decimal comma"),
        ("city,n\nOslo,1\n,\n", "only separators on line 3"),
        (",\ncity,n\nOslo,1\n", "only separators on line 1"),
        ("city,n,\nOslo,1,\n", "no name and no values"),
        ("a,b;c\n1,2;3\n", "splits evenly"),
        ("a,b\n1\n", "but 1 on line 2"),
        ('a\n"open\n', "quotation mark"),
        ("4\n", "no header"),
        ("```\nn\n4\n```\n", "code fence"),
        ("\n", "is empty"),
        ('[{"n": 4}]', "holds JSON"),
        ("| n |\n|---|\n| 4 |\n", "Markdown table"),
        ("n\n<<<<<<< HEAD\n1\n=======\n2\n>>>>>>> b\n", "merge conflict at line 2"),
        ("city\nZürich\n".encode("cp1252"), r"not UTF-8 \(line 2\)"),
        ("city\nOslo\n".encode("utf-16"), "not UTF-8"),
    ],
)
def test_what_is_ambiguous_is_named(tmp_path, content, cause):
    with pytest.raises(FileError, match=cause):
        read(tmp_path, content)


@pytest.mark.parametrize(
    ("text", "rows"),
    [
        ('a,b\n"",""\n', [("", "")]),
        ("text\none; two\n", [("one; two",)]),
        ('tags\n"a;b"\n"c;d"\n', [("a;b",), ("c;d",)]),
        ('final position\n"R"\n2\n', [("R",), ("2",)]),
        ("a,b\n", []),
        ('a\n" "\n \n', [(" ",)]),
    ],
)
def test_each_remedy_works(tmp_path, text, rows):
    assert list(read(tmp_path, text).table.rows()) == rows


@pytest.mark.parametrize(
    ("text", "doubt"),
    [
        ('n\n"1,5"\n', "decimal comma"),
        ('n\n"1,500"\n', "separators"),
        ("d\n3/1/2024\n", "isn't ISO"),
        ("1\n2\n", "taken as the header"),
        ("d\n1 Mar 2024\n", "isn't ISO"),
        ("n\n$5\n", "sign or unit"),
        ("n\n−5\n", "plain minus"),
        ("n\n(17.75)\n", "plain minus"),
        ("d\n3/1/2024 1:00 PM\n", "isn't ISO"),
        ('id\n="007"\n', "mark text"),
        ("id\n1.23457E+15\n", "may have cut"),
        (",n\n0,5\n", "row numbers"),
        ("a|b\n1|2\n", "one column"),
        ('a, b\n1, "x"\n', "space before a quotation mark"),
        (" n\n---\n 4\n(1 row)\n", "ruled line"),
        ('#TYPE System.Object\n"city"\n"Oslo"\n', "comment"),
        ("n\n4\n\x1a", "control character '\\x1a' on line 3"),
        ("n\n#DIV/0!\n", "spreadsheet's error"),
        ("c,n\n,kg\nOslo,1\n", "second header on line 2"),
        ("c,n\nOslo,1\nTotal,1\n", "total on line 3"),
    ],
)
def test_what_the_benchmark_scores_as_it_stands_raises_a_doubt(tmp_path, text, doubt):
    assert doubt in read(tmp_path, text).doubts[0]


def test_with_scoring_rules_a_bare_row_is_nulls_with_a_doubt(tmp_path):
    gold = read(tmp_path, "a,b\n,\n", typed_columns=2)
    assert list(gold.table.rows()) == [("", "")]
    assert "line 2" in gold.doubts[0]


CELLS = st.sampled_from(["x", "1.5", "a, b", "a; b", 'q"q', "two\nlines", "数据"])


@given(
    st.lists(st.tuples(CELLS, CELLS), min_size=1, max_size=5),
    st.sampled_from(",;\t"),
    st.sampled_from(["\n", "\r\n", "\r\n\r\n"]),
)
def test_any_separator_and_line_end_round_trips(tmp_path_factory, rows, separator, line_end):
    text = io.StringIO()
    csv.writer(text, delimiter=separator, lineterminator=line_end).writerows([("a", "b"), *rows])
    assert list(read(tmp_path_factory.getbasetemp(), text.getvalue()).table.rows()) == rows


@given(st.text(',;\t"\r\n a1', max_size=20))
def test_any_text_is_a_table_or_a_plain_refusal(tmp_path_factory, text):
    try:
        assert read(tmp_path_factory.getbasetemp(), text).table.width >= 1
    except FileError as error:
        assert error.cause.startswith(("has ", "is ", "may ", "splits "))
