"""Whether ranked systems can be compared at all."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from judges.advice import Step
from judges.findings import Finding
from judges.ranking.ranking import RankedSystems
from judges.ranking.systems import System, judge_label
from judges.runs import Run
from judges.runs.models import judge_sameness, same_model
from judges.runs.pairing import pair_items, same_references
from judges.runs.preferences import holds_pairs
from judges.scoring import Scores
from judges.wording import count, listing

_SETTINGS = ("reader", "variant", "benchmark")


def differences(systems: Sequence[System], across: str | None = None) -> dict[System, list[str]]:
    """For each system, what sets it apart from the most common judge and settings. A tie goes to the first system."""
    found: dict[System, list[str]] = {system: [] for system in systems}
    judged = [system for system in systems if system.run.judge and (system.run.judge.model or system.run.judge.hash)]
    if judged:
        labels = Counter(_judge(system) for system in judged)
        usual = max(judged, key=lambda system: labels[_judge(system)])
        for system in judged:
            if judge_sameness(usual.run, system.run) == "different":
                found[system].append("judge")
    for name in (name for name in _SETTINGS if name != across):
        values = {system: value for system in systems if (value := system.setting(name))}
        for commonest, _ in Counter(values.values()).most_common(1):
            for system, value in values.items():
                if not same_model(value, commonest):
                    found[system].append(name)
    return found


def _judge(system: System) -> str:
    return judge_label(system.run.judge) if system.run.judge else ""


def _one_judge(systems: Sequence[System]) -> str:
    """Names the built-in judge where it can grade every run, which takes answers and their references."""

    def suits_offline(run: Run) -> bool:
        has_texts = any(item.answer is not None and item.references for item in run.items)
        return has_texts and not run.axis and not holds_pairs(run)

    if all(suits_offline(system.run) for system in systems):
        return Step.add("To grade them all with one judge", "--judge", "offline")
    return Step.add("To grade them all with one judge, made with judges freeze", "--judge", "NAME")


def of_each_system(scores: Mapping[System, Scores]) -> Iterator[Finding]:
    """The runs' own findings, each once for all that have it word for word."""
    own: dict[str, tuple[Finding, list[str]]] = {}
    for system, found in scores.items():
        for finding in (finding for finding in found.findings if finding.code != "unfrozen-judge"):
            _, names = own.setdefault(finding.message, (finding, []))
            names.append(system.prefix + system.name)
    for message, (finding, names) in own.items():
        yield finding.model_copy(update={"message": f"{listing(names)}: {message}"})


def unfrozen_judge(ranked: RankedSystems) -> Iterator[Finding]:
    unfrozen = [one.prefix + one.name for one in ranked.systems if one.run.judge and not one.run.judge.hash]
    if unfrozen:
        who = f"The exact judge is not recorded for {listing(unfrozen)}"
        if len(unfrozen) == len(ranked.systems):
            who = "No run records exactly which judge graded it"
        yield Finding(
            code="unfrozen-judge",
            message=f"{who}, so the judges cannot be shown to be the same.",
            next_step=_one_judge(ranked.systems) if all(system.run.items for system in ranked.systems) else None,
        )


def not_comparable(ranked: RankedSystems) -> Iterator[Finding]:
    for group in ranked.groups:
        differing = {name for names in differences(group, ranked.result.across).values() for name in names}
        if "judge" in differing:
            judges = listing(list(dict.fromkeys(filter(None, map(_judge, group)))))
            message = f"The scores come from different judges ({judges}), so they are not comparable."
            yield Finding(code="judge-mismatch", message=message, next_step=_one_judge(group))
        for name in (name for name in _SETTINGS if name in differing):
            values = listing(list(dict.fromkeys(filter(None, (system.setting(name) for system in group)))))
            yield Finding(
                code="config-mismatch",
                message=f"The runs differ in {name} ({values}), which may explain some of their order.",
                next_step=Step.add(f"To rank the runs of each {name} separately", "--within", name),
            )


def other_items(ranked: RankedSystems) -> Iterator[Finding]:
    for group in ranked.groups:
        first, *others = [system for system in group if system.run.items] or [group[0]]
        overlaps = {system.prefix + system.name: _overlap(first, system) for system in others}
        if apart := [f"{name} ({one.shared:,} shared)" for name, one in overlaps.items() if not one.same_items]:
            message = (
                f"The items of {listing(apart)} are not those of {first.prefix}{first.name}. Each score is on its "
                "run's own items, while gaps and rank ranges use only the shared ones."
            )
            yield Finding(code="item-mismatch", message=message)
        if names := [name for name, one in overlaps.items() if not one.same_references]:
            message = f"Some references of {listing(names)} are not those of {first.prefix}{first.name}."
            yield Finding(code="reference-mismatch", message=message)


class _Overlap(NamedTuple):
    shared: int
    same_items: bool
    same_references: bool


def _overlap(a: System, b: System) -> _Overlap:
    pairing = pair_items(a.run, b.run)
    same = all(same_references(pair.a[0], pair.b[0]) for pair in pairing.pairs)
    return _Overlap(len(pairing.pairs), not (pairing.only_a or pairing.only_b), same)


def unknown_settings(ranked: RankedSystems) -> Iterator[Finding]:
    if ranked.result.across and all(len({s.run.location for s in group}) == 1 for group in ranked.groups):
        return  # The conditions of one file are one experiment.
    names = {"reader": "which model answered", "variant": "which variant of the dataset was used"}
    missing = {words: sum(system.setting(name) is None for system in ranked.systems) for name, words in names.items()}
    if parts := [f"{words} ({count(runs, 'run')})" for words, runs in missing.items() if runs]:
        yield Finding(
            code="config-unknown",
            message=f"The files do not say {' or '.join(parts)}, so the ranking may not be fair.",
            next_step="To record it, give rank a CSV with a row for each run, and the columns path, system, reader "
            "(the model that answered) and variant.",
        )
