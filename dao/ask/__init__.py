"""Answers questions about stored runs, by rules and with citations."""
