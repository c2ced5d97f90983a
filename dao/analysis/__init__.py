"""Reads stored runs: summaries, rankings, comparisons and cohorts."""
