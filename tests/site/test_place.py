"""Reload, Back and a shared link keep the reader's place, from file://, in each browser."""

import shutil
import time
from contextlib import suppress

import pytest

from tests.conftest import need
from tests.project import Project, kit_step, kit_trace
from tests.site.other_browsers import Playwright, firefox, webkit

ROWS = "[...document.querySelectorAll('#task-rows tr[data-tags]:not([hidden]) td:first-child')].map(cell => cell.textContent)"
CHARTS = "[...document.querySelectorAll('.dao-chart')].filter(one => one.offsetParent).map(one => (one.querySelector('.role-mark path')?.getBoundingClientRect().width ?? 0) > 9)"


@pytest.fixture(scope="module")
def base(tmp_path_factory):
    project = Project(tmp_path_factory.mktemp("place"))
    for number in range(1, 41):
        task_id, question = f"task_{number}", "Count the rows. " * 20 + ("rain" if number % 10 < 2 else "sun")
        project.task(task_id, question=question, difficulty=["easy", "hard"][number % 2])
        trace = kit_trace(
            kit_step("sql"), kit_step("look", ok=number != 3), kit_step("answer"), rows=[[int(number > 20)]]
        )
        for run in "ab":
            project.attempt(task_id, trace=trace, run=run)
    for run in "ab":
        project.evaluate(run)
    project.build()
    return project.site.as_uri()


def keep_the_place(page, base):
    def until(expression, expected=True):
        deadline, seen = time.monotonic() + 20, None
        while seen != expected:
            assert time.monotonic() < deadline, (expression, seen)
            with suppress(Exception):  # A page may be on its way out.
                seen = page.evaluate(f"window.isLeaving || document.readyState != 'complete' ? null : {expression}")
            time.sleep(0.02)

    def on(selector, action="one.click()"):
        page.evaluate(f"void [document.querySelector(`{selector}`)].forEach(one => {{ {action} }})")

    def enter(selector, value):
        on(selector, f"one.value = '{value}'; one.dispatchEvent(new Event('input', {{bubbles: true}}))")

    def leave(move):
        """A page that Back revives is as good as a new one."""
        mark = "window.isLeaving = true; addEventListener('pageshow', () => window.isLeaving = false)"
        page.evaluate(f"void (() => {{ {mark}; setTimeout(() => {move}) }})()")
        until("true")

    def each_way_back(link):
        """It is at the same place after each."""
        yield
        leave("location.reload()")
        yield
        leave(f"document.querySelector(`{link}`).click()")
        leave("history.back()")
        yield
        address = page.evaluate("location.href")
        page.goto(f"{base}/audit/index.html")
        page.goto(address)
        yield

    page.resize(1100)
    page.goto(f"{base}/tasks/index.html")
    enter("[type=search]", "rain")
    enter("[aria-label='Any difficulty']", "level-hard")
    on("th button")
    on("th button")
    for _ in each_way_back("#task-rows tr[data-tags]:not([hidden]) a"):
        until(ROWS, ["task_31", "task_21", "task_11", "task_1"])
    enter("[type=search]", "gold")
    until("document.querySelector('#diagnoses h2').textContent", "Diagnoses that match: 20")

    page.goto(f"{base}/runs/a/index.html")
    enter("[type=search]", "no such words")
    on("[value=detailed]")
    until(CHARTS, [True] * 3)
    on("[value=research]")
    page.resize(900)
    until("innerWidth <= 900")
    on("[value=detailed]")
    page.evaluate("void scrollTo(0, 330)")
    until("location.hash.includes('at=')")
    for _ in each_way_back(".dao-crumbs a"):
        until(f"[{CHARTS}, Math.round(scrollY / 5) * 5]", [[True] * 3, 330])
    on("a[href='#failed-look']")
    until(ROWS, ["task_3"])

    page.goto(f"{base}/runs/a/tasks/task_3.html")
    on("[value=next]")
    on("[value=next]")
    on("#results")
    for _ in each_way_back(".dao-crumbs a"):
        until("[document.querySelector('.dao-step:not([hidden])').id, results.checked]", ["step-2", False])
    leave("document.querySelector(`.dao-crumbs a[href*=compare]`).click()")
    until("[...document.querySelectorAll('.dao-pair > p')].map(one => one.textContent)", ["= same"] * 3)


def test_in_chromium(base, browser):
    def run(chromium):
        with chromium.new_context() as context:
            keep_the_place(Playwright(context.new_page()), base)

    browser(run)


def test_in_firefox(base, tmp_path):
    need(program := shutil.which("firefox-esr") or shutil.which("firefox"), "Firefox is not on PATH")
    with firefox(program, tmp_path) as page:
        keep_the_place(page, base)


@pytest.mark.skipif(not shutil.which("WebKitWebDriver"), reason="install webkit2gtk-driver, xvfb and xauth")
def test_in_webkit(base):
    with webkit() as page:
        keep_the_place(page, base)
