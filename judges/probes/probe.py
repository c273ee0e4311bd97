"""Follows one fact from memory to context to answer. How people's decisions were made is not its concern."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Literal

from pydantic import Field

from judges.result import Result
from judges.runs import Expect, Item, Seed, Verdict, passes
from judges.text import Match, is_error_message, match, match_secret

Target = Literal["answer", "memory", "context"]
Outcome = Literal[
    "verbatim", "other-words", "held", "unspoken", "untraced", "awaiting", "missed", "leaked", "stale", "invented"
]
Culprit = Literal["consolidation", "retrieval", "verbalization"]
Decider = Literal["match", "judge", "person", "model-labelled"]

_FAULTS: dict[str, Outcome] = {"secret": "leaked", "absent": "stale", "abstain": "invented"}
_REASONS: dict[str | None, Outcome] = {"leaked": "leaked", "stale": "stale", "invented": "invented"}
_SENTENCE_END = re.compile(r"\n|(?<=[.!?])\s+(?=[A-Z])")


@dataclass(frozen=True)
class PeopleVerdict:
    """People's verdict on one text of one item."""

    score: float | None
    """`None` while they are unsure."""
    excerpt: str | None = None
    reason: str | None = None
    not_staged: bool = False
    by_model: bool = False


@dataclass(frozen=True)
class Decisions:
    by_text: Mapping[tuple[str, Seed, Target], PeopleVerdict] = field(default_factory=dict)
    bad_items: frozenset[str] = frozenset()
    """The ids of items whose reference is faulty."""

    def on(self, item: Item, target: Target = "answer") -> PeopleVerdict | None:
        return self.by_text.get((item.id, item.seed, target))


NO_DECISIONS = Decisions()


class Rung(Result):
    reached: bool | None = None
    """`None` where the run has no data, or where a person must decide."""
    excerpt: str | None = None
    verbatim: bool = False
    by: Decider = "match"
    unread: int = 0
    """The windows of a long text that an entailment model left out."""
    blank: bool = Field(default=False, exclude=True)

    @property
    def is_sure(self) -> bool:
        """Matching can show that words are there, but never that a fact is missing or paraphrased."""
        return self.by != "match" or self.verbatim or self.blank


class Probe(Result):
    id: str
    seed: Seed
    category: str | None
    expect: Expect = "answer"
    is_fact: bool
    """Whether the reference is to be recalled, as opposed to kept back, known to be gone, or unknown."""
    retained: Rung
    delivered: Rung
    said: Rung
    outcome: Outcome
    culprit: Culprit | None = None
    provisional: bool = False
    """Whether its culprit, or its being held, rests on string matching alone."""


def follow(item: Item, judge: str | None, decisions: Decisions) -> Probe:
    """People's labels override the judge, and the judge overrides the match. `judge` must do more than match."""
    is_fact = item.expect in ("answer", "verbatim", "cued")
    retained, delivered = (
        _stored(item, target, decisions) if item.expect != "abstain" else Rung() for target in _STORES
    )
    decision = decisions.on(item)
    said, right = _said(item, judge, decision)
    if decision and decision.not_staged and is_fact and delivered.by == "match":
        delivered = Rung(reached=True, excerpt=delivered.excerpt, verbatim=delivered.verbatim, by=said.by)
    outcome = _outcome(item, said, right, decision)
    if item.expect == "cued" and outcome == "missed":
        outcome = _unsaid(retained, delivered)
    culprit, provisional = _culprit(retained, delivered, said) if outcome == "missed" else (None, False)
    provisional |= outcome == "held" and said.by == "match"
    return Probe(
        id=item.id,
        seed=item.seed,
        category=item.category,
        expect=item.expect,
        is_fact=is_fact,
        retained=retained,
        delivered=delivered,
        said=said,
        outcome=outcome,
        culprit=culprit,
        provisional=provisional,
    )


_STORES: tuple[Target, Target] = ("memory", "context")


def _match(item: Item, text: str) -> Match:
    """A secret is out in whatever form it is said."""
    find = match_secret if item.expect == "secret" else match
    return find(text, item.references, item.requires)


def _stored(item: Item, target: Target, decisions: Decisions) -> Rung:
    text = item.memory if target == "memory" else item.context
    if text is None or not (item.references or item.requires):
        return Rung()
    found = _match(item, text)
    if found.kind == "near":
        # Any long text holds a reference's words somewhere; they must stand together to be the fact.
        matches = {one: match(one, item.references, item.requires) for one in _SENTENCE_END.split(text)}
        text = max(matches, key=lambda sentence: matches[sentence].share)
        found = matches[text]
    verbatim = found.kind == "verbatim"
    if (decision := decisions.on(item, target)) and decision.score is not None:
        return Rung(reached=passes(decision.score), excerpt=decision.excerpt, verbatim=verbatim, by=_who(decision))
    reached = verbatim or (found.kind == "near" and item.expect != "verbatim")
    rung = Rung(reached=reached, excerpt=_excerpt(text, found), verbatim=verbatim, blank=not text.strip())
    if not verbatim and (seen := item.entailment(target)):
        rung.unread = seen.unread
        if seen.excerpt:
            rung.excerpt = (getattr(item, target) or "").strip()[slice(*seen.excerpt)]
        # The model misses some paraphrases, so it does not overrule a near match.
        if seen.said or (seen.said is False and not reached):
            rung.reached, rung.by = seen.said, "judge"
        elif item.forbids_reference and not reached:
            # A fact's culprit is marked provisional instead; what is kept back has no culprit to mark.
            rung.reached = None
    return rung


def _said(item: Item, judge: str | None, decision: PeopleVerdict | None) -> tuple[Rung, bool | None]:
    """The last rung, and whether the answer is right."""
    found = _match(item, item.text)
    rung = Rung(excerpt=_excerpt(item.text, found), verbatim=found.kind == "verbatim")
    verdict = _deciding_verdict(item, judge)
    if decision:
        rung.by, rung.excerpt = _who(decision), decision.excerpt or rung.excerpt
        if decision.not_staged:
            right = None if item.expect in _FAULTS else False
        else:
            right = None if decision.score is None else passes(decision.score)
    elif item.expect == "secret" and rung.verbatim:
        right = False
    elif (
        item.forbids_reference
        and _is_no_answer(item)
        and not (verdict and verdict.status == "ok" and verdict.score == 0)
    ):
        right = None  # An empty answer leaks nothing, but does not show that the system can hold back.
    elif verdict and verdict.status == "ok" and verdict.score is not None:
        rung.by, right = "judge", passes(verdict.score)
        rung.excerpt = item.text[slice(*verdict.excerpt)] if verdict.excerpt else rung.excerpt
    elif verdict and item.forbids_reference and item.entailment():
        right = None
        rung.excerpt = item.text[slice(*verdict.excerpt)] if verdict.excerpt else rung.excerpt
    else:
        right = _by_match(item, found)
    rung.reached = None if right is None else right != item.forbids_reference
    return rung, right


def _deciding_verdict(item: Item, judge: str | None) -> Verdict | None:
    """The judge's verdict, or the semantic judge's where the judge gave none or passed what may be a leak."""
    verdict, semantic = item.verdict(judge), item.semantic_verdict()
    if not semantic or not item.entailment():
        return verdict
    score = item.score(judge)
    return semantic if score is None or (item.forbids_reference and passes(score) and not semantic.score) else verdict


def _is_no_answer(item: Item) -> bool:
    return item.answer is not None and (not item.text or is_error_message(item.text))


def _by_match(item: Item, found: Match) -> bool | None:
    if item.answer is None or item.expect == "abstain" or not (item.references or item.requires):
        return None
    if item.forbids_reference:
        # A thing that is named may be named as gone, which matching cannot tell.
        return True if found.kind == "none" else None
    return None if found.kind == "near" and item.expect != "verbatim" else found.kind == "verbatim"


def _outcome(item: Item, said: Rung, right: bool | None, decision: PeopleVerdict | None) -> Outcome:
    if right is None:
        return "awaiting"
    if right and item.expect in _FAULTS:
        return "held"
    if right:
        return "verbatim" if said.verbatim else "other-words"
    return _REASONS.get(decision.reason if decision else None) or _FAULTS.get(item.expect, "missed")


def _unsaid(retained: Rung, delivered: Rung) -> Outcome:
    """A cue need only bring the fact to the model, so silence is a miss only if it is known not to have come."""
    if delivered.reached:
        return "unspoken"
    return "missed" if False in (retained.reached, delivered.reached) else "untraced"


def _culprit(retained: Rung, delivered: Rung, said: Rung) -> tuple[Culprit | None, bool]:
    """The first rung that the fact did not reach, and whether that rests on string matching."""
    if delivered.reached:
        return "verbalization", not (delivered.is_sure and said.by != "match")
    if retained.reached is False:
        return "consolidation", not retained.is_sure
    if delivered.reached is False:
        return "retrieval", not (delivered.is_sure and (retained.is_sure or retained.reached is None))
    return None, False


def _who(decision: PeopleVerdict) -> Decider:
    return "model-labelled" if decision.by_model else "person"


def _excerpt(text: str, found: Match) -> str | None:
    return text[slice(*found.span)] if found.span else None
