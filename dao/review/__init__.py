"""Review after a run: review points, notes, steering and rerun plans."""
