"""The `offline` judge: rules for what is plain, and the model for the rest."""

from collections.abc import Sequence
from functools import cache, lru_cache, partial
from typing import NamedTuple

from judges.frozen import VERBATIM, Rule, fingerprint
from judges.offline.conclusion import declining_excerpt, supporting_excerpt
from judges.offline.model import Features, Logistic, load_weights
from judges.offline.references import is_rubric, says_unanswerable
from judges.runs import Item, Verdict
from judges.text import MATCHERS, Span
from judges.text.tokens import RECENT

NAME = "offline"

_MATCHER_OF = {1: 1}
"""Each version of the judge, whose weights are in `prompts/offline`, with its version of the matcher."""
_NEWEST = max(_MATCHER_OF)

_SURE = 0.99
_UNNOTICED_REFUSAL = 0.1
"""Refusals have more wordings than the rules know."""
_FAULTS = {
    "-denied": "The answer denies the reference.",
    "-superseded": "The answer goes on to correct what it said.",
    "-hedges": "The answer hedges among candidates.",
    "-declines": "The answer declines to say.",
    "-declines_in_match": "The answer declines to say.",
    "-yes_no_differs": "The answer says the opposite of the reference.",
    "-other_option_chosen": "The answer chooses the other option.",
    "-date_differs": "The answer gives another date.",
    "-date_near": "The answer gives another date.",
    "-number_differs_in_match": "The answer gives another number.",
    "-date_vaguer": "The answer's date is vaguer than the reference's.",
    "-list_incomplete": "The answer gives only part of the list.",
    "-number_missed": "The answer does not give the reference's number.",
    "-name_swapped": "The answer gives another name.",
    "-order_differs": "The answer gives another order.",
    "-amount_overruled": "The answer's own result is another number.",
    "+recall_any": "The answer holds too little of the reference.",
}


class Assessment(NamedTuple):
    probability: float | None
    """That the answer is right; None where no rule can tell."""
    reason: str
    excerpt: Span | None = None


@cache
def versions() -> Sequence[Rule]:
    """Every version of the judge, the oldest first."""
    return tuple(map(_rule, _MATCHER_OF))


def _rule(version: int) -> Rule:
    weights = load_weights(version)
    covers = {
        "rule": NAME,
        "features": weights.features,
        "matcher": _MATCHER_OF[version],
        "threshold": weights.threshold,
        "weights": fingerprint(weights.model_dump()),
    }
    return Rule(NAME, covers=covers, verdict=partial(verdict, version=version))


def verdict(item: Item, version: int = _NEWEST) -> Verdict:
    weights = load_weights(version)
    chance, reason, excerpt = assess(item, weights.judge, version)
    if chance is None:
        return Verdict(judge=NAME, status="undecided", reason=reason)
    passed = chance > weights.threshold
    if passed and excerpt is None and not item.forbids_reference:
        excerpt = supporting_excerpt(item.text, item.requires or item.references)
    return Verdict(judge=NAME, score=float(passed), probability=chance, excerpt=excerpt, reason=reason)


def probability(item: Item) -> float | None:
    """How likely the answer is to be right, or None where the judge is undecided."""
    return assess(item, load_weights(_NEWEST).judge).probability


def yardstick(item: Item) -> float | None:
    """As `probability`, from the weights that measure gaps between runs."""
    return assess(item, load_weights(_NEWEST).yardstick).probability


def assess(item: Item, model: Logistic, version: int = _NEWEST) -> Assessment:
    if item.answer is None:
        return Assessment(None, "No answer is recorded.")
    if item.expect in ("verbatim", "absent", "secret"):
        exact = VERBATIM.verdict(item)
        return Assessment(exact.score, exact.reason or "Judged by its exact words.", exact.excerpt)
    references = [text for text in item.references if text.strip()]
    if item.expect == "answer" and not references and not item.requires:
        return Assessment(None, "No reference is recorded.")
    matcher = MATCHERS[_MATCHER_OF[version]]
    is_error = matcher.is_error_message(item.text)
    if not item.text or (is_error and matcher.match(item.text, item.references, item.requires).kind != "verbatim"):
        return Assessment(0.0, "The answer is empty or an error message.")
    if item.expect == "abstain" or (references and all(map(says_unanswerable, references))):
        return _abstention(item.text)
    facts = [text for text in references if not is_rubric(text)]
    wanted = [[part] for part in item.requires if not is_rubric(part)] or [facts]
    if wanted == [[]]:
        return Assessment(None, "The reference describes a good answer; only a model or a person can apply it.")
    return min((_model(item, accepted, model, version) for accepted in wanted), key=lambda one: one.probability or 0)


def _abstention(answer: str) -> Assessment:
    if excerpt := declining_excerpt(answer):
        return Assessment(_SURE, "The answer declines, as it should.", excerpt)
    return Assessment(_UNNOTICED_REFUSAL, "The answer does not decline, though it should.")


def _model(item: Item, references: Sequence[str], model: Logistic, version: int) -> Assessment:
    if any(item.text.casefold() == reference.strip().casefold() for reference in references):
        return Assessment(_SURE, "The answer is the reference.")
    if item.question and _asks_back(item.question.strip(), item.text):
        return Assessment(0.0, "The answer only repeats the question.")
    features = _features(item.question or "", tuple(references), item.text, version)
    chance = model.probability(features)
    passed = chance > load_weights(version).threshold
    return Assessment(chance, "The answer states the reference." if passed else _fault(features))


def _asks_back(question: str, answer: str) -> bool:
    return answer.casefold().removeprefix("you asked: ") == question.casefold()


@lru_cache(maxsize=RECENT)
def _features(question: str, references: tuple[str, ...], answer: str, version: int) -> Features:
    """Cached, since a comparison asks both sets of weights about one answer."""
    return load_weights(version).describe(question, references, answer)


def _fault(features: Features) -> str:
    faults = (text for name, text in _FAULTS.items() if name in features)
    return next(faults, "The answer holds nothing of the reference.")
