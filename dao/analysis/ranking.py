"""Ranks runs, but only against runs that were scored on the same tasks in the same way."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass

from dao.analysis.runs import RunOverview, Standing


@dataclass(frozen=True)
class Place:
    rank: int
    run: RunOverview
    standing: Standing


def rank_runs(runs: Iterable[RunOverview]) -> list[list[Place]]:
    """One ranking for each dataset and scoring, the longest first. Equal scores share a rank."""
    groups = defaultdict(list)
    for run in runs:
        if standing := run.standing:
            groups[standing.dataset_digest, standing.settings, standing.scorer_version].append((run, standing))
    rankings = []
    for group in sorted(groups.values(), key=len, reverse=True):
        places: list[Place] = []
        for position, (run, standing) in enumerate(sorted(group, key=lambda pair: -pair[1].score), 1):
            tied = places and abs(places[-1].standing.score - standing.score) < 1e-9
            places.append(Place(places[-1].rank if tied else position, run, standing))
        rankings.append(places)
    return rankings
