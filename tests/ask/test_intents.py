"""A model wrote and labelled these questions after the rules, without sight of them. Don't tune the rules on them."""

import json
from collections import Counter
from pathlib import Path

from hypothesis import given
from hypothesis import strategies as st

from dao.ask.intents import all_intents, read_question


def test_accuracy_on_unseen_questions():
    cases = [
        json.loads(line) for line in Path(__file__).with_name("unseen_questions.jsonl").read_text("utf-8").splitlines()
    ]
    outcomes = Counter()
    for case in cases:
        intent = read_question(case["q"], case["scope"]).intent
        outcomes[
            "right" if intent in (case["intent"], *case.get("also", ())) else "wrong" if intent else "declined"
        ] += 1
    # The questions are older than these three, so they show only that those take none of the others'.
    assert {"by_group", "trust", "doubtful_gold", *(case["intent"] for case in cases)} == {
        None,
        *(intent.name for intent in all_intents()),
    }
    assert len(cases) == 300
    assert outcomes["right"] >= 0.9 * len(cases), outcomes
    assert outcomes["wrong"] <= 0.02 * len(cases), outcomes


@given(st.text(max_size=200), st.sampled_from(["run", "task", "against", "cohort"]))
def test_any_text_gets_an_intent_or_three_suggestions(text, scope):
    assert len(read_question(text, scope).nearest) == 3


def test_plain_wordings_are_known_and_what_needs_a_filter_or_a_guess_is_declined():
    expected = {
        "did it pass?": "score",
        "biggest problem?": "why_failed",
        "which tasks got no answer?": "why_failed",
        "how many tasks are there?": "status",
        **dict.fromkeys(["what's the median score?", "how many tasks scored above 0.5?", "would gpt-5 do better?"]),
    }
    assert {question: read_question(question, "run").intent for question in expected} == expected
