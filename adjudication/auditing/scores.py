"""Each run's score by people, beside its scores by the judges."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace
from itertools import combinations

from adjudication.auditing.evidence import AuditedJudge, Evidence
from adjudication.auditing.results import JudgeScore, LabelCounts, RunAudit
from adjudication.labels import needs_excerpt
from adjudication.sampling import Population, pairs_of
from adjudication.sampling.estimation import estimate_outcomes
from adjudication.sampling.gap import Reversal, gap_from_runs, gap_of
from judges.comparing.gaps import paired_gap, scored_pairs
from judges.result import Figure
from judges.runs.pairing import mean_score, pair_items
from judges.scoring.tally import by_category
from judges.stats import mean, score_interval


def audit_run(evidence: Evidence, number: int, judges: Sequence[AuditedJudge], precision: float) -> RunAudit:
    population, labels = evidence.populations[number], evidence.labels
    outcomes, bad = evidence.outcomes[number], labels.bad_items(population.run)
    basis, sample = evidence.coverages[number].basis, evidence.coverages[number].sample
    labelled = {answer.item.id for run, answer in evidence.labelled if run == number} - bad
    estimate = sample and estimate_outcomes(sample, outcomes, precision, basis == "declared-random")
    return RunAudit(
        name=evidence.names[number],
        items=len(population.answers),
        labelled=len(labelled),
        basis="not-a-sample" if labelled and basis == "unlabelled" else basis,
        estimate=estimate if estimate and estimate.score is not None else None,
        scores={one.name: _score(population, one, one.keys[number], bad) for one in judges if number in one.keys},
        bad_items=sorted(bad),
        queued=any(
            label.origin == "review" and not label.settles
            for run, answer in evidence.labelled
            if run == number
            for label in evidence.standing[answer.subject.key]
        ),
    )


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
        if not (people := pairs and gap(pairs, evidence.labels, sampling, precision)):
            continue
        keys = {
            (one.keys[numbers[0]], one.keys[numbers[1]]): one.name for one in judges if one.keys.keys() >= {*numbers}
        }
        if a.run.primary in a.run.judges and b.run.primary in b.run.judges:
            keys.setdefault((a.run.primary, b.run.primary), "the recorded verdicts")
        shared, names = pair_items(a.run, b.run).pairs, (evidence.names[numbers[0]], evidence.names[numbers[1]])
        for one in (one for one in judges if one.labelled_only):
            keys = {pair: name for pair, name in keys.items() if one.keys.get(numbers[0]) != pair[0]}
        for (first, second), name in keys.items():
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


def _score(population: Population, judge: AuditedJudge, key: str, bad: Collection[str]) -> JudgeScore:
    def figures(scores: Sequence[float]) -> JudgeScore:
        signature = judge.record.signature
        return JudgeScore(signature=signature, judged=len(scores), score=mean(scores), interval=score_interval(scores))

    means = ((repeats[0], mean_score(repeats, key)) for repeats in population.run.by_id().values())
    judged = [(item, score) for item, score in means if score is not None]
    good = [(item.category, score) for item, score in judged if item.id not in bad]
    whole, rest = figures([score for _, score in judged]), figures([score for _, score in good])
    if bad:
        whole.good_items, whole.without_bad_items = rest, Figure(value=rest.score, interval=rest.interval)
    whole.categories = {name: figures(scores) for name, scores in by_category(good).items()}
    return whole
