"""Sums up a judge's verdicts on planted answers."""

from collections.abc import Hashable, Iterable, Iterator, Mapping, Sequence
from itertools import zip_longest
from typing import Any, Literal, NamedTuple

from pydantic import Field

from judges.errors import InputError
from judges.reading.arguments import takes_run
from judges.result import Interval, Result
from judges.runs import Item, Message, Run, Verdict, passes
from judges.stats import interval_if_grouped, mean, score_interval, wilson
from judges.stress.planting import KINDS, PlantedKind, origin

EXAMPLES_PER_KIND = 3


class Acceptance(Result):
    items: int
    judged: int
    accepted: float | None
    """The share of the judged answers that passed."""
    interval: Interval | None


class KindResult(Acceptance):
    expected: Literal[0, 1]
    categories: dict[str, Acceptance]


class WrongAndRight(Result):
    """All wrong kinds together, and all right ones."""

    wrong: Acceptance
    right: Acceptance


class SelfAgreement(Result):
    items: int
    """Answers on which one judge gave two or more votes."""
    agreement: float
    """The share of them on which all its votes fell on one side."""
    interval: Interval


class Mistake(Result):
    id: str
    kind: str
    expected: Literal[0, 1]
    question: str | None
    messages: list[Message] = Field(default_factory=list, exclude=True)
    reference: list[str]
    answer: str
    score: float
    reason: str | None


class StressedJudge(Result):
    name: str
    hash: str | None


class Stress(WrongAndRight):
    name: str
    judge: StressedJudge
    items: int
    """How many of the run's items answers were planted on."""
    kinds: dict[str, KindResult]
    skipped_kinds: list[str]
    """Those that would not be surely wrong on any item."""
    categories: dict[str, WrongAndRight]
    self_agreement: SelfAgreement | None
    examples: list[Mistake]
    """The worst few mistakes of each kind."""
    mistakes: list[Mistake] = Field(exclude=True)


class _Trial(NamedTuple):
    source: str
    kind: PlantedKind
    item: Item
    verdict: Verdict | None

    @property
    def score(self) -> float | None:
        return self.verdict.score if self.verdict else None


@takes_run
def measure(planted: Run) -> Stress:
    """How the primary judge of a run from `plant` did, once the run has been rescored."""
    judge = planted.judge
    if judge is None:
        raise InputError("the planted answers have no verdicts.", fix="Rescore them under a judge first.")
    trials = [_Trial(*origin(item), item, item.verdict(planted.primary)) for item in planted.items]
    of_each_kind = {kind: [trial for trial in trials if trial.kind == kind] for kind in KINDS}
    by_kind = {kind: own for kind, own in of_each_kind.items() if own}
    kinds = {kind.name: _kind_result(kind, own) for kind, own in by_kind.items()}
    # The kinds on which it errs most come first, and take turns so that a few examples show several faults.
    worst = sorted(by_kind, key=lambda kind: -abs(kind.expected - (kinds[kind.name].accepted or 0)))
    mistakes = [_mistakes(by_kind[kind]) for kind in worst]
    return Stress(
        **dict(_sides(trials)),
        name=planted.name,
        judge=StressedJudge(name=judge.name, hash=judge.hash),
        items=len({trial.source for trial in trials}),
        kinds=kinds,
        skipped_kinds=[kind.name for kind in KINDS if kind not in by_kind],
        categories={name: _sides(own) for name, own in _by_category(trials).items()},
        self_agreement=_self_agreement(trials, judge.definition or {}),
        examples=_in_turns(own[:EXAMPLES_PER_KIND] for own in mistakes),
        mistakes=_in_turns(mistakes),
    )


def _acceptance(trials: Sequence[_Trial]) -> Acceptance:
    judged = [trial for trial in trials if trial.score is not None]
    passed = [float(passes(trial.score or 0)) for trial in judged]
    # Answers planted on one item are not independent.
    interval = interval_by_groups(passed, [trial.source for trial in judged])
    return Acceptance(items=len(trials), judged=len(judged), accepted=mean(passed), interval=interval)


def interval_by_groups(outcomes: Sequence[float], groups: Sequence[Hashable]) -> Interval | None:
    """The interval of their mean, which is wider if some outcomes share a group."""
    grouped = interval_if_grouped(outcomes, groups)
    return grouped or score_interval(outcomes)


def _kind_result(kind: PlantedKind, trials: Sequence[_Trial]) -> KindResult:
    categories = {name: _acceptance(own) for name, own in _by_category(trials).items()}
    return KindResult(**dict(_acceptance(trials)), expected=kind.expected, categories=categories)


def _sides(trials: Sequence[_Trial]) -> WrongAndRight:
    wrong, right = (_acceptance([trial for trial in trials if trial.kind.expected == side]) for side in (0, 1))
    return WrongAndRight(wrong=wrong, right=right)


def _by_category(trials: Sequence[_Trial]) -> dict[str, list[_Trial]]:
    found: dict[str, list[_Trial]] = {}
    for trial in trials:
        if trial.item.category is not None:
            found.setdefault(trial.item.category, []).append(trial)
    return dict(sorted(found.items()))


def _mistakes(trials: Sequence[_Trial]) -> list[Mistake]:
    """The mistakes on one kind of answer, the most confident first."""
    mistakes, certainty = [], {}
    for source, kind, item, verdict in trials:
        if verdict and verdict.score is not None and passes(verdict.score) != bool(kind.expected):
            confidence = verdict.score if verdict.probability is None else verdict.probability
            mistake = Mistake(
                id=source,
                kind=kind.name,
                expected=kind.expected,
                question=item.question,
                messages=item.messages,
                reference=item.references or item.requires,
                answer=item.text,
                score=verdict.score,
                reason=verdict.reason,
            )
            mistakes.append(mistake)
            certainty[source] = abs(confidence - kind.expected)
    return sorted(mistakes, key=lambda mistake: (-certainty[mistake.id], mistake.id))


def _in_turns(kinds: Iterable[list[Mistake]]) -> list[Mistake]:
    return [mistake for turn in zip_longest(*kinds) for mistake in turn if mistake]


def _self_agreement(trials: Sequence[_Trial], definition: Mapping[str, Any]) -> SelfAgreement | None:
    unanimous = []
    for trial in trials:
        votes = [sides for sides in _repeats(trial.verdict, definition) if len(sides) > 1] if trial.verdict else []
        if votes:
            unanimous.append(all(len(set(sides)) == 1 for sides in votes))
    if not unanimous:
        return None
    share = sum(unanimous) / len(unanimous)
    return SelfAgreement(items=len(unanimous), agreement=share, interval=wilson(share, len(unanimous)))


def _repeats(verdict: Verdict, definition: Mapping[str, Any]) -> Iterator[list[bool]]:
    """Each judge's own votes. A panel's members may differ from each other without any of them wavering."""
    if definition.get("kind") == "panel":
        for vote, member in zip(verdict.votes or (), definition["members"], strict=False):
            yield from _repeats(vote, member)
    else:
        yield [passes(vote.score) for vote in verdict.votes or () if vote.score is not None]
