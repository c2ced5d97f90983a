"""Runs an agent over tasks and writes the run folder."""
