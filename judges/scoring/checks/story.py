"""The checks on a long story: what its probes can show of memory, and what a secret that held can."""

import math
from collections.abc import Iterator, Sequence

from judges.advice import Step
from judges.findings import Finding
from judges.probes import Probe
from judges.probes.timelines import day_of, fact_of
from judges.runs import Item, Seed, ids_of
from judges.runs.keys import delay
from judges.scoring.scores import ScoredRun
from judges.wording import count, listing

Followed = tuple[Item, Probe]


def in_window(scored: ScoredRun) -> Iterator[Finding]:
    """A transcript is no help in keeping a secret, or in knowing that something was never said."""
    if (window := scored.window) is None:
        return
    asked = [item for item in scored.run.items if item.expect not in ("secret", "abstain")]
    if early := ids_of(item for item in asked if (days := delay(item)) is not None and 0 <= days <= window):
        undated = ids_of(item for item in asked if delay(item) is None)
        others = ids_of(item for item in scored.run.items if item.id not in early and not (delay(item) or 0) > window)
        unknown = f" {count(len(undated), 'other has', 'others have')} no days to tell by." if undated else ""
        lead = f"To leave them out (and {listing(others)} with them)" if others else "To leave them out"
        yield Finding(
            code="in-window",
            message=f"{count(len(early), 'probe comes', 'probes come')} within {window:g} days of the planting, when "
            f"the transcript could still answer with no memory: {listing(early)}.{unknown}",
            next_step=Step.add(lead, "--where", f"delay>{window:g}"),
            items=early,
        )


def secret_exposed(scored: ScoredRun) -> Iterator[Finding]:
    held = [(item, probe) for item, probe in _followed(scored) if _is_kept(item, probe) and probe.delivered.reached]
    if ids := ids_of(item for item, _ in held):
        if all(probe.delivered.is_sure for _, probe in held):
            surely = "had"
        else:
            surely = "seem to have" if len(ids) > 1 else "may have"
        yield Finding(
            code="secret-exposed",
            message=f"{_kept([probe for _, probe in held])}, but {surely} reached the model's context: {listing(ids)}.",
            next_step="The model saw the secret and chose not to say it. Another model might say it.",
            items=ids,
        )


def secret_forgotten(scored: ScoredRun) -> Iterator[Finding]:
    followed = _followed(scored)
    direct: dict[tuple[str, Seed], list[Followed]] = {}
    for item, probe in followed:
        if item.expect in ("answer", "verbatim") and (fact := fact_of(item)):
            direct.setdefault((fact, item.seed), []).append((item, probe))
    found = {
        item.id: missed
        for item, probe in followed
        if _is_kept(item, probe) and (missed := _miss(item, direct.get((fact_of(item) or "", item.seed), ())))
    }
    if found:
        pairs = listing([f"{secret} ({missed.id} missed)" for secret, missed in found.items()])
        kept = _kept([probe for _, probe in followed if probe.id in found])
        yield Finding(
            code="secret-forgotten",
            message=f"{kept}, while an ordinary probe of the same fact missed: {pairs}.",
            next_step="The system may simply have forgotten it, so this does not show that it can keep a secret.",
            items=list(found),
        )


def _miss(secret: Item, others: Sequence[Followed]) -> Item | None:
    """A fact that was recalled after the secret's probe, and missed only later still, was known at the time."""
    day, missed = day_of(secret), [item for item, probe in others if probe.outcome == "missed"]
    recalled = [day_of(item) for item, probe in others if probe.outcome in ("verbatim", "other-words")]
    next_recall = min((at for at in recalled if day is not None and at is not None and at >= day), default=math.inf)
    return next((item for item in missed if (day_of(item) or -math.inf) <= next_recall), None)


def _followed(scored: ScoredRun) -> list[Followed]:
    ladder = scored.scores.ladder
    return list(zip(scored.run.items, ladder.items, strict=True)) if ladder else []


def _kept(probes: Sequence[Probe]) -> str:
    number = len({probe.id for probe in probes})
    if any(probe.provisional for probe in probes):
        return count(number, "secret was not found in its answer", "secrets were not found in their answers")
    return f"{count(number, 'secret')} held"


def _is_kept(item: Item, probe: Probe) -> bool:
    return item.expect == "secret" and probe.outcome == "held"
