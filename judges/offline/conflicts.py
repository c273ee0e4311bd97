"""Features for what an answer gets wrong while it matches: another name, option or order."""

import re
from collections.abc import Sequence
from itertools import combinations, pairwise

from judges.offline import stance
from judges.offline.alignment import Alignment, NamedFeatures

_ASKS_ORDER = re.compile(r"\border\b(?! (?:a|an|the|my|her|his|to|from)\b)|\b(?:sequence|chronological|earliest to)\b")
_MOST_ORDERED = 30


def conflict_features(aligned: Alignment) -> NamedFeatures:
    for features in (_names, _yes_or_no, _choice, _order):
        yield from features(aligned)


def _names(aligned: Alignment) -> NamedFeatures:
    if not aligned.missed:
        return
    names, rivals = aligned.wanted & aligned.reference.names, aligned.spare & aligned.answer.names
    swaps = _swaps(aligned)
    replaced, replacing = {old for old, _ in swaps}, {new for _, new in swaps}
    yield "-name_missed", aligned.share(aligned.missed, names)
    yield "-name_swapped", any(old in names and new in rivals for old, new in swaps)
    yield "-only_names_differ", bool(swaps and rivals) and aligned.missed <= names and aligned.recall > 0.4
    yield "-only_swaps", aligned.missed <= replaced and aligned.spare <= replacing


def _swaps(aligned: Alignment) -> list[tuple[str, str]]:
    """Missed terms whose place, next to a term that both texts have, another term takes."""
    reference, answer = aligned.reference.sequence, aligned.answer.sequence
    after_a_shared_term = _swaps_after(aligned, reference, answer)
    before_a_shared_term = _swaps_after(aligned, reference[::-1], answer[::-1])
    return after_a_shared_term + before_a_shared_term


def _swaps_after(aligned: Alignment, reference: Sequence[str], answer: Sequence[str]) -> list[tuple[str, str]]:
    missed_after = {shared: old for shared, old in pairwise(reference) if old in aligned.missed}
    if not missed_after:
        return []
    return [
        (missed_after[shared], new)
        for shared, new in pairwise(answer)
        if shared in missed_after and new in aligned.spare
    ]


def _yes_or_no(aligned: Alignment) -> NamedFeatures:
    wanted = stance.polarity(aligned.reference.text)
    if wanted is None:
        return
    said = stance.polarity(aligned.answer.text)
    if said == wanted:
        yield "+yes_no_agrees", 1 - aligned.recall
    elif said is not None:
        yield "-yes_no_differs", 1
        yield "-yes_no_differs_in_match", aligned.recall
    elif aligned.share(aligned.answer.terms, aligned.question.terms) > 0.5 and not stance.declines(aligned.answer.text):
        affirms = stance.NEGATIONS.isdisjoint(aligned.answer.words[:20])
        yield "+yes_no_implied", affirms == wanted and "?" not in aligned.answer.text


def _choice(aligned: Alignment) -> NamedFeatures:
    """Where the question offers two options, an answer may name both; it has chosen the one that it names first."""
    if aligned.options:
        right, wrong = aligned.options
        chosen = next((term in right for term in aligned.answer.sequence if term in right or term in wrong), None)
        yield "-other_option_chosen", chosen is False


def _order(aligned: Alignment) -> NamedFeatures:
    if not _ASKS_ORDER.search(aligned.question.text):
        return
    reference, answer = aligned.reference.sequence, aligned.answer.sequence
    shared = [term for term in reference if reference.count(term) == answer.count(term) == 1 and term.isalpha()]
    pairs = list(combinations(map(answer.index, shared[:_MOST_ORDERED]), 2))
    if len(pairs) >= 3:
        share_in_order = sum(first < second for first, second in pairs) / len(pairs)
        if share_in_order > 0.85:
            yield "+order_kept", aligned.share(aligned.said, aligned.reference.terms) * (1 - aligned.recall)
        else:
            yield "-order_differs", 1
