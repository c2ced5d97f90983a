"""Finds a metric by its name: ours, one that a package installed, or a function that the user names."""

import sys
from collections.abc import Callable
from contextlib import redirect_stdout, suppress
from dataclasses import replace
from importlib.metadata import entry_points
from pathlib import Path
from pkgutil import resolve_name

from dao.errors import DaoError, FileError
from dao.metrics.functions import metric_of
from dao.metrics.metric import Metric
from dao.notices import Notice
from dao.store.cache import cache_file
from dao.store.files import read_text, write_atomically
from dao.store.run import RunFolder
from dao.wording import suggest

METRICS = {
    "columns": "dao.metrics.columns:METRIC",
    "table": "dao.metrics.table:METRIC",
    "result": "dao.metrics.result:METRIC",
    "answer": "dao.metrics.answer:METRIC",
    "spider": "dao.metrics.spider:METRIC",
    "bird": "dao.metrics.bird:METRIC",
}
"""Each names a `Metric` or a plain function, as an entry point in the group `dao.metrics` does."""


def registered_target(name: str) -> str | None:
    return METRICS.get(name.lower()) or _installed().get(name)


def find_metric(wanted: str | Callable[..., object], folder: Path | None = None) -> Metric:
    """`module:function` is looked for in `folder`, by default the current one, and `file.py:function` where it is."""
    if not isinstance(wanted, str):
        return metric_of(wanted)
    if target := registered_target(wanted):
        return _load(wanted.lower() if wanted.lower() in METRICS else wanted, target)
    module, _, function = wanted.rpartition(":")
    if not module or not function:
        known = suggest(wanted, [*METRICS, *_installed()])
        raise DaoError(f"There is no metric {wanted[:200]!r}. {known} One of your own is given as module:function.")
    if module.endswith(".py"):
        if not (path := Path(module).expanduser()).is_file():
            raise DaoError(f"The metric's file {module} does not exist.")
        folder, module = path.resolve().parent, path.stem
        while (folder / "__init__.py").exists():  # As a part of its package, so that its relative imports work.
            folder, module = folder.parent, f"{folder.name}.{module}"
    if (place := str((folder or Path()).resolve())) not in sys.path:
        sys.path.append(place)  # Last, so that no file there takes the place of a package that we import later.
    return _load(f"{module}:{function}", f"{module}:{function}", Path(place))


def remember_metric(metric: Metric, run: RunFolder) -> None:
    """Notes in the user's cache that they named it, and where, for the runs of this folder."""
    if metric.folder:
        with suppress(FileError):
            write_atomically(_note(metric.name, run), str(metric.folder))


def recall_metric(name: str, run: RunFolder) -> Metric:
    """A registered metric, or a function that the user has named for these runs before.

    A run folder can come from anyone, so a name stored in it is never enough.
    """
    if registered_target(name):
        return find_metric(name)
    try:
        folder = Path(read_text(_note(name, run)))
    except FileError:
        raise DaoError(Notice("metric_not_named", run=run.id, metric=name[:200])) from None
    return find_metric(name, folder)


def _note(name: str, run: RunFolder) -> Path:
    return cache_file(["metric", name, str(run.path.parent)])


def _installed() -> dict[str, str]:
    return {point.name: point.value for point in entry_points(group="dao.metrics")}


def _load(name: str, target: str, folder: Path | None = None) -> Metric:
    try:
        with redirect_stdout(sys.stderr):
            found = resolve_name(target)
    except (Exception, SystemExit) as error:
        module = target.partition(":")[0]
        other = getattr(sys.modules.get(module), "__file__", None)
        is_hidden = folder and (folder / f"{module}.py").exists() and other != str(folder / f"{module}.py")
        hint = f" Another module is called {module} too: rename yours." if is_hidden and module in sys.modules else ""
        raise DaoError(f"The metric {name} can't be loaded: {type(error).__name__}: {error}.{hint}") from error
    return found if isinstance(found, Metric) else replace(metric_of(found, name), folder=folder)
