"""Typed, versioned and replayable judgments. Nothing here knows of runs or tasks."""
