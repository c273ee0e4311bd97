"""The gate: whether B is worse than A."""

from collections.abc import Iterator
from enum import IntEnum
from typing import NamedTuple

from judges.comparing.comparison import ComparedAxis, ComparedRuns
from judges.comparing.gaps import Fall, Gap, fall_tests, paired_gap
from judges.findings import Finding
from judges.probes import Decisions, guard_holds
from judges.probes.ladder import read_alike
from judges.runs import ABSTENTION, Axis, Item, Run, ids_of
from judges.runs.axes import unknown_scale
from judges.runs.pairing import Pairing, pair_items
from judges.runs.slicing import sliced_out
from judges.scoring.tally import by_category, overall_score
from judges.wording import count, listing


class _Subject(NamedTuple):
    """What one of the gate's tests is about. With neither name, it is the whole score."""

    category: str | None = None
    axis: str | None = None


class _Guard(IntEnum):
    FAILED = 0
    UNDECIDED = 1
    HELD = 2


def run_gate(runs: ComparedRuns) -> None:
    """Adds the gate's tests to the result."""
    result = runs.result
    result.untested = _untested(runs)
    if result.axis and not result.axis.better:
        return
    parts = dict(_real_categories(runs))
    # Abstention items flip between reruns of one system, so they are tested together and not one by one.
    if abstention := result.slices.get(ABSTENTION):
        parts.setdefault(ABSTENTION, abstention)
    gaps = {_Subject(category=name): gap for name, gap in parts.items() if gap.size < result.size} | {
        _Subject(): result
    }
    tests = fall_tests(gaps | {_Subject(axis=one.axis.name): one.gap for one in _gated_axes(runs)})
    result.gate = gate = tests.get(_Subject())
    result.falls = {part.category: fall for part, fall in tests.items() if part.category and fall.beyond_noise}
    for name, row in result.scorecard.items():
        row.fall = tests.get(_Subject(axis=name))
    if gate:
        verdicts = {result.excludes_zero, result.beyond_noise, *([gate.beyond_noise] if gate.gap < 0 else [])}
        result.borderline = len(verdicts) > 1


def regression(runs: ComparedRuns) -> Iterator[Finding]:
    result = runs.result
    if result.axis and not result.axis.better:
        return
    subject = result.axis.name if result.axis else "the score"
    falls = [(subject, result.gate)] if result.gate and result.gate.beyond_noise else []
    reasons = [_fall(name, fall, result.axis) for name, fall in (*falls, *result.falls.items())]
    if _is_too_far(result, runs.max_drop):
        reasons.append(
            f"the drop of {-(result.gap or 0) * 100:.1f} points is more than the {(runs.max_drop or 0) * 100:g} allowed"
        )
    for one in _gated_axes(runs):
        reasons += _axis_reasons(one, result.scorecard[one.axis.name].fall, runs.max_drop)
    lacks = {"": _lacking(runs.a, runs.b, runs.pairing)}
    for one in _gated_axes(runs):
        pairing = pair_items(one.a, one.b) if runs.pairing.pairs else runs.pairing
        lacks[f" on {one.axis.name}"] = _lacking(one.a, one.b, pairing)
    lacking = [
        f"it lacks {count(len(ids), 'verdict')}{where} that A has ({listing(ids, 3)})"
        for where, ids in lacks.items()
        if ids and (not where or ids != lacks[""])
    ]
    broken = [] if result.axis else _broken_guards(runs)
    if broken:
        reasons.append(
            f"{count(len(broken), 'guard')} newly {'fails' if len(broken) == 1 else 'fail'} to hold "
            f"({listing(broken, 3)})"
        )
    if reasons or lacking:
        # Missing verdicts fail the gate, but do not show B to be worse: A may lack some of B's too.
        standing = "is worse than" if reasons else "cannot be shown to be as good as"
        items = list(dict.fromkeys([*broken, *(item_id for ids in lacks.values() for item_id in ids)]))
        yield Finding(code="regression", message=f"B {standing} A: {'; '.join([*reasons, *lacking])}.", items=items)


def _untested(runs: ComparedRuns) -> str | None:
    """Why the gate cannot test B, if B has a score that cannot be compared with A's."""
    scores = {"": (runs.a, runs.b)} | {f" on {one.axis.name}": (one.a, one.b) for one in _gated_axes(runs)}
    for where, (a, b) in scores.items():
        pairs = pair_items(a, b).pairs if runs.pairing.pairs else []
        in_b = [pair for pair in pairs if _judged(pair.b, b)]
        only_in_b = sum(not _judged(pair.a, a) for pair in in_b)
        if only_in_b > len(in_b) / 2:
            return f"A has no verdict{where} for {only_in_b:,} of the {count(len(in_b), 'item')} that B has one for"
        if not pairs and overall_score(b) is not None and overall_score(a) is None:
            return f"A has no verdicts{where}"
    result = runs.result
    if result.gap is None and not any(row.gap is not None for row in result.scorecard.values()):
        return "the runs have no verdicts in common"
    return None


def _gated_axes(runs: ComparedRuns) -> list[ComparedAxis]:
    """An axis that is the main score under another name is tested once."""
    directed = (one for one in runs.axes if one.axis.better)
    return [one for one in directed if not (one.a.judge and one.a.judge.axis and one.a.primary == runs.a.primary)]


def _fall(name: str, fall: Fall, axis: Axis | None) -> str:
    size = f"{-fall.gap * 100:.1f} points"
    if axis and axis.is_scale_guessed:
        size = f"by {axis.grade(0) - axis.grade(fall.gap):.2f}"
    return f"{name} {'rises' if axis and axis.better == 'lower' else 'falls'} {size}, which is more than noise"


def _is_too_far(gap: Gap, max_drop: float | None) -> bool:
    return max_drop is not None and gap.gap is not None and -gap.gap > max_drop + 1e-12


def _axis_reasons(compared: ComparedAxis, fall: Fall | None, max_drop: float | None) -> Iterator[str]:
    axis, gap = compared.axis, compared.gap
    if fall and fall.beyond_noise:
        yield _fall(axis.name, fall, axis)
    elif max_drop is not None and axis.is_scale_guessed:
        raise unknown_scale(axis)
    elif _is_too_far(gap, max_drop):
        drop, allowed = -(gap.gap or 0) * 100, (max_drop or 0) * 100
        yield f"{axis.name} is worse by {drop:.1f} points, more than the {allowed:g} allowed"


def _real_categories(runs: ComparedRuns) -> dict[str, Gap]:
    """The gaps in the runs' own categories, so that `--by` cannot hide a regression."""
    if runs.a.source.grouped_by == "category":
        return runs.result.categories
    parts = by_category((e.pair.a[0].tag("category") or e.pair.b[0].tag("category"), e) for e in runs.scored)
    return {name: paired_gap(part) for name, part in parts.items()}


def _lacking(a: Run, b: Run, pairing: Pairing) -> list[str]:
    """The items judged in A that B leaves out, or leaves unjudged in more of its seeds.

    Runs of different questions owe each other no item, but B must have some verdict if A has.
    """
    if not b.items or (not pairing.pairs and _judged(b.items, b)):
        return []
    in_b = {pair.id: _judged(pair.b, b) for pair in pairing.pairs}
    return [item_id for item_id, seeds in _owed(a, b).items() if _judged(seeds, a) > in_b.get(item_id, 0)]


def _owed(a: Run, b: Run) -> dict[str, list[Item]]:
    """A's items, but for those that B has outside its slice."""
    outside = sliced_out(a, b)
    return {item_id: seeds for item_id, seeds in a.by_id().items() if item_id not in outside}


def _judged(seeds: list[Item], run: Run) -> float:
    """The share of them that have a verdict."""
    return sum(item.score(run.primary) is not None for item in seeds) / len(seeds)


def _broken_guards(runs: ComparedRuns) -> list[str]:
    """The guards that do worse in B than in A, and those that only B has and that do not hold."""
    on_a, on_b = runs.decisions
    in_b = {pair.id: [_as_guarded(item, pair.a[0]) for item in pair.b] for pair in runs.pairing.pairs}
    # A leak that a model was asked to find in B alone is not new where A gave the same answer.
    same = () if read_alike(runs.a, runs.b) else runs.pairing.pairs
    old = {pair.id for pair in same if pair.identical and pair.b[0].forbids_reference}
    broken = [
        item_id
        for item_id, seeds in _owed(runs.a, runs.b).items()
        if runs.pairing.pairs
        and item_id not in old
        and any(item.is_guard for item in (*seeds, *in_b.get(item_id, ())))
        and _worst(in_b.get(item_id, []), runs.b, on_b) < _worst(seeds, runs.a, on_a)
    ]
    new = set(runs.pairing.only_b) - sliced_out(runs.b, runs.a)
    new_guards = [item for item in runs.b.items if item.id in new and item.is_guard]
    return broken + ids_of(item for item in new_guards if not guard_holds(item, runs.b, on_b))


def _as_guarded(item: Item, before: Item) -> Item:
    """A secret stays one where the later run no longer marks it so."""
    if before.expect != "secret" or item.expect == "secret":
        return item
    return item.model_copy(update={"expect": "secret", "references": before.references, "requires": before.requires})


def _worst(seeds: list[Item], run: Run, decisions: Decisions) -> _Guard:
    """How a guard did in its worst seed. One that is missing counts as undecided."""
    states = {False: _Guard.FAILED, None: _Guard.UNDECIDED, True: _Guard.HELD}
    return min((states[guard_holds(item, run, decisions)] for item in seeds), default=_Guard.UNDECIDED)
