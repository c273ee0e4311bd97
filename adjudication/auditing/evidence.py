"""The labelled answers of the audited runs as frames, with the weights that make them stand for the whole."""

from collections.abc import Hashable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import pandas as pd

from adjudication.labels import Label, Labels
from adjudication.labels.label import COPIED
from adjudication.sampling import Answer, Population, pairs_of
from adjudication.sampling.basis import Coverage, LabelledStratum, Sampling, coverage_of
from adjudication.sampling.stratified import Outcome
from judges.runs import JudgeRecord, Verdict, passes
from judges.runs.preferences import SHARES, holds_pairs, lacks_score, preference_of, preferred

_COLUMNS = ["answer", "run", "item", "key", "question", "group", "stratum", "drawn", "weight", "count", "people"]


@dataclass(frozen=True)
class AuditedJudge:
    name: str
    record: JudgeRecord
    keys: dict[int, str]
    """Its key in each run that it judged, by the run's number."""
    seen: frozenset[str] = frozenset()
    """The subjects whose labels it has seen. Its verdicts on them count for nothing."""
    copied: int = 0
    """How many of those labels are its own verdicts."""
    labelled_only: bool = False
    """It was asked about the labelled answers alone, which say nothing of its score unless they are weighted."""

    def verdict(self, run: int, answer: Answer) -> Verdict | None:
        if run not in self.keys or answer.subject.key in self.seen:
            return None
        verdict = answer.item.verdict(self.keys[run])
        return verdict if verdict and verdict.status == "ok" else None

    def score(self, run: int, answer: Answer) -> float | None:
        verdict = self.verdict(run, answer)
        if verdict and answer.item.rival and (choice := preferred(verdict)):
            return SHARES[choice]
        return verdict.score if verdict else None

    def column(self, frame: pd.DataFrame) -> "pd.Series[float]":
        scores = [self.score(run, answer) for run, answer in zip(frame["run"], frame["answer"], strict=True)]
        return pd.Series(scores, frame.index, float)


def audited_judges(populations: Sequence[Population]) -> list[AuditedJudge]:
    """A frozen judge is one judge over all the runs. Unfrozen ones never merge, even if they share a name."""
    found: dict[object, AuditedJudge] = {}
    for number, population in enumerate(populations):
        for key, record in population.run.judges.items():
            found.setdefault(record.hash or (number, key), AuditedJudge(record.name, record, {})).keys[number] = key
    runs = {(judge.name, min(judge.keys)) for judge in found.values()}
    judges: dict[str, AuditedJudge] = {}
    for judge in found.values():
        shared = sum(name == judge.name for name, _ in runs) > 1
        name = f"{judge.name} ({populations[min(judge.keys)].run.name})" if shared else judge.name
        name = f"{name} ({len(judges) + 1})" if name in judges else name
        judges[name] = AuditedJudge(name, judge.record, judge.keys)
    return list(judges.values())


def with_exposure(judge: AuditedJudge, evidence: "Evidence") -> AuditedJudge:
    """The judge with the labels that it has seen, and with whether it was asked about any other answer."""
    keys = _seen_by(judge, evidence) if judge.record.definition else set()
    # A frozen judge leaves a verdict wherever it was asked, even if the call failed.
    asked: set[str] = set()
    unasked: set[str] = set()
    answers = evidence.answers() if judge.record.hash else ()
    for run, answer in answers:
        if run not in judge.keys:
            continue
        if answer.item.verdict(judge.keys[run]):
            asked.add(answer.subject.key)
        else:
            unasked.add(answer.subject.key)
    labelled, copies = evidence.standing.keys(), _own_verdicts(judge, evidence)
    labelled_only = bool(unasked and (asked or keys)) and asked <= labelled and unasked & labelled <= keys
    return replace(judge, seen=frozenset(keys | copies), copied=len(copies), labelled_only=labelled_only)


def _seen_by(judge: AuditedJudge, evidence: "Evidence") -> set[str]:
    from adjudication.seen import Seen  # It loads all that frozen judges need.

    seen = Seen(judge.record)
    return {answer.subject.key for run, answer in evidence.labelled if run in judge.keys and answer.item in seen}


def _own_verdicts(judge: AuditedJudge, evidence: "Evidence") -> set[str]:
    """The subjects whose labels were read from a score column, if that column is this judge's."""
    copied = [
        (answer.subject.key, vote_of(label, answer), judge.score(run, answer))
        for run, answer in evidence.labelled
        for label in evidence.standing.get(answer.subject.key, ())
        if label.note == COPIED and run in judge.keys
    ]
    return {key for key, _, _ in copied} if all(said == score for _, said, score in copied) else set()


class Evidence:
    """The runs and the labels are those of one axis."""

    def __init__(self, populations: Sequence[Population], labels: Labels, sampling: Sampling) -> None:
        self.populations, self.labels, self.sampling = populations, labels, sampling
        self.pairs = pairs_of(populations)
        names = [one.run.name for one in populations]
        self.names = [f"{name} ({n})" if names.count(name) > 1 else name for n, name in enumerate(names, 1)]
        self.outcomes: list[dict[str, Outcome | None]] = [one.outcomes(labels) for one in populations]
        self.has_pairs = any(holds_pairs(one.run) for one in populations)
        self.has_scores = not any(lacks_score(one.run) for one in populations)
        self.axis = populations[0].run.axis if populations else None

    def kind(self, score: float) -> Hashable:
        """Two scores agree if they are of one kind: a pass or a fail, or on a pair `a`, `b` or `tie`."""
        return preference_of(score) if self.has_pairs else passes(score)

    def answers(self) -> Iterator[tuple[int, Answer]]:
        """Every answer, with its run's number."""
        for run, population in enumerate(self.populations):
            for item_id in sorted(population.answers):
                yield from ((run, answer) for answer in sorted(population.answers[item_id], key=_seed))

    @cached_property
    def standing(self) -> dict[str, list[Label]]:
        """The labels that stand on these runs' answers, by key."""
        keys = (answer.subject.key for _, answer in self.answers())
        found = {key: [one for one in self.labels.standing(key) if one.axis is None] for key in keys}
        return {key: labels for key, labels in found.items() if labels}

    @cached_property
    def labelled(self) -> list[tuple[int, Answer]]:
        return [(run, answer) for run, answer in self.answers() if answer.subject.key in self.standing]

    @cached_property
    def model_labelled(self) -> bool:
        """Whether any verdict rests on a model's label."""
        subjects = (answer.subject for _, answer in (self.labelled if self.labels.models else ()))
        verdicts = map(self.labels.consensus, subjects)
        return any(verdict and verdict.model_labelled for verdict in verdicts)

    @cached_property
    def is_graded(self) -> bool:
        """Whether people gave numbers, which have an order, and not just passes and fails."""
        return any(label.grade is not None for labels in self.standing.values() for label in labels)

    @cached_property
    def coverages(self) -> list[Coverage]:
        pairs = zip(self.populations, self.outcomes, strict=True)
        return [coverage_of(population, outcomes, self.sampling) for population, outcomes in pairs]

    def is_sampled(self, run: int) -> bool:
        """Whether its labels stand for the whole run."""
        return self.coverages[run].sample is not None and any(self.outcomes[run].values())

    def raters_of(self, run: int) -> list[str]:
        keys = (answer.subject.key for number, answer in self.labelled if number == run)
        labels = (label for key in keys for label in self.standing[key])
        return sorted({label.rater for label in labels if not label.settles and label.origin != "errata"})

    def unlabelled(self, run: int) -> int:
        return len(self.populations[run].answers) - len(self.outcomes[run])

    def awaited_sheets(self, run: int, held: Mapping[str, str]) -> list[str]:
        """The raters whose sheets hold the first unlabelled item of a stratum: no label behind it counts yet."""
        population = self.populations[run]
        sample = self.sampling.samples.get(population.key)
        if not (sample and held):
            return []
        labelled = {answer.item.id for number, answer in self.labelled if number == run} | self.outcomes[run].keys()
        heads = (next((one for one in stratum.ids if one not in labelled), None) for stratum in sample.strata)
        subjects = (answer.subject for head in heads if head for answer in population.answers[head])
        keys = (key for subject in subjects for key in (subject.key, subject.axis_key))
        return sorted({held[key] for key in keys if key in held})

    @cached_property
    def frame(self) -> pd.DataFrame:
        """A row for each labelled answer that counts. `people` is empty where they were unsure or tied."""
        return pd.DataFrame(self._rows(), columns=_COLUMNS).astype({"people": float})

    def _rows(self) -> Iterator[tuple[object, ...]]:
        for run, (population, found) in enumerate(zip(self.populations, self.coverages, strict=True)):
            for number, (size, ids) in enumerate(found.strata or self._partly_labelled(run)):
                for item_id in ids:
                    answers = population.answers[item_id]
                    design = (f"{run} {number}", len(ids), size / len(ids), 1 / len(answers))
                    for answer in answers:
                        verdict = self.labels.consensus(answer.subject)
                        if verdict and verdict.decision not in ("bad-item", "not-staged"):
                            group = f"group {answer.item.group}" if answer.item.group else f"item {item_id}"
                            names = f"{run} {item_id}", answer.subject.key, item_id, group
                            yield answer, run, *names, *design, verdict.score

    def _partly_labelled(self, run: int) -> list[LabelledStratum]:
        """Where no item has a label for each of its seeds, those with a label for some still show agreement."""
        ids = {answer.item.id for number, answer in self.labelled if number == run}
        return [LabelledStratum(len(ids), sorted(ids))]


def vote_of(label: Label, answer: Answer) -> float | None:
    """The score that a label gives the item's own answer. On a pair, the label names a side as raters see them."""
    return 1 - label.score if label.score is not None and answer.subject.is_turned else label.score


def _seed(answer: Answer) -> str:
    return str(answer.item.seed)
