"""Brings a typed question and the rules' cues into one plain form: lower case, no inflection, typos mended."""

import difflib
import re
import unicodedata
from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass, field

_CUE_PART = re.compile(r"\\[a-zA-Z]|\{[0-9,]+\}|[a-z][a-z0-9]*")
_CHINESE = re.compile(r"[\u3400-\u9fff]")
_TOKEN = re.compile(r"[\u3400-\u9fff]+|[^\W_\u3400-\u9fff]+")
_SYMBOLS = {
    r"\btask[ _#-]*(?:no\.? ?|number )?[0-9]+|(?:任务|第) ?[0-9]+ ?题?|#[0-9]+": " taskid ",
    r"\b(?:execute|run|read|list|describe|inspect|search|get)_\w+": " toolname ",
    r"n't\b": " not",
    r"\b(what|how|where|that|it|there|who)'s\b": r"\1 is",
    r"\b(how|what|why|where)'d\b": r"\1 did",
    r"'ll\b": " will",
    r"'(?:s|d|re|ve|m)\b": "",
    r"\bw/o\b": "without",
    r"[-=]+>|→": " to ",
    r"\$": " dollar ",
    r"%": " percent ",
    r"\b1\.0+\b": "1",
    r"\b0\.0+\b": "0",
    r"\b(?![01]\b(?!\.[0-9]))[0-9]+(?:\.[0-9]+)?\b": "num",
}
_KEYBOARD = ("qwertyuiop", "asdfghjkl", "zxcvbnm")
_LETTERS = "".join(_KEYBOARD)


@dataclass
class Language:
    classes: Mapping[str, str]
    same_as: Mapping[str, str]
    uninflected: Collection[str]
    cue_words: set[str] = field(default_factory=set)
    ordinary_words: set[str] = field(default_factory=set)

    def stem(self, word: str) -> str:
        if word in self.uninflected or len(word) <= 3:
            return word
        word = re.sub(r"(?<=..)ie[sd]$", "y", word)
        word = re.sub(r"(?<=[^s])s$|(?<=ss)es$", "", word)
        bare = re.sub(r"(?<=...)(?:ing|(?<!e)ed)$|(?<=...[^l])ly$", "", word)
        # A short word keeps its e, or “note” would be “not”.
        if bare != word and re.fullmatch(r"[^aeiou][aeiou][^aeiouwxy]", bare):
            return f"{bare}e"
        return re.sub(r"(?<=..)([^aeiouls])\1$|(?<=....)(l)l$", r"\1\2", re.sub(r"(?<=....)e$", "", bare))

    def pattern(self, cues: str) -> re.Pattern[str]:
        """Cues, parted by commas, as one expression over what `read` gives."""
        return re.compile("|".join(f"(?:{self._cue(cue.strip())})" for cue in re.split(r",(?![0-9])", cues)))

    def read(self, question: str) -> tuple[str, int]:
        """The question's words between spaces, and how many of them no rule knows."""
        text = unicodedata.normalize("NFKC", question).casefold().replace("’", "'")
        for symbol, meaning in _SYMBOLS.items():
            text = re.sub(symbol, meaning, text)
        words = [word for token in _TOKEN.findall(text) for word in self.same_as.get(token, token).split()]
        stems = [self._known(word) for word in words]
        plain = " ".join(stem or word for stem, word in zip(stems, words, strict=True))
        return f" {plain.replace('task num', 'taskid')} ", stems.count(None)

    def _cue(self, cue: str) -> str:
        if _CHINESE.search(cue):
            return cue.replace("$", " $")

        def stemmed(part: re.Match[str]) -> str:
            if not part[0][0].isalpha():
                return part[0]
            self.cue_words.add(stem := self.stem(part[0]))
            return stem

        cue = _CUE_PART.sub(stemmed, re.sub(r"\{([a-z]+)\}", lambda use: f"({self.classes[use[1]]})", cue))
        cue = re.sub(r" (\((?:[^()]|\([^()]*\))*[^ ]\))\? ", r" (?:\1 )?", cue)
        cue = re.sub(r"\((?!\?)", "(?:", cue).replace(" .. ", r" (?:\S+ ){0,6}?")
        # Every word is followed by a space, which a cue's end either has already or must find.
        return rf"(?:^|(?<= )){cue}(?:(?<= )|(?= ))"

    def _known(self, word: str) -> str | None:
        if _CHINESE.match(word):
            return word
        if (stem := self.stem(word)) in self.cue_words or stem in self.ordinary_words:
            return stem
        for slips in _slips(word) if 3 <= len(word) <= 20 and word.isalpha() else ():
            stems = [self.stem(self.same_as.get(slip, slip)) for slip in slips]
            for known in (self.cue_words, self.ordinary_words):
                if found := next((stem for stem in stems if stem in known), None):
                    return found
        near = difflib.get_close_matches(stem, sorted(self.cue_words), 1, 0.84) if 7 <= len(word) <= 20 else []
        return near[0] if near else None


def _slips(word: str) -> Iterator[list[str]]:
    """What the word may have been meant as, by kind of slip, the likeliest first."""
    cuts = [(word[:i], word[i:]) for i in range(len(word) + 1)]
    yield [start + rest[1] + rest[0] + rest[2:] for start, rest in cuts if len(rest) > 1]
    yield [start + start[-1] + rest for start, rest in cuts[1:]]
    # Not where that would only make up an ending, as in “carry” to “carrly”.
    yield [start + letter + rest for start, rest in cuts[1:] for letter in _LETTERS if (letter, rest) != ("l", "y")]
    yield [start + rest[1:] for start, rest in cuts[1:] if rest and (len(word) > 6 or start[-1] == rest[0])]
    if len(word) > 4:
        yield [start + letter + rest[1:] for start, rest in cuts[1:] if rest for letter in _mistaken_for(rest[0])]


def _mistaken_for(letter: str) -> str:
    row = next((row for row in _KEYBOARD if letter in row), letter)
    place = row.index(letter)
    return row[max(0, place - 1) : place + 2] + next((alike for alike in ("aeiouy", "csz") if letter in alike), "")
