"""The canonical trace, and the adapters that make it from each dialect."""
