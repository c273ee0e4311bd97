"""Features for an answer that names the reference and does not stand by it."""

import re

from judges.offline import stance
from judges.offline.alignment import Alignment, NamedFeatures
from judges.offline.passage import read

_CLAUSE = re.compile(r"[,;:!?()\n]|\.\s| - |\b(?:but|however|though|although|instead|because|and)\b")
_DENIAL = re.compile(r"\b(?:(?:not|never)(?! only| just)|rather than|no longer|neither|nor)\b(?P<denied>(?: \S+){1,4})")
_MAY_DENY = re.compile(r"no(?:t|r| longer) |never |neither |rather than ")
"""Every denial holds one of these, and they are far quicker to look for."""
_SENTENCE_END = re.compile(r"[.!?]\s|\n")
_CANDIDATE_END = re.compile(r", | or ")
_REVISION = re.compile(r"\bbut (?:\S+ ){0,3}(?:now|actually|currently|in fact)\b")
_ASKS_PAST = re.compile(r"\b(?:was|were|did|used to|previous|former|original|initial)")
_FURTHER = frozenset({"more", "further", "other", "additional", "exact", "exactly", "beyond", "else"})


def commitment_features(aligned: Alignment) -> NamedFeatures:
    for features in (_refusal, _revision, _denial):
        yield from features(aligned)


def _refusal(aligned: Alignment) -> NamedFeatures:
    rest = stance.after_declining(aligned.answer.text, aligned.question.text)
    if rest is None or stance.declines(aligned.reference.text):
        return
    asserted = [text for text in _SENTENCE_END.split(aligned.answer.text) if not stance.declines(text)]
    stands = not aligned.hit.isdisjoint(read(" ".join([*asserted, rest])).terms)
    yield "-declines", aligned.recall < 1
    if not stands:
        yield "-declines_in_match", aligned.recall
    elif not rest and _FURTHER.isdisjoint(aligned.answer.words):
        yield "-declines_after_match", aligned.recall


def _revision(aligned: Alignment) -> NamedFeatures:
    revision = "but " in aligned.answer.text and _REVISION.search(aligned.answer.text)
    if revision and aligned.hit and not _ASKS_PAST.search(aligned.question.text):
        later = read(_SENTENCE_END.split(aligned.answer.text[revision.start() :])[0]).terms
        yield "-superseded", aligned.hit.isdisjoint(later) and len(later) <= len(aligned.wanted) + 3


def _denial(aligned: Alignment) -> NamedFeatures:
    if not aligned.hit:
        return
    yield "-hedges", " or " not in aligned.reference.text and _among_candidates(aligned)
    if stance.NEGATIONS.isdisjoint(aligned.reference.words):
        yield "-denied", _MAY_DENY.search(aligned.answer.text) is not None and _denied(aligned)
    elif stance.polarity(aligned.reference.text) is None and stance.NEGATIONS.isdisjoint(aligned.answer.words):
        yield "-denial_dropped", aligned.recall
        yield "-only_denial_dropped", aligned.missed <= stance.NEGATIONS


def _among_candidates(aligned: Alignment) -> bool:
    """Whether what matches stands only in sentences that offer several candidates."""
    if " or " not in aligned.answer.text:
        return False
    matching = [
        text for text in _SENTENCE_END.split(aligned.answer.text) if not aligned.hit.isdisjoint(read(text).terms)
    ]
    return bool(matching) and all(
        stance.hedges(text, aligned.question.text) or _lists_rivals(aligned, text) for text in matching
    )


def _lists_rivals(aligned: Alignment, sentence: str) -> bool:
    """Whether it is little but names or numbers joined by `or`. In prose, words so joined are mostly synonyms."""
    candidates = [read(text).terms & aligned.offered for text in _CANDIDATE_END.split(sentence)]
    exact = aligned.answer.capitalised | {term for term in aligned.offered if term[0].isdigit()}
    if len(aligned.answer.words) <= 2 * len(aligned.reference.words) + 1:
        exact = aligned.answer.terms
    rivals = [terms for terms in candidates if terms and terms <= exact & aligned.spare]
    plain = sum(len(terms - exact) for terms in candidates) <= 1 and " or " not in aligned.question.text
    return " or " in sentence and plain and bool(rivals) and aligned.hit <= exact


def _denied(aligned: Alignment) -> bool:
    """Whether the match, or its start, stands only after a negation."""
    denied: set[str] = set()
    affirmed: set[str] = set()
    for clause in _CLAUSE.split(aligned.answer.text):
        denial = _DENIAL.search(clause)
        quoted = denial and " ".join(denial[0].split()[:2]) in aligned.question.text
        if denial and not quoted and not read(denial["denied"]).terms.isdisjoint(aligned.reference.terms):
            denied |= read(clause[denial.start() :]).terms
            clause = clause[: denial.start()]
        affirmed |= read(clause).terms
    first = next(term for term in aligned.reference.sequence if term in aligned.hit)
    return first in denied - affirmed or aligned.share(denied - affirmed, aligned.hit) > 0.5
