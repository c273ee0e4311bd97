"""Which of a run's scores to publish, and a sentence that says all that a reader needs beside it."""

from adjudication.auditing.results import WORST_FIRST, Audit, Publication, RunAudit
from adjudication.sampling import Estimate
from judges.runs import Run
from judges.runs.preferences import SECOND_ANSWER
from judges.wording import count, listing, percent, percent_range


def publication(audit: Audit, found: RunAudit, run: Run) -> Publication | None:
    """People's score wherever the labels give one: even a fit judge's may be some points off."""
    if audit.half or (audit.axis and audit.axis.is_scale_guessed):
        return None
    judge = _judge_to_name(audit, found)
    if (people := found.estimate) and people.score is not None:
        size = people.items - len(found.bad_items)
        opening = _scores(audit, found, run, people.score, people.full_interval, size)
        sentence = f"{opening}, {_labels(audit, found, people)}."
        if judge and (facts := _facts_of_judge(audit, found, judge)):
            sentence += f" The judge {audit.judges[judge].signature} {' and '.join(facts)}."
        return Publication(
            by="labels", judge=judge, score=people.score, interval=people.full_interval, sentence=sentence
        )
    score = found.scores.get(judge or "")
    if score is None or (good := score.good_items or score).score is None:
        return None
    opening = _scores(audit, found, run, good.score, good.quoted_interval, good.judged)
    sentence = f"{opening}, by the judge {score.signature}, which was not checked against a sample of labels."
    return Publication(by="judge", judge=judge, score=good.score, interval=good.quoted_interval, sentence=sentence)


def _judge_to_name(audit: Audit, run: RunAudit) -> str | None:
    """The fittest judge. Among equals, a frozen one comes first, since readers can run it, and then the run's own."""

    def standing(name: str) -> tuple[int, bool]:
        return -WORST_FIRST.index(audit.judges[name].fit), audit.judges[name].hash is None

    names = [name for name, judge in audit.judges.items() if run.name in judge.systems]
    scored = [name for name in run.scores if run.scores[name].judged]
    return min(scored or [name for name in names if audit.judges[name].items], key=standing, default=None)


def _scores(
    audit: Audit, found: RunAudit, run: Run, score: float, interval: tuple[float, float] | None, size: int
) -> str:
    name = "The system" if run.source.other_names else found.name
    axis = ""
    if audit.axis:
        axis = f" for {audit.axis.name}{', where lower is better,' if audit.axis.better == 'lower' else ''}"
    kind = "95% interval by group" if found.has_groups else "95% interval"
    items = count(size, "pair" if audit.of_pairs else "item")
    if run.source.where:
        items += f" where {listing(run.source.where, 99)}"
    if found.bad_items:
        items += f", leaving out {len(found.bad_items):,} with a faulty reference"
    claim = f"{name} scores {percent(score)}"
    if found.win_rate_of:
        name = found.win_rate_of.capitalize() if found.win_rate_of == SECOND_ANSWER else found.win_rate_of
        claim = f"{name} has a win rate of {percent(score)} against {found.win_rate_against}"
    return f"{claim} ({kind} {percent_range(interval)}){axis} on {items}"


def _labels(audit: Audit, run: RunAudit, people: Estimate) -> str:
    models = [name for name in run.raters if audit.raters.each[name].model]
    humans = len(run.raters) - len(models)
    given = f"labelled by {count(humans, 'person', 'people')}"
    if audit.model_labelled and models:
        by_models = f"model-labelled by {listing(models)}"
        given = f"{given} or else {by_models}" if humans else by_models
    if people.unsure:
        given += f" ({count(people.unsure, 'item is', 'items are')} unresolved)"
    if people.complete:
        return f"all {given}"
    kind = "random" if run.basis == "declared-random" else "stratified random"
    return f"as estimated from a {kind} sample of {people.labels:,} that were {given}"


def _facts_of_judge(audit: Audit, run: RunAudit, name: str) -> list[str]:
    judge, score = audit.judges[name], run.scores.get(name)
    found = judge.systems[run.name]
    facts = []
    if score:
        good = score.good_items or score
        part = f" on the {good.judged:,} that it judged" if score.judged < score.items else ""
        facts.append(f"gives {percent(good.score)}{part}")
    if found.agreement is not None:
        kappa = "" if found.kappa is None else f" (kappa {found.kappa:z.2f})"
        labels = "the labels that it had not seen" if judge.seen else "the labels"
        facts.append(f"agrees with {labels} on {percent(found.agreement)}{kappa}")
    return facts
