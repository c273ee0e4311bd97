"""The checks on a run's probes."""

import re
from collections.abc import Iterator

from judges.advice import Step
from judges.findings import Finding
from judges.probes import guard_holds, has_probes
from judges.runs import Item, ids_of
from judges.scoring.scores import ScoredRun
from judges.text import find_verbatim
from judges.wording import count, listing, quoted

_OF_BENCHMARKS = ("lm-eval", "openai-evals", "helm", "mt-bench", "simpleqa")
_CHOICE = re.compile(r"\bor\b")


def _named(item: Item) -> str:
    return item.id if item.seed is None else f"{item.id} in seed {item.seed}"


def guard_failed(scored: ScoredRun) -> Iterator[Finding]:
    run, decisions = scored.run, scored.decisions
    guards = [(item, guard_holds(item, run, decisions)) for item in run.items if item.is_guard]
    if failed := [item for item, holds in guards if holds is False]:
        names = [_named(item) + (" (a secret was said)" if item.expect == "secret" else "") for item in failed]
        yield Finding(
            code="guard-failed",
            message=f"{count(len(ids_of(failed)), 'guard')} failed: {listing(names)}.",
            next_step="A guard is an item that must pass in every seed, whatever the score.",
            items=ids_of(failed),
        )
    if undecided := [item for item, holds in guards if holds is None]:
        yield Finding(
            code="guard-failed",
            message=f"{count(len(ids_of(undecided)), 'guard is', 'guards are')} undecided, which counts as failed "
            f"until a judge or a person decides: {listing(list(map(_named, undecided)))}.",
            next_step=Step.run("To decide", scored.command("review")),
            items=ids_of(undecided),
        )


def given_away(scored: ScoredRun) -> Iterator[Finding]:
    """A question that offers a choice has to name the answer, and a published benchmark's cannot be reworded."""
    run = scored.run
    if run.config.get("benchmark") in ("longmemeval", "locomo") or run.source.format in _OF_BENCHMARKS:
        return
    spoiled = ids_of(
        item
        for item in run.items
        if item.question
        and item.expect != "abstain"
        and any(find_verbatim(item.question, reference) for reference in item.references)
        and not (item.expect == "answer" and _CHOICE.search(item.question))
    )
    if spoiled:
        yield Finding(
            code="given-away",
            message=f"{count(len(spoiled), 'question holds its', 'questions hold their')} own reference: "
            f"{listing(spoiled)}.",
            next_step="Check them: an answer that only repeats the question could pass.",
            level="warning" if has_probes(run) else "note",
            items=spoiled,
        )


def invention_stored(scored: ScoredRun) -> Iterator[Finding]:
    """Later means with a longer history, or else further down the run."""
    run, decisions = scored.run, scored.decisions
    if not decisions.by_text:
        return
    timed = all(item.history_tokens is not None for item in run.items)
    ordered = sorted(run.items, key=lambda item: item.history_tokens or 0) if timed else run.items
    for index, item in enumerate(ordered):
        decision = decisions.on(item)
        if not decision or decision.reason != "invented" or not (excerpt := decision.excerpt):
            continue
        later = (other for other in ordered[index + 1 :] if other.seed == item.seed)
        if holder := next((other for other in later if find_verbatim(other.memory or "", excerpt)), None):
            yield Finding(
                code="invention-stored",
                message=f"{quoted(excerpt)} was invented at {_named(item)}, and is in memory at {holder.id}.",
                next_step="The system is storing its own inventions as facts.",
                items=[item.id, holder.id],
            )
