"""Runs in the interpreter of a `type: python` agent, where dao may not be installed. It imports nothing of dao."""
