"""95% intervals."""

from math import sqrt
from statistics import NormalDist

_Z = NormalDist().inv_cdf(0.975)


def wilson(total: float, tasks: int) -> tuple[float, float] | None:
    """Wilson's interval for a rate, or for a mean of scores.

    A score between 0 and 1 varies no more than a pass or fail with the same mean, so for scores it errs wide.
    """
    if not tasks:
        return None
    centre = (total + _Z**2 / 2) / (tasks + _Z**2)
    spread = _Z * sqrt(max(0.0, total * (tasks - total)) / tasks + _Z**2 / 4) / (tasks + _Z**2)
    return max(0.0, centre - spread) if total else 0.0, min(1.0, centre + spread) if total < tasks else 1.0
