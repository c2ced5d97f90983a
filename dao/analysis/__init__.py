"""Reads stored runs: summaries and rankings."""
