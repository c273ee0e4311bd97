"""The Compare page: the gap between two runs, and the answers that flipped."""

from itertools import islice

import streamlit as st

import adjudication
from judges.errors import InputError
from judges.runs import Run
from judges.runs.axes import under_chosen_axis
from judges.runs.preferences import check_baselines
from judges_app.review import markup
from judges_app.review.blocks import draw_blocks, on_page
from judges_app.review.screens.flips import draw_flips
from judges_app.review.state import ServerState, choose
from judges_app.views.compare import compare_page
from judges_app.views.page import Chart, Conclusion, Findings, Grid
from judges_app.views.scorecard import SCORECARD


def draw(state: ServerState) -> None:
    if state.has_pairs and len(state.runs) < 2:
        lines = ["Each of its items already sets two answers against each other. Results says which people prefer."]
        markup.draw("notice", "This run is a comparison in itself", lines)
        return
    if len(state.runs) < 2:
        lines = ["This page shows where two runs differ. Stop the server, and start it with both:"]
        markup.draw("notice", "Comparing takes two runs", lines, "judges review A B")
        return
    first, second = _choose(state.runs)
    if first == second:
        markup.draw("notice", "A and B are the same run", ["Choose another for one of them."])
        return
    a, b = state.runs[first], state.runs[second]
    try:
        check_baselines([a, b])
    except InputError as error:
        markup.draw("notice", "These runs have no win rates to compare", [f"{error.file} {error.cause}", error.fix])
        return
    labels = state.queue.labels().on([a, b])
    result = _compared(state, labels, first, second, len(labels.as_given))
    page = compare_page(result, [a, b], corrected=result.corrected)
    conclusion, *brief = on_page(page.folded().blocks, "compare", [a, b])
    charts = [*islice((block for block in brief if isinstance(block, Chart)), 1)]
    scorecard = [block for block in brief if isinstance(block, Grid) and block.title == SCORECARD]
    draw_blocks([conclusion, *charts, *scorecard, *(block for block in brief if isinstance(block, Findings))])
    with st.expander("All the figures"):
        every = on_page(page.unfolded().blocks, "compare", [a, b])
        draw_blocks(block for block in every if block not in charts and not isinstance(block, Conclusion | Findings))
    if state.has_pairs:
        markup.draw("aside", "These runs hold pairs, which neither pass nor fail, so no flipped answers are listed.")
        return
    a, b = under_chosen_axis([a, b])
    draw_flips(state, a, b, result, labels.on([a, b]))


def _choose(runs: list[Run]) -> tuple[int, int]:
    names = [run.name for run in runs]
    if len(set(names)) < len(names):
        names = [f"{number}. {run.location}" for number, run in enumerate(runs, start=1)]
    with st.container(horizontal=True):
        first, second = (
            names.index(choose(title, title[0].lower(), names, index, width=300) or names[index])
            for index, title in enumerate(("A, the earlier run", "B, the later run"))
        )
    return first, second


@st.cache_resource(max_entries=4, show_spinner="Comparing…")
def _compared(
    _state: ServerState, _labels: adjudication.Labels, first: int, second: int, labels_given: int
) -> adjudication.CorrectedComparison:
    """Labels are only ever added, so their number tells whether a result is still good."""
    a, b = _state.runs[first], _state.runs[second]
    return adjudication.compare(a, b, _labels, samples=_state.queue.samples, flips=True)
