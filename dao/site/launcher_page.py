"""The Run Launcher. The site runs nothing: it writes the command."""

from collections.abc import Sequence
from typing import Any

from dao.datasets.dataset import difficulty_order
from dao.reading.task_views import TaskBrief
from dao.site import addresses
from dao.site.briefs import RunBrief
from dao.site.commands import SiteCommands
from dao.site.renderer import Renderer
from dao.store.masking import mask
from dao.store.records import UNDER_WAY
from dao.store.redaction import map_texts
from dao.wording import told_apart

_MOST_RUNS = 40


def write_launcher_page(renderer: Renderer, briefs: Sequence[RunBrief]) -> None:
    sources = [brief for brief in briefs if not brief.overview.rerun_of]
    sources.sort(key=lambda brief: -brief.overview.started.timestamp() if brief.overview.started else 0)
    sources, commands = sources[:_MOST_RUNS], renderer.commands
    labels = told_apart([mask(brief.id) for brief in sources], 60)
    choices = [_choice(brief, label, commands) for brief, label in zip(sources, labels, strict=True)]
    unfinished = [brief for brief in briefs if brief.overview.status not in (None, "finished")]
    renderer.page(
        "launcher",
        addresses.LAUNCHER,
        "Run Launcher",
        choices=map_texts({"runs": choices, "folder": commands.commands.runs_folder}, mask),
        repeatable=next((brief.id for brief in sources if brief.can_be_repeated), None),
        live=[(brief, [task for task in brief.tasks if task.status in UNDER_WAY]) for brief in unfinished],
    )


def _choice(brief: RunBrief, label: str, commands: SiteCommands) -> dict[str, Any]:
    folder = commands.folders[brief.id]
    return {
        "id": brief.id,
        "label": label,
        "reference": commands.commands.run(folder),
        "path": commands.commands.path(folder),
        "snapshot": brief.can_be_repeated,
        "picked": brief.has_picked_tasks,
        "plans": brief.makes_plans,
        "guided": brief.was_guided,
        "levels": sorted({task.difficulty for task in brief.tasks if task.difficulty}, key=difficulty_order),
        "tasks": [[task.task_id, task.difficulty, _has_failed(task), task.status != "absent"] for task in brief.tasks],
    }


def _has_failed(task: TaskBrief) -> bool:
    is_wrong = task.score is not None and task.bucket != "perfect"
    return is_wrong or task.status in ("failed", "cancelled", "unreadable")
