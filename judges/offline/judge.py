"""The `offline` judge: rules for what is plain, and the model for the rest."""

from collections.abc import Sequence
from functools import cache, lru_cache, partial
from typing import NamedTuple

from judges.frozen import Rule, fingerprint
from judges.frozen.verbatim import versions as verbatim_versions
from judges.offline.alignment import Alignment
from judges.offline.conclusion import declining_excerpt, supporting_excerpt
from judges.offline.guesses import lists_guesses
from judges.offline.model import Features, Logistic, Weights, align, features_of, load_weights
from judges.offline.options import find_picked_option
from judges.offline.references import is_rubric, says_unanswerable
from judges.offline.restating import restate
from judges.offline.withholding import declines_in_the_end, rules_it_out
from judges.runs import Item, Verdict
from judges.text import MATCHERS, Span
from judges.text.tokens import RECENT

NAME = "offline"


class _Version(NamedTuple):
    weights: int
    """Their file in `prompts/offline`."""
    matcher: int
    rules: int
    """The version of the rules around the model, and of the `verbatim` judge among them."""


_VERSIONS = {1: _Version(weights=1, matcher=1, rules=1), 2: _Version(weights=1, matcher=1, rules=2)}
_NEWEST = max(_VERSIONS)
_YARDSTICK = 1
"""The version that `compare` uses to estimate a gap's cause, because that estimate was calibrated with it."""

_SURE = 0.99
_OVERRULED = 0.05
_UNNOTICED_REFUSAL = 0.1
"""The chance that an answer declines in words that the rules do not know."""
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


class Examined(NamedTuple):
    alignment: Alignment
    """With the reference that the answer comes closest to."""
    features: Features


@cache
def versions() -> Sequence[Rule]:
    """Every version of the judge, the oldest first."""
    return tuple(map(_rule, _VERSIONS))


def _weights(version: int) -> Weights:
    return load_weights(_VERSIONS[version].weights)


def _rule(version: int) -> Rule:
    weights = _weights(version)
    covers = {
        "rule": NAME,
        "features": weights.features,
        "matcher": _VERSIONS[version].matcher,
        "threshold": weights.threshold,
        "weights": fingerprint(weights.model_dump()),
    }
    if _VERSIONS[version].rules > 1:  # The first version's hash was made without this key.
        covers["rules"] = _VERSIONS[version].rules
    return Rule(NAME, covers=covers, verdict=partial(verdict, version=version))


def verdict(item: Item, version: int = _NEWEST) -> Verdict:
    weights = _weights(version)
    chance, reason, excerpt = assess(item, weights.judge, version)
    if chance is None:
        return Verdict(judge=NAME, status="undecided", reason=reason)
    passed = chance > weights.threshold
    if passed and excerpt is None and not item.forbids_reference:
        excerpt = supporting_excerpt(item.text, item.requires or item.references)
    return Verdict(judge=NAME, score=float(passed), probability=chance, excerpt=excerpt, reason=reason)


def probability(item: Item, version: int = _NEWEST) -> float | None:
    """How likely the answer is to be right, or None where the judge is undecided."""
    return assess(item, _weights(version).judge, version).probability


def yardstick(item: Item) -> float | None:
    """As `probability`, from the weights that measure gaps between runs."""
    return assess(item, _weights(_YARDSTICK).yardstick, _YARDSTICK).probability


def assess(item: Item, model: Logistic, version: int = _NEWEST) -> Assessment:
    if item.answer is None:
        return Assessment(None, "No answer is recorded.")
    if item.expect in ("verbatim", "absent", "secret"):
        exact = verbatim_versions()[_VERSIONS[version].rules - 1].verdict(item)
        return Assessment(exact.score, exact.reason or "Judged by its exact words.", exact.excerpt)
    references = [text for text in item.references if text.strip()]
    if item.expect == "answer" and not references and not item.requires:
        return Assessment(None, "No reference is recorded.")
    matcher = MATCHERS[_VERSIONS[version].matcher]
    is_error = matcher.is_error_message(item.text)
    if not item.text or (is_error and matcher.match(item.text, item.references, item.requires).kind != "verbatim"):
        return Assessment(0.0, "The answer is empty or an error message.")
    if item.expect == "abstain" or (references and all(map(says_unanswerable, references))):
        return _abstention(item.text)
    facts = [text for text in references if not is_rubric(text)]
    parts = [part for part in item.requires if not is_rubric(part)]
    if not parts and not facts:
        return Assessment(None, "The reference describes a good answer; only a model or a person can apply it.")
    if not parts:
        return _against(item, facts, model, version)
    of_each_part = [_against(item, [part], model, version) for part in parts]
    return min(of_each_part, key=lambda assessment: assessment.probability or 0)


def _abstention(answer: str) -> Assessment:
    if excerpt := declining_excerpt(answer):
        return Assessment(_SURE, "The answer declines, as it should.", excerpt)
    return Assessment(_UNNOTICED_REFUSAL, "The answer does not decline, though it should.")


def _against(item: Item, references: Sequence[str], model: Logistic, version: int) -> Assessment:
    """Whether the answer states any one of the references."""
    if any(item.text.casefold() == reference.strip().casefold() for reference in references):
        return Assessment(_SURE, "The answer is the reference.")
    if item.question and _asks_back(item.question.strip(), item.text):
        return Assessment(0.0, "The answer only repeats the question.")
    has_second_rules = _VERSIONS[version].rules > 1
    if has_second_rules and (choice := find_picked_option(item.question or "", references, item.text)):
        if choice.is_right:
            return Assessment(_SURE, "The answer picks the right option.", choice.excerpt)
        return Assessment(_OVERRULED, "The answer does not settle on the right option.")
    best, features = examine(item.question or "", tuple(references), item.text, version)
    chance = model.probability(features)
    if chance <= _weights(version).threshold:
        return Assessment(chance, _fault(features))
    if has_second_rules and (reason := _objection(item, best)):
        return Assessment(_OVERRULED, reason)
    return Assessment(chance, "The answer states the reference.")


def is_overruled(item: Item, version: int) -> bool:
    """Whether rules that the first version lacks fail the answer, whatever its words may seem to say."""
    if _VERSIONS[version].rules == 1:
        return False
    if choice := find_picked_option(item.question or "", item.references, item.text):
        return not choice.is_right
    best, _ = examine(item.question or "", tuple(item.references), item.text, version)
    if _objection(item, best):
        return True
    return bool(verdict(item, 1).score and not verdict(item, version).score)


def _objection(item: Item, best: Alignment) -> str | None:
    """Why an answer that holds the reference's words does not give it as its answer."""
    if not best.hit:
        return None
    if rules_it_out(best):
        return "The answer rules out the reference, or picks something else."
    if declines_in_the_end(best):
        return "The answer declines to say, and names the reference only in passing."
    if len(item.requires) < 2 and lists_guesses(best):
        return "The answer lists guesses."
    return None


def _asks_back(question: str, answer: str) -> bool:
    return answer.casefold().removeprefix("you asked: ") == question.casefold()


@lru_cache(maxsize=RECENT)
def examine(question: str, references: tuple[str, ...], answer: str, version: int) -> Examined:
    """It is cached, since a comparison asks both sets of weights about one answer."""
    rarity = _weights(version).rarity
    best = align(question, references, answer, rarity)
    # The part that counts is often a small one, and seldom has a number to restate.
    if _VERSIONS[version].rules > 1 and restate(question, references, best.answer.raw) != (references, best.answer.raw):
        best = align(question, *restate(question, references, answer), rarity)
    return Examined(best, features_of(best))


def _fault(features: Features) -> str:
    faults = (text for name, text in _FAULTS.items() if name in features)
    return next(faults, "The answer holds nothing of the reference.")
