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
    judged = Conclusion(judged.headline, [*axis_lines(result.axis), *judged.details, *_new_labels(result)])
    if reversal := Reversal.of("the judge", ("A", "B"), result, corrected):
        # A cause explains the judged gap, which would read as a verdict on the systems.
        details = [gap_sentence(reversal.people), f"As judged, {judged.headline}", *_details(result)]
        return Conclusion(reversal_sentence(reversal), details)
    return Conclusion(judged.headline, [*judged.details, gap_sentence(corrected)]) if corrected else judged


def reversal_sentence(reversal: Reversal) -> str:
    who = "The model-labelled examples" if reversal.people.model_labelled else "People"
    ahead, behind = reversal.runs if reversal.gap > 0 else reversal.runs[::-1]
    doubt = "" if reversal.people.beyond_noise else ", though not beyond noise"
    return f"{who} disagree with {reversal.judge}: they put {ahead} above {behind}{doubt}."


def gap_sentence(gap: CorrectedGap) -> str:
    who = "By the model-labelled examples, the gap is" if gap.model_labelled else "People would give a gap of"
    if gap.complete and (not gap.interval or gap.interval[0] == gap.interval[1]):
        return f"{who} {points(gap.value)} points; every answer that differs is labelled."
    source = f"{gap.labels:,} labels in the runs' own samples" if gap.separate else count(gap.labels, "labelled pair")
    return f"{who} {points(gap.value)} points ({points_range(gap.interval)}), from {source}."


def _by_judges(result: Comparison) -> Conclusion:
    if result.gap is None:
        return _without_scores(result)
    if result.unpaired:
        sizes = f"on {result.unpaired[0]:,} and {count(result.unpaired[1], 'item')}"
        noise = "more than noise" if result.beyond_noise else "within noise"
        interval = points_range(result.group_interval or result.interval)
        return Conclusion(
            f"B scores {_distance(result.gap)} A ({percent(result.a)} → {percent(result.b)}, {sizes}).",
            [f"That is {noise} (95% interval {interval}). The questions differ, so no cause can be given."],
        )
    if not result.paired:
        low, high = sorted(run.score or 0 for run in result.runs)
        return Conclusion(
            f"B states {_distance(result.gap)} A ({percent(result.a)} → {percent(result.b)}).",
            [
                "Cause: unknown. A summary has no answers to pair or to judge again.",
                f"Quote the range, {percent(low)} to {percent(high)}: "
                "nothing here shows either figure to be the right one.",
            ],
        )
    counts = count(result.paired, "paired item")
    if result.gained is not None and result.lost is not None:
        counts += f"; {result.gained:,} gained, {result.lost:,} lost"
    headline = f"B scores {_distance(result.gap)} A ({percent(result.a)} → {percent(result.b)}, {counts})."
    return Conclusion(headline, [*_certainty(result), *_details(result)])


def _distance(gap: float) -> str:
    return "the same as" if abs(gap) < 5e-4 else f"{abs(gap) * 100:.1f} points {'above' if gap > 0 else 'below'}"


def _without_scores(result: Comparison) -> Conclusion:
    if any(row.size for row in result.scorecard.values()):
        return _of_axes(result.scorecard)
    if not result.shared:
        return Conclusion("The runs have no overall figure in common.")
    without = [side for side, run in zip("AB", result.runs, strict=True) if not run.judged]
    why = {0: "No item is judged in both", 1: f"{''.join(without)} has no verdicts", 2: "Neither run has verdicts"}[
        len(without)
    ]
    same, unknown = result.identical_answers, result.unrecorded_answers
    changed = result.shared - same - unknown
    parts = [f"{count(same, 'has', 'have')} identical answers", count(changed, "differs", "differ")]
    parts = parts * bool(same or changed) + [f"{count(unknown, 'lacks', 'lack')} a run's answer"] * bool(unknown)
    return Conclusion(
        f"{why}, so there is no gap to report.", [f"Of {count(result.shared, 'shared item')}, {listing(parts)}."]
    )


def _of_axes(rows: Mapping[str, AxisGap]) -> Conclusion:
    """Each axis is one more chance to see a gap by luck, so all are tested together."""
    moved = {name: row for name, row in rows.items() if row.beyond_noise and row.gap}
    kinds: dict[str, list[str]] = {"worse": [], "better": [], "higher": [], "lower": []}
    for name, row in moved.items():
        way = "higher" if (row.gap or 0) > 0 else "lower"
        kinds[way if row.better is None else "better" if way == row.better else "worse"].append(name)
    kinds["worse"] += [name for name, row in rows.items() if row.fall and row.fall.beyond_noise and name not in moved]
    largest = max(rows.values(), key=lambda row: row.size)
    items = count(largest.paired, "paired item")
    if largest.unpaired:
        items = f"{largest.unpaired[0]:,} and {count(largest.unpaired[1], 'item')} with different questions"
    parts = [f"{kind} on {listing(names, 9)}" for kind, names in kinds.items() if names]
    unjudged = [name for name, row in rows.items() if not row.size]
    details = [f"On {listing(unjudged, 9)}, there is no gap to test: a run lacks verdicts."] if unjudged else []
    if not parts:
        which = "any axis that both have" if unjudged else "any axis"
        return Conclusion(f"B does not differ from A beyond noise on {which} ({items}).", details)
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
        but = f" overall, but the gate finds a fall in {listing(list(result.falls))}" if result.falls else ""
        yield (
            f"That is within noise{but}. The smallest gap that this many items would reliably show is "
            f"{(result.detectable or 0) * 100:.1f} points."
        )
    if result.cause != "none":
        cause = _cause(result)
        yield f"If it is real, {cause[0].lower()}{cause[1:]}" if in_doubt(result) else cause


def in_doubt(result: Comparison) -> bool:
    """One part of a borderline gap passed the estimate's rougher test, which must not overrule the gap's own."""
    return result.borderline and not result.beyond_noise and result.basis == "offline" and result.cause != "both"


def _borderline(result: Comparison) -> str:
    tests = [
        f"the 95% interval ({points_range(result.interval)}) {'leaves out' if result.excludes_zero else 'holds'} zero",
        f"the two-sided p{' by group' if result.group_interval else ''} is {p_value(result.p_mean)}",
    ]
    decides = (
        f"The two-sided p decides whether the gap counts as real: it {'does' if result.beyond_noise else 'does not'}."
    )
    if (gate := result.gate) and gate.gap < 0:
        corrected = ", Holm-corrected" if gate.tests > 1 else ""
        tests.append(f"the gate's one-sided{corrected} p is {p_value(gate.p)}")
        found = "is" if gate.beyond_noise else "is not"
        decides += f" The gate decides whether the fall is itself a regression: it {found}."
    return f"That is borderline: {listing(tests)}. {decides}"


def _cause(result: Comparison) -> str:
    split = result.split
    if result.cause == "judge" and result.identical_answers == result.paired:
        return "Cause: the judge. Every answer is identical, so this is the offset between the judges."
    if result.basis == "frozen" or split.recorded.value is None:
        return "Cause: the system. One frozen judge scored both."
    if result.runs[0].win_rate_against:
        return "Cause: unknown. Preferences cannot be judged again here."
    if result.basis == "none" and result.axis:
        return "Cause: unknown. No one frozen judge scored both."
    if result.basis == "none":
        return "Cause: unknown. There are too few answers and references to judge again."
    who = "An offline judge" if result.basis == "offline" else result.runs[0].judge.name
    parts = f"{who} {'puts' if result.basis == 'offline' else 'confirms'} "
    if result.basis == "offline":
        parts += f"{points(split.system.value)} points on the system and {points(split.judge.value)} on the judges"
    else:
        parts += (
            f"{points(split.system.value)} of the recorded {points(split.recorded.value)}; "
            "the rest is the recorded judges' disagreement with it"
        )
    if result.cause == "unknown":
        return f"Cause: unknown. {parts}, but neither part is beyond doubt."
    return f"{'Likely cause' if result.basis == 'offline' else 'Cause'}: {_CAUSES[result.cause]}. {parts}."


def _details(result: Comparison) -> Iterator[str]:
    a, b = result.runs
    if a.win_rate_against:
        yield f"The scores are win rates against {a.win_rate_against}."
    if a.own_scale and b.own_scale:
        yield f"On the tool's own scale, over all their judged items, A has {a.own_scale} and B {b.own_scale}."
    if any(finding.code == "guard-failed" for finding in result.findings):
        yield "A guard failed or is undecided, which no gain makes up for: see below."
    if result.judged_by_default:
        yield "Neither run has verdicts, so the verbatim judge scored both; it fails every paraphrase."
    moved = {rung: gap for rung, gap in result.rungs.items() if gap.gap}
    if moved:
        rung = max(moved, key=lambda name: abs(moved[name].gap or 0))
        yield f"The rung that moved most is {rung} ({points(moved[rung].gap)} points)."


def tests_note(result: Comparison) -> str:
    if not result.paired:
        return ""
    grouped = (
        f" Respecting groups, the interval is {points_range(result.group_interval)}." if result.group_interval else ""
    )
    return (
        f"p tests the mean gap{', by group' if grouped else ''}. "
        f"McNemar's exact test on passes gives {p_value(result.p)}.{grouped} "
        f"Smallest gap detectable: {(result.detectable or 0) * 100:.1f} points."
    )
