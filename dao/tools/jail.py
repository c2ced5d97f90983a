"""The command that starts a task's child process, under bubblewrap or plain."""

import importlib.util
import os
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from dao.errors import DaoError
from dao.progress import Progress
from dao.store.records import SandboxMode

_CHILD = Path(__file__).resolve().parents[1] / "sandboxed"
_PYTHON = Path(getattr(sys, "_base_executable", sys.executable)).resolve()
# Not all of /usr: in a container the user's project, with its gold and its .env, is often in /usr/src.
_SYSTEM = ("/usr/lib", "/usr/lib64", "/usr/bin", "/usr/share/zoneinfo", "/lib", "/lib64", "/bin", "/etc/ld.so.cache")
SANDBOX_REMEDY = (
    "It needs Linux and the package `bubblewrap`. From Ubuntu 24.04 on, AppArmor must also allow it: "
    "sudo sysctl kernel.apparmor_restrict_unprivileged_userns=0"
)
_BOOT = "import sys; sys.path += sys.argv[3:]; import sandboxed.worker as w; sys.path.pop(); w.main(*sys.argv[1:3])"


@dataclass(frozen=True)
class Jail:
    """Builds the command line of a task's child process."""

    bubblewrap: str | None
    """The program's path, or None for a plain child."""
    hidden: Sequence[Path] = ()
    """Folders that stay out of sight even if they lie inside one that the child needs."""

    def command(self, context: Path, scratch: Path) -> list[str]:
        libraries = _library_folders()
        python = [str(_PYTHON), "-I", "-S", "-B", "-X", "utf8", "-c", _BOOT]
        if self.bubblewrap is None:
            return [*python, str(context), str(scratch), *map(str, libraries), str(_CHILD.parent)]

        prefixes = dict.fromkeys([Path(sys.base_prefix), _PYTHON.parent.parent])
        needed = [*map(Path, _SYSTEM), *(p / lib for p in prefixes for lib in ("lib", "lib64")), _PYTHON, *libraries]
        mounts = {path: path.resolve() for path in needed} | {Path("/dao/sandboxed"): _CHILD, Path("/context"): context}
        options = ["--unshare-all", "--die-with-parent", "--new-session", "--cap-drop", "ALL"]
        options += ["--proc", "/proc", "--dev", "/dev", "--bind", str(scratch), "/scratch"]
        for inside, outside in mounts.items():
            if outside.exists():
                options += ["--ro-bind", str(outside), str(inside)]
        # An installed copy of this package carries the examples' gold.
        for secret in (*self.hidden, _CHILD.parent):
            for inside, outside in mounts.items():
                if secret.is_dir() and secret.is_relative_to(outside):
                    covered = str(inside / secret.relative_to(outside))
                    options += ["--tmpfs", covered, "--remount-ro", covered]
        options += ["--remount-ro", "/dev", "--remount-ro", "/"]
        return [self.bubblewrap, *options, "--", *python, "/context", "/scratch", *map(str, libraries), "/dao"]


def choose_jail(mode: SandboxMode, hidden: Sequence[Path], progress: Progress) -> Jail:
    if mode == "off":
        return Jail(None)
    jail = Jail(shutil.which("bwrap"), [path.resolve() for path in hidden])
    if (problem := sandbox_problem(jail)) is None:
        return jail
    if mode == "required":
        raise DaoError(f"The sandbox is required, but {problem}. {SANDBOX_REMEDY}")
    progress.warn(f"No sandbox, because {problem}. Model-written code can read your files, gold included.")
    return Jail(None)


def child_environment() -> dict[str, str]:
    """Empty also for bwrap itself, whose environment the child could read through process 1."""
    return {"SYSTEMROOT": os.environ["SYSTEMROOT"]} if sys.platform == "win32" else {}


def sandbox_problem(jail: Jail | None = None) -> str | None:
    if (jail := jail or Jail(shutil.which("bwrap"))).bubblewrap is None:
        return "bubblewrap is not installed"
    with tempfile.TemporaryDirectory(prefix="dao-") as scratch:
        command = jail.command(Path(scratch, "no-context"), Path(scratch))
        trial = subprocess.run(
            command, env=child_environment(), stdin=subprocess.DEVNULL, capture_output=True, check=False
        )
    if trial.returncode == 0:
        return None
    return f"bubblewrap doesn't work here ({trial.stderr.decode(errors='replace').strip()[-200:]})"


def _library_folders() -> list[Path]:
    specs = (
        importlib.util.find_spec(name)
        for name in ("duckdb", "pandas", "numpy", "dateutil", "pypdfium2", "python_calamine")
    )
    return list(dict.fromkeys(Path(spec.origin).resolve().parents[1] for spec in specs if spec and spec.origin))
