"""How figures and lists are written, the same in the terminal, the report and the site."""

import re
from collections.abc import Sequence
from difflib import get_close_matches

UNKNOWN = "–"


def count(number: int, noun: str) -> str:
    return f"{number:,} {noun}" if number == 1 else f"{number:,} {noun}s"


def listing(items: Sequence[str], most: int = 3, total: int | None = None) -> str:
    """`a, b and c`, or `a, b, c and 4 more`. Give `total` when `items` holds only the first few."""
    shown = list(items[:most])
    rest = (len(items) if total is None else total) - len(shown)
    if rest:
        shown.append(f"{rest:,} more")
    return " and ".join(filter(None, [", ".join(shown[:-1]), *shown[-1:]]))


def shared_start(one: str, other: str) -> int:
    """Its length."""
    return next((at for at, (a, b) in enumerate(zip(one, other, strict=False)) if a != b), min(len(one), len(other)))


def told_apart(names: Sequence[str], length: int) -> list[str]:
    """Each cut to the length, but around where it parts from the name that is most like it."""
    labels = []
    for name in names:
        others = (other for other in names if other != name) if len(name) > length else ()
        shared, head = max((shared_start(name, other) for other in others), default=0), length // 3
        start = min(shared - head, len(name) - (length - head - 1))
        label = name if shared < length - 2 else f"{name[:head]}…{name[start:]}"
        labels.append(label if len(label) <= length else f"{label[: length - 1]}…")
    return labels


def suggest(unknown: str, known: Sequence[str]) -> str:
    """A sentence that offers the closest known name, or else lists them."""
    close = [name for name in known if name.endswith(f"_{unknown}")]
    if not (close or re.fullmatch("task_(?:0|[1-9][0-9]*)", unknown)):  # A number that looks alike is another task.
        close = get_close_matches(unknown[:200], known, 1)
    return f"Did you mean {close[0]}?" if close else f"Choose from {listing(known, 8)}."


def sentence(clause: str) -> str:
    return clause[:1].upper() + clause[1:] + ("" if clause.endswith((".", "?", "!", "…")) else ".")


def score(value: float | None, places: int = 2) -> str:
    if value is None:
        return UNKNOWN
    # Rounding must not make a flawed score look perfect.
    return f"{value:.3f}" if 0.995 <= value < 0.9995 else f"{value:.{places}f}"


def interval(bounds: tuple[float, float] | None) -> str:
    return UNKNOWN if bounds is None else f"{bounds[0]:.2f} to {bounds[1]:.2f}"


def percent(share: float | None) -> str:
    if share is None:
        return UNKNOWN
    if 0 < share < 0.01 or 0.99 < share < 1:
        return "<1%" if share < 0.01 else ">99%"
    return f"{share:.0%}"


def number(value: float | None) -> str:
    return UNKNOWN if value is None else f"{value:,.1f}".removesuffix(".0")


def seconds(value: float | None) -> str:
    if value is None:
        return UNKNOWN
    if value < 1:
        return f"{value * 1000:.0f} ms"
    return f"{value:.1f} s" if value < 120 else f"{value / 60:,.1f} min"


def signed(value: float | None, places: int = 3) -> str:
    if value is None:
        return UNKNOWN
    return f"{value:+.{places}f}" if round(value, places) else f"{0:.{places}f}"


def signed_interval(bounds: tuple[float, float] | None) -> str:
    return UNKNOWN if bounds is None else f"{signed(bounds[0])} to {signed(bounds[1])}"


def p_value(value: float | None) -> str:
    if value is None:
        return UNKNOWN
    # Rounding must not carry a value across the threshold.
    return "p < 0.0001" if value < 0.0001 else f"p = {min(value, 0.0499) if value < 0.05 else value:.4f}"


def quoted_code(text: str, most: int = 120) -> str:
    """On one line and between backticks, which pages show as code."""
    line = " ".join(text.replace("`", '"').split())
    return f"`{line if len(line) <= most else line[: most - 1] + '…'}`"


def share(value: float | None, bounds: tuple[float, float] | None) -> str:
    return percent(value) + (f"; 95% interval {percent(bounds[0])} to {percent(bounds[1])}" if bounds else "")
