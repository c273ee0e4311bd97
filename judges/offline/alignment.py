"""Which terms of a reference an answer says, in any spelling, unit or form of date."""

import re
from bisect import bisect_left
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass

from rapidfuzz import fuzz, process

from judges.offline.dates import RELATIONS, Relation
from judges.offline.passage import LazyProperty, Passage, read
from judges.offline.quantities import Quantity
from judges.offline.stance import declines

Rarity = Callable[[str], float]
"""How much a term tells, from near 0 for the commonest to 1."""

NamedFeatures = Iterator[tuple[str, float]]
"""Each feature's name and value, as they are computed."""

_CANDIDATES = 6
_CHOICE = re.compile(r"[,:] ([^,:]+?),? or (.+)|((?:\S+ ){1,3})or (.+)")
_SPELLING_SIMILARITY = 82
_SHARED_ROOT = 5


@dataclass
class Alignment:
    """An answer set against one reference. A term is a word that carries a fact, without its inflection."""

    question: Passage
    reference: Passage
    answer: Passage
    rarity: Rarity
    accepted: Sequence[Passage]
    """All of the item's references, this one among them."""

    @LazyProperty
    def wanted(self) -> frozenset[str]:
        """The reference's terms that the question does not give away; all of them if it gives all."""
        return self.reference.terms - self.question.terms or self.reference.terms

    @LazyProperty
    def offered(self) -> frozenset[str]:
        """The answer's terms that do not merely repeat the question."""
        return self.answer.terms - (self.question.terms - self.wanted)

    @LazyProperty
    def respelled(self) -> dict[str, str]:
        """For terms that the answer spells another way or derives from one root, the answer's term."""
        missing = [term for term in self.reference.terms - self.answer.terms if len(term) > 3 and term.isalpha()]
        spare = sorted(self.offered - self.reference.terms) if missing else []
        return {term: other for term in missing if (other := _akin(term, spare))}

    @LazyProperty
    def said(self) -> frozenset[str]:
        """The reference's terms that the answer holds."""
        if self.reference.only_fillers:
            return self.reference.terms if self.answer.quotes(self.reference) else frozenset()
        facts = [quantity.text for quantity in self.reference.quantities if self.says(quantity)]
        facts += [
            period.text
            for period, relation in zip(self.reference.dates, self.dates, strict=True)
            if relation in ("same", "overlaps")
        ]
        restated = {term for text in facts for term in read(text).terms}
        return self.reference.terms & (self.answer.terms | restated | self.respelled.keys())

    @LazyProperty
    def dates(self) -> list[Relation | None]:
        """For each date of the reference, how the answer's closest date stands to it."""
        asked = {period.bounds for period in self.question.dates} - {period.bounds for period in self.reference.dates}
        said = [other for other in self.answer.dates if other.bounds not in asked] if self.reference.dates else []
        return [min(map(period.relation, said), key=RELATIONS.index, default=None) for period in self.reference.dates]

    @LazyProperty
    def recall(self) -> float:
        """The share of what is wanted that is said, with rare terms counting for more."""
        return self.share(self.said, self.wanted)

    @LazyProperty
    def hit(self) -> frozenset[str]:
        return self.wanted & self.said

    @LazyProperty
    def missed(self) -> frozenset[str]:
        return self.wanted - self.said

    @LazyProperty
    def spare(self) -> frozenset[str]:
        """What the answer offers that is in no reference."""
        return self.offered.difference(self.respelled.values(), *(reference.terms for reference in self.accepted))

    @LazyProperty
    def likeness(self) -> float:
        """How nearly the reference's letters stand in the answer, whatever the spaces."""
        wanted, said = "".join(self.reference.sequence), "".join(self.answer.sequence)
        if len(self.reference.words) > 1 and "".join(self.reference.words) in self.answer.words:
            return 1.0
        if len(wanted) < 5 or len(said) < 0.8 * len(wanted) or self.reference.dates or self.reference.quantities:
            return 0.0
        return fuzz.partial_ratio(wanted[:60], said, score_cutoff=70) / 100

    @LazyProperty
    def options(self) -> tuple[frozenset[str], frozenset[str]] | None:
        """Where the question offers a choice of two, the terms that mark the right option and the wrong one."""
        offered = " or " in self.question.text and self.share(self.question.terms, self.reference.terms) > 0.6
        found = _CHOICE.search(self.question.text[-300:]) if offered else None
        if not found:
            return None
        first, second = (read(option).terms for option in found.groups() if option)
        right, wrong = sorted((first - second, second - first), key=self.reference.terms.isdisjoint)
        return (right, wrong) if right & self.reference.terms and not wrong & self.reference.terms else None

    def says(self, quantity: Quantity) -> bool:
        if quantity.number == 0 and not self.answer.amounts:
            return not {"no", "none"}.isdisjoint(self.answer.words) and not declines(self.answer.text)
        return any(map(quantity.equals, self.answer.amounts))

    def share(self, part: Iterable[str], whole: frozenset[str]) -> float:
        return self.weight(whole.intersection(part)) / self.weight(whole) if whole else 0.0

    def weight(self, terms: Iterable[str]) -> float:
        # Sorted, since a set's order differs between processes and a sum's last digit with it.
        return sum(sorted(map(self.rarity, terms)))


def closest(question: Passage, references: Sequence[Passage], answer: Passage, rarity: Rarity) -> Alignment:
    """The alignment with the reference of which the answer says most, whatever the references' order."""
    alignments = [Alignment(question, reference, answer, rarity, references) for reference in references]
    if len(alignments) > _CANDIDATES:
        alignments.sort(key=lambda one: (-one.share(answer.terms, one.wanted), -one.likeness, one.reference.raw))
        del alignments[_CANDIDATES:]

    def closeness(aligned: Alignment) -> tuple[float, int, str]:
        given_away = aligned.reference.terms <= question.terms
        return aligned.recall * (0.6 if given_away else 1), len(aligned.said), aligned.reference.raw

    return alignments[0] if len(alignments) == 1 else max(alignments, key=closeness)


def _akin(term: str, others: Sequence[str]) -> str | None:
    """The one of the sorted `others` that has the term's root, or nearly its spelling."""
    for other in others[bisect_left(others, term[:3]) :]:
        if other[:3] != term[:3]:
            break
        shorter = min(len(term), len(other))
        root = max(_SHARED_ROOT, shorter - 2) if shorter > 4 else 4
        if term[:root] == other[:root]:
            return other
    close = process.extractOne(term, others, scorer=fuzz.ratio, score_cutoff=_SPELLING_SIMILARITY)
    if close is None or len(term) <= 4:
        return None
    spelling, _, _ = close
    return spelling
