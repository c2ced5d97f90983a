import csv
import json
import re
import shlex
from functools import cache
from urllib.parse import unquote_plus

import pytest

from dao import wording
from dao.actions.compare import cohort_of, compare_runs
from dao.ask.answering import Question, answer_intent, ask
from dao.ask.intents import all_intents
from dao.errors import DaoError
from dao.reading.disclosure import WITH_GOLD, WITHOUT_GOLD
from dao.reading.reader import ReaderCache, RunReader
from dao.reading.task_views import view_run
from tests.loop import SECRET_GOLD
from tests.project import ROOT, strict_json

INTENTS = [intent.name for intent in all_intents()]
# Not part of a name such as task_3, plan-1 or a digest.
FIGURE = re.compile(r"(?<![\w.-])[+-]?[0-9](?:[0-9,]*[0-9])?(?:\.[0-9]+)?(?![\w-])")


def follow(document, pointer):
    for key in pointer.split("/")[1:]:
        document = document[int(key) if isinstance(document, list) else key.replace("~1", "/").replace("~0", "~")]
    return document


def resolve(run, citation):
    """Reads a citation as docs/ask.md says, without any of dao's readers."""
    path, locator = run.path / citation.path, citation.locator
    text = path.read_text("utf-8")
    if path.suffix == ".csv":
        rows, (conditions, _, column) = list(csv.DictReader(text.splitlines(keepends=True))), locator.partition("#")
        for name, negated, value in re.findall(r"(\w+)(!?)=([^&]*)", conditions):
            rows = [row for row in rows if (row[name] == unquote_plus(value)) != bool(negated)]
        if not column:
            return len(rows) if path.name != "prediction.csv" else text
        cells = [row[column] for row in rows]
        return cells if conditions else sum(int(cell) for cell in cells if cell.isdigit())
    if step := re.fullmatch(r"step (\d+)", locator):
        return [int(step[1]), json.loads(text)["steps"][int(step[1]) - 1]]
    return follow(json.loads(text), locator)


def spellings(value):
    if isinstance(value, dict | list):
        return {
            str(len(value)),
            *(word for item in (value.values() if isinstance(value, dict) else value) for word in spellings(item)),
        }
    if isinstance(value, str) and not re.fullmatch(r"-?[0-9]+(\.[0-9]+)?(e-?[0-9]+)?", value):
        return set(FIGURE.findall(value)) | set(
            re.findall(r"[0-9]+", value) if re.match(r"\d{4}-\d\d-\d\dT", value) else ()
        )
    if value is None or isinstance(value, bool):
        return set()
    number = float(value)
    forms = (
        wording.number,
        wording.seconds,
        wording.percent,
        wording.signed,
        wording.p_value,
        *(f"{{:.{places}f}}".format for places in range(5)),
    )
    return {word for form in forms for word in FIGURE.findall(form(number))}


@cache
def printed_by(project, command_line):
    _, command, *references, _, _, runs_dir = shlex.split(command_line)
    assert runs_dir == str(project.runs)
    if command == "show":
        return view_run(ReaderCache(WITH_GOLD)(project.open(references[0]))).model_dump(mode="json")
    result = (
        compare_runs(references, project.runs)[0]
        if command == "compare"
        else cohort_of(project.open(references[0]), ReaderCache(WITH_GOLD))
    )
    return result.model_dump(mode="json")


def check_figures(project, run, answer):
    held = [resolve(run, citation) for citation in answer.citations]
    for derivation in answer.derivations:
        held.append(follow(printed_by(project, derivation.command), derivation.locator))
    known = {word for value in held for word in spellings(value)}
    stated = FIGURE.findall(re.sub(r"95% interval|between 0 and 1|at least 20", "", answer.answer))
    assert [figure for figure in stated if figure not in known] == [], answer.answer
    return len(stated)


def test_there_are_enough_intents_each_documented_and_reached_by_its_example(looped):
    cohort = [name for name in INTENTS if name.startswith("cohort_")]
    assert (len(INTENTS) - len(cohort), len(cohort)) == (31, 17)
    manual = (ROOT / "docs/ask.md").read_text("utf-8")
    for intent in all_intents():
        question = Question(
            intent.example, against=looped.open("other") if intent.needs else None, cohort=intent.name in cohort
        )
        assert ask(looped.open(), question, ReaderCache(WITH_GOLD)).intent == intent.name
        assert f"`{intent.name.removeprefix('cohort_')}`" in manual


@pytest.mark.parametrize("is_saved", [False, pytest.param(True, marks=pytest.mark.thorough)])
def test_each_citation_resolves_and_each_figure_is_held(looped, is_saved):
    for name in () if is_saved else ("rerun_comparisons.json", "cohort_guided_comparison.json"):
        for path in looped.runs.glob(f"*/{name}"):
            path.unlink()
    figures = derived = 0
    for run, baseline in (("r", None), ("other", None), ("other", "r"), ("r-plan-1", None)):
        facts = RunReader(looped.open(run), WITH_GOLD)
        for tasks in ([], ["task_3"]):
            for intent in INTENTS:
                answer = answer_intent(facts, intent, tasks, baseline and RunReader(looped.open(baseline), WITH_GOLD))
                figures += check_figures(looped, facts.run, answer)
                unsaved = [one for one in answer.derivations if not one.command.startswith("dao show")]
                derived += bool(unsaved) and intent != "confidence" and run != "r-plan-1"
    assert figures > 1500
    assert (derived == 0) == is_saved


@pytest.mark.parametrize(
    ("question", "scope", "words"),
    [
        ("whats the scroe", {}, "r scores 0.083 on 24 tasks"),
        ("why did Task 5 fail?", {}, "The answer is 0 where gold has 105"),
        ("任务5为什么错了", {}, "The answer is 0 where gold has 105"),
        ("did task 23 and 24 pass", {}, "task_23 scores 1.00, and so is perfect.\ntask_24 scores 1.00"),
        ("why did task 99 fail", {}, "r has no task_99."),
        ("which ones passed", {}, "2 of the 24 scored tasks are perfect: task_23, task_24."),
        ("any tool errors?", {}, "1 of the 25 tool calls in r failed."),
        ("expected vs actual", {"task_id": "task_2"}, "The answer:\n  a\n  0\nGold:\n  a\n  102"),
        ("is it really better than other", {}, "On these tasks r is worse than other"),
        ("is other really better than r?", {}, "On these tasks other is better than r"),
        ("what got worse from other to r", {}, "From other to r, 18 of 24"),
        ("what did other score", {"run_was_named": False}, "other scores 0.833"),
        ("which tasks did not improve?", {"cohort": True}, "No rule fits"),
        ("what got worse", {}, "Give --against RUN"),
        ("did the guidance cause the gain?", {}, "Observed associations do not establish causation."),
        ("what got worse", {"cohort": True}, "- task_24: original 1.00, guided 0.00, control 1.00"),
        ("any leaks", {"cohort": True}, f"It should come to {SECRET_GOLD}."),
    ],
)
def test_answers(looped, question, scope, words):
    assert words in ask(looped.open(), Question(question, **scope), ReaderCache(WITH_GOLD)).answer


def test_hidden_gold_is_in_no_answer(looped):
    for run in ("r", "r-plan-1"):
        facts = RunReader(looped.open(run), WITH_GOLD)
        for tasks in (["task_1"], []) if run == "r" else (["task_1"],):
            assert [
                intent
                for intent in INTENTS
                if SECRET_GOLD in answer_intent(RunReader(facts.run, WITHOUT_GOLD), intent, tasks).answer
            ] == []


def test_a_declined_question_exits_0_with_the_nearest(looped):
    answer = strict_json(looped.dao("ask", "how much GPU time did it take", "--run", "r", "--json").stdout)
    assert (answer["intent"], answer["citations"], answer["nearest"][0]) == (None, [], "Which tasks were slowest?")
    for question, message in (
        (Question("why " * 200), "500 characters"),
        (Question("why", task_id="x"), "has no task"),
    ):
        with pytest.raises(DaoError, match=message):
            ask(looped.open(), question, ReaderCache(WITH_GOLD))
    assert ask(looped.open(), Question(""), ReaderCache(WITH_GOLD)).intent is None
