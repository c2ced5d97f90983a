import json
import random

import duckdb
import pytest

from dao.actions.import_runs import import_runs
from dao.actions.score import EvaluationOptions, evaluate_runs
from dao.datasets.layouts import DatasetChoice
from tests.auditing.audited import FIRM, assert_witness_holds, audit_queries, audit_runs, by_task, is_same
from tests.project import write
from tests.questions import scores, sqlite_file

# Gold, a query that passes by luck, and what the sentence says.
LUCKY = [
    ("SELECT name FROM staff WHERE age > 30", "SELECT name FROM staff WHERE age >= 30", "It has `age >= 30` where gold has `age > 30`."),
    ("SELECT name FROM staff WHERE age > 50 AND team = 1", "SELECT name FROM staff WHERE age > 50", "It lacks gold's `team = 1`."),
    ("SELECT name, count(*) FROM staff GROUP BY id, name", "SELECT name, count(*) FROM staff GROUP BY name", "it gives 1 row where gold gives 2 rows."),
    ("SELECT count(*) FROM staff WHERE team = 2", "SELECT count(bonus) FROM staff WHERE team = 2", "it gives 0 where gold gives 1."),
    ("SELECT name FROM staff WHERE team = 1 ORDER BY age DESC", "SELECT name FROM staff WHERE team = 1 ORDER BY id", "in that place."),
    ("SELECT b.minutes FROM breaks b JOIN shifts s ON b.person = s.person AND b.day = s.day WHERE s.hours < 5", "SELECT b.minutes FROM breaks b JOIN shifts s ON b.person = s.person WHERE s.hours < 5", "where gold gives"),
    ("SELECT a.name FROM staff a JOIN staff b ON a.boss = b.id WHERE b.age < 30", "SELECT a.name FROM staff a JOIN staff b ON a.boss = b.id WHERE a.age < 30 AND b.age < 30", "where gold gives"),
]  # fmt: skip
# Each pair differs only by a tie, an order that isn't asked for, or rows that the schema or the data rules out.
NO_LUCK = [
    ("SELECT name FROM staff ORDER BY age DESC LIMIT 1", "SELECT name FROM staff WHERE age = (SELECT max(age) FROM staff)"),
    ("SELECT max(age) FROM staff", "SELECT age FROM staff ORDER BY age DESC LIMIT 1"),
    ("SELECT name FROM staff ORDER BY age DESC LIMIT 1", "SELECT name FROM staff ORDER BY age DESC, id DESC LIMIT 1"),
    ("SELECT title FROM teams WHERE id = (SELECT team FROM staff GROUP BY team ORDER BY count(*) LIMIT 1)", "SELECT title FROM teams WHERE id = (SELECT team FROM staff GROUP BY team ORDER BY count(*), team DESC LIMIT 1)"),
    ("SELECT name FROM staff", "SELECT name FROM staff ORDER BY age"),
    ("SELECT title, count(*) FROM teams GROUP BY id, title", "SELECT title, count(*) FROM teams GROUP BY title"),
    ("SELECT count(*) FROM breaks", "SELECT count(*) FROM breaks b JOIN shifts s ON b.person = s.person AND b.day = s.day"),
    ("SELECT count(boss) FROM staff", "SELECT count(*) FROM staff a JOIN staff b ON a.boss = b.id"),
    ("SELECT count(*) FROM staff", "SELECT count(name) FROM staff"),
    ("SELECT name FROM staff WHERE age > 30", "SELECT name FROM staff WHERE age >= 31"),
]  # fmt: skip


def lucky(report):
    return {n: found["lucky_pass"] for n, found in by_task(report, "lucky_pass").items()}


def test_in_sqlite_each_witness_holds_and_is_cut_down(project):
    own = [
        ("SELECT name FROM seniors", "SELECT name FROM staff WHERE age > 40"),
        ("SELECT name FROM staff", "SELECT name FROM staff WHERE age >= 18"),
        ("SELECT name FROM staff WHERE team = 3 GROUP BY team", "SELECT max(name) FROM staff WHERE team = 3 GROUP BY team"),
        (["SELECT name FROM staff WHERE age > 30", "SELECT name FROM staff WHERE age > 29"], "SELECT name FROM staff WHERE age >= 30"),
    ]  # fmt: skip
    cases = [*(case[:2] for case in LUCKY), ("SELECT name FROM seniors", "SELECT name FROM staff WHERE age >= 40")]
    report, evaluation = audit_queries(project, [*cases, *NO_LUCK, *own])
    assert set(scores(evaluation)) == {1} and report.unchecked == []
    found = lucky(report)
    assert sorted(found) == list(range(len(cases)))
    for n, (gold, sql) in enumerate(cases):
        assert_witness_holds(found[n].witness_sql, gold, sql)
        assert found[n].run_id == "p" and (n >= len(LUCKY) or LUCKY[n][2] in found[n].sentence)
    witness = found[0].witness
    assert [(table.name, table.columns, len(table.rows)) for table in witness.tables] == [
        ("staff", ["id", "name", "age"], 1)
    ]
    assert (witness.rows, witness.result.height, witness.gold_result.height) == (3, 1, 0)


@pytest.mark.parametrize("engine", ["duckdb", "postgresql", "mariadb"])
def test_other_engines_get_a_witness_for_duckdb(project, request, engine):
    view = ("SELECT name FROM seniors", "SELECT name FROM staff WHERE age > 40")
    if engine == "duckdb":
        with duckdb.connect(database := project.root / "firm.duckdb") as made:
            made.execute(";".join(FIRM[:5]))
            for row in FIRM[5].removeprefix("INSERT INTO staff VALUES ").replace("), (", ");(").split(";"):
                made.execute(f"INSERT INTO staff VALUES {row}")
            made.execute(";".join(FIRM[6:]))
        own = []
    else:
        database = request.getfixturevalue(engine).create("firm_lucky", FIRM)
        own = {
            "postgresql": [
                ("SELECT age / 10 FROM staff", "SELECT floor(age / 10.0) FROM staff"),
                ("SELECT name FROM staff WHERE to_tsvector(name) @@ to_tsquery('ada')", "SELECT name FROM staff WHERE name = 'Ada'"),
            ],
            "mariadb": [
                ("SELECT age FROM staff WHERE name = 'Ada'", "SELECT age FROM staff WHERE name = 'ADA'"),
                ("SELECT age FROM staff WHERE name = 'Ada'", "SELECT age FROM staff WHERE name = 'Ada '"),
            ],
        }[engine]  # fmt: skip
    cases = [case[:2] for case in LUCKY[::3]]
    report, evaluation = audit_queries(project, [*cases, *NO_LUCK[5:7], view, *own], database)
    assert set(scores(evaluation)) == {1} and sorted(lucky(report)) == [0, 1, 2]
    for finding in lucky(report).values():
        with duckdb.connect() as scratch:
            scratch.execute(finding.witness_sql)
            gold, given = (scratch.execute(sql).fetchall() for sql in (finding.witness.gold_sql, finding.witness.sql))
        assert not is_same(gold, given, False) and "FOREIGN KEY" in finding.witness_sql
    gaps = {one.why: one.task_ids for one in report.unchecked}
    assert gaps == ({"view": ["task_5"], "dialect": ["task_7"]} if own else {})


def test_files_as_tables_and_an_answer_that_is_no_query(project):
    write(project.root / "data/sales.csv", "day,amount\n2024-01-05,10\n2024-03-09,30\n")
    gold = "SELECT sum(amount) FROM sales WHERE day < '2024-02-01'"
    report, _ = audit_queries(project, [(gold, gold.replace("<", "<=")), (gold, {"answer": 10})], project.root / "data")
    assert lucky(report)[0].witness.tables[0].rows[0][0] == "2024-02-01"
    assert [(one.why, one.task_ids) for one in report.unchecked] == [("no_query", ["task_1"])]


@pytest.mark.parametrize(("metric", "found"), [("result", [0]), ("bird", []), ("spider", [])])
def test_a_difference_that_the_metric_forgives_is_no_luck(project, metric, found):
    report, _ = audit_queries(project, [("SELECT name FROM staff", "SELECT DISTINCT name FROM staff")], metric=metric)
    assert list(lucky(report)) == found


def test_a_schema_with_a_collation_odd_names_and_an_empty_parent(project):
    database = sqlite_file(
        project.root / "odd.db",
        [
            'CREATE TABLE "the kinds" (id INTEGER PRIMARY KEY, label TEXT NOT NULL, made DATE NOT NULL)',
            """CREATE TABLE "it's" ("a""b" TEXT COLLATE NOCASE, n INTEGER, kind INTEGER NOT NULL REFERENCES "the kinds", day TEXT)""",
            """INSERT INTO "it's" VALUES ('O''Hara; --', 1, 7, '2020-05-01'), ('x', 9, 7, '2021-01-02')""",
        ],
    )
    select = """SELECT "a""b" FROM "it's" WHERE """
    cases = [
        ("n > 5", "n >= 5"),
        ("""\"a""b" = 'x'""", """\"a""b" = 'X'"""),
        ("day LIKE '2020%'", "strftime('%Y', day) = '2020'"),
    ]
    report, _ = audit_queries(project, [(select + gold, select + sql) for gold, sql in cases], database)
    assert list(lucky(report)) == [0]
    assert_witness_holds(lucky(report)[0].witness_sql, select + "n > 5", select + "n >= 5")


def equal_pair(chance):
    """One query in two of its forms."""
    column, sign, value = (
        chance.choice(["age", "bonus", "id"]),
        chance.choice(["<", "<=", ">", ">=", "<>"]),
        chance.choice([2, 29, 35, 200]),
    )
    title, shown = (
        chance.choice(["Red", "Blue", "Green"]),
        chance.choice(["{s}.name", "count(*)", "{s}.name, {s}.age", "sum({s}.bonus)"]),
    )
    test, hours = f"{{s}}.{column} {sign} {value}", chance.choice([4, 6, 8])
    forms = chance.choice(
        [
            [
                f"FROM staff {{s}} JOIN teams {{t}} ON {{s}}.team = {{t}}.id WHERE {{t}}.title = '{title}' AND {test}",
                f"FROM teams {{t}} INNER JOIN staff {{s}} ON {{t}}.id = {{s}}.team AND {test} WHERE {{t}}.title = '{title}'",
                f"FROM staff {{s}}, teams {{t}} WHERE {test} AND {{t}}.id = {{s}}.team AND {{t}}.title = '{title}'",
                f"FROM staff {{s}} WHERE {test} AND {{s}}.team IN (SELECT id FROM teams WHERE title = '{title}')",
                f"FROM staff {{s}} WHERE {test} AND {{s}}.team = (SELECT id FROM teams WHERE title = '{title}')",
                f"FROM staff {{s}} WHERE EXISTS (SELECT 1 FROM teams {{t}} WHERE {{t}}.id = {{s}}.team AND {{t}}.title = '{title}') AND {test}",
            ],
            [
                f"FROM staff {{s}} WHERE {test}",
                f"FROM staff {{s}} JOIN teams {{t}} ON {{t}}.id = {{s}}.team JOIN sites ON sites.id = {{t}}.site WHERE {test}",
                f"FROM staff {{s}} LEFT JOIN staff {{t}} ON {{t}}.id = {{s}}.boss WHERE {test}",
                f"FROM (SELECT * FROM staff {{s}} WHERE {test}) {{s}}",
            ],
            [
                f"FROM staff {{s}} WHERE {{s}}.id NOT IN (SELECT person FROM shifts WHERE hours > {hours}) AND {test}",
                f"FROM staff {{s}} WHERE NOT EXISTS (SELECT 1 FROM shifts {{t}} WHERE {{t}}.person = {{s}}.id AND {{t}}.hours > {hours}) AND {test}",
                f"FROM staff {{s}} LEFT JOIN shifts {{t}} ON {{t}}.person = {{s}}.id AND {{t}}.hours > {hours} WHERE {{t}}.day IS NULL AND {test}",
            ],
        ]
    )  # fmt: skip
    ending = chance.choice(["", " ORDER BY {s}.age, {s}.id", " ORDER BY {s}.age DESC, {s}.id LIMIT 2"]) * (
        "name" in shown
    )
    aliases = chance.sample([("s", "t"), ("T1", "T2"), ("T2", "T1"), ("person", "x")], 2)
    return tuple(
        f"SELECT {shown} {form}{ending}".format(s=s, t=t)
        for form, (s, t) in zip(chance.sample(forms, 2), aliases, strict=True)
    )


@pytest.mark.parametrize("number", [40, pytest.param(200, marks=pytest.mark.thorough)])
def test_pairs_that_are_truly_equal_get_no_witness(project, number):
    chance, pairs = random.Random(16), {}
    while len(pairs) < number:
        pairs[equal_pair(chance)] = None
    report, evaluation = audit_queries(project, list(pairs))
    assert set(scores(evaluation)) == {1} and report.runs[0].audit.passes_tried == number
    assert lucky(report) == {}


@pytest.mark.thorough
def test_every_witness_on_spider_holds_from_its_script_alone(reference, project):
    choice = DatasetChoice(spider := reference / "spider")
    runs = [one.run for one in import_runs([spider / "predictions/dail-gpt4.txt"], project.runs, dataset=choice.open())]
    evaluate_runs(runs, EvaluationOptions())
    report, questions = audit_runs(project, "dail-gpt4", seconds=120), json.loads((spider / "dev.json").read_bytes())
    found = lucky(report)
    assert report.unchecked == [] and report.runs[0].audit.passes_tried == 544 and len(found) >= 0.05 * 544
    for n, finding in found.items():
        sql = (runs[0].path / f"task_{n}/prediction.sql").read_text("utf-8")
        assert_witness_holds(finding.witness_sql, *(one.replace("! =", "!=") for one in (questions[n]["query"], sql)))


@pytest.mark.parametrize("engine", ["sqlite", "duckdb"])
def test_a_constant_column_and_a_single_year_hide_nothing_but_the_schemas_rules_hold(project, engine):
    statements = [
        "CREATE TABLE orders (id INTEGER PRIMARY KEY, qty INTEGER CHECK (qty > 0), state VARCHAR, day DATE, at_ TIMESTAMP,"
        " mail VARCHAR NOT NULL, city VARCHAR COLLATE NOCASE, wait INTERVAL)",
        "CREATE UNIQUE INDEX one_mail ON orders (lower(mail))",
        *(f"INSERT INTO orders VALUES ({n}, 1, 'paid', '2023-01-0{n}', '2023-01-0{n} 00:00:00', 'm{n}', '{city}', '2 days')"
          for n, city in enumerate(["Oslo", "oslo", "Lima"], 1)),
    ]  # fmt: skip
    if engine == "sqlite":
        database = sqlite_file(project.root / "orders.sqlite", statements)
    else:
        with duckdb.connect(database := project.root / "orders.duckdb") as made:
            made.execute(";".join(statements))
    count = "SELECT count(*) FROM orders"
    by_luck = [
        (f"{count} WHERE state = 'paid'", count),
        (f"{count} WHERE day >= '2023-01-01'", count),
        ("SELECT sum(qty) FROM orders", count),
        (f"{count} WHERE at_ < '2023-02-01'", f"{count} WHERE at_ <= '2023-01-31 00:00:00'"),
    ]
    equal = [
        (count, "SELECT count(DISTINCT mail) FROM orders"),
        (count, f"{count} WHERE qty > 0"),
        (f"{count} WHERE city = 'oslo'", f"{count} WHERE lower(city) = 'oslo'"),
    ]
    report, evaluation = audit_queries(project, [*by_luck, *equal], database)
    assert set(scores(evaluation)) == {1} and report.unchecked == []
    assert sorted(lucky(report)) == list(range(len(by_luck)))
