"""Ranks runs, but only against runs that were scored on the same tasks in the same way."""

import posixpath
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from datetime import datetime
from itertools import pairwise
from statistics import fmean

from dao.evaluation.intervals import wilson
from dao.reading.overview import DatasetScore, RunOverview

_LEAST_SHARE = 0.5


@dataclass(frozen=True)
class Place:
    """A run, or the repeats of one."""

    runs: Sequence[RunOverview]
    standing: DatasetScore
    rank: int = 0
    is_a_trial: bool = False
    """It has under half the tasks of its ranking's fullest run, or is one question beside runs of whole datasets."""

    @property
    def run(self) -> RunOverview:
        return self.runs[0]

    @property
    def ids(self) -> list[str]:
        return [run.run_id for run in self.runs]

    @property
    def name(self) -> str:
        return name_of(self.runs)

    @property
    def started(self) -> datetime | None:
        return self.run.started

    def follows(self, other: "Place") -> bool:
        """Whether it is of a later version of the same file."""
        own, theirs = self.run.source_version, other.run.source_version
        return bool(own and theirs and own[0] == theirs[0] and own[1] > theirs[1])

    @property
    def flaw(self) -> str | None:
        """Completes “it …”. Such a run doesn't show where the agent stands."""
        covered = f"has only {self.standing.covered_tasks:,} of the {self.standing.scorable_tasks:,} tasks"
        trial = "asks only one question" if self.standing.scorable_tasks == 1 else covered
        return self.run.flaw or (trial if self.is_a_trial else None)


def name_of(runs: Sequence[RunOverview]) -> str:
    """Repeats go by their group's name."""
    groups = {run.repeat_of for run in runs}
    return (len(runs) > 1 and len(groups) == 1 and groups.pop()) or ",".join(run.run_id for run in runs)


def rank_runs(runs: Iterable[RunOverview]) -> list[list[Place]]:
    """One ranking for each dataset and scoring. Those with a full run come first, and then the longest."""
    groups: dict[object, dict[object, list[RunOverview]]] = defaultdict(lambda: defaultdict(list))
    for run in runs:
        if standing := run.standing:
            together = ("group", run.repeat_of) if run.repeat_of and not run.flaw else run.run_id
            groups[standing.dataset_digest, standing.settings, standing.scorer_version][together].append(run)
    places = [[*map(_place, group.values())] for group in groups.values()]
    fewest = 2 if any(some[0].standing.scorable_tasks > 1 for some in places) else 1
    rankings = (_ranked(some, fewest) for some in places)
    return sorted(rankings, key=lambda ranking: (all(place.flaw for place in ranking), -len(ranking)))


def _place(runs: list[RunOverview]) -> Place:
    first, *others = standings = [run.standing for run in runs if run.standing]
    if not others:
        return Place(runs, first)
    score, tasks = fmean(one.score for one in standings), first.scorable_tasks
    covered = min(one.covered_tasks for one in standings)
    figures = {"score": score, "ci95": wilson(score * tasks, tasks), "covered_tasks": covered}
    return Place(runs, first.model_copy(update=figures))


def _ranked(unranked: list[Place], fewest_tasks: int) -> list[Place]:
    """Equal scores share a rank."""
    most = max((place.standing.covered_tasks for place in unranked if not place.run.flaw), default=0)
    places: list[Place] = []
    for position, place in enumerate(sorted(unranked, key=lambda place: -place.standing.score), 1):
        tied = places and abs(places[-1].standing.score - place.standing.score) < 1e-9
        is_a_trial = place.standing.covered_tasks < most * _LEAST_SHARE or place.standing.scorable_tasks < fewest_tasks
        places.append(replace(place, rank=places[-1].rank if tied else position, is_a_trial=is_a_trial))
    return places


def best_first(runs: Iterable[RunOverview]) -> list[RunOverview]:
    """The rankings one after another, then the runs with no rank. Reruns stand under their source."""
    runs = list(runs)
    in_order = [run for ranking in rank_runs(runs) for place in ranking for run in place.runs]
    in_order += (run for run in runs if not run.standing)
    known, reruns = {run.run_id for run in runs if not run.rerun_of}, defaultdict(list)
    for run in in_order:
        if run.rerun_of:
            source = posixpath.join(posixpath.dirname(run.run_id), run.rerun_of.run)
            reruns[source if source in known else None].append(run)
    return [one for run in in_order if not run.rerun_of for one in (run, *reruns[run.run_id])] + reruns[None]


def in_order_of_time(ranking: Iterable[Place]) -> list[Place]:
    """Those that say when they ran. A name is no date."""
    return sorted((place for place in ranking if place.started), key=lambda place: (place.started, place.name))


def neighbours(ranking: Sequence[Place]) -> list[tuple[Place, Place]]:
    """Each run after its baseline, which has no flaw: the one before it, in time or of its file, or the next best."""
    pairs: list[tuple[Place, Place]] = []
    last = None
    for place in in_order_of_time(ranking):
        pairs += [(last, place)] if last else []
        last = last if place.flaw else place
    sound = [place for place in ranking if not place.flaw]
    versions = sorted(
        (place for place in sound if not place.started), key=lambda place: place.run.source_version or ("", 0)
    )
    pairs += [(earlier, later) for earlier, later in pairwise(versions) if later.follows(earlier)]
    return pairs + [
        (lower, higher)
        for higher, lower in pairwise(sound)
        if not (higher.started and lower.started) and not higher.follows(lower) and not lower.follows(higher)
    ]


def predecessors(runs: Iterable[RunOverview]) -> dict[str, str]:
    """For each dated and ranked run, the name of its baseline."""
    rankings = rank_runs(run for run in runs if run.started)
    return {run_id: a.name for ranking in rankings for a, b in neighbours(ranking) for run_id in b.ids}
