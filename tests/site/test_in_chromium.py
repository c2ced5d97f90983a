import threading
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import urldefrag, urlsplit
from urllib.request import url2pathname

import pytest

from dao.actions.compare import compare_runs
from dao.review.notes import add_annotation
from dao.store.checkpoints import Checkpoint, Intervention, Plan, PlanDelta
from dao.store.records import now, write_record
from tests.conftest import need
from tests.explaining.library import explain_queries
from tests.project import ACCEPT, ANSWER_ONE, PLAN, Project, call, kit_step, kit_trace
from tests.site.browsing import AXE, NO_AXE, drawn_charts, serious_violations, watched_page

HOSTILE = "</script><img src=x onerror=window.ran=1> {{ 7*7 }} [a](javascript:ran=1) DAOSLOT_title `<b>`"
HOSTILE_ID = "<img src=x onerror=window.ran=1> {{ 7*7 }} #?%41 '数据"


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    project = Project(tmp_path_factory.mktemp("pages"))
    project.site = project.root / "www/org/repo"
    project.task("task_1", difficulty="easy")
    project.task(HOSTILE_ID, gold=f"{HOSTILE}\n{HOSTILE}!\n", question=HOSTILE, difficulty=HOSTILE)
    steps = [
        kit_step(name, {HOSTILE: HOSTILE * 99}, thought=HOSTILE) for name in (HOSTILE, "__proto__x", "constructor")
    ]
    steps.append(kit_step("execute_sql", action_input={"sql": f"SELECT 1, '{HOSTILE}' -- {HOSTILE}"}))
    project.attempt("task_1", "a,b\n1,2\n", run=HOSTILE_ID)
    project.attempt(HOSTILE_ID, trace=kit_trace(*steps, rows=[[HOSTILE]], columns=[HOSTILE]), run=HOSTILE_ID)
    project.evaluate(HOSTILE_ID)
    reject = call("verdict", accept=False, confidence=0.2)
    story = [call("no_such_tool") | {"thought": "A thought."}, PLAN, ANSWER_ONE, reject, PLAN, ANSWER_ONE, ACCEPT]
    project.agent({"task_1": story, HOSTILE_ID: [PLAN, ANSWER_ONE, ACCEPT]}, type="planner")
    folder = project.run().path / "task_1"
    before, after = Plan(steps=["Look", HOSTILE]), Plan(steps=["Look", "Count twice"])
    about = {
        "checkpoint_id": "c",
        "task_id": "task_1",
        "question": "?",
        "timeout_seconds": 0,
        "default_action_on_timeout": "continue",
    }
    write_record(folder / "checkpoint.json", Checkpoint(**about, plan=before, opened=now()))
    write_record(folder / "intervention.json", Intervention(action="revise", by="human", instruction=HOSTILE))
    write_record(folder / "intervention_delta.json", PlanDelta.between(before, after))
    project.evaluate()
    add_annotation(project.open(), HOSTILE_ID, 1, HOSTILE, HOSTILE)
    project.rerun()
    compare_runs(["r", HOSTILE_ID], project.runs, save=True)
    gold = f"SELECT '{HOSTILE}' FROM books WHERE pages >= 300"
    explain_queries(
        project, [(gold, {"id": "query", "sql": "SELECT 'x' FROM books WHERE pages > 300"}, {"id": "query"})]
    )
    project.attempt("index", "a\n1\n", run="unscored")
    project.build(title=HOSTILE)
    return project.site


class QuietHandler(SimpleHTTPRequestHandler):
    def log_message(self, *_):
        pass


@pytest.fixture
def base(request, site):
    if getattr(request, "param", "file") == "file":
        yield site.as_uri() + "/"
        return
    with ThreadingHTTPServer(("127.0.0.1", 0), partial(QuietHandler, directory=site.parents[1])) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}/org/repo/"
        server.shutdown()


@pytest.mark.parametrize("base", ["file", pytest.param("sub-path", marks=pytest.mark.thorough)], indirect=True)
def test_every_page_is_reachable_works_and_keeps_text_as_text(browser, base, site):
    def crawl(chromium):
        with watched_page(chromium, base, viewport={"width": 390, "height": 800}) as page:
            addresses, charts = [base + "index.html"], 0
            for address in addresses:
                assert address.startswith(base)
                assert (site / url2pathname(urlsplit(address.removeprefix(base)).path)).is_file()
                if not address.endswith(".html"):
                    continue
                page.goto(address)
                for depth in page.locator(".dao-depths button").all() or [None]:
                    if depth:
                        depth.dispatch_event("click")
                    charts += drawn_charts(page)
                    assert page.evaluate(
                        "() => [window.ran, document.images.length, document.documentElement.scrollWidth]"
                    ) == [None, 0, 390], address
                assert HOSTILE in page.title()
                links = page.eval_on_selector_all("a:not(svg a)", "links => links.map(link => link.href)")
                addresses += {urldefrag(link).url for link in links} - set(addresses)
            return addresses, charts

    addresses, charts = browser(crawl)
    assert sum(address.endswith(".html") for address in addresses) == len(list(site.rglob("*.html")))
    assert charts == sum(page.read_text("utf-8").count('class="dao-chart"') for page in site.rglob("*.html")) > 10


def rows(page):
    """Without the one task of the other dataset."""
    listed = page.locator("#task-rows tr[data-tags]:visible td:first-child").all_inner_texts()
    return [task for task in listed if task != "query"]


def test_a_mark_leads_to_its_tasks_and_charts_draw_after_back(browser, base):
    def click_around(chromium):
        with watched_page(chromium, base) as page:
            page.goto(base + "index.html")
            drawn_charts(page)
            page.locator(".dao-ranking .mark-rect path").first.click(position={"x": 3, "y": 3})
            page.wait_for_url("**/runs/r/index.html#tasks")
            assert rows(page) == [HOSTILE_ID, "task_1"]
            page.click("text=Detailed")
            assert drawn_charts(page) >= 3
            page.locator("h2:text('How close') + div .mark-rect path").first.click()
            page.wait_for_selector("output:text('1 of 2 tasks: Perfect')")
            assert rows(page) == ["task_1"]
            page.click("#task-rows a:text-is('task_1')")
            assert page.inner_text(".dao-diagnosis") == "The answer matches gold."
            page.go_back()
            page.click("button:text('Show all')")
            page.wait_for_selector("output:text('2 of 2 tasks')")
            page.click("text=Research")
            assert drawn_charts(page) == 1

    browser(click_around)


@pytest.mark.parametrize("base", ["sub-path"], indirect=True)
def test_the_matrix_filters_sorts_and_searches(browser, base):
    def use(chromium):
        with watched_page(chromium, base) as page:
            page.goto(base + "tasks/index.html")
            assert rows(page) == [HOSTILE_ID, "task_1", "index"]
            for expected in ([HOSTILE_ID, "task_1", "index"], ["task_1", HOSTILE_ID, "index"]):
                page.locator("th button:text-is('r')").press("Enter")
                assert rows(page) == expected
            page.select_option("[aria-label='Solved or not']", "solved-sometimes")
            assert rows(page) == ["task_1"]
            page.click("button:text('Show all')")
            assert page.evaluate("() => window.daoDiagnoses") is None
            page.fill("[type=search]", "ONERROR")
            page.wait_for_selector("#diagnoses li")
            assert (rows(page), page.evaluate("() => [window.ran, document.images.length]")) == (
                [HOSTILE_ID],
                [None, 0],
            )
            page.fill("[type=search]", "extra column")
            page.click("#diagnoses li:only-child a")
            assert page.inner_text(".dao-diagnosis") == "Right values, plus one extra column, b."

    browser(use)


def test_the_trace_flow(browser, base):
    def replay(chromium):
        with watched_page(chromium, base) as page:

            def shown():
                return page.eval_on_selector_all(
                    ".dao-step:visible", "steps => steps.map(step => Number(step.id.slice(5)))"
                )

            page.clock.install()
            page.goto(base + "runs/r/tasks/task_1.html")
            assert page.locator(".dao-graph li").all_inner_texts()[:5] == [
                "1 ✗ No valid action",
                "2 Make a plan",
                "3 Draft an answer",
                "4 Turn the draft down",
                "5 Plan again",
            ]
            assert page.locator(".dao-plan li").all_inner_texts() == [f"− {HOSTILE}", "• Look", "+ Count twice"]
            for key, expected in (
                ("ArrowRight", [1]),
                ("ArrowRight", [2]),
                ("ArrowLeft", [1]),
                ("ArrowLeft", [1]),
                ("Escape", list(range(1, 9))),
            ):
                page.keyboard.press(key)
                assert shown() == expected
            page.click("button:text('Play')")
            page.clock.run_for(3100)
            assert shown() in ([3], [4])
            page.locator(".dao-timeline rect").nth(6).click()
            assert (shown(), page.inner_text(".dao-controls output"), page.inner_text("[value=play]")) == (
                [7],
                "Step 7 of 8",
                "Play",
            )
            page.click("text=Show all steps")
            page.check("#failures")
            assert (shown(), page.is_visible("text=A thought.")) == ([1], True)
            page.uncheck("#reasoning")
            assert not page.is_visible("text=A thought.")

            page.goto(base + "tasks/index.html")
            page.locator("tr", has_text="onerror").locator(".dao-cell a[href*='runs/img']").click()
            page.wait_for_selector("pre[data-language] span")
            assert page.locator("pre[data-language] span").all_inner_texts() == [
                "SELECT",
                "1",
                f"'{HOSTILE}'",
                f"-- {HOSTILE}",
            ]

    browser(replay)


def test_the_policy_stops_markup_that_slipped_through(browser, site):
    def inject(chromium):
        with chromium.new_context() as context:
            page = context.new_page()
            page.goto((site / "index.html").as_uri())
            with page.expect_console_message(lambda message: "Content Security Policy" in message.text):
                page.evaluate(
                    "() => document.body.insertAdjacentHTML('beforeend', '<img src=data:, onerror=window.ran=1>')"
                )
            return page.evaluate("() => window.ran")

    assert browser(inject) is None


def test_text_and_figures_need_no_javascript(browser, site):
    def read(chromium):
        with chromium.new_context(java_script_enabled=False) as context:
            page = context.new_page()
            page.goto((site / "runs/r/index.html").as_uri())
            text = page.inner_text("article")
            assert all(words in text for words in ("Perfect\t1", "no_such_tool\t1\t1", "type: planner"))
            assert page.locator("article button:visible, .dao-chart:visible").count() == 0
            page.click("#task-rows a:has-text('onerror')")
            assert (page.locator(".dao-lead").first.inner_text(), page.locator(".dao-step:visible").count()) == (
                HOSTILE,
                4,
            )

    browser(read)


@pytest.mark.parametrize("scheme", ["light", "dark"])
def test_axe_finds_nothing_serious(browser, site, scheme):
    need(AXE.exists(), NO_AXE)
    kinds = [
        "index.html",
        "*/index.html",
        "runs/r/*.html",
        "runs/r/tasks/task_1.html",
        "runs/p/index.html",
        "runs/p/tasks/*.html",
        "runs/r-plan-1/compare-*/*.html",
        "tasks/task_1/*.html",
    ]

    addresses = [path.as_uri() for kind in kinds for path in sorted(site.glob(kind))]
    assert browser(partial(serious_violations, addresses, scheme)) == []
