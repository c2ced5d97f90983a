"""Whether a reply gives one value of gold's as its answer: a number, a date, yes or no, or a text."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from decimal import Decimal
from typing import Literal, NamedTuple, cast

from dao.metrics.prose import choice
from dao.metrics.prose.cues import FALL, FALL_BY, stems
from dao.metrics.prose.mentions import Mention, dates_in, folded, numbers_in, zeros_in
from dao.metrics.prose.names import names_beside
from dao.metrics.prose.reply import Reply
from dao.metrics.prose.yes_or_no import truth_in
from dao.store.masking import one_line
from dao.tables.tolerance import Tolerance, accepted_range
from dao.wording import listing

_TRUTHS = {"yes": True, "y": True, "true": True, "no": False, "n": False, "false": False}
_ASKS_YES_OR_NO = re.compile(r"(?:is|are|was|were|do|does|did|has|have|had|can|will)\b", re.IGNORECASE)
_MONEY = re.compile("[$€£¥]|USD|EUR|GBP|dollars|euros")
_PERCENTAGE = re.compile(r"%|\bper ?cent|\bpct\b", re.IGNORECASE)
_SHARE = re.compile(
    r"\b(?:rate|share|proportion|fraction|margin|growth|probability|change|discount|yield|return|accuracy|churn|increase|utili[sz]ation|occupancy|cagr|roi)\b",
    re.IGNORECASE,
)


class Reading(NamedTuple):
    outcome: Literal["right", "wrong", "unclear"]
    sentence: str
    given: Sequence[str] = ()
    """The values that it was read as."""


@dataclass(frozen=True)
class Wanted:
    """A cell of gold."""

    cell: str
    tolerance: Tolerance | None = None
    is_computed: bool = False

    @property
    def truth(self) -> bool | None:
        return _TRUTHS.get(folded(self.cell).rstrip("."))

    @property
    def date(self) -> Mention | None:
        return next((one for one in dates_in(self.cell) if one.value and one.end - one.start == len(self.cell)), None)

    @property
    def number(self) -> Mention | None:
        """It may have a unit, as in `42 days`. A leading zero marks a code."""
        first = next(iter(numbers_in(self.cell)), None)
        if first is None or first.start or re.match(r"0[0-9]", self.cell):
            return None
        return first if re.fullmatch(r"(?: ?[a-z°/]+){0,2}| [A-Z]{3}", self.cell[first.end : first.end + 30]) else None

    def is_near(self, number: Decimal) -> bool:
        assert self.number is not None
        gold, tolerance = cast(Decimal, self.number.value), self.tolerance
        exponent = cast(int, gold.as_tuple().exponent)
        if not tolerance and not self.is_computed and exponent > 0:
            # Such as 4.2M is no count: it was rounded to be written.
            return abs(number - gold) <= Decimal(5).scaleb(exponent - 1)
        low, high = accepted_range(gold, self.is_computed, tolerance)
        return low <= number <= high


def read_value(reply: Reply, wanted: Wanted, taken: Sequence[Mention] = ()) -> Reading:
    """`taken` has the mentions that stand for gold's other cells."""
    if wanted.truth is not None and (len(wanted.cell) > 1 or _ASKS_YES_OR_NO.match(reply.question)):
        return _yes_or_no(reply, wanted.truth)
    mentions, is_right = candidates(reply, wanted)
    mentions = [one for one in mentions if is_right(one) or not any(one.overlaps(other) for other in taken)]
    given = choice.given(reply, mentions)
    texts = list({one.value: reply.at(one) for one in given}.values())
    quoted, has_golds = listing([f"“{one_line(text, 60)}”" for text in texts]), any(map(is_right, mentions))
    if given and all(map(is_right, given)):
        rivals = [other for other in mentions if not is_right(other)]
        if choice.is_contested(reply, given[0], rivals):
            return Reading("unclear", f"It names {quoted}, and then a value that may be its answer instead.", texts)
        if any(choice.is_hedged(reply, one, rivals) for one in given):
            return Reading(
                "unclear", f"It names {quoted}, but only as a bound, a guess or one of several choices.", texts
            )
        if (
            (choice.weight(reply, given[0]) and not choice.comes_too_late(reply, given[0]))
            or wanted.number
            or wanted.date
        ):
            return Reading("right", f"It gives {quoted} as its answer{_taken_as(given[0], wanted)}.", texts[:1])
    if near_miss := next(filter(None, (_near_miss(reply, one, wanted) for one in given)), None):
        return Reading("unclear", near_miss, texts)
    if has_golds and len(texts) > 1 and any(map(is_right, given)):
        return Reading("unclear", f"It offers several candidates: {quoted}.", texts)
    if has_golds:
        other = f" It seems to give {quoted}." if given and not is_right(given[0]) else ""
        return Reading("unclear", f"It names gold's value, but denies it or mentions it only in passing.{other}", texts)
    if wanted.number or wanted.date:
        kind = "number" if wanted.number else "date"
        return Reading("wrong", f"It gives {quoted}" if given else f"It gives no {kind}", texts)
    return Reading("wrong", "It doesn't name gold's value", texts)


def candidates(reply: Reply, wanted: Wanted) -> tuple[list[Mention], Callable[[Mention], bool]]:
    """The things of gold's kind that it mentions, and the test of one against gold."""
    if gold_date := wanted.date:
        years = {*re.findall(r"\b[12][0-9]{3}\b", reply.question)}
        found = dates_in(reply.text, int(years.pop()) if len(years) == 1 else None)
        return _without_echoes(found, dates_in(reply.question)), lambda one: one.value == gold_date.value
    if wanted.number:
        return _numbers(reply, wanted), lambda one: any(map(wanted.is_near, _meanings(one, wanted, reply)))
    return names_beside(reply, wanted.cell), lambda one: one.value == folded(wanted.cell)


def _numbers(reply: Reply, wanted: Wanted) -> list[Mention]:
    gold, found = cast(Mention, wanted.number), numbers_in(reply.text)
    if (unit := stems(wanted.cell[gold.end :].lower())) and wanted.cell[gold.end :].islower():
        found = [
            one
            for one in found
            if unit & stems(f"{reply.question} {reply.text[one.end : one.end + 30]}") or len(reply.text) <= one.end + 1
        ]
    asked = numbers_in(reply.question)
    asks_for_a_year = _is_a_year(wanted.cell) and bool(
        re.search(r"\b(?:year|when|season)\b", reply.question, re.IGNORECASE)
    )
    asked_unit = "".join(re.findall(r"\bin ([a-z]{3,})s\W*$", reply.question))
    kinds: list[Callable[[Mention], bool]] = [
        # The question's own numbers, years, shares that were not asked for, “one” as a pronoun, and other units.
        lambda one: any(folded(reply.at(one)) == folded(reply.question[it.start : it.end]) for it in asked),
        lambda one: (
            _is_a_year(reply.at(one)) != asks_for_a_year and not (_is_a_year(wanted.cell) and not asks_for_a_year)
        ),
        lambda one: not _is_of_the_kind(one, wanted, reply.question),
        lambda one: folded(reply.at(one)) == "one",
        lambda one: bool(asked_unit) and bool(re.match(rf" (?!{asked_unit})[a-z]", reply.text[one.end : one.end + 30])),
        lambda one: (
            bool(_MONEY.search(wanted.cell)) and not _MONEY.search(reply.text[max(one.start - 4, 0) : one.end + 8])
        ),
    ]
    for is_unlikely in kinds:
        stressed = [one for one in found if choice.weight(reply, one) >= choice.Weight.BOLD]
        likely = [one for one in found if not is_unlikely(one) or (one in stressed and all(map(is_unlikely, stressed)))]
        is_only_share = len(likely) == 1 and likely[0].is_percentage and gold.is_percentage and " of " in reply.text
        found = likely if is_only_share or any(choice.weight(reply, one) for one in likely) else found
    if re.match(r"None[.,:]", reply.text):
        return [*zeros_in(reply.text)[:1], *found]
    is_stated = reply.doubts or any(
        choice.weight(reply, one) and not kinds[0](one) and not kinds[1](one) for one in found
    )
    return found if is_stated else zeros_in(reply.text)[:1] or found


def _is_of_the_kind(one: Mention, wanted: Wanted, question: str) -> bool:
    if _speaks_of_a_percentage(wanted, re.sub(r"percentage points?|[0-9] ?%", "", question)):
        return one.is_percentage
    is_whole = cast(Decimal, one.value) == cast(Decimal, one.value).to_integral_value()
    return one.is_percentage or not is_whole if _SHARE.search(question) else not one.is_percentage


def _is_a_year(text: str) -> bool:
    return bool(re.fullmatch(r"(?:19|20)[0-9]{2}", text))


def _speaks_of_a_percentage(wanted: Wanted, question: str) -> bool:
    return bool(_PERCENTAGE.search(f"{question} {wanted.cell}"))


def _meanings(one: Mention, wanted: Wanted, reply: Reply) -> list[Decimal]:
    number, gold, question = cast(Decimal, one.value), cast(Mention, wanted.number), reply.question
    is_negative = cast(Decimal, gold.value) < 0 and FALL.search(" ".join(reply.clause(one)))
    if number > 0 and (is_negative or (FALL_BY.search(reply.clause(one)[0]) and not FALL.search(question))):
        number = number.copy_negate()
    if one.is_percentage and not (_speaks_of_a_percentage(wanted, question) or _SHARE.search(question)):
        return []
    if one.is_percentage == gold.is_percentage or not _speaks_of_a_percentage(wanted, question):
        return [number]
    return [number, number.scaleb(-2 if one.is_percentage else 2)]


def _taken_as(one: Mention, wanted: Wanted) -> str:
    if wanted.number and not wanted.is_near(number := cast(Decimal, one.value)):
        if wanted.is_near(number.copy_negate()):
            return ", which is a fall"
        return f", taken as {number.scaleb(-2):f}" if one.is_percentage else f", taken as {number.scaleb(2):f}%"
    return ""


def _near_miss(reply: Reply, one: Mention, wanted: Wanted) -> str | None:
    text = reply.at(one)
    if wanted.date and {*cast(tuple[str], one.value)} & {*cast(tuple[str], wanted.date.value)}:
        unclear = text if len(cast(tuple[str], one.value)) > 1 else wanted.cell
        return f"The date {unclear} is ambiguous: its day may come first, or its month."
    if wanted.date and not one.value:
        return f"The date “{text}” has no year."
    if wanted.number and one.is_percentage and any(wanted.is_near(cast(Decimal, one.value).scaleb(n)) for n in (0, -2)):
        return f"It gives {text} for gold's {wanted.cell}, but neither the question nor gold speaks of a percentage."
    return None


def _without_echoes(found: list[Mention], asked: list[Mention]) -> list[Mention]:
    return [one for one in found if all(one.value != other.value for other in asked)] or found


def _yes_or_no(reply: Reply, truth: bool) -> Reading:
    if (said := truth_in(reply)) is None:
        return Reading("unclear", "It says neither a plain yes nor a plain no.")
    word = "yes" if said else "no"
    return (
        Reading("right", f"It says {word}.", [word]) if said == truth else Reading("wrong", f"It says {word}", [word])
    )
