"""SQL that the database doesn't speak: that of another one, or a slip of grammar."""

from collections.abc import Iterator

from sqlglot import TokenType as Kind

from dao.explaining.changes import Candidate, Change, Support, candidate
from dao.explaining.queries.draft import Draft
from dao.wording import quoted_code

_DATE_PARTS = {"year": "%Y", "month": "%m", "day": "%d", "hour": "%H"}


def other_dialect(draft: Draft) -> Iterator[Candidate]:
    """TOP, and on SQLite also ILIKE, EXTRACT and YEAR()."""
    if draft.result is None and (
        changes := [*_top(draft), *(_for_sqlite(draft) if draft.data.dialect == "sqlite" else ())]
    ):
        yield candidate(Support.SHOWN, *changes)


def missing_by(draft: Draft) -> Iterator[Candidate]:
    if draft.result is not None:
        return
    changes = [
        draft.insert_after("query_error", place, " BY", f"{quoted_code(term.value)} lacks its `BY`")
        for place, term in draft.own_terms()
        if draft.query.sql[term.start : term.end].casefold() in ("group", "order")
    ]
    if changes:
        yield candidate(Support.SHOWN, *changes)


def _top(draft: Draft) -> Iterator[Change]:
    for block in (block for block in draft.query.blocks if block.items("select") and "limit" not in block.clauses):
        word = block.items("select")[0].start
        if draft.query.terms[word].key == "top" and draft.query.kind(word + 1) == Kind.NUMBER:
            number = draft.query.terms[word + 1].value
            yield draft.remove("other_dialect", range(word, word + 2)).with_remark(
                _remark(f"TOP {number}", f"LIMIT {number}")
            )
            yield draft.add_item("other_dialect", block, "limit", number).unsaid()


def _for_sqlite(draft: Draft) -> Iterator[Change]:
    query = draft.query
    for place, term in draft.own_terms():
        end = query.closing.get(place + 1, len(query.terms))
        if term.kind == Kind.ILIKE:
            yield draft.replace("other_dialect", place, "LIKE", _remark("ILIKE", "LIKE"))
        elif end < len(query.terms) and end > place + 2:
            is_extract = term.key == "extract" and query.kind(place + 3) == Kind.FROM
            if part := _DATE_PARTS.get(query.terms[place + 2].value.casefold() if is_extract else term.key):
                text = f"CAST(strftime('{part}', {query.text(range(place + 2 + 2 * is_extract, end))}) AS INTEGER)"
                call = range(place, end + 1)
                yield draft.replace("other_dialect", call, text, _remark(query.text(call), text))


def _remark(written: str, needed: str) -> str:
    return f"this database doesn't have {quoted_code(written)}: it needs {quoted_code(needed)}"
