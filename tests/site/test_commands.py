"""Every command that a site shows runs as it is pasted. tests/test_examples.py does the same for the demo."""

import re
import shlex
import shutil
import signal
import subprocess
from pathlib import Path

from dao.commands import Commands
from tests.project import ACCEPT, ANSWER_ONE, PLAN, Project, strict_json, wait_for
from tests.site.browsing import watched_page
from tests.site.made_runs import make_run, stop_after, with_tasks
from tests.site.pages import article, commands_on, run_all, text_of


def test_those_of_a_served_site(project):
    project.runs = project.root / "my runs"
    with_tasks(project, 3)
    make_run(project, "stopped", [1])
    stop_after(project, "stopped", 1)
    project.agent({f"task_{number}": [PLAN, ANSWER_ONE, ACCEPT] for number in (1, 2, 3)}, type="planner")
    guided = "--guided", "--checkpoint-timeout", "600", "--sandbox", "off", "--run-id", "live", "--runs", "my runs"
    launcher = project.site / "launch/index.html"

    def waiting(task_id):
        wait_for(lambda: launcher.exists() and f"approve live {task_id}" in article(launcher), run)
        return [line for line in commands_on(project.site) if " live" in line]

    with (
        project.start("serve", "--port", "0", "--out", "site", "--runs", "my runs") as server,
        project.start("run", "agent.yaml", "--dataset", "bench", *guided) as run,
    ):
        try:
            waiting("task_1")
            assert re.search(r"it is approved after 600 s, at \d\d:\d\d:\d\d UTC", text_of(article(launcher)))
            everything = commands_on(project.site)
            # A plan takes one answer, so each of the three is given to a task of its own.
            answers = [line for line in everything if " checkpoint " in line]
            for number, answer in enumerate(answers[:2], 1):
                waiting(f"task_{number}")
                run_all(project, [answer.replace("task_1", f"task_{number}")])
            waiting("task_3")
            cancel = [line for line in everything if line.startswith("dao cancel")]
            run_all(project, [*cancel, answers[2].replace("task_1", "task_3")])
        finally:
            run.kill()
            server.send_signal(signal.SIGINT)
    rest = [line for line in everything if line not in (*answers, *cancel)]
    assert {"resume", "audit", "pack", "verify", "run"} <= {line.split()[1] for line in rest}
    # The launcher's would wait for a review again.
    run_all(project, [line + " --no-guided" * line.startswith("dao run") for line in rest])


def test_those_of_an_unpacked_zip(looped):
    looped.dao("pack", "r", "--zip", "proof.zip")
    shutil.unpack_archive(looped.root / "proof.zip", looped.root / "elsewhere/proof")
    judge = Project(looped.root / "elsewhere/proof")
    commands = commands_on(judge.site)
    assert sorted(commands) == ["dao show r --runs runs", "dao verify ."]
    run_all(judge, [*commands, "dao verify runs/r", "dao verify runs/other"])


def test_those_that_ask_cites(looped):
    looped.runs = looped.runs.rename(looped.root / "my runs")
    answer = looped.dao("ask", "why did tasks fail?", "--run", "r", "--runs", "my runs", "--json").stdout
    commands = [one["command"] for one in strict_json(answer)["derivations"]]
    assert commands == ["dao show r --json --runs 'my runs'"]
    run_all(looped, commands)


def test_a_shell_reads_each_word_as_it_was_meant(tmp_path, monkeypatch):
    monkeypatch.setenv("HOME", str(tmp_path))
    line = Commands(tmp_path / "a b", Path("/elsewhere")).line("show", tmp_path / "a b/$(r)", "-t", flags=["--json"])
    assert str(tmp_path) not in line
    words = subprocess.run(["sh", "-c", f"printf '%s\\n' {line}"], capture_output=True, text=True, check=True).stdout
    assert words.splitlines() == ["dao", "show", "--json", "--runs", f"{tmp_path}/a b", "--", "$(r)", "-t"]


def test_the_launcher_runs_the_tasks_that_it_names(project, browser):
    with_tasks(project, 8)
    make_run(project, "hard", [5], tasks=[f"task_{number}" for number in (5, 6, 7, 8)])
    project.dao("build", "--out", "site")
    base = project.site.as_uri()

    def choose(chromium):
        with watched_page(chromium, base) as page:

            def command():
                return page.text_content("#command") if page.is_visible("#command") else page.inner_text("#problem")

            page.goto(base + "/launch/index.html")
            assert command() == "dao run --from-snapshot hard --runs runs"
            page.fill("[name=limit]", "0")
            assert command().startswith("At most this many tasks: ")
            page.fill("[name=limit]", "2")
            same = command()
            page.select_option("[name=tasks]", "failed")
            failed = command()
            assert failed == "dao run --from-snapshot hard --task task_6 --task task_7 --runs runs"
            page.click(".md-tabs a:has-text('Overview')")
            page.go_back()
            assert (command(), page.input_value("[name=tasks]"), page.input_value("[name=limit]")) == (
                failed,
                "failed",
                "2",
            )

            page.select_option("[name=tasks]", "picked")
            page.select_option("[name=picked]", ["task_8"])
            page.fill("[name=folder]", "~/other runs")
            assert command() == "dao run --from-snapshot runs/hard --task task_8 --runs ~/'other runs'"
            page.uncheck("[name=snapshot]")
            assert command().startswith("Dataset: ")
            page.fill("[name=dataset]", "it's here")
            page.check("[name=guided]")
            page.reload()
            assert shlex.split(command())[2:8] == [
                "agent.yaml",
                "--dataset",
                "it's here",
                "--task",
                "task_8",
                "--guided",
            ]
            assert 'on the tasks ["task_8"]' in page.text_content("#request")
            return same

    run_all(project, [browser(choose) + " --run-id again"])
    assert project.open("again").task_ids == ["task_5", "task_6"]
