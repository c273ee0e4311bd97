"""Each run's score by people, beside its scores by the judges."""

import math
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import combinations

from adjudication.auditing.evidence import AuditedJudge, Evidence
from adjudication.auditing.results import Agreement, JudgeAudit, JudgeScore, LabelCounts, RunAudit, SystemAudit
from adjudication.labels import needs_excerpt
from adjudication.sampling import CategoryEstimate, Estimate, Population, pairs_of
from adjudication.sampling.gap import Reversal, gap_from_runs, gap_of
from adjudication.sampling.parts import SampledItems, full_estimate, slices_of
from judges.comparing.gaps import paired_gap, scored_pairs
from judges.result import Figure
from judges.runs import Item
from judges.runs.pairing import mean_score, pair_items
from judges.runs.preferences import baseline_of, contender_of, lacks_score
from judges.scoring.strengths import meeting_on, meetings_in, strengths
from judges.scoring.tally import by_category
from judges.stats import interval_if_grouped, mean, score_interval


def audit_run(
    evidence: Evidence,
    number: int,
    judges: Sequence[AuditedJudge],
    audits: Mapping[str, JudgeAudit],
    precision: float,
) -> RunAudit:
    """One run's scores. It also copies each judge's leniency into `audits`, so that the two places agree."""
    population, labels, coverage = evidence.populations[number], evidence.labels, evidence.coverages[number]
    outcomes, bad, name = evidence.outcomes[number], labels.bad_items(population.run), evidence.names[number]
    labelled = {answer.item.id for run, answer in evidence.labelled if run == number} - bad
    has_score = not lacks_score(population.run)
    estimate = full_estimate(population, coverage, outcomes, precision) if has_score else None
    table = _ScoreTable(population, bad, estimate, SampledItems.of(population, coverage, outcomes))
    groups = {item.group or (item.id,) for item in population.run.items}
    return RunAudit(
        name=name,
        items=len(population.answers),
        labelled=len(labelled),
        raters=evidence.raters_of(number),
        basis="not-a-sample" if labelled and coverage.basis == "unlabelled" else coverage.basis,
        wanted=coverage.wanted,
        estimate=estimate,
        scores={
            judge.name: table.column(judge, judge.keys[number], audits[judge.name].systems[name])
            for judge in judges
            if number in judge.keys and has_score
        },
        bad_items=sorted(bad),
        has_groups=1 < len(groups) < len(population.answers),
        queued=any(
            label.origin == "review" and not label.settles
            for run, answer in evidence.labelled
            if run == number
            for label in evidence.standing[answer.subject.key]
        ),
    )


def add_rankings(table: RunAudit, evidence: Evidence, number: int, judges: Sequence[AuditedJudge]) -> None:
    """Adds how people rank the systems in a run of pairs, and how each judge does."""
    run = evidence.populations[number].run
    table.win_rate_of, table.win_rate_against = contender_of(run), baseline_of(run)
    for judge in judges:
        if number in judge.keys and (meetings := list(meetings_in([run.under(judge.keys[number])]))):
            table.strengths_by_judge[judge.name] = strengths(meetings)
    if evidence.is_sampled(number):
        frame = evidence.frame[evidence.frame["run"] == number].dropna(subset="people")
        labelled = zip(frame["answer"], frame["people"], frame["weight"] * frame["count"], strict=True)
        meetings = [met for answer, share, weight in labelled if (met := meeting_on(answer.item, share, weight))]
        table.strengths = strengths(meetings) if meetings else []


def pool_leniency(judge: JudgeAudit, runs: Sequence[RunAudit], name: str) -> None:
    """Makes a judge's leniency over its sampled runs the mean of theirs, so that the whole agrees with its parts."""
    own = [run for run in runs if run.estimate and name in run.scores]
    if judge.seen or judge.copied or all(run.estimate and run.estimate.complete for run in own):
        return
    systems = [judge.systems[run.name] for run in own]
    _pool(judge, list(zip(systems, (run.scores[name] for run in own), strict=True)))
    for category, found in judge.categories.items():
        parts = [
            (system.categories[category], run.scores[name].categories[category])
            for system, run in zip(systems, own, strict=True)
            if category in system.categories and category in run.scores[name].categories
        ]
        _pool(found, parts)


def _pool(whole: Agreement, parts: Sequence[tuple[Agreement, JudgeScore]]) -> None:
    known = [(part.leniency, score.judged) for part, score in parts if part.leniency is not None and not part.too_few]
    whole.too_few = not known
    if len(known) < max(1, len(parts)):
        return
    whole.leniency = leniency = math.fsum(value * size for value, size in known) / sum(size for _, size in known)
    [(first, _), *others] = parts
    for pooled, own in ((whole.intervals, first.intervals), (whole.independent_intervals, first.independent_intervals)):
        if limits := (pooled if others else own).get("leniency"):
            pooled["leniency"] = min(leniency, *limits), max(leniency, *limits)


def reversals(evidence: Evidence, judges: Sequence[AuditedJudge], precision: float) -> Iterator[Reversal]:
    """Each judge of two runs against people's gap, and the runs' own two judges too, as `compare` takes them."""
    for numbers in combinations(range(len(evidence.populations)), 2):
        a, b = (evidence.populations[number] for number in numbers)
        coverages = [evidence.coverages[number] for number in numbers]
        own = {one.key: found.sample for one, found in zip((a, b), coverages, strict=True) if found.sample}
        pairs = evidence.pairs or (pairs_of([a, b]) if len(own) == 2 else None)
        sampling = replace(evidence.sampling, samples={**own, **evidence.sampling.samples})
        # Only two runs have a sample of their pairs.
        gap = gap_of if evidence.pairs or all(found.basis == "complete" for found in coverages) else gap_from_runs
        people = gap(pairs, evidence.labels, sampling, precision) if pairs else None
        if people is None:
            continue
        number_a, number_b = numbers
        # Each judge's name, by its keys in the two runs.
        keys = {(one.keys[number_a], one.keys[number_b]): one.name for one in judges if one.keys.keys() >= {*numbers}}
        if a.run.primary in a.run.judges and b.run.primary in b.run.judges:
            keys.setdefault((a.run.primary, b.run.primary), "the recorded verdicts")
        shared, names = pair_items(a.run, b.run).pairs, (evidence.names[number_a], evidence.names[number_b])
        without_score = {one.keys.get(number_a) for one in judges if one.labelled_only}
        for (first, second), name in keys.items():
            if first in without_score:
                continue
            judged = paired_gap(scored_pairs(shared, a.run.under(first), b.run.under(second)))
            if found := Reversal.of(name, names, judged, people):
                yield found


def count_labels(evidence: Evidence) -> LabelCounts:
    items = {answer.subject.key: answer.item for _, answer in evidence.labelled}
    every = [(label, item) for key, item in items.items() for label in evidence.standing[key]]
    labels = [(label, item) for label, item in every if label.origin != "errata"]
    models = sum(label.rater in evidence.labels.models for label, _ in labels)
    needy = () if evidence.axis else labels
    lacking = sum(label.span is None and label.decision in needs_excerpt(item) for label, item in needy)
    return LabelCounts(
        people=len(labels) - models, models=models, without_excerpt=lacking, errata=len(every) - len(labels)
    )


@dataclass(frozen=True)
class _ScoreTable:
    """One run's whole, its categories and its slices. In each, leniency is the judge's score less people's."""

    population: Population
    bad: Collection[str]
    people: Estimate | None
    sampled: SampledItems | None

    def column(self, judge: AuditedJudge, key: str, against: SystemAudit) -> JudgeScore:
        means = {item_id: mean_score(repeats, key) for item_id, repeats in self._items.items()}
        scores = {item_id: score for item_id, score in means.items() if score is not None}
        good = {item_id: score for item_id, score in scores.items() if item_id not in self.bad}
        whole = self._row(judge, good, self._items.keys(), self.people, against)
        if self.bad:
            rest, whole = whole, self._row(judge, scores, self._items.keys())
            whole.good_items, whole.leniency = rest, rest.leniency
            whole.without_bad_items = Figure(value=rest.score, interval=rest.interval)
        categories = by_category((repeats[0].category, item_id) for item_id, repeats in self._items.items())
        for name, ids in categories.items():
            if not good.keys().isdisjoint(ids):
                people = self.people.categories.get(name) if self.people else None
                whole.categories[name] = self._row(judge, good, set(ids), people, against.categories.get(name))
        for name, members in slices_of(self.population).items():
            people = self.people.slices[name] if self.people else None
            whole.slices[name] = self._row(judge, good, members, people)
        whole.macro = mean([row.score for row in whole.categories.values() if row.score is not None])
        if self.people and self.people.macro is not None and whole.macro is not None and not judge.seen:
            whole.macro_leniency = whole.macro - self.people.macro
        return whole

    @cached_property
    def _items(self) -> Mapping[str, list[Item]]:
        return self.population.run.by_id()

    def _row(
        self,
        judge: AuditedJudge,
        scores: Mapping[str, float],
        ids: Collection[str],
        people: CategoryEstimate | None = None,
        against: Agreement | None = None,
    ) -> JudgeScore:
        own = {item_id: score for item_id, score in scores.items() if item_id in ids}
        values, groups = list(own.values()), [self._items[item_id][0].group or (item_id,) for item_id in own]
        row = JudgeScore(
            signature=judge.record.signature,
            items=sum(item_id in scores or item_id not in self.bad for item_id in ids),
            judged=len(values),
            score=mean(values),
            interval=score_interval(values),
            group_interval=interval_if_grouped(values, groups),
        )
        if against and people:
            against.too_few = people.score is None
        # People's score rests on all the labels, so it cannot measure a judge that has seen some.
        if not (self.sampled and people and people.score is not None) or judge.seen:
            return row
        if found := self.sampled.within(ids).leniency(own, people.score):
            row.leniency = Figure(value=found.value, interval=found.group_interval or found.interval)
            # With every item labelled, the agreement's own figure is exact, and leaves out what was not judged.
            if against and against.items and not (self.people and self.people.complete):
                against.leniency, against.intervals["leniency"] = found.value, found.group_interval or found.interval
                if against.independent_intervals:
                    against.independent_intervals["leniency"] = found.interval
        return row
