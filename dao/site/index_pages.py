"""The pages about all runs: the Overview and the list of runs."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import Any

from dao import wording
from dao.comparing.headline import Headline
from dao.comparing.ranking import Place, best_first, in_order_of_time, rank_runs
from dao.site import addresses
from dao.site.briefs import ComparisonBrief, RunBrief, leading_causes
from dao.site.charts import Bar, Tone, bar_chart, line_chart
from dao.site.renderer import Renderer


@dataclass(frozen=True)
class Ranking:
    places: list[Place]
    chart: dict[str, Any] | None
    history: list[tuple[Place, list[str]]]
    """The full runs in order of time, each with the fields that differ from the run before."""
    history_chart: dict[str, Any] | None
    is_second: bool
    """A ranking above it is on a dataset of the same name."""


def write_index_pages(
    renderer: Renderer, briefs: Sequence[RunBrief], comparisons: Sequence[ComparisonBrief], headline: Headline | None
) -> None:
    runs = [brief.overview for brief in briefs]
    rankings = rank_runs(runs)
    datasets = [places[0].standing.dataset for places in rankings]
    plain = [comparison for comparison in comparisons if not comparison.involves_rerun]
    sides = tuple(map(list, headline.comparison or ())) if headline else ()
    renderer.page(
        "overview",
        addresses.OVERVIEW,
        "Overview",
        runs=runs,
        lead=headline,
        lead_comparison=next((one for one in comparisons if one.sides == sides), None),
        with_cohort=[brief.id for brief in briefs if brief.has_cohort],
        costs=next((leading_causes(brief) for brief in briefs if headline and brief.id == headline.run.run_id), []),
        rankings=[_ranking(places, plain, datasets[n] in datasets[:n]) for n, places in enumerate(rankings)],
        unranked=[run for run in runs if run.standing is None and not run.rerun_of],
        comparisons=plain,
    )
    first_of = {ranking[0].run.run_id: ranking[0].standing for ranking in rankings}
    renderer.page("run_list", addresses.RUN_LIST, "Run Intelligence", runs=best_first(runs), first_of=first_of)


def _ranking(places: list[Place], comparisons: Sequence[ComparisonBrief], is_second: bool) -> Ranking:
    def bar(place: Place, tone: Tone) -> Bar:
        link, score = f"{addresses.run_page(place.run.run_id)}#tasks", place.standing.score
        return Bar(place.name, score, wording.score(score, 3), tone, place.standing.ci95, link=link)

    dated = in_order_of_time(place for place in places if not place.flaw)
    changes = {(one.a, one.b): one.agent_changes for one in comparisons}
    changed = [[], *(changes.get((a.name, b.name), []) for a, b in pairwise(dated))]
    history = list(zip(dated, changed, strict=True)) if len(dated) > 1 else []
    bars = [bar(place, "none" if place.flaw else "main") for place in places]
    points = [bar(place, "partly" if fields else "main") for place, fields in history]
    chart = bar_chart(bars, "Score, with 95% interval", is_score=True)
    return Ranking(places, chart, history, line_chart(points), is_second)
