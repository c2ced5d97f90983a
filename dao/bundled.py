"""Finds the folders that sit beside the package in a checkout and inside it in a wheel."""

from pathlib import Path
from typing import Literal


def bundled(name: Literal["site_templates", "examples"]) -> Path:
    package = Path(__file__).resolve().parent
    in_wheel = package / "_bundled" / name
    return in_wheel if in_wheel.is_dir() else package.parent / name
