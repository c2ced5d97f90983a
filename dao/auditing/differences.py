"""Says in a sentence where a passing query parts from gold."""

from collections import Counter
from collections.abc import Iterator

from sqlglot import TokenType as Kind

from dao.sql.outline import Outline
from dao.sql.resolution import expression, linked_columns
from dao.wording import listing, quoted_code

_MOST_PARTS = 3
_Parts = Iterator[tuple[object, str]]
"""Each with what makes it equal to another query's."""


def difference_in_words(query: Outline, gold: Outline) -> str:
    """Empty if they differ in more than a few places. Of two that are built differently, only the choice of rows."""
    is_alike = len(query.blocks) == len(gold.blocks)
    ours, theirs = (dict([*_choice_of_rows(one), *(_shape(one) if is_alike else ())]) for one in (query, gold))
    added = [text for key, text in ours.items() if key not in theirs and text not in theirs.values()]
    lacking = [text for key, text in theirs.items() if key not in ours and text not in ours.values()]
    if max(len(added), len(lacking)) > _MOST_PARTS or not (is_alike or (added and lacking)):
        return ""
    has, lacks = (listing([*map(quoted_code, dict.fromkeys(texts))]) for texts in (added, lacking))
    if has and lacks:
        return f"It has {has} where gold has {lacks}."
    return f"It adds {has}." if has else f"It lacks gold's {lacks}." if lacks else ""


def _choice_of_rows(query: Outline) -> _Parts:
    for block in query.blocks:
        for _, condition in query.conditions(block):
            if not linked_columns(query, condition) and not query.subqueries(condition, block):
                yield query.key(condition), query.text(condition)
        if grouping := block.clauses.get("group by"):
            yield query.key(grouping.span), query.text(grouping.span)


def _shape(query: Outline) -> _Parts:
    uses: Counter[str] = Counter()
    for block in query.blocks:
        for source in (source for source in block.sources if source.table):
            uses[source.table] += 1
            kinds = [term.value.upper() for term in query.within(source.joiner) if term.kind in (Kind.LEFT, Kind.FULL)]
            opening = " ".join([*kinds, "JOIN" if len(block.sources) > 1 else "FROM"])
            yield (source.table, uses[source.table], *kinds), f"{opening} {query.text(source.reads)}"
        for value in (expression(query, item) for item in block.items("select")):
            if len(value) > 1 or not block.parent:
                yield ("select", *query.key(value)), query.text(value)
        clauses = (block.clauses[name].span for name in ("order by", "limit") if name in block.clauses)
        for span in filter(None, (*clauses, block.operator, block.distinct)):
            yield query.key(span), query.text(span)
