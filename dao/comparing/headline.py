"""The one rule for which run a site is about, and which run that is held against."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from dao.comparing.ranking import Place, in_order_of_time, name_of, neighbours, rank_runs
from dao.reading.overview import DatasetScore, RunOverview

Sides = tuple[Sequence[str], Sequence[str]]
"""The ids of a baseline's runs, and of the runs that are held against it."""
_MOST_PASSED_OVER = 3


@dataclass(frozen=True)
class Wishes:
    """What the user has said, which comes before any guess."""

    subject: str | None = None
    baseline: Sequence[str] = ()
    saved: Sequence[Sides] = ()
    """The newest comes last."""


@dataclass
class Headline:
    runs: Sequence[RunOverview]
    """One, or the repeats of one."""
    standing: DatasetScore | None
    reasons: list[str] = field(default_factory=list)
    comparison: Sides | None = None

    @property
    def run(self) -> RunOverview:
        return self.runs[0]

    @property
    def name(self) -> str:
        return name_of(self.runs)


def choose_headline(runs: Sequence[RunOverview], wishes: Wishes) -> Headline | None:
    """None if no run has finished with a current score."""
    rankings = rank_runs(runs)
    places = [place for ranking in rankings for place in ranking]
    if subject := next((run for run in runs if run.run_id == wishes.subject), None):
        headline = Headline([subject], subject.standing, [f"This is the evidence for {subject.run_id}."])
    elif candidates := _candidates(rankings, wishes.baseline):
        lead, why = _lead(candidates, wishes.saved)
        why += ", the baseline aside" * bool(wishes.baseline and not {*wishes.baseline} & {*lead.ids})
        headline = Headline(lead.runs, lead.standing, [f"{lead.name} leads this page because {why}."] * (len(runs) > 1))
        headline.reasons += _passed_over(runs, places, lead)
    else:
        return None
    ids, by_id = [run.run_id for run in headline.runs], {run.run_id: run for run in runs}
    headline.comparison, why = _comparison(ids, rankings, wishes)
    if headline.comparison and (other := next((side for side in headline.comparison if not {*side} & {*ids}), None)):
        name = name_of([by_id[one] for one in other]) if by_id.keys() >= {*other} else ",".join(other)
        headline.reasons.append(f"It is held against {name}, {why}.")
    return headline


def _candidates(rankings: Sequence[Sequence[Place]], baseline: Sequence[str]) -> list[Place]:
    """Those that can be held against the baseline, if one is given and any can."""
    sound = [place for ranking in rankings for place in ranking if not place.flaw]
    rivals = [place for ranking in rankings if any({*one.ids} & {*baseline} for one in ranking) for place in ranking]
    others = [place for place in sound if not {*place.ids} & {*baseline}]
    return [place for place in others if place in rivals] or others or sound


def _lead(candidates: Sequence[Place], saved: Sequence[Sides]) -> tuple[Place, str]:
    if all(place.started for place in candidates):
        return in_order_of_time(candidates)[-1], "it is the newest full run"
    latest = [place for place in candidates if not any(other.follows(place) for other in candidates)]
    if len(latest) == 1 < len(candidates):
        return latest[0], "it is of the newest version of its file"
    for _, ids in reversed(saved):
        if place := next((place for place in latest if {*ids} & {*place.ids}), None):
            return place, "a comparison was saved for it, and dao can't tell which run is the newest"
    why = "it ranks first on its dataset" + ", earlier versions of a file aside" * (latest[0] is not candidates[0])
    return latest[0], f"{why}, and dao can't tell which run is the newest"


def _passed_over(runs: Sequence[RunOverview], places: Sequence[Place], lead: Place) -> list[str]:
    """Why each of the latest runs that came after it doesn't lead."""
    flaws = {run.run_id: (run, run.flaw) for run in runs if not run.standing and not run.rerun_of}
    flaws |= {place.name: (place.run, place.flaw) for place in places if place.flaw}
    later = [
        (run.started, f"{name} came later, but {flaw or 'has no score that can be ranked'}.")
        for name, (run, flaw) in flaws.items()
        if run.started and lead.started and run.started > lead.started
    ]
    return [sentence for _, sentence in sorted(later)[-_MOST_PASSED_OVER:]]


def _comparison(ids: Sequence[str], rankings: Sequence[Sequence[Place]], wishes: Wishes) -> tuple[Sides | None, str]:
    if wishes.baseline and not {*ids} & {*wishes.baseline}:
        return (wishes.baseline, ids), "the baseline that was given"
    for own, other in (1, 0), (0, 1):
        if saved := [sides for sides in wishes.saved if {*sides[own]} & {*ids} and not {*sides[other]} & {*ids}]:
            return saved[-1], "as in a comparison that was saved"
    for a, b in (pair for ranking in rankings for pair in neighbours(ranking) if {*ids} & {*pair[1].ids}):
        came_before = (a.started and b.started) or b.follows(a)
        return (a.ids, b.ids), "the full run before it" if came_before else "the next in rank"
    return None, ""
