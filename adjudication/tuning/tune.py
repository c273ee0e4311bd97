"""Chooses a candidate on the tune half, measures it once on the test half, and freezes it if it is better."""

from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from adjudication.arguments import takes_name_and_labelled_runs
from adjudication.halves import FEWEST_TO_TUNE
from adjudication.labels import Labels
from adjudication.sampling import DEFAULT_SEED, Sample
from adjudication.seen import answer_digest
from adjudication.tuning.candidates import Contender, Lessons
from adjudication.tuning.material import Ask, Caller, FailedCallsError, Labelled, UnfinishedError, Verdicts
from adjudication.tuning.measuring import held_out, scored
from adjudication.tuning.results import Tuned
from adjudication.tuning.study import Study
from judges.advice import Step
from judges.files import check_writable
from judges.findings import Finding, gather
from judges.frozen import LOCK, Judge, fingerprint
from judges.frozen.freezing import check_name, freeze_as
from judges.providers import ProviderError
from judges.rescoring import Settings
from judges.runs import Run
from judges.store import open_store
from judges.wording import count


@takes_name_and_labelled_runs
def tune(
    name: str,
    runs: Sequence[Run],
    labels: Labels,
    parent: Judge | str,
    *,
    writer: str | None = None,
    others: Sequence[Judge | str] = (),
    keep: bool = False,
    samples: Mapping[str, Sample] | None = None,
    seed: int = DEFAULT_SEED,
    random: bool = False,
    settings: Settings | None = None,
    lock: str | Path = LOCK,
) -> Tuned:
    """Freezes a judge as `name` if it agrees with the labels more than `parent` does, beyond noise, or with `keep`.

    `writer` is a model that drafts rules, and `others` are further judges to try. `samples`, `seed` and `random` are
    as for `audit`.
    """
    study = Study(
        runs,
        labels,
        parent,
        writer=writer,
        others=others,
        samples=samples,
        seed=seed,
        random=random,
        settings=settings,
        lock=lock,
    )
    return carry_out(study, name, keep=keep)


def carry_out(study: Study, name: str, *, keep: bool = False, ask: Ask | None = None) -> Tuned:
    """`ask` stands in for `rescore`, so that a caller can show each step's progress."""
    check_name(name)
    check_writable(study.lock)
    study.check_ready()
    caller = Caller(ask or study.rescore)
    result = Tuned(name=name, parent=study.parent.record.name, unlabelled=study.tune.unlabelled + study.test.unlabelled)
    result.findings, result.axis, result.pairs = study.findings, study.runs[0].source.axis, study.pairs
    try:
        if chosen := _choose(study, caller, result):
            _measure(study, chosen, caller, result)
            if keep or (result.held_out and result.held_out.beyond_noise):
                frozen = freeze_as(name, chosen, lock=study.lock)
                result.frozen, result.hash, result.version = True, frozen.hash, frozen.version
    except UnfinishedError as error:
        caller.effort.stopped = str(error)
    return result.model_copy(update=dict(caller.effort))


def _choose(study: Study, caller: Caller, result: Tuned) -> Judge | None:
    before = caller.verdicts(study.parent, study.tune.labelled)
    _check_judged(study.parent, before)
    agreed = {one: one.agrees(verdict) for one, verdict in before.items()}
    result.mistakes = list(agreed.values()).count(False)
    lessons = study.lessons(agreed)
    tried: list[Judge] = []
    for contender in _contenders(study, lessons, caller):
        judge = contender.judge
        try:
            after = caller.verdicts(judge, study.trial(judge, lessons, before))
        except (ProviderError, FailedCallsError) as error:
            # Where fewer examples were accepted, these have most likely outgrown the model's context.
            if not (contender.examples and tried):
                raise
            cause = error.cause if isinstance(error, ProviderError) else f"{error}."
            caller.effort.cautions.append(f"The candidate with {judge.record.name} is left out: {cause}")
            continue
        result.candidates.append(scored(contender, before, after, study.settings))
        tried.append(judge)
    if not tried:
        return None
    # Among equals the first wins, which has the fewest examples.
    leads = [round(candidate.lead or 0.0, 9) for candidate in result.candidates]
    best = leads.index(max(leads))
    result.candidates[best].chosen = True
    return tried[best]


def _contenders(study: Study, lessons: Lessons | None, caller: Caller) -> Iterator[Contender]:
    if lessons and lessons.questions:
        yield from lessons.with_examples()
        if writer := study.writer:
            drafts = caller.judge(writer, [lessons.briefs()])
            finished = [one.status == "ok" and one.finish_reason not in ("length", "max_tokens") for one in drafts]
            texts = [one.reply or "" if ok else "" for one, ok in zip(drafts, finished, strict=True)]
            if written := lessons.with_rules(texts):
                yield written
            else:
                caller.effort.cautions.append(f"{writer.full_model} finished no rules, so there is no such candidate.")
    yield from map(Contender, study.others)


def _measure(study: Study, chosen: Judge, caller: Caller, result: Tuned) -> None:
    from adjudication.storage.attempts import count_attempt

    judges, unseen = (study.parent, chosen), study.unseen(chosen)
    before = caller.verdicts(study.parent, unseen)
    _check_judged(study.parent, before)
    after = caller.verdicts(chosen, unseen)
    _check_judged(chosen, {one: after[one] for one in after if before[one].score is not None})
    axis = study.parent.record.axis
    digests = sorted({f"{axis.name}:{answer_digest(one.item)}" if axis else answer_digest(one.item) for one in unseen})
    with open_store() as store:
        key = fingerprint([judge.record.hash for judge in judges] + list(digests))
        result.attempts, result.repeated = count_attempt(store, key, digests)
    result.held_out = held_out(study.test, judges, (before, after), study.settings)
    trailed = any(one.chosen and round(one.lead or 0.0, 3) < 0 for one in result.candidates)
    result.halves_disagree = trailed and result.held_out.beyond_noise
    result.findings = gather("tuning", Tested(study, unseen), study.findings)


def _check_judged(judge: Judge, verdicts: Verdicts) -> None:
    judged = sum(verdict.score is not None for verdict in verdicts.values())
    if not judged or judged < min(FEWEST_TO_TUNE, len(verdicts)):
        raise UnfinishedError(f"{judge.record.name} gave verdicts on only {judged:,} of {count(len(verdicts), 'item')}")


class Tested(NamedTuple):
    study: Study
    unseen: Sequence[Labelled]
    """The test labels that neither judge has seen."""


def limits_of_labels(tested: Tested) -> Iterator[Finding]:
    study, unseen = tested
    if seen := len(study.test.counted) - len(unseen):
        message = f"The test leaves out {count(seen, 'label')} that one of the two judges has seen."
        yield Finding(code="seen-labels", message=message)
    if by_model := sum(one.people.model_labelled for one in unseen):
        share = "All" if by_model == len(unseen) else f"{by_model:,} of the"
        message = (
            f"{share} {count(len(unseen), 'test label')} are model-labelled: they came from a model, not from people."
        )
        step = Step.add("For people's labels alone", "--people-only") if by_model < len(unseen) else None
        yield Finding(code="model-labelled", message=message, next_step=step)
    if study.test.wanted:
        message = (
            "The labels are not yet a sample of the run, so the gain may hold only for answers like the labelled ones. "
            f"About {study.test.wanted:,} more in this half, labelled in the queue's order, would make one."
        )
        yield Finding(code="not-a-sample", message=f"{message} If they were chosen at random, add --random-sample.")
