"""A sheet with no ids is edited between runs. The agents' replies are scripted."""

import random

import pytest

import dao
from dao.actions.renumber import renumbered_copy
from dao.datasets.layouts import DatasetChoice
from dao.evaluation.changed_sheet import sheet_change
from dao.evaluation.stored import load_evaluation
from tests.project import call, files_under, strict_json, write
from tests.questions import json_lines, score, scores, sqlite_file
from tests.site.pages import article, text_of

FLAGS = ("--dataset", "q.jsonl", "--database", "shop.db", "--out", "site")


def sheet(project, numbers, name="q.jsonl", **golds):
    rows = [{"question": f"What is {n}?", "sql": golds.get(f"of_{n}", f"SELECT {n}")} for n in numbers]
    return json_lines(project.root / name, rows)


def report(project, numbers, *flags):
    write(project.root / "p.txt", "".join(f"SELECT {n}\n" for n in numbers))
    return project.dao("report", "p.txt", *FLAGS, *flags).stdout


def stored(project, run):
    return scores(load_evaluation(project.open(run)))


@pytest.fixture
def reported(project):
    sqlite_file(project.root / "shop.db")
    sheet(project, [1, 2, 3, 4])
    report(project, [1, 2, 0, 0])
    return project


def test_a_row_that_is_put_in_or_taken_out_costs_no_score_and_no_comparison(reported):
    sheet(reported, [9, 8, 1, 3, 4])
    for command in "eval", "explain", "pack":
        assert "Give the run to `dao report`" in reported.dao(command, "p", status=2).stderr
    assert "Next: dao report p" in reported.dao("show", "p").stdout
    before = files_under(reported.runs / "p")
    assert stored(reported, "p") == [1, 1, 0, 0]
    said = report(reported, [9, 8, 1, 3, 0])
    assert "3 questions of p now have other ids in q, so p-renumbered is a copy" in said
    assert "no longer asked: task_1 of p." in said and "Next: dao compare p-renumbered p-2" in said
    compared = strict_json(reported.dao("compare", "p-renumbered", "p-2", "--json").stdout)
    pairs = [(one["task_id"], one["a"], one["b"]) for one in compared["tasks"]]
    assert pairs == [("task_2", 1, 1), ("task_3", 0, 1), ("task_4", 0, 0)]
    assert "p-renumbered scores 0.33 on 3 tasks" in reported.dao("report", "p", "--out", "site").stdout
    assert files_under(reported.runs / "p") == before
    assert sorted(path.name for path in reported.runs.iterdir()) == ["p", "p-2", "p-renumbered"]
    overview = text_of(article(reported.site / "index.html"))
    assert "p-2 leads this page" in overview and "It is held against p-renumbered" in overview
    assert overview.count("Which run scores highest on q?") == 1 and "q, in another version" in overview

    sheet(reported, [4, 3, 1])
    assert "p-renumbered-2 scores 0.33" in reported.dao("report", "p-renumbered", "--out", "site").stdout
    assert stored(reported, "p-renumbered-2") == [0, 0, 1]


@pytest.mark.parametrize(
    ("questions", "file", "answers"),
    [
        ([4, 3, 2, 9], "p.txt", [1, 2, 3, 4]),
        ([1, 3, 4, 9], "p.txt", [1, 2, 3, 4]),
        ([4, 3, 2, 1], "p.txt", [1, 2, 3, 0]),
        ([9, 4, 3, 2, 1], "p.txt", [1, 2, 3, 4, 9]),
        ([9, 1, 2, 3, 4], "p.jsonl", [1, 2, 3, 4]),
    ],
    ids=["sorted and reworded", "one out and one in", "sorted and mended", "added and sorted", "by id"],
)
def test_predictions_that_did_not_move_with_their_questions_are_refused(project, questions, file, answers):
    def imported(questions, answers, status):
        sheet(project, questions)
        lines = (
            f"SELECT {n}" if file == "p.txt" else f'{{"id": {i}, "sql": "SELECT {n}"}}' for i, n in enumerate(answers)
        )
        write(project.root / file, "\n".join(lines) + "\n")
        return project.dao("import", file, "--dataset", "q.jsonl", status=status)

    imported([1, 2, 3, 4], [1, 2, 3, 4], 0)
    assert "the questions are now in another order" in imported(questions, answers, 2).stderr
    assert [path.name for path in project.runs.iterdir()] == ["p"]
    assert "Imported p-2" in imported(questions, questions, 0).stdout


def test_every_answer_stays_with_its_question_in_any_order(project):
    chance, numbers = random.Random(20), [*range(8), 3, 3]
    score(project, [(f"SELECT {n}", f"SELECT {n}", {"question": f"What is {n}?"}) for n in numbers])
    for _ in range(10):
        now = chance.sample([*numbers, 20, 21], chance.randint(5, 12))
        dataset = DatasetChoice(sheet(project, now, "questions.jsonl")).open()
        copy = renumbered_copy(project.open("p"), sheet_change(project.open("p"), dataset), dataset, project.runs)
        given = {task_id: (copy.path / task_id / "prediction.sql").read_text().strip() for task_id in copy.task_ids}
        assert given == {f"task_{place}": f"SELECT {n}" for place, n in enumerate(now) if n < 20}


def test_a_copy_has_its_sources_score_over_the_tasks_that_it_kept(project):
    score(project, [(f"SELECT {n}", {"sql": "SELECT 1", "reward": n}, {"question": f"What is {n}?"}) for n in (0, 1)])
    dataset = DatasetChoice(sheet(project, [1], "questions.jsonl")).open()
    copy = renumbered_copy(project.open("p"), sheet_change(project.open("p"), dataset), dataset, project.runs)
    reward = copy.imported.scores["reward"]
    assert (reward.mean, reward.scored_tasks, reward.tasks) == (1, 1, {"task_0": 1})


def test_a_copy_of_an_agents_run_keeps_its_steps_and_what_a_reviewer_settled(project):
    rows = [{"question": "How many came?", "answer": "5"}, {"question": "How many left?", "answer": "7"}]
    json_lines(project.root / "q.jsonl", rows)
    replies = ("Either 5 or 6.", "8")
    project.agent({f"task_{n}": [call("answer", columns=["a"], rows=[[reply]])] for n, reply in enumerate(replies)})
    project.dao("run", "agent.yaml", "--dataset", "q.jsonl", "--run-id", "r", "--sandbox", "off")
    project.dao("review", "add", "r", "task_0", "--answer-right")
    json_lines(project.root / "q.jsonl", rows[::-1])
    said = project.dao("report", "r", "--out", "site").stdout
    assert "2 questions of r now have other ids" in said and "scripted" in said
    assert (stored(project, "r"), stored(project, "r-renumbered")) == ([1, 0], [0, 1])
    assert project.trace("task_1", "r-renumbered") == project.trace("task_0") | {"task_id": "task_1"}
    assert len(dao.open_run(project.runs / "r-renumbered").tool_calls()) == 2


def test_corrected_gold_and_new_questions_reach_the_earlier_runs(reported):
    for name in "packed", "its-baseline":
        reported.dao("import", "p.txt", "--dataset", "q.jsonl", "--run-id", name)
    reported.dao("eval", "packed", "its-baseline", "--database", "shop.db")
    reported.dao("compare", "its-baseline", "packed", "--save")
    reported.dao("pack", "packed")
    packed = [files_under(reported.runs / name) for name in ("packed", "its-baseline")]
    sheet(reported, [1, 2, 3, 4, 5], of_3="SELECT 0")
    said = report(reported, [7, 2, 0, 7, 7])
    assert "p was scored again: 0.50 before, 0.75 now." in said and "Next: dao compare p p-2" in said
    assert stored(reported, "p") == [1, 1, 1, 0]
    assert [files_under(reported.runs / name) for name in ("packed", "its-baseline")] == packed
    # The worse run is the newer, and a page that led with the better would hide that.
    overview = text_of(article(reported.site / "index.html"))
    assert "p-2 leads this page because it is of the newest version of its file" in overview
    assert "It is held against p, the full run before it." in overview


@pytest.mark.parametrize("change", ["question", "data"])
def test_an_earlier_run_that_would_lose_by_it_is_not_scored_again(reported, change):
    before = files_under(reported.runs / "p")
    if change == "data":
        sqlite_file(reported.root / "shop.db", ["DELETE FROM sales"])
    sheet(reported, [1, 2, 3, 5 if change == "question" else 4], of_3="SELECT 0")
    assert "Out of date, and not scored again: p." in report(reported, [1, 2, 3, 5])
    assert files_under(reported.runs / "p") == before


def test_a_reworded_question_counts_as_one_that_the_run_lacks(reported):
    sheet(reported, [1, 2, 3, 5, 6])
    said = reported.dao("eval", "p").stdout
    assert "lacks 2 of the dataset's 5 tasks" in said and "is 0.400" in said and "over all 5 of" in said


def test_another_sheet_replaces_no_score_and_is_offered_for_no_comparison(reported):
    before = files_under(reported.runs / "p")
    sheet(reported, [1, 6, 7, 8], "other.jsonl")
    refusal = reported.dao("eval", "p", "--dataset", "other.jsonl", "--database", "shop.db", status=2).stderr
    assert "p is left as it was: other asks other questions under task_1, task_2 and task_3" in refusal
    assert "Next: dao show p-2" in report(reported, [1, 6, 7, 8], "--dataset", "other.jsonl")
    assert files_under(reported.runs / "p") == before


def test_queries_with_no_database_are_not_the_agents_fault(reported):
    json_lines(reported.root / "answers.jsonl", [{"question": f"What is {n}?", "answer": n} for n in (1, 2, 3, 4)])
    refusal = reported.dao("eval", "p", "--dataset", "answers.jsonl", status=2).stderr
    assert "no database to run them on. Give --database" in refusal and stored(reported, "p") == [1, 1, 0, 0]
