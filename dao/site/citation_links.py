"""The page on which what a citation points at can be seen."""

import os
import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import parse_qs

from dao.reading.reader import RunReader
from dao.site import addresses
from dao.store import names
from dao.store.citations import Citation

_SECTIONS = {names.TOOL_CALLS: "#detailed", names.COMPARISONS: "#comparisons", names.TASK_METRICS: "#tasks"}


@dataclass(frozen=True)
class CitationLinks:
    reader: RunReader
    ids: Mapping[Path, str]

    def links(self, citations: Iterable[Citation]) -> list[tuple[str, str | None]]:
        """Each with its address. Of those that lead to one page, only the first."""
        first: dict[tuple[str, str | None], Citation] = {}
        for citation in citations:
            first.setdefault((citation.path, self.address(citation)), citation)
        return [(str(citation), address) for (_, address), citation in first.items()]

    def address(self, citation: Citation) -> str | None:
        path = Path(os.path.normpath(self.reader.run.path / citation.path))
        if (folder := next((parent for parent in path.parents if parent in self.ids), None)) is None:
            return None
        run_id, name = self.ids[folder], path.relative_to(folder).as_posix()
        named = [*parse_qs(citation.locator.partition("#")[0]).get("task_id", ()), name.partition("/")[0], path.stem]
        if folder == self.reader.run.path and (task_ids := [one for one in named if one in self.reader.tasks]):
            step = re.fullmatch(r"step (\d+)", citation.locator)
            return addresses.task_page(run_id, task_ids[0]) + (f"#step-{step[1]}" if step else "")
        if name in (names.AUDIT, names.RULINGS):
            return addresses.AUDIT
        return addresses.run_page(run_id) + _SECTIONS.get(name, "")
