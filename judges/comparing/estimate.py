"""Splits a recorded gap into a system part and a judge part, with the offline judge as a yardstick.

The yardstick scores both runs in the same way, so the gap that it sees is put down to the answers.
`docs/offline-judge.md` gives the method and what it cannot see.
"""

import heapq
import math
import zlib
from collections.abc import Hashable, Sequence
from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np

from judges.comparing.gaps import Part, Split
from judges.loops import each
from judges.offline import yardstick
from judges.runs import Item
from judges.runs.pairing import Pair, mean_score
from judges.stats import Z, mean, mean_difference, t_critical
from judges.stats.intervals import clustered_variance

_MOST_READ = 5_000
"""With this many pairs, sampling noise is well below the allowance for the yardstick's bias."""
_FEWEST = 10
_USUAL_SLOPE = 0.75
_LOWEST_SLOPE = 0.2
_PRIOR_VARIANCE = 2.0
"""The usual slope counts for as much as eight items, half of them passed."""
_SAME_STYLE, _OTHER_STYLE = 0.25, 0.45
"""The share of the yardstick's error that may fall on one run's side."""
_OTHER_LENGTH = 4
_ANCHOR_ALPHA = 0.01


class PairScores(NamedTuple):
    a: float
    b: float

    @property
    def gap(self) -> float:
        return self.b - self.a


@dataclass(frozen=True, slots=True)
class MeasuredPair:
    category: str | None
    group: Hashable
    identical: bool
    recorded: PairScores
    offline: PairScores | None
    """None where the yardstick is undecided, or the pair was not drawn."""
    weight: float
    """How many pairs this one stands for: 0 if it was not drawn."""
    length_ratio: float
    """The logarithm of B's length over A's."""

    @property
    def gap(self) -> float:
        return self.recorded.gap


def read_pairs(pairs: Sequence[Pair], judge_a: str, judge_b: str) -> list[MeasuredPair]:
    """Scores each pair with the offline judge. Of very many pairs it reads a sample, which their ids determine."""
    drawn = {
        pair.id for pair in heapq.nsmallest(_MOST_READ, pairs, key=lambda pair: (zlib.crc32(pair.id.encode()), pair.id))
    }
    sides = {pair.id: (_judged(pair.a, judge_a), _judged(pair.b, judge_b)) for pair in pairs if pair.id in drawn}
    readings = each(lambda both: _offline(*both), list(sides.values()), "Estimating the cause")
    offline = dict(zip(sides, readings, strict=True))
    measured = []
    for pair in pairs:
        a, b = _judged(pair.a, judge_a), _judged(pair.b, judge_b)
        identical, is_drawn = pair.identical, pair.id in drawn
        weight_by_draw = len(pairs) / len(drawn) if is_drawn else 0.0
        measured.append(
            MeasuredPair(
                category=pair.category,
                group=pair.group,
                identical=identical,
                recorded=PairScores(mean_score(a, judge_a) or 0.0, mean_score(b, judge_b) or 0.0),
                offline=offline.get(pair.id),
                weight=1 if identical else weight_by_draw,
                length_ratio=math.log(_length(b) / _length(a)) if is_drawn else 0.0,
            )
        )
    return measured


def _judged(repeats: list[Item], judge: str) -> list[Item]:
    """The seeds that the recorded score rests on."""
    return [item for item in repeats if item.score(judge) is not None] or repeats


def _offline(a: Sequence[Item], b: Sequence[Item]) -> PairScores | None:
    # One file may lack the references. And if they differ, that is part of the judging, not of the system.
    key = next((item for item in (a[0], b[0]) if item.references or item.requires), a[0])

    def score(seeds: Sequence[Item]) -> float | None:
        chances = (yardstick(key.model_copy(update={"answer": item.answer})) for item in seeds)
        return mean([chance for chance in chances if chance is not None])

    first, second = score(a), score(b)
    return None if first is None or second is None else PairScores(first, second)


def _length(repeats: Sequence[Item]) -> float:
    return 10 + sum(len(item.text) for item in repeats) / len(repeats)


class _Estimate(NamedTuple):
    value: float
    low: float
    high: float

    @property
    def part(self) -> Part:
        return Part(value=self.value, interval=(self.low, self.high), beyond_noise=self.low > 0 or self.high < 0)

    def within(self, low: float, high: float) -> Self:
        value, lowest, highest = (min(high, max(low, figure)) for figure in self)
        return self._replace(value=value, low=lowest, high=highest)

    def at_least(self, bound: float, direction: float) -> Self:
        """With the limit nearer to zero moved out to the bound, if all three point the same way."""
        if min(self.value, bound, direction) > 0:
            return self._replace(low=max(self.low, min(self.value, bound)))
        if max(self.value, bound, direction) < 0:
            return self._replace(high=min(self.high, max(self.value, bound)))
        return self


def estimate_split(pairs: Sequence[Pair], judge_a: str, judge_b: str) -> Split | None:
    """The split of pairs that were judged in both runs; None where too few have texts that the yardstick can read."""
    measured = read_pairs(pairs, judge_a, judge_b)
    if sum(one.offline is not None for one in measured) < max(_FEWEST, min(len(measured), _MOST_READ) / 4):
        return None
    slope = _slope(measured)
    by_category: dict[str, list[MeasuredPair]] = {}
    for one in measured:
        if one.category is not None:
            by_category.setdefault(one.category, []).append(one)
    categories = {name: _split(by_category[name], slope) for name in sorted(by_category)}
    return _split(measured, slope).model_copy(update={"categories": categories})


def _slope(measured: Sequence[MeasuredPair]) -> float:
    """How far the yardstick moves when an answer turns from wrong to right: what it shrinks true gaps by.

    A lenient or erratic judge flattens its own run's slope, so the steeper of the two is the yardstick's.
    """
    slopes = [_LOWEST_SLOPE]
    in_a = [(one.recorded.a, one.offline.a) for one in measured if one.offline]
    in_b = [(one.recorded.b, one.offline.b) for one in measured if one.offline]
    for scores in (in_a, in_b):
        recorded, offline = np.array(sorted(scores) or [(0, 0)]).T
        recorded = recorded - recorded.mean()
        slopes.append((recorded @ offline + _USUAL_SLOPE * _PRIOR_VARIANCE) / (recorded @ recorded + _PRIOR_VARIANCE))
    return min(1.0, float(max(slopes)))


def _split(measured: Sequence[MeasuredPair], slope: float) -> Split:
    difference = mean_difference([one.gap for one in measured], [one.group for one in measured])
    recorded = Part.of(difference)
    # Between runs the yardstick may shrink a gap as much as it does within one, or not at all.
    systems, judges = zip(*(_parts(measured, one, recorded.beyond_noise) for one in (slope, 1.0)), strict=True)
    system = _spanning(systems).within(-1, 1)
    judge = _anchored(_spanning(judges).within(difference.value - 1, difference.value + 1), measured)
    if all(one.identical for one in measured):
        system = _Estimate(0.0, 0.0, 0.0)
    elif recorded.beyond_noise and not judge.part.beyond_noise:
        # A real gap that the judge is too small to account for leaves the rest to the system.
        system = system.at_least(
            difference.value - (judge.high if difference.value > 0 else judge.low), difference.value
        )
    return Split(recorded=recorded, system=system.part, judge=judge.part)


def _parts(measured: Sequence[MeasuredPair], slope: float, real: bool) -> tuple[_Estimate, _Estimate]:
    """The system's part and the judge's, if the yardstick has this slope. `real` is a gap beyond noise."""
    of_judge = [_judges_share(one, slope) for one in measured]
    of_system = [one.gap - share for one, share in zip(measured, of_judge, strict=True)]
    allowance = _style_allowance(measured) / slope + _unread_allowance(measured)
    return _estimate(of_system, measured, allowance, real), _estimate(of_judge, measured, allowance, real)


def _spanning(estimates: Sequence[_Estimate]) -> _Estimate:
    values, lows, highs = zip(*estimates, strict=True)
    return _Estimate(sum(values) / len(values), min(lows), max(highs))


def _judges_share(one: MeasuredPair, slope: float) -> float:
    """The part of one pair's recorded gap that its answers do not account for."""
    if one.identical:
        return one.gap
    if one.offline is None:
        return one.weight * one.gap / 2
    return one.weight * (one.gap - one.offline.gap / slope)


def _style_allowance(measured: Sequence[MeasuredPair]) -> float:
    """How much the yardstick may favour one run's way of answering. More items do not make this smaller."""
    changed = [(one, one.offline) for one in measured if one.offline and not one.identical]
    if not changed:
        return 0.0
    # Against the judge that it follows better, since the other's errors may be the very thing sought.
    error = min(
        math.fsum(one.weight * abs(one.recorded.a - offline.a) for one, offline in changed),
        math.fsum(one.weight * abs(one.recorded.b - offline.b) for one, offline in changed),
    )
    lengths = math.fsum(one.length_ratio for one, _ in changed) / len(changed)
    otherness = min(1, abs(lengths) / math.log(_OTHER_LENGTH))
    return error / len(measured) * (_SAME_STYLE + otherness * (_OTHER_STYLE - _SAME_STYLE))


def _unread_allowance(measured: Sequence[MeasuredPair]) -> float:
    """Where answers differ and the yardstick is undecided, either part may own all of the gap."""
    unread = (one.weight * one.gap for one in measured if one.offline is None and not one.identical)
    return abs(math.fsum(unread)) / len(measured) / 2


def _estimate(shares: Sequence[float], measured: Sequence[MeasuredPair], allowance: float, real: bool) -> _Estimate:
    size, groups = len(shares), [one.group for one in measured]
    value = math.fsum(shares) / size
    # One imagined flip keeps a few pairs that happen to agree from passing for certainty.
    variance = (math.fsum((share - value) ** 2 for share in shares) + 1) / size**2
    noise = (t_critical(size - 1) if size > 1 else Z) * math.sqrt(variance)
    if not real:
        # As strict as the gap's exact test, or a handful of flips that it finds too few would prove a part of it.
        noise = max(noise, Z * math.sqrt(math.fsum(share**2 for share in shares) + 2) / size)
    if 1 < len(set(groups)) < size:
        variance, degrees = clustered_variance(shares, groups)
        noise = max(noise, t_critical(degrees) * math.sqrt(variance))
    half = math.hypot(noise, allowance)
    return _Estimate(value, value - half, value + half)


def _anchored(judge: _Estimate, measured: Sequence[MeasuredPair]) -> _Estimate:
    """Verdicts that flip one way on identical answers need no yardstick, so they bound the judge's part.

    This takes it that a judge which grew more lenient on those did not grow stricter on the rest.
    """
    anchors = mean_difference([one.gap if one.identical else 0.0 for one in measured], [one.group for one in measured])
    return judge.at_least(min(anchors.interval, key=abs), anchors.value) if anchors.p < _ANCHOR_ALPHA else judge
