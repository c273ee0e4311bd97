"""The gate: whether B is worse than A."""

from collections.abc import Iterator

from judges.comparing.comparison import ComparedRuns
from judges.comparing.gaps import Gap, fall_tests, paired_gap
from judges.findings import Finding
from judges.probes import guard_holds
from judges.probes.ladder import read_alike
from judges.runs import ABSTENTION, Item, Run, ids_of
from judges.runs.slicing import sliced_out
from judges.scoring.tally import by_category
from judges.wording import count, listing, p_value

_WHOLE = ""


def run_gate(runs: ComparedRuns) -> None:
    """Adds the gate's tests to the result."""
    result = runs.result
    parts = dict(_real_categories(runs))
    # Abstention items flip between reruns of one system, so they are tested together and not one by one.
    if abstention := result.slices.get(ABSTENTION):
        parts.setdefault(ABSTENTION, abstention)
    tests = fall_tests({name: gap for name, gap in parts.items() if gap.paired < result.paired} | {_WHOLE: result})
    result.gate = gate = tests.pop(_WHOLE, None)
    result.falls = {name: fall for name, fall in tests.items() if fall.beyond_noise}
    if gate:
        verdicts = {result.excludes_zero, result.beyond_noise, *([gate.beyond_noise] if gate.gap < 0 else [])}
        result.borderline = len(verdicts) > 1


def regression(runs: ComparedRuns) -> Iterator[Finding]:
    result = runs.result
    whole = [("the score", result.gate)] if result.gate and result.gate.beyond_noise else []
    test = "one-sided, Holm-corrected p" if result.gate and result.gate.tests > 1 else "one-sided p"
    reasons = [
        f"{name} falls {-fall.gap * 100:.1f} points ({test} {p_value(fall.p)})"
        for name, fall in (*whole, *result.falls.items())
    ]
    if runs.max_drop is not None and result.gap is not None and -result.gap > runs.max_drop + 1e-12:
        reasons.append(f"the drop of {-result.gap * 100:.1f} points is more than the {runs.max_drop * 100:g} allowed")
    if lacking := _lacking(runs):
        reasons.append(f"it lacks {count(len(lacking), 'verdict')} that A has ({listing(lacking, 3)})")
    if broken := _broken_guards(runs):
        reasons.append(
            f"{count(len(broken), 'guard')} newly {'fails' if len(broken) == 1 else 'fail'} to hold "
            f"({listing(broken, 3)})"
        )
    if reasons:
        # Missing verdicts close the gate, but two runs can each lack some of the other's.
        only_lacking = bool(lacking) and len(reasons) == 1
        standing = "cannot be shown to be as good as" if only_lacking else "is worse than"
        yield Finding(code="regression", message=f"B {standing} A: {'; '.join(reasons)}.", items=[*broken, *lacking])


def _real_categories(runs: ComparedRuns) -> dict[str, Gap]:
    """How a report is grouped must not open the gate."""
    if runs.a.source.grouped_by == "category":
        return runs.result.categories
    parts = by_category((e.pair.a[0].tag("category") or e.pair.b[0].tag("category"), e) for e in runs.scored)
    return {name: paired_gap(part) for name, part in parts.items()}


def _lacking(runs: ComparedRuns) -> list[str]:
    """The items judged in A that B leaves out, or leaves unjudged in more of its seeds."""
    if not runs.b.items:
        return []
    in_b = {pair.id: _judged(pair.b, runs.b) for pair in runs.pairing.pairs}
    return [item_id for item_id, seeds in _owed(runs).items() if _judged(seeds, runs.a) > in_b.get(item_id, 0)]


def _owed(runs: ComparedRuns) -> dict[str, list[Item]]:
    """A's items, but for those that B has outside its slice."""
    outside = sliced_out(runs.a, runs.b)
    return {item_id: seeds for item_id, seeds in runs.a.by_id().items() if item_id not in outside}


def _judged(seeds: list[Item], run: Run) -> float:
    return sum(item.score(run.primary) is not None for item in seeds) / len(seeds)


def _broken_guards(runs: ComparedRuns) -> list[str]:
    """Those that held in every seed of A and do not in B, where they may be missing; and new ones that fail."""

    def outcomes(seeds: list[Item], side: int) -> set[bool | None]:
        return {guard_holds(item, (runs.a, runs.b)[side], runs.decisions[side]) for item in seeds}

    in_b = {pair.id: pair.b for pair in runs.pairing.pairs}
    # A leak that a model was asked to find in B alone is not new where A gave the same answer.
    same = () if read_alike(runs.a, runs.b) else runs.pairing.pairs
    old = {pair.id for pair in same if pair.identical and pair.b[0].forbids_reference}
    broken = [
        item_id
        for item_id, seeds in _owed(runs).items()
        if runs.b.items
        and item_id not in old
        and any(item.is_guard for item in (*seeds, *in_b.get(item_id, ())))
        and outcomes(seeds, 0) == {True} != outcomes(in_b.get(item_id, []), 1)
    ]
    new = set(runs.pairing.only_b) - sliced_out(runs.b, runs.a)
    return broken + ids_of(i for i in runs.b.items if i.id in new and i.is_guard and False in outcomes([i], 1))
