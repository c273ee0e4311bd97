"""All that a queue can serve, in order, and how many labels each still wants."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import zip_longest

import numpy as np
from numpy.typing import NDArray

from adjudication.labels import Label, Labels, Subject, target_text
from adjudication.queue.task import Asked, has_answers_to_show
from adjudication.sampling import Answer, Population, Sample, said_not_verbatim
from adjudication.sampling.strata import judge_passes, may_be_reworded
from judges.files import fold
from judges.runs.preferences import preferred, swapped
from judges.text import match

Mask = NDArray[np.bool_]

_GOLDEN = (5**0.5 - 1) / 2


@dataclass(frozen=True)
class Filters:
    """What to serve. Labels given under a filter wait until the sample reaches them, so they bias no score."""

    category: str | None = None
    said_not_verbatim: bool = False
    judges_disagree: bool = False
    rungs: bool = False
    """Instead of answers, serve the memories and contexts that do not hold the reference word for word."""


EVERYTHING = Filters()


@dataclass(frozen=True, slots=True)
class Entry:
    key: str
    """Its subject's key. Where it is graded on axes, each context makes an entry of its own, under the axis key."""
    answers: list[Answer]
    """Every place where this content stands."""
    raters: int
    """How many people are to see it."""
    asked: Asked
    served: bool
    """False for the answers of a run that records none. Labels imported for them can still be settled."""

    @property
    def subject(self) -> Subject:
        return self.answers[0].subject

    def done_by(self, labels: Sequence[Label]) -> set[str]:
        """The raters whose labels leave nothing to ask them of it."""
        wanted = {fold(axis.name) for axis in self.asked.axes} if self.subject.target == "answer" else set()
        if not wanted:
            return {label.rater for label in labels if label.axis is None}
        graded: dict[str, set[str]] = {}
        for label in labels:
            graded.setdefault(label.rater, set()).update([fold(label.axis)] if label.axis else [])
        gave_up = {label.rater for label in labels if label.axis is None and label.score is None}
        return gave_up | {rater for rater, axes in graded.items() if wanted <= axes}


class Order:
    """Keeps its counts in arrays, so that finding the next item takes no longer in a long queue."""

    def __init__(self, entries: list[Entry]) -> None:
        self.entries = entries
        self.places = {entry.key: place for place, entry in enumerate(entries)}
        """By its own key, and by either key of a subject that it stands for."""
        for place, entry in enumerate(entries):
            for answer in entry.answers:
                self.places.setdefault(answer.subject.key, place)
                self.places.setdefault(answer.subject.axis_key, place)
        self.full = np.array([entry.raters for entry in entries], dtype=np.int8)
        self.wanted = self.full.copy()
        self.labelled = np.zeros(len(entries), dtype=bool)
        self.by_question: dict[str, list[int]] = {}
        for place, entry in enumerate(entries):
            self.by_question.setdefault(entry.subject.question_key, []).append(place)
        self._seen: dict[str, Mask] = {}
        self._masks: dict[Filters, Mask] = {}

    def recount(self, subject: Subject, labels: Labels) -> None:
        """Takes in a new label of this subject, which may have called its whole question bad."""
        for place in self.by_question.get(subject.question_key, ()):
            entry = self.entries[place]
            key = entry.key
            people = [label for label in labels.standing(key) if label.rater not in labels.models]
            closed = (not entry.asked.axes and any(label.settles for label in people)) or any(
                flag.rater not in labels.models for flag in labels.flags(subject.question_key)
            )
            self.labelled[place] = bool(entry.done_by([label for label in people if label.origin != "errata"]))
            self.wanted[place] = 0 if closed else max(0, int(self.full[place]) - len(entry.done_by(people)))
            raters = entry.done_by(labels.standing(key))
            for label in labels.history(key):
                self.seen(label.rater)[place] = label.rater in raters

    def seen(self, rater: str) -> Mask:
        if rater not in self._seen:
            self._seen[rater] = np.zeros(len(self.entries), dtype=bool)
        return self._seen[rater]

    def open_to(self, rater: str, filters: Filters) -> Mask:
        return self.matching(filters) & (self.wanted > 0) & ~self.seen(rater)

    def matching(self, filters: Filters) -> Mask:
        if filters not in self._masks:
            self._masks[filters] = np.array([_matches(entry, filters) for entry in self.entries], dtype=bool)
        return self._masks[filters]


def in_order(
    rounds: Sequence[Sequence[tuple[Population, Sample]]], overlap: float, asked: Mapping[int, Asked]
) -> list[Entry]:
    """Round after round, each of its samples gives an item in turn. Content that comes again keeps its first place.

    `asked` is by the `id` of each run.
    """
    graded = any(own.axes for own in asked.values())
    entries: dict[str, Entry] = {}
    placed: set[tuple[str, int]] = set()
    readable = {id(one.run) for samples in rounds for one, _ in samples if has_answers_to_show(one.run)}
    for samples in rounds:
        for turn in zip_longest(*(_stream(population, sample) for population, sample in samples)):
            for position, answers in filter(None, turn):
                # Multiples of the golden ratio spread the second opinions evenly, in no stratum's rhythm.
                raters = 2 if (position + 1) * _GOLDEN % 1 < overlap else 1
                for answer in answers:
                    key = answer.subject.axis_key if graded else answer.subject.key
                    if (place := (key, id(answer.item))) not in placed:
                        placed.add(place)
                        served = id(answer.run) in readable or answer.subject.target != "answer"
                        entry = entries.setdefault(key, Entry(key, [], raters, asked[id(answer.run)], served))
                        entry.answers.append(answer)
    return list(entries.values())


def _stream(population: Population, sample: Sample) -> Iterator[tuple[int, list[Answer]]]:
    for position, item_id in enumerate(sample.order):
        answers = population.answers[item_id]
        singles = [answer for answer in answers if not answer.item.rival]
        yield position, [*answers, *(rung for answer in singles for rung in answer.with_rungs()[1:])]


def _judges_disagree(entry: Entry) -> bool:
    if not entry.subject.is_pair:
        return len(set().union(*(judge_passes(answer.item) for answer in entry.answers))) > 1
    # Two runs may have the same pair either way round.
    items = (swapped(answer.item) if answer.subject.is_turned else answer.item for answer in entry.answers)
    latest = (verdict for item in items for verdict in {one.judge: one for one in item.verdicts}.values())
    return len(set(map(preferred, latest)) - {None}) > 1


def _matches(entry: Entry, filters: Filters) -> bool:
    target, items = entry.subject.target, [answer.item for answer in entry.answers]
    if not entry.served or filters.rungs == (target == "answer"):
        return False
    if filters.category is not None and all(item.category != filters.category for item in items):
        return False
    if filters.judges_disagree and not _judges_disagree(entry):
        return False
    if target == "answer":
        return not filters.said_not_verbatim or any(map(said_not_verbatim, items))
    kind = match(target_text(items[0], target) or "", items[0].references, items[0].requires).kind
    reworded = kind == "near" or any(may_be_reworded(item, target) for item in items)
    return kind != "verbatim" and (reworded or not filters.said_not_verbatim)
