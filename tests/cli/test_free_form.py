import pytest

from tests.project import call, files_under, strict_json, write

ASK = "run", "agent.yaml", "--run-id", "r", "--sandbox", "off", "--question", "What is the 合计?"


@pytest.fixture
def files(project):
    project.agent(
        {"task_1": [call("list_context"), call("answer", sql="SELECT sum(n) AS total FROM (FROM a UNION ALL FROM b)")]}
    )
    for name, content in {
        "a.csv": "n\n40\n",
        "b.csv": "n\n2\n",
        "terms.txt": "n is in euros",
        "right.csv": "t\n42\n",
        ".env": "x",
    }.items():
        write(project.root / name, content)
    return project


def test_a_question_is_answered_and_left_unscored(files):
    shown = files.dao(*ASK, "--context", "a.csv", "b.csv", "--knowledge", "terms.txt").stdout
    assert "total\n42" in shown
    assert "n is in euros" in files.trace()["extra"]["first_prompt"]
    assert [(run["run_id"], run["summary"]) for run in strict_json(files.dao("runs", "--json").stdout)] == [("r", None)]
    (files.root / "a.csv").unlink()
    assert "total\n42" in files.dao("run", "--from-snapshot", "r").stdout
    files.build()
    assert "What is the 合计?" in files.page()


def test_gold_scores_it_and_stays_out_of_the_context_with_hidden_files_and_runs(files):
    assert (
        strict_json(files.dao(*ASK, "--context", ".", "--gold", "right.csv", "--json").stdout)["standing"]["score"] == 1
    )
    listed = [path for path, _ in files.trace()["steps"][0]["observation"]["content"]["rows"]]
    assert listed == ["a.csv", "b.csv", "script.yaml", "terms.txt"]
    assert not any(name.endswith(".env") for name in files_under(files.runs))


@pytest.mark.parametrize(
    ("more", "message"),
    [
        (["--context", "missing.csv"], "does not exist"),
        (["--context", "a.csv", "./a.csv"], "same name"),
        (["--dataset", "."], "not both"),
        (["--task", "x"], "no task"),
    ],
)
def test_a_refused_question_leaves_nothing(files, more, message):
    assert message in files.dao(*ASK, *more, status=2).stderr
    assert files_under(files.runs) == {}
