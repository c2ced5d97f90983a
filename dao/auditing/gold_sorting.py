"""`null_first` and `text_sorted`: gold's winner is an accident of how the values are stored."""

import re
from collections.abc import Iterator

from sqlglot import TokenType as Kind

from dao.auditing.gold_query import GoldQuery, contrast, same_bag
from dao.sql.outline import Outline
from dao.sql.resolution import sort_value
from dao.sql.sorting import Replacement, instead_of, limited_blocks, nulls_last
from dao.tables.cells import NULL_WORDS, parse_number
from dao.wording import listing, quoted_code

_NO_NUMBER = NULL_WORDS | {"n/a", "na", "?", "-"}
_CODE = re.compile(r"0[0-9]+")  # A leading zero marks a code, which ranks as text.
_RANKS = (Kind.GT, Kind.GTE, Kind.LT, Kind.LTE, Kind.BETWEEN)
_NUMBER_TYPES = {"sqlite": "REAL", "postgres": "DOUBLE PRECISION", "mysql": "DECIMAL(65, 15)"}


def null_first(gold: GoldQuery) -> str | None:
    """Not where gold says itself where the nulls belong."""
    query = gold.outline
    for block in limited_blocks(query):
        for key in block.items("order by")[:1]:
            if _places_nulls(query, key):
                continue
            before, afterwards = gold.settled(), gold.settled([nulls_last(query, key)])
            if not same_bag(before, afterwards):
                given, instead = contrast(before if same_bag(gold.result, afterwards) else gold.result, afterwards)
                return (
                    f"Gold's {quoted_code('ORDER BY ' + query.text(key))} puts nulls first, so it gives {given}. "
                    f"With nulls last it gives {instead}."
                )
    return None


def text_sorted(gold: GoldQuery) -> str | None:
    """Nulls go last in both forms, so that only the text can make the difference."""
    query, columns = gold.outline, list[str]()
    as_texts, as_numbers = list[Replacement](), list[Replacement]()
    for place, value, key in _ranked_columns(query):
        if (number := _as_number(gold, value)) is None:
            continue
        columns.append(quoted_code(query.terms[value].value))
        text, here = query.text(range(value, value + 1)), range(place, place + 1)
        as_texts.append(instead_of(query, here, f"{text} IS NULL, {text}" if key else text))
        as_numbers.append(instead_of(query, here, f"{number} IS NULL, {number}" if key else number))
    if not columns:
        return None
    before, afterwards = gold.settled(as_texts), gold.settled(as_numbers)
    # A maximum is a number afterwards, and was a text.
    spelt = [one._replace(rows=[tuple(map(_value, row)) for row in one.rows]) for one in (before, afterwards)]
    is_sorted = any("order by" in block.clauses for block in query.outermost)
    if same_bag(*spelt) and not (is_sorted and spelt[0].rows != spelt[1].rows):
        return None
    given, instead = contrast(before if gold.result.rows == afterwards.rows else gold.result, afterwards)
    return (
        f"{listing(list(dict.fromkeys(columns)))} stores numbers as text, and gold ranks them as text, so it gives "
        f"{given}. Ranked as numbers, it gives {instead}."
    )


def _places_nulls(query: Outline, key: range) -> bool:
    return any(term.value.casefold() in ("nulls", "nulls first", "nulls last") for term in query.within(key))


def _ranked_columns(query: Outline) -> Iterator[tuple[int, int, range | None]]:
    """Each place that ranks by a column, with the place of that column, and the sort key if it is one."""
    for block in query.blocks:
        for key in block.items("order by") if len(block.branches) == 1 else ():
            value = query.terms[key.start].refers_to or sort_value(query, key)
            if len(value) == len(sort_value(query, key)) == 1 and query.terms[value.start].source:
                yield key.start, value.start, key
    for place, term in enumerate(query.terms):
        is_extreme = query.closing.get(place - 1) == place + 1 and query.terms[place - 2].key in ("min", "max")
        is_compared = query.kind(place + 1) in _RANKS and query.kind(place + 2) in (
            Kind.NUMBER,
            Kind.STRING,
            Kind.L_PAREN,
        )
        if query.kind(place + 2) == Kind.STRING and parse_number(query.terms[place + 2].value) is None:
            is_compared = False
        if term.source and (is_extreme or is_compared):
            yield place, place, None


def _as_number(gold: GoldQuery, place: int) -> str | None:
    """The column cast to a number, if all its values are numbers in text or stand for none."""
    term = gold.outline.terms[place]
    assert term.source is not None
    texts = gold.data.texts(term.source.table, term.value.casefold())
    others = [text for text in texts if parse_number(text.strip()) is None]
    if len(others) == len(texts) or any(text.strip().casefold() not in _NO_NUMBER for text in others):
        return None
    if any(_CODE.fullmatch(text) for text in texts):
        return None
    column = gold.outline.text(range(place, place + 1))
    for text in others:
        column = f"NULLIF({column}, {gold.data.text(text)})"
    return f"CAST({column} AS {_NUMBER_TYPES.get(gold.data.dialect, 'DOUBLE')})"


def _value(value: object) -> object:
    number = parse_number(str(value).strip())
    return value if number is None else float(number)
