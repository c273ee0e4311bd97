"""What a sample is drawn from: one run's items, or the pairs of two runs."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property
from statistics import fmean
from typing import NamedTuple

from adjudication.labels import TARGETS, Labels, Subject, Subjects, target_text
from adjudication.labels.first_keys import FirstKeys, first_key
from adjudication.labels.subject import content_key
from adjudication.sampling.drawing import Sample, Stratum, draw, draw_pairs
from adjudication.sampling.stratified import Outcome
from judges.errors import InputError
from judges.runs import Item, Run
from judges.runs.content import even
from judges.runs.pairing import pair_items
from judges.stats import mean


class Answer(NamedTuple):
    """One place where a subject stands."""

    subjects: Subjects
    item: Item
    subject: Subject

    @property
    def run(self) -> Run:
        return self.subjects.run

    def with_rungs(self) -> list["Answer"]:
        """Itself, then its item's memory and context, where they are recorded and there is a fact to look for."""
        subjects, item, _ = self
        asks = item.expect != "abstain" and (item.references or item.requires)
        rungs = [rung for rung in TARGETS if asks and rung != "answer" and target_text(item, rung)]
        return [self, *(Answer(subjects, item, subjects.of(item, rung)) for rung in rungs)]


class Population:
    """One run's items. An item is labelled once the answers of all its seeds are."""

    def __init__(self, run: Run) -> None:
        self.run = run

    @cached_property
    def answers(self) -> dict[str, list[Answer]]:
        """All that must be labelled for each item."""
        subjects, by_id = Subjects(self.run), self.run.by_id().items()
        return {key: [Answer(subjects, item, subjects.of(item)) for item in repeats] for key, repeats in by_id}

    @cached_property
    def key(self) -> str:
        """Runs with the same key give the same answers to the same items, or record none."""
        return content_key(sorted((key, one.subject.content) for key, own in self.answers.items() for one in own))

    @cached_property
    def sample_key(self) -> str:
        """What its sample is stored under: its ids and answers alone, so that judges and references change nothing."""
        return content_key(sorted((item.id, even(item.text)) for item in self.run.items))

    @cached_property
    def first_key(self) -> str:
        """What a sample is stored under if it was drawn with label keys of version 1."""
        keys = FirstKeys(self.run)
        return first_key(sorted((item.id, keys.key(item)) for item in self.run.items))

    def from_first_key(self, sample: Sample) -> Sample:
        """A sample that was stored under that key."""
        return sample

    @cached_property
    def whole(self) -> "Population":
        """What it is a slice of, or itself. A slice has no sample of its own, so that labels count in both."""
        return Population(self.run.whole) if self.run.source.whole else self

    def draw(self, seed: int) -> Sample:
        return draw(_with_all_axes(self.run), seed) if self.whole is self else self.adopt(self.whole.draw(seed))

    def census(self) -> Sample:
        """The sample to use when every item is labelled, which needs no strata."""
        ids = sorted(self.answers)
        return self.adopt(Sample([Stratum("all", ids)] if ids else [], [0] * len(ids), seed=0))

    def adopt(self, sample: Sample) -> Sample:
        """A stored sample, with the categories that the items have now."""
        sample = sample if self.whole is self else sample.within(self.answers)
        return replace(sample, categories={item.id: item.category for item in self.run.items if item.category})

    def outcomes(self, labels: Labels) -> dict[str, Outcome | None]:
        """For each labelled item, its mean over seeds; `None` for one with no score to give, such as a bad item."""
        found: dict[str, Outcome | None] = {}
        for item_id, answers in self.answers.items():
            verdicts = [verdict for answer in answers if (verdict := labels.consensus(answer.subject))]
            if len(verdicts) == len(answers):
                scores = [v.score for v in verdicts if v.score is not None or v.decision == "unsure"]
                found[item_id] = _outcome(scores) if scores else None
        return found


class Pairs(Population):
    """The items of two runs, by their ids in the first. An outcome is the second run's minus the first's."""

    def __init__(self, a: Population, b: Population) -> None:
        # Whichever way round two runs are given, they must find the same sample.
        self.swapped = (b.whole.sample_key, b.whole.key, b.key) < (a.whole.sample_key, a.whole.key, a.key)
        self.first, self.second = (b, a) if self.swapped else (a, b)
        self.pairs = pair_items(self.first.run, self.second.run).pairs
        super().__init__(self.first.run)

    @cached_property
    def answers(self) -> dict[str, list[Answer]]:
        differing = (pair for pair in self.pairs if not pair.identical)
        return {pair.id: self.first.answers[pair.id] + self.second.answers[pair.b[0].id] for pair in differing}

    @cached_property
    def key(self) -> str:
        return content_key([self.first.key, self.second.key])

    @cached_property
    def sample_key(self) -> str:
        return content_key([self.first.sample_key, self.second.sample_key])

    @cached_property
    def first_key(self) -> str:
        return first_key(sorted([self.first.first_key, self.second.first_key]))

    def from_first_key(self, sample: Sample) -> Sample:
        """It has the ids of the run that came first by those keys."""
        if self.first.first_key <= self.second.first_key:
            return sample
        own = {pair.b[0].id: pair.id for pair in self.pairs}
        sample = sample.within(own)
        return replace(sample, strata=[Stratum(one.name, [own[other] for other in one.ids]) for one in sample.strata])

    @cached_property
    def whole(self) -> Population:
        if self.first.whole is self.first and self.second.whole is self.second:
            return self
        whole = Pairs(self.first.whole, self.second.whole)
        # Answers may differ in one seed and yet be the same over all of them.
        return whole if self.answers.keys() <= whole.answers.keys() else self

    def draw(self, seed: int) -> Sample:
        return (
            self.adopt(draw_pairs(_with_all_axes(self.first.run), _with_all_axes(self.second.run), seed))
            if self.whole is self
            else super().draw(seed)
        )

    def census(self) -> Sample:
        return replace(super().census(), identical=[pair.id for pair in self.pairs if pair.identical])

    def adopt(self, sample: Sample) -> Sample:
        """Which pairs are identical may have changed since it was drawn, as when their conversations are added."""
        return replace(
            sample.within(self.answers).extended(self.answers),
            identical=sorted(pair.id for pair in self.pairs if pair.identical),
            categories={pair.id: pair.category for pair in self.pairs if pair.category},
        )

    def outcomes(self, labels: Labels) -> dict[str, Outcome | None]:
        """B's outcome minus A's, as the runs were given."""
        first, second = self.first.outcomes(labels), self.second.outcomes(labels)
        sides = {
            pair.id: (first[pair.id], second[pair.b[0].id])
            for pair in self.pairs
            if not pair.identical and pair.id in first and pair.b[0].id in second
        }
        return {key: _change(*(both[::-1] if self.swapped else both)) for key, both in sides.items()}


def _with_all_axes(run: Run) -> Run:
    """One sample serves all of a run's axes."""
    return run.source.all_axes or run


def records_answers(run: Run) -> bool:
    return any(item.answer is not None for item in run.items)


def populations(runs: Sequence[Run], *, by_ids: bool = True) -> list[Population]:
    """One for each set of answers. Runs that give the same answers become one, with the judges of them all.

    With `by_ids`, so do runs that record no answers and have the same ids.
    """
    alike: dict[object, list[Population]] = {}
    for run in runs:
        if not run.items:
            raise InputError(
                "holds scores but no items, so there is nothing to label.",
                file=run.location,
                fix="Give the file that has the answers.",
            )
        population = Population(run)
        may_be_alike = len(runs) > 1 and (by_ids or records_answers(run))
        alike.setdefault(population.key if may_be_alike else id(run), []).append(population)
    return [
        same[0] if len(same) == 1 else Population(merge_judges([one.run for one in same])) for same in alike.values()
    ]


def pairs_of(found: Sequence[Population]) -> Pairs | None:
    """The pairs of exactly two runs that give different answers to some of the same questions."""
    pairs = Pairs(*found) if len(found) == 2 and found[0].key != found[1].key else None
    return pairs if pairs and pairs.pairs else None


def merge_judges(runs: Sequence[Run]) -> Run:
    """The answers that these runs share, with the verdicts of them all. Unfrozen namesakes are told apart by run."""
    names = Counter(judge.name for run in runs for judge in run.judges.values() if judge.hash is None)
    files = {path: digest for run in runs for path, digest in run.source.files.items()}
    merged = Run(
        name=" + ".join(dict.fromkeys(run.name for run in runs)),
        config=runs[0].config,
        items=[item.model_copy(update={"verdicts": []}) for item in runs[0].items],
    )
    merged.axis = runs[0].axis
    other_names = [name for run in runs for name in (run.name, *run.source.other_names)]
    merged.source = runs[0].source.model_copy(update={"files": files, "other_names": other_names})
    for run in runs:
        items = {item.key: item for item in run.items}
        for key, judge in sorted(run.judges.items(), key=lambda entry: entry[0] != run.primary):
            if judge.hash is None and names[judge.name] > 1:
                judge = judge.model_copy(update={"name": f"{judge.name} ({run.name})"})
            verdicts = [items[item.key].verdict(key) if item.key in items else None for item in merged.items]
            merged = merged.with_verdicts(judge, verdicts)
    main = (key for key, judge in merged.judges.items() if judge.main or runs[0].primary)
    return merged.model_copy(update={"primary": next(main, None)})


def _outcome(scores: Sequence[float | None]) -> Outcome:
    low, high = (fmean(end if score is None else score for score in scores) for end in (0.0, 1.0))
    return Outcome(mean([score for score in scores if score is not None]), low, high)


def _change(a: Outcome | None, b: Outcome | None) -> Outcome | None:
    if a is None or b is None:
        return None
    return Outcome(None if a.value is None or b.value is None else b.value - a.value, b.low - a.high, b.high - a.low)
