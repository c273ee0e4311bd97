"""The checks on one run."""

from collections import Counter
from collections.abc import Iterator

from judges.advice import Command, Step
from judges.findings import Finding
from judges.runs import ids_of, passes
from judges.runs.answers import is_harness_error
from judges.runs.content import deciding_context, turns_of
from judges.runs.models import judging_models, same_model, served_models
from judges.runs.preferences import SHARES, changes_with_order, holds_pairs, judging_step, preference_of
from judges.scoring.habits import for_the_first, judged_pairs
from judges.scoring.scores import ScoredRun
from judges.wording import count, listing, percent, quoted

# Six in a hundred of LongMemEval's ids end in _abs, so a fair sample of this size all but surely has one.
_SAMPLE_WITH_ABSTENTIONS = 100


def unfrozen_judge(scored: ScoredRun) -> Iterator[Finding]:
    judge = scored.run.judge
    if judge and not judge.hash:
        missing = f"{judge.model} judged, but its exact prompt" if judge.model else "The exact judge"
        step = _rescoring_step(scored)
        yield Finding(
            code="unfrozen-judge",
            message=f"{missing} is not recorded, so this score cannot be reproduced.",
            next_step=step if scored.run.items else "Keep each item's answer, so that it can be judged again.",
        )


def _rescoring_step(scored: ScoredRun) -> str:
    run = scored.run
    if holds_pairs(run):
        return judging_step()
    if run.axis or not any(item.answer is not None and (item.references or item.requires) for item in run.items):
        return "For a score that can be repeated, make a judge with judges freeze, and rescore the answers with it."
    return Step.run("For a score that can be repeated, with no key", scored.command("show").plus("--judge", "offline"))


def self_judged(scored: ScoredRun) -> Iterator[Finding]:
    run = scored.run
    # The files of evaluation tools name the model that answered as the system.
    is_from_a_tool = run.source.format not in ("", "inferred", "native")
    reader = str(run.config.get("reader") or (run.config.get("system", "") if is_from_a_tool else ""))
    if reader and any(same_model(reader, model) for model in judging_models(run)):
        yield Finding(
            code="self-judged",
            message=f"{reader} both answered and judged, and a model may favour its own answers.",
            next_step="Check the score with a judge from another model family.",
        )


def mixed_judges(scored: ScoredRun) -> Iterator[Finding]:
    models = sorted(served_models(scored.run))
    if not all(same_model(a, b) for a in models for b in models):
        yield Finding(
            code="mixed-judges",
            message=f"The verdicts come from {count(len(models), 'model')}: {listing(models)}.",
            next_step=_rescoring_step(scored),
        )


def position_flips(scored: ScoredRun) -> Iterator[Finding]:
    habits = scored.scores.preference
    if habits is None:
        return
    flipped = [(item, verdict) for item, verdict in judged_pairs(scored.run) if changes_with_order(verdict)]
    if flipped:
        first = sum(all(for_the_first(verdict)) for _, verdict in flipped)
        are_ties = all(verdict.score == SHARES["tie"] for _, verdict in flipped)
        counted = "Each such pair counts as a tie." if are_ties else "The win rate takes the mean of both orders."
        yield Finding(
            code="position-flips",
            message=f"The verdict changed with the order of the answers for {len(flipped):,} of "
            f"{count(habits.both_orders, 'pair')} ({percent(len(flipped) / habits.both_orders)}): towards the answer "
            f"shown first in {first:,}, and the second in {len(flipped) - first:,}. {counted}",
            items=ids_of(item for item, _ in flipped),
        )


def unjudged_items(scored: ScoredRun) -> Iterator[Finding]:
    run, scores = scored.run, scored.scores
    verdicts = [(item, item.verdict(run.primary)) for item in run.items if item.score(run.primary) is None]
    missing = [(item, verdict) for item, verdict in verdicts if not (verdict and verdict.axes)]
    if not missing or run.lacks_headline:
        return
    statuses = Counter(verdict.status for _, verdict in missing if verdict)
    why = f" ({', '.join(f'{times:,} {status}' for status, times in sorted(statuses.items()))})" if statuses else ""
    total = count(len(run.items), "pair" if holds_pairs(run) else "answer")
    message = f"{len(missing):,} of {total} {'has' if len(missing) == 1 else 'have'} no verdict{why}."
    if scores.score is not None and scores.bounds:
        low, high = sorted(map(run.axis.turned, scores.bounds)) if run.axis else scores.bounds
        message += (
            f" Depending on the missing verdicts, the full score lies between {percent(low)} and {percent(high)}."
        )
    if statuses.keys() == {"undecided"}:
        step: str = Step.run("To let people decide", scored.command("review"))
    elif run.judge and run.judge.hash:
        step = (
            "Rescoring again retries those marked error. For the others, the judge's reply could not be used, as when "
            "it quotes words that are not in the answer, and they need another judge."
        )
    elif all(item.answer is None for item, _ in missing):
        step = "Keep each item's answer, so that it can be judged again."
    elif holds_pairs(run):
        step = judging_step()
    elif run.axis:
        step = Step.run(
            "To make a judge of this axis",
            Command("freeze").plus(run.axis.name, "--axis", run.axis.name, "--model", "PROVIDER/MODEL"),
        )
    elif scores.ladder and not scores.judged:
        step = Step.run("To score them by their wording", scored.command("show").plus("--judge", "verbatim"))
    elif not any(item.references or item.requires for item in run.items):
        step = (
            "With no references, judge them by a rubric: describe what to grade as an axis in judges.toml, and make a "
            "judge for it with judges freeze."
        )
    else:
        step = Step.run("To judge them all, with no key", scored.command("show").plus("--judge", "offline"))
    yield Finding(code="unjudged-items", message=message, next_step=step, items=ids_of(item for item, _ in missing))


def error_answers(scored: ScoredRun) -> Iterator[Finding]:
    run = scored.run
    failed = [item for item in run.items if is_harness_error(item, run.primary)]
    if failed:
        yield Finding(
            code="error-answers",
            message=f"{count(len(failed), 'answer is an error message', 'answers are error messages')}, such as "
            f"{quoted(failed[0].text, 50)}, so the score measures the harness too.",
            next_step=f"Answer these again: {listing(ids_of(failed))}.",
            items=ids_of(failed),
        )


def no_abstention(scored: ScoredRun) -> Iterator[Finding]:
    run = scored.run
    if run.config.get("benchmark") != "longmemeval" or run.source.is_selection:
        return
    eligible = {i.id for i in run.items if i.category not in ("single-session-assistant", "single-session-preference")}
    if len(eligible) >= _SAMPLE_WITH_ABSTENTIONS and all(item.expect != "abstain" for item in run.items):
        yield Finding(
            code="no-abstention",
            message="No id ends in _abs: LongMemEval's 30 abstention items are left out, so a system that invents "
            "answers loses no points.",
            next_step="Run these unanswerable questions too, or say beside the score that they are left out.",
        )


def identical_flips(scored: ScoredRun) -> Iterator[Finding]:
    first: dict[object, object] = {}
    flipped = []
    for item in scored.run.items:
        if item.answer is not None and (score := item.score(scored.run.primary)) is not None:
            given = (
                item.question or item.id,
                turns_of(item),
                deciding_context(item, on_axis=scored.run.axis is not None),
            )
            content = *given, item.text, item.rival and item.rival.text, item.expect, *item.references
            outcome = preference_of(score) if item.rival else passes(score)
            if first.setdefault(content, outcome) != outcome:
                flipped.append(item)
    if flipped:
        what = "two answers" if flipped[0].rival else "answer"
        message = f"The same {what} to the same question got different verdicts: {listing(ids_of(flipped))}."
        yield Finding(code="identical-flips", message=message, level="note", items=ids_of(flipped))


def bad_items(scored: ScoredRun) -> Iterator[Finding]:
    bad = [item_id for item_id in scored.run.by_id() if item_id in scored.decisions.bad_items]
    if bad:
        message = f"{count(len(bad), 'item is', 'items are')} marked as faulty; the score is given with and without."
        yield Finding(code="bad-items", message=message, items=bad)


def model_labelled(scored: ScoredRun) -> Iterator[Finding]:
    by_model = sum(decision.by_model for decision in scored.decisions.by_text.values())
    if by_model and scored.scores.ladder:
        message = f"{count(by_model, 'decision')} on the ladder came from a model's labels, not from people's."
        yield Finding(code="model-labelled", message=message, level="note")
