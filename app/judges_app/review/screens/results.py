"""The Results page: what the labels so far say of the runs, the judges and the raters."""

from dataclasses import replace
from itertools import cycle
from typing import NamedTuple

import streamlit as st

import adjudication
from adjudication.auditing import Audit, RunAudit
from adjudication.auditing.results import JudgeScore
from adjudication.sampling.population import records_answers
from adjudication.storage import holds
from judges.advice import Command, Step
from judges.result import Interval
from judges.runs import Run
from judges.runs.run import command_for
from judges.wording import MISSING, count, listing, percent, percent_range
from judges_app.review import markup
from judges_app.review.blocks import draw_blocks, on_page
from judges_app.review.state import ServerState
from judges_app.views.audit import audit_page, leniency_chart
from judges_app.views.audit_pairs import judge_tables, ranking_tables
from judges_app.views.audit_sentences import agreement_line, quotations, rater_lines, score_lines
from judges_app.views.audit_tables import raters_tables
from judges_app.views.page import Block, Conclusion, Findings, Grid, Notes
from judges_app.views.scorecard import SCORECARD, audit_scorecard, axis_lines
from judges_app.views.tune import tuning_advice


class Tile(NamedTuple):
    title: str
    figure: str
    lines: list[str]


def draw(state: ServerState) -> None:
    labels = state.queue.labels()
    held = {key: hold.rater for hold in holds(state.store) for key in hold.keys}
    groups = [[run] for run in state.queue.runs] if state.has_twins else [state.queue.runs]
    if state.has_twins:
        lines = [
            "These runs record no answers, so each has only the labels that were imported for it.",
            Step.run("If they are one system under several judges", command_for("audit", *state.runs)),
        ]
        markup.draw("lines", "", lines)
    for number, runs in enumerate(groups):
        _results(state, _audited(state, runs, labels, number, len(labels), held), runs)


def _results(state: ServerState, audit: Audit, runs: list[Run]) -> None:
    named = runs if state.has_twins else state.runs
    page = audit_page(audit, runs).unfolded()
    blocks = on_page(page.blocks, "audit", named)
    findings = [block for block in blocks if isinstance(block, Findings)]
    is_labelled = any(run.labelled for run in audit.runs)
    if is_labelled:
        draw_blocks(block for block in blocks if isinstance(block, Conclusion))
    elif audit.axis:
        markup.draw("aside", " ".join(axis_lines(audit.axis)))
    draw_blocks([audit_scorecard(audit)])
    has_scores = any(run.estimate or any(one.judged for one in run.scores.values()) for run in audit.runs)
    if rankings := list(ranking_tables(audit)):
        draw_blocks(rankings)
    elif has_scores or not audit.scorecard:
        _scores(audit, runs)
    if not is_labelled:
        _no_labels(audit, runs)
        draw_blocks(findings)
        return
    draw_blocks(quotations(audit))
    markup.draw("lines", "", list(score_lines(audit)))
    title = "Leniency: how far each judge scores above the labels"
    if audit.of_pairs:
        title = "How far each judge's win rate is above that of the labels"
    draw_blocks([replace(leniency_chart(audit), title=title)])
    if advice := tuning_advice(audit, named):
        markup.draw("lines", "Improve the judge", advice)
    of_pairs = list(judge_tables(audit))
    if audit.of_pairs:
        draw_blocks(of_pairs)
    else:
        _judges(audit)
    markup.draw("lines", "The raters", list(rater_lines(audit)))
    shown: list[Block] = [*raters_tables(audit), *findings]
    draw_blocks(shown)
    with st.expander("The full audit"):
        tables = (block for block in blocks if isinstance(block, Grid) and block.title != SCORECARD)
        draw_blocks(table for table in tables if table not in (*shown, *rankings, *of_pairs))
        draw_blocks(block for block in blocks if isinstance(block, Notes) and block.title == "Side by side")


def _no_labels(audit: Audit, runs: list[Run]) -> None:
    is_stranded = any(finding.code == "stranded-labels" for finding in audit.findings)
    lines = ["Label some items in Review. This page then says whether each judge can be trusted."]
    if not any(map(records_answers, runs)):
        importing = Command("labels import", ("FILE",)).plus("--run", runs[0].location)
        lines = [Step.run("The run records no answers to label here. To import labels from a file", importing)]
    markup.draw("notice", "No label counts" if is_stranded else "No answer is labelled yet", lines)


@st.cache_resource(max_entries=8, show_spinner="Working out the results…")
def _audited(
    _state: ServerState, _runs: list[Run], _labels: adjudication.Labels, number: int, given: int, held: dict[str, str]
) -> Audit:
    """Labels are only ever added, so how many were given tells whether a result is still good."""
    return adjudication.audit(_runs, _labels, samples=_state.queue.samples, held=held, by_ids=False)


def _scores(audit: Audit, runs: list[Run]) -> None:
    columns = st.columns(min(2, len(audit.runs)), gap="medium")
    for column, found, run in zip(cycle(columns), audit.runs, runs, strict=False):
        judged = [_judged(score, run) for score in found.scores.values()]
        with column:
            title = (
                f"Win rate of {found.win_rate_of} against {found.win_rate_against}" if found.win_rate_of else found.name
            )
            markup.draw("scores", title, [_corrected(audit, found), *(judged or [_unjudged(run)])])


def _unjudged(run: Run) -> Tile:
    lines = ["The run records no verdicts"]
    if records_answers(run) and any(item.references for item in run.items):
        lines.append(Step.run("To judge it with no key", command_for("audit", run).plus("--judge", "offline")))
    return Tile("No judge", MISSING, lines)


def _judged(found: JudgeScore, run: Run) -> Tile:
    """It stands beside people's score, so it leaves out the same items."""
    title = f"Judge: {found.signature}"
    if not found.judged:
        graded = any(verdict.axes for item in run.items for verdict in item.verdicts)
        return Tile(title, MISSING, ["Grades by axis, with no overall score" if graded else "It gave no verdicts"])
    judged = f"{count(found.judged, 'item')} judged"
    if good := found.good_items:
        lines = [_interval(good.quoted_interval), "without bad items", f"With them {percent(found.score)}, {judged}"]
        return Tile(title, percent(good.score), lines)
    return Tile(title, percent(found.score), [_interval(found.quoted_interval), judged])


def _corrected(audit: Audit, run: RunAudit) -> Tile:
    title, found = "Corrected (model-labelled)" if audit.model_labelled else "People would give", run.estimate
    if found is None or found.interval == (0, 1):
        lines = ["No score from the labels yet", f"{run.labelled:,} of {run.items:,} labelled"]
        if any(row.labelled for row in audit.scorecard.values()) and run.labelled:
            lines = ["See each axis in the scorecard", f"{run.labelled:,} of {count(run.items, 'item')} graded"]
        if run.sheets:
            lines.append(f"It waits for the sheet of {listing(run.sheets)}")
        elif run.wanted:
            lines.append(f"Label about {run.wanted:,} more for a first estimate")
        return Tile(title, MISSING, lines)
    without = f"without {count(len(run.bad_items), 'bad item')}" if run.bad_items else ""
    lines = [_interval(found.full_interval), without, f"from {found.labels:,} of {count(found.items, 'item')}"]
    return Tile(title, percent(found.score), lines)


def _interval(interval: Interval | None) -> str:
    return f"95% interval {percent_range(interval)}"


def _judges(audit: Audit) -> None:
    matrices = [
        (name, agreement_line(audit, name), judge.confusion) for name, judge in audit.judges.items() if judge.items
    ]
    if matrices:
        markup.draw("confusions", matrices, "labels" if audit.model_labelled else "people")
