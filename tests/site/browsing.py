from contextlib import contextmanager

from tests.project import ROOT

AXE = ROOT / ".venv/axe/node_modules/axe-core/axe.min.js"
NO_AXE = "axe-core is not installed: `make test` does that with npm"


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
    """Those at the depth that is shown."""
    page.wait_for_function(
        "() => [...document.querySelectorAll('.dao-chart:not(.dao-deeper *)')].every(c => c.querySelector('.role-mark path'))"
    )
    return page.locator(".dao-chart svg:visible").count()


def serious_violations(addresses, scheme, chromium):
    """What axe-core finds, with every depth shown and everything unfolded."""
    found = []
    with chromium.new_context(color_scheme=scheme) as context:
        page = context.new_page()
        for address in addresses:
            page.goto(address)
            if "#compare" in address:
                page.wait_for_selector("#attempts h3")
            page.evaluate("""() => {
                document.querySelectorAll('.dao-deeper').forEach(part => part.classList.remove('dao-deeper'));
                document.querySelectorAll('article details').forEach(part => part.open = true);
            }""")
            page.evaluate(AXE.read_text("utf-8"))
            result = page.evaluate(
                "() => axe.run({preload: false, resultTypes: ['violations']}).then(all => all.violations)"
            )
            serious = (one for one in result if one["impact"] in ("serious", "critical"))
            found += ((address[-40:], one["id"], one["nodes"][0]["html"][:150]) for one in serious)
    return found
