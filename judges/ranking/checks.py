"""Whether ranked systems can be compared at all."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence

from judges.advice import Step
from judges.findings import Finding
from judges.ranking.ranking import RankedSystems
from judges.ranking.systems import System, judge_label
from judges.runs.models import judge_sameness, same_model
from judges.runs.pairing import pair_items, same_references
from judges.scoring import Scores
from judges.wording import count, listing

_SETTINGS = ("reader", "variant", "benchmark")
_ONE_JUDGE = Step.add("To score them all under one", "--judge", "NAME")


def differences(systems: Sequence[System], across: str | None = None) -> dict[System, list[str]]:
    """For each system, what sets it apart from the most common judge and settings. On a tie, the first's count."""
    found: dict[System, list[str]] = {system: [] for system in systems}
    judged = [system for system in systems if system.run.judge and (system.run.judge.model or system.run.judge.hash)]
    if judged:
        labels = Counter(_judge(system) for system in judged)
        usual = max(judged, key=lambda system: labels[_judge(system)])
        for system in judged:
            found[system] += ["judge"] if judge_sameness(usual.run, system.run) == "different" else []
    for name in (name for name in _SETTINGS if name != across):
        values = {system: value for system in systems if (value := system.setting(name))}
        for commonest, _ in Counter(values.values()).most_common(1):
            for system, value in values.items():
                found[system] += [] if same_model(value, commonest) else [name]
    return found


def _judge(system: System) -> str:
    return judge_label(system.run.judge) if system.run.judge else ""


def of_each_system(scores: Mapping[System, Scores]) -> Iterator[Finding]:
    """The runs' own findings, each once for all that have it word for word."""
    own: dict[str, tuple[Finding, list[str]]] = {}
    for system, found in scores.items():
        for finding in (finding for finding in found.findings if finding.code != "unfrozen-judge"):
            own.setdefault(finding.message, (finding, []))[1].append(system.prefix + system.name)
    for message, (finding, names) in own.items():
        yield finding.model_copy(update={"message": f"{listing(names)}: {message}"})


def unfrozen_judge(ranked: RankedSystems) -> Iterator[Finding]:
    if unfrozen := [
        system.prefix + system.name for system in ranked.systems if system.run.judge and not system.run.judge.hash
    ]:
        some = f"{listing(unfrozen)} record{'s' * (len(unfrozen) == 1)} no"
        who = "No run records a" if len(unfrozen) == len(ranked.systems) else some
        yield Finding(
            code="unfrozen-judge",
            message=f"{who} judge hash, so the judges cannot be shown to be the same.",
            next_step=_ONE_JUDGE if all(system.run.items for system in ranked.systems) else None,
        )


def not_comparable(ranked: RankedSystems) -> Iterator[Finding]:
    for group in ranked.groups:
        differing = {name for names in differences(group, ranked.result.across).values() for name in names}
        if "judge" in differing:
            judges = listing(list(dict.fromkeys(filter(None, map(_judge, group)))))
            message = f"The scores come from different judges ({judges}), so they are not comparable."
            yield Finding(code="judge-mismatch", message=message, next_step=_ONE_JUDGE)
        for name in (name for name in _SETTINGS if name in differing):
            values = listing(list(dict.fromkeys(filter(None, (system.setting(name) for system in group)))))
            yield Finding(
                code="config-mismatch",
                message=f"The runs differ in {name} ({values}), so their order is not that of the systems alone.",
                next_step=Step.add("To rank like with like", "--within", name),
            )


def other_items(ranked: RankedSystems) -> Iterator[Finding]:
    for group in ranked.groups:
        first, *others = [system for system in group if system.run.items] or [group[0]]
        overlaps = {system.prefix + system.name: _overlap(first, system) for system in others}
        if apart := [f"{name} ({shared:,} shared)" for name, (shared, is_all, _) in overlaps.items() if not is_all]:
            message = (
                f"The items of {listing(apart)} are not those of {first.prefix}{first.name}. Scores use each run's "
                "own; tests and gaps, the shared ones."
            )
            yield Finding(code="item-mismatch", message=message)
        if names := [name for name, (_, _, same) in overlaps.items() if not same]:
            message = f"Some references of {listing(names)} are not those of {first.prefix}{first.name}."
            yield Finding(code="reference-mismatch", message=message)


def _overlap(a: System, b: System) -> tuple[int, bool, bool]:
    """How many items they share, whether those are all, and whether these have the same references."""
    pairing = pair_items(a.run, b.run)
    same = all(same_references(pair.a[0], pair.b[0]) for pair in pairing.pairs)
    return len(pairing.pairs), not (pairing.only_a or pairing.only_b), same


def unknown_settings(ranked: RankedSystems) -> Iterator[Finding]:
    if ranked.result.across and all(len({s.run.location for s in group}) == 1 for group in ranked.groups):
        return  # The conditions of one file are one experiment.
    names = {"reader": "reader", "variant": "dataset variant"}
    missing = {words: sum(system.setting(name) is None for system in ranked.systems) for name, words in names.items()}
    if parts := [f"the {words} of {count(runs, 'run')}" for words, runs in missing.items() if runs]:
        yield Finding(
            code="config-unknown",
            message=f"Nothing records {listing(parts)}, so like may not be ranked with like.",
            next_step="Give rank a table with the columns path, system, reader, variant and source.",
        )
