import json
import random
from decimal import Decimal

import openpyxl
import pytest

from dao.datasets.layouts import DatasetChoice
from dao.evaluation.stored import load_evaluation
from dao.metrics.answer import METRIC
from dao.metrics.metric import Case, MetricSettings
from dao.tables.answers import DatasetGold, Prediction
from dao.tables.table import Table
from dao.tables.tolerance import read_tolerance
from tests.decisions.authored import answering
from tests.project import write
from tests.questions import json_lines, score, scores

RIGHT, WRONG, LOOK = "right", "wrong", "needs_a_look"
COUNT, SHARE, CITY = "How many orders came in 2023?", "What percentage was late?", "Which city sold most?"
CASES = [
    (COUNT, "4239.2", {"4239.23": RIGHT, "It is about 4,239.23.": RIGHT, "4239.26": WRONG}),
    (COUNT, "0.304", {"0.296": WRONG, "0.3041": RIGHT}),
    (COUNT, "1234", {"$1,234.00": RIGHT, "There were 1,234 orders in 2023, up from 980.": RIGHT, "About 1234.2 came.": WRONG}),
    (COUNT, "5", {"There were 25.": WRONG, "It is -5.": WRONG, "Five orders came.": RIGHT, "In Q5, none.": WRONG}),
    (COUNT, "5", {"Either 5 or 6.": LOOK, "It is not 5.": LOOK, "More than 5 came.": LOOK, "7 orders, up from 5.": LOOK}),
    (COUNT, "5", {"I found 8 rows. 3 repeat, which leaves 5.": RIGHT, "I found 5 rows.\nFinal answer: 3": LOOK}),
    (COUNT, "0", {"No orders came in 2023.": RIGHT, "I have no data on that.": WRONG}),
    ("What was the profit?", "500", {"We made a loss of $500.": WRONG, "It was $500.": RIGHT}),
    ("What was the profit?", "-500", {"We made a loss of $500.": RIGHT}),
    (COUNT, "1", {"No one knows.": WRONG, "Only one came.": RIGHT}),
    (SHARE, "0.12", {"12%": RIGHT, "12% were late (6 of 50).": RIGHT, "It is 12.": WRONG}),
    (CITY, "São Paulo", {"Sao Paulo sold most.": RIGHT, "Sa\u0303o Paulo sold most.": RIGHT}),
    (CITY, "Zu\u0308rich", {"Zürich": RIGHT, "Zürich sold most.": RIGHT}),
    (CITY, "St. Mary-le-Bow", {"St Mary–le–Bow sold most.": RIGHT}),
    (COUNT, "208", {"208 of your 220 orders came.": RIGHT, "We had 208 of 220 orders.": RIGHT, "220 of your 208 orders came.": LOOK}),
    ("What did it close at?", "58.20", {"It closed at $58.2, down $0.35.": RIGHT}),
    ("What was the revenue?", "$4.2M", {"It was $4,187,300.": RIGHT, "It was $4,260,000.": WRONG}),
    ("Is it approved?", "Y", {"Yes, since March.": RIGHT, "No.": WRONG}),
    ("Which truck cost most?", "TRK-117", {"Vehicle TRK-117 cost most.": RIGHT}),
    ("What is the ratio?", "0.12", {"It is 12%.": LOOK}),
    (CITY, "York", {"  YORK ": RIGHT, "York sold most, ahead of Leeds.": RIGHT, "New York sold most.": WRONG}),
    (CITY, "York", {"Leeds sold most, followed by York.": LOOK, "Probably york or leeds.": LOOK}),
    ("Did sales rise?", "yes", {"True": RIGHT, "Yes, by 4%.": RIGHT, "No, they fell.": WRONG, "Sales fell a lot.": LOOK}),
    ("When was it?", "2024-03-05", {"On March 5th, 2024.": RIGHT, "5 Mar 2024": RIGHT, "03/05/2024": LOOK, "On 3 May 2024.": WRONG}),
    ("Which cities?", ["Oslo", "Lima"], {"lima, oslo": RIGHT, "- Lima\n- Oslo": RIGHT, "Only Oslo did.": WRONG, "Oslo, Rome and Lima.": LOOK}),
    ("Which cities?", "Oslo, Lima", {"They are Lima and Oslo.": RIGHT, "| city |\n|---|\n| Oslo |\n| Lima |": RIGHT}),
    *(
        ("Which cities?", gold, {"Rome, Lima and Oslo.": RIGHT, "- Lima\n- Oslo\n- Rome": RIGHT, "Oslo and Lima.": WRONG})
        for gold in ("Oslo, Lima and Rome", "Oslo, Lima, and Rome", "Oslo\nLima\nRome", "- Oslo\r\n- Lima\r\n- Rome")
    ),
    ("Which cities?", "Oslo and Lima", {"Lima and Oslo.": RIGHT, "Oslo, Lima and Rome.": LOOK}),
    ("Which country?", "Trinidad and Tobago", {"It is Trinidad and Tobago.": RIGHT, "It is Trinidad.": WRONG}),
]  # fmt: skip


def verdict(question, gold, reply, tolerance=None):
    table = Table.from_rows(["answer"], [[one] for one in gold] if isinstance(gold, list) else [[gold]])
    wanted = DatasetGold(table, tolerance=read_tolerance(tolerance or ""))
    return METRIC.score(
        Case(question, wanted, Prediction(Table.from_rows(["a"], [[reply]])), None, MetricSettings(metric="answer"))
    )


@pytest.mark.parametrize(("question", "gold", "replies"), CASES)
def test_the_value_that_a_reply_gives(question, gold, replies):
    found = {reply: verdict(question, gold, reply) for reply in replies}
    assert {
        reply: RIGHT if one.score else LOOK if one.cause == LOOK else WRONG for reply, one in found.items()
    } == replies


def test_a_list_in_one_cell_of_gold_is_held_against_the_rows_of_a_query(project):
    fruit, all_three = "SELECT name FROM items WHERE kind = 'fruit'", "SELECT name FROM items WHERE id < 4"
    golds = [
        "Apple and Pear",
        "apple & pear",
        "apple\npear",
        "1. apple\n2. pear",
        "pear;\u00a0apple",
        "pear\u00a0and  apple",
    ]
    cases = [(None, sql, {"answer": gold}) for gold in golds for sql in (fruit, all_three)]
    cases += [
        (None, "SELECT 'Chile' UNION SELECT 'Trinidad and Tobago'", {"answer": gold})
        for gold in ("Chile, Trinidad and Tobago", "Chile and Trinidad and Tobago", "Trinidad and Tobago and Chile")
    ]
    assert scores(score(project, cases)) == [1, 0] * len(golds) + [1] * 3
    shown = project.dao("show", "p", "task_12").stdout
    assert "Trinidad and Tobago" in shown.partition("= equal")[2] and "trinidad" not in shown


def test_a_percentage_in_a_workbook_is_read_as_it_is_shown(project):
    book = openpyxl.Workbook()
    book.active.append(["question", "answer"])
    cells = [(0.218, "0.0%"), (0.5, "0.00%"), (0.07, "0%"), (21.8, '0.0"%"'), (0.218, "0.000")]
    for number, (value, layout) in enumerate(cells, 2):
        book.active.append([f"What percentage was late in week {number}?", value])
        book.active.cell(number, 2).number_format = layout
    book.save(sheet := project.root / "q.xlsx")
    dataset = DatasetChoice(sheet).open()
    golds = [dataset.gold(task_id, False).table.columns[0][0] for task_id in dataset.task_ids]
    assert golds == ["21.8%", "50.00%", "7%", "21.8%", "0.218"]
    assert [verdict(SHARE, golds[0], reply).score for reply in ("21.839", "0.218", "21.8%", "21", "2.18")] == [
        1,
        1,
        1,
        0,
        0,
    ]


def test_what_was_assumed_or_is_ambiguous_is_named():
    assert verdict(SHARE, "0.12", "It is 12%.").sentence == "It gives “12%” as its answer, taken as 0.12."
    assert "03/05/2024 is ambiguous" in verdict("When?", "2024-03-05", "03/05/2024").sentence


def test_a_number_beyond_its_tolerance_never_passes_and_one_within_does():
    chance = random.Random(17)
    forms = [
        "{}",
        "The total is {}.",
        "**{}** in all, over 2023.",
        "Of 7 regions I summed 3.\nAnswer: {}",
        "It comes to {} (see above).",
    ]
    for _ in range(400):
        places = chance.choice([0, 0, 1, 2, 4])
        gold, tolerance = Decimal(chance.randint(-(10**7), 10**7)).scaleb(-places), chance.choice([None, "0.5", "1%"])
        reach = {None: Decimal(5).scaleb(-places - 1) * bool(places), "0.5": Decimal("0.5"), "1%": abs(gold) / 100}[
            tolerance
        ]
        sign, form, spelling = chance.choice([-1, 1]), chance.choice(forms), chance.choice(["f", ",f"])
        near, far = (
            gold + sign * step
            for step in (reach * chance.randint(0, 9) / 10, reach + Decimal(1).scaleb(-chance.randint(-3, 4)))
        )
        scores = [
            verdict("What is the total?", f"{gold:f}", form.format(format(one, spelling)), tolerance).score
            for one in (near, far)
        ]
        assert scores == [1, 0], (gold, tolerance, near, far, form)


def test_tolerances_a_look_and_a_judge(project, judge):
    write(project.root / "q.csv", "question,answer,tolerance\nA?,100,\nB?,100,0\nC?,5,\nD?,5,\nE?,5,\n")
    replies = ["It is 100.5.", "It is 100.5.", "5 or 6.", "Maybe 5, sure thing.", "Maybe 5."]
    json_lines(project.root / "p.jsonl", [{"id": n, "answer": reply} for n, reply in enumerate(replies)])
    project.dao("import", "p.jsonl", "--dataset", "q.csv")

    def scores(*words):
        project.dao(*words)
        return [row.final_score for row in load_evaluation(project.open("p")).tasks.values()]

    assert scores("eval", "p", "--tolerance", "1%") == [1, 0, 0, 0, 0]
    assert "not to columns" in project.dao("eval", "p", "--metric", "columns", "--tolerance", "1", status=2).stderr
    assert scores("review", "add", "p", "task_2", "--answer-right") == [1, 0, 1, 0, 0]
    assert "needs a model" in project.dao("eval", "p", "--judge", status=2).stderr
    judge.replies = [answering(truth=lambda text: 0.95 if "sure thing" in text else 0.5)]
    project.agent(model=judge.model())
    assert scores("eval", "p", "--judge", "--agent", "agent.yaml") == [0, 0, 1, 1, 0] and len(judge.requests) == 2
    assert "The judge, asked-model, found it right." in project.dao("show", "p", "task_3").stdout
    assert "A reviewer or a judge decided 2 answers." in project.dao("pack", "p", "--zip", "p.zip").stdout
    assert "task_4: Needs a look" in project.dao("explain", "p", "task_4").stdout
    project.dao("verify", "p.zip")

    trace = project.trace("task_2", "p")
    write(project.runs / "p/task_2/trace.json", json.dumps(trace).replace("5 or 6", "5 or 7"))
    assert scores("eval", "p") == [0, 0, 0, 1, 0]
