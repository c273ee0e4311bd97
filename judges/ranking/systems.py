"""The systems to be ranked, each with its runs under every judge that scored it."""

import re
from collections import Counter
from collections.abc import Hashable, Sequence
from dataclasses import dataclass, field
from itertools import combinations

from judges.comparing.gaps import Gap, Scored, difference, paired_gap, scored_pairs, stated_gap
from judges.loops import each
from judges.runs import JudgeRecord, Run
from judges.runs.pairing import mean_score, pair_items
from judges.scoring.tally import overall_score
from judges.stats import Difference, mean_difference

_MEASURED = re.compile(r"measured|reproduced|re-?run|ours|own run", re.IGNORECASE)
_SELF_REPORTED = re.compile(r"self.?report|vendor|claim|^reported", re.IGNORECASE)


@dataclass(eq=False)
class System:
    name: str
    run: Run
    """Under the judge that it is ranked by."""
    judged_by: dict[str, Run] = field(default_factory=dict)
    within: str | None = None
    """Its values of the keys that it is ranked within."""
    condition: str | None = None
    """Its value of the key that is compared across."""
    prefix: str = ""
    """What a sentence puts before a name that is a bare value."""

    def value(self, key: str) -> str | None:
        """As `setting`, but a run that names no system is one."""
        return self.setting(key) or (self.run.name if key == "system" else self.run.source.conditions.get(key))

    def setting(self, name: str) -> str | None:
        value = self.run.config.get(name)
        return None if value is None else str(value)


def judge_label(judge: JudgeRecord) -> str:
    return judge.signature if judge.hash else judge.name


def systems_of(runs: Sequence[Run], keys: Sequence[str] = ()) -> list[System]:
    """Runs of one name and setting under different judges are one system. Others get names that tell them apart."""
    systems: list[System] = []
    apart = list(dict.fromkeys(["reader", "variant", *keys, *(key for run in runs for key in run.source.conditions)]))
    for run in runs:
        under: dict[str, Run] = {}
        for key, judge in run.judges.items():
            under[key if judge_label(judge) in under else judge_label(judge)] = run.under(key)
        twin = next((system for system in systems if _is_rejudged(system, System(run.name, run, under), apart)), None)
        if twin:
            twin.judged_by |= under
        else:
            systems.append(System(run.name, run, under))
    for detail in (*apart, "path"):
        names = Counter(system.name for system in systems)
        details = {e: e.run.source.path if detail == "path" else e.value(detail) for e in systems}
        telling = {name for name in names if len({details[e] for e in systems if e.name == name}) > 1}
        for system in systems:
            if system.name in telling and details[system]:
                system.name += f" ({details[system]})"
    return systems


def _is_rejudged(system: System, other: System, apart: Sequence[str]) -> bool:
    run, under = other.run, other.judged_by
    if system.run.name != run.name or any(system.value(key) != other.value(key) for key in apart):
        return False
    if under.keys() & system.judged_by.keys() or bool(run.items) != bool(system.run.items):
        return False
    return all(pair.identical or pair.a[0].answer is None for pair in pair_items(system.run, run).pairs)


def is_self_reported(system: System, among_measured: bool) -> bool:
    """Its `source` decides. Without one, a score with no items is, if it names no judge or other runs have items."""
    source = system.setting("source") or ""
    if _SELF_REPORTED.search(source):
        return True
    if system.run.items or _MEASURED.search(source):
        return False
    judge = system.run.judge
    return among_measured or not (judge and (judge.model or judge.hash))


def shared_scores(a: Run, b: Run) -> list[Scored]:
    return scored_pairs(pair_items(a, b).pairs, a, b)


def paired_differences(systems: Sequence[System]) -> dict[tuple[System, System], Difference]:
    """For each two systems with shared scores, the second's minus the first's."""
    columns = {system: _Columns(system.run) for system in systems}

    def between(pair: tuple[System, System]) -> Difference | None:
        first, second = pair
        a, b = columns[first], columns[second]
        if a.is_weighted or b.is_weighted or (a.ids, a.questions, a.groups) != (b.ids, b.questions, b.groups):
            scored = shared_scores(first.run, second.run)
            return difference(scored) if scored else None
        both = [n for n, (x, y) in enumerate(zip(a.scores, b.scores, strict=True)) if x is not None and y is not None]
        changes = [(b.scores[n] or 0.0) - (a.scores[n] or 0.0) for n in both]
        return mean_difference(changes, [a.groups[n] for n in both]) if both else None

    pairs = list(combinations(systems, 2))
    return {pair: found for pair, found in zip(pairs, each(between, pairs, "Testing the gaps"), strict=True) if found}


class _Columns:
    """Runs of one benchmark mostly list the same items in the same order, and then need no pairing."""

    def __init__(self, run: Run) -> None:
        items = run.by_id()
        self.ids = list(items)
        self.questions = [repeats[0].question for repeats in items.values()]
        self.groups: list[Hashable] = [repeats[0].group or (repeats[0].id,) for repeats in items.values()]
        self.scores = [mean_score(repeats, run.primary) for repeats in items.values()]
        self.is_weighted = any(item.weight(run.primary) != 1 for item in run.items)


def gap_between(a: Run, b: Run) -> Gap:
    """Paired where both have items, else the difference of their figures."""
    return paired_gap(shared_scores(a, b)) if a.items and b.items else stated_gap(overall_score(a), overall_score(b))
