"""Traces, two attempts side by side, and narrow screens, in Chromium."""

import pytest

from dao.actions.compare import compare_one_task
from dao.comparing.configuration import FieldChange
from dao.wording import told_apart
from tests.fake_endpoint import ANSWER, completion
from tests.project import Project, kit_step, kit_trace
from tests.site.browsing import drawn_charts, watched_page
from tests.site.pages import article, text_of

LONG_ID = "a_task_with_a_very_long_name_" * 5
FRAME = "   " + "    ".join(f"column_{n}" for n in range(12)) + "\n0  " + "           ".join("1" * 12)
TRACEBACK = "\x1b[31mTraceback\x1b[0m\n" + "  File x.py, line 1\n" * 400 + "KeyError: 'the point'"


def python(code, result="done", **more):
    return kit_step("execute_python", result, action_input={"code": code}, **more)


@pytest.fixture(scope="module")
def project(tmp_path_factory):
    project = Project(tmp_path_factory.mktemp("reading"))
    project.task(question="Which is the largest?")
    same, start = python("look()"), "x = 1\n" * 100
    a = same, python("if x:\n    y()\n    z()"), python("count()", "41"), python(start + "left()")
    b = same, python("if x:\n    y()\nz()"), python("count()", "42"), kit_step("read_doc"), python(start + "right()")
    project.attempt(trace=kit_trace(*a), run="a")
    project.attempt(trace=kit_trace(*b, rows=[[1]]), run="b")

    project.task("long")
    steps = [python("go()", ok=number not in (64, 70, 1050)) for number in range(1, 1101)]
    project.attempt("long", trace=kit_trace(*steps), run="a")
    project.task("odd")
    search = kit_step("search_docs", action_input={"query": "sales"})
    steps = kit_step("__plan__", ok=False), python("show()", FRAME), python("oops()", TRACEBACK, ok=False), search
    project.attempt("odd", trace=kit_trace(*steps, kit_step("answer"), rows=[[2]]), run="a")
    project.task(LONG_ID, gold="n,m,o,p,total\nAlexandria,Birmingham,Copenhagen,Darlington,2345000.12\n")
    project.attempt(LONG_ID, "n,m,o,p,total\nAlexandria,Birmingham,Copenhagen,Darlington,2345000.92\n", run="a")
    for run in "ab":
        project.evaluate(run)
    project.build()
    return project


@pytest.fixture
def visit(project, browser):
    def run(address, test, **options):
        def in_a_page(chromium):
            with watched_page(chromium, project.site.as_uri(), **options) as page:
                page.goto(f"{project.site.as_uri()}/{address}")
                test(page)

        browser(in_a_page)

    return run


def test_any_two_attempts_are_compared_from_a_tasks_page(project, visit):
    def compare(page):
        page.click("text=Compare with another attempt")
        for _ in range(2):
            page.wait_for_selector("#attempts h3:text('Where do the steps part?')")
            assert page.locator(".dao-pair > p").all_inner_texts() == [
                *("= same", "≠ other call", "≠ other result", "+ only B", "≠ other call")
            ]
            page.reload()
        page.wait_for_selector("#attempts mark", state="attached")
        assert page.locator(".dao-different mark").all_text_contents() == ["    ", "", "1", "2", "lef", "righ"]
        assert "Which is the largest?" in page.inner_text("article")
        assert page.locator("#attempts .dao-verdict b").all_inner_texts() == ["0.00", "1.00"]
        page.locator(".dao-extra a").click()
        page.wait_for_url("**/runs/b/tasks/task_1.html#step-4*")

    assert not [*project.site.rglob("compare-*/*.html")]
    visit("runs/b/tasks/task_1.html", compare)


def test_attempts_at_other_questions_are_not_compared(tmp_path, browser):
    project = Project(tmp_path)
    for run, question in ("a", "Who?"), ("b", "Who?"), ("c", "Why?"):
        project.task(question=question)
        project.attempt(trace=kit_trace(kit_step("look")), run=run)
        project.evaluate(run)
    project.build()

    def compare(chromium):
        with watched_page(chromium, project.site.as_uri()) as page:
            page.goto(f"{project.site.as_uri()}/tasks/task_1/index.html#compare&b=c")
            page.wait_for_selector("#attempts :text('No other run on this site has this question.')")
            page.select_option("[name=a]", "a")
            return page.inner_text("#attempts")

    assert "different questions" in browser(compare)


def test_the_command_line_aligns_them_alike(project):
    result = compare_one_task(["a", "b"], "task_1", project.runs)
    assert [row.label for row in result.steps] == ["same", "other call", "other result", "only b", "other call"]
    assert [line.text[-7:] for line in (result.steps[-1].a, result.steps[-1].b)] == ["\nleft()", "right()"]
    assert (result.question, result.prediction_diff.row_counts["extra"]) == ("Which is the largest?", 1)


def test_a_late_change_in_a_prompt_is_shown():
    start = "Be exact. " * 300
    a, b = FieldChange(field="prompt", a=f"{start}Use SQL.", b=f"{start}Use pandas.").texts(600)
    assert (a[-8:], b[-11:], len(a) < 600) == ("Use SQL.", "Use pandas.", True)


def test_replay_of_a_long_trace(visit):
    def replay(page):
        def press(key):
            page.keyboard.press(key)
            return page.eval_on_selector_all(".dao-step:not([hidden])", "steps => steps.map(step => step.id)")

        assert press("ArrowRight") == ["step-65"]
        page.check("#failures")
        assert [press("ArrowRight"), press("ArrowLeft"), press("ArrowLeft")] == [
            ["step-1050"],
            ["step-70"],
            ["step-64"],
        ]
        page.reload()
        assert page.is_checked("#failures") and page.is_visible("#step-64") and not page.is_visible("#step-70")
        page.focus("h1 ~ div a, .dao-crumbs a")
        tabs = next(n for n in range(30) if press("Tab") and page.evaluate("document.activeElement.id") == "failures")
        assert tabs < 15

    visit("runs/a/tasks/long.html#step-64", replay)


def test_what_failed_can_be_read(project, visit):
    def read(page):
        assert page.locator(".dao-graph li").first.inner_text() == "1 ✗ Make a plan"
        error = page.inner_text("#step-3")
        assert "KeyError: 'the point'" in error and "[31m" not in error
        height = "block => Math.round((block.scrollHeight - 18) / parseFloat(getComputedStyle(block).lineHeight))"
        assert page.eval_on_selector("#step-2 .dao-result pre", height) == 2

    visit("runs/a/tasks/odd.html", read, viewport={"width": 390, "height": 800})
    said = "It gave its answer in step 5 . Its last query that ran is in step 2 ."
    assert said in text_of(article(project.site / "runs/a/tasks/odd.html"))


def test_a_phone_shows_the_wrong_cell_and_every_score(visit):
    def right_edge(page, selector):
        return page.eval_on_selector_all(
            selector, "all => Math.max(...all.map(one => one.getBoundingClientRect().right))"
        )

    def look(page):
        assert right_edge(page, "#task-rows .dao-badge") <= 390
        page.click(f"#task-rows a:text('{LONG_ID}')")
        page.wait_for_load_state()
        assert right_edge(page, "td.dao-different") <= 390
        lines = """cell => [...cell.childNodes].filter(node => node.data?.includes("2345000")).map(node => {
            const range = new Range(); range.setStart(node, 1); range.setEnd(node, 11); return range.getClientRects().length })"""
        assert page.eval_on_selector("td.dao-different", lines) == [1, 1]

    visit("runs/a/index.html", look, viewport={"width": 390, "height": 800})


@pytest.mark.parametrize("length", [18, 26, 60])
def test_long_names_keep_what_tells_them_apart(length):
    names = [f"{'gpt-experiment-' * 5}{middle}{end}" for middle in ("a", "b") for end in ("", "-with-a-long-tail" * 4)]
    names += ["20261229T101500Z-r1", "20261229T101500Z-r2", "short"]
    labels = told_apart(names, length)
    assert len({*labels}) == len(names) and max(map(len, labels)) <= length and labels[-1] == "short"


def test_tokens_and_cost_are_charted(tmp_path, endpoint, browser):
    project = Project(tmp_path)
    for task_id in "task_1", "task_2":
        project.task(task_id)
    endpoint.replies = [completion(("list_context", "{}"), usage=(3000, 100)), ANSWER]
    project.agent(model=endpoint.model(prices={"input": 2, "output": 10}))
    project.run(workers=1)
    project.evaluate()
    project.build()

    def look(chromium):
        with watched_page(chromium, project.site.as_uri()) as page:
            page.goto(f"{project.site.as_uri()}/runs/r/index.html#detailed")
            drawn_charts(page)
            titles = "most tokens", "most money"
            return [
                page.locator(f"h2:text('{title}') + div .mark-text.role-mark text").all_text_contents()
                for title in titles
            ]

    assert browser(look) == [["3,112", "12"], ["0.0070", "0.0000"]]
