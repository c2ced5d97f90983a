"""The English words that tell what part a value plays in a sentence."""

import calendar
import re


def _any_of(words: str, before: str = r"\b", after: str = r"\b") -> re.Pattern[str]:
    return re.compile(f"{before}(?:{words.replace(', ', '|')}){after}", re.IGNORECASE)


_FILLERS = r"the|a|an|all|about|around|roughly|approximately|just|only|total|of|some|its|their|last \w+'s"
_UP_TO_THE_VALUE = rf"(?: (?:{_FILLERS}))* ?[~≈\"“']?$"

MARKER = re.compile(r"\b(?:answer|result)(?: to [^.:\n]{1,40}?)?(?: is\b|\"?:| =)|^A:", re.IGNORECASE | re.MULTILINE)
STATEMENT = _any_of("is, was, are, were, averag(?:es?|ed), totals?, ^", after=_UP_TO_THE_VALUE)
PREPOSITION = _any_of("in, to, for, on, with, over, by, during, since, under, through", after="(?: the)? $")
ASIDE_JUST_BEFORE = _any_of(
    r"(?:out of|of (?:the|all|their|its|y?our)|among|across|against|over the)(?: [a-z]+){0,2}, from, than,"
    r" versus, vs\.?, per, within, top, (?<!s )last, past, first, next, step, row, id, no\., behind, to its, ^of,"
    r" ^(?:up|down|or (?:just )?(?:over|under))",
    after=_UP_TO_THE_VALUE,
)
ASIDE_BEFORE = _any_of(
    r"followed by, ahead of, compared (?:with|to), based on, (?:ex|in)cluding, exclude[sd], ignoring, ignored, after,"
    r" despite, unlike, beating, beat(?! .* in $),"
    r" edging, surpassing, overt(?:aking|ook), outs(?:elling|old), outperform\w+,"
    r" runner-up, next (?:\w+est|best|is|was|came), previous\w*, prior, earlier, initial\w*, at first, originally, raw,"
    r" naive\w*, unadjusted, (?<!that )(?<!it )would,"
    r" second[- ](?:\w+est|most|best), for (?:comparison|reference|context), then(?= $),"
    r" of (?:which|whom|these|those|them),"
    r" remaining, the rest, a further, times the, another, other, close behind, second place,"
    r" ^\s*(?:while|whereas|although|though|because|note|if)"
)
ASIDE_AFTER = _any_of(
    r"(?:came|comes|is|was|ranks|ranked|close|placed|finished|distant|in) (?:second|third|fourth|next), runner-up,"
    r" alone, used to, second to, behind, trail\w+, follow(?:s|ed)(?! by), last (?:year|month|quarter|week|season),"
    r" ago, (?:year|month) (?:before|earlier),"
    r" before \w+(?:ing|s), (?:were|was) (?:excluded|removed|dropped|ignored)"
)
CONCLUSION = _any_of(
    "so, therefore, thus, hence, giv(?:es|ing), leav(?:es|ing), yield(?:s|ing), comes? (?:out )?to, adds? up to,"
    r" works? out (?:to|at), for an? \w+ of, resulting in, making, equals, that makes, i get, brings, [=≈→],"
    " an? (?:difference|gap|variance|total|net \\w+) of, together, combined, altogether, totall?ing",
    before=r"(?<!\w)",
    after=r"(?!\w)[^0-9]*$",
)
ADJUSTMENT = _any_of("after, once, removing, subtracting, net of, however, but", before=r"(?:^|[,;] )")
SECOND_THOUGHT = _any_of(
    r"actually, wait, correction, corrected, on second thought, re-?check\w*, mistake, sorry, revised"
)
ADDITION = _any_of("also, as well, too, additionally, in addition, along with, plus")
NEGATION = _any_of(r"not, never, neither, nor, cannot, no longer, rather than, instead of, except, \w+n't")
DENIAL_AFTER = re.compile(
    r" ?(?:\w+ )?(?:is|was|are|were|would be|did|does|do|ha[sd]|have)(?:n't| not| never| wrong| incorrect)\b",
    re.IGNORECASE,
)
BOUND_BEFORE = _any_of(
    "(?:more|less|fewer|greater|higher|lower) than, at (?:least|most), (?<!adds )(?<!add )up to,"
    " between, before, ^(?:over|under),"
    " (?:is|was|are|were|just|well|slightly|little|bit|has|have|had) (?:over|under|above|below|after)",
    after=" $",
)
BOUND_AFTER = re.compile(r"\+| or (?:more|less|fewer|so)\b")
CHOICE = re.compile(r",? ?(?:if (?:\w+,? ){1,6}|(?:\w+ ){0,2})(?:or|and/or)(?: \w+){0,2} ?|[-/]| ?– ?")
DOUBT = _any_of(
    "either, candidates? (?:are|is), tied?, maybe, perhaps, possibly, might be, could be, may be, depend(?:s|ing),"
    " not sure, unsure, unclear, guess,"
    r" (?:can't|cannot|couldn't|could not|unable to|not able to) (?:\w+ )?(?:determine|tell|say|confirm|verify|answer"
    "|compute|calculate|access|run), (?:don't|do not) (?:know|have access), failed to,"
    " no (?:data|access|way|information)"
)
CONTRAST = _any_of("but, however, actual, currently, now, instead, in fact, really, net of, true, real")
REFUSAL = _any_of(
    r"i (?:can't|cannot|couldn't|could not|don't|do not|am unable), i'm (?:unable|not able), i(?:'d| would) need"
)
FALL = _any_of(
    r"fell, fall\w*, drop\w*, declin\w+, decreas\w+, down, los[est]\w*, shr[aiu]nk, deficit, reduc\w+, differ\w+"
)
FALL_BY = _any_of(
    "(?:fell|dropped|declined|decreased|shrank|down)(?: by)?, (?:loss|deficit|decline|decrease) of", after=" $"
)
_HIGH = _any_of(
    "(?<!at )most(?! recent), highest, largest, biggest, greatest, best, top, longest, leads?, led, winner, peak(?:ed)?"
)
_LOW = _any_of("(?<!at )least, lowest, fewest, smallest, worst, shortest, bottom")
MONTH = re.compile("|".join(calendar.month_name[1:]))
_PERIODS = (_any_of("(?:19|20)[0-9]{2}"), _any_of("q[1-4]"), MONTH)
_COMMON = _any_of(
    "what, which, who, when, where, how, many, much, the, an?, of, in, on, at, to, for, by, with, is, was, are, were,"
    " be, been, do, does, did, ha(?:s|ve|d), there, we, our, us, it, its, that, this, and, or, any, all, i, you, they,"
    " as, from"
)
# Each finds the word that sets what is asked for apart from its neighbours. The first that fits counts.
_POINTS = (
    r"^how (?:many|much) .*?\b(?:were|was|are|is|got|been) (?:\w+ly )?(?!the )([a-z]+)",
    r"^what (?:percentage|share|fraction) of .*\b(?:were|was|are|is) ([a-z]+)",
    r"^how many ([a-z]+(?:ed|able|ive|al)) ",
    r"^how many (?:[\w-]+ ){1,3}?([a-z]{3,}ed)\b",
    r"^when (?:does|did|do|will|was|is) .* ([a-z]{3,})\W*$",
    r"\b(most|least|fewest|best|worst|first|last|[a-z]{3,}est)\b",
    r"^what (?:is|was|are|were) (?:the|our) (?!total)([a-z]+) [a-z]{3,}",
)


def stems(text: str) -> set[str]:
    """Of the words that carry meaning."""
    words = re.findall(r"\w+", _COMMON.sub(" ", text).casefold())
    return {re.sub(r"(?:ing|ed|es|e|s)$", "", word)[:6] for word in words if len(word) > 1}


def has_the_point(clause: str, question: str) -> bool:
    """Such as `escalated`, for “How many tickets were escalated?”"""
    point = next((stems(found[1]) for one in _POINTS if (found := re.search(one, question.casefold()[:500]))), set())
    return bool(point & stems(clause)) or _end_of(clause) == _end_of(question) != 0


def is_about_another(clause: str, question: str) -> bool:
    """Another year, quarter or month than was asked for, or the lowest for the highest."""
    periods = (({*kind.findall(clause)}, {*kind.findall(question)}) for kind in _PERIODS)
    return (
        any(said and asked and not said & asked for said, asked in periods) or _end_of(clause) * _end_of(question) < 0
    )


def _end_of(text: str) -> int:
    return bool(_HIGH.search(text)) - bool(_LOW.search(text))


def is_negative(text: str) -> bool:
    return bool(NEGATION.search(text) or re.search(r"\b(?:no|none|nobody)\b", text, re.IGNORECASE))
