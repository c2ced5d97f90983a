import threading
from contextlib import contextmanager
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import urldefrag, urlsplit
from urllib.request import url2pathname

import pytest

from dao.analysis.requests import compare_runs
from dao.review.notes import add_annotation
from tests.project import Project, call, kit_step, kit_trace

HOSTILE = "</script><img src=x onerror=window.ran=1> {{ 7*7 }} [a](javascript:ran=1) DAOSLOT_title `<b>`"
HOSTILE_ID = "<img src=x onerror=window.ran=1> {{ 7*7 }} #?%41 数据"


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    project = Project(tmp_path_factory.mktemp("pages"))
    project.site = project.root / "www/org/repo"
    project.task("task_1", difficulty="easy")
    project.task(HOSTILE_ID, gold=f"{HOSTILE}\n{HOSTILE}!\n", question=HOSTILE, difficulty=HOSTILE)
    steps = [
        kit_step(name, {HOSTILE: HOSTILE * 99}, thought=HOSTILE) for name in (HOSTILE, "__proto__x", "constructor")
    ]
    for run in ("plain", HOSTILE_ID):
        project.attempt("task_1", "a,b\n1,2\n", run=run)
        project.attempt(HOSTILE_ID, trace=kit_trace(*steps, rows=[[HOSTILE]], columns=[HOSTILE]), run=run)
        project.evaluate(run)
    add_annotation(project.open("plain"), HOSTILE_ID, 1, HOSTILE, HOSTILE)
    script = {HOSTILE_ID: [call(HOSTILE) | {"thought": HOSTILE}, call("answer", columns=["a"], rows=[[HOSTILE + "?"]])]}
    project.rerun("plain", control=True, agent=project.agent(script=script))
    compare_runs(["plain", HOSTILE_ID], project.runs, save=True)
    project.attempt("index", "a\n1\n", run="unscored")
    project.build(title=HOSTILE)
    return project.site


class QuietHandler(SimpleHTTPRequestHandler):
    def log_message(self, *_):
        pass


@pytest.fixture(params=["file", "sub-path"])
def base(request, site):
    if request.param == "file":
        yield site.as_uri() + "/"
        return
    with ThreadingHTTPServer(("127.0.0.1", 0), partial(QuietHandler, directory=site.parents[1])) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}/org/repo/"
        server.shutdown()


@contextmanager
def watched_page(chromium, base, **options):
    """A page on which any console message, error, failed request or outside request fails the test."""
    with chromium.new_context(**options) as context:
        page, complaints = context.new_page(), []
        page.on("console", lambda message: complaints.append(message.text))
        page.on("pageerror", lambda error: complaints.append(str(error)))
        page.on("response", lambda response: response.status < 400 or complaints.append(response.url))
        page.on("request", lambda request: request.url.startswith((base, "data:")) or complaints.append(request.url))
        yield page
        assert complaints == []


def drawn_charts(page):
    page.wait_for_function(
        "() => [...document.querySelectorAll('.dao-chart')].every(c => c.querySelector('.mark-rect path'))"
    )
    return page.locator(".dao-chart svg").count()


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
                charts += drawn_charts(page)
                assert page.evaluate("() => [window.ran, document.querySelectorAll('img').length]") == [None, 0]
                assert page.evaluate("() => document.documentElement.scrollWidth") <= 390
                assert HOSTILE in page.title()
                links = page.eval_on_selector_all("a", "links => links.map(link => link.href)")
                addresses += {urldefrag(link).url for link in links} - set(addresses)
            return addresses, charts

    addresses, charts = browser(crawl)
    assert sum(address.endswith(".html") for address in addresses) == len(list(site.rglob("*.html")))
    assert charts == sum(page.read_text("utf-8").count('class="dao-chart"') for page in site.rglob("*.html")) > 20


def test_charts_draw_after_a_click_and_after_back(browser, base):
    def click_around(chromium):
        with watched_page(chromium, base) as page:
            page.goto(base + "index.html")
            page.click(".dao-ranking a:text-is('plain')")
            page.wait_for_url("**/plain/index.html")
            assert drawn_charts(page) == 4
            assert "constructor" in page.locator(".dao-chart svg").last.text_content()
            page.click("a:text-is('task_1')")
            assert page.inner_text(".dao-diagnosis") == "Right values, plus one extra column, b."
            page.go_back()
            assert drawn_charts(page) == 4

    browser(click_around)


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


def test_text_and_tables_need_no_javascript(browser, site):
    def read(chromium):
        with chromium.new_context(java_script_enabled=False) as context:
            page = context.new_page()
            page.goto((site / "runs/plain/index.html").as_uri())
            assert "Extra columns\t1\t0.025" in page.inner_text("article")
            page.click(".dao-table a:has-text('onerror')")
            assert page.locator(".dao-lead").first.inner_text() == HOSTILE

    browser(read)
