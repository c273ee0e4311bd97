"""Finds a judge that passes answers in which the reference is nowhere to be seen."""

import heapq
import zlib
from collections.abc import Iterator

from judges.advice import Step
from judges.findings.finding import Finding
from judges.offline import probability
from judges.offline.references import says_unanswerable
from judges.runs import Item, passes
from judges.scoring.scores import ScoredRun
from judges.stats import wilson
from judges.wording import count, listing

# Synonyms and other names of one thing leave up to an eighth of an honest judge's passes without support.
_ORDINARY = 0.15
_MANY = 0.25
_FEWEST = 5
_SCREENED = 400


def unsupported_passes(scored: ScoredRun) -> Iterator[Finding]:
    run = scored.run
    passed = [item for item in run.items if _asks_for_a_fact(item) and passes(item.score(run.primary) or 0)]
    # Nearly all runs are ordinary, and a fixed sample shows that at a fraction of the cost.
    sample = heapq.nsmallest(_SCREENED, passed, key=lambda item: (zlib.crc32(item.id.encode()), str(item.seed)))
    if len(passed) > _SCREENED and sum(map(_unsupported, sample)) <= _ORDINARY * _SCREENED:
        return
    unsupported = [item for item in passed if _unsupported(item)]
    share = len(unsupported) / (len(passed) or 1)
    if len(unsupported) < _FEWEST or share < _MANY:
        return
    lowest_share, _ = wilson(share, len(passed))
    if lowest_share > _ORDINARY:
        ids = list(dict.fromkeys(item.id for item in unsupported))
        yield Finding(
            code="unsupported-passes",
            message=f"{len(unsupported):,} of {count(len(passed), 'passed answer')} ({share:.0%}) hold little or "
            f"nothing of the reference, so the judge may be lenient: {listing(ids, 3)}.",
            next_step=Step.run("Read them", scored.command("review")),
            items=ids,
        )


def _asks_for_a_fact(item: Item) -> bool:
    return item.expect in ("answer", "verbatim") and item.answer is not None and bool(item.references or item.requires)


def _unsupported(item: Item) -> bool:
    if item.match().kind != "none" or any(map(says_unanswerable, item.references)):
        return False
    if (seen := item.entailment()) and seen.said:
        return False
    chance = probability(item)
    return chance is not None and not passes(chance)
