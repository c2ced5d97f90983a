import json
import random
import shutil
import zipfile
from xml.etree import ElementTree

import markdown
import pytest

from dao.actions.compare import compare_one_task, compare_runs
from dao.actions.pack import export_pack
from dao.datasets.layouts import DatasetChoice
from dao.errors import DaoError
from dao.evidence.pack import make_pack
from dao.evidence.run_evidence import RunEvidence
from dao.evidence.verify import verify
from dao.reading.disclosure import WITH_GOLD, WITHOUT_GOLD
from dao.reading.reader import RunReader
from dao.review.notes import add_annotation
from tests.fake_endpoint import completion
from tests.loop import SECRET_GOLD
from tests.project import Project, files_under, kit_step, kit_trace, write


def claims(project, run="r"):
    found = make_pack(RunEvidence(RunReader(project.open(run), WITH_GOLD))).claims
    return {claim.id: claim.figure for claim in found.allowed}, {claim.id: claim.reason for claim in found.unsupported}


def unzipped(path):
    with zipfile.ZipFile(path) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


def test_story_levels_claims_and_charts(looped):
    pack = json.loads((looped.runs / "r/evidence_pack.json").read_text("utf-8"))
    assert [chapter["title"] for chapter in pack["story"]] == ["Run", "Review", "Plan", "Comparison", "Cohort"]
    assert "Flagged in plan-1: the guidance for task_1 holds gold values." in pack["story"][2]["lines"]
    levels = {artifact["path"]: artifact["level"] for artifact in pack["artifacts"]}
    assert {path: level for path, level in levels.items() if level != "primary"} == {
        "checkpoint_annotations.json": "derived",
        "rerun_plans.json": "derived",
        "rerun_comparisons.json": "comparison",
        "cohort_guided_comparison.json": "aggregate",
    }
    assert {"../other/task_1/trace.json", "../r-plan-1-control/task_metrics.csv"} <= levels.keys()
    assert all(
        cited["path"] in levels for part in (*pack["claims"]["allowed"], *pack["story"]) for cited in part["citations"]
    )
    allowed, unsupported = claims(looped)
    assert allowed == pytest.approx(
        {
            "score": 2 / 24,
            "perfect_tasks": 2,
            "costliest_cause": 22 / 24,
            "verdict_other_against_r": 0.75,
            "second_try": 9 / 24,
            "guidance_helped": 9 / 23,
        }
    )
    assert unsupported.keys() == {"guidance_caused", "model_ability", "gold_unseen", "generalises"}
    text = (looped.runs / "r/evidence_pack.md").read_text("utf-8")
    assert pack["root_digest"] in text
    assert "](evidence_charts/cohort.svg)" in text
    assert {"Original", "Control", "Guided", "0.458"} <= set(
        ElementTree.parse(looped.runs / "r/evidence_charts/cohort.svg").getroot().itertext()
    )


def test_the_same_artifacts_give_the_same_bytes(looped):
    """The project was moved since it was packed, and here loses its dataset too."""
    before = files_under(looped.runs)
    looped.dao("pack", looped.runs / "r", "--zip", "one.zip", env={"PYTHONHASHSEED": "1"})
    export_pack(looped.open(), WITH_GOLD, looped.root / "two.zip")
    assert (looped.root / "one.zip").read_bytes() == (looped.root / "two.zip").read_bytes()
    shutil.rmtree(looped.dataset)
    root = export_pack(looped.open(), WITH_GOLD).root_digest
    looped.build()
    assert files_under(looped.runs) == before
    assert json.loads((looped.site / "runs/r/evidence_pack.json").read_text("utf-8"))["root_digest"] == root


@pytest.mark.parametrize("seed", [0, pytest.param(1, marks=pytest.mark.thorough)])
def test_rerunning_failures_with_useless_guidance_allows_no_claim_that_it_helped(tmp_path, endpoint, seed):
    """The scripted endpoint tosses a coin, whatever it is told."""
    project, coin = Project(tmp_path), random.Random(seed)
    endpoint.replies = [
        lambda _: completion(("answer", json.dumps({"columns": ["a"], "rows": [[coin.choice([0, 77])]]})))
    ]
    for number in range(60):
        project.task(f"task_{number}", "a\n77\n")
    project.agent(model=endpoint.model())
    project.run(workers=1)
    project.evaluate()
    project.rerun(control=seed % 2 == 1, failed=True, steering="Try harder.")
    (naive,) = compare_runs(["r", "r-plan-1"], project.runs, save=True)
    assert naive.permutation_p < 0.05 and naive.verdict == "needs_control"
    for run in ("r", "r-plan-1"):
        allowed, unsupported = claims(project, run)
        assert allowed.keys() <= {"score", "perfect_tasks", "costliest_cause", "second_try", "against_control"}
        assert "second try" in unsupported["verdict_r-plan-1_against_r"]
    assert ("inconclusive" if seed % 2 else "can't be told from chance") in claims(project)[1]["guidance_helped"]


@pytest.mark.parametrize("trap", ["leak", "outage"])
def test_a_gain_from_leaks_or_from_an_outage_in_the_control_allows_no_claim(project, endpoint, trap):
    def reply(request):
        is_guided = "Guidance" in request["messages"][1]["content"]
        if trap == "outage" and not is_guided and len(endpoint.requests) > 20:
            return 400, "{}"
        return completion(("answer", json.dumps({"columns": ["a"], "rows": [[77 * is_guided]]})))

    endpoint.replies = [reply]
    for number in range(20):
        project.task(f"task_{number}", "a\n77\n")
    project.agent(model=endpoint.model())
    project.run()
    project.evaluate()
    project.rerun(control=True, failed=True, steering="Say 77." if trap == "leak" else "Try harder.")
    allowed, unsupported = claims(project)
    assert allowed["second_try"] == 1
    assert "set aside" in unsupported["guidance_helped"]
    assert ("score" in claims(project, "r-plan-1")[0]) == (trap == "outage")
    if trap == "leak":
        files = unzipped(export_pack(project.open("r-plan-1"), WITHOUT_GOLD, project.root / "p.zip").zip.path)
        assert json.loads(files["runs/r-plan-1/evidence_pack.json"])["claims"]["allowed"] == []
        path = project.runs / "r/rerun_plans.json"
        plans = json.loads(path.read_bytes())
        for task in plans["plans"][0]["tasks"]:
            task.update(guidance="Be careful.", leaked_values=[])
        write(path, plans)
        assert "guidance_helped" in claims(project)[1]


def test_beating_a_run_that_lacks_the_tasks_is_no_claim(project):
    for number in range(20):
        project.task(f"task_{number}")
        project.attempt(f"task_{number}", "a\n1\n")
    project.attempt("task_0", "a\n1\n", run="team/few")
    for run in ("r", "team/few"):
        project.evaluate(run, all_tasks=True)
    assert compare_runs(["few", "r"], project.runs, save=True)[0].verdict == "better"
    assert "19 tasks not run" in claims(project)[1]["verdict_r_against_team/few"]


def test_deleting_a_rerun_that_went_badly_takes_the_claim_away(looped):
    looped.rerun(control=True, tasks=["task_5"], steering="Something else.")
    assert "guidance_helped" in claims(looped)[0]
    shutil.rmtree(looped.runs / "r-plan-2")
    assert claims(looped)[1]["guidance_helped"] == "A run of plan-2 is gone, unfinished, or not of the plan's tasks."


def test_hidden_gold_is_in_no_file_of_the_zip_or_the_site(looped):
    add_annotation(looped.open(), "task_1", None, None, f"Unplanned: {SECRET_GOLD}")
    looped.rerun(tasks=["task_1", "task_3"], steering=f"For all: the first is {SECRET_GOLD}.")
    compare_one_task(["r", "r-plan-1"], "task_1", looped.runs, save=True)
    compare_runs(["r", "r-plan-2"], looped.runs, save=True)
    shown = export_pack(looped.open(), WITH_GOLD, looped.root / "shown.zip")
    assert sum(SECRET_GOLD.encode() in content for content in unzipped(shown.zip.path).values()) > 10
    hidden = export_pack(looped.open(), WITHOUT_GOLD, looped.root / "hidden.zip")
    looped.build(hide_gold=True)
    for files in (unzipped(hidden.zip.path), files_under(looped.site)):
        assert [name for name, content in files.items() if SECRET_GOLD.encode() in content] == []
    assert "Mind the units." in looped.page("task_2")
    assert hidden.root_digest == shown.root_digest
    report = verify(str(hidden.zip.path), looped.runs, DatasetChoice())
    assert (report.result, report.rescored_tasks, report.recomputed_claims) == ("intact", 0, 6)
    assert verify(str(hidden.zip.path), looped.runs, DatasetChoice(looped.dataset)).rescored_tasks == 98


def test_a_zip_is_masked_says_so_and_still_verifies(project):
    key = "sk-" + "A1b2" * 8
    project.task()
    project.task("task_2", gold="a\n/home/ann/x\n")
    project.attempt(
        prediction="a\n1\n",
        trace=kit_trace(kit_step("run", f"{key} in C:\\Users\\ann\\x", token=123456789), api_key="plain12345678"),
    )
    project.attempt("task_2", "a\n/home/ann/x\n")
    write(project.runs / "r/notes.txt", "private")
    project.evaluate()
    bundle = export_pack(project.open(), WITH_GOLD, project.root / "out/proof.zip").zip
    files = unzipped(bundle.path)
    assert [
        name
        for name, content in files.items()
        if name != "site/assets/vega.js"
        and any(word in content for word in (key.encode(), b"/ann/", b"\\ann\\", b"plain1234", b"private\n"))
    ] == []
    assert json.loads(files["runs/r/task_1/trace.json"])["steps"][0]["token"] == 123456789
    assert {"runs/r/task_1/trace.json", "runs/r/task_2/prediction.csv"} <= set(bundle.masked)
    assert "runs/r/notes.txt: not an artifact" in bundle.withheld
    assert "out of date" not in files["site/runs/r/index.html"].decode()
    report = verify(str(bundle.path), project.runs, DatasetChoice(), bundle.root_digest)
    assert (report.result, report.rescored_tasks, report.recomputed_claims) == ("intact", 1, 2)
    assert "task_2 was not rescored" in report.unchecked[0]


def test_text_stays_text_in_the_markdown(project):
    hostile = "<img src=x> [a](javascript:x) http://x.test | **b**"
    project.attempt(prediction="a\n1\n")
    add_annotation(project.open(), "task_1", None, hostile, None)

    html = markdown.markdown(export_pack(project.open(), WITH_GOLD).text.read_text("utf-8"), extensions=["tables"])
    assert "Note on task_1" in html
    assert not any(tag in html for tag in ("<img", "<a ", "<strong>b"))


def test_a_zip_overwrites_nothing_of_the_users(looped):
    mine = write(looped.root / "thesis.zip", "mine")
    for target, message in ((mine, "left as it is"), (looped.runs / "r/proof.zip", "inside the run")):
        with pytest.raises(DaoError, match=message):
            export_pack(looped.open(), WITH_GOLD, target)
    assert mine.read_text() == "mine"
