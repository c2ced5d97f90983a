"""`dao serve` beside a live run, whose model is scripted."""

import http.client
import re
import signal

from dao.execution.checkpoints import answer_checkpoint
from dao.store.checkpoints import Intervention
from tests.project import ACCEPT, ANSWER_ONE, PLAN
from tests.site.browsing import watched_page

GUIDED = (
    "run",
    "agent.yaml",
    "--dataset",
    "bench",
    "--run-id",
    "r",
    "--sandbox",
    "off",
    "--guided",
    "--checkpoint-timeout",
    "0",
)


def test_steps_and_checkpoints_appear_as_the_run_goes_on(project, browser):
    for task_id in ("task_1", "task_2"):
        project.task(task_id)
    project.agent({task_id: [PLAN, ANSWER_ONE, ACCEPT] for task_id in ("task_1", "task_2")}, type="planner")

    def watch(chromium):
        with watched_page(chromium, base) as page:
            page.goto(base + "launch/index.html")
            page.fill("[name=dataset]", "half typed")
            page.focus("[name=workers]")
            with project.start(*GUIDED) as run:
                try:
                    page.wait_for_selector("#live pre:has-text('dao checkpoint approve r task_1 --runs runs')")
                    assert page.input_value("[name=dataset]") == "half typed"
                    page.click("#live a:text-is('task_1')")
                    page.wait_for_selector(".dao-graph li:has-text('Waits for a review')")
                    assert page.locator(".dao-graph li").all_inner_texts() == ["1 Make a plan", "Waits for a review"]
                    answer_checkpoint(project.open(), "task_1", Intervention(action="approve", by="human"))
                    page.wait_for_selector(".dao-graph li:has-text('5 Answer')")
                    assert "The plan was approved by a human" in page.inner_text("article")
                finally:
                    run.kill()
            page.goto(base + "launch/index.html")
            page.wait_for_selector("#live pre:text('dao resume r')")
            page.click("#live h2 a")
            assert "Interrupted." in page.inner_text(".dao-notice:has(a)")
            page.click("#task-rows a:text-is('task_2')")
            assert page.inner_text(".dao-verdict strong") in ("Stopped", "Not begun")

            # A rebuild keeps the place, and the launcher's choices follow the run.
            launcher = page.context.new_page()
            launcher.goto(base + "launch/index.html")
            page.goto(base + "runs/r/index.html#q=task_2&depth=research")
            project.dao("eval", "r")
            page.wait_for_selector("text=Score on 2 tasks")
            page.wait_for_load_state()  # The text is there before the scripts have run.
            assert (page.input_value("[type=search]"), page.inner_text("[aria-pressed=true]")) == ("task_2", "Research")
            launcher.wait_for_selector("option:text('Those that failed (1)')", state="attached")
            launcher.close()

    def see_it_go(chromium):
        with chromium.new_context() as context:
            page = context.new_page()
            page.goto(base)
            assert not page.is_visible("[role=alert]")
            server.send_signal(signal.SIGINT)
            page.wait_for_selector("[role=alert]:has-text('dao serve has stopped')")

    with project.start("serve", "--port", "0", "--out", "site") as server:
        try:
            base, port = re.search(r"(http://127\.0\.0\.1:(\d+)/)", server.stdout.readline()).groups()
            browser(watch)
            for path, host, status in (
                ("/", "localhost", 200),
                ("/", "elsewhere.test", 421),
                ("/.dao-site.json", "localhost", 404),
                ("/../agent.yaml", "localhost", 404),
                ("/assets/", "localhost", 404),
            ):
                connection = http.client.HTTPConnection("127.0.0.1", int(port))
                connection.request("GET", path, headers={"Host": f"{host}:{port}"})
                assert connection.getresponse().status == status
                connection.close()
            assert "Give --port another" in project.dao("serve", "--port", port, status=2).stderr
            browser(see_it_go)
            server.wait()
        finally:
            server.send_signal(signal.SIGINT)
    assert server.returncode == 0
    assert "live.js" not in (project.site / "index.html").read_text("utf-8")
