"""Data Agent Observatory. The `dao` command is the interface; the modules below are private."""

__version__ = "0.1.0"
__all__ = ["__version__"]
