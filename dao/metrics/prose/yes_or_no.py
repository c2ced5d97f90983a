"""Whether a reply says yes or no: in so many words, or by stating what was asked."""

import re

from dao.metrics.prose.cues import is_negative, stems
from dao.metrics.prose.reply import Reply

_YES, _NO = "yes|true|yep|yeah|correct|indeed|affirmative|absolutely", "no|false|nope|negative|incorrect"
_OPENS_A_CLAUSE = r"\A\W*|(?<=[:,—] )|(?<=—)|(?<=is |so )|(?<=[.!\n]\s)"
_STANDS_ALONE = r"\s*(?:[^\w\s]|\Z|\n)| (?:it|there|they|we|and|or)\b"
_YES_OR_NO = re.compile(rf"(?:{_OPENS_A_CLAUSE})(?:({_YES})|({_NO}))(?={_STANDS_ALONE})", re.IGNORECASE)
_SHORT = re.compile(
    r"(?:it|they|there|we|he|she) \w+(?:n't| not)?(?:\W*|[:,;—].*)|"
    r"(?:not (?:quite|yet|all|every)|nobody|none|no one)\b.*",
    re.IGNORECASE,
)
_EMPHASIS = re.compile(r"\b(?:did|does|do|indeed)\b", re.IGNORECASE)


def truth_in(reply: Reply) -> bool | None:
    """None if it says both, or neither."""
    if reply.doubts or re.search(r"\byes (?:and|or) no\b", reply.text, re.IGNORECASE):
        return None
    found = [*_YES_OR_NO.finditer(reply.text)]
    said = {bool(one[1]) for one in [one for one in found if one.start(one.lastindex or 0) in reply.marked] or found}
    if said:
        return said.pop() if len(said) == 1 else None
    first, asked = (
        reply.at(reply.sentence(0)).strip(),
        stems(re.sub(r"\b(?:(?:between|from|in) [0-9]|than ).*", "", reply.question)),
    )
    is_denial = is_negative(first.partition(", with ")[0]) and not is_negative(reply.question)
    # “Sales fell in March” has most words of “Did sales rise in March?”, so a plain yes needs them all.
    needed = 0.6 if is_denial else 0.75 if _EMPHASIS.search(first) else 1
    if is_denial and re.match("There (?:are|were|is|was) no ", first) and " there " in reply.question:
        needed = 0.3
    if is_denial and stems(" ".join(re.findall(r"(?:\bnot|n't)((?: \w+){1,2})", first))) & asked:
        needed = 0.3
    return (
        not is_denial
        if _SHORT.fullmatch(first) or (asked and len(asked & stems(first)) >= needed * len(asked))
        else None
    )
