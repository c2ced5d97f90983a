"""Pure table scoring: both official metrics, the cell diff and its diagnosis."""
