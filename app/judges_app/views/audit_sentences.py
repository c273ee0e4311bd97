"""An audit's conclusions in words."""

from collections.abc import Iterator

from adjudication import Estimate
from adjudication.auditing import Audit, Contrast, Fitness, JudgeAudit, Replacement, RunAudit
from adjudication.auditing.results import WORST_FIRST, JudgePair
from judges.advice import Step
from judges.result import Interval
from judges.runs.preferences import judging_step
from judges.wording import count, decimal_range, listing, p_value, percent, percent_range, points, points_range
from judges_app.views.audit_pairs import leaning_lines
from judges_app.views.conclusion import gap_sentence, reversal_sentence
from judges_app.views.page import Conclusion, Quotation
from judges_app.views.scorecard import axis_lines

_DECISIONS = "pass or fail"
_POOR_ALPHA = 0.4


def conclusion(audit: Audit) -> Conclusion:
    """The verdict on each judge; with no labels, how to get one."""
    lines = list(verdict_lines(audit)) if any(run.labelled for run in audit.runs) else _without_labels(audit)
    if any(finding.code == "unlabelled-axis" for finding in audit.findings) and audit.axis:
        lines = [f"No label is on {audit.axis.name}, so its judges cannot be audited."]
    if not audit.fitness and audit.of_pairs:
        lines += ["No judge's verdicts are recorded.", judging_step()]
    elif not audit.fitness:
        lines.append(
            Step.add("No judge's verdicts are recorded. To audit a judge that needs no API key", "--judge", "offline")
        )
    headline, *details = *lines, *leaning_lines(audit), *map(reversal_sentence, audit.reversals)
    return Conclusion(headline, [*details, *axis_lines(audit.axis), *_scope_lines(audit)])


def _without_labels(audit: Audit) -> list[str]:
    if any(finding.code == "stranded-labels" for finding in audit.findings):
        return ["No label counts, because the items have changed since they were labelled."]
    lines = ["Nobody has labelled these answers yet, so it is not known whether their judge can be trusted."]
    if step := next((found.next_step for found in audit.fitness if isinstance(found.next_step, Step)), None):
        needed = max(found.needed or 0 for found in audit.fitness)
        lead = f"If it is a good judge, about {needed:,} labels will show it. To give them"
        lines.append(Step.run(lead, step.command) if step.command else step)
    lines.append(Step.add("If a file holds labels", "--labels", "FILE"))
    return [*lines, *(_pair_line(pair) for pair in audit.between_judges if pair.items)]


def verdict_lines(audit: Audit) -> Iterator[str]:
    """Each verdict, the worst first, with its next step. A step that several have is given once, after the last."""
    verdicts = sorted(audit.fitness, key=lambda found: (not found.labels, WORST_FIRST.index(found.fit)))
    for place, found in enumerate(verdicts):
        yield _verdict(found, audit)
        if found.next_step and all(later.next_step != found.next_step for later in verdicts[place + 1 :]):
            yield found.next_step


def _verdict(found: Fitness, audit: Audit) -> str:
    if audit.axis or not found.axis:
        return found.reason
    return f"On {found.axis}, {found.reason}"


def quotations(audit: Audit) -> Iterator[Quotation]:
    """What to publish. Hand-picked labels, or none, leave only a judge's score, which is not offered as checked."""
    found = [run.publish for run in audit.runs if run.publish and run.publish.by == "labels"]
    if found:
        lead = "Publish the score from the labels, not a judge's. You can paste this:"
        yield Quotation(lead, "\n".join(one.sentence for one in found))
    unchecked = [run.publish for run in audit.runs if run.publish and run.publish.by == "judge"]
    if unchecked and not audit.scorecard:
        lead = "Until a sample is labelled, the most that you can publish is this:"
        yield Quotation(lead, "\n".join(one.sentence for one in unchecked))


def score_lines(audit: Audit) -> Iterator[str]:
    """What goes with the scores to publish: how to make them surer, and the gap between them."""
    for run in audit.runs:
        if run.estimate and audit.half:
            whose = "The labels give" if audit.model_labelled else "People would give"
            yield f"{whose} this half of {run.name} {percent(run.estimate.score)}."
        if run.estimate and not run.estimate.complete:
            yield _sampling_line(audit, run, run.estimate)
    if audit.scorecard and any(row.people is not None for row in audit.scorecard.values()):
        yield "On each axis, publish the score from the labels. With --axis, the report has a sentence to paste."
    if audit.gap:
        yield gap_sentence(audit.gap, _between_scores(audit))
    if audit.pooled:
        yield f"Over all the runs together, the verdicts agree with the labels on {percent(audit.pooled.agreement)}."
    if (alpha := audit.raters.alpha) is not None and alpha < _POOR_ALPHA:
        yield (
            f"The raters agree poorly: on {percent(audit.raters.agreement)} of the {count(audit.raters.items, 'item')} "
            "that two of them labelled. So the labels themselves are in doubt."
        )


def _sampling_line(audit: Audit, run: RunAudit, found: Estimate) -> str:
    which = "The width of that interval" if len(audit.runs) == 1 else f"The width of {run.name}'s interval"
    line = (
        f"{which} has two causes: the run has only so many questions, and only some are labelled. The second alone "
        f"gives the range {percent_range(found.interval)}."
    )
    return f"{line} {_more_labels(found)}".strip()


def _between_scores(audit: Audit) -> float | None:
    scores = [run.estimate.score for run in audit.runs if run.estimate and run.estimate.score is not None]
    if len(scores) != 2:
        return None
    first, second = scores
    return second - first


def _scope_lines(audit: Audit) -> Iterator[str]:
    if audit.half:
        yield f"Every figure here is for the {audit.half} half of the questions, which gets about half of new labels."
    if partial := [name for name, judge in audit.judges.items() if judge.labelled_only]:
        yield f"{listing(partial)} judged only the labelled answers, which gives agreement but no score."


def _more_labels(found: Estimate) -> str:
    """What the wanted precision takes; nothing, if it is reached."""
    aim = f"To narrow that range to ±{found.precision * 100:g} points"
    if found.needed is None:
        return f"{aim}, also settle the {count(found.unsure, 'unsure or disputed item')} on the Disputes page."
    return f"{aim}, label about {found.needed:,} more." if found.needed else ""


def agreement_line(audit: Audit, name: str) -> str:
    """What goes with a judge's table of counts, whose share of agreement is not that of the run if they are sampled."""
    judge = audit.judges[name]
    counts = judge.confusion
    agreed = counts.both_pass + counts.both_fail
    labels = agreed + counts.false_accept + counts.false_reject
    line = f"It agrees with {agreed:,} of these {count(labels, 'label')}"
    if not any(found.runs for found in audit.fitness if found.judge == name):
        return f"{line}, which are not yet a sample of the run."
    kappa = "" if judge.kappa is None else f" (kappa {judge.kappa:z.2f})"
    if percent(agreed / labels) == percent(judge.agreement):
        return f"{line}, or {percent(judge.agreement)}{kappa}."
    why = "each item counts once, whatever its seeds"
    if any(run.estimate and not run.estimate.complete for run in audit.runs):
        why = "the labels have more than their share of doubtful answers"
    return f"{line}; over the whole run that comes to {percent(judge.agreement)}{kappa}, since {why}."


def rater_lines(audit: Audit) -> Iterator[str]:
    raters, labels = audit.raters, audit.labels
    if not raters.each:
        return
    kinds = [f"{count(labels.people, 'label')} by people"] if labels.people else []
    kinds += [f"{labels.models:,} model-labelled"] if labels.models else []
    lacking = ""
    if labels.without_excerpt:
        lacking = f", of which {count(labels.without_excerpt, 'has', 'have')} no supporting quote"
    errata = f" Errata mark {count(labels.errata, 'question')} as bad." if labels.errata else ""
    yield f"{listing(kinds)}{lacking}.{errata}"
    if len(raters.each) == 1:
        yield "With one rater, agreement among raters is undefined."
        return
    if raters.alpha is not None:
        yield (
            f"Two raters agree on {percent(raters.agreement)} of the {count(raters.items, 'item')} that several "
            f"labelled. Alpha among the raters is {raters.alpha:.2f}{_bracketed(raters.interval)}, where 0 is chance "
            "and 1 is perfect."
        )
    elif raters.note and not raters.axes:
        yield raters.note + (f" They agree on {percent(raters.agreement)}." if raters.items > 1 else "")
    yield f"Open disputes: {raters.open_disputes:,}."


def side_by_side_lines(audit: Audit) -> Iterator[str]:
    yield from _closest(audit)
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
            standing = "not clearly different from"
            if high < 0 or low > 0:
                standing = "less than" if high < 0 else "more than"
            yield (
                f"{name} agrees with a single rater on {percent(found.judge)} of {count(found.items, 'item')}. "
                f"That is {standing} the {percent(found.raters)} on which two raters agree."
            )
    tests = (test for judge in audit.judges.values() for test in replacements(judge).values())
    for note in dict.fromkeys(test.note for test in tests if test.note):
        yield f"Whether a judge can replace a rater could not be tested. {note}"


def replacements(judge: JudgeAudit) -> dict[str, Replacement]:
    decisions = {_DECISIONS: judge.replacement} if judge.replacement and judge.items and not judge.axis else {}
    return decisions | {axis: found.replacement for axis, found in judge.axes.items() if found.replacement}


def replacement_lines(audit: Audit) -> Iterator[str]:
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
    low, high = pair.intervals.get("leniency") or (0, 0)
    lead = f"{first if low > 0 else second} is {abs(pair.leniency or 0) * 100:.1f} points more lenient"
    leaning = lead if low > 0 or high < 0 else "neither is clearly more lenient"
    return f"{first} and {second} agree on {percent(pair.agreement)} of {count(pair.items, 'item')}; {leaning}."


def _bracketed(interval: Interval | None) -> str:
    return f" ({decimal_range(interval)})" if interval else ""
