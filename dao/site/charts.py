"""The Altair charts. Each spec is built once with named data, and drawn in the browser."""

import json
import re
from collections.abc import Sequence
from functools import cache
from pathlib import Path
from typing import Any, Literal, NamedTuple

from dao.site.cache import cached
from dao.store.masking import mask, one_line

Tone = Literal["main", "good", "partly", "bad", "none"]
# Mid tones, which read on both the light and the dark page.
_COLOURS: dict[Tone, str] = {
    "main": "#4a7fd4",
    "good": "#2f9e6e",
    "partly": "#d99a26",
    "bad": "#d9594c",
    "none": "#8a93a3",
}
_MOST_BARS = 25
_ROW_HEIGHT = 33  # As in the table beside the chart.


class Bar(NamedTuple):
    label: str
    value: float
    caption: str
    tone: Tone = "main"
    interval: tuple[float, float] | None = None
    failed: float = 0
    """The part of the value that is drawn as bad."""


def bar_chart(bars: Sequence[Bar], axis: str, is_score: bool = False) -> dict[str, Any] | None:
    """None where a chart would say no more than its table."""
    if len(bars) < 2:
        return None
    rows = [
        {
            # The number keeps equal labels apart and in order; the axis doesn't show it.
            "key": f"{position:02} {one_line(mask(bar.label), 40)}",
            "value": bar.value,
            "failed": bar.failed,
            "low": bar.interval[0] if bar.interval else None,
            "high": bar.interval[1] if bar.interval else None,
            "end": bar.interval[1] if bar.interval else bar.value,
            "caption": bar.caption,
            "colour": _COLOURS[bar.tone],
        }
        for position, bar in enumerate(bars[:_MOST_BARS])
    ]
    whole_numbers = all(isinstance(bar.value, int) for bar in bars)
    return _spec(axis, is_score, whole_numbers) | {"datasets": {"rows": rows}, "height": _ROW_HEIGHT * len(rows)}


@cache
def _spec(axis: str, is_score: bool, whole_numbers: bool) -> dict[str, Any]:
    """Cached on disk too, since Altair takes a second to import and to validate."""
    name = f"bars {axis} {is_score} {whole_numbers}"
    text = cached(name, lambda: json.dumps(_bars(axis, is_score, whole_numbers)), ["altair"], [Path(__file__)])
    return dict(json.loads(text))


def _bars(axis: str, is_score: bool, whole_numbers: bool) -> dict[str, Any]:
    import altair as alt

    scale = alt.Scale(domain=[0, 1]) if is_score else alt.Scale(zero=True)
    ticks = alt.Axis(
        title=axis,
        tickCount=5,
        labelSeparation=6,
        tickMinStep=1 if whole_numbers else alt.Undefined,
        domain=False,
        ticks=False,
    )
    labels = alt.Axis(
        title=None, labelExpr="slice(datum.value, 3)", labelLimit=170, labelPadding=8, domain=False, ticks=False
    )
    base = alt.Chart().encode(y=alt.Y("key:N", axis=labels))
    value = alt.X("value:Q", scale=scale, axis=ticks)
    layers = [base.mark_bar(height=16, cornerRadiusEnd=3).encode(x=value, color=alt.Color("colour:N", scale=None))]
    if is_score:
        layers.append(base.mark_rule(strokeWidth=1.5).encode(x="low:Q", x2="high:Q"))
    else:
        layers.append(base.mark_bar(height=16, color=_COLOURS["bad"]).encode(x="failed:Q"))
    layers.append(base.mark_text(align="left", dx=6, fontSize=12).encode(x="end:Q", text="caption:N"))
    chart = (
        alt.layer(*layers, data=alt.NamedData("rows"))
        .properties(
            width="container",
            autosize=alt.AutoSizeParams(type="fit-x", contains="padding"),
            background="transparent",
            padding={"left": 5, "top": 5, "right": 16, "bottom": 5},
        )
        .configure(font="system-ui, sans-serif", aria=False)
        .configure_axis(labelFontSize=12, titleFontSize=12, titleFontWeight="normal")
        .configure_view(stroke=None)
    )
    spec: dict[str, Any] = chart.to_dict()
    del spec["$schema"]
    return spec


def chart_library() -> str:
    """Vega, Vega-Lite and Vega-Embed as one script. Bundling takes seconds, so the result is cached."""

    def bundle() -> str:
        import altair as alt
        import vl_convert

        return vl_convert.javascript_bundle("window.vegaEmbed = vegaEmbed;", alt.VEGALITE_VERSION.rpartition(".")[0])

    return cached("vega.js", bundle, ["vl-convert-python", "altair"])


def static_svg(spec: dict[str, Any]) -> str:
    """On white, so that it can be read in any viewer's colours."""
    import vl_convert

    fixed = {"width": 420, "autosize": "pad", "background": "white", "padding": 12}
    svg = vl_convert.vegalite_to_svg(spec | fixed | {"config": spec["config"] | {"font": "sans-serif"}})
    # Vega numbers its clip paths through the whole process, and the same chart must give the same bytes.
    numbers: dict[str, int] = {}
    return re.sub(
        r"""(?<=["#])clip[0-9]+(?=["')])""", lambda clip: f"clip{numbers.setdefault(clip[0], len(numbers))}", svg
    )
