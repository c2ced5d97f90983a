"""`dao gate`: pass, fail or review, from measured figures alone."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from statistics import fmean
from typing import Any, Literal

from pydantic import BaseModel

from dao.comparing.comparison import RunComparison, compare_with_baseline
from dao.comparing.repeats import repeated_run
from dao.comparing.verdicts import SCRIPTED
from dao.decisions.catalog import Catalog, open_decision
from dao.decisions.decision import Decision, resolve
from dao.decisions.documents import Document
from dao.decisions.engine import Invocation, decide_sync
from dao.decisions.predicates import MISSING, TypeMismatchError, evaluate_predicate, tests_in, value_at_pointer
from dao.decisions.receipts import Receipts
from dao.decisions.results import RulesetResult
from dao.decisions.shapes import UPSTREAM_API_VERSION, canonical_digest
from dao.errors import DaoError, FileError
from dao.evaluation.summary import Summary, summarise
from dao.notices import Notice, TextOrNotice
from dao.progress import SILENT, Progress
from dao.reading.reader import RunReader
from dao.store import names
from dao.store.files import to_json
from dao.store.masking import mask
from dao.store.redaction import map_texts
from dao.wording import count, listing

Outcome = Literal["pass", "fail", "review"]
_OUTCOMES: tuple[Outcome, ...] = ("pass", "fail", "review")
_SIGNS = {"ne": "not", "lt": "below", "lte": "at most", "gt": "above", "gte": "at least"}


@dataclass(frozen=True)
class GateLimits:
    min_score: float | None = None
    max_regressions: int | None = None
    ruleset: Path | None = None


class TrueRule(BaseModel):
    id: str
    outcome: str
    figures: str


class GateReport(BaseModel):
    outcome: Outcome
    run_id: str
    rules: list[TrueRule]
    """All that hold, also those that a higher one overrode."""
    doubts: list[TextOrNotice]
    """Any of them turns a pass into a review."""
    cautions: list[TextOrNotice]
    result: RulesetResult
    summary: Summary | None
    comparison: RunComparison | None


def gate(
    run: RunReader,
    baseline: Sequence[RunReader],
    limits: GateLimits,
    progress: Progress = SILENT,
    repeats: Sequence[RunReader] = (),
) -> GateReport:
    """Judges the run, with any further `repeats` of it, and stores the decision in it where it can."""
    decision, runs = _decision(limits, bool(baseline)), [run, *repeats]
    summary = _summary(runs)
    comparison = compare_with_baseline(baseline, [runs])[0] if baseline else None
    parts = {"run": summary, "comparison": comparison}
    given = map_texts({key: part.model_dump(mode="json") for key, part in parts.items() if part}, mask)
    digest = canonical_digest([decision.ruleset.digest, to_json(given)])
    invocation = Invocation(decision, given, f"gate-{digest[-12:]}", run.id)
    decided = decide_sync(invocation, None)
    try:
        decide_sync(invocation, Receipts(run.run.path / names.DECISIONS))
    except (FileError, OSError) as error:
        progress.warn(f"The gate's result is not stored in the run. {error}")

    result = decided.result.spec
    doubts = [*decided.causes, *_doubts(runs, baseline, comparison), *_unknown_rules(decision, given)]
    doubts += _for_missing_tasks(decision, given, summary)
    stated = result.outcome if result.status in ("completed", "defaulted") else "review"
    if stated not in _OUTCOMES:
        raise DaoError(f"{decision.ruleset} gave {to_json(stated)}, and a gate's outcomes are pass, fail and review.")
    return GateReport(
        outcome="review" if doubts and stated == "pass" else stated,
        run_id=summary.run_id if summary else run.id,
        rules=list(_true_rules(decision, given)),
        doubts=list(dict.fromkeys(doubts)),
        cautions=list(dict.fromkeys(_cautions(run, summary, comparison))),
        result=decided.result,
        summary=summary,
        comparison=comparison,
    )


def _summary(runs: Sequence[RunReader]) -> Summary | None:
    """Of repeats, the score is the mean of each task's mean, and a task is perfect if it always was."""
    scored = [run.evaluation for run in runs if run.evaluation]
    if len(runs) == 1 or not scored:
        return scored[0].summary if scored else None
    group = repeated_run(",".join(run.id for run in runs), runs)
    summary = summarise(group.name, scored[0].record, [row for one in scored for row in one.tasks.values()])
    overall, whole = summary.overall, [one.summary.dataset_score for one in scored]
    overall.total_tasks, overall.scored_tasks = len({task_id for one in scored for task_id in one.tasks}), group.tasks
    overall.average_score, overall.average_score_ci95, overall.perfect_tasks = (
        group.score,
        group.score_ci95,
        group.always_perfect,
    )
    summary.absent_tasks = max(one.record.absent_tasks for one in scored)
    means = (
        one.summary.overall.average_score or 0 if mean is None else mean
        for one, mean in zip(scored, whole, strict=True)
    )
    summary.dataset_score = fmean(means) if any(mean is not None for mean in whole) else None
    return summary


def _for_missing_tasks(decision: Decision, given: Any, summary: Summary | None) -> Iterator[str]:
    """The same rules, with each task that the run lacks as 0."""
    if summary and summary.dataset_score is not None:
        overall = given["run"]["overall"] | {"average_score": summary.dataset_score}
        as_zeros = given | {"run": given["run"] | {"overall": overall}}
        results = zip(_rule_results(decision, given), _rule_results(decision, as_zeros), strict=True)
        if turned := [
            rule.id for (rule, was), (_, holds) in results if was != holds and bool(holds) != (rule.outcome == "pass")
        ]:
            yield f"It meets {listing(turned)} only because tasks are missing. {summary.other_mean}"


def _decision(limits: GateLimits, has_baseline: bool) -> Decision:
    has_flags = limits.min_score is not None or limits.max_regressions is not None
    if limits.ruleset:
        if has_flags:
            raise DaoError("--ruleset takes the place of --min-score and --max-regressions. Give one or the others.")
        decision = open_decision(limits.ruleset)
        if decision.questions or decision.rules.composition != "first-match":
            needs = "`evaluations: []` and `composition: first-match`"
            raise FileError(limits.ruleset, f"can't be a gate, which needs {needs}")
        return decision
    if not has_flags and not has_baseline:
        raise DaoError(Notice("no_limits"))
    if limits.max_regressions is not None and not has_baseline:
        raise DaoError(Notice("regressions_need_baseline"))
    if limits.min_score is not None and not (math.isfinite(limits.min_score) and 0 <= limits.min_score <= 1):
        raise DaoError(Notice("min_score_range"))
    return resolve(Document(Path("gate"), _ruleset(limits, has_baseline)), Catalog().find)


def _ruleset(limits: GateLimits, has_baseline: bool) -> dict[str, Any]:
    def test(pointer: str, op: str, *right: Any) -> dict[str, Any]:
        return {"op": op, "left": {"source": "input", "pointer": pointer}} | ({"right": right[0]} if right else {})

    rules: list[tuple[str, int, dict[str, Any], Outcome]] = []
    if has_baseline:
        rules.append(("nothing-paired", 30, test("/comparison/pairs", "eq", 0), "review"))
        rules.append(("lacks-baseline-tasks", 30, test("/comparison/only_in_a/0", "exists"), "review"))
    if limits.min_score is not None:
        # A mean that is the limit itself may fall a rounding error short of it.
        rules.append(("min-score", 20, test("/run/overall/average_score", "lt", limits.min_score - 1e-12), "fail"))
    if limits.max_regressions is not None:
        rules.append(("max-regressions", 20, test("/comparison/regressed", "gt", limits.max_regressions), "fail"))
    elif has_baseline:
        untested = [test("/comparison/verdict", "eq", "descriptive_only"), test("/comparison/mean_delta", "lt", 0)]
        rules.append(("significantly-worse", 20, test("/comparison/verdict", "eq", "worse"), "fail"))
        rules.append(("lower-but-untestable", 10, {"all": untested}, "review"))
    rules.append(("scored", 0, test("/run/overall/scored_tasks", "gt", 0), "pass"))
    spec = {
        "purpose": "Say whether a run may be merged.",
        "inputSchema": {"type": "object"},
        "evaluations": [],
        "rules": [dict(zip(("id", "priority", "when", "outcome"), rule, strict=True)) for rule in rules],
        "composition": "first-match",
        "conflict": "review",
        "defaultOutcome": "review",
        "failureOutcome": "review",
        "outputSchema": {"enum": list(_OUTCOMES)},
    }
    about = {"id": "gate", "version": "1.0.0", "description": "Built from the flags of dao gate."}
    return {"apiVersion": UPSTREAM_API_VERSION, "kind": "DecisionRuleset", "metadata": about, "spec": spec}


def _doubts(
    runs: Sequence[RunReader], baseline: Sequence[RunReader], comparison: RunComparison | None
) -> Iterator[str]:
    run = runs[0]
    for reader in (*runs, *baseline):
        if reader.unfinished:
            yield reader.unfinished
        elif reader.evaluation is None:
            yield Notice("gate_unscored", run=reader.id)
        elif reader.out_of_date:
            yield reader.out_of_date
        elif failed := reader.evaluation.summary.failure_analysis.metric_errors:
            yield f"The metric failed on {count(failed, 'task')} of {reader.id}, which the score leaves out."
        elif not reader.evaluation.summary.overall.scored_tasks:
            yield f"No task of {reader.id} could be scored."
        if reader.origin:
            yield f"{reader.id} is a rerun of chosen tasks, so it doesn't stand for the agent."
        if reader.leak_warning:
            yield reader.leak_warning
    if comparison is None:
        return
    if any(reader.run.path == run.run.path for reader in baseline):
        yield f"{run.id} is its own baseline."
    if not comparison.pairs:
        yield "No task could be paired with the baseline."
    if lacking := comparison.only_in_a:
        yield f"{run.id} lacks {count(len(lacking), 'task')} of the baseline: {listing(lacking)}."
    for side, other in (runs, baseline), (baseline, runs):
        # Under --all-tasks such a task is paired, with a 0 that says nothing of the agent.
        ran = {row.task_id for reader in other for row in reader.rows if row.status != "absent"}
        for reader in side:
            if absent := [row.task_id for row in reader.rows if row.status == "absent" and row.task_id in ran]:
                yield f"{reader.id} lacks {count(len(absent), 'task')} that the other side ran: {listing(absent)}."
    scored = {task_id for reader in baseline for task_id in reader.tasks if reader.why_unscored(task_id) is None}
    if unpaired := [one for one in comparison.unpaired if one.task_id in scored]:
        yield f"{listing([one.task_id for one in unpaired])} could not be paired: {unpaired[0].reason}."


def _rule_results(decision: Decision, given: Any) -> Iterator[tuple[Any, bool | None]]:
    for rule in sorted(decision.rules.rules, key=lambda rule: (-rule.priority, rule.id)):
        try:
            yield rule, evaluate_predicate(rule.when, {None: given})
        except TypeMismatchError:
            yield rule, False  # The result has it as an error.


def _unknown_rules(decision: Decision, given: Any) -> Iterator[str]:
    for rule, holds in _rule_results(decision, given):
        if holds is None and rule.outcome != "pass":
            pointers = (test.left.pointer for test in tests_in(rule.when))
            lacking = [pointer for pointer in pointers if value_at_pointer(given, pointer) in (MISSING, None)]
            yield f"The rule {rule.id} can't be checked: there is no figure at {listing(lacking)}."


def _true_rules(decision: Decision, given: Any) -> Iterator[TrueRule]:
    def shown(value: Any) -> str:
        return "missing" if value is MISSING else f"{value:.6g}" if isinstance(value, float) else to_json(value)[:80]

    def described(test: Any) -> str:
        limit = f" (the rule: {_SIGNS[test.op]} {shown(test.right)})" if test.op in _SIGNS else ""
        return f"{test.left.pointer} is {shown(value_at_pointer(given, test.left.pointer))}{limit}"

    for rule in (rule for rule, holds in _rule_results(decision, given) if holds):
        yield TrueRule(id=rule.id, outcome=str(rule.outcome), figures="; ".join(map(described, tests_in(rule.when))))


def _cautions(run: RunReader, summary: Summary | None, comparison: RunComparison | None) -> Iterator[str]:
    if summary and summary.absent_tasks and not summary.all_tasks:
        yield f"The score leaves out {count(summary.absent_tasks, 'task')} of the dataset, which the run lacks."
    if summary and (
        unscored := summary.overall.total_tasks - summary.overall.scored_tasks - summary.failure_analysis.metric_errors
    ):
        yield f"The score leaves out {count(unscored, 'task')} with no usable gold."
    yield from comparison.cautions if comparison else ()
    if run.scripted:
        yield SCRIPTED
