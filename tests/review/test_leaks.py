import pytest
from hypothesis import given
from hypothesis import strategies as st

from dao.review.leaks import leaked_values


@pytest.mark.parametrize(
    ("gold", "guidance"),
    [
        ("53792", "It is 53,792."),
        ("53792", "about $53 792 in all"),
        ("53792.0", "(53792)"),
        ("42", "答案是４２个"),
        ("729.8658", "roughly 729.87"),
        ("729.8658", "roughly 730"),
        ("729.8658", "etwa 729,87"),
        ("0.5", "use .5"),
        ("53792", "USD53792"),
        ("53792", "Rs.53792"),
        ("0.375", "37.5%"),
        ("-17.25", "minus 17.25"),
        ("50.862", "50.86%"),
        ("1200000", "1.2e6"),
        ("7", "There are seven."),
        ("234", "either 1,234"),
        ("Los Angeles", "think of LOS\n  ANGELES"),
        ("N742PS", "don't forget n742ps!"),
        ("AS", "the carrier is AS"),
        ("北京", "应该是北京市"),
        ("2013-02-08", "the blizzard of February 8th"),
        ("2013-02-08", "see 2/8/2013"),
        ("C++", "it is c++"),
    ],
)
def test_a_given_away_value_is_found(gold, guidance):
    assert leaked_values(guidance, "What is it?", ["other", gold]) == [gold]


@pytest.mark.parametrize(
    ("gold", "guidance", "question"),
    [
        ("JFK", "Filter on JFK.", "How many flights left jfk?"),
        ("2013", "Only 2013.", "Which year had most, 2012 or 2013?"),
        ("5", "Use the limit of 25, column x5, and 5.5.", "?"),
        ("7.4", "Take the top 7.", "?"),
        ("AS", "Treat it as text.", "?"),
        ("ann", "Plan the join.  Planning helps.", "?"),
        ("1", "Return one row.", "?"),
        ("", "Anything.", "?"),
        ("null", "Mind null values.", "?"),
        ("-", "A - B", "?"),
        ("1e999999999", "100", "?"),
    ],
)
def test_what_is_no_leak(gold, guidance, question):
    assert leaked_values(guidance, question, [gold]) == []


@given(
    st.text(st.characters(categories=["L", "N"]), min_size=5, max_size=20)
    | st.decimals(allow_nan=False, allow_infinity=False).map(str)
)
def test_any_quoted_value_is_found_unless_the_question_has_it(value):
    assert leaked_values(f"Answer “{value}”.", "?", [value]) == [value]
    assert leaked_values(f"Answer “{value}”.", f"Is it “{value}”?", [value]) == []
