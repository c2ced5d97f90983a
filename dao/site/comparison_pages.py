"""The pages that set runs side by side: comparisons, their tasks, and a run's cohort."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from dao import wording
from dao.analysis.comparison import Comparison, compare_sides
from dao.analysis.facts import RunFacts
from dao.analysis.ranking import predecessors
from dao.analysis.runs import RunOverview
from dao.analysis.saved import compared_run
from dao.analysis.task_comparison import compare_task
from dao.evaluation.intervals import wilson
from dao.evidence.dossier import Dossier
from dao.site import addresses
from dao.site.charts import Bar, bar_chart
from dao.site.renderer import Renderer


@dataclass
class ComparisonPage:
    address: str
    a: Sequence[RunFacts]
    b: Sequence[RunFacts]
    result: Comparison
    task_ids: set[str]
    """Those that get a page of their own."""

    @property
    def run_ids(self) -> list[str]:
        return [facts.id for facts in (*self.a, *self.b)]


def plan_comparisons(runs: Sequence[RunOverview], dossiers: Mapping[str, Dossier]) -> list[ComparisonPage]:
    """Those that were saved, each rerun against its source, and each ranked run against the one before it."""
    on_site = {dossier.facts.run.path: dossier.facts for dossier in dossiers.values()}
    pages: dict[tuple[str, str], ComparisonPage] = {}

    def add(a: Sequence[RunFacts], b: Sequence[RunFacts], saved: Comparison | None = None) -> ComparisonPage:
        a, b = ([on_site.get(facts.run.path, facts) for facts in side] for side in (a, b))
        key = ",".join(facts.id for facts in a), ",".join(facts.id for facts in b)
        if key not in pages:
            result = compare_sides(a, b)
            if saved and saved.holm_p is not None:
                result.correct(saved.holm_p)
            home = next(facts.id for facts in (*b, *a) if facts.run.path in on_site)
            pages[key] = ComparisonPage(addresses.comparison_page(home, *key), a, b, result, set())
        return pages[key]

    def shared(page: ComparisonPage) -> set[str]:
        is_single = len(page.a) == len(page.b) == 1
        return set(page.a[0].run.task_ids) & set(page.b[0].run.task_ids) if is_single else set()

    for dossier in dossiers.values():
        for one in dossier.comparisons:
            page = add(one.a, one.b, one.result)
            page.task_ids |= shared(page) & {pair.task_id for pair in page.result.tasks if pair.delta}
        for rerun in dossier.reruns:
            page = add([dossier.facts], [rerun])
            page.task_ids |= shared(page)
    for dossier in dossiers.values():
        for entry in dossier.saved:
            sides = [compared_run(dossier.facts.run, side[0]) for side in (entry.a, entry.b) if side]
            if entry.task_comparison and len(found := [RunFacts(run) for run in sides if run]) == 2:
                page = add(found[:1], found[1:])
                page.task_ids |= shared(page) & {entry.task_comparison.task_id}
    for later, earlier in predecessors(runs).items():
        add([dossiers[earlier].facts], [dossiers[later].facts])
    return list(pages.values())


def write_comparison_pages(renderer: Renderer, page: ComparisonPage, on_site: Collection[str]) -> None:
    result = page.result
    sides = [(result.a.name, result.pairs, result.mean_a), (result.b.name, result.pairs, result.mean_b)]
    single = [side[0].id if len(side) == 1 and side[0].id in on_site else None for side in (page.a, page.b)]
    title = f"{result.b.name} against {result.a.name}"
    renderer.page(
        "comparison",
        page.address,
        title,
        page=page,
        result=result,
        on_site=on_site,
        single=single,
        chart=score_chart(sides),
    )
    for task_id in sorted(page.task_ids):
        task = compare_task(page.a[0], page.b[0], task_id, renderer.hide_gold)
        address = addresses.task_comparison_page(page.address, task_id)
        renderer.page("task_comparison", address, f"{task_id}: {title}", page=page, task=task, single=single)


def write_cohort_page(renderer: Renderer, dossier: Dossier, comparisons: Sequence[ComparisonPage]) -> None:
    if (cohort := dossier.cohort) is None:
        return
    own = dossier.facts.run.path
    reruns = {facts.run.path for facts in dossier.reruns}
    pages = {
        page.b[0].run.path.name: page
        for page in comparisons
        if [f.run.path for f in page.a] == [own] and len(page.b) == 1 and page.b[0].run.path in reruns
    }
    address, title = addresses.cohort_page(cohort.run_id), f"Guided reruns of {cohort.run_id}"
    renderer.page("cohort", address, title, cohort=cohort, pages=pages, chart=score_chart(cohort.arms()))


def score_chart(scores: Sequence[tuple[str, int, float | None]]) -> dict[str, Any] | None:
    bars = [
        Bar(label, score, wording.score(score, 3), interval=wilson(score * tasks, tasks))
        for label, tasks, score in scores
        if score is not None
    ]
    return bar_chart(bars, "Average score, with 95% interval", is_score=True)
