from contextlib import contextmanager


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
