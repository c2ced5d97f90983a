"""The means to audit runs, and to check a witness without any of dao's code."""

import sqlite3
from collections import Counter
from contextlib import closing
from itertools import permutations

from dao.actions.audit import AuditOptions, audit
from dao.datasets.layouts import DatasetChoice
from dao.reading.disclosure import WITH_GOLD
from dao.store.runs import find_runs
from tests.questions import score, sqlite_file

FIRM = [
    "CREATE TABLE sites (id INTEGER PRIMARY KEY, city VARCHAR(20) NOT NULL)",
    "INSERT INTO sites VALUES (1, 'Oslo'), (2, 'Lima')",
    "CREATE TABLE teams (id INTEGER PRIMARY KEY, title VARCHAR(20) NOT NULL UNIQUE, site INTEGER NOT NULL,"
    " FOREIGN KEY (site) REFERENCES sites (id))",
    "INSERT INTO teams VALUES (1, 'Red', 1), (2, 'Blue', 1), (3, 'Green', 2)",
    "CREATE TABLE staff (id INTEGER PRIMARY KEY, name VARCHAR(20) NOT NULL, team INTEGER NOT NULL, boss INTEGER,"
    " age INTEGER NOT NULL CHECK (age >= 18), bonus INTEGER, desk VARCHAR(5), floor VARCHAR(5),"
    " FOREIGN KEY (team) REFERENCES teams (id), FOREIGN KEY (boss) REFERENCES staff (id))",
    "INSERT INTO staff VALUES (1, 'Ada', 1, NULL, 52, 900, '9', '03'), (2, 'Ben', 1, 1, 41, NULL, '10', '01'),"
    " (3, 'Cy', 2, 1, 29, 100, '120', '12'), (4, 'Di', 2, 3, 29, 300, '14', '02'), (5, 'Eve', 3, 1, 35, 200, '31', '07')",
    "CREATE TABLE shifts (person INTEGER NOT NULL, day INTEGER NOT NULL, hours INTEGER NOT NULL,"
    " PRIMARY KEY (person, day), FOREIGN KEY (person) REFERENCES staff (id))",
    "INSERT INTO shifts VALUES (1, 1, 8), (1, 2, 6), (2, 1, 9), (3, 2, 4)",
    "CREATE TABLE breaks (person INTEGER NOT NULL, day INTEGER NOT NULL, minutes INTEGER NOT NULL,"
    " FOREIGN KEY (person, day) REFERENCES shifts (person, day))",
    "INSERT INTO breaks VALUES (1, 1, 30), (3, 2, 15)",
    "CREATE VIEW seniors AS SELECT id, name, age FROM staff WHERE age > 40",
]


def firm(project):
    path = project.root / "firm.db"
    return path if path.exists() else sqlite_file(path, FIRM)


def audit_runs(project, *names, **options):
    runs = [project.open(name) for name in names]
    return audit(runs, AuditOptions(neighbours=find_runs(project.runs), **options), WITH_GOLD, project.warnings)


def audit_queries(project, cases, database=None, **options):
    """Each case is (gold, prediction)."""
    database = database or firm(project)
    evaluation = score(project, cases, database, **options)
    return audit_runs(project, evaluation.run.id, dataset=DatasetChoice(database=str(database))), evaluation


def by_task(report, kind=None):
    found = {}
    for one in report.findings:
        if kind in (None, one.kind):
            found.setdefault(int(one.task_id.removeprefix("task_")), {})[one.kind] = one
    return found


def is_same(gold, given, in_order):
    """The same rows under some order of the columns."""
    if not gold or not given or len(gold[0]) != len(given[0]):
        return gold == given
    reordered = ([tuple(row[n] for n in order) for row in given] for order in permutations(range(len(gold[0]))))
    return any(rows == gold if in_order else Counter(rows) == Counter(gold) for rows in reordered)


def assert_witness_holds(script, gold, sql):
    """In SQLite, with its foreign keys enforced, and in both orders in which it can scan a table."""
    results = []
    for reverse in ("OFF", "ON"):
        with closing(sqlite3.connect(":memory:")) as database:
            database.executescript(f"PRAGMA foreign_keys = ON; PRAGMA reverse_unordered_selects = {reverse}; {script}")
            assert database.execute("PRAGMA foreign_key_check").fetchall() == []
            tables = [name for (name,) in database.execute("SELECT name FROM sqlite_master WHERE type = 'table'")]
            assert sum(database.execute(f'SELECT count(*) FROM "{name}"').fetchone()[0] for name in tables) <= 20
            results.append([database.execute(query).fetchall() for query in (gold, sql)])
        assert not is_same(*results[-1], all("order by" in query.lower() for query in (gold, sql))), script
    assert [*map(Counter, results[0])] == [*map(Counter, results[1])], script
