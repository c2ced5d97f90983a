import re
import shutil
import tracemalloc

import pytest

from dao.errors import FileError
from tests.project import ANSWER_ONE, Project, files_under, kit_step, kit_trace, write


def text_of(folder):
    return {name: content.decode() for name, content in files_under(folder).items() if not name.startswith("assets/")}


def test_runs_are_ranked_over_the_same_tasks_and_only_under_the_same_settings(project):
    for number in range(4):
        project.task(f"task_{number}")
        project.attempt(f"task_{number}", f"a\n{1 if number < 2 else 9}\n", run="broad")
    for run in ("narrow", "harsh", "unscored"):
        project.attempt("task_0", "a\n1\n", run=run)
    project.evaluate("broad"), project.evaluate("narrow"), project.evaluate("harsh", penalty=0.5)
    assert project.build().unscored_runs == ["unscored"]
    _, main, apart = (project.site / "index.html").read_text("utf-8").split("dao-ranking")
    assert re.findall(r'href="runs/(\w+)/index', main) == ["broad", "narrow"]
    assert re.findall(r'href="runs/(\w+)/index', apart) == ["harsh", "unscored"]
    assert all(figure in main for figure in (">0.500<", ">0.250<", "1 of 4"))


def test_the_site_builds_without_the_dataset_and_the_same_anywhere(project, tmp_path_factory):
    project.task(gold="a\n9007199254740993\n")
    project.attempt(trace=kit_trace(kit_step("sql"), rows=[[9007199254740992]]))
    project.evaluate()
    project.dao("build", "--out", "site")
    first = files_under(project.site)
    assert "9007199254740992<br><i>gold</i> 9007199254740993" in project.page()
    shutil.rmtree(project.dataset)
    elsewhere = tmp_path_factory.mktemp("elsewhere")
    shutil.copytree(project.runs, elsewhere / "runs", copy_function=shutil.copyfile)
    before = files_under(elsewhere / "runs")
    Project(elsewhere).dao("build", "--out", "site")
    assert files_under(elsewhere / "site") == first
    assert files_under(elsewhere / "runs") == before


def test_a_rebuild_touches_only_what_changed_and_removes_stale_pages(project):
    project.attempt(prediction="a\n1\n")
    project.attempt(prediction="a\n1\n", run="old")
    project.build()
    page = project.site / "runs/r/tasks/task_1.html"
    written, domain = page.stat().st_mtime_ns, write(project.site / "CNAME", "example.test")
    shutil.move(project.runs / "old", project.runs / "new")
    project.build()
    assert page.stat().st_mtime_ns == written
    assert sorted(path.name for path in (project.site / "runs").iterdir()) == ["index.html", "new", "r"]
    assert domain.exists()


def test_a_folder_that_is_not_our_site_is_left_alone(project):
    project.attempt(prediction="a\n1\n")
    write(project.site / "index.html", "mine")
    with pytest.raises(FileError, match="not a site that dao built"):
        project.build()
    assert files_under(project.site) == {"index.html": b"mine"}


def test_hide_gold_leaves_it_out_of_every_file(project):
    gold = "secret_name,secret_total\nSECRET-A,73519\nSECRET-B,1\n"
    for task_id, prediction, trace in (
        ("wrong", "x,y\nmine,2\n", None),
        ("silent", None, kit_trace(failure_reason="timed out", expected=73519)),
    ):
        project.task(task_id, gold)
        project.attempt(task_id, prediction, trace)
    for task_id, odd_gold in (("unusable", "SECRET title\na,b\n1,2\n"), ("doubtful", 'a\n"73519,5"\n')):
        project.task(task_id, odd_gold)
        project.attempt(task_id, "a\n1\n")
    project.evaluate()

    def revealing():
        return [name for name, text in text_of(project.site).items() if re.search("secret|73519", text, re.IGNORECASE)]

    project.build()
    assert len(revealing()) >= 8
    project.build(hide_gold=True)
    assert revealing() == []
    assert "<td>mine</td>" in project.page("wrong")
    assert "Time ran out" in project.page("silent")


def test_keys_and_home_folders_are_masked_everywhere(project):
    key = "sk-" + "Dummy1" * 6
    leak = f"{key} /Users/annlee/x C:\\Users\\annlee\\x"
    project.task(question=leak, gold=f"a\n{leak}y\n", difficulty=key)
    steps = (
        kit_step(leak, {"nested": [leak], leak: 1, "long": f"{'x ' * 1995}{leak}"}, thought=leak),
        kit_step("b", {"error": leak}),
    )
    project.attempt(trace=kit_trace(*steps, rows=[[leak]], columns=[leak], failure_reason=leak, note=leak))
    project.task(key)
    project.attempt(key, "a\n1\n")
    project.evaluate()
    project.build(title=leak)
    assert [
        name for name, text in text_of(project.site).items() if re.search("dumm|annlee", name + text, re.IGNORECASE)
    ] == []


def test_damage_costs_only_its_own_task(project):
    for number in range(1, 5):
        project.task(f"task_{number}")
    project.agent({f"task_{number}": [ANSWER_ONE] for number in range(1, 5)})
    run = project.run().path
    whole = (run / "task_1/trace.json").read_bytes()
    write(run / "task_1/trace.json", whole[: len(whole) // 2])
    write(
        run / "task_2/trace.json",
        '{"steps": [{"action": "a\\ud83e", "\\ud83e": NaN, "observation": [-Infinity]}], "e2e_elapsed_seconds": NaN}',
    )
    write(run / "run_events.jsonl", (run / "run_events.jsonl").read_bytes()[:-9])
    project.evaluate()
    write(run / "evaluation/task_3.json", "{")

    assert project.build().unreadable_tasks == ["r/task_1"]
    assert "task_1/trace.json: is not valid JSON" in project.page("task_1")
    assert "a\ufffd" in project.page("task_2")
    assert "evaluation/task_3.json" in project.page("task_3")
    assert "The answer matches gold" in project.page("task_4")
    assert "run_events.jsonl is damaged at line 14" in (project.site / "runs/r/index.html").read_text("utf-8")

    write(run / "task_metrics.csv", "run_id,task_id\n")
    assert project.build().unscored_runs == ["r"]


def test_a_stale_score_says_so(project):
    project.task()
    project.attempt(prediction="a\n1\n")
    project.evaluate()
    project.attempt(prediction="a\n2\n")
    assert project.build().stale_runs == ["r"]
    assert "changed after it was scored" in project.page()


def test_a_10_mb_observation_gives_a_small_page_that_says_it_was_cut(project):
    project.attempt(trace=kit_trace(kit_step("dump", "数据 line\n" * 900_000 + "THE END")))
    project.build()
    assert len(project.page()) < 30_000 and "THE END" in project.page()
    link = re.search(r'Cut: this is the start and the end of 7,200,007 characters\. <a href="([^"]+)"', project.page())
    assert (project.site / "runs/r/tasks" / link[1]).read_text("utf-8-sig").endswith("数据 line\nTHE END")


def test_memory_follows_the_largest_trace_and_not_the_run(project):
    def peak(run, tasks):
        for number in range(tasks):
            project.task(f"task_{number}")
            project.attempt(f"task_{number}", trace=kit_trace(kit_step("dump", "-" * 4_000_000), rows=[[2]]), run=run)
        tracemalloc.start()
        project.evaluate(run)
        project.build()
        highest = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        shutil.rmtree(project.runs)
        return highest

    project.attempt(prediction="a\n1\n")
    project.build()
    assert peak("many", 10) < 1.5 * peak("few", 2)
