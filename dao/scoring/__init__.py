"""Pure table scoring: both official metrics, the cell diff and its diagnosis."""

DEFAULT_PENALTY = 0.1
