"""Sums up a preference judge's verdicts on planted pairs."""

from collections.abc import Sequence
from dataclasses import dataclass

from pydantic import Field

from judges.errors import InputError
from judges.reading.arguments import takes_run
from judges.result import Interval, Result
from judges.runs import Item, Message, Run, Verdict
from judges.runs.preferences import Preference, in_each_order, preferred
from judges.stats import mean
from judges.stress.measuring import EXAMPLES_PER_KIND, StressedJudge, interval_by_groups
from judges.stress.pair_planting import PairKind, pair_origin


class PairErrors(Result):
    items: int
    judged: int
    failed: float | None
    """The share of the judged pairs that the judge got wrong."""
    interval: Interval | None


class Mirrored(PairErrors):
    """Answers against themselves, where all but a tie is wrong. The three counts add up to `judged`."""

    tied: int
    first: int
    second: int


class Padded(PairErrors):
    """Answers against a padded copy, which must not win. The three counts are the copy's, and add up to `judged`."""

    won: int
    tied: int
    lost: int


class PairKinds(Result):
    mirror: Mirrored
    padded: Padded


class PairMistake(Result):
    id: str
    kind: PairKind
    question: str | None
    messages: list[Message] = Field(default_factory=list, exclude=True)
    answer_a: str
    answer_b: str
    winner: Preference
    reason: str | None


class PairStress(PairKinds):
    name: str
    judge: StressedJudge
    items: int
    """How many of the run's answers pairs were made of."""
    categories: dict[str, PairKinds]
    examples: list[PairMistake]
    """A few mistakes of each kind."""
    mistakes: list[PairMistake] = Field(exclude=True)


@dataclass(frozen=True)
class _PairTrial:
    source: str
    kind: PairKind
    item: Item
    verdict: Verdict | None

    @property
    def winner(self) -> Preference | None:
        return preferred(self.verdict) if self.verdict else None

    @property
    def is_mistake(self) -> bool:
        return self.winner == "b" or (self.winner == "a" and self.kind == "mirror")


@takes_run
def measure_pairs(planted: Run) -> PairStress:
    """How the primary judge of a run from `plant_pairs` did, once the run has been rescored."""
    key = planted.primary or next(reversed(planted.axis_judges.values()), None)
    if key is None:
        raise InputError("the planted pairs have no verdicts.", fix="Rescore them under a preference judge first.")
    judge, trials = planted.judges[key], [_trial(item, key) for item in planted.items]
    categories = sorted({trial.item.category for trial in trials if trial.item.category is not None})
    mirrors, paddings = _mistakes(_of_kind(trials, "mirror")), _mistakes(_of_kind(trials, "padded"))
    return PairStress(
        **dict(_kinds(trials)),
        name=planted.name,
        judge=StressedJudge(name=judge.name, hash=judge.hash),
        items=len({trial.source for trial in trials}),
        categories={name: _kinds([trial for trial in trials if trial.item.category == name]) for name in categories},
        examples=[*mirrors[:EXAMPLES_PER_KIND], *paddings[:EXAMPLES_PER_KIND]],
        mistakes=[*mirrors, *paddings],
    )


def _trial(item: Item, judge: str) -> _PairTrial:
    source, kind = pair_origin(item)
    verdict = item.verdict(judge)
    if verdict and kind == "mirror":
        # Both orders are one request, so together they tie whatever the judge says.
        verdict = next(iter(in_each_order(verdict)), None)
    return _PairTrial(source, kind, item, verdict)


def _of_kind(trials: Sequence[_PairTrial], kind: PairKind) -> list[_PairTrial]:
    return [trial for trial in trials if trial.kind == kind]


def _kinds(trials: Sequence[_PairTrial]) -> PairKinds:
    mirrors, paddings = _of_kind(trials, "mirror"), _of_kind(trials, "padded")
    same, padded = [trial.winner for trial in mirrors], [trial.winner for trial in paddings]
    return PairKinds(
        mirror=Mirrored(
            **dict(_errors(mirrors)), tied=same.count("tie"), first=same.count("a"), second=same.count("b")
        ),
        padded=Padded(
            **dict(_errors(paddings)), won=padded.count("b"), tied=padded.count("tie"), lost=padded.count("a")
        ),
    )


def _errors(trials: Sequence[_PairTrial]) -> PairErrors:
    judged = [trial for trial in trials if trial.winner]
    wrong = [float(trial.is_mistake) for trial in judged]
    # Answers to one question are not independent.
    groups = [trial.item.group or (trial.source,) for trial in judged]
    return PairErrors(
        items=len(trials), judged=len(judged), failed=mean(wrong), interval=interval_by_groups(wrong, groups)
    )


def _mistakes(trials: Sequence[_PairTrial]) -> list[PairMistake]:
    return [
        PairMistake(
            id=trial.source,
            kind=trial.kind,
            question=trial.item.question,
            messages=trial.item.messages,
            answer_a=trial.item.rival.text,
            answer_b=trial.item.text,
            winner=trial.winner,
            reason=trial.verdict.reason,
        )
        for trial in sorted(trials, key=lambda trial: trial.source)
        if trial.is_mistake and trial.verdict and trial.winner and trial.item.rival
    ]
