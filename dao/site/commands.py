"""The commands on a site's pages."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from dao.commands import Commands
from dao.notices import Notice, worded
from dao.store import names
from dao.store.run import RunFolder

# What a notice may advise, with the flags that complete it.
_ADVICE: dict[str, Sequence[str]] = {
    **{f"dao {name}": () for name in ("audit", "cohort", "explain", "resume", "show")},
    "dao explain --replay": ["--replay"],
    "dao explain --seconds N": ["--seconds", "60"],
}


@dataclass(frozen=True)
class SiteCommands:
    commands: Commands
    folders: Mapping[str, Path]
    """Each run's, by its id."""
    is_in_a_zip: bool
    """Then there is no agent or data to run, and any change would break the zip's digests."""

    def __call__(self, name: str, run_id: str | None = None, *arguments: str, flags: Sequence[str] = ()) -> str:
        return self.commands.line(name, *([self.folders[run_id]] if run_id else []), *arguments, flags=flags)

    def repeat(self, run_id: str, *flags: str) -> str:
        return self.commands.line("run", flags=["--from-snapshot", self.folders[run_id], *flags])

    def knows_dataset(self, run_id: str) -> bool:
        run = RunFolder(self.folders[run_id])
        return bool(run.made_by and run.made_by.dataset) or (run.path / names.EVALUATION).exists()

    def score(self, run_id: str) -> str:
        """DIR stands for the dataset, where the run doesn't know its own."""
        return self("eval", run_id, flags=[] if self.knows_dataset(run_id) else ["--dataset", "DIR"])

    def completed(self, message: str, run_id: str | None = None) -> str:
        """A notice, with its run and the runs folder in the commands that it advises."""
        if not isinstance(message, Notice) or self.is_in_a_zip:
            return message
        if message.code == "joined":
            parts = (self.completed(part, run_id) for part in message.arguments["parts"])
            return str(message.arguments["separator"]).join(parts)
        run_id = message.arguments.get("run", run_id)
        if run_id is None or run_id not in self.folders:
            return message
        advised = (advice for advice in _ADVICE if advice in message)
        lines = {advice: self(advice.split()[1], run_id, flags=_ADVICE[advice]) for advice in advised}
        if "dao eval" in message:
            lines["dao eval"] = self.score(run_id)
        return worded(message, {f"`{advice}`": f"`{line}`" for advice, line in lines.items() if "`" not in line})
