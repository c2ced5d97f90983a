"""The numbers, dates and names that a text mentions."""

import calendar
import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from datetime import date
from decimal import Decimal
from unicodedata import normalize

_MONTHS = {
    name.lower(): number
    for names in (calendar.month_name, calendar.month_abbr)
    for number, name in enumerate(names)
    if name
}
_MONTH = rf"(?P<month>{'|'.join(sorted([*_MONTHS, 'sept'], key=len, reverse=True))})\b\.?"
_DAY, _YEAR = r"(?P<day>[0-9]{1,2})(?:st|nd|rd|th)?\b", r"(?P<year>[12][0-9]{3})(?![0-9])"
_DATES = [
    re.compile(rf"(?<![\w.,/-]){pattern}", re.IGNORECASE)
    for pattern in (
        rf"{_YEAR}[-/.](?P<month>[0-9]{{1,2}})[-/.](?P<day>[0-9]{{1,2}})(?:[T ]00:00(?::00)?Z?)?(?![0-9])",
        rf"(?P<day>[0-9]{{1,2}})(?P<mark>[-/.])(?P<month>[0-9]{{1,2}})(?P=mark){_YEAR}",
        rf"{_DAY}[ -](?:of )?{_MONTH}(?:,?[ -]{_YEAR})?",
        rf"{_MONTH} (?:the )?{_DAY}(?![.,][0-9])(?:,? {_YEAR})?",
        rf"{_MONTH},?[ -](?:of )?{_YEAR}",
        rf"{_YEAR}-(?P<month>0[1-9]|1[0-2])(?![0-9])",
    )
]
_UNITS = (
    "zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen sixteen seventeen "
    "eighteen nineteen"
)
_TENS = "twenty thirty forty fifty sixty seventy eighty ninety"
_WORDS = {word: n for n, word in enumerate(_UNITS.split())} | {
    word: 20 + 10 * n for n, word in enumerate(_TENS.split())
}
_POWERS = {"hundred": 2, "thousand": 3, "k": 3, "million": 6, "m": 6, "mn": 6, "billion": 9, "b": 9, "bn": 9}
_WORD = "|".join(sorted(_WORDS, key=len, reverse=True))
_SIGN = r"(?P<minus>(?<![\w)%])-[$€£¥]?|[$€£¥]-|(?i:minus |negative )[$€£¥]?)"
_DIGITS = r"(?:[0-9]{1,3}(?:[, ][0-9]{3})+(?![0-9])|[0-9]+)(?:\.[0-9]+)?(?:[eE][-+]?[0-9]{1,2})?|\.[0-9]+"
_POWER = r"(?i: ?(?:thousand|million|billion|bn|mn))\b|[kKMB]\b"
_PART_OF_A_CODE = r"[0-9_]|[.,:/][0-9]|(?:st|nd|rd|th)\b|[A-Za-z]+[0-9]|-(?:player|member|person|point|bed|store)\b"
_IN_WORDS = (
    rf"(?i:(?<!no )(?:{_WORD})(?:(?:[ -]|(?<=dred|sand) and )(?:{_WORD}|hundred|thousand|million)){{0,12}})\b(?!-[a-z])"
)
_NUMBER = re.compile(
    rf"(?<![\w.])(?<![0-9][,:/])(?<![^\W\d]-)(?:{_SIGN}|[$€£¥])?"
    rf"(?:(?P<digits>{_DIGITS})(?P<power>{_POWER})?(?!{_PART_OF_A_CODE})|(?P<words>{_IN_WORDS}))"
    r"(?P<percent> ?(?:%|(?i:per ?cent|pct)\b))?"
)
_NOTHING = re.compile(r"\b(?:none|nobody|no one|not a single|(?:n't|not) (?:\w+ )?any|no(?= [a-z]))\b", re.IGNORECASE)
_NAME = re.compile(
    r"(?<![\w'])[^\W\d_a-z][\w&-]*(?:'[A-Z]\w*)?(?:(?: | & |(?<=\b[A-Z])\. |(?<=\b[DMS][rt])\. )[^\W_a-z][\w&'-]*)*"
)


@dataclass(frozen=True)
class Mention:
    start: int
    end: int
    value: object
    """A Decimal, a name as `folded` gives it, or the dates that it may stand for."""
    is_percentage: bool = False

    @property
    def is_a_name(self) -> bool:
        return isinstance(self.value, str)

    def overlaps(self, other: "Mention") -> bool:
        return self.start < other.end and other.start < self.end


def folded(text: str) -> str:
    return " ".join(normalize("NFC", text).casefold().split())


def dates_in(text: str, year: int | None = None) -> list[Mention]:
    """A value is a tuple of ISO spellings: two for such as 03/05/2024, and none if the year is unknown."""
    found: list[Mention] = []
    for pattern in _DATES:
        for one in pattern.finditer(text):
            if not any(other.start < one.end() and one.start() < other.end for other in found):
                found.append(Mention(one.start(), one.end(), tuple(dict.fromkeys(_readings(one.groupdict(), year)))))
    return sorted(found, key=lambda one: one.start)


def numbers_in(text: str) -> list[Mention]:
    """Not those in a date, a time or a code such as Q3."""
    for one in dates_in(text):
        text = text[: one.start] + "_" * (one.end - one.start) + text[one.end :]
    text, found = (
        re.sub(r"\b(?:(?:19|20)[0-9]{2}[-–/][0-9]{2}|[0-9]{1,2} ?[ap]m)\b", lambda time: "_" * len(time[0]), text),
        [],
    )
    for match in _NUMBER.finditer(re.sub(r"([$€£¥][0-9.]{1,9})m\b", r"\1M", text)):
        if match["digits"]:
            number = Decimal(re.sub("[, ]", "", match["digits"][:400]))
            number = number.scaleb(_POWERS[match["power"].strip().lower()]) if match["power"] else number
        else:
            number = _spelt_out(match["words"].lower())
        found.append(Mention(*match.span(), number.copy_negate() if match["minus"] else number, bool(match["percent"])))
    return found


def zeros_in(text: str) -> list[Mention]:
    """As in “no orders were late”."""
    return [Mention(one.start(), one.end(), Decimal(0)) for one in _NOTHING.finditer(text)]


def names_in(text: str) -> list[Mention]:
    """Runs of capitalised words."""
    return [
        Mention(one.start(), one.end(), folded(one[0]).removesuffix("'s"))
        for one in _NAME.finditer(text)
        if one[0][0].isupper()
    ]


def places_of(wanted: str, text: str) -> list[Mention]:
    """Where it stands as whole words, in any case and spacing, with or without accents."""
    pieces = re.findall(r"\w+|[^\w\s]", plainly_spelt(wanted.rstrip(".") or wanted))
    parts = [re.escape(piece) for piece in pieces]
    if re.search(r"[a-z]\. ", wanted):  # “St. Mary” is “St Mary” too.
        parts = [r"\.?" if piece == "." else part for piece, part in zip(pieces, parts, strict=True)]
    pattern = rf"(?<![\w-])(?<!\w\.){r'[ ]*'.join(parts)}(?:(?<=[a-z]{{4}})s)?(?![\w+#]|[-.]\w)"
    found = re.finditer(pattern, plainly_spelt(text), re.IGNORECASE)
    return [Mention(one.start(), one.end(), folded(wanted)) for one in found if parts]


def plainly_spelt(text: str) -> str:
    """Letter for letter, so that places stay."""
    return text if text.isascii() else re.sub("[À-ſ]", _bare_letter, text).replace("–", "-")


def _bare_letter(letter: re.Match[str]) -> str:
    return normalize("NFD", letter[0])[0]


def _readings(parts: dict[str, str | None], known_year: int | None) -> Iterator[str]:
    written, year = (parts["month"] or "").lower(), int(parts["year"] or known_year or 0)
    month = int(written) if written.isdecimal() else _MONTHS[written[:3]]
    if not (day := int(parts.get("day") or 0)):
        yield f"{year}-{month:02}"
    # Nobody puts the month first between dots.
    for pair in [(month, day), *[(day, month)] * (parts.get("mark") in ("/", "-"))] if day else ():
        with suppress(ValueError):
            yield date(year, *pair).isoformat()


def _spelt_out(words: str) -> Decimal:
    total = part = 0
    for word in re.findall(r"[a-z]+", words):
        if word == "hundred":
            part *= 100
        elif word in _POWERS:
            total, part = total + part * 10 ** _POWERS[word], 0
        else:
            part += _WORDS.get(word, 0)
    return Decimal(total + part)
