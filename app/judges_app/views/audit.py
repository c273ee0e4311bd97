"""The page of `judges audit`."""

from collections.abc import Iterator, Mapping, Sequence

from adjudication.auditing import Agreement, Audit, Disagreement, JudgeAudit
from judges.advice import Command, Step
from judges.findings import Finding
from judges.runs import Axis, Run, passes
from judges.runs.preferences import preference_of
from judges.runs.run import command_for
from judges.wording import count, percent
from judges_app.views.audit_pairs import CHOICES, judge_tables, ranking_tables
from judges_app.views.audit_scores import SCORES, ScoreTables
from judges_app.views.audit_sentences import (
    conclusion,
    quotations,
    rater_lines,
    replacement_lines,
    score_lines,
    side_by_side_lines,
)
from judges_app.views.audit_tables import (
    agreement_table,
    between_table,
    judges_tables,
    raters_tables,
    replacement_table,
)
from judges_app.views.page import Block, Chart, Example, Examples, Findings, Notes, Page, Point, Quote, asked
from judges_app.views.scorecard import audit_scorecard

_IN_THE_CONCLUSION = ("unfit-judge", "unproven-judge")
_DISAGREEMENTS = 3


def audit_page(audit: Audit, runs: Sequence[Run], shown: int | None = None, command: Command | None = None) -> Page:
    """`shown` is how many of each judge's disagreements were asked for, and `command` the one that was given."""
    who = "the labels" if audit.model_labelled else "people"
    # A judge of another axis has its row on the scorecard.
    judges = {name: judge for name, judge in audit.judges.items() if audit.axis or not judge.axis}
    compared = {name: judge for name, judge in judges.items() if judge.items}
    by = runs[0].source.grouped_by if runs else "category"
    scores = ScoreTables(audit, by)
    scorecard = audit_scorecard(audit, command or (command_for("audit", *runs) if runs else None))
    disagreements = [_disagreements(name, judge, audit.axis, who, shown) for name, judge in judges.items()]
    blocks: list[Block] = [
        conclusion(audit),
        *quotations(audit),
        Notes(list(score_lines(audit))),
        scorecard,
        _scores_chart(audit, who),
        scores.first(),
        *ranking_tables(audit),
        leniency_chart(audit),
        _other_findings(audit),
        *(disagreements if shown else ()),
        Notes(audit.notes, "How the labels were read"),
    ]
    is_sampled = any(found.runs for found in audit.fitness)
    title = f"Judges against {who}" if is_sampled else "Judges on the labelled answers, which are not a sample"
    details: list[Block] = [
        *scores.of_each_run(),
        *judges_tables(title, compared, graded=bool(audit.axis and audit.axis.scale)),
        *judge_tables(audit),
        Notes(list(side_by_side_lines(audit)), "Side by side"),
        Notes(list(rater_lines(audit)), "The raters"),
        *raters_tables(audit),
        replacement_table(audit),
        Notes(list(dict.fromkeys(replacement_lines(audit)))),
        *(block for name, judge in judges.items() for block in _splits(name, judge, audit, by)),
        *(() if shown else disagreements),
        between_table(audit),
    ]
    labels = audit.labels
    return Page(
        f"Audit of {', '.join(run.name for run in audit.runs)}",
        blocks,
        runs=runs,
        facts={"Labels": f"{labels.people:,} by people, {labels.models:,} model-labelled"},
        has_labels=bool(labels.people or labels.models),
        details=details,
        about_details="agreement, the raters and each judge's mistakes" if compared else "",
        paper_table=paper if (paper := scores.for_a_paper()).totals else next(ranking_tables(audit), scorecard),
    )


def _other_findings(audit: Audit) -> Findings:
    """Without what the conclusion has said."""
    advised = {found.next_step.command for found in audit.fitness if isinstance(found.next_step, Step)}

    def without_repeats(finding: Finding) -> Finding:
        is_repeat = isinstance(finding.next_step, Step) and finding.next_step.command in advised
        return finding.model_copy(update={"next_step": None}) if is_repeat else finding

    return Findings([without_repeats(one) for one in audit.findings if one.code not in _IN_THE_CONCLUSION])


def _splits(name: str, judge: JudgeAudit, audit: Audit, by: str) -> Iterator[Block]:
    is_in_scores = any(run.estimate and name in run.scores for run in audit.runs) and not judge.seen
    if len(judge.categories) > 1:
        yield agreement_table(f"{name} by {by}", by, judge.categories, leniency=not is_in_scores)
    if len(systems := {run: part for run, part in judge.systems.items() if part.items}) > 1:
        yield agreement_table(f"{name} by run", "run", systems, leniency=not is_in_scores)
    matches = {"no match" if kind == "none" else kind: part for kind, part in judge.matches.items()}
    splits: dict[str, Mapping[str, Agreement]] = {"match": matches, "length": judge.lengths}
    for heading, parts in splits.items():
        if len(parts) > 1:
            yield agreement_table(f"{name} by {heading}", heading, parts)


def _disagreements(name: str, judge: JudgeAudit, axis: Axis | None, who: str, shown: int | None) -> Examples:
    found = [_example(name, one, axis) for one in judge.disagreements if one.axis == judge.axis]
    title = f"{name}: {count(len(found), 'disagreement')} with {who}"
    return Examples(title, found, _DISAGREEMENTS if shown is None else shown)


def _scores_chart(audit: Audit, who: str) -> Chart:
    points = []
    for run in audit.runs:
        if run.estimate:
            series = "model-labelled" if audit.model_labelled else who
            points.append(Point(run.name, run.estimate.score, run.estimate.full_interval, series))
        for name, score in run.scores.items():
            good = score.good_items or score
            points.append(Point(run.name, good.score, good.quoted_interval, name))
    return Chart(SCORES, points)


def leniency_chart(audit: Audit) -> Chart:
    """It has the figures of the table of scores, and so withholds the same."""
    points = []
    for run in audit.runs:
        if run.estimate is None:
            continue
        for judge, score in run.scores.items():
            rows = [(name, part, score.categories.get(name)) for name, part in run.estimate.categories.items()]
            for name, people, own in (*(rows if len(rows) > 1 else ()), ("overall", run.estimate, score)):
                if own and own.leniency:
                    part = name if len(audit.runs) == 1 else f"{run.name}: {name}"
                    label = f"{part} ({count(people.scored, 'label')})"
                    points.append(Point(label, own.leniency.value, own.leniency.interval, judge))
    return Chart("Leniency", points, signed=True)


def _example(judge: str, found: Disagreement, axis: Axis | None) -> Example:
    rater = "model label" if found.model_labelled else "people"
    answers = [Quote("answer", found.answer, found.span or found.judge_span)]
    if found.rival is not None:
        verdicts = f"{judge}: {CHOICES[preference_of(found.judge)]}, {rater}: {CHOICES[preference_of(found.people)]}"
        answers = [Quote("first", found.rival), Quote("second", found.answer)]
    elif axis:
        verdicts = f"{judge}: {_on_axis(found.judge, axis)}, {rater}: {_on_axis(found.people, axis)}"
    else:
        verdict = {0.0: "failed", 1.0: "passed"}.get(found.judge) or percent(found.judge)
        verdicts = f"{judge}: {verdict}, {rater}: {found.decision}"
    quotes = [
        *asked(found.question, found.references, found.messages),
        *answers,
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
