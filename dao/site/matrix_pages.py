"""Task Intelligence: the matrix of tasks and runs, its search index, and each task across runs."""

from collections import Counter, defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import chain

from dao.comparing.ranking import best_first
from dao.datasets.dataset import difficulty_order
from dao.evaluation.audit import LUCKY_PASS
from dao.evaluation.causes import describe
from dao.reading.audit import mark_of
from dao.reading.overview import RunOverview
from dao.reading.task_views import TaskBrief
from dao.site import addresses
from dao.site.briefs import RunBrief
from dao.site.renderer import Renderer
from dao.store.files import to_json
from dao.store.masking import mask, one_line
from dao.store.names import natural_order

# A cell for every pair would grow with the square of the site, where runs share few tasks.
_MOST_COLUMNS = 40


@dataclass
class TaskHistory:
    """One question in every run that has it. Datasets reuse ids, so an id may have several."""

    task_id: str
    question: str | None
    attempts: dict[str, tuple[RunOverview, TaskBrief]] = field(default_factory=dict)

    @cached_property
    def unaided(self) -> list[TaskBrief]:
        """Reruns were picked for failing, and may have had help."""
        return [line for run, line in self.attempts.values() if not run.rerun_of]

    @cached_property
    def scored(self) -> int:
        return sum(line.score is not None for line in self.unaided)

    @cached_property
    def perfect(self) -> int:
        return sum(line.bucket == "perfect" for line in self.unaided)

    @cached_property
    def causes(self) -> list[str]:
        return [cause for cause, _ in Counter(line.cause for line in self.unaided).most_common() if cause]

    @cached_property
    def gold_mark(self) -> str:
        """A lucky pass is one run's affair, and is marked in its cell."""
        kinds = (kind for _, line in self.attempts.values() for kind in line.doubts if kind != LUCKY_PASS)
        return mark_of(dict.fromkeys(kinds))

    @cached_property
    def is_doubtful(self) -> bool:
        return any(line.doubts for _, line in self.attempts.values())

    @property
    def datasets(self) -> list[str]:
        return list(dict.fromkeys(run.summary.dataset for run, _ in self.attempts.values() if run.summary))

    @property
    def difficulty(self) -> str | None:
        return next((line.difficulty for _, line in self.attempts.values() if line.difficulty), None)

    def tags(self, causes: Sequence[str] | None = None) -> str:
        """With these causes in place of all its runs'."""
        solved = "unscored" if not self.scored else {0: "never", self.scored: "always"}.get(self.perfect, "sometimes")
        values = [
            ("solved", solved),
            ("level", self.difficulty),
            *(("cause", cause) for cause in causes or self.causes),
        ]
        values.append(("audit", "doubtful" if self.is_doubtful else "sound"))
        return " ".join(addresses.tag(kind, value) for kind, value in values if value)


Histories = Callable[[], dict[str, list[TaskHistory]]]


def write_pages_across_runs(renderer: Renderer, get_histories: Histories, share: slice) -> None:
    for task_id, some in list(get_histories().items())[share]:
        address, can_compare = addresses.task_across_runs(task_id), any(len(one.attempts) > 1 for one in some)
        renderer.page("task_across_runs", address, task_id, task_id=task_id, histories=some, can_compare=can_compare)


def write_matrix_page(renderer: Renderer, briefs: Sequence[RunBrief], get_histories: Histories) -> None:
    hardest_first = list(chain(*get_histories().values()))
    hardest_first.sort(key=lambda h: (h.perfect / h.scored if h.scored else 2, -h.scored, natural_order(h.task_id)))
    runs = [brief.overview for brief in briefs]
    newest = sorted(runs, key=lambda run: run.started.timestamp() if run.started else 0)[-_MOST_COLUMNS:]
    renderer.page(
        "task_list",
        addresses.TASK_LIST,
        "Task Intelligence",
        histories=hardest_first,
        columns=best_first(run for run in runs if any(run is shown for shown in newest)),
        runs=len(runs),
        levels=sorted({h.difficulty for h in hardest_first if h.difficulty}, key=difficulty_order),
        causes=sorted({cause for h in hardest_first for cause in h.causes}, key=lambda cause: describe(cause).label),
    )
    # A script, since a page that is opened from a folder may fetch nothing else.
    index = [
        [
            mask(f"{line.task_id} in {run_id}"),
            addresses.task_page(run_id, line.task_id),
            one_line(mask(f"{describe(line.cause).label}. {line.why or ''}"), 240),
            history.tags([line.cause]),
        ]
        for history in hardest_first
        for run_id, (_, line) in history.attempts.items()
        if line.cause
    ]
    renderer.download(addresses.SEARCH_INDEX, f"window.daoDiagnoses = {to_json(index)};\n")


def task_histories(briefs: Sequence[RunBrief]) -> dict[str, list[TaskHistory]]:
    found: dict[str, dict[str | None, TaskHistory]] = defaultdict(dict)
    for brief in briefs:
        for line in brief.tasks:
            history = found[line.task_id].setdefault(line.question, TaskHistory(line.task_id, line.question))
            history.attempts[brief.id] = brief.overview, line
    for by_question in found.values():
        # A run that doesn't record its questions most likely asked the only one that is known.
        if len(by_question) == 2 and (unknown := by_question.pop(None, None)):
            next(iter(by_question.values())).attempts.update(unknown.attempts)
    return {task_id: list(by_question.values()) for task_id, by_question in found.items()}
