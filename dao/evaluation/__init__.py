"""Scores a run and writes the evaluation files."""
