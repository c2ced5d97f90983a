import os
import pty
import re
import shlex
import subprocess
import sys

import pytest

from tests.project import ANSWER_ONE, call, files_under, kit_step, kit_trace, strict_json, write

QUESTION = "café 数据 α"
RUN = "run", "agent.yaml", "--dataset", "bench", "--sandbox", "off"


@pytest.fixture
def ready(project):
    project.task("task_1", question=QUESTION, context={"数据.csv": "名\né\n"})
    project.task("任务_2", gold="名\né\n", context={"数据.csv": "名\né\n"})
    project.agent(
        {
            "task_1": [call("execute_sql", sql="FROM 数据"), call("answer", sql="SELECT 1 AS a, 名 FROM 数据")],
            "任务_2": [ANSWER_ONE],
        }
    )
    return project


def test_json_is_one_strict_document_and_the_run_remembers_its_dataset(ready):
    def ask(*command):
        return strict_json(ready.dao(*command, "--json").stdout)

    assert ask("dataset", "check", "bench")["with_gold"] == 2
    ran = ask(*RUN)
    assert re.fullmatch(r"\d{8}T\d{6}Z", ran["run_id"])
    assert ran["summary"]["overall"]["average_score"] == 0.475
    summary = ask("eval-baseline", "latest", "--penalty", "0.5")
    assert summary == strict_json(
        (ready.runs / ran["run_id"] / "baseline_evaluation/summary_metrics.json").read_text("utf-8")
    )
    assert ask("runs")[0]["standing"]["score"] == 0.375
    assert [line["root_cause"] for line in ask("show", "latest")["task_lines"]] == ["wrong_value", "extra_columns"]
    assert ask("show", "latest", "task_1")["diff"]["columns"][1] == {
        "mark": "extra",
        "gold_name": None,
        "predicted_name": "名",
    }
    assert ask("build")["index"] == "artifacts/site/index.html"


def test_each_suggested_command_works(ready):
    output = ready.dao(*RUN, "--runs", "my runs").stdout
    for expected in ("Diagnosis", "Step 1: answer"):
        suggestion = re.search(r"Next: dao (.*?)(?:, or|$)", output, re.MULTILINE)[1]
        output = ready.dao(*shlex.split(suggestion)).stdout
        assert expected in output


def test_an_ascii_locale_changes_nothing(ready):
    bare = {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}
    ready.dao(*RUN, "--run-id", "r", env=bare)
    assert (ready.runs / "r/task_1/prediction.csv").read_text("utf-8") == "a,名\n1,é\n"
    assert QUESTION in (ready.runs / "r/task_1/trace.json").read_text("utf-8")
    assert QUESTION in ready.dao("show", "r", "task_1", env=bare).stdout
    ready.dao("build", "--out", "site", "--title", QUESTION, env=bare)
    first = files_under(ready.root)
    ready.dao("eval", "r")
    ready.dao("build", "--out", "site", "--title", QUESTION)
    assert files_under(ready.root) == first
    assert QUESTION in ready.page()


@pytest.mark.parametrize(
    ("command", "message"),
    [
        (["eval", "r"], "Give --dataset PATH"),
        (["eval", "r", "--dataset", "nowhere"], "nowhere is not a folder"),
        (["eval", "r", "--dataset", "bench", "--penalty", "nan"], "between 0 and 1"),
        (["eval", "r", "--dataset", "bench", "--metric", "table"], "evaluation/configs/"),
        (["eval", "r", "--gold-root", "bench"], "holds no <task>/gold.csv"),
        (["eval", "runs"], "It holds the runs runs/r"),
        (["show", "r", "task1"], "Did you mean task_1?"),
        (["build", "--runs", "nowhere"], "There are no runs in nowhere"),
        (["build", "--dataset", "bench"], "need --evaluate"),
        (["build", "--evaluate", "--dataset", "runs"], "has no input/ folder"),
        (["run", "missing.yaml", "--dataset", "bench"], "missing.yaml: does not exist"),
        (["demo", "--out", "."], "was not made by dao demo"),
    ],
)
def test_a_wrong_call_exits_2_with_the_remedy(project, command, message):
    project.task()
    project.attempt(prediction="a\n1\n")
    result = project.dao(*command, status=2)
    assert message in result.stderr
    assert (result.stdout, "Traceback" in result.stderr) == ("", False)


def test_debug_shows_the_traceback_and_a_failed_check_exits_1(project):
    assert "Traceback" in project.dao("show", "nothing", "--debug", status=1).stderr
    project.task()
    write(project.dataset / "output/task_1/gold.csv", "")
    assert "gold.csv: is empty" in project.dao("dataset", "check", "bench", status=1).stdout


def test_trace_text_is_no_markup_or_escape_sequence_in_the_terminal(project):
    project.attempt(trace=kit_trace(kit_step("[bold]x[/red]", thought="\x1b[2J:smile:"), rows=[["[/b]\x07"]]))
    shown = project.dao("show", "r", "task_1").stdout
    assert all(text in shown for text in ("[bold]x[/red]", "\ufffd[2J:smile:", "[/b]\ufffd"))


def test_a_terminal_gets_a_bar_and_a_log_gets_lines(ready):
    assert "[2/2] " in ready.dao(*RUN).stderr
    screen, terminal = pty.openpty()
    command = [sys.executable, "-m", "dao", *RUN]
    with subprocess.Popen(
        command, cwd=ready.root, stdout=subprocess.DEVNULL, stderr=terminal, env=os.environ | {"TERM": "xterm"}
    ):
        os.close(terminal)
        drawn = b""
        try:
            while chunk := os.read(screen, 65536):
                drawn += chunk
        except OSError:  # Linux reports the end of a terminal as an error.
            pass
    os.close(screen)
    assert "━" in drawn.decode()


def test_reading_commands_import_nothing_heavy(project):
    project.attempt(prediction="a\n1\n")
    imported = project.dao("runs", env={"PYTHONPROFILEIMPORTTIME": "1"}).stderr
    assert "dao.reading.overview" in imported
    assert not re.search(r"\| +(pandas|altair|langgraph|openai|duckdb|mkdocs)\b", imported)
