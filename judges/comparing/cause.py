"""Tells how much of a gap is the system's and how much the judges'."""

from collections.abc import Callable, Sequence
from typing import Literal, NamedTuple

from judges.comparing.gaps import Part, Scored, Split, difference, groups_of, scored_pairs, weighted_changes
from judges.runs import Run
from judges.runs.models import judge_sameness
from judges.scoring.tally import by_category
from judges.stats import mean_difference

Cause = Literal["none", "system", "judge", "both", "unknown"]
Basis = Literal["frozen", "rescored", "identical", "offline", "none"]

_NOTHING = Part(value=0.0, interval=(0.0, 0.0))


class Explanation(NamedTuple):
    cause: Cause
    basis: Basis
    split: Split


def explain_recorded(scored: Sequence[Scored], a: Run, b: Run) -> Explanation:
    """From the runs' own verdicts, with the offline judge as a yardstick where nothing better decides."""
    from judges.comparing.estimate import estimate_split  # It loads the offline judge, which an audit has no use for.

    if not scored or a.primary is None or b.primary is None:
        return Explanation("unknown", "none", Split())
    identical, same = all(entry.pair.identical for entry in scored), judge_sameness(a, b) == "same"
    basis: Basis
    if identical:
        basis, split = "identical", _with_categories(scored, _all_the_judges)
    elif same:
        basis, split = "frozen", _with_categories(scored, _all_the_systems)
    elif not a.axis and (estimate := estimate_split([entry.pair for entry in scored], a.primary, b.primary)):
        basis, split = "offline", estimate
    else:
        basis, split = "none", Split(recorded=Part.of(difference(scored)))
    return Explanation(_cause(split, identical=identical, same=same), basis, split)


def explain_rescored(scored: Sequence[Scored], a: Run, b: Run) -> Explanation:
    """`scored` is under the one judge that rescored both; `a` and `b` still report their recorded judges."""
    if not scored:
        return Explanation("unknown", "none", Split())
    under_one = {entry.pair.id: entry for entry in scored}
    recorded = scored_pairs((entry.pair for entry in scored), a, b)

    def split_of(part: Sequence[Scored]) -> Split:
        system = [under_one[entry.pair.id] for entry in part]
        rest = [old - new for old, new in zip(weighted_changes(part), weighted_changes(system), strict=True)]
        return Split(
            recorded=Part.of(difference(part)),
            system=Part.of(difference(system)),
            judge=Part.of(mean_difference(rest, groups_of(part))),
        )

    split = _with_categories(recorded, split_of) if recorded else Split(system=Part.of(difference(scored)))
    identical = all(entry.pair.identical for entry in scored)
    return Explanation(_cause(split, identical=identical, same=judge_sameness(a, b) == "same"), "rescored", split)


def _all_the_judges(scored: Sequence[Scored]) -> Split:
    gap = Part.of(difference(scored))
    return Split(recorded=gap, system=_NOTHING, judge=gap)


def _all_the_systems(scored: Sequence[Scored]) -> Split:
    gap = Part.of(difference(scored))
    return Split(recorded=gap, system=gap, judge=_NOTHING)


def _with_categories(scored: Sequence[Scored], split_of: Callable[[Sequence[Scored]], Split]) -> Split:
    split = split_of(scored)
    split.categories = {
        name: split_of(part) for name, part in by_category((e.pair.category, e) for e in scored).items()
    }
    return split


def _cause(split: Split, *, identical: bool, same: bool) -> Cause:
    system, judge = split.system.beyond_noise, split.judge.beyond_noise
    if not (split.recorded.beyond_noise or system or judge):
        return "none"
    if identical:
        return "judge"
    if same:
        return "system"
    if system:
        return "both" if judge else "system"
    return "judge" if judge else "unknown"
