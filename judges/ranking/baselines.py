"""Compares each system with its baseline, such as the same model with no memory."""

from collections.abc import Iterator, Sequence

from judges.comparing.gaps import axis_gaps, category_gaps, falls, paired_gap, scored_pairs, stated_gap
from judges.comparing.scorecard import compared_axes
from judges.errors import InputError
from judges.findings import Finding
from judges.ranking.ranking import BaselineGap, RankedSystems
from judges.ranking.systems import System
from judges.runs import Run
from judges.runs.grouping import natural_order
from judges.runs.keys import name_of, same_value
from judges.runs.pairing import pair_items
from judges.scoring.tally import overall_score
from judges.wording import listing, quoted

_WHOLE = "overall"


def named_conditions(systems: Sequence[System], wanted: str, across: str) -> list[System]:
    value = name_of(wanted.removeprefix(f"{across}="))
    named = [system for system in systems if same_value(str(system.condition), value)]
    if not named:
        values = listing(sorted({str(system.condition) for system in systems}, key=natural_order), 12)
        raise InputError(f"no run has {quoted(wanted)} as its {across}.", fix=f"Give --baseline one of: {values}.")
    return named


def named_systems(systems: Sequence[System], wanted: str) -> list[System]:
    named = [e for e in systems if wanted in (e.name, e.run.name, e.setting("system"), e.run.source.path)]
    if not named:
        names = listing([system.name for system in systems], 12)
        raise InputError(
            f"no measured system is called {quoted(wanted)}.",
            fix=f"Give --baseline one of: {names}." if names else "Self-reported figures cannot be compared.",
        )
    return named


def baselines_of(systems: Sequence[System], named: Sequence[System], wanted: str) -> dict[System, System]:
    """The baseline of each other system: the named one of its group."""
    found = {}
    for system in (system for system in systems if system not in named):
        own = [base for base in named if base.within == system.within]
        if len(own) > 1:
            fix = (
                f"Name one of {listing([base.name for base in own])}, or give each reader its own with --within reader."
            )
            raise InputError(f"several runs are called {quoted(wanted)}.", fix=fix)
        if own:
            found[system] = own[0]
    return found


def baseline_gaps(baselines: dict[System, System]) -> list[BaselineGap]:
    """A gap under each judge that scored both; failing that, one between their own judges."""
    gaps = []
    for system, base in baselines.items():
        common = {
            judge: (base.judged_by[judge], run) for judge, run in system.judged_by.items() if judge in base.judged_by
        }
        for judge, (a, b) in (common or {"their own judges": (base.run, system.run)}).items():
            gaps.append(_gap(a, b, system.name, base.name, judge))
            gaps[-1].within, gaps[-1].condition = system.within, system.condition
    return gaps


def _gap(a: Run, b: Run, name: str, baseline: str, judge: str) -> BaselineGap:
    pairs = pair_items(a, b).pairs
    scored = scored_pairs(pairs, a, b)
    whole = paired_gap(scored) if a.items and b.items else stated_gap(overall_score(a), overall_score(b))
    gap = BaselineGap(
        **dict(whole),
        name=name,
        baseline=baseline,
        judge=judge,
        categories=category_gaps(scored),
        axes=axis_gaps(pairs, a, b),
    )
    if not pairs and a.summary and b.summary:
        first, second = a.summary.categories, b.summary.categories
        gap.categories = {n: stated_gap(first[n].score, second[n].score) for n in first if n in second}
    merits = {
        one.axis.name: one for one in compared_axes(a, b, paired=True) if one.axis.better and one.axis.name in gap.axes
    }
    gap.worse_axes = list(falls({name: one.gap for name, one in merits.items()}))
    gap.below = bool(_losses(gap))
    return gap


def _losses(gap: BaselineGap) -> list[str]:
    """Where the system is lower beyond noise. Bare figures have no noise to test, so any lower one counts."""
    if not gap.paired and not gap.axes:
        return [f"by {-gap.gap * 100:.1f} points"] if gap.gap and gap.gap < 0 else []
    categories = {f"in {name}": part for name, part in gap.categories.items() if part.paired < gap.paired}
    fallen = falls({_WHOLE: gap, **categories})
    losses = [f"by {-value * 100:.1f} points {where}" for where, value in fallen.items()]
    return losses + [f"by {abs(gap.axes[axis].gap or 0):.2f} on {axis}" for axis in gap.worse_axes]


def below_baseline(ranked: RankedSystems) -> Iterator[Finding]:
    gaps = ranked.result.baselines
    titles = {system.name: system.prefix + system.name for system in ranked.systems}
    for name in dict.fromkeys(gap.name for gap in gaps if gap.below):
        own = [gap for gap in gaps if gap.name == name]
        losses = [
            listing(_losses(gap), 4) + (f" under {gap.judge}" if len(own) > 1 else "") for gap in own if gap.below
        ]
        message = f"{titles[name]} loses to {titles[own[0].baseline]} {'; '.join(losses)}."
        yield Finding(code="below-baseline", message=message)
