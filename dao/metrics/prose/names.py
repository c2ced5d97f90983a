"""The places where a reply names gold's text, and the other names that might be its answer."""

import re
from collections.abc import Iterator

from dao.metrics.prose.mentions import Mention, folded, names_in, places_of, plainly_spelt
from dao.metrics.prose.reply import Reply

# These have a capital only because they open a sentence, or are no part of a name.
_OPENERS = re.compile(
    r"(?:(?:the|a|an|it|its|it's|that|that's|this|these|those|they|there|i|i'm|i've|we|our|your|you|he|she|his|her|"
    r"their|in|on|at|by|for|with|from|of|as|so|if|and|but|after|before|based|according|answer|final|result|sure|here|"
    r"here's|yes|no|not|only|both|all|most|top|total|overall|however|note|let|usd|eur|sql|dr|mr|ms|mrs|"
    r"among|across|looking|using|ranking|counting|actually)(?:\.? |$))+"
)


def names_beside(reply: Reply, gold: str) -> list[Mention]:
    """Gold's text doesn't count inside a longer name. The question's own names count only if it offers a choice."""
    own, rivals = places_of(gold, reply.text), list[Mention]()
    asked, is_a_choice = _words(reply.question), bool(places_of(gold, reply.question))
    own = [one for one in own if not _goes_on(reply, one, asked)]
    for name in map(_without_opener, names_in(reply.text)):
        others = _words(str(name.value)) - _words(f"{gold} {gold}s")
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
