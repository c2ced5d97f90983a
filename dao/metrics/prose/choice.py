"""Which of the things that a reply mentions it gives as its answer."""

import re
from collections.abc import Sequence
from decimal import Decimal
from enum import IntEnum

from dao.metrics.prose import cues
from dao.metrics.prose.cues import stems
from dao.metrics.prose.mentions import Mention
from dao.metrics.prose.reply import Reply

_OPERATOR_AFTER, _OPERATOR_BEFORE = (
    re.compile(r"(?!/(?:5|10|100)\b(?! ?=)) ?(?:[+×*/÷]|- |x ) ?[$€£(]?[0-9]"),
    re.compile(r"[0-9%)] ?(?:[+×*/÷]| -| x| of) ?$"),
)
_COUNTED = re.compile(r"(?:how many|number of) ((?:\w+ ?){1,2})", re.IGNORECASE)


class Weight(IntEnum):
    ASIDE = 0
    PLAIN = 1
    CONCLUDED = 2
    BOLD = 3
    MARKED = 4


def given(reply: Reply, mentions: Sequence[Mention]) -> list[Mention]:
    """One, or several that are as likely. None if all are denied."""
    denied = {one.value for one in mentions if is_denied(reply, one) and one.is_a_name}
    weights = {one: weight(reply, one) for one in mentions if not (one.value in denied or is_denied(reply, one))}
    thoughts = [one.start() for one in cues.SECOND_THOUGHT.finditer(reply.text)]
    weights = {one: it for one, it in weights.items() if it and thoughts and one.start > thoughts[-1]} or weights
    heaviest, fits = max(weights.values(), default=Weight.ASIDE), {one: _fit(reply, one) for one in weights}
    best = [one for one in weights if weights[one] == heaviest]
    if heaviest == Weight.CONCLUDED:  # The last one, unless a plain statement speaks far more to the question.
        plain = (one for one in weights if weights[one] == Weight.PLAIN)
        lead = 5 if "total" in reply.clause(best[-1])[0] else 2
        best = [one for one in plain if fits[one] > fits[best[-1]] + lead] or best[-1:]
    elif best:  # An answer comes before its details far more often than after them.
        fits[best[0]] += 0.75 * bool(cues.STATEMENT.search(reply.clause(best[0])[0]) and fits[best[0]] >= 1)
    best = [one for one in best if fits[one] == max(map(fits.__getitem__, best))]
    if len(best) > 1 and re.search(r": \W?$", reply.text[best[0].end : best[1].start]):  # The working follows.
        return best[:1]
    return [one for one in best if reply.sentence(one.start) == reply.sentence(best[0].start)]


def weight(reply: Reply, one: Mention) -> Weight:
    sentence, before = reply.sentence(one.start), reply.clause(one)[0]
    if _is_an_aside(reply, one):
        return Weight.ASIDE
    if one.start in reply.marked:
        return Weight.MARKED
    if reply.is_bold(one) or (
        one.start < 2 and re.match(r"(?: \w+)?(?:\.|:(?!.*\n)| [—–-]|, not)\s", reply.text[one.end :])
    ):
        return Weight.BOLD
    is_adjusted = cues.ADJUSTMENT.search(reply.text[sentence.start : one.start]) and cues.STATEMENT.search(before)
    return Weight.CONCLUDED if cues.CONCLUSION.search(before) or (is_adjusted and not one.is_a_name) else Weight.PLAIN


def is_denied(reply: Reply, one: Mention) -> bool:
    (before, after), asks_for_none = reply.clause(one), cues.NEGATION.search(reply.question)
    is_negated = any(len(before[found.end() :].split()) <= 4 for found in cues.NEGATION.finditer(before))
    # “The one who never ordered is Ann” only repeats the question.
    is_echo = asks_for_none and (cues.STATEMENT.search(before) or before.endswith(": "))
    return bool((is_negated and not is_echo) or (cues.DENIAL_AFTER.match(after) and not asks_for_none))


def is_hedged(reply: Reply, one: Mention, others: Sequence[Mention]) -> bool:
    """Whether it is a bound, one of several choices, or said in doubt."""
    rivals = [other for other in others if other.value != one.value]
    gaps = (reply.text[min(one.end, other.end) : max(one.start, other.start)] for other in rivals)
    return bool(
        cues.BOUND_BEFORE.search(reply.clause(one)[0])
        or cues.BOUND_AFTER.match(reply.text, one.end)
        or (cues.REFUSAL.search(reply.text) and weight(reply, one) < Weight.BOLD)
        or any(place in reply.sentence(one.start) for place in reply.doubts)
        or (reply.doubts and one.start not in reply.marked and any(weight(reply, other) for other in rivals))
        or any(len(gap) < 80 and cues.CHOICE.fullmatch(gap) for gap in gaps)
    )


def is_contested(reply: Reply, one: Mention, others: Sequence[Mention]) -> bool:
    """Another value may be the answer: it follows a “but”, or answers a part of the question that this one doesn't."""
    if (own := weight(reply, one)) == Weight.MARKED:
        return False
    others = [other for other in others if not reply.is_in_brackets(other) and not is_denied(reply, other)]
    for other in (other for other in others if other.start > one.end and weight(reply, other)):
        between = reply.text[one.end : other.start]
        if cues.CONTRAST.search(between) or (one.is_a_name and between in (", ", " and ")):
            return True
    return own < Weight.BOLD and (_is_outdone(reply, one) or any(_is_closer(reply, other, one) for other in others))


def _is_outdone(reply: Reply, one: Mention) -> bool:
    """What follows a “but” has words of the question that came nowhere before, or a conclusion is drawn after it."""
    rest, asked = reply.text[one.end : reply.sentence(one.start).stop], stems(reply.question)
    before, _, after = rest.partition(" but ")
    is_turned = (asked & stems(after)) - stems(reply.text[: one.end] + before)
    return bool(
        is_turned or re.search(r", (?:giving|leaving|making|for a total of) \W?[0-9][\w.,%]* (?:overall|in)", rest)
    )


def _is_closer(reply: Reply, other: Mention, one: Mention) -> bool:
    (before, after), question = reply.clause(other), re.sub(r"\(.*?\)", "", reply.question)
    so_far, sentence = reply.text[: one.end] + reply.clause(one)[1], reply.sentence(other.start)
    is_to_the_point = cues.has_the_point(so_far, question)
    if isinstance(one.value, Decimal) and _has_the_subject(reply, other) and not _has_the_subject(reply, one):
        counts_another_thing = re.match(r" [a-z]{3,}s\b", reply.clause(one)[1])
        if counts_another_thing or not (is_to_the_point and _COUNTED.search(question)):
            return True
    is_a_part = re.match(r" ?of (?:which|that|th[eo]se)\b", before, re.IGNORECASE)
    if (
        other.start < one.end
        or not (weight(reply, other) or is_a_part)
        or (cues.PREPOSITION.search(before) and not before.endswith("second to "))
    ):
        return False
    said = reply.at(sentence) if one.is_a_name else reply.text[sentence.start : other.end] + after
    is_named_the_winner = one.is_a_name and cues.has_the_point(before, question) and cues.STATEMENT.search(before)
    adds_something = cues.has_the_point(said, question) or (stems(question) & stems(said)) - stems(so_far)
    return bool(is_named_the_winner or (adds_something and not is_to_the_point))


def comes_too_late(reply: Reply, one: Mention) -> bool:
    """An earlier clause has already answered, perhaps with a text that has no capital to show it."""
    before, after = reply.clause(one)
    earlier = reply.text[: one.start - len(before)]
    has_answered = cues.has_the_point(earlier, reply.question) or len(stems(earlier) & stems(reply.question)) > 1
    is_stated = (before.strip() and cues.STATEMENT.search(before)) or cues.has_the_point(
        f"{before} {after}", reply.question
    )
    opens_a_list = earlier.rstrip().endswith((":", "—")) or (before.startswith("•") and "•" not in earlier)
    return has_answered and not is_stated and not opens_a_list and weight(reply, one) <= Weight.PLAIN


def _has_the_subject(reply: Reply, one: Mention) -> bool:
    """Whether it counts what the question counts, or is said of a name that the question has."""
    before, after = reply.clause(one)
    named = stems(" ".join(re.findall(r" ([A-Z][a-z]+)", reply.question)))
    is_part = cues.ASIDE_JUST_BEFORE.search(before) and not before.endswith("from ")
    is_named = named & stems(f"{before} {after}") and not named & stems(reply.text[: one.start - len(before)])
    return (
        bool(_is_counted(after, reply.question) and not is_part) if _COUNTED.search(reply.question) else bool(is_named)
    )


def _is_counted(after: str, question: str) -> bool:
    """In “33 of 52 weeks”, both count weeks."""
    counted, after = _COUNTED.search(question), re.sub(r"^ (?:out )?of (?:\w+ )?[0-9][0-9,]*", "", after)
    return bool(counted and stems(counted[1]) & stems(" ".join(after.split()[:2])))


def _is_an_aside(reply: Reply, one: Mention) -> bool:
    """Such as a part of a sum, last year's figure or the runner-up."""
    before, after = reply.clause(one)
    if (
        (reply.is_in_brackets(one) and not reply.is_bold(one))
        or before.endswith("#")
        or (re.search(r"\bp [<=] $", before) and not re.search(r"\bp\b", reply.question))
        or _OPERATOR_AFTER.match(reply.text, one.end)
        or _OPERATOR_BEFORE.search(before)
    ):
        return True
    said = [
        found[0].strip().casefold()
        for found in (*cues.ASIDE_BEFORE.finditer(before), *cues.ASIDE_AFTER.finditer(after))
    ]
    is_in_passing = any(words not in reply.question.casefold() for words in said)
    earlier, clause = reply.text[: one.start - len(before)], f"{before} {after}"
    is_first_to_the_point = cues.has_the_point(clause, reply.question) and not cues.has_the_point(
        earlier, reply.question
    )
    if is_in_passing and earlier.strip() and is_first_to_the_point and not one.is_a_name:
        is_in_passing = False
    is_for_comparison = re.match("For (?:comparison|reference|context)", reply.at(reply.sentence(one.start)))
    is_in_passing = bool(is_in_passing or is_for_comparison or cues.is_about_another(clause, reply.question))
    return bool(is_in_passing or cues.ASIDE_JUST_BEFORE.search(before)) and not reply.is_bold(one)


def _fit(reply: Reply, one: Mention) -> float:
    """How much its clause speaks to the question. What follows a preposition is seldom the point."""
    before, after = reply.clause(one)
    question, said = re.sub(r"\(.*?\)", "", reply.question), stems(f"{before} {after}")
    return (
        len(stems(question) & said)
        + 5 * cues.has_the_point(f"{before} {after}", question)
        + 2 * _is_counted(after, question)
        + after.startswith(" in total")
        + 0.5 * bool(cues.STATEMENT.search(before))
        - 1.25
        * bool(cues.PREPOSITION.search(before) and not re.search("(?:came|rose|fell|grew|amount\\w+) to $", before))
    )
