"""Which runs are of one agent, so that its repeats and reruns don't count as independent."""

import re
from collections.abc import Hashable, Iterable, Iterator, Sequence
from itertools import combinations

from dao.evaluation.stored import StoredEvaluation
from dao.store.files import to_json
from dao.store.run import RunFolder

_AGAIN = "r|run|rerun|re-run|repeat|rep|retry|try|attempt|trial|seed|epoch|batch|copy|again|guided|control|plan"
_MARK_OF_A_REPEAT = re.compile(
    rf"(?:^|[-_. ]+)(?:(?:{_AGAIN})[-_ ]?[0-9]*|[0-9]{{4}}-?[0-9]{{2}}-?[0-9]{{2}}(?:[-_t][0-9:-]+z?)?(?:-[0-9]+)?)$"
)
# Different agents can agree to the byte on a few answers, but not on this many.
_ANSWERS_OF_A_COPY, _SHARE_OF_A_COPY = 20, 0.95


def agents_of(
    evaluations: Sequence[StoredEvaluation], together: Iterable[Sequence[RunFolder]] = ()
) -> list[list[StoredEvaluation]]:
    """`together` has the runs that the user says are of one agent."""
    marks = [set(_marks(one.run)) for one in evaluations]
    for number, group in enumerate(together):
        for own, one in zip(marks, evaluations, strict=True):
            own.update([("named", number)] * any(run.path == one.run.path for run in group))
    groups = [{number} for number in range(len(evaluations))]
    for a, b in combinations(range(len(evaluations)), 2):
        if b not in groups[a] and (marks[a] & marks[b] or _is_copy(evaluations[a], evaluations[b])):
            merged = groups[a] | groups[b]
            groups = [merged if number in merged else group for number, group in enumerate(groups)]
    return [[evaluations[number] for number in group] for group in dict.fromkeys(map(tuple, map(sorted, groups)))]


def _marks(run: RunFolder) -> Iterator[Hashable]:
    """Two runs that share one are of one agent."""
    made_by = run.made_by
    yield "folder", run.path
    if run.origin:
        yield "folder", run.path.parent / run.origin.run
    if made_by and made_by.repeat:
        yield "repeats", run.path.parent, made_by.repeat.group
    if run.config and run.manifest:
        agent = run.config.metadata.agent_config
        yield "agent", run.manifest.agent, run.manifest.model, to_json([*map(agent.get, ("type", "command", "target"))])
    elif made_by and made_by.model:
        yield "agent", made_by.agent, made_by.model
    else:
        yield "name", _stem(run.path.name.casefold())
        if run.imported and run.imported.name:
            yield "name", _stem(run.imported.name.casefold())


def _stem(name: str) -> str:
    while (shorter := _MARK_OF_A_REPEAT.sub("", name)) != name:
        name = shorter
    return name


def _is_copy(one: StoredEvaluation, other: StoredEvaluation) -> bool:
    first, second = (
        {task_id: (it.prediction, it.query) for task_id, it in side.record.tasks.items() if it.prediction or it.query}
        for side in (one, other)
    )
    shared = first.keys() & second.keys()
    same = sum(first[task_id] == second[task_id] for task_id in shared)
    return len(shared) >= _ANSWERS_OF_A_COPY and same >= _SHARE_OF_A_COPY * len(shared)
