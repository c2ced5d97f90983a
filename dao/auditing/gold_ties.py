"""`gold_tie`: gold's LIMIT cuts between rows that tie."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from dao.auditing.gold_query import GoldQuery, contrast, same_bag
from dao.evaluation.ties import ROWS_PAST_THE_END, numbered_ties
from dao.sql.outline import Block
from dao.sql.shape import rows_skipped, with_ties_broken
from dao.sql.sorting import limited_blocks
from dao.tables.cells import normalise
from dao.tables.results import result_table
from dao.tables.table import Table
from dao.wording import quoted_code

_Bag = Counter[tuple[str, ...]]


@dataclass(frozen=True)
class Tie:
    sentence: str
    sure: _Bag
    """The rows that any way of breaking it gives."""
    possible: _Bag
    height: int

    def is_met_by(self, answer: Table) -> bool:
        """Whether it has other rows of the tie than gold, or more of them."""
        return answer.height >= self.height and self.sure <= _bag(answer.rows()) <= self.possible


def find_tie(gold: GoldQuery) -> Tie | None:
    if not (blocks := limited_blocks(gold.outline)):
        return None
    up, down = gold.settled(), gold.settled(reverse=True)
    if same_bag(up, down):
        return None
    other = down if same_bag(up, gold.result) else up
    given, instead = contrast(gold.result, other)
    choice = f"It gives {given}, and could as well give {instead}."
    if len(blocks) == 1 and blocks[0].parent is None and (tie := _outermost_tie(gold, blocks[0], choice)):
        return tie
    first, second = _bag_of(up.rows), _bag_of(down.rows)
    sentence = f"Gold's {_cut(gold, blocks[-1])} cuts between rows that tie. {choice}"
    return Tie(sentence, first & second, first | second, min(len(up.rows), len(down.rows)))


def _outermost_tie(gold: GoldQuery, block: Block, choice: str) -> Tie | None:
    """Here all the rows that tie can be listed."""
    sql, dialect, height = gold.sql, gold.data.dialect, len(gold.result.rows)
    if "order by" not in block.clauses:
        sentence = f"Gold has {_cut(gold, block)} and no ORDER BY, so the engine chooses the rows. {choice}"
        start = gold.outline.terms[block.clauses["limit"].span.start].start
        return Tie(sentence, Counter(), _bag_of(gold.run(f"{sql[:start]} LIMIT {ROWS_PAST_THE_END}").rows), height)
    if (skipped := rows_skipped(sql, dialect)) is None:
        return None
    most = skipped + height + ROWS_PAST_THE_END
    up, down = (gold.run(with_ties_broken(sql, dialect, len(gold.result.columns), most, way)) for way in (False, True))
    numbers = numbered_ties(up.rows, down.rows)
    kept = set(numbers[skipped : skipped + height])
    cut = kept & {*numbers[:skipped], *numbers[skipped + height :]}
    if not cut:
        return None
    tied, taken = (sum(number in cut for number in some) for some in (numbers, numbers[skipped : skipped + height]))
    sure, possible = (
        _bag_of([row for row, number in zip(up.rows, numbers, strict=True) if number in some])
        for some in (kept - cut, kept)
    )
    return Tie(
        f"Gold's {_cut(gold, block)} keeps {taken:,} of {tied:,} rows that tie. {choice}", sure, possible, height
    )


def _cut(gold: GoldQuery, block: Block) -> str:
    first = block.clauses.get("order by", block.clauses["limit"])
    return quoted_code(gold.outline.text(range(first.span.start, block.clauses["limit"].span.stop)))


def _bag_of(rows: list[tuple[object, ...]]) -> _Bag:
    return _bag(result_table([""] * len(rows[0]), rows).rows()) if rows else Counter()


def _bag(rows: Iterable[Sequence[str]]) -> _Bag:
    """The order of the columns doesn't count."""
    return Counter(tuple(sorted(map(normalise, row))) for row in rows)
