"""The places where a reply names gold's text, and the other names that might be its answer."""

import re
from collections.abc import Iterator

from dao.metrics.prose.cues import MONTH
from dao.metrics.prose.mentions import Mention, folded, names_in, places_of, plainly_spelt
from dao.metrics.prose.reply import Reply

# These have a capital only because they open a sentence, or are no part of a name.
_OPENERS = re.compile(
    r"(?:(?:the|a|an|it|its|it's|that|that's|this|these|those|they|there|i|i'm|i've|we|our|your|you|he|she|his|her|"
    r"their|in|on|at|by|for|with|from|of|as|so|if|and|but|after|before|based|according|answer|final|result|sure|here|"
    r"here's|yes|no|not|only|both|all|most|top|total|overall|however|note|let|usd|eur|sql|dr|mr|ms|mrs|"
    r"among|across|looking|using|ranking|counting|actually)(?:\.? |$))+"
)
_PEOPLE_OR_THINGS = re.compile("[A-Z][a-z]{4,}(?:ers|ents|ees|ors)")


def names_beside(reply: Reply, gold: str) -> list[Mention]:
    """Gold's text doesn't count inside a longer name. The question's own names count only if it offers a choice."""
    own, rivals = places_of(gold, reply.text), list[Mention]()
    asked = {word + ending for word in _words(reply.question) for ending in ("", "s")}
    is_a_choice = bool(places_of(gold, reply.question))
    if not own and (kind := gold.partition(" "))[2] and kind[0].casefold() in asked:  # “Falcon”, for “Project Falcon”.
        own = [Mention(one.start, one.end, folded(gold)) for one in places_of(kind[2], reply.text)]
    own = [one for one in own if not _goes_on(reply, one, asked)]
    for name in map(_without_opener, names_in(reply.text)):
        others = _words(str(name.value)) - _words(f"{gold} {gold}s")
        if _is_no_rival(reply, name, gold):
            continue
        inside = [one for one in own if one.overlaps(name)]
        if reply.at(reply.sentence(name.start)).strip("#:\n ") == reply.at(name) and not inside:
            continue  # A heading
        if inside and any(word.isalpha() for word in others - asked) and not reply.at(inside[0]).islower():
            own, rivals = [one for one in own if one not in inside], [*rivals, name]
        elif not inside and len(str(name.value)) > 1 and others and (others - asked or is_a_choice):
            rivals.append(name)
    return sorted(
        [*own, *rivals, *(rival for one in own for rival in _choices(reply.text, one))], key=lambda one: one.start
    )


def _is_no_rival(reply: Reply, name: Mention, gold: str) -> bool:
    """A month beside a name, a common noun that opens a sentence, or what a code such as TRK-117 is the code of."""
    text = reply.at(name)
    is_common = name.start == reply.sentence(name.start).start and _PEOPLE_OR_THINGS.fullmatch(text)
    is_its_code = re.search("[0-9]", gold) and re.fullmatch(rf"[a-z]+ {re.escape(gold)}", text, re.IGNORECASE)
    return bool(is_common or is_its_code or (MONTH.match(text) and not MONTH.search(gold) and re.search("[0-9]", text)))


def _goes_on(reply: Reply, one: Mention, asked: set[str]) -> bool:
    """Into a longer name, as its capitals or its bold type show."""
    following = re.compile(r" ([A-Za-z][a-z]+)\b").match(reply.text, one.end)
    if not following or following[1].casefold() in asked:
        return False
    is_bold = following.end() in reply.ends_of_bold and reply.is_bold(one)
    return is_bold or (following[1].istitle() and not reply.at(one).islower())


def _words(text: str) -> set[str]:
    return set(re.findall(r"\w+", plainly_spelt(folded(text))))


def _without_opener(name: Mention) -> Mention:
    length = opener.end() if (opener := _OPENERS.match(str(name.value))) else 0
    return Mention(name.start + length, name.end, str(name.value)[length:])


def _choices(text: str, one: Mention) -> Iterator[Mention]:
    """What stands on the other side of an “or”, which needs no capital."""
    before = re.compile(r"([\w-]+),? or $").search(text, max(one.start - 40, 0), one.start)
    after = re.compile(r",? or ([\w-]+)").match(text, one.end)
    return (Mention(*found.span(1), folded(found[1])) for found in (before, after) if found)
