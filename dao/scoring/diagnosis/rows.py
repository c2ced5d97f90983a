"""Findings about which rows the answer has."""

from decimal import Decimal

from dao.scoring.cells import round_half_up
from dao.scoring.comparison import Comparison
from dao.scoring.diagnosis import phrases
from dao.scoring.diagnosis.phrases import Finding, verb
from dao.scoring.slips import decimal_places, undress
from dao.wording import count


def row_finding(comparison: Comparison) -> Finding | None:
    rows, total = comparison.rows, comparison.gold.height
    missing, extra = len(rows.missing), len(rows.extra)
    if not missing and not extra:
        return None
    found = total - missing
    gold_sides = [column.gold for column in comparison.columns.shared]
    predicted_sides = [column.predicted for column in comparison.columns.shared]
    lacking, surplus = phrases.some_rows(gold_sides, rows.missing), phrases.some_rows(predicted_sides, rows.extra)

    if not total:
        return Finding("filter_logic", f"gold has no rows, but the answer has {extra:,}: the filter is too wide")
    if not missing:
        complete = (
            f"all {total:,} gold rows are there"
            if total > 2
            else ("the gold row is there", "both gold rows are there")[total - 1]
        )
        wanted = set(rows.gold)
        strangers = [p for p in rows.extra if rows.predicted[p] not in wanted]
        if strangers:
            example = phrases.some_rows(predicted_sides, strangers[:1])
            example = f" ({example})" if extra == 1 else f" (such as {example})"
            return Finding("filter_logic", f"{complete}, with {extra:,} more{example}: the filter is too wide")
        return Finding(
            "duplicate_rows",
            f"{complete}, but with {count(extra, 'repeat')}: DISTINCT is missing, or a join multiplies the rows",
        )
    if not extra:
        given = set(rows.predicted)
        if all(rows.gold[g] in given for g in rows.missing):
            return Finding("duplicate_rows", f"the answer drops {count(missing, 'repeated row')} that gold keeps")
        return Finding(
            "filter_logic",
            f"only {found:,} of the {total:,} gold rows {verb(found)} there, and {lacking} {verb(missing)} missing: "
            "the filter is too narrow, or a limit cut off the rest",
        )
    if found:
        return Finding(
            "filter_logic",
            f"{found:,} of the {total:,} gold rows {verb(found)} there, but the answer lacks {lacking} "
            f"and has {surplus} instead",
        )
    absent = "the gold row isn't there" if total == 1 else f"none of the {total:,} gold rows is there"
    lacking = phrases.some_rows(gold_sides, rows.missing, 3)
    return Finding("wrong_value", f"{absent}: the answer has {surplus}, where gold has {lacking}")


def unfinished_aggregate(comparison: Comparison) -> Finding | None:
    """The answer holds the ingredients of gold's figure, or a count where gold has the list."""
    gold, prediction = comparison.gold, comparison.prediction
    if comparison.rows.equal or comparison.verdict.score:
        return None
    is_count = (prediction.height, prediction.width) == (1, 1) and _number(prediction.columns[0][0]) == gold.height > 2
    if is_count and _number(gold.columns[0][0]) is None:
        return Finding("wrong_grouping", f"the answer counts the rows ({gold.height:,}), where gold lists them")
    if gold.height != 1:
        return None
    if prediction.height == 1:
        return _undivided(comparison)
    for column in comparison.columns.shared:
        wanted, parts = _number(column.gold.raw[0]), [_number(cell) for cell in column.predicted.raw]
        if (
            wanted
            and None not in parts
            and wanted not in parts
            and _close(sum(filter(None, parts), Decimal(0)), wanted)
        ):
            return Finding(
                "wrong_grouping",
                f"the {prediction.height:,} values of {phrases.column(column.predicted.name)} add up to gold's "
                f"{phrases.value(column.gold.raw[0])}: the answer breaks down what gold gives as one row",
            )
    if gold.width == 1 and _number(gold.columns[0][0]) == prediction.height > 2:
        return Finding("wrong_grouping", f"the answer lists {prediction.height:,} rows, where gold has their count")
    return None


def _undivided(comparison: Comparison) -> Finding | None:
    wanted = _number(comparison.gold.columns[0][0])
    if comparison.gold.width != 1 or comparison.prediction.width > 4 or not wanted or decimal_places(wanted) < 2:
        return None
    numbers = {cells[0]: number for cells in comparison.prediction.columns if (number := _number(cells[0]))}
    for top, numerator in numbers.items():
        for bottom, denominator in numbers.items():
            for factor, noun in ((1, "their ratio"), (100, "the one as a percentage of the other")):
                if top != bottom and abs(numerator * factor / denominator - wanted) < abs(wanted) / 10_000:
                    return Finding(
                        "wrong_value",
                        f"the answer gives {phrases.value(top)} and {phrases.value(bottom)} in separate columns, where "
                        f"gold has {noun}, {phrases.value(comparison.gold.columns[0][0])}: "
                        "the last division is missing",
                    )
    return None


def _number(cell: str) -> Decimal | None:
    return undress(cell.strip())[0]


def _close(a: Decimal, b: Decimal) -> bool:
    return round_half_up(a, 2) == round_half_up(b, 2)
