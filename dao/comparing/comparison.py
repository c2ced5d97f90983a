"""`dao compare`: two runs, or two groups of runs, task by task."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from statistics import fmean

from pydantic import Field

from dao import wording
from dao.comparing.cause_changes import CauseChange, cause_changes
from dao.comparing.configuration import FieldChange, configuration_changes
from dao.comparing.effort import FigureChange, ToolChange, figure_changes, tool_changes
from dao.comparing.pairing import Pairing, ResultsByTask, TaskPair, Unpaired, pair_tasks, results_by_task
from dao.comparing.sides import Side, describe_side
from dao.comparing.statistics import PairedStatistics, holm, paired_statistics
from dao.comparing.verdicts import CHOSEN_AFTERWARDS, SCRIPTED, in_words
from dao.comparing.without_doubtful import WithoutDoubtful, without_doubtful
from dao.notices import Notice, TextOrNotice, code_of, joined
from dao.reading.reader import RunReader
from dao.reading.steering import SteeringTerms
from dao.store.names import natural_order

_ScoresByTask = dict[tuple[str, str | None], list[float]]


class ImportedComparison(PairedStatistics):
    summary: str = ""


class RunComparison(PairedStatistics):
    """Differences are B minus A."""

    summary: str
    cautions: list[TextOrNotice]
    a: Side
    b: Side
    involves_rerun: bool
    tasks: list[TaskPair]
    unpaired: list[Unpaired]
    only_in_a: list[str]
    only_in_b: list[str]
    figures: dict[str, FigureChange]
    tools: list[ToolChange]
    configuration: list[FieldChange]
    steering: dict[str, SteeringTerms]
    missing: list[TextOrNotice]
    causes: list[CauseChange] = Field(default_factory=list)
    imported: dict[str, ImportedComparison] = Field(default_factory=dict)
    """By the name that their source gave the scores."""
    without_doubtful: WithoutDoubtful | None = Field(default=None, exclude_if=lambda result: result is None)

    def correct(self, holm_p: float) -> None:
        """Decides again, on a p-value that was corrected for other comparisons."""
        self.holm_p = holm_p
        self.decide()
        self.conclude()

    def conclude(self) -> None:
        self.summary = in_words(self, self.a.name, self.b.name)
        if self.without_doubtful:
            self.without_doubtful.hold_against(self)

    def changed(self, sign: int) -> list[TaskPair]:
        """The tasks that improved (1) or regressed (-1), the largest change first."""
        return sorted((pair for pair in self.tasks if pair.delta * sign > 0), key=lambda pair: -abs(pair.delta))


def compare_with_baseline(
    baseline: Sequence[RunReader], others: Sequence[Sequence[RunReader]], earlier: Sequence[RunComparison] = ()
) -> list[RunComparison]:
    """`earlier` comparisons with this baseline count toward the correction."""
    results = [compare_sides(baseline, other) for other in others]
    holm([*results, *earlier])
    for result in results:
        result.conclude()
    return results


def compare_sides(a: Sequence[RunReader], b: Sequence[RunReader]) -> RunComparison:
    pairing = pair_tasks(results_by_task(a), results_by_task(b))
    # A rerun is meant to have only some of its source's tasks.
    reruns = [len(tries) for side, tries in ((a, pairing.a), (b, pairing.b)) if all(reader.origin for reader in side)]
    statistics = pairing.statistics(max(reruns or [len(pairing.a), len(pairing.b)]))
    side_a, side_b = describe_side(a), describe_side(b)
    return RunComparison(
        **dict(statistics),
        summary=in_words(statistics, side_a.name, side_b.name),
        cautions=list(_cautions(a, b, pairing)),
        a=side_a,
        b=side_b,
        involves_rerun=any(reader.origin for reader in (*a, *b)),
        tasks=pairing.pairs,
        causes=cause_changes(pairing.pairs),
        unpaired=pairing.unpaired,
        only_in_a=_only_in(pairing.a, pairing.b),
        only_in_b=_only_in(pairing.b, pairing.a),
        figures=figure_changes(pairing),
        tools=tool_changes(pairing),
        configuration=configuration_changes(a, b),
        steering={t: terms for t in pairing.shared if len(a) == len(b) == 1 and (terms := b[0].steering(t, a[0]))},
        imported=_compare_imported(a, b, side_a.name, side_b.name),
        without_doubtful=without_doubtful(pairing, statistics),
        missing=list(dict.fromkeys(gap for reader in (*a, *b) for gap in reader.missing())),
    )


def _only_in(side: ResultsByTask, other: ResultsByTask) -> list[str]:
    return sorted(side.keys() - other.keys(), key=natural_order)


def _cautions(a: Sequence[RunReader], b: Sequence[RunReader], pairing: Pairing) -> Iterator[str]:
    runs = [*a, *b]
    if any(reader.origin for reader in runs) and not all(reader.origin for reader in runs):
        yield Notice("rerun_is_no_test", caution=CHOSEN_AFTERWARDS)
    yield from filter(None, (reader.leak_warning for reader in runs))
    if both := [reader.id for reader in a if any(reader.run.path == other.run.path for other in b)]:
        yield f"{wording.listing(both)} is on both sides, which hides any difference."
    for reason, number in Counter(task.reason for task in pairing.unpaired).items():
        if code_of(reason) == "no_evaluation":
            if not all(reader.run.imported and reader.run.imported.scores for reader in runs):
                yield Notice("score_first", reason=reason)
        elif (code := code_of(reason)) in ("other_question", "other_gold", "other_rules", "other_settings"):
            remedy = [Notice("score_both")] * (code != "other_question")
            yield joined([f"Not paired because {reason}: {wording.count(number, 'task')}.", *remedy])
    if pairing.pairs and pairing.a.keys() != pairing.b.keys() and not any(reader.origin for reader in runs):
        yield Notice("one_sided_tasks")
    paired = [pair.task_id for pair in pairing.pairs]
    for side in (pairing.a, pairing.b):
        tries = (one for task_id in paired for one in side[task_id] if one.row.root_cause in ("not_run", "model_error"))
        zeros = Counter((one.reader.id, one.row.root_cause) for one in tries)
        for (run_id, cause), number in zeros.items():
            why = "it lacks them" if cause == "not_run" else "a model request failed"
            yield f"{run_id} scores 0 on {number:,} of the paired tasks because {why}."
    if any(reader.scripted for reader in runs):
        yield SCRIPTED


def _compare_imported(
    a: Sequence[RunReader], b: Sequence[RunReader], name_a: str, name_b: str
) -> dict[str, ImportedComparison]:
    """By their source's scores, if those go from 0 to 1, as our interval needs. Higher is taken to be better."""
    before, after, results = _imported_scores(a), _imported_scores(b), {}
    for name in (name for name in before if name in after):
        tries = [(before[name][task], after[name][task]) for task in before[name] if task in after[name]]
        if all(0 <= value <= 1 for pair in tries for side in pair for value in side):
            pairs = [(fmean(one), fmean(other)) for one, other in tries]
            tasks = max(len(before[name]), len(after[name]))
            results[name] = ImportedComparison(**dict(paired_statistics(pairs, tasks, tries)))
    holm(list(results.values()))
    for result in results.values():
        result.summary = in_words(result, name_a, name_b)
    return results


def _imported_scores(side: Sequence[RunReader]) -> dict[str, _ScoresByTask]:
    """A task is its id with its question."""
    scores: dict[str, _ScoresByTask] = defaultdict(lambda: defaultdict(list))
    for imported in filter(None, (reader.run.imported for reader in side)):
        for name, score in imported.scores.items():
            for task_id, value in score.tasks.items():
                if value is not None:
                    scores[name][task_id, imported.questions.get(task_id)].append(value)
    return scores
