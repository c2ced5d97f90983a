"""Reads the answer out of a sentence, by rules. Where they can't be sure, nothing passes."""
