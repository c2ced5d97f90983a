"""The parts of the site that the pages of test_in_chromium.py lack: the audit, repeats, spans and two attempts."""

from functools import partial

import pytest

from dao.actions.import_runs import import_runs
from dao.datasets.layouts import DatasetChoice
from dao.site.addresses import attempts_compared
from tests.auditing.audited import audit_runs, firm
from tests.auditing.test_audit import EMPTY, LUCKY, SOUND, WRONG
from tests.conftest import need
from tests.intake.test_spans import request, task_spans
from tests.project import ANSWER_ONE, Project, call
from tests.questions import json_lines, score
from tests.site.browsing import AXE, NO_AXE, serious_violations

PAGES = {
    "audit/index.html": "Lucky passes",
    "runs/new/tasks/lucky.html": "witness",
    "runs/r-r1/index.html": "pass@k",
    "runs/spans/tasks/task_1.html": "dao-timeline",
    attempts_compared("task_1", "spans", "r-r1"): 'id="attempts"',
}


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    project = Project(tmp_path_factory.mktemp("accessible"))
    cases = [
        (SOUND, {"id": "lucky", "sql": LUCKY}, {"id": "lucky"}),
        (EMPTY, {"id": "empty", "sql": WRONG}, {"id": "empty"}),
    ]
    score(project, cases, firm(project), "new")
    audit_runs(project, "new")
    project.task()
    project.agent({"task_1": [call("no_such_tool"), ANSWER_ONE]})
    project.dao("run", "agent.yaml", "--dataset", "bench", "--run-id", "r", "--repeats", "2", "--sandbox", "off")
    spans = json_lines(project.root / "spans.jsonl", [request(*task_spans(1))])
    import_runs([spans], project.runs, dataset=DatasetChoice(project.dataset).open())
    project.evaluate("spans")
    project.build()
    return project.site


@pytest.mark.parametrize("scheme", ["light", "dark"])
def test_axe_finds_nothing_serious(browser, site, scheme):
    need(AXE.exists(), NO_AXE)
    assert [
        page for page, part in PAGES.items() if part not in (site / page.partition("#")[0]).read_text("utf-8")
    ] == []
    assert browser(partial(serious_violations, [f"{site.as_uri()}/{page}" for page in PAGES], scheme)) == []
