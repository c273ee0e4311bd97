"""Features for an answer that names the reference and does not stand by it."""

import re

from judges.offline import stance
from judges.offline.alignment import Alignment, Named
from judges.offline.passage import read

_CLAUSE = re.compile(r"[,;:!?()\n]|\.\s| - |\b(?:but|however|though|although|instead|because|and)\b")
_DENIAL = re.compile(r"\b(?:(?:not|never)(?! only| just)|rather than|no longer|neither|nor)\b((?: \S+){1,4})")
_MAY_DENY = re.compile(r"no(?:t|r| longer) |never |neither |rather than ")
"""Far quicker to look for, and part of every denial."""
_SENTENCE_END = re.compile(r"[.!?]\s|\n")
_CANDIDATE_END = re.compile(r", | or ")
_REVISION = re.compile(r"\bbut (?:\S+ ){0,3}(?:now|actually|currently|in fact)\b")
_ASKS_PAST = re.compile(r"\b(?:was|were|did|used to|previous|former|original|initial)")
_FURTHER = frozenset({"more", "further", "other", "additional", "exact", "exactly", "beyond", "else"})


def commitment_features(one: Alignment) -> Named:
    for features in (_refusal, _revision, _denial):
        yield from features(one)


def _refusal(one: Alignment) -> Named:
    rest = stance.after_declining(one.answer.text, one.question.text)
    if rest is None or stance.declines(one.reference.text):
        return
    asserted = [text for text in _SENTENCE_END.split(one.answer.text) if not stance.declines(text)]
    stands = not one.hit.isdisjoint(read(" ".join([*asserted, rest])).terms)
    yield "-declines", one.recall < 1
    yield "-declines_in_match", one.recall * (not stands)
    yield "-declines_after_match", one.recall * (stands and not rest and _FURTHER.isdisjoint(one.answer.words))


def _revision(one: Alignment) -> Named:
    revision = "but " in one.answer.text and _REVISION.search(one.answer.text)
    if revision and one.hit and not _ASKS_PAST.search(one.question.text):
        later = read(_SENTENCE_END.split(one.answer.text[revision.start() :])[0]).terms
        yield "-superseded", one.hit.isdisjoint(later) and len(later) <= len(one.wanted) + 3


def _denial(one: Alignment) -> Named:
    if not one.hit:
        return
    yield "-hedges", " or " not in one.reference.text and _among_candidates(one)
    if stance.NEGATIONS.isdisjoint(one.reference.words):
        yield "-denied", _MAY_DENY.search(one.answer.text) is not None and _denied(one)
    elif stance.polarity(one.reference.text) is None and stance.NEGATIONS.isdisjoint(one.answer.words):
        yield "-denial_dropped", one.recall
        yield "-only_denial_dropped", one.missed <= stance.NEGATIONS


def _among_candidates(one: Alignment) -> bool:
    """Whether what matches stands only in sentences that offer several candidates."""
    if " or " not in one.answer.text:
        return False
    matching = [text for text in _SENTENCE_END.split(one.answer.text) if not one.hit.isdisjoint(read(text).terms)]
    return bool(matching) and all(
        stance.hedges(text, one.question.text) or _lists_rivals(one, text) for text in matching
    )


def _lists_rivals(one: Alignment, sentence: str) -> bool:
    """Whether it is little but names or numbers joined by `or`. In prose, words so joined are mostly synonyms."""
    candidates = [read(text).terms & one.offered for text in _CANDIDATE_END.split(sentence)]
    exact = one.answer.capitalised | {term for term in one.offered if term[0].isdigit()}
    if len(one.answer.words) <= 2 * len(one.reference.words) + 1:
        exact = one.answer.terms
    rivals = [terms for terms in candidates if terms and terms <= exact & one.spare]
    plain = sum(len(terms - exact) for terms in candidates) <= 1 and " or " not in one.question.text
    return " or " in sentence and plain and bool(rivals) and one.hit <= exact


def _denied(one: Alignment) -> bool:
    """Whether the match, or its start, stands only after a negation."""
    denied: set[str] = set()
    affirmed: set[str] = set()
    for clause in _CLAUSE.split(one.answer.text):
        denial = _DENIAL.search(clause)
        quoted = denial and " ".join(denial[0].split()[:2]) in one.question.text
        if denial and not quoted and not read(denial[1]).terms.isdisjoint(one.reference.terms):
            denied |= read(clause[denial.start() :]).terms
            clause = clause[: denial.start()]
        affirmed |= read(clause).terms
    first = next(term for term in one.reference.sequence if term in one.hit)
    return first in denied - affirmed or one.share(denied - affirmed, one.hit) > 0.5
