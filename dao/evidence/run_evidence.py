"""Everything that a run's evidence draws on: the run, its review, its reruns and the runs it was compared with."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

from dao.comparing.cohort import gather_cohort
from dao.comparing.cohort_record import Cohort
from dao.comparing.comparison import RunComparison, compare_with_baseline
from dao.comparing.saved import SavedComparison, compared_run, read_comparisons
from dao.errors import tolerating_damage
from dao.reading.reader import RunReader
from dao.reading.review import EntryFilter
from dao.store import names
from dao.store.links import reruns_of


@dataclass(frozen=True)
class ComparedRuns:
    a: list[RunReader]
    b: list[RunReader]
    result: RunComparison


class RunEvidence:
    def __init__(self, reader: RunReader, includes: EntryFilter = lambda name, entry: True) -> None:
        self.reader, self.record, run = reader, reader.review(includes), reader.run
        self.saved: list[SavedComparison] = []
        self.missing = list(self.record.damage)
        with tolerating_damage(lambda error: self.missing.append(f"{run.id}: {error.path.name} {error.cause}.")):
            self.saved = [one for i, one in enumerate(read_comparisons(run), 1) if includes(names.COMPARISONS, str(i))]
        self.reruns = [reader.open(rerun) for rerun in reruns_of(run, self.record.plans)]
        self._families = self._saved_families()

    @cached_property
    def cohort(self) -> Cohort | None:
        has_run = any(plan.execution for plan in self.record.plans)
        return gather_cohort(self.reader, self.record) if has_run else None

    @cached_property
    def runs(self) -> dict[str, RunReader]:
        """By the prefix of their files' paths. The run itself comes first, with none."""
        linked = [self.reader, *self.reruns, *(reader for one in self.comparisons for reader in (*one.a, *one.b))]
        return {self.folder(reader): reader for reader in linked}

    @property
    def outdated(self) -> str | None:
        """Why nothing may be vouched for: gold has changed since one of the runs was scored."""
        stale = (one for one in self.runs.values() if one.evaluation and one.evaluation.reissued)
        return next((reader.out_of_date for reader in stale), None)

    def folder(self, reader: RunReader) -> str:
        """The prefix of a run's files in the pack."""
        own = self.reader.run.path
        return "" if reader.run.path == own else f"{names.relative_path(reader.run.path, own)}/"

    def _saved_families(self) -> dict[tuple[str, ...], dict[tuple[str, ...], float]]:
        """For each baseline, the sides that were compared with it, and the corrected p-value of each."""
        families: dict[tuple[str, ...], dict[tuple[str, ...], float]] = defaultdict(dict)
        for entry in self.saved:
            if entry.comparison is None:
                continue
            if gone := [folder for folder in (*entry.a, *entry.b) if compared_run(self.reader.run, folder) is None]:
                name = gone[0].rpartition("/")[2]
                self.missing.append(f"A saved comparison is left out, because {name} is not beside {self.reader.id}.")
            else:
                # The other runs of its family may be saved elsewhere, so its own correction is a floor.
                families[tuple(entry.a)][tuple(entry.b)] = entry.comparison.holm_p or 0
        return families

    @cached_property
    def comparisons(self) -> list[ComparedRuns]:
        """A saved comparison says which runs were compared. Its figures come from their artifacts as they are now."""
        compared = []
        for baseline, others in self._families.items():
            a, sides = self._side(baseline), [self._side(other) for other in others]
            for b, floor, result in zip(sides, others.values(), compare_with_baseline(a, sides), strict=True):
                if result.permutation_p is not None and floor > (result.holm_p or result.permutation_p):
                    result.correct(floor)
                compared.append(ComparedRuns(a, b, result))
        return compared

    def _side(self, folders: Sequence[str]) -> list[RunReader]:
        return [self.reader.open(run) for folder in folders if (run := compared_run(self.reader.run, folder))]
