"""Questions about all the runs on a dataset, which no one run can answer."""

import re
from collections import defaultdict
from collections.abc import Callable, Sequence

from dao import wording
from dao.ask.sources import RunSources
from dao.ask.task_answers import Lines
from dao.store.runs import find_runs
from dao.wording import count, listing

ABOUT_ALL_RUNS = re.compile(
    r"\b(?:(?:every|each|any|no) (?:single )?(?:run|repeat)|"
    r"(?:all|across|both|between|most|some) (?:of )?(?:the |my |our )?"
    r"(?:runs|repeats)|(?:which|best|worst) run|(?:always|consistently) (?:fail|pass|wrong|right)\w*|"
    r"never (?:pass|solved|right)\w*|flaky)\b",
    re.IGNORECASE,
)
EXAMPLES = [
    "Which tasks fail in every run?",
    "Which tasks pass in every run?",
    "Which tasks are flaky?",
    "Which run is best?",
]
_FAILS, _PASSES = r"\b(?:fail\w*|wrong|miss\w*|unsolved)\b", r"\b(?:pass\w*|right|solve[sd]?|correct|perfect)\b"
_MOST_TASKS = 25


def intent_across_runs(text: str) -> str | None:
    def says(pattern: str) -> bool:
        return bool(re.search(pattern, text, re.IGNORECASE))

    if says(r"\bflaky\b|\bsome (?:of the )?runs\b|\b(?:flip|differ|vary)\w*"):
        return "flaky_tasks"
    if says(r"\b(?:which|what) run\b|\b(?:best|worst) run\b|\bscores?\b"):
        return "ranking" if says(r"\b(?:best|worst|highest|lowest|scores?|scored)\b") else None
    if says(r"\b(?:why|any|most|tool|step|time|token)s?\b") or says(_FAILS) == says(_PASSES):
        return None
    return "always_failed" if says(_FAILS) != says(r"\b(?:never|no (?:single )?run)\b") else "always_passed"


def answer_across_runs(run: RunSources, intent: str) -> Lines:
    runs = _on_its_dataset(run)
    if len(runs) < 2:
        yield f"That takes two scored runs on one dataset, and {run.id} has no other beside it."
        return
    yield f"Over {count(len(runs), 'run')}: {listing([one.id for one in runs], 8)}."
    for one in runs:
        one.cite_column("final_score")
    if intent == "ranking":
        standings = [(one.id, found) for one in runs if (found := one.reader.overview.standing)]
        for run_id, found in sorted(standings, key=lambda pair: -pair[1].score):
            yield f"- {run_id}: {wording.score(found.score, 3)} (95% interval {wording.interval(found.ci95)})"
        yield "A task that a run lacks counts as 0."
        return
    outcomes = defaultdict(list)
    for row in (row for one in runs for row in one.rows if row.final_score is not None and row.status != "absent"):
        outcomes[row.task_id].append(row.bucket == "perfect")
    tests: dict[str, tuple[str, Callable[[Sequence[bool]], bool]]] = {
        "always_failed": ("Failed in every run that has it", lambda tries: not any(tries)),
        "always_passed": ("Perfect in every run that has it", all),
        "flaky_tasks": ("Perfect in some runs and not in others", lambda tries: any(tries) and not all(tries)),
    }
    label, fits = tests[intent]
    found_ids = [task_id for task_id, tries in outcomes.items() if len(tries) > 1 and fits(tries)]
    yield f"{label}: {count(len(found_ids), 'task')}{f', {listing(found_ids, _MOST_TASKS)}' * bool(found_ids)}."


def _on_its_dataset(run: RunSources) -> list[RunSources]:
    """Those that are scored alike, without reruns, whose tasks were picked."""
    if (own := run.reader.evaluation) is None:
        return []
    readers = (run.reader.open(one) for one in find_runs(run.reader.run.path.parent) if not one.origin)
    key = own.record.dataset_digest, own.record.settings
    return [
        run.of(one)
        for one in readers
        if one.evaluation and (one.evaluation.record.dataset_digest, one.evaluation.record.settings) == key
    ]
