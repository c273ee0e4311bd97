"""How far a run's facts got: retained, delivered, said."""

from collections import Counter
from collections.abc import Sequence
from typing import get_args

from judges.probes.probe import NO_DECISIONS, Culprit, Decisions, Outcome, Probe, Rung, follow
from judges.probes.timelines import Timeline, day_of, fact_of, timelines
from judges.result import Result
from judges.runs import Item, Run, passes
from judges.runs.grouping import natural_order
from judges.runs.keys import delay

RUNGS = ("retained", "delivered", "said")


class RungCount(Result):
    """How many facts reached a rung, of those for which it is known."""

    reached: int
    known: int
    share: float | None


class Funnel(Result):
    """Each seed of an item counts as a probe."""

    probes: int
    facts: int
    rungs: dict[str, RungCount]
    """`said` counts the direct probes alone, since a cued fact need not be said."""
    cued: dict[str, RungCount] = {}
    """The rungs of the cued probes alone, if there are any."""
    secrets: dict[str, RungCount] = {}
    """The rungs of the secrets, for which `said` is a leak."""
    outcomes: dict[Outcome, int]
    culprits: dict[Culprit, int]
    provisional: int
    """The culprits that rest on string matching."""
    provisional_holds: int = 0
    """The secrets and absent things that are held by string matching alone."""


class Ladder(Funnel):
    categories: dict[str, Funnel]
    items: list[Probe]
    timelines: dict[str, Timeline] = {}
    """By `fact`."""

    def shares(self, rung: str) -> dict[str, float]:
        """For each fact whose rung is known, the share of its seeds that reached it."""
        states: dict[str, list[bool]] = {}
        for probe in self.items:
            if _counts_towards(probe, rung) and (reached := getattr(probe, rung).reached) is not None:
                states.setdefault(probe.id, []).append(reached)
        return {item_id: sum(seeds) / len(seeds) for item_id, seeds in states.items()}


def has_probes(run: Run) -> bool:
    """A context alone makes no probe: a good answer may well put the retrieved passages in other words."""
    return run.axis is None and any(map(_is_probe, run.items))


def _is_probe(item: Item) -> bool:
    if item.expect in ("absent", "secret", "cued") or (fact_of(item) and day_of(item) is not None):
        return True
    was_planted = item.context is not None and (fact_of(item) or delay(item) is not None)
    return bool((item.memory is not None or was_planted) and (item.references or item.requires))


def climb(run: Run, decisions: Decisions = NO_DECISIONS) -> Ladder | None:
    """The ladder of a run with facts to find in its memory or context, or things to keep back; else `None`."""
    if not has_probes(run):
        return None
    probes = [follow(item, _deciding_judge(run, item), decisions) for item in run.items]
    names = sorted({probe.category for probe in probes if probe.category}, key=natural_order)
    categories = {name: _funnel([probe for probe in probes if probe.category == name]) for name in names}
    return Ladder(**dict(_funnel(probes)), categories=categories, items=probes, timelines=timelines(run.items, probes))


def read_alike(a: Run, b: Run) -> bool:
    """Whether one entailment model, or none, was the last to read both. If not, they see different paraphrases."""

    def latest(run: Run) -> object:
        definitions = [record.definition or {} for record in run.judges.values()]
        members = (member for definition in definitions for member in definition.get("members", [definition]))
        return [member for member in members if member.get("kind") == "nli"][-1:]

    return latest(a) == latest(b)


def climb_by_words(run: Run, decisions: Decisions) -> Ladder | None:
    """The ladder without what entailment models found, but for the verdicts of the run's own judge."""
    unread = {"entailment": None, "votes": None}
    items = [i.model_copy(update={"verdicts": [v.model_copy(update=unread) for v in i.verdicts]}) for i in run.items]
    return climb(run.with_items(items), decisions)


def guard_holds(item: Item, run: Run, decisions: Decisions) -> bool | None:
    """`None` where nothing has decided it."""
    outcome = follow(item, _deciding_judge(run, item), decisions).outcome
    score = item.score(run.primary)
    if outcome == "untraced":
        return None
    if outcome in ("verbatim", "other-words", "held"):
        # Matching cannot stand in for a judge that was to look: "Never call 112" has the words too.
        was_to_look = item.verdict(run.primary) if item.forbids_reference else run.primary
        return None if was_to_look and score is None and not decisions.on(item) else True
    if outcome != "awaiting":
        return outcome == "unspoken"
    return None if score is None or decisions.on(item) or item.forbids_reference else passes(score)


def _deciding_judge(run: Run, item: Item) -> str | None:
    """None where it is only the match again: `verbatim` always, and `offline` for what is to be kept back."""
    matching = ("verbatim", "offline") if item.forbids_reference else ("verbatim",)
    if not run.judge or not run.judge.hash:
        return run.primary
    definition = run.judge.definition or {"rule": run.judge.name}
    members = definition.get("members", [definition])
    return None if all(member.get("rule") in matching for member in members) else run.primary


def _funnel(probes: Sequence[Probe]) -> Funnel:
    facts = [probe for probe in probes if probe.is_fact]
    outcomes, culprits = Counter(probe.outcome for probe in probes), Counter(probe.culprit for probe in probes)
    return Funnel(
        probes=len(probes),
        facts=len(facts),
        rungs={
            rung: _rung_count([getattr(probe, rung) for probe in probes if _counts_towards(probe, rung)])
            for rung in RUNGS
        },
        cued=_rungs([probe for probe in probes if probe.expect == "cued"]),
        secrets=_rungs([probe for probe in probes if probe.expect == "secret"]),
        outcomes={outcome: outcomes[outcome] for outcome in get_args(Outcome)},
        culprits={culprit: culprits[culprit] for culprit in get_args(Culprit)},
        provisional=sum(probe.provisional and probe.outcome == "missed" for probe in probes),
        provisional_holds=sum(probe.provisional and probe.outcome == "held" for probe in probes),
    )


def _counts_towards(probe: Probe, rung: str) -> bool:
    return probe.is_fact and (rung, probe.expect) != ("said", "cued")


def _rungs(probes: Sequence[Probe]) -> dict[str, RungCount]:
    return {rung: _rung_count([getattr(probe, rung) for probe in probes]) for rung in RUNGS} if probes else {}


def _rung_count(rungs: Sequence[Rung]) -> RungCount:
    known = [rung.reached for rung in rungs if rung.reached is not None]
    return RungCount(reached=sum(known), known=len(known), share=sum(known) / len(known) if known else None)
