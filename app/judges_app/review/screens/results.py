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
from judges.runs import Run
from judges.wording import MISSING, count, listing, percent, percent_range, shell_words
from judges_app.review import markup
from judges_app.review.blocks import draw_blocks, on_page
from judges_app.review.state import ServerState
from judges_app.views.audit import audit_page
from judges_app.views.audit_sentences import judge_lines, more_labels, rater_lines
from judges_app.views.audit_tables import raters_tables
from judges_app.views.conclusion import gap_sentence, reversal_sentence
from judges_app.views.page import Block, Chart, Findings, Grid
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
        files = shell_words(*(run.location for run in state.runs))
        lines = [
            "These runs record no answers, so each has only the labels that were imported for it.",
            f"If they are one system under several judges: judges audit {files}",
        ]
        markup.draw("lines", "", lines)
    for number, runs in enumerate(groups):
        _results(state, _audited(state, runs, labels, number, len(labels), held), runs)


def _results(state: ServerState, audit: Audit, runs: list[Run]) -> None:
    draw_blocks([audit_scorecard(audit)])
    if audit.axis:
        markup.draw("aside", " ".join(axis_lines(audit.axis)))
    if not audit.scorecard or any(run.estimate or any(one.judged for one in run.scores.values()) for run in audit.runs):
        _scores(audit, runs)
    blocks = on_page(audit_page(audit, runs).blocks, "audit", runs if state.has_twins else state.runs)
    findings = [block for block in blocks if isinstance(block, Findings)]
    if not any(run.labelled for run in audit.runs):
        importing = f"judges labels import FILE --run {shell_words(runs[0].location)}"
        how = "Label some items in Review." if any(map(records_answers, runs)) else f"Import some ({importing})."
        is_stranded = any(finding.code == "stranded-labels" for finding in audit.findings)
        title = "No label counts" if is_stranded else "No answer is labelled yet"
        markup.draw("notice", title, [f"{how} People's score then appears beside each judge's."])
        draw_blocks(findings)
        return
    for reversal in audit.reversals:
        markup.draw("remark", reversal_sentence(reversal))
    if audit.gap:
        a, b = audit.runs
        markup.draw("lines", "", [f"From {a.name} to {b.name}: {gap_sentence(audit.gap)}"])
    leniency = [replace(block, title="") for block in blocks if isinstance(block, Chart) and block.signed]
    if lines := list(judge_lines(audit)):
        leans = any(judge.leniency is not None for judge in audit.judges.values())
        markup.draw(
            "lines", "Leniency: how many points each judge scores above the labels" if leans else "The judges", lines
        )
    draw_blocks(leniency)
    if advice := tuning_advice(audit, runs if state.has_twins else state.runs):
        markup.draw("lines", "Improve the judge", advice)
    _judges(audit)
    markup.draw("lines", "The raters", list(rater_lines(audit)))
    shown: list[Block] = [*raters_tables(audit), *findings]
    draw_blocks(shown)
    shown += [block for block in blocks if isinstance(block, Grid) and block.title == SCORECARD]
    with st.expander("The full audit"):
        draw_blocks(block for block in blocks if block not in shown and not isinstance(block, Chart))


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
        advice = " ".join(
            [f"To add some: judges rescore {shell_words(run.location)}", *run.source.options, "--judge NAME -o FILE"]
        )
        lacking = Tile("No judge", MISSING, ["The run records no verdicts", advice if records_answers(run) else ""])
        with column:
            markup.draw("scores", found.name, [_corrected(audit, found), *(judged or [lacking])])


def _judged(found: JudgeScore, run: Run) -> Tile:
    """It stands beside people's score, so it leaves out the same items."""
    if not found.judged:
        graded = any(verdict.axes for item in run.items for verdict in item.verdicts)
        return Tile(
            found.signature, MISSING, ["Grades by axis, with no overall score" if graded else "It gave no verdicts"]
        )
    judged = f"{count(found.judged, 'item')} judged"
    if good := found.without_bad_items:
        lines = [_interval(good.interval), "without bad items", f"With them {percent(found.score)}, {judged}"]
        return Tile(found.signature, percent(good.value), lines)
    return Tile(found.signature, percent(found.score), [_interval(found.interval), judged])


def _corrected(audit: Audit, run: RunAudit) -> Tile:
    title, found = "Corrected (model-labelled)" if audit.model_labelled else "People would give", run.estimate
    if found is None or found.interval == (0, 1):
        waits = [f"It waits for the sheet of {listing(run.sheets)}"] if run.sheets else []
        if any(row.labelled for row in audit.scorecard.values()) and run.labelled:
            return Tile(
                title,
                MISSING,
                ["See each axis in the scorecard", f"{run.labelled:,} of {count(run.items, 'item')} graded", *waits],
            )
        return Tile(
            title, MISSING, ["No score from the labels yet", f"{run.labelled:,} of {run.items:,} labelled", *waits]
        )
    without = f"without {count(len(run.bad_items), 'bad item')}" if run.bad_items else ""
    lines = [_interval(found.interval), without, f"from {found.labels:,} of {count(found.items, 'item')}"]
    return Tile(title, percent(found.score), [*lines, more_labels(found).rstrip(".")])


def _interval(interval: tuple[float, float] | None) -> str:
    return "exact" if interval and interval[0] == interval[1] else f"95% interval {percent_range(interval)}"


def _judges(audit: Audit) -> None:
    who = "labels" if audit.model_labelled else "people"
    matrices = [
        (name, f"Agreement {percent(judge.agreement)}, kappa {_kappa(judge.kappa)}", judge.confusion)
        for name, judge in audit.judges.items()
        if judge.items
    ]
    if matrices:
        markup.draw("confusions", matrices, who)


def _kappa(kappa: float | None) -> str:
    return "undefined" if kappa is None else f"{kappa:z.2f}"
