"""The items that answers can be planted on, and other items' references that can serve as wrong answers."""

import re
from collections.abc import Iterator, Sequence
from functools import cached_property
from random import Random

from judges.offline.passage import Passage, read, term
from judges.offline.references import alternatives, is_rubric, says_unanswerable
from judges.offline.spelling import WEEKDAYS
from judges.offline.stance import polarity
from judges.runs import Item
from judges.text.tokens import MONTHS

_NAME = re.compile(r"\b[A-ZÀ-Þ][\w'’-]+(?: (?:(?:of|the|de|van|von) )?[A-ZÀ-Þ][\w'’-]+)*")
_CALENDAR = frozenset(map(term, (*MONTHS, *WEEKDAYS)))
_ASKS_NAME = re.compile(r"^(?:who|where)\b|\b(?:name|called|city|country)\b")
_TRIES = 40
_SEPARATOR = re.compile(r", (?:and )?|; | and ")
_ANY_ONE_WILL_DO = re.compile(
    r"^(?:when|why|how|where (?:is|was|does|did))\b"
    r"|\b(?:think|feel|describe|an example|name (?:1|an?|any)|what is (?:1|an?))\b"
)
_LONGEST_PART = 4


def has_known_answer(item: Item) -> bool:
    """Whether the item asks for a stated fact. Of any other we cannot say what is surely right or wrong."""
    stated = [text for text in item.references or item.requires if text.strip()]
    return (
        item.expect in ("answer", "verbatim")
        and bool(stated)
        and not any(is_rubric(text) or says_unanswerable(text) for text in stated)
    )


class Fact:
    """An item with a known answer."""

    def __init__(self, item: Item) -> None:
        self.item = item
        self.question = read(item.question or "")
        references = [text.strip() for text in item.references if text.strip()]
        self.whole = next(
            (text for text in references if all(part.casefold() in text.casefold() for part in item.requires)),
            ", ".join(item.requires),
        )
        """A reference that is right as it stands."""
        self._references = [self.whole, *references]

    @cached_property
    def statement(self) -> str:
        """The reference without its asides and its full stop, to build sentences from."""
        return alternatives(self.whole)[0].rstrip(". ")

    @cached_property
    def accepted(self) -> list[Passage]:
        return [read(text) for reference in self._references for text in alternatives(reference)]

    @cached_property
    def yes_or_no(self) -> bool | None:
        return polarity(read(self.whole).text)

    @cached_property
    def name(self) -> str | None:
        """The first name in the reference that the question does not give."""
        for found in _NAME.finditer(self.statement):
            name = found[0]
            # The first word of a reference has a capital whether or not it is a name.
            is_first_word = found.start() == 0 and " " not in name
            if is_first_word and not (name == self.statement and _ASKS_NAME.search(self.question.text)):
                continue
            if term(name.casefold()) and read(name).terms.isdisjoint(self.question.terms | _CALENDAR):
                return name
        return None

    @cached_property
    def shape(self) -> str:
        reference = read(self.statement)
        if self.yes_or_no is not None:
            return "yes or no"
        if self.question.words[:2] in (("how", "many"), ("how", "much")) and reference.amounts:
            return "number"
        if reference.dates:
            return "date"
        if reference.quantities:
            return "number"
        return "name" if self.name else "words"

    def is_stated_by(self, answer: str) -> bool:
        """Whether the text holds some accepted reference whole, or its date, or its amounts."""
        said = read(answer)
        return any(
            (reference.terms - self.question.terms or reference.terms) <= said.terms or _same_figures(reference, said)
            for reference in self.accepted
        )

    def is_touched_by(self, answer: str) -> bool:
        """Whether the text shares anything with an accepted reference, beyond the question's words."""
        terms = read(answer).terms - self.question.terms
        return self.is_stated_by(answer) or any(_share_a_root(terms, one.terms) for one in self.accepted)


def _share_a_root(terms: frozenset[str], others: frozenset[str]) -> bool:
    """Whether two terms are the same, or open alike as `Canada` and `Canadian` do."""
    return not {term[:5] for term in terms}.isdisjoint(other[:5] for other in others)


def _same_figures(reference: Passage, said: Passage) -> bool:
    if reference.dates:
        return any(period.relation(other) != "differs" for period in reference.dates for other in said.dates)
    return bool(reference.quantities) and all(any(map(one.equals, said.quantities)) for one in reference.quantities)


class Decoys:
    """Finds other items whose references look like an answer to a question and are not."""

    def __init__(self, facts: Sequence[Fact]) -> None:
        self._pools: dict[tuple[str, ...], list[Fact]] = {}
        for fact in facts:
            if fact.yes_or_no is None:
                for likeness in _likenesses(fact):
                    self._pools.setdefault(likeness, []).append(fact)

    def statements(self, fact: Fact, random: Random) -> Iterator[str]:
        return (other.statement for other in self._others(fact, random) if not fact.is_touched_by(other.statement))

    def names(self, fact: Fact, random: Random) -> Iterator[str]:
        return (other.name for other in self._others(fact, random) if other.name and not fact.is_touched_by(other.name))

    def _others(self, fact: Fact, random: Random) -> Iterator[Fact]:
        for likeness in _likenesses(fact):
            pool = self._pools.get(likeness, [])
            for other in random.sample(pool, min(_TRIES, len(pool))):
                # The same question under another id may have another right answer.
                if other is not fact and (not fact.question.text or other.question.text != fact.question.text):
                    yield other


def _likenesses(fact: Fact) -> list[tuple[str, ...]]:
    """The most alike first: the same shape of reference for a question that opens alike, the same shape, any."""
    return list(dict.fromkeys([(fact.shape, *fact.question.words[:2]), (fact.shape,), ()]))


def list_parts(fact: Fact) -> list[str]:
    """The things listed, if there are three or more and the question asks for them all."""
    parts = _SEPARATOR.split(fact.statement)
    is_list = (
        len(parts) >= 3
        and fact.shape in ("name", "words")
        and all(0 < len(read(part).words) <= _LONGEST_PART for part in parts)
        and not re.search(r"\bor\b|[(:\"]", fact.statement)
    )
    return parts if is_list and not _ANY_ONE_WILL_DO.search(fact.question.text) else []
