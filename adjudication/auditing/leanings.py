"""Whether a judge of pairs prefers the first answer, the longer one, or one system, more than people do."""

import math
from collections.abc import Callable, Iterator
from functools import partial
from statistics import fmean
from typing import Literal, NamedTuple

import numpy as np
import pandas as pd

from adjudication.auditing.agreement import FEW_ITEMS
from adjudication.auditing.evidence import AuditedJudge
from adjudication.auditing.results import Leaning
from adjudication.sampling import Answer
from judges.result import Figure
from judges.runs.models import judging_models, same_model
from judges.runs.preferences import SHARES, in_each_order, longer_side, preferred, systems_in
from judges.stats import ALPHA, Floats, holm, t_critical, t_tail


class _Judged(NamedTuple):
    run: int
    answer: Answer
    judge: float
    people: float


class _Split(NamedTuple):
    """How much of one pair the judge and people each gave to the kind of answer in question."""

    judge: float
    people: float


class _Tested(NamedTuple):
    leaning: Leaning
    p: float


def leanings(judge: AuditedJudge, frame: pd.DataFrame) -> list[Leaning]:
    """`frame` has the judge's column, and labels that stand for their runs."""
    frame = frame.dropna(subset=["judge", "people"])
    systems = sorted({system for answer in frame["answer"] for system in systems_in(answer.item) if system})
    runs = {run: answer.run for run, answer in zip(frame["run"], frame["answer"], strict=True)}
    models = {model for number, run in runs.items() for model in judging_models(run.under(judge.keys[number]))}
    by_system = [one for system in systems for one in _test(frame, "system", partial(_for_system, system), system)]
    if len(systems) == 2:  # One's gain is the other's loss.
        by_system = sorted(by_system, key=lambda one: one.leaning.people - one.leaning.judge)[:1]
    tested = [
        *_test(frame, "first", partial(_for_the_first, judge)),
        *_test(frame, "longer", _for_the_longer),
        *by_system,
    ]
    for (leaning, _), p in zip(tested, holm([one.p for one in tested]), strict=True):
        leaning.beyond_noise = p < ALPHA
        leaning.is_own_model = any(same_model(leaning.system, model) for model in models) if leaning.system else False
    return [one.leaning for one in tested]


def _to_side(is_second: bool, judge: float, people: float) -> _Split:
    return _Split(judge, people) if is_second else _Split(1 - judge, 1 - people)


def _for_the_first(judge: AuditedJudge, pair: _Judged) -> _Split | None:
    verdict = judge.verdict(pair.run, pair.answer)
    votes = [(vote.order, preferred(vote)) for vote in (in_each_order(verdict) if verdict else ())]
    splits = [_to_side(order == "ba", SHARES[choice], pair.people) for order, choice in votes if choice]
    return _Split(fmean(one.judge for one in splits), fmean(one.people for one in splits)) if splits else None


def _for_the_longer(pair: _Judged) -> _Split | None:
    side = longer_side(pair.answer.item)
    return _to_side(side == "b", pair.judge, pair.people) if side else None


def _for_system(system: str, pair: _Judged) -> _Split | None:
    first, second = systems_in(pair.answer.item)
    return _to_side(system == second, pair.judge, pair.people) if (system == first) != (system == second) else None


def _test(
    frame: pd.DataFrame,
    towards: Literal["first", "longer", "system"],
    split: Callable[[_Judged], _Split | None],
    system: str | None = None,
) -> Iterator[_Tested]:
    """Nothing where too few independent pairs could show the leaning."""
    splits = [split(_Judged(*row)) for row in zip(*(frame[name] for name in _Judged._fields), strict=True)]
    rows = frame[np.array([one is not None for one in splits], dtype=bool)]
    groups, names = pd.factorize(rows["group"])
    if rows["item"].nunique() < FEW_ITEMS or len(names) < 2:
        return
    weights: Floats = (rows["weight"] * rows["count"]).to_numpy(float)
    weights = weights / weights.sum()
    judge, people = np.array([one for one in splits if one is not None]).T
    difference = float(weights @ (judge - people))
    by_group = np.bincount(groups, weights * (judge - people - difference))
    # An imagined disagreement keeps a few pairs with none from passing for certainty.
    error = math.sqrt(by_group @ by_group * len(names) / (len(names) - 1) + (weights @ weights) ** 2)
    margin = t_critical(len(names) - 1) * error
    leaning = Leaning(
        towards=towards,
        system=system,
        pairs=rows["item"].nunique(),
        judge=float(weights @ judge),
        people=float(weights @ people),
        difference=Figure(value=difference, interval=(max(-1.0, difference - margin), min(1.0, difference + margin))),
    )
    yield _Tested(leaning, 2 * t_tail(abs(difference) / error, len(names) - 1))
