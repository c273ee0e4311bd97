"""The labelled answers of each half, and the verdicts that judges give on them."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from itertools import groupby

from adjudication.halves import Half, for_slices, within
from adjudication.labels import Consensus, Labels
from adjudication.sampling import Answer, populations
from adjudication.sampling.basis import Sampling
from judges.frozen import Judge
from judges.rescoring import Effort, Rescored
from judges.runs import Item, Run, Verdict, passes
from judges.runs.axes import merit_of
from judges.runs.preferences import Preference, preference_of
from judges.wording import count

_MOST_ERRORS = 0.1

Ask = Callable[[Sequence[Run], Judge], Rescored]


@dataclass(frozen=True, eq=False)
class Labelled:
    """An answer that people passed or failed, or a pair on which they gave a preference."""

    answer: Answer
    people: Consensus
    disputed: bool
    weight: float = 0.0
    """How many of the run's items it stands for; none, if the sample has not reached it."""
    row: int | None = None
    """Its place in its half's frame."""

    @property
    def item(self) -> Item:
        return self.answer.item

    @property
    def passed(self) -> bool:
        return passes(self.people.score or 0.0)

    @property
    def preference(self) -> Preference | None:
        return preference_of(self.people.score or 0.0) if self.item.rival else None

    def agrees(self, verdict: Verdict) -> bool | None:
        if verdict.score is None:
            return None
        return (
            preference_of(verdict.score) == self.preference if self.preference else passes(verdict.score) == self.passed
        )


Verdicts = Mapping[Labelled, Verdict]


class Material:
    """One half's labels, weighted as an audit of that half weights them."""

    def __init__(self, half: Half, runs: Sequence[Run], labels: Labels, sampling: Sampling) -> None:
        from adjudication.auditing.evidence import Evidence

        parts = populations(within(half, runs))
        evidence = Evidence(parts, labels, for_slices(sampling, parts, labels))
        self.half, self.frame = half, evidence.frame
        self.wanted = sum(found.wanted or 0 for found in evidence.coverages)
        """How many more labels would make these a sample."""
        self.unlabelled = sum(map(evidence.unlabelled, range(len(parts))))
        weights = (self.frame["weight"] * self.frame["count"]).tolist()
        places = {id(answer): (weights[row], row) for row, answer in enumerate(self.frame["answer"])}
        self.labelled = [
            Labelled(answer, people, _is_disputed(labels, answer), *places.get(id(answer), ()))
            for _, answer in evidence.labelled
            if (people := labels.consensus(answer.subject)) and people.score is not None
        ]
        self.counted = [one for one in self.labelled if one.weight]


def _is_disputed(labels: Labels, answer: Answer) -> bool:
    """A majority is enough to measure by, but a judge should learn only what no rater doubts."""
    votes = labels.people_first([label for label in labels.standing(answer.subject.key) if label.axis is None])
    sides = {label.decision or passes(label.score or 0.0) for label in votes}
    return len(sides) > 1 and not any(label.settles for label in votes)


def runs_of(labelled: Sequence[Labelled]) -> list[Run]:
    """Just these answers, in their order, with the verdicts that their runs hold."""
    groups = [list(own) for _, own in groupby(labelled, key=lambda one: id(one.answer.run))]
    return [_as_judged(own[0].answer.run, [one.item for one in own]) for own in groups]


def _as_judged(run: Run, items: list[Item]) -> Run:
    """Under an axis the verdicts are merits, which must not be taken for what the judges gave."""
    whole = run.source.all_axes
    if whole is None:
        return run.with_items(items)
    by_key = {item.key: item for item in whole.items}
    return whole.with_items([by_key[item.key] for item in items])


class UnfinishedError(Exception):
    """Too many calls are missing to go on. The same command resumes."""


class FailedCallsError(UnfinishedError):
    """All were sent, and many failed."""


class Caller:
    """Asks judges, and adds up what it took."""

    def __init__(self, ask: Ask) -> None:
        self._ask = ask
        self.effort = Effort(cost=0.0)

    def verdicts(self, judge: Judge, labelled: Sequence[Labelled]) -> Verdicts:
        if not labelled:
            return {}
        axis, verdicts = labelled[0].answer.run.axis, self.judge(judge, runs_of(labelled))
        merits = [merit_of(judge.record, verdict, axis) for verdict in verdicts] if axis else verdicts
        return dict(zip(labelled, merits, strict=True))

    def judge(self, judge: Judge, runs: Sequence[Run]) -> list[Verdict]:
        result = self._ask(runs, judge)
        self.effort.add(result)
        judged = ((item, run.key_for(judge.record)) for run in result.runs for item in run.items)
        found = [verdict for item, key in judged if (verdict := item.verdict(key))]
        errors, read = (sum(verdict.status == status for verdict in found) for status in ("error", "ok"))
        # Replies that cannot be read are the judge's own fault, and would be the same on another day.
        unreadable = len(found) - errors > 2 * read
        if result.stopped and errors and not unreadable:
            raise UnfinishedError(result.stopped)
        if errors > _MOST_ERRORS * len(found) and not unreadable:
            raise FailedCallsError(f"the calls failed for {errors:,} of {count(len(found), 'item')}")
        return found
