"""An audit's conclusions in words."""

from collections.abc import Iterator

from adjudication import Estimate
from adjudication.auditing import Agreement, Audit, Contrast, JudgeAudit, Replacement, RunAudit
from adjudication.auditing.results import JudgePair
from judges.advice import Step
from judges.result import Interval
from judges.wording import count, limit, listing, p_value, percent, percent_range, points, points_range
from judges_app.views.conclusion import gap_sentence, reversal_sentence
from judges_app.views.page import Conclusion
from judges_app.views.scorecard import axis_lines

_DECISIONS = "pass or fail"
_POOR_ALPHA = 0.4


def conclusion(audit: Audit) -> Conclusion:
    scores = [line for run in audit.runs for line in _run_lines(audit, run)]
    if not any(run.labelled for run in audit.runs):
        start = "Nobody has labelled these answers yet. To start, use judges review or judges labels sheet."
        scores = [start, Step.add("If a file holds labels", "--labels", "FILE")]
        if any(finding.code == "stranded-labels" for finding in audit.findings):
            scores = ["No label counts, because the items have changed since they were labelled."]
    if any(finding.code == "unlabelled-axis" for finding in audit.findings) and audit.axis:
        scores = [f"No label is on {audit.axis.name}, so its judges cannot be audited."]
    gap = [gap_sentence(audit.gap)] if audit.gap else []
    judges = list(judge_lines(audit)) or [_pair_line(pair) for pair in audit.between_judges if pair.items]
    if audit.pooled:
        judges.append(f"Over all the runs together, the verdicts agree on {percent(audit.pooled.agreement)}.")
    if not audit.judges:
        judges = [Step.add("No judge's verdicts are recorded. To audit one", "--judge", "J")]
    reversed_ = [reversal_sentence(reversal) for reversal in audit.reversals]
    headline, *details = *reversed_, *scores, *gap, *judges, *_closest(audit), *dict.fromkeys(_replacement_lines(audit))
    details = [*_scope_lines(audit), *details] if audit.half else [*details, *_scope_lines(audit)]
    return Conclusion(headline, [*axis_lines(audit.axis), *details])


def _scope_lines(audit: Audit) -> Iterator[str]:
    if audit.half:
        yield f"Every figure here is for the {audit.half} half of the questions, which gets about half of new labels."
    if partial := [name for name, judge in audit.judges.items() if judge.labelled_only]:
        yield f"Only the labelled answers went to {listing(partial)}, which gives agreement but no score."


def judge_lines(audit: Audit) -> Iterator[str]:
    return (line for name, judge in audit.judges.items() if (line := _judge_line(audit, name, judge)))


def more_labels(found: Estimate) -> str:
    """What the wanted precision takes; nothing, if it is reached."""
    aim = f"For ±{found.precision * 100:g} points"
    if found.needed is None:
        return f"{aim}, labels alone will not do: settle the {count(found.unsure, 'unsure item')} in Disputes."
    return f"{aim}, label about {found.needed:,} more." if found.needed else ""


def rater_lines(audit: Audit) -> Iterator[str]:
    raters, labels = audit.raters, audit.labels
    if not raters.each:
        return
    kinds = [f"{count(labels.people, 'label')} by people"] if labels.people else []
    kinds += [f"{labels.models:,} model-labelled"] if labels.models else []
    lacking = f", {labels.without_excerpt:,} of them without their excerpt" if labels.without_excerpt else ""
    errata = f" Errata mark {count(labels.errata, 'question')} as bad." if labels.errata else ""
    yield f"{listing(kinds)}{lacking}.{errata}"
    if len(raters.each) == 1:
        yield "With one rater, agreement among raters is undefined."
        return
    if raters.alpha is not None:
        yield (
            f"Alpha among the raters is {raters.alpha:.2f}{_bracketed(raters.interval)}; two of them agree on "
            f"{percent(raters.agreement)}, going by the {count(raters.items, 'item')} that they shared."
        )
    elif raters.note and not raters.axes:
        yield raters.note + (f" They agree on {percent(raters.agreement)}." if raters.items > 1 else "")
    yield f"Open disputes: {raters.open_disputes:,}."


def side_by_side_lines(audit: Audit) -> Iterator[str]:
    yield from map(_contrast_line, audit.contrasts)
    for favour in (favour for favour in audit.favours if not favour.beyond_noise and (audit.axis or not favour.axis)):
        yield (
            f"{favour.judge} is not shown to favour {favour.favoured} over {favour.other}: its leniency differs by "
            f"{points(favour.difference.value)} points ({points_range(favour.difference.interval)}; "
            f"Holm-corrected p {p_value(favour.p_holm)})."
        )
    for name, judge in audit.judges.items():
        if (found := judge.as_rater) and found.difference.interval and (audit.axis or not judge.axis):
            low, high = found.difference.interval
            standing = "less than" if high < 0 else "more than" if low > 0 else "not clearly apart from"
            yield (
                f"As one more rater, {name} agrees with a rater on {percent(found.judge)} of "
                f"{count(found.items, 'item')}, {standing} the {percent(found.raters)} of another rater."
            )
    tests = (test for judge in audit.judges.values() for test in replacements(judge).values())
    for note in dict.fromkeys(test.note for test in tests if test.note):
        yield f"Whether a judge can replace a rater is not tested. {note}"


def replacements(judge: JudgeAudit) -> dict[str, Replacement]:
    decisions = {_DECISIONS: judge.replacement} if judge.replacement and judge.items and not judge.axis else {}
    return decisions | {axis: found.replacement for axis, found in judge.axes.items()}


def _replacement_lines(audit: Audit) -> Iterator[str]:
    alphas = {_DECISIONS: audit.raters.alpha} | {axis: among.alpha for axis, among in audit.raters.axes.items()}
    matched: list[float] = []
    any_passed = False
    for name, judge in audit.judges.items():
        tests = {axis: test for axis, test in replacements(judge).items() if test.passes is not None}
        passed = [axis for axis, test in tests.items() if test.passes]
        matched += [alpha for axis in passed if (alpha := alphas.get(axis)) is not None]
        any_passed |= bool(passed)
        if len(tests) > 1 and passed:
            yield f"{name} can replace a rater on {len(passed)} of {len(tests)} measures: {listing(passed, 9)}."
        elif len(tests) > 1:
            yield f"{name} is not shown able to replace a rater on any of {len(tests)} measures."
        elif tests:
            [(axis, test)] = tests.items()
            yield (
                f"{name} {'can' if passed else 'is not shown able to'} replace a rater"
                f"{f' on {axis}' if judge.axes else ''}: it matches {(test.winning_rate or 0) * test.raters:.0f} of "
                f"the {test.raters} in the alternative annotator test, with an allowance of {test.epsilon:g}."
            )
    if any_passed and (selected := [name for name, rater in audit.raters.each.items() if rater.selected]):
        yield f"But the items of {listing(selected)} were selected for disagreement, where a rater is easier to match."
    if matched and min(matched) < _POOR_ALPHA:
        yield f"But the raters agree poorly (alpha as low as {min(matched):z.2f}), so matching them says little."


def _run_lines(audit: Audit, run: RunAudit) -> Iterator[str]:
    name, found = run.name if len(audit.runs) > 1 else "these answers", run.estimate
    if found:
        giver = "Model-labelled, the score of {} is" if audit.model_labelled else "People would give {}"
        yield f"{giver.format(name)} {percent(found.score)} ({_basis(found)})."
        yield from filter(None, [more_labels(found)])
    elif not run.labelled:
        yield f"Nobody has labelled {name} yet."
    elif run.basis == "not-a-sample":
        yield f"The labels on {name} are not yet a sample, so they give no corrected score."
    else:
        kind = "model-labelled" if audit.model_labelled else "labelled by people"
        yield f"{'All' if run.labelled == run.items else f'{run.labelled:,} of'} {run.items:,} of {name} are {kind}."


def _basis(found: Estimate) -> str:
    labelled = f"{'all' if found.complete else f'{found.labels:,} of'} {count(found.items, 'item')} labelled"
    if found.interval == (found.score, found.score):
        return labelled
    unsure = f", {found.unsure:,} unsure" if found.unsure else ""
    return f"{'' if found.complete else '95% interval '}{percent_range(found.interval)}; {labelled}{unsure}"


def _judge_line(audit: Audit, name: str, judge: JudgeAudit) -> str | None:
    if judge.leniency is None:
        return f"{name} cannot be audited: its verdicts and the labels are the same column." if judge.copied else None
    kappa = "undefined" if judge.kappa is None else f"{judge.kappa:.2f}"
    unseen = f" of the {count(judge.items, 'item')} that it has not seen" if judge.seen else ""
    where = f"On {judge.axis}, " if judge.axis and not audit.axis else ""
    agrees = f"{where}{name} agrees on {percent(judge.agreement)}{unseen} (kappa {kappa})"
    favoured = [one.favoured for one in audit.favours if one.judge == name and one.beyond_noise and one.representative]
    if not favoured or len(judge.systems) < 2:
        return f"{agrees} and {_leaning(judge)}."
    each = [f"{_leaning(own)} on {run}" for run, own in judge.systems.items() if own.items]
    return f"{agrees}, but favours {listing(list(dict.fromkeys(favoured)))}: it {listing(each, len(each))}."


def _leaning(found: Agreement) -> str:
    low, high = found.intervals.get("leniency", (0, 0))
    size = f"{abs(found.leniency or 0) * 100:.1f} points"
    return f"is {size} too lenient" if low > 0 else f"is {size} too strict" if high < 0 else "has no clear leaning"


def _closest(audit: Audit) -> Iterator[str]:
    contrasts = [contrast for contrast in audit.contrasts if audit.axis or not contrast.axis]
    if contrasts:
        tied = [contrast.other for contrast in contrasts if not contrast.beyond_noise]
        margin = f"but cannot be told apart from {listing(tied)}" if tied else "by more than noise"
        yield f"{audit.closest} is closest to {'the labels' if audit.model_labelled else 'people'}, {margin}."
        if apart := [one.other for one in contrasts if one.beyond_noise and not one.paired]:
            yield f"But {listing(apart)} judged other answers, which may be harder to judge."


def _contrast_line(contrast: Contrast) -> str:
    lead, measure = contrast.difference, contrast.measure
    size = "" if lead.value is None else f" by {lead.value:.2f} in {measure}{_bracketed(lead.interval)}"
    noise = "more than noise" if contrast.beyond_noise else "within noise"
    where = f"{contrast.axis}: " if contrast.axis else ""
    unpaired = "" if contrast.paired else ", on other answers"
    return f"{where}{contrast.closest} leads {contrast.other}{size}{unpaired}: {noise}."


def _pair_line(pair: JudgePair) -> str:
    first, second = pair.judges
    low, high = pair.intervals.get("leniency", (0, 0))
    lead = f"{first if low > 0 else second} is {abs(pair.leniency or 0) * 100:.1f} points more lenient"
    leaning = lead if low > 0 or high < 0 else "neither is clearly more lenient"
    return f"{first} and {second} agree on {percent(pair.agreement)} of {count(pair.items, 'item')}; {leaning}."


def _bracketed(interval: Interval | None) -> str:
    return f" ({limit(interval[0], 2, '')} to {limit(interval[1], 2, '')})" if interval else ""
