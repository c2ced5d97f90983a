"""Where each page lives, from the site's root."""

from functools import lru_cache

from dao.store.files import digest_text
from dao.store.masking import mask
from dao.store.names import slug

OVERVIEW = "index.html"
RUN_LIST = "runs/index.html"
TASK_LIST = "tasks/index.html"
AUDIT = "audit/index.html"
LAUNCHER = "launch/index.html"
TOUR = "evidence/index.html"
SEARCH_INDEX = "tasks/diagnoses.js"


def run_page(run_id: str) -> str:
    return f"runs/{_segment(run_id)}/index.html"


def task_page(run_id: str, task_id: str) -> str:
    return f"runs/{_segment(run_id)}/tasks/{_segment(task_id)}.html"


def beside_run(run_id: str, name: str) -> str:
    return f"runs/{_segment(run_id)}/{name}"


def cohort_page(run_id: str) -> str:
    return beside_run(run_id, "cohort.html")


def evidence_page(run_id: str) -> str:
    return beside_run(run_id, "evidence.html")


def comparison_page(home: str, a: str, b: str) -> str:
    """It lies with `home`, one of the runs that it compares."""
    return beside_run(home, f"compare-{digest_text(f'{a}/{b}')[-10:]}.html")


def task_comparison_page(comparison: str, task_id: str) -> str:
    return f"{comparison.removesuffix('.html')}/{_segment(task_id)}.html"


def task_across_runs(task_id: str) -> str:
    """Task pages link here and not to each other, so that adding a run rewrites none of them."""
    return f"tasks/{_segment(task_id)}/index.html"


def attempts_compared(task_id: str, b: str, a: str | None = None) -> str:
    """The browser makes this view from the two attempts' pages, so that there needn't be a page for each pair."""
    return f"{task_across_runs(task_id)}#compare{f'&a={run_key(a)}' if a else ''}&b={run_key(b)}"


def run_key(run_id: str) -> str:
    return _segment(run_id)


def tag(kind: str, value: str) -> str:
    """What a row of tasks can be filtered by. As a link's fragment, it turns that filter on."""
    return f"{kind}-{_segment(value)}"


@lru_cache(maxsize=2**16)
def _segment(name: str) -> str:
    return slug(name) if mask(name) == name else f"masked.{digest_text(name)[-12:]}"
