"""For answers as people give them: a table counts as under `result`, and a sentence by the value that it gives."""

import re
from dataclasses import replace
from functools import partial
from itertools import islice
from unicodedata import normalize

from dao.metrics.metric import Case, Metric
from dao.metrics.prose.lists import read_row, read_rows
from dao.metrics.prose.mentions import folded
from dao.metrics.prose.reply import BULLET, Reply
from dao.metrics.prose.values import Reading, Wanted, read_value
from dao.metrics.result import METRIC as RESULT
from dao.metrics.result import tolerance_of
from dao.metrics.result_matching import verdict_on
from dao.store.masking import one_line
from dao.tables.answers import Prediction
from dao.tables.results import number_in
from dao.tables.table import Normaliser, Table
from dao.tables.verdict import NEEDS_A_LOOK, Verdict

LONGEST_REPLY, MOST_CELLS = 10_000, 100
_NOTHING_FOUND = re.compile(r"\W*(?:there (?:are|were|is|was) )?(?:none|nothing|nobody|no)\b", re.IGNORECASE)
_MOST_JOINTS = 3
_TABLE_LINE = re.compile(r"^[ \t]*\|(.*)\|[ \t]*$", re.MULTILINE)


def _score(case: Case) -> Verdict:
    strict, given = RESULT.score(case), case.prediction.table
    if strict.score or not given.width or (given.values is not None and case.gold.table.values is not None):
        return strict
    if case.gold.table.width == 1 < given.width and "answer" in given.header:
        given = Table.from_rows(["answer"], [[cell] for cell in given.columns[given.header.index("answer")]])
    if (loose := _by_meaning(case, given)).score:
        return loose
    if (given.height, given.width) != (1, 1):
        return strict
    text = given.columns[0][0].strip()
    lines = [[cell.strip("*`") for cell in line] for line in _table_lines(text)]
    if lines and (verdict := _by_meaning(case, Table.from_rows(lines[0], lines[1:]))).score:
        return verdict
    reading = _read(case, text)
    # A bare value that is wrong gets the diagnosis of a table, which knows rounding and scale.
    if reading.outcome == "wrong" and (number_in(text) is not None or " " not in text):
        return strict
    return _verdict(case.gold.table, reading, given)


def _read(case: Case, text: str) -> Reading:
    gold, tolerance = case.gold.table, tolerance_of(case)
    if len(text) > LONGEST_REPLY or gold.height * gold.width > MOST_CELLS:
        return Reading(
            "unclear", f"Sentences are read up to {LONGEST_REPLY:,} characters and {MOST_CELLS} values of gold."
        )
    # The rows of a table are read as the items of a list.
    if lines := _table_lines(text):
        text = _TABLE_LINE.sub("", text) + "".join(f"\n- {': '.join(cells)}" for cells in lines[1:])
    composed = partial(normalize, "NFC")  # macOS often stores an accent apart from its letter.
    reply = Reply(composed(text), composed(case.question or ""))
    rows = [[Wanted(composed(cell.strip()), tolerance, gold.values is not None) for cell in row] for row in gold.rows()]
    if not any(cell.cell for row in rows for cell in row):
        is_right = _NOTHING_FOUND.match(reply.text) and not reply.doubts
        return Reading("right", "It finds nothing, as gold does.") if is_right else Reading("unclear", "Gold is empty.")
    if len(rows) > 1:
        return read_rows(reply, rows, bool(case.gold.ordered))
    if len(rows[0]) > 1:
        return read_row(reply, rows[0])
    (only,) = rows[0]
    readings = [
        read_rows(reply, [[replace(only, cell=item)] for item in items], bool(case.gold.ordered))
        if len(items) > 1
        else read_value(reply, only)
        for items in ([[only.cell]] if only.number or only.date else _as_lists(only.cell))
    ]
    return min(readings, key=lambda one: ("right", "unclear", "wrong").index(one.outcome))


def _as_lists(cell: str) -> list[list[str]]:
    """The ways to read a cell of gold as a list, the likeliest first. A comma or an “and” may be part of a name."""
    lines = [BULLET.sub("", line).strip() for line in cell.splitlines() if line.strip()]
    *first, last = items = re.split(r"; ?|, (?:and )?", " ".join(cell.split()))
    ways = [lines] * (len(lines) > 1) + [items]
    joints = (joint.span() for joint in re.finditer(" (?:and|&) ", last))
    return ways + [[*first, last[:start], last[end:]] for start, end in islice(joints, _MOST_JOINTS)]


def _verdict(gold: Table, reading: Reading, given: Table) -> Verdict:
    is_right, sentence = reading.outcome == "right", reading.sentence
    if reading.outcome == "wrong":
        sentence += f", where gold has “{one_line(gold.columns[0][0], 80)}”." if gold.height == gold.width == 1 else "."
    if reading.given and gold.width == 1:
        given = Table.from_rows(["as read"], [[value] for value in reading.given])
    given = gold if is_right else given
    verdict = verdict_on(gold, given, is_right, [*range(gold.width)] if is_right else None)
    cause = {"right": None, "wrong": "wrong_value", "unclear": NEEDS_A_LOOK}[reading.outcome]
    return replace(verdict, sentence=sentence, compared=(gold, given), is_of_a_sentence=True, cause=cause)


def _by_meaning(case: Case, given: Table) -> Verdict:
    """Letter case, spacing and the spelling of dates and of yes and no are put aside."""
    gold = case.gold.table
    if gold.height == 1 < given.height and gold.width == given.width == 1:
        lists = (Table.from_rows(gold.header, [[item] for item in items]) for items in _as_lists(gold.columns[0][0]))
        verdicts = (
            _by_meaning(replace(case, gold=replace(case.gold, table=one)), given) for one in lists if one.height > 1
        )
        return next((verdict for verdict in verdicts if verdict.score), Verdict(0.0))
    if (gold.height, gold.width) != (given.height, given.width):
        return Verdict(0.0)
    wanted, meant = (
        Table.from_rows(one.header, [[*map(_meaning, row)] for row in one.rows()]) for one in (gold, given)
    )
    verdict = RESULT.score(replace(case, gold=replace(case.gold, table=wanted), prediction=Prediction(meant)))
    # The diff shows the cells as they were written.
    normalisers: list[Normaliser] = [partial(_form_of_meaning, form) for form in verdict.normalisers]
    return replace(verdict, compared=(gold, given), normalisers=normalisers)


def _form_of_meaning(form: Normaliser, cell: str) -> str:
    return form(_meaning(cell))


def _meaning(cell: str) -> str:
    wanted = Wanted(cell.strip())
    if len(cell) > 40 or number_in(wanted.cell) is not None:
        return folded(cell)
    if wanted.truth is not None and len(wanted.cell) > 1:
        return str(wanted.truth).lower()
    return " or ".join(date.value) if (date := wanted.date) and isinstance(date.value, tuple) else folded(cell)


def _table_lines(text: str) -> list[list[str]]:
    """The header and rows of a table in Markdown."""
    lines = [[cell.strip() for cell in line.split("|")] for line in _TABLE_LINE.findall(text)]
    is_ruled = len(lines) > 2 and all(re.fullmatch(":?-+:?", cell) for cell in lines[1])
    return [lines[0], *lines[2:]] if is_ruled and all(len(line) == len(lines[0]) for line in lines) else []


METRIC = Metric("answer", _score, minds=RESULT.minds)
