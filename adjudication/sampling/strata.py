"""Sorts items by how much a person's label is likely to tell."""

from collections.abc import Sequence
from dataclasses import dataclass
from statistics import fmean
from typing import NamedTuple

from judges.runs import Item, passes
from judges.runs.pairing import Pair
from judges.runs.preferences import preferred

_SMALLEST_PART = 0.02
_CUTS = (0.15, 0.5, 0.85)
_EXPECTED = {"plain pass": True, "plain fail": False}


class Forecast(NamedTuple):
    """What is known of an item before anyone has looked at it."""

    kind: str
    expected: bool | None
    """The verdict on which the judges and the match agree; `None` where it is in doubt."""
    chance: float
    """How likely people are to pass it, by `semantic` or else `offline`; for a pair, to tell its answers apart."""


@dataclass(frozen=True)
class Subset:
    """A stratum before it is shuffled."""

    name: str
    ids: list[str]
    doubtful: bool
    """Its items are said but not verbatim, or the judges, the match and the offline judge do not all agree."""
    spread: float
    """The standard deviation expected of its labels."""


def judge_passes(item: Item) -> set[bool]:
    """Whether the judges that decided on the item passed it."""
    return {passes(score) for verdict in item.verdicts if (score := item.score(verdict.judge)) is not None}


def may_be_reworded(item: Item, target: str = "answer") -> bool:
    """Whether an entailment model found a sentence that says the reference, or may."""
    seen = item.entailment(target)
    return bool(seen and seen.excerpt)


def said_not_verbatim(item: Item) -> bool:
    """A near match, or one that a judge saw, or may have, and string matching did not."""
    is_one_answer = item.answer is not None and item.rival is None
    return is_one_answer and item.expect != "abstain" and _is_reworded(item, item.match().kind)


def _is_reworded(item: Item, kind: str) -> bool:
    seen = (not item.forbids_reference) in judge_passes(item) or may_be_reworded(item)
    return kind == "near" or (kind == "none" and seen)


def item_forecast(repeats: Sequence[Item], chances: Sequence[float | None]) -> Forecast:
    chance = fmean(0.5 if chance is None else chance for chance in chances)
    kinds = {_kind(item) for item in repeats}
    kind = kinds.pop() if len(kinds) == 1 else "seeds differ"
    return Forecast(kind, _EXPECTED.get(kind), chance)


def pair_forecast(pair: Pair, chances: tuple[Sequence[float | None], Sequence[float | None]]) -> Forecast:
    before, after = (fmean(0.5 if chance is None else chance for chance in side) for side in chances)
    change = _likely_score(pair.b, after) - _likely_score(pair.a, before)
    chance_to_differ = before * (1 - after) + after * (1 - before)
    if abs(change) > 0.25:
        return Forecast("gained" if change > 0 else "lost", None, chance_to_differ)
    return Forecast("same verdict", False, chance_to_differ)


def split(forecasts: dict[str, Forecast]) -> list[Subset]:
    """A stratum for each kind of item, cut by the offline probability where both parts are then large enough."""
    smallest = max(10, _SMALLEST_PART * len(forecasts))
    kinds: dict[str, list[str]] = {}
    for item_id in sorted(forecasts):
        kinds.setdefault(forecasts[item_id].kind, []).append(item_id)
    parts = []
    for kind, ids in sorted(kinds.items()):
        for cut in _CUTS:
            below = [item_id for item_id in ids if forecasts[item_id].chance < cut]
            if min(len(below), len(ids) - len(below)) >= smallest:
                parts.append(_part(kind, below, forecasts))
                ids = [item_id for item_id in ids if forecasts[item_id].chance >= cut]
        parts.append(_part(kind, ids, forecasts))
    return sorted(parts, key=lambda part: -part.spread * len(part.ids))


def _part(kind: str, ids: list[str], forecasts: dict[str, Forecast]) -> Subset:
    chance = fmean(forecasts[item_id].chance for item_id in ids)
    # The offline judge is too sure, above all of its fails: many right answers share no word with the reference.
    hedged = min(0.97, max(0.15, chance))
    doubtful = forecasts[ids[0]].expected != passes(chance)
    return Subset(f"{kind}, offline {chance:.0%}", ids, doubtful, (hedged * (1 - hedged)) ** 0.5)


def _kind(item: Item) -> str:
    if item.rival:
        said = set(map(preferred, {one.judge: one for one in item.verdicts}.values())) - {None}
        if len(said) > 1:
            return "judges disagree"
        return f"judged {said.pop()}" if said else "unjudged"
    verdicts = judge_passes(item)
    if len(verdicts) > 1:
        return "judges disagree"
    verdict = "unjudged"
    if verdicts:
        verdict = "passed" if True in verdicts else "failed"
    if item.answer is None or not (item.references or item.requires):
        return verdict
    if _is_reworded(item, kind := item.match().kind):
        return f"said but not verbatim, {verdict}"
    named = kind == "verbatim"
    plain = named != item.forbids_reference
    if verdicts == {not plain} or (named and item.expect == "absent"):
        return "verbatim, yet in doubt"
    return "plain pass" if plain else "plain fail"


def _likely_score(repeats: Sequence[Item], chance: float) -> float:
    """The judges' mean score, or the offline probability where they gave none."""
    scores = [score for item in repeats for v in item.verdicts if (score := item.score(v.judge)) is not None]
    return fmean(scores) if scores else chance
