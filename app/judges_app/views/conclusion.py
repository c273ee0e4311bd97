"""A comparison's conclusion, in sentences."""

from collections.abc import Iterator, Mapping

from adjudication import CorrectedComparison, CorrectedGap
from adjudication.comparing import NEW_PRECISION
from adjudication.sampling.gap import Reversal
from judges.comparing import Comparison
from judges.comparing.comparison import AxisGap
from judges.wording import count, listing, p_value, percent, points, points_range
from judges_app.views.page import Conclusion
from judges_app.views.scorecard import axis_lines

_CAUSES = {"system": "the system", "judge": "the judge", "both": "both the system and the judge"}


def conclusion(result: Comparison, corrected: CorrectedGap | None = None) -> Conclusion:
    judged = _by_judges(result)
    judged = Conclusion(
        judged.headline,
        [*axis_lines(result.axis), *judged.details, *_judges(result), *_unfit_judges(result), *_new_labels(result)],
    )
    if reversal := Reversal.of("the judge", ("A", "B"), result, corrected):
        # A cause explains the judged gap, which would read as a verdict on the systems.
        details = [gap_sentence(reversal.people), f"As judged, {judged.headline}", *_details(result), *_judges(result)]
        return Conclusion(reversal_sentence(reversal), details)
    return Conclusion(judged.headline, [*judged.details, gap_sentence(corrected)]) if corrected else judged


def _judges(result: Comparison) -> Iterator[str]:
    """Names the runs or their judges, where neither the headline nor a finding does."""
    a, b = result.runs
    if result.gap is None:
        yield f"A is {a.name}, and B is {b.name}."
    elif a.judge.signature == b.judge.signature:
        yield f"The judge of both is {a.judge.signature}."
    elif not any(finding.code == "judge-mismatch" for finding in result.findings):
        yield f"The judge of A is {a.judge.signature}, and that of B is {b.judge.signature}."


def _unfit_judges(result: Comparison) -> Iterator[str]:
    for name, row in result.scorecard.items():
        if unfit := [side.judge.name for side in row.runs if side.fit == "unfit"]:
            yield f"The labels show that {unfit[0]} cannot be trusted, so do not rely on the gap in {name}."


def reversal_sentence(reversal: Reversal) -> str:
    who = "The model-labelled examples" if reversal.people.model_labelled else "People"
    ahead, behind = reversal.runs if reversal.gap > 0 else reversal.runs[::-1]
    doubt = "" if reversal.people.beyond_noise else ", though not beyond noise"
    return f"{who} disagree with {reversal.judge}: they put {ahead} above {behind}{doubt}."


def gap_sentence(gap: CorrectedGap, between_scores: float | None = None) -> str:
    """`between_scores` is the difference of the two runs' own scores, where these are shown beside it."""
    who = "By the model-labelled examples, the gap is" if gap.model_labelled else "People would give a gap of"
    if gap.complete and (not gap.interval or min(gap.interval) == max(gap.interval)):
        sentence = f"{who} {points(gap.value)} points, with every answer that differs labelled"
    else:
        source = count(gap.labels, "label") if gap.separate else count(gap.labels, "labelled pair")
        sentence = f"{who} {points(gap.value)} points ({points_range(gap.interval)}), from {source}"
    if between_scores is None or points(between_scores) == points(gap.value):
        return f"{sentence}."
    return (
        f"{sentence}; quote this and not the {points(between_scores)} between the two scores, since it compares the "
        "runs on the same questions and counts identical answers as no change."
    )


def _by_judges(result: Comparison) -> Conclusion:
    if result.gap is None:
        return _without_scores(result)
    a, b = result.runs
    verb = "scores" if result.size else "states"
    headline = f"B ({b.name}) {verb} {_distance(result.gap)} A ({a.name}): {percent(result.a)} → {percent(result.b)}"
    if result.unpaired:
        in_a, in_b = result.unpaired
        noise = "more than noise" if result.beyond_noise else "within noise"
        interval = points_range(result.quoted_interval)
        return Conclusion(
            f"{headline}, on {in_a:,} and {count(in_b, 'item')}.",
            [f"That is {noise} (95% interval {interval}). The questions differ, so no cause can be given."],
        )
    if not result.paired:
        low, high = sorted(run.score or 0 for run in result.runs)
        return Conclusion(
            f"{headline}.",
            [
                "Cause: unknown. A summary has no answers to pair or to judge again.",
                f"Quote the range, {percent(low)} to {percent(high)}: "
                "nothing here shows either figure to be the right one.",
            ],
        )
    return Conclusion(f"{headline} on {count(result.paired, 'item')}.", [*_certainty(result), *_details(result)])


def _distance(gap: float) -> str:
    return "the same as" if abs(gap) < 5e-4 else f"{abs(gap) * 100:.1f} points {'above' if gap > 0 else 'below'}"


def _without_scores(result: Comparison) -> Conclusion:
    if any(row.size for row in result.scorecard.values()):
        return _of_axes(result.scorecard)
    if not result.shared:
        return Conclusion("The runs have no overall figure in common.")
    without = [side for side, run in zip("AB", result.runs, strict=True) if not run.judged]
    if len(without) == 2:
        why = "Neither run has verdicts"
    elif without:
        why = f"{listing(without)} has no verdicts"
    else:
        why = "No item is judged in both"
    same, unknown = result.identical_answers, result.unrecorded_answers
    changed = result.shared - same - unknown
    parts = []
    if same or changed:
        parts += [f"{count(same, 'has', 'have')} identical answers", count(changed, "differs", "differ")]
    if unknown:
        parts.append(f"{count(unknown, 'lacks', 'lack')} a run's answer")
    return Conclusion(
        f"{why}, so there is no gap to report.", [f"Of {count(result.shared, 'shared item')}, {listing(parts)}."]
    )


def _of_axes(rows: Mapping[str, AxisGap]) -> Conclusion:
    """Each axis is one more chance to see a gap by luck, so all are tested together."""
    moved = {name: row for name, row in rows.items() if row.beyond_noise and row.gap}
    kinds: dict[str, list[str]] = {"worse": [], "better": [], "higher": [], "lower": []}
    for name, row in moved.items():
        direction = "higher" if (row.gap or 0) > 0 else "lower"
        if row.better is None:
            kinds[direction].append(name)
        else:
            kinds["better" if direction == row.better else "worse"].append(name)
    kinds["worse"] += [name for name, row in rows.items() if row.fall and row.fall.beyond_noise and name not in moved]
    largest = max(rows.values(), key=lambda row: row.size)
    items = count(largest.paired, "paired item")
    if largest.unpaired:
        in_a, in_b = largest.unpaired
        items = f"{in_a:,} and {count(in_b, 'item')} with different questions"
    parts = [f"{kind} on {listing(names, 9)}" for kind, names in kinds.items() if names]
    unjudged = [name for name, row in rows.items() if not row.size]
    details = [f"On {listing(unjudged, 9)}, there is no gap to test: a run lacks verdicts."] if unjudged else []
    if not parts:
        which = "every axis that both have" if unjudged else "every axis"
        return Conclusion(f"The gap between B and A is within noise on {which} ({items}).", details)
    if rest := [name for name in rows if all(name not in names for names in (*kinds.values(), unjudged))]:
        details.insert(0, f"On {listing(rest, 9)}, the gap is within noise.")
    return Conclusion(f"Against A, B is {', and '.join(parts)} ({items}).", details)


def _new_labels(result: Comparison) -> Iterator[str]:
    if isinstance(result, CorrectedComparison) and result.labels_needed:
        yield (
            "How often a judge errs on one set of answers says little of another. To know what people would give B "
            f"to within {NEW_PRECISION * 100:g} points, label about {result.labels_needed:,} of its answers."
        )


def _certainty(result: Comparison) -> Iterator[str]:
    """Whether the gap is real and, if so, whose it is."""
    if result.borderline:
        yield _borderline(result)
    elif result.cause == "none":
        but = (
            f" overall, but the regression check finds a fall in {listing(list(result.falls))}" if result.falls else ""
        )
        yield (
            f"That is within noise{but}. With this many items, a gap must be about "
            f"{(result.detectable or 0) * 100:.1f} points to show reliably."
        )
    if result.cause != "none":
        cause = _cause(result)
        yield f"If it is real, {cause[0].lower()}{cause[1:]}" if in_doubt(result) else cause


def in_doubt(result: Comparison) -> bool:
    """Whether the estimate names a cause for a gap that is itself too close to noise to count as real."""
    return result.borderline and not result.beyond_noise and result.basis == "offline" and result.cause != "both"


def _borderline(result: Comparison) -> str:
    counts = "counts as real" if result.beyond_noise else "does not count as real"
    sentence = f"That is borderline (95% interval {points_range(result.quoted_interval)}), and {counts}."
    if (gate := result.gate) and gate.gap < 0 and gate.beyond_noise != result.beyond_noise:
        found = "is" if gate.beyond_noise else "is not"
        sentence += f" For --fail-on regression, which looks only for falls, it {found} a regression."
    return sentence


def _cause(result: Comparison) -> str:
    split = result.split
    if result.cause == "judge" and result.identical_answers == result.paired:
        return "Cause: the judge. Every answer is identical, so the whole gap comes from the judging."
    if result.basis == "frozen" or split.recorded.value is None:
        return "Cause: the system. One frozen judge scored both."
    if result.runs[0].win_rate_against:
        return "Cause: unknown. The built-in judges cannot check which of two answers is better."
    if result.basis == "none" and 2 * result.paired < result.shared:
        return "Cause: unknown. Most items lack a verdict in one of the runs, and the rest may not be typical."
    if result.basis == "none" and result.axis:
        return "Cause: unknown. The runs were not scored by the same frozen judge."
    if result.basis == "none":
        return "Cause: unknown. There are too few answers and references to judge again."
    if result.basis == "offline":
        parts = _estimated_parts(split.system.value or 0, split.judge.value or 0)
    else:
        parts = (
            f"The verdicts in the files give a gap of {points(split.recorded.value)} points, and "
            f"{result.runs[0].judge.name} gives {points(split.system.value)}"
        )
    if result.cause == "unknown":
        return f"Cause: unknown. {parts}, but neither part is certain."
    return f"{'Likely cause' if result.basis == 'offline' else 'Cause'}: {_CAUSES[result.cause]}. {parts}."


def _estimated_parts(system: float, judge: float) -> str:
    """Parts that pull in opposite directions are no shares of the gap, so they get another sentence."""
    from_answers, from_judging = abs(system) * 100, abs(judge) * 100
    if round(system, 3) * round(judge, 3) >= 0:
        return (
            f"We estimate that {from_answers:.1f} of those points come from the answers, and {from_judging:.1f} from "
            "the judging"
        )
    return (
        f"We estimate that the answers alone would put B {_distance(system)} A, and that the judging "
        f"{'raises' if judge > 0 else 'lowers'} B by {from_judging:.1f}"
    )


def _details(result: Comparison) -> Iterator[str]:
    a, b = result.runs
    if a.win_rate_against:
        yield f"The scores are win rates against {a.win_rate_against}."
    if a.own_scale and b.own_scale:
        yield f"On the tool's own scale, over all their judged items, A has {a.own_scale} and B {b.own_scale}."
    if any(finding.code == "guard-failed" for finding in result.findings):
        yield "An item that must never fail (a guard) failed or is undecided, whatever the score: see below."
    if result.judged_by_default:
        yield "Neither run has verdicts, so the verbatim judge graded both, and it fails every paraphrase."
    moved = {rung: gap for rung, gap in result.rungs.items() if gap.gap}
    if moved:
        rung = max(moved, key=lambda name: abs(moved[name].gap or 0))
        yield f"From memory to answer, the share of facts {rung} moved most: {points(moved[rung].gap)} points."


def tests_note(result: Comparison) -> str:
    if not result.paired:
        return ""
    sentences = [f"p tests the mean gap{', by group' if result.group_interval else ''}."]
    if result.gained is not None and result.lost is not None:
        sentences.append(
            f"B gains {count(result.gained, 'item')} and loses {result.lost:,}, for which McNemar's exact test gives "
            f"{p_value(result.p)}."
        )
    if (gate := result.gate) and gate.gap < 0:
        corrected = ", Holm-corrected" if gate.tests > 1 else ""
        sentences.append(f"The regression gate's one-sided{corrected} p is {p_value(gate.p)}.")
    sentences += [f"For the fall in {name}, the gate's p is {p_value(fall.p)}." for name, fall in result.falls.items()]
    sentences.append(f"The smallest gap that would show reliably is {(result.detectable or 0) * 100:.1f} points.")
    return " ".join(sentences)
