"""Draws the blocks that the commands' views make, so that the pages say what the terminal says."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING

import streamlit as st

from judges.advice import Step
from judges.findings import Finding
from judges.runs import Run
from judges.runs.run import command_for
from judges.wording import percent, percent_range, points, points_range
from judges_app.review import markup
from judges_app.views.page import Block, Chart, Conclusion, Findings, Grid, Notes, Point, Quotation

if TYPE_CHECKING:
    import altair as alt

_COLOURS = ["#3f76e4", "#e08a00", "#009e73", "#cc6fa5", "#d5521a", "#56b4e9", "#8d6fd1", "#7f8896"]
_ROW_PIXELS = 14
_POINTS = "datum.value ? format(datum.value, '+~f') : '0'"
_PERCENT = "format(datum.value, '~f') + '%'"

_STEPS_HERE = {"open-disputes": "Settle them on the Disputes page.", "bad-items": "The Disputes page can lift a mark."}


def on_page(blocks: Iterable[Block], command: str, runs: Sequence[Run]) -> list[Block]:
    """A command's blocks, with advice that works from the pages: `review` lacks most flags, and is running already."""

    def advice(text: str) -> str:
        if not isinstance(text, Step):
            return text
        if text.command is None:
            return Step.run(text.lead, command_for(command, *runs).plus(*text.options))
        return "Go on in Review, with no filter." if text.command.name == "review" and command == "audit" else text

    def finding(found: Finding) -> Finding:
        step = _STEPS_HERE.get(found.code) or (found.next_step and advice(found.next_step))
        return found.model_copy(update={"next_step": step})

    def block(found: Block) -> Block:
        if isinstance(found, Conclusion):
            return replace(found, details=list(map(advice, found.details)))
        if isinstance(found, Findings):
            return Findings(list(map(finding, found.findings)), list(map(finding, found.routine)))
        return found

    return list(map(block, blocks))


def draw_blocks(blocks: Iterable[Block]) -> None:
    """Empty blocks are left out, and so are examples, which a page shows in its own way."""
    for block in blocks:
        match block:
            case Conclusion():
                markup.draw("conclusion", block)
            case Grid() if block.rows or block.totals:
                markup.draw("table", block)
            case Chart() if any(point.value is not None for point in block.points):
                if block.title:
                    markup.draw("title", block.title + (", in points" if block.signed else ""))
                st.altair_chart(interval_chart(block), width="stretch")
            case Findings() if block.findings or block.routine:
                markup.draw("findings", block)
            case Quotation():
                markup.draw("quotation", block)
            case Notes() if block.lines:
                markup.draw("notes", block)


def interval_chart(chart: Chart) -> "alt.LayerChart":
    # Altair brings pandas, which the Review page should not wait for.
    import altair as alt

    drawn = [point for point in chart.points if point.value is not None]
    labels, series = (list(dict.fromkeys(getattr(point, name) for point in drawn)) for name in ("label", "series"))
    legend = (
        alt.Legend(orient="top", title=None, labelLimit=320, columns=3, symbolOpacity=1) if len(series) > 1 else None
    )
    axis = alt.Axis(
        title=None, grid=True, tickCount=8, labelFlush=False, labelExpr=_POINTS if chart.signed else _PERCENT
    )
    scale = alt.Scale(zero=chart.signed, padding=12)
    base = alt.Chart(alt.InlineData([_row(point, chart.signed) for point in drawn])).encode(
        y=alt.Y("label:N", sort=labels, axis=alt.Axis(title=None, labelLimit=260, labelFontSize=13)),
        yOffset=alt.YOffset("series:N", sort=series),
        color=alt.Color("series:N", scale=alt.Scale(domain=series, range=_COLOURS), legend=legend),
        tooltip=alt.Tooltip("description:N", title="Figure"),
    )
    layers = [
        base.mark_rule(strokeWidth=3, strokeCap="round", opacity=0.55).encode(
            x=alt.X("low:Q", axis=axis, scale=scale), x2="high:Q"
        ),
        base.mark_circle(size=90, opacity=1).encode(x=alt.X("value:Q", axis=axis, scale=scale)),
        base.mark_text(align="left", dx=14, fontSize=12).encode(x=alt.value("width"), text="figure:N"),
    ]
    if chart.signed:
        layers.insert(0, alt.Chart(alt.InlineData([{"zero": 0}])).mark_rule(color="#7f8896").encode(x="zero:Q"))
    layered: alt.LayerChart = alt.LayerChart(layer=layers, height=len(labels) * _ROW_PIXELS * (len(series) + 1) + 90)
    return layered


def _row(point: Point, signed: bool) -> dict[str, object]:
    value = point.value or 0.0
    low, high = point.interval or (value, value)
    figure, interval = (points, points_range) if signed else (percent, percent_range)
    name = ", ".join(filter(None, (point.series, point.label)))
    return {
        "label": point.label,
        "series": point.series,
        "value": value * 100,
        "low": low * 100,
        "high": high * 100,
        "figure": figure(value),
        "description": f"{name}: {figure(value)}" + (f" ({interval(point.interval)})" if point.interval else ""),
    }
