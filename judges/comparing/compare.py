"""Compares two runs."""

from collections.abc import Sequence

from judges.comparing.cause import explain_recorded, explain_rescored
from judges.comparing.checks import of_each_run
from judges.comparing.comparison import ComparedRuns, Comparison, Flip, FlippedAnswer
from judges.comparing.gaps import (
    Gap,
    Scored,
    Split,
    axis_gaps,
    category_gaps,
    corrected,
    paired_gap,
    scored_pairs,
    stated_gap,
    unpaired_gap,
    unpaired_gaps,
)
from judges.comparing.regression import run_gate
from judges.comparing.scorecard import compared_axes, scorecard_row, without_passes
from judges.errors import InputError
from judges.findings import gather
from judges.formats.records.verdicts import RECORDED
from judges.probes import NO_DECISIONS, RUNGS, Decisions, Ladder
from judges.probes.ladder import climb_by_words, read_alike
from judges.runs import ABSTENTION, Run, passes
from judges.runs.axes import as_recorded, axis_names, on_axis_named, under_chosen_axis
from judges.runs.models import judge_sameness
from judges.runs.pairing import Pair, Pairing, pair_items
from judges.runs.preferences import baseline_of, check_baselines, facing_like, holds_pairs
from judges.scoring import Scores, show
from judges.scoring.checks.minimum import below_minimum
from judges.scoring.show import WITHOUT_BAD_ITEMS, scores_of
from judges.wording import quoted

_FEWEST_SHARED = 0.1
"""The share of the smaller run's items that both must have for the runs to be compared item by item."""


def compare(
    a: Run,
    b: Run,
    judge: str | None = None,
    *,
    decisions: tuple[Decisions, Decisions] = (NO_DECISIONS, NO_DECISIONS),
    max_drop: float | None = None,
    min_score: float | None = None,
    flips: bool = False,
) -> Comparison:
    """The gap of B over A on the items that they share, and its cause.

    With `judge`, one that both runs hold beside their primary ones, all figures are under that judge, and
    `split` tells how much of the recorded gap it confirms. A fall beyond `max_drop`, a fraction, is a
    regression however noisy. If B scores under `min_score`, that raises `below-minimum`.
    `flips` adds the items that flipped, with their texts.
    """
    if judge and (asked := a.under(judge).judge) and asked.axis and not asked.main:
        a, b = on_axis_named(a, asked.axis.name), on_axis_named(b, asked.axis.name)
    a, b = under_chosen_axis([a, b])
    has_axes = bool(a.axis or axis_names([a, b]))
    if judge is None and not has_axes:
        a.require_headline()
        b.require_headline()
    elif judge and any(run.lacks_headline for run in (a, b)):
        a, b = a.under(judge), b.under(judge)  # There is no recorded gap to split.
    b = facing_like(b, a)
    check_baselines([a, b])
    by_default = judge is None and not has_axes and all(map(needs_a_judge, (a, b)))
    if by_default:
        from judges.frozen import VERBATIM, judge_offline  # Few comparisons need a judge.

        a, b = judge_offline(a, VERBATIM), judge_offline(b, VERBATIM)
    recorded_a, recorded_b = a, b
    if judge:
        a, b = a.under(judge), b.under(judge)
    pairing = pair_items(a, b)
    is_unpaired = _asks_other_questions(a, b, pairing)
    if is_unpaired:
        pairing = Pairing([], list(a.by_id()), list(b.by_id()), by_question=False)
    scored = scored_pairs(pairing.pairs, a, b)
    rescored = (a.primary, b.primary) != (recorded_a.primary, recorded_b.primary)
    if rescored and _one_judge(a, b):
        cause, basis, split = explain_rescored(scored, recorded_a, recorded_b)
    else:
        cause, basis, split = explain_recorded(scored, a, b)
    if rescored and 2 * len(scored) < len(scored_pairs(pairing.pairs, recorded_a, recorded_b)):
        cause, basis = "unknown", "none"  # The judge failed on most items, and hardly at random.
    if by_default:
        split = Split(system=split.system)  # No gap was recorded.
    on_a, on_b = decisions
    runs = scores_a, scores_b = _scores(a, on_a), _scores(b, on_b)
    if is_unpaired:
        whole, categories = unpaired_gap(*runs), unpaired_gaps(scores_a.categories, scores_b.categories)
    else:
        whole, categories = (paired_gap(scored), category_gaps(scored)) if pairing.pairs else _stated_gaps(*runs)
    axes = compared_axes(a, b, paired=not is_unpaired)
    compared = [entry.pair for entry in scored] or pairing.pairs
    ladders = [scores.ladder for scores in runs]
    by_words = all(ladders) and not read_alike(a, b)
    if by_words:
        ladders = list(map(climb_by_words, (a, b), decisions))
    result = Comparison(
        **dict(whole),
        axis=a.axis,
        scorecard=corrected({one.axis.name: scorecard_row(one) for one in axes}),
        runs=runs,
        shared=len(pairing.pairs),
        identical_answers=sum(pair.identical for pair in compared),
        unrecorded_answers=sum(any(item.answer is None for item in (*pair.a, *pair.b)) for pair in compared),
        identical_flips=sum(entry.flipped and entry.pair.identical for entry in scored),
        judges=judge_sameness(a, b),
        cause=cause,
        basis="rescored" if by_default and basis == "frozen" else basis,
        split=split,
        judged_by_default=by_default,
        categories=categories,
        slices=_slices(scored, on_a, on_b),
        axes=axis_gaps(pairing.pairs, a, b),
        rungs=_rung_gaps(pairing.pairs, *ladders),
        rungs_by_words=by_words,
        flips=[_flip(entry, a, b) for entry in scored if entry.flipped] if flips else None,
    )
    both = ComparedRuns(a, b, pairing, scored, result, decisions, max_drop, axes)
    run_gate(both)
    too_low = [one.model_copy(update={"message": f"B: {one.message}"}) for one in below_minimum(b, scores_b, min_score)]
    result.findings = gather(
        "comparison", both, [*of_each_run(both), *too_low], of_pairs=bool(baseline_of(a)), is_on_axis=bool(a.axis)
    )
    if a.axis and not a.axis.better:
        result.gained = result.lost = result.flips = None
        result.categories = {name: without_passes(gap) for name, gap in result.categories.items()}
    return as_recorded(result, a)


def _scores(run: Run, decisions: Decisions) -> Scores:
    """Under an axis, 1 stays the best score until the comparison is finished, even where lower is better."""
    return scores_of(run, decisions) if run.axis else show(run, decisions=decisions)


def _asks_other_questions(a: Run, b: Run, pairing: Pairing) -> bool:
    """Whether the runs share too few questions to be paired, as with the traffic of two different weeks."""
    if not (a.items and b.items) or len(pairing.pairs) >= _FEWEST_SHARED * min(len(a.by_id()), len(b.by_id())):
        return False
    has_questions = [any(item.question for item in run.items) for run in (a, b)]
    if not all(has_questions) and not pairing.pairs and (any(has_questions) or not axis_names([a, b])):
        raise _nothing_shared(a, b)
    return all(has_questions) or not pairing.pairs


def _one_judge(a: Run, b: Run) -> bool:
    """A key that both runs hold may still stand for two judges: each file's own, as `recorded` does."""
    if not (a.judge and b.judge):
        return False
    if a.judge.hash or b.judge.hash:
        return a.judge.hash == b.judge.hash
    return a.primary != RECORDED and a.judge.name == b.judge.name and judge_sameness(a, b) != "different"


def needs_a_judge(run: Run) -> bool:
    """Whether the run has no verdicts, but has what `verbatim` needs to give some."""
    verdicts = (item.verdict(run.primary) for item in run.items)
    if run.axis or holds_pairs(run) or any(verdict and verdict.status == "ok" for verdict in verdicts):
        return False
    return any(item.answer is not None and (item.references or item.requires) for item in run.items)


def _nothing_shared(a: Run, b: Run) -> InputError:
    return InputError(
        f"shares no id or question with {a.location} ({quoted(b.items[0].id)} against {quoted(a.items[0].id)}).",
        file=b.location,
        fix="Compare runs of one benchmark. If one has only ids and the other only questions, add --reference FILE.",
    )


def _stated_gaps(a: Scores, b: Scores) -> tuple[Gap, dict[str, Gap]]:
    shared = [name for name in a.categories if name in b.categories]
    return stated_gap(a.score, b.score), {n: stated_gap(a.categories[n].score, b.categories[n].score) for n in shared}


def _slices(scored: Sequence[Scored], on_a: Decisions, on_b: Decisions) -> dict[str, Gap]:
    def is_bad(pair: Pair) -> bool:
        return pair.a[0].id in on_a.bad_items or pair.b[0].id in on_b.bad_items

    slices = {
        ABSTENTION: [entry for entry in scored if "abstain" in (entry.pair.a[0].expect, entry.pair.b[0].expect)],
        WITHOUT_BAD_ITEMS: [entry for entry in scored if not is_bad(entry.pair)],
    }
    return {name: paired_gap(part) for name, part in slices.items() if 0 < len(part) < len(scored)}


def _rung_gaps(pairs: Sequence[Pair], a: Ladder | None, b: Ladder | None) -> dict[str, Gap]:
    if not a or not b:
        return {}
    gaps = {}
    for rung in RUNGS:
        first, second = a.shares(rung), b.shares(rung)
        known = [pair for pair in pairs if pair.a[0].id in first and pair.b[0].id in second]
        if known:
            gaps[rung] = paired_gap([Scored(pair, first[pair.a[0].id], second[pair.b[0].id]) for pair in known])
    return gaps


def _flip(entry: Scored, a: Run, b: Run) -> Flip:
    pair = entry.pair
    return Flip(
        id=pair.id,
        category=pair.category,
        question=pair.a[0].question or pair.b[0].question,
        reference=pair.a[0].references or pair.b[0].references,
        gained=passes(entry.b),
        identical=pair.identical,
        a=FlippedAnswer.of(pair.a, a.primary, entry.a),
        b=FlippedAnswer.of(pair.b, b.primary, entry.b),
    )
