"""The page of `judges audit`."""

from collections.abc import Iterator, Mapping, Sequence

from adjudication.auditing import Agreement, Audit, Disagreement, JudgeAudit
from judges.runs import Axis, Run, passes
from judges.runs.run import command_for
from judges.wording import count, percent
from judges_app.views.audit_sentences import conclusion, rater_lines, side_by_side_lines
from judges_app.views.audit_tables import (
    agreement_table,
    between_tables,
    judges_tables,
    raters_tables,
    replacement_table,
    scores_table,
)
from judges_app.views.page import Block, Chart, Example, Examples, Findings, Notes, Page, Point, Quote, asked
from judges_app.views.scorecard import audit_scorecard


def audit_page(audit: Audit, runs: Sequence[Run], shown: int = 3) -> Page:
    """`shown` is how many of each judge's disagreements the terminal lists."""
    who = "the labels" if audit.model_labelled else "people"
    # A judge of another axis has its row on the scorecard.
    judges = {name: judge for name, judge in audit.judges.items() if audit.axis or not judge.axis}
    compared = {name: judge for name, judge in judges.items() if judge.items}
    by = runs[0].source.grouped_by if runs else "category"
    blocks: list[Block] = [
        conclusion(audit),
        audit_scorecard(audit, command_for("audit", *runs) if runs else None),
        _scores_chart(audit, who),
        *(scores_table(audit, run, by) for run in audit.runs),
        Findings(audit.findings),
        Notes(list(rater_lines(audit)), "The raters"),
        *raters_tables(audit),
        *judges_tables(f"Judges against {who}", compared, graded=bool(audit.axis and audit.axis.scale)),
        Notes(list(side_by_side_lines(audit)), "Side by side"),
        replacement_table(audit),
        _leniency_chart(compared),
        *(block for name, judge in judges.items() for block in _judge_blocks(name, judge, audit.axis, who, by, shown)),
        *between_tables(audit),
        Notes(audit.notes, "How the labels were read"),
    ]
    labels = audit.labels
    facts = f"{labels.people:,} by people, {labels.models:,} model-labelled, {labels.without_excerpt:,} with no excerpt"
    return Page(f"Audit of {', '.join(run.name for run in audit.runs)}", blocks, runs=runs, facts={"Labels": facts})


def _judge_blocks(name: str, judge: JudgeAudit, axis: Axis | None, who: str, by: str, shown: int) -> Iterator[Block]:
    matches = {"no match" if kind == "none" else kind: part for kind, part in judge.matches.items()}
    systems = {run: part for run, part in judge.systems.items() if part.items}
    splits: dict[str, Mapping[str, Agreement]] = {"run": systems, "match": matches, "length": judge.lengths}
    for heading, parts in ((by, judge.categories), *splits.items()):
        if len(parts) > 1:
            yield agreement_table(f"{name} by {heading}", heading, parts)
    if found := [one for one in judge.disagreements if one.axis == judge.axis]:
        title = f"{name}: {count(len(found), 'disagreement')} with {who}"
        yield Examples(title, [_example(name, one, axis) for one in found], shown)


def _scores_chart(audit: Audit, who: str) -> Chart:
    points = []
    for run in audit.runs:
        if run.estimate:
            series = "model-labelled" if audit.model_labelled else who
            points.append(Point(run.name, run.estimate.score, run.estimate.interval, series))
        for name, one in run.scores.items():
            good = one.without_bad_items
            points.append(Point(run.name, good.value if good else one.score, (good or one).interval, name))
    return Chart("Scores, without bad items" if any(run.bad_items for run in audit.runs) else "Scores", points)


def _leniency_chart(judges: dict[str, JudgeAudit]) -> Chart:
    points = [
        Point(part, found.leniency, found.intervals.get("leniency"), name)
        for name, judge in judges.items()
        for part, found in (*judge.categories.items(), ("overall", judge))
    ]
    return Chart("Leniency", points, signed=True)


def _example(judge: str, found: Disagreement, axis: Axis | None) -> Example:
    rater = "model label" if found.model_labelled else "people"
    if axis:
        verdicts = f"{judge}: {_on_axis(found.judge, axis)}, {rater}: {_on_axis(found.people, axis)}"
    else:
        verdict = {0.0: "failed", 1.0: "passed"}.get(found.judge) or percent(found.judge)
        verdicts = f"{judge}: {verdict}, {rater}: {found.decision}"
    quotes = [
        *asked(found.question, found.references, found.messages),
        Quote("answer", found.answer, found.span or found.judge_span),
        Quote(rater, _said(found.excerpt, found.reason, found.note)),
        Quote("judge", _said(found.judge_excerpt, found.judge_reason)),
    ]
    place = [found.id, "" if found.seed is None else f"seed {found.seed}", found.category, verdicts]
    return Example(" · ".join(filter(None, place)), [quote for quote in quotes if quote.text])


def _on_axis(score: float, axis: Axis) -> str:
    side = "pass" if passes(axis.turned(score)) else "fail"
    if axis.scale:
        return f"{side} ({axis.grade(score):.3g})"
    return side if score in (0, 1) else f"{side} ({percent(score)})"


def _said(excerpt: str | None, *remarks: str | None) -> str:
    return " · ".join(filter(None, (excerpt and f"“{excerpt}”", *remarks)))
