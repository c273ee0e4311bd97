"""A question, a reference or an answer, read once for all features."""

import re
from collections.abc import Callable
from functools import lru_cache
from typing import Any, Generic, TypeVar

from judges.offline.dates import Period, find_dates
from judges.offline.quantities import Quantity, find_quantities
from judges.offline.spelling import plain
from judges.text import words
from judges.text.tokens import RECENT, STOP_WORDS, per_word, stem

T = TypeVar("T")

_FILLERS = STOP_WORDS | frozenset(
    re.findall(
        r"\w+",
        """about also because being can could how if into just like really should than then there these those very
        what when where which while who whom why will would approximately himself herself themselves""",
    )
)
_PAST = dict(
    re.findall(
        r"(\w+):(\w+)",
        """ate:eat bought:buy brought:bring built:build came:come children:child drew:draw drove:drive felt:feel
        flew:fly found:find gave:give got:get grew:grow kept:keep left:leave lost:lose made:make met:meet paid:pay
        ran:run sang:sing saw:see sold:sell spent:spend swam:swim taught:teach told:tell took:take went:go won:win
        wrote:write written:write men:man women:woman""",
    )
)
_DOUBLED = re.compile(r"(?<=[a-z]{2})([b-df-hj-np-tv-z])\1$")
_NAME = re.compile(r"[A-ZÀ-Þ](?<=\b.)\w+")
_OPENING = re.compile(r"(?:^|[.!?:\n]\W{0,8})\w+ (?=[a-z])")


@per_word
def term(word: str) -> str:
    """The form that a word shares with its inflections; empty for a word that carries no fact."""
    return "" if word in _FILLERS else _DOUBLED.sub(r"\1", stem(_PAST.get(word, word)))


class LazyProperty(Generic[T]):
    """`cached_property` without the lock that it takes in Python 3.11, which costs more than most features do."""

    def __init__(self, compute: Callable[[Any], T]) -> None:
        self._compute, self._name, self.__doc__ = compute, compute.__name__, compute.__doc__

    def __get__(self, instance: object, owner: type | None = None) -> T:
        if instance is None:
            raise AttributeError(self._name)
        value = instance.__dict__[self._name] = self._compute(instance)
        return value


class Passage:
    def __init__(self, raw: str) -> None:
        self.raw = raw
        self.text = plain(raw)
        self.words = words(self.text)
        meaningful = tuple(filter(None, map(term, self.words)))
        self.only_fillers = not meaningful
        """True of `The Who` and of the option `A`. Their words then serve as terms."""
        self.sequence = meaningful or self.words
        self.terms = frozenset(self.sequence)

    def quotes(self, other: "Passage") -> bool:
        """Whether it names a text of filler words: alone, in quotes, or with its capitals and no word after it."""
        name = re.escape(other.raw.strip(" ."))
        named = re.search(rf"(?i:[\"“'*(]{name}\.?[\"”'*)])|\b{name}\b(?! [a-z])", self.raw)
        return bool(other.words) and (self.words == other.words or named is not None)

    @LazyProperty
    def _dates_and_rest(self) -> tuple[list[Period], str]:
        return find_dates(self.text)

    @property
    def dates(self) -> list[Period]:
        dates, _ = self._dates_and_rest
        return dates

    @LazyProperty
    def quantities(self) -> list[Quantity]:
        """The numbers that are no part of a date."""
        _, without_dates = self._dates_and_rest
        return find_quantities(without_dates)

    @LazyProperty
    def amounts(self) -> list[Quantity]:
        """The quantities, and the numbers such as 1500 that may be years or not."""
        return self.quantities + [Quantity(int(one.text), text=one.text) for one in self.dates if one.text.isdigit()]

    @LazyProperty
    def capitalised(self) -> frozenset[str]:
        return self._with_capitals(self.raw)

    @LazyProperty
    def names(self) -> frozenset[str]:
        """The terms that are written with a capital, unless only because they open a sentence."""
        return self._with_capitals(_OPENING.sub(" ", self.raw))

    def _with_capitals(self, text: str) -> frozenset[str]:
        return self.terms & {term(name.casefold()) for name in _NAME.findall(text)}


@lru_cache(maxsize=RECENT)
def read(text: str) -> Passage:
    return Passage(text)
