"""The fair metric for queries: the same bag of rows, with near numbers, and in order where gold sorts."""

from collections import Counter, defaultdict
from collections.abc import Hashable, Iterator, Sequence
from dataclasses import replace
from decimal import Decimal
from itertools import chain, islice

from dao.metrics.metric import Case, Metric
from dao.metrics.near_numbers import NearNumbers, Range, pair_up
from dao.metrics.result_matching import column_order, is_text, verdict_on
from dao.tables.answers import DatasetGold
from dao.tables.mapping import find_mapping
from dao.tables.results import number_in
from dao.tables.table import Table
from dao.tables.tolerance import Tolerance, read_tolerance
from dao.tables.verdict import Verdict

_MOST_ORDERS = 120
Keys = list[Hashable]


def tolerance_of(case: Case) -> Tolerance | None:
    """The question's own comes first."""
    return case.gold.tolerance or read_tolerance(case.settings.tolerance or "")


def _score(case: Case) -> Verdict:
    gold = replace(case.gold, tolerance=tolerance_of(case)) if case.settings.tolerance else case.gold
    table, prediction = gold.table, case.prediction.table
    if not table.height or not prediction.height:
        return verdict_on(table, prediction, table.height == prediction.height and prediction.width > 0, None)
    order_counts = gold.find_ties is not None if gold.ordered is None else gold.ordered
    if table.values and prediction.values and (exact := column_order(table.values, prediction.values, order_counts)):
        return verdict_on(table, prediction, True, exact)
    matcher = _Matcher(gold, prediction)
    is_same_shape = (table.height, table.width) == (prediction.height, prediction.width)
    order = matcher.column_order([0] * table.height) if is_same_shape else None
    if order is None:
        # A form that several of gold's numbers share could hide the difference from the diff.
        forms = {g: form for g, form in enumerate(matcher.forms) if not form.is_blurred and not is_text(table, g)}
        return verdict_on(table, prediction, False, None, forms)
    in_order: list[int] | None = order
    if order_counts:
        in_order = matcher.column_order(range(table.height))
        in_order = in_order or (matcher.column_order(gold.find_ties()) if gold.find_ties else None)
    forms = dict(enumerate(matcher.forms))
    return verdict_on(table, prediction, in_order is not None, in_order or order, forms, order_counts)


class _Matcher:
    """Finds the order of the columns by the numbers' forms, and then checks it number by number."""

    def __init__(self, gold: DatasetGold, prediction: Table) -> None:
        self._gold, self._prediction = gold.table, prediction
        self.forms = [NearNumbers(gold, column) for column in range(gold.table.width)]

    def column_order(self, blocks: Sequence[int]) -> list[int] | None:
        """Rows may change places only with others of the same block."""
        wanted = [self._keys(self._gold, g, form, blocks) for g, form in enumerate(self.forms)]
        views = [self._columns_like(keys, form, blocks) for keys, form in zip(wanted, self.forms, strict=True)]
        if not all(views):
            return None
        return next((order for order in self._orders(wanted, views) if self._fits(order, blocks)), None)

    def _keys(self, table: Table, column: int, form: NearNumbers | None, blocks: Sequence[int]) -> Keys:
        cells: Sequence[str | None] = table.normalised(column, form) if form else table.columns[column]
        if self._gold.values and self._prediction.values and table.values and "" in cells:
            cells = [None if row[column] is None else cell for row, cell in zip(table.values, cells, strict=True)]
        return list(zip(blocks, cells, strict=True))

    def _columns_like(self, wanted: Keys, form: NearNumbers, blocks: Sequence[int]) -> dict[int, Keys]:
        counts, known = Counter(wanted), set(self._gold.normalised(self.forms.index(form), form))
        # A glance at the first cells spares reading every column in the forms of every other.
        likely = (p for p, cells in enumerate(self._prediction.columns) if known.issuperset(map(form, cells[:8])))
        return {p: keys for p in likely if Counter(keys := self._keys(self._prediction, p, form, blocks)) == counts}

    def _orders(self, wanted: list[Keys], views: list[dict[int, Keys]]) -> Iterator[list[int]]:
        """The likeliest first. Forms are too coarse to rule the others out."""

        def extended(order: list[int]) -> Iterator[list[int]]:
            if len(order) == len(views):
                yield order
            else:
                free = (p for p in views[len(order)] if p not in order)
                yield from chain.from_iterable(extended([*order, p]) for p in free)

        if found := find_mapping([*enumerate(wanted)], dict(enumerate(views))):
            yield found
            yield from islice((order for order in extended([]) if order != found), _MOST_ORDERS)

    def _fits(self, order: list[int], blocks: Sequence[int]) -> bool:
        gold, prediction = self._gold, self._prediction
        # Two texts are compared as they are: 1.10 and 1.1 may be two versions.
        forms = [None if is_text(gold, g) and is_text(prediction, p) else self.forms[g] for g, p in enumerate(order)]
        wanted = [*zip(*(self._keys(gold, g, form, blocks) for g, form in enumerate(forms)), strict=True)]
        given = [*zip(*(self._keys(prediction, order[g], form, blocks) for g, form in enumerate(forms)), strict=True)]
        if Counter(wanted) != Counter(given):
            return False
        # Where a form stands for several numbers, each must be near the very one in its row of gold.
        blurred = {g: form for g, form in enumerate(forms) if form and form.is_blurred}
        groups: dict[Hashable, tuple[list[list[Range]], list[list[Decimal]]]] = defaultdict(lambda: ([], []))
        for row in range(gold.height) if blurred else ():
            ranges = (form.ranges.get(gold.columns[g][row]) for g, form in blurred.items())
            numbers = (number_in(prediction.columns[order[g]][row]) for g in blurred)
            groups[wanted[row]][0].append([bounds for bounds in ranges if bounds])
            groups[given[row]][1].append([number for number in numbers if number is not None])
        return all(pair_up(*group) for group in groups.values())


METRIC = Metric("result", _score, minds=("repeats", "row_order"))
