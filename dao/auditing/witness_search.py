"""Looks for a small database on which a passing query and gold differ, and cuts it down."""

import random
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import cached_property

from dao.auditing.gold_query import same_bag
from dao.auditing.keys import Keys, row_count
from dao.auditing.witness_scratch import WitnessScratch
from dao.databases.protocol import QueryResult
from dao.explaining.data import DataLookup
from dao.explaining.varied.agreement import judged_same
from dao.explaining.varied.databases import Contents, DatabaseMaker
from dao.explaining.varied.scratch import NotReproducibleError
from dao.metrics.metric import Case, Metric
from dao.metrics.result import METRIC as RESULT
from dao.sql.outline import Outline, Source
from dao.sql.shape import end_of_sorting
from dao.sql.sorting import limited_blocks, replaced, tie_breakers
from dao.tables.results import rough_row

MOST_ROWS = 20
_ROUNDS = 3
_MOST_CANDIDATES = 4
_MOST_ROTATIONS = 6


class WitnessSearch:
    """`queries` are the passing one, and then each of gold's. It must differ from all of those."""

    def __init__(
        self, scratch: WitnessScratch, data: DataLookup, queries: Sequence[str], metric: Metric, case: Case
    ) -> None:
        self._scratch, self._data, self._metric, self._case = scratch, data, metric, case
        self._keys = Keys(data)
        self.outlines = [*map(data.outline, queries), *map(data.outline, scratch.views.values())]
        self.queries = [*map(scratch.translated, queries)]
        as_scored = (metric.rewrite(sql, data.dialect, case.settings) for sql in queries)
        self._as_scored = [*map(scratch.translated, as_scored)]
        self._sorts = [end_of_sorting(sql, scratch.dialect) is not None for sql in self.queries]
        if case.gold.ordered is None:
            self._case = replace(case, gold=replace(case.gold, ordered=any(self._sorts[1:])))

    @cached_property
    def used_columns(self) -> set[tuple[str, str]]:
        """All those of a table that is read with `*` or joined by name."""
        used: set[tuple[str, str]] = set()
        for query in self.outlines:
            used |= {(term.source.table, term.value.casefold()) for term in query.terms if term.source}
            for block in query.blocks:
                has_star = any(query.terms[item[-1]].value == "*" for item in block.items("select"))
                if has_star or any(one.joiner and not one.conditions for one in block.sources if _by_name(query, one)):
                    used |= {(source.table, name) for source in block.sources for name in source.columns}
        return used

    def find(self) -> tuple[Contents, str, list[QueryResult]] | None:
        """The database, its script, and each query's result on it. Raises NotReproducibleError."""
        has_run, candidates = False, 0
        maker = DatabaseMaker(self._data, self.outlines, self._scratch.views)
        maker.widen()
        for seed, made in enumerate(maker.databases(_ROUNDS)):
            contents = self._keys.obeyed(made, random.Random(seed))
            if (results := self._results(contents, self.queries)) is None:
                continue
            has_run = True
            if self._differ(results, self._case) and self._shows_a_difference(contents):
                if witness := self._confirmed(self._cut_down(self._keys.loosened(contents, self.used_columns))):
                    return witness
                if (candidates := candidates + 1) == _MOST_CANDIDATES:
                    break
        if not has_run:
            raise NotReproducibleError
        return None

    def _cut_down(self, contents: Contents) -> Contents:
        """Takes out many rows at once and then single ones, until every row matters."""
        size = -1
        while size != (size := row_count(contents)):
            for table in reversed(contents):
                step = len(contents[table])
                while step:
                    start = 0
                    while start < len(rows := contents[table]):
                        fewer = self._keys.without_orphans(contents | {table: rows[:start] + rows[start + step :]})
                        contents, start = (
                            (fewer, start) if self._shows_a_difference(fewer) else (contents, start + step)
                        )
                    step //= 2
        return contents

    def _confirmed(self, contents: Contents) -> tuple[Contents, str, list[QueryResult]] | None:
        """On a database that enforces the keys, and in whichever order its rows are stored."""
        whole = self._keys.completed(contents, self.used_columns)
        if whole is None or row_count(whole) > MOST_ROWS:
            return None
        script = self._scratch.script_with_keys(whole)
        with suppress(NotReproducibleError):
            found = self._scratch.results_of(script, [*self.queries, *self._as_scored])
            results = [result for result in found if result is not None]
            if len(results) == len(found):
                written, scored = results[: len(self.queries)], results[len(self.queries) :]
                orders = [{table: whole[table] for table in contents}, *_other_orders(contents)]
                is_failure = self._differ(written, self._case) and self._would_fail(scored)
                if is_failure and all(self._is_determined(order, written) for order in orders):
                    return whole, script, written
        return None

    def _shows_a_difference(self, contents: Contents) -> bool:
        results = self._results(contents, self.queries)
        if results is None or not self._differ(results, self._case) or self._is_a_tie_of_equal_rows(results):
            return False
        # A user's own metric may be slow or cost money, so it is asked only at the end.
        if self._metric.version is None:
            scored = results if self._as_scored == self.queries else self._results(contents, self._as_scored)
            if scored is None or not self._would_fail(scored):
                return False
        return all(self._is_determined(order, results) for order in (contents, _backwards(contents)))

    def _differ(self, results: Sequence[QueryResult], case: Case) -> bool:
        """The order counts only if both sort. No rows, a null and a count of 0 all say that there is nothing."""
        given = results[0]
        for gold, sorts in zip(results[1:], self._sorts[1:], strict=True):
            in_order = sorts and self._sorts[0] and bool(case.gold.ordered)
            asked = replace(case, gold=replace(case.gold, ordered=in_order))
            if (_is_nothing(gold) and _is_nothing(given)) or judged_same(RESULT, asked, gold, given):
                return False
        return True

    def _would_fail(self, results: Sequence[QueryResult]) -> bool:
        return not any(judged_same(self._metric, self._case, gold, results[0]) for gold in results[1:])

    def _is_determined(self, contents: Contents, results: Sequence[QueryResult]) -> bool:
        """Whether these rows give the same results, however ties are broken."""
        only_order_differs = self._sorts[0] and not self._differ_as_bags(results)
        settled = [
            replaced(query, tie_breakers(query, reverse, len(result.columns)))
            for query, result in zip(self._as_run, results, strict=True)
            for reverse in (False, True)
        ]
        found = self._results(contents, settled)
        return found is not None and all(
            [*map(rough_row, one.rows)] == [*map(rough_row, results[number // 2].rows)]
            if only_order_differs
            else same_bag(one, results[number // 2])
            for number, one in enumerate(found)
        )

    def _is_a_tie_of_equal_rows(self, results: Sequence[QueryResult]) -> bool:
        """LIMIT 1 keeps one of them, and `= max(…)` all."""
        given, *golds = ({*map(rough_row, one.rows)} for one in results)
        are_limited = [any(limited_blocks(query)) for query in self._as_run]
        return any(
            gold == given and limited != are_limited[0] for gold, limited in zip(golds, are_limited[1:], strict=True)
        )

    def _differ_as_bags(self, results: Sequence[QueryResult]) -> bool:
        return self._differ(results, replace(self._case, gold=replace(self._case.gold, ordered=False)))

    @cached_property
    def _as_run(self) -> list[Outline]:
        return [self._data.outline(sql, self._scratch.dialect) for sql in self.queries]

    def _results(self, contents: Contents, queries: Sequence[str]) -> list[QueryResult] | None:
        """None if a query fails on these rows, or a value doesn't fit its column."""
        try:
            found = self._scratch.results(contents, queries)
        except NotReproducibleError:
            return None
        return None if None in found else [result for result in found if result is not None]


def _by_name(query: Outline, source: Source) -> bool:
    return bool(source.tail) or "natural" in query.text(source.joiner).casefold()


def _is_nothing(result: QueryResult) -> bool:
    return len(result.rows) <= 1 and not any(value for row in result.rows for value in row)


def _backwards(contents: Contents) -> Contents:
    return {table: rows[::-1] for table, rows in contents.items()}


def _other_orders(contents: Contents) -> Iterator[Contents]:
    """Each row comes first once."""
    yield _backwards(contents)
    for turn in range(1, min(max(map(len, contents.values())), _MOST_ROTATIONS)):
        yield {
            table: rows[turn % len(rows) :] + rows[: turn % len(rows)] if rows else []
            for table, rows in contents.items()
        }
