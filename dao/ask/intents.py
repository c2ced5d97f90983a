"""Picks the intent of a question by the cues in rules/, or declines it. A wrong answer is worse than none."""

import re
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any, Literal, NamedTuple

import yaml

from dao.ask.language import Language

Scope = Literal["run", "task", "against", "cohort"]

_STRENGTHS = {"sure": 10.0, "strong": 7.0, "fair": 4.0, "weak": 2.0}
# Each word that no rule knows asks for this much more evidence, since it may be what the question is really about.
_UNKNOWN_WORD = 2.4
# Words such as “score” turn up in questions about anything, so a narrower intent wins a close call.
_BROAD = 0.9
_ABOUT_RERUNS = (
    "cohort, guidance, guided, steering, hint, nudge, rerun, control (run|group|arm), 指导, 引导, 重跑, 对照"
)
_CLEAR_LEAD = 0.15
_CLAUSE_END = re.compile(
    r"(?:[.!;:]|, (?:so|and|but)|,(?= (?:what|which|how|where|when|why|did|can|could|I need)\b)| -+) +"
)
_ASKS = re.compile(r"\s*(?:who|what|which|how|why|where)\b", re.IGNORECASE)
_NEAREST = 3


@dataclass(frozen=True)
class Intent:
    name: str
    example: str
    needs: str | None
    is_broad: bool
    cues: list[tuple[str | None, float, re.Pattern[str]]]
    """The scope in which each counts, its strength and its pattern."""

    def evidence(self, text: str, scopes: set[str | None]) -> float:
        """The strongest cue, and a little for each other one, which settles ties."""
        found = [strength for scope, strength, cue in self.cues if scope in scopes and cue.search(text)]
        return max(found) + (sum(found) - max(found)) / 10 - _BROAD * self.is_broad if found else 0.0


class IntentMatch(NamedTuple):
    intent: str | None
    nearest: list[Intent]
    evidence: float


class _Rules(NamedTuple):
    language: Language
    run: list[Intent]
    cohort: list[Intent]
    declined: re.Pattern[str]
    subject: re.Pattern[str]
    about_reruns: re.Pattern[str]


def read_question(question: str, scope: Scope) -> IntentMatch:
    """People often give their reason first, so the last clause decides where it is clear on its own."""
    rules = _rules()
    text, unknown = rules.language.read(question)
    scopes: set[str | None] = {None, scope, "task" if " taskid " in text else None}
    is_cohort = scope == "cohort" or (scope != "against" and bool(rules.about_reruns.search(text)))
    intents = rules.cohort if is_cohort else rules.run
    *lead_in, last = _CLAUSE_END.split(question.strip())
    if len(" ".join(lead_in).split()) > 3 and len(last.split()) >= 3 and not _ASKS.match(question):
        clause = rules.language.read(last)
        reading = _weigh(*clause, intents, scopes)
        if rules.declined.search(clause[0]) or (reading.intent and reading.evidence > _STRENGTHS["fair"] + 1):
            return reading
    return _weigh(text, unknown, intents, scopes)


def _weigh(text: str, unknown: int, intents: list[Intent], scopes: set[str | None]) -> IntentMatch:
    rules = _rules()
    ranked = sorted(((intent.evidence(text, scopes), intent) for intent in intents), key=lambda pair: -pair[0])
    (best, intent), (second, _) = ranked[:2]
    usual = [other for other in intents if other.needs == ("against" if "against" in scopes else None)]
    hinted = [other for evidence, other in ranked if evidence]
    nearest = list({other.name: other for other in [*hinted, *usual]}.values())[:_NEAREST]
    # A question about one task may well name the things in that task's data.
    is_about_data = rules.subject.search(text) and not (best > _STRENGTHS["strong"] + 2 and "task" in scopes)
    # In a long question, one common word says little.
    needed = max(_UNKNOWN_WORD * (unknown + 0.4), min(len(text.split()) / 2, _STRENGTHS["fair"] + 1))
    if rules.declined.search(text) or is_about_data or best < needed or best - second < _CLEAR_LEAD:
        return IntentMatch(None, nearest, best)
    if "task" in scopes and intent.name in ("passed_tasks", "failed_tasks"):
        return IntentMatch("score", nearest, best)
    is_a_change = "against" in scopes and intent.name == "configuration"
    return IntentMatch("what_changed" if is_a_change else intent.name, nearest, best)


def is_a_word_of_the_rules(word: str) -> bool:
    return word.isalpha() and not _rules().language.read(word)[1]


def all_intents() -> list[Intent]:
    return [*_rules().run, *_rules().cohort]


@cache
def _rules() -> _Rules:
    def load(name: str) -> Any:
        return yaml.safe_load((Path(__file__).with_name("rules") / f"{name}.yaml").read_text("utf-8"))

    words, run, declined = load("words"), load("run"), load("declined")
    language = Language(words["classes"], words["same_as"], set(words["uninflected"].split()))
    language.ordinary_words = set(map(language.stem, words["ordinary"].split()))

    def intent(name: str, rule: dict[str, Any]) -> Intent:
        like = run.get(rule.get("like"), {})
        groups = [(None, rule), (None, like), ("task", rule.get("task", {})), ("against", rule.get("against", {}))]
        cues = [
            (scope, strength, language.pattern(group[label]))
            for scope, group in groups
            for label, strength in _STRENGTHS.items()
            if label in group
        ]
        return Intent(name, rule["example"], rule.get("needs"), rule.get("broad", False), cues)

    subject = declined.pop("subject")
    return _Rules(
        language,
        [intent(*entry) for entry in run.items()],
        [intent(*entry) for entry in load("cohort").items()],
        language.pattern(", ".join(declined.values())),
        language.pattern(subject),
        language.pattern(_ABOUT_RERUNS),
    )
