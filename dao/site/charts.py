"""The Altair charts. Each spec is built once with named data, and drawn in the browser."""

import json
import re
import sys
from collections.abc import Callable, Sequence
from functools import cache
from pathlib import Path
from typing import Any, Literal, NamedTuple

from dao.store.cache import cached
from dao.store.masking import mask, one_line
from dao.wording import told_apart

Tone = Literal["main", "good", "partly", "bad", "none"]
# Mid tones, which read on both the light and the dark page.
_COLOURS: dict[Tone, str] = {
    "main": "#4a7fd4",
    "good": "#2f9e6e",
    "partly": "#d99a26",
    "bad": "#d9594c",
    "none": "#8a93a3",
}
MOST_BARS, _MOST_POINTS = 25, 60
_ROW_HEIGHT = 33  # As in the table beside the chart.
_LABELS: dict[str, Any] = {"title": None, "labelExpr": "slice(datum.value, 3)", "labelPadding": 8, "labelLimit": 0}
_CLIP_PATH = re.compile(r"""(?<=["#])clip[0-9]+(?=["')])""")


class Bar(NamedTuple):
    """One value of a chart. A line chart draws it as a point."""

    label: str
    value: float
    caption: str
    tone: Tone = "main"
    interval: tuple[float, float] | None = None
    failed: float = 0
    """The part of the value that is drawn as bad."""
    link: str | None = None
    """To the tasks behind it."""
    failed_link: str | None = None
    start: float = 0


def bar_chart(bars: Sequence[Bar], axis: str, is_score: bool = False) -> dict[str, Any] | None:
    """None where a chart would say no more than its table."""
    if len(bars) < 2:
        return None
    rows = _rows(bars[:MOST_BARS], 26)
    for row, bar in zip(rows, bars, strict=False):
        row.update(start=bar.start, failed=bar.failed, end=1 if is_score else bar.value, caption=bar.caption)
        row.update({"failed_link": bar.failed_link} if bar.failed_link else {})
    whole_numbers = all(isinstance(bar.value, int) for bar in bars)
    return _spec(_bars, axis, is_score, whole_numbers) | {"datasets": {"rows": rows}, "height": _ROW_HEIGHT * len(rows)}


def line_chart(points: Sequence[Bar]) -> dict[str, Any] | None:
    """Of scores. A point in another tone than the main one is a diamond."""
    rows = _rows(points := points[-_MOST_POINTS:], 18)
    for row, point in zip(rows, points, strict=True):
        row["shape"] = "circle" if point.tone == "main" else "diamond"
    return _spec(_line) | {"datasets": {"rows": rows}, "height": 190} if len(rows) > 1 else None


def _rows(bars: Sequence[Bar], longest_label: int) -> list[dict[str, Any]]:
    labels = told_apart([one_line(mask(bar.label), 400) for bar in bars], longest_label)
    return [*map(_row, range(len(bars)), labels, bars)]


def _row(position: int, label: str, bar: Bar) -> dict[str, Any]:
    low, high = bar.interval or (None, None)
    # The number keeps equal labels apart and in order; the axis doesn't show it.
    key = f"{position:02} {label}"
    tip, colour = one_line(mask(f"{bar.label}: {bar.caption}".rstrip(": ")), 200), _COLOURS[bar.tone]
    return {"key": key, "value": bar.value, "low": low, "high": high, "link": bar.link, "tip": tip, "colour": colour}


@cache
def _spec(layers: Callable[..., list[Any]], *arguments: object) -> dict[str, Any]:
    """Cached on disk too, since Altair takes a second to import and to validate."""

    def make() -> str:
        import altair as alt

        chart = (
            alt.layer(*layers(*arguments), data=alt.NamedData("rows"))
            .properties(
                width="container",
                autosize=alt.AutoSizeParams(type="fit-x", contains="padding"),
                background="transparent",
                padding={"left": 5, "top": 8, "right": 16, "bottom": 5},
            )
            .configure(font="system-ui, sans-serif", aria=False)
            .configure_axis(labelFontSize=12, titleFontSize=12, titleFontWeight="normal", domain=False, ticks=False)
            .configure_view(stroke=None)
        )
        return json.dumps({key: value for key, value in chart.to_dict().items() if key != "$schema"})

    return dict(json.loads(cached(f"{layers.__name__} {arguments}", make, ["altair"], [Path(__file__)])))


def _line() -> list[Any]:
    import altair as alt

    labels = alt.Axis(**_LABELS, labelAngle=0, labelOverlap=True)
    base = alt.Chart().encode(x=alt.X("key:O", axis=labels))
    ticks = alt.Axis(title="Score, with 95% interval", tickCount=5)
    score = alt.Y("value:Q", scale=alt.Scale(domain=[0, 1]), axis=ticks)
    looks = {"shape": alt.Shape("shape:N", scale=None), "color": alt.Color("colour:N", scale=None)}
    return [
        base.mark_line(color=_COLOURS["main"], strokeWidth=2).encode(y=score),
        base.mark_rule(strokeWidth=1.5).encode(y="low:Q", y2="high:Q"),
        base.mark_point(filled=True, size=170, opacity=1).encode(y=score, tooltip="tip:N", **looks),
    ]


def _bars(axis: str, is_score: bool, whole_numbers: bool) -> list[Any]:
    import altair as alt

    scale = alt.Scale(domain=[0, 1]) if is_score else alt.Scale(zero=True)
    ticks = alt.Axis(title=axis, tickCount=5, labelSeparation=6, tickMinStep=1 if whole_numbers else alt.Undefined)
    labels = alt.Axis(**_LABELS)
    base = alt.Chart().encode(y=alt.Y("key:N", axis=labels), tooltip="tip:N")
    value, colour = alt.X("value:Q", scale=scale, axis=ticks), alt.Color("colour:N", scale=None)
    interval = base.mark_rule(strokeWidth=1.5).encode(x="low:Q", x2="high:Q")
    failed = base.mark_bar(height=16, color=_COLOURS["bad"]).encode(x="failed:Q").properties(name="failed")
    return [
        base.mark_bar(height=16, cornerRadius=2, minBandSize=1).encode(x=value, x2="start:Q", color=colour),
        interval if is_score else failed,
        base.mark_text(align="left", dx=6, fontSize=12).encode(x="end:Q", text="caption:N"),
    ]


def chart_library() -> str:
    """Vega, Vega-Lite and Vega-Embed as one script. Bundling takes seconds, so the result is cached."""

    def bundle() -> str:
        import altair as alt
        import vl_convert

        return vl_convert.javascript_bundle("window.vegaEmbed = vegaEmbed;", alt.VEGALITE_VERSION.rpartition(".")[0])

    return cached("vega.js", bundle, ["vl-convert-python", "altair"])


def can_draw() -> bool:
    """The JavaScript engine reserves many gigabytes of addresses, and ends the process if `ulimit -v` forbids that."""
    if sys.platform == "win32":
        return True
    import resource

    return resource.getrlimit(resource.RLIMIT_AS)[0] == resource.RLIM_INFINITY


def static_svg(spec: dict[str, Any]) -> str:
    """On white, so that it can be read in any viewer's colours."""
    import vl_convert

    fixed = {"width": 420, "autosize": "pad", "background": "white", "padding": 12}
    svg = vl_convert.vegalite_to_svg(spec | fixed | {"config": spec["config"] | {"font": "sans-serif"}})
    # Vega numbers its clip paths through the whole process, and the same chart must give the same bytes.
    numbers: dict[str, int] = {}
    return _CLIP_PATH.sub(lambda clip: f"clip{numbers.setdefault(clip[0], len(numbers))}", svg)
