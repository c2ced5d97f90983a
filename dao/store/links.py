"""The links between a run and its reruns, which are folders side by side."""

from collections.abc import Iterable

from dao.errors import FileError
from dao.store import names
from dao.store.records import Arm
from dao.store.reviews import RerunPlan, read_plans
from dao.store.run import RunFolder

_MOST_REPEATS = 1000


def sibling(run: RunFolder, folder: str) -> RunFolder | None:
    path = run.path.parent / folder
    return RunFolder(path) if names.is_folder_name(folder) and path.is_dir() and not path.is_symlink() else None


def rerun_folders(plan: RerunPlan) -> dict[Arm, str]:
    if plan.execution is None:
        return {}
    control: dict[Arm, str] = {"control": plan.execution.control_run} if plan.execution.control_run else {}
    return {"guided": plan.execution.guided_run, **control}


def rerun_of(source: RunFolder, plan: RerunPlan, arm: Arm) -> RunFolder | None:
    """A plan's rerun. None unless the folder is there and points back, since a name can be used again."""
    folder = rerun_folders(plan).get(arm)
    run = sibling(source, folder) if folder else None
    origin = run.origin if run else None
    points_back = origin and plan.approval and (origin.approved, origin.arm) == (plan.approval.time, arm)
    return run if points_back else None


def reruns_of(source: RunFolder, plans: Iterable[RerunPlan]) -> list[RunFolder]:
    return [run for plan in plans for arm in rerun_folders(plan) if (run := rerun_of(source, plan, arm))]


def source_of(run: RunFolder) -> RunFolder | None:
    """The run that this is a rerun of, if it is beside it and has the plan."""
    origin = run.origin
    source = sibling(run, origin.run) if origin else None
    try:
        approvals = [plan.approval.time for plan in read_plans(source) if plan.approval] if source else []
    except FileError:
        return None
    return source if origin and origin.approved in approvals else None


def repeats_of(run: RunFolder) -> list[RunFolder]:
    """Itself among them. Empty for a run that was not repeated."""
    if (repeat := run.made_by.repeat if run.made_by else None) is None:
        return []
    found = (sibling(run, f"{repeat.group}-r{number}") for number in range(1, min(repeat.of, _MOST_REPEATS) + 1))
    return [
        one for one in found if one and one.made_by and one.made_by.repeat and one.made_by.repeat.group == repeat.group
    ]
