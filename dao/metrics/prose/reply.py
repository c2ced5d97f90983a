"""A reply as plain text, with its sentences and clauses, and what its markup stressed."""

import re
from bisect import bisect_right
from functools import cached_property

from dao.metrics.prose import cues
from dao.metrics.prose.mentions import Mention

_SPELLINGS = str.maketrans({"−": "-", "‑": "-", "’": "'", "\r": "", "`": ""} | dict.fromkeys("\u00a0\u202f\u2009", " "))
_CODE = re.compile(r"```(?:\w*sql\w*|python)\b.*?(?:```|\Z)", re.DOTALL | re.IGNORECASE)
_BOLD = re.compile(r"\*\*([^*\n]+)\*\*|\\boxed\{([^{}\n]+)\}")
_ITALICS = re.compile(r"(?<![*\w])\*(\w[^*\n]*)(?<! )\*(?!\*)")
BULLET = re.compile(r"^[ \t]*(?:[-*•]|[0-9]{1,3}[.)])[ \t]+(?=\S)", re.MULTILINE)
_SENTENCE_END = re.compile(r"(?<!\b[A-Z])(?<!\b[DMS][rt])(?<!\bvs)(?<!approx)[.!?]+\s+(?![a-z])|\n+")
_CLAUSE_END = re.compile(r"[;:,] |[—()]| [-–] |\b(?:but|while|whereas|although|though|because|(?<!of )which|and)\b")
_BRACKETS = re.compile(r"\([^()\n]*\)")
_LONGEST_CLAUSE = 200


class Reply:
    def __init__(self, text: str, question: str) -> None:
        self.question, self._bold = question, list[range]()
        text = _CODE.sub("", text).translate(_SPELLINGS).strip()
        text = _ITALICS.sub(r"\1", BULLET.sub("• ", text) if len(BULLET.findall(text)) > 1 else text.removeprefix("- "))
        plain, done = "", 0
        for one in _BOLD.finditer(text):
            plain += text[done : one.start()]
            self._bold.append(range(len(plain), len(plain := plain + (one[1] or one[2]))))
            done = one.end()
        self.text = plain + text[done:]
        self._starts = [0, *(one.end() for one in _SENTENCE_END.finditer(self.text)), len(self.text) + 1]
        self.ends_of_bold = {span.stop for span in self._bold}
        self._brackets = [range(*one.span()) for one in _BRACKETS.finditer(self.text)]

    @cached_property
    def marked(self) -> range:
        """What follows the last “Answer:”, to the end of its sentence."""
        markers = [*cues.MARKER.finditer(self.text)]
        if not markers:
            return range(0)
        start = len(self.text) - len(self.text[markers[-1].end() :].lstrip())
        return range(start, self.sentence(start).stop)

    @cached_property
    def doubts(self) -> list[int]:
        """Where it voices one, in words that are not the question's."""
        found = cues.DOUBT.finditer(self.text)
        return [one.start() for one in found if one[0].casefold() not in self.question.casefold()]

    def sentence(self, place: int) -> range:
        number = bisect_right(self._starts, place)
        return range(self._starts[number - 1], self._starts[number])

    def at(self, span: range | Mention) -> str:
        return self.text[span.start : span.stop if isinstance(span, range) else span.end]

    def clause(self, one: Mention) -> tuple[str, str]:
        """Its words before the mention, and after. A label such as `Total:` is part of it."""
        sentence = self.sentence(one.start)
        before = self.text[max(sentence.start, one.start - _LONGEST_CLAUSE) : one.start]
        after = self.text[one.end : min(sentence.stop, one.end + _LONGEST_CLAUSE)]
        before = _BRACKETS.sub(lambda found: "_" * len(found[0]), before)
        ends = _CLAUSE_END.finditer(before.removesuffix(": "))
        starts = [0, *(end.start() if end[0].isalpha() else end.end() for end in ends)]
        return before[starts[-1] :], _CLAUSE_END.split(after)[0]

    def is_bold(self, one: Mention) -> bool:
        """A whole sentence in bold stresses no part of it."""
        return any(one.start in span and len(span) < one.end - one.start + 30 for span in self._bold)

    def is_in_brackets(self, one: Mention) -> bool:
        return any(one.start in span for span in self._brackets)
