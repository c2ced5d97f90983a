"""Whether a reply gives all of gold's values, and no others: a list, a row, or several rows."""

import re
from collections.abc import Iterator, Sequence
from itertools import pairwise

from dao.metrics.prose import cues
from dao.metrics.prose.choice import Weight, is_denied, is_hedged, weight
from dao.metrics.prose.mentions import Mention
from dao.metrics.prose.reply import Reply
from dao.metrics.prose.values import Reading, Wanted, candidates, read_value
from dao.store.masking import one_line
from dao.wording import listing

_SEPARATOR = re.compile(r"[,;] (?:and |then |followed by )?| (?:and|&|as well as|plus|then|followed by) ")
_NO_ITEM = re.compile(
    r"\s*(?:(?i:in|on|at|by|for|with|from|of|as|so|after|based|according|here|yes|sure|which|who|each|all|both|that|"
    r"they|these|there|i|we|it|no|none|but|not|while|though|respectively|sorted|ranked|ordered|using|looking)|[a-z]+ing)\b"
)
_SHORT_LINE = re.compile(r"^(?!Total)([^\n,]{0,40}(?:[0-9],[0-9]+)?[^\n.:!?])$", re.MULTILINE)
_BRACKETS_AND_QUOTES = re.compile(r" ?\([^()]*\)|[\"“”']")


def read_row(reply: Reply, row: Sequence[Wanted]) -> Reading:
    own = [_places(reply, cell) for cell in row]
    readings = [
        read_value(reply, cell, [one for other in own if other is not places for one in other])
        for cell, places in zip(row, own, strict=True)
    ]
    failed = next((one for outcome in ("wrong", "unclear") for one in readings if one.outcome == outcome), None)
    return failed or Reading("right", "It gives each of gold's values.")


def read_rows(reply: Reply, rows: Sequence[Sequence[Wanted]], ordered: bool) -> Reading:
    """A row is found by its first cell, and the others must follow before the next row."""
    if reply.marked:
        reply = Reply(reply.text[reply.marked.start :], reply.question)
    found: list[Mention] = []
    for item, *_ in rows:
        if not (places := [one for one in _places(reply, item) if one not in found]):
            return Reading("wrong", f"It lacks “{one_line(item.cell, 60)}”")
        found.append(next((one for one in places if reply.at(reply.sentence(one.start)).startswith("•")), places[0]))
    in_order = sorted(found, key=lambda one: one.start)
    if doubted := [one for one in found if _is_set_apart(reply, one, in_order) or is_hedged(reply, one, found)]:
        return Reading("unclear", f"It denies, doubts or only mentions {_quoted(reply, doubted)}.")
    if extra := next(_extras(reply, rows[0], in_order), None):
        return Reading("unclear", f"It has all of gold's values, but also “{one_line(extra.strip(' .'), 60)}”.")
    if ordered and in_order != found:
        return Reading("wrong", "It has gold's values in another order")
    ends = dict(zip(in_order, [*(one.start for one in in_order[1:]), len(reply.text)], strict=True))
    for row, one in zip(rows, found, strict=True):
        rest = re.sub("[()]", " ", reply.text[one.end : min(ends[one], reply.sentence(one.start).stop)])
        if row[1:] and (reading := read_row(Reply(rest, reply.question), row[1:])).outcome != "right":
            return Reading(reading.outcome, f"For {_quoted(reply, [one])}, i{reading.sentence[1:]}")
    return Reading("right", "It gives all of gold's values, and no others.")


def _places(reply: Reply, wanted: Wanted) -> list[Mention]:
    mentions, is_right = candidates(reply, wanted)
    return [*filter(is_right, mentions)]


def _is_set_apart(reply: Reply, one: Mention, found: Sequence[Mention]) -> bool:
    """One that is denied, or comes after a denial, or has a sentence of its own which adds nothing to the list."""
    sentence, lines = reply.sentence(one.start), reply.text[: reply.sentence(one.start).start].split("\n")
    is_listed = reply.at(sentence).startswith("•")
    heading = next((line for line in reversed(lines) if line.strip() and not line.startswith("•")), "")
    if is_denied(reply, one) or (cues.is_negative(heading) and not cues.is_negative(reply.question)):
        return True
    if re.match(r"\s*(?:while|whereas|but|although|though)\b", reply.clause(one)[0]):
        return True
    is_alone = not any(other != one and other.start in sentence for other in found)
    if is_listed or not is_alone:
        return False
    is_negated = cues.NEGATION.search(reply.clause(one)[1]) and not cues.is_negative(reply.question)
    is_an_afterthought = (
        one != found[0] and len(reply.at(sentence).split()) > 4 and not cues.ADDITION.search(reply.at(sentence))
    )
    is_exclusive = re.search(r"\bonly\b", reply.text[: one.start], re.IGNORECASE) or len(
        {reply.sentence(it.start) for it in found}
    ) < len(found)
    return bool(is_negated or (is_an_afterthought and is_exclusive) or not weight(reply, one))


def _extras(reply: Reply, row: Sequence[Wanted], found: Sequence[Mention]) -> Iterator[str]:
    """Whatever else is listed before, among or after them."""
    bullets = [*re.finditer(r"^• (.*)", reply.text, re.MULTILINE)] or [*_SHORT_LINE.finditer(reply.text)][1:]
    others = [one[1] for one in bullets if not any(one.start() <= it.start < one.end() for it in found)]
    if len(others) < len(bullets):
        yield from others
    else:
        yield from (item for item in _listed_with(reply, found) if row[0].cell[:1].isdigit() or not item[:1].isdigit())
    rivals = (
        one
        for one in candidates(reply, row[0])[0]
        if not any(one.overlaps(it) or one.value == it.value for it in found)
    )
    for one in (one for one in rivals if not is_denied(reply, one) and weight(reply, one) > Weight.ASIDE):
        gaps = (reply.text[min(one.end, it.end) : max(one.start, it.start)] for it in found)
        is_added = one.start > found[-1].end and cues.ADDITION.search(reply.at(reply.sentence(one.start)))
        if is_added or " and " in gaps:
            yield reply.at(one)


def _listed_with(reply: Reply, found: Sequence[Mention]) -> Iterator[str]:
    def parts(start: int, end: int) -> list[str]:
        return _SEPARATOR.split(_BRACKETS_AND_QUOTES.sub("", reply.text[start:end]).replace("\n", ", "))

    for one, following in pairwise(found):
        yield from (part for part in parts(one.end, following.start)[1:-1] if _is_an_item(part))
    *earlier, opening = parts(reply.sentence(found[0].start).start, found[0].start)
    if earlier and opening.strip().casefold() in ("", "the"):
        last = re.split(r":|\b(?:are|were)\b", earlier[-1])[-1]
        yield from [last] * _is_an_item(last)
    rest = _BRACKETS_AND_QUOTES.sub("", reply.text[found[-1].end : reply.sentence(found[-1].start).stop])
    ending, *later = _SEPARATOR.split(rest)
    is_closed = " and " in reply.text[found[-2].end : found[-1].start] or len(ending.split()) > 2
    if later and _is_an_item(later[0]) and (not is_closed or re.match(",? (?:and|plus|as well) ", rest)):
        yield later[0]


def _is_an_item(part: str) -> bool:
    return bool(part.strip()) and not _NO_ITEM.match(part)


def _quoted(reply: Reply, mentions: Sequence[Mention]) -> str:
    return listing([f"“{one_line(reply.at(one), 60)}”" for one in mentions], 3)
