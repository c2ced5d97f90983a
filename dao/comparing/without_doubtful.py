"""Whether a comparison's verdict survives without the tasks that an audit found doubtful."""

from pydantic import Field

from dao.comparing.pairing import Pairing
from dao.comparing.statistics import PairedStatistics, paired_statistics
from dao.comparing.verdicts import verdict_label
from dao.wording import count, listing, p_value, signed


class WithoutDoubtful(PairedStatistics):
    left_out: list[str] = Field(default_factory=list)
    """The paired tasks that are doubtful in any run of either side."""
    unaudited: list[str] = Field(default_factory=list)
    """The runs in which some paired task has no audit."""
    survives: bool = True
    summary: str = ""

    def hold_against(self, whole: PairedStatistics) -> None:
        """Its p-value is corrected for other comparisons by the same factor as that of all the tasks."""
        if self.permutation_p is not None and whole.holm_p and whole.permutation_p:
            self.holm_p = min(1.0, self.permutation_p * (whole.holm_p / whole.permutation_p))
        self.needs_control = whole.needs_control
        self.decide()
        self.survives = self.verdict == whole.verdict
        gap = f" {listing(self.unaudited)} is not fully audited." * bool(self.unaudited)
        self.summary = self._in_words(whole) + gap

    def _in_words(self, whole: PairedStatistics) -> str:
        if not self.left_out:
            return "The audit found none of the paired tasks doubtful."
        without = f"Without the {count(len(self.left_out), 'doubtful task')}"
        if not self.pairs:
            return f"{without}, none is left to compare."
        tested = self.holm_p or self.permutation_p
        evidence = "too few for a test" if tested is None else p_value(tested)
        figures = f"on the other {self.pairs:,} the difference is {signed(self.mean_delta)} ({evidence})"
        if whole.permutation_p is None:
            return f"{without}, {figures}."
        if whole.verdict in ("better", "worse"):
            return f"{without}, the verdict {'survives' if self.survives else 'does not survive'}: {figures}."
        outcome = "stays the same" if self.survives else f"becomes “{verdict_label(self).lower()}”"
        return f"{without}, the verdict {outcome}: {figures}."


def without_doubtful(pairing: Pairing, whole: PairedStatistics) -> WithoutDoubtful | None:
    """None if no run of either side has an audit or a ruling."""
    tries = [
        (pair.task_id, one.reader)
        for pair in pairing.pairs
        for one in pairing.a[pair.task_id] + pairing.b[pair.task_id]
    ]
    if not any(reader.audit for _, reader in tries):
        return None
    doubtful = dict.fromkeys(task_id for task_id, reader in tries if task_id in reader.audit.doubts)
    kept = [
        (pair, scores)
        for pair, scores in zip(pairing.pairs, pairing.scores, strict=True)
        if pair.task_id not in doubtful
    ]
    # Leaving tasks out must not allow a test that all of them didn't.
    possible = len(kept) if whole.readiness == "inferential" else 2 * len(kept)
    statistics = paired_statistics([(pair.a, pair.b) for pair, _ in kept], possible, [scores for _, scores in kept])
    unaudited = dict.fromkeys(reader.id for task_id, reader in tries if task_id not in reader.audit.tasks)
    result = WithoutDoubtful(**dict(statistics), left_out=list(doubtful), unaudited=list(unaudited))
    result.hold_against(whole)
    return result
